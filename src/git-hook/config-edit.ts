/** Adds one command to a hook manager's YAML config, or removes it. All other lines stay as they are. */
import { collect } from "../ir/diagnostic.ts";
import { lineEndOf } from "../plan/edit/splice.ts";
import { type KeyPath, valueAt } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { positionAt } from "../syntax/text.ts";
import { parseYaml } from "../syntax/yaml.ts";
import type { ConfigLayout } from "./managers.ts";

/** A key whose value is on the next lines, or is empty. The groups are what comes before and after an empty value. */
const OPEN_KEY = /^([^#]*?:)(?: +(?:\[\]|\{\}))?((?: +#.*)?\s*)$/;

function parse(path: string, text: string): Document {
  return parseYaml({ path, text: text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n") });
}

/** The index of the line on which a key or a list item starts. */
function lineOf(document: Document, path: KeyPath): number {
  return positionAt(document.file, document.locate(path, "key").start).line - 1;
}

function indentOf(line = ""): number {
  return line.replace(/^\ufeff/, "").search(/[^ ]|$/);
}

/** The indexes of the lines that belong to the key or list item on line `start`, without blank lines and comments. */
function linesBelow(lines: readonly string[], start: number): number[] {
  const isItem = (line = ""): boolean => /^ *- /.test(line);
  const below: number[] = [];
  for (const [index, line] of lines.entries()) {
    if (index <= start || /^\s*(?:#|$)/.test(line)) continue;
    // A list may have the same indentation as its key.
    const depth = indentOf(line) + (isItem(line) && !isItem(lines[start]) ? 1 : 0);
    if (depth <= indentOf(lines[start])) break;
    below.push(index);
  }
  return below;
}

/** An entry with the keys that lead to it. */
export function entryUnder(keys: readonly string[], entry: string): string {
  return keys.reduceRight((inner, key) => `${key}:\n${inner.replace(/^(?=.)/gm, "  ")}`, entry);
}

/** Returns undefined if the config has a form that lines cannot be added to, such as `repos: [{ ... }]`. */
export function withCommand(path: string, text: string, layout: ConfigLayout, name: string, command: string) {
  const document = parse(path, text);
  if (layout.find(document.data, name)) return text;
  const eol = lineEndOf(text);
  const lines = text.split(/(?<=\n)/);
  const present = layout.at.filter((_, index) => valueAt(document.data, layout.at.slice(0, index + 1)) !== undefined);
  let [last, indent] = [lines.length - 1, 0];
  if (present.length > 0) {
    const start = lineOf(document, present);
    const below = linesBelow(lines, start);
    const key = lines[start] ?? "";
    if (!OPEN_KEY.test(key)) return undefined;
    lines[start] = key.replace(OPEN_KEY, "$1$2");
    [last, indent] = [below.at(-1) ?? start, below[0] ? indentOf(lines[below[0]]) : indentOf(key) + 2];
  }
  const entry = entryUnder(layout.at.slice(present.length), layout.entry(name, command));
  const added = entry.replace(/^(?=.)/gm, " ".repeat(indent)).replaceAll("\n", eol);
  const next = lines.with(last, (lines[last] ?? "").replace(/[^\n]$/, `$&${eol}`) + added).join("");
  return collect([], () => layout.find(parse(path, next).data, name)) ? next : undefined;
}

/** Returns undefined if the command shares a line with something else. */
export function withoutCommand(path: string, text: string, layout: ConfigLayout, name: string): string | undefined {
  const document = parse(path, text);
  const found = layout.find(document.data, name);
  if (!found) return text;
  const lines = text.split(/(?<=\n)/);
  const start = lineOf(document, found);
  const parent = found.slice(0, -1);
  const keyLine = parent.length > 0 ? lineOf(document, parent) : -1;
  if (keyLine >= 0 && !OPEN_KEY.test(lines[keyLine] ?? "")) return undefined;
  const siblings = valueAt(document.data, parent);
  if (Array.isArray(siblings) && siblings.length === 1)
    lines[keyLine] = (lines[keyLine] ?? "").replace(OPEN_KEY, "$1 []$2");
  const end = linesBelow(lines, start).at(-1) ?? start;
  const next = lines.toSpliced(start, end - start + 1).join("");
  return collect([], () => parse(path, next)) && next;
}
