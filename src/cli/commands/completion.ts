/** Prints completion scripts, made from the commands' definitions. The scripts never start agf, so they are instant. */

import { TARGET_IDS } from "../../../capabilities/ids.ts";
import { COMMAND_ALIASES } from "../../compat/agnostic-ai-names.ts";
import { specKinds } from "../../ir/kinds.ts";
import { shellWord } from "../../syntax/quoting.ts";
import type { Command } from "../command.ts";
import { COMMAND_NAMES, COMMON_OPTIONS, loadCommand } from "../commands.ts";
import { oneOf } from "../options.ts";

interface Option {
  flags: string[];
  description: string;
  /** Absent for a switch. No words: a path, or anything. */
  values?: string[];
}

interface CommandInfo {
  name: string;
  summary: string;
  /** What its first argument may be. */
  words: string[];
  takesPaths: boolean;
  options: Option[];
}

/** For the arguments whose usage line gives only a placeholder. */
const FIRST_WORDS: Record<string, readonly string[]> = { new: specKinds, hook: ["test"], targets: TARGET_IDS };

/** The words of a placeholder such as `<bash|zsh>`. */
function choices(usage = ""): string[] {
  return /^[<[]([\w-]+(?:\|[\w-]+)+)[>\]]/.exec(usage)?.[1]?.split("|") ?? [];
}

function optionOf([usage, description]: [string, string]): Option {
  const [names = "", value] = usage.split(/ (?=[<[])/);
  const flags = names.split(", ");
  const takesTargets = flags.includes("--target") || flags.includes("--from");
  return {
    flags,
    description,
    values: value === undefined ? undefined : takesTargets ? [...TARGET_IDS] : choices(value),
  };
}

function describeCommands(): Promise<CommandInfo[]> {
  const describe = async (name: string): Promise<CommandInfo> => {
    const { summary, args, options = [] } = await loadCommand(COMMAND_ALIASES[name] ?? name);
    const words = [...(FIRST_WORDS[name] ?? choices(args))];
    const takesPaths = args !== undefined && (words.length === 0 || name === "packs");
    return { name, summary, words, takesPaths, options: [...options, ...COMMON_OPTIONS].map(optionOf) };
  };
  return Promise.all([...COMMAND_NAMES, ...Object.keys(COMMAND_ALIASES)].map(describe));
}

function bash(commands: CommandInfo[]): string {
  const cases = commands.map(({ name, words, options }) => {
    const values = options.flatMap(({ flags, values }) =>
      values ? `      ${flags.join("|")}) words=${shellWord(values.join(" "))} ;;\n` : [],
    );
    const flags = shellWord(options.flatMap((option) => option.flags).join(" "));
    const first = words.length > 0 ? ` elif ((COMP_CWORD == 2)); then words=${shellWord(words.join(" "))};` : "";
    return `    ${name}) case $previous in\n${values.join("")}      *) if [[ $word == -* ]]; then words=${flags};${first} fi ;;\n    esac ;;\n`;
  });
  return `# bash completion for agf
_agf() {
  local word=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]} words= earlier=
  if ((COMP_CWORD == 1)); then
    words=${shellWord([...commands.map(({ name }) => name), "--help", "--version"].join(" "))}
  else case \${COMP_WORDS[1]} in
${cases.join("")}  esac; fi
  [[ $word == *,* ]] && earlier=\${word%,*},
  COMPREPLY=($(compgen -P "$earlier" -W "$words" -- "\${word##*,}"))
}
complete -o default -F _agf agf
`;
}

function zsh(commands: CommandInfo[]): string {
  const spec = ({ flags, description, values }: Option): string[] => {
    const action = values && (values.length > 0 ? `:value:_sequence compadd - ${values.join(" ")}` : ":value:_files");
    return flags.map((flag) => shellWord(`${flag}[${description.replace(/[[\]\\:$`]/g, "\\$&")}]${action ?? ""}`));
  };
  const cases = commands.map(({ name, words, takesPaths, options }) => {
    const args = [words.length > 0 ? `1:argument:(${words.join(" ")})` : [], takesPaths ? "*:path:_files" : []].flat();
    return `    ${name}) _arguments ${[...options.flatMap(spec), ...args.map(shellWord)].join(" \\\n      ")} ;;\n`;
  });
  return `#compdef agf
_agf() {
  if ((CURRENT == 2)); then
    local -a names=(
${commands.map(({ name, summary }) => `      ${shellWord(`${name}:${summary}`)}\n`).join("")}    )
    _describe command names
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
${cases.join("")}  esac
}
if [[ $funcstack[1] == _agf ]]; then _agf "$@"; else compdef _agf agf; fi
`;
}

function fish(commands: CommandInfo[]): string {
  const text = (words: string): string => `'${words.replace(/['\\]/g, "\\$&")}'`;
  const lines = commands.flatMap(({ name, summary, words, takesPaths, options }) => {
    const within = `-n '__agf_in ${name}'`;
    const optionLine = ({ flags, description, values }: Option): string => {
      const names = flags.map((flag) => flag.replace(/^--/, "-l ").replace(/^-(?=\w$)/, "-s "));
      const value = values && (values.length > 0 ? ` -x -a ${text(values.join(" "))}` : " -r -F");
      return `${within} ${names.join(" ")}${value ?? ""} -d ${text(description)}`;
    };
    const isFirst = `-n '__agf_in ${name}; and test (count (commandline -opc)) -eq 2'`;
    return [
      `-n __fish_use_subcommand -a ${name} -d ${text(summary)}`,
      ...(words.length > 0 ? [`${isFirst} -a ${text(words.join(" "))}`] : []),
      ...(takesPaths ? [`${within} -F`] : []),
      ...options.map(optionLine),
    ];
  });
  return `# fish completion for agf
function __agf_in
  set -l words (commandline -opc)
  test "$words[2]" = $argv[1]
end
${["-f", ...lines].map((line) => `complete -c agf ${line}\n`).join("")}`;
}

const SHELLS = { bash, zsh, fish };

async function completionScript(shell: keyof typeof SHELLS): Promise<string> {
  return SHELLS[shell](await describeCommands());
}

export default {
  args: "<bash|zsh|fish>",
  summary: "Print the completion script for a shell",
  examples: [
    ['eval "$(agf completion bash)"', "In ~/.bashrc"],
    ['eval "$(agf completion zsh)"', "In ~/.zshrc, after compinit"],
    ["agf completion fish > ~/.config/fish/completions/agf.fish", "Run this once, and again after an upgrade"],
  ],
  async run({ args: [shell = ""] }) {
    const script = await completionScript(
      oneOf("completion for", shell, Object.keys(SHELLS) as (keyof typeof SHELLS)[]),
    );
    return { text: script, json: { script } };
  },
} satisfies Command;
