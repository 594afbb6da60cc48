/** The tables and the diagnostics of `agf plugin probe`. */
import { type Diagnostic, error } from "../ir/diagnostic.ts";
import { nounOf } from "../ir/kinds.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import { countOf, listWords } from "../syntax/words.ts";
import type { PartResult, PluginReport } from "../verify/plugin/probe.ts";
import { clientLine, resultGrid } from "./probe.ts";
import { type Colors, table } from "./terminal.ts";

type Cell = PartResult & { item: PluginReport["items"][number]; target: string };

function cellsOf({ items }: PluginReport): Cell[] {
  return items.flatMap((item) => Object.entries(item.results).map(([target, result]) => ({ ...result, item, target })));
}

function isFault({ result }: PartResult): boolean {
  return result === "missing" || result === "arrived twice";
}

function targetsOf(cells: readonly Cell[]): string {
  return listWords(unique(cells.map(({ target }) => target)));
}

/** One error for each client that failed, and for each part that is missing or doubled. */
export function pluginDiagnostics(report: PluginReport): Diagnostic[] {
  const failed = report.clients
    .filter(({ status }) => status === "failed")
    .map(({ target, reason }) => {
      const help = "Run `agf lint` in the plugin's folder. On a slow machine, raise `--timeout`.";
      return error("AGF602", wholeFile(""), `${target} did not load \`${report.name}\`: ${reason}`, help);
    });
  const faults = groupBy(cellsOf(report).filter(isFault), ({ item, result, note }) =>
    [item.kind, item.name, result, note].join("\n"),
  );
  const parts = [...faults.values()].map((cells) => {
    const { item, result, note } = cells[0] as Cell;
    const isMissing = result === "missing";
    const what = `the ${nounOf(item.kind)} \`${item.name}\` ${isMissing ? "is missing" : result}`;
    const help = isMissing
      ? "Each tool needs its own form of some parts. `agf adopt` and `agf plugin build` write those, unless the tool has a hand-written manifest."
      : "Keep one version where the tool looks by default, or name only one in its manifest.";
    const message = `in ${targetsOf(cells)}, ${what}${note ? `: ${note}` : ""}`;
    return error(isMissing ? "AGF603" : "AGF604", wholeFile(item.path), message, help);
  });
  return [...failed, ...parts];
}

/** Each reason once, with the parts and targets that it is about. */
function notes(report: PluginReport): string[][] {
  const explained = cellsOf(report).filter((cell) => cell.note && !isFault(cell));
  const groups = groupBy(explained, ({ item, result, note }) => `${item.kind}\n${result}: ${note}`);
  const lines = [...groups.values()].map((cells) => {
    const { item, result, note } = cells[0] as Cell;
    const count = unique(cells.map((cell) => cell.item)).length;
    const items = count > 1 ? countOf(count, nounOf(item.kind)) : `${item.kind} ${item.name}`;
    return [`${items} in ${targetsOf(cells)}, ${result}: ${note}`];
  });
  return report.leftOut.length > 0 ? [...lines, [`Not probed: ${listWords(report.leftOut)}.`]] : lines;
}

function summary(report: PluginReport, colors: Colors): string {
  if (report.clients.every(({ status }) => status === "skipped"))
    return colors.yellow("Nothing was probed: every client was skipped.");
  const cells = cellsOf(report).filter(({ result }) => result !== "skipped");
  const counts = [...groupBy(cells, ({ result }) => result)].map(([result, { length }]) => `${length} ${result}`);
  const failed = report.clients.filter(({ status }) => status === "failed").map(({ target }) => target);
  const color = failed.length > 0 || cells.some(isFault) ? colors.red : colors.green;
  const sentences = [
    report.items.length === 0 ? "The plugin has no parts to test" : counts.join(", "),
    failed.length > 0 ? `Failed: ${listWords(failed)}` : "",
  ];
  return color(`${sentences.filter(Boolean).join(". ")}.`);
}

export function formatPluginProbe(report: PluginReport, colors: Colors): string {
  const cell = (result: PartResult): string => (isFault(result) ? `${result.result} (!)` : result.result);
  const rows = report.items.map(({ kind, name, results }) => [`${kind} ${name}`, ...Object.values(results).map(cell)]);
  return [
    table([[`Plugin ${report.name}`]]) + table(report.clients.map(clientLine)),
    rows.length > 0 ? resultGrid(report.clients, rows, colors) : "",
    table(notes(report)),
    `${summary(report, colors)}\n`,
  ]
    .filter((text) => text.trim() !== "")
    .join("\n");
}
