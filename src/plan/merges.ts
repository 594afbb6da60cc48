/**
 * Git's merge of two generated files has a hash that neither side recorded, and so has a hand edit that was committed
 * beside or after it. They differ in that all text of the merge comes from a compile.
 */
import { hashOf } from "../store/content.ts";
import { isFields, type Value } from "../syntax/data.ts";
import { linesIn, type Past } from "./past.ts";
import type { Owned } from "./records.ts";
import type { PlannedEntry, PlannedFile } from "./states.ts";

const NO_TEXT = /^(?:\s*$|[<=>|]{7}(?: |$))/;

function textOf(bytes: Buffer | undefined): Set<string> {
  return new Set(linesIn(bytes).filter((line) => !NO_TEXT.test(line)));
}

/** Whether a file or its block shows a hand edit, and if history has it, what that was made on. */
export function editOfMerged(
  { path, before, after }: PlannedFile,
  records: readonly Owned[],
  past: Past,
): { base?: Buffer } | undefined {
  const versions = past.versionsOf(path);
  const isRecorded = (bytes: Buffer): boolean => records.some(({ hash }) => hash === hashOf(bytes));
  const [found, planned, sides] = [textOf(before), textOf(after), versions.filter(isRecorded).map(textOf)];
  const doubtful = [...found].filter((line) => !planned.has(line) && !sides.some((side) => side.has(line)));
  // A squashed or rebased branch leaves its source in the history, but not the file that it compiled.
  const inSource = new Set(past.sourceLinesWith(doubtful));
  const added = new Set(doubtful.filter((line) => !inSource.has(line)));
  const isKeptByAll = (line: string): boolean => sides.length > 0 && sides.every((side) => side.has(line));
  const deleted = [...planned].filter((line) => !found.has(line) && isKeptByAll(line));
  if (added.size + deleted.length === 0) return undefined;
  const lacksOnlyTheEdit = (text: Set<string>): boolean =>
    [...found].every((line) => text.has(line) !== added.has(line)) && deleted.every((line) => text.has(line));
  // Where the source has gained a line since, the plan would make the edit seem to delete it.
  const hasGained = [...planned].some((line) => !found.has(line) && !isKeptByAll(line));
  const bases = after && !hasGained ? [...versions, after] : versions;
  return { base: bases.find((bytes) => lacksOnlyTheEdit(textOf(bytes))) };
}

function scalarsIn(value: Value | undefined): string[] {
  if (Array.isArray(value) || isFields(value)) return Object.values(value).flatMap(scalarsIn);
  return String(value ?? "").split("\n");
}

/** Whether an entry of a shared file has a value that no source gave. */
export function isEditOfMergedEntry({ found, wanted }: PlannedEntry, past: Past): boolean {
  const planned = new Set(scalarsIn(wanted));
  const doubtful = scalarsIn(found).filter((text) => text !== "" && !planned.has(text));
  const lines = past.sourceLinesWith(doubtful);
  return doubtful.some((text) => !lines.some((line) => line.includes(text)));
}
