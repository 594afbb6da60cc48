/** Finds the manifests of a plugin, in every tool's format, and the files that each makes a part of it. */
import { posix } from "node:path";
import { DIALECT_TARGET } from "../../../capabilities/dialect.ts";
import { AGENT_PLUGINS, PLUGIN_METADATA } from "../../../capabilities/plugins.ts";
import type { PluginFormat, PluginPart } from "../../../capabilities/types.ts";
import type { Target } from "../../emit/target.ts";
import { collect, type Diagnostic, error, Refusal, warning } from "../../ir/diagnostic.ts";
import { asList, type Fields, groupBy, isFields, type KeyPath, unique, type Value } from "../../syntax/data.ts";
import type { Document } from "../../syntax/document.ts";
import { parseJson } from "../../syntax/json.ts";
import { type Span, wholeFile } from "../../syntax/text.ts";
import { SKILL_FILE } from "../classify.ts";
import { pathsUnder, stepsTo, type Tree, textOf } from "../tree.ts";

/** A format, with the tool whose readers read its parts. */
export interface ToolFormat {
  format: PluginFormat;
  tool: Target;
}

export interface Manifest extends ToolFormat {
  /** The plugin's folder in the tree; empty at the top. */
  folder: string;
  /** Absent for a plugin that only a marketplace lists. */
  document?: Document;
}

/** The source's dialect comes first, since a plugin for several tools keeps its complete form there. */
export function pluginFormats(targets: readonly Target[]): [ToolFormat, ...ToolFormat[]] {
  const own = targets.flatMap((tool) => (tool.capabilities.plugin ? { tool, format: tool.capabilities.plugin } : []));
  const first = own.find(({ tool }) => tool.id === DIALECT_TARGET) as ToolFormat;
  return [first, { tool: first.tool, format: AGENT_PLUGINS }, ...own.filter((other) => other !== first)];
}

/** `folder` may be empty. */
export function inFolder(folder: string, path: string): string {
  return posix.join(folder, path).replace(/^\.(?:\/|$)|\/$/g, "");
}

/** Every manifest in a folder, the preferred one first. Refuses one that does not parse. */
export function manifestsIn(tree: Tree, folder: string, targets: readonly Target[]): Manifest[] {
  const taken = new Set<string>();
  return pluginFormats(targets).flatMap(({ format, tool }) =>
    format.manifests.flatMap((name): Manifest[] => {
      const path = inFolder(folder, name);
      if (taken.has(path) || !tree.has(path)) return [];
      const document = parseJson(textOf(tree, path));
      if (format.schema && !String(document.data.$schema).startsWith(format.schema)) return [];
      taken.add(path);
      return [{ format, tool, folder, document }];
    }),
  );
}

/** The manifest by which agf reads a plugin. A folder without one has the default parts of the source's dialect. */
export function mainManifest(tree: Tree, folder: string, targets: readonly Target[]): Manifest {
  return manifestsIn(tree, folder, targets)[0] ?? { ...pluginFormats(targets)[0], folder };
}

/** A path that a manifest or a marketplace names, as a path in the tree. Refuses one that leaves `folder`. */
export function pathInside(folder: string, written: string, at: Span): string {
  const path = posix.normalize(written.replaceAll("\\", "/"));
  if (!/^(?:\.\.(?:\/|$)|\/|[a-z]:)/i.test(path)) return inFolder(folder, path);
  const message = `\`${written}\` leads out of the folder of this plugin or marketplace`;
  throw new Refusal(error("AGF024", at, message, "Write a path inside that folder, such as `./skills`."));
}

/** A file that holds one skill, command, subagent, rule or instruction text. */
export interface PagePart {
  path: string;
  /** Its path below the folder that the manifest names, without the extension. For a skill, its folder's name. */
  name: string;
}

export interface PluginParts {
  skills: PagePart[];
  commands: PagePart[];
  agents: PagePart[];
  rules: PagePart[];
  contextFileName: PagePart[];
  /** Each has its events under `hooks`, whether it is a file of its own or lies in the manifest. */
  hooks: Document[];
  /** Each has its servers under `mcpServers`, whether or not its file has that key. */
  mcpServers: Document[];
  /** What agf has no kind for, such as language servers. */
  untranslated: { noun: string; at: Span }[];
  diagnostics: Diagnostic[];
}

/** The skills in a folder, which may be a skill itself. A `SKILL.md` inside another skill is one of its files. */
export function skillsUnder(tree: Pick<Tree, "paths">, folder: string): PagePart[] {
  const files = pathsUnder(tree, folder).filter(
    (path) => posix.basename(path).toUpperCase() === SKILL_FILE.toUpperCase(),
  );
  const folders = new Set(files.map((path) => posix.dirname(path)));
  return files
    .filter((path) => ![...stepsTo(path), "."].slice(2).some((step) => folders.has(step)))
    .map((path) => ({ path, name: posix.basename(posix.dirname(path)) }));
}

