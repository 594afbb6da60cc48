/** Finds the fences and `@word`s in a Markdown body. It needs remark, so it is loaded on demand. */

import type { Root } from "mdast";
import { proseParts } from "../syntax/blocks.ts";
import { parseStructure, type Range, rangeAt, rangesOf } from "../syntax/markdown.ts";
import { unescapePath } from "../syntax/quoting.ts";
import { atWords, isPortable, mayHaveAtWords } from "./imports.ts";

export type Mark = {
  start: number;
  end: number;
} /** `names` are absent on `::end`. With `excludes`, what follows is for every target but those. */ & (
  | { type: "fence"; names?: string; excludes?: boolean }
  | { type: "parent" }
  /** The backslash that makes a marker line text. */
  | { type: "escaped" }
  /** A line that looks like a marker, but is indented; or one of git's conflict markers. */
  | { type: "indented" }
  | { type: "conflict" }
  /** A marker that a formatter has joined to the text before it. Its range is empty. */
  | { type: "joined"; opens: boolean }
  /** An `@word`: alone on its line, in a sentence, or in a comment or indented code, where it is never an import. */
  | { type: "word"; word: string; place: "line" | "sentence" | "inert" }
  /** An `@` before what may be a file's path, in a spelling that is no import. Its range is empty. */
  | { type: "misspelt"; written: string; path: string }
  /** A `~~~` around an `@word`. Only backticks hide a word from a tool that takes each for an import. */
  | { type: "tildes" }
);

const FENCE_MARKER = /^(\\+)?::(?:targets?(-exclude)?:?(?:[ \t]+(.*))?|(end|parent)[ \t]*)(?:\n|$)/gim;
const STRAY = /^(?:[ \t]+::targets?(?:-exclude)?:?[ \t]|(<{7}) ).*/gim;
const JOINED = /(?<=[ \t])::(?:end(?!\S)|(?<=\S[ \t]::)(targets?(?:-exclude)?)[ \t\n])/g;
/** Up to the first ending such as `.md`, in quotes or not. */
const AT_FILE = /(?<=^|\s)@(["']?)([^\s`@"'][^\n`@"']{0,200}?\.[A-Za-z]\w*)(?![\w/-]|\.\w)\1/g;

const PLAIN: Root = { type: "root", children: [] };

export type Fence = Mark & { type: "fence" };

/** The names on a fence, as target ids. */
export function idsOn({ names = "" }: Fence): string[] {
  return names.toLowerCase().match(/[^\s,]+/g) ?? [];
}

/** Whether the text after a marker is for this target. */
export function fenceAdmits(fence: Fence, id: string): boolean {
  return fence.names === undefined || idsOn(fence).includes(id) !== Boolean(fence.excludes);
}

function tildeMarks(body: string, [start, end]: Range): Mark[] {
  const fences = [...body.slice(start, end).matchAll(/^~{3,}|(?<=\n[ \t>]*)~{3,}$/g)];
  return fences.map(({ index, 0: tildes }) => ({
    type: "tildes",
    start: start + index,
    end: start + index + tildes.length,
  }));
}

function wordMarks(body: string, code: Range[], html: Range[]): Mark[] {
  const swapped = new Set<Range>();
  const marks: Mark[] = [];
  const isInert = (offset: number): boolean => {
    const tag = rangeAt(html, offset);
    return rangeAt(code, offset) !== undefined || (tag !== undefined && body.startsWith("<!--", tag[0]));
  };
  for (const { start, end, written, isAlone } of atWords(body, isInert)) {
    const block = rangeAt(code, start);
    if (block && (body[block[0]] === "`" || swapped.has(block))) continue;
    if (block && body[block[0]] === "~" && isPortable(written) && !body.slice(...block).includes("```")) {
      swapped.add(block);
      marks.push(...tildeMarks(body, block));
      continue;
    }
    const place = isAlone ? "line" : isInert(start) ? "inert" : "sentence";
    marks.push({ type: "word", start, end, word: `@${written}`, place });
  }
  return marks;
}

function misspeltMarks(body: string, inert: Range[][]): Mark[] {
  return [...body.matchAll(AT_FILE)].flatMap(({ 0: written, 1: quote, 2: name = "", index: start }): Mark[] => {
    const isImport = quote === "" && /^[\w./]\S*$/.test(name.replaceAll("\\ ", "")) && isPortable(name);
    if (isImport || inert.some((ranges) => rangeAt(ranges, start))) return [];
    return [{ type: "misspelt", start, end: start, written, path: unescapePath(name) }];
  });
}

function marksIn(body: string, withWords: boolean): Mark[] {
  // Without one of these there is neither code nor HTML to find.
  const tree = /[`~<\t]| {4}/.test(body) ? parseStructure(body) : PLAIN;
  const code = rangesOf(tree, ["code", "inlineCode"]);
  const codeBlocks = rangesOf(tree, ["code"]);
  const fences = [...body.matchAll(FENCE_MARKER)]
    .filter(({ index }) => !rangeAt(codeBlocks, index))
    .map(({ 0: line, 1: backslashes, 2: exclude, 3: names = "", 4: word, index: start }): Mark => {
      if (backslashes) return { type: "escaped", start, end: start + 1 };
      const range = { start, end: start + line.length };
      if (word?.toLowerCase() === "parent") return { type: "parent", ...range };
      return { type: "fence", names: word ? undefined : names, excludes: exclude !== undefined, ...range };
    });
  const strays = [...body.matchAll(STRAY)]
    .filter(({ index, 0: line }) => !rangeAt(code, index + line.length - 1))
    .map(
      ({ 0: line, 1: conflict, index: start }): Mark => ({
        type: conflict ? "conflict" : "indented",
        start,
        end: start + line.length,
      }),
    );
  const joined = [...body.matchAll(JOINED)]
    .filter(({ index }) => !rangeAt(code, index))
    .map(({ 1: opener, index: start }): Mark => ({ type: "joined", opens: opener !== undefined, start, end: start }));
  const html = withWords ? rangesOf(tree, ["html"]) : [];
  const words = withWords ? [...misspeltMarks(body, [code, html]), ...wordMarks(body, code, html)] : [];
  return [...fences, ...strays, ...joined, ...words].sort((a, b) => a.start - b.start);
}

/**
 * In order. A fence marker in a code block is text, and so is an `@word` in backticks. Parsing is slow, so only the
 * blocks that pass `mayHaveMarks` are parsed.
 */
export function findMarks(
  body: string,
  withWords: boolean,
  mayHaveMarks = (block: string): boolean =>
    /^[ \t\\]*::|^<{7} | ::(?:end|target)/m.test(block) || (withWords && mayHaveAtWords(block)),
): Mark[] {
  return proseParts(body).flatMap(([start, end]) => {
    const block = body.slice(start, end);
    const marks = mayHaveMarks(block) ? marksIn(block, withWords) : [];
    return marks.map((mark) => ({ ...mark, start: start + mark.start, end: start + mark.end }));
  });
}
