/** Works out when a rule applies, from its `globs`, `scope`, `alwaysApply` and `description`. */
import type { SpecFields } from "../../ir/fields.ts";
import { unique } from "../../syntax/data.ts";
import { folderGlob, portableGlob } from "../../syntax/globs.ts";
import type { RuleMode } from "../target.ts";

export interface Activation {
  mode: RuleMode;
  /** In their portable spelling. A scope is one of them. */
  globs: string[];
  /** The patterns that had a `!` before them. */
  excluded: string[];
  /** Set where the rule is for all of one folder, and nothing else. */
  folder?: string;
  description?: string;
}

const EVERYTHING = "**/*";

export function activationOf(fields: SpecFields<"rule">, location: string | undefined): Activation {
  const { alwaysApply, globs: written = [], description, scope = location } = fields;
  const patterns = alwaysApply ? [] : written;
  const globs = patterns.filter((pattern) => !pattern.startsWith("!")).map(portableGlob);
  const excluded = patterns
    .filter((pattern) => pattern.startsWith("!"))
    .map((pattern) => portableGlob(pattern.slice(1)));
  if (patterns.length === 0 && alwaysApply === false) {
    const when = scope && description ? `In ${scope}/: ${description}` : description;
    return { mode: description ? "described" : "manual", globs, excluded, description: when };
  }
  const isEverything = globs.length === 0 || globs.includes(EVERYTHING);
  if (scope && isEverything) return { mode: "glob", globs: [folderGlob(scope)], excluded, folder: scope, description };
  if (isEverything && alwaysApply !== false && excluded.length === 0)
    return { mode: "always", globs: [], excluded, description };
  const all = isEverything ? [EVERYTHING] : unique([...(scope ? [folderGlob(scope)] : []), ...globs]);
  return { mode: "glob", globs: all, excluded, description };
}

export function codeList(patterns: readonly string[]): string {
  return patterns.map((pattern) => `\`${pattern}\``).join(", ");
}

/** When the rule applies, in words. */
export function conditionOf({ mode, globs, folder, description }: Activation): string {
  if (mode === "manual") return "Only when asked for by name";
  if (mode === "described") {
    const line = description?.replace(/\s+/g, " ").trim();
    return `When this fits: ${line?.replace(/(?<!\S)@\S+/g, "`$&`")}`;
  }
  return folder ? `Work in \`${folder}/\`` : `Work on ${codeList(globs)}`;
}
