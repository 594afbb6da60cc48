/** The step that plans the changes to the disk: write the source, remove the originals, and write the outputs. */
import type { Build } from "../driver/mode.ts";
import { ADAPTER, ADAPTER_FOLDER } from "../emit/guards/adapter.ts";
import { withoutMarker } from "../emit/marker.ts";
import { hasErrors } from "../ir/diagnostic.ts";
import type { Claim } from "../plan/request.ts";
import type { PlannedFile } from "../plan/states.ts";
import { folderOf } from "../read/classify.ts";
import { generatorOf, unmark } from "../read/generated.ts";
import type { NativeItem } from "../read/item.ts";
import { Lines } from "../read/lines.ts";
import { isInNestedProject } from "../read/project.ts";
import { stepsTo } from "../read/tree.ts";
import { Changeset } from "../store/changeset.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { pathsOf } from "./existing.ts";
import { isSecret, type LeftAlone } from "./left-alone.ts";
import type { AdoptionLocation } from "./location.ts";
import { writeConfig } from "./merge.ts";
import {
  claimsOf,
  filesOf,
  instructionReferences,
  linkedSharedFiles,
  obstaclesTo,
  removeEmptyConfigs,
  removeOriginals,
} from "./originals.ts";
import type { AdoptionInput, FileNote, NewSource, Proposal } from "./round.ts";
import type { SourceWriter } from "./writer.ts";

/** Whether an output may replace a file that was not read. It may if it has all the lines of that file. */
function mayReplace({ hasSource }: AdoptionLocation, { path, before, after }: PlannedFile, isListed: boolean): boolean {
  const text = before?.toString() ?? "";
  if (path.startsWith(ADAPTER_FOLDER)) return true;
  // A file that git ignores is personal, unless a compiler wrote it.
  if (!isListed && !(hasSource && (unmark(text).generator ?? generatorOf(text)))) return false;
  return new Lines([after?.toString() ?? ""]).missing(withoutMarker(unmark(text).body)).length === 0;
}

/** The paths to list under `sync.unmanaged`, because a file that is left alone is where an output would be written. */
function blockedOutputs(
  input: AdoptionInput,
  left: LeftAlone,
  { outputs }: Build,
  replaced: ReadonlySet<string>,
): string[] {
  const { project, ignoredOutputs } = input;
  const leftSkills = project.files.filter(
    ({ kind, path, misplaced }) => kind === "skill" && !misplaced && left.hasFile(path),
  );
  const folders = new Set(leftSkills.map(folderOf));
  const skillOf = (path: string): string | undefined => stepsTo(path).find((step) => folders.has(step));
  const listed = new Set(project.tree.paths);
  const blocked = outputs.filter(
    ({ path, type }) =>
      !replaced.has(path) &&
      ((listed.has(path) && left.hasFile(path)) || (type === "file" && folders.size > 0 && skillOf(path))),
  );
  const remembered = left.all.filter(({ remembered, entry }) => remembered && !entry);
  const written = new Set(outputs.flatMap(({ path }) => [path, `${folderOf({ path })}/`]));
  const ignored = ignoredOutputs.kept.filter(({ path }) => written.has(path));
  return unique([...blocked, ...remembered, ...ignored].map(({ path }) => skillOf(path)?.concat("/") ?? path));
}

/** The outputs that would be new to this source, and that lie in the folder of another agf project. */
function inNestedProjects({ location, existing }: AdoptionInput, { outputs }: Build): string[] {
  const ours = new Set(existing?.plan.ledger.records.map(({ path }) => path));
  const paths = unique(outputs.map(({ path }) => path)).filter((path) => !ours.has(path) && !path.startsWith("."));
  return [...groupBy(paths, (path) => folderOf({ path }))].flatMap(([folder, own]) =>
    isInNestedProject(location.tree.root, folder) ? own : [],
  );
}

/** What becomes of the native files. */
interface Moves {
  /** The files to remove. */
  toRemove: string[];
  /** The links that become copies. */
  unlinked: string[];
  /** The entries and files that agf manages from now on. */
  claims: Claim[];
  /** The paths to add to `sync.unmanaged`. */
  unmanaged: string[];
}

