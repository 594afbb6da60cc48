/** Tells whether two Markdown texts have the same tree, so that they differ only as a formatter would make them. */
import type { Nodes, RootContent } from "mdast";
import { gfmTableFromMarkdown } from "mdast-util-gfm-table";
import { gfmTable } from "micromark-extension-gfm-table";
import remarkParse from "remark-parse";
import { unified } from "unified";
import { blockStarts } from "./blocks.ts";
import { codeMeaning } from "./code-meaning.ts";
import { groupBy } from "./data.ts";
import { parseStructure, rangeOf } from "./markdown.ts";

/** A top-level block, or an item of a top-level list. */
export interface MarkdownBlock {
  /** The same for every layout of the block. */
  meaning: string;
  start: number;
  end: number;
}

const parser = unified()
  .use(remarkParse)
  .data("micromarkExtensions", [gfmTable()])
  .data("fromMarkdownExtensions", [gfmTableFromMarkdown()]);

/** Emphasis, links, tables and deep nesting take quadratic time. Past these limits they are compared as text. */
const LONGEST_PARSED = 65_536;
const DEEP_NESTING = /^(?:[ \t]*(?:>|(?:[-*+]|\d{1,9}[.)])[ \t])){32}/m;
/** These scripts have no spaces between words, so a rewrap adds and removes white space beside their letters. */
const SPACE_BESIDE_CJK = /(?<=[\u3000-\u9fff\uff00-\uffef]) | (?=[\u3000-\u9fff\uff00-\uffef])/g;
/** To a tool, `\$1` is no argument and `\@a` is no import, so these escapes are content. */
const TOOL_ESCAPE = /\\(?=[$@])/g;

function oneLine(text: string): string {
  return text.replace(/[ \t\n]+/g, " ").replace(SPACE_BESIDE_CJK, "");
}

function meaningOfCode(language: string, code: string): string {
  if (!/^(?:md|markdown)$/i.test(language)) return codeMeaning(language, code) ?? code.replace(/(?<! ) +$/gm, "");
  // An example of a page may have frontmatter, which a formatter treats as YAML.
  const [head = "", yaml] = /^---\n(\S[\s\S]*?\n)---(?:\n|$)/.exec(code) ?? [];
  const header = yaml && codeMeaning("yaml", yaml);
  const blocks = parseBlocks(header ? code.slice(head.length) : code, false);
  return [header, ...blocks.map(({ meaning }) => meaning)].join();
}

/** What a node holds besides its children. */
function valuesOf(node: Nodes): unknown[] {
  switch (node.type) {
    case "text":
      return [oneLine(node.value)];
    case "inlineCode":
      return [node.value.replace(/\n[ \t]*/g, " ")];
    case "code":
      return [node.lang, node.meta, meaningOfCode(node.lang ?? "", node.value.replace(/^\n+/, "").trimEnd())];
    case "html":
      return [/<pre|```|~~~/.test(node.value) ? node.value : oneLine(node.value).trim()];
    case "heading":
      return [node.depth];
    case "list":
      return [node.start];
    case "table":
      return [node.align];
    default:
      return Object.entries(node).flatMap(([key, value]) =>
        ["url", "title", "alt", "identifier"].includes(key) ? oneLine(value ?? "") : [],
      );
  }
}

function treeOf(node: Nodes): unknown[] {
  const children: Nodes[] = "children" in node ? [...node.children] : [];
  // A formatter fills a short row with empty cells.
  while (node.type === "tableRow" && (children.at(-1) as typeof node | undefined)?.children.length === 0)
    children.pop();
  return [node.type, ...valuesOf(node), ...children.map(treeOf)];
}

/** Only the first number of a list counts. `continuesList` says that a numbered list ends just before the text. */
function parseBlocks(text: string, continuesList: boolean): MarkdownBlock[] {
  const isHard = text.length > LONGEST_PARSED || DEEP_NESTING.test(text);
  const marked = text.replace(TOOL_ESCAPE, "\ue000");
  const { children } = isHard ? parseStructure(marked) : parser.parse(marked);
  const block = (node: RootContent, label?: unknown): MarkdownBlock => {
    const [start, end] = rangeOf(node);
    const tree = isHard && node.type !== "code" ? oneLine(text.slice(start, end)) : treeOf(node);
    return { meaning: JSON.stringify([label, tree]), start, end };
  };
  return children.flatMap((node, index) => {
    if (node.type !== "list") return block(node);
    const isStart = (at: number): boolean => at === 0 && !(index === 0 && continuesList);
    return node.children.map((item, at) => block(item, node.ordered && (isStart(at) ? node.start : "next")));
  });
}

/** One text often goes to several tools, and is then parsed once. */
const parsed = new Map<string, MarkdownBlock[]>();
const MOST_REMEMBERED = 20_000;

function blocksOfPart(text: string, continuesList: boolean): MarkdownBlock[] {
  const key = Number(continuesList) + text;
  if (parsed.size > MOST_REMEMBERED) parsed.clear();
  if (!parsed.has(key)) parsed.set(key, parseBlocks(text, continuesList));
  return parsed.get(key) as MarkdownBlock[];
}

function partsOf(text: string): { text: string; start: number }[] {
  return blockStarts(text).map((start, at, starts) => ({ text: text.slice(start, starts[at + 1]).trimEnd(), start }));
}

/** The blocks of two texts without frontmatter. A part that both have as often, byte for byte, is not parsed. */
export function blocksOfBoth(left: string, right: string): [MarkdownBlock[], MarkdownBlock[]] {
  const sides = [partsOf(left), partsOf(right)];
  const [inLeft, inRight] = sides.map((parts) => groupBy(parts, ({ text }) => text));
  return sides.map((parts) =>
    parts.flatMap(({ text, start }, at): MarkdownBlock[] => {
      if (text === "") return [];
      if (inLeft?.get(text)?.length === inRight?.get(text)?.length)
        return [{ meaning: `=${text}`, start, end: start + text.length }];
      const continuesList = /^\d+[.)]\s/.test(text) && /^ {0,3}\d+[.)]\s/m.test(parts[at - 1]?.text ?? "");
      return blocksOfPart(text, continuesList).map((block) => ({
        ...block,
        start: start + block.start,
        end: start + block.end,
      }));
    }),
  ) as [MarkdownBlock[], MarkdownBlock[]];
}

function isSameList(left: MarkdownBlock[], right: MarkdownBlock[]): boolean {
  return left.length === right.length && left.every(({ meaning }, at) => meaning === right[at]?.meaning);
}

function lettersOf(text: string): string {
  return text.replace(/[^a-z]+/gi, "").toLowerCase();
}

export function isSameMarkdown(left: string, right: string): boolean {
  // Most edits change a letter, and no formatter does.
  return left === right || (lettersOf(left) === lettersOf(right) && isSameList(...blocksOfBoth(left, right)));
}
