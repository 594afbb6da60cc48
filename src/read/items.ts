/** Reads the items of a native file in the vocabulary of the source. Each reader is the inverse of an emitter. */

import { join, posix } from "node:path";
import type { Capabilities } from "../../capabilities/types.ts";
import type { Unmarked } from "../compat/generated-text.ts";
import { isExecutable } from "../disk/stand-ins.ts";
import { readOAuth } from "../emit/config/mcp-oauth.ts";
import type { AgentLayout, McpLayout, Target, Transport } from "../emit/target.ts";
import { collect } from "../ir/diagnostic.ts";
import { IDENTITY_FIELDS } from "../ir/fields.ts";
import type { Asset } from "../ir/source.ts";
import { parseToolRule, printToolRule } from "../ir/tools.ts";
import { asList, canonical, type Fields, isFields, lookUp, unique, type Value, valueAt } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { MAY_BE_NEEDED } from "../syntax/junk.ts";
import { LIMITS } from "../syntax/limits.ts";
import { parseYaml } from "../syntax/yaml.ts";
import { folderOf, locationsOf, type NativeFile } from "./classify.ts";
import { generatorOf, inlinedRules, unmark } from "./generated.ts";
import { readGuardItems } from "./guards.ts";
import {
  checkedValue,
  holds,
  type ItemParts,
  type NativeItem,
  nativeItem,
  type Reading,
  readKeys,
  without,
} from "./item.ts";
import { readRule } from "./rule.ts";
import { ignoredAmong, pathsUnder, type Tree, textOf } from "./tree.ts";

export const MANUAL = "disable-model-invocation";

/** The tree leaves out a file such as `nginx.conf.orig`. If the skill mentions its path, the skill needs it. */
function mentionedBackups(tree: Tree, skillFile: string, folder: string): string[] {
  const text = collect([], () => textOf(tree, skillFile))?.text ?? "";
  if (!/\.(?:orig|rej|bak)\b/.test(text)) return [];
  const paths = unique((text.match(/[\w./-]+/g) ?? []).map((word) => posix.join(folder, word.replace(/\.+$/, ""))));
  const found = paths.filter(
    (path) => path.startsWith(`${folder}/`) && MAY_BE_NEEDED.test(posix.basename(path)) && tree.has(path),
  );
  const ignored = ignoredAmong(tree, found);
  return found.filter((path) => !ignored.includes(path));
}

/** Most commands never need a skill's other files, so one that is sure to be readable is read only when it is used. */
function readAsset(tree: Tree, path: string, source: string): Asset {
  const stats = tree.listedStats?.(source);
  if (!stats || stats.size > LIMITS.assetBytes || (stats.mode & 0o400) === 0)
    return { path, source, ...tree.bytes(source) };
  return {
    path,
    source,
    executable: isExecutable(join(tree.root, tree.real(source)), stats.mode),
    stamp: `${stats.ino} ${stats.size} ${stats.ctimeMs}`,
    get content() {
      return tree.bytes(source).content;
    },
  };
}

/** The other files of a skill's folder. Refuses one that cannot be read. */
export function readAssets(tree: Tree, skillFile: string): Asset[] {
  const folder = folderOf({ path: skillFile });
  return unique([...pathsUnder(tree, folder), ...mentionedBackups(tree, skillFile, folder)])
    .filter((path) => path !== skillFile)
    .map((source) => readAsset(tree, folder === "." ? source : source.slice(folder.length + 1), source));
}

/** Whether `wanted` is a part of `data`, at any depth. */
function contains(data: Fields, wanted: Fields): boolean {
  return Object.entries(wanted).every(([key, value]) => {
    const found = valueAt(data, [key]);
    return isFields(value) ? isFields(found) && contains(found, value) : found === value;
  });
}

