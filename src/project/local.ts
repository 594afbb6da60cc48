/** A project's build, with its local layer. Only a project that has one loads this. */
import { GitFailure, trackedAmong, tryGit } from "../disk/git.ts";
import { gapDiagnostics } from "../emit/gaps.ts";
import { hasErrors } from "../ir/diagnostic.ts";
import type { Output } from "../ir/output.ts";
import { loadLocal } from "../layers/local.ts";
import { withoutRepeats } from "../layers/merge.ts";
import { emitPersonal } from "../layers/personal.ts";
import { readLedger } from "../plan/ledger.ts";
import { Planner } from "../plan/planner.ts";
import { isPersonalRecord, type Owned } from "../plan/records.ts";
import { LOCAL_FOLDER } from "../source/root.ts";
import { Changeset } from "../store/changeset.ts";
import { projectPlace } from "../store/place.ts";
import { groupBy } from "../syntax/data.ts";
import type { Build, BuildOptions } from "./build.ts";
import { hasLostState } from "./personal-plan.ts";

/** The manifest names the team's outputs as it would with no local layer, though here personal ones stand in their place. */
function manifestLines(root: string, outputs: Output[]): Owned[] {
  if (outputs.length === 0) return [];
  const byPath = groupBy(outputs, ({ path }) => path);
  const disk = new Changeset(projectPlace(root));
  const ledger = readLedger(disk);
  const isLost = hasLostState(disk, ledger);
  const planner = new Planner(disk, byPath, ledger, {
    couldProduce: () => false,
    only: new Set(byPath.keys()),
    // The entries that the real plan takes back as agf's must count here too.
    ...(isLost && { hasLostState: true, isPersonal: () => true }),
  });
  planner.run(() => false);
  // A mapping or list that was made for personal entries alone is not the team's.
  const containerOf = (path: string, at: readonly unknown[]): string => JSON.stringify([path, at]);
  const teamContainers = new Set([
    ...ledger.records.flatMap(({ path, kind, at = [], only }) =>
      kind === "made" && !only ? containerOf(path, at) : [],
    ),
    ...outputs.flatMap((output) =>
      output.type === "entry"
        ? [...output.at, ""].map((_, length) => containerOf(output.path, output.at.slice(0, length)))
        : [],
    ),
  ]);
  const isTeams = ({ path, kind, at = [], only }: Owned): boolean =>
    byPath.has(path) && !only && (kind !== "made" || teamContainers.has(containerOf(path, at)));
  const planned = planner.verdicts.flatMap(({ records }) => records);
  return (isLost ? planned.map((record) => ({ ...record, only: undefined })) : planned).filter(isTeams);
}

export async function withLocalLayer(
  team: Build,
  { markers = true, pending, personal }: Omit<BuildOptions, "cwd">,
): Promise<Build> {
  const local = await loadLocal(team.root, team.source, pending);
  // Without git's answers no file is known to stay private. The error stops every command that writes.
  const failure = tryGit(() => trackedAmong(team.root, [LOCAL_FOLDER]));
  if (failure instanceof GitFailure) {
    const { diagnostic } = failure.about("which files can hold your local layer without being committed");
    const diagnostics = withoutRepeats([...team.diagnostics, ...local.diagnostics, diagnostic]);
    return { ...team, source: local.source, drafts: [...team.drafts, ...local.drafts], diagnostics };
  }
  const emitted = await emitPersonal(team, local, markers);
  const displaced = new Set(emitted.displaced.map(({ path }) => path));
  const shared = team.outputs.filter(({ path }) => !displaced.has(path));
  const records = manifestLines(team.root, emitted.displaced);
  if (personal === false) {
    const keeps = (record: Owned): boolean => isPersonalRecord(record) || displaced.has(record.path);
    return { ...team, outputs: shared, planning: { records, keeps }, personal: { paths: new Set() } };
  }

  const paths = new Set(emitted.outputs.map(({ path }) => path));
  const further = [...emitted.diagnostics, ...gapDiagnostics(emitted.gaps, local.source.config)];
  return {
    ...team,
    source: local.source,
    drafts: [...team.drafts, ...local.drafts],
    outputs: [...shared, ...emitted.outputs],
    gaps: [...team.gaps, ...emitted.gaps],
    diagnostics: withoutRepeats([
      ...team.diagnostics,
      ...local.diagnostics,
      ...(hasErrors(local.diagnostics) ? [] : further),
    ]),
    planning: { records, isPersonal: (path) => paths.has(path) },
    personal: { paths, only: local.only },
  };
}
