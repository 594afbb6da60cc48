/** Reads a hand-written plugin, or the plugins of a hand-written marketplace, as sources that stay where they are. */
import { posix } from "node:path";
import { DIALECT_TARGET } from "../../capabilities/dialect.ts";
import { TARGETS } from "../../targets/index.ts";
import { type Diagnostic, error, warning } from "../ir/diagnostic.ts";
import type { Gap } from "../ir/output.ts";
import { type AnySpec, type Asset, allSpecs, byKind, type Draft, type Source } from "../ir/source.ts";
import { filesBehind, type Plugin as OpenPlugin, withRoot } from "../packs/plugin-files.ts";
import { pluginDrafts, pluginItems } from "../read/plugin/items.ts";
import { inFolder, type Manifest, manifestsIn, partsOf, pluginFormats } from "../read/plugin/manifest.ts";
import { type MarketplaceEntry, marketplacesIn } from "../read/plugin/marketplace.ts";
import { openPluginTree } from "../read/plugin/tree.ts";
import type { Tree } from "../read/tree.ts";
import type { SourceFiles } from "../source/files.ts";
import { assembleSource } from "../source/index.ts";
import { type Fields, groupBy, type KeyPath, unique, valueAt } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { type Span, wholeFile } from "../syntax/text.ts";
import { withServerNames } from "./emulation.ts";
import { aboutIn, aboutProblems, type Marketplace, type Plugin, type PluginConfig, targetsOf } from "./plugin.ts";
import { packagingOf, serverNameIn } from "./targets.ts";

interface Project {
  files: SourceFiles;
  /** The project's own source. Only its config counts. */
  source: Source;
  /** Whether an earlier build wrote this file. */
  isBuilt(path: string): boolean;
}

/** Whether the folder is a plugin or a marketplace in the source's dialect. */
export function isPluginFolder(tree: Pick<Tree, "has">): boolean {
  const [{ format }] = pluginFormats(TARGETS);
  return [...format.manifests, ...format.marketplaces].some((path) => tree.has(path));
}

function leftOut(at: Span, message: string, help: string): Diagnostic {
  return warning("AGF224", at, message, help);
}

/** The tools that share the plugin's folder load its skills, and some its file of servers, as they are. */
function loadedBy({ kind, document }: Draft, folder: string, targets: readonly string[]): string[] {
  return targets.filter((id) => {
    const { apart, mcp } = packagingOf({ id });
    return !apart && (kind === "skill" || (kind === "mcp" && document.file.path === inFolder(folder, mcp ?? "")));
  });
}

/** The files that the plugin's specs name, for a tool whose plugin is a folder apart. */
function namedFiles(drafts: readonly Draft[], plugin: OpenPlugin): Asset[] {
  const { tree, manifest, parts } = plugin;
  const named = drafts.flatMap((draft) => withRoot(draft, plugin, "").references.map(({ path }) => path));
  // That tool would load these as its own, though they are in another dialect.
  const own = new Set(
    [...parts.hooks.map(({ file }) => file), ...parts.agents, ...parts.commands, ...parts.skills].map(
      ({ path }) => path,
    ),
  );
  return filesBehind(plugin, unique(named))
    .filter((source) => !own.has(source) || named.includes(posix.relative(`/${manifest.folder}`, `/${source}`)))
    .map((source) => ({ path: posix.relative(`/${manifest.folder}`, `/${source}`), source, ...tree.bytes(source) }));
}