/** Skills have one format in all tools, which is the source's. */
function readSkill(tree: Tree, file: NativeFile, target: Target, data: Fields): Reading & { assets: Asset[] } {
  const reading: Reading = { fields: {}, own: {}, spelled: {} };
  for (const [key, value] of Object.entries(data)) {
    if (value === undefined || value === null || value === "" || key === "__proto__") continue;
    const meansOther = Object.hasOwn(IDENTITY_FIELDS, key) || key === "workspaces";
    (meansOther || checkedValue("skill", key, value) === undefined ? reading.own : reading.fields)[key] = value;
  }
  const manual = target.skills?.manual;
  if (manual && holds(data, manual))
    reading.fields = { ...without(reading.fields, Object.keys(manual)), [MANUAL]: true };
  let assets = readAssets(tree, file.path);
  const sidecar = target.skills?.sidecar;
  const found = assets.find(({ path }) => path === sidecar?.path);
  const settings = found && collect([], () => parseYaml(textOf(tree, found.source)).data);
  if (sidecar && settings && contains(settings, sidecar.manual)) {
    reading.fields[MANUAL] = true;
    if (holds(sidecar.manual, settings)) assets = assets.filter((asset) => asset !== found);
  }
  return { ...reading, assets };
}

/** Aliases of other tools, which nobody lists together with those. */
const TOOL_ALIASES = ["MultiEdit", "NotebookEdit", "Task"];

function builtInTools({ tools = {} }: Capabilities, name: string): string[] {
  const meant = Object.keys(tools).filter((tool) => tools[tool]?.includes(name));
  return meant.length > 1 ? meant.filter((tool) => !TOOL_ALIASES.includes(tool)) : meant;
}

function serverTool({ mcpTools }: Capabilities, name: string): string | undefined {
  for (const form of mcpTools ? [mcpTools.one, mcpTools.server] : []) {
    const pattern = form.replace("*", "\\*").replace("SERVER", "([\\w.-]+?)").replace("TOOL", "([\\w.-]+)");
    const [, server, tool] = new RegExp(`^${pattern}$`).exec(name) ?? [];
    if (server && name !== mcpTools?.all) return tool ? `mcp__${server}__${tool}` : `mcp__${server}`;
  }
  return undefined;
}

/** A tool list in the source's names. It is `exact` if writing those gives the same list again. */
export function readToolNames(tool: Capabilities, names: readonly string[]): { tools: string[]; exact: boolean } {
  let exact = true;
  const tools = names.flatMap((name) => {
    const [, head = name, pattern] = /^([^(]+)\((.*)\)$/s.exec(name) ?? [];
    const known = builtInTools(tool, head);
    // Tools ignore patterns in a tool list, except in `Agent(name)`, so the emitter leaves them out.
    if (pattern !== undefined && !/^(?:Agent|Task)$/.test(head)) exact = false;
    if (known.length > 0) return known.map((meant) => printToolRule({ tool: meant, pattern }));
    // `edit/editFiles` is one part of a built-in tool, and no server's.
    const part = builtInTools(tool, name.split("/")[0] ?? "");
    const served = part.length > 0 ? undefined : serverTool(tool, name);
    if (served) return [served];
    exact = false;
    return part.length === 0 && /^[A-Z]/.test(name) && parseToolRule(name) ? [name] : part;
  });
  return { tools: unique(tools), exact };
}

export function readAgent(target: Target, layout: AgentLayout, written: Fields): Reading {
  const data = layout.dialect?.read(written) ?? written;
  const isReadonly = layout.readonly !== undefined && holds(data, layout.readonly);
  const implied = [layout.constant, layout.readonly].flatMap((fields) =>
    fields && holds(data, fields) ? Object.keys(fields) : [],
  );
  const reading = readKeys("agent", target, without(data, implied));
  const { fields, own, spelled } = reading;
  if (isReadonly) fields.readonly = true;
  for (const field of ["tools", "disallowedTools"]) {
    const names = checkedValue("agent", field, fields[field]) as string[] | undefined;
    if (!names) continue;
    const { tools, exact } = readToolNames(target.capabilities, names);
    const speaksSource = target.capabilities.tools?.Bash?.[0] === "Bash";
    const isPlain = field !== "tools" || !names.some((name) => name.includes("("));
    if (tools.join() === names.join() && (exact || (speaksSource && isPlain))) continue;
    if (!exact) Object.assign(own, spelled[field]);
    // If no name of the list can be translated, the subagent becomes read-only rather than unrestricted.
    const isLost = tools.length === 0 && field === "tools" && !names.includes("*");
    if (isLost) fields.readonly = true;
    fields[field] = tools.length > 0 && !names.includes("*") ? tools : undefined;
  }
  // An older form switches single tools off. It stays the tool's own, and the others get it as a limit.
  const off = Object.entries(isFields(own.tools) ? own.tools : {}).flatMap(([name, on]) => (on === false ? name : []));
  const { tools: names = {} } = target.capabilities;
  const denied = off
    .flatMap(
      (name) =>
        lookUp(
          names,
          name.replace(/^./, (first) => first.toUpperCase()),
        ) ?? name,
    )
    .flatMap((name) => builtInTools(target.capabilities, name));
  if (denied.length > 0) fields.disallowedTools ??= unique(denied);
  return reading;
}

/** The names of the transports, with the aliases that several tools accept. */
const TRANSPORTS: Record<string, Transport> = {
  stdio: "stdio",
  local: "stdio",
  http: "http",
  "streamable-http": "http",
  streamableHttp: "http",
  remote: "http",
  sse: "sse",
  ws: "ws",
};

export function mapTexts(value: Value | undefined, change: (text: string) => string): Value | undefined {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change) ?? null);
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item, change)]));
}

