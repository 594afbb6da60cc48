/**
 * Tells prose from code and comments. remark is slow, so a body is cut into pieces that parse alike alone and
 * together, and only a piece in which a rule has found something is parsed.
 */

import type { Nodes, Root } from "mdast";
import { outlineOf, proseParts } from "../../syntax/blocks.ts";
import type { Document } from "../../syntax/document.ts";
import { parsePrompt, type Range, rangeAt, rangeOf, walk } from "../../syntax/markdown.ts";
import type { Span } from "../../syntax/text.ts";
import { memoize } from "../project.ts";

export type Zone = "prose" | "block" | "span" | "comment";

const piecesOf = memoize(({ body }: Document) => {
  const { starts, doubtFrom = body.length } = outlineOf(body);
  const sure = starts.filter((start) => start <= doubtFrom);
  return { pieces: proseParts(body, sure), fencesPair: doubtFrom === body.length };
});

interface Code {
  blocks: Range[];
  spans: Range[];
}

type Parsed = Code & { tree: Root };

/** The code spans of a piece that has no code block, if each line's single backticks simply pair up. */
function plainSpans(text: string): Code | undefined {
  const spans = Array.from(text.matchAll(/`[^`\n]+`/g), ({ 0: span, index }): Range => [index, index + span.length]);
  return /``|\\`/.test(text) || text.split("`").length - 1 !== spans.length * 2 ? undefined : { blocks: [], spans };
}

/** Copies of one text for several tools share their pieces, and an edit changes only one. */
const parsedPieces = new Map<string, Parsed>();
const MAX_KEPT = 20_000;

function parsePiece(text: string): Parsed {
  let parsed = parsedPieces.get(text);
  if (!parsed) {
    const tree = parsePrompt(text);
    const nodes = [...walk(tree)];
    const ranges = (wanted: Nodes["type"]): Range[] => nodes.filter(({ type }) => type === wanted).map(rangeOf);
    parsed = { tree, blocks: ranges("code"), spans: ranges("inlineCode") };
    if (parsedPieces.size >= MAX_KEPT) parsedPieces.clear();
    parsedPieces.set(text, parsed);
  }
  return parsed;
}

interface Piece {
  text: string;
  mayHoldBlock: boolean;
  code?: Code;
}

function pieceOf(text: string): Piece {
  return { text, mayHoldBlock: /```|~~~|\t| {4}/.test(text) };
}

/** A document's body. Offsets count from its start. */
export class Prose {
  readonly text: string;
  #comments?: Range[];
  readonly #pieces = new Map<number, Piece>();

  constructor(readonly document: Document) {
    this.text = document.body;
  }

  /** False for a TOML string with escapes. The body then differs from the file's text, and only its start is known. */
  get isVerbatim(): boolean {
    return isVerbatim(this.document);
  }

  /** False if a fence may be left open. */
  get fencesPair(): boolean {
    return !/```|~~~/.test(this.text) || piecesOf(this.document).fencesPair;
  }

  get comments(): Range[] {
    if (this.#comments) return this.#comments;
    const comments: Range[] = [];
    for (
      let at = this.text.indexOf("<!--");
      at >= 0;
      at = this.text.indexOf("<!--", Math.max(at + 4, comments.at(-1)?.[1] ?? 0))
    ) {
      if (this.#codeAt(at)) continue;
      const end = this.text.indexOf("-->", at + 2);
      if (end < 0) break;
      comments.push([at, end + 3]);
    }
    this.#comments = comments;
    return comments;
  }

  span(start: number, length: number): Span {
    const { file, bodyStart } = this.document;
    if (!this.isVerbatim) return { file, start: bodyStart, end: bodyStart };
    return { file, start: bodyStart + start, end: bodyStart + start + length };
  }

  zoneAt(offset: number): Zone {
    return rangeAt(this.comments, offset) ? "comment" : (this.#codeAt(offset) ?? "prose");
  }

  /** Whether the offset is in a comment or a code block. It is cheaper than `zoneAt`, since it ignores code spans. */
  isHidden(offset: number): boolean {
    return rangeAt(this.comments, offset) !== undefined || this.#codeAt(offset, false) !== undefined;
  }

  /** The matches of a global pattern that start in one of the zones. */
  *find(pattern: RegExp, ...zones: Zone[]): Generator<RegExpExecArray> {
    for (const match of this.text.matchAll(pattern)) if (zones.includes(this.zoneAt(match.index))) yield match;
  }

  /** Each node from the piece that holds `offset` on, with its range in the body. */
  *nodes(offset = 0): Generator<[Nodes, Range]> {
    const { pieces } = piecesOf(this.document);
    for (const [at, [start, end]] of pieces.entries()) {
      const [text, next] = [this.text.slice(start, end), pieces[at + 1]?.[0] ?? this.text.length];
      for (const node of next > offset ? walk(parsePiece(text).tree) : []) {
        const [from, to] = rangeOf(node);
        // The code of a long block lies between two pieces.
        yield [node, [start + from, start + to < end ? start + to : next]];
      }
    }
  }

  #codeAt(offset: number, spansToo = true): Zone | undefined {
    const range = rangeAt(piecesOf(this.document).pieces, offset);
    if (!range) return offset < this.text.length ? "block" : undefined;
    const start = range[0];
    const piece = this.#pieces.get(start) ?? pieceOf(this.text.slice(...range));
    this.#pieces.set(start, piece);
    if (!piece.mayHoldBlock && !spansToo) return undefined;
    piece.code ??= (piece.mayHoldBlock ? undefined : plainSpans(piece.text)) ?? parsePiece(piece.text);
    if (rangeAt(piece.code.blocks, offset - start)) return "block";
    return spansToo && rangeAt(piece.code.spans, offset - start) ? "span" : undefined;
  }
}

const isVerbatim = memoize(({ file, body, bodyStart }: Document) => file.text.startsWith(body, bodyStart));

export const proseOf = memoize((document: Document) => new Prose(document));

/** The text before and after an offset on its line, up to `reach` characters each. */
export function lineAround(text: string, offset: number, reach = 200): { before: string; after: string } {
  const [before, after] = [text.slice(Math.max(offset - reach, 0), offset), text.slice(offset, offset + reach)];
  return { before: before.slice(before.lastIndexOf("\n") + 1), after: after.split("\n", 1)[0] ?? "" };
}

export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+(?:['’]\p{L}+)?/gu) ?? [];
}

const ENGLISH = new Set("the an and of to for with is are that this from or by your you it its on into".split(" "));
const NOT_ENGLISH = new Set(
  "de la el los las le les des une der die das und für mit para que com uma per che".split(" "),
);

/** Rules on wording know only English. A short text in Latin letters counts as English unless it shows otherwise. */
export function isEnglish(text: string): boolean {
  const sample = text.slice(0, 2000);
  if ((sample.match(/[^\P{L}a-zA-Z]/gu)?.length ?? 0) > sample.length / 50) return false;
  const words = wordsOf(sample);
  return words.filter((word) => NOT_ENGLISH.has(word)).length <= words.filter((word) => ENGLISH.has(word)).length;
}
