/** Writes the adapter and its data, and the plugins that start it. */

import { posix } from "node:path";
import type { HookFacts } from "../../../capabilities/types.ts";
import adapterText from "../../../dist/adapter/hook.cjs?raw";
import { DISPATCHER_SECONDS, type DialectFile } from "../../adapter/dialect.ts";
import { SOURCE_FOLDER } from "../../ir/kinds.ts";
import type { Contributor } from "../../ir/output.ts";
import { goesTo, serversOf } from "../../ir/source.ts";
import { isFields, unique } from "../../syntax/data.ts";
import type { Emission } from "../emission.ts";
import { markerFor } from "../emission.ts";
import type { Target } from "../target.ts";
import type { AdapterLayout, HookLayout } from "./layout.ts";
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

/** What the adapter knows of one tool. */
function dialectOf({ layout, facts }: Host, servers: string[]): DialectFile {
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
const ADAPTER_CODE = adapterText;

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
    .replaceAll("__TOOL__", target.id)
    .replace("__ADAPTER__", posix.relative(posix.dirname(file), adapterPath(layout.adapter)));
  const isScript = code.startsWith("#!");
  const content = () => (isScript ? code.replace("\n", () => `\n${marker.replace("//", "#")}`) : marker + code);
  addFileOnce(emission, target, file.replace("EVENT", event), from, content, isScript);
}
