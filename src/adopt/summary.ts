/** Turns the result of an adoption into the plain data that is printed, or returned by the library. */
import { posix } from "node:path";
import { droppedFrom } from "../compat/foreign-adoption.ts";
import { ADAPTER } from "../emit/guards/adapter.ts";
import { pointerTarget } from "../emit/marker.ts";
import type { Target } from "../emit/target.ts";
import { type Diagnostic, error, hasErrors } from "../ir/diagnostic.ts";
import type { ItemKind } from "../ir/kinds.ts";
import type { Contributor } from "../ir/output.ts";
import { allSpecs, goesTo } from "../ir/source.ts";
import { indexOf } from "../read/generated.ts";
import type { NativeItem } from "../read/item.ts";
import { keyOf } from "../read/merge/merged.ts";
import type { NativeProject } from "../read/project.ts";
import type { Change } from "../store/changeset.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { compareText, wholeFile } from "../syntax/text.ts";
import { listWords } from "../syntax/words.ts";
import { type Generated, pathsOf } from "./existing.ts";
import { type FileChange, fileChanges, startUpBytes } from "./impact.ts";
import { describeReason, type Left, type LeftAlone } from "./left-alone.ts";
import type { AdoptionLocation } from "./location.ts";
import { notesOf, warningsOf, withAdviceForAdoption } from "./notes.ts";
import { sharedFiles } from "./planned.ts";
import type { AdoptionInput, RoundResult } from "./round.ts";
import { filesInPlaceOfFolders, unreadEntries, unreadFolders } from "./survey.ts";
import { findUnshared, type HandWritten, type Unshared, unsharedDiagnostic } from "./unshared.ts";

export interface Adoption {
  root: string;
  targets: string[];
  /** The places whose files stay where they are, and become sources, each with the items that it has. */
  places: { path: string; items: Counts }[];
  /** The specs that are made or added to, each with the files that it comes from. */
  specs: { path: string; kind: ItemKind; name: string; action: "create" | "update"; from: string[] }[];
  /** Hand edits of generated files, and the source files that they go to. */
  edits: { path: string; to: string[] }[];
  /** The originals that are replaced by their outputs, and those that are removed. */
  replaced: string[];
  removed: string[];
  /** The specs whose versions differ. `settled` means that `--prefer` chose one. */
  differences: { path: string; parts: string[]; tools: string[]; settled: boolean }[];
  tools: ToolCounts[];
  left: { path: string; entry?: string; reason: string; secret?: true; remembered?: true }[];
  notes: string[];
  /** The hand-written items that some targets lack now, and get by this plan. */
  unshared: Unshared[];
  /** Every file and link that changes, with its size in review. */
  files: FileChange[];
  diagnostics: Diagnostic[];
  /** Empty if there is nothing to adopt, or if a diagnostic is an error. */
  changes: Change[];
}

/** The lists of an adoption that changes nothing. */
export const emptyLists = () => ({
  targets: [],
  places: [],
  specs: [],
  edits: [],
  replaced: [],
  removed: [],
  differences: [],
  tools: [],
  left: [],
  notes: [],
  unshared: [],
  files: [],
});

export function emptyAdoption({ tree }: AdoptionLocation, diagnostics: Diagnostic[]): Adoption {
  return { root: tree.root, ...emptyLists(), diagnostics, changes: [] };
}

/** What `adopt --check` fails for: errors, items that some targets lack, and hand edits of generated files. */
export function checkFindings({ diagnostics, unshared, edits }: Adoption): Diagnostic[] {
  const edited = edits.map(({ path, to }) =>
    error("AGF075", wholeFile(path), `this hand edit has not reached ${listWords(to)}`, "Run `agf adopt --apply`."),
  );
  return [
    ...diagnostics.filter(({ severity }) => severity === "error"),
    ...unshared.map(unsharedDiagnostic),
    ...edited,
  ];
}

