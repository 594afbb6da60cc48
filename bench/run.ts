/** `npm run bench [-- peers add commands formatted interfaces scaling corpus] [--runs 5] [--seed 1] [--shapes small,large]` prints the tables of docs/speed.md. */
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { compareAdding } from "./add.ts";
import { timeCommands } from "./commands.ts";
import { timeFormatted } from "./formatted.ts";
import { timeInterfaces } from "./interfaces.ts";
import { median, printTable, SCRATCH, timed } from "./measure.ts";
import { comparePeers } from "./peers.ts";
import { timeScaling } from "./scaling.ts";
import { shapes, timeCorpus } from "./shapes.ts";

const text = { type: "string" } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: text, seed: text, shapes: text },
});
const [runs, seed] = [Number(values.runs ?? 5), Number(values.seed ?? 1)];
const wants = (part: string): boolean => positionals.length === 0 || positionals.includes(part);
const chosen = (names: string[] | undefined) =>
  Object.fromEntries(Object.entries(shapes(seed)).filter(([name]) => names?.includes(name) ?? true));

const floor = median(Array.from({ length: 11 }, () => timed(["-e", ""], SCRATCH)));
console.log(
  `Node ${process.versions.node} on ${cpus().length} x ${cpus()[0]?.model}. An empty Node process takes ${Math.round(floor)} ms.`,
);

if (wants("peers")) comparePeers(runs, seed);
if (wants("add")) compareAdding(runs, seed);
if (wants("commands")) timeCommands(chosen(values.shapes?.split(",")), runs);
if (wants("formatted")) timeFormatted(chosen(values.shapes?.split(",") ?? ["small", "large", "large in place"]), runs);
if (wants("interfaces"))
  await timeInterfaces(chosen(values.shapes?.split(",") ?? ["small", "large", "huge", "large in place"]));
if (wants("scaling")) timeScaling();
if (wants("corpus") && process.env.AGF_CORPUS) {
  printTable("Real repositories, in ms", [
    ["", "lint", "adopt --apply", "compile --check"],
    ...timeCorpus(process.env.AGF_CORPUS),
  ]);
}
