/** Finds the files of a pack that can run a program or change an agent's permissions. The user must approve them. */

import { PLUGIN_FILES_FOLDER } from "../emit/plugin-files.ts";
import { LOCK_FILE, nounOf, packFolder } from "../ir/kinds.ts";
import type { Draft } from "../ir/source.ts";
import { without } from "../read/item.ts";
import { SourceFiles } from "../source/files.ts";
import type { PackLayer } from "../source/index.ts";
import { readLayer } from "../source/layer.ts";
import { asBuffer } from "../store/content.ts";
import { asList, type Fields, groupBy, isFields, unique, type Value } from "../syntax/data.ts";
import { collapseSpace } from "../syntax/text.ts";
import type { PackFiles } from "./installed.ts";
import type { Pack } from "./lock.ts";
import { pluginLayer } from "./plugin-layer.ts";

export interface Grant {
  /** The file, in the pack. */
  path: string;
  /** "hook", "MCP server", "skill with `allowed-tools`". */
  what: string;
  /** One line for each thing that it runs or allows. In an update, only those that come or go, marked `+` and `-`. */
  details?: string[];
}

/** Keys that only describe or restrict. Any other key may grant something in some tool, so it needs approval. */
const HARMLESS = new Set(
  [
    "name description disabled target targets target-exclude targets-exclude globs paths alwaysapply scope",
    "model effort argument-hint arguments when_to_use disable-model-invocation user-invocable disallowed-tools",
    "license compatibility metadata version author tags workspaces tools can disallowedtools readonly color",
    "maxturns skills context agent background hide-from-slash-command-tool",
  ]
    .join(" ")
    .split(" "),
);
/** Claude Code's and Gemini CLI's ways to run a command when a prompt is used. */
const INLINE_SHELL = /!`|(?:```|~~~)\s*!|!\{/;

const INLINE_COMMAND = /!`([^`\n]*)`|(?:```|~~~)\s*!\s*([^`~]*)|!\{([^}]*)/g;

function oneLine(value: Value | undefined): string {
  if (Array.isArray(value)) return value.map(oneLine).join(", ");
  return collapseSpace(typeof value === "string" ? value : JSON.stringify(value ?? null));
}

function pairs(data: Fields): string[] {
  return Object.entries(data).flatMap(([key, value]) => (value === undefined ? [] : `${key}: ${oneLine(value)}`));
}

/** What it starts or calls, and then each key that could change what that does. */
function programLine(title: string, data: Fields): string {
  const { command, args, url } = data;
  const words = [asList(command).map(oneLine).join("; "), ...asList(args).map(oneLine), ...asList(url).map(oneLine)];
  const shown = "name description event on matcher match command args url type timeout statusMessage async shell";
  const rest = pairs(without(data, shown.split(" ")));
  return `${title}: ${words.filter(Boolean).join(" ")}${rest.length > 0 ? ` (${rest.join(", ")})` : ""}`;
}

function describeGrant({ kind, name, document: { data, body } }: Draft): Omit<Grant, "path"> | undefined {
  const what = nounOf(kind);
  if (kind === "hook") {
    const when = [data.event ?? data.on, data.matcher ?? data.match].flatMap((part) => (part ? oneLine(part) : []));
    return { what, details: [programLine(when.join(" "), data)] };
  }
  if (kind === "mcp") return { what, details: [programLine(name, data)] };
  if (kind === "settings" || kind === "environment") return { what, details: pairs(without(data, ["description"])) };
  if (kind === "review") return undefined;
  if (kind === "ignore") {
    const details = body.match(/(?<=^\s*)!.*/gm);
    return details ? { what: `${what} with a \`!\` pattern`, details } : undefined;
  }
  // This holds for a rule too, since some tools get one as a skill or a command.
  const grants = (block: Fields): string[] => Object.keys(block).filter((key) => !HARMLESS.has(key.toLowerCase()));
  const keys = grants(data).filter(
    (key) => !(key.startsWith("x-") && isFields(data[key]) && grants(data[key]).length === 0),
  );
  const commands = [...body.matchAll(INLINE_COMMAND)].map((match) => `runs: ${oneLine(match.slice(1).join(""))}`);
  const details = [...pairs(Object.fromEntries(keys.map((key) => [key, data[key]]))), ...commands];
  if (keys[0]) return { what: `${what} with \`${keys[0]}\``, details };
  return INLINE_SHELL.test(body) ? { what: `${what} that runs a shell command`, details } : undefined;
}

const PLAIN_TEXT = /\.md$|(?:^|\/)licen[cs]e(?:\.txt)?$/i;

