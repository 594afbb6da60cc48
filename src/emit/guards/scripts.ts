/** Finds the files of `scripts/` that a command names. */

import { posix } from "node:path";
import {
  PLUGIN_PLACEHOLDER,
  ROOT_PLACEHOLDER,
  ROOT_VARIABLE,
  SCRIPT_FOLDER_TARGETS,
} from "../../../capabilities/dialect.ts";
import { KNOWN_IDS } from "../../../capabilities/ids.ts";
import { SOURCE_FOLDER } from "../../ir/kinds.ts";
import type { Asset, Source } from "../../ir/source.ts";
import { asList } from "../../syntax/data.ts";
import { quotesOf } from "../../syntax/shell/parse.ts";
import { suggestion } from "../../syntax/words.ts";
import type { View } from "../view.ts";
import { refusal } from "./hook-form.ts";

/** `.agnostic-ai/scripts/`, or `.<target>/hooks/`, as a path of its own or at the end of another. */
const FOLDER = new RegExp(
  String.raw`(?<=^|[\s"'=;&|(/])(\./)?(?:\.agnostic-ai/scripts|\.(${SCRIPT_FOLDER_TARGETS.join("|")})/hooks)/`,
  "g",
);

export interface Script {
  asset: Asset;
  /** Its path below the folder that scripts are copied to. */
  name: string;
}

/** Returns the path, from the root, by which a command is to call a script. */
export type PlaceScript = (script: Script) => string;

/** A script may be a compiled program, so its bytes need not be UTF-8. */
export function textIn({ content }: Asset): string {
  return Buffer.from(content).toString();
}

/** Matches the text before the path of a script that is itself the command. */
const AS_PROGRAM = new RegExp(
  String.raw`(?:^|[;&|(]|\bexec )\s*(?:["']?\$\{?${ROOT_VARIABLE}\}?"?/|["']?(?:\./)?)\.[\w-]+/(?:scripts|hooks)/$`,
);

/** A guard that cannot start lets every call through, so a script that a hook runs as a program gets its exec bit. */
export function isProgram({ specs }: Source, { asset, name }: Script): boolean {
  const starts = (command: string): boolean =>
    command
      .split(name)
      .slice(0, -1)
      .some((before) => AS_PROGRAM.test(before.slice(-200)));
  return asset.executable || specs.hook.some(({ fields }) => asList(fields.command).some(starts));
}

/** The scripts that a target can call, by name: its own win over another tool's, and those over shared ones. */
function scriptsFor(assets: Asset[], folders: string[]): Map<string, Asset> {
  const named = (folder: string) =>
    assets.flatMap((asset) =>
      asset.path.startsWith(folder) ? [[asset.path.slice(folder.length), asset] as const] : [],
    );
  return new Map(folders.toReversed().flatMap(named));
}

/** The path segments from one script's folder to another script, without any `..`. */
function stepsTo(from: string, to: string): string[] {
  return posix
    .relative(`/${posix.dirname(from)}`, `/${to}`)
    .split("/")
    .filter((step) => step !== "..");
}

/** A script, and the files and whole folders beside or above it that it names, such as a library that it loads. */
export function withHelpers(first: Script, available: Map<string, Asset>): Script[] {
  const [found, others] = [[first], new Map(available)];
  others.delete(first.name);
  for (const { asset, name } of found) {
    const text = textIn(asset);
    const words = new Set(text.match(/[\w-]+/g)).add("__init__");
    const inPaths = new Set(text.match(/(?<=\/)[\w.-]+|(?<![\w.-])[\w.-]+(?=\/)/g));
    // Only a glob in a computed folder can mean the script's own. A variable in a file's name counts as a `*`.
    const withStars = text.replace(/(\/[\w.-]{0,100})\$(?:\{\w+\}|\w+)(?![\w.-]{0,100}\/)/g, "$1*");
    const globs = [...withStars.matchAll(/(?<=[)}]"?|\$\w{1,60}"?)\/([\w.-]*)\*([\w.-]*)/g)].filter(([glob]) =>
      /\w/.test(glob),
    );
    const isNamed = (path: string): boolean => (path.match(/[\w-]+/g) ?? []).every((word) => words.has(word));
    for (const [other, helper] of others) {
      const steps = stepsTo(name, other);
      const [step = ""] = steps;
      // A tool's own folder holds its versions of the scripts, and is not a library.
      const isInFolder = steps.length > 1 && !KNOWN_IDS.has(step) && inPaths.has(step);
      const fits = globs.some(([, start = "", end = ""]) => step.startsWith(start) && step.endsWith(end));
      const isWanted = isInFolder || fits || isNamed(steps.join("/").replace(/\.\w+$/, ""));
      if (isWanted && others.delete(other)) found.push({ asset: helper, name: other });
    }
  }
  return found;
}

