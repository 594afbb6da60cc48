/** Measures rules, and chooses which ones a tool does not get when its text must become shorter. */
import { activationOf, conditionOf } from "../emit/instructions/activation.ts";
import { guidePath } from "../emit/marker.ts";
import { bodyText, type Spec } from "../ir/source.ts";

type Rule = Spec<"rule">;

export function bodyBytes(spec: Pick<Spec, "body">): number {
  return Buffer.byteLength(bodyText(spec));
}

/** The approximate bytes that a rule adds to an instruction file: its text, or one line of the index. */
export function bytesInInstructions(rule: Rule): number {
  const activation = activationOf(rule.fields, rule.scope);
  if (activation.mode === "always" || activation.folder) return bodyBytes(rule);
  return Buffer.byteLength(`- ${conditionOf(activation)}: \`${guidePath(rule.name)}\`\n`);
}

/** The fewest of these rules, largest first, that have `excess` bytes together. */
export function largest(rules: readonly Rule[], excess: number, sizeOf: (rule: Rule) => number): Rule[] {
  let rest = excess;
  return rules
    .map((rule) => ({ rule, size: sizeOf(rule) }))
    .sort((a, b) => b.size - a.size)
    .flatMap(({ rule, size }) => {
      const isNeeded = rest > 0;
      rest -= size;
      return isNeeded ? rule : [];
    });
}
