/** What the readers of other compilers' sources have in common. */
import type { Tree } from "../../read/tree.ts";
import type { Fields, Value } from "../../syntax/data.ts";
import { isFields } from "../../syntax/data.ts";
import type { NewSpec } from "../spec-file.ts";

export interface PeerSpec extends NewSpec {
  from: string[];
  /** Its body is in the source's syntax already. */
  isFenced?: true;
}

export interface PeerSource {
  id: string;
  /** Its config and its folders, which the user may delete afterwards. */
  places: string[];
  /** The tools that it compiles for, of those that agf has. */
  targets: string[];
  specs: PeerSpec[];
  /** The files that have been looked at. */
  opened: Set<string>;
  /** Each key or file that is not carried over. */
  dropped: { path: string; key?: string; reason: string; secret?: true }[];
}

export interface Peer {
  id: string;
  isIn(tree: Tree): boolean;
  read(tree: Tree): PeerSource;
}

export function fieldsOf(value: Value | undefined): Fields {
  return isFields(value) ? value : {};
}

export function textsOf(value: Value | undefined): string[] {
  return [value ?? []].flat().filter((item) => typeof item === "string");
}

/** Reports each key of `data` but the `known` ones. */
export function dropOthers(
  source: PeerSource,
  path: string,
  data: Fields,
  known: readonly string[],
  prefix = "",
): void {
  for (const key of Object.keys(data).filter((name) => !known.includes(name))) {
    source.dropped.push({ path, key: prefix + key, reason: "this key is not carried over" });
  }
}
