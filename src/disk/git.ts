/**
 * Read-only git queries. Outside a repository each gives nothing, or an empty result. Inside one, each throws a
 * `GitFailure` if git is absent or fails. A repository with no commit yet is no failure.
 */
import { isAbsolute, posix, resolve } from "node:path";
import { unique } from "../syntax/data.ts";
import { askGit, GitFailure, type GitQuery, ifGitWorks, repositoryOf, tryGit } from "./git-process.ts";
import { firstPossiblyTracked, matchedByIgnoreFiles } from "./without-git.ts";

export { GitFailure, ifGitWorks, repositoryOf, tryGit };

export function isBelowGitRoot(root: string): boolean {
  return (repositoryOf(root) ?? root) !== root;
}

/** The fields of an answer to a query with `-z`. */
function fields(root: string, query: GitQuery): string[] {
  return askGit(root, query)?.toString().split("\0").slice(0, -1) ?? [];
}

function lines(root: string, query: GitQuery): string[] {
  return askGit(root, query)?.toString().split("\n").slice(0, -1) ?? [];
}

/** The places of a repository. All but `prefix` are absolute. */
export interface GitFolders {
  top: string;
  /** The folder that was asked about, from the top, with a final slash unless it is the top. */
  prefix: string;
  /** This worktree's git folder. */
  own: string;
  /** The git folder that all worktrees share. */
  common: string;
  hooks: string;
}

export function gitFolders(root: string): GitFolders | undefined {
  const asked = ["--show-cdup", "--show-prefix", "--git-dir", "--git-common-dir", "--git-path", "hooks"];
  const answer = lines(root, { question: "where the repository is", args: ["rev-parse", ...asked] });
  if (answer.length === 0) return undefined;
  const at = (line: number): string => resolve(root, answer[line] ?? "");
  return { top: at(0), prefix: answer[1] ?? "", own: at(2), common: at(3), hooks: at(4) };
}

/** Those of `paths` that git tracks. A folder counts if a file in it does. */
export function trackedAmong(root: string, paths: readonly string[]): Set<string> {
  if (paths.length === 0) return new Set();
  // Git compares each file with each pattern, and a command line is short.
  const tops = unique(paths.map((path) => path.split("/")[0] ?? path));
  const args = ["--literal-pathspecs", "ls-files", "-z", "--recurse-submodules", "--"];
  if (tops.length <= 100) args.push(...tops);
  const known = new Set<string>();
  for (const file of fields(root, { question: "which files it tracks", args })) {
    for (let path = file; path !== "." && !known.has(path); path = posix.dirname(path)) known.add(path);
  }
  return new Set(paths.filter((path) => known.has(path.replace(/\/$/, ""))));
}

/** The files that git tracks although an ignore rule matches them. */
export function trackedAndIgnored(root: string): string[] {
  const args = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
  return unique(fields(root, { question: "which files it tracks", args }));
}

/** Every path that git tracks or would add, each followed by a NUL. It is one string, since there can be millions. */
export function trackedOrNew(root: string): string | undefined {
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  return askGit(root, { question: "which files belong to the project", args })?.toString();
}

/** The files that git would add and does not track yet; with `pathspecs`, only those that match one. */
export function untrackedFiles(root: string, pathspecs: readonly string[] = []): string[] {
  const args = ["ls-files", "-z", "--others", "--exclude-standard", "--", ...pathspecs];
  return fields(root, { question: "which files are new", args });
}

/** Git's version of a regular file. A file that git lacks has the mode `000000`. */
export interface GitEntry {
  path: string;
  mode: string;
  id: string;
}

function entriesIn(listing: Buffer | undefined, entry: RegExp): GitEntry[] {
  return [...(listing?.toString() ?? "").matchAll(entry)].map(([, mode = "", id = "", path = ""]) => ({
    path,
    mode,
    id,
  }));
}

/** The index's version of each tracked file that differs on the disk. */
export function changedSinceIndex(root: string): GitEntry[] {
  const listing = askGit(root, { question: "what is staged", args: ["ls-files", "-z", "--modified", "--stage"] });
  return entriesIn(listing, /(?<=^|\0)(100\d+) (\w+) 0\t([^\0]+)/g);
}

/** A tree's version of each tracked file that matches one of `pathspecs` and may differ on the disk. */
export function changedSinceTree(root: string, tree: string, pathspecs: readonly string[]): GitEntry[] {
  const args = ["diff-index", "-z", "--relative", tree, "--", ...pathspecs];
  const listing = askGit(root, { question: "what changed since an earlier commit", args });
  return entriesIn(listing, /(?<=^|\0):(100\d+|0+) \d+ (\w+) \w+ [ADMT]\0([^\0]+)/g);
}

