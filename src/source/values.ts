/** Checks the values of a spec, the config or the pack lock against their field types. */
import { type Code, type Diagnostic, error } from "../ir/diagnostic.ts";
import type { Collection, FieldsOf, FieldTable, FieldType, Section } from "../ir/field-types.ts";
import { type Fields, isFields, type KeyPath, lookUp, type Value, valueAt } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { findInexact, withDecimals } from "../syntax/exact.ts";
import { suggestion } from "../syntax/words.ts";

/** The document that is checked, and the list that gets the errors. `visit` sees each known key, to add a check of its own. */
export interface Checking {
  document: Document;
  diagnostics: Diagnostic[];
  visit?: (type: FieldType, path: KeyPath) => void;
}

function describe(value: Value): string {
  if (Array.isArray(value)) return "this list is not";
  return isFields(value) ? "this mapping is not" : `is \`${JSON.stringify(value).slice(0, 60)}\``;
}

function codeFor(path: KeyPath): Code {
  if (path.includes("dev-commands")) return "LINT016";
  return ["globs", "paths"].includes(String(path.at(-1))) && !path.includes("protected") ? "LINT013" : "AGF001";
}

export function dotted(path: KeyPath): string {
  return path.map((step, index) => (typeof step === "number" ? `[${step}]` : index > 0 ? `.${step}` : step)).join("");
}

/** A number in a text field keeps its spelling: `3.10` is not "3.1", nor `007` "7". */
function asSpelled(document: Document, given: Value | undefined, checked: Value, path: KeyPath): Value {
  if (typeof given === "number" && typeof checked === "string") {
    const { file, start, end } = document.locate(path);
    const written = file.text.slice(start, end);
    return Number(written) === given ? written : checked;
  }
  const inner = (item: Value, step: string | number): Value =>
    asSpelled(document, valueAt(given, [step]), item, [...path, step]);
  if (Array.isArray(given) && Array.isArray(checked)) return checked.map(inner);
  if (!isFields(given) || !isFields(checked)) return checked;
  return Object.fromEntries(Object.entries(checked).map(([key, item]) => [key, item && inner(item, key)]));
}

function refuseInexact({ document, diagnostics }: Checking, value: Value | undefined, at: KeyPath): void {
  const { path, what } = findInexact(value, at) ?? {};
  if (!path) return;
  const message = `\`${dotted(path)}\` is ${what}, and agf cannot copy it exactly`;
  const help =
    "If it is a string, put it in quotes. Otherwise set it in the tool's own settings file, where agf does not change it.";
  diagnostics.push(error("AGF001", document.locate(path), message, help));
}

/** For a value that agf copies to an output without interpreting it. */
export function checkVerbatim<Given extends Value | undefined>(checking: Checking, value: Given, path: KeyPath): Given {
  refuseInexact(checking, value, path);
  return withDecimals(checking.document, value, path);
}

/** The value in its field's type, or undefined after an error has been recorded. */
export function checkValue(checking: Checking, type: FieldType, value: Value, path: KeyPath): Value | undefined {
  checking.visit?.(type, path);
  if ("table" in type && isFields(value)) return checkTable(checking, (type as Section).table, value, path) as Fields;
  if ("item" in type) {
    const { of, item, shorthand } = type as Collection;
    const check = (entry: Value | undefined, step: string | number) =>
      shorthand && typeof entry === "string"
        ? { [shorthand]: entry }
        : (checkValue(checking, item, entry ?? {}, [...path, step]) ?? {});
    if (of === "list" && Array.isArray(value)) return value.map(check);
    if (of === "map" && isFields(value)) {
      return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, check(entry, key)]));
    }
  }
  const result = type.schema.safeParse(value);
  if (result.success) {
    const checked = asSpelled(checking.document, value, result.data as Value, path);
    if (isFields(checked)) return checkVerbatim(checking, checked, path);
    refuseInexact(checking, checked, path);
    return checked;
  }
  const inner = (result.error.issues[0]?.path ?? []) as KeyPath;
  const problem = inner.length > 0 ? `\`${dotted([...path, ...inner])}\` does not fit` : describe(value);
  const message = `\`${dotted(path)}\` must be ${type.expected}, but ${problem}`;
  checking.diagnostics.push(
    error(
      codeFor(path),
      checking.document.locate([...path, ...inner]),
      message,
      suggestion(typeof value === "string" ? value : "", type.words ?? [], `Write ${type.expected} there.`),
    ),
  );
  return undefined;
}

/** Checks a mapping in which every key must be known. An empty value is the same as an absent key. */
export function checkTable<Table extends FieldTable>(
  checking: Checking,
  table: Table,
  data: Fields,
  path: KeyPath = [],
): FieldsOf<Table> {
  const values: Fields = {};
  for (const [key, value] of Object.entries(data)) {
    const type = lookUp(table, key);
    if (!type) {
      const help = suggestion(key, Object.keys(table), "Remove it; docs/source.md lists the keys.");
      const at = checking.document.locate([...path, key], "key");
      checking.diagnostics.push(error(codeFor(path), at, `there is no key \`${dotted([...path, key])}\``, help));
    } else if (value !== null && value !== undefined) {
      values[key] = checkValue(checking, type, value, [...path, key]);
    }
  }
  return values as FieldsOf<Table>;
}
