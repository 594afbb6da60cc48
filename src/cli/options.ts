/** The options that several commands take, so that each is spelled and described once. */
import type { TargetFlag } from "../driver/target-flag.ts";
import { listWords, suggest } from "../syntax/words.ts";
import { type Command, type Invocation, UsageError } from "./command.ts";

type Option = [flag: string, description: string];

export const TARGET_FLAG = "-t, --target <targets>";
export const TARGET_OPTION: Option = [TARGET_FLAG, "Use only these enabled targets, separated by commas"];
export const DRY_RUN_OPTION: Option = ["--dry-run", "List what would change, and write nothing"];

/** `word`, if it is among `choices`; else wrong usage. */
export function oneOf<Choice extends string>(noun: string, word: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((known) => known === word);
  if (choice) return choice;
  throw new UsageError(`there is no ${noun} \`${word}\``, suggest(word, choices, `Use ${listWords(choices, "or")}.`));
}

export interface GlobalFlag {
  global?: boolean;
}

/** Gives a command the flag `--global`, with its example. The command itself passes the flag on to `build`. */
export function withGlobal<Flags extends GlobalFlag>(
  command: Command<Flags>,
  example: [string, string],
): Command<Flags> {
  return {
    ...command,
    options: [
      ...(command.options ?? []),
      ["--global", "Use your home source and the tools' user-level files, not this project"],
    ],
    examples: [...command.examples, example],
    async run(invocation: Invocation<Flags>) {
      if (!invocation.flags.global) return command.run(invocation);
      const showsFiles = "diff" in invocation.flags;
      return (await import("./home-terms.ts")).inHomeTerms(() => command.run(invocation), showsFiles);
    },
  };
}

export interface CompileFlags extends GlobalFlag {
  target?: TargetFlag;
  from?: TargetFlag;
  check?: boolean;
  staged?: boolean;
  watch?: boolean;
  dryRun?: boolean;
  diff?: boolean;
  force?: boolean;
  removeCopies?: boolean;
  format?: string;
}
