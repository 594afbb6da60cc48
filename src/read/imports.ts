/** Finds and follows the `@path` imports of native files, as the tools do. */

import { posix } from "node:path";
import type { Target } from "../emit/target.ts";
import { collect } from "../ir/diagnostic.ts";
import { atWords, isProseFile, mayHaveAtWords } from "../source/imports.ts";
import { findMarks } from "../source/marks.ts";
import type { Document } from "../syntax/document.ts";
import { plainDocument } from "../syntax/frontmatter.ts";
import { LIMITS } from "../syntax/limits.ts";
import { unescapePath } from "../syntax/quoting.ts";
import type { Span } from "../syntax/text.ts";
import { type Tree, textOf } from "./tree.ts";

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

/** What a tool gets by following the imports of one file. */
export interface FollowedImports {
  /** Each imported file, once, with the path of the file that imports it. */
  files: { document: Document; importer: string }[];
  /** The imports whose file does not exist or cannot be read. `path` may be outside the project. */
  missing: { at: Span; written: string; path: string }[];
  /** The imports that form a cycle or are too deep, with the chain of files that leads to them. */
  dropped: { at: Span; chain: string[]; isCycle: boolean }[];
}

/** How many imports deep a tool follows. */
export function importDepthOf(target: Target): number {
  return target.capabilities.kinds.instructions?.importDepth ?? LIMITS.importDepth;
}

/** Several tools follow the same imports, and many files import the same file. */
const caches = new WeakMap<Tree, { documents: Map<string, Document | undefined>; imports: Map<Document, Import[]> }>();

export function walkImports(tree: Tree, target: Target, start: Document): FollowedImports {
  const { documents, imports } = caches.get(tree) ?? {
    documents: new Map<string, Document | undefined>(),
    imports: new Map<Document, Import[]>(),
  };
  caches.set(tree, { documents, imports });
  const read = (path: string): Document | undefined => {
    if (!documents.has(path))
      documents.set(
        path,
        collect([], () => plainDocument(textOf(tree, path))),
      );
    return documents.get(path);
  };
  const followed: FollowedImports = { files: [], missing: [], dropped: [] };
  const seen = new Set([tree.real(start.file.path)]);
  // Breadth first, so that each file is reached by its shortest chain.
  const queue = [{ document: start, chain: [start.file.path] }];
  for (const { document, chain } of queue) {
    const { file, body, bodyStart } = document;
    const found = imports.get(document) ?? importsOf(tree, file.path, body);
    imports.set(document, found);
    for (const { start: offset, written, path } of found) {
      const at = { file, start: bodyStart + offset, end: bodyStart + offset + written.length + 1 };
      const next = path && read(path);
      if (!next) {
        if (!written.startsWith("/")) followed.missing.push({ at, written, path: pathOf(file.path, written) });
        continue;
      }
      const real = tree.real(path);
      const isCycle = chain.some((step) => tree.real(step) === real);
      if (isCycle || (!seen.has(real) && chain.length > importDepthOf(target))) {
        followed.dropped.push({ at, chain: [...chain, path], isCycle });
      } else if (!seen.has(real)) {
        seen.add(real);
        followed.files.push({ document: next, importer: file.path });
        queue.push({ document: next, chain: [...chain, path] });
      }
    }
  }
  return followed;
}
