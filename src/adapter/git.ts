/**
 * Which files a git command reads or changes. A command for the whole tree, such as `git reset --hard`, changes the
 * files whose uncommitted work it removes. One that only brings in commits, such as `git pull`, changes none.
 */
import { resolve } from "node:path";
import { gitRoot } from "./paths.ts";
import { type Arguments, type FileUse, filesOfProgram, parseArguments } from "./programs.ts";
import { childProcess, MAX_OUTPUT } from "./script.ts";
import { withoutLeadingOptions } from "./subcommands.ts";

const FORCE = /^(?:-f|--force|--discard-changes)$/;
const UNCOMMITTED = ["status", "--porcelain", "--no-renames"];
const EDITED = [...UNCOMMITTED, "--untracked-files=no"];
const GIT_SECONDS = 10;

/** The files that one of the commands under `listedBy` prints. There are none outside a repository. */
export function filesListedBy([verb = "", ...rest]: string[], cwd: string): string[] {
  const root = gitRoot(cwd);
  if (!root) return [];
  // A check must not change the index, or start a program that git's config names.
  const args = ["--no-optional-locks", "-c", "core.fsmonitor=false", verb, "-z", ...rest];
  const options = { cwd, timeout: GIT_SECONDS * 1000, maxBuffer: MAX_OUTPUT, windowsHide: true };
  const lines = String(childProcess().spawnSync("git", args, options).stdout ?? "").split("\0");
  return lines.filter(Boolean).map((line) => (verb === "status" ? resolve(root, line.slice(3)) : resolve(cwd, line)));
}

function filesOfClean({ operands, values, has }: Arguments): FileUse {
  if (has(/^-[dfiqxX]*n|^--dry-run$/)) return {};
  const ignored = has(/^-[dfiq]*x/) ? [] : ["--exclude-standard", ...(has(/^-[dfiq]*X/) ? ["--ignored"] : [])];
  const excluded = values(/^(?:e|--exclude)$/).map((pattern) => `--exclude=${pattern}`);
  return {
    writes: operands,
    listedBy: ["ls-files", "--others", "--directory", ...ignored, ...excluded, "--", ...operands],
  };
}

function filesOfStash({ operands, has }: Arguments, afterDashes: string[] | undefined): FileUse {
  const [action = "push", ...rest] = operands.slice(0, operands.length - (afterDashes?.length ?? 0));
  if (action !== "push" && action !== "save") return {};
  const paths = afterDashes ?? (action === "push" ? rest : []);
  if (paths.length > 0) return { resets: paths };
  if (has(/^-[kqu]*a|^--all$/)) return { listedBy: [...UNCOMMITTED, "--ignored"] };
  return { listedBy: has(/^-[kq]*u|^--include-untracked$/) ? UNCOMMITTED : EDITED };
}

/** For the paths that git sets back. A rule such as `*.lock` names no file in `.`, so git is asked for those. */
function resetsOf(paths: string[]): FileUse {
  const wide = paths.filter((path) => /^(?:\.\/?|:\/)$|\*/.test(path));
  return { resets: paths, listedBy: wide.length > 0 ? [...EDITED, "--", ...wide] : undefined };
}

function filesOfVerb(verb: string, args: string[]): FileUse {
  const parsed = parseArguments(args, /^(?:checkout|restore|stash|clean|grep)$/.test(verb) ? "bBems" : "");
  const { operands, has } = parsed;
  const afterDashes = args.includes("--") ? args.slice(args.indexOf("--") + 1) : undefined;
  // In `HEAD:.env`, the path follows the commit.
  const paths = operands.map((word) => word.replace(/^[^:]*:/, ""));
  switch (verb) {
    case "rm":
    case "mv":
      return has(/^(?:--cached|--dry-run|-n)$/) ? {} : filesOfProgram(verb, args);
    case "restore":
      return has(/^(?:--staged|-S)$/) && !has(/^(?:--worktree|-W)$/) ? {} : resetsOf(operands);
    case "checkout":
      if (has(FORCE) && !afterDashes && operands.length < 2) return { resets: operands, listedBy: EDITED };
      return has(/^-[bB]|^--orphan/) ? {} : resetsOf(afterDashes ?? operands);
    case "switch":
      return has(FORCE) ? { listedBy: EDITED } : {};
    case "reset":
      return has(/^--hard$/) ? { listedBy: EDITED } : {};
    case "stash":
      return filesOfStash(parsed, afterDashes);
    case "clean":
      return filesOfClean(parsed);
    case "apply":
    case "am":
      return has(/^--(?:check|stat|numstat|cached)$/) ? {} : { patches: operands };
    case "grep":
      return { searches: afterDashes ?? operands.slice(has(/^-e/) ? 0 : 1) };
    case "log":
      return has(/^(?:-p|--patch)$/) ? { searches: paths } : {};
    case "diff":
    case "show":
    case "blame":
    case "cat-file":
      return has(/^--(?:stat|name-only|name-status|quiet)$/) ? {} : { searches: paths };
    default:
      return {};
  }
}

export function filesOfGit(args: string[]): FileUse {
  const [verb = "", ...rest] = withoutLeadingOptions("git", args);
  const options = args.slice(0, args.length - rest.length - 1);
  const folders = options.filter((_, at) => options[at - 1] === "-C");
  const folder = folders
    .slice(
      Math.max(
        0,
        folders.findLastIndex((path) => path.startsWith("/")),
      ),
    )
    .join("/");
  return { ...filesOfVerb(verb, rest), folder: folder || undefined };
}
