/** Adds the local layer to the project mode's build and plan. Only a project with personal files loads this. */

import { TARGETS } from "../../targets/index.ts";
import { GitFailure, trackedAmong, tryGit } from "../disk/git.ts";
import type { Build, BuildOptions } from "../driver/mode.ts";
import { gapDiagnostics } from "../emit/gaps.ts";
import { type Diagnostic, hasErrors, warning } from "../ir/diagnostic.ts";
import type { Output } from "../ir/output.ts";
import { exposedToGit } from "../layers/git-view.ts";
import { updateIgnoreFiles } from "../layers/ignore-files.ts";
import { loadLocal } from "../layers/local.ts";
import { withoutRepeats } from "../layers/merge.ts";
import { emitPersonal } from "../layers/personal.ts";
import { personalPathsOf, teamFiles } from "../layers/personal-targets.ts";
import { personalInIndex } from "../plan/git-records.ts";
import { type Plan, planOutputs, planRecords } from "../plan/plan.ts";
import {
  isPersonalContent,
  isPersonalRecord,
  type ManifestRecord,
  NO_HASH,
  readRecords,
  type StoredRecords,
} from "../plan/records.ts";
import { NO_PATHS, type PlanRequest } from "../plan/request.ts";
import { isDrift, type PlannedFile } from "../plan/states.ts";
import { LOCAL_FOLDER } from "../source/root.ts";
import { Changeset } from "../store/changeset.ts";
import { projectDestination } from "../store/destination.ts";
import { listRuns } from "../store/undo.ts";
import { unique } from "../syntax/data.ts";
import { illegalInPath } from "../syntax/file-names.ts";
import { unmanagedMatcher } from "../syntax/globs.ts";
import { ignoreLiteral } from "../syntax/quoting.ts";
import { wholeFile } from "../syntax/text.ts";
import { countOf } from "../syntax/words.ts";

/** Makes the next run look at the exclude file, even if by then nothing else is personal. */
const EXCLUDE_FILE_RECORD: ManifestRecord = {
  path: ".git/info/exclude",
  kind: "created",
  hash: NO_HASH,
  targets: [],
  only: "personal",
};

/** Replaces the advice to run `adopt`, which writes to the team's source and so skips personal files. */
function withoutAdopt(diagnostic: Diagnostic): Diagnostic {
  const keep = `To keep your text, copy it into \`${LOCAL_FOLDER}/\`.`;
  if (diagnostic.code === "AGF020") return { ...diagnostic, help: `${keep} Then delete it here.` };
  const help = `${keep} \`agf compile --force\` then replaces it here, and \`agf undo\` restores it.`;
  return diagnostic.code === "AGF204" ? { ...diagnostic, help } : diagnostic;
}

/** Whether this checkout has compiled before, and its state is gone. */
function hasLostState({ place }: Changeset, { stateData }: StoredRecords): boolean {
  return !stateData.agf && listRuns(place).some(({ command }) => command.startsWith("compile"));
}

/** Plans for a checkout that has personal files, or has had some, and keeps those files out of git. */
export async function planPersonal(
  disk: Changeset,
  { personal, excluded = [] }: Build,
  request: PlanRequest,
  stored: StoredRecords,
): Promise<Plan> {
  const { root } = disk.place;
  const { wanted, scope } = request;
  const { outputs, extraRecords = [] } = wanted;
  const isPersonalPath = personalPathsOf(TARGETS);
  const own = personal?.paths ?? new Set<string>();
  const recorded = unique(stored.records.filter(isPersonalRecord).map(({ path }) => path));
  const former = recorded.filter((path) => !own.has(path) && !illegalInPath(path));
  const exposed = exposedToGit(root, former);
  const tracked = stored.records.filter((record) => isPersonalRecord(record) && exposed.get(record.path) === "tracked");
  const staged = new Set(personalInIndex(root, tracked));
  const paths = outputs.map(({ path }) => path);
  const planned = await planOutputs(
    disk,
    {
      ...request,
      wanted: {
        ...wanted,
        personal: { paths: wanted.personal?.paths ?? NO_PATHS, isStateLost: hasLostState(disk, stored) },
        extraRecords: [
          ...extraRecords,
          ...(personal || excluded.length > 0 ? [EXCLUDE_FILE_RECORD] : []),
          // This run deletes these files, but they are still staged. Their records let the git hook report that.
          ...tracked.filter((record) => staged.has(record.path) && !paths.includes(record.path)),
        ],
      },
      scope: {
        ...scope,
        outputPaths: { has: (path) => scope.outputPaths.has(path) || isPersonalPath(path) },
        // A personal file that has been committed since is the team's now.
        keptRecords: [...(scope.keptRecords ?? []), ...tracked.filter((record) => !staged.has(record.path))],
      },
    },
    stored,
  );
  // A file that is the team's again stays hidden until it holds nothing personal.
  const uncleared = new Set([
    ...(planned.records ?? []).filter(isPersonalContent).map(({ path }) => path),
    ...paths.filter(unmanagedMatcher(scope.unmanaged)),
  ]);
  const shared = paths.filter((path) => !own.has(path) && !uncleared.has(path));
  const teams = new Set([...teamFiles(TARGETS), ...extraRecords.map(({ path }) => path)]);
  // A line that `gitignore.path` sends to the exclude file does not move with the project.
  for (const path of own) if (excluded.includes(`/${ignoreLiteral(path)}`)) teams.delete(path);
  const unhidden = updateIgnoreFiles(disk, {
    personal: [...own].filter((path) => !teams.has(path)),
    borrowed: [...own].filter((path) => teams.has(path)),
    former,
    shared,
    patterns: excluded,
  });
  const mine = new Set([...own, ...recorded]);
  const diagnostics = planned.diagnostics.map((found) => (mine.has(found.at.file.path) ? withoutAdopt(found) : found));
  const created = planned.files.find(({ path, action }) => action === "create" && unhidden.includes(path));
  if (created) {
    const message = "this folder is not in a git repository, so agf cannot make git ignore this personal file";
    const help = "After `git init`, run `agf compile` before `git add`.";
    diagnostics.push(warning("AGF202", wholeFile(created.path), message, help));
  }
  return { ...planned, diagnostics };
}

