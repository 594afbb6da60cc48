/** Writes subagents, with their tool lists in each target's own names and keys. */

import { toolsNamed } from "../../../capabilities/index.ts";
import { has } from "../../../capabilities/support.ts";
import type { Capabilities } from "../../../capabilities/types.ts";
import { goesTo, serversOf } from "../../ir/source.ts";
import { mcpToolOf, parseToolRule, printToolRule, type ToolRule, WRITING_TOOLS } from "../../ir/tools.ts";
import { type Fields, groupBy, lookUp, unique, type Value } from "../../syntax/data.ts";
import { capped, checkName } from "../caps.ts";
import { serverFor } from "../config/mcp.ts";
import { checkCrossReads } from "../cross-reads.ts";
import { addGap, type Emission } from "../emission.ts";
import { addPage } from "../page.ts";
import type { AgentLayout, Target } from "../target.ts";
import { expand, textFor } from "../text.ts";
import { nativeFields, type View, viewOf, viewsOf, withVerbatim } from "../view.ts";

const TOOL_FIELDS = ["tools", "can", "disallowedTools", "readonly"];

const READ_ONLY: ToolRule[] = ["Write", "Edit", "NotebookEdit"].map((tool) => ({ tool }));
const ONLY_READ = new Set("Read Glob Grep LS WebFetch WebSearch TodoWrite".split(" "));

function rulesOf(entries: string[] | undefined): ToolRule[] | undefined {
  return entries?.includes("*") ? undefined : entries?.flatMap((entry) => parseToolRule(entry) ?? []);
}

/** Whether the target uses the source's tool names. A name that agf does not know can then be written unchanged. */
function usesSourceNames({ tools }: Capabilities): boolean {
  return tools?.Read?.[0] === "Read" && tools.Bash?.[0] === "Bash";
}

function namesFor(capabilities: Capabilities, { tool }: ToolRule): string[] | undefined {
  const mcp = mcpToolOf(tool);
  if (!mcp) return lookUp(capabilities.tools, tool) ?? (usesSourceNames(capabilities) ? [tool] : undefined);
  const pattern = mcp.name ? capabilities.mcpTools?.one : capabilities.mcpTools?.server;
  return pattern
    ? [pattern.replace(/SERVER|TOOL/g, (slot) => (slot === "SERVER" ? mcp.server : (mcp.name ?? "")))]
    : undefined;
}

/** The subagent's `tools`, `disallowedTools` and `readonly`, as the target spells them. */
function toolFields({ target, fields, own, lose }: View<"agent">, layout: AgentLayout): Fields {
  const { capabilities } = target;
  const keys = capabilities.kinds.agent?.keys ?? {};
  const allowed = own.has("tools") ? undefined : rulesOf(fields.tools ?? fields.can);
  const disallowed = rulesOf(fields.disallowedTools) ?? [];
  if (allowed) lose("tools");
  if (disallowed.length > 0) lose("disallowedTools");
  if (fields.readonly) lose("readonly");

  const cannotWrite =
    allowed?.every(({ tool }) => ONLY_READ.has(tool)) ||
    WRITING_TOOLS.slice(0, 2).every((name) => disallowed.some(({ tool }) => tool === name));
  const native: Fields = fields.readonly || (!keys.tools && cannotWrite) ? { ...layout.readonly } : {};
  if (!keys.tools) return native;

  const list = (names: string[]) =>
    layout.toolStyle === "comma" && names.length > 0 ? unique(names).join(", ") : unique(names);
  const denied = [...disallowed, ...(fields.readonly && !layout.readonly ? READ_ONLY : [])];
  let names = allowed?.flatMap((rule) => {
    const found = namesFor(capabilities, rule);
    // `Agent(reviewer)` is the only pattern that works in such a target's tool list.
    const keepsPattern = usesSourceNames(capabilities) && /^(?:Agent|Task)$/.test(rule.tool);
    if (!found) lose("tool-names", rule.tool);
    else if (rule.pattern !== undefined && !keepsPattern) lose("tool-patterns", printToolRule(rule));
    return keepsPattern ? [printToolRule(rule)] : (found ?? []);
  });
  const deniedNames = denied.flatMap((rule) =>
    usesSourceNames(capabilities) ? printToolRule(rule) : (namesFor(capabilities, rule) ?? []),
  );
  if (denied.length > 0 && keys.disallowedTools && has(capabilities, "agent.disallowedTools")) {
    native[keys.disallowedTools] = list(deniedNames);
  } else if (denied.length > 0) {
    const everyServer = denied.some(({ tool }) => mcpToolOf(tool)) ? [] : [capabilities.mcpTools?.all ?? []].flat();
    names = (names ?? [...Object.values(capabilities.tools ?? {}).flat(), ...everyServer]).filter(
      (name) => !deniedNames.includes(name),
    );
  }
  return { [keys.tools]: names && list(names), ...native };
}

