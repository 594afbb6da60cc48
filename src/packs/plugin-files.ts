/** Finds the files of a plugin that its specs name, and those that these files need in turn. */
import { posix } from "node:path";
import { SKILL_FOLDER_PLACEHOLDER } from "../../capabilities/dialect.ts";
import { PLUGIN_PROJECT_FILES } from "../../capabilities/plugins.ts";
import type { PluginFormat } from "../../capabilities/types.ts";
import { TARGETS } from "../../targets/index.ts";
import { collect, type Diagnostic } from "../ir/diagnostic.ts";
import { LOCK_FILE } from "../ir/kinds.ts";
import type { Draft } from "../ir/source.ts";
import { mapTexts } from "../read/items.ts";
import { pluginDrafts, pluginItems } from "../read/plugin/items.ts";
import {
  inFolder,
  type Manifest,
  mainManifest,
  type PluginParts,
  partsOf,
  pluginFormats,
} from "../read/plugin/manifest.ts";
import { pathsUnder, stepsTo, type Tree } from "../read/tree.ts";
import { type Fields, groupBy, unique } from "../syntax/data.ts";
import { isMarkdownPath } from "../syntax/file-names.ts";
import { plainDocument } from "../syntax/frontmatter.ts";
import { keptPaths, withKeptSpecs } from "./built-plugin.ts";
import type { Pack } from "./lock.ts";

export interface Plugin {
  tree: Tree;
  manifest: Manifest;
  parts: PluginParts;
}

/** `entry` holds the keys of the marketplace's entry, which the lock stores. */
export function openPlugin(tree: Tree, folder: string, entry?: Fields): Plugin {
  const manifest = mainManifest(tree, folder, TARGETS);
  const document = entry && { ...plainDocument({ path: inFolder(folder, LOCK_FILE), text: "" }), data: entry };
  return { tree, manifest, parts: partsOf(tree, manifest, document) };
}

export function draftsOf({ tree, manifest, parts }: Plugin, layer: string, diagnostics: Diagnostic[]): Draft[] {
  const drafts = pluginDrafts(pluginItems(tree, manifest, parts, TARGETS, diagnostics), layer, TARGETS);
  return withKeptSpecs(drafts, tree, manifest, layer, diagnostics);
}

/** Matches `$NAME`, `${NAME}` and `${NAME:-default}` for any of these names. */
export function variablePattern(names: readonly string[]): string {
  const name = `(?:${names.join("|") || "(?!)"})`;
  return String.raw`\$(?:\{${name}(?::-[^{}]*)?\}|${name}\b)`;
}

/** A place in a spec's text that stands for a path in the plugin. */
export interface Reference {
  /** The text to replace with the plugin's new folder and `rest`. */
  start: number;
  end: number;
  rest: string;
  /** The file or folder, from the plugin's folder, as far as it exists. Empty for that folder itself. */
  path: string;
  /** The whole path, which may not exist. */
  written: string;
}

const PATH = String.raw`[\w@+./-]*`;

function withoutPlaceholders(text: string, { placeholders = {} }: PluginFormat): string {
  return Object.entries(placeholders).reduce((result, [written, meant]) => result.replaceAll(written, meant), text);
}

export function isProgram({ kind }: Draft): boolean {
  return kind === "hook" || kind === "mcp";
}

/**
 * Finds where a text names a file of the plugin. Any spec can use a root variable. A hook or a server can also use
 * `./file`. A prompt can also use `../file`, which counts if that file is not copied with the prompt.
 */
