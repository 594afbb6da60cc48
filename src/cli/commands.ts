/** The list of commands, and their help texts. */
import { COMMAND_ALIASES } from "../compat/agnostic-ai-names.ts";
import { table } from "../report/terminal.ts";
import type { Command } from "./command.ts";

/** Every command, in the order of `agf --help`. Each is the module of that name in `commands/`. */
export const COMMAND_GROUPS: Record<string, string[]> = {
  Start: ["init", "adopt", "new", "add"],
  Build: ["compile", "undo", "eject", "packs", "plugin"],
  Check: ["validate", "lint", "audit", "doctor", "verify", "hook"],
  Inspect: ["status", "gaps", "list", "explain", "context", "targets"],
  "Set up": ["install-hook", "completion", "lsp"],
};

export const COMMAND_NAMES: string[] = Object.values(COMMAND_GROUPS).flat();

export const COMMON_OPTIONS: [flag: string, description: string][] = [
  ["--json", "Print one JSON object on stdout"],
  ["-v, --verbose", "Show full lists, and notes on unverified behaviour"],
  ["-q, --quiet", "Print only errors"],
  ["-h, --help", "Show this help"],
];

/** A command's code runs only when it is called, which keeps start-up short. */
export async function loadCommand(name: string): Promise<Command> {
  return ((await import(`./commands/${name}.ts`)) as { default: Command }).default;
}

function aliasOf(name: string): string | undefined {
  return Object.keys(COMMAND_ALIASES).find((alias) => COMMAND_ALIASES[alias] === name);
}

export async function overview(): Promise<string> {
  let text =
    "Write instructions, rules, skills and hooks once. agf generates each coding tool's files from this source.\n\nUsage: agf <command> [options]\n";
  for (const [title, names] of Object.entries(COMMAND_GROUPS)) {
    const rows = names.map(async (name) => [name.padEnd(12), (await loadCommand(name)).summary]);
    text += `\n${title}:\n${table(await Promise.all(rows), "  ")}`;
  }
  const examples = [
    ["agf init --demo && agf compile", "Try agf in an empty folder"],
    ["agf adopt", "Start from the files that your tools already use"],
    ["agf compile --help", "Show the options and examples of one command"],
  ];
  return `${text}\nExamples:\n${table(examples, "  ")}`;
}

export function commandHelp(name: string, { args, summary, options = [], examples }: Command): string {
  const alias = aliasOf(name);
  return [
    `${summary}.\n`,
    `Usage: agf ${[name, args, "[options]"].filter(Boolean).join(" ")}\n${alias ? `Alias: agf ${alias}\n` : ""}`,
    `Options:\n${table([...options, ...COMMON_OPTIONS], "  ")}`,
    `Examples:\n${table(examples, "  ")}`,
  ].join("\n");
}
