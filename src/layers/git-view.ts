/** Asks git which paths it ignores and which it would commit, so that the local layer never changes a committed file. */
import { posix, resolve } from "node:path";
import { ignoreRulesOf, trackedAmong } from "../disk/git.ts";
import { isConfined } from "../disk/paths.ts";
import { readText, realPathIn } from "../disk/read.ts";
import { collect } from "../ir/diagnostic.ts";
import { findBlock } from "../plan/edit/block.ts";
import { Changeset } from "../store/changeset.ts";
import { projectDestination } from "../store/destination.ts";
import { unique } from "../syntax/data.ts";
import { gitignoreMatcher, isPlainRelativePath } from "../syntax/globs.ts";
import { FolderIgnores, GITIGNORE } from "./ignore-files.ts";
import type { Team } from "./local.ts";

/** `tracked`, or `included`: a `!` line of a `.gitignore` names it, which no exclude file can overrule. */
export type Exposure = "tracked" | "included";

/** Those of `paths` that git would commit, whatever agf excludes. The `outdated` lines are about to be removed. */
export function exposedToGit(
  root: string,
  paths: readonly string[],
  outdated: readonly string[] = [],
): Map<string, Exposure> {
  const real = new Map(paths.map((path) => [path, realPathIn(root, path)]));
  const asked = unique(real.values()).filter((path) => isConfined(root, resolve(root, path)));
  if (asked.length === 0) return new Map();
  const tracked = trackedAmong(root, asked);
  const rules = ignoreRulesOf(root, asked);
  const isIncluded = (path: string): boolean => {
    const rule = rules.get(path);
    return rule?.isShared === true && !rule.ignores && !outdated.includes(rule.pattern);
  };
  return new Map(
    [...real].flatMap(([path, behind]): [string, Exposure][] =>
      tracked.has(behind) ? [[path, "tracked"]] : isIncluded(behind) ? [[path, "included"]] : [],
    ),
  );
}

function plannedBlock({ outputs }: Team, path: string): string | undefined {
  const block = outputs.find((output) => output.path === path);
  return block?.type === "block" ? block.text : undefined;
}

/** The lines of agf's block in `.gitignore` before this run, which the planned block replaces. */
function olderLines({ root }: Team): string[] {
  return collect([], () => findBlock(GITIGNORE, readText(root, GITIGNORE).text))?.text.split("\n") ?? [];
}

/** Those of `paths` that git ignores in every checkout once this run is over. An exclude line does not count: it may be for a personal file. */
export function ignoredByTeam(team: Team, paths: readonly string[]): Set<string> {
  const { root, source, excluded = [] } = team;
  const real = new Map(paths.map((path) => [path, realPathIn(root, path)]));
  const block = plannedBlock(team, posix.normalize(source.config.gitignore?.path ?? GITIGNORE));
  const managed = gitignoreMatcher(block ?? excluded);
  const older = olderLines(team);
  const rules = ignoreRulesOf(root, [...real.values()].filter(isPlainRelativePath));
  // These lines are in a `.gitignore` too, but only on this machine.
  const personal = new Set(new FolderIgnores(new Changeset(projectDestination(root)), [...real.values()]).listed);
  const isIgnored = (path: string): boolean => {
    const rule = personal.has(path) ? undefined : rules.get(path);
    if (rule?.isShared && !older.includes(rule.pattern)) return rule.ignores;
    return managed.ignores(path);
  };
  const ignored = [...real].flatMap(([path, behind]) => (isIgnored(behind) ? path : []));
  const exposed = exposedByTeam(team, ignored);
  return new Set(ignored.filter((path) => !exposed.has(path)));
}

/** Those of `paths` that git will commit, whatever agf excludes. The `!` lines of `gitignore.allow` count. */
export function exposedByTeam(team: Team, paths: readonly string[]): Map<string, Exposure> {
  const exposed = exposedToGit(team.root, paths, olderLines(team));
  const managed = gitignoreMatcher(plannedBlock(team, GITIGNORE) ?? []);
  for (const path of paths.filter((other) => !exposed.has(other))) {
    const real = realPathIn(team.root, path);
    if (managed.unignores(real)) exposed.set(path, "included");
  }
  return exposed;
}
