/** The types that describe where a tool keeps its hooks, permission rules and ignore lists. */
import type { Dialect } from "../../adapter/dialect.ts";
import type { EntryOutput } from "../../ir/output.ts";
import type { ToolRule } from "../../ir/tools.ts";
import type { Fields, KeyPath, Value } from "../../syntax/data.ts";

export type { Answers, Dialect, EventDialect } from "../../adapter/dialect.ts";

/**
 * The shells that must all read a command.
 * - `posix`: POSIX shells.
 * - `portable`: those and PowerShell.
 * - `windows`: those two and cmd.
 * - `unquoted`: POSIX shells and cmd, started in a way that loses quotes.
 */
export type Quoting = "posix" | "portable" | "windows" | "unquoted";

export interface AdapterLayout {
  /** For each key of a handler that takes a command: how it starts the adapter, whose path is `FILE`. */
  launch: Record<string, { run: string; quoting: Quoting }>;
  /** Keys with which the tool itself refuses a call when the hook fails. Without them, the end of the line does that. */
  failClosed?: Fields;
  /** Set where `run` searches upwards, and so may find the adapter of a project inside this one. */
  searches?: true;
  /** Set where the adapter is not in the project, whose root then comes from the tool. */
  userLevel?: true;
  /** Where the adapter and its data are written, ending in `/`. The default is `ADAPTER_FOLDER`. */
  folder?: string;
  dialect: Dialect;
}

export interface HookLayout {
  file: string;
  /** More files, and folders (ending in `/`) of JSON files, that the tool loads hooks from. Nothing writes them. */
  otherFiles?: string[];
  /** The keys down to the events. `NAME` stands for the hook's name. */
  at: string[];
  /**
   * - `grouped`: `{ Event: [{ matcher, hooks: [handler] }] }`
   * - `flat`: `{ Event: [{ matcher, ...handler }] }`
   */
  shape: "grouped" | "flat";
  /** The events that are flat, in a file that is grouped. */
  flatEvents?: string[];
  /** Set where the flat handlers of all events are in one list, in a shape of the tool's own. */
  list?: { eventKey: string; write(handler: Fields, name: string): Fields; read(entry: Fields): Fields };
  /**
   * For a tool that takes hooks only as code: the plugin that hands its events to the dispatcher, which reads `file`.
   * With `EVENT` in its path it is a program for each event. In the text, `__TOOL__` stands for the target's id and
   * `__ADAPTER__` for the adapter's path.
   */
  runner?: { file: string; text: string };
  /** Set where the tool removes comments from the file by pattern, and so also from inside its strings. */
  stripsComments?: true;
  /** The shell that the tool starts a command in. `user` is `$SHELL`. The defaults are `sh` and `powershell`. */
  shells?: { posix?: "sh" | "bash" | "user"; windows?: "powershell" | "git-bash" | "cmd" };
  /** Keys that the file must have. */
  constant?: Fields;
  /** The keys of a handler that can hold its command. The first is written; the others are for any shell. */
  commandKeys: [string, ...string[]];
  /** Set where `type: command` is left out. */
  untyped?: true;
  /** The key of a handler that takes the hook's name. */
  nameKey?: string;
  /** Native keys that belong to a group, not to its handlers. */
  groupKeys?: string[];
  /** The folder that scripts are copied to. */
  scripts: string;
  /**
   * For a command that runs without the adapter.
   * - `find`: the tool sets no `$CLAUDE_PROJECT_DIR`, and this shell code prints the root.
   * - `braces`: it pastes quoted text over the variable, unless that is written `${...}`.
   * - `moves`: hooks may start in any folder, so a script's path needs the root before it.
   */
  root?: { find?: string; braces?: true; moves?: true };
  /** Set in a plugin: how a command that the tool runs by itself names the plugin's folder. */
  pluginRoot?: string;
  /** Absent: only hooks in the tool's own terms can be written. */
  adapter?: AdapterLayout;
}

export type Decision = "allow" | "ask" | "deny";

export interface PermissionRule extends ToolRule {
  decision: Decision;
  reason?: string;
}

/**
 * A tool's spelling of each kind of rule that it has an exact equal for. The capital word stands for the part that
 * varies.
 */
export interface RuleSpelling {
  /** `Bash(git *)`, with one `WORD`. */
  program?: string;
  /** `Bash(git push *)`, with any `WORDS`. */
  prefix?: string;
  /** `Read(src/**)` and `Edit(src/**)`, with a `GLOB` from the root. */
  read?: string;
  edit?: string;
  /** `WebFetch(domain:HOST)`. */
  host?: string;
  /** `mcp__SERVER__TOOL`; the tool is `*` for a whole server. */
  mcp?: string;
}

/** Lists of rules in a JSON file. */
export interface RuleLists {
  file: string;
  /** The keys down to each list that the tool has. */
  at: Partial<Record<Decision, string[]>>;
  /** Absent: Claude Code's. */
  spelling?: RuleSpelling;
  /** Set where every list must be there, even if empty. */
  required?: true;
  defaultMode?: string[];
  /** The tool's own deny list, which any value replaces, so that it is written too. */
  replaces?: string[];
}

/** Rules as keys of a JSON file, each with its decision for a value. */
export interface RuleKeys {
  file: string;
  shorthand?: EntryOutput["shorthand"];
  /** The keys down to the rule, or nothing where the tool has no exact equal. */
  write(rule: PermissionRule, all: readonly PermissionRule[]): string[] | undefined;
  /** Where a rule's key must be placed, so that it does not override a stricter rule. */
  orderOf(rule: PermissionRule, at: string[]): EntryOutput["order"];
  /** The rules that have an exact form in the source. */
  read(data: Fields): { rule: PermissionRule; at: KeyPath }[];
}

/** A file of rules in a tool's own language. */
export interface PolicyLayout {
  file: string;
  format: "toml" | "text";
  /** The rule's text, or nothing where the language has no exact equal. */
  write(rule: PermissionRule, tools: Record<string, string[]>): string | undefined;
  /** The rules that have an exact form in the source, each with its key path or its offset in the text. */
  read(
    file: { text: string; data: Fields },
    tools: Record<string, string[]>,
  ): { rule: PermissionRule; at: KeyPath | number }[];
  /** The list in the settings file that makes the tool load it. */
  enable?: { at: string[]; items: string[] };
  /** Rules that the user writes in the tool's own terms, under `outputs.<target>.exec-policies`. */
  own?: {
    file: string;
    overlay: string;
    headerOverlay: string;
    /** The rule's text, or the key that is wrong and what it must be. */
    write(policy: Fields): string | { key: string; expected: string };
  };
}

export interface PermissionLayout {
  lists?: RuleLists;
  keys?: RuleKeys;
  policy?: PolicyLayout;
  /** Tools that a key of the settings file turns off. */
  switches?: Record<string, { at: string[]; off: Value }>;
  /**
   * Set where a deny rule that the tool has can be bypassed, so that the generated hook checks it as well.
   * `commands`: the tool has every rule, and misses only some forms of a command, such as `git -C . push`. The hook
   * then leaves the tool's file tools alone, and does not refuse a call when Node is missing.
   */
  leaky?: true | "commands";
}

export interface Guards {
  hooks?: HookLayout;
  permissions?: PermissionLayout;
  /** Absent: an ignore list becomes `Read` deny rules. */
  ignore?: {
    file: string;
    /** Set where a surface of the tool does not respect the file, so that the list is enforced as if there were none. */
    leaky?: true;
  };
}
