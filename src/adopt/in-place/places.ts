/** Chooses the places that a config names, and their order. */
import type { Target } from "../../emit/target.ts";
import type { NativeFile } from "../../read/classify.ts";
import type { NativeProject } from "../../read/project.ts";
import { groupBy, unique } from "../../syntax/data.ts";

const KINDS: readonly NativeFile["kind"][] = ["instructions", "rule", "skill", "agent", "command", "mcp"];

/**
 * Of the paths that lead to one file, the one to name. That is the real path, unless only a link puts the file where
 * a target reads it.
 */
function oneForEachFile(
  { tree }: NativeProject,
  files: readonly NativeFile[],
  targets: readonly Target[],
): NativeFile[] {
  return [...groupBy(files, ({ path, kind }) => `${kind}\n${tree.real(path)}`).values()].flatMap((same) => {
    const forTargets = same.filter((file) => file.targets.some((tool) => targets.includes(tool)));
    const choices = forTargets.length > 0 ? forTargets : same;
    return choices.find(({ path }) => tree.real(path) === path) ?? choices[0] ?? [];
  });
}

/**
 * The locations of these hand-written files, best first: the preferred tool's, then those that more tools share, then
 * by the order of `tools`. An older location comes after the current ones.
 */
export function rankPlaces(
  project: NativeProject,
  files: readonly NativeFile[],
  { tools, targets, prefer }: { tools: readonly Target[]; targets: readonly Target[]; prefer?: Target },
): string[] {
  const rankOf = (file: NativeFile): number[] => [
    KINDS.includes(file.kind) ? KINDS.indexOf(file.kind) : KINDS.length,
    Number(!file.targets.some((tool) => tool === prefer)),
    Number(file.legacy === true),
    -file.targets.length,
    tools.indexOf(file.targets[0]),
  ];
  const ranked = oneForEachFile(project, files, targets)
    .map((file) => ({ at: file.at, rank: rankOf(file) }))
    .sort((a, b) => a.rank.map((value, step) => value - (b.rank[step] ?? 0)).find(Boolean) ?? 0);
  return unique(ranked.map(({ at }) => at));
}
