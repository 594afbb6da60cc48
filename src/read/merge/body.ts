/** Merges versions of a text: shared blocks are written once, and the others in `::target` fences. */
import { KNOWN_IDS } from "../../../capabilities/ids.ts";
import { fenceAdmits, findMarks } from "../../source/marks.ts";
import { matchLines } from "../../syntax/align.ts";
import { blockStarts } from "../../syntax/blocks.ts";
import { groupBy } from "../../syntax/data.ts";
import { trimBlankLines } from "../../syntax/text.ts";

interface TextVersion {
  text: string;
  tools: readonly string[];
}

interface Block {
  text: string;
  /** No blank line separates it from the previous block, as between the items of a list. */
  tight: boolean;
  /** It is a heading or a horizontal line, which two unrelated texts may share by chance. */
  isTrivial: boolean;
  tools: Set<string>;
}

function blocksOf({ text, tools }: TextVersion): Block[] {
  return blockStarts(text).flatMap((start, at, starts): Block[] => {
    const own = text.slice(start, starts[at + 1]).replace(/^\n+|\n\s*$/g, "");
    const tight = at > 0 && !/(?:^|\n)[ \t]*\n$/.test(text.slice(Math.max(start - 80, 0), start));
    const isTrivial = /^(?:#+ .*|[-*_ ]{3,})$/.test(own);
    return own.trim() === "" ? [] : [{ text: own, tight, isTrivial, tools: new Set(tools) }];
  });
}

const ALL = [...KNOWN_IDS];

/** Splits a body at its fences. Each part lists the tools that get it. */
function runsOf(body: string): TextVersion[] {
  const runs: TextVersion[] = [];
  let [from, tools] = [0, ALL];
  for (const mark of /^::/m.test(body) ? findMarks(body, false) : []) {
    if (mark.type !== "fence") continue;
    runs.push({ text: body.slice(from, mark.start), tools });
    [from, tools] = [mark.end, ALL.filter((id) => fenceAdmits(mark, id))];
  }
  return [...runs, { text: body.slice(from), tools }];
}

function align(merged: Block[], added: Block[]): Block[] {
  const keyOf = ({ text, tight }: Block): string => `${tight}${text.trimEnd()}`;
  const result: Block[][] = [];
  const pairs: [Block, Block][] = [];
  let [left, right] = [0, 0];
  for (const [ours, theirs] of matchLines(merged.map(keyOf), added.map(keyOf))) {
    pairs.push([merged[ours] as Block, added[theirs] as Block]);
    result.push(merged.slice(left, ours), added.slice(right, theirs), merged.slice(ours, ours + 1));
    [left, right] = [ours + 1, theirs + 1];
  }
  result.push(merged.slice(left), added.slice(right));
  // Texts that share only headings are unrelated, and interleaving them would spoil both.
  const related = pairs.some(([{ isTrivial }]) => !isTrivial);
  const kept = related ? pairs : pairs.filter(([ours, theirs]) => ours === merged[0] && theirs === added[0]);
  for (const [ours, theirs] of kept) for (const tool of theirs.tools) ours.tools.add(tool);
  return related ? result.flat() : [...merged, ...added.slice(kept.length)];
}

/**
 * `everyone` lists the tools that get the body. A fence names the tools that get its text or those that do not,
 * whichever list is shorter.
 */
function print(blocks: readonly Block[], everyone: readonly string[] = ALL): string {
  const fenceOf = ({ tools }: Block): string => {
    const [given, excluded] = [everyone.filter((id) => tools.has(id)), everyone.filter((id) => !tools.has(id))];
    if (excluded.length === 0) return "";
    if (excluded.length < given.length) return `::targets-exclude ${excluded.join(" ")}\n`;
    return `::target${given.length > 1 ? "s" : ""} ${given.join(" ")}\n`;
  };
  let [text, open] = ["", ""];
  for (const block of blocks.filter(({ tools }) => tools.size > 0)) {
    const fence = fenceOf(block);
    // A formatter joins a marker to the text beside it, unless a blank line is between them.
    if (fence !== open && open !== "") text += "\n::end\n";
    if (text !== "" && (!block.tight || fence !== open)) text += "\n";
    text += `${fence === open || fence === "" ? "" : `${fence}\n`}${block.text}\n`;
    open = fence;
  }
  return open === "" ? text : `${text}\n::end\n`;
}

/**
 * Splits a body in two. `common` has the blocks that `anchor` gets, and now gives them to all of `together`. `rest` has
 * the blocks that only some of `together` get, with their headings. Returns undefined if they all get the same text.
 */
export function splitBody(
  body: string,
  everyone: readonly string[],
  anchor: string,
  together: readonly string[],
): { common: string; rest?: TextVersion } | undefined {
  const blocks = runsOf(body).flatMap(blocksOf);
  const isUneven = ({ tools }: Block): boolean => together.some((id) => tools.has(id) !== tools.has(anchor));
  if (!blocks.some(isUneven)) return undefined;
  const [common, rest]: [Block[], Block[]] = [[], []];
  let heading: Block | undefined;
  for (const [at, block] of blocks.entries()) {
    const { tools, text } = block;
    const isApart = !tools.has(anchor) && isUneven(block);
    if (text.startsWith("#")) heading = isApart ? undefined : block;
    if (!isApart) {
      common.push(tools.has(anchor) ? { ...block, tools: new Set([...tools, ...together]) } : block);
      continue;
    }
    if (heading) rest.push({ ...heading, tight: false, tools });
    rest.push({ ...block, tight: block.tight && !heading && common.at(-1)?.text !== blocks[at - 1]?.text });
    heading = undefined;
  }
  const tools = everyone.filter((id) => rest.some((block) => block.tools.has(id)));
  return { common: print(common), rest: tools.length > 0 ? { text: print(rest, tools), tools } : undefined };
}

/** Whether `text` has every line of `part`. */
function hasAllLines(text: string, part: string): boolean {
  const linesOf = (whole: string): string[] => whole.split("\n").map((line) => line.trim());
  const known = new Set(["", ...linesOf(text)]);
  return linesOf(part).every((line) => known.has(line));
}

/** The tools for which `test` holds, given the text that they get from `runs`. */
function toolsWhere(runs: readonly TextVersion[], tools: readonly string[], test: (text: string) => boolean): string[] {
  const textFor = (id: string): string => runs.flatMap((run) => (run.tools.includes(id) ? run.text : [])).join("");
  return [...groupBy(tools, textFor)].flatMap(([text, same]) => (test(text) ? same : []));
}

/**
 * A tool gets each version that names it. `base` is a body that the source has already, and every line of it still
 * goes to the tools that it went to: a version only adds to it.
 */
export function mergeBodies(versions: readonly TextVersion[], base = ""): string {
  const runs = runsOf(base);
  const distinct = [...groupBy(versions, ({ text }) => trimBlankLines(text)).values()].flatMap((same) => {
    const { text } = same[0] as TextVersion;
    const named = same.flatMap(({ tools }) => tools);
    const tools = toolsWhere(runs, named, (known) => !hasAllLines(known, text));
    return tools.length > 0 ? { text, tools } : [];
  });
  const [first] = distinct;
  if (!first) return base;
  if (distinct.length === 1 && new Set(first.tools).size === ALL.length && !base.trim()) return first.text;
  // A version that contains the whole base replaces it. Otherwise a paragraph that was extended would appear twice.
  const served = distinct.flatMap(({ text, tools }) => toolsWhere(runs, tools, (known) => hasAllLines(text, known)));
  const kept = runs.flatMap(({ text, tools }) => blocksOf({ text, tools: tools.filter((id) => !served.includes(id)) }));
  return print(distinct.map(blocksOf).reduce(align, kept));
}
