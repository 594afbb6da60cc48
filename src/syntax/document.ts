/** What every parser returns, and what it throws. */
import type { Fields, KeyPath } from "./data.ts";
import type { Span, TextFile } from "./text.ts";

/** A parsed file of any format: its top-level mapping, its Markdown body if it has one, and the position of each part. */
export interface Document {
  file: TextFile;
  data: Fields;
  body: string;
  /** The offset of `body` in the file's text. */
  bodyStart: number;
  /** The position of a value or its key. For an absent path it is the nearest parent's, or else the file's first line. */
  locate(path: KeyPath, part?: "key" | "value"): Span;
  /** Values that a strict YAML parser rejects or misreads, and that were read as their author meant them. */
  repairs: Repair[];
}

export interface Repair {
  at: Span;
  /** The value in strict YAML. */
  strict: string;
}

/** Text that does not parse. Readers turn it into a diagnostic and go on to the next file. */
export class SyntaxProblem extends Error {
  constructor(
    message: string,
    readonly at: Span,
    readonly help: string,
    readonly reason: "syntax" | "unclosed-frontmatter" = "syntax",
  ) {
    super(message);
  }
}

/** A no-break space as indentation, after a list's dash, or beside a key's `:` or `=`. In a value it is plain text. */
const AS_SYNTAX = /^[ \t-]*(?:\w[\w.-]*(?::| =|(?=\u00a0=)))?\u00a0/m;

/**
 * Text that is pasted from a web page has no-break spaces. They look like spaces, and a parser reports some other
 * error, often lines later. If the text between two offsets has one, this gives a clearer error.
 */
export function noBreakSpaceProblem(
  format: string,
  file: TextFile,
  start: number,
  end: number,
): SyntaxProblem | undefined {
  const found = AS_SYNTAX.exec(file.text.slice(start, end));
  if (!found) return undefined;
  const after = start + found.index + found[0].length;
  const message = `invalid ${format}: this is a no-break space (U+00A0), which only looks like a space`;
  return new SyntaxProblem(message, { file, start: after - 1, end: after }, "Type an ordinary space in its place.");
}
