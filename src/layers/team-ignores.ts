/** What git will ignore in every checkout once this run is over. The disk may still hold an older managed block. */
import { posix } from "node:path";
import ignore from "ignore";
import { ignoreRulesOf } from "../disk/git.ts";
import { readText, realPathIn } from "../disk/read.ts";
import { collect } from "../ir/diagnostic.ts";
import { findBlock } from "../plan/edit/block.ts";
import { Changeset } from "../store/changeset.ts";
import { projectPlace } from "../store/place.ts";
import { FolderIgnores } from "./folder-ignores.ts";
import { type Exposure, exposedToGit } from "./git-view.ts";
import type { Team } from "./personal-source.ts";

const GITIGNORE = ".gitignore";

function plannedBlock({ outputs }: Team, path: string): string | undefined {
  const block = outputs.find((output) => output.path === path);
  return block?.type === "block" ? block.text : undefined;
}

function olderLines({ root }: Team): string[] {
  return collect([], () => findBlock(GITIGNORE, readText(root, GITIGNORE).text))?.text.split("\n") ?? [];
}

/** Those of `paths` that no commit would notice change. An exclude line does not count: it may be for a personal file. */
export function ignoredByTeam(team: Team, paths: readonly string[]): Set<string> {
  const { root, source, excluded = [] } = team;
  const real = new Map(paths.map((path) => [path, realPathIn(root, path)]));
  const block = plannedBlock(team, posix.normalize(source.config.gitignore?.path ?? GITIGNORE));
  const managed = ignore().add(block ?? excluded);
  const older = olderLines(team);
  const rules = ignoreRulesOf(root, [...real.values()].filter(ignore.isPathValid));
  // These lines are in a `.gitignore` too, but only on this machine.
  const personal = new Set(new FolderIgnores(new Changeset(projectPlace(root)), [...real.values()]).listed);
  const isIgnored = (path: string): boolean => {
    const rule = personal.has(path) ? undefined : rules.get(path);
    if (rule?.isShared && !older.includes(rule.pattern)) return rule.ignores;
    return ignore.isPathValid(path) && managed.ignores(path);
  };
  const ignored = [...real].flatMap(([path, behind]) => (isIgnored(behind) ? path : []));
  const exposed = exposedByTeam(team, ignored);
  return new Set(ignored.filter((path) => !exposed.has(path)));
}

/** Those of `paths` that git will commit, whatever agf excludes. The `!` lines of `gitignore.allow` count. */
export function exposedByTeam(team: Team, paths: readonly string[]): Map<string, Exposure> {
  const exposed = exposedToGit(team.root, paths, olderLines(team));
  const managed = ignore().add(plannedBlock(team, GITIGNORE) ?? []);
  for (const path of paths.filter((other) => !exposed.has(other))) {
    const real = realPathIn(team.root, path);
    if (ignore.isPathValid(real) && managed.test(real).unignored) exposed.set(path, "included");
  }
  return exposed;
}