function chooseMoves(
  input: AdoptionInput,
  left: LeftAlone,
  { specs, scripts }: NewSource,
  build: Build,
  taken: readonly NativeItem[],
): Moves & { notes: FileNote[] } {
  const {
    project,
    location: { tree },
  } = input;
  const written = pathsOf(build.outputs);
  const obstacles = obstaclesTo(tree, taken.length + specs.size + input.foreignSpecs.size > 0 ? build.outputs : []);
  // The plan would show that an adapter with no source is in the way. Knowing it now saves planning twice.
  const hasOldAdapter = !input.existing && written.has(ADAPTER) && tree.has(ADAPTER);
  const toRemove = [
    ...(hasOldAdapter ? [ADAPTER] : []),
    ...taken.flatMap((item) => filesOf(project.tree, item)),
    ...scripts.filter((path) => written.has(path)),
    ...input.ignoredOutputs.replaced,
    ...obstacles.empty,
  ];

  // A link to a file with a secret stays a link, since a copy would spread the secret.
  const secrets = new Set(left.all.flatMap(({ path, reason }) => (isSecret(reason) ? tree.real(path) : [])));
  const links = taken.length > 0 ? linkedSharedFiles(project, build.outputs) : [];
  const keptLinks = links.filter((path) => secrets.has(tree.real(path)));

  const references = instructionReferences(project, input.targets, taken);
  const reclaimed = [...(input.existing?.ejected ?? []), ...(input.edits?.claims ?? [])];
  const unmanaged = [
    ...blockedOutputs(input, left, build, new Set([...toRemove, ...reclaimed.map(({ path }) => path)])),
    ...inNestedProjects(input, build),
    ...obstacles.files.filter((path) => !toRemove.includes(path)).map((path) => `${path}/`),
    ...obstacles.folders,
    ...keptLinks,
  ];
  const text = "it no longer names another tool's instruction file, which would now load twice";
  return {
    toRemove,
    unlinked: links.filter((path) => !keptLinks.includes(path)),
    claims: [...reclaimed, ...claimsOf(taken), ...references],
    unmanaged: unmanaged.filter((path) => !build.source.config.sync?.unmanaged?.includes(path)),
    notes: references.map(({ path }) => ({ path, text })),
  };
}

async function planChanges(
  input: AdoptionInput,
  writer: SourceWriter,
  unlimited: Build,
  { toRemove, unlinked, claims, unmanaged }: Moves,
): Promise<Omit<Proposal, "specs" | "taken" | "notes">> {
  const { location, existing } = input;
  writeConfig(input, writer, unmanaged);
  // A path that is now unmanaged changes other outputs too, and so does the removal of a file that a setting names.
  const named = new Set(unlimited.outputs.flatMap((output) => (output.type === "entry" ? output.at : [])));
  const gone = toRemove.filter((path) => named.has(path)).map((path) => [path, null] as const);
  const pending = new Map([...writer.writes, ...gone]);
  const build = unmanaged.length + gone.length > 0 ? await location.build({ pending }) : unlimited;
  const disk = new Changeset(location.workspace);
  const isEmpty = writer.writes.size + toRemove.length + claims.length === 0;
  const base = { build, disk, unmanaged, isEmpty, removed: [], files: [], diagnostics: [] };
  if (isEmpty && existing?.plan.files.every(({ state }) => state !== "unowned")) return base;

  const removed = removeOriginals(disk, location.tree, unique(toRemove), unlinked);
  for (const [path, { content, executable }] of writer.writes) disk.write(disk.open(path), content, { executable });
  if (hasErrors(build.diagnostics)) return { ...base, removed, diagnostics: build.diagnostics };

  const { files, diagnostics } = await location.plan(disk, build, { known: { claims } });
  const written = pathsOf(build.outputs);
  const emptied = removeEmptyConfigs(
    disk,
    unique(claims.flatMap(({ path, at }) => (at && !written.has(path) ? path : []))),
  );
  return { ...base, removed: [...removed, ...emptied], files, diagnostics: [...build.diagnostics, ...diagnostics] };
}

/** Plans to replace the originals of all adopted items with the outputs of `build`. */
export async function planMove(
  input: AdoptionInput,
  left: LeftAlone,
  source: NewSource,
  build: Build,
): Promise<Proposal> {
  const isForTarget = ({ file }: NativeItem): boolean => file.targets.some((tool) => input.targets.includes(tool));
  const taken = [...input.items, ...input.redundant].filter((item) => !left.has(item) && isForTarget(item));
  const { notes, ...moves } = chooseMoves(input, left, source, build, taken);
  let planned = await planChanges(input, source.writer, build, moves);

  // Only a plan shows the files that were not read but are at an output's path. Each is replaced or becomes unmanaged.
  const unread = planned.files.filter(({ state, entries }) => state === "unowned" && !entries);
  if (unread.length > 0) {
    const listed = new Set(input.project.tree.paths);
    const [toRemove, unmanaged] = [[...moves.toRemove], [...moves.unmanaged]];
    for (const file of unread)
      (mayReplace(input.location, file, listed.has(file.path)) ? toRemove : unmanaged).push(file.path);
    planned = await planChanges(input, source.writer, build, { ...moves, toRemove, unmanaged });
  }
  return { ...planned, specs: source.specs, taken, notes };
}
