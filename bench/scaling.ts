/** Times `lint` on repetitive texts of two lengths. Ten times the text should take at most about ten times as long. */
import { AGF, makeProject, printTable, timed } from "./measure.ts";
import { REPETITIVE } from "./repetitive.ts";

const LENGTHS = [20_000, 200_000];

export function timeScaling(): void {
  const lint = (root: string): number => timed([AGF, "lint", "--pedantic"], root, [0, 1]);
  const rows = Object.entries(REPETITIVE).map(([name, filesOf]) => {
    const [short = 0, long = 0] = LENGTHS.map((length) => lint(makeProject(filesOf(length))));
    return { name, short, long, ratio: long / short };
  });
  printTable("Lint of repetitive texts, in ms; the worst ratio first", [
    ["Repeated", ...LENGTHS.map((length) => `${length.toLocaleString("en")} characters`), "Ratio"],
    ...rows
      .sort((a, b) => b.ratio - a.ratio)
      .map(({ name, short, long, ratio }) => [name, short, long, `${ratio.toFixed(1)}x`]),
  ]);
}