export function inWords({ reason, remembered, ...place }: Left): Adoption["left"][number] {
  const secret = reason.code === "unusable" && reason.why.secret;
  return { ...place, reason: describeReason(reason), ...(secret && { secret }), ...(remembered && { remembered }) };
}

/** With no target there is nothing to adopt, but the user still learns which files were not used. */
export function summarizeWithoutTargets(
  location: AdoptionLocation,
  project: NativeProject,
  left: LeftAlone,
  generated: Generated,
): Adoption {
  const unused = [
    ...left.all,
    ...unreadEntries(project, location.targets, left, generated),
    ...filesInPlaceOfFolders(location, project),
    ...unreadFolders(location, () => false),
  ];
  return { ...emptyAdoption(location, []), left: unused.map(inWords) };
}

/** Everything that is not adopted, sorted by path. */
function listLeft(input: AdoptionInput, result: RoundResult): Left[] {
  const { location } = input;
  const { left } = result;
  // What a spec imports is in use, though no tool loads it by itself.
  const handled = new Set([...result.removed, ...result.build.source.files]);
  const generated = [...result.removed, ...(input.baseBuild?.outputs ?? []).map(({ path }) => path)];
  const hidden = unreadFolders(location, (folder) => generated.some((path) => path.startsWith(folder)));
  const { kept } = input.ignoredOutputs;
  const explained = new Set([...handled, ...kept.map(({ path }) => path)]);
  return [
    ...[...left.all, ...filesInPlaceOfFolders(location, input.project)].filter(({ path }) => !explained.has(path)),
    ...kept,
    ...unreadEntries(input.project, input.reading, left, input.generated),
    ...hidden,
    ...droppedFrom(input.foreignSources),
    ...(input.edits?.left ?? []),
  ].sort((a, b) => compareText(a.path, b.path));
}

export function summarize(input: AdoptionInput, result: RoundResult): Adoption {
  const { location, targets } = input;
  const base = {
    ...emptyAdoption(location, []),
    targets: targets.map(({ id }) => id),
    left: listLeft(input, result).map(inWords),
  };
  const hasSpecs = result.specs.size + input.foreignSpecs.size > 0;
  if (result.isEmpty || (!location.hasSource && !hasSpecs)) {
    // There is nothing to write, but compiling would still stop at these.
    const blocking = result.diagnostics.filter(({ code }) => code === "AGF204").map(withAdviceForAdoption);
    return { ...base, diagnostics: [...blocking, ...warningsOf(input, { ...result, taken: [] })] };
  }

  const written = pathsOf(result.build.outputs);
  const specs = [
    ...[...input.foreignSpecs].map(([path, { kind, name, from }]) => ({ path, kind, name, from })),
    ...[...result.specs].map(([path, { kind, name, from }]) => ({
      path,
      kind,
      name,
      from: from.map(({ file }) => file.path),
    })),
  ];
  const diagnostics = [...result.diagnostics.map(withAdviceForAdoption), ...warningsOf(input, result)];
  const before = sharedFiles(input.project);
  const changes = hasErrors(diagnostics) ? [] : result.disk.changes();
  return {
    ...base,
    specs: [...groupBy(specs, ({ path }) => path)]
      .map(([path, same]) => ({
        ...(same[0] as (typeof specs)[number]),
        action: location.tree.has(path) ? ("update" as const) : ("create" as const),
        from: unique(same.flatMap(({ from }) => from)),
      }))
      .sort((a, b) => compareText(a.path, b.path)),
    edits: input.edits?.carried ?? [],
    replaced: result.removed.filter((path) => written.has(path)).sort(),
    removed: result.removed.filter((path) => !written.has(path)).sort(),
    differences: [...result.specs].flatMap(([path, { differences }]) =>
      differences ? [{ path, ...differences }] : [],
    ),
    tools: targets
      .filter(({ id }) => hasSpecs || !input.formerTargets?.includes(id))
      .map((tool) => ({
        ...countItems(tool, input, result),
        startUp: { before: startUpBytes(before, tool), after: startUpBytes(result.after ?? before, tool) },
      })),
    notes: notesOf(input, result),
    diagnostics,
    unshared: findUnshared(result.build.outputs, originFinder(input, result)),
    files: fileChanges(result.disk),
    changes,
  };
}

