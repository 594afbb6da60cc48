/** Parses JSON, with or without comments. */
import { findNodeAtLocation, type Node, type ParseError, parse, parseTree, printParseErrorCode } from "jsonc-parser";
import { isFields, type KeyPath } from "./data.ts";
import { type Document, SyntaxProblem } from "./document.ts";
import { LIMITS } from "./limits.ts";
import { restOfLine, type Span, type TextFile } from "./text.ts";

export const JSON_OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };

function parseValue(file: TextFile): unknown {
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(file.text, errors, JSON_OPTIONS);
  } catch {
    const message = `invalid JSON: values nest over ${LIMITS.nesting} levels deep`;
    throw new SyntaxProblem(message, restOfLine(file, 0), "Flatten them.");
  }
  const [error] = errors;
  if (!error) return value;
  const what = printParseErrorCode(error.error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  const at = restOfLine(file, Math.min(error.offset, file.text.trimEnd().length));
  throw new SyntaxProblem(`invalid JSON: ${what}`, at, "Fix the JSON there; look for a missing comma, quote or brace.");
}

/** Reads a JSON object. Comments and trailing commas are accepted, and an empty file is an empty object. */
export function parseJson(file: TextFile): Document {
  const value = parseValue(file);
  const data = value === undefined ? {} : value;
  if (!isFields(data)) {
    throw new SyntaxProblem("invalid JSON: it is not an object", restOfLine(file, 0), "Start the file with `{`.");
  }
  let tree: Node | undefined;
  const locate = (path: KeyPath, part: "key" | "value" = "value"): Span => {
    tree ??= parseTree(file.text, [], JSON_OPTIONS);
    const node = tree && path.length > 0 ? findNodeAtLocation(tree, [...path]) : undefined;
    if (!node) return path.length > 1 ? locate(path.slice(0, -1), "key") : restOfLine(file, 0);
    const { offset, length } =
      (part === "key" && node.parent?.type === "property" && node.parent.children?.[0]) || node;
    return { file, start: offset, end: offset + length };
  };
  return { file, data, body: "", bodyStart: file.text.length, locate, repairs: [] };
}

/** Whether a text is JSON with no comments and no trailing commas. */
export function isStrictJson(text: string): boolean {
  try {
    return JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}
