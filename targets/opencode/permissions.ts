/** Writes and reads OpenCode's `permission` map, in its settings and in a subagent. */
import type { Capabilities } from "../../capabilities/types.ts";
import type { PermissionRule, RuleKeys } from "../../src/emit/guards/layout.ts";
import type { AgentLayout, Lose, McpLayout } from "../../src/emit/target.ts";
import type { KeyOrder } from "../../src/ir/output.ts";
import { asList, type Fields, isFields, lookUp, unique, type Value } from "../../src/syntax/data.ts";

const WHOLE_TOOLS: Record<string, string> = { WebFetch: "webfetch", WebSearch: "websearch" };

/** Every tool of an MCP server has an underscore in its name. */
const SERVER_TOOLS = "*_*";

function entriesOf(value: Value | undefined): [string, Value | undefined][] {
  return isFields(value) ? Object.entries(value) : [];
}

/** The prefix of every text that a pattern matches. A final ` *` also matches the empty text. */
function stemOf(pattern: string): string {
  return pattern.replace(/ \*$|[*?].*/s, "");
}

function mayOverlap(a: string, b: string): boolean {
  return stemOf(a).startsWith(stemOf(b)) || stemOf(b).startsWith(stemOf(a));
}

function covers(wide: string, narrow: string): boolean {
  return /^[^*?]*\*$/.test(wide) && `${narrow} `.startsWith(wide.slice(0, -1));
}

/** The last match wins, so an ask rule goes after any allow rule that covers it, and before the deny rules after that. */
function askRuleOrder([, tool = "", pattern]: string[]): KeyOrder {
  const own = pattern ?? tool;
  return {
    bounds(others) {
      const lowest = others.findLastIndex(([key, decision]) => decision === "allow" && covers(key, own)) + 1;
      const denial = others.findIndex(([key, is], index) => index >= lowest && is === "deny" && mayOverlap(key, own));
      return [lowest, denial < 0 ? others.length : denial];
    },
    // Each pattern of a tool comes after an earlier denial of all tools.
    isBarred({ permission }) {
      const tools = entriesOf(permission);
      const index = tools.findIndex(([key]) => key === tool);
      const fallback = tools.slice(0, index).findLast(([key]) => covers(key, tool));
      const isOpened = entriesOf(tools[index]?.[1]).some(([key, is]) => is === "allow" && covers(key, own));
      return pattern !== undefined && fallback?.[1] === "deny" && !isOpened;
    },
  };
}

export function permissionKeys(file: string): RuleKeys {
  return {
    file,
    // `adopt` takes in the other decisions, which a rule after them could weaken.
    shorthand: ["*", "allow"],
    write({ decision, tool, pattern }, all) {
      if (decision === "allow") return undefined;
      const hasPatterns = all.some((rule) => rule.tool === "Bash" && rule.pattern && rule.decision !== "allow");
      if (tool === "Bash" && !hasPatterns) return ["permission", "bash"];
      // A `?` is a wildcard there, and `{` may start a variable.
      if (tool === "Bash" && !/[?{]/.test(pattern ?? ""))
        return ["permission", "bash", pattern?.replace(/:\*$/, " *") ?? "*"];
      const key = pattern === undefined && lookUp(WHOLE_TOOLS, tool);
      return key ? ["permission", key] : undefined;
    },
    orderOf: ({ decision }, at) => (decision === "ask" ? askRuleOrder(at) : undefined),
    read({ permission }) {
      const found = entriesOf(permission).flatMap(([key, value]) => {
        const tool = Object.keys(WHOLE_TOOLS).find((name) => WHOLE_TOOLS[name] === key);
        if (key !== "bash") return tool ? [{ tool, decision: value, at: ["permission", key] }] : [];
        if (typeof value === "string") return [{ tool: "Bash", decision: value, at: ["permission", key] }];
        const rules = entriesOf(value);
        // An allow rule that comes later is an exception, which the source cannot say.
        const last = rules.findLastIndex(([, decision]) => decision === "allow");
        return rules.slice(last + 1).map(([text, decision]) => {
          return { tool: "Bash", pattern: text === "*" ? undefined : text, decision, at: ["permission", key, text] };
        });
      });
      return found.flatMap(({ at, ...rule }) =>
        rule.decision === "ask" || rule.decision === "deny" ? [{ rule: rule as PermissionRule, at }] : [],
      );
    },
  };
}

/** A subagent's `allow` would beat the project's rules, so a tool list is written as a denial of the other tools. */
export function agentPermissions({ tools = {} }: Capabilities): NonNullable<AgentLayout["dialect"]> {
  const builtIn = unique(Object.values(tools).flat());
  const write = ({ tools: listed, disallowedTools, ...fields }: Fields, lose?: Lose): Fields => {
    const allowed = asList(listed)
      .map(String)
      .filter((name) => !asList(disallowedTools).includes(name));
    const others = listed ? [...builtIn.filter((name) => !allowed.includes(name)), SERVER_TOOLS] : [];
    const served = allowed.filter((name) => !builtIn.includes(name));
    for (const name of served) lose?.("approved-mcp-tools", name);
    const entries = [
      ...others.map((name) => [name, "deny"]),
      ...served.map((name) => [name, "allow"]),
      ...asList(disallowedTools).map((name) => [name, "deny"]),
    ];
    return entries.length > 0 ? { ...fields, permission: Object.fromEntries(entries) } : fields;
  };
  return {
    write,
    read({ permission, ...fields }) {
      const having = (decision: string) => entriesOf(permission).flatMap(([name, is]) => (is === decision ? name : []));
      const denied = having("deny");
      const open = builtIn.filter((name) => !denied.includes(name));
      const served = having("allow").filter((name) => name.includes("_"));
      const limits = denied.includes(SERVER_TOOLS)
        ? { tools: [...open, ...served] }
        : {
            disallowedTools: open.length < builtIn.length ? builtIn.filter((name) => !open.includes(name)) : undefined,
          };
      const isExact = JSON.stringify(write(limits).permission) === JSON.stringify(permission);
      return { ...limits, ...fields, permission: isExact ? undefined : permission };
    },
  };
}

/** OpenCode turns a server's tools off in `tools` and in `permission`, as `<server>_<tool>`. The last match wins. */
export const serverLimits: NonNullable<McpLayout["limits"]> = ({ tools, permission }, server) => {
  const prefix = `${server.replace(/[^\w-]/g, "_")}_`;
  const rules = [tools, permission].flatMap((map) => Object.entries(isFields(map) ? map : {}));
  let allAreOn = true;
  const named = new Map<string, boolean>();
  for (const [key, value] of rules) {
    const isOn = value !== false && value !== "deny";
    if (key.endsWith("*") && prefix.startsWith(key.slice(0, -1))) {
      allAreOn = isOn;
      named.clear();
    } else if (key.startsWith(prefix)) named.set(key.slice(prefix.length), isOn);
  }
  const [on, off] = [true, false].map((wanted) => {
    const list = [...named].flatMap(([name, isOn]) => (isOn === wanted ? name : []));
    return list.length > 0 ? list : undefined;
  });
  return { disabled: !allAreOn && !on, includeTools: allAreOn ? undefined : on, excludeTools: off };
};
