/** Prints diagnostics as text and as JSON. */

import { missingFieldLoss } from "../../capabilities/support.ts";
import { masked } from "../checks/mask.ts";
import { acceptEntry, lossInWords } from "../emit/gaps.ts";
import type { Diagnostic, Severity } from "../ir/diagnostic.ts";
import type { ItemKind } from "../ir/kinds.ts";
import { type Fields, groupBy, unique } from "../syntax/data.ts";
import { offsetAt, positionAt, restOfLine, type Span } from "../syntax/text.ts";
import { countOf } from "../syntax/words.ts";
import { type Colors, printable, printableLine } from "./terminal.ts";

const QUOTE_WIDTH = 110;
const REPEATS_SHOWN = 5;
const PLACES_SHOWN = 20;
const SEVERITY_ORDER: Severity[] = ["info", "warning", "error"];

export function placeOf({ file, start }: Span): string {
  if (file.text === "") return file.path;
  const { line, column } = positionAt(file, start);
  return `${file.path}:${line}:${column}`;
}

/** The line that a span starts on, with the span underlined. A long line is cut to the part around the span. */
function quote({ file, start, end }: Span, colors: Colors, paint: (text: string) => string): string {
  if (file.text === "") return "";
  const { line } = positionAt(file, start);
  const whole = restOfLine(file, offsetAt(file, { line, column: 1 }));
  const from = start - whole.start > QUOTE_WIDTH / 2 ? start - 20 : whole.start;
  const to = Math.min(whole.end, from + QUOTE_WIDTH);
  const show = (a: number, b: number): string => printable(file.text.slice(a, b)).replaceAll("\t", " ");
  const before = (from > whole.start ? "…" : "") + show(from, start);
  const marks = "^".repeat(Math.max(show(start, Math.min(end, to)).length, 1));
  const gutter = (label: string): string => colors.dim(`${label.padStart(4)} |`);
  const text = `${before}${show(start, to)}${to < whole.end ? "…" : ""}`;
  return `${gutter(String(line))} ${text}\n${gutter("")} ${" ".repeat(before.length)}${paint(marks)}\n`;
}

/** One diagnostic, in the manner of rustc: code, place, the quoted line, and one fix. */
export function formatDiagnostic(diagnostic: Diagnostic, colors: Colors): string {
  const { code, severity, at, message, help, detail, related = [] } = masked(diagnostic);
  const paint = { error: colors.red, warning: colors.yellow, info: colors.cyan }[severity];
  const heading = `${colors.bold(paint(`${severity}[${code}]`))}: `;
  return [
    `${heading}${colors.bold(printableLine(message))}\n`,
    at.file.path === "" ? "" : `${colors.dim("  -->")} ${printableLine(placeOf(at))}\n${quote(at, colors, paint)}`,
    detail ? printable(detail.trimEnd()).replace(/^/gm, "       ").concat("\n") : "",
    ...related.map(({ at, note }) => `${colors.dim("     = note:")} ${printableLine(`${note}: ${placeOf(at)}`)}\n`),
    `${colors.dim("     = help:")} ${printableLine(help)}\n`,
  ].join("");
}

/**
 * Of many diagnostics with the same text, the first few are shown in full. For the rest, only the location is
 * listed.
 */
export function withRepeatsFolded(
  diagnostics: readonly Diagnostic[],
  textOf = ({ message, help }: Diagnostic): string => `${message}\n${help}`,
): Diagnostic[] {
  const groups = groupBy(diagnostics, (diagnostic) => {
    const { code, severity, at } = diagnostic;
    return at.file.path === "" ? diagnostic : [code, severity, textOf(diagnostic)].join("\n");
  });
  return [...groups.values()].flatMap((group) => {
    const isBare = group.every(({ at, detail, related }) => at.file.text === "" && !detail && !related?.length);
    const shown = group.slice(0, isBare ? 1 : REPEATS_SHOWN);
    const [last, rest] = [shown.at(-1), group.slice(shown.length)];
    if (!last || rest.length === 0) return group;
    const lines = [
      ...(last.detail ? [last.detail.trimEnd()] : []),
      `The same in ${countOf(rest.length, "more place")}; --verbose shows each:`,
      ...rest.slice(0, PLACES_SHOWN).map(({ at }) => `  ${placeOf(at)}`),
      ...(rest.length > PLACES_SHOWN ? [`  and ${rest.length - PLACES_SHOWN} more`] : []),
    ];
    return shown.with(-1, { ...last, detail: lines.join("\n") });
  });
}

