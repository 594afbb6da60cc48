/** Reads the fields of a document as a tool would, and formats them for messages. */

import { isFields, type KeyPath, type Value, valueAt } from "../../syntax/data.ts";
import type { Document } from "../../syntax/document.ts";
import type { Span } from "../../syntax/text.ts";
import { listWords, splitOutsideBrackets } from "../../syntax/words.ts";
import { narrowSpan, valueSpan } from "../fixes/edits.ts";
import type { CheckedFile } from "../project.ts";

export function textField({ data }: Document, ...path: KeyPath): string | undefined {
  const value = valueAt(data, path);
  return typeof value === "string" ? value : undefined;
}

export function isBlank(value: Value | undefined): boolean {
  return value === undefined || value === null || (typeof value === "string" && value.trim() === "");
}

/** A boolean in any of the spellings that people use. */
export function asFlag(value: Value | undefined): boolean | undefined {
  if (typeof value !== "string") return typeof value === "boolean" ? value : undefined;
  return /^(?:true|yes|on)$/i.test(value) ? true : /^(?:false|no|off)$/i.test(value) ? false : undefined;
}

/** The items of a list with their indexes, or the values of a mapping with their keys. */
export function membersOf(value: Value | undefined): [string | number, Value | undefined][] {
  return Array.isArray(value) ? [...value.entries()] : isFields(value) ? Object.entries(value) : [];
}

export interface Entry {
  text: string;
  /** Computed on demand, since few entries are reported. */
  at(): Span;
}

/** The entries of a list, or of one string that is split at `separators` outside brackets. */
export function entriesAt(document: Document, path: KeyPath, separators = ","): Entry[] {
  const value = valueAt(document.data, path);
  const items = Array.isArray(value)
    ? value.map((item, at): [Value, KeyPath] => [item, [...path, at]])
    : [[value, path] as const];
  return items.flatMap(([item, place]) =>
    (typeof item === "string" ? splitOutsideBrackets(item, separators) : []).map((text) => ({
      text,
      at: () => narrowSpan(valueSpan(document, place), text),
    })),
  );
}

/** Expands a dotted pattern to key paths. `*` matches each existing key or index. The other steps need not exist. */
export function pathsOf(data: Value, pattern: string, from: KeyPath = []): KeyPath[] {
  return pattern.split(".").reduce<KeyPath[]>(
    (paths, step) =>
      paths.flatMap((path) => {
        if (step !== "*") return [[...path, /^\d+$/.test(step) ? Number(step) : step]];
        return membersOf(valueAt(data, path)).map(([key]) => [...path, key]);
      }),
    [from],
  );
}

/** The paths of the mappings that hold the tool's fields: the top level, and in a spec also `x-<tool>`. */
export function fieldBlocksOf({ document, draft, tool }: CheckedFile): KeyPath[] {
  return draft && isFields(document.data[`x-${tool.id}`]) ? [[], [`x-${tool.id}`]] : [[]];
}

export function nameOf({ document, name }: Pick<CheckedFile, "document" | "name">): string {
  return textField(document, "name")?.trim() || name;
}

/** "`a`, `b` or `c`" */
export function codeList(items: readonly string[], conjunction = "or"): string {
  return listWords(
    items.map((item) => `\`${item}\``),
    conjunction,
  );
}

/** Shortens the user's text for a message. */
export function truncate(text: string): string {
  return text.length > 80 ? `${text.slice(0, 77)}...` : text;
}

export function kebabCase(text: string): string {
  const words = text.replace(/(?<=[a-z\d])(?=[A-Z])/g, "-").toLowerCase();
  return words
    .split(/[^a-z\d]+/)
    .filter(Boolean)
    .join("-");
}

export function findIgnoringCase(word: string, known: Iterable<string>): string | undefined {
  const lower = word.toLowerCase();
  return [...known].find((candidate) => candidate.toLowerCase() === lower);
}
