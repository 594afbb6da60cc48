import { basename } from "node:path";
import { type Diagnostic, warning } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Output } from "../ir/output.ts";
import type { Changeset } from "../store/changeset.ts";
import { groupBy } from "../syntax/data.ts";
import { compareText, wholeFile } from "../syntax/text.ts";
import { countOf } from "../syntax/words.ts";
import { type Ledger, readLedger, removeLedger, writeLedger } from "./ledger.ts";
import type { PlanOptions } from "./options.ts";
import { Planner } from "./planner.ts";
import { NO_HASH, type Owned } from "./records.ts";
import { unmanagedMatcher } from "./refusals.ts";
import { hashOfValue } from "./slot.ts";
import { isConflict, isDrift, type PlannedFile } from "./states.ts";
import { unrecordedFiles } from "./unrecorded.ts";

export type { Claim, PlanOptions } from "./options.ts";

export interface Plan {
  /** By path. Every selected output, and whatever is left over or orphaned. */
  files: PlannedFile[];
  /** If one is an error, the changes must not be applied. */
  diagnostics: Diagnostic[];
  /** The records as they were. */
  ledger: Ledger;
  /** The records as they will be, unless the project is leaving agf. */
  records?: Owned[];
}

function recordWarnings({ ledger: { manifest, state }, hasLostManifest }: Planner, files: PlannedFile[]): Diagnostic[] {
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
  { records, manifest }: Ledger,
): Promise<Owned[]> {
  const remembered = records.filter(
    ({ only, hash, kind }) => only === "remembered" && hash !== NO_HASH && kind !== "theirs",
  );
  if (remembered.length === 0) return records;
  const idOf = (path: string, at?: Owned["at"], item?: string): string => JSON.stringify([path, at, item]);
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
  const foreign = (await import("./committed.ts")).handWrittenHere(disk.place.root, manifest.opened.path, unplanned);
  return records.filter((record) => !foreign.has(record));
}

/**
 * Notes in `disk` every change that brings it to `outputs`, the records too, after any that it already holds.
 * Throws a `Refusal` only if the records cannot be used at all.
 */
export async function plan(
  disk: Changeset,
  outputs: readonly Output[],
  options: PlanOptions,
  ledger: Ledger = readLedger(disk),
): Promise<Plan> {
  // Like a remembered record, a proof shows that content is agf's and never goes into the manifest.
  const proved = [...(options.merges?.values() ?? [])].flatMap(({ held }) =>
    held.map((record): Owned => ({ ...record, only: "remembered" })),
  );
  const planner = new Planner(
    disk,
    groupBy(outputs, ({ path }) => path),
    { ...ledger, records: [...(await validRecords(disk, outputs, ledger)), ...proved] },
    options,
  );
  planner.run(await unmanagedMatcher(options.unmanaged));
  const { verdicts, diagnostics } = planner;
  const files = verdicts.flatMap(({ file }) => file ?? []).sort((a, b) => compareText(a.path, b.path));
  const needsWords = (part: Pick<PlannedFile, "state">): boolean => isConflict(part) || part.state === "orphaned";
  if (files.some((file) => needsWords(file) || file.entries?.some(needsWords))) {
    const { describeConflicts } = await import("./conflicts.ts");
    (await import("./committed.ts")).consultGit(planner);
    diagnostics.push(...describeConflicts(files, options.overwrite ?? []));
  }
  const lackingGrants = options.overwrite?.includes("unowned")
    ? []
    : files.filter((file) => file.missingGrants?.length);
  if (lackingGrants.length > 0)
    diagnostics.push(...(await import("./removed-grants.ts")).describeRemovedGrants(planner, lackingGrants));
  diagnostics.push(...files.filter(({ barred }) => barred).flatMap(barredWarnings));
  // What the tools tolerate is known for a project's files; their user-level ones differ.
  const isProject = basename(disk.place.records) === SOURCE_FOLDER;
  for (const file of files.filter(({ isLoose }) => isLoose && isProject))
    diagnostics.push(...(await import("./loose-json.ts")).describeLooseJson(file));
  if (options.leaving) {
    removeLedger(disk, ledger);
    return { files, diagnostics, ledger };
  }
  const records = [...verdicts.flatMap((verdict) => verdict.records), ...(options.records ?? [])];
  const checksManifest = options.checksManifest && !files.some(isDrift);
  const unrecorded = checksManifest ? unrecordedFiles(disk.place.root, ledger, planner.recordsOf, records) : [];
  const isExplained = unrecorded.length > 0 && ledger.manifest.health === "missing";
  diagnostics.push(...unrecorded, ...(isExplained ? [] : recordWarnings(planner, files)));
  writeLedger(disk, ledger, records, files.filter(({ action }) => action !== "none").length);
  return { files, diagnostics, ledger, records };
}
