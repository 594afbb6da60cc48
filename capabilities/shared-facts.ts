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
      "it cannot run a command with unbalanced braces, so the model gets the command as text",
      "Move the command into a script.",
    ),
    "mentions-beside-syntax": degraded(
      evidence,
      "it would run any `!{...}` in a file attached to a command with arguments or a shell block, so the `@file` is not attached and the model has to read it",
    ),
  };
}

/** For a tool whose commands have no frontmatter. */
export function barePrompts(evidence: Evidence): Record<string, Support> {
  return { description: degraded(evidence, "its commands have no frontmatter, so the description is left out") };
}

/** The form of a name for a tool that skips hidden files. */
export const NOT_HIDDEN = { pattern: /^[^.]/, words: "starts with something other than `.`" };

const LIMIT = "Limit the hook to the tools that can run it, with `targets`.";

/** The gaps of any tool's hooks. A tool overrides those that differ for it. */
export function hookTraits(evidence: Evidence): Record<string, Support> {
  return {
    ...traitsNamed("args if cwd env shell failClosed commandWindows", native(evidence)),
    "without-adapter": degraded(
      evidence,
      "it runs this hook without the adapter and does not support this field, so the field is left out",
    ),
    "other-events": unsupported(evidence, "it has no such event", LIMIT),
    "other-tools": degraded(
      evidence,
      "it does not have one of the tools in the matcher, so the hook runs only for the others",
    ),
    "dead-matcher": unsupported(evidence, "it has none of the tools in the matcher, so the hook is skipped", LIMIT),
    detached: degraded(
      evidence,
      "it has no `async` hooks, so the script runs in the background and its output is ignored",
    ),
    "other-contract": unsupported(evidence, "it cannot run a hook script that is written for Claude Code", LIMIT),
    "other-types": unsupported(evidence, "it does not support this type of hook on this event", LIMIT),
  };
}

/** The gaps of any tool's permission rules. A tool overrides those that differ for it. */
export function permissionTraits(evidence: Evidence): Record<string, Support> {
  return {
    allow: degraded(evidence, "it has no exact equivalent of allow rules, so they are left out"),
    ask: degraded(evidence, "it has no ask rules, so a generated hook enforces them if the tool supports hooks"),
    deny: degraded(evidence, "it has no deny rules, so a generated hook enforces them if the tool supports hooks"),
    "inexact-allow": degraded(
      evidence,
      "it has no exact equivalent of this allow rule, so the rule is left out and the tool asks as usual",
    ),
    "deny-by-hook": degraded(
      evidence,
      "it does not support this deny rule, so a generated hook checks each call; the hook cannot see inside a script that the agent runs",
    ),
    "ask-by-hook": degraded(evidence, "it does not support this ask rule, so a generated hook asks you"),
    "ask-as-deny": degraded(
      evidence,
      "it cannot ask you about this call, so a generated hook blocks it",
      "To allow the call in this tool, move the rule to a settings spec that excludes it.",
    ),
    "no-exception": degraded(evidence, "it does not support `!` exceptions, so an earlier rule still covers this path"),
    unenforced: unsupported(
      evidence,
      "it cannot enforce this with a rule or a hook",
      "Move the rule to a settings spec that excludes this tool.",
    ),
    "default-mode": degraded(evidence, "it does not support this permission mode, so `default-mode` is left out"),
  };
}