const PAGE = /(?:\.(?:agent|prompt))?\.(?:mdc?|markdown|toml)$/i;

function pagesAt(tree: Tree, path: string): PagePart[] {
  if (tree.has(path)) return [{ path, name: posix.basename(path).replace(PAGE, "") }];
  return pathsUnder(tree, path)
    .filter((file) => PAGE.test(file) && !/(?:^|\/)readme\.md$/i.test(file))
    .map((file) => ({ path: file, name: posix.relative(`/${path}`, `/${file}`).replace(PAGE, "") }));
}

/** The mapping at `at`, under `key`. A plugin may write hooks and servers with or without that key. */
function wrapped(document: Document, at: KeyPath, value: Fields, key: string): Document {
  const isBare = !(key in value);
  const locate: Document["locate"] = (path, part) => document.locate([...at, ...path.slice(Number(isBare))], part);
  return { ...document, data: isBare ? { [key]: value } : value, locate };
}

/** `entry` holds the keys of a marketplace's entry, which add to the manifest's. Refuses a path that leaves the plugin. */
export function partsOf(tree: Tree, { format, folder, document }: Manifest, entry?: Document): PluginParts {
  const diagnostics: Diagnostic[] = [];
  const documents = [document, entry].filter((one) => one !== undefined);
  const named = (part: PluginPart): { from: Document; at: KeyPath; value: Value }[] =>
    documents.flatMap((from) => {
      const written = (format.parts[part] && from.data[part]) ?? undefined;
      return asList(written).map((value, index) => ({
        from,
        value,
        at: Array.isArray(written) ? [part, index] : [part],
      }));
    });
  const exists = (path: string): boolean => tree.has(path) || pathsUnder(tree, path).length > 0;
  const pathsOf = (part: PluginPart): string[] => {
    const paths = named(part).flatMap(({ from, at, value }) => {
      if (isFields(value) && (part === "hooks" || part === "mcpServers")) return [];
      const path = typeof value === "string" ? pathInside(folder, value, from.locate(at)) : undefined;
      if (path !== undefined && exists(path)) return [path];
      const message = path === undefined ? `agf reads only paths under \`${part}\`` : `the plugin has no \`${value}\``;
      diagnostics.push(warning("AGF227", from.locate(at), `${message}, so this part is left out`, TELL_AUTHOR));
      return [];
    });
    // Several entries of a marketplace may share one folder, and each then lists its own parts.
    const namesNothing = paths.length === 0 && !named(part).some(({ value }) => isFields(value));
    const addsDefaults = namesNothing || (format.additive?.includes(part) && document && !entry?.data[part]);
    const defaults = addsDefaults ? (format.parts[part] ?? []).map((path) => inFolder(folder, path)) : [];
    return unique([...defaults.filter(exists), ...paths]);
  };
  const pages = (part: PluginPart, find = pagesAt): PagePart[] => [
    ...new Map(pathsOf(part).flatMap((path) => find(tree, path).map((page) => [page.path, page]))).values(),
  ];
  const data = (part: "hooks" | "mcpServers"): Document[] => [
    ...pathsOf(part).flatMap((path) => {
      const file = collect(diagnostics, () => parseJson(textOf(tree, path)));
      return file ? wrapped(file, [], file.data, part) : [];
    }),
    ...named(part).flatMap(({ from, at, value }) => (isFields(value) ? wrapped(from, at, value, part) : [])),
  ];
  const skills = pages("skills", (_, path) => skillsUnder(tree, tree.has(path) ? posix.dirname(path) : path));
  const nouns = format.untranslated ?? {};
  const untranslated = [
    ...documents.flatMap((from) =>
      Object.keys(from.data)
        .filter((key) => !PLUGIN_METADATA.includes(key) && !Object.hasOwn(format.parts, key))
        .map((key) => ({
          noun: Object.hasOwn(nouns, key) ? `${nouns[key]}` : `\`${key}\``,
          at: from.locate([key], "key"),
        })),
    ),
    ...Object.entries(nouns)
      .filter(([name]) => /[./]/.test(name) && exists(inFolder(folder, name)))
      .map(([name, noun]) => ({ noun, at: wholeFile(inFolder(folder, name)) })),
  ];
  return {
    // A plugin may be nothing but one skill.
    skills: skills.length === 0 && tree.has(inFolder(folder, SKILL_FILE)) ? skillsUnder(tree, folder) : skills,
    commands: pages("commands"),
    agents: pages("agents"),
    rules: pages("rules"),
    contextFileName: pages("contextFileName"),
    hooks: data("hooks"),
    mcpServers: data("mcpServers"),
    untranslated: [...groupBy(untranslated, ({ noun }) => noun).values()].flatMap((same) => same.slice(0, 1)),
    diagnostics,
  };
}

export const TELL_AUTHOR = "Tell the plugin's author.";
