/** Keeps a compile short: a gap is shown once, and a run with nothing to do takes three lines at most. */
import { masked } from "../checks/mask.ts";
import type { Report } from "../driver/index.ts";
import { isRestriction } from "../emit/gaps.ts";
import { type Diagnostic, hasErrors } from "../ir/diagnostic.ts";
import { unique } from "../syntax/data.ts";
import { countOf, listWords } from "../syntax/words.ts";
import { placeOf } from "./diagnostics.ts";

const MOST_LINES = 3;
const MOST_TOOLS_NAMED = 2;

export interface Quieted {
  /** What is printed in full. */
  diagnostics: Diagnostic[];
  /** Ends the summary's line, if there are gaps that the run does not show. */
  gapCount: string;
  /** Each takes one line after the summary. */
  lines: string[];
}

function restrictionLine(known: readonly Diagnostic[]): string[] {
  const gaps = known.flatMap(({ code, gap }) => (gap && isRestriction({ code, feature: gap.feature }) ? gap : []));
  const [count, tools] = [unique(gaps.map(({ feature }) => feature)).length, unique(gaps.map(({ target }) => target))];
  const where = tools.length > MOST_TOOLS_NAMED ? countOf(tools.length, "tool") : listWords(tools);
  const fact = `${countOf(count, "restriction")} ${count === 1 ? "is" : "are"} not enforced in ${where}`;
  return count > 0 ? [`${fact}; see \`agf gaps\`.`] : [];
}

/** One line for each warning. The last line that there is room for also counts the rest. */
function warningLines(warnings: readonly Diagnostic[], room: number): string[] {
  const rest = warnings.slice(room);
  const more = ` (and ${rest.length} more: ${unique(rest.map(({ code }) => code)).join(", ")}; --verbose shows each)`;
  return warnings.slice(0, room).map((warning, index) => {
    const { severity, code, message, at, help } = masked(warning);
    const place = at.file.path === "" ? "" : `${placeOf(at)}: `;
    return `${severity}[${code}]: ${place}${message}${rest.length > 0 && index === room - 1 ? more : `. ${help}`}`;
  });
}

/** `isIdle` says that the run has found nothing to change. */
export function quieted(
  { diagnostics, config, newGaps }: Pick<Report, "diagnostics" | "config" | "newGaps">,
  { verbose, isIdle }: { verbose?: boolean; isIdle: boolean },
): Quieted {
  if (verbose || config["on-unsupported"] === "error") return { diagnostics, gapCount: "", lines: [] };
  const isGap = ({ gap, severity, isStanding }: Diagnostic): boolean =>
    gap !== undefined && !isStanding && severity !== "error";
  const keyOf = ({ gap }: Diagnostic): string => `${gap?.target} ${gap?.feature}`;
  const [gaps, others] = [diagnostics.filter(isGap), diagnostics.filter((each) => !isGap(each))];
  const reported = new Set(gaps.map(keyOf));
  const fresh = (newGaps?.() ?? []).filter((each) => isGap(each) && reported.has(keyOf(each)));
  const shown = new Set(fresh.map(keyOf));
  const known = gaps.filter((each) => each.severity === "warning" && !shown.has(keyOf(each)));
  const count = unique(known.map(({ gap }) => gap?.feature)).length;
  const gapCount = count > 0 ? ` ${countOf(count, "known gap")} (\`agf gaps\`).` : "";
  if (hasErrors(others)) return { diagnostics: [...fresh, ...others], gapCount, lines: [] };
  const lines = restrictionLine(known);
  if (!isIdle || fresh.length > 0) return { diagnostics: [...fresh, ...others], gapCount, lines };
  return { diagnostics: [], gapCount, lines: [...lines, ...warningLines(others, MOST_LINES - 1 - lines.length)] };
}
