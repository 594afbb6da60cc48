/** Facts that hold for several tools. */

import { degraded, native, sameKeys, traitsNamed, unsupported } from "./claims.ts";
import type { Evidence, KindFacts, Support } from "./types.ts";

/** The fields of the Agent Skills specification. */
export const SKILL_KEYS = sameKeys("description license compatibility metadata");

/** For a tool that offers every skill to the model, and has commands. */
export function manualAsCommand(evidence: Evidence): Record<string, Support> {
  return {
    "disable-model-invocation": degraded(evidence, "it cannot hide a skill from the model, so it gets a command"),
  };
}

/** For a tool whose subagents have a list of tools, and no list of denied ones. */
export function denialsAsToolList(evidence: Evidence): Record<string, Support> {
  const loss = "it cannot deny a tool, so the subagent gets a list of the other tools that agf knows";
  return traitsNamed("readonly disallowedTools", degraded(evidence, loss));
}

/** For a tool that names its tools as Claude Code does. */
export function sameTools(names: string): Record<string, string[]> {
  return Object.fromEntries(names.split(" ").map((name) => [name, [name]]));
}

export function weakIgnoreFile(evidence: Evidence, loss: string): KindFacts {
  return { support: degraded(evidence, loss, "For a secret, add a `Read(path)` deny rule to a settings spec.") };
}

/** For a tool whose commands have Gemini CLI's `{{args}}`, `!{command}` and `@{path}`. */
export function bracedPrompts(evidence: Evidence): Record<string, Support> {
  return {
    ...traitsNamed("argument-text shell-blocks file-mentions", native(evidence)),
    "unbalanced-shell-block": degraded(
      evidence,
      "it cannot run a command whose braces do not balance, so that one stays text",
      "Move the command into a script.",
    ),
    "mentions-beside-syntax": degraded(
      evidence,
      "in a command with arguments or a shell block it would run a `!{...}` in an attached file, so the model has to read the `@file`",
    ),
  };
}

/** For a tool whose commands have no frontmatter. */
export function barePrompts(evidence: Evidence): Record<string, Support> {
  return { description: degraded(evidence, "its commands are bare prompts, so the description is left out") };
}

/** The form of a name for a tool that skips hidden files. */
export const NOT_HIDDEN = { pattern: /^[^.]/, words: "starts with something other than `.`" };

const LIMIT = "Limit the hook to the tools that can run it, with `targets`.";

/** The gaps of any tool's hooks. A tool overrides those that differ for it. */
export function hookTraits(evidence: Evidence): Record<string, Support> {
  return {
    ...traitsNamed("args if cwd env shell failClosed commandWindows", native(evidence)),
    "without-adapter": degraded(evidence, "it runs this hook by itself and has no such field, which is left out"),
    "other-events": unsupported(evidence, "it has no such event", LIMIT),
    "other-tools": degraded(evidence, "it has no equal for a tool in the matcher, so the hook runs for the rest"),
    "dead-matcher": unsupported(evidence, "it has nothing that the matcher selects, so the hook is skipped", LIMIT),
    detached: degraded(evidence, "it has no `async` hooks, so the script is started apart and its answer is not read"),
    "other-contract": unsupported(evidence, "a script for Claude Code cannot be run there", LIMIT),
    "other-types": unsupported(evidence, "it has no such type of hook on this event", LIMIT),
  };
}

/** The gaps of any tool's permission rules. A tool overrides those that differ for it. */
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
