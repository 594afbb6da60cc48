/** Lint rules for XML tags and code fences that are not closed. */

import type { Document } from "../../syntax/document.ts";
import { positionAt, type Span } from "../../syntax/text.ts";
import { insert, replace, textAt } from "../fixes/edits.ts";
import { memoize } from "../project.ts";
import { lineAround, type Prose, proseOf } from "../queries/prose.ts";
import { fileRule, type Problem, TEXTS } from "../rule.ts";

interface Tag {
  name: string;
  closes: boolean;
  offset: number;
  length: number;
  startsLine: boolean;
  alone: boolean;
  /**
   * False for a tag such as `<task name>`, which may be a placeholder. It needs no closing tag, but it may have
   * one.
   */
  isPlain: boolean;
}

/** An attribute in braces, as in JSX, may hold other tags, so such a tag is matched only up to the brace. */
const TAG =
  /(?<!\\)<(\/?)([A-Za-z][\w.:-]{0,60})(?:(\s(?:"[^"<]{0,500}"|[^<>"]){0,500})?(?<!\/)>|(\s[^<>{]{0,500}=\{))/g;
const ATTRIBUTES = /^(?:\s+[\w:-]+\s?=\s?(?:"[^"]*"|'[^']*'|[\w-]+)|\s+open)*\s*$/;
/** HTML that has no end tag, or needs none. */
const UNPAIRED = new Set(
  "area base br col embed hr img input link meta param source track wbr p li td tr th dd dt thead tbody tfoot option".split(
    " ",
  ),
);
const PLACEHOLDER = /^(?:your|my|insert|paste)[-_]|[-_]here$/;

function tagsOf({ text }: Prose): Tag[] {
  return [...text.matchAll(TAG)].flatMap(({ 0: whole, 1: slash, 2: name = "", 3: rest = "", 4: jsx, index }): Tag[] => {
    const isPlain = !jsx && ATTRIBUTES.test(rest);
    if (UNPAIRED.has(name.toLowerCase()) || (slash && !isPlain)) return [];
    const startsLine = /^[\s>]*$/.test(lineAround(text, index).before);
    const alone = startsLine && lineAround(text, index + whole.length).after.trim() === "";
    return [{ name, closes: slash === "/", offset: index, length: whole.length, startsLine, alone, isPlain }];
  });
}

/** Removes the opening tags that are generics or placeholders. */
function structural(prose: Prose, tags: Tag[]): Tag[] {
  const breaks = Array.from(prose.text.matchAll(/\n[ \t]*\n/g), ({ index }) => index);
  const next = new Map<string, Tag>();
  const closedLater = new Set<string>();
  let paragraphEnd = Number.POSITIVE_INFINITY;
  const kept = tags.toReversed().filter((tag) => {
    while ((breaks.at(-1) ?? -1) > tag.offset) paragraphEnd = breaks.pop() ?? 0;
    if (!tag.isPlain) return false;
    const follower = next.get(tag.name);
    const counts =
      tag.closes ||
      (tag.alone && tag.name === tag.name.toLowerCase() && !PLACEHOLDER.test(tag.name)) ||
      (tag.startsLine && closedLater.has(tag.name)) ||
      (follower?.closes === true && follower.offset < paragraphEnd);
    if (counts) next.set(tag.name, tag);
    if (tag.closes) closedLater.add(tag.name);
    return counts;
  });
  return kept.reverse();
}

interface Imbalance {
  unclosed: Tag[];
  /** `open` is the innermost of the tags that were open there. */
  stray: { tag: Tag; open: Tag[]; crosses: boolean }[];
}

function balance(all: Tag[], tags: Tag[]): Imbalance {
  const [stack, stray]: [Tag[], Imbalance["stray"]] = [[], []];
  const counts = new Set(tags);
  const tally = (map: Map<string, number>, name: string, by: number): number => {
    const before = map.get(name) ?? 0;
    map.set(name, Math.max(before + by, 0));
    return before;
  };
  /**
   * Counts by name: open tags, and closing tags to accept (after crossed tags, or an opening tag inside a
   * sentence).
   */
  const [open, excused] = [new Map<string, number>(), new Map<string, number>()];
  for (const tag of all) {
    if (!tag.closes) {
      if (counts.has(tag)) stack.push(tag);
      tally(counts.has(tag) ? open : excused, tag.name, 1);
    } else if (stack.at(-1)?.name === tag.name) {
      tally(open, stack.pop()?.name ?? "", -1);
    } else if (tally(excused, tag.name, -1) === 0) {
      const crosses = tally(open, tag.name, -1) > 0;
      stray.push({ tag, open: stack.slice(-8), crosses });
      for (let inner = crosses ? stack.pop() : undefined; inner && inner.name !== tag.name; inner = stack.pop()) {
        tally(open, inner.name, -1);
        tally(excused, inner.name, 1);
      }
    }
  }
  return { unclosed: stack, stray };
}

const imbalanceOf = memoize((document: Document): Imbalance => {
  const prose = proseOf(document);
  const check = (tags: Tag[]): Imbalance => balance(tags, structural(prose, tags));
  const all = tagsOf(prose);
  if (!all.some(({ alone, closes }) => alone || closes)) return { unclosed: [], stray: [] };
  const isProse = ({ offset }: Tag): boolean =>
    lineAround(prose.text, offset).before.includes("`") ? prose.zoneAt(offset) === "prose" : !prose.isHidden(offset);
  const inProse = all.filter(isProse);
  const strict = check(inProse);
  // Markdown reads a deeply indented tag after a blank line as code, though it is clearly part of the structure.
  const isIndented = ({ alone, offset }: Tag): boolean =>
    alone && /^(?: {4}|\t)/.test(lineAround(prose.text, offset).before);
  const kept = new Set(inProse);
  const lenient = check(all.filter((tag) => kept.has(tag) || isIndented(tag)));
  return lenient.unclosed.length + lenient.stray.length === 0 ? lenient : strict;
});

function appendLine(prose: Prose, line: string): Problem["fix"] {
  const { file, start } = prose.span(prose.text.length, 0);
  return prose.isVerbatim ? insert(file, start, `${prose.text.endsWith("\n") ? "" : "\n"}${line}\n`) : undefined;
}

const unclosedTag = fileRule("AGF011", TEXTS, function* ({ document }) {
  const prose = proseOf(document);
  const { unclosed } = imbalanceOf(document);
  for (const [index, tag] of unclosed.entries()) {
    const [before, after] = [unclosed[index - 1], unclosed[index + 1]];
    if (before?.name === tag.name) continue;
    if (after?.name === tag.name) {
      const at = prose.span(after.offset, after.length);
      const fix = prose.isVerbatim ? replace(at, `</${tag.name}>`) : undefined;
      yield {
        at,
        message: `\`<${tag.name}>\` is opened twice and never closed`,
        help: `Write \`</${tag.name}>\` here.`,
        fix,
      };
      continue;
    }
    yield {
      at: prose.span(tag.offset, tag.length),
      message: `\`<${tag.name}>\` is never closed, so the model cannot tell where that section ends`,
      help: `Add \`</${tag.name}>\` where the section ends.`,
      // Only the innermost tag is closed now. Later rounds of fixes close the outer ones, in the right order.
      fix: tag === unclosed.at(-1) && prose.fencesPair ? appendLine(prose, `</${tag.name}>`) : undefined,
    };
  }
});

const mismatchedTag = fileRule("AGF012", TEXTS, function* ({ document }) {
  const prose = proseOf(document);
  const spanOf = ({ offset, length }: Tag): Span => prose.span(offset, length);
  const { stray } = imbalanceOf(document);
  for (const { tag, open, crosses } of stray) {
    const [at, inner] = [spanOf(tag), open.at(-1)];
    const stack = open.map((each) => `<${each.name}> (line ${positionAt(at.file, spanOf(each).start).line})`);
    const closedLater = inner && stray.length < 20 && prose.text.includes(`</${inner.name}>`, tag.offset);
    const closeFirst = replace(at, `</${inner?.name}>${tag.alone ? "\n" : ""}${textAt(at)}`);
    yield {
      at,
      message: crosses
        ? `\`</${tag.name}>\` comes while \`<${inner?.name}>\` is still open`
        : `\`</${tag.name}>\` closes a tag that is not open`,
      detail: stack.length > 0 ? `open here: ${stack.join(", ")}` : undefined,
      help: crosses
        ? `Put \`</${inner?.name}>\` before it.`
        : `Remove it, or add \`<${tag.name}>\` where the section starts.`,
      fix: prose.isVerbatim && crosses && !closedLater ? closeFirst : undefined,
    };
  }
});

const unclosedFence = fileRule("AGF013", TEXTS, function* ({ document }) {
  const prose = proseOf(document);
  if (prose.fencesPair) return;
  const end = prose.text.trimEnd().length;
  for (const [node, [start, stop]] of prose.nodes(end - 1)) {
    if (node.type !== "code" || stop < end) continue;
    const [opener = "", ...rest] = prose.text.slice(start, end).split("\n");
    const mark = /^(?:`{3,}|~{3,})/.exec(opener)?.[0];
    const last = rest.at(-1)?.replace(/^[\s>]+/, "") ?? "";
    if (!mark || (last.startsWith(mark) && /^(?:`+|~+)$/.test(last))) continue;
    yield {
      at: prose.span(start, opener.length),
      message: "this code fence is never closed, so all that follows it is read as code",
      help: `Close it with \`\`\`\` ${mark} \`\`\`\`. If it was meant to close a block that holds another fence, make that block's fences longer.`,
      fix: appendLine(prose, lineAround(prose.text, start).before.replace(/[^\s>]/g, " ") + mark),
    };
  }
});

export const MARKUP_RULES = [unclosedTag, mismatchedTag, unclosedFence];
