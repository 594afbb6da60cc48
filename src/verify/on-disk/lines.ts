/** Finds an item's text in a file that may have been edited, or written by hand. */
import { MARKER } from "../../emit/marker.ts";
import { groupBy } from "../../syntax/data.ts";

/** A line without what agf or a formatter may change: its heading level, list marker, spacing, backticks and escapes. */
function plain(line: string): string {
  const text = line.replace(/^\s*(?:#+|[-*+]) /, "").replace(/[`\\]/g, "");
  return text.replace(/\s+/g, " ").trim();
}

/** The lines of a text that say something, in the form in which they are compared. */
export function linesOf(text: string): string[] {
  return text.split("\n").flatMap((line) => (MARKER.test(`${line}\n`) ? [] : plain(line) || []));
}

/** Gives a search of `text`. It finds some lines in their order, with any others between, and gives the last one's index. */
export function lineSearch(text: string): (wanted: readonly string[]) => number | undefined {
  const lines = text.split("\n").map(plain);
  const indexes = groupBy(lines.keys(), (index) => lines[index]);
  return (wanted) => {
    let last: number | undefined;
    for (const line of wanted) {
      const from = last ?? -1;
      last = indexes.get(line)?.find((index) => index > from);
      if (last === undefined) break;
    }
    return last;
  };
}
