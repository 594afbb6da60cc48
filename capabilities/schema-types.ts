/**
 * The types of a tool's schema, which only lint uses, and helpers for writing one. Every part is optional: a tool
 * with no schema gets the general rules.
 */
import type { ItemKind } from "../src/ir/kinds.ts";
import type { Fields } from "../src/syntax/data.ts";

/** A way of writing a file that some tools forgive and others do not. */
export type Flaw =
  | "bom"
  /** A comment or a blank line before the frontmatter. */
  | "preamble"
  /** `description: Ship it: tag and push` */
  | "bare-colon"
  /** An unquoted list item that starts with `*`. */
  | "bare-item"
  /** Any other value that strict YAML rejects. */
  | "loose-yaml"
  /** `argument-hint: [tag]` */
  | "list-for-text"
  /** `description: >-` */
  | "block-text"
  | "json-comment"
  | "trailing-comma"
  | "unknown-key"
  /** Another tool's key for a rule's patterns, and none of this tool's. */
  | "foreign-globs-key"
  /** A subagent's tools as one text, or under another tool's names. */
  | "foreign-tools"
  | "linked-file"
  | "empty-matcher"
  /** A `prompt` or `agent` handler in another tool's file. */
  | "model-handler";

/** What the tool does then: skips the file, stops, applies a scoped rule everywhere, or loses that part. */
export type Effect = "dropped" | "fatal" | "always-on" | "garbled";

/** A way of breaking a format's rules on metadata. `odd-name` has other characters, or differs from its folder. */
export type MetadataFault =
  "odd-name" | "long-name" | "no-name" | "no-description" | "long-compatibility" | "odd-version";

export type Shape = "boolean" | "text" | "texts" | "list" | "mapping" | "count" | "size" | "number" | "url";

/** A value is right if it has one of the shapes, or is one of the words. */
export interface ValueType {
  is?: Shape[];
  oneOf?: string[];
  /** More shapes, for an item of a list. */
  inList?: Shape[];
  /** The keys that a mapping must have. A list among them is a choice of one. */
  needs?: (string | string[])[];
  /** What text must match, and the same in words. */
  matches?: [pattern: RegExp, words: string];
  /** A wrong spelling of a boolean is only a warning. */
  lenient?: true;
  /** No tool is known to refuse another value, so one is only a warning. */
  tolerated?: true;
  onWrongValue?: FileSchema["onWrongValue"];
}

/** A key that has no effect: always, `when` other keys have these values, or `unless` they have. */
export interface InertKey {
  key: string;
  when?: Fields;
  unless?: Fields;
  inPlugin?: true;
  why: string;
}

/** A spelling of a pattern that the tool takes to mean something else. `write` replaces the match. */
export interface GlobTrap {
  pattern: RegExp;
  effect: string;
  write?: string;
}

export interface PermissionFacts {
  /** The key that holds the `allow`, `ask` and `deny` lists. */
  at: string;
  shell: string;
  /** Tools whose path rules are never consulted, each with the tool to name instead. */
  pathless: Record<string, string>;
  /** What each pattern of a tool must start with. */
  prefixes: Record<string, string>;
  /** Tools whose patterns are paths. One leading `/` means the project's root there, and two mean the machine's. */
  pathTools: string[];
  /** Commands that a prefix rule cannot approve. */
  unapprovable: string[];
  /** The key and value that turn off every prompt. */
  bypass: [key: string, value: string];
}

export interface PluginFacts {
  /** The folder that holds the manifest and nothing else. */
  folder?: string;
  /** The keys that name components by path. */
  components?: string[];
  /** The folders in which components are found by default. */
  folders?: string[];
  needsVersion?: true;
  rootVariable?: string;
  /** The endings that each path of a component may have, the usual one first. */
  endings?: Record<string, string[]>;
  /** It refuses an `author` without a `name`, and a `homepage` that is no web address. */
  checksMetadata?: true;
  /** A path needs no `./`. */
  barePaths?: true;
  /** A file of hooks must have one of these keys. */
  hookKeys?: string[];
  /** The plugin's parts are checked as this tool's. Other manifests are checked alone. */
  decidesFormats?: true;
}

export interface MarketplaceFacts {
  /** What the names of the marketplace and of its plugins must match. */
  name: RegExp;
  /** Names that the tool keeps for itself. */
  reservedNames?: string[];
  /** The kinds of a remote source, each with the keys that it needs. Absent: sources are not checked. */
  sources?: Record<string, string[]>;
  /** The dotted key that lets a source be a bare folder name. */
  rootKey?: string;
}

export interface FileSchema {
  flaws?: Partial<Record<Flaw, Effect>>;
  /** By dotted path; `*` stands for each item of a list or mapping. */
  values?: Record<string, ValueType>;
  required?: string[];
  /** Documented keys beyond the registry's. A JSON or TOML file is checked for unknown keys only if it has this. */
  keys?: string[];
  /** A key that is not in `keys` makes the file invalid. */
  isClosed?: true;
  /** `null` is a wrong value, and not the same as no value. */
  rejectsNull?: true;
  /** In a plugin, it loses a `description` that YAML reads as a list. */
  dropsListDescription?: true;
  /** Keys that the vendor has replaced, each with its successor; `negated` if that means the opposite. */
  replaced?: Record<string, { by: string; negated?: true }>;
  /** Where the content of this deprecated file belongs, and the frontmatter that it needs there. */
  successor?: { path: string; header: Fields };
  inert?: InertKey[];
  /** Values, by dotted path, that turn off approvals or the sandbox. */
  unguarded?: Record<string, string | boolean>;

