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
import { type Colors, printable, table } from "./terminal.ts";

/** A longer list is cut, unless `--verbose` is given. */
const SHOWN = 8;

function countsText(counts: Counts): string {
  const parts = Object.entries(counts).map(([kind, count]) =>
    kind === "instructions" && count === 1
      ? "instructions"
      : countOf(count, kind === "settings" ? "setting" : nounOf(kind as ItemKind)),
  );
  return parts.join(", ");
}

/** Several files of one tool's folder are named by that folder. */
function placesText(paths: readonly string[]): string {
  const byFolder = groupBy(unique(paths), (path) => /^\.[^/]+\/[^/]+\//.exec(path)?.[0] ?? path);
  const names = [...byFolder].map(([folder, own]) => (own.length > 1 ? folder : (own[0] ?? "")));
  return names.length > 6 ? `${names.slice(0, 5).join(", ")} and ${names.length - 5} more` : names.join(", ");
}

function specRows({ specs }: Adoption, verbose: boolean): string[][] {
  return [...groupBy(specs, ({ kind }) => kind)].flatMap(([kind, own]) => {
    if (verbose || own.length <= 3)
      return own.map(({ path, action, from }) => [
        path,
        `${action === "update" ? "takes in" : "from"} ${placesText(from)}`,
      ]);
    const folder = /^(?:[^/]+\/){1,2}/.exec(own[0]?.path ?? "")?.[0];
    return [
      [`${folder} (${countOf(own.length, nounOf(kind))})`, `from ${placesText(own.flatMap(({ from }) => from))}`],
    ];
  });
}

function leftLines({ left }: Adoption, verbose: boolean): string {
  const nameOf = ({ path, entry }: Adoption["left"][number]): string => (entry ? `${path} (${entry})` : path);
  return [...groupBy(left, ({ reason }) => reason)]
    .map(([reason, own]) => {
      const shown = verbose || own.length <= 4 ? own : own.slice(0, 3);
      const rest = own.length > shown.length ? [`and ${own.length - shown.length} more`] : [];
      if (own.length === 1) return `  ${shown.map(nameOf)}: ${reason}\n`;
      return `  ${reason.replace(/^./, (first) => first.toUpperCase())}:\n${[...shown.map(nameOf), ...rest].map((name) => `    ${name}\n`).join("")}`;
    })
    .map(printable)
    .join("");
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

function sizeText({ files }: Adoption): string {
  if (files.length === 0) return "";
  const open = files.filter(({ folded }) => !folded);
  const review = open.length < files.length ? `; a review shows ${linesText(open)}, and folds the rest` : "";
  return `  ${linesText(files)} in ${filesCount(files)}${review}\n`;
}

function bytesText(bytes: number): string {
  return bytes < 1000 ? `${bytes} B` : `${(bytes / 1000).toFixed(1)} kB`;
}

function toolRows({ tools }: Adoption): string[][] {
  return tools.map(({ target, gained, startUp: { before, after } }) => [
    target,
    `${bytesText(before)} -> ${bytesText(after)}`,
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
  const counts = `  ${byTool.join(", ")}. --verbose says what each tool cannot take.\n\n`;
  return gaps.length > 0 ? `${colors.bold("Gaps")}\n${counts}` : "";
}

export function adoptionText(adoption: Adoption, colors: Colors, verbose = false): string {
  const { edits, differences, notes, replaced, removed } = adoption;
  // Where files move, the sections on the source and the originals say what changes.
  const shown = (wanted: FileChange["action"]): FileChange[] =>
    adoption.places.length > 0 ? adoption.files.filter(({ action }) => action === wanted) : [];
  const cut = (rows: string[][]): string =>
    verbose || rows.length <= SHOWN + 1
      ? table(rows, "  ")
      : `${table(rows.slice(0, SHOWN), "  ")}  and ${rows.length - SHOWN} more (--verbose lists them)\n`;
  const differing = (settled: boolean): string =>
    cut(
      differences
        .filter((one) => one.settled === settled)
        .map(({ path, parts, tools: ids }) => [path, `${listWords(parts)} (${ids.join(", ")})`]),
    );
  const originals = [
    ["replaced by outputs", replaced],
    ["removed", removed],
  ] as const;
  const sections: [heading: string, body: string][] = [
    ["Stays where it is, as the source", table(placeRows(adoption, verbose), "  ")],
    ["Source", table(specRows(adoption, verbose), "  ")],
    [
      "Hand edits",
      table(
        edits.map(({ path, to }) => [path, `goes to ${to.join(", ")}`]),
        "  ",
      ),
    ],
    [
      "Originals",
      table(
        originals.flatMap(([what, paths]) =>
          verbose
            ? paths.map((path) => [what, path])
            : paths.length > 0
              ? [[`${paths.length} ${what}`, placesText(paths)]]
              : [],
        ),
        "  ",
      ),
    ],
    ["Added", table(fileRows(shown("create"), verbose), "  ")],
    ["Changed", table(fileRows(shown("update"), verbose), "  ")],
    ["Size of the change", sizeText(adoption)],
    ["Start-up text of each tool, before and after", table(toolRows(adoption), "  ")],
    ["Differences: each tool keeps its own version, unless `--prefer <tool>` picks one", differing(false)],
    ["Differences that `--prefer` settles: the other versions are dropped", differing(true)],
    ["Left as it is", leftLines(adoption, verbose)],
    ["Notes", notes.map((note) => `  ${printable(note)}\n`).join("")],
  ];
  return sections.flatMap(([heading, body]) => (body === "" ? [] : `${colors.bold(heading)}\n${body}\n`)).join("");
}
