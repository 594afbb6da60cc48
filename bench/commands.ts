/** Every command, on every shape of project. */
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import fs from "fs-extra";
import { AGF, peakOf, printTable, Samples, timed } from "./measure.ts";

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
function timePluginBuild(root: string, add: (name: string, value: number) => void): void {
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

function timeOnce(root: string, add: (name: string, value: number) => void): void {
  const time = (name: string, line = name, accepted?: number[]): void =>
    add(name, timed([AGF, ...line.split(" ")], root, accepted));
  timePluginBuild(root, add);
  time("compile, cold", "compile");
  time("undo of that", "undo");
  add("compile, cold, peak MiB", peakOf([AGF, "compile"], root));
  appendFileSync(join(root, ".agnostic-ai/rules/rule-0.md"), "\n- An edit.\n");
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
  time("adopt --apply, no source", "adopt --apply");
}

export function timeCommands(shapes: Record<string, () => string>, runs: number): void {
  const samples = new Samples();
  const rows = new Set<string>();
  for (const [shape, make] of Object.entries(shapes)) {
    for (let run = 0; run < runs; run++) {
      const root = make();
      timeOnce(root, (name, value) => {
        rows.add(name);
        samples.add(`${shape} ${name}`, value);
      });
      fs.removeSync(root);
    }
  }
  const names = Object.keys(shapes);
  printTable("Commands, in ms", [
    ["", ...names],
    ...[...rows].map((row) => [row, ...names.map((shape) => samples.median(`${shape} ${row}`))]),
  ]);
}
