/**
 * Builds fixes as edits of text ranges, so that comments and layout are kept.
 * A builder returns undefined when the text does not have the form that it expects.
 */

import { modify } from "jsonc-parser";
import { collect, type Edit } from "../../ir/diagnostic.ts";
import { parseDataFile } from "../../read/parse.ts";
import { isFields, type KeyPath, type Value, valueAt } from "../../syntax/data.ts";
import type { Document } from "../../syntax/document.ts";
import { parseMarkdownDocument, printYaml } from "../../syntax/frontmatter.ts";
import { lineStart, restOfLine, type Span, type TextFile } from "../../syntax/text.ts";
import type { Fix } from "../rule.ts";

export function formatOf({ path }: TextFile): "json" | "toml" | "yaml" {
  return /\.jsonc?$/i.test(path) ? "json" : /\.toml$/i.test(path) ? "toml" : "yaml";
}

export function textAt({ file, start, end }: Span): string {
  return file.text.slice(start, end);
}

/** The lines that a span touches, with the last one's line break. */
export function wholeLines({ file, start, end }: Span): Span {
  const last = restOfLine(file, Math.max(start, end - 1)).end;
  return { file, start: lineStart(file.text, start), end: Math.min(last + 1, file.text.length) };
}

/**
 * Applies edits whose offsets are for text with LF and no BOM. Both are kept, and new lines end as the first
 * line does.
 */
export function applyEdits(raw: string, edits: readonly Edit[]): string {
  const lineEnd = /\r\n?|\n/.exec(raw)?.[0] ?? "\n";
  let [result, copied, position, offset] = ["", 0, raw.startsWith("\ufeff") ? 1 : 0, 0];
  const seek = (target: number): number => {
    for (; offset < target; offset++) position += raw.startsWith("\r\n", position) ? 2 : 1;
    return position;
  };
  for (const { at, text } of edits.toSorted((a, b) => a.at.start - b.at.start)) {
    if (at.start < offset) continue;
    result += raw.slice(copied, seek(at.start)) + text.replaceAll("\n", lineEnd);
    copied = seek(at.end);
  }
  return result + raw.slice(copied);
}

export function replace(at: Span, text: string): Fix {
  return { edits: [{ at, text }] };
}

export function insert(file: TextFile, offset: number, text: string): Fix {
  return replace({ file, start: offset, end: offset }, text);
}

export function combineFixes(...fixes: (Fix | undefined)[]): Fix | undefined {
  return fixes.every(Boolean) ? { edits: fixes.flatMap((fix) => fix?.edits ?? []) } : undefined;
}

export function unsafe(fix: Fix | undefined): Fix | undefined {
  return fix && { ...fix, unsafe: true };
}

/** The span of a value's text in the file, also if that is invalid YAML that the parser repaired. */
export function valueSpan(document: Document, path: KeyPath): Span {
  const at = document.locate(path);
  const span = document.repairs.find((repair) => repair.at.start === at.start)?.at ?? at;
  return { ...span, end: span.start + textAt(span).trimEnd().length };
}

/** The span of `part`, as a whole word, inside `at`. Returns `at` if it is not found. */
export function narrowSpan(at: Span, part: string): Span {
  const text = textAt(at);
  for (let from = part === "" ? -1 : text.indexOf(part); from >= 0; from = text.indexOf(part, from + part.length)) {
    const isWhole = !/\w/.test(text.charAt(from - 1) + text.charAt(from + part.length));
    if (isWhole) return { file: at.file, start: at.start + from, end: at.start + from + part.length };
  }
  return at;
}

export function replacePart(at: Span, old: string, text: string): Fix | undefined {
  const part = narrowSpan(at, old);
  return textAt(part) === old ? replace(part, text) : undefined;
}

