/**
 * Reads YAML with js-yaml, which takes a seventh of the time that the `yaml` package does on a few hundred small
 * files. `yaml` writes the specs that `adopt` edits, since it keeps comments.
 */
import { CORE_SCHEMA, type LoadOptions, load, Type, types, YAMLException } from "js-yaml";
import { type Fields, isFields, type KeyPath } from "./data.ts";
import { type Document, noBreakSpaceProblem, type Repair, SyntaxProblem } from "./document.ts";
import { LIMITS } from "./limits.ts";
import { quoteLooseValues } from "./loose-yaml.ts";
import { conflictOffset, offsetAt, positionAt, restOfLine, type Span, type TextFile } from "./text.ts";

declare module "js-yaml" {
  export const types: { merge: Type };
}

/** `!literal` marks an MCP value as plain text; to agf it is a string like any other. */
const literal = new Type("!literal", { kind: "scalar", construct: (text) => text ?? "" });
const STRICT: LoadOptions = { schema: CORE_SCHEMA.extend({ implicit: [types.merge], explicit: [literal] }) };
/** A repeated top-level key is accepted, and the last one wins. */
const REPEATING: LoadOptions = { ...STRICT, json: true };
const HELP =
  "Fix the YAML there. Indent with spaces, and put a value that contains quotes, brackets or `: ` in quotes.";

interface YamlError {
  message: string;
  offset: number;
  help?: string;
}

/** Aliases share one value, so a small file can expand to a huge one, or for one that contains itself. */
function sizeError(data: unknown, text: string): YamlError | undefined {
  let room = (text.length + 10) * LIMITS.yamlExpansion;
  const fits = (value: unknown, depth: number): boolean => {
    room -= typeof value === "string" ? value.length + 1 : 1;
    if (room < 0 || depth > LIMITS.nesting) return false;
    return typeof value !== "object" || value === null || Object.values(value).every((item) => fits(item, depth + 1));
  };
  if (fits(data, 0)) return undefined;
  const alias = text.includes("&") ? text.indexOf("*") : -1;
  if (alias < 0) return { message: `values nest over ${LIMITS.nesting} levels deep`, offset: 0, help: "Flatten them." };
  const message = `its aliases expand to over ${LIMITS.yamlExpansion} times its size`;
  return { message, offset: alias, help: "Replace the aliases with their values." };
}

function errorOf(thrown: unknown, text: string): YamlError {
  if (!(thrown instanceof YAMLException)) {
    return { message: `values nest over ${LIMITS.nesting} levels deep`, offset: 0, help: "Flatten them." };
  }
  const offset = thrown.mark?.position ?? 0;
  // A quote or bracket that never closes is noticed lines later, so the error points to where it opened.
  const opened = /end of the stream|missed comma|deficient indentation/.test(thrown.reason)
    ? outline(text, REPEATING).open
    : undefined;
  return { message: thrown.reason, offset: opened ?? offset };
}

function loadData(text: string): { data: unknown } | YamlError {
  try {
    try {
      return { data: load(text, STRICT) };
    } catch (thrown) {
      const repeats = thrown instanceof YAMLException && thrown.reason === "duplicated mapping key";
      if (!repeats || thrown.mark.column > 0) throw thrown;
      return { data: load(text, REPEATING) };
    }
  } catch (thrown) {
    return errorOf(thrown, text);
  }
}

/** Reads the YAML mapping between two offsets of a file. Loose values are read as their author meant them, and listed in `repairs`. */
export function parseYaml(file: TextFile, start = 0, end = file.text.length): Document {
  return parseRange(file, start, end, false);
}

/** Like `parseYaml`, but a file that is a list reads as `{ items: [...] }`. */
export function parseYamlOrList(file: TextFile): Document {
  return parseRange(file, 0, file.text.length, true);
}