/** A server that is `agent-only` is in no MCP file, so the subagent that names it carries its definition. */
function withServers(emission: Emission, given: Target, servers: Value | undefined): Value | undefined {
  if (!Array.isArray(servers)) return servers;
  // A personal target may have no file for servers, and needs none for this.
  const target = { ...given, capabilities: toolsNamed([given.id])[0] ?? given.capabilities };
  if (!has(target.capabilities, "mcp.agent-only")) return servers;
  return servers.map((entry) => {
    const spec = serversOf(emission.source).findLast(({ name }) => name === entry);
    const server = spec?.fields["agent-only"] && goesTo(spec, target.id) && serverFor(viewOf(emission, spec, target));
    return server ? { [spec.name]: server } : entry;
  });
}

function legalName({ spec, target }: View<"agent">): string {
  const illegal = target.agents?.illegalInName;
  return illegal ? spec.name.toLowerCase().replace(illegal, "-") : spec.name;
}

/** Names that differ only in the characters that a tool does not take become one. */
function checkSharedNames(emission: Emission, views: View<"agent">[]): void {
  const renamed = views.filter(({ target }) => target.agents?.illegalInName);
  for (const same of groupBy(
    renamed,
    (view) => `${view.target.id} ${view.verbatim.name ?? legalName(view)}`,
  ).values()) {
    for (const { spec, target } of same.length > 1 ? same : []) {
      const loss = "it needs these subagents to be renamed, which gives them the same name, so it gets only one";
      addGap(emission, target, spec, { code: "AGF201", feature: "agent.name", loss, help: "Rename one of them." });
    }
  }
}

function addAgent(emission: Emission, view: View<"agent">): void {
  const { spec, target, fields, verbatim, lose } = view;
  const layout = target.agents;
  if (!layout) return;
  const legal = legalName(view);
  if (legal !== spec.name && verbatim.name === undefined) lose("name", legal);
  checkName(emission, target, spec, "agent", String(verbatim.name ?? legal));
  const description = fields.description?.trim() ? fields.description : spec.name;
  const text = expand(emission, spec, textFor(spec.body, target.id), [target]);
  const body = layout.prompt?.write(text, lose) ?? text;
  capped(emission, target, spec, "agent", "body", body);
  const native = {
    name: layout.named === false ? undefined : legal,
    description,
    ...toolFields(view, layout),
    ...nativeFields(view, ["description", ...TOOL_FIELDS], {
      ...fields,
      mcpServers: withServers(emission, target, fields.mcpServers),
    }),
    ...layout.constant,
  };
  // One file name for all tools: those that read each other's folders tell copies apart by it.
  const path = `${layout.folder}/${spec.name}${layout.extension}`;
  // A tool that keeps the prompt under a key drops a subagent whose prompt is empty.
  const prompt = body === "" && layout.bodyKey ? `${description}\n` : body;
  addPage(emission, {
    item: spec,
    targets: [target],
    path,
    layout,
    fields: withVerbatim(layout.dialect?.write(native, lose) ?? native, view),
    body: prompt,
  });
}

export function emitAgents(emission: Emission): void {
  const all: View<"agent">[] = [];
  for (const spec of emission.source.specs.agent) {
    const views = viewsOf(emission, spec);
    all.push(...views);
    for (const view of views) addAgent(emission, view);
    const copies = views.map(({ target }) => ({ place: target.agents?.folder ?? "", targets: [target] }));
    checkCrossReads(emission, spec, "agent", copies, (id) => goesTo(spec, id));
  }
  checkSharedNames(emission, all);
}