function printValue(file: TextFile, value: Value): string {
  if (Array.isArray(value)) {
    // In a YAML flow list, a comma or bracket ends a plain item.
    const print = (item: Value): string => (/[,[\]{}]/.test(`${item}`) ? JSON.stringify(item) : printValue(file, item));
    return `[${value.map(print).join(", ")}]`;
  }
  return formatOf(file) === "yaml" ? printYaml({ key: value }).slice("key: ".length, -1) : JSON.stringify(value);
}

/** A value from a YAML alias or merge has no location of its own, and `locate` then returns its parent's key. */
function hasOwnLocation(document: Document, path: KeyPath): boolean {
  const key = path.findLastIndex((step) => typeof step === "string");
  const written = textAt(document.locate(path.slice(0, key + 1), "key"));
  return written.includes(String(path[key])) && !/^\*\w+$/.test(textAt(document.locate(path.slice(0, key + 1))));
}

export function setValue(document: Document, path: KeyPath, value: Value): Fix | undefined {
  if (!hasOwnLocation(document, path)) return undefined;
  const at = valueSpan(document, path);
  const space = document.file.text.charAt(at.start - 1) === ":" && formatOf(document.file) === "yaml" ? " " : "";
  return replace(at, space + printValue(document.file, value));
}

export function renameKey(document: Document, path: KeyPath, key: string): Fix | undefined {
  if (valueAt(document.data, [...path.slice(0, -1), key]) !== undefined) return undefined;
  return replacePart(document.locate(path, "key"), String(path.at(-1)), key);
}

export function removeKey(document: Document, path: KeyPath): Fix | undefined {
  const { file } = document;
  if (formatOf(file) === "json") {
    const edits = modify(file.text, [...path], undefined, {});
    return {
      edits: edits.map(({ offset, length, content }) => ({
        at: { file, start: offset, end: offset + length },
        text: content,
      })),
    };
  }
  const key = document.locate(path, "key");
  const before = file.text.slice(lineStart(file.text, key.start), key.start);
  const { end } = valueSpan(document, path);
  const isAlone = before.trim() === "" && /^\s*(?:#|$)/.test(textAt(restOfLine(file, end)));
  return isAlone && hasOwnLocation(document, path) ? replace(wholeLines({ ...key, end }), "") : undefined;
}

/** Adds a key to the mapping at `path`, which must not be empty. */
export function addKey(
  document: Document,
  path: KeyPath,
  key: string,
  value: Value,
  where: "first" | "last",
): Fix | undefined {
  const { file } = document;
  const parent = valueAt(document.data, path);
  if (!isFields(parent)) return undefined;
  if (key in parent) return setValue(document, [...path, key], value);
  const neighbour = Object.keys(parent).at(where === "first" ? 0 : -1);
  if (neighbour === undefined || !hasOwnLocation(document, [...path, neighbour])) return undefined;
  const format = formatOf(file);
  const { start } = document.locate([...path, neighbour], "key");
  const before = file.text.slice(lineStart(file.text, start), start);
  const onOwnLine = format === "yaml" ? /^[\s-]*$/.test(before) : before.trim() === "";
  if (format === "toml" && /\[$/.test(before)) return undefined;
  const entry = `${format === "json" ? JSON.stringify(key) : key}${format === "toml" ? " =" : ":"} ${printValue(file, value)}`;
  const separator = onOwnLine ? `${format === "json" ? "," : ""}\n${before.replaceAll("-", " ")}` : ", ";
  if (where === "first") return insert(file, start, entry + separator);
  const { end } = valueSpan(document, [...path, neighbour]);
  return insert(file, onOwnLine && format !== "json" ? restOfLine(file, end).end : end, separator + entry);
}

/** Parses a file as it would be after the edits. Returns undefined if it would not parse. */
export function parseEdited(file: TextFile, edits: readonly Edit[]): Document | undefined {
  const parse = /\.(?:jsonc?|toml|ya?ml)$/i.test(file.path) ? parseDataFile : parseMarkdownDocument;
  return collect([], () => parse({ path: file.path, text: applyEdits(file.text, edits) }));
}
