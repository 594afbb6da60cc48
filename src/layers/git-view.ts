/** What git makes of the paths that the local layer would write. */
import { resolve } from "node:path";
import { ignoreRulesOf, trackedAmong } from "../disk/git.ts";
import { isConfined } from "../disk/paths.ts";
import { realPathIn } from "../disk/read.ts";
import { unique } from "../syntax/data.ts";

/** `tracked`, or `included`: a `!` line of a `.gitignore` names it, which no exclude file can overrule. */
export type Exposure = "tracked" | "included";

/** Those of `paths` that git would commit, whatever agf excludes. The `passing` lines are about to go. */
export function exposedToGit(
  root: string,
  paths: readonly string[],
  passing: readonly string[] = [],
): Map<string, Exposure> {
  const real = new Map(paths.map((path) => [path, realPathIn(root, path)]));
  const asked = unique(real.values()).filter((path) => isConfined(root, resolve(root, path)));
  if (asked.length === 0) return new Map();
  const tracked = trackedAmong(root, asked);
  const rules = ignoreRulesOf(root, asked);
  const isIncluded = (path: string): boolean => {
    const rule = rules.get(path);
    return rule?.isShared === true && !rule.ignores && !passing.includes(rule.pattern);
  };
  return new Map(
    [...real].flatMap(([path, behind]): [string, Exposure][] =>
      tracked.has(behind) ? [[path, "tracked"]] : isIncluded(behind) ? [[path, "included"]] : [],
    ),
  );
}
