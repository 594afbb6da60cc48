/** Which of a tool's events and matchers a hook goes to. */
import { dialectHooks } from "../../../capabilities/dialect.ts";
import type { EventFacts } from "../../../capabilities/hooks/types.ts";
import { lookUp } from "../../syntax/data.ts";
import type { Lose } from "../target.ts";
import type { Host } from "./adapter.ts";
import type { HookForm } from "./hook-form.ts";
import { matches, printMatcher, toolsFor } from "./matcher.ts";

export interface Route {
  event: string;
  /** In the tool's own terms. */
  matcher?: string;
}

/** The tool's event that stands for one of Claude Code's. */
export function eventFor({ facts }: Host, claude: string, only?: EventFacts["only"]): string | undefined {
  return Object.entries(facts.events).find(([, event]) => event.claude === claude && event.only === only)?.[0];
}

/** `families` are those to take to their own event, where the tool has one. */
export function toolRoutes(
  host: Host,
  claude: string,
  matcher: string,
  families: NonNullable<EventFacts["only"]>[],
): { routes: Route[]; missing: string[] } {
  let { names, servers, missing } = toolsFor(matcher, host.facts);
  const routes: Route[] = [];
  for (const family of families) {
    const event = eventFor(host, claude, family);
    const rest = names.filter((name) => family === "mcp" || !host.facts.tools[name]?.includes("Bash"));
    if (!event || (family === "mcp" ? servers.length === 0 : rest.length === names.length)) continue;
    routes.push({ event });
    [names, servers] = [rest, family === "mcp" ? [] : servers];
  }
  const event = eventFor(host, claude);
  if (event && names.length + servers.length > 0) {
    routes.unshift({ event, matcher: printMatcher({ names, servers }, host.facts) });
  }
  return { routes, missing };
}

function portableRoutes(host: Host, { event: claude, matcher }: HookForm, lose: Lose): Route[] {
  const event = eventFor(host, claude);
  const facts = lookUp(host.facts.events, event ?? "");
  if (!event || !facts) {
    lose("other-events", claude);
    return [];
  }
  if (host.layout.adapter?.dialect.relay) return [{ event, matcher }];
  const tested = dialectHooks().events[claude]?.matcher;
  if (matcher === undefined || !tested) return [{ event }];
  if (tested === "tool") {
    const { routes, missing } = toolRoutes(host, claude, matcher, ["mcp"]);
    if (routes.length === 0) lose("dead-matcher", matcher);
    else for (const tool of missing) lose("other-tools", tool);
    return routes;
  }
  const values = facts.values ?? (Array.isArray(facts.matcher) ? facts.matcher : undefined);
  if (values && !values.some((value) => matches(matcher, value))) {
    lose("dead-matcher", matcher);
    return [];
  }
  // Other tools test these matchers in their own ways, so the adapter alone does.
  return [{ event, matcher: host.facts.matcherSyntax === "claude" ? matcher : undefined }];
}

/** Whatever is lost on the way goes to `lose`. */
export function routesOf(host: Host, form: HookForm, lose: Lose): Route[] {
  const { event, matcher, type, terms } = form;
  const routes = terms === "own" ? [{ event, matcher }] : portableRoutes(host, form, lose);
  const takesType = (route: Route) => (host.facts.events[route.event]?.handlers ?? host.facts.handlers).includes(type);
  if (routes.every(takesType)) return routes;
  lose("other-types", type);
  return [];
}
