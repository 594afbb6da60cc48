/** Finds and replaces agf's marked block in a text file whose other lines are the user's. */
import { LINTER_OFF } from "../../emit/marker.ts";
import { error, Refusal } from "../../ir/diagnostic.ts";
import type { BlockOutput } from "../../ir/output.ts";
import { restOfLine } from "../../syntax/text.ts";
import { lineEndOf, type Range } from "./splice.ts";

type Block = Pick<BlockOutput, "comment" | "position" | "text">;

export interface FoundBlock extends Range {
  /** The lines between the markers, with LF line ends. */
  text: string;
}

/** A formatter indents a comment that follows a list. */
const MARKER = /^(?:#| {0,8}<!--) agf:(start|end)\b.*/gm;

/** Removes the marker lines, whether or not they pair up, and keeps the lines between them. */
export function withoutBlockMarkers(text: string): string {
  return text.replace(new RegExp(`${MARKER.source}(?:\\r?\\n)?`, "gm"), "");
}

/** `path` names the file in the refusal of markers that do not pair up. */
export function findBlock(path: string, text: string): FoundBlock | undefined {
  const markers = [...text.matchAll(MARKER)];
  const [first, second, third] = markers;
  if (!first) return undefined;
  if (first[1] !== "start" || second?.[1] !== "end" || third) {
    const at = restOfLine({ path, text }, (third ?? first).index);
    const help = "Leave one `agf:start` line and one `agf:end` line, or delete the whole block.";
    throw new Refusal(error("AGF003", at, "the start and end markers of agf's block do not match", help));
  }
  const inner = text.slice(text.indexOf("\n", first.index) + 1, second.index);
  return { start: first.index, end: second.index + second[0].length, text: inner.replaceAll("\r\n", "\n") };
}

function withoutBlock(text: string, { start, end }: Range): string {
  const [before, after] = [text.slice(0, start), text.slice(end)];
  if (before === "") return after.replace(/^(?:\r?\n){1,2}/, "");
  const blankLine = /\n\r?\n$/.test(before.slice(-3)) ? /\r?\n\r?\n$/ : /\r?\n$/;
  return before.replace(blankLine, "") + after;
}

/** The text with `block` in place of the one found. Without `markers`, its lines become the user's own. */
export function withBlock(text: string, found: Range | undefined, block: Block | undefined, markers = true): string {
  if (!block) return found ? withoutBlock(text, found) : text;
  const eol = lineEndOf(text);
  const marker = (words: string): string => (block.comment === "hash" ? `# ${words}` : `<!-- ${words} -->`);
  // The lines after the block are the user's, and their linter must see them.
  const restore = block.text.includes(LINTER_OFF) ? " <!-- markdownlint-restore -->" : "";
  const marked = `${marker("agf:start (generated; your own lines go outside this block)")}\n${block.text}${marker("agf:end")}${restore}`;
  const lines = (markers ? marked : block.text.replace(/\n$/, "")).replace(/\r?\n/g, eol);
  if (found) return text.slice(0, found.start) + lines + text.slice(found.end);
  if (text === "") return lines + eol;
  if (block.position === "start") return lines + eol + eol + text;
  const end = text.search(/(?:\r?\n)?$/);
  return text.slice(0, end) + eol + eol + lines + text.slice(end);
}
