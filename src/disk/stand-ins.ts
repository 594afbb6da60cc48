/**
 * Makes a checkout without links or exec bits read like any other. With `core.symlinks` off, git writes a link as a
 * file that holds the link's target, and agf may replace that file with a copy. Both are stand-ins, and count as the
 * link. `checkout.ts` fills these tables from git's index. In an ordinary checkout they stay empty.
 */
import { closeSync, lstatSync, openSync, readFileSync, readlinkSync, readSync, type Stats } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";

export interface StandIn {
  target: string;
  /** Whether a copy has replaced the file that git wrote. */
  isCopy: boolean;
}

/** What git's index knows and the disk does not. All paths are absolute. */
export interface IndexFacts {
  links: ReadonlyMap<string, StandIn>;
  /** Returns undefined if the disk decides. */
  isExecutable(path: string, isSoOnDisk: boolean): boolean | undefined;
}

/** By the top folder of the repository. */
export const INDEX_FACTS = new Map<string, IndexFacts>();
export const MAX_LINKS = 40;

function holdsOnly(path: string, target: string): boolean {
  try {
    const stats = lstatSync(path);
    return stats.isFile() && stats.size === Buffer.byteLength(target) && readFileSync(path, "utf8") === target;
  } catch {
    return false;
  }
}

/** The target of the link that this path stands in for. The user may have put a real link or other content there. */
export function standInAt(path: string): string | undefined {
  for (const { links } of INDEX_FACTS.values()) {
    const link = links.get(path);
    if (link && (link.isCopy || holdsOnly(path, link.target))) return link.target;
  }
  return undefined;
}

/** An absolute path, with each stand-in on it replaced by its target. Real links stay. */
export function throughStandIns(path: string): string {
  if (INDEX_FACTS.size === 0) return path;
  let followed = 0;
  const follow = (at: string): string => {
    if (dirname(at) === at) return at;
    const own = join(follow(dirname(at)), basename(at));
    const target = standInAt(own);
    if (target === undefined) return own;
    if (++followed > MAX_LINKS) throw Object.assign(new Error(`too many links on ${path}`), { code: "ELOOP" });
    return follow(resolve(dirname(own), target));
  };
  return follow(path);
}

/** The target of a link or of a stand-in, with forward slashes. */
export function readLink(path: string): string {
  return standInAt(path) ?? readlinkSync(path).replaceAll(sep, "/");
}

/** `lstat`, for a path that may be a stand-in or lead through one. */
export function entryAt(path: string): Stats | "link" | undefined {
  const own = INDEX_FACTS.size === 0 ? path : join(throughStandIns(dirname(path)), basename(path));
  if (standInAt(own) !== undefined) return "link";
  const stats = lstatSync(own, { throwIfNoEntry: false });
  return stats?.isSymbolicLink() ? "link" : stats;
}

function firstBytes(path: string): Buffer {
  const [bytes, descriptor] = [Buffer.alloc(2), openSync(path, "r")];
  try {
    readSync(descriptor, bytes);
    return bytes;
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Whether a file has the exec bit. With `core.filemode` off, the index answers for a file that git tracks. Windows has
 * no such bit, so there any other file has it if it starts with `#!`, as in Git Bash.
 */
export function isExecutable(realPath: string, mode: number, content?: Buffer): boolean {
  const isSoOnDisk =
    process.platform === "win32"
      ? (content ?? firstBytes(realPath)).toString("latin1", 0, 2) === "#!"
      : (mode & 0o100) !== 0;
  for (const facts of INDEX_FACTS.values()) {
    const answer = facts.isExecutable(realPath, isSoOnDisk);
    if (answer !== undefined) return answer;
  }
  return isSoOnDisk;
}
