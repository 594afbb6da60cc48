/** What holds for the hooks and permission rules of any tool that lacks something. A tool's own entry wins. */
import { degraded, native, unsupported } from "../claims.ts";
import { traitsNamed } from "../common.ts";
import type { Evidence, Support } from "../types.ts";
import type { EventFacts } from "./types.ts";

const LIMIT = "Limit the hook to the tools that can run it, with `targets`.";

/** Events that share their facts. */
export function eventsNamed(names: string, facts: EventFacts = {}): Record<string, EventFacts> {
  return Object.fromEntries(names.split(" ").map((name) => [name, facts]));
}

export function hookTraits(evidence: Evidence): Record<string, Support> {
  return {
    ...traitsNamed("args if cwd env shell failClosed commandWindows", native(evidence)),
    "without-adapter": degraded(evidence, "it runs this hook by itself and has no such field, which is left out"),
    "other-events": unsupported(evidence, "it has no such event", LIMIT),
    "other-tools": degraded(evidence, "it has no equal for a tool in the matcher, so the hook runs for the rest"),
    "dead-matcher": unsupported(evidence, "nothing in it can match the hook's matcher", LIMIT),
    detached: degraded(evidence, "it has no `async` hooks, so the script is started apart and its answer is not read"),
    "other-contract": unsupported(evidence, "a script for Claude Code cannot be run there", LIMIT),
    "other-types": unsupported(evidence, "it has no such type of hook on this event", LIMIT),
  };
}

export function permissionTraits(evidence: Evidence): Record<string, Support> {
  return {
    allow: degraded(evidence, "it has no exact equal for allow rules, which are left out"),
    ask: degraded(evidence, "it has no ask rules, so a generated hook stands in where the tool has hooks"),
    deny: degraded(evidence, "it has no deny rules, so a generated hook stands in where the tool has hooks"),
    "inexact-allow": degraded(
      evidence,
      "it has no exact equal for this allow rule, which is left out, so the tool asks as it would without it",
    ),
    "deny-by-hook": degraded(
      evidence,
      "it has no such deny rule, so a generated hook checks each call; a script that the agent runs is not looked into",
    ),
    "ask-by-hook": degraded(evidence, "it has no such ask rule, so a generated hook asks"),
    "ask-as-deny": degraded(
      evidence,
      "it cannot ask here, so a generated hook refuses the call",
      "To let the call through in this tool, move the rule to a settings spec that excludes it.",
    ),
    "no-exception": degraded(evidence, "its own list has no `!`, so an earlier rule there still covers this path"),
    unenforced: unsupported(
      evidence,
      "neither a rule nor a hook can enforce this there",
      "Move the rule to a settings spec that excludes this tool.",
    ),
    "default-mode": degraded(evidence, "it has no such mode, so `default-mode` is left out"),
  };
}

/** Traits that word what happens to one hook, rule or subagent. They are no claim about a tool, and no row of its table. */
export const SITUATIONS: readonly string[] = [
  ..."without-adapter other-events other-tools dead-matcher detached other-contract other-types below-git-root"
    .split(" ")
    .map((trait) => `hook.${trait}`),
  ..."inexact-allow deny-by-hook ask-by-hook ask-as-deny no-exception unenforced write-pattern protected-reason"
    .split(" ")
    .map((trait) => `settings.${trait}`),
  "agent.approved-mcp-tools",
];