/** The target, the kind and the field, if the gap only says that the target lacks that field. */
function missingFieldOf({ gap, message }: Diagnostic): { target: string; kind: ItemKind; field: string } | undefined {
  if (!gap) return undefined;
  const [kind, ...rest] = gap.feature.split(".") as [ItemKind, ...string[]];
  const [target, field] = [gap.target, `\`${rest.join(".")}\``];
  const isMissingField = message.startsWith(lossInWords({ target, loss: missingFieldLoss(kind, [field]) }));
  return isMissingField ? { target, kind, field } : undefined;
}

/** The fields that one target lacks for one kind share a line. */
function withFieldsJoined(gaps: readonly Diagnostic[]): Diagnostic[] {
  const groups = groupBy(gaps, (gap) => {
    const missing = missingFieldOf(gap);
    return missing ? `${missing.target} ${missing.kind}` : gap;
  });
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    const missing = first && group.length > 1 && missingFieldOf(first);
    if (!missing) return group;
    const fields = group.map((each) => `${missingFieldOf(each)?.field} (in ${each.gap?.count})`);
    return { ...first, message: lossInWords({ target: missing.target, loss: missingFieldLoss(missing.kind, fields) }) };
  });
}

/**
 * A run has many gaps, and the line that a gap points to is not wrong. So each gets one line, and each help is
 * shown once.
 */
function formatGaps(gaps: readonly Diagnostic[], colors: Colors): string {
  const given = new Set<string>();
  const lines = withFieldsJoined(gaps)
    .map(masked)
    .map(({ code, message, at, help, gap }) => {
      // The advice below replaces each help that only shows how to accept the gap.
      const isNew = !(gap && help.includes(acceptEntry(gap))) && !given.has(help);
      given.add(help);
      const own = isNew ? `${colors.dim("     = help:")} ${printableLine(help)}\n` : "";
      return `${colors.yellow(`warning[${code}]`)}: ${printableLine(message)} ${colors.dim(printableLine(`--> ${placeOf(at)}`))}\n${own}`;
    });
  const advice = "`agf gaps` shows all gaps, and `agf gaps accept` silences them.";
  return gaps.length > 0 ? `${lines.join("")}${colors.dim(advice)}\n\n` : "";
}

/** The config that silences these gaps. The user can paste it, and delete the lines that they do not accept. */
function formatAcceptance(diagnostics: readonly Diagnostic[]): string {
  const entries = unique(
    diagnostics.flatMap(({ gap, severity }) => (gap && severity !== "info" ? acceptEntry(gap) : [])),
  );
  if (entries.length === 0) return "";
  const lines = entries.map((entry) => `    - ${printableLine(entry)}\n`).join("");
  return `To silence the gaps that you accept, put their lines into the config:\n\ncoverage:\n  accept:\n${lines}\n`;
}

/** Prints a run's diagnostics, errors last. Notes on unverified features are only counted, unless `verbose` is set. */
export function formatDiagnostics(diagnostics: readonly Diagnostic[], colors: Colors, verbose: boolean): string {
  const forms = groupBy(diagnostics, ({ code, severity, gap }) => {
    if (verbose || severity === "error") return "full";
    return code === "AGF203" && severity === "info" ? "counted" : gap ? "brief" : "full";
  });
  const counted = forms.get("counted")?.length;
  const count = counted
    ? `info[AGF203]: ${countOf(counted, "note")} on unverified behaviour; --verbose shows each\n`
    : "";
  const each = forms.get("full") ?? [];
  const full = (verbose ? each : withRepeatsFolded(each))
    .sort((a, b) => SEVERITY_ORDER.indexOf(a.severity) - SEVERITY_ORDER.indexOf(b.severity))
    .map((diagnostic) => `${formatDiagnostic(diagnostic, colors)}\n`);
  return (
    (count && colors.dim(count)) +
    formatGaps(forms.get("brief") ?? [], colors) +
    full.join("") +
    (verbose ? formatAcceptance(diagnostics) : "")
  );
}

/** The shape of a diagnostic in every `--json` output. A place that is a whole file has line 1. */
export function diagnosticJson(diagnostic: Diagnostic): Fields {
  const { code, severity, at, message, help, detail, related, gap } = masked(diagnostic);
  const place = ({ file, start }: Span): Fields => ({ path: file.path, ...positionAt(file, start) });
  const notes = related?.map((other) => ({ ...place(other.at), note: other.note }));
  return { code, severity, ...place(at), message, help, detail, related: notes, ...gap };
}
