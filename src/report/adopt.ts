/** Prints the plan of an adoption. */

import type { FileChange } from "../adopt/impact.ts";
import { isReviewed } from "../adopt/impact.ts";
import type { Adoption, Counts } from "../adopt/summary.ts";
import type { Diagnostic } from "../ir/diagnostic.ts";
import { type ItemKind, nounOf } from "../ir/kinds.ts";
import type { Content } from "../store/content.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { compareText } from "../syntax/text.ts";
import { countOf, listWords } from "../syntax/words.ts";
import { type Colors, printable, sizeOf, table } from "./terminal.ts";

/** The plan should fit a screen of 40 lines, with the lines that the command prints after it. */
const PLAN_LINES = 36;
/** Without `--verbose`, a table takes between this many lines and `MOST_ROWS`, depending on the room that is left. */
const FEWEST_ROWS = 3;
const MOST_ROWS = 12;

function countsText(counts: Counts): string {
  const parts = Object.entries(counts).map(([kind, count]) =>
    kind === "instructions" && count === 1
      ? "instructions"
      : countOf(count, kind === "settings" ? "setting" : nounOf(kind as ItemKind)),
  );
  return parts.join(", ");
}

/** "a, b and 3 more", if there are more than `limit` names. */
function someNames(names: readonly string[], limit: number): string {
  if (names.length <= limit) return names.join(", ");
  return `${names.slice(0, limit - 1).join(", ")} and ${names.length - limit + 1} more`;
}

