/** Applies the changed lines of a generated text to the source files that those lines came from. */
import { withoutMarker } from "../../emit/marker.ts";
import type { Item } from "../../ir/source.ts";
import { gistOfLine } from "../../read/lines.ts";
import { fenceAdmits, findMarks } from "../../source/marks.ts";
import { changedRuns, matchLines } from "../../syntax/align.ts";
import { groupBy } from "../../syntax/data.ts";
import { linkTargetsIn, replaceLinkTargets } from "../../syntax/link-targets.ts";
import { offsetAt, positionAt, restOfLine, type TextFile, trimBlankLines } from "../../syntax/text.ts";

/** A line of a source file, counted from 0. */
interface SourceLine {
  file: TextFile;
  line: number;
  text: string;
}

/** Lines to delete from a source file, and lines to put before the line `at`. */
export interface LineEdit {
  file: TextFile;
  removed: number[];
  at: number;
  added: string[];
}

function splitLines(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

/** One line of a file, counted from 0. Past the end it is empty. */
function lineOf(file: TextFile, line: number): string {
  const { start, end } = restOfLine(file, offsetAt(file, { line: line + 1, column: 1 }));
  return file.text.slice(start, end);
}

function linesOfFile(file: TextFile, from = 0): SourceLine[] {
  return splitLines(file.text)
    .map((text, line) => ({ file, line, text }))
    .slice(from);
}

/** The lines of an item that these tools get, with each imported file's in its place. */
export function linesOf(item: Item, tools: readonly string[], read: (path: string) => TextFile): SourceLine[] {
  const { file, body, bodyStart } = item.origin;
  const lineAt = (offset: number): number => positionAt(file, offset).line - 1;
  const marks = /^::/m.test(body) ? findMarks(body, false) : [];
  const fences = new Map(
    marks.flatMap((mark) => (mark.type === "fence" ? [[lineAt(bodyStart + mark.start), mark] as const] : [])),
  );
  const imports = new Map(
    item.body.flatMap(({ imported, offset }) => (imported ? [[imported, lineAt(offset)] as const] : [])),
  );
  let isHidden = false;
  return linesOfFile(file, body === "" ? Number.POSITIVE_INFINITY : lineAt(bodyStart)).flatMap((line) => {
    const fence = fences.get(line.line);
    if (fence) isHidden = !tools.some((id) => fenceAdmits(fence, id));
    if (isHidden || fence) return [];
    return [line, ...[...imports].flatMap(([path, at]) => (at === line.line ? linesOfFile(read(path)) : []))];
  });
}

/** For each generated line, the source line that it comes from. Text that agf added has none. */
function trace(generated: readonly string[], source: readonly SourceLine[]): (SourceLine | undefined)[] {
  const filled = generated.flatMap((text, at) => (text.trim() === "" ? [] : [{ text, at }]));
  const candidates = source.filter(({ text }) => text.trim() !== "");
  const origins: (SourceLine | undefined)[] = generated.map(() => undefined);
  const matches = matchLines(
    filled.map(({ text }) => gistOfLine(text)),
    candidates.map(({ text }) => gistOfLine(text)),
  );
  for (const [left, right] of matches) origins[filled[left]?.at ?? 0] = candidates[right];
  const next = new Map(source.map((line, at) => [line, source[at + 1]]));
  for (const [at, text] of generated.entries()) {
    const before = origins[at - 1];
    const after = before && next.get(before);
    if (text.trim() === "" && after?.file === before?.file && after?.text.trim() === "") origins[at] = after;
  }
  return origins;
}

const LIST_ITEM = /^\s*(?:[-*+]|\d+\.) /;

function firstFrom(origins: (SourceLine | undefined)[], from: number): SourceLine | undefined {
  let at = from;
  while (at < origins.length && !origins[at]) at++;
  return origins[at];
}

function insertion(origins: (SourceLine | undefined)[], at: number, added: string[], mainFile: TextFile): LineEdit {
  const [before, after] = [origins[at - 1], firstFrom(origins, at)];
  const continuesParagraph = before !== undefined && before.text.trim() !== "" && added[0]?.trim() !== "";
  const isSameList = continuesParagraph && LIST_ITEM.test(before.text) && LIST_ITEM.test(added[0] ?? "");
  if (!isSameList && (at === origins.length || !(before ?? after))) {
    // What is added at the end belongs to the file as a whole, and not to the rule or fence that happens to be last.
    const lines = splitLines(mainFile.text);
    const isNext = before?.file === mainFile && before.line === lines.length - 1;
    const needsGap = !isNext && lines.at(-1)?.trim() && added[0]?.trim();
    return { file: mainFile, removed: [], at: lines.length, added: needsGap ? ["", ...added] : added };
  }
  if (!before) return { file: (after as SourceLine).file, removed: [], at: (after as SourceLine).line, added };
  const { file, line } = before;
  const isSpaced = lineOf(file, line + 1).trim() === "" || before.text.trim() === "";
  const end = line + (lineOf(file, line + 1).trim() === "" ? 2 : 1);
  if (continuesParagraph || !/^::end\s*$/.test(lineOf(file, end))) return { file, removed: [], at: line + 1, added };
  // The new text goes after the fence. A marker that has blank lines around it keeps them.
  const spaced = ["", ...splitLines(trimBlankLines(added.join("\n"))), ...(lineOf(file, end + 1).trim() ? [""] : [])];
  return { file, removed: [], at: end + 1, added: isSpaced ? spaced : added };
}

/** Removes the backticks that a compile put around an `@word`, since the source's lines did not have them. */
function unquoted(added: readonly string[], replaced: readonly SourceLine[]): string[] {
  const wordsIn = ({ text }: SourceLine): string[] => text.match(/(?<!`)@(?:\\ |[^\s`])+/g) ?? [];
  // The punctuation after a word stays outside the backticks.
  const bare = new Set(replaced.flatMap(wordsIn).flatMap((word) => [word, word.replace(/[^\p{L}\p{N}_/]+$/u, "")]));
  return added.map((text) =>
    text.replace(/`(@(?:\\ |[^\s`])+)`/g, (quoted, word: string) => (bare.has(word) ? word : quoted)),
  );
}

/** For each link that a compile has rebased, how the source spells it. */
function sourceLinks(
  generated: readonly string[],
  origins: readonly (SourceLine | undefined)[],
): Map<string, string | undefined> {
  return new Map(
    generated.flatMap((text, at) => {
      const written = linkTargetsIn(origins[at]?.text ?? "");
      return linkTargetsIn(text).map((target, index) => [target, written[index]] as const);
    }),
  );
}

/** Returns the edits that turn `written` into `edited`, or else the first changed line that is not in the source. */
export function lineEdits(
  written: string,
  edited: string,
  source: readonly SourceLine[],
  mainFile: TextFile,
): LineEdit[] | string {
  const [old, now] = [written, edited].map((text) => splitLines(withoutMarker(text))) as [string[], string[]];
  const origins = trace(old, source);
  const edits: LineEdit[] = [];
  for (const { start, end, added } of changedRuns(old, now)) {
    const untraced = old.slice(start, end).find((text, step) => text.trim() !== "" && !origins[start + step]);
    if (untraced !== undefined) return untraced;
    const deleted = origins.slice(start, end).filter((origin) => origin !== undefined);
    if (deleted.length === 0 && added.length > 0) edits.push(insertion(origins, start, added, mainFile));
    // If the counts are equal, replace line by line, since the lines may be on both sides of a fence.
    const runs =
      deleted.length === added.length
        ? deleted.map((origin, step) => ({ own: [origin], added: added.slice(step, step + 1) }))
        : [...groupBy(deleted, ({ file }) => file).values()].map((own, step) => ({
            own,
            added: step === 0 ? added : [],
          }));
    const links = sourceLinks(old.slice(start, end), origins.slice(start, end));
    for (const run of runs) {
      const { file, line } = run.own[0] as SourceLine;
      const added = unquoted(run.added, run.own).map((text) => replaceLinkTargets(text, (target) => links.get(target)));
      edits.push({ file, removed: run.own.map((origin) => origin.line), at: line, added });
    }
  }
  return edits;
}

/** `edits` are all for this file, and no two remove the same line. */
export function applyLineEdits({ text }: TextFile, edits: readonly LineEdit[]): string {
  if (edits.length === 0) return text;
  const byPlace = groupBy(edits, ({ at }) => at);
  const removed = new Set(edits.flatMap((edit) => edit.removed));
  const lines = [...splitLines(text), undefined].flatMap((line, at) => [
    ...(byPlace.get(at) ?? []).sort((a, b) => a.removed.length - b.removed.length).flatMap(({ added }) => added),
    ...(line === undefined || removed.has(at) ? [] : [line]),
  ]);
  return lines.map((line) => `${line}\n`).join("");
}
