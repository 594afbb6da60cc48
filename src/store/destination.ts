/** The folder that a run may change: a project, or the home folder. */
import { dirname, join, resolve, sep } from "node:path";
import { isConfined, realPathOf } from "../disk/paths.ts";
import { onFile, refuseFile } from "../disk/read.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";

/** Where a run may write, and where it keeps its records. Every path here is real and absolute. */
export interface Destination {
  root: string;
  /** The folder of the manifest, the state file and the history. */
  records: string;
  /** Allows the paths that the user named outside the root or inside `.git`. */
  alsoWritable?: (realPath: string) => boolean;
}

/** `resolve` is slow enough to show in a large compile, and a plain relative path does not need it. */
export function absoluteIn({ root }: Destination, path: string): string {
  const isPlain = sep === "/" && root !== "/" && !/(?:^|\/)\.{0,2}(?:\/|$)/.test(path);
  return isPlain ? `${root}/${path}` : resolve(root, path);
}

/** `dirname`, for an absolute path that is already normal. It too is slow enough to show. */
export function parentOf(absolute: string): string {
  return sep === "/" ? absolute.slice(0, absolute.lastIndexOf("/") || 1) : dirname(absolute);
}

export function mayWrite({ root, alsoWritable }: Destination, realPath: string): boolean {
  return isConfined(root, realPath) || alsoWritable?.(realPath) === true;
}

/** The destination of a project. `named` lists the files beyond it that this run may write, such as a git hook. */
export function projectDestination(root: string, named: readonly string[] = []): Destination {
  const records = onFile(SOURCE_FOLDER, () => realPathOf(join(root, SOURCE_FOLDER)));
  if (!isConfined(root, records)) {
    const message = "this leads out of the project or into `.git`, so agf will not keep its records there";
    throw refuseFile("AGF024", SOURCE_FOLDER, message, "Replace the link with a folder.");
  }
  const allowed = named.map((path) => realPathOf(resolve(root, path)));
  return { root, records, alsoWritable: (path) => allowed.includes(path) };
}
