/** Finds the command, runs it, and prints its outcome. */
import { resolve } from "node:path";
import { version } from "../../package.json";
import { COMMAND_ALIASES } from "../compat/agnostic-ai-names.ts";
import { errorCode } from "../disk/paths.ts";
import { recoverInterruptedRuns } from "../driver/recover.ts";
import { type Diagnostic, diagnosticOf, error, hasErrors } from "../ir/diagnostic.ts";
import { diagnosticJson, formatDiagnostics } from "../report/diagnostics.ts";
import { colorsFor, printable } from "../report/terminal.ts";
import { lookUp } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import { suggest } from "../syntax/words.ts";
import { parseArguments } from "./arguments.ts";
import { type Command, type Outcome, UsageError } from "./command.ts";
import { COMMAND_NAMES, commandHelp, loadCommand, overview } from "./commands.ts";
import { isTerminal, startProgress, stopProgress, write } from "./streams.ts";

interface Printing {
  json?: boolean;
  verbose?: boolean;
  quiet?: boolean;
}

function failure(thrown: unknown): Outcome {
  const known = diagnosticOf(thrown);
  if (known) return { exitCode: known.code === "AGF027" ? 2 : 1, diagnostics: [known] };
  if (thrown instanceof UsageError) {
    return { exitCode: 2, diagnostics: [error("AGF027", wholeFile(""), thrown.message, thrown.help)] };
  }
  const message = thrown instanceof Error ? thrown.message : String(thrown);
  const help = errorCode(thrown)
    ? "Check that the path exists, that you have permission to use it, and that the disk is not full."
    : "This is a bug in agf. Set AGF_DEBUG=1 to see the stack trace, and report it.";
  const detail = process.env.AGF_DEBUG && thrown instanceof Error ? thrown.stack : undefined;
  return { diagnostics: [{ ...error("AGF026", wholeFile(""), message, help), detail }] };
}

/** Results go to stdout, and all else to stderr. */
export function printOutcome(name: string, { text, hint, json, diagnostics = [] }: Outcome, printing: Printing): void {
  if (printing.json) {
    const report = { version: "1", command: name, ...json, diagnostics: diagnostics.map(diagnosticJson) };
    write("stdout", `${printable(JSON.stringify(report, null, 2))}\n`);
    return;
  }
  const shown = diagnostics.filter(({ severity }: Diagnostic) => !printing.quiet || severity === "error");
  const colors = colorsFor({ isTTY: isTerminal("stderr") }, process.env);
  write("stderr", formatDiagnostics(shown, colors, printing.verbose === true));
  if (printing.quiet) return;
  write("stdout", text ?? "");
  write("stderr", hint ? `${printable(hint)}\n` : "");
}

function commandNamed(word: string): string {
  const name = lookUp(COMMAND_ALIASES, word) ?? word;
  if (COMMAND_NAMES.includes(name)) return name;
  const known = [...COMMAND_NAMES, ...Object.keys(COMMAND_ALIASES)];
  throw new UsageError(`agf has no command \`${word}\``, suggest(word, known, "`agf --help` lists the commands."));
}

/** Runs one command line, and returns its exit code. */
export async function main(argv: string[]): Promise<number> {
  const asksHelp = argv[0] === "help" || argv.includes("--help") || argv.includes("-h");
  const words = argv[0] === "help" ? argv.slice(1) : argv;
  const at = words.findIndex((word) => !word.startsWith("-"));
  let name = words[at] ?? "";
  let printing: Printing = { json: words.includes("--json") && !asksHelp };
  let command: Command | undefined;
  let outcome: Outcome;
  let recovered: Diagnostic[] = [];
  try {
    if (at < 0) {
      const asksVersion = words.some((word) => ["--version", "-V", "-v"].includes(word));
      const option = asksVersion || asksHelp ? undefined : words[0];
      if (option)
        throw new UsageError(`\`${option}\` needs a command`, suggest(option, ["--version"], "Run `agf --help`."));
      outcome = { text: asksVersion ? `${version}\n` : await overview() };
    } else {
      name = commandNamed(name);
      command = await loadCommand(name);
      if (asksHelp) {
        outcome = { text: commandHelp(name, command) };
      } else {
        const { args, flags } = parseArguments(name, command, words.toSpliced(at, 1));
        printing = flags;
        const colors = colorsFor({ isTTY: isTerminal("stdout") }, process.env);
        const cwd = process.cwd();
        // A path among the arguments may lie in another project.
        const paths = /\bpaths?\b/.test(command.args ?? "") ? args.map((path) => resolve(path)) : [];
        recovered = await recoverInterruptedRuns([cwd, ...paths], "global" in flags && Boolean(flags.global));
        // Print this at once, since the command may ask a question or run for hours.
        if (recovered.length > 0 && !flags.json) printOutcome(name, { diagnostics: recovered }, flags);
        if (!flags.quiet) startProgress(`agf ${name}`);
        outcome = await command.run({ args, flags, cwd, colors }).finally(stopProgress);
      }
    }
  } catch (thrown) {
    outcome = failure(thrown);
  }
  try {
    const diagnostics = [...(printing.json ? recovered : []), ...(outcome.diagnostics ?? [])];
    printOutcome(name, { ...outcome, diagnostics, json: { ...command?.emptyJson, ...outcome.json } }, printing);
  } catch (thrown) {
    // For example, stdout is a file on a full disk.
    outcome = failure(thrown);
    printOutcome(name, outcome, {});
  }
  return outcome.exitCode ?? (hasErrors(outcome.diagnostics ?? []) ? 1 : 0);
}