  /** What a wrong value makes the tool do with the whole file, where that is known. */
  onWrongValue?: "dropped" | "fatal";

  /** Whether the tool was seen to load a skill, subagent or plugin that has this fault. */
  loadsWith?: Partial<Record<MetadataFault, boolean>>;
  /** The dotted key of the tool's settings that may name this file, and then supplies its name and description. */
  declaredAt?: string;
  /** Tools that a list may name, beyond the registry's. */
  otherTools?: string[];
  /** What a subagent's name must match. */
  name?: RegExp;
  /** The keys that hold tool names, if lint is to check them. `approves`: the first one grants, and does not restrict. */
  toolLists?: { allowed: string; denied: string; approves?: true };
  /** Set where `model` is checked against the registry's pattern. */
  models?: { examples: string[]; costly?: string };
  /** The subagents that exist without a file. */
  builtInAgents?: string[];
  /** How a command names its arguments, and the pattern, with one group, of shell code that it runs; `common` is the source's. */
  placeholder?: string;
  shellBlock?: RegExp | "common";
  /** The tool replaces `$0` to `$9` with arguments, anywhere in the text. */
  positionalArguments?: true;

  globTraps?: GlobTrap[];
  /** Other keys that the tool takes for a rule's patterns. */
  globKeys?: string[];
  /** With no patterns, no description and no mode, nothing loads the rule. */
  needsTrigger?: true;
  /** How many imports deep the tool follows. */
  importDepth?: number;

  /** Values of a server's `type` beyond those that agf writes. */
  types?: Record<string, "stdio" | "remote">;
  /** A `url` needs no `type`. */
  infersTransport?: true;
  urlKeys?: string[];
  reservedNames?: string[];
  /** The keys that only one transport takes. The tool refuses them on a server of the other. */
  transportKeys?: Record<"stdio" | "remote", string[]>;
  /** Servers are checked as they are written, though the layout has a dialect. */
  nativeShape?: true;
  /** Servers may also stand at the top of the file. */
  bareServers?: true;

  /** What a handler with no timeout waits for, in words. */
  defaultTimeout?: string;
  /** A timeout of 0 means none. */
  endlessAtZero?: true;
  /** A handler needs no `type`. */
  typeOptional?: true;
  /** Other keys that hold a handler's command, and its timeout. */
  commandKeys?: string[];
  timeoutKeys?: string[];
  /** Handler keys that count only for some types. */
  onlyFor?: Record<string, string[]>;
  /** It runs one copy of a command that is in its own file and in another tool's. */
  mergesCommands?: true;
  /** A flat list of handlers may hold nested groups too. */
  takesGroups?: true;
  /** Events that match it take `*` for a regular expression, which it is not. */
  starFails?: RegExp;
  /** A matcher for a fixed set of values is one exact value, and no pattern. */
  exactValues?: true;
  /** A matcher must have the tool's own names: it has no aliases for the common ones. */
  ownToolNames?: true;

  permissions?: PermissionFacts;
  plugin?: PluginFacts;
  /** The dotted path of each plugin folder that this file lists. Such a plugin needs no manifest. */
  pluginsAt?: string;
  marketplace?: MarketplaceFacts;
}

export type SchemaKind = ItemKind | "plugin" | "other";

export interface ToolSchema {
  /** By kind, or by path for a file that differs from the rest of its kind. */
  files: Partial<Record<SchemaKind | `${string}.${string}`, FileSchema>>;
  /**
   * Files that agf does not write. `path` ends a project path, and `*` in it stands for part of a name. Where other
   * programs use that path too, a file counts only if its text matches `holds`. `schema` is its key in `files`, if that
   * is not its path or its kind.
   */
  extraFiles?: {
    path: string;
    holds?: RegExp;
    schema?: string;
    kind: "plugin" | "other";
    format: "json" | "toml" | "yaml" | "text";
  }[];
  /** Files that people expect the tool to read, and that it does not; each with what to do instead. */
  unread?: Record<string, string>;
  /** Absolute folders that are the same on each of the machines that the vendor runs agents on. */
  hostedFolders?: string[];
  /** Files that it ignores when another exists. */
  shadowed?: Record<string, string>;
  /** Lines that are configuration for this tool, and plain text to others. */
  configLines?: RegExp;
}

export const boolean: ValueType = { is: ["boolean"] };
export const text: ValueType = { is: ["text"] };
export const texts: ValueType = { is: ["texts"] };
export const textOrTexts: ValueType = { is: ["text", "texts"] };
export const mapping: ValueType = { is: ["mapping"] };
export const count: ValueType = { is: ["count"] };

export function words(list: string): string[] {
  return list.split(" ");
}

export function oneOf(list: string): ValueType {
  return { oneOf: words(list) };
}

export function all(effect: Effect, ...flaws: Flaw[]): Partial<Record<Flaw, Effect>> {
  return Object.fromEntries(flaws.map((flaw) => [flaw, effect]));
}

export function loadsAllBut(...refused: MetadataFault[]): FileSchema["loadsWith"] {
  const faults: MetadataFault[] = ["odd-name", "long-name", "no-name", "no-description", "long-compatibility"];
  return Object.fromEntries(faults.map((fault) => [fault, !refused.includes(fault)]));
}

/** One type for several keys. */
export function each(keys: string, type: ValueType): Record<string, ValueType> {
  return Object.fromEntries(words(keys).map((key) => [key, type]));
}

export const NOT_YAML: Flaw[] = ["bare-colon", "bare-item", "loose-yaml"];
export const NOT_JSON: Flaw[] = ["json-comment", "trailing-comma"];
