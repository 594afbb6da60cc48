import type { ItemKind } from "../../ir/kinds.ts";
import type { Asset, Draft } from "../../ir/source.ts";
import type { Fields } from "../../syntax/data.ts";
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
  /** The copies that it stands for, the model first. */
  from: NativeItem[];
  /** Those of them that are no tool's version. */
  unused?: NativeItem[];
  /** What the tools' versions differ in, and the tools that have them. */
  differences?: { parts: string[]; tools: string[]; settled: boolean };
  /** The spec of this name that the source has already. */
  base?: Draft;
}

/** Whether a spec is the user's own, which adoption may add to, and not a pack's. */
export function isOwnLayer({ layer }: { layer: string }): boolean {
  return layer === "project" || layer === "global";
}

/** Tells the user of something that merging does to an item. */
export type Note = (item: NativeItem, text: string) => void;
