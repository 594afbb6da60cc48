/** Unified diffs, for every command that shows what it would change. */
import { hunksOf } from "../plan/diff.ts";
import { type Colors, printable } from "./terminal.ts";

/** An absent side is a file that does not exist. */
interface FileChange {
  path: string;
  before?: Buffer | string;
  after?: Buffer | string;
}

export function diffLine(line: string, colors: Colors): string {
  const paint = { "+": colors.green, "-": colors.red, "@": colors.cyan }[line.charAt(0)] ?? String;
  return paint(printable(line));
}

function shown(content: Buffer | string = ""): string {
  return content.toString().replace(/^\ufeff/, "<BOM>");
}

export function diffOf({ path, before, after }: FileChange, colors: Colors): string {
  const name = (side: string, content: unknown): string => (content === undefined ? "/dev/null" : `${side}/${path}`);
  const head = printable(`--- ${name("a", before)}\n+++ ${name("b", after)}`);
  const [from, to] = [shown(before), shown(after)];
  const lines = hunksOf(from, to, 3).map((line) => diffLine(line, colors));
  return `${colors.bold(head)}\n${lines.join("\n") || "(only the mode or the line ends differ)"}\n`;
}
