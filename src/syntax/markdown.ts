/** Markdown structure, by remark. It is slow to load, so the compile path imports this module only on demand. */
import type { Nodes, Root } from "mdast";
import remarkFrontmatter from "remark-frontmatter";
import remarkParse from "remark-parse";
import { unified } from "unified";
import { blockStarts, proseParts } from "./blocks.ts";
import { tick } from "./progress.ts";
import { positionAt } from "./text.ts";

const NOT_STRUCTURE = ["attention", "autolink", "characterReference", "labelStartImage", "labelStartLink", "labelEnd"];

function parserWithout(constructs: string[]): (text: string) => Root {
  const parser = unified()
    .use(remarkParse)
    .data("micromarkExtensions", [{ disable: { null: constructs } }]);
  return (text) => {
    tick();
    return parser.parse(flattened(text));
  };
}

/** Each level of nesting reads the rest of its line again. No real text has 32, so such a line's markers become text. */
function flattened(text: string): string {
  return text.replace(/^(?:[ \t]*(?:>|(?:[-*+]|\d{1,9}[.)])[ \t])){32}/gm, (markers) => "x".repeat(markers.length));
}

export type Range = readonly [start: number, end: number];

/** Parses text that has no frontmatter: a leading `---` is a horizontal rule. Emphasis stays text. */
export const parseBody = parserWithout(["attention"]);

/** Finds blocks, code spans and HTML. Links, which take quadratic time, stay text. */
export const parseStructure = parserWithout(NOT_STRUCTURE);

/** Prompts wrap Markdown in XML tags, and the fences and code spans inside still count. So HTML stays text too. */
export const parsePrompt = parserWithout([...NOT_STRUCTURE, "htmlFlow", "htmlText"]);

const fileParser = unified().use(remarkParse).use(remarkFrontmatter);

/** Parses a whole file, whose frontmatter becomes one `yaml` node. */
function parseMarkdownFile(text: string): Root {
  return fileParser.parse(flattened(text));
}

/** Each link, image and definition of a whole file, in linear time. */
export function linksIn(raw: string): { destination: string; line: number }[] {
  const file = { path: "", text: raw.replace(/^\ufeff|\r(?=\n)/g, "") };
  const headerEnd = file.text.startsWith("---\n") ? file.text.indexOf("\n---", 3) : 0;
  const starts = blockStarts(file.text).filter((start) => start === 0 || start > headerEnd + 1);
  return proseParts(file.text, starts).flatMap(([start, end]) => {
    const part = file.text.slice(start, end);
    const nodes = /\]\(|\]:/.test(part) ? [...walk((start === 0 ? parseMarkdownFile : parseBody)(part))] : [];
    return nodes.flatMap((node) =>
      "url" in node ? { destination: node.url, line: positionAt(file, start + rangeOf(node)[0]).line } : [],
    );
  });
}

export function rangeOf(node: Nodes): Range {
  return [node.position?.start.offset ?? 0, node.position?.end.offset ?? 0];
}

/** Every node in document order. */
export function* walk(root: Nodes): Generator<Nodes> {
  const pending: Nodes[] = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    yield node;
    if ("children" in node) for (const child of node.children.toReversed()) pending.push(child);
  }
}

/** The ranges of all nodes of the given types, in order. */
export function rangesOf(root: Root, types: readonly Nodes["type"][]): Range[] {
  return [...walk(root)].filter((node) => types.includes(node.type)).map(rangeOf);
}

/** The range that holds `offset`, among ranges that are in order and do not overlap. */
export function rangeAt(ranges: readonly Range[], offset: number): Range | undefined {
  let [low, high] = [0, ranges.length - 1];
  while (low <= high) {
    const middle = (low + high) >> 1;
    const range = ranges[middle] as Range;
    if (offset < range[0]) high = middle - 1;
    else if (offset >= range[1]) low = middle + 1;
    else return range;
  }
  return undefined;
}
