/** Says which targets an output belongs to. */
import { targetsNamed } from "../../targets/index.ts";

/** Which of `targets` a file is for. Identical instruction files are planned for all tools together, but each has its own. */
export function ownersOf({ path, targets }: { path: string; targets: readonly string[] }): readonly string[] {
  const owners = targetsNamed(targets).filter(({ instructions }) => instructions?.file === path);
  return owners.length > 0 ? owners.map(({ id }) => id) : targets;
}
