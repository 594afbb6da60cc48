/** Finds the files that a plugin's specs name. A file of `scripts/` goes into the plugin, and any other is an error. */
import { posix } from "node:path";
import { PLUGIN_VARIABLE, ROOT_VARIABLE, SCRIPT_FOLDER_TARGETS } from "../../capabilities/dialect.ts";
import { statOf } from "../disk/read.ts";
import { SCRIPT_ENDING } from "../emit/guards/handlers.ts";
import { type Script, withHelpers, withPluginFolder } from "../emit/guards/scripts.ts";
import { PLUGIN_FILES_FOLDER } from "../emit/plugin-files.ts";
import { collect, type Diagnostic, error } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import { type AnySpec, type Asset, allSpecs, byKind, type Item, type Source } from "../ir/source.ts";
import { mapTexts } from "../read/items.ts";
import { type Fields, unique } from "../syntax/data.ts";
import { isMarkdownPath } from "../syntax/file-names.ts";
import type { Span } from "../syntax/text.ts";
import { SCRIPTS, SKILLS } from "./targets.ts";

const SOURCE_SCRIPTS = `${SOURCE_FOLDER}/scripts/`;
const IN_PLUGIN = new RegExp(String.raw`\$\{?${PLUGIN_VARIABLE}\}?"?(?:/([^\s"'\`;&|()<>*$]*[\w-]))?`, "g");
const FROM_ROOT = new RegExp(String.raw`^(?:\$\{?(?:${ROOT_VARIABLE}|workspaceFolder)\}?/)?(?:\./)?`);
const TOOL_SCRIPTS = new RegExp(String.raw`^\.(?:${SCRIPT_FOLDER_TARGETS.join("|")})/hooks/`);

/** A text in which each path that starts with `from` starts with `to`, in the plugin's folder. */
function withFolder(text: string, from: string, to: string): string {
  if (!text.includes(from)) return text;
  const inPlugin = (before: string): string => withPluginFolder(before.replace(/(?<!\.)\.\/$/, ""), '"');
  return text.split(from).reduce((before, after) => inPlugin(before) + to + after);
}

/** The emitters copy the files of an installed plugin to the same path as in a project. */
function withPackPaths(text: string): string {
  return withFolder(text, PLUGIN_FILES_FOLDER, PLUGIN_FILES_FOLDER);
}

function withPluginPaths(text: string): string {
  return withFolder(withPackPaths(text), SOURCE_SCRIPTS, `${SCRIPTS}/`);
}

/** The item with its paths as they are in the plugin. The emitter places a hook's scripts, since it knows the shell's quotes. */
function moved<Some extends Item>(item: Some): Some {
  const body = item.body.map((segment) => ({
    ...segment,
    text: withPluginPaths(segment.text),
    quoted: segment.quoted && withPluginPaths(segment.quoted),
  }));
  if (item.kind !== "mcp" && item.kind !== "hook") return { ...item, body };
  const { fields, native } = item as Item as AnySpec;
  const change = item.kind === "mcp" ? withPluginPaths : withPackPaths;
  return { ...item, fields: mapTexts(fields as Fields, change), native: mapTexts(native, change) };
}

/** The texts of a hook or a server that say what runs. */
function commandsOf({ kind, fields, native }: AnySpec): string[] {
  if (kind !== "hook" && kind !== "mcp") return [];
  return [fields as Fields, ...Object.values(native)]
    .flatMap(({ command, commandWindows, args }) => [command, commandWindows, args].flat())
    .filter((text) => typeof text === "string");
}

/** The other texts of a hook or a server that may name a file. */
function settingsOf({ kind, fields }: AnySpec): string[] {
  return kind === "hook" || kind === "mcp" ? [fields.cwd ?? "", ...Object.values(fields.env ?? {})] : [];
}

function spanOf({ origin }: Item, text: string): Span {
  const start = origin.file.text.indexOf(text);
  return start < 0 ? origin.locate([]) : { file: origin.file, start, end: start + text.length };
}

