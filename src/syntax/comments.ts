/** Finds the comments of a YAML, TOML or JSON file, or of a Markdown file's frontmatter. */

import { visit } from "jsonc-parser";
import { CST, Lexer } from "yaml";
import { isMarkdownPath } from "./file-names.ts";
import { findFrontmatter } from "./frontmatter.ts";
import { JSON_OPTIONS } from "./json.ts";
import type { TextFile } from "./text.ts";
import { parseTomlTree } from "./toml.ts";

/** One line of a comment. */
export interface Comment {
  /** Without the signs that make it a comment. */
  text: string;
  start: number;
}

function inYaml(text: string, offset: number): Comment[] {
  const comments: Comment[] = [];
  let [start, isScalar] = [offset, false];
  for (const token of text.includes("#") ? new Lexer().lex(text) : []) {
    if (!isScalar && token.startsWith("#")) comments.push({ text: token.slice(1), start });
    isScalar = token === CST.SCALAR;
    // The lexer adds these tokens, which are not in the text.
    if (!isScalar && token !== CST.DOCUMENT && token !== CST.FLOW_END) start += token.length;
  }
  return comments;
}

function inJson(text: string): Comment[] {
  const comments: Comment[] = [];
  const onComment = (offset: number, length: number): void => {
    const inner = text.slice(offset, offset + length).replace(/^\/\/|^\/\*+|\*\/$/g, "");
    for (const { 0: line, index } of inner.matchAll(/.+/g))
      comments.push({ text: line.replace(/^\s*\*(?= |$)/, ""), start: offset + index });
  };
  visit(text, { onComment }, JSON_OPTIONS);
  return comments;
}

function inFile(file: TextFile): Comment[] {
  const { path, text } = file;
  if (/\.jsonc?$/i.test(path)) return inJson(text);
  if (!text.includes("#")) return [];
  if (/\.toml$/i.test(path))
    return parseTomlTree(file).comments.map(({ value, range }) => ({ text: value, start: range[0] }));
  if (/\.ya?ml$/i.test(path)) return inYaml(text, 0);
  const block = isMarkdownPath(path) ? findFrontmatter(file) : undefined;
  return block ? inYaml(text.slice(block.start, block.end), block.start) : [];
}

/** The file's extension decides the format. Throws a `SyntaxProblem` for some files that do not parse. */
export function commentsOf(file: TextFile): Comment[] {
  return inFile(file).flatMap(({ text, start }) => {
    const plain = text.replace(/[\p{Cc}\u2028\u2029\ufffe\uffff]/gu, " ").trim();
    return plain === "" ? [] : { text: plain, start };
  });
}
