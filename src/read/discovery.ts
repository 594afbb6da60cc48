/** Which native files each tool reads. It works on whole files, so it reads no items and does not load remark. */
import { posix } from "node:path";
import { has } from "../../capabilities/support.ts";
import type { CrossRead } from "../../capabilities/types.ts";
import type { Target } from "../emit/target.ts";
import { asList, type Fields, type Value, valueAt } from "../syntax/data.ts";
import { locationsOf, type NativeFile } from "./classify.ts";
import { holds } from "./item.ts";
import type { NativeProject } from "./project.ts";

/**
 * - `own`: it is in one of the tool's own locations. `cross-read`: it is another tool's, and this one reads it as well.
 * - `fallback`: the tool's own file is absent. `configured`: the tool's settings name the file.
 */
export type WhyRead = "own" | "cross-read" | "fallback" | "configured";

export function settingsOf(project: NativeProject, target: Target): Fields {
  const [file] = project.at(target.settings?.file);
  return (file && project.document(file)?.data) ?? {};
}

export function crossRead(target: Target, { kind, at }: NativeFile): CrossRead | undefined {
  return target.capabilities.kinds[kind]?.reads?.find(({ path }) => path === at);
}

function configuredNames(project: NativeProject, target: Target): Value[] {
  const keys = target.instructions?.alsoNamedBy ?? [];
  return keys.flatMap((key) => asList(valueAt(settingsOf(project, target), key.split("."))));
}

function isCrossReadText(target: Target, file: NativeFile): boolean {
  if (file.scope === "") return crossRead(target, file) !== undefined;
  return target.capabilities.kinds.instructions?.nested?.includes(file.at) === true;
}

function whyInstructions(project: NativeProject, target: Target, file: NativeFile): WhyRead | undefined {
  const facts = target.capabilities.kinds.instructions;
  if (isCrossReadText(target, file)) return "cross-read";
  if (facts?.firstOf?.includes(file.path)) return "fallback";
  if (configuredNames(project, target).includes(file.at)) return "configured";
  if (!facts?.fallback?.includes(file.at)) return undefined;
  const suppresses = (other: NativeFile): boolean =>
    other.kind === "instructions" &&
    other.targets.includes(target) &&
    !other.misplaced &&
    (other.scope === "" || other.scope === file.scope) &&
    /\S/.test(project.document(other)?.body.replace(/<!--[\s\S]*?-->/g, "") ?? "");
  const ownFiles = locationsOf(target).flatMap(({ kind, at }) =>
    kind === "instructions" ? [at, posix.join(file.scope, at)] : [],
  );
  return ownFiles.flatMap((path) => project.at(path)).some(suppresses) ? undefined : "fallback";
}

/** Whether a tool that is started at the root of the project finds the file. */
export function isFoundFromRoot(target: Target, { kind, name, scope, misplaced }: NativeFile): boolean {
  if (misplaced || (kind === "skill" && target.skills?.shallow && name.includes("/"))) return false;
  // From a package's own tool folder, it takes only text and skills.
  return (
    scope === "" ||
    kind === "instructions" ||
    kind === "rule" ||
    (kind === "skill" && has(target.capabilities, "skill.scope"))
  );
}

/** Why a tool reads a file that it finds, if it does. It depends on the other files, but not on this file's content. */
export function whyRead(project: NativeProject, target: Target, file: NativeFile): WhyRead | undefined {
  if (file.targets.includes(target)) return "own";
  const read = crossRead(target, file);
  if (read?.offBy && valueAt(settingsOf(project, target), read.offBy.split(".")) === false) return undefined;
  // Whether it loads a second instruction file is the user's choice, which no file of the project shows.
  if (file.kind === "instructions") return read?.partly ? undefined : whyInstructions(project, target, file);
  return read && !(file.kind === "command" && file.name.includes("/")) ? "cross-read" : undefined;
}

/** Whether a tool also runs the hooks in another tool's file. */
export function alsoRunsHooksOf({ capabilities }: Target, { kind, scope, targets }: NativeFile): boolean {
  return kind === "hook" && scope === "" && targets.some(({ id }) => id === capabilities.kinds.hook?.alsoRuns?.target);
}

/** Whether its frontmatter makes a tool skip another tool's file. */
export function isHiddenFrom(target: Target, file: NativeFile, frontmatter: () => Fields): boolean {
  const unless = crossRead(target, file)?.unless;
  return unless !== undefined && !file.targets.includes(target) && holds(frontmatter(), unless);
}

/** The instruction file that a tool loads instead of this one, if there is one. */
export function replacementOf(project: NativeProject, target: Target, { kind, path }: NativeFile): string | undefined {
  const { firstOf = [], overriddenBy } = target.capabilities.kinds.instructions ?? {};
  const first = firstOf.includes(path) ? firstOf.find((other) => project.tree.has(other)) : undefined;
  if (first && first !== path) return first;
  const override = kind === "instructions" && overriddenBy ? posix.join(posix.dirname(path), overriddenBy) : path;
  return override !== path && project.at(override).some(({ misplaced }) => !misplaced) ? override : undefined;
}

/** Whether a tool loads only one of several identical instruction files in this folder. */
export function mergesIdenticalFiles({ capabilities }: Target, scope: string): boolean {
  const { reads = [], nestedCopies } = capabilities.kinds.instructions ?? {};
  return scope === "" ? reads.some(({ copies }) => copies === "one") : nestedCopies !== undefined;
}

/** Whether a tool loads an item from this file even if it has another item of that name. */
export function keepsBothCopies(target: Target, file: NativeFile): boolean {
  return crossRead(target, file)?.copies === "both";
}

/** Whether a tool that reads this file follows its imports. */
export function expandsImports(target: Target, file: NativeFile): boolean {
  const { capabilities } = target;
  const isOwn = file.targets.includes(target);
  if (file.kind === "rule") return isOwn && has(capabilities, "rule.imports");
  if (file.kind !== "instructions" || capabilities.kinds.instructions?.imports === undefined) return false;
  // Some tools keep their private text behind an import, because the other readers of that file do not follow it.
  return isOwn || !(file.targets[0].instructions?.retreat?.imported && isCrossReadText(target, file));
}
