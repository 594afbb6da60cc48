/**
 * Plans an adoption: the change that takes native files, hand edits and other compilers' sources into the source.
 * By default the files stay where they are, which is the job of `in-place/`. The rest of this file moves them.
 *
 * The project is surveyed once. Then each round merges, writes specs, compiles in memory and checks for loss. A round
 * that finds a problem returns new decisions, and the next round starts again from the survey with those.
 */
import { addForeignSpecs, adjustForeignServers, findIgnoredOutputs } from "../compat/foreign-adoption.ts";
import type { FileBytes } from "../disk/read.ts";
import type { Build } from "../driver/mode.ts";
import { hasErrors } from "../ir/diagnostic.ts";
import { LOCK_FILE, SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Output } from "../ir/output.ts";
import { hasNoSpecs } from "../modes/project.ts";
import { findBlock, withBlock } from "../plan/edit/block.ts";
import type { NativeFile } from "../read/classify.ts";
import { type Loads, loadsOf } from "../read/loads.ts";
import { lockFinder, MANAGER_LOCKS } from "../read/managed.ts";
import type { NativeProject } from "../read/project.ts";
import { readableProject, withTextLinks } from "../read/project.ts";
import { layOver, type Tree } from "../read/tree.ts";
import { apply, waitForOtherRun } from "../store/transaction.ts";
import { isMarkdownPath } from "../syntax/file-names.ts";
import { unmanagedMatcher } from "../syntax/globs.ts";
import { carryEdits } from "./edits/index.ts";
import { type ExistingSource, type Generated, generatedBy, NOTHING_GENERATED, planExisting } from "./existing.ts";
import { withoutPlaces } from "./in-place/config.ts";
import type { ItemToLeave } from "./left-alone.ts";
import type { AdoptionLocation } from "./location.ts";
import { checkForLoss } from "./loss-check.ts";
import { mergeNativeItems, writeConfig, writeSpecs } from "./merge.ts";
import { planMove } from "./move.ts";
import { type AdoptOptions, chooseTools, readForeignSources, resolveOptions, type ToolChoice } from "./options.ts";
import { sharedFiles } from "./planned.ts";
import type { AdoptionInput, Decisions, RoundResult } from "./round.ts";
import { NO_CAP_FIXES, writeRaisedCaps, writeWithheldRules } from "./size-caps.ts";
import type { SourceWrites } from "./spec-file.ts";
import { type Adoption, emptyAdoption, summarize, summarizeWithoutTargets } from "./summary.ts";
import { survey } from "./survey.ts";
import { SourceWriter, specsWithErrors } from "./writer.ts";

export type { AdoptOptions };

function withoutBlock(tree: Tree, { type, path }: Output): [string, FileBytes][] {
  if (type !== "block" || !isMarkdownPath(path) || !tree.has(path)) return [];
  const text = tree.bytes(path).content.toString();
  return [[path, { content: Buffer.from(withBlock(text, findBlock(path, text), undefined)), executable: false }]];
}

/** The project as it is once its config names no places. The files in them are then adopted like any others. */
async function withoutPlacesIn(
  given: AdoptionLocation,
  { source: { configOrigin }, outputs }: Build,
): Promise<{ location: AdoptionLocation; build: Build; writes: SourceWrites }> {
  const writer = new SourceWriter(given);
  writer.rewrite(configOrigin.file, withoutPlaces(configOrigin));
  const { writes } = writer;
  const location: AdoptionLocation = {
    ...given,
    // A block in an instruction file is agf's, and the rest of that file is hand-written.
    tree: layOver(given.tree, new Map(outputs.flatMap((output) => withoutBlock(given.tree, output)))),
    build: (options) => given.build({ ...options, pending: new Map([...writes, ...(options.pending ?? [])]) }),
  };
  return { location, writes, build: await location.build({}) };
}

