/** Finds, parses and prints the frontmatter of a Markdown file. */
import { Decimal, type Fields, isFields, type Value } from "./data.ts";
import { type Document, SyntaxProblem } from "./document.ts";
import { restOfLine, type TextFile } from "./text.ts";
import { parseYaml } from "./yaml.ts";

/** Where the frontmatter's own lines start and end, and where the body starts. */
export interface Frontmatter {
  start: number;
  end: number;
  bodyStart: number;
}

export const BIOME_ADVICE = "Biome needs `markdown.parser.frontmatter: true` in its config.";

/** Blank lines before the opening `---` are allowed. A block with no `key:` in it is text between two horizontal rules. */
export function findFrontmatter(file: TextFile): Frontmatter | undefined {
  const { text } = file;
  const opener = /^\n*---[ \t]*(?:\n|$)/.exec(text);
  if (!opener) return undefined;
  const start = opener[0].length;
  const closing = /^---+[ \t]*(?:\n+|$)/gm;
  closing.lastIndex = start;
  const closer = closing.exec(text);
  if (!closer) {
    const at = restOfLine(file, text.indexOf("-"));
    const isHeading = /^\n## [\w-]+:/.test(text.slice(start));
    const help = isHeading
      ? `A formatter has turned it into a heading. Restore the files that it changed. ${BIOME_ADVICE}`
      : "Add a `---` line after the last key.";
    throw new SyntaxProblem("the frontmatter never closes", at, help, "unclosed-frontmatter");
  }
  const block = text.slice(start, closer.index);
  if (/^[^#\s]/m.test(block) && !block.includes(":")) return undefined;
  return { start, end: closer.index, bodyStart: closer.index + closer[0].length };
}

/** A document whose body is the whole file. */
export function plainDocument(file: TextFile): Document {
  return { file, data: {}, body: file.text, bodyStart: 0, locate: () => restOfLine(file, 0), repairs: [] };
}

export function parseMarkdownDocument(file: TextFile): Document {
  const block = findFrontmatter(file);
  if (!block) return plainDocument(file);
  const { start, end, bodyStart } = block;
  return { ...parseYaml(file, start, end), body: file.text.slice(bodyStart), bodyStart };
}

/** Text that every YAML parser, of version 1.1 too, reads back as the same string without quotes. */
const PLAIN = /^[A-Za-z][\w .,/()'+;=?!-]*$/;
const RESERVED = /^(?:true|false|yes|no|on|off|null|y|n)$| $|---/i;
/** Legal in JSON but not in YAML, and `---`, at which some tools cut the frontmatter even inside a value. */
const NEEDS_ESCAPE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]|-(?=--)/g;

function printScalar(value: Value): string {
  if (typeof value === "string" && PLAIN.test(value) && !RESERVED.test(value)) return value;
  if (value instanceof Decimal) return String(value);
  return JSON.stringify(value).replace(
    NEEDS_ESCAPE,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** What follows a key's colon or an item's dash: a scalar on the same line, or a collection on deeper lines. */
function printValue(value: Value, indent: string): string {
  const lines = Array.isArray(value)
    ? value.map((item) => `${indent}-${printValue(item, `${indent}  `).replace(/^\n +/, " ")}`).join("")
    : isFields(value)
      ? printYaml(value, indent)
      : "";
  return lines === "" ? ` ${printScalar(value)}\n` : `\n${lines}`;
}

/** Strict YAML with every scalar on one line, since some tools read frontmatter line by line. */
export function printYaml(fields: Fields, indent = ""): string {
  let text = "";
  for (const [key, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    const name = /^[A-Za-z_$][\w$.-]*$/.test(key) && !/^(?:true|false|null)$|---/i.test(key) ? key : printScalar(key);
    text += `${indent}${name}:${printValue(value, `${indent}  `)}`;
  }
  return text;
}

/** Joins printed frontmatter lines and a body. A body that itself starts with `---` stays body text. */
export function withFrontmatter(lines: string, body: string): string {
  if (lines !== "") return `---\n${lines}---\n${body === "" ? "" : "\n"}${body}`;
  return /^\n*---/.test(body) ? `---\n# no settings\n---\n\n${body}` : body;
}