function readVariables(text: string, { variable = "${NAME}", expandsBareDollar }: McpLayout): string {
  const own = new RegExp(variable.replace(/[${}()]/g, "\\$&").replace("NAME", "(\\w+)"), "g");
  // A value that is nothing but `$NAME` was meant as a variable, even where the tool does not expand it.
  const bare = expandsBareDollar ? /\$([A-Za-z_]\w*)/g : /(?<=^|^Bearer )\$([A-Z_][A-Z\d_]*)$/g;
  return text.replace(own, "${$1}").replace(bare, "${$1}");
}

function transportOf(layout: McpLayout, server: Fields, urlKey: string | undefined): Transport {
  const byKey = Object.entries(layout.urlKeys ?? {}).find(([, key]) => key === urlKey)?.[0] as Transport | undefined;
  if (urlKey === undefined) return "stdio";
  const stated = Object.entries(layout.transports).filter(
    ([, marks]) => Object.keys(marks).length > 0 && holds(server, marks),
  );
  const named = stated[0]?.[0] ?? lookUp(TRANSPORTS, String(server.type)) ?? byKey;
  const looksLikeSse = layout.transports.sse && /\/sse\/?$/.test(String(server[urlKey]));
  return (named as Transport | undefined) ?? (looksLikeSse ? "sse" : "http");
}

/** In a file that several tools share, a key belongs to the tool that knows it, or else to the first tool. */
function isOwnKey({ targets }: NativeFile, target: Target, key: string): boolean {
  const knows = ({ capabilities: { kinds } }: Target): boolean =>
    [...(kinds.mcp?.otherKeys ?? []), ...Object.values(kinds.mcp?.keys ?? {})].includes(key);
  return knows(target) || (!targets.some(knows) && target === targets[0]);
}

function readServer(file: NativeFile, target: Target, layout: McpLayout, written: Fields): Omit<ItemParts, "name"> {
  const server = layout.dialect?.read(written) ?? written;
  const usualUrl = target.capabilities.kinds.mcp?.keys?.url ?? "url";
  const urlKeys = [...Object.values(layout.urlKeys ?? {}), "httpUrl", usualUrl];
  const urlKey = server.command ? undefined : urlKeys.find((key) => typeof server[key] === "string");
  const transport = transportOf(layout, server, urlKey);
  const marks = Object.values(layout.transports).flatMap((fields) => Object.keys(fields));
  const oauth = layout.oauth && readOAuth(layout.oauth, server);
  // Tools that share the entry are meant to sign in as the same client.
  const client = (oauth ?? file.targets.map(({ mcp }) => mcp?.oauth && readOAuth(mcp.oauth, server)).find(Boolean))
    ?.client;
  const rest = without(server, ["type", "disabled", "enabled", urlKey ?? "type", ...marks, ...(oauth?.keys ?? [])]);
  const isEmpty = (value: Value | undefined): boolean =>
    typeof value === "object" && Object.keys(value ?? {}).length === 0;
  const present = Object.entries(rest).filter(([key, value]) => !isEmpty(value) || !/^(?:args|env|headers)$/.test(key));
  const { fields, own } = readKeys("mcp", target, Object.fromEntries(present));
  if (client) fields.oauth = client;
  if (asList(fields.includeTools).includes("*")) fields.includeTools = undefined;
  if (asList(fields.excludeTools).length === 0) fields.excludeTools = undefined;
  if (layout.timeoutUnit === "seconds" && typeof fields.timeout === "number") fields.timeout *= 1000;
  const address = urlKey === undefined ? {} : { type: transport, url: server[urlKey] };
  return {
    fields: mapTexts({ ...address, command: fields.command, args: fields.args, ...fields }, (text) =>
      readVariables(text, layout),
    ) as Fields,
    own: Object.fromEntries(Object.entries(own).filter(([key]) => isOwnKey(file, target, key))),
    disabled: written.disabled === true || written.enabled === false,
  };
}

