/** Installs the pinned clients if they are absent, then runs their tests with no network but loopback. */
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { REGISTRY } from "../capabilities/index.ts";
import { CLIENT_PROBES } from "../targets/probes.generated.ts";

const folder = resolve(process.env.AGF_CLIENTS ?? join(tmpdir(), "agf-clients"));

/** Each client is pinned to the version that the registry's claims were measured on. */
const pinned = REGISTRY.flatMap(({ id, cli, evidence }) =>
  id in CLIENT_PROBES && cli?.package && "measured" in evidence
    ? [{ name: cli.package, version: evidence.measured.split(" ").at(-1) }]
    : [],
);

function isInstalled({ name, version }: (typeof pinned)[number]): boolean {
  const manifest = join(folder, "node_modules", name, "package.json");
  return existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version === version;
}

function run(program: string, args: string[], env: NodeJS.ProcessEnv): void {
  const { status, error } = spawnSync(program, args, { stdio: "inherit", env });
  if (error) console.error(`${program} did not start: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

if (!pinned.every(isInstalled)) {
  const packages = pinned.map(({ name, version }) => `${name}@${version}`);
  run("npm", ["install", "--prefix", folder, "--no-audit", "--no-fund", "--save-exact", ...packages], process.env);
}

// Node has no call that brings an interface up, and a machine may have either of these two programs.
const IOCTL = 'import fcntl,socket,struct;s=socket.socket();fcntl.ioctl(s,0x8914,struct.pack("16sH22x",b"lo",0x49))';
const inside = `{ ip link set lo up 2>/dev/null || python3 -c '${IOCTL}'; } && exec "$@"`;
const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--project", "clients"];
const namespaces = process.getuid?.() === 0 ? ["--net"] : ["--net", "--map-root-user"];
const { PATH, TMPDIR, TERM, CI, AGF_ALL_COMBINATIONS } = process.env;
const env = {
  PATH: `${PATH}:/usr/sbin:/sbin`,
  TMPDIR,
  TERM,
  CI,
  AGF_ALL_COMBINATIONS,
  HOME: join(folder, "home"),
  AGF_CLIENTS: folder,
};
run("unshare", [...namespaces, "sh", "-c", inside, "sh", ...vitest, ...process.argv.slice(2)], env);
