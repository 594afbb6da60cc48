/** Installs the pinned clients if they are absent, then runs their tests with no network but loopback. */
import { existsSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { REGISTRY } from "../capabilities/index.ts";
import { run, runOffline } from "./offline.ts";

const folder = resolve(process.env.AGF_CLIENTS ?? join(tmpdir(), "agf-clients"));

/** Each client is pinned to the version that the registry's claims were measured on. */
const pinned = REGISTRY.flatMap(({ cli, evidence, kinds }) => {
  // A client that can only list what it has loaded has a few measured claims.
  const claims = Object.values(kinds).flatMap(({ support }) => ("evidence" in support ? support.evidence : []));
  const version = [evidence, ...claims]
    .find((each) => "measured" in each)
    ?.measured.split(" ")
    .at(-1);
  return cli?.package && version ? [{ name: cli.package, version }] : [];
});

function isInstalled({ name, version }: (typeof pinned)[number]): boolean {
  const manifest = join(folder, "node_modules", name, "package.json");
  return existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version === version;
}

if (!pinned.every(isInstalled)) {
  const packages = pinned.map(({ name, version }) => `${name}@${version}`);
  run("npm", ["install", "--prefix", folder, "--no-audit", "--no-fund", "--save-exact", ...packages]);
}

const { AGF_ALL_COMBINATIONS, AGF_CORPUS } = process.env;
runOffline("clients", { AGF_ALL_COMBINATIONS, AGF_CORPUS, HOME: join(folder, "home"), AGF_CLIENTS: folder });
