/** Personal files that a pull has left behind. Git never updates them, and some take the place of a file of the team's. */
import { USERS } from "../../targets/users.ts";
import { statOf } from "../disk/read.ts";
import { type Diagnostic, hasErrors, warning } from "../ir/diagnostic.ts";
import { readLedger } from "../plan/ledger.ts";
import { isPersonalContent } from "../plan/records.ts";
import type { PlannedFile } from "../plan/states.ts";
import { Changeset } from "../store/changeset.ts";
import { wholeFile } from "../syntax/text.ts";
import { type Build, buildAt, hasLocalLayer } from "./build.ts";
import { placeOf, planBuild } from "./compile.ts";
import { selectTargets, type TargetFlag } from "./select.ts";

/** The personal files that a tool loads in place of the team's instructions. */
const OVERRIDES = Object.values(USERS).flatMap(({ personal }) =>
  personal?.instructions?.replaces ? personal.instructions.file : [],
);

/** A warning for each personal file that is out of date. `files` are planned for a build with its local layer. */
export function stalePersonalFiles(built: Build, files: readonly PlannedFile[]): Diagnostic[] {
  const drifted = files.filter(({ state }) => state === "stale" || state === "leftover" || state === "edited");
  if (built.place || drifted.length === 0) return [];
  const { records } = readLedger(new Changeset(placeOf(built)));
  const personal = new Set(records.filter(isPersonalContent).map(({ path }) => path));
  const standIns = new Set([...OVERRIDES, ...(built.planning?.records ?? []).map(({ path }) => path)]);
  return drifted.flatMap(({ path, state, targets }) => {
    const isStandIn = standIns.has(path);
    if (!personal.has(path) || (state === "edited" && !isStandIn)) return [];
    const fault = state === "edited" ? "was edited by hand and may be out of date" : "is out of date";
    const message = `this personal file ${fault}${isStandIn ? ", and it is loaded in place of the team's version" : ""}`;
    const isSelected = targets.some((id) => built.personal?.only?.includes(id) ?? true);
    const help = `Run \`agf compile${isSelected ? "" : ` -t ${targets}`}\`. There is nothing to commit.`;
    return warning("AGF063", wholeFile(path), message, help);
  });
}

/** The same for `compile --check`, whose own plan leaves the local layer out. */
export async function checkPersonalFiles(root: string, target: TargetFlag): Promise<Diagnostic[]> {
  if (!hasLocalLayer(root) && !OVERRIDES.some((path) => statOf(root, path))) return [];
  const built = await buildAt(root, {});
  const disk = new Changeset(placeOf(built));
  if (hasErrors(built.diagnostics)) {
    const message = "the local layer has an error, so this personal file may be out of date";
    const paths = new Set(
      readLedger(disk)
        .records.filter(isPersonalContent)
        .map(({ path }) => path),
    );
    const help = "Run `agf compile` to see the error.";
    return OVERRIDES.filter((path) => paths.has(path)).map((path) => warning("AGF063", wholeFile(path), message, help));
  }
  const targets = target === undefined ? undefined : selectTargets(target, built.source.targets);
  return stalePersonalFiles(built, (await planBuild(disk, built, { targets })).files);
}
