/** The `@path` imports of a native file, for the tools that expand them. */

import { posix } from "node:path";
import { findMarks } from "../source/marks.ts";
import { blockStarts } from "../syntax/blocks.ts";
import { unescapePath } from "../syntax/quoting.ts";
import type { Tree } from "./tree.ts";

export interface Import {
  /** Of the `@word`, in the body. A word alone on its line takes the line break with it. */
  start: number;
  end: number;
  written: string;
  alone: boolean;
  /** The project file that it names, if there is one. */
  path?: string;
}

const MAY_BE_A_PATH = /(?<!\S)@((?:\\ |[\w./-])*[\w/])/g;

/** Paths start beside the importing file. Words that are surely no file are left out. */
export function importsOf(tree: Tree, importer: string, body: string): Import[] {
  const resolve = (written: string): string | undefined => {
    const path = posix.join(posix.dirname(importer), unescapePath(written));
    return !written.startsWith("/") && !path.startsWith("../") && tree.has(path) ? path : undefined;
  };
  const mayImport = (written: string): boolean => /^\.|\.[a-z]{1,8}$/i.test(written) || resolve(written) !== undefined;
  if (![...body.matchAll(MAY_BE_A_PATH)].some(([, written = ""]) => mayImport(written))) return [];
  // Parsing Markdown is the slow part, so only the blocks that may import are parsed.
  const marks = blockStarts(body).flatMap((start, at, starts) => {
    const block = body.slice(start, starts[at + 1]);
    const isWorth = [...block.matchAll(MAY_BE_A_PATH)].some(([, written = ""]) => mayImport(written));
    return (isWorth ? findMarks(block, true) : []).map((mark) => ({
      ...mark,
      start: start + mark.start,
      end: start + mark.end,
    }));
  });
  return marks.flatMap((mark): Import[] => {
    if (mark.type !== "word" || mark.place === "inert" || !mayImport(mark.word.slice(1))) return [];
    const written = mark.word.slice(1);
    return [{ start: mark.start, end: mark.end, written, alone: mark.place === "line", path: resolve(written) }];
  });
}
