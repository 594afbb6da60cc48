/** `doctor --check-globs`: finds the patterns of rules that match no file. */

import { activationOf } from "../emit/instructions/activation.ts";
import { type Diagnostic, warning } from "../ir/diagnostic.ts";
import { goesTo, type Source } from "../ir/source.ts";
import { isVendored } from "../read/tree.ts";
import { globMatcher } from "../syntax/globs.ts";
import { listWords } from "../syntax/words.ts";

/** AGF303: rules with patterns that match none of `files`. */
export function deadGlobs({ specs }: Source, targets: readonly string[], files: readonly string[]): Diagnostic[] {
  const known = new Map<string, boolean>();
  const isDead = (glob: string): boolean => {
    const pattern = glob.replace(/^\.\//, "");
    // Dependency and build folders are not in `files`, so a pattern for one of them is never reported.
    if (!known.has(pattern)) {
      const matches = globMatcher(pattern);
      known.set(pattern, !isVendored(pattern) && !files.some((file) => matches(file)));
    }
    return known.get(pattern) === true;
  };
  return specs.rule.flatMap((rule) => {
    if (!targets.some((target) => goesTo(rule, target))) return [];
    const { globs } = activationOf(rule.fields, rule.scope);
    const dead = globs.filter(isDead).map((glob) => `\`${glob}\``);
    if (dead.length === 0) return [];
    const outcome =
      dead.length === globs.length
        ? `so the rule \`${rule.name}\` never applies`
        : `though other patterns of \`${rule.name}\` do`;
    const key = ["globs", "paths", "scope"].find((name) => name in rule.origin.data) ?? "globs";
    const message = `${listWords(dead)} ${dead.length === 1 ? "matches" : "match"} no file, ${outcome}`;
    return warning("AGF303", rule.origin.locate([key]), message, "Correct the pattern, or remove it.");
  });
}