/** The usual ways in which a command names the project's root before a path. */
const ROOT_BEFORE_PATH = new RegExp(
  String.raw`(?:\$(?:env:)?${ROOT_VARIABLE}|\$\{${ROOT_VARIABLE}(?::-[^{}]*)?\}|\$\(git rev-parse --show-toplevel\)|\$\{workspaceFolder\}|\$PWD)(?="?/$)`,
);

/** The text before a script's path, with the plugin's folder at its end. `quote` is the one that is open there. */
export function withPluginFolder(before: string, quote: string | undefined): string {
  if (ROOT_BEFORE_PATH.test(before)) return before.replace(ROOT_BEFORE_PATH, () => PLUGIN_PLACEHOLDER);
  if (quote === '"') return `${before}${PLUGIN_PLACEHOLDER}/`;
  return quote ? `${before}'"${PLUGIN_PLACEHOLDER}"'/` : `${before}"${PLUGIN_PLACEHOLDER}"/`;
}

/**
 * Rewrites the script paths in a command, or in one word of `args`. With `anchor`, a path that would depend on the
 * folder in which the hook starts gets the root before it.
 */
export function placeScripts(
  view: View<"hook">,
  assets: Asset[],
  text: string,
  options: { place: PlaceScript; anchor: boolean; isWord: boolean },
): string {
  let [result, done] = ["", 0];
  // Quotes matter only where the root is put in.
  const isInPlugin = view.target.hooks?.pluginRoot !== undefined;
  const quotes = options.anchor || isInPlugin ? quotesOf(text) : [];
  for (const { 0: folder, 1: dot = "", 2: tool, index } of text.matchAll(FOLDER)) {
    const isInHome = /(?:~|\$HOME|\$\{HOME\})"?\/$/.test(text.slice(0, index));
    if (index < done || (isInHome && !view.target.hooks?.adapter?.userLevel)) continue;
    const available = scriptsFor(assets, [`${view.target.id}/`, ...(tool ? [`${tool}/`] : []), ""]);
    const rest = text.slice(index + folder.length);
    const isWhole = (name: string) => rest.startsWith(name) && /^(?:$|[\s"'`;&|)<>\\])/.test(rest.slice(name.length));
    const [name, asset] =
      [...available].filter(([known]) => isWhole(known)).sort(([a], [b]) => b.length - a.length)[0] ?? [];
    if (name === undefined || !asset) {
      // A path in `.<target>/hooks/` may also name a file that the user keeps in the tool's folder.
      if (tool) continue;
      const missing = /^[^\s"'`;&|)<>]*/.exec(rest)?.[0] ?? "";
      const help = suggestion(missing, available.keys(), "Create it, or fix the path.");
      throw refusal(view, "AGF004", "command", `there is no script \`${SOURCE_FOLDER}/scripts/${missing}\``, help);
    }
    const [path] = withHelpers({ asset, name }, available).map(options.place);
    const quote = options.isWord ? '"' : quotes[index];
    const anchors = options.anchor && text[index - 1] !== "/" && quote !== "'";
    const root = !anchors ? dot : quote ? `${ROOT_PLACEHOLDER}/` : `"$${ROOT_VARIABLE}"/`;
    const before = text.slice(done, index);
    result += (isInPlugin ? withPluginFolder(before, quote) : before + root) + path;
    done = index + folder.length + name.length;
  }
  return result + text.slice(done);
}
