/** Other ways to write one command: behind a package runner or `find`, or with options before its subcommand. */
import type { Command } from "../syntax/shell/commands.ts";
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
  /^(?:(?:npx|pnpx|bunx|uvx|watch) |(?:npm|pnpm|yarn|bundle) (?:exec|dlx)$|(?:uv|poetry|pipenv|pipx) run$|python3? -m$)/;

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

/** The words of each command that this one starts, beyond those that the shell parser finds. */
export function commandsBehind({ path, args }: Command): string[][] {
  const program = plainName(path);
  if (program === "find") return commandsOfFind(args);
  if (/^(?:start-process|saps|start)$/.test(program))
    return [args.filter((word) => !/^-[A-Z]|^\/\w$/.test(word)).flatMap((word) => word.split(" "))];
  const rest = withoutLeadingOptions(program, args);
  const start = RUNNER.exec(`${program} ${rest[0]}`)?.[0];
  if (!start) return [];
  const [first = "", ...others] = withoutLeadingOptions(program, rest.slice(start.endsWith(" ") ? 0 : 1));
  // In `npx vercel@latest`, the version is no part of the name.
  return [[first.replace(/(?<=.)@[^/]*$/, ""), ...others]];
}
