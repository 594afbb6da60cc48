/** The steps of an adoption that exist only for projects that use rulesync or ruler. */
import {
  commentsOfEntry,
  commentsToCarry,
  type PlacedComment,
  parseByExtension,
  placedComments,
  writtenComments,
} from "../adopt/comments.ts";
import type { Left, LeftAlone } from "../adopt/left-alone.ts";
import type { AdoptionLocation } from "../adopt/location.ts";
import { filesOf } from "../adopt/originals.ts";
import { editSpec, type KeyChange, type SourceWrites } from "../adopt/spec-file.ts";
import { SourceWriter, specsWithErrors } from "../adopt/writer.ts";
import { toTextFile } from "../disk/read.ts";
import type { Build } from "../driver/mode.ts";
import { crossRead } from "../emit/cross-reads.ts";
import { assetsFor } from "../emit/prompts/skill-folders.ts";
import type { Target } from "../emit/target.ts";
import { collect } from "../ir/diagnostic.ts";
import { folderOf, locationsOf } from "../read/classify.ts";
import type { NativeItem } from "../read/item.ts";
import { Lines } from "../read/lines.ts";
import { sameContent } from "../read/merge/assets.ts";
import { freeCommandName, keyOf } from "../read/merge/merged.ts";
import { escapeMarkers, quoteDeadImports } from "../read/merge/source-text.ts";
import { NativeProject } from "../read/project.ts";
import { openTree, pathsUnder, type Tree, textOf } from "../read/tree.ts";
import { privateValueIn } from "../read/usable.ts";
import { asList, type Fields, groupBy, unique, type Value, valueAt } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { parseYaml } from "../syntax/yaml.ts";
import { drop, type ForeignCompiler, type ForeignSource, type ForeignSpec, textsOf } from "./foreign-source.ts";
import { ruler } from "./ruler.ts";
import { rulesync } from "./rulesync.ts";

/** A server gets the comments of its entry. Of other specs from one file, the first gets all the comments. */
function commentsFor(spec: ForeignSpec, document: Document, isFirst: boolean): PlacedComment[] {
  // A rule of ruler is plain text, so what looks like its frontmatter is in its body.
  if (spec.kind !== "mcp") return isFirst && spec.body !== document.file.text ? placedComments(document) : [];
  const entries = Object.keys(document.data).map((key) => [key, spec.name]);
  return entries.flatMap((entry) => (valueAt(document.data, entry) ? commentsOfEntry(document, entry) : []));
}

/** Gives each spec the comments of the files that it comes from. */
function addComments(tree: Tree, specs: readonly ForeignSpec[]): void {
  const uses = specs.flatMap((spec) => spec.from.map((path) => ({ spec, path })));
  for (const [path, own] of groupBy(uses, (use) => use.path)) {
    const document = collect([], () => parseByExtension(textOf(tree, path)));
    if (!document) continue;
    for (const [at, { spec }] of own.entries())
      spec.comments = commentsToCarry([spec.comments ?? [], commentsFor(spec, document, at === 0)]);
  }
}

export const FOREIGN_COMPILERS = [rulesync, ruler];

/** Most tools get a command as a skill, so it cannot have a skill's name. */
function withoutNameConflicts(specs: readonly ForeignSpec[]): ForeignSpec[] {
  const skills = new Map(specs.flatMap((spec) => (spec.kind === "skill" ? [[keyOf(spec), spec]] : [])));
  return specs.flatMap((spec) => {
    const skill = spec.kind === "command" && skills.get(keyOf({ ...spec, kind: "skill" }));
    if (!skill || skill.data.targets || spec.data.targets) return spec;
    const isCopy = new Lines([skill.body]).missing(spec.body).length === 0;
    return isCopy ? [] : { ...spec, name: freeCommandName(spec.name, specs) };
  });
}

export function readForeignSource(compiler: ForeignCompiler, tree: Tree): ForeignSource {
  const source = compiler.read(tree);
  const { places, specs, opened, dropped } = source;
  // The user is told that these folders can go, so each file in them must be accounted for.
  const known = new Set([...opened, ...specs.flatMap(({ assets }) => assets.map((asset) => asset.source))]);
  const droppedSkills = dropped.flatMap(({ path }) => /^(.*\/)skill\.md$/i.exec(path)?.[1] ?? []);
  for (const path of places.flatMap((place) => pathsUnder(tree, place.replace(/\/$/, "")))) {
    const isKnown =
      known.has(path) ||
      dropped.some((other) => other.path === path) ||
      droppedSkills.some((folder) => path.startsWith(folder));
    if (!isKnown && !path.endsWith("/.gitkeep")) drop(source, "unknown-file", path);
  }
  const shareable = specs.filter(({ data, body, name, from: [path = ""] }) => {
    const value = privateValueIn(data, { tree, path });
    const key = body === "" ? name : undefined;
    if (value) dropped.push({ path, key, reason: { code: "secret", what: value } });
    return !value;
  });
  source.specs = withoutNameConflicts(shareable).map((spec) => {
    const body = spec.isFenced ? spec.body : escapeMarkers(spec.body);
    return {
      ...spec,
      body: spec.kind === "instructions" || spec.kind === "rule" ? quoteDeadImports(tree, body) : body,
    };
  });
  addComments(tree, source.specs);
  return source;
}

