/** Which files a git command reads or changes. A command for the whole tree, such as `git pull`, names none. */
import { type FileUse, filesOfProgram, parseArguments } from "./programs.ts";
import { withoutLeadingOptions } from "./subcommands.ts";

function filesOfVerb(verb: string, args: string[]): FileUse {
  const { operands, has } = parseArguments(args, /^(?:checkout|restore|stash|clean|grep)$/.test(verb) ? "bBems" : "");
  const afterDashes = args.includes("--") ? args.slice(args.indexOf("--") + 1) : undefined;
  // In `HEAD:.env`, the path follows the commit.
  const paths = operands.map((word) => word.replace(/^[^:]*:/, ""));
  switch (verb) {
    case "rm":
    case "mv":
      return has(/^(?:--cached|--dry-run|-n)$/) ? {} : filesOfProgram(verb, args);
    case "restore":
      return has(/^(?:--staged|-S)$/) && !has(/^(?:--worktree|-W)$/) ? {} : { resets: operands };
    case "checkout":
      return has(/^-[bB]|^--orphan/) ? {} : { resets: afterDashes ?? operands };
    case "stash":
      return { resets: afterDashes ?? (operands[0] === "push" ? operands.slice(1) : []) };
    case "clean":
      return has(/^-\w*n|^--dry-run$/) ? {} : { writes: operands };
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
