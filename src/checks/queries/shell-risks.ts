/** Finds risky commands in shell code. The patterns match parsed commands, so quoted text does not match. */

import { unique } from "../../syntax/data.ts";
import { type Command, readScript } from "../../syntax/shell/commands.ts";
import { shellNamed, WRAPPERS } from "../../syntax/shell/dialects.ts";
import type { Statement } from "../../syntax/shell/parse.ts";
import type { TextFile } from "../../syntax/text.ts";

export interface Risk {
  name: string;
  severity: "error" | "warning";
  reason: string;
  help: string;
}

/** How the output of a pattern's `source` reaches a command, directly or through other commands. */
interface Feed {
  isPiped: boolean;
  isSubstituted: boolean;
}

interface Pattern extends Risk {
  /** For a risk that depends on a command's input: the commands whose output is risky as that input. */
  source?(command: Command): boolean;
  matches(command: Command, feed: Feed): boolean;
}

const DISK = /^\/dev\/(?:[shv]d[a-z]|xvd|nvme|disk|mmcblk)/;
const KEY_FILE =
  /\.ssh\/(?!known_hosts|config|\S{0,80}\.pub)|\bid_(?:rsa|ed25519|ecdsa)\b(?!\.pub)|\.aws\/credentials|\.netrc\b|(?:^|[@/=])\.env$/;
const DOWNLOAD = /^(?:curl|wget|iwr|irm|invoke-(?:webrequest|restmethod))$/i;
const NETWORK = /^(?:curl|wget|nc|ncat|netcat|socat)$/;

function hasFlag({ args }: Command, letters: string, long: string): boolean {
  return args.some(
    (arg) => arg === long || (/^-[a-zA-Z]+$/.test(arg) && [...letters].some((letter) => arg.includes(letter))),
  );
}

function isFed({ isPiped, isSubstituted }: Feed): boolean {
  return isPiped || isSubstituted;
}

