/** What the adapter knows of one tool. The emitter writes it to `<tool>.json`, beside the adapter. */
import type { Fields } from "../syntax/data.ts";

/** JSON for stdout, in which "$" stands for the text or the input; the bare text; or an exit code, with the text on stderr. */
export type Answer = Fields | "$" | number;

/** How a hook says each thing on one event. `none` is for a tool that needs an answer even when there is no outcome. */
export type Answers = Partial<
  Record<"deny" | "ask" | "allow" | "input" | "context" | "halt" | "message" | "none", Answer>
>;

export interface EventDialect {
  answers?: Answers;
  /** Dotted keys of the payload whose presence means that Claude Code would not have fired the event. */
  unless?: string[];
  /** A key whose absence means that. */
  needs?: string;
  /** The tool drops a context of more characters than this, so a longer one is cut. */
  maxContext?: number;
  /** Values for keys of Claude Code's payload that the tool does not send. */
  defaults?: Fields;
}

/** How a tool's payloads and answers differ from Claude Code's. The adapter gets this as JSON. */
export interface Dialect {
  /** They do not differ, so a script runs without the adapter unless it has a field that the tool lacks. */
  relay?: true;
  /** By the tool's own event names. */
  events?: Record<string, EventDialect>;
  /** For each key of Claude Code's payload, the dotted keys that the tool sends it under. */
  fields?: Record<string, string[]>;
  /** For each such key, the tool's values with Claude Code's. */
  values?: Record<string, Record<string, string>>;
  /** For each of Claude Code's tools, the tool's argument names with Claude Code's. */
  inputs?: Record<string, Record<string, string>>;
  /** Tools whose argument is a patch of any number of files. */
  patchTools?: string[];
  /** Tools that take a list of commands or files, each with the key of that list. */
  batches?: Record<string, string>;
  /**
   * More tools, which no hook's matcher names: those of a surface that ignores matchers, and those that only rules
   * are about. An empty list says that only the arguments show what a call does.
   */
  otherTools?: Record<string, string[]>;
  /** Tools that run no command, and neither read nor change a file. Any tool that is in no list is judged by its arguments. */
  harmlessTools?: string[];
  /** Where a shell's result is JSON text: the key of the command's output. */
  shellOutputKey?: string;
  /** Tools whose commands are PowerShell on every system. */
  powerShellTools?: string[];
  /** How another surface names an MCP tool. There `SERVER` is a name that the server gives itself, and not its key. */
  otherMcpTool?: string;
  /** Set in a plugin, whose folder is the one above the adapter's. A script gets it in `CLAUDE_PLUGIN_ROOT`. */
  inPlugin?: true;
  /** Set where the tool takes an empty stdout for a failure, in a hook that fails closed. */
  needsAnswer?: true;
}

export interface EventFile extends EventDialect {
  /** Claude Code's name for the event. */
  claude: string;
  /** Set where the event is about one kind of tool. */
  only?: string;
  /** The values of `status` with which Claude Code would not have fired the event. */
  unlessStatus?: readonly string[];
  defaultSeconds?: number;
  answers: Answers;
}

/** The content of `<tool>.json`. */
export interface DialectFile extends Omit<Dialect, "events" | "otherTools"> {
  version: 1;
  /** Set where the adapter is not in the project, whose root then comes from the tool. */
  userLevel?: true;
  /** The tool's hooks file, where the tool finds the adapter by searching upwards. */
  listedIn?: string;
  /** How long the tool waits for a hook that has no timeout. */
  defaultSeconds: number;
  /** For each of the tool's own tools, those of Claude Code that it stands for. */
  tools: Record<string, string[]>;
  /** How the tool names an MCP tool, with `SERVER` and `TOOL` for the parts. */
  mcpTool?: string;
  /** The names of the project's MCP servers. */
  servers?: string[];
  events: Record<string, EventFile>;
}

/** The events on which a hook can hold something back. */
export const GATES = ["PreToolUse", "PermissionRequest", "UserPromptSubmit"];

/** Whether a rule can cover a command, or a file, in a shell line. */
export function looksIntoLine({ tool, pattern }: { tool: string; pattern?: string }): boolean {
  return pattern !== undefined && /^(?:Bash|Read|Edit|Write)$/.test(tool);
}

/** Follows a line of PowerShell, which would otherwise end with 1 when a program or a script exits with 2. */
export const POWERSHELL_EXIT = "\nif (-not $?) { exit [Math]::Max(1, [int]$LASTEXITCODE) }";

/** The dispatcher's default for a hook that has no timeout. */
export const DISPATCHER_SECONDS = 60;

/** How the adapter starts its message about a script that failed. `agf hook test` looks for it. */
export const FAILURE_PREFIX = "The hook `";
