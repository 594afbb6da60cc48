/** Reads, hashes and compares what a path holds. */

import { hash } from "node:crypto";
import { closeSync, constants, openSync, readFileSync, readSync } from "node:fs";
import { type FileBytes, onFile, refuseFile, tooLarge } from "../disk/read.ts";
import { entryAt, readLink } from "../disk/stand-ins.ts";
import { LIMITS } from "../syntax/limits.ts";

export interface FileContent {
  type: "file";
  bytes: Buffer;
  /** The permission bits. */
  mode: number;
  /** `hashOf(bytes)`, if it is already known. */
  hash?: string;
  /** Whether it must be on the disk before it takes the place of the old file, so that a power cut cannot empty it. */
  flush?: boolean;
}

/** What one path holds. */
export type Content = FileContent | { type: "link"; target: string } | { type: "folder"; mode: number };

export function asBuffer(content: string | Uint8Array): Buffer {
  if (typeof content === "string") return Buffer.from(content);
  return Buffer.isBuffer(content) ? content : Buffer.from(content.buffer, content.byteOffset, content.length);
}

/** A file's content in the form in which the readers and the emitters take it. */
export function asFileBytes({ bytes, mode }: FileContent): FileBytes {
  return { content: bytes, executable: (mode & 0o100) !== 0 };
}

export const HASH_LENGTH = 16;
/** Large contents are often hashed twice. For small ones, a cache costs more than hashing again. */
const hashes = new WeakMap<Buffer, string>();
const LEAST_CACHED_BYTES = 16_384;

function digest(data: Buffer | string): string {
  return hash("sha256", data, "hex").slice(0, HASH_LENGTH);
}

/** The start of the SHA-256. In text, CRLF counts as LF, since git may check a file out with either. */
export function hashOf(content: Buffer | string): string {
  if (typeof content === "string") return digest(content.replaceAll("\r\n", "\n"));
  const isLarge = content.length > LEAST_CACHED_BYTES;
  const known = isLarge ? hashes.get(content) : undefined;
  if (known) return known;
  const hasCrlf = content.includes(13) && !content.includes(0);
  const result = digest(hasCrlf ? Buffer.from(content.toString("latin1").replaceAll("\r\n", "\n"), "latin1") : content);
  if (isLarge) hashes.set(content, result);
  return result;
}

/** Something else may have taken the file's place since it was looked at. */
const READ_IN_PLACE = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);
let scratch = Buffer.alloc(0);

/** Reads a file whose size is known. Most files hold what is `likely`, and those need no buffer of their own. */
function readSized(realPath: string, size: number, likely: Buffer | undefined): Buffer {
  const isLikely = likely?.length === size;
  if (isLikely && scratch.length <= size) scratch = Buffer.allocUnsafeSlow(Math.max(size + 1, 1 << 16));
  const buffer = isLikely ? scratch : Buffer.allocUnsafe(size + 1);
  const descriptor = openSync(realPath, READ_IN_PLACE);
  try {
    // One byte more shows a file that has grown.
    if (readSync(descriptor, buffer, 0, size + 1, 0) !== size) return readFileSync(descriptor);
    if (!isLikely) return buffer.subarray(0, size);
    return likely.compare(scratch, 0, size) === 0 ? likely : Buffer.from(scratch.subarray(0, size));
  } finally {
    closeSync(descriptor);
  }
}

/** What is at a real path, without following a link there. `path` is its name in messages, and `likely` a guess. */
export function contentAt(realPath: string, path: string, likely?: Buffer): Content | undefined {
  return onFile(path, () => {
    const stats = entryAt(realPath);
    if (!stats) return undefined;
    if (stats === "link") return { type: "link", target: readLink(realPath) };
    const mode = stats.mode & 0o7777;
    if (stats.isDirectory()) return { type: "folder", mode };
    if (!stats.isFile()) throw refuseFile("AGF024", path, "this is not a regular file", "Move or delete it.");
    if (stats.size > LIMITS.assetBytes) throw tooLarge(path, stats.size, LIMITS.assetBytes, "Move or delete it.");
    return { type: "file", bytes: readSized(realPath, stats.size, likely), mode };
  });
}

export function isSame(a: Content | undefined, b: Content | undefined): boolean {
  if (a?.type === "file" && b?.type === "file") return a.mode === b.mode && a.bytes.equals(b.bytes);
  if (a?.type === "link" && b?.type === "link") return a.target === b.target;
  return a?.type === b?.type;
}
