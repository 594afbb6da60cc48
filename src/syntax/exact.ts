/** Keeps the exact spelling of numbers in values that agf copies to an output without interpreting them. */
import { Decimal, isFields, type KeyPath, type Value } from "./data.ts";
import type { Document } from "./document.ts";

/** What JSON, YAML and TOML all read as the same number. */
const PORTABLE = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[-+]?\d+)?$/i;

function whyInexact(value: unknown): string | undefined {
  if (value instanceof Date) return "a date or a time";
  if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return undefined;
  return Number.isFinite(value) ? "a number too large to copy exactly" : "not a finite number";
}

/** The first value that would change on its way into another file. */
export function findInexact(value: Value | undefined, path: KeyPath = []): { path: KeyPath; what: string } | undefined {
  if (!Array.isArray(value) && !isFields(value)) {
    const what = whyInexact(value);
    return what ? { path, what } : undefined;
  }
  for (const [step, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const found = typeof item !== "string" && findInexact(item, [...path, step]);
    if (found) return found;
  }
  return undefined;
}

function asWritten(document: Document, value: number, path: KeyPath): Value {
  const { file, start } = document.locate(path);
  const text = /^\+?([\w.+-]*)/.exec(file.text.slice(start, start + 100))?.[1]?.replaceAll("_", "") ?? "";
  const differs = PORTABLE.test(text) && Number(text) === value && text !== String(value);
  return differs ? (new Decimal(text) as unknown as Value) : value;
}

/** The value at `at` in a document, with a `Decimal` for each number that would be printed differently. */
export function withDecimals<Given extends Value | undefined>(document: Document, given: Given, at: KeyPath): Given {
  const { file, bodyStart } = document;
  // Finding a value's place parses the file again, so that is done only if it may have a decimal. JSON needs none.
  let mayHaveOne = file.path.endsWith(".json") ? false : undefined;
  const visit = (value: Value | undefined, path: KeyPath): Value | undefined => {
    if (Array.isArray(value)) return value.map((item, index) => visit(item, [...path, index]) ?? null);
    if (isFields(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, visit(item, [...path, key])]));
    if (typeof value !== "number" || whyInexact(value)) return value;
    mayHaveOne ??= /\d[.e][-+]?\d/i.test(file.path.endsWith(".toml") ? file.text : file.text.slice(0, bodyStart));
    return mayHaveOne ? asWritten(document, value, path) : value;
  };
  return visit(given, at) as Given;
}
