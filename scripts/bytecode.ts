/**
 * Stores the bundles' bytecode. V8 compiles a function when it first runs, so the commands are run on the demo first.
 * The build starts this in an empty folder, and discards what it prints.
 */
import { spawnSync } from "node:child_process";
import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Bundles } from "../src/cli/bundle.ts";
import { CONFIG_FILE, SOURCE_FOLDER } from "../src/ir/kinds.ts";

const dist = fileURLToPath(new URL("../dist", import.meta.url));
const bundles = new Bundles(dist, createRequire(import.meta.url), "usual");

async function run(...lines: string[]): Promise<void> {
  for (const line of lines) await bundles.run(line.split(" "));
}

spawnSync("git", ["init"]);
await run("init --demo", "compile");
appendFileSync(".agnostic-ai/rules/api.md", "\nMore.\n");
await run("compile", "compile --check", "validate", "status", "doctor", "list", "context", "explain api");
await run("lint", "audit", "adopt");
for (const path of [SOURCE_FOLDER, CONFIG_FILE]) rmSync(path, { recursive: true });
await run("lint", "adopt --apply");
for (const [name, { script }] of bundles.loaded) writeFileSync(join(dist, `${name}.v8`), script.createCachedData());