function referencesIn(text: string, draft: Draft, { tree, manifest: { folder, format } }: Plugin): Reference[] {
  const exists = (path: string): boolean =>
    tree.has(inFolder(folder, path)) || pathsUnder(tree, inFolder(folder, path)).length > 0;
  const tidy = (written: string): string => inFolder("", written.replace(/(?<=\w)\.+$/, "") || ".");
  const byVariable = [
    ...text.matchAll(new RegExp(`${variablePattern(format.rootVariables)}(?=(?:"?/(${PATH}))?)`, "g")),
  ];
  const named = byVariable.map(({ 0: variable, 1: written = "", index }): Reference => {
    const path = (!tidy(written).startsWith("..") && stepsTo(tidy(written)).find(exists)) || "";
    return { start: index, end: index + variable.length, rest: "", path, written: tidy(written) };
  });
  const own = posix.relative(`/${folder}`, `/${posix.dirname(draft.document.file.path)}`);
  const start = isProgram(draft)
    ? String.raw`\./`
    : String.raw`(?:${variablePattern([SKILL_FOLDER_PLACEHOLDER.slice(2, -1)])}/)?(?=\.\./)`;
  const relative = [...text.matchAll(new RegExp(String.raw`(?<![\w./}$-])${start}(${PATH})`, "g"))].flatMap(
    ({ 0: whole, 1: written = "", index }): Reference[] => {
      const path = tidy(isProgram(draft) ? written : posix.join(own, written));
      // The other skills are copied beside a skill.
      const isBeside = draft.kind === "skill" && path.startsWith(`${posix.dirname(own)}/`);
      if (path.startsWith("..") || isBeside || !tree.has(inFolder(folder, path))) return [];
      return [{ start: index, end: index + whole.replace(/\.+$/, "").length, rest: `/${path}`, path, written: path }];
    },
  );
  return [...named, ...relative].sort((a, b) => a.start - b.start);
}

export function withTexts(draft: Draft, change: (text: string) => string): Draft {
  const { document } = draft;
  return {
    ...draft,
    document: { ...document, data: mapTexts(document.data, change) as Fields, body: change(document.body) },
  };
}

/** The draft with each reference replaced by `root`, and those references. */
export function withRoot(draft: Draft, plugin: Plugin, root: string): { draft: Draft; references: Reference[] } {
  const references: Reference[] = [];
  const changed = withTexts(draft, (written) => {
    const text = withoutPlaceholders(written, plugin.manifest.format);
    let [result, done] = ["", 0];
    for (const reference of /\$|\.\//.test(text) ? referencesIn(text, draft, plugin) : []) {
      references.push(reference);
      result += text.slice(done, reference.start) + root + reference.rest;
      done = reference.end;
    }
    return result + text.slice(done);
  });
  // A text that names only files which the plugin lacks is about other plugins, as in a guide to writing them.
  const namesOwnFile = references.some(({ written, path }) => written === path && path !== "");
  const isExample = !isProgram(draft) && !namesOwnFile && references.some(({ written, path }) => written !== path);
  return isExample ? { draft, references: [] } : { draft: changed, references };
}

/** What is copied as one piece: a file or folder at the plugin's top, or one skill. */
function pieceOf(path: string): string {
  return /^(?:skills\/)?[^/]+/.exec(path)?.[0] ?? path;
}

