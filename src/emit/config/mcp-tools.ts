/** A server's `includeTools` and `excludeTools`. No tool gets more of a server than these lists allow. */
import { supportOf } from "../../../capabilities/support.ts";
import { goesTo, lacks } from "../../ir/source.ts";
import type { Emission } from "../emission.ts";
import { hostOf } from "../guards/adapter.ts";
import type { PermissionRule } from "../guards/layout.ts";
import { type SourceRule, spell } from "../guards/rules.ts";
import { rulesHookRoutes } from "../guards/rules-hook.ts";
import type { Target } from "../target.ts";
import { type View, viewOf } from "../view.ts";

export const TOOL_FILTERS = ["includeTools", "excludeTools"];

interface ToolFilter {
  /** The lists that go into the server's entry. */
  lists: { includeTools?: string[]; excludeTools?: string[] };
  /** The rules that replace `excludeTools`. */
  denials: SourceRule[];
  /** The list that the tool cannot enforce. The tool then does not get the server. */
  unenforced?: "includeTools" | "excludeTools";
}

function denialOf(server: string, tool: string): PermissionRule {
  return { tool: `mcp__${server.replace(/[^\w-]/g, "_")}__${tool.replace(/[^\w*-]/g, "_")}`, decision: "deny" };
}

/** Whether a target can keep one tool of a server from the agent, by a list in the entry or by a deny rule. */
export function canExclude(target: Target, server: string, tool: string): boolean {
  if (target.capabilities.kinds.mcp?.keys?.excludeTools) return true;
  const rule = denialOf(server, tool);
  if (supportOf(target.capabilities, "settings").level === "unsupported") return false;
  const lists = target.permissions?.lists;
  return (
    (!!lists?.at.deny && spell(rule, lists.spelling).length > 0) || rulesHookRoutes(hostOf(target), [rule]).length > 0
  );
}

export function toolFilterOf({ spec, target, fields }: View<"mcp">): ToolFilter {
  const keys = target.capabilities.kinds.mcp?.keys ?? {};
  const { excludeTools = [] } = fields;
  const includeTools = fields.includeTools?.includes("*") ? undefined : fields.includeTools;
  if (includeTools && !keys.includeTools) return { lists: {}, denials: [], unenforced: "includeTools" };
  if (keys.excludeTools || excludeTools.length === 0) {
    return { lists: { includeTools, excludeTools: excludeTools.length > 0 ? excludeTools : undefined }, denials: [] };
  }
  const lists = { includeTools: includeTools?.filter((name) => !excludeTools.includes(name)) };
  // A list of exact names can simply leave out the excluded ones.
  if (includeTools && ![...includeTools, ...excludeTools].some((name) => name.includes("*")))
    return { lists, denials: [] };
  const denials = excludeTools.map((written) => ({
    ...denialOf(target.mcp?.serverName?.replace("SERVER", () => spec.name) ?? spec.name, written),
    item: spec,
    field: ["excludeTools"],
    written,
  }));
  return excludeTools.every((tool) => canExclude(target, spec.name, tool))
    ? { lists, denials }
    : { lists: {}, denials: [], unenforced: "excludeTools" };
}

/** The deny rules that keep excluded tools from a target whose servers have no such list. */
export function excludedToolRules(emission: Emission, target: Target): SourceRule[] {
  return emission.source.specs.mcp.flatMap((spec) =>
    target.mcp && goesTo(spec, target.id) && lacks(spec, target.id)
      ? toolFilterOf(viewOf(emission, spec, target)).denials
      : [],
  );
}
