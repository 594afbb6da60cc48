/** What a command is, what it is given, and what it returns. */
import type { Diagnostic } from "../ir/diagnostic.ts";
import type { Colors } from "../report/terminal.ts";

/** What a command is run with. Flags are in camel case: `--dry-run` is `dryRun`. */
export interface Invocation<Flags> {
  args: string[];
  flags: Flags & { json?: boolean; verbose?: boolean; quiet?: boolean };
  cwd: string;
  /** For `Outcome.text`. They do nothing unless stdout is a terminal. */
  colors: Colors;
}

/** What a command returns. `main` prints it as text or, with `--json`, as one object. */
export interface Outcome {
  /** Default: 1 if a diagnostic is an error, else 0. */
  exitCode?: number;
  /** For stdout. Users' text in it must have passed through `printable` or `table`. */
  text?: string;
  /** For stderr, after the diagnostics: the next step, in plain text. */
  hint?: string;
  /** The keys that `--json` prints beside `version`, `command` and `diagnostics`. */
  json?: object;
  diagnostics?: Diagnostic[];
}

/** The default export of each module in `commands/`. Every command also takes `--json`, `--verbose` and `--quiet`. */
export interface Command<Flags = object> {
  /** The arguments after the command's name, as cac spells them: `<kind> <name>`, `[...paths]`. */
  args?: string;
  summary: string;
  options?: [flag: string, description: string][];
  /** Each a command line, then what it does. */
  examples: [line: string, description: string][];
  /** Keys that `--json` has even when the command fails before it has a result. */
  emptyJson?: object;
  run(invocation: Invocation<Flags>): Promise<Outcome>;
}

/** The command line itself is wrong: exit 2. */
export class UsageError extends Error {
  constructor(
    message: string,
    readonly help: string,
  ) {
    super(message);
  }
}
