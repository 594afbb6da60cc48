/** Compares the outputs with the disk and the records, and notes the changes that bring both up to date. */
import { basename } from "node:path";
import { possiblyIgnored } from "../disk/git.ts";
import { collect, type Diagnostic, error, warning } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Output } from "../ir/output.ts";
import type { Changeset } from "../store/changeset.ts";
import { hashOf } from "../store/content.ts";
import { groupBy } from "../syntax/data.ts";
import { isFormattable } from "../syntax/file-names.ts";
import { wholeFile } from "../syntax/text.ts";
import { countOf } from "../syntax/words.ts";
import { isGrant } from "./grants.ts";
import { type PlannedPaths, planPaths } from "./planner.ts";
import {
  type ManifestRecord,
  NO_HASH,
  readRecords,
  removeRecords,
  type StoredRecords,
  writeRecords,
} from "./records.ts";
import { Reformatted } from "./reformatted.ts";
import { ALL_PATHS, NO_PATHS, type PlanRequest } from "./request.ts";
import { isConflict, isDrift, isMerged, type PlannedFile } from "./states.ts";
import { hashOfValue } from "./value-tree.ts";

export interface Plan {
  /** Every selected output, and each leftover or orphaned file. Sorted by path. */
  files: PlannedFile[];
  /** If one is an error, the changes must not be applied. */
  diagnostics: Diagnostic[];
  /** The records as they were. */
  ledger: StoredRecords;
  /** The records as they will be, unless the goal is `eject`. */
  records?: ManifestRecord[];
  /** The files that the plan keeps up to date, and that have no record. */
  consulted?: string[];
}

/**
 * AGF020 where generated files were committed and the manifest was not. They are right, but in a teammate's clone the
 * next change of the source would find them unowned or edited.
 */
async function unrecordedFiles(
  disk: Changeset,
  stored: StoredRecords,
  wanted: readonly ManifestRecord[],
  outputs: readonly Output[],
): Promise<Diagnostic[]> {
  const { manifest, records } = stored;
  const listed = groupBy(
    records.filter(({ only }) => !only),
    ({ path }) => path,
  );
  const isUnrecorded = ({ path, kind, hash, only }: ManifestRecord): boolean => {
    if (only || (kind !== "file" && kind !== "link")) return false;
    const own = listed.get(path) ?? [];
    // A merge leaves both sides' lines, and git's history then proves that the file is agf's.
    return !own.some((record) => record.hash === hash) && !isMerged(own);
  };
  const unrecorded = wanted.filter(isUnrecorded);
  const { path } = manifest.opened;
  if (unrecorded.length === 0 || possiblyIgnored(disk.place.root, [path]).size > 0) return [];
  const paths = new Set(unrecorded.map((record) => record.path));
  const first =
    unrecorded.find((record) => record.kind !== "file" || !listed.has(record.path) || !isFormattable(record.path)) ??
    (await import("./format-proof.ts")).firstChangedSinceRecord(
      disk,
      stored,
      outputs.filter((output) => paths.has(output.path)),
    );
  if (!first) return [];
  const fault = manifest.health === "missing" ? "is missing" : `does not list \`${first.path}\` as it is`;
  const message = `the manifest ${fault}, so in another clone agf will treat generated files as hand-written`;
  return [error("AGF020", wholeFile(path), message, "Run `agf compile`, and commit the manifest.")];
}

/** AGF030 for a manifest or a state file that is lost or damaged. */
function recordFileWarnings(
  { manifest, state }: StoredRecords,
  { files, hasLostManifest }: PlannedPaths,
): Diagnostic[] {
  const kept = files.filter(({ state, action }) => state === "leftover" && action === "none").length;
  const deleting = kept > 0 ? ` Compile once more to delete ${countOf(kept, "leftover file")}.` : "";
  const outcome = "so agf recognises its files only by its other records or by their content, and deletes no file";
  const restore = `Restore it with \`git restore ${manifest.opened.path}\`, or commit the one that \`agf compile\` writes and delete any generated file that you no longer need.`;
  const health = hasLostManifest || manifest.health === "damaged" ? [["manifest", manifest, restore] as const] : [];
  const rewritten =
    state.health === "damaged" ? [["state file", state, "`agf compile` writes it again."] as const] : [];
  return [...health, ...rewritten].map(([name, file, help]) =>
    warning("AGF030", wholeFile(file.opened.path), `the ${name} is ${file.health}, ${outcome}`, help + deleting),
  );
}

