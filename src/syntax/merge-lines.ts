/** Merges two edits of one text, line by line. */
import { changedRuns, type Hunk } from "./align.ts";

/** Lines that both sides have changed, each in its own way. `line` is the first of them in the base, from 1. */
export interface LineConflict {
  line: number;
  base: string[];
  ours: string[];
  theirs: string[];
}

interface Edit extends Hunk {
  side: "ours" | "theirs";
}

interface Region {
  start: number;
  end: number;
  edits: Edit[];
}

/** Replaced lines may be neighbours. New lines may not touch another edit, since both sides may have added them. */
function collides({ end, edits }: Region, next: Edit): boolean {
  const addsLines = (edit: Edit): boolean => edit.added.length > edit.end - edit.start;
  return next.start < end || (next.start === end && (addsLines(next) || edits.some(addsLines)));
}

function regionsOf(edits: Edit[]): Region[] {
  const regions: Region[] = [];
  for (const edit of edits.sort((a, b) => a.start - b.start || a.end - b.end)) {
    const last = regions.at(-1);
    if (last && collides(last, edit)) {
      last.end = Math.max(last.end, edit.end);
      last.edits.push(edit);
    } else regions.push({ start: edit.start, end: edit.end, edits: [edit] });
  }
  return regions;
}

/** The lines from `start` to `end` of the base, with these edits. */
function edited(base: readonly string[], start: number, end: number, edits: readonly Hunk[]): string[] {
  const kept = (index: number): string[] => base.slice(edits[index - 1]?.end ?? start, edits[index]?.start ?? end);
  return [...edits.flatMap(({ added }, index) => [...kept(index), ...added]), ...kept(edits.length)];
}

/** Where the sides conflict, `text` has the lines of `winner`. */
export function mergeLines(
  texts: { base: string; ours: string; theirs: string },
  winner: "ours" | "theirs",
): { text: string; conflicts: LineConflict[] } {
  const base = texts.base.split("\n");
  const sides = ["ours", "theirs"] as const;
  const edits = sides.flatMap((side) => changedRuns(base, texts[side].split("\n")).map((run) => ({ ...run, side })));
  const conflicts: LineConflict[] = [];
  const merged = regionsOf(edits).map(({ start, end, edits: own }): Hunk => {
    const [ours = [], theirs = []] = sides.map((side) =>
      edited(
        base,
        start,
        end,
        own.filter((edit) => edit.side === side),
      ),
    );
    const only = sides.find((side) => own.every((edit) => edit.side === side));
    if (!only && ours.join("\n") + ours.length !== theirs.join("\n") + theirs.length)
      conflicts.push({ line: start + 1, base: base.slice(start, end), ours, theirs });
    return { start, end, added: { ours, theirs }[only ?? winner] };
  });
  return { text: edited(base, 0, base.length, merged).join("\n"), conflicts };
}
