/** A project after its formatter has run. The bytes of the outputs differ from agf's, so agf compares their meaning. */
import { appendFileSync } from "node:fs";
import { join, resolve } from "node:path";
import fs from "fs-extra";
import { type AddSample, AGF, printByShape, timed } from "./measure.ts";
import { firstRule } from "./shapes.ts";

/** These options change every Markdown and JSON file. */
const PRETTIER = [
  resolve("node_modules/prettier/bin/prettier.cjs"),
  "--write",
  "--prose-wrap=always",
  "--use-tabs",
  ".",
];

function timeOnce(root: string, add: AddSample): void {
  const time = (row: string, line: string, cwd = root): void => add(row, timed([AGF, ...line.split(" ")], cwd));
  // The source is formatted first, so that the outputs are still up to date after the second run.
  timed(PRETTIER, root);
  timed([AGF, "compile"], root);
  timed(PRETTIER, root);
  const clone = `${root}-clone`;
  fs.copySync(root, clone, { filter: (path) => !/\.agnostic-ai.\.(?:cache|history|sync-state)/.test(path) });
  time("compile --check, fresh clone", "compile --check", clone);
  fs.removeSync(clone);
  time("compile, first after the formatter", "compile");
  time("compile, no change", "compile");
  appendFileSync(join(root, firstRule(root)), "\n- An edit.\n");
  time("compile, edit", "compile");
  time("doctor", "doctor");
}

export function timeFormatted(shapes: Record<string, () => string>, runs: number): void {
  printByShape("A formatted tree, in ms", shapes, runs, timeOnce);
}
