/** The registry: each tool's facts, built when they are first read. */
import { TARGET_IDS, type TargetId } from "./ids.ts";
import { FACTS } from "./tools.generated.ts";
import type { Capabilities } from "./types.ts";

/** A list with one item for each target. An item is made when it is first read, so a target that is off costs nothing. */
export function perTarget<Item>(make: (id: TargetId, index: number) => Item): readonly Item[] {
  const list = new Array<Item>(TARGET_IDS.length);
  for (const [index, id] of TARGET_IDS.entries()) {
    const get = (): Item => Object.defineProperty(list, index, { value: make(id as TargetId, index) })[index] as Item;
    Object.defineProperty(list, index, { get, configurable: true, enumerable: true });
  }
  return list;
}

/** Going through all of it builds every entry. A compile uses `toolsNamed`. */
export const REGISTRY: readonly Capabilities[] = perTarget((id) => FACTS[id]());

export function toolsNamed(ids: readonly string[]): Capabilities[] {
  return TARGET_IDS.filter((id) => ids.includes(id)).map((id) => REGISTRY[TARGET_IDS.indexOf(id)] as Capabilities);
}
