/**
 * Builds the copy of a plugin that the probe installs. It has the plugin's layout and its texts, each with a mark.
 * It has none of its code: only listed keys of its JSON files are kept, and recorders replace its hooks and servers.
 */
import { posix } from "node:path";
import { PLUGIN_METADATA } from "../../../capabilities/plugins.ts";
import { fileSchema } from "../../../capabilities/schemas.ts";
import { TARGETS } from "../../../targets/index.ts";
import { collect, type Diagnostic } from "../../ir/diagnostic.ts";
import type { ItemKind } from "../../ir/kinds.ts";
import { inFolder, pluginFormats } from "../../read/plugin/manifest.ts";
import { pathsUnder, type Tree, textOf } from "../../read/tree.ts";
import { asList, type Fields, isFields, lookUp, unique, type Value } from "../../syntax/data.ts";
import { isStrictJson, parseJson } from "../../syntax/json.ts";
import { shellWord } from "../../syntax/quoting.ts";
import type { Recorders } from "../probe/marked-build.ts";
import type { FoundPlugin } from "./find.ts";
import { type PageMarks, pageCopy } from "./pages.ts";

/** The copy's marketplaces all have this name, since a client keeps some names for its vendor. */
export const MARKETPLACE_NAME = "agf-probe";

/** One part in one file. A plugin for several tools has several versions of a part. */
export interface PartVersion extends PageMarks {
  kind: ItemKind;
  name: string;
  path: string;
  /** For a hook: its event in the source's dialect, and its matcher as written. */
  event?: string;
  matcher?: string;
  /** Why it is not in the copy. */
  skipReason?: string;
}

export interface MarkedCopy {
  /** By path from the probed folder. */
  files: Map<string, string>;
  versions: PartVersion[];
  diagnostics: Diagnostic[];
}

const PAGE_KINDS = {
  contextFileName: "instructions",
  rules: "rule",
  skills: "skill",
  commands: "command",
  agents: "agent",
} as const;

const COMMAND_KEYS = unique(["command", ...TARGETS.flatMap(({ id }) => fileSchema(id, "hook").commandKeys ?? [])]);
const URL_KEYS = unique(["url", ...TARGETS.flatMap(({ id }) => fileSchema(id, "mcp").urlKeys ?? [])]);

/** `${ROOT}/hooks/run.sh`, `${A:-$B}/run.sh` or `./run.sh`. Between double quotes, no match can run anything. */
const VARIABLE = String.raw`\$\w+|\$\{\w+(?::?-(?:\$\w+|\$\{\w+\}|\.))?\}`;
const FILE_REFERENCE = new RegExp(String.raw`(?<![\w./])(${VARIABLE}|\.)"?((?:(?:/|\$\{/\})[\w.-]+)+)`, "g");
const WORKING_FOLDER = new RegExp(String.raw`^(?:${VARIABLE}|\.)(?:/(?!\.\.)[\w.-]*)*$`);

function picked(fields: Fields, keeps: (key: string, value: Value) => boolean): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([key, value]) => keeps(key, value as Value)));
}

function mapped(fields: Fields, change: (value: Value, key: string) => Value | undefined): Fields {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, change(value as Value, key)]));
}

function isFlagOrNumber(value: Value): boolean {
  return typeof value === "number" || typeof value === "boolean";
}

function commonEvent(event: string): string {
  const names = TARGETS.map(({ capabilities }) => lookUp(capabilities.kinds.hook?.events, event)?.claude);
  return names.find(Boolean) ?? event;
}

class Copier {
  readonly copy: MarkedCopy = { files: new Map(), versions: [], diagnostics: [] };
  /** Equal hooks get equal recorders, since a client may run only one of them. */
  private readonly hookMarks = new Map<string, string>();

  constructor(
    private readonly tree: Tree,
    private readonly plugin: FoundPlugin,
    private readonly recorders: Recorders,
  ) {}

  private add(part: Omit<PartVersion, keyof PageMarks>): PartVersion {
    const index = this.copy.versions.length;
    const version = { ...part, mark: `AGFMARK${index}Z`, listing: `AGFLIST${index}Z` };
    this.copy.versions.push(version);
    return version;
  }

  /** The plugin's files that a command names, as it names them. The copy gets an empty file for each. */
  private neededFiles(words: readonly (Value | undefined)[]): string[] {
    const text = words.filter((word) => typeof word === "string").join(" ");
    return [...text.matchAll(FILE_REFERENCE)].flatMap(([, start = "", rest = ""]) => {
      const inner = rest.replaceAll("${/}", "/");
      const paths = this.plugin.folders.map((folder) => inFolder(folder, `.${inner}`));
      const found = inner.includes("..") ? [] : paths.filter((path) => this.tree.has(path));
      for (const path of found) if (!this.copy.files.has(path)) this.copy.files.set(path, "");
      return found.length > 0 ? start + rest : [];
    });
  }

