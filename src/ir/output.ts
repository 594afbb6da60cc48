/** What the emitters return: outputs, and the gaps of each target. */
import type { Fields, Value } from "../syntax/data.ts";
import type { Syntax } from "../syntax/meaning.ts";
import type { Span } from "../syntax/text.ts";
import type { ItemKind } from "./kinds.ts";

/** A spec, or another part of the source, that feeds an output. */
export interface Contributor {
  kind: ItemKind;
  name: string;
  /** Its source file. */
  path: string;
}

interface OutputBase {
  /** Relative to the project root, with forward slashes. */
  path: string;
  /** The targets that need it. `compile -t` writes an output if it names one of them. */
  targets: string[];
  from: Contributor[];
}

/** A file that agf generates completely. */
export interface FileOutput extends OutputBase {
  type: "file";
  /** A string for generated text; bytes for an asset or script, which is copied as it is. */
  content: string | Uint8Array;
  executable: boolean;
  /** How its tools read it, where the extension does not say that. */
  syntax?: Syntax;
  /** Set if the tools reach this file through a link. agf then makes only the link, and `content` is what they find. */
  link?: Link;
}

/** A symbolic link. Both paths start at the project root. */
export interface Link {
  /** The output's own path, or a folder above it. */
  path: string;
  target: string;
}

/** The path that agf writes for an output. */
export function writtenPath(output: Output): string {
  return (output.type === "file" && output.link?.path) || output.path;
}

/** Picks the list element whose keys have these values (null: the key is absent), and creates it if there is none. */
export interface Selector {
  where: Record<string, string | null>;
}

/** For a key of a mapping in which order matters, so that its position depends on what the user has there. */
export interface KeyOrder {
  /** The lowest and the highest index that it may have among the mapping's other members. */
  bounds(others: [key: string, value: Value | undefined][]): [number, number];
  /** Whether a file that holds `data` must not get the key, since no position would be right. */
  isBarred(data: Fields): boolean;
}

/** One entry of a JSON or TOML file that the user and other programs write to as well. */
export interface EntryOutput extends OutputBase {
  type: "entry";
  format: "json" | "toml";
  /** From the top of the file: `["mcpServers", "db"]`, `["hooks", "Stop", { where: { matcher: null } }, "hooks"]`. */
  at: (string | Selector)[];
  /**
   * - `key`: the key at `at` has this value.
   * - `item`: the list at `at` holds this value, once. New items keep the order in which they are given.
   * - `default`: the tool needs the key to exist (`version: 1`, an empty list). An existing value is kept.
   */
  mode: "key" | "item" | "default";
  /** For a key: the scalar that a file may have in place of the mapping, and the one pair that it is short for. */
  shorthand?: [key: string, value: Value];
  order?: KeyOrder;
  /** For a key: if the user has another value there, that stays and is no conflict. */
  yields?: true;
  /** Set where the tool takes comment marks inside strings for comments. The file then has them as escapes. */
  stripsComments?: true;
  value: Value;
}

/** A marked block in a text file whose other lines are the user's, such as an ignore file. */
export interface BlockOutput extends OutputBase {
  type: "block";
  /** How the two marker lines are written: `# ...` or `<!-- ... -->`. */
  comment: "hash" | "html";
  /** Where a new block goes. In an ignore file it goes first, so that it cannot undo one of the user's patterns. */
  position: "start" | "end";
  /** The lines between the markers, each with its line break. */
  text: string;
}

export type Output = FileOutput | EntryOutput | BlockOutput;

/** One spec's loss on one target. A run groups these by target and feature before it prints them. */
export interface Gap {
  code: "AGF201" | "AGF202" | "AGF203" | "AGF206" | "AGF207" | "AGF208";
  target: string;
  /** A kind (`hook`), or a kind and one of its fields or traits (`agent.tools`). */
  feature: string;
  item: Contributor;
  /** Worked out on demand, since only the first gap of a group is quoted. */
  at: () => Span;
  /** What the tool does instead, and what the user can do about it. */
  loss: string;
  help: string;
  /** The part of the spec that is lost, where it is not the whole field: a tool name, a permission rule. */
  subject?: string;
  /** The output that would carry the item, where the loss is that agf does not write it. */
  file?: string;
  /** Set where the loss comes from the layer and not from the tool, so that code can tell the two apart. */
  cause?: "no-personal-file";
}

/** Whether an output is a key that the file must have, such as its version. It says nothing about a spec. */
export function isDefaultEntry(output: Output): output is EntryOutput & { mode: "default" } {
  return output.type === "entry" && output.mode === "default";
}
