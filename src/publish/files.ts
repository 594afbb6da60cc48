/** Finds the files that a plugin's specs name. A file of `scripts/` goes into the plugin, and any other is an error. */
import { posix } from "node:path";
import { PLUGIN_PLACEHOLDER, ROOT_VARIABLE, SCRIPT_FOLDER_TARGETS } from "../../capabilities/dialect.ts";
import { statOf } from "../disk/read.ts";
import { mapTexts } from "../emit/config/mcp.ts";
import { SCRIPT_ENDING } from "../emit/guards/handlers.ts";
import { withHelpers, withPluginFolder } from "../emit/guards/scripts.ts";
import { collect, type Diagnostic, error } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import { type AnySpec, type Asset, allSpecs, byKind, type Item, type Source } from "../ir/source.ts";
import { type Fields, unique } from "../syntax/data.ts";
import type { Span } from "../syntax/text.ts";
import { SCRIPTS, SKILLS } from "./targets.ts";

const SOURCE_SCRIPTS = `${SOURCE_FOLDER}/scripts/`;
const IN_PLUGIN = /\$\{?CLAUDE_PLUGIN_ROOT\}?"?\/([^\s"'`;&|()<>]*[\w-])/g;
const FROM_ROOT = new RegExp(String.raw`^(?:\$\{?(?:${ROOT_VARIABLE}|workspaceFolder)\}?/)?(?:\./)?`);
const TOOL_SCRIPTS = new RegExp(String.raw`^\.(?:${SCRIPT_FOLDER_TARGETS.join("|")})/hooks/`);
const MOVE_IT = `Move it to \`${SOURCE_SCRIPTS}\`, and name it there.`;

/** A text with each path in the source's `scripts/` as one in the plugin's. */
function withPluginPaths(text: string): string {
  if (!text.includes(SOURCE_SCRIPTS)) return text;
  const [first = "", ...rest] = text.split(SOURCE_SCRIPTS);
  return rest.reduce(
    (before, after) => `${withPluginFolder(before.replace(/(?<!\.)\.\/$/, ""), '"')}${SCRIPTS}/${after}`,
    first,
  );
}

/** The emitter of hooks does the same for a hook, since it knows the shell's quotes. */
function moved<Some extends Item>(item: Some): Some {
  const body = item.body.map((segment) => ({
    ...segment,
    text: withPluginPaths(segment.text),
    quoted: segment.quoted && withPluginPaths(segment.quoted),
  }));
  if (item.kind !== "mcp") return { ...item, body };
  const { fields, native } = item as Item as AnySpec;
  const blocks = Object.entries(native).map(([id, block]) => [id, mapTexts(block, withPluginPaths)]);
  return { ...item, fields: mapTexts(fields as Fields, withPluginPaths), native: Object.fromEntries(blocks) };
}

/** The texts of a hook or a server that say what runs. */
function commandsOf({ kind, fields, native }: AnySpec): string[] {
  if (kind !== "hook" && kind !== "mcp") return [];
  return [fields as Fields, ...Object.values(native)]
    .flatMap(({ command, commandWindows, args }) => [command, commandWindows, args].flat())
    .filter((text) => typeof text === "string");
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

export function bundleFiles(
  root: string,
  given: Source,
  diagnostics: Diagnostic[],
): { source: Source; files: Asset[] } {
  const source = { ...given, instructions: given.instructions.map(moved), specs: byKind(allSpecs(given).map(moved)) };
  const scripts = new Map(source.scripts.map((asset) => [asset.path, asset]));
  const files = new Map<string, Asset>();
  const refuse = (item: Item, written: string, message: string, help: string): void => {
    diagnostics.push(error("AGF097", spanOf(item, written), message, help));
  };
  /** Returns the paths that the plugin does not have. */
  const bundle = (text: string): string[] =>
    [...(text.includes("PLUGIN_ROOT") ? text.matchAll(IN_PLUGIN) : [])].flatMap(([, path = ""]) => {
      const [folder, name = ""] = path.split(/\/(.*)/);
      const named =
        folder === SCRIPTS ? [...scripts].filter(([other]) => `${other}/`.startsWith(name && `${name}/`)) : [];
      for (const script of named.flatMap(([other, asset]) => withHelpers({ name: other, asset }, scripts)))
        files.set(script.name, { ...script.asset, path: `${SCRIPTS}/${script.name}` });
      const isOfSkill = ({ name: skill, assets }: AnySpec): boolean =>
        [{ path: "SKILL.md" }, ...assets].some((asset) => `${SKILLS}/${skill}/${asset.path}/`.startsWith(`${path}/`));
      return named.length > 0 || source.specs.skill.some(isOfSkill) ? [] : path;
    });

  for (const item of [...source.instructions, ...allSpecs(source)]) {
    for (const { text } of item.body) bundle(text);
    for (const [written, path] of Object.entries(item.linkedPaths ?? {})) {
      const help = "Move the file into a skill's folder, or link to it by its URL.";
      refuse(item, written, `this links to \`${path}\`, which is outside the plugin`, help);
    }
  }
  for (const spec of allSpecs(source).filter(({ fields }) => !fields.disabled)) {
    const commands = commandsOf(spec);
    if (spec.kind === "mcp") bundle(Object.values(spec.fields.env ?? {}).join(" "));
    for (const path of unique(commands.flatMap(bundle)))
      refuse(
        spec,
        path,
        `the plugin has no \`${PLUGIN_PLACEHOLDER}/${path}\``,
        `Put the file in \`${SOURCE_SCRIPTS}\`, and name it there.`,
      );
    for (const path of unique(commands.flatMap((command) => outsidePrograms(root, command, scripts))))
      refuse(
        spec,
        path,
        `\`${path}\` is outside the plugin, so its users would not have it`,
        `${MOVE_IT} For a file of each user's own project, write \`$PWD/\` before the path.`,
      );
  }
  return { source, files: [...files.values()] };
}
