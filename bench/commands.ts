/** Every command, on every shape of project. */
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import fs from "fs-extra";
import { type AddSample, AGF, peakOf, printByShape, timed } from "./measure.ts";
import { firstRule, isInPlace } from "./shapes.ts";

/** These change nothing. `lint` and `audit` exit 1 on a finding, which is work done too. */
const READING = [
  "validate",
  "lint",
  "audit",
  "doctor",
  "status",
  "list",
  "explain rule-0",
  "context apps/a0/main.ts",
  "adopt",
];

const PLUGIN = "plugin: { name: bench, version: 1.0.0, description: A benchmark, author: Bench }\n";

/** A plugin must hold the script that its hooks run. This leaves the project as it was. */
function timePluginBuild(root: string, add: AddSample): void {
  const [script, bundled] = ["tools/guard.sh", ".agnostic-ai/scripts/guard.sh"];
  const hooks = fs.readdirSync(join(root, ".agnostic-ai/hooks")).map((name) => `.agnostic-ai/hooks/${name}`);
  const texts = new Map(
    ["agnostic-ai.yaml", ...hooks].map((path) => [join(root, path), fs.readFileSync(join(root, path), "utf8")]),
  );
  for (const [path, text] of texts) fs.writeFileSync(path, text.replace(script, bundled));
  appendFileSync(join(root, "agnostic-ai.yaml"), PLUGIN);
  fs.copySync(join(root, script), join(root, bundled));
  for (const [name, measure] of Object.entries({
    "plugin build, cold": timed,
    "plugin build, cold, peak MiB": peakOf,
  })) {
    add(name, measure([AGF, "plugin", "build"], root));
    fs.removeSync(join(root, "dist"));
  }
  fs.removeSync(join(root, bundled));
  for (const [path, text] of texts) fs.writeFileSync(path, text);
}

/** Adopts the hand-written files of a project that has no config yet. This leaves the project as it was. */
function timeFirstAdoption(root: string, add: AddSample): void {
  const config = join(root, "agnostic-ai.yaml");
  const text = fs.readFileSync(config);
  const argv = [AGF, "adopt", "--apply", "-t", "claude,codex,cursor,gemini,copilot"];
  fs.removeSync(config);
  for (const [name, measure] of Object.entries({
    "adopt --apply, hand-written files": timed,
    "adopt --apply, hand-written files, peak MiB": peakOf,
  })) {
    add(name, measure(argv, root));
    timed([AGF, "undo"], root);
    fs.removeSync(join(root, ".agnostic-ai"));
  }
  fs.writeFileSync(config, text);
}

function timeOnce(root: string, add: AddSample): void {
  const time = (name: string, line = name, accepted?: number[]): void =>
    add(name, timed([AGF, ...line.split(" ")], root, accepted));
  if (isInPlace(root)) timeFirstAdoption(root, add);
  else timePluginBuild(root, add);
  time("compile, cold", "compile");
  time("undo of that", "undo");
  add("compile, cold, peak MiB", peakOf([AGF, "compile"], root));
  appendFileSync(join(root, firstRule(root)), "\n- An edit.\n");
  time("compile, edit", "compile");
  time("compile, no change", "compile");
  time("compile --check");
  fs.removeSync(join(root, ".agnostic-ai/.cache"));
  time("compile --check, no cache", "compile --check");
  for (const line of READING)
    time(line.replace(/ (?:rule-0|apps.*)$/, ""), line, /^(?:lint|audit)/.test(line) ? [0, 1] : [0]);
  time("new", "new rule added");
  timed([AGF, "undo"], root);
  time("eject");
  for (const path of [".agnostic-ai", "agnostic-ai.yaml"]) fs.removeSync(join(root, path));
  time("lint, no source", "lint", [0, 1]);
  add("adopt, no source, peak MiB", peakOf([AGF, "adopt"], root));
  time("adopt --apply, no source", "adopt --apply");
}

export function timeCommands(shapes: Record<string, () => string>, runs: number): void {
  printByShape("Commands, in ms", shapes, runs, timeOnce);
}
