/** Parses a native file in its own format. The keys are still the tool's. */

import type { PageLayout } from "../emit/target.ts";
import { type Fields, lookUp, type Value } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { findFrontmatter, parseMarkdownDocument, plainDocument } from "../syntax/frontmatter.ts";
import { parseJson } from "../syntax/json.ts";
import { restOfLine, type Span, type TextFile } from "../syntax/text.ts";
import { parseToml } from "../syntax/toml.ts";
import { splitOutsideBrackets } from "../syntax/words.ts";
import { parseYaml } from "../syntax/yaml.ts";
import type { NativeFile } from "./classify.ts";

const QUOTED = /^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')$/;

function unquoted(text: string): string {
  if (!QUOTED.test(text)) return text;
  const inner = text.slice(1, -1);
  return text.startsWith("'") ? inner.replaceAll("''", "'") : inner.replace(/\\(["\\])/g, "$1");
}

/** The value after a key's colon, together with the lines that continue it. */
function lineValue(key: string, first: string, more: string[]): Value {
  const items = more.filter((line) => line.startsWith("-"));
  if (first === "" && items.length > 0) return items.map((line) => unquoted(line.slice(1).trim()));
  if (/^[|>][+-]?$/.test(first)) return more.join(first.startsWith("|") ? "\n" : " ");
  const text = [first, ...more].join(" ").trim();
  if (text === "" || text === "null") return null;
  if (key === "description") return unquoted(text);
  const flag = /^["']?(true|false)["']?(?:\s+#.*)?$/i.exec(text)?.[1];
  if (flag) return flag.toLowerCase() === "true";
  const isBracketed = /^\[.*\]$/.test(text);
  const parts = splitOutsideBrackets(isBracketed ? text.slice(1, -1) : text, ",");
  return isBracketed || (parts.length > 1 && parts.every((part) => QUOTED.test(part)))
    ? parts.map(unquoted)
    : unquoted(text);
}

/** Parses frontmatter that is not YAML, but is split at each line's first colon. YAML's lists, quotes and blocks work too. */
export function parseLines(file: TextFile): Document {
  const block = findFrontmatter(file);
  if (!block) return plainDocument(file);
  const data: Fields = {};
  const spans: Record<string, { key: Span; value: Span }> = {};
  const entry = /^([\w$][\w$.-]*)[ \t]*:[ \t]*(.*)((?:\n(?![\w$][\w$.-]*[ \t]*:).*)*)/gm;
  for (const match of file.text.slice(block.start, block.end).matchAll(entry)) {
    const [whole, key = "", first = "", rest = ""] = match;
    const more = rest.split("\n").map((line) => line.trim());
    if (key === "__proto__") continue;
    data[key] = lineValue(
      key,
      first.trim(),
      more.filter((line) => line !== "" && !line.startsWith("#")),
    );
    const start = block.start + match.index;
    const [valueStart, end] = [start + whole.length - rest.length - first.length, start + whole.trimEnd().length];
    spans[key] = {
      key: { file, start, end: start + key.length },
      value: { file, start: Math.min(valueStart, end), end },
    };
  }
  const locate: Document["locate"] = ([key], part = "value") =>
    lookUp(spans, String(key))?.[part] ?? restOfLine(file, 0);
  return { file, data, body: file.text.slice(block.bodyStart), bodyStart: block.bodyStart, locate, repairs: [] };
}

/** In a TOML page the body is the value of one key, which stays in `data` too. */
function parsePage(file: TextFile, { format = "yaml", bodyKey = "" }: Partial<PageLayout>): Document {
  if (format === "none") return plainDocument(file);
  if (format === "lines") return parseLines(file);
  if (format === "yaml") return parseMarkdownDocument(file);
  const document = parseToml(file);
  const body = document.data[bodyKey];
  if (typeof body !== "string") return document;
  const verbatimAt = file.text.indexOf(body);
  return { ...document, body, bodyStart: verbatimAt < 0 ? document.locate([bodyKey]).start : verbatimAt };
}

/** What decides how a file is parsed. Lint also has files that are in no tool's location, and so have no layout. */
export interface FileType {
  kind: string;
  layout?: NativeFile["layout"];
  format?: string;
}

/** Chooses the parser. Throws a `SyntaxProblem` for text that does not parse. */
export function parseNativeText(
  { kind, layout, format = layout && "format" in layout ? layout.format : undefined }: FileType,
  file: TextFile,
): Document {
  if (kind === "skill") return parseMarkdownDocument(file);
  if (kind === "instructions" || format === "text") return plainDocument(file);
  const isToml = file.path.endsWith(".toml");
  if (kind === "rule" || kind === "command" || kind === "agent") {
    // A file with the wrong extension for its folder is parsed as Markdown.
    return parsePage(file, layout && "extension" in layout && (format === "toml") === isToml ? layout : {});
  }
  return parseDataFile(file);
}

/** Parses TOML, YAML or JSON, as the file's extension says. */
export function parseDataFile(file: TextFile): Document {
  if (file.path.endsWith(".toml")) return parseToml(file);
  return /\.ya?ml$/.test(file.path) ? parseYaml(file) : parseJson(file);
}
