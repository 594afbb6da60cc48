/** Reads the files of a project that may be hostile: no file outside it, none that blocks, and none over a limit. */

import { closeSync, constants, fstatSync, openSync, readSync, realpathSync, type Stats, statSync } from "node:fs";
import { resolve } from "node:path";
import { error, Refusal } from "../ir/diagnostic.ts";
import { inMib, LIMITS } from "../syntax/limits.ts";
import { tick } from "../syntax/progress.ts";
import { decodeText, restOfLine, type TextFile, wholeFile } from "../syntax/text.ts";
import { errorCode, isConfined, isMissing, projectPath, realPathOf } from "./paths.ts";
import { isExecutable, throughStandIns } from "./stand-ins.ts";

export interface FileBytes {
  content: Buffer;
  executable: boolean;
}

export function refuseFile(
  code: "AGF002" | "AGF024" | "AGF025" | "AGF026",
  path: string,
  message: string,
  help: string,
): Refusal {
  return new Refusal(error(code, wholeFile(path), message, help));
}

export function tooLarge(path: string, size: number, limit: number, help: string): Refusal {
  return refuseFile("AGF025", path, `this file has ${inMib(size)}, and the limit is ${inMib(limit)}`, help);
}

/** Runs a file operation, and turns its failure into a refusal that names `path`. */
export function onFile<T>(path: string, operation: () => T): T {
  tick(path);
  try {
    return operation();
  } catch (thrown) {
    const code = errorCode(thrown);
    if (thrown instanceof Refusal || !code) throw thrown;
    if (code === "ELOOP") throw refuseFile("AGF024", path, "this link points to itself", "Remove the link.");
    if (isMissing(thrown)) {
      throw refuseFile(
        "AGF002",
        path,
        "this file, or the file that it links to, does not exist",
        "Restore it, or remove the link.",
      );
    }
    throw refuseFile("AGF026", path, `this cannot be read (${code})`, "Check its owner and permissions.");
  }
}

/** The real path behind `path`, which must lie in one of `roots` (real paths; the first is the project). */
export function followInside(roots: readonly [string, ...string[]], path: string): string {
  const real = onFile(path, () => realpathSync.native(throughStandIns(resolve(roots[0], path))));
  if (roots.some((root) => isConfined(root, real))) return real;
  const help = "Replace the link with a copy of what it points to.";
  throw refuseFile("AGF024", path, "this leads out of the project or into `.git`, so agf will not read it", help);
}

/** A project path with its links resolved, as git knows it. The file need not exist, and may lie outside. */
export function realPathIn(root: string, path: string): string {
  const real = onFile(path, () => realPathOf(resolve(root, path)));
  return projectPath(root, real);
}

/** Reads a regular file whose real path has been checked. `path` is its name in messages. */
export function readBytes(realPath: string, path: string, limit: number): FileBytes {
  return onFile(path, () => {
    // Without O_NONBLOCK, opening a FIFO waits for a writer.
    const descriptor = openSync(realPath, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
    try {
      const stats = fstatSync(descriptor);
      if (!stats.isFile())
        throw refuseFile("AGF024", path, "this is not a regular file", "Remove it, or replace it with a file.");
      if (stats.size > limit)
        throw tooLarge(path, stats.size, limit, "Split it, or move it out of the folders that agf reads.");
      const content = Buffer.allocUnsafe(stats.size);
      // A read may come back short, and the file may have shrunk meanwhile.
      let filled = 0;
      for (let count = 1; count > 0 && filled < content.length; filled += count)
        count = readSync(descriptor, content, filled, content.length - filled, filled);
      return {
        content: filled < content.length ? content.subarray(0, filled) : content,
        executable: isExecutable(realPath, stats.mode, content),
      };
    } finally {
      closeSync(descriptor);
    }
  });
}

/** Whether a file's first bytes show that it is no text. UTF-16 has NULs too, but starts with a byte order mark. */
export function startsAsBinary(root: string, path: string): boolean {
  const start = Buffer.alloc(8192);
  const descriptor = onFile(path, () => openSync(followInside([root], path), constants.O_RDONLY));
  try {
    const read = start.subarray(0, readSync(descriptor, start));
    return read.includes(0) && ![0xfffe, 0xfeff].includes(start.readUInt16BE(0));
  } finally {
    closeSync(descriptor);
  }
}

export function toTextFile(path: string, bytes: Uint8Array): TextFile {
  let text: string | undefined;
  try {
    text = decodeText(bytes);
  } catch {
    text = undefined;
  }
  const hasBom = (bytes[0] ?? 0) >= 0xfe || (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf);
  if (text !== undefined && !text.includes("\0")) return hasBom ? { path, text, hasBom } : { path, text };
  const file = { path, text: Buffer.from(bytes).toString() };
  const at = restOfLine(file, Math.max(file.text.search(/[\ufffd\0]/), 0));
  throw new Refusal(error("AGF003", at, "this file is not UTF-8 text", "Save it again with the encoding UTF-8."));
}

/** Reads a text file of the project, through any link that stays inside it. */
export function readText(root: string, path: string, limit: number = LIMITS.specBytes): TextFile {
  return toTextFile(path, readBytes(followInside([root], path), path, limit).content);
}

/** What is at a path, with links followed. Returns undefined if it is absent or cannot be reached. */
export function statOf(root: string, path: string): Stats | undefined {
  try {
    return statSync(throughStandIns(resolve(root, path)), { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
