/** The table and the diagnostics of `agf verify --probe`. */
import { type Diagnostic, error } from "../ir/diagnostic.ts";
import { nounOf } from "../ir/kinds.ts";
import { groupBy } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import { countOf, listWords } from "../syntax/words.ts";
import type { ClientReport } from "../verify/clients.ts";
import type { ProbeResult } from "../verify/probe/results.ts";
import type { ProbeReport, ProbeRow } from "../verify/probe.ts";
import { type Colors, table } from "./terminal.ts";

function labelOf({ kind, name, part }: ProbeRow): string {
  return `${kind === "instructions" ? kind : `${kind} ${name}`}${part ? ` (${part})` : ""}`;
}

function cellsOf({ items }: ProbeReport): { row: ProbeRow; target: string; outcome: ProbeResult }[] {
  return items.flatMap((row) => Object.entries(row.results).map(([target, outcome]) => ({ row, target, outcome })));
}

/** One error for each client that failed, and for each result that the registry does not predict. */
export function probeDiagnostics(report: ProbeReport): Diagnostic[] {
  const failed = report.clients
    .filter(({ status }) => status === "failed")
    .map(({ target, reason }) => {
      const help = "Check that the client starts by itself. On a slow machine, raise `--timeout`.";
      return error("AGF209", wholeFile(""), `${target} did not finish the probe: ${reason}`, help);
    });
  const differences = cellsOf(report)
    .filter(({ outcome }) => !outcome.expected)
    .map(({ row, target, outcome: { result, note, file } }) => {
      const what = row.kind === "instructions" ? "the instruction file" : `the ${nounOf(row.kind)} \`${row.name}\``;
      const how = result === "missing" || result === "not probed" ? `is ${result}` : result;
      const message = `in ${target}, ${what}${row.part ? ` (${row.part})` : ""} ${how}${note ? `: ${note}` : ""}`;
      const help = file
        ? `Run \`agf compile\`. If \`${file}\` is hand-written, edit it, or add it to the source with \`agf adopt\`.`
        : "Run `agf lint`. If it finds nothing, the client does not behave as agf expects. Please report this, with the client's version.";
      return error("AGF209", wholeFile(row.path), message, help);
    });
  return [...failed, ...differences];
}

export function clientLine({ target, status, version, path = "", reason }: ClientReport): string[] {
  if (status === "skipped") return [target, status, reason ?? ""];
  return [target, version ?? "unknown version", status === "failed" ? `${path} (failed)` : path];
}

/** Each note once, with the items and targets that it is about. */
function notes(report: ProbeReport, verbose: boolean): string {
  const shown = cellsOf(report).filter(({ outcome: { result, expected, note } }) => {
    return note && expected && (verbose || result !== "arrived");
  });
  const lines = [...groupBy(shown, ({ outcome }) => `${outcome.result}: ${outcome.note}`)].map(([note, cells]) => {
    const labels = [...new Set(cells.map(({ row }) => labelOf(row)))];
    const items = labels.length > 3 && !verbose ? countOf(labels.length, "item") : labels.join(", ");
    return [`${items} in ${listWords([...new Set(cells.map(({ target }) => target))])}, ${note}`];
  });
  return lines.length > 0 ? `${table(lines)}\n` : "";
}

function summary(report: ProbeReport, colors: Colors): string {
  const named = (status: ClientReport["status"]): string[] =>
    report.clients.filter((client) => client.status === status).map(({ target }) => target);
  const [probed, failed, skipped] = [named("probed"), named("failed"), named("skipped")];
  if (probed.length + failed.length === 0)
    return colors.yellow("Nothing was probed: every target was skipped. Install a client, or put it on PATH.");
  const outcomes = cellsOf(report).map(({ outcome }) => outcome);
  const differences = outcomes.filter(({ expected }) => !expected).length;
  const counts = [...groupBy(outcomes, ({ result }) => result)]
    .filter(([result]) => result !== "skipped")
    .map(([result, { length }]) => `${length} ${result}`);
  return [
    counts.length > 0 ? `${counts.join(", ")}.` : "The source has no specs.",
    differences > 0 ? colors.red(`${countOf(differences, "result")} not as predicted (!).`) : "",
    failed.length > 0 ? colors.red(`Failed: ${listWords(failed)}.`) : "",
    differences + failed.length === 0 ? colors.green(`As predicted in ${listWords(probed)}.`) : "",
    skipped.length > 0 ? `Skipped: ${listWords(skipped)}.` : "",
  ]
    .filter(Boolean)
    .join(" ");
}

/** A row for each item, and a column for each client. A cell that ends in `(!)` is red. */
export function resultGrid(clients: readonly ClientReport[], rows: string[][], colors: Colors): string {
  return table([["item", ...clients.map(({ target }) => target)], ...rows])
    .replace(/(?<= {2})\w+(?: \w+)* \(!\)/g, colors.red)
    .replace(/(?<= {2})arrived(?= {2}|$)/gm, colors.green)
    .replace(/^.*/, colors.bold);
}

export function formatProbe(report: ProbeReport, colors: Colors, verbose: boolean): string {
  const cell = ({ result, expected }: ProbeResult): string => (expected ? result : `${result} (!)`);
  const rows = report.items.map((row) => [labelOf(row), ...Object.values(row.results).map(cell)]);
  const grid = resultGrid(report.clients, rows, colors);
  return `${table(report.clients.map(clientLine))}\n${grid}\n${notes(report, verbose)}${summary(report, colors)}\n`;
}
