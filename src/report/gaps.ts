/** The text of `agf gaps`. */
import { type GapCell, type GapRow, isOpen, isOpenRestriction } from "../doctor/gaps.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { countOf } from "../syntax/words.ts";
import { type Colors, printable, wrapped } from "./terminal.ts";

const MARKS: Record<GapCell["level"], string> = { partly: "", "left-out": "x", unverified: "?" };
const NO_GAP = "·";
const SPECS_SHOWN = 5;

const LEGEND: [text: string, applies: (cell: GapCell) => boolean][] = [
  ["A number counts specs. With no sign, they are partly supported.", ({ level }) => level === "partly"],
  ["x: not supported.", ({ level }) => level === "left-out"],
  ["?: unverified.", ({ level }) => level === "unverified"],
  ["( ): accepted.", ({ accepted }) => accepted],
  ["!: a restriction is not enforced.", isOpenRestriction],
];

function cellText(cell: GapCell | undefined): string {
  if (!cell) return NO_GAP;
  const text = `${cell.count}${MARKS[cell.level]}${isOpenRestriction(cell) ? "!" : ""}`;
  return cell.accepted ? `(${text})` : text;
}

function paintOf(cell: GapCell | undefined, colors: Colors): (text: string) => string {
  if (!cell || !isOpen(cell)) return colors.dim;
  return cell.restriction ? colors.red : cell.level === "left-out" ? colors.yellow : String;
}

/** If the tools do not fit side by side, even with one space between them, the rest go into another table below. */
function tables(rows: readonly GapRow[], targets: readonly string[], colors: Colors, width: number): string[] {
  const cellAt = ({ tools }: GapRow, id: string): GapCell | undefined => tools.find(({ target }) => target === id);
  const first = Math.max("feature".length, ...rows.map(({ feature }) => printable(feature).length));
  const textWidth = (id: string): number => Math.max(id.length, ...rows.map((row) => cellText(cellAt(row, id)).length));
  const room = targets.reduce((left, id) => left - textWidth(id), width - first);
  const gutter = Math.floor(room / targets.length) === 1 ? 1 : 2;
  const widthOf = (id: string): number => textWidth(id) + gutter;
  const groups: string[][] = [];
  for (const id of targets) {
    const last = groups.at(-1);
    if (last && [...last, id].reduce((sum, each) => sum + widthOf(each), first) <= width) last.push(id);
    else groups.push([id]);
  }
  return groups.flatMap((ids) => {
    const head = colors.bold("feature".padEnd(first) + ids.map((id) => id.padStart(widthOf(id))).join(""));
    const line = (row: GapRow): string =>
      printable(row.feature).padEnd(first) +
      ids.map((id) => paintOf(cellAt(row, id), colors)(cellText(cellAt(row, id)).padStart(widthOf(id)))).join("");
    const own = rows.filter((row) => ids.some((id) => cellAt(row, id)));
    return own.length > 0 ? `${[head, ...own.map(line)].join("\n")}\n` : [];
  });
}

export function gapTableText(
  rows: readonly GapRow[],
  targets: readonly string[],
  colors: Colors,
  width: number,
): string {
  if (rows.length === 0) return "No gaps: each tool supports everything in its specs.\n";
  const cells = rows.flatMap(({ tools }) => tools);
  const legend = LEGEND.filter(([, applies]) => cells.some(applies)).map(([text]) => text.replaceAll(" ", "\u00a0"));
  const notes = wrapped(legend.join(" "), width).replaceAll("\u00a0", " ");
  return [...tables(rows, targets, colors, width), colors.dim(notes)].join("\n");
}

/** For each feature, what each tool does with it, and in which specs. */
export function gapDetailText(rows: readonly GapRow[], colors: Colors, width: number, all: boolean): string {
  const describe = ({ feature, tools }: GapRow): string => {
    const losses = tools.flatMap(({ losses, accepted }) =>
      losses.map(({ code, message }) =>
        wrapped(`${code} ${message}${accepted ? " (accepted)" : ""}`, width, "  ", "         "),
      ),
    );
    const helps = unique(tools.flatMap(({ losses }) => losses.flatMap(({ help }) => help ?? [])));
    const specs = unique(tools.flatMap((cell) => cell.specs));
    const shown = all ? specs : specs.slice(0, SPECS_SHOWN);
    const rest = specs.length - shown.length;
    return [
      `${colors.bold(printable(feature))}\n`,
      ...losses,
      ...helps.map((help) => wrapped(`help: ${help}`, width, "  ", "        ")),
      ...shown.map((path) => colors.dim(`  --> ${printable(path)}\n`)),
      rest > 0 ? colors.dim(`  and ${rest} more; --verbose lists each\n`) : "",
    ].join("");
  };
  return rows.map(describe).join("\n");
}

export function acceptedText(rows: readonly GapRow[], path: string, isDone: boolean, width: number): string {
  if (rows.length === 0) return "There is no gap left to accept.\n";
  const byRisk = groupBy(rows, ({ tools }) => tools.some(isOpenRestriction));
  const list = (title: string, some: readonly GapRow[] = []): string =>
    some.length > 0 ? wrapped(`${title}: ${some.map(({ feature }) => feature).join(", ")}`, width, "  ", "    ") : "";
  const summary = `${isDone ? "Accepted" : "Dry run: would accept"} ${countOf(rows.length, "gap")} in ${printable(path)}.\n`;
  return summary + list("Restrictions that are not enforced", byRisk.get(true)) + list("Features", byRisk.get(false));
}