/** Whether all that is new was installed by another manager. Such files never move, so they can only be shared in place. */
function hasOnlyInstalledItems(project: NativeProject, { build }: ExistingSource, generated: Generated): boolean {
  if (!MANAGER_LOCKS.some((lock) => project.tree.has(lock))) return false;
  const lockOf = lockFinder(project.tree);
  const isUnmanaged = unmanagedMatcher(build.source.config.sync?.unmanaged);
  const isNew = (file: NativeFile): boolean =>
    !file.misplaced &&
    !isUnmanaged(file.path) &&
    !generated.hasFile(file) &&
    project.items(file).some((item) => !generated.has(item));
  const files = sharedFiles(project).files.filter(isNew);
  return files.length > 0 && files.every(({ path }) => lockOf(path));
}

/** Whether the hand-written files stay where they are. A project that keeps its specs in one folder goes on doing so. */
function staysInPlace(
  location: AdoptionLocation,
  project: NativeProject,
  existing: ExistingSource | undefined,
  generated: Generated,
): boolean {
  const source = existing?.build.source;
  if (source?.config.places) return true;
  if (!location.allowsPlaces) return false;
  if (existing && !hasNoSpecs(existing.build)) return hasOnlyInstalledItems(project, existing, generated);
  // Generated files with no record are all that is left of a source, and that source is made again.
  const isGenerated = (file: NativeFile): boolean =>
    project.items(file).some(({ generator }) => generator === "agf" || generator === "agnostic-ai");
  return !!existing?.plan.ledger.records.length || !sharedFiles(project).files.some(isGenerated);
}

/** Works out the whole change, and writes nothing. */
export async function planAdoption(onDisk: AdoptionLocation, flags: AdoptOptions = {}): Promise<Adoption> {
  const options = resolveOptions(onDisk, flags);

  // An edited copy of a pack does not compile until the edit is a patch.
  const hasPacks = onDisk.hasSource && onDisk.sourceFolder === SOURCE_FOLDER && onDisk.tree.has(LOCK_FILE);
  const packs = hasPacks ? new (await import("./edits/packs.ts")).PackEdits(onDisk) : undefined;
  if (packs?.conflicts.length) return emptyAdoption(onDisk, packs.conflicts);
  const given = packs?.location ?? onDisk;

  // Compile the existing source, to learn which native files are its outputs.
  const current = given.hasSource ? await given.build({}) : undefined;
  if (current && hasErrors(current.diagnostics)) return emptyAdoption(given, current.diagnostics);
  const moves = options.move || !!options.only?.compilers.length;
  const isGathered = moves && current?.source.config.places !== undefined;
  const { location, build, writes } = isGathered
    ? await withoutPlacesIn(given, current)
    : { location: given, build: current, writes: undefined };
  const existing = build && (await planExisting(location, build));
  const generated = existing ? generatedBy(existing) : NOTHING_GENERATED;
  const project = withTextLinks(readableProject(location.tree, location.targets), location.targets, generated.hasFile);

  // Add hand edits and other compilers' specs to the source. Native items are later merged into the result.
  const writer = new SourceWriter(location, build?.source.config, writes);
  const ofOutputs = existing && carryEdits(project, location.targets, existing, writer, packs?.inPluginTerms);
  const edits = ofOutputs && packs ? packs.complete(ofOutputs, writer.writes) : ofOutputs;
  if (edits?.conflicts.length) return emptyAdoption(location, edits.conflicts);
  const foreign = await addForeignSpecs(location, readForeignSources(location, options, build), build, writer.writes);
  const { foreignSources } = foreign;

  // Choose the targets, and survey the native files.
  const choice = chooseTools(location, options, project.files, build, foreignSources);
  const toSurvey = { project, options, foreignSources, generated };
  if (choice.targets.length === 0) {
    const { leftBySurvey } = survey({ ...toSurvey, reading: location.targets });
    return summarizeWithoutTargets(location, project, leftBySurvey, generated);
  }
  if (!moves && foreignSources.length === 0 && staysInPlace(location, project, existing, generated)) {
    const { planInPlace } = await import("./in-place/index.ts");
    return planInPlace({ ...choice, location, options, project, existing, generated, edits, writes: writer.writes });
  }
  let loads: Loads | undefined;
  const input: AdoptionInput = {
    ...choice,
    ...foreign,
    ...toSurvey,
    ...survey({ ...toSurvey, reading: choice.reading, source: foreign.baseBuild?.source }),
    location,
    existing,
    edits,
    ignoredOutputs: findIgnoredOutputs(location, foreignSources, options.prefersForeign),
    get loads() {
      loads ??= currentLoads(location, project, choice);
      return loads;
    },
  };

  // Each retry leaves one more item alone or adds a fix for a size cap. Both are finite, so the loop ends.
  let round = await runRound(input, { left: input.leftBySurvey, capFixes: NO_CAP_FIXES });
  while ("retry" in round) round = await runRound(input, round.retry);
  return summarize(input, round);
}

