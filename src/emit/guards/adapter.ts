/** Writes the adapter and its data, and the command lines and plugins that start it. */

import { posix } from "node:path";
import type { HookFacts } from "../../../capabilities/types.ts";
import adapterText from "../../../dist/adapter/hook.cjs?raw";
import { DISPATCHER_SECONDS, type DialectFile } from "../../adapter/dialect.ts";
import { SOURCE_FOLDER } from "../../ir/kinds.ts";
import type { Contributor } from "../../ir/output.ts";
import { goesTo, serversOf } from "../../ir/source.ts";
import { asList, type Fields, isFields, unique, withoutUndefined } from "../../syntax/data.ts";
import { CONTROLS } from "../../syntax/text.ts";
import type { Emission } from "../emission.ts";
import { markerFor } from "../emission.ts";
import type { Target } from "../target.ts";
import type { AdapterLayout, HookLayout, Quoting } from "./layout.ts";
import { addFileOnce } from "./outputs.ts";

/** Outside the source folder, so that hooks keep working after `eject`. The root is two folders up from it. */
export const ADAPTER_FOLDER = ".agents/agf/";
export const ADAPTER = `${ADAPTER_FOLDER}hook.cjs`;

/** The path of the adapter, or of one of its data files. */
export function adapterPath(adapter: AdapterLayout | undefined, name = "hook.cjs"): string {
  return (adapter?.folder ?? ADAPTER_FOLDER) + name;
}

/** The shortest default timeout of any tool. It is assumed for a tool whose default is unknown. */
const SHORTEST_DEFAULT_SECONDS = 30;

/** A target that has hooks. */
export interface Host {
  target: Target;
  layout: HookLayout;
  facts: HookFacts;
}

export function hostOf(target: Target): Host | undefined {
  const facts = target.capabilities.kinds.hook;
  return target.hooks && facts && { target, layout: target.hooks, facts };
}

/** `unsafe` matches the characters that one of the shells, or a tool that expands `$NAME` itself, would change inside quotes. */
const QUOTINGS: Record<Quoting, { quote: string; unsafe: RegExp }> = {
  posix: { quote: "'", unsafe: new RegExp(`[%'\\\\${CONTROLS}]`, "g") },
  portable: { quote: "'", unsafe: new RegExp(`[%'"$\\\\${CONTROLS}\u2018-\u201e]`, "g") },
  windows: { quote: '"', unsafe: new RegExp(`[%"$\`!\\\\${CONTROLS}\u2018-\u201e]`, "g") },
};

function percentEncode(char: string): string {
  return Buffer.from(char).toString("hex").toUpperCase().replace(/../g, "%$&");
}

/** The adapter's arguments. `settings` has fields of a hook, or `rules`. */
export function adapterWords(id: string, event: string, settings: Fields, quoting: Quoting = "posix"): string[] {
  const pairs = Object.entries(withoutUndefined(settings)).flatMap(([key, value]) =>
    isFields(value)
      ? Object.entries(value).map(([name, text]) => `${key}.${name}=${text}`)
      : asList(value).flatMap((item) => (item === false ? [] : `${key}=${item}`)),
  );
  return [id, event, ...pairs.map((pair) => pair.replace(QUOTINGS[quoting].unsafe, percentEncode))];
}

/** The keys of a handler that start the adapter. */
export function launchFields(id: string, adapter: AdapterLayout, event: string, settings: Fields): Fields {
  const lines = Object.entries(adapter.launch).map(([key, { run, quoting }]) => {
    const { quote } = QUOTINGS[quoting];
    const words = adapterWords(id, event, settings, quoting);
    const quoted = words.map((word) => (/^[\w=./-]+$/.test(word) ? word : quote + word + quote));
    return [key, [run.replace("FILE", adapterPath(adapter)), ...quoted].join(" ")];
  });
  return Object.fromEntries(lines);
}

/**
 * A one-time migration. Version 0.1.0 wrote the inline script that searches for the adapter without its first
 * statement. This adds it, in a command or in JSON text, so that such a hook is replaced and not written twice.
 */
