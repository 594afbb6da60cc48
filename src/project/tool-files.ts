import { TARGETS } from "../../targets/index.ts";
import { placesOf } from "../read/places.ts";
import { NativeProject } from "../read/project.ts";
import { openTree, stepsTo } from "../read/tree.ts";
import { unique } from "../syntax/data.ts";

/**
 * The tools' files at the root, and in each folder on the way to one of `paths`. A tool does not ask git, so the
 * folders that it reads are walked, with what git ignores in them.
 */
export function openToolFiles(root: string, paths: readonly string[]): NativeProject {
  const places = unique(TARGETS.flatMap(placesOf).map(({ at }) => at));
  const folders = ["", ...unique(paths.flatMap(stepsTo)).map((folder) => `${folder}/`)];
  const within = folders.flatMap((folder) => places.map((at) => folder + at));
  return new NativeProject(openTree(root, within), TARGETS);
}
