/** Starts git, and tells "there is no repository" from "git gave no answer". Callers use the queries in `git.ts`. */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { error, Refusal } from "../ir/diagnostic.ts";
import { shellWord } from "../syntax/quoting.ts";
import { wholeFile } from "../syntax/text.ts";
import { errorCode } from "./paths.ts";
import { statOf } from "./read.ts";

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

/** Gives nothing if git fails. Only for an answer whose absence can do no harm, such as a hint. */
export function ifGitWorks<T>(query: () => T): T | undefined {
  const answer = tryGit(query);
  return answer instanceof GitFailure ? undefined : answer;
}

/** Some sandboxes leave an empty `.git` folder, which is no repository. A damaged one still has one of these. */
function hasRepository(folder: string): boolean {
  const found = statOf(folder, ".git");
  if (!found?.isDirectory()) return found?.isFile() === true;
  return ["HEAD", "objects", "index"].some((name) => existsSync(join(folder, ".git", name)));
}

/** The top folder of the repository that `folder` lies in. It starts no process, so it works without git. */
export function repositoryOf(folder: string): string | undefined {
  if (hasRepository(folder)) return folder;
  const parent = dirname(folder);
  const isCeiling = process.env.GIT_CEILING_DIRECTORIES?.split(delimiter).includes(parent);
  return parent === folder || isCeiling ? undefined : repositoryOf(parent);
}

/** Git's own words only choose the advice. */
function adviceFor(printed: string, top: string): string {
  if (printed.includes("safe.directory"))
    return `If you trust this repository, run \`git config --global --add safe.directory ${shellWord(top)}\`.`;
  if (/\bindex\b/.test(printed))
    return "Rebuild git's index: delete the file that `git rev-parse --git-path index` names, then run `git reset`.";
  if (statOf(top, ".git")?.isFile())
    return "The `.git` file may name a folder that has moved. Run `git worktree repair` in the main checkout, or correct the file.";
  return "Run `git status`, and fix the problem that it reports.";
}

export interface GitQuery {
  /** What the query finds out, to follow "agf needs git to tell". */
  question: string;
  args: readonly string[];
  input?: string;
  /** Whether exit status 1 is an answer, which means "none". */
  mayFindNone?: boolean;
}

/** What git printed, or nothing if `root` is in no repository. Throws a `GitFailure` if git gives no answer. */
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
