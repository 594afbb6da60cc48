/** Compares the outputs with the disk and the records, and notes the changes that bring both up to date. */

import { basename } from "node:path";
import { possiblyIgnored } from "../disk/git.ts";
import { type Diagnostic, error, warning } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Output } from "../ir/output.ts";
import type { Changeset } from "../store/changeset.ts";
import { groupBy } from "../syntax/data.ts";
import { unmanagedMatcher } from "../syntax/globs.ts";
import { compareText, wholeFile } from "../syntax/text.ts";
import { countOf } from "../syntax/words.ts";
import type { PlanOptions } from "./options.ts";
import { PathPlanner } from "./planner.ts";
import {
  type ManifestRecord,
  NO_HASH,
  readRecords,
  removeRecords,
  type StoredRecords,
  writeRecords,
} from "./records.ts";
import { ALL_PATHS, NO_PATHS, type PlanRequest } from "./request.ts";
import { isConflict, isDrift, isMerged, type PlannedFile } from "./states.ts";
import { hashOfValue } from "./value-tree.ts";

/**
 * AGF020 where generated files were committed and the manifest was not. They are right, but in a teammate's clone the
 * next change of the source would find them unowned or edited.
 */
function unrecordedFiles(
  root: string,
  { manifest }: StoredRecords,
  recordsOf: (path: string) => ManifestRecord[],
  wanted: readonly ManifestRecord[],
): Diagnostic[] {
  const isUnrecorded = ({ path, kind, hash, only }: ManifestRecord): boolean => {
    if (only || kind !== "file") return false;
    const held = recordsOf(path);
    // A merge leaves both sides' lines, and git's history then vouches for the file.
    return !held.some((record) => !record.only && record.hash === hash) && !isMerged(held);
  };
  const first = wanted.find(isUnrecorded);
  const { path } = manifest.opened;
  if (!first || possiblyIgnored(root, [path]).size > 0) return [];
  const fault = manifest.health === "missing" ? "is missing" : `does not list \`${first.path}\` as it is`;
  const message = `the manifest ${fault}, so in another clone agf will take generated files for hand-written ones`;
  return [error("AGF020", wholeFile(path), message, "Run `agf compile`, and commit the manifest.")];
}

export type { PlanOptions } from "./options.ts";
export type { Claim } from "./request.ts"; // moved

export interface Plan {
  /** By path. Every selected output, and whatever is left over or orphaned. */
  files: PlannedFile[];
  /** If one is an error, the changes must not be applied. */
  diagnostics: Diagnostic[];
  /** The records as they were. */
  ledger: StoredRecords;
  /** The records as they will be, unless the project is leaving agf. */
  records?: ManifestRecord[];
}

function recordWarnings(
  { ledger: { manifest, state }, hasLostManifest }: PathPlanner,
  files: PlannedFile[],
): Diagnostic[] {
  const kept = files.filter(({ state, action }) => state === "leftover" && action === "none").length;
  const deleting = kept > 0 ? ` Compile once more to delete ${countOf(kept, "leftover file")}.` : "";
  const outcome = "so agf goes by its other record and by what equals the plan, and deletes no file";
  const restore = `Restore it with \`git restore ${manifest.opened.path}\`, or commit the one that \`agf compile\` writes and delete any generated file that you no longer need.`;
  const health = hasLostManifest || manifest.health === "damaged" ? [["manifest", manifest, restore] as const] : [];
  const rewritten =
    state.health === "damaged" ? [["state file", state, "`agf compile` writes it again."] as const] : [];
  return [...health, ...rewritten].map(([name, file, help]) =>
    warning("AGF030", wholeFile(file.opened.path), `the ${name} is ${file.health}, ${outcome}`, help + deleting),
  );
}

function barredWarnings({ path, barred = [] }: PlannedFile): Diagnostic[] {
  return barred.map(({ at, from }) => {
    const message = `the ask rule \`${at.at(-1)}\` of ${from[0]?.path} is left out: this file denies the command, and the rule would lift that denial`;
    const help = "To be asked, allow the command in this file. Otherwise exclude this tool from the rule.";
    return warning("AGF202", wholeFile(path), message, help);
  });
}

/** The records, less those that this checkout's memory of another branch would turn into wrong leftovers. */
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

/**
 * Notes in `disk` every change that brings it to `outputs`, the records too, after any that it already holds.
 * Throws a `Refusal` only if the records cannot be used at all.
 */
