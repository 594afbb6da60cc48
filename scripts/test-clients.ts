/** Installs the pinned clients if they are absent, then runs their tests with no network but loopback. */
import { existsSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { REGISTRY } from "../capabilities/index.ts";
import { CLIENT_PROBES } from "../targets/probes.generated.ts";
import { run, runOffline } from "./offline.ts";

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

if (!pinned.every(isInstalled)) {
  const packages = pinned.map(({ name, version }) => `${name}@${version}`);
  run("npm", ["install", "--prefix", folder, "--no-audit", "--no-fund", "--save-exact", ...packages]);
}

const { AGF_ALL_COMBINATIONS } = process.env;
runOffline("clients", { AGF_ALL_COMBINATIONS, HOME: join(folder, "home"), AGF_CLIENTS: folder });
