/** Runs the suites that start other people's programs. Those get no network but loopback, and an empty environment. */
import { type SpawnSyncOptions, spawnSync } from "node:child_process";

/** Runs a program, and ends this script if it fails. */
export function run(program: string, args: string[], options: SpawnSyncOptions = {}): void {
  const { status, error } = spawnSync(program, args, { stdio: "inherit", ...options });
  if (error) console.error(`${program} did not start: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

/** `suite` is a project of vitest.config.ts. The script's own arguments go to vitest. */
export function runOffline(suite: string, variables: NodeJS.ProcessEnv, moreNamespaces: string[] = []): void {
  // Node has no call that brings an interface up, and a machine may have either of these two programs.
  const IOCTL = 'import fcntl,socket,struct;s=socket.socket();fcntl.ioctl(s,0x8914,struct.pack("16sH22x",b"lo",0x49))';
  const inside = `{ ip link set lo up 2>/dev/null || python3 -c '${IOCTL}'; } && exec "$@"`;
  const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--project", suite];
  const namespaces = ["--net", ...moreNamespaces, ...(process.getuid?.() === 0 ? [] : ["--map-root-user"])];
  const { PATH, TMPDIR, TERM, CI } = process.env;
  const env = { PATH: `${PATH}:/usr/sbin:/sbin`, TMPDIR, TERM, CI, ...variables };
  run("unshare", [...namespaces, "sh", "-c", inside, "sh", ...vitest, ...process.argv.slice(2)], { env });
}
