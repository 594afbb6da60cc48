/** Finds the commands that shell code runs: also those behind a wrapper, and those in `sh -c` or `eval`. */
import { basename } from "node:path";
import type { Wrapper } from "./dialects.ts";
import { CMD, type Dialect, POSIX, plainName, shellNamed, WRAPPERS } from "./dialects.ts";
import { Budget, inSubshell, parseShell, type Statement } from "./parse.ts";

export interface Command {
  /** The program as it is written. It is "" for a statement that has none. */
  path: string;
  /** The program's name, without its folder. */
  program: string;
  args: string[];
  /** Has its redirections and its pipe. A wrapper and the command behind it share one statement. */
  statement: Statement;
  /** The statement that gave it as code to a shell or to `eval`, if one did, and those around that statement. */
  outer: Statement[];
  /** The syntax of the code that it stands in. */
  dialect: Dialect;
  /** Whether the code starts it by its bare name, with no assignment, keyword, wrapper or inner shell before it. */
  isDirect: boolean;
  /** Set where it runs only if a wrapper's option takes a value, which the table of wrappers does not say. */
  isGuess: boolean;
}

export interface Script {
  /** In the order in which they run. */
  commands: Command[];
  /** The offset of the first line that nests or expands too much to be read in full. Commands may be missing then. */
  unreadLine: number | undefined;
}

const MAX_GUESSES = 3;

/**
 * Returns the index of the argument at which a wrapper's command starts, and then the other indexes at which it may
 * start. If the wrapper is given shell code, returns that code.
 */
function readWrapper({ valued, operands = 0, code, inert }: Wrapper, args: string[]): number[] | string {
  const starts: number[] = [];
  let operandsLeft = operands;
  let followsOption = false;
  for (let at = 0; at < args.length && starts.length <= MAX_GUESSES; at++) {
    const word = args[at] ?? "";
    if (starts.length === 0 && inert?.test(word)) break;
    if (starts.length === 0 && code?.test(word)) return args.slice(at + 1).join(" ");
    if (word.startsWith("-")) {
      followsOption = word !== "--" && !valued?.test(word);
      if (valued?.test(word)) at++;
    } else if (operandsLeft > 0) {
      // The word may have been the option's value, so `followsOption` stays as it is.
      operandsLeft--;
    } else if (!/^\w+=/.test(word)) {
      starts.push(at);
      if (!followsOption) break;
      followsOption = false;
    }
  }
  return starts;
}

function sizeOf({ words, reads, writes, substitutions }: Statement): number {
  return [...words, ...reads, ...writes].reduce((size, word) => size + word.length + 1, substitutions.length);
}

/** How a command was reached. */
interface Route {
  dialect: Dialect;
  outer: Statement[];
  isNested: boolean;
  isGuess: boolean;
}

export function readScript(code: string, dialect = POSIX): Script {
  const budget = new Budget(code);
  const commands: Command[] = [];

  function addCode(inner: string, holder: Statement, route: Route, isSubshell: boolean): void {
    const { line } = holder;
    if (!budget.spend(inner.length, line)) return;
    const statements = parseShell(inner, { dialect: route.dialect, budget, line });
    const innerRoute = { ...route, outer: [holder, ...route.outer] };
    for (const statement of isSubshell ? inSubshell(statements, line) : statements)
      addCommand(statement.words, statement, innerRoute);
  }

  function addCommand(words: string[], statement: Statement, route: Route): void {
    const start = words.findIndex((word) => !route.dialect.prefix.test(word));
    const [path = "", ...args] = start < 0 ? [] : words.slice(start);
    const program = basename(path);
    const isDirect = !route.isNested && start === 0 && path === program;
    const { dialect, outer, isGuess } = route;
    commands.push({ path, program, args, statement, outer, dialect, isDirect, isGuess });

    const nested = { ...route, isNested: true };
    const wrapper = WRAPPERS.get(program);
    const name = plainName(path);
    const shell = CMD.names.test(name) ? CMD : shellNamed(name);
    if (wrapper) {
      const found = readWrapper(wrapper, args);
      if (typeof found === "string") addCode(found, statement, nested, true);
      for (const [index, at] of (typeof found === "string" ? [] : found).entries()) {
        if (!budget.spend(sizeOf(statement), statement.line)) return;
        addCommand(args.slice(at), statement, { ...nested, isGuess: route.isGuess || index > 0 });
      }
    } else if (shell) {
      const option = args.findIndex((word) => shell.code.test(word));
      const given = option < 0 ? [] : [args.slice(option + 1, shell.takesRest ? undefined : option + 2).join(" ")];
      const [piped, ...text] = (args.every((word) => word.startsWith("-")) && statement.pipedFrom?.words) || [];
      const input = piped === "echo" ? [text.join(" ")] : piped === "cat" ? (statement.pipedFrom?.documents ?? []) : [];
      for (const inner of [...given, ...statement.documents, ...input])
        addCode(inner, statement, { ...nested, dialect: shell.dialect }, true);
    } else if (/^(?:eval|iex|invoke-expression)$/.test(name)) {
      addCode(args.join(" "), statement, nested, false);
    }
  }

  for (const statement of parseShell(code, { dialect, budget }))
    addCommand(statement.words, statement, { dialect, outer: [], isNested: false, isGuess: false });
  return { commands, unreadLine: budget.unreadLine };
}