  pages(): void {
    const { tree, plugin, copy } = this;
    const marks = new Map<string, PartVersion>();
    for (const parts of plugin.parts)
      for (const [part, kind] of Object.entries(PAGE_KINDS))
        for (const { path, name } of parts[part as keyof typeof PAGE_KINDS])
          if (!marks.has(path)) marks.set(path, this.add({ kind, name, path }));
    // Other Markdown files are copied too, since a text may import them.
    const others = plugin.folders.flatMap((folder) => pathsUnder(tree, folder)).filter((path) => /\.md$/i.test(path));
    for (const path of unique([...marks.keys(), ...others])) {
      const file = collect(marks.has(path) ? copy.diagnostics : [], () => textOf(tree, path));
      if (!file) continue;
      const bom = tree.bytes(path).content.toString("utf8", 0, 3) === "\ufeff" ? "\ufeff" : "";
      copy.files.set(path, bom + pageCopy(file, marks.get(path)));
    }
  }

  private handler(handler: Fields, hook: Pick<PartVersion, "path" | "event" | "matcher">): Fields[] {
    const keys = COMMAND_KEYS.filter((key) => typeof handler[key] === "string");
    const words = [handler[keys[0] ?? ""], ...asList(handler.args)];
    // The script's name tells which hooks of two tools' files are the same hook.
    const script = words
      .join(" ")
      .match(/[\w-]+\.(?:[cm]?[jt]s|sh|bash|py|rb|cmd|ps1|md)\b/g)
      ?.at(-1);
    const label = [hook.event, script].filter(Boolean).join(" ");
    const earlier = this.copy.versions.filter(
      ({ kind, path, name }) => kind === "hook" && path === hook.path && name.replace(/ #\d+$/, "") === label,
    );
    const name = earlier.length > 0 ? `${label} #${earlier.length + 1}` : label;
    const isCommand = keys.length > 0 && (handler.type ?? "command") === "command";
    const version = this.add({ ...hook, kind: "hook", name, skipReason: isCommand ? undefined : "it runs no command" });
    if (!isCommand) return [];
    const key = JSON.stringify([hook.event, hook.matcher, words]);
    const mark = this.hookMarks.get(key) ?? version.mark;
    this.hookMarks.set(key, mark);
    version.mark = mark;
    const needed = this.neededFiles(words).map((path) => `"${path}"`);
    const command = ["sh", shellWord(this.recorders.hookRecorder), mark, ...needed].join(" ");
    const kept = picked(
      handler,
      (key, value) => /^(?:type|matcher)$/.test(key) || (/^timeout/.test(key) && isFlagOrNumber(value)),
    );
    return [{ ...kept, ...Object.fromEntries(keys.map((key) => [key, command])) }];
  }

  /** Takes a file of hooks, or the events alone. */
  hooks(data: Fields, path: string): Fields {
    return mapped(data, (value, key) => {
      if (key === "hooks" && isFields(value)) return this.hooks(value, path);
      if (!Array.isArray(value)) return key === "description" || isFlagOrNumber(value) ? value : undefined;
      return value.filter(isFields).flatMap((entry) => {
        const matcher = typeof entry.matcher === "string" ? entry.matcher : undefined;
        const hook = { path, event: commonEvent(key), matcher };
        if (!Array.isArray(entry.hooks)) return this.handler(entry, hook);
        return { matcher, hooks: entry.hooks.filter(isFields).flatMap((handler) => this.handler(handler, hook)) };
      });
    });
  }

  private server(server: Fields, name: string, path: string): Fields | undefined {
    const { type, command, args, cwd } = server;
    const skipReason = type === "ws" ? "the probe has no WebSocket server" : undefined;
    const { mark } = this.add({ kind: "mcp", name, path, skipReason });
    if (skipReason) return undefined;
    const kept = picked(server, (key, value) => key === "type" || isFlagOrNumber(value));
    if (command === undefined) {
      const url = `${this.recorders.remoteUrl}/${type === "sse" ? type : "http"}/${mark}`;
      return { ...kept, ...Object.fromEntries(URL_KEYS.filter((key) => key in server).map((key) => [key, url])) };
    }
    // Where a relative command starts is the client's matter, and need not be the working folder.
    const needed = this.neededFiles([String(command).startsWith(".") ? undefined : command, ...asList(args)]);
    const folder = typeof cwd === "string" && WORKING_FOLDER.test(cwd) ? cwd : undefined;
    // The working folder must exist in the copy, if it does in the plugin.
    const places = folder ? this.plugin.folders.map((base) => inFolder(base, folder.replace(/^[^/]*/, "."))) : [];
    for (const place of places.filter((each) => pathsUnder(this.tree, each).length > 0))
      this.copy.files.set(inFolder(place, ".keep"), "");
    return { ...kept, command: "node", args: [this.recorders.serverRecorder, mark, ...needed], cwd: folder };
  }

  /** Takes a file of servers, or the servers alone. */
  servers(data: Fields, path: string): Fields {
    if (isFields(data.mcpServers)) return { $schema: data.$schema, mcpServers: this.servers(data.mcpServers, path) };
    return mapped(data, (server, name) => (isFields(server) ? this.server(server, name, path) : undefined));
  }

  /** Takes a manifest, or the entry of a marketplace. */
  manifest(data: Fields, path: string): Fields {
    return mapped(data, (value, key) => {
      // A client uses the name and the version as folder names, so they must have no slash.
      if (key === "name" || key === "version") return typeof value === "string" ? value.replace(/[/\\]/g, " ") : value;
      if (PLUGIN_METADATA.includes(key)) return key === "source" ? undefined : value;
      if (key === "extensions" && isFields(value))
        return mapped(value, (block) => (isFields(block) ? this.manifest(block, path) : undefined));
      if (!Object.hasOwn(PAGE_KINDS, key) && key !== "hooks" && key !== "mcpServers") return undefined;
      const parts = asList(value).flatMap((part): Value[] => {
        if (typeof part === "string") return /^\/|\.\.|[:~$\\]/.test(part) ? [] : [part];
        if (!isFields(part)) return [];
        return key === "hooks" ? [this.hooks(part, path)] : key === "mcpServers" ? [this.servers(part, path)] : [];
      });
      return Array.isArray(value) ? parts : parts[0];
    });
  }

  json(path: string, change: (data: Fields) => Fields): void {
    const file = textOf(this.tree, path);
    const text = JSON.stringify(change(parseJson(file).data), null, 2);
    // A client that refuses the file for a comment or a trailing comma must refuse the copy too.
    this.copy.files.set(path, isStrictJson(file.text) ? text : `// The original is not strict JSON.\n${text}`);
  }
}

/** The copy of a plugin that no marketplace lists goes in this folder of the probe's own marketplace. */
const UNLISTED_FOLDER = "plugin";

/** Where a folder of the plugin is in the copy. */
export function copiedFolder({ listings }: FoundPlugin, folder: string): string {
  return posix.join(listings.length > 0 ? "" : UNLISTED_FOLDER, folder);
}

export function markedCopy(tree: Tree, plugin: FoundPlugin, recorders: Recorders): MarkedCopy {
  const copier = new Copier(tree, plugin, recorders);
  copier.pages();
  const changes = new Map<string, (data: Fields, path: string) => Fields>();
  for (const { hooks, mcpServers } of plugin.parts) {
    for (const { file } of hooks) changes.set(file.path, (data, path) => copier.hooks(data, path));
    for (const { file } of mcpServers) changes.set(file.path, (data, path) => copier.servers(data, path));
  }
  for (const { document } of plugin.manifests)
    if (document) changes.set(document.file.path, (data, path) => copier.manifest(data, path));
  for (const { marketplace, folder } of plugin.listings) {
    changes.set(marketplace.document.file.path, ({ owner, plugins }, path) => {
      const entry =
        asList(plugins)
          .filter(isFields)
          .find(({ name }) => name === plugin.name) ?? {};
      return { name: MARKETPLACE_NAME, owner, plugins: [{ ...copier.manifest(entry, path), source: `./${folder}` }] };
    });
  }
  for (const [path, change] of changes) copier.json(path, (data) => change(data, path));

  const files = new Map([...copier.copy.files].map(([path, text]) => [copiedFolder(plugin, path), text]));
  if (plugin.listings.length === 0) {
    const [{ format }] = pluginFormats(TARGETS);
    const plugins = [{ name: plugin.name, source: `./${UNLISTED_FOLDER}` }];
    files.set(
      format.marketplaces[0] ?? "",
      JSON.stringify({ name: MARKETPLACE_NAME, owner: { name: "agf" }, plugins }),
    );
  }
  return { ...copier.copy, files };
}
