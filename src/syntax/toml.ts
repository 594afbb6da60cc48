/** Parses and prints TOML. */
import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser";
import { type Fields, isFields, type KeyPath, type Value } from "./data.ts";
import { type Document, noBreakSpaceProblem, SyntaxProblem } from "./document.ts";
import { restOfLine, type Span, type TextFile } from "./text.ts";

export function parseTomlTree(file: TextFile): AST.TOMLProgram {
  try {
    return parseTOML(file.text);
  } catch (error) {
    const [what, offset] = error instanceof ParseError ? [error.message, error.index] : ["values nest too deep", 0];
    const at = restOfLine(file, Math.min(offset, file.text.trimEnd().length));
    throw (
      noBreakSpaceProblem("TOML", file, 0, at.end) ??
      new SyntaxProblem(`invalid TOML: ${what}`, at, "Fix the TOML there.")
    );
  }
}

type Ranges = Map<string, { key: AST.Range; value: AST.Range }>;

function indexValue(ranges: Ranges, path: KeyPath, key: AST.Range, node: AST.TOMLContentNode): void {
  ranges.set(JSON.stringify(path), { key, value: node.range });
  if (node.type === "TOMLInlineTable") indexPairs(ranges, path, node.body);
  if (node.type !== "TOMLArray") return;
  for (const [index, item] of node.elements.entries()) indexValue(ranges, [...path, index], item.range, item);
}

function indexPairs(ranges: Ranges, parent: KeyPath, pairs: (AST.TOMLKeyValue | AST.TOMLTable)[]): void {
  for (const pair of pairs) {
    if (pair.type === "TOMLTable") {
      ranges.set(JSON.stringify(pair.resolvedKey), { key: pair.key.range, value: pair.range });
      // `[a.b]` also makes the table `a`, which has no header of its own.
      for (let length = 1; length < pair.resolvedKey.length; length++) {
        const parent = JSON.stringify(pair.resolvedKey.slice(0, length));
        if (!ranges.has(parent)) ranges.set(parent, { key: pair.key.range, value: pair.range });
      }
      indexPairs(ranges, pair.resolvedKey, pair.body);
    } else {
      indexValue(ranges, [...parent, ...getStaticTOMLValue(pair.key)], pair.key.range, pair.value);
    }
  }
}

export function parseToml(file: TextFile): Document {
  const tree = parseTomlTree(file);
  const ranges: Ranges = new Map();
  const locate = (path: KeyPath, part: "key" | "value" = "value"): Span => {
    if (ranges.size === 0) indexPairs(ranges, [], tree.body[0].body);
    const range = ranges.get(JSON.stringify(path))?.[part];
    if (range) return { file, start: range[0], end: range[1] };
    return path.length > 1 ? locate(path.slice(0, -1), "key") : restOfLine(file, 0);
  };
  return { file, data: getStaticTOMLValue(tree) as Fields, body: "", bodyStart: file.text.length, locate, repairs: [] };
}

/** A JSON string is a TOML basic string, except that TOML also escapes DEL. */
function printString(text: string): string {
  return JSON.stringify(text).replaceAll("\u007f", "\\u007f");
}

/** Keeps a prompt readable: its line breaks stay line breaks, and a quote is escaped only beside another. */
function printLongString(text: string): string {
  const lines = printString(text)
    .slice(1, -1)
    .replace(/\\(?:[\\n]|"(?:\\")?)/g, (found) => (found === "\\n" ? "\n" : found === '\\"' ? '"' : found));
  return `"""\n${lines.endsWith('"') ? lines.replace(/(?<=(?:^|[^\\])(?:\\\\)*)"$/, '\\"') : lines}"""`;
}

export function printTomlKey(key: string): string {
  return /^[\w-]+$/.test(key) ? key : printString(key);
}

/** TOML has no null, so a null is left out of its table or list. */
function presentEntries(fields: Fields): [string, Value][] {
  return Object.entries(fields).filter(
    (entry): entry is [string, Value] => entry[1] !== undefined && entry[1] !== null,
  );
}

/** One value on one line: tables are inline. */
export function printTomlValue(value: Value): string {
  if (typeof value === "string") return printString(value);
  if (Array.isArray(value))
    return `[${value.flatMap((item) => (item === null ? [] : printTomlValue(item))).join(", ")}]`;
  if (!isFields(value)) return String(value);
  const pairs = presentEntries(value).map(([key, item]) => `${printTomlKey(key)} = ${printTomlValue(item)}`);
  return pairs.length > 0 ? `{ ${pairs.join(", ")} }` : "{}";
}

/** `key = value` lines, for the top of a file or under a table header. */
export function printTomlPairs(fields: Fields): string {
  const print = (value: Value): string =>
    typeof value === "string" && value.includes("\n") ? printLongString(value) : printTomlValue(value);
  return presentEntries(fields)
    .map(([key, value]) => `${printTomlKey(key)} = ${print(value)}\n`)
    .join("");
}