function currentLoads(location: AdoptionLocation, project: NativeProject, { targets, reading }: ToolChoice): Loads {
  const shared = sharedFiles(project);
  const tools = location.targets.filter((tool) => targets.includes(tool) || reading.includes(tool));
  return new Map(tools.map((tool) => [tool, loadsOf(shared, tool)]));
}

/** Returns the finished plan, or the decisions with which to run another round. */
async function runRound(input: AdoptionInput, decisions: Decisions): Promise<RoundResult | { retry: Decisions }> {
  const { location, baseBuild } = input;
  const { capFixes } = decisions;

  // 1. Merge the copies of each item.
  const { merged, notes, left } = mergeNativeItems(input, decisions.left);

  // 2. Write the specs and the config, in memory.
  const source = writeSpecs(input, left, merged);
  const { writer, specs, scripts } = source;
  const changedServers = adjustForeignServers(input, left, writer);
  writeConfig(input, writer);
  writeRaisedCaps(capFixes, writer);

  // 3. Compile. If a new spec has an error, retry without its originals.
  const compile = (): Promise<Build> => location.build({ pending: writer.writes });
  const hasSameTargets = input.targets.map(({ id }) => id).join() === input.formerTargets?.join();
  const isUnchanged = hasSameTargets && !changedServers && specs.size + scripts.length + capFixes.raised.size === 0;
  let build = isUnchanged && baseBuild ? baseBuild : await compile();
  const invalid = [...specsWithErrors(specs, build.diagnostics)].flatMap(([{ from }, diagnostic]) =>
    from.map((item): ItemToLeave => ({ item, reason: { code: "invalid-spec", diagnostic } })),
  );
  if (invalid.length > 0) return { retry: { left: left.with(invalid), capFixes } };
  if (capFixes.withheld.size > 0) {
    writeWithheldRules(capFixes, build, writer);
    build = await compile();
  }

  // 4. Plan the changes to the disk.
  const proposal = await planMove(input, left, source, build);
  const result = { ...proposal, left, capFixes, notes: [...notes, ...proposal.notes], losses: [] };
  if (proposal.isEmpty || hasErrors(proposal.diagnostics)) return result;

  // 5. Check for loss. Hand edits alone need no check: they remove no original and add no file that could hide one.
  const addsTarget = input.targets.some(({ id }) => !input.formerTargets?.includes(id));
  const mayLose = addsTarget || proposal.taken.length + input.foreignSpecs.size > 0;
  const check = mayLose ? checkForLoss(input, result, proposal) : { losses: [], notes: [] };
  if ("retry" in check) return check;
  return { ...result, ...check, notes: [...result.notes, ...check.notes] };
}

/** Applies a plan as one transaction that `undo` reverses. It refuses if a file has changed since the plan was made. */
export function applyAdoption({ workspace }: AdoptionLocation, { changes }: Adoption): void {
  waitForOtherRun(workspace);
  apply(workspace, changes, "adopt");
}