function parseRange(file: TextFile, start: number, end: number, takesList: boolean): Document {
  const { text, changes } = quoteLooseValues(file.text.slice(start, end));
  const parsed: TextFile = { path: file.path, text };
  const toFile = (offset: number): number => {
    if (changes.length === 0) return start + offset;
    // Quoting keeps every value on its line, so a line and column mean the same in both texts.
    const { line, column } = positionAt(parsed, offset);
    return offsetAt(file, { line: line + positionAt(file, start).line - 1, column });
  };
  const problem = ({ message, offset, help = HELP }: YamlError): SyntaxProblem => {
    const conflict = conflictOffset(file.text);
    if (conflict >= start && conflict < end) {
      const resolve = "Keep the lines that you want, and remove git's markers.";
      return new SyntaxProblem("this file has an unresolved merge conflict", restOfLine(file, conflict), resolve);
    }
    const at = restOfLine(file, toFile(Math.min(offset, text.trimEnd().length)));
    return noBreakSpaceProblem("YAML", file, start, at.end) ?? new SyntaxProblem(`invalid YAML: ${message}`, at, help);
  };

  const loaded = loadData(text);
  if (!("data" in loaded)) throw problem(loaded);
  const tooLarge = sizeError(loaded.data, text);
  if (tooLarge) throw problem(tooLarge);
  const isList = takesList && Array.isArray(loaded.data);
  const data = isList ? { items: loaded.data } : (loaded.data ?? {});
  if (!isFields(data)) throw problem({ message: "it is not a mapping", offset: 0, help: "Write `key: value` lines." });

  const repairs = changes
    .filter(({ isValid }) => !isValid)
    .map(({ from, to, strict }): Repair => ({ at: { file, start: start + from, end: start + to }, strict }));
  // Positions are needed for few files, so they are worked out on demand.
  let root: YamlNode | undefined;
  const locate = (path: KeyPath, part: "key" | "value" = "value"): Span => {
    root ??= outline(text, REPEATING).root;
    const node = nodeAt(root, isList ? path.slice(1) : path, part);
    return node ? { file, start: toFile(node.start), end: toFile(node.end) } : restOfLine(file, 0);
  };
  return { file, data: data as Fields, body: "", bodyStart: file.text.length, locate, repairs };
}

/** The position of a YAML value, from the parser's events. */
interface YamlNode {
  start: number;
  end: number;
  value: unknown;
  /** A list's items; a mapping's keys and values in turn. */
  children: YamlNode[];
}

const SPACE_AND_COMMENTS = /(?:\s|#.*)*/y;

/** The parser opens a node before the white space that leads to it, and may close it after what follows. */
function trimRange(text: string, node: YamlNode, position: number): void {
  SPACE_AND_COMMENTS.lastIndex = node.start;
  SPACE_AND_COMMENTS.test(text);
  const first = SPACE_AND_COMMENTS.lastIndex;
  if (first >= position) {
    node.end = node.start;
    return;
  }
  const isBlock = node.children.length > 0 && !/^(?:&\S+\s+)?[[{]/.test(text.slice(first, first + 200));
  node.start = first;
  node.end = isBlock ? (node.children.at(-1)?.end ?? position) : first + text.slice(first, position).trimEnd().length;
}

/** `open` is where the innermost quote or bracket starts that was still open when parsing failed. */
function outline(text: string, options: LoadOptions): { root: YamlNode; open?: number } {
  const top: YamlNode = { start: 0, end: 0, value: undefined, children: [] };
  const stack = [top];
  const listener: LoadOptions["listener"] = (event, { position, result }) => {
    if (event === "open") return void stack.push({ start: position, end: position, value: undefined, children: [] });
    const node = stack.pop() ?? top;
    const [only] = node.children;
    // The parser first tries each value as a mapping's key, and so opens it twice.
    const isWrapper = only !== undefined && node.children.length === 1 && Object.is(only.value, result);
    node.value = result;
    if (!isWrapper) trimRange(text, node, position);
    stack.at(-1)?.children.push(isWrapper ? only : node);
  };
  try {
    load(text, { ...options, listener });
    return { root: top.children[0] ?? top };
  } catch {
    for (const node of stack) trimRange(text, node, text.length);
    return { root: top, open: stack.findLast(({ start }) => "\"'[{".includes(text[start] ?? " "))?.start };
  }
}

/** The node at `path`, or its key; for a path that is absent, the key of the nearest parent. */
function nodeAt(root: YamlNode, path: KeyPath, part: "key" | "value"): YamlNode | undefined {
  let node: YamlNode | undefined = root;
  let found: YamlNode | undefined;
  for (const [depth, step] of path.entries()) {
    const children: YamlNode[] = node?.children ?? [];
    const isList = Array.isArray(node?.value);
    const index = isList
      ? Number(step)
      : children.findLastIndex(({ value }, at) => at % 2 === 0 && String(value) === step);
    // One text with commas stands for a list, whose items are all at that text.
    if (!children[index]) return typeof step === "number" && part === "value" && depth > 0 ? node : found;
    node = isList ? children[index] : children[index + 1];
    found =
      isList || (part === "value" && depth === path.length - 1 && node && node.end > node.start)
        ? node
        : children[index];
  }
  return found;
}
