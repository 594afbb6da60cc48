/** Finds personal files that are out of date after a pull. Git never updates them, and some replace a file of the team's. */

import { USERS } from "../../targets/users.ts";
import { statOf } from "../disk/read.ts";
import { previewBuild } from "../driver/index.ts";
import type { Build } from "../driver/mode.ts";
import { selectTargets, type TargetFlag } from "../driver/target-flag.ts";
import { type Diagnostic, hasErrors, warning } from "../ir/diagnostic.ts";
import { isPersonalContent, readRecords } from "../plan/records.ts";
import type { PlannedFile } from "../plan/states.ts";
import { Changeset } from "../store/changeset.ts";
import { projectDestination } from "../store/destination.ts";
import { wholeFile } from "../syntax/text.ts";
import { buildAt, hasLocalLayer } from "./project.ts";

/** The personal files that a tool loads in place of the team's instructions. */
const OVERRIDES = Object.values(USERS).flatMap(({ personal }) =>
  personal?.instructions?.replaces ? personal.instructions.file : [],
);

function personalPaths(root: string): Set<string> {
  const { records } = readRecords(new Changeset(projectDestination(root)));
  return new Set(records.filter(isPersonalContent).map(({ path }) => path));
}

/** A warning for each personal file that is out of date. `files` are planned for a build with its local layer. */
export function stalePersonalFiles(built: Build, files: readonly PlannedFile[]): Diagnostic[] {
  const drifted = files.filter(({ state }) => state === "stale" || state === "leftover" || state === "edited");
  if (built.place || drifted.length === 0) return [];
  const personal = personalPaths(built.root);
  const replacing = new Set([...OVERRIDES, ...(built.request?.wanted?.extraRecords ?? []).map(({ path }) => path)]);
  return drifted.flatMap(({ path, state, targets }) => {
    const replacesTeams = replacing.has(path);
    if (!personal.has(path) || (state === "edited" && !replacesTeams)) return [];
    const fault = state === "edited" ? "was edited by hand and may be out of date" : "is out of date";
    const message = `this personal file ${fault}${replacesTeams ? ", and it is loaded instead of the team's version" : ""}`;
    const isSelected = targets.some((id) => built.personal?.only?.includes(id) ?? true);
    const help = `Run \`agf compile${isSelected ? "" : ` -t ${targets}`}\`. There is nothing to commit.`;
    return warning("AGF063", wholeFile(path), message, help);
  });
}

/** The same for `compile --check`, whose own plan leaves the local layer out. */
export async function checkPersonalFiles(root: string, target: TargetFlag): Promise<Diagnostic[]> {
  if (!hasLocalLayer(root) && !OVERRIDES.some((path) => statOf(root, path))) return [];
  const built = await buildAt(root, {});
  if (hasErrors(built.diagnostics)) {
    const message = "the local layer has an error, so this personal file may be out of date";
    const paths = personalPaths(root);
    const help = "Run `agf compile` to see the error.";
    return OVERRIDES.filter((path) => paths.has(path)).map((path) => warning("AGF063", wholeFile(path), message, help));
  }
  const enabled = built.source.targets;
  const targets = target === undefined ? undefined : { selected: selectTargets(target, enabled), enabled };
  return stalePersonalFiles(built, (await previewBuild(built, { scope: { targets } })).files);
}