function omittedRuleWarnings({ path, omitted = [] }: PlannedFile): Diagnostic[] {
  return omitted.map(({ at, from }) => {
    const message = `the ask rule \`${at.at(-1)}\` of ${from[0]?.path} is left out: this file denies the command, and the rule would override that denial`;
    const help =
      "If you want the tool to ask, allow the command in this file. Otherwise exclude this tool from the rule.";
    return warning("AGF202", wholeFile(path), message, help);
  });
}

/**
 * Drops the records that are remembered from another branch and would make a hand-written file look like a leftover.
 */
async function validRecords(
  disk: Changeset,
  outputs: readonly Output[],
  { records, manifest }: StoredRecords,
): Promise<ManifestRecord[]> {
  const remembered = records.filter(
    ({ only, hash, kind }) => only === "remembered" && hash !== NO_HASH && kind !== "theirs",
  );
  if (remembered.length === 0) return records;
  const idOf = (path: string, at?: ManifestRecord["at"], item?: string): string => JSON.stringify([path, at, item]);
  const planned = new Set(
    outputs.map((output) =>
      output.type === "entry"
        ? idOf(output.path, output.at, output.mode === "item" ? hashOfValue(output.value) : undefined)
        : idOf(output.path),
    ),
  );
  const unplanned = remembered.filter(
    ({ path, at, kind, hash }) => !planned.has(idOf(path, at, kind === "item" ? hash : undefined)),
  );
  if (unplanned.length === 0) return records;
  const foreign = (await import("./git-records.ts")).handWrittenHere(disk.place.root, manifest.opened.path, unplanned);
  return records.filter((record) => !foreign.has(record));
}

/** Reports conflicts, orphans, removed grants and entries that will not take effect. */
async function fileDiagnostics(
  disk: Changeset,
  { scope, known }: PlanRequest,
  stored: StoredRecords,
  files: PlannedFile[],
): Promise<Diagnostic[]> {
  const diagnostics: Diagnostic[] = [];
  const isConflictOrOrphan = (part: Pick<PlannedFile, "state">): boolean =>
    isConflict(part) || part.state === "orphaned";
  if (files.some((file) => isConflictOrOrphan(file) || file.entries?.some(isConflictOrOrphan))) {
    (await import("./git-records.ts")).compareEditsWithGit(disk, stored, files, known?.merges);
    diagnostics.push(...(await import("./conflicts.ts")).describeConflicts(files, scope.overwrite));
  }
  const lackingGrants = scope.overwrite === "all" ? [] : files.filter((file) => file.missingGrants?.length);
  if (lackingGrants.length > 0) {
    const { describeRemovedGrants } = await import("./removed-grants.ts");
    diagnostics.push(...describeRemovedGrants(disk.place.root, stored, lackingGrants));
  }
  diagnostics.push(...files.filter(({ omitted }) => omitted).flatMap(omittedRuleWarnings));
  // The registry knows what the tools tolerate in a project's files. Their user-level files differ.
  const isProject = basename(disk.place.records) === SOURCE_FOLDER;
  for (const file of files.filter(({ isLoose }) => isLoose && isProject))
    diagnostics.push(...(await import("./loose-json.ts")).describeLooseJson(file));
  return diagnostics;
}

/** An output moves with its package, as after `git mv web app`. The record of its old path proves that it is agf's. */
function recordsOfMovedFiles(
  disk: Changeset,
  files: readonly PlannedFile[],
  records: readonly ManifestRecord[],
): ManifestRecord[] {
  const unowned = files.filter(({ state, entries }) => state === "unowned" && !entries);
  if (unowned.length === 0) return [];
  const byHash = groupBy(records, ({ kind, hash }) => (kind === "file" ? hash : undefined));
  const isGone = ({ path }: ManifestRecord): boolean =>
    collect([], () => disk.openLink(path).content === undefined) === true;
  return unowned.flatMap(({ path, before }): ManifestRecord[] => {
    const record = before && byHash.get(hashOf(before))?.find(isGone);
    return record ? [{ ...record, path, only: "remembered" }] : [];
  });
}

