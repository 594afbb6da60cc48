/** Parses a command's arguments and flags with cac. */
import { cac } from "cac";
import { suggest } from "../syntax/words.ts";
import { type Command, UsageError } from "./command.ts";
import { COMMON_OPTIONS } from "./commands.ts";

interface Arguments {
  args: string[];
  flags: Record<string, unknown>;
}

/** Parses what follows a command's name. */
export function parseArguments(name: string, command: Command, words: string[]): Arguments {
  if (words.length === 0 && !command.args) return { args: [], flags: {} };
  const options = [...(command.options ?? []), ...COMMON_OPTIONS];
  const seeHelp = `\`agf ${name} --help\` shows its usage.`;
  const known = options.flatMap(([flag]) => flag.match(/(?<![\w<[])--?[a-z][\w-]*/g) ?? []);
  const switches = options.flatMap(([flag]) => (/[<[]/.test(flag) ? [] : flag.split(", ")));
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  for (const word of words.slice(0, end)) {
    const flag = word.split("=")[0] ?? "";
    if (!/^--?[a-z]/i.test(flag) || known.includes(flag)) continue;
    // Any letter is one typo away from any other.
    const help = flag.length > 2 ? suggest(flag, known, seeHelp) : seeHelp;
    throw new UsageError(`\`agf ${name}\` has no option \`${flag}\``, help);
  }

  const cli = cac("agf");
  const definition = cli.command(`${name} ${command.args ?? ""}`);
  for (const [flag, description] of options) definition.option(flag, description);
  // cac reads the word after a switch such as `--dry-run` as its value, so the switches go last.
  const isSwitch = (word: string): boolean => switches.includes(word);
  const before = words.slice(0, end);
  const ordered = [...before.filter((word) => !isSwitch(word)), ...before.filter(isSwitch)];
  // cac also turns `007` into 7. No argument can hold a NUL, so one marks each such value as text.
  const asText = (word: string): string =>
    word.replace(/^((?:--?[a-z][\w-]*=)?)(?=\s*[+.]?\d|$)/i, (lead) =>
      lead === word && word !== "" ? lead : `${lead}\0`,
    );
  const unmarked = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(unmarked) : typeof value === "string" ? value.replace("\0", "") : value;
  const parsed = cli.parse(["", "", name, ...ordered.map(asText), ...words.slice(end)], { run: false });
  const { "--": rest, ...flags } = Object.fromEntries(
    Object.entries(parsed.options).map(([key, value]) => [key, unmarked(value)]),
  );
  cli.args = [...parsed.args, ...(rest as string[])].map((word) => String(unmarked(word)));
  const missing = (command.args?.match(/<[^>]+>/g) ?? []).slice(cli.args.length);
  if (missing.length > 0) throw new UsageError(`\`agf ${name}\` needs ${missing.join(" ")}`, seeHelp);
  try {
    definition.checkOptionValue();
    definition.checkUnusedArgs();
  } catch (thrown) {
    throw new UsageError(
      (thrown as Error).message.replace(/^./, (first) => first.toLowerCase()),
      seeHelp,
    );
  }
  return { args: [...cli.args], flags };
}
