/** Every target: a tool's layout together with its facts, built when it is first read. */
import { TARGET_IDS } from "../capabilities/ids.ts";
import { perTarget, REGISTRY } from "../capabilities/index.ts";
import type { Capabilities } from "../capabilities/types.ts";
import { producibleBy } from "../src/emit/paths.ts";
import type { Target } from "../src/emit/target.ts";
import { LAYOUTS } from "./layouts.generated.ts";

/** In the registry's order. Going through all of it builds every target. A compile uses `targetsNamed`. */
export const TARGETS: readonly Target[] = perTarget((id, index) => LAYOUTS[id](REGISTRY[index] as Capabilities));

export function targetsNamed(ids: readonly string[]): Target[] {
  return TARGET_IDS.filter((id) => ids.includes(id)).map((id) => TARGETS[TARGET_IDS.indexOf(id)] as Target);
}

let producible: ((path: string) => boolean) | undefined;

/** Whether any target, enabled or not, could write this path. */
export function couldProduce(path: string): boolean {
  producible ??= producibleBy(TARGETS);
  return producible(path);
}
