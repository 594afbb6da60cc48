/** The result of merging native items, and the keys by which items are matched. */
import type { ItemKind } from "../../ir/kinds.ts";
import type { Asset, Draft } from "../../ir/source.ts";
import type { Fields } from "../../syntax/data.ts";
import { foldName } from "../../syntax/file-names.ts";
import { collapseSpace } from "../../syntax/text.ts";
import type { NativeItem } from "../item.ts";

/** One spec, made of the copies of one item. */
export interface Merged {
  kind: ItemKind;
  name: string;
  /** For a skill, the folder that it is limited to. */
  scope?: string;
  data: Fields;
  body: string;
  assets: Asset[];
  /** The copies that it replaces. The first is the model for the spec. */
  from: NativeItem[];
  /** The copies in `from` that no tool uses. */
  unused?: NativeItem[];
  /**
   * The parts in which versions differ, and the tools that have a version. `settled` means that `--prefer` chose one.
   */
  differences?: { parts: string[]; tools: string[]; settled: boolean };
  /** The spec of this name that the source has already. */
  base?: Draft;
}

/** Whether a spec is the user's own, which adoption may add to, and not a pack's. */
export function isOwnLayer({ layer }: { layer: string }): boolean {
  return layer === "project" || layer === "global";
}

/** Tells the user about a change that merging makes to an item. */
export type Note = (item: NativeItem, text: string) => void;

/** Why a copy cannot go into the source beside the other copies. */
export type MergeConflict =
  | { code: "same-name-but-for-case"; other: string }
  | { code: "other-server-address"; other: string }
  | { code: "name-used-by-layer"; layer: string };

export function describeConflict(conflict: MergeConflict): string {
  switch (conflict.code) {
    case "same-name-but-for-case":
      return `it and ${conflict.other} would be one file on macOS and Windows; rename one of them`;
    case "other-server-address":
      return `its command or URL differs from that of ${conflict.other}, and a spec has only one`;
    case "name-used-by-layer":
      return `\`${conflict.layer}\` has one of this name, which agf does not change; rename this one`;
  }
}

export function keyOf({ kind, name, scope = "" }: { kind: ItemKind; name: string; scope?: string }): string {
  return `${kind}\n${scope}\n${kind === "mcp" ? name : foldName(name).replaceAll(":", "-")}`;
}

/** The key of a spec in the source. There, only a skill's scope is a part of its identity. */
export function keyOfSpec({ kind, name, scope }: { kind: ItemKind; name: string; scope?: string }): string {
  return keyOf({ kind, name, scope: kind === "skill" ? scope : undefined });
}

/** A new name for a command that has a skill's name. No command or skill among `others` has it. */
export function freeCommandName(name: string, others: readonly { kind: ItemKind; name: string }[]): string {
  const keyFor = (called: string): string => keyOf({ kind: "command", name: called });
  const used = new Set(
    others.flatMap(({ kind, name }) => (kind === "command" || kind === "skill" ? keyFor(name) : [])),
  );
  let free = `${name}-command`;
  for (let count = 2; used.has(keyFor(free)); count++) free = `${name}-command-${count}`;
  return free;
}

/** Whether one of `others` has the words of an item's description, in its own description or in its text. */
export function hasDescriptionOf({ fields }: NativeItem, others: readonly NativeItem[]): boolean {
  const oneLine = (text: unknown = ""): string => collapseSpace(String(text));
  const wanted = oneLine(fields.description);
  return (
    wanted === "" ||
    others.some((other) => oneLine(`${other.fields.description ?? ""} ${other.document.body}`).includes(wanted))
  );
}
