/** Finds the events and matchers of a tool on which a hook must run. */

import { dialectHooks } from "../../../capabilities/dialect.ts";
import { takesNameLists } from "../../../capabilities/support.ts";
import type { EventFacts } from "../../../capabilities/types.ts";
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

/** The tool's event for a portable event. */
export function eventFor({ facts }: Host, portable: string, only?: EventFacts["only"]): string | undefined {
  return Object.entries(facts.events).find(([, event]) => event.claude === portable && event.only === only)?.[0];
}

/** Calls in `families` use their own event, if the tool has one for them. */
export function toolRoutes(
  host: Host,
  portable: string,
  matcher: string,
  families: NonNullable<EventFacts["only"]>[],
): { routes: Route[]; missing: string[] } {
  let { names, servers, missing } = toolsFor(matcher, host.facts);
  const routes: Route[] = [];
  for (const family of families) {
    const event = eventFor(host, portable, family);
    const rest = names.filter((name) => family === "mcp" || !host.facts.tools[name]?.includes("Bash"));
    if (!event || (family === "mcp" ? servers.length === 0 : rest.length === names.length)) continue;
    routes.push({ event });
    [names, servers] = [rest, family === "mcp" ? [] : servers];
  }
  const event = eventFor(host, portable);
  if (event && names.length + servers.length > 0) {
    routes.unshift({ event, matcher: printMatcher({ names, servers }, host.facts) });
  }
  return { routes, missing };
}

function portableRoutes(host: Host, { event: portable, matcher }: HookForm, lose: Lose): Route[] {
  const event = eventFor(host, portable);
  const facts = lookUp(host.facts.events, event ?? "");
  if (!event || !facts) {
    lose("other-events", portable);
    return [];
  }
  if (host.layout.adapter?.dialect.relay) return [{ event, matcher }];
  const tested = dialectHooks().events[portable]?.matcher;
  if (matcher === undefined || !tested) return [{ event }];
  if (tested === "tool") {
    const { routes, missing } = toolRoutes(host, portable, matcher, ["mcp"]);
    if (routes.length === 0) lose("dead-matcher", matcher);
    else for (const tool of missing) lose("other-tools", tool);
    return routes;
  }
  const values = facts.values ?? (Array.isArray(facts.matcher) ? facts.matcher : undefined);
  if (values && !values.some((value) => matches(matcher, value))) {
    lose("dead-matcher", matcher);
    return [];
  }
  // Other tools test these matchers in their own ways, so only the adapter tests them.
  return [{ event, matcher: takesNameLists(host.facts) ? matcher : undefined }];
}

/** Reports each gap to `lose`. */
export function routesOf(host: Host, form: HookForm, lose: Lose): Route[] {
  const { event, matcher, type, terms } = form;
  const routes = terms === "own" ? [{ event, matcher }] : portableRoutes(host, form, lose);
  const takesType = (route: Route) => (host.facts.events[route.event]?.handlers ?? host.facts.handlers).includes(type);
  if (routes.every(takesType)) return routes;
  lose("other-types", type);
  return [];
}
