/** Writes the generated hook, which enforces the rules and ignore lists that a tool cannot enforce itself. */
import type { HookFacts } from "../../../capabilities/types.ts";
import type { Item } from "../../ir/source.ts";
import { mcpToolOf, printToolRule, type ToolRule } from "../../ir/tools.ts";
import { lookUp, unique } from "../../syntax/data.ts";
import { contributor, type Emission } from "../emission.ts";
import { ADAPTER_FOLDER, adapterPath, addAdapter, type Host, printData } from "./adapter.ts";
import { timeoutFields } from "./handlers.ts";
import { addHandler, inOwnToolOnly } from "./hooks.ts";
import { launchFields } from "./launch.ts";
import type { PermissionRule } from "./layout.ts";
import { matches, printAllBut, printMatcher, toolsFor } from "./matcher.ts";
import { addFileOnce } from "./outputs.ts";
import { eventFor, type Route, toolRoutes } from "./routes.ts";

const TIMEOUT_SECONDS = 30;
const WRITERS = "Edit|Write|Delete|NotebookEdit|Bash";

/** For each tool whose pattern the hook understands, the tools whose calls such a rule can cover. */
const WATCHED: Record<string, string> = {
  Bash: "Bash",
  Read: `Read|Grep|${WRITERS}`,
  Edit: WRITERS,
  Write: WRITERS,
  WebFetch: "WebFetch",
  Agent: "Agent",
  Task: "Agent",
  Skill: "Skill",
};

export interface HookRules {
  /** `unless` is set on an ask rule that the tool's policy enforces too. It says for which commands. */
  rules: (PermissionRule & { item: Item; unless?: HookFacts["policySees"] })[];
  ignore: { pattern: string; item: Item }[];
}

export function rulesFileOf(id: string): string {
  return `${ADAPTER_FOLDER}${id}.rules.json`;
}

function matcherOf({ tool, pattern }: ToolRule): string | undefined {
  if (pattern !== undefined)
    return tool === "WebFetch" && !pattern.startsWith("domain:") ? undefined : lookUp(WATCHED, tool);
  const server = mcpToolOf(tool)?.server;
  if (server) return /^[\w-]+$/.test(server) ? `mcp__${server}__.*` : "mcp__.*";
  return /^[\w*]+$/.test(tool) ? tool.replaceAll("*", ".*") : undefined;
}

function watchedBy(rules: ToolRule[]): string {
  return unique(rules.flatMap((rule) => matcherOf(rule) ?? [])).join("|");
}

/** The events on which the hook would see a call that the rule covers. None: it cannot enforce the rule. */
export function rulesHookRoutes(host: Host | undefined, rules: ToolRule[]): Route[] {
  const matcher = watchedBy(rules);
  if (!host?.layout.adapter || matcher === "") return [];
  return toolRoutes(host, "PreToolUse", matcher, ["shell", "mcp"]).routes;
}

/**
 * An unknown tool may run a command or touch a file, and so may a tool of an MCP server. For rules about those, the
 * hook's matcher lists the tools that it does not need to see, in place of those that it does.
 */
function withUnknownTools(host: Host, rules: ToolRule[]): Route[] {
  const { facts } = host;
  const routes = rulesHookRoutes(host, rules);
  const event = eventFor(host, "PreToolUse");
  if (!event || routes.length === 0 || !rules.some(({ tool }) => /^(?:Bash|Read|Edit|Write)$/.test(tool)))
    return routes;
  if (host.target.permissions?.leaky === "commands") {
    const tools = Object.entries({ ...facts.tools, ...host.layout.adapter?.dialect.otherTools });
    const names = tools.flatMap(([name, same]) => (same.includes("Bash") ? name : []));
    return [{ event, matcher: printMatcher({ names, servers: [".+"] }, facts) }];
  }
  const special = routes.filter((route) => route.event !== event);
  const families = special.map((route) => facts.events[route.event]?.only);
  const { names } = toolsFor(watchedBy(rules), facts);
  const isSeenElsewhere = (name: string) => families.includes("shell") && facts.tools[name]?.includes("Bash");
  const skipped = Object.keys(facts.tools).filter((name) => !names.includes(name) || isSeenElsewhere(name));
  const harmless = host.layout.adapter?.dialect.harmlessTools ?? [];
  skipped.push(...harmless.filter((name) => !skipped.includes(name) && !matches(watchedBy(rules), name)));
  return [{ event, matcher: printAllBut(skipped, families.includes("mcp"), facts) }, ...special];
}

export function canAsk({ layout }: Host, routes: Route[]): boolean {
  return routes.every(({ event }) => layout.adapter?.dialect.events?.[event]?.answers?.ask !== undefined);
}

export function emitRulesHook(emission: Emission, host: Host, { rules, ignore }: HookRules): void {
  const { target, layout } = host;
  const from = unique([...rules, ...ignore].map(({ item }) => item)).map(contributor);
  if (!from[0] || !layout.adapter) return;
  const listed = (decision: string) => {
    const own = rules.filter((rule) => rule.decision === decision);
    const byText = new Map(own.map((rule) => [printToolRule(rule), rule]));
    return [...byText].map(([rule, { reason, unless }]) => ({ rule, reason, unless }));
  };
  const data = { version: 1, deny: listed("deny"), ask: listed("ask"), ignore: ignore.map(({ pattern }) => pattern) };
  // The rules are kept out of the command, so that a tool which trusts a hook by its text need not ask again.
  const settings = { rules: rulesFileOf(target.id).slice(ADAPTER_FOLDER.length) };
  addFileOnce(emission, target, adapterPath(layout.adapter, settings.rules), from, () => printData(data));
  addAdapter(emission, host, from);

  const name = layout.nameKey ? { [layout.nameKey]: "permissions" } : {};
  for (const route of withUnknownTools(host, [...rules, ...ignore.map(({ pattern }) => ({ tool: "Read", pattern }))])) {
    const command = inOwnToolOnly(emission, host, route.event, launchFields(host, route.event, settings));
    addHandler(
      emission,
      host,
      from,
      route,
      { ...command, ...timeoutFields(host, TIMEOUT_SECONDS), ...name },
      "permissions",
    );
  }
}
