/** Lists the features that the support table compares the tools by. */
import { SPEC_FIELDS } from "../src/ir/fields.ts";
import { type ItemKind, specKinds } from "../src/ir/kinds.ts";
import { dialectHooks } from "./dialect.ts";
import { supportOf } from "./support.ts";
import type { Capabilities, Support } from "./types.ts";

export const KINDS: readonly ItemKind[] = ["instructions", ...specKinds];

/** Fields that the compiler itself acts on, so that no tool can lose them. */
const COMPILED = new Set(
  (
    "description disabled rule.paths rule.alwaysApply agent.can mcp.type review.scope hook.event hook.matcher hook.on " +
    "hook.match hook.decision hook.type"
  ).split(" "),
);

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

/** A kind's traits that say what the tool has, and not what becomes of one hook or rule. */
export function statedTraits({ kinds }: Capabilities, kind: ItemKind): string[] {
  return Object.keys(kinds[kind]?.traits ?? {}).filter((trait) => !SITUATIONS.includes(`${kind}.${trait}`));
}

/** Traits that name a shortcoming, so that a tool without one lacks nothing. Those named after an event are such. */
function isCaveat(kind: ItemKind, trait: string): boolean {
  if (["early", "nested-file", "unbalanced-shell-block", "mentions-beside-syntax"].includes(trait)) return true;
  const { events, handlers } = dialectHooks();
  return kind === "hook" && (trait in events || handlers.some((type) => type === trait));
}

/** A kind's fields, and the traits that one of `tools` says something about. */
export function featuresOf(kind: ItemKind, tools: readonly Capabilities[]): string[] {
  const fields = kind === "instructions" ? [] : Object.keys(SPEC_FIELDS[kind]);
  const traits = tools.flatMap((tool) => statedTraits(tool, kind)).filter((trait) => !isCaveat(kind, trait));
  const isStated = (name: string): boolean =>
    tools.some(({ kinds }) => kinds[kind]?.keys?.[name] ?? kinds[kind]?.traits?.[name]);
  return [...new Set([...fields, ...traits])]
    .filter((name) => isStated(name) && !COMPILED.has(name) && !COMPILED.has(`${kind}.${name}`))
    .map((name) => `${kind}.${name}`);
}

/** Everything that the registry says of one tool, by feature. */
export function claimsOf(tool: Capabilities, tools: readonly Capabilities[]): Record<string, Support> {
  const features = KINDS.flatMap((kind) => [
    kind,
    ...(tool.kinds[kind] ? featuresOf(kind, tools) : []),
    ...statedTraits(tool, kind)
      .filter((trait) => isCaveat(kind, trait))
      .map((trait) => `${kind}.${trait}`),
  ]);
  return Object.fromEntries(features.map((feature) => [feature, supportOf(tool, feature)]));
}
