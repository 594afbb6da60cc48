/** Sorts a project's native items into those to merge, redundant copies, and those to leave alone. */
import { posix } from "node:path";
import type { ForeignSource } from "../compat/foreign-source.ts";
import { statOf } from "../disk/read.ts";
import { ADAPTER_FOLDER, hostOf } from "../emit/guards/adapter.ts";
import { GUIDE_FOLDER, isPointerSkill } from "../emit/marker.ts";
import type { Target } from "../emit/target.ts";
import { collect } from "../ir/diagnostic.ts";
import { allSpecs, goesTo, type Source } from "../ir/source.ts";
import type { NativeFile } from "../read/classify.ts";
import { locationsOf } from "../read/classify.ts";
import { indexOf, unmark } from "../read/generated.ts";
import { patternsOf, unreadEvents } from "../read/guards.ts";
import { type NativeItem, nativeItem } from "../read/item.ts";
import { Lines } from "../read/lines.ts";
import { lockFinder } from "../read/managed.ts";
import { isGuard } from "../read/merge/guards.ts";
import { keyOf, keyOfSpec } from "../read/merge/merged.ts";
import type { NativeProject } from "../read/project.ts";
import { pathsUnder, stepsTo, type Tree, textOf } from "../read/tree.ts";
import { ignoredFolders, type Unusable, whyNotFile, whyNotItem } from "../read/usable.ts";
import { asList, type Fields, groupBy, unique } from "../syntax/data.ts";
import { isMarkdownPath } from "../syntax/file-names.ts";
import { plainDocument } from "../syntax/frontmatter.ts";
import { unmanagedMatcher } from "../syntax/globs.ts";
import { type Generated, guardsOf, pathsOf, textOfSource } from "./existing.ts";
import { hasEntries, type Left, LeftAlone, type Reason } from "./left-alone.ts";
import type { AdoptionLocation } from "./location.ts";
import { lostLines } from "./losses.ts";
import type { ResolvedOptions } from "./options.ts";
import { isEmptyConfig } from "./originals.ts";

const STUB_LENGTH = 600;

function pathsIn(text: string): string[] {
  const words = text.includes(".md") ? text.match(/(?<![\w.])\.\w[\w./-]*\.md\w?\b/g) : undefined;
  return words?.filter(isMarkdownPath) ?? [];
}

/** Some projects keep each text in one tool's file, and give the other tools a stub that says to read it. */
function namedByStubs(project: NativeProject): (item: NativeItem) => boolean {
  const stubs = new Map<string, NativeItem[]>();
  for (const item of project.files.flatMap((file) => (file.misplaced ? [] : project.items(file)))) {
    if (item.kind === "instructions" || item.document.body.length > STUB_LENGTH) continue;
    for (const path of pathsIn(item.document.body)) stubs.set(path, [...(stubs.get(path) ?? []), item]);
  }
  return ({ file }) =>
    (file.legacy === true || file.kind === "rule") && !!stubs.get(file.path)?.some((stub) => stub.file.at !== file.at);
}

/** A tool's settings may declare a subagent, and keep only a part of it in the file that they name. */
function settingsNaming(project: NativeProject, { kind, file, target, original }: NativeItem): string | undefined {
  const settings = kind === "agent" && project.at(target.settings?.file)[0];
  if (!settings || (original.data.name && original.data.description && !file.name.includes("/"))) return undefined;
  const named = posix.relative(posix.dirname(settings.path), file.path);
  return project.document(settings)?.file.text.includes(named) ? settings.path : undefined;
}

/** Returns a function that says why an item must stay at its path, if another file refers to it. */
function whyPinned(project: NativeProject): (item: NativeItem) => Reason | undefined {
  const hasStub = namedByStubs(project);
  const lockOf = lockFinder(project.tree);
  return (item) => {
    const lock = hasEntries(item.file) ? undefined : lockOf(item.file.path);
    if (lock) return { code: "installed-by-manager", lock };
    const settings = settingsNaming(project, item);
    if (settings) return { code: "declared-in-settings", settings };
    return hasStub(item) ? { code: "named-by-stub" } : undefined;
  };
}

