/** Describes changes to a document, and applies replacements of ranges to a text. */
import type { KeyPath, Value } from "../../syntax/data.ts";

/** A member for a mapping (with `key`) or a list. It goes before the old member `before`, else last. */
export interface Addition {
  key?: string;
  before?: string | number;
  value: Value;
}

/** What changes in one mapping or list. Paths and indexes are those of the unedited document. */
export interface ContainerEdit {
  path: KeyPath;
  removed: (string | number)[];
  replaced: [member: string | number, value: Value][];
  added: Addition[];
}

export interface Range {
  start: number;
  end: number;
}

export interface Splice extends Range {
  text: string;
}

export function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

export function lineEndOf(text: string): string {
  return text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
}

/** Insertions at one offset keep their order. What two removals share is removed once. */
export function applySplices(text: string, splices: readonly Splice[]): string {
  let [result, at] = ["", 0];
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += text.slice(at, Math.max(at, splice.start)) + splice.text;
    at = Math.max(at, splice.end);
  }
  return result + text.slice(at);
}