/** The programs that a command takes from the author's disk. A data file is taken to be one of the user's project. */
function outsidePrograms(root: string, command: string, scripts: ReadonlyMap<string, Asset>): string[] {
  const words = [command, ...command.replaceAll(/["']/g, "").split(/[\s;&|()<>=]+/)];
  return unique(words.map((word) => word.replace(FROM_ROOT, ""))).filter((path) => {
    if (path.startsWith(SOURCE_SCRIPTS) || path.startsWith("node_modules/")) return false;
    if (
      TOOL_SCRIPTS.test(path) &&
      [...scripts.keys()].some((name) => `/${name}`.endsWith(path.replace(TOOL_SCRIPTS, "/")))
    )
      return false;
    const stats = collect([], () => statOf(root, path));
    return (
      stats?.isFile() &&
      (SCRIPT_ENDING.test(path) || (!posix.isAbsolute(path) && path.includes("/") && stats.mode & 0o100))
    );
  });
}

/** The paths in the plugin that a text names. An empty one is the plugin's folder itself. */
function pathsIn(text: string): string[] {
  return text.includes(PLUGIN_VARIABLE) ? [...text.matchAll(IN_PLUGIN)].map(([, path = ""]) => path) : [];
}

function filesAt(path: string, available: ReadonlyMap<string, Asset>): Script[] {
  const names = [...available.keys()].filter((name) => path === "" || `${name}/`.startsWith(`${path}/`));
  return names.map((name) => ({ name, asset: available.get(name) as Asset }));
}

/** The scripts that the specs name, and those that these name in turn. */
function namedFiles(source: Source, available: Map<string, Asset>): Asset[] {
  const specs = allSpecs(source);
  const inProse = [...source.instructions, ...specs].flatMap(({ body }) => body.flatMap(({ text }) => pathsIn(text)));
  const run = specs.flatMap((spec) => [...commandsOf(spec), ...settingsOf(spec)]).flatMap(pathsIn);
  const found = new Map<string, Asset>();
  for (const script of unique([...inProse.filter(Boolean), ...run]).flatMap((path) => filesAt(path, available))) {
    // A document that mentions a file does not need it.
    const all = found.has(script.name) ? [] : isMarkdownPath(script.name) ? [script] : withHelpers(script, available);
    for (const { name, asset } of all) found.set(name, asset);
  }
  return [...found.values()];
}

export function bundleFiles(
  root: string,
  given: Source,
  diagnostics: Diagnostic[],
): { source: Source; files: Asset[] } {
  const source = { ...given, instructions: given.instructions.map(moved), specs: byKind(allSpecs(given).map(moved)) };
  const scripts = new Map(
    source.scripts.map((asset) => [`${SCRIPTS}/${asset.path}`, { ...asset, path: `${SCRIPTS}/${asset.path}` }]),
  );
  const refuse = (item: Item, written: string, message: string, help: string): void => {
    diagnostics.push(error("AGF097", spanOf(item, written), message, help));
  };
  const isOfSkill = (path: string): boolean =>
    source.specs.skill.some(({ name, assets }) =>
      [{ path: "SKILL.md" }, ...assets].some((asset) => `${SKILLS}/${name}/${asset.path}/`.startsWith(`${path}/`)),
    );
  for (const item of [...source.instructions, ...allSpecs(source)]) {
    for (const [written, path] of Object.entries(item.linkedPaths ?? {})) {
      const help =
        "Link to it by its URL, or move it into a skill's folder. If this text is only for your repository, list the other specs under `plugin.include`.";
      refuse(item, written, `this links to \`${path}\`, which is outside the plugin`, help);
    }
  }
  for (const spec of allSpecs(source).filter(({ fields }) => !fields.disabled)) {
    const commands = commandsOf(spec);
    for (const path of unique(commands.flatMap(pathsIn))) {
      if (path === "" || path.startsWith(PLUGIN_FILES_FOLDER) || filesAt(path, scripts).length > 0 || isOfSkill(path))
        continue;
      refuse(
        spec,
        posix.basename(path),
        `the plugin would have no \`${path}\``,
        `Put the file in \`${SOURCE_SCRIPTS}\`, and name it there.`,
      );
    }
    for (const path of unique(commands.flatMap((command) => outsidePrograms(root, command, scripts)))) {
      const help = `Move it to \`${SOURCE_SCRIPTS}\`, and name it there. For a file of each user's own project, write \`$PWD/\` before the path.`;
      refuse(spec, path, `\`${path}\` is outside the plugin, so its users would not have it`, help);
    }
  }
  return { source, files: namedFiles(source, scripts) };
}