/** A program may load any of these by a name that it computes, such as its own `package.json`. */
const BESIDE_PROGRAMS = /^(?:\.npmrc|[^./][^/]*(?<!\.(?:md|png|jpe?g|gif|svg)))$/i;
const LICENCE = /^(?:licen[cs]e|notice|copying)(?:\.\w+)?$/i;
/** Git would apply these to the committed copy. */
const FOR_GIT = /(?:^|\/)\.git(?:ignore|attributes|modules)$/;
/** A step of a path, a word in quotes, or a module that is imported. */
const MENTION = /(?<=[/"'`])[\w.-]+|(?<![\w.-])[\w.-]+(?=\/)|(?<=\b(?:import|from) )\w+/g;

/**
 * The files behind `named`, which are paths from the plugin's folder, and those of every piece that a script among them
 * mentions. `load` is told of each round of files before they are read.
 */
export function filesBehind(
  { tree, manifest: { folder } }: Plugin,
  named: readonly string[],
  load?: (paths: string[]) => void,
): string[] {
  if (named.length === 0) return [];
  const start = folder === "" ? 0 : folder.length + 1;
  const pieces = groupBy(
    pathsUnder(tree, folder).filter((path) => !FOR_GIT.test(path)),
    (path) => pieceOf(path.slice(start)),
  );
  const names = [...pieces.keys()];
  const beside = names.filter((name) => BESIDE_PROGRAMS.test(name) && tree.has(inFolder(folder, name)));
  const skills = names.filter((name) => name.startsWith("skills/"));
  const taken = new Set<string>();
  let round = unique(named.flatMap((path) => (path === "" ? beside : path === "skills" ? skills : pieceOf(path))));
  let hasProgram = false;
  while (round.length > 0) {
    for (const name of round) taken.add(name);
    const scripts = round
      .flatMap((name) => pieces.get(name) ?? [])
      .filter((path) => !isMarkdownPath(path) && !LICENCE.test(path.slice(start)));
    load?.(scripts);
    hasProgram ||= scripts.length > 0;
    const words = new Set<string>();
    for (const path of scripts) {
      const content = collect([], () => tree.bytes(path).content);
      const text = content && !content.includes(0) ? content.toString() : "";
      for (const [word] of text.matchAll(MENTION)) words.add(word);
      if (/\bskills(?:\/[*$]|["'`])/.test(text)) for (const name of skills) words.add(posix.basename(name));
    }
    const isMentioned = (name: string): boolean =>
      words.has(posix.basename(name)) || words.has(name.replace(/\.(?:py|[cm]?[jt]s)$/, ""));
    round = names.filter((name) => !taken.has(name) && isMentioned(name) && !PLUGIN_PROJECT_FILES.test(name));
  }
  const extra =
    taken.size === 0 ? [] : names.filter((name) => LICENCE.test(name) || (hasProgram && beside.includes(name)));
  return unique([...taken, ...extra]).flatMap((name) => pieces.get(name) ?? []);
}

/** The manifests and marketplaces that a folder may have. */
export function manifestPaths(folder: string): string[] {
  const names = pluginFormats(TARGETS).flatMap(({ format }) => [...format.manifests, ...format.marketplaces]);
  return names.map((name) => inFolder(folder, name));
}

/** The files of a source that the plugin's copy needs. The tests and documents beside a plugin are not fetched. */
export function neededPaths(
  { tree, load }: { tree: Tree; load(paths: readonly string[]): void },
  { path: folder = "", parts: entry }: Pack,
): string[] {
  const defaults = pluginFormats(TARGETS).flatMap(({ format: { parts } }) => [
    ...(parts.hooks ?? []),
    ...(parts.mcpServers ?? []),
  ]);
  load([...manifestPaths(folder), ...defaults.map((name) => inFolder(folder, name))]);
  const plugin = openPlugin(tree, folder, entry);
  const { skills, commands, agents, rules, contextFileName, hooks, mcpServers, untranslated, diagnostics } =
    plugin.parts;
  const files = [
    plugin.manifest.document?.file.path,
    ...keptPaths(tree, folder),
    ...skills.flatMap(({ path }) => pathsUnder(tree, posix.dirname(path))),
    ...[...commands, ...agents, ...rules, ...contextFileName].map(({ path }) => path),
    ...[...hooks, ...mcpServers].map(({ file }) => file.path),
    // The copy must show the same problems as the source. One file is enough to show that a folder is there.
    ...[...untranslated, ...diagnostics].map(({ at: { file } }) =>
      tree.has(file.path) ? file.path : pathsUnder(tree, file.path)[0],
    ),
  ].filter((path): path is string => path !== undefined && tree.has(path));
  load(files);
  const drafts = draftsOf(plugin, "", []);
  const named = drafts.flatMap((draft) => withRoot(draft, plugin, "").references.map(({ path }) => path));
  const all = pathsUnder(tree, folder);
  const imports = new Set(
    drafts
      .filter(({ kind }) => kind === "rule")
      .flatMap(({ document }) =>
        [...document.body.matchAll(/(?<!\S)@([\w./-]+\w)/g)].map(([, path = ""]) => inFolder(folder, path)),
      ),
  );
  const others = all.filter(
    (path) => imports.has(path) || LICENCE.test(path.slice(folder === "" ? 0 : folder.length + 1)),
  );
  const needed = unique([...files, ...others, ...filesBehind(plugin, named, load)]);
  // A copy without files would count as not installed.
  return needed.length > 0 ? needed : all.slice(0, 1);
}
