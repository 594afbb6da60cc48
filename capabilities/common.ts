/** Entries that many tools have in common. */
import { degraded, native, sameKeys } from "./claims.ts";
import type { CrossRead, Evidence, KindFacts, Support } from "./types.ts";

/** The fields of the Agent Skills specification. */
export const SKILL_KEYS = sameKeys("description license compatibility metadata");

export function reading(copies: CrossRead["copies"], paths: string, more: Partial<CrossRead> = {}): CrossRead[] {
  return paths.split(" ").map((path) => ({ path, copies, ...more }));
}

/** The same claim for several traits. */
export function traitsNamed(names: string, support: Support): Record<string, Support> {
  return Object.fromEntries(names.split(" ").map((name) => [name, support]));
}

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

/** Keys by which tools' own rule files say when a rule loads, each with the values that mean "always". */
export const RULE_CONDITION_KEYS = new Map<string, unknown[]>([
  ["applyTo", ["**", "**/*", "*"]],
  ["fileMatchPattern", ["**", "**/*", "*"]],
  ["inclusion", ["always"]],
  ["trigger", ["always_on"]],
]);