export async function planOutputs(
  disk: Changeset,
  request: PlanRequest,
  ledger: StoredRecords = readRecords(disk),
): Promise<Plan> {
  const { goal, wanted, scope, known } = request;
  // Like a remembered record, a proof shows that content is agf's and never goes into the manifest.
  const proved = [...(known?.merges?.values() ?? [])].flatMap(({ matching }) =>
    matching.map((record): ManifestRecord => ({ ...record, only: "remembered" })),
  );
  const planner = new PathPlanner(disk, request, {
    ...ledger,
    records: [...(await validRecords(disk, wanted.outputs, ledger)), ...proved],
  });
  planner.run(unmanagedMatcher(scope.unmanaged));
  const { results, diagnostics } = planner;
  const files = results.flatMap(({ file }) => file ?? []).sort((a, b) => compareText(a.path, b.path));
  const needsWords = (part: Pick<PlannedFile, "state">): boolean => isConflict(part) || part.state === "orphaned";
  if (files.some((file) => needsWords(file) || file.entries?.some(needsWords))) {
    const { describeConflicts } = await import("./conflicts.ts");
    (await import("./git-records.ts")).consultGit(planner);
    diagnostics.push(...describeConflicts(files, scope.overwrite));
  }
  const lackingGrants = scope.overwrite === "all" ? [] : files.filter((file) => file.missingGrants?.length);
  if (lackingGrants.length > 0)
    diagnostics.push(...(await import("./removed-grants.ts")).describeRemovedGrants(planner, lackingGrants));
  diagnostics.push(...files.filter(({ barred }) => barred).flatMap(barredWarnings));
  // What the tools tolerate is known for a project's files; their user-level ones differ.
  const isProject = basename(disk.place.records) === SOURCE_FOLDER;
  for (const file of files.filter(({ isLoose }) => isLoose && isProject))
    diagnostics.push(...(await import("./loose-json.ts")).describeLooseJson(file));
  if (goal === "eject") {
    removeRecords(disk, ledger);
    return { files, diagnostics, ledger };
  }
  const records = [...results.flatMap((result) => result.records), ...(wanted.extraRecords ?? [])];
  const checksManifest = goal === "check" && !files.some(isDrift);
  const unrecorded = checksManifest ? unrecordedFiles(disk.place.root, ledger, planner.recordsOf, records) : [];
  const isExplained = unrecorded.length > 0 && ledger.manifest.health === "missing";
  diagnostics.push(...unrecorded, ...(isExplained ? [] : recordWarnings(planner, files)));
  writeRecords(disk, ledger, records, files.filter(({ action }) => action !== "none").length);
  return { files, diagnostics, ledger, records };
}

/**
 * The records that these outputs would get, and the stored ones of all other paths. With `isStateLost`, an entry that
 * equals the plan counts as agf's. The changes in `disk` are of no use afterwards.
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
  const planner = new PathPlanner(disk, request, stored, false);
  planner.run(() => false);
  const records = planner.results.flatMap((result) => result.records);
  return isStateLost ? records.map((record) => ({ ...record, only: undefined })) : records;
}

/** The former form of `planOutputs`. */
export async function plan(
  disk: Changeset,
  outputs: readonly Output[],
  options: PlanOptions,
  ledger: StoredRecords = readRecords(disk),
): Promise<Plan> {
  const { isPersonal, targets, overwrite = [], only, isSettled } = options;
  const [byPath, records] = [groupBy(outputs, ({ path }) => path), groupBy(ledger.records, ({ path }) => path)];
  const isUnchanged = (path: string): boolean => {
    const own = byPath.get(path)?.filter((output) => output.type === "entry") ?? [];
    if (only?.has(path) === false) return true;
    return own.length > 0 && !!isSettled?.({ opened: disk.open(path), outputs: own, records: records.get(path) ?? [] });
  };
  const request: PlanRequest = {
    goal: options.leaving ? "eject" : options.checksManifest ? "check" : "compile",
    wanted: {
      outputs,
      personal: isPersonal && { paths: { has: isPersonal }, isStateLost: options.hasLostState },
      extraRecords: options.records,
    },
    scope: {
      outputPaths: { has: options.couldProduce },
      sources: options.sources,
      unmanaged: options.unmanaged,
      targets: targets && { selected: targets, enabled: options.enabled ?? [] },
      keptRecords: options.keeps && ledger.records.filter(options.keeps),
      overwrite: overwrite.includes("unowned") ? "all" : overwrite.length > 0 ? "edits" : undefined,
    },
    known: { claims: options.claims, merges: options.merges, unchanged: { has: isUnchanged } },
  };
  return planOutputs(disk, request, ledger);
}