export type Counts = Partial<Record<ItemKind, number>>;

export interface ToolCounts {
  target: string;
  /** The number of items of each kind that the tool keeps, and the number that are new to it. */
  kept: Counts;
  gained: Counts;
  /** The bytes of text that it loads at the start. */
  startUp: { before: number; after: number };
}

/** Returns a function that finds the hand-written item from which a new spec is made. */
function originFinder(input: AdoptionInput, { specs }: RoundResult): (part: Contributor) => HandWritten | undefined {
  if (specs.size === 0) return () => undefined;
  const keyOfItem = ({ file, name }: NativeItem): string => `${file.path}\n${name}`;
  const readers = groupBy(
    [...input.loads].flatMap(([{ id }, loads]) => loads.map(({ item }) => ({ id, item }))),
    ({ item }) => keyOfItem(item),
  );
  const origins = [...specs].flatMap(([path, { kind, name, from }]): [string, HandWritten][] => {
    const loadedBy = from.flatMap((item) => readers.get(keyOfItem(item)) ?? []).map(({ id }) => id);
    return from[0] ? [[path, { path: from[0].file.path, kind, name, loadedBy, fix: "adopt" }]] : [];
  });
  const byPath = new Map(origins);
  return ({ path }) => byPath.get(path);
}

/** The source files from which this tool's outputs are made. */
function writtenFor(tool: Target, { build, files }: RoundResult): Set<string> {
  const unmanaged = new Set(files.flatMap(({ path, state }) => (state === "unmanaged" ? path : [])));
  // One adapter serves all tools, so it also names the specs that only the others get.
  const outputs = build.outputs.filter(
    ({ path, targets }) => targets.includes(tool.id) && path !== ADAPTER && !unmanaged.has(path),
  );
  return new Set(outputs.flatMap(({ from }) => from.map(({ path }) => path)));
}

function countItems(
  tool: Target,
  { loads, foreignSpecs, formerTargets }: AdoptionInput,
  round: RoundResult,
): Omit<ToolCounts, "startUp"> {
  const { build, specs } = round;
  const had = (loads.get(tool) ?? []).map(({ item }) => item);
  const items = new Set(had);
  const [keys, paths] = [new Set(had.map(keyOf)), new Set(had.map(({ file }) => file.path))];
  // A tool without globs got its rules through the lines of an index, or through skills that point to them.
  const pointedTo = had.flatMap(({ kind, name, original, document }) =>
    kind === "instructions"
      ? indexOf(original.body).map(({ path }) => path)
      : (pointerTarget(name, document.body) ?? []),
  );
  const guides = new Set(pointedTo.map((path) => posix.basename(path, ".md").replace(`.${tool.id}`, "")));
  const written = writtenFor(tool, round);
  const result: Omit<ToolCounts, "startUp"> = { target: tool.id, kept: {}, gained: {} };
  for (const spec of [...build.source.instructions, ...allSpecs(build.source)]) {
    const { path } = spec.origin.file;
    const merged = specs.get(path);
    const isNew = merged !== undefined || foreignSpecs.has(path) || formerTargets?.includes(tool.id) === false;
    if (!isNew || !written.has(path) || ("only" in spec && !goesTo(spec, tool.id))) continue;
    const wasLoaded = merged?.from.some((item) =>
      item.entries.length > 0 ? items.has(item) : paths.has(item.file.path),
    );
    const wasIndexed = spec.kind === "rule" && guides.has(spec.name);
    const hadBase = merged?.base !== undefined && formerTargets?.includes(tool.id);
    const counts =
      wasLoaded || wasIndexed || hadBase || (!merged && keys.has(keyOf(spec))) ? result.kept : result.gained;
    if (counts === result.kept || merged?.name !== "model") counts[spec.kind] = (counts[spec.kind] ?? 0) + 1;
  }
  return result;
}
