/** Says what each tool does with a field, an event or a tool name, as Markdown. All facts come from the registry. */
import { featuresOf, KINDS } from "../../capabilities/features.ts";
import { REGISTRY } from "../../capabilities/index.ts";
import { supportOf } from "../../capabilities/support.ts";
import type { Capabilities, Support } from "../../capabilities/types.ts";
import { type ItemKind, nounOf } from "../ir/kinds.ts";
import { lookUp } from "../syntax/data.ts";

const LEVELS = { native: "yes", degraded: "in part", unsupported: "no", unverified: "not verified" };

function inWords(support: Support, names: readonly string[] = []): string {
  const as = names.length > 0 ? `, as ${names.map((name) => `\`${name}\``).join(", ")}` : "";
  return `${LEVELS[support.level]}${as}${support.level === "native" ? "" : `: ${support.loss}`}`;
}

function forEach(tools: readonly Capabilities[], say: (tool: Capabilities) => string): string {
  return tools.map((tool) => `- **${tool.name}**: ${say(tool)}`).join("\n");
}

/** A field that the compiler itself acts on, such as `targets`, has no list. */
export function fieldSupport(tools: readonly Capabilities[], kind: ItemKind, field: string): string {
  const feature = `${kind}.${field}`;
  if (!featuresOf(kind, REGISTRY).includes(feature)) return "";
  return forEach(tools, (tool) => {
    const key = lookUp(tool.kinds[kind]?.keys, field);
    return inWords(supportOf(tool, feature), key && key !== field ? [key] : []);
  });
}

export function eventSupport(tools: readonly Capabilities[], event: string): string {
  return forEach(tools, (tool) => {
    const { hook } = tool.kinds;
    if (!hook || hook.support.level === "unsupported") return inWords(supportOf(tool, "hook"));
    const names = Object.entries(hook.events).flatMap(([name, { claude }]) =>
      claude === event || name === event ? name : [],
    );
    if (names.length === 0) return "no: it has no such event";
    return inWords(lookUp(hook.traits, event) ?? hook.support, names.join() === event ? [] : names);
  });
}

/** `kind` is that of the spec that names the tool, since a tool list, a hook and a permission rule have their own names. */
export function toolSupport(tools: readonly Capabilities[], kind: ItemKind, field: string, name: string): string {
  return forEach(tools, (tool) => {
    const support = supportOf(tool, kind === "hook" ? kind : `${kind}.${field}`);
    const inHooks = Object.entries(tool.kinds.hook?.tools ?? {}).flatMap(([own, meant]) =>
      meant.includes(name) ? own : [],
    );
    const inLists = lookUp(tool.tools, name) ?? [];
    const names = kind === "hook" ? inHooks : kind === "settings" && inHooks.length > 0 ? inHooks : inLists;
    const takesNames = support.level === "native" || support.level === "unverified";
    if (names.length === 0 && takesNames) return "no: this tool has no known equivalent";
    return inWords(support, kind === "settings" || names.join() === name ? [] : names);
  });
}

export function targetSupport(tool: Capabilities): string {
  const rows = KINDS.map((kind) => `- **${nounOf(kind)}s**: ${inWords(supportOf(tool, kind))}`);
  return `${tool.name}\n\n${rows.join("\n")}`;
}