export interface WithForeignSpecs {
  /** The foreign sources. A spec that agf's source cannot hold has moved to their `dropped` list. */
  foreignSources: readonly ForeignSource[];
  /** Their specs, by the paths that they get in agf's source. */
  foreignSpecs: ReadonlyMap<string, ForeignSpec>;
  /** The pending writes to the source: hand edits and foreign specs, but no native items yet. */
  baseWrites: SourceWrites;
  /** The build of the source with `baseWrites`. Undefined if there is no source yet. */
  baseBuild?: Build;
}

/** Adds the foreign specs to the source, in memory. `edited` holds the writes that are pending already. */
export async function addForeignSpecs(
  location: AdoptionLocation,
  foreignSources: readonly ForeignSource[],
  existing: Build | undefined,
  edited: SourceWrites,
): Promise<WithForeignSpecs> {
  const writer = new SourceWriter(location, existing?.source.config, edited);
  const foreignSpecs = new Map(
    foreignSources.flatMap(({ specs }) => specs.map((spec) => [writer.add(spec), spec] as const)),
  );
  const baseBuild = writer.writes.size > 0 ? await location.build({ pending: writer.writes }) : existing;
  const invalid = specsWithErrors(foreignSpecs, baseBuild?.diagnostics ?? []);
  if (invalid.size === 0) return { foreignSources, foreignSpecs, baseWrites: writer.writes, baseBuild };
  const dropsOf = (spec: ForeignSpec): ForeignSource["dropped"] => {
    const [diagnostic, key] = [invalid.get(spec), spec.body === "" ? spec.name : undefined];
    return diagnostic ? spec.from.map((path) => ({ path, key, reason: { code: "invalid-spec", diagnostic } })) : [];
  };
  const valid = foreignSources.map((source) => ({
    ...source,
    specs: source.specs.filter((spec) => !invalid.has(spec)),
    dropped: [...source.dropped, ...source.specs.flatMap(dropsOf)],
  }));
  return addForeignSpecs(location, valid, existing, edited);
}

/** Keeps a tool filter that was added by hand to a generated entry, for that tool only. */
function narrowerFilters(data: Fields, { target, fields }: NativeItem): KeyChange[] {
  const block = `x-${target.id}`;
  const stated = (field: string) => {
    const own = valueAt(data, [block, field]);
    return (own === undefined ? data[field] : own) ?? undefined;
  };
  const [included, excluded] = [stated("includeTools"), textsOf(stated("excludeTools"))];
  const settings: KeyChange[] = [];
  if (textsOf(fields.excludeTools).some((name) => !excluded.includes(name)))
    settings.push([[block, "excludeTools"], unique([...excluded, ...textsOf(fields.excludeTools)])]);
  if (fields.includeTools !== undefined) {
    const kept = textsOf(included ?? fields.includeTools).filter((name) => textsOf(fields.includeTools).includes(name));
    if (kept.length !== (included && textsOf(included).length)) settings.push([[block, "includeTools"], kept]);
  }
  return settings;
}

/**
 * The tools whose servers `reader` also loads. If one of them got a server that `reader` does not get, agf would
 * disable that name in `reader`.
 */
function toolsReadBy(reader: Target, targets: readonly Target[]): Target[] {
  return reader.mcp?.disabledList ? targets.filter(({ mcp }) => crossRead(reader, "mcp", mcp?.file)) : [];
}

/**
 * Adjusts the foreign MCP servers to the entries in the native files. A tool whose entry is left alone (say, for a
 * secret) is excluded from the spec, which would overwrite that entry. Returns whether any spec changed.
 */
