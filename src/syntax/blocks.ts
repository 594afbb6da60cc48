/** Splits Markdown into blocks line by line. remark is a hundred times slower, and most blocks do not need it. */

const CODE_FENCE = /^([ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?)(`{3,}|~{3,})(.*)$/;
const LIST_ITEM = /^(?:[-*+]|\d+[.)]) /;

interface Fence {
  marks: string;
  /** What each line of the block starts with, inside a list item or a quote. */
  margin: string;
}

function fenceAfter(line: string, open: Fence | undefined): Fence | undefined {
  const match = CODE_FENCE.exec(line);
  if (!match) return open;
  const [, before = "", marks = "", rest = ""] = match;
  if (!open) {
    const isSpan = marks[0] === "`" && rest.includes("`");
    return isSpan ? undefined : { marks, margin: before.replace(/[^\s>]/g, " ") };
  }
  const isBare = rest.trim() === "" && before.length < open.margin.length + 4;
  return isBare && marks.startsWith(open.marks) && before.trim() === open.margin.trim() ? undefined : open;
}

function leavesMargin(line: string, { margin }: Fence): boolean {
  return !line.startsWith(margin) && line.trim() !== margin.trim();
}

export interface Outline {
  /** As `blockStarts` gives them. */
  starts: number[];
  /** From this block on, only a parser can pair the fences: one is never closed, or its code is indented less than it. */
  doubtFrom?: number;
}

export function outlineOf(text: string): Outline {
  const starts = [0];
  let [fence, doubtFrom]: [Fence?, number?] = [];
  let [offset, inComment, afterBlank, inList] = [0, false, false, false];
  for (const line of text.split("\n")) {
    const isFree = !fence && !inComment;
    const isItem = LIST_ITEM.test(line);
    if (isFree && offset > 0 && /^\S/.test(line) && (afterBlank || (inList && isItem))) starts.push(offset);
    if (starts[starts.length - 1] === offset || (isFree && isItem)) inList = isItem;
    if (fence && leavesMargin(line, fence)) doubtFrom ??= starts.at(-1);
    if (!inComment) fence = fenceAfter(line, fence);
    if (fence && /^(?: {4}|\t)/.test(fence.margin) && !inList) doubtFrom ??= starts.at(-1);
    if (!fence) inComment = (inComment || /^\s*<!--/.test(line)) && !line.includes("-->");
    afterBlank = line.trim() === "";
    offset += line.length + 1;
  }
  return { starts, doubtFrom: doubtFrom ?? (fence && starts.at(-1)) };
}

/**
 * The offsets at which a top-level block, or an item of a top-level list, starts. The first is 0. Blocks that only a
 * parser can tell apart count as one, so each part parses the same alone as in the whole text.
 */
export function blockStarts(text: string): number[] {
  return outlineOf(text).starts;
}

/** Parsing takes several hundred times a text's size in memory, and more than linear time. */
const LONG = 16_384;

type Part = [start: number, end: number];

/** Cuts a long block where no code span or comment is open, and leaves out the lines after a fence of backticks. */
function* piecesOf(block: string, base: number): Generator<Part> {
  let fence: Fence | undefined;
  let [start, span, comment] = [0, "", -1];
  for (const { 0: run, index } of block.matchAll(/[^\n]{1,4000}(?= \w|\n|$)\n?|[^\n]{1,4000}|\n/g)) {
    const [end, startsLine] = [index + run.length, index === 0 || block[index - 1] === "\n"];
    // A block in a `~~~` fence is parsed later, so it must end here where the parser would end it.
    if (startsLine && fence?.marks[0] === "~" && leavesMargin(run, fence)) fence = undefined;
    // A comment that starts its line is quick to parse. Any other comment, or a backtick, may never close.
    if (!fence && comment !== 0 && index - start >= (span === "" && comment < 0 ? LONG / 4 : LONG)) {
      yield [base + start, base + index];
      [start, span, comment] = [index, "", -1];
    }
    const before = fence;
    if (startsLine && comment < 0) fence = fenceAfter(run.trimEnd(), fence);
    if ((before ?? fence)?.marks[0] === "`") {
      if (!before) yield [base + start, base + end];
      start = end;
    }
    if (before ?? fence) continue;
    for (const [ticks] of run.matchAll(/`+/g)) span = span === "" ? ticks : span === ticks ? "" : span;
    if (comment < 0 && run.includes("<!--")) comment = startsLine ? run.indexOf("<!--") : 1;
    if (run.includes("-->")) comment = -1;
  }
  if (start < block.length) yield [base + start, base + block.length];
}

/** Ranges that can each be parsed alone to find code and comments. Between them lies only fenced code. */
export function proseParts(text: string, starts = blockStarts(text)): Part[] {
  return starts.flatMap((start, at): Part[] => {
    const end = starts[at + 1] ?? text.length;
    return end - start > LONG ? [...piecesOf(text.slice(start, end), start)] : [[start, end]];
  });
}