function readServers(file: NativeFile, target: Target, layout: McpLayout, data: Fields): ItemParts[] {
  const servers = valueAt(data, layout.at);
  return Object.entries(isFields(servers) ? servers : {}).flatMap(([name, server]) => {
    if (!isFields(server) || canonical(server) === canonical(layout.standIn)) return [];
    const parts = readServer(file, target, layout, server);
    const { disabled, ...lists } = layout.limits?.(data, name) ?? {};
    const fields = { ...parts.fields, ...lists };
    return { name, entries: [[...layout.at, name]], ...parts, fields, disabled: parts.disabled || disabled };
  });
}

/** An item is named after its file. A `name` key is kept, for this tool only, if it says something else. */
function named<Parts extends Reading>(name: string, reading: Parts): Parts & { name: string } {
  return { ...reading, name, own: reading.own.name === name ? without(reading.own, ["name"]) : reading.own };
}

function readInstructions({ scope }: NativeFile, text: string, generator?: string): ItemParts[] {
  const { body, rules } = inlinedRules(text, generator);
  const inlined = rules.map(({ globs, ...rule }): ItemParts => {
    return { ...rule, kind: "rule", fields: { globs, scope: (!globs && scope) || undefined } };
  });
  return [{ name: "instructions", body }, ...inlined];
}

function readSettings(target: Target, data: Fields): ItemParts[] {
  const found = Object.entries(target.capabilities.kinds.settings?.keys ?? {}).flatMap(([field, key]) => {
    const at = key.split(".");
    const value = valueAt(data, at);
    return typeof value === "string" && value !== "" ? [{ field, at, value }] : [];
  });
  const fields = Object.fromEntries(found.map(({ field, value }) => [field, value]));
  return found.length > 0 ? [{ name: "model", fields, entries: found.map(({ at }) => at) }] : [];
}

function readParts(tree: Tree, file: NativeFile, target: Target, document: Document, text: Unmarked): ItemParts[] {
  const [{ data }, { body }] = [document, text];
  const stem = posix.basename(file.name);
  switch (file.kind) {
    case "instructions":
      return readInstructions(file, body, text.generator);
    case "rule":
      return [{ ...readRule(target, file.layout, data, file.scope), name: stem, body }];
    case "skill":
      return [{ ...named(stem, readSkill(tree, file, target, data)), body }];
    case "agent": {
      const reading = readAgent(target, file.layout, without(data, [file.layout.bodyKey ?? ""]));
      const name = stem === file.layout.inFolder ? (file.name.split("/").at(-2) ?? stem) : stem;
      return [{ ...named(name, reading), body: file.layout.prompt?.read(body) ?? body }];
    }
    case "command": {
      const taken = [file.layout.bodyKey ?? "", ...Object.keys(file.layout.constant ?? {})];
      const name = file.name.replaceAll("/", file.layout.nested ? ":" : "-");
      const reading = readKeys("command", target, without(data, taken));
      return [{ ...named(name, reading), body: file.layout.prompt?.read(body) ?? body }];
    }
    case "mcp":
      return readServers(file, target, file.layout, data);
    case "settings":
      return readSettings(target, data);
    case "hook":
    case "ignore":
      return readGuardItems(target, document, file.layout.format === "text");
  }
}

/** The items of a file, as one of its own tools reads them. Refuses a skill whose other files cannot be read. */
export function readItems(tree: Tree, file: NativeFile, target: Target, document: Document): NativeItem[] {
  const place =
    target === file.targets[0]
      ? undefined
      : locationsOf(target).find(({ at, kind }) => at === file.at && kind === file.kind);
  const own = place ? (Object.assign({}, file, place) as NativeFile) : file;
  const text = unmark(document.body);
  const generator = text.generator ?? generatorOf(document.file.text);
  return readParts(tree, own, target, document, text).map((parts) => {
    if (!("generator" in parts)) parts.generator = generator;
    return nativeItem(own, target, document, parts);
  });
}
