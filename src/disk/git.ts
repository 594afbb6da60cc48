/**
 * Every question that agf asks git about a project. None changes the repository. Outside a repository each query gives
 * undefined or an empty result. Inside one, it throws a `GitFailure` if git is absent or fails. A repository with no
 * commit yet is no failure.
 */
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { isAbsolute, join, posix, resolve } from "node:path";
import { error, Refusal } from "../ir/diagnostic.ts";
import { unique } from "../syntax/data.ts";
import { shellWord } from "../syntax/quoting.ts";
import { wholeFile } from "../syntax/text.ts";
import { errorCode } from "./paths.ts";
import { type FileBytes, onFile, refuseFile, statOf } from "./read.ts";
import { firstPossiblyTracked, isBelowGitRoot, matchedByIgnoreFiles, mayBeSparse, repositoryOf } from "./repository.ts";

/** There is a repository, but git is absent or failed. Nothing may be deleted, widened or exposed after this. */
export class GitFailure extends Refusal {
  constructor(
    /** What git printed, or why it did not start. */
    readonly reason: string,
    /** What agf needed to know, such as "whether this file is tracked". */
    question: string,
    help: string,
    path = "",
  ) {
    super(error("AGF060", wholeFile(path), `agf needs git to tell ${question}, but ${reason}`, help));
  }

  /** The same failure, in the words of a caller that knows better what was at stake. */
  about(question: string, path = ""): GitFailure {
    return new GitFailure(this.reason, question, this.diagnostic.help, path);
  }
}

/** The result of `query`, or the failure. */
export function tryGit<T>(query: () => T): T | GitFailure {
  try {
    return query();
  } catch (thrown) {
    if (thrown instanceof GitFailure) return thrown;
    throw thrown;
  }
}

/** Returns undefined if git fails. Use it only for an answer whose absence can do no harm, such as a hint. */
export function ifGitWorks<T>(query: () => T): T | undefined {
  const answer = tryGit(query);
  return answer instanceof GitFailure ? undefined : answer;
}

/** What git printed chooses the advice, and nothing else. */
function adviceFor(printed: string, top: string): string {
  if (printed.includes("safe.directory"))
    return `If you trust this repository, run \`git config --global --add safe.directory ${shellWord(top)}\`.`;
  if (/\bindex\b/.test(printed))
    return "Rebuild git's index: delete the file that `git rev-parse --git-path index` names, then run `git reset`.";
  if (statOf(top, ".git")?.isFile())
    return "The `.git` file may name a folder that has moved. Run `git worktree repair` in the main checkout, or correct the file.";
  return "Run `git status`, and fix the problem that it reports.";
}

interface GitQuery {
  /** What the query finds out, to follow "agf needs git to tell". */
  question: string;
  args: readonly string[];
  input?: string;
  /** Whether exit status 1 is an answer, which means "none". */
  mayFindNone?: boolean;
}

/** What git printed, or undefined if `root` is in no repository. Throws a `GitFailure` if git gives no answer. */
export function askGit(root: string, { question, args, input, mayFindNone }: GitQuery): Buffer | undefined {
  const top = repositoryOf(root);
  if (!top) return undefined;
  // A repository's own config may name a file-system monitor, which git would start.
  const options = ["--no-optional-locks", "-c", "core.fsmonitor=false"];
  const run = spawnSync("git", [...options, ...args], { cwd: root, input, maxBuffer: 1 << 30 });
  // Git may end before it has read its input, and its own reason then says more.
  const code = errorCode(run.error);
  if (code && code !== "EPIPE") {
    const reason = code === "ENOENT" ? "git is not on PATH" : `git could not be run (${code})`;
    throw new GitFailure(reason, question, "Install git, or add its folder to PATH.");
  }
  if (run.status === 0 || (mayFindNone && run.status === 1)) return run.stdout;
  const printed = run.stderr.toString();
  const lines = printed.split(/\r?\n/).filter((line) => line.trim());
  const fatal = lines.find((line) => line.startsWith("fatal: "))?.slice("fatal: ".length);
  const said = fatal ?? lines[0] ?? `it ended with ${run.signal ?? `exit status ${run.status}`}`;
  throw new GitFailure(`git failed: ${said}`, question, adviceFor(printed, top));
}