export function migrateLaunchCommand(text: string): string {
  return text.replace(/(?<=node -e \\?")(?=require\(require\.resolve\()/g, "module.filename='';");
}

/** The inverse of `launchFields`: the settings in a command line, if that starts the adapter. */
export function settingsIn(written: string, { target, layout }: Host): Fields | undefined {
  const launch = layout.adapter?.launch[layout.commandKeys[0]]?.run.replace("FILE", adapterPath(layout.adapter));
  const [command, start] = [migrateLaunchCommand(written), `${launch} ${target.id} `];
  if (!command.startsWith(start)) return undefined;
  const settings: Fields = {};
  for (const [, quoted, bare] of command.slice(start.length).matchAll(/'([^']*)'|(\S+)/g)) {
    const word = (quoted ?? bare ?? "").replace(/(?:%[0-9A-F]{2})+/g, (run) =>
      Buffer.from(run.replaceAll("%", ""), "hex").toString(),
    );
    const [, key, name, value = ""] = /^(\w+)(?:\.([^=]+))?=(.*)$/s.exec(word) ?? [];
    if (key === undefined) continue;
    if (name !== undefined) settings[key] = { ...(settings[key] as Fields), [name]: value };
    else if (key === "args") settings.args = [...asList(settings.args), value];
    else if (key === "timeout") settings.timeout = Number(value);
    else settings[key] = key === "async" || key === "failClosed" ? true : value;
  }
  return settings;
}

/** What the adapter knows of one tool. */
export function dialectOf({ layout, facts }: Host, servers: string[]): DialectFile {
  const { events: own, otherTools, ...dialect } = layout.adapter?.dialect ?? {};
  const events = Object.entries(facts.events).flatMap(([name, { claude, only, unlessStatus, defaultSeconds }]) =>
    claude ? [[name, { claude, only, unlessStatus, defaultSeconds, answers: {}, ...own?.[name] }]] : [],
  );
  return {
    version: 1,
    userLevel: layout.adapter?.userLevel,
    listedIn: layout.adapter?.searches && layout.file,
    defaultSeconds: layout.runner ? DISPATCHER_SECONDS : (facts.defaultSeconds ?? SHORTEST_DEFAULT_SECONDS),
    ...dialect,
    tools: { ...facts.tools, ...otherTools },
    mcpTool: facts.mcpTool,
    servers: facts.mcpTool ? servers : undefined,
    events: Object.fromEntries(events),
  };
}

/** One line for each tool, event or rule, which keeps the file short and its diffs readable. */
export function printData(data: object): string {
  const print = (value: unknown): string => {
    const items = Array.isArray(value)
      ? value.map((item) => JSON.stringify(item))
      : isFields(value) &&
        Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}: ${JSON.stringify(item)}`);
    if (!items || items.length === 0) return JSON.stringify(value);
    const [open, close] = Array.isArray(value) ? "[]" : "{}";
    return `${open}\n    ${items.join(",\n    ")}\n  ${close}`;
  };
  const lines = Object.entries(data).flatMap(([key, value]) =>
    value === undefined ? [] : `"${key}": ${print(value)}`,
  );
  return `{\n  ${lines.join(",\n  ")}\n}\n`;
}

/** The adapter's code, which scripts/build-adapter.ts builds from src/adapter. */
export const ADAPTER_CODE = adapterText;

function codeMarker(emission: Emission): string {
  return markerFor(emission, emission.targets, SOURCE_FOLDER, "hash").replace("#", "//");
}

export function addAdapter(emission: Emission, host: Host, from: Contributor[]): void {
  addFileOnce(emission, host.target, adapterPath(host.layout.adapter), from, () => codeMarker(emission) + ADAPTER_CODE);
  const servers = (): string[] =>
    unique(serversOf(emission.source).flatMap((spec) => (goesTo(spec, host.target.id) ? spec.name : [])));
  addFileOnce(emission, host.target, adapterPath(host.layout.adapter, `${host.target.id}.json`), from, () =>
    printData(dialectOf(host, servers())),
  );
}

/** Writes the plugin, or the script, through which a tool with no hooks file calls the adapter. */
export function addRunner(emission: Emission, host: Host, from: Contributor[], event: string): void {
  const { target, layout } = host;
  if (!layout.runner) return;
  const { file, text } = layout.runner;
  const marker = codeMarker(emission);
  addAdapter(emission, host, from);
  const code = text
    .replace("__TOOL__", target.id)
    .replace("__ADAPTER__", posix.relative(posix.dirname(file), adapterPath(layout.adapter)));
  const isScript = code.startsWith("#!");
  const content = () => (isScript ? code.replace("\n", () => `\n${marker.replace("//", "#")}`) : marker + code);
  addFileOnce(emission, target, file.replace("EVENT", event), from, content, isScript);
}
