/** The plugins that the config describes, each with its part of the project's source. */
import { type Diagnostic, error } from "../ir/diagnostic.ts";
import { type AnySpec, allSpecs, byKind, type Item, type Source } from "../ir/source.ts";
import type { Places } from "../places/index.ts";
import { lockFinder } from "../read/managed.ts";
import type { Fields, KeyPath } from "../syntax/data.ts";
import { lintIgnoreMatcher } from "../syntax/globs.ts";
import type { Span } from "../syntax/text.ts";
import { listWords, suggestion } from "../syntax/words.ts";
import { bundleFiles } from "./files.ts";
import { withoutPersonalFiles } from "./personal.ts";
import { aboutIn, aboutProblems, type Marketplace, type Plugin, type PluginConfig, targetsOf } from "./plugin.ts";
import { packagingOf } from "./targets.ts";

export const PLUGINS_FOLDER = "plugins";
const PACK = "pack:";
/** Without one of these, a tool's validator fails or warns. */
const REQUIRED = ["version", "description", "author"];

interface Project {
  root: string;
  source: Source;
  places?: Places;
  diagnostics: Diagnostic[];
}

/** In a plugin, no tool loads an item from the project's files. What may not leave its tool stays out. */
function detached<Some extends Item>(item: Some, { diagnostics }: Project): Some[] {
  const { inPlace, ...rest } = item;
  if (!inPlace) return [item];
  const { only, isNeverCopied, path } = inPlace;
  if (!isNeverCopied && only?.length !== 0)
    return [(only ? { ...rest, inPlace: { path, only, loadedBy: [], borrowedBy: [], misreads: [] } } : rest) as Some];
  const message = `\`${item.name}\` is not shared with other tools, so it is left out of the plugin too`;
  const help = "Share it (see docs/in-place.md), or list the plugin's files under `plugin.include`.";
  diagnostics.push({ ...error("AGF224", item.origin.locate([]), message, help), severity: "warning" });
  return [];
}

function chosenSource({ include, packs = [] }: PluginConfig, project: Project, at: (path: KeyPath) => Span): Source {
  const { source, places, diagnostics } = project;
  const items = [...source.instructions, ...allSpecs(source)];
  const installed = new Set(items.flatMap(({ layer }) => (layer.startsWith(PACK) ? layer.slice(PACK.length) : [])));
  for (const [index, name] of packs.entries()) {
    const help = suggestion(name, installed, "`agf packs` lists the installed ones.");
    if (!installed.has(name))
      diagnostics.push(error("AGF096", at(["packs", index]), `no spec comes from a pack \`${name}\``, help));
  }
  for (const [index, pattern] of (include ?? []).entries()) {
    const matches = lintIgnoreMatcher([pattern]);
    if (items.some(({ origin }) => matches(origin.file.path))) continue;
    const help = "Write a path from the project root, such as `.agnostic-ai/skills/review`.";
    diagnostics.push(error("AGF096", at(["include", index]), `no spec's file matches \`${pattern}\``, help));
  }
  const isIncluded = include && lintIgnoreMatcher(include);
  const lockOf = places && lockFinder(places.project.tree);
  const isChosen = ({ layer, origin: { file }, inPlace }: Item): boolean => {
    if (layer.startsWith(PACK)) return packs.includes(layer.slice(PACK.length));
    // What another manager has installed is somebody else's work, as a pack is.
    return isIncluded ? isIncluded(file.path) : !(inPlace && lockOf?.(file.path));
  };
  const chosen = <Some extends Item>(all: Some[]): Some[] =>
    all.filter(isChosen).flatMap((item) => detached(item, project));
  return {
    ...source,
    existing: undefined,
    instructions: chosen(source.instructions),
    specs: byKind(chosen<AnySpec>(allSpecs(source))),
  };
}

export function configuredPlugins(config: PluginConfig, project: Project): Marketplace {
  const { root, source, diagnostics } = project;
  const locate = (path: KeyPath): Span => source.configOrigin.locate(["plugin", ...path]);
  const names = new Set<string>();
  const plugins = (config.plugins ?? [config]).map((own, index): Plugin => {
    const start = config.plugins ? ["plugins", index] : [];
    const settings = { ...config, name: undefined, ...own };
    const at = (path: KeyPath): Span =>
      locate(`${path[0]}` in own || !(`${path[0]}` in config) ? [...start, ...path] : path);
    const about = aboutIn(settings as Fields);
    const name = String(about.name);
    diagnostics.push(...aboutProblems(about, at));
    const missing = REQUIRED.filter((key) => !String(about[key] ?? "").trim()).map((key) => `\`${key}\``);
    if (missing.length > 0)
      diagnostics.push(
        error("AGF096", locate(start), `the plugin has no ${listWords(missing, "or")}`, "Add what is missing."),
      );
    if (names.has(name))
      diagnostics.push(error("AGF096", at(["name"]), `two plugins are named \`${name}\``, "Rename one."));
    names.add(name);
    const targets = targetsOf(settings.targets, at(["targets"]), diagnostics);
    const chosen = withoutPersonalFiles(root, chosenSource(settings, project, at), diagnostics);
    const bundled = bundleFiles(root, chosen, diagnostics);
    return { name, about, targets, folder: `${PLUGINS_FOLDER}/${name}`, ...bundled };
  });
  const about = { ...plugins[0]?.about, ...aboutIn(config as Fields) };
  if (config.plugins) diagnostics.push(...aboutProblems(aboutIn(config as Fields), locate));
  if (config.plugins?.length === 0)
    diagnostics.push(error("AGF096", locate(["plugins"]), "`plugins` is empty", "List a plugin, or remove the key."));
  const reserving = plugins
    .flatMap(({ targets }) => targets)
    .find((id) => packagingOf({ id }).reservedNames?.includes(String(about.name)));
  if (reserving) {
    const message = `${reserving} does not accept a marketplace named \`${about.name}\``;
    diagnostics.push(error("AGF096", locate(["name"]), message, "Choose another name."));
  }
  return { about, plugins, isForSeveral: config.plugins !== undefined };
}