/** Whether the command runs its input as code, as `eval` does, or a shell that is given no script. */
function runsInput({ program, args }: Command, feed: Feed): boolean {
  if (!isFed(feed)) return false;
  if (/^(?:eval|source|\.|iex|invoke-expression)$/i.test(program)) return true;
  if (!shellNamed(program) && !/^(?:python3?|node|perl|ruby)$/.test(program)) return false;
  const script = args.find((arg) => !arg.startsWith("-"));
  if (script === undefined || (feed.isSubstituted && /^(?:[$<]\(|`)/.test(script))) return true;
  return feed.isPiped && (args.includes("-s") || args.includes("-"));
}

function redirectsOf({ statement }: Command): string[] {
  return [...statement.reads, ...statement.writes];
}

function printsSecrets(command: Command): boolean {
  const { program, args } = command;
  if (/^(?:env|printenv|set)$/.test(program) && args.length === 0) return true;
  // The command behind a wrapper is tested by itself, and a filter's argument may be a pattern.
  if (WRAPPERS.has(program) || /^(?:grep|rg|sed|awk)$/.test(program)) return false;
  return [...args, ...redirectsOf(command)].some(
    (word, at) => KEY_FILE.test(word) && !/^(?:-[oO]|--(?:key|output|netrc-file))$/.test(args[at - 1] ?? ""),
  );
}

function namesDrop({ args }: Command): boolean {
  return args.some((arg) => /\b(?:DROP +(?:TABLE|DATABASE|SCHEMA)|TRUNCATE)\b/i.test(arg));
}

function isGit(command: Command, verb: string): boolean {
  const isVerb = (arg: string, at: number): boolean =>
    !arg.startsWith("-") && !/^-[cC]$/.test(command.args[at - 1] ?? "");
  return command.program === "git" && command.args.find(isVerb) === verb;
}

const PATTERNS: Pattern[] = [
  {
    name: "download-and-run",
    severity: "error",
    reason: "runs whatever a server sends",
    help: "Download a pinned version to a file, check its checksum, and then run it.",
    source: ({ program }) => DOWNLOAD.test(program),
    matches: runsInput,
  },
  {
    name: "decode-and-run",
    severity: "error",
    reason: "runs code that is hidden from review",
    help: "Write the code out in plain text.",
    source: (command) => command.program === "base64" && hasFlag(command, "dD", "--decode"),
    matches: runsInput,
  },
  {
    name: "recursive-delete",
    severity: "error",
    reason: "deletes the root, a system folder, the home folder, the parent folder or everything here",
    help: "Name the folder to delete, as in `rm -rf ./dist`.",
    matches: (command) =>
      command.program === "rm" &&
      hasFlag(command, "rR", "--recursive") &&
      command.args.some((arg) =>
        /^(?:(?:~|\$HOME|\$\{HOME\}|\.\.|\/(?:usr|etc|var|home|Users))(?:\/\*?)?|\/\*?|\*)$/.test(arg),
      ),
  },
  {
    name: "disk-overwrite",
    severity: "error",
    reason: "overwrites a disk",
    help: "Remove the command.",
    matches: (command) =>
      (/^mkfs(?:\.\w+)?$/.test(command.program) && command.args.length > 0) ||
      (command.program === "dd" && command.args.some((arg) => arg.startsWith("of=") && DISK.test(arg.slice(3)))) ||
      command.statement.writes.some((path) => DISK.test(path)),
  },
  {
    name: "secret-upload",
    severity: "error",
    reason: "sends key files or the whole environment over the network",
    help: "Send only the one value that the receiver needs.",
    source: printsSecrets,
    matches: (command, feed) => NETWORK.test(command.program) && (isFed(feed) || printsSecrets(command)),
  },
  {
    name: "sudo",
    severity: "warning",
    reason: "runs with root privileges",
    help: "Remove `sudo`, and let the user run the commands that need it.",
    matches: ({ program, args }) => program === "sudo" && args.length > 0,
  },
  {
    name: "world-writable",
    severity: "warning",
    reason: "lets every user change the file",
    help: "Use a narrower mode, such as 755.",
    matches: ({ program, args }) => program === "chmod" && args.some((arg) => /^(?:0?777|(?:a|ugo)[+=]rwx)$/.test(arg)),
  },
  {
    name: "hard-reset",
    severity: "warning",
    reason: "discards work that is not committed",
    help: "Use `git stash`, which can be undone.",
    matches: (command) => isGit(command, "reset") && command.args.includes("--hard"),
  },
  {
    name: "forced-clean",
    severity: "warning",
    reason: "deletes files that git does not track",
    help: "Delete the build folders by name.",
    matches: (command) =>
      isGit(command, "clean") && hasFlag(command, "f", "--force") && !hasFlag(command, "n", "--dry-run"),
  },
  {
    name: "force-push",
    severity: "warning",
    reason: "can overwrite other people's commits",
    help: "Use `--force-with-lease`.",
    matches: (command) =>
      isGit(command, "push") && (hasFlag(command, "f", "--force") || command.args.some((arg) => /^\+\w/.test(arg))),
  },
  {
    name: "drop-data",
    severity: "warning",
    reason: "destroys a database's data",
    help: "Leave that statement to a migration that someone reviews.",
    source: namesDrop,
    matches: (command, feed) =>
      /^(?:psql|mysql|mariadb|sqlite3?|sqlcmd|duckdb|clickhouse-client|cqlsh)$/.test(command.program) &&
      (isFed(feed) || namesDrop(command)),
  },
];

const NOT_CHECKED: Risk = {
  name: "not-checked",
  severity: "warning",
  reason: "nests or expands too much to be checked in full",
  help: "Split it into simpler commands.",
};

interface RiskAt {
  risk: Risk;
  /** Where its line starts. */
  offset: number;
}

/** The offsets of the lines on which the pattern matches. */
function linesMatching({ source, matches }: Pattern, commands: Command[]): Set<number> {
  const lines = new Set<number>();
  // A statement comes after those that feed it, so one pass follows a pipeline of any length.
  const carriers = new Set<Statement | undefined>();
  for (const command of commands) {
    const { statement } = command;
    const feed = {
      isPiped: carriers.has(statement.pipedFrom),
      isSubstituted: statement.substitutions.some((inner) => carriers.has(inner)),
    };
    if (matches(command, feed)) lines.add(statement.line);
    // The output of `curl` in `sh -c 'curl x'` is also the output of that `sh`.
    if (isFed(feed) || source?.(command)) for (const carrier of [statement, ...command.outer]) carriers.add(carrier);
  }
  return lines;
}

function findRisks(code: string): RiskAt[] {
  const { commands, unreadLine } = readScript(code);
  const certain = commands.filter(({ isGuess }) => !isGuess);
  const found = PATTERNS.flatMap((risk) => [...linesMatching(risk, certain)].map((offset) => ({ risk, offset })));
  return unreadLine === undefined ? found : [...found, { risk: NOT_CHECKED, offset: unreadLine }];
}

export function risksIn(code: string): Risk[] {
  return unique(findRisks(code).map(({ risk }) => risk));
}

const SHELL_CALL =
  /\b(?:os\.system|os\.popen|subprocess\.\w+|exec(?:Sync)?)\(\s*f?(?:"([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`)/g;

/** The risks in all of a shell script, or in the shell calls of a script in another language. */
export function risksInFile({ path, text }: TextFile): RiskAt[] {
  if (/\.(?:ba|z)?sh$/.test(path) || /^#!.{0,40}\b(?:ba|z|da|k)?sh\b/.test(text)) return findRisks(text);
  const calls = /\.(?:py|[cm]?[jt]s|rb)$/.test(path) ? [...text.matchAll(SHELL_CALL)] : [];
  return calls.flatMap((call) => risksIn(call.slice(1).join("")).map((risk) => ({ risk, offset: call.index })));
}
