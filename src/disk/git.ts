/** Read-only git queries. */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { unique } from "../syntax/data.ts";
import { matchedByIgnoreFiles } from "./ignore-files.ts";

function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}

export function isBelowGitRoot(root: string): boolean {
  return (repositoryOf(root) ?? root) !== root;
}

function runGit(root: string, args: string[], input?: string): { status: number | null; stdout: Buffer } {
  // A repository's own config may name a file-system monitor, which git would start.
  const options = ["--no-optional-locks", "-c", "core.fsmonitor=false"];
  return spawnSync("git", [...options, ...args], { cwd: root, input, maxBuffer: 1 << 30 });
}

function namesIn(listing: Buffer): string[] {
  return listing.toString().split("\0").slice(0, -1);
}

/** What git printed, or nothing if it failed, is absent, or `root` is in no repository. */
export function queryGit(root: string, args: string[], input?: string): Buffer | undefined {
  if (!repositoryOf(root)) return undefined;
  const { status, stdout } = runGit(root, args, input);
  return status === 0 ? stdout : undefined;
}

/** The paths that a query with `-z` printed. */
export function gitPaths(root: string, args: string[], input?: string): string[] | undefined {
  const listing = queryGit(root, args, input);
  return listing && namesIn(listing);
}

/** Those of `paths` that git tracks. A folder counts if a file in it does. */
export function trackedAmong(root: string, paths: readonly string[]): Set<string> {
  if (paths.length === 0) return new Set();
  // Git compares each file with each pattern, and a command line is short.
  const tops = unique(paths.map((path) => path.split("/")[0] ?? path));
  const query = ["--literal-pathspecs", "ls-files", "-z", "--recurse-submodules", "--"];
  const files = gitPaths(root, [...query, ...(tops.length > 100 ? [] : tops)]);
  const known = new Set<string>();
  for (const file of files ?? []) {
    for (let path = file; path !== "." && !known.has(path); path = posix.dirname(path)) known.add(path);
  }
  return new Set(paths.filter((path) => known.has(path.replace(/\/$/, ""))));
}

/** The bytes of each object, named as for `git cat-file`; nothing for one that git does not have. */
export function blobsOf(root: string, names: readonly string[]): (Buffer | undefined)[] {
  const asked = names.map((name) => `${name}\n`).join("");
  const answer = asked ? queryGit(root, ["cat-file", "--batch"], asked) : undefined;
  if (!answer) return [];
  let at = 0;
  return names.map(() => {
    const start = answer.indexOf("\n", at) + 1;
    const size = /^\w+ \w+ (\d+)\n$/.exec(answer.toString("utf8", at, start))?.[1];
    at = size ? start + Number(size) + 1 : start;
    return size ? answer.subarray(start, at - 1) : undefined;
  });
}

/** Those of `paths` that git ignores and does not track. No path may lead through a link. */
export function ignoredByGit(root: string, paths: readonly string[]): Set<string> {
  const top = paths.length > 0 && repositoryOf(root);
  if (!top) return new Set();
  const asked = paths.map((path) => `./${path}\0`).join("");
  // With its index, git would read all of that, and scan it for each path.
  const { status, stdout } = runGit(root, ["check-ignore", "-z", "--no-index", "--stdin"], asked);
  // 1 means that none is ignored. No answer must not let a secret through.
  if (status !== 0 && status !== 1) return new Set(matchedByIgnoreFiles(top, root, paths));
  const matched = namesIn(stdout).map((path) => path.slice("./".length));
  const tracked = trackedAmong(root, matched);
  return new Set(matched.filter((path) => !tracked.has(path)));
}