/** The fields of an answer to a query with `-z`. */
function fields(root: string, query: GitQuery): string[] {
  return askGit(root, query)?.toString().split("\0").slice(0, -1) ?? [];
}

function lines(root: string, query: GitQuery): string[] {
  return askGit(root, query)?.toString().split("\n").slice(0, -1) ?? [];
}

/** The folders of a repository. All but `prefix` are absolute. */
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

/**
 * The files that git tracks or would add, and that have one of these names or lie in a folder that has. New files in
 * the root's hidden folders may be left out, since the tools' folders take most of the time to search.
 */
export function pathsNamed(root: string, names: readonly string[]): string[] | undefined {
  const patterns = names.flatMap((name) => [`:(glob)**/${name}`, `:(glob)**/${name}/**`]);
  // The pattern starts at git's root, so below that it could match a folder that holds the whole project.
  const skipped = isBelowGitRoot(root) ? [] : ["--exclude=/.*/"];
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", ...skipped, "--", ...patterns];
  return askGit(root, { question: "which packages the project has", args })?.toString().split("\0");
}

/** The files that git would add and does not track yet; with `paths`, only those at or below one of them. */
export function untrackedFiles(root: string, paths: readonly string[] = []): GitVersions {
  const args = ["--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--", ...paths];
  return new Map(fields(root, { question: "which files are new", args }).map((path) => [path, null]));
}

/** Git's version of each file that differs on the disk, by path. It is null for a file that git does not have. */
export type GitVersions = Map<string, FileBytes | null>;

/**
 * `entry` finds the mode, the id and the path of each regular file in `listing`. An absent one has the mode `000000`.
 */
function versionsIn(root: string, listing: Buffer | undefined, entry: RegExp): GitVersions {
  const entries = [...(listing?.toString() ?? "").matchAll(entry)];
  const ids = entries.map(([, , id = ""]) => id);
  const blobs = blobsOf(root, ids);
  return new Map(
    entries.map(([, mode, , path = ""], index) => {
      const content = blobs[index];
      if (!content && mode !== "000000")
        throw refuseFile("AGF026", path, "git cannot read its copy of this file", "Run `git status`.");
      return [path, content ? { content, executable: mode === "100755" } : null];
    }),
  );
}

/** The index's version of each tracked file that differs on the disk. */
export function changedSinceIndex(root: string): GitVersions {
  const listing = askGit(root, { question: "what is staged", args: ["ls-files", "-z", "--modified", "--stage"] });
  return versionsIn(root, listing, /(?<=^|\0)(100\d+) (\w+) 0\t([^\0]+)/g);
}

/** A tree's version of each tracked file that may differ on the disk and is Markdown or lies at one of `paths`. */
export function changedSinceTree(root: string, tree: string, paths: readonly string[]): GitVersions {
  const args = ["diff-index", "-z", "--relative", tree, "--", ...paths.map((path) => `:(literal)${path}`), "*.md"];
  const listing = askGit(root, { question: "what changed since an earlier commit", args });
  return versionsIn(root, listing, /(?<=^|\0):(100\d+|0+) \d+ (\w+) \w+ [ADMT]\0([^\0]+)/g);
}

/**
 * What must replace the disk's files so that they are as the index has them. Returns undefined outside a repository.
 */
