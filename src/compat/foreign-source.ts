/** What the readers of rulesync's and ruler's sources share. Such a source is called a foreign source. */
import { posix } from "node:path";
import { TARGETS, targetsNamed } from "../../targets/index.ts";
import type { NewSpec } from "../adopt/spec-file.ts";
import { canExclude } from "../emit/config/mcp-tools.ts";
import { collect, type Diagnostic } from "../ir/diagnostic.ts";
import type { Asset } from "../ir/source.ts";
import { checkedValue } from "../read/item.ts";
import { readAssets } from "../read/items.ts";
import { pathsUnder, stepsTo, type Tree, textOf } from "../read/tree.ts";
import { type Fields, isFields, lookUp, type Value, withoutUndefined } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { parseMarkdownDocument } from "../syntax/frontmatter.ts";
import { findSecrets } from "../syntax/secrets.ts";
import type { TextFile } from "../syntax/text.ts";

export interface ForeignSpec extends NewSpec {
  from: string[];
  /** Its body already uses the source's fences, so they must not be escaped. */
  isFenced?: true;
}

export interface ForeignSource {
  id: string;
  /** Its config and its folders, which the user may delete afterwards. */
  places: string[];
  /** The tools that it compiles for, of those that agf has. */
  targets: string[];
  specs: ForeignSpec[];
  /** The files that were read. */
  opened: Set<string>;
  /** Each key or file that is not carried over. */
  dropped: { path: string; key?: string; reason: DropReason }[];
}

export interface ForeignCompiler {
  id: string;
  isIn(tree: Tree): boolean;
  read(tree: Tree): ForeignSource;
}

export function fieldsOf(value: Value | undefined): Fields {
  return isFields(value) ? value : {};
}

export function textsOf(value: Value | undefined): string[] {
  return [value ?? []].flat().filter((item) => typeof item === "string");
}

/** Drops each key of `data` that is not in `known`. */
export function dropOthers(
  source: ForeignSource,
  path: string,
  data: Fields,
  known: readonly string[],
  prefix = "",
): void {
  for (const key of Object.keys(data).filter((name) => !known.includes(name))) {
    drop(source, "unknown-key", path, prefix + key);
  }
}

const DROP_REASONS = {
  "unknown-key": "this key is not carried over",
  "unknown-file": "this file is not carried over",
  "unknown-target": "there is no such target in agf",
  personal: "it is personal",
  "feature-list": "agf compiles every kind that the source has",
  "nested-config": "agf has one config for the project",
  "nested-folder": "ruler does not read it, since `nested` is off",
  "unsupported-permission": "there is no equivalent permission rule",
  "rule-in-ignore-list": "it is a permission rule, not a path",
  "unsupported-tool-filter": "this tool does not support the list, so it still has all of the server's tools",
  "second-server-definition":
    "a spec has only one definition of a server, so this tool's version stays in its own file",
};

/** Why a key or a file of a foreign source does not become a spec. */
export type DropReason =
  | { code: keyof typeof DROP_REASONS }
  | { code: "secret"; what: string }
  | { code: "unreadable" | "invalid-spec"; diagnostic: Diagnostic };

export function describeDrop(reason: DropReason): string {
  switch (reason.code) {
    case "secret":
      return `it contains ${reason.what}, which agf never copies`;
    case "unreadable":
      return reason.diagnostic.message;
    case "invalid-spec":
      return `the source cannot hold it: ${reason.diagnostic.message}`;
    default:
      return DROP_REASONS[reason.code];
  }
}

export function emptySource(id: string): ForeignSource {
  return { id, places: [], targets: [], specs: [], opened: new Set(), dropped: [] };
}

export function drop(source: ForeignSource, code: keyof typeof DROP_REASONS, path: string, key?: string): void {
  source.dropped.push({ path, key, reason: { code } });
}

/** Returns undefined for a missing file. A file that cannot be read is dropped. */
export function readFile<T>(
  source: ForeignSource,
  tree: Tree,
  path: string,
  read: (file: TextFile) => T,
): T | undefined {
  const problems: Diagnostic[] = [];
  source.opened.add(path);
  const result = tree.has(path) ? collect(problems, () => read(textOf(tree, path))) : undefined;
  if (problems[0]) source.dropped.push({ path, reason: { code: "unreadable", diagnostic: problems[0] } });
  return result;
}

function dropIfSecret(source: ForeignSource, path: string, texts: readonly string[]): boolean {
  const secret = texts.flatMap(findSecrets)[0];
  if (secret) source.dropped.push({ path, reason: { code: "secret", what: `${secret.what} (${secret.masked})` } });
  return secret !== undefined;
}

export interface Page {
  path: string;
  /** Its path below the folder, without the extension. */
  name: string;
  document: Document;
  assets: Asset[];
}

export function pagesUnder(
  source: ForeignSource,
  tree: Tree,
  folder: string,
  parse = parseMarkdownDocument,
  skips = /^$/,
): Page[] {
  return pathsUnder(tree, folder).flatMap((path): Page[] => {
    const name = path.slice(folder.length + 1, -".md".length);
    const document = path.endsWith(".md") && !skips.test(name) ? readFile(source, tree, path, parse) : undefined;
    return document && !dropIfSecret(source, path, [document.file.text]) ? [{ path, name, document, assets: [] }] : [];
  });
}