/** The inverse of `conditionOf`. */
function fieldsOfCondition(condition: string): Fields {
  const quoted = Array.from(condition.matchAll(/`([^`]+)`/g), ([, text = ""]) => text);
  if (condition.startsWith("Work in ")) return { scope: quoted[0]?.replace(/\/$/, "") };
  if (condition.startsWith("Work on "))
    return { globs: quoted.map((glob) => (glob.includes("/") ? glob : `./${glob}`)) };
  return { description: /^When this fits: (.*)/.exec(condition)?.[1], alwaysApply: false };
}

/**
 * Reads the guides: rules that agf gave a tool as an index line and a rendered file, in a project that no longer has
 * their source. `copies` repeat a rule in `items`, and `rules` exist in no other form.
 */
function readGuides(tree: Tree, items: readonly NativeItem[]): { rules: NativeItem[]; copies: NativeItem[] } {
  const texts = items.filter(({ kind }) => kind === "instructions");
  const index = new Map(
    texts.flatMap((item) =>
      indexOf(item.original.body).map(({ path, condition }) => [path, { item, condition }] as const),
    ),
  );
  const byName = groupBy(
    items.filter(({ kind }) => kind === "rule"),
    ({ name }) => name,
  );
  const [rules, copies]: [NativeItem[], NativeItem[]] = [[], []];
  for (const path of pathsUnder(tree, GUIDE_FOLDER)) {
    const { item = texts[0], condition } = index.get(path) ?? {};
    const text = collect([], () => textOf(tree, path));
    if (!item || !text) continue;
    const [name, { body }] = [posix.basename(path, ".md"), unmark(text.text)];
    const file = { ...item.file, path, at: GUIDE_FOLDER, name, scope: "" } as NativeFile;
    const guide = nativeItem(file, item.target, plainDocument(text), {
      kind: "rule",
      name,
      body,
      fields: fieldsOfCondition(condition ?? ""),
    });
    const sameName = byName.get(name) ?? byName.get(name.replace(/\.\w+$/, "")) ?? [];
    if (sameName.length > 0 && new Lines(sameName.map(({ document }) => document.body)).missing(body).length === 0)
      copies.push(guide);
    else if (condition) rules.push(guide);
  }
  return { rules, copies };
}

interface SurveyInput {
  project: NativeProject;
  /** The tools whose files are read. */
  reading: readonly Target[];
  options: ResolvedOptions;
  /** The source that there is before any native file is merged. */
  source?: Source;
  /** The other compilers whose sources are in it. */
  foreignSources: readonly ForeignSource[];
  generated: Generated;
}

export interface Survey {
  /** The hand-written items to merge into the source. */
  items: NativeItem[];
  /** Another compiler's outputs, and copies of specs. They need no merging, and are removed if nothing is lost. */
  redundant: NativeItem[];
  leftBySurvey: LeftAlone;
}

function isRedundant(
  source: Source,
  text: Lines,
  { foreignSources, options: { prefersForeign } }: SurveyInput,
): (item: NativeItem) => boolean {
  const hasGuard = guardsOf(source);
  const foreignTargets = foreignSources.flatMap(({ targets }) => targets);
  const specs = new Map(
    [...source.instructions, ...allSpecs(source)].map((spec) => [keyOf({ ...spec, scope: undefined }), spec]),
  );
  return (item) => {
    const { kind, file, generator, document } = item;
    const isForeignOutput = file.targets.some(({ id }) => foreignTargets.includes(id));
    if (isGuard(item)) return hasGuard(item, isForeignOutput);
    if (!isForeignOutput && !generator) return false;
    const spec =
      specs.get(keyOf(item)) ?? (kind === "skill" ? specs.get(keyOf({ ...item, kind: "command" })) : undefined);
    if (kind === "mcp") return spec !== undefined;
    const known = spec && "assets" in spec ? spec.assets.map(({ path }) => path) : [];
    const hasMoreFiles = item.assets.some(
      ({ path }) => !known.includes(path) && path !== item.target.skills?.sidecar?.path,
    );
    if (text.missing(document.body).length === 0 && !hasMoreFiles)
      return spec !== undefined || kind === "rule" || kind === "instructions";
    // Some tools get rules only through the root file that they share, so that file is merged and not left alone.
    const carriesRules = kind === "instructions" && !item.scope && file.targets.length > 1 && source.specs.rule[0];
    if (carriesRules && !prefersForeign) return false;
    // An output with all of its source's text and more was extended by hand. Any other is stale or was rewritten.
    const own = spec?.body.filter(
      ({ only }) => only?.some((id) => file.targets.some((tool) => tool.id === id)) ?? true,
    );
    const lacksSource = own && new Lines([document.body]).missing(own.map((run) => run.text).join("")).length > 0;
    return foreignTargets.length > 0 && (lacksSource ?? generator !== undefined);
  };
}

/** A tool that a spec excludes keeps its own item of that name. */
function whyExcluded(source: Source): (item: NativeItem) => Reason | undefined {
  const specs = new Map(allSpecs(source).map((spec) => [keyOfSpec(spec), spec]));
  return (item) => {
    const spec = isGuard(item) ? undefined : specs.get(keyOf(item));
    if (!spec || item.file.targets.some(({ id }) => goesTo(spec, id) && id === item.target.id)) return undefined;
    return { code: "excluded-by-spec", tool: item.target, kind: spec.kind };
  };
}

/** Removes the patterns that the source already has from an ignore file. */
function withoutKnownPatterns({ specs }: Source, item: NativeItem): NativeItem {
  const known = specs.ignore
    .filter((spec) => goesTo(spec, item.target.id))
    .flatMap(({ origin }) => origin.body.split("\n"));
  if (item.kind !== "ignore" || !patternsOf(item.document.body).some((line) => known.includes(line))) return item;
  const body = item.document.body
    .split("\n")
    .filter((line) => !known.includes(line))
    .join("\n");
  return { ...item, document: { ...item.document, body: `${body}\n` } };
}

function unusable(why: Unusable | undefined): Reason | undefined {
  return why && { code: "unusable", why };
}

/** The items that agf did not write. Files that cannot be adopted are added to `left`. */
export function handWrittenItems(
  { project, reading, options, source, generated }: Omit<SurveyInput, "foreignSources">,
  left: LeftAlone,
): NativeItem[] {
  const isUnmanaged = unmanagedMatcher(source?.config.sync?.unmanaged);
  const isMisplaced = ({ misplaced, example }: NativeFile): boolean => !!misplaced || !!example;
  const linked = new Set(project.files.flatMap((file) => (isMisplaced(file) ? [] : project.tree.real(file.path))));
  return project.files.flatMap((file) => {
    // A file in a place where no tool looks is in use if a link from a right place leads to it.
    if (generated.hasFile(file) || (isMisplaced(file) && linked.has(file.path))) return [];
    const readers = file.targets.filter((target) => reading.includes(target));
    const items = readers.flatMap((target) => project.items(file, target));
    const own = items.filter((item) => !generated.has(item));
    const isSilent = file.ignored && readers.length > 0 && !project.problems.has(file.path);
    if (own.length === 0 && (items.length > 0 || isSilent)) return [];
    const isAdoptable = !options.only && !file.misplaced && !file.example && !file.personal && !file.ignored;
    let reason: Reason | undefined;
    if (isUnmanaged(file.path)) reason = { code: "unmanaged" };
    else if (readers.length > 0) reason = unusable(whyNotFile(project, file));
    else if (isAdoptable) reason = { code: "not-a-target", tool: file.targets[0] };
    if (reason) left.addPath(file.path, reason);
    return reason ? [] : own;
  });
}

export function survey(input: SurveyInput): Survey {
  const { project, source, options } = input;
  const left = new LeftAlone(project.tree);
  const found = handWrittenItems(input, left);
  const result: Survey = { items: [], redundant: [], leftBySurvey: left };
  if (found.length === 0) return result;
  const text = source ? textOfSource(source) : new Lines([]);
  const [isCopyOfSource, excluded] = [source && isRedundant(source, text, input), source && whyExcluded(source)];
  const pinned = whyPinned(project);
  for (const item of found) {
    if (item.kind === "skill" && isPointerSkill(item.name, item.document.body)) {
      result.redundant.push(item);
      continue;
    }
    const isCopy = isCopyOfSource?.(item);
    const isShared = item.file.targets.length > 1 && item.kind !== "mcp";
    const needed = isCopy ? undefined : (pinned(item) ?? (isShared ? undefined : excluded?.(item)));
    const reason = needed ?? (isCopy && item.kind !== "mcp" ? undefined : unusable(whyNotItem(project, item)));
    // The loss check would find this too, but that would cost another round.
    const lost = isCopy && !options.prefersForeign && !isGuard(item) && lostLines(text, item.document.body);
    if (reason) left.add({ item, reason });
    else if (lost) left.add({ item, reason: { code: "differs-from-source", lost }, remembered: true });
    else if (isCopy) result.redundant.push(item);
    else result.items.push(source ? withoutKnownPatterns(source, item) : item);
  }
  const guides = readGuides(
    project.tree,
    found.filter((item) => !left.has(item)),
  );
  result.redundant.push(...guides.copies);
  for (const guide of guides.rules) {
    const reason = unusable(whyNotItem(project, guide));
    if (reason) left.add({ item: guide, reason });
    else result.items.push(guide);
  }
  return result;
}

/** The tools' folders that are not read because git ignores them, which their owner may not know. */
export function unreadFolders({ tree, targets }: AdoptionLocation, isKnown: (folder: string) => boolean): Left[] {
  return ignoredFolders(tree, targets).flatMap((path): Left[] =>
    isKnown(path) ? [] : [{ path, reason: { code: "ignored-folder" } }],
  );
}

/** Files at a path where a tool expects a folder, such as a file named `.cursor/rules`. */
export function filesInPlaceOfFolders({ tree, targets }: AdoptionLocation, { files }: NativeProject): Left[] {
  const read = pathsOf(files);
  const folders = targets
    .flatMap(locationsOf)
    .flatMap(({ at, layout }) => stepsTo(at).slice(layout && "folder" in layout ? 0 : 1));
  return unique(folders)
    .filter((path) => !read.has(path) && tree.has(path) && statOf(tree.root, path)?.size)
    .map((path) => ({ path, reason: { code: "file-in-place-of-folder" } }));
}

/** The hooks that could not be read as items, and the files of hooks, servers or permissions with no item at all. */
export function unreadEntries(
  project: NativeProject,
  reading: readonly Target[],
  left: LeftAlone,
  generated: Generated,
): Left[] {
  const files = project.files.filter(
    (file) => hasEntries(file) && !left.hasFile(file.path) && !generated.hasFile(file),
  );
  return files.flatMap((file): Left[] => {
    const { path, kind, targets } = file;
    const tool = targets.find((owner) => reading.includes(owner));
    const document = tool && !file.ignored && !path.startsWith(ADAPTER_FOLDER) && project.document(file);
    if (!document) return [];
    const reason: Reason = { code: "unreadable-entry", tool };
    const places = [...asList(tool.hooks?.file), ...asList(tool.hooks?.otherFiles)];
    const host = kind === "hook" && places.some((place) => path.startsWith(place)) && hostOf(tool);
    const events = host ? unique(unreadEvents(host, document)) : [];
    if (events.length > 0) return events.map((event) => ({ path, entry: `a hook on ${event}`, reason }));
    // A settings file has other uses.
    const isSettings = targets.some(({ settings }) => settings?.file === path);
    // The hook that enforces permission rules is not an item, since it is generated from those rules.
    const runsAdapter = document.file.text.includes(ADAPTER_FOLDER);
    const isUsed = isSettings || runsAdapter || project.at(path).some((role) => project.items(role).length > 0);
    return isUsed || isEmptyConfig(JSON.stringify(document.data)) ? [] : [{ path, reason }];
  });
}
