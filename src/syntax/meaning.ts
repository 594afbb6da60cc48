/** Compares two versions of a file by what they say. It needs remark, so it is loaded only where bytes differ. */
import { isUtf8 } from "node:buffer";
import { codeMeaning } from "./code-meaning.ts";
import { commentsOf } from "./comments.ts";
import { canonical, type Fields } from "./data.ts";
import { SyntaxProblem } from "./document.ts";
import { isMarkdownPath } from "./file-names.ts";
import { findFrontmatter, parseMarkdownDocument } from "./frontmatter.ts";
import { isStrictJson } from "./json.ts";
import { isSameMarkdown } from "./markdown-meaning.ts";
import { tick } from "./progress.ts";
import { inLayoutOf } from "./relayout.ts";
import type { TextFile } from "./text.ts";
import { parseToml } from "./toml.ts";

/**
 * - `same`: only the layout differs.
 * - `broken`: it says the same to a person, but the file's reader no longer gets it, as with a trailing comma in JSON.
 * - `different`: the content differs, or agf cannot tell.
 */
export type Likeness = "same" | "broken" | "different";

export interface Syntax {
  /** The reader takes each line of the frontmatter as it is, quotes included. */
  hasPlainHeader?: boolean;
  /** The key of a TOML file whose text is Markdown. */
  bodyKey?: string;
}

function split(file: TextFile): { header: string; body: string } {
  const block = findFrontmatter(file);
  return { header: block ? file.text.slice(block.start, block.end) : "", body: file.text.slice(block?.bodyStart) };
}

function withCommentsOf(file: TextFile, data: Fields): string {
  return canonical([data, commentsOf(file).map(({ text }) => text)]);
}

function orDifferent(compare: () => Likeness): Likeness {
  try {
    return compare();
  } catch (thrown) {
    if (thrown instanceof SyntaxProblem) return "different";
    throw thrown;
  }
}

function compareMarkdown(ours: TextFile, theirs: TextFile, syntax: Syntax): Likeness {
  // A formatter that knows no frontmatter takes it for a rule and a paragraph, and puts a blank line between them.
  const wasTakenForText = theirs.text.startsWith("---\n\n") && /^---\n./.test(ours.text);
  if (!wasTakenForText || !isSameMarkdown(ours.text, theirs.text)) return comparePages(ours, theirs, syntax);
  return orDifferent(() => comparePages(ours, theirs, syntax)) === "same" ? "same" : "broken";
}

function comparePages(ours: TextFile, theirs: TextFile, { hasPlainHeader }: Syntax): Likeness {
  const [a, b] = [split(ours), split(theirs)];
  if (!isSameMarkdown(a.body, b.body)) return "different";
  const read = (header: string): string =>
    (hasPlainHeader ? undefined : codeMeaning("yaml", header)) ?? header.replace(/\s+$/gm, "").trimStart();
  const opensAlike = ours.text.startsWith("---") === theirs.text.startsWith("---") || a.header === "";
  if (opensAlike && (a.header === b.header || read(a.header) === read(b.header))) return "same";
  const [meant, found] = [ours, theirs].map((file) => withCommentsOf(file, parseMarkdownDocument(file).data));
  return meant === found ? "broken" : "different";
}

function comparePrompts(ours: TextFile, theirs: TextFile, bodyKey: string): Likeness {
  const [a, b] = [parseToml(ours).data, parseToml(theirs).data];
  const isSame =
    withCommentsOf(ours, { ...a, [bodyKey]: undefined }) === withCommentsOf(theirs, { ...b, [bodyKey]: undefined }) &&
    isSameMarkdown(String(a[bodyKey]), String(b[bodyKey]));
  return isSame ? "same" : "different";
}

function compareTexts(ours: TextFile, theirs: TextFile, syntax: Syntax): Likeness {
  if (isMarkdownPath(ours.path)) return compareMarkdown(ours, theirs, syntax);
  if (syntax.bodyKey) return comparePrompts(ours, theirs, syntax.bodyKey);
  const language = ours.path.slice(ours.path.lastIndexOf(".") + 1);
  const meaning = codeMeaning(language, ours.text);
  if (meaning === undefined || meaning !== codeMeaning(language, theirs.text)) return "different";
  return language === "json" && isStrictJson(ours.text) && !isStrictJson(theirs.text) ? "broken" : "same";
}

/** How `theirs` differs from `ours`. The extension of `path` names the format. */
export function compareMeaning(path: string, ours: Buffer, theirs: Buffer, syntax: Syntax = {}): Likeness {
  tick(path);
  if (!isUtf8(ours) || !isUtf8(theirs)) return "different";
  const [a, b] = [ours.toString(), theirs.toString()];
  const file = (text: string): TextFile => ({ path, text: text.replace(/^\ufeff|\r(?=\n)/g, "") });
  const likeness = orDifferent(() => compareTexts(file(a), file(b), syntax));
  // Some tools do not find frontmatter after a byte order mark.
  return likeness === "same" && b.startsWith("\ufeff") && !a.startsWith("\ufeff") ? "broken" : likeness;
}

/** A Markdown file that says what `content` says, in the bytes of `layout` wherever that says the same. */
export function withoutReformatting(path: string, layout: Buffer, content: Buffer): Buffer {
  if (![layout, content].every((bytes) => isUtf8(bytes) && !bytes.includes("\r"))) return content;
  const cut = (bytes: Buffer): [head: string, body: string] => {
    const text = bytes.toString();
    const end = /^---\n[\s\S]*?\n---\n/.exec(text)?.[0].length ?? 0;
    return [text.slice(0, end), text.slice(end)];
  };
  const [[oldHead, oldBody], [newHead, newBody]] = [cut(layout), cut(content)];
  const isSameHead = compareMeaning(path, Buffer.from(oldHead), Buffer.from(newHead)) === "same";
  return Buffer.from((isSameHead ? oldHead : newHead) + inLayoutOf(oldBody, newBody));
}