export function adjustForeignServers(
  { project, foreignSpecs, targets }: WithForeignSpecs & { project: NativeProject; targets: readonly Target[] },
  left: LeftAlone,
  writer: SourceWriter,
): boolean {
  const specs = [...foreignSpecs].filter(([, { kind }]) => kind === "mcp");
  const entries = (specs.length > 0 ? project.files : []).flatMap((file) =>
    targets.flatMap((tool) => (file.kind === "mcp" && tool.mcp?.file === file.path ? project.items(file, tool) : [])),
  );
  const byName = groupBy(entries, ({ name }) => name);
  const changed = specs.filter(([path, { name }]) => {
    const document = parseYaml(toTextFile(path, writer.writes.get(path)?.content ?? new Uint8Array()));
    const items = byName.get(name) ?? [];
    const leftItems = items.filter((item) => left.has(item) && !left.hasFile(item.file.path));
    const settings = items.flatMap((item) => (left.has(item) ? [] : narrowerFilters(document.data, item)));
    const kept = leftItems.flatMap(({ target }) => [target, ...toolsReadBy(target, targets)]);
    const excluded = unique([...asList(document.data["targets-exclude"]), ...kept.map(({ id }) => id)]);
    if (leftItems.length > 0) settings.push([["targets-exclude"], excluded]);
    return settings.length > 0 && writer.rewrite(document.file, editSpec(document, settings));
  });
  return changed.length > 0;
}

export interface IgnoredOutputs {
  /** The files that the new source replaces. */
  replaced: string[];
  /** The files and skill folders with content that their source lacks. It may be a hand edit, so they stay. */
  kept: Left[];
}

function wordsOf(value: Value | undefined): string[] {
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(wordsOf);
  return typeof value === "string" ? (value.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []) : [];
}

/** Whether an output has text, a field's value, a comment or a version of a skill's file that is not in the source. */
function hasOwnContent(
  { document, fields, own, assets, target, file }: NativeItem,
  spec: ForeignSpec,
  text: Lines,
): boolean {
  // The two compilers spell keys differently, so only the words of the values are compared.
  const stated = new Set(wordsOf([spec.name, spec.data]));
  const comments = file.kind === "instructions" ? [] : writtenComments(document.file);
  const originals = new Map(assetsFor(spec.assets, target.id).map((asset) => [asset.path, asset]));
  return (
    text.missing(document.body).length > 0 ||
    wordsOf([fields, own]).some((word) => !stated.has(word)) ||
    comments.some((comment) => !spec.comments?.some((other) => other.text === comment.text)) ||
    assets.some((asset) => !sameContent(asset, originals.get(asset.path) ?? asset))
  );
}

/**
 * Finds the other compiler's outputs that git ignores, as it does in most such projects. A file that a user added to a
 * skill is not an output, and stays.
 */
export function findIgnoredOutputs(
  location: AdoptionLocation,
  foreignSources: readonly ForeignSource[],
  prefersForeign: boolean,
): IgnoredOutputs {
  const result: IgnoredOutputs = { replaced: [], kept: [] };
  if (foreignSources.length === 0) return result;
  const tools = location.targets.filter(({ id }) => foreignSources.some(({ targets }) => targets.includes(id)));
  const places = tools.flatMap(locationsOf).filter(({ personal }) => !personal);
  const tree = openTree(location.tree.root, unique(places.map(({ at }) => at)));
  const listed = new Set(location.tree.paths);
  const specs = new Map(foreignSources.flatMap(({ id, specs }) => specs.map((spec) => [keyOf(spec), { id, spec }])));
  const text = new Lines(foreignSources.flatMap((compiler) => compiler.specs.map(({ body }) => body)));
  const project = new NativeProject(tree, tools, ({ path }) => !listed.has(path));
  const kept = new Map<string, Left>();
  for (const item of project.files.flatMap((file) => project.items(file))) {
    const { file, assets, target } = item;
    const [found, files] = [specs.get(keyOf(item)), filesOf(tree, item)];
    if (!found || files.length === 0 || tree.real(file.path) !== file.path) continue;
    const { id, spec } = found;
    if (!prefersForeign && hasOwnContent(item, spec, text)) {
      const path = file.kind === "skill" ? `${folderOf(file)}/` : file.path;
      kept.set(path, { path, reason: { code: "ignored-output-differs", compiler: id } });
      continue;
    }
    const known = new Set([target.skills?.sidecar?.path, ...spec.assets.map(({ path }) => path)]);
    const added = new Set(assets.flatMap(({ path, source }) => (known.has(path) ? [] : source)));
    result.replaced.push(...files.filter((path) => !added.has(path)));
  }
  return { ...result, kept: [...kept.values()] };
}

/** The keys and files of the foreign sources that do not become specs. */
export function droppedFrom(sources: readonly ForeignSource[]): Left[] {
  return sources.flatMap(({ dropped }) => dropped.map(({ path, key, reason }) => ({ path, entry: key, reason })));
}
