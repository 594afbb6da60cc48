import { styleText } from "node:util";
import { maskSecrets } from "../syntax/secrets.ts";
import { CONTROLS } from "../syntax/text.ts";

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

/** Left-aligned columns, two spaces apart. Cells are made printable. */
export function table(rows: readonly (readonly string[])[], indent = ""): string {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  const line = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return cells.map((row) => `${indent}${line(row).trimEnd()}\n`).join("");
}