/** A skill's other files run only when an agent is allowed to run them, unless a tool loads one by itself. */
function loadedByTools(path: string): string | undefined {
  if (path.startsWith("scripts/")) return "script";
  const isConfig = /^skills\/.+\/(?:\.[^/]+\/.+|(?:\.?mcp|hooks)\.json|agents\/[^/]+\.yaml|skill\.md)$/i;
  return isConfig.test(path) ? "file that a tool loads" : undefined;
}

/** A marketplace's entry may hold hooks and servers. It counts as one more file, named after the lock that stores it. */
export function withEntry(files: PackFiles, pack: Pack | undefined): PackFiles {
  if (!pack?.parts) return files;
  const content = Buffer.from(`${JSON.stringify(pack.parts, null, 2)}\n`);
  return new Map([...files, [LOCK_FILE, { content, executable: false }]]);
}

function layerOf(root: string, files: PackFiles, pack: Pack): PackLayer {
  if (pack.format) return pluginLayer({ root, diagnostics: [] }, pack, files, []);
  const folder = packFolder(pack.name);
  const pending = new Map([...files].map(([path, file]) => [`${folder}/${path}`, file]));
  return readLayer(new SourceFiles(root, pending), { layer: "pack:", folder });
}

/** Without `pack`, the files are in the source format. */
export function grantsOf(root: string, files: PackFiles, pack?: Pack): Grant[] {
  // No pack has this name, so no file on the disk is mixed with the fetched ones.
  const read = pack?.format ? pack : { name: ".incoming", source: "" };
  const { drafts, pluginFiles = [] } = layerOf(root, files, read);
  const inPack = (path: string): string => path.slice(packFolder(read.name).length + 1);
  const specs = groupBy(drafts, ({ document }) => inPack(document.file.path));
  const named = new Set(pluginFiles.flatMap(({ source }) => (PLAIN_TEXT.test(source) ? [] : inPack(source))));
  // A plugin may keep a skill in any folder.
  const inSkills = new Map(
    drafts.flatMap(({ assets }) => assets.map(({ source, path }) => [inPack(source), `skills/any/${path}`])),
  );
  const copy = new RegExp(
    String.raw`(?:"\$\{\w+\}"/|\$\{\w+\}/)?${(PLUGIN_FILES_FOLDER + read.name).replaceAll(".", "\\.")}`,
    "g",
  );
  const shortened = (line: string): string =>
    line.replace(copy, "<plugin>").replace(/(?<=: )export(?: \w+_(?:ROOT|DATA)="<plugin>(?:\/\.data)?")+; /, "");
  const mayImport = drafts.some(({ kind, document }) => kind === "rule" && /(?<!\S)@\S/.test(document.body));
  return [...files].flatMap(([path, { content }]): Grant[] => {
    const own = specs.get(path)?.flatMap((draft) => describeGrant(draft) ?? []);
    if (own?.[0])
      return [{ path, what: own[0].what, details: own.flatMap(({ details = [] }) => details.map(shortened)) }];
    const isImportable = mayImport && INLINE_SHELL.test(asBuffer(content).toString());
    const other = own ? undefined : named.has(path) ? "script" : loadedByTools(inSkills.get(path) ?? path);
    const what = other ?? (isImportable && "shell command that a rule may import");
    return what ? [{ path, what }] : [];
  });
}

/**
 * The `changed` files that need approval. A removed grant needs it too, since it may have been a guard. If a pack has
 * any grant, each file that is not Markdown needs approval, since a hook or an allowed command may run it.
 */
export function grantsAmong(changed: readonly string[], before: Grant[], after: Grant[]): Grant[] {
  const [was, is] = [before, after].map((grants) => new Map(grants.map((grant) => [grant.path, grant])));
  // A manifest can switch on a file that has not changed.
  const switched = [...before, ...after].flatMap(({ path }) =>
    JSON.stringify(was?.get(path)) === JSON.stringify(is?.get(path)) ? [] : path,
  );
  return unique([...changed, ...switched]).flatMap((path): Grant[] => {
    const [old, next] = [was?.get(path), is?.get(path)];
    const grant = next ?? old;
    if (!grant) return after.length > 0 && !PLAIN_TEXT.test(path) ? [{ path, what: "file that the pack may run" }] : [];
    if (!old?.details) return [grant];
    const only = (sign: string, one?: Grant, other?: Grant): string[] =>
      (one?.details ?? []).flatMap((line) => (other?.details?.includes(line) ? [] : `${sign} ${line}`));
    return [{ ...grant, details: [...only("-", old, next), ...only("+", next, old)] }];
  });
}
