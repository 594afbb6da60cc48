/** Reads a native rule, and says when a rule is loaded. */
import type { RuleLayout, RuleMode, Target } from "../emit/target.ts";
import { SPEC_FIELDS } from "../ir/fields.ts";
import { asList, type Fields, unique } from "../syntax/data.ts";
import { expandBraces, folderGlob, globProblem, hasWildcards, portableGlob } from "../syntax/globs.ts";
import { checkedValue, holds, type Reading, readKeys, without } from "./item.ts";

export const EVERYTHING = "**/*";

/** Patterns in one spelling, so that equal scopes compare equal. */
export function canonicalGlobs(globs: readonly string[]): string[] {
  const expanded = globs.flatMap((glob) => (globProblem(glob) ? [glob] : expandBraces(glob)));
  return unique(expanded.map(portableGlob)).sort();
}

function globsOf(data: Fields, key: string | undefined): string[] | undefined {
  const globs = checkedValue("rule", "globs", key === undefined ? undefined : data[key]) as string[] | undefined;
  return globs?.length ? globs : undefined;
}

function modeOf({ modes }: RuleLayout, data: Fields, globs: string[] | undefined): RuleMode {
  const selects = (mode: RuleMode): boolean => modes[mode] !== undefined && holds(data, modes[mode]);
  const isStated = Object.keys(modes.always ?? {}).length > 0 && selects("always");
  if (isStated) return "always";
  if (globs && selects("glob")) return canonicalGlobs(globs).includes(EVERYTHING) ? "always" : "glob";
  if (data.description && selects("described")) return "described";
  if (selects("manual")) return "manual";
  return globs && modes.glob ? "glob" : "always";
}

/** A rule in a package's own tool folder sees paths from that package. */
function inScope(scope: string, glob: string): string {
  if (scope === "" || glob.startsWith(`${scope}/`)) return glob;
  return `${folderGlob(scope).slice(0, -EVERYTHING.length)}${portableGlob(glob).replace(/^\.\//, "")}`;
}

export function readRule(target: Target, layout: RuleLayout, data: Fields, scope: string): Reading {
  // A tool that loads another's rules takes that tool's key in its own folder too.
  const keys = [layout.globs?.key, target.capabilities.kinds.rule?.reads?.length ? "paths" : undefined];
  const key = keys.find((name) => globsOf(data, name));
  const globs = globsOf(data, key);
  const mode = modeOf(layout, data, globs);
  const selectors = Object.values(layout.modes).flatMap((fields) => Object.keys(fields));
  // The tool ignores these keys, but under `x-<target>` they would take effect as fields of the source.
  const inert = Object.keys(SPEC_FIELDS.rule).filter((field) => field !== "description");
  const taken = [
    ...asList(key),
    ...(layout.namedIn === mode ? ["name"] : []),
    ...selectors,
    ...inert,
    ...Object.keys(layout.constant ?? {}),
  ];
  const reading = readKeys("rule", target, without(data, taken));
  const { fields } = reading;
  if (mode === "glob") {
    fields.globs = globs?.map((glob) => inScope(scope, glob));
  } else if (mode === "always") {
    const unusedGlobs = globs ?? globsOf(data, "globs");
    const saysMore =
      unusedGlobs && !canonicalGlobs(unusedGlobs).includes(EVERYTHING) && unusedGlobs.every(hasWildcards);
    if (scope !== "") fields.scope = scope;
    else if (saysMore) Object.assign(fields, { globs: unusedGlobs, alwaysApply: true });
  } else {
    fields.alwaysApply = false;
  }
  return reading;
}

export interface Reach {
  /** At the start of a session; once work touches a matching path; when the model picks it; when the user names it. */
  when: "start" | "path" | "described" | "manual";
  /** For `path`, in canonical spelling. */
  globs?: string[];
}

/** When a rule with these fields of the source loads. */
export function reachOf(fields: Fields): Reach {
  const written = fields.alwaysApply === true ? [] : (globsOf(fields, "globs") ?? globsOf(fields, "paths") ?? []);
  const globs = canonicalGlobs([...written, ...(typeof fields.scope === "string" ? [folderGlob(fields.scope)] : [])]);
  if (globs.length > 0) return globs.includes(EVERYTHING) ? { when: "start" } : { when: "path", globs };
  if (fields.alwaysApply !== false) return { when: "start" };
  return { when: fields.description ? "described" : "manual" };
}