/** A local `targets` leaves the other tools' files as they are, but CI checks them all. `files` are planned for those. */
export function leftBehind({ source, personal }: Build, files: readonly PlannedFile[]): Diagnostic[] {
  const isLeft = ({ path, targets }: PlannedFile): boolean =>
    !personal?.paths.has(path) && !targets.some((id) => personal?.only?.includes(id));
  const stale = source.config.gitignore?.enabled ? [] : files.filter(isDrift).filter(isLeft);
  if (stale.length === 0) return [];
  const message = `this leaves ${countOf(stale.length, "shared file")} of other tools out of date, so \`agf compile --check\` fails`;
  const help = `Before you commit, run \`agf compile -t ${unique(stale.flatMap(({ targets }) => targets))}\`.`;
  return [warning("AGF051", source.configOrigin.locate(["targets"]), message, help)];
}

/** The records of the team's outputs that personal ones replace. The manifest must be the same as with no local layer. */
function teamRecords(root: string, outputs: Output[]): ManifestRecord[] {
  if (outputs.length === 0) return [];
  const paths = new Set(outputs.map(({ path }) => path));
  const disk = new Changeset(projectDestination(root));
  const stored = readRecords(disk);
  // A mapping or list that was made for personal entries alone is not the team's.
  const containerOf = (path: string, at: readonly unknown[]): string => JSON.stringify([path, at]);
  const teamContainers = new Set([
    ...stored.records.flatMap(({ path, kind, at = [], only }) =>
      kind === "made" && !only ? containerOf(path, at) : [],
    ),
    ...outputs.flatMap((output) =>
      output.type === "entry"
        ? [...output.at, ""].map((_, length) => containerOf(output.path, output.at.slice(0, length)))
        : [],
    ),
  ]);
  const isTeams = ({ path, kind, at = [], only }: ManifestRecord): boolean =>
    paths.has(path) && !only && (kind !== "made" || teamContainers.has(containerOf(path, at)));
  return planRecords(disk, outputs, stored, hasLostState(disk, stored)).filter(isTeams);
}

/** The step that adds the local layer's outputs to the team's build. It changes no file that git sees. */
export async function withLocalLayer(team: Build, { markers = true, pending, personal }: BuildOptions): Promise<Build> {
  const local = await loadLocal(team.root, team.source, pending);
  // Without git's answers no file is known to stay private. The error stops every command that writes.
  const failure = tryGit(() => trackedAmong(team.root, [LOCAL_FOLDER]));
  if (failure instanceof GitFailure) {
    const { diagnostic } = failure.about("which files can hold your local layer without being committed");
    const diagnostics = withoutRepeats([...team.diagnostics, ...local.diagnostics, diagnostic]);
    return { ...team, source: local.source, drafts: [...team.drafts, ...local.drafts], diagnostics };
  }
  const emitted = emitPersonal(team, local, markers);
  const displaced = new Set(emitted.displaced.map(({ path }) => path));
  const shared = team.outputs.filter(({ path }) => !displaced.has(path));
  const extraRecords = teamRecords(team.root, emitted.displaced);
  if (personal === false) {
    const keeps = (record: ManifestRecord): boolean => isPersonalRecord(record) || displaced.has(record.path);
    return { ...team, outputs: shared, request: { wanted: { extraRecords }, keeps }, personal: { paths: new Set() } };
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
    request: { wanted: { extraRecords, personal: { paths } } },
    personal: { paths, only: local.only, teamSource: team.source, gaps: new Set(emitted.gaps) },
  };
}