/**
 * Plans the paths by their bytes. If some differ from the plan and from the records, this compares them by meaning, and
 * plans again with what that proves. `usable` holds the records and the proofs.
 */
async function planByMeaning(
  disk: Changeset,
  request: PlanRequest,
  given: StoredRecords,
  reformatted: Reformatted,
): Promise<{ planned: PlannedPaths; usable: StoredRecords }> {
  const startOver = disk.checkpoint();
  let planned = planPaths(disk, request, given, isGrant);
  const moved = recordsOfMovedFiles(disk, planned.files, given.records);
  const stored = { ...given, records: [...given.records, ...moved] };
  if (moved.length > 0) {
    startOver();
    planned = planPaths(disk, request, stored, isGrant);
  }
  // A compile makes a stale file follow its source. For a check, a source in a new layout is no drift.
  const isInDoubt = (file: PlannedFile): boolean =>
    isConflict(file) || file.state === "orphaned" || (file.state === "stale" && request.goal === "check");
  const doubtful = planned.files.filter((file) => isInDoubt(file) && !file.entries && isFormattable(file.path));
  if (doubtful.length === 0) return { planned, usable: stored };

  const proof = await (await import("./format-proof.ts")).proveFormatting(disk, request, stored, doubtful, reformatted);
  const usable = { ...stored, records: [...stored.records, ...proof.records] };
  if (proof.changesPlan) {
    startOver();
    planned = planPaths(disk, request, usable, isGrant);
  }
  for (const file of planned.files) file.lastWritten ??= proof.originals.get(file.path);
  planned.diagnostics.push(...proof.diagnostics);
  return { planned, usable };
}

/**
 * Adds to `disk` every change that brings the files and the records to what is wanted. Nothing is written yet.
 * Throws a `Refusal` only if the records cannot be used at all.
 */
export async function planOutputs(
  disk: Changeset,
  request: PlanRequest,
  stored: StoredRecords = readRecords(disk),
): Promise<Plan> {
  const { goal, wanted, known } = request;
  // Like a remembered record, a proof shows that content is agf's and never goes into the manifest.
  const proved = [...(known?.merges?.values() ?? [])].flatMap(({ matching }) =>
    matching.map((record): ManifestRecord => ({ ...record, only: "remembered" })),
  );
  const valid = { ...stored, records: [...(await validRecords(disk, wanted.outputs, stored)), ...proved] };
  const reformatted = new Reformatted(disk);
  const { planned, usable } = await planByMeaning(
    disk,
    { ...request, known: { ...known, reformatted } },
    valid,
    reformatted,
  );
  const { files, diagnostics } = planned;
  diagnostics.push(...(await fileDiagnostics(disk, request, usable, files)));
  if (goal === "eject") {
    removeRecords(disk, stored);
    return { files, diagnostics, ledger: stored };
  }

  const records = [...planned.records, ...(wanted.extraRecords ?? [])];
  const isClean = goal === "check" && !files.some(isDrift);
  const unrecorded = isClean ? await unrecordedFiles(disk, usable, records, wanted.outputs) : [];
  const isExplained = unrecorded.length > 0 && stored.manifest.health === "missing";
  diagnostics.push(...unrecorded, ...(isExplained ? [] : recordFileWarnings(stored, planned)));
  writeRecords(disk, stored, records, files.filter(({ action }) => action !== "none").length, wanted);
  reformatted.save(records);
  return { files, diagnostics, ledger: stored, records };
}

/**
 * The records that these outputs would get, and the stored ones of all other paths. With `isStateLost`, an entry that
 * equals the plan counts as agf's. The changes that this adds to `disk` must not be applied.
 */
export function planRecords(
  disk: Changeset,
  outputs: readonly Output[],
  stored: StoredRecords,
  isStateLost: boolean,
): ManifestRecord[] {
  const paths = new Set(outputs.map(({ path }) => path));
  const request: PlanRequest = {
    wanted: { outputs, personal: isStateLost ? { paths: ALL_PATHS, isStateLost } : undefined },
    scope: { outputPaths: NO_PATHS },
    known: { unchanged: { has: (path) => !paths.has(path) } },
  };
  const { records } = planPaths(disk, request, stored, () => false);
  return isStateLost ? records.map((record) => ({ ...record, only: undefined })) : records;
}
