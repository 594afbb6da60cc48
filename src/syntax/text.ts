/** Text files, and positions in them. */
import { countWhile } from "./data.ts";

/** A file's text with LF line ends and no BOM. `path` is relative to the project root, with forward slashes. */
export interface TextFile {
  path: string;
  text: string;
  /** Set if the file starts with a byte order mark, which `text` leaves out. */
  hasBom?: true;
}

/** A range of a file's text. Lines are worked out only when one is printed. */
export interface Span {
  file: TextFile;
  start: number;
  end: number;
}

/** Both count from 1. */
export interface Position {
  line: number;
  column: number;
}

/** `\p{Cc}`, for a character class. Node takes half a millisecond to build each pattern that uses `\p`. */
export const CONTROLS = String.raw`\0-\x1f\x7f-\x9f`;
export const HAS_CONTROL = new RegExp(`[${CONTROLS}]`);

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Throws a `TypeError` for bytes that are not UTF-8. */
export function decodeText(bytes: Uint8Array): string {
  return utf8.decode(bytes).replace(/\r\n?/g, "\n");
}

/** The span for a diagnostic about a whole file, or about a file that was never read. */
export function wholeFile(path: string): Span {
  return { file: { path, text: "" }, start: 0, end: 0 };
}

/** Where the line that holds `offset` starts. */
export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** From `offset` to the end of its line. */
export function restOfLine(file: TextFile, offset: number): Span {
  const end = file.text.indexOf("\n", offset);
  return { file, start: offset, end: end < 0 ? file.text.length : end };
}

const lineStartCache = new WeakMap<TextFile, number[]>();

function lineStarts(file: TextFile): number[] {
  let starts = lineStartCache.get(file);
  if (!starts) {
    starts = [0];
    for (let at = file.text.indexOf("\n"); at >= 0; at = file.text.indexOf("\n", at + 1)) starts.push(at + 1);
    lineStartCache.set(file, starts);
  }
  return starts;
}

export function positionAt(file: TextFile, offset: number): Position {
  const starts = lineStarts(file);
  const line = Math.max(
    countWhile(starts, (start) => start <= offset),
    1,
  );
  return { line, column: offset - (starts[line - 1] ?? 0) + 1 };
}

/** A column past the end of its line gives the line's end. */
export function offsetAt(file: TextFile, { line, column }: Position): number {
  const { start, end } = restOfLine(file, lineStarts(file)[line - 1] ?? file.text.length);
  return Math.min(start + column - 1, end);
}

/** Drops blank lines at both ends and the final line break, but not the first line's indentation. */
export function trimBlankLines(text: string): string {
  const first = text.search(/\S/);
  return first < 0 ? "" : text.slice(text.lastIndexOf("\n", first) + 1).trimEnd();
}

/** Trims a text, and replaces each run of white space in it with one space. */
export function collapseSpace(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** Orders by code unit, so that output does not depend on the locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Where git has marked a merge conflict in a text, or -1. */
export function conflictOffset(text: string): number {
  const start = text.includes("<<<<<<< ") ? text.search(/^<{7} /m) : -1;
  return start >= 0 && text.includes("\n>>>>>>> ", start) ? start : -1;
}
