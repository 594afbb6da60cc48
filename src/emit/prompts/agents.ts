import { toolsNamed } from "../../../capabilities/index.ts";
import { has } from "../../../capabilities/support.ts";
import { goesTo, serversOf } from "../../ir/source.ts";
import { groupBy, type Value } from "../../syntax/data.ts";
import { serverFor } from "../config/mcp.ts";
import { checkCrossReads } from "../cross-reads.ts";
import { addGap, type Emission } from "../emission.ts";
import { checkName } from "../names.ts";
import { addPage, capped } from "../page.ts";
import type { Target } from "../target.ts";
import { expand, textFor } from "../text.ts";
import { carry, type View, viewOf, viewsOf, withVerbatim } from "../view.ts";
import { TOOL_FIELDS, toolFields } from "./agent-tools.ts";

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
      const loss = "it keeps only one of the subagents whose names become the same for it";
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
  const given = fields.description?.trim() ? fields.description : spec.name;
  const description = layout.oneLineDescription ? given.trim().replace(/\s*\n\s*/g, " ") : given;
  const text = expand(emission, spec, textFor(spec.body, target.id), [target]);
  const body = layout.prompt?.write(text, lose) ?? text;
  capped(emission, target, spec, "agent", "body", body);
  const native = {
    name: layout.named === false ? undefined : legal,
    description,
    ...toolFields(view, layout),
    ...carry(view, ["description", ...TOOL_FIELDS], {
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
