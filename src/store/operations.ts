/** The file operations of a transaction. Each leaves a path whole: new content is made aside, then renamed. */
import { chmodSync, mkdirSync, rmdirSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs";
import { sep } from "node:path";
import { errorCode, isMissing } from "../disk/paths.ts";
import type { Content } from "./content.ts";

/** Beside its path, so that the rename stays on one file system. */
export function temporaryPath(absolute: string, runId: string, step: number): string {
  return `${absolute.slice(0, absolute.lastIndexOf(sep) + 1)}.agf-${runId}-${step}.tmp`;
}

export function create(path: string, content: Content, umask: number): void {
  if (content.type === "link") {
    symlinkSync(content.target, path);
    return;
  }
  if (content.type === "folder") mkdirSync(path, content.mode);
  else writeFileSync(path, content.bytes, { flag: "wx", mode: content.mode, flush: content.flush });
  if (content.mode & (umask | 0o7000)) chmodSync(path, content.mode);
}

/** `rmSync` does this too, but Node loads it on first use, which takes a millisecond. */
export function removeIfThere(file: string): void {
  try {
    unlinkSync(file);
  } catch (thrown) {
    if (!isMissing(thrown)) throw thrown;
  }
}

/** A folder in which something has appeared stays. */
export function discard(path: string, type: Content["type"]): void {
  try {
    if (type === "folder") rmdirSync(path);
    else unlinkSync(path);
  } catch (thrown) {
    if (errorCode(thrown) !== "ENOTEMPTY") throw thrown;
  }
}
