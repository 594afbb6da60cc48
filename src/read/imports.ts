/** The `@path` imports of a native file, for the tools that expand them. */

import { posix } from "node:path";
import { atWords, isProseFile, mayHaveAtWords } from "../source/imports.ts";
import { findMarks } from "../source/marks.ts";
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

/** Paths start in the folder of the importing file. Words that surely name no file are left out. */
export function importsOf(tree: Tree, importer: string, body: string): Import[] {
  const resolve = (written: string): string | undefined => {
    const path = pathOf(importer, written);
    return !written.startsWith("/") && !path.startsWith("../") && tree.has(path) ? path : undefined;
  };
  const mayImport = (written: string): boolean => /^\.|\.[a-z]{1,8}$/i.test(written) || resolve(written) !== undefined;
  const isWorthParsing = (text: string): boolean =>
    text.includes("@") && atWords(text).some(({ written }) => mayImport(written));
  const marks = isWorthParsing(body) ? findMarks(body, true, isWorthParsing) : [];
  return marks.flatMap((mark): Import[] => {
    if (mark.type !== "word" || mark.place === "inert" || !mayImport(mark.word.slice(1))) return [];
    const written = mark.word.slice(1);
    return [{ start: mark.start, end: mark.end, written, alone: mark.place === "line", path: resolve(written) }];
  });
}

/** The paths that a Markdown file imports, for a caller that has no tree. They need not exist. */
export function importedPaths(importer: string, body: string): string[] {
  const marks = isProseFile(importer) && mayHaveAtWords(body) ? findMarks(body, true) : [];
  return marks.flatMap((mark) =>
    mark.type === "word" && mark.place !== "inert" ? pathOf(importer, mark.word.slice(1)) : [],
  );
}

/** A path starts in the folder of the importing file. */
function pathOf(importer: string, written: string): string {
  return posix.join(posix.dirname(importer), unescapePath(written));
}