async function readPlugin(
  tree: Tree,
  { files, source: project }: Project,
  wanted: string[],
  folder: string,
  listing?: Document,
): Promise<Plugin> {
  const { diagnostics } = files;
  const [dialect] = pluginFormats(TARGETS);
  const manifests = manifestsIn(tree, folder, TARGETS);
  const manifest: Manifest = manifests.find(({ format }) => format === dialect.format) ?? { ...dialect, folder };
  const { document } = manifest;
  const about = { ...aboutIn(listing?.data ?? {}), ...aboutIn(document?.data ?? {}) };
  const at = (path: KeyPath): Span =>
    (valueAt(document?.data, path) === undefined && listing ? listing : document)?.locate(path) ?? wholeFile(folder);
  diagnostics.push(...aboutProblems(about, at));
  const name = String(about.name);
  // A tool with a hand-written manifest has its own version of the plugin.
  const hasOwn = (id: string): boolean =>
    manifests.some(({ tool, format }) => tool.id === id || (format.schema && !packagingOf({ id }).apart));
  const lacking = wanted.filter((id) => id !== DIALECT_TARGET && !hasOwn(id));

  const parts = partsOf(tree, manifest, listing);
  diagnostics.push(...parts.diagnostics);
  const gaps = parts.untranslated.flatMap(({ noun, at: where }) =>
    lacking.map((target): Gap => {
      const item = { kind: "settings" as const, name, path: where.file.path };
      const loss = `it does not get a plugin's ${noun}, which agf cannot translate`;
      return { code: "AGF201", target, feature: "settings.plugin-parts", item, at: () => where, loss, help: "" };
    }),
  );
  const items = pluginItems(tree, manifest, parts, TARGETS, diagnostics);
  // If the plugin has no item that agf can translate, it would be empty in the other tools.
  const targets = items.length > 0 ? lacking : [];
  const drafts = pluginDrafts(items, "project", TARGETS).map((draft): Draft => {
    const inPlace = {
      path: draft.document.file.path,
      loadedBy: loadedBy(draft, folder, targets),
      borrowedBy: [],
      misreads: [],
    };
    return { ...draft, inPlace };
  });
  const read = await assembleSource(files, { ...project, targets }, { drafts, scripts: [], overlays: [] });
  const shortNames = new Map(
    read.specs.mcp.map((server) => [
      serverNameIn(DIALECT_TARGET, name)?.replace("SERVER", () => server.name) ?? "",
      server.name,
    ]),
  );
  const source = { ...read, specs: byKind(allSpecs(read).map((spec): AnySpec => withServerNames(spec, shortNames))) };
  const skillFolders = parts.skills.map(({ path }) =>
    posix.dirname(posix.dirname(posix.relative(`/${folder}`, `/${path}`))),
  );
  const inPlace = {
    skills: unique(skillFolders),
    has: (path: string) => tree.has(inFolder(folder, path)),
    handWrittenFor: wanted.filter((id) => id !== DIALECT_TARGET && hasOwn(id)),
  };
  return { name, about, folder, targets, source, files: namedFiles(drafts, { tree, manifest, parts }), inPlace, gaps };
}

/** The entries that have a folder of their own in the repository, into which their other manifests can go. */
function localEntries(entries: MarketplaceEntry[], tree: Tree, diagnostics: Diagnostic[]): MarketplaceEntry[] {
  const local = entries.filter(({ folder }) => folder !== undefined);
  return [...groupBy(local, ({ folder }) => folder)].flatMap(([folder, same]) => {
    const [{ at, name }] = same as [MarketplaceEntry];
    const isThere = folder === "" || tree.paths.some((path) => path.startsWith(`${folder}/`));
    if (same.length === 1 && isThere) return same;
    const [why, help] = isThere
      ? ["shares its folder with other plugins", "Give each plugin a folder of its own."]
      : [`has no files in \`${folder}\``, "Correct its `source`."];
    diagnostics.push(leftOut(at, `\`${name}\` ${why}, so agf adds nothing to it`, help));
    return [];
  });
}

export async function pluginsInPlace(config: PluginConfig, project: Project): Promise<Marketplace> {
  const { source, files } = project;
  const locate = (key: string): Span => source.configOrigin.locate(["plugin", key], "key");
  for (const key of Object.keys(config).filter((other) => other !== "in-place" && other !== "targets")) {
    const message = `\`plugin.${key}\` cannot be used with \`in-place\`, where the hand-written manifest describes the plugin`;
    files.diagnostics.push(error("AGF096", locate(key), message, "Remove it."));
  }
  const tree = openPluginTree(files.root, (path) => path !== source.configOrigin.file.path && !project.isBuilt(path));
  const wanted = targetsOf(config.targets, locate("targets"), files.diagnostics);
  const [{ format }] = pluginFormats(TARGETS);
  const marketplaces = marketplacesIn(tree, "", TARGETS);
  const listed = marketplaces.find((other) => other.format === format);
  const plugins: Plugin[] = [];
  for (const entry of localEntries(listed?.entries ?? [], tree, files.diagnostics)) {
    const { document } = listed as NonNullable<typeof listed>;
    const index = (document.data.plugins as Fields[]).findIndex((other) => other?.name === entry.name);
    const data = valueAt(document.data, ["plugins", index]) as Fields;
    const listing: Document = {
      ...document,
      data,
      locate: (path, part) => document.locate(["plugins", index, ...path], part),
    };
    plugins.push(await readPlugin(tree, project, wanted, entry.folder ?? "", listing));
  }
  if (format.manifests.some(tree.has) && !listed?.entries.some(({ folder }) => folder === ""))
    plugins.push(await readPlugin(tree, project, wanted, ""));
  if (!isPluginFolder(tree)) {
    const message = `there is no \`${format.manifests[0]}\` or \`${format.marketplaces[0]}\` that git tracks or would add`;
    files.diagnostics.push(error("AGF096", locate("in-place"), message, "Restore it, or remove `in-place`."));
  }
  const { name, description, owner, metadata } = listed?.document.data ?? {};
  return {
    about: listed
      ? { name, description: description ?? valueAt(metadata, ["description"]), author: owner }
      : (plugins[0]?.about ?? {}),
    plugins,
    isForSeveral: plugins.length > 1 || plugins.some(({ folder }) => folder !== ""),
    handWritten: marketplaces.map(({ document }) => document.file.path),
  };
}
