/** The file operations of a transaction. Each leaves a path whole: new content is made aside, then renamed. */
import {
  chmodSync,
  cpSync,
  mkdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { sep } from "node:path";
import { errorCode, isMissing } from "../disk/paths.ts";
import type { Content } from "./content.ts";
import { historyPath } from "./history.ts";
import type { Place } from "./place.ts";

/** The two places where a step's new content can wait. */
export interface Temporary {
  /** In the history folder, which git ignores. A killed run then leaves no private text where git would add it. */
  hidden: string;
  /** Beside its path, for a path on another file system. */
  beside: string;
}

export function temporaryFor(place: Place, absolute: string, runId: string, step: number): Temporary {
  const name = `.agf-${runId}-${step}.tmp`;
  return { hidden: historyPath(place, name), beside: absolute.slice(0, absolute.lastIndexOf(sep) + 1) + name };
}

/** A rename cannot leave its file system, so there the content is first copied. */
export function moveIntoPlace({ hidden, beside }: Temporary, absolute: string): void {
  try {
    renameSync(hidden, absolute);
  } catch (thrown) {
    if (errorCode(thrown) !== "EXDEV") throw thrown;
    cpSync(hidden, beside, { recursive: true, verbatimSymlinks: true });
    renameSync(beside, absolute);
    rmSync(hidden, { recursive: true });
  }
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
