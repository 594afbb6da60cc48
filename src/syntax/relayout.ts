/** Separates an edit of a Markdown text from what a formatter has done to it. It takes about linear time. */
import { type Match, matchLines } from "./align.ts";
import { blocksOfBoth, isSameMarkdown, type MarkdownBlock } from "./markdown-meaning.ts";

/** What a formatter may respell in a word: emphasis, escapes, quotes, list markers and a table's lines. */
function gistOfWord(word: string): string {
  return word
    .trim()
    .replace(/^\d+[.)]$|^[-+:]+$|[\\*_]/g, "")
    .replaceAll("'", '"');
}

/**
 * Splits a text into words. `*`, `_` and a table's bars count as words too. Each word includes the white space before
 * it, and the `>` markers that continue a block quote.
 */
function wordsOf(text: string): string[] {
  return text.trimEnd().match(/\s*(?:(?<=\n *)>[ >]* )?(?:[*_]+|\||[^\s*_|]+)/g) ?? [];
}

/** `content` with the spelling and the white space of `layout`, for each word that both have. */
function mergeWords(layout: string, content: string, keyOf: (word: string) => string): string {
  const [old, now] = [wordsOf(layout), wordsOf(content)];
  const bare = (word: string): string => keyOf(/\S+$/.exec(word)?.[0] ?? "");
  const spaceOf = (word = ""): string => word.replace(/\S+$/, "");
  const words: string[] = [];
  let [a, b] = [0, 0];
  for (const [x, y] of [...matchLines(old.map(bare), now.map(bare)), [old.length, now.length] as Match]) {
    const added = now.slice(b, y);
    // A word that replaces another stands where that one stood.
    if (x > a && added[0]) added[0] = spaceOf(old[a]) + added[0].slice(spaceOf(added[0]).length);
    const [kept = "", found = ""] = [old[x], now[y]];
    const isAfterGap = (x === a) !== (y === b);
    words.push(added.join(""), isAfterGap ? spaceOf(found) + kept.slice(spaceOf(kept).length) : kept);
    [a, b] = [x + 1, y + 1];
  }
  return words.join("");
}

/** The first merge that still says what `content` says. */
function mergeBlock(layout: string, content: string): string {
  const keys = [gistOfWord, (word: string) => gistOfWord(word).replace(/[;,]$/, ""), (word: string) => word];
  // Alone, each numbered item would start a list.
  const renumbered = (text: string): string =>
    text.replace(/^\d+(?=[.)]\s)/, (digits) => "1".padStart(digits.length, "0"));
  for (const keyOf of keys) {
    const merged = mergeWords(layout, content, keyOf);
    if (isSameMarkdown(merged, content) || isSameMarkdown(renumbered(merged), renumbered(content))) return merged;
  }
  return content;
}

/** The text of blocks, and the white space before them. */
function slicer(text: string, blocks: readonly MarkdownBlock[]) {
  return {
    gap: (at: number): string => text.slice(blocks[at - 1]?.end ?? 0, blocks[at]?.start),
    run: (from: number, to: number): string => text.slice(blocks[from]?.start, blocks[to - 1]?.end),
  };
}

/** A text that says what `content` says, and has the bytes of `layout` wherever that says the same. */
export function inLayoutOf(layout: string, content: string): string {
  const [oldBlocks, newBlocks] = blocksOfBoth(layout, content);
  const [old, now] = [slicer(layout, oldBlocks), slicer(content, newBlocks)];
  const matches = matchLines(
    ...([oldBlocks, newBlocks].map((all) => all.map(({ meaning }) => meaning)) as [string[], string[]]),
  );
  const pieces: string[] = [];
  let [a, b] = [0, 0];
  for (const [x, y] of [...matches, [oldBlocks.length, newBlocks.length] as Match]) {
    const isInPlace = x - a === y - b;
    for (let step = 0; isInPlace && a + step < x; step++)
      pieces.push(old.gap(a + step), mergeBlock(old.run(a + step, a + step + 1), now.run(b + step, b + step + 1)));
    if (!isInPlace && y > b) pieces.push(now.gap(b), x > a ? mergeBlock(old.run(a, x), now.run(b, y)) : now.run(b, y));
    pieces.push(isInPlace ? old.gap(x) : now.gap(y), x < oldBlocks.length ? old.run(x, x + 1) : "");
    [a, b] = [x + 1, y + 1];
  }
  const merged = pieces.join("");
  return isSameMarkdown(merged, content) ? merged : content;
}
