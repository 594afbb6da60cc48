/** Other ways to write one command: behind a package runner or `find`, or with options before its subcommand. */
import { type Command, readScript } from "../syntax/shell/commands.ts";
import { plainName } from "../syntax/shell/dialects.ts";

/** The programs that take options before their subcommand, each with the options whose value is the next word. */
const LEADING_OPTIONS: [programs: RegExp, valued: RegExp][] = [
  [/^git$/, /^(?:-[Cc]|--(?:git-dir|work-tree|namespace|config-env))$/],
  [/^(?:npm|npx)$/, /^(?:-[Cpw]|--(?:prefix|workspace|registry|loglevel|userconfig|otp|package))$/],
  [/^(?:pnpm|pnpx|yarn|bunx?)$/, /^(?:-[CF]|--(?:dir|filter|cwd|registry|package))$/],
  [/^(?:docker|podman)$/, /^(?:-[Hcl]|--(?:host|context|config|log-level))$/],
  [/^(?:kubectl|helm|oc)$/, /^(?:-[ns]|--(?:namespace|context|kube-context|kubeconfig|cluster|server))$/],
  [/^(?:aws|gcloud|az)$/, /^--(?:profile|region|output|endpoint-url|project|account)$/],
  [/^(?:uvx?|poetry|pip3?|pipx|pipenv)$/, /^(?:-[Cp]|--(?:directory|project|python|with|from|package|group|extra))$/],
  [/^(?:gh|cargo|go|make|terraform|tofu|systemctl|bundle|watch)$/, /^(?:-[CRZfn]|--(?:repo|config|color))$/],
];

/** For `git -C . push origin`, this gives `push origin`. */
export function withoutLeadingOptions(program: string, args: string[]): string[] {
  const valued = LEADING_OPTIONS.find(([programs]) => programs.test(program))?.[1];
  let at = 0;
  while (valued && /^[-+]/.test(args[at] ?? "")) at += valued.test(args[at] ?? "") ? 2 : 1;
  return args.slice(at);
}

/** The words with which a runner starts the command that follows. */
const RUNNER =
  /^(?:(?:npx|pnpx|bunx|uvx|watch|corepack) |(?:npm|pnpm|yarn|bundle) (?:exec|dlx)$|(?:uv|poetry|pipenv|pipx) run$|python3? -m$)/;

/** The commands that `find` runs. `{}` stays as it is. */
function commandsOfFind(args: string[]): string[][] {
  const commands: string[][] = [];
  let open: string[] | undefined;
  for (const word of args) {
    if (open && /^[;+]$/.test(word)) open = undefined;
    else if (open) open.push(word);
    else if (/^-(?:exec|ok)(?:dir)?$/.test(word)) {
      open = [];
      commands.push(open);
    }
  }
  return commands;
}

/** Programs that set variables, and then start the command that follows their `--`. */
const SETS_VARIABLES = /^(?:mise|dotenvx?|doppler|op|infisical|aws-vault)$/;

/** The commands that git runs for each submodule or commit. Git gives each to a shell. */
function commandsOfGit([verb, ...args]: string[]): string[][] {
  const each = args.slice(args.indexOf("foreach") + 1).filter((word) => word !== "--recursive");
  const lines =
    verb === "submodule" && args.includes("foreach")
      ? [each.join(" ")]
      : args.filter((_, at) => verb === "rebase" && /^(?:-x|--exec)$/.test(args[at - 1] ?? ""));
  return lines.flatMap((line) => readScript(line).commands.map((command) => [command.path, ...command.args]));
}

/** The words of each command that this one starts, beyond those that the shell parser finds. */
export function commandsBehind({ path, args }: Command): string[][] {
  const program = plainName(path);
  if (program === "find") return commandsOfFind(args);
  if (/^(?:start-process|saps|start)$/.test(program))
    return [args.filter((word) => !/^-[A-Z]|^\/\w$/.test(word)).flatMap((word) => word.split(" "))];
  if (SETS_VARIABLES.test(program)) return args.includes("--") ? [args.slice(args.indexOf("--") + 1)] : [];
  if (program === "direnv") return args[0] === "exec" ? [args.slice(2)] : [];
  if (program === "cross-env") return [args.slice(args.findIndex((word) => !word.includes("=")))];
  const rest = withoutLeadingOptions(program, args);
  if (program === "git") return commandsOfGit(rest);
  const start = RUNNER.exec(`${program} ${rest[0]}`)?.[0];
  if (!start) return [];
  const [first = "", ...others] = withoutLeadingOptions(program, rest.slice(start.endsWith(" ") ? 0 : 1));
  // In `npx vercel@latest`, the version is no part of the name.
  return [[first.replace(/(?<=.)@[^/]*$/, ""), ...others]];
}
