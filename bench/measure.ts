/** Runs and times whole processes in a scratch folder. */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import fs from "fs-extra";
import type { Files } from "./workload.ts";

export const AGF = resolve("dist/agf.cjs");
export const SCRATCH = realpathSync(mkdtempSync(join(tmpdir(), "agf-bench-")));
/** A bare environment: a variable such as NODE_EXTRA_CA_CERTS can triple Node's start-up. */
export const ENV = { PATH: process.env.PATH, HOME: join(SCRATCH, "home"), DO_NOT_TRACK: "1" };

const [PEAK_SCRIPT, PEAK_FILE] = [join(SCRATCH, "peak.cjs"), join(SCRATCH, "peak")];
fs.ensureDirSync(ENV.HOME);
writeFileSync(
  PEAK_SCRIPT,
  `process.on("exit", () => require("fs").writeFileSync(${JSON.stringify(PEAK_FILE)}, String(process.resourceUsage().maxRSS)));`,
);
process.on("exit", () => fs.removeSync(SCRATCH));

/** A new repository with these files. */
export function makeProject(files: Files): string {
  const root = mkdtempSync(join(SCRATCH, "project-"));
  for (const [path, content] of Object.entries(files))
    fs.outputFileSync(join(root, path), content, { mode: path.endsWith(".sh") ? 0o755 : 0o644 });
  execFileSync("git", ["init", "-q"], { cwd: root, env: ENV });
  return root;
}

/** Wall milliseconds of one Node process. A time counts only if the process did its work. */
export function timed(argv: string[], cwd: string, accepted = [0]): number {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, argv, {
    cwd,
    env: ENV,
    stdio: ["ignore", "ignore", "pipe"],
    maxBuffer: 1 << 30,
  });
  const elapsed = performance.now() - start;
  if (status === null || !accepted.includes(status))
    throw new Error(`${argv.join(" ")} gave ${status}:\n${stderr.subarray(-2000)}`);
  return elapsed;
}

/** Peak memory in MiB, from a run of its own. */
export function peakOf(argv: string[], cwd: string): number {
  timed(["--require", PEAK_SCRIPT, ...argv], cwd);
  return Number(readFileSync(PEAK_FILE, "utf8")) / 1024;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** Samples by name, in the order in which the names first came. */
export class Samples {
  readonly byName = new Map<string, number[]>();

  add(name: string, value: number): void {
    this.byName.set(name, [...(this.byName.get(name) ?? []), value]);
  }

  median(name: string): number {
    return median(this.byName.get(name) ?? []);
  }
}

export function printTable(title: string, rows: (string | number)[][]): void {
  const text = (cell: string | number): string =>
    typeof cell === "string" ? cell : Number.isNaN(cell) ? "" : Math.round(cell).toLocaleString("en");
  const [head = [], ...body] = rows.map((row) => row.map(text));
  console.log(
    `\n${title}\n\n${[head, head.map(() => "---"), ...body].map((row) => `| ${row.join(" | ")} |`).join("\n")}`,
  );
}

/** Records one measurement under the name of its row. */
export type AddSample = (row: string, value: number) => void;

/** Prints medians, with a column for each shape. `measure` gets a new project in each run. */
export function printByShape(
  title: string,
  shapes: Record<string, () => string>,
  runs: number,
  measure: (root: string, add: AddSample) => void,
): void {
  const samples = new Samples();
  const rows = new Set<string>();
  for (const [shape, make] of Object.entries(shapes)) {
    for (let run = 0; run < runs; run++) {
      const root = make();
      measure(root, (row, value) => {
        rows.add(row);
        samples.add(`${shape} ${row}`, value);
      });
      fs.removeSync(root);
    }
  }
  const names = Object.keys(shapes);
  printTable(title, [
    ["", ...names],
    ...[...rows].map((row) => [row, ...names.map((shape) => samples.median(`${shape} ${row}`))]),
  ]);
}
