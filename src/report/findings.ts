/** The text and JSON of `agf lint` and `agf validate`. */
import { entryOf } from "../checks/catalog.ts";
import type { FixResult, LintResult } from "../checks/lint.ts";
import type { Finding } from "../checks/rule.ts";
import type { Certainty, Code, Diagnostic, Severity } from "../ir/diagnostic.ts";
import { type Fields, groupBy } from "../syntax/data.ts";
import { compareText, offsetAt, positionAt } from "../syntax/text.ts";
import { countOf } from "../syntax/words.ts";
import { diagnosticJson, formatDiagnostic, withRepeatsFolded } from "./diagnostics.ts";
import { diffOf } from "./diff.ts";
import { type Colors, colorsFor } from "./terminal.ts";

const HEADINGS: Record<Certainty, string> = {
  HIGH: "HIGH certainty: defects",
  MEDIUM: "MEDIUM certainty: likely defects and portability risks",
  LOW: "LOW certainty: advice",
};
const EVIDENCE_WIDTH = 200;

/** The line that a finding is on, or the part of a long one around it. */
export function evidenceOf({ at: { file, start } }: Finding): string {
  const from = Math.max(offsetAt(file, { line: positionAt(file, start).line, column: 1 }), start - EVIDENCE_WIDTH / 2);
  return (
    file.text
      .slice(from, from + EVIDENCE_WIDTH)
      .split("\n", 1)[0]
      ?.trim() || file.path
  );
}

export function findingJson(finding: Finding): Fields {
  const { code, certainty, fix } = finding;
  const fixable = fix ? (fix.unsafe ? "unsafe" : "safe") : null;
  return { ...diagnosticJson(finding), name: entryOf(code).name, certainty, evidence: evidenceOf(finding), fixable };
}

/** How many findings each code has, the most frequent first. */
function countsByCode(findings: readonly Finding[]): [Code, number][] {
  return [...groupBy(findings, ({ code }) => code)]
    .map(([code, same]): [Code, number] => [code, same.length])
    .sort(([a, first], [b, second]) => second - first || compareText(a, b));
}

export function summaryOf({ findings, files, suppressed, fixed }: LintResult) {
  const count = (wanted: Severity): number => findings.filter(({ severity }) => severity === wanted).length;
  return {
    files,
    errors: count("error"),
    warnings: count("warning"),
    infos: count("info"),
    suppressed,
    fixed: fixed.length,
    codes: Object.fromEntries(countsByCode(findings)),
  };
}

/** Without colour, since `--json` holds it too. */
export function formatChanges({ changes }: FixResult): string {
  return changes.map((change) => diffOf(change, colorsFor({}, {}))).join("");
}

export function formatFixed({ fixed, changes }: FixResult, dryRun: boolean | undefined): string {
  if (fixed.length === 0) return "";
  const what = `${countOf(fixed.length, "finding")} in ${countOf(changes.filter(({ after }) => after !== undefined).length, "file")}`;
  return dryRun ? `Would fix ${what}.\n` : `Fixed ${what}. \`agf undo\` reverses that.\n`;
}

function formatCounts(findings: readonly Finding[]): string {
  const rows = countsByCode(findings).map(
    ([code, count]) => `${String(count).padStart(5)}  ${code.padEnd(7)}  ${entryOf(code).name}\n`,
  );
  return findings.length > 1 ? `${rows.join("")}\n` : "";
}

const NOTES_SHOWN = 6;

function withFewNotes(diagnostic: Diagnostic): Diagnostic {
  const { related = [], help } = diagnostic;
  if (related.length <= NOTES_SHOWN + 1) return diagnostic;
  const more = ` --verbose lists ${related.length - NOTES_SHOWN} more places.`;
  return { ...diagnostic, related: related.slice(0, NOTES_SHOWN), help: help + more };
}

/** Grouped by certainty, HIGH first. Without `verbose`, only the first few findings with one message are shown in full. */
export function formatFindings(result: LintResult, colors: Colors, verbose = false): string {
  const { findings } = result;
  const shown = (group: Finding[]): Diagnostic[] =>
    verbose ? group : withRepeatsFolded(group, ({ message }) => message).map(withFewNotes);
  const groups = [...groupBy(findings, ({ certainty }) => certainty)].map(
    ([certainty, group]) =>
      `${colors.underline(HEADINGS[certainty])}\n\n${shown(group)
        .map((finding) => `${formatDiagnostic(finding, colors)}\n`)
        .join("")}`,
  );
  const { files, errors, warnings, infos, suppressed } = summaryOf(result);
  const counts =
    findings.length === 0
      ? ["no findings"]
      : [countOf(errors, "error"), countOf(warnings, "warning"), countOf(infos, "note")];
  const [safe, unsafe] = [false, true].map((wanted) => findings.filter(({ fix }) => fix?.unsafe === wanted).length);
  const offers = [
    safe ? `${safe} fixable with --fix` : [],
    unsafe ? `${unsafe} ${safe ? "more" : "fixable"} with --fix-unsafe` : [],
  ].flat();
  const summary = `Checked ${countOf(files, "file")}: ${[...counts, ...(suppressed > 0 ? [`${suppressed} suppressed`] : [])].join(", ")}.`;
  const notes = `info[AGF202]: ${countOf(result.hidden, "note")} on features that targets emulate or do not support; --verbose shows them\n\n`;
  return `${groups.join("")}${result.hidden > 0 ? colors.dim(notes) : ""}${formatCounts(findings)}${summary}${offers.length > 0 ? ` ${offers.join(", ")}.` : ""}\n`;
}