export function skillsUnder(source: ForeignSource, tree: Tree, folder: string): Page[] {
  const files = pathsUnder(tree, folder).filter((path) => /\/skill\.md$/i.test(path));
  const folders = new Set(files.map(posix.dirname));
  const outermost = files.filter(
    (path) =>
      posix.dirname(path) !== folder &&
      !stepsTo(path).some((step, up) => up > 1 && step !== folder && folders.has(step)),
  );
  return outermost.flatMap((path): Page[] => {
    const page = readFile(source, tree, path, (file) => ({
      document: parseMarkdownDocument(file),
      assets: readAssets(tree, path),
    }));
    const texts = page
      ? [page.document.file.text, ...page.assets.map(({ content }) => Buffer.from(content).toString())]
      : [];
    return page && !dropIfSecret(source, path, texts)
      ? [{ path, name: posix.basename(posix.dirname(path)), ...page }]
      : [];
  });
}

const COMMON = ["description", "cwd", "env", "headers", "timeout", "oauth"];
const OTHER_SPELLINGS: Record<string, string> = {
  envVars: "env_vars",
  experimentalEnvironment: "experimental_environment",
};

const FILTER_KEYS = {
  includeTools: ["enabledTools", "enabled_tools", "includeTools"],
  excludeTools: ["disabledTools", "disabled_tools", "excludeTools"],
};

/**
 * Adds a server's lists of allowed and denied tools. A target that cannot take a list still gets the whole server, as
 * it did from the other compiler, and the plan says so.
 */
function addFilters(source: ForeignSource, path: string, name: string, server: Fields, data: Fields): void {
  for (const [field, keys] of Object.entries(FILTER_KEYS)) {
    const key = keys.find((spelling) => textsOf(server[spelling]).length > 0);
    if (!key) continue;
    const tools = textsOf(server[key]);
    data[field] = tools;
    const unable = targetsNamed(source.targets).filter(
      (target) =>
        target.mcp &&
        (field === "includeTools"
          ? !target.capabilities.kinds.mcp?.keys?.includeTools
          : !tools.every((tool) => canExclude(target, name, tool))),
    );
    for (const { id } of unable) {
      data[`x-${id}`] = { ...fieldsOf(data[`x-${id}`]), [field]: null };
      drop(source, "unsupported-tool-filter", path, `${name}.${key} (for ${id})`);
    }
  }
}

/** `audience` holds the keys that limit it to some tools. */
function addServer(source: ForeignSource, path: string, name: string, server: Fields, audience: Fields): void {
  const url = server.httpUrl ?? server.url;
  const [command, ...args] = [...textsOf(server.command), ...textsOf(server.args)];
  const stated = server.type ?? server.transport;
  const data: Fields = url
    ? { type: stated === "sse" || stated === "ws" ? stated : "http", url }
    : { command, args: args.length > 0 ? args : undefined };
  const known = [
    "type",
    "transport",
    "url",
    "httpUrl",
    "targets",
    "enabled",
    "disabled",
    ...Object.values(FILTER_KEYS).flat(),
    ...(url ? [] : ["command", "args"]),
  ];
  for (const [key, value] of Object.entries(server)) {
    const fits = url ? key !== "env" && key !== "cwd" : key !== "headers";
    if (COMMON.includes(key) && fits && checkedValue("mcp", key, value) !== undefined) {
      if (typeof value !== "object" || Object.keys(value ?? {}).length > 0) data[key] = value;
      known.push(key);
    }
    const native = lookUp(OTHER_SPELLINGS, key) ?? key;
    const supporting = TARGETS.filter(
      ({ id, capabilities }) => source.targets.includes(id) && capabilities.kinds.mcp?.otherKeys?.includes(native),
    );
    for (const { id } of known.includes(key) ? [] : supporting)
      data[`x-${id}`] = { ...fieldsOf(data[`x-${id}`]), [native]: value };
    if (supporting.length > 0) known.push(key);
  }
  addFilters(source, path, name, server, data);
  dropOthers(source, path, server, known, `${name}.`);
  const disabled = server.enabled === false || server.disabled === true || undefined;
  source.specs.push({
    kind: "mcp",
    name,
    data: withoutUndefined({ ...data, disabled, ...audience }),
    body: "",
    assets: [],
    from: [path],
  });
}

/** Adds the shared MCP servers and each tool's own. A null removes a server from a tool. */
export function addServers(
  source: ForeignSource,
  path: string,
  shared: Fields,
  byTool: ReadonlyMap<string, Fields>,
  audienceOf: (server: Fields) => Fields = () => ({}),
): void {
  for (const name of new Set([...Object.keys(shared), ...[...byTool.values()].flatMap(Object.keys)])) {
    const own = [...byTool].filter(([, servers]) => Object.hasOwn(servers, name));
    const model = lookUp(shared, name) ?? own.map(([, servers]) => servers[name]).find(Boolean);
    if (name === "$schema" || !model) continue;
    const same = own.filter(([, servers]) => JSON.stringify(servers[name]) === JSON.stringify(model)).map(([id]) => id);
    const others = own.filter(([id]) => !same.includes(id));
    for (const [id] of others.filter(([, servers]) => servers[name] !== null)) {
      drop(source, "second-server-definition", path, `${name} (for ${id})`);
    }
    const except = others.length > 0 ? others.map(([id]) => id) : undefined;
    const audience = Object.hasOwn(shared, name)
      ? { ...audienceOf(fieldsOf(model)), "targets-exclude": except }
      : { targets: same };
    addServer(source, path, name, fieldsOf(model), audience);
  }
}