export function hasUncommittedChanges(root: string, path: string): boolean {
  const args = ["--literal-pathspecs", "status", "--porcelain", "--", path];
  return lines(root, { question: "what is not committed", args }).length > 0;
}

/** The latest `limit` commits up to `tip` that changed one of `paths`, newest first. None if there is no such tip. */
export function latestCommits(root: string, tip: string, paths: readonly string[], limit: number): string[] {
  if (paths.length === 0) return [];
  const args = ["--literal-pathspecs", "rev-list", "--ignore-missing", `-${limit}`, "--topo-order", tip, "--stdin"];
  return lines(root, { question: "the history of a file", args, input: `--\n${paths.join("\n")}\n` });
}

export function parentsOf(root: string, commit: string): string[] {
  return lines(root, { question: "the parents of a commit", args: ["rev-parse", `${commit}^@`] });
}

/** The bytes of each object, named as for `git cat-file`; nothing for one that git does not have. */
export function blobsOf(root: string, names: readonly string[]): (Buffer | undefined)[] {
  const input = names.map((name) => `${name}\n`).join("");
  const answer = input && askGit(root, { question: "what it holds of a file", args: ["cat-file", "--batch"], input });
  if (!answer) return [];
  let at = 0;
  return names.map(() => {
    const start = answer.indexOf("\n", at) + 1;
    const size = /^\w+ \w+ (\d+)\n$/.exec(answer.toString("utf8", at, start))?.[1];
    at = size ? start + Number(size) + 1 : start;
    return size ? answer.subarray(start, at - 1) : undefined;
  });
}

export interface IgnoreRule {
  pattern: string;
  /** False for a `!` line. */
  ignores: boolean;
  /** Whether a `.gitignore` of the repository has it, and not a file of this machine. */
  isShared: boolean;
}

/** The line that decides whether git ignores each of `paths`, were it untracked. No path may lead through a link. */
export function ignoreRulesOf(root: string, paths: readonly string[]): Map<string, IgnoreRule> {
  const rules = new Map<string, IgnoreRule>();
  if (paths.length === 0) return rules;
  const words = fields(root, {
    question: "which files it ignores",
    // With its index, git would read all of that, and scan it for each path.
    args: ["check-ignore", "-z", "--verbose", "--no-index", "--stdin"],
    input: paths.map((path) => `./${path}\0`).join(""),
    mayFindNone: true,
  });
  for (let at = 0; at < words.length; at += 4) {
    const [file = "", , pattern = "", path = ""] = words.slice(at, at + 4);
    const isShared = !isAbsolute(file) && posix.basename(file) === ".gitignore";
    rules.set(path.slice("./".length), { pattern, ignores: !pattern.startsWith("!"), isShared });
  }
  return rules;
}

/** Whether the repository around `folder` ignores all of it, so that it is no part of that repository. */
export function isIgnoredFolder(folder: string): boolean {
  const query = { question: "whether it ignores this folder", args: ["check-ignore", "."], mayFindNone: true };
  return lines(folder, query).length > 0;
}

function askIgnored(root: string, paths: readonly string[]): Set<string> {
  const matched = [...ignoreRulesOf(root, paths)].flatMap(([path, { ignores }]) => (ignores ? path : []));
  const tracked = trackedAmong(root, matched);
  return new Set(matched.filter((path) => !tracked.has(path)));
}

/**
 * Those of `paths` that git ignores and does not track. No path may lead through a link. If git fails, the ignore files
 * answer, unless git may track a path that they match.
 */
export function ignoredByGit(root: string, paths: readonly string[]): Set<string> {
  const answer = tryGit(() => askIgnored(root, paths));
  if (!(answer instanceof GitFailure)) return answer;
  const matched = matchedByIgnoreFiles(root, paths);
  const unknown = firstPossiblyTracked(root, matched);
  if (unknown === undefined) return new Set(matched);
  throw answer.about("whether this file is tracked, since an ignore rule matches it", unknown);
}

/** As `ignoredByGit`, where "ignored" is the safe answer: if git fails, each path that a rule matches counts. */
export function possiblyIgnored(root: string, paths: readonly string[]): Set<string> {
  return ifGitWorks(() => askIgnored(root, paths)) ?? new Set(matchedByIgnoreFiles(root, paths));
}
