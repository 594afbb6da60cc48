/** Colours, tables and file lists for the terminal. */

import { styleText } from "node:util";
import { groupBy, unique } from "../syntax/data.ts";
import { maskSecrets } from "../syntax/secrets.ts";
import { CONTROLS, compareText } from "../syntax/text.ts";
import { countOf } from "../syntax/words.ts";

const STYLES = ["bold", "dim", "underline", "red", "green", "yellow", "cyan"] as const;

export type Colors = Record<(typeof STYLES)[number], (text: string) => string>;

export function colorsFor(stream: { isTTY?: boolean }, env: NodeJS.ProcessEnv): Colors {
  const enabled = stream.isTTY === true && !env.NO_COLOR && env.TERM !== "dumb";
  const paint = (style: keyof Colors) => (text: string) =>
    enabled ? styleText(style, text, { validateStream: false }) : text;
  return Object.fromEntries(STYLES.map((style) => [style, paint(style)])) as Colors;
}

/** Control characters other than tab and line feed, and the marks that reorder text on screen. */
const UNPRINTABLE = new RegExp(`[${CONTROLS}\u202a-\u202e\u2066-\u2069](?<![\t\n])`, "g");

/** Masks credentials, and spells out what would act on a terminal. Apply it to users' text before any colour is added. */
export function printable(text: string): string {
  return maskSecrets(text).replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** As `printable`, for text that must not start a line of its own, where it could pass for agf's words. */
export function printableLine(text: string): string {
  return printable(text).replaceAll("\n", "\\n");
}

/** Left-aligned columns, two spaces apart. Cells are made printable. */
export function table(rows: readonly (readonly string[])[], indent = ""): string {
  const cells = rows.map((row) => row.map(printableLine));
  const widths: number[] = [];
  for (const row of cells)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  const line = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return cells.map((row) => `${indent}${line(row).trimEnd()}\n`).join("");
}

const ROWS_SHOWN = 40;
/** Fewer files than this are named one by one, also in a long list. */
const FOLDED_FROM = 3;

export interface FileRow {
  word: string;
  path: string;
  targets?: readonly string[];
}

/** Joins the rows of a folder such as `.claude/skills/` into one, if several of them have the same word. */
function byFolder(rows: readonly FileRow[]): FileRow[] {
  const folderOf = ({ path }: FileRow): string => /^(?:[^/]+\/){1,2}/.exec(path)?.[0] ?? path;
  return [...groupBy(rows, (row) => `${row.word} ${folderOf(row)}`).values()].flatMap((group) => {
    const [first] = group;
    if (!first || group.length < FOLDED_FROM) return group;
    const targets = unique(group.flatMap((row) => row.targets ?? []));
    return { word: first.word, path: `${folderOf(first)} (${countOf(group.length, "file")})`, targets };
  });
}

/** Lists files. Unless `all` is set, a long list is grouped by folder, and truncated if it is still long. */
export function filesText(rows: readonly FileRow[], colors: Colors, all = false): string {
  const isLong = !all && rows.length > ROWS_SHOWN;
  const folded = (isLong ? byFolder(rows) : [...rows]).sort((a, b) => compareText(a.path, b.path));
  const shown = isLong ? folded.slice(0, ROWS_SHOWN) : folded;
  const text = table(
    shown.map(({ word, path, targets = [] }) => [word, path, targets.join(", ")]),
    "  ",
  );
  const paint = (word: string): string =>
    (/^(?:create|update|restore|stale|missing)/.test(word) ? colors.green : colors.yellow)(word);
  const cut = shown.length < folded.length ? "and more; " : "";
  const more = shown.length < rows.length ? colors.dim(`  ${cut}--verbose lists each file\n`) : "";
  return text.replace(/(?<=^ {2})\w+/gm, paint) + more;
}

/** Breaks users' text at spaces into printable lines that fit `width`. A longer word gets a line of its own. */
export function wrapped(text: string, width: number, indent = "", hanging = indent): string {
  const lines: string[] = [];
  for (const word of printable(text).split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push((last === undefined ? indent : hanging) + word);
  }
  return `${lines.join("\n")}\n`;
}

export function sizeOf(bytes: number): string {
  return bytes < 1000 ? `${bytes} B` : `${(bytes / 1000).toFixed(1)} kB`;
}