export function unstagedFiles(root: string): GitVersions | undefined {
  return repositoryOf(root) ? new Map([...untrackedFiles(root), ...changedSinceIndex(root)]) : undefined;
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

/** The bytes of each object, named as for `git cat-file`; undefined for one that git does not have. */
export function blobsOf(root: string, names: readonly string[]): (Buffer | undefined)[] {
  const input = names.map((name) => `${name}\n`).join("");
  const answer =
    input && askGit(root, { question: "which version of a file it has", args: ["cat-file", "--batch"], input });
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

/** What git calls the other side while a merge, a rebase, a cherry-pick or a revert is unfinished. */
export const OTHER_SIDES = ["MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"];

/** The latest commits that changed `path`, newest first: on any branch, in a stash, or replaced by a rebase. */
export function commitsAnywhere(root: string, path: string, limit: number): string[] {
  const args = ["--literal-pathspecs", "rev-list", "--ignore-missing", `-${limit}`, "--date-order", "--all"];
  return lines(root, { question: "the history of a file", args: [...args, "--reflog", ...OTHER_SIDES, "--", path] });
}

export function mergeBases(root: string, first: string, second: string): string[] {
  const args = ["merge-base", "--all", first, second];
  return lines(root, { question: "where two branches diverged", args, mayFindNone: true });
}

/** How a conflict is resolved: by taking one side, or both. */
export type Resolution = "ours" | "theirs" | "union";

/** Git's three-way merge of these texts. */
export function mergeTexts(
  root: string,
  texts: Record<"ours" | "base" | "theirs", string>,
  resolution: Resolution,
): string | undefined {
  const folder = mkdtempSync(join(tmpdir(), "agf-merge-"));
  try {
    for (const [name, text] of Object.entries(texts)) writeFileSync(join(folder, name), text);
    const files = ["ours", "base", "theirs"].map((name) => join(folder, name));
    const args = ["merge-file", "--stdout", `--${resolution}`, ...files];
    return askGit(root, { question: "how it merges a file", args })?.toString();
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The files that a sparse checkout leaves out, as paths from `root`. The user may have made one of them again. */
export function skippedBySparseCheckout(root: string): string[] {
  const top = repositoryOf(root);
  if (!top || !mayBeSparse(top)) return [];
  const question = "which files this sparse checkout leaves out";
  const listing = askGit(root, { question, args: ["ls-files", "-z", "-t", "--", ":/"] })?.toString() ?? "";
  return listing.match(/(?<=(?:^|\0)S )[^\0]+/g) ?? [];
}

export interface IndexEntry {
  path: string;
  mode: string;
  id: string;
  /** Whether git does not compare it with the disk. */
  isSkipped: boolean;
}

/** The entries of the index at or below `root`, other than those with a merge conflict. */
export function indexEntries(root: string): IndexEntry[] {
  const listing = askGit(root, { question: "what is in its index", args: ["ls-files", "-z", "-t", "--stage"] });
  return Array.from(
    String(listing ?? "").matchAll(/(?<=^|\0)(.) (\d+) (\w+) 0\t([^\0]+)/g),
    ([, tag, mode = "", id = "", path = ""]) => ({ path, mode, id, isSkipped: tag === "S" }),
  );
}

/** Whether git tracks a link anywhere in the repository. */
export function tracksAnyLink(root: string): boolean {
  const listing = askGit(root, { question: "which files are links", args: ["ls-files", "-z", "--stage", "--", ":/"] });
  return listing !== undefined && (listing.indexOf("120000 ") === 0 || listing.includes("\u0000120000 "));
}

function isGitlink(top: string, path: string): boolean {
  const args = ["--literal-pathspecs", "ls-files", "--stage", "--", path];
  return askGit(top, { question: "whether a folder is a submodule", args })?.toString().startsWith("160000 ") ?? false;
}

/** For one of the `unfilledModuleFolders`. If it has files, they may be a copy that replaced the submodule. */
export function isUninitializedSubmodule(root: string, folder: string): boolean {
  return onFile(folder, () => readdirSync(resolve(root, folder))).length === 0 || isGitlink(root, folder);
}