/** Several files of one tool's folder are named by that folder. */
function placesText(paths: readonly string[]): string {
  const byFolder = groupBy(unique(paths), (path) => /^\.[^/]+\/[^/]+\//.exec(path)?.[0] ?? path);
  const names = [...byFolder].map(([folder, own]) => (own.length > 1 ? folder : (own[0] ?? "")));
  return someNames(names, 4);
}

function specRows({ specs }: Adoption, verbose: boolean): string[][] {
  return [...groupBy(specs, ({ kind }) => kind)].flatMap(([kind, own]) => {
    if (verbose || own.length <= 3)
      return own.map(({ path, action, from }) => [
        path,
        `${action === "update" ? "gets the content of" : "from"} ${placesText(from)}`,
      ]);
    const folder = /^(?:[^/]+\/){1,2}/.exec(own[0]?.path ?? "")?.[0];
    return [
      [`${folder} (${countOf(own.length, nounOf(kind))})`, `from ${placesText(own.flatMap(({ from }) => from))}`],
    ];
  });
}

/** One line for each reason, or with `verbose` for each file. */
function leftLines({ left }: Adoption, verbose: boolean): string {
  const nameOf = ({ path, entry }: Adoption["left"][number]): string => (entry ? `${path} (${entry})` : path);
  return [...groupBy(left, ({ reason }) => reason)]
    .flatMap(([reason, own]) => {
      const names = own.map(nameOf);
      return (verbose ? names : [someNames(names, 3)]).map((name) => `  ${printable(`${name}: ${reason}`)}\n`);
    })
    .join("");
}

/** A table of at most `limit` lines. If there are more rows, the last line names them. */
function shortTable(rows: string[][], limit: number): string {
  if (rows.length <= limit) return table(rows, "  ");
  const rest = rows.slice(limit - 1).map(([name = ""]) => name);
  return `${table(rows.slice(0, limit - 1), "  ")}  also ${printable(someNames(rest, 5))} (see --verbose)\n`;
}

function linesText(files: readonly FileChange[]): string {
  const count = files.reduce((sum, { lines }) => sum + lines, 0);
  return `${count.toLocaleString("en")} ${count === 1 ? "line" : "lines"}`;
}

function filesCount(files: readonly FileChange[]): string {
  const links = files.filter(({ link }) => link).length;
  const counts = [countOf(files.length - links, "file"), countOf(links, "link")];
  return counts.filter((text) => !text.startsWith("0 ")).join(" and ");
}

/** One row for each tool's folder, or with `verbose` for each file. */
function fileRows(files: readonly FileChange[], verbose: boolean): string[][] {
  const folderOf = ({ path }: FileChange): string =>
    verbose ? path : (/^\.[^/]+\//.exec(path)?.[0] ?? path.replace(/^.*\//, "**/"));
  return [...groupBy(files, folderOf)]
    .map(([folder, own]) => {
      const [first] = own as [FileChange];
      if (own.length === 1) return [first.path, first.link ? "a link" : linesText(own)];
      const parts = unique(own.map(({ path }) => path.slice(folder.length).replace(/\/.*/, "/")));
      const named = folder.startsWith(".") ? parts.filter((part) => !part.startsWith(".")).join(" ") : "";
      return [folder, `${linesText(own)} in ${filesCount(own)}`, named];
    })
    .sort(([a = ""], [b = ""]) => compareText(a, b));
}

/** The places of one tool's folder share a row. */
function placeRows({ places }: Adoption, verbose: boolean): string[][] {
  const folderOf = ({ path }: { path: string }): string => (!verbose && /^\.[^/]+\//.exec(path)?.[0]) || path;
  return [...groupBy(places, folderOf)].map(([folder, own]) => {
    const counts: Counts = {};
    for (const [kind, count] of own.flatMap(({ items }) => Object.entries(items) as [ItemKind, number][]))
      counts[kind] = (counts[kind] ?? 0) + count;
    return [own.length > 1 ? folder : (own[0]?.path ?? ""), countsText(counts)];
  });
}

function sizeText({ files }: Adoption, colors: Colors): string {
  if (files.length === 0) return "";
  const open = files.filter(({ folded }) => !folded);
  const review = open.length < files.length ? ` (${linesText(open)} to review; the rest is collapsed)` : "";
  return `${colors.bold("Size of the change:")} ${linesText(files)} in ${filesCount(files)}${review}\n\n`;
}

function toolRows({ tools }: Adoption): string[][] {
  return tools.map(({ target, gained, startUp: { before, after } }) => [
    target,
    `${sizeOf(before)} -> ${sizeOf(after)}`,
    countsText(gained) && `gains ${countsText(gained)}`,
  ]);
}

/** A unified diff from the disk to the plan, with a blank line after it. */
export async function adoptionDiff({ changes }: Adoption, colors: Colors): Promise<string> {
  const { diffOf } = await import("./diff.ts");
  const textOf = (content?: Content): Buffer | string | undefined =>
    content?.type === "file" ? content.bytes : content?.type === "link" ? `link to ${content.target}\n` : undefined;
  const diffs = changes
    .filter(isReviewed)
    .map(({ path, before, after }) => diffOf({ path, before: textOf(before), after: textOf(after) }, colors));
  return diffs.length > 0 ? `${diffs.join("")}\n` : "";
}

/** Counts the gaps of a plan, for each tool. */
export function gapsText(gaps: readonly Diagnostic[], colors: Colors): string {
  const byTool = [...groupBy(gaps, ({ gap }) => gap?.target)].map(([id, own]) => `${id} ${own.length}`);
  const counts = `${byTool.join(", ")}. To list them, add --verbose, or run \`agf gaps\` after adopting.`;
  return gaps.length > 0 ? `${colors.bold("Gaps (unsupported features):")} ${counts}\n\n` : "";
}

/** The plan, with at most `limit` lines in each table that only describes the result. Warnings are never shortened. */
function planText(adoption: Adoption, colors: Colors, verbose: boolean, limit: number): string {
  const { edits, differences, notes, replaced, removed } = adoption;
  const section = (heading: string, body: string): string => body && `${colors.bold(heading)}\n${body}\n`;
  // If files move, the sections on the source and the original files say what changes.
  const written = (wanted: FileChange["action"]): string[][] =>
    fileRows(adoption.places.length > 0 ? adoption.files.filter(({ action }) => action === wanted) : [], verbose);
  const differing = (settled: boolean): string[][] =>
    differences
      .filter((one) => one.settled === settled)
      .map(({ path, parts, tools: ids }) => [path, `${listWords(parts)} (${ids.join(", ")})`]);
  const originals = (what: string, paths: readonly string[]): string[][] => {
    if (verbose) return paths.map((path) => [what, path]);
    return paths.length > 0 ? [[`${paths.length} ${what}`, placesText(paths)]] : [];
  };
  const editRows = edits.map(({ path, to }) => [path, `goes to ${to.join(", ")}`]);
  const originalRows = [...originals("replaced by outputs", replaced), ...originals("removed", removed)];
  return [
    section("Source (these files stay where they are)", shortTable(placeRows(adoption, verbose), limit)),
    section("Source", shortTable(specRows(adoption, verbose), limit)),
    section("Hand edits", table(editRows, "  ")),
    section("Original files", table(originalRows, "  ")),
    section("Added", shortTable(written("create"), limit)),
    section("Changed", table(written("update"), "  ")),
    sizeText(adoption, colors),
    section("Start-up text of each tool, before and after", table(toolRows(adoption), "  ")),
    section(
      "Differences: each tool keeps its own version, unless `--prefer <tool>` picks one",
      shortTable(differing(false), limit),
    ),
    section(
      "Differences that `--prefer` settles: the other versions are dropped",
      shortTable(differing(true), Math.max(limit, MOST_ROWS)),
    ),
    section("Left as it is", leftLines(adoption, verbose)),
    section("Notes", notes.map((note) => `  ${printable(note)}\n`).join("")),
  ].join("");
}

/** Without `verbose`, the longest tables are shortened until the plan fits one screen. */
export function adoptionText(adoption: Adoption, colors: Colors, verbose = false): string {
  for (let limit = verbose ? Infinity : MOST_ROWS; ; limit--) {
    const text = planText(adoption, colors, verbose, limit);
    if (verbose || limit === FEWEST_ROWS || text.split("\n").length <= PLAN_LINES) return text;
  }
}
