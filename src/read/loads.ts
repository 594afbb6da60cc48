/** What a tool loads in a project, when, from which file, and why. */
import { posix } from "node:path";
import picomatch from "picomatch";
import { has } from "../../capabilities/support.ts";
import type { CrossRead } from "../../capabilities/types.ts";
import type { Target } from "../emit/target.ts";
import { collect } from "../ir/diagnostic.ts";
import { asList, type Fields, groupBy, type Value, valueAt } from "../syntax/data.ts";
import { plainDocument } from "../syntax/frontmatter.ts";
import { folderGlob } from "../syntax/globs.ts";
import { LIMITS } from "../syntax/limits.ts";
import type { NativeFile } from "./classify.ts";
import { importsOf } from "./imports.ts";
import { holds, type NativeItem } from "./item.ts";
import { readItems } from "./items.ts";
import { placesOf } from "./places.ts";
import type { NativeProject } from "./project.ts";
import { canonicalGlobs, type Reach, reachOf } from "./rule.ts";
import { MANUAL } from "./skill.ts";
import { textOf } from "./tree.ts";

export interface Load extends Reach {
  /** `item.file.path` is the file, and `item.document.body` the text. */
  item: NativeItem;
  /**
   * - `own`: one of the tool's own places. `cross-read`: another tool's, which it loads as well.
   * - `fallback`: read because its own file is absent. `configured`: its settings name the file.
   * - `import`: the file `via` has an `@path` to it.
   */
  why: "own" | "cross-read" | "fallback" | "configured" | "import";
  via?: string;
  /** Set if the tool finds it and does not use it. `by` is the file that it uses in its place. */
  skipped?: { reason: "identical" | "shadowed" | "disabled"; by: string };
}

/** What each tool loads. */
export type Loads = ReadonlyMap<Target, readonly Load[]>;

export function settingsOf(project: NativeProject, target: Target): Fields {
  const [file] = project.at(target.settings?.file);
  return (file && project.document(file)?.data) ?? {};
}

function reachOfItem({ capabilities }: Target, { kind, fields, scope }: NativeItem): Reach {
  if (kind === "rule") return reachOf(fields);
  if (kind === "instructions")
    return scope ? { when: "path", globs: canonicalGlobs([folderGlob(scope)]) } : { when: "start" };
  if (kind === "command" || (kind === "skill" && fields[MANUAL] === true && has(capabilities, `skill.${MANUAL}`)))
    return { when: "manual" };
  return { when: kind === "skill" || kind === "agent" ? "described" : "start" };
}

function crossRead(target: Target, { kind, at }: NativeFile): CrossRead | undefined {
  return target.capabilities.kinds[kind]?.reads?.find(({ path }) => path === at);
}

function configuredNames(project: NativeProject, target: Target): Value[] {
  const keys = target.instructions?.alsoNamedBy ?? [];
  return keys.flatMap((key) => asList(valueAt(settingsOf(project, target), key.split("."))));
}

function whyInstructions(project: NativeProject, target: Target, file: NativeFile): Load["why"] | undefined {
  const facts = target.capabilities.kinds.instructions;
  if (file.scope === "" ? crossRead(target, file) : facts?.nested?.includes(file.at)) return "cross-read";
  if (facts?.firstOf?.includes(file.path)) return "fallback";
  if (configuredNames(project, target).includes(file.at)) return "configured";
  if (!facts?.fallback?.includes(file.at)) return undefined;
  const suppresses = (other: NativeFile): boolean =>
    other.kind === "instructions" &&
    other.targets.includes(target) &&
    !other.misplaced &&
    (other.scope === "" || other.scope === file.scope) &&
    /\S/.test(project.document(other)?.body.replace(/<!--[\s\S]*?-->/g, "") ?? "");
  const ownFiles = placesOf(target).flatMap(({ kind, at }) =>
    kind === "instructions" ? [at, posix.join(file.scope, at)] : [],
  );
  return ownFiles.flatMap((path) => project.at(path)).some(suppresses) ? undefined : "fallback";
}

function whyLoaded(project: NativeProject, target: Target, file: NativeFile): Load["why"] | undefined {
  if (file.misplaced || (file.kind === "skill" && target.skills?.shallow && file.name.includes("/"))) return undefined;
  // Started at the root, a tool takes only text and skills from a package's own tool folder.
  if (file.scope !== "" && !["instructions", "rule", "skill"].includes(file.kind)) return undefined;
  if (file.scope !== "" && file.kind === "skill" && !has(target.capabilities, "skill.scope")) return undefined;
  if (file.targets.includes(target)) return "own";
  const offBy = crossRead(target, file)?.offBy;
  if (offBy && valueAt(settingsOf(project, target), offBy.split(".")) === false) return undefined;
  // Whether it loads a second instruction file is the user's choice, which no file of the project shows.
  if (file.kind === "instructions" && crossRead(target, file)?.partly) return undefined;
  if (file.kind === "instructions") return whyInstructions(project, target, file);
  const read = crossRead(target, file);
  const isHidden = read?.unless && holds(project.document(file)?.data ?? {}, read.unless);
  return read && !isHidden && !(file.kind === "command" && file.name.includes("/")) ? "cross-read" : undefined;
}

/** The order in which the tool prefers copies of one item. */
function rankOf(target: Target, { item: { file }, why }: Load): number {
  const listed = target.capabilities.kinds.skill?.reads?.findIndex(({ path }) => path === file.at) ?? -1;
  const inSubfolder = (file.kind === "skill" || file.kind === "agent") && file.name.includes("/") ? 0.5 : 0;
  if (file.kind === "skill" && listed >= 0) return listed + inSubfolder;
  if (crossRead(target, file)?.wins) return -1;
  return (
    (why === "own" ? 0 : 200) +
    (file.legacy ? 50 : 0) +
    inSubfolder +
    (file.kind === "command" ? 100 : 0) -
    Number(file.kind === "instructions") * 1000
  );
}

/** A tool that finds skills in subfolders calls them by the name that they state, since two folders may have one name. */
export function calledName({ kind, name, file, own }: NativeItem): string {
  const stated = kind === "skill" && file.name.includes("/") ? own.name : undefined;
  return typeof stated === "string" && /^[a-z\d]+(?:-[a-z\d]+)*$/.test(stated) ? stated : name;
}

/** Items with the same key are one to the tool. Texts have none: a tool loads them all. */
export function identityOf(target: Target, item: NativeItem): string | undefined {
  const { kind, scope, own } = item;
  if (kind === "agent" && own.name && target.agents?.requires?.includes("name")) return `agent//${own.name}`;
  if (kind !== "skill" && kind !== "command" && kind !== "agent" && kind !== "mcp") return undefined;
  // Where a command can be a skill, the two share their names.
  const isSkill = kind === "command" && (!target.commands || has(target.capabilities, `skill.${MANUAL}`));
  const name = calledName(item);
  if (!isSkill && kind !== "skill") return `${kind}//${name}`;
  return `skill/${scope ?? ""}/${target.commands?.nested ? name : name.replaceAll(":", "-")}`;
}

function markCopies(project: NativeProject, target: Target, loads: Load[]): void {
  const facts = target.capabilities.kinds;
  const mergesTexts = (scope: string): boolean =>
    scope === ""
      ? !!facts.instructions?.reads?.some(({ copies }) => copies === "one")
      : !!facts.instructions?.nestedCopies;
  const off = asList(valueAt(settingsOf(project, target), (target.mcp?.disabledList ?? "").split(".")));
  const first = new Map<string, string>();
  const paths = new Set(loads.map(({ item }) => item.file.path));
  const rivals = facts.instructions?.firstOf ?? [];
  const chosen = rivals.find((path) => project.tree.has(path));
  for (const load of loads) {
    const { kind, name, file, original, entries, disabled } = load.item;
    const copies = crossRead(target, file)?.copies ?? "one";
    const keys: [NonNullable<Load["skipped"]>["reason"], string | undefined | false][] = [
      [
        "identical",
        entries.length === 0 && kind === file.kind && kind !== "hook" && `file ${project.tree.real(file.path)}`,
      ],
      [
        "identical",
        file.kind === "instructions" &&
          mergesTexts(file.scope) &&
          `${kind} ${name} ${file.scope}\n${original.file.text}`,
      ],
      ["shadowed", copies === "one" && identityOf(target, load.item)],
    ];
    const overriding = file.kind === "instructions" && facts.instructions?.overriddenBy;
    const override = overriding ? posix.join(posix.dirname(file.path), overriding) : file.path;
    if (override !== file.path && paths.has(override)) load.skipped = { reason: "shadowed", by: override };
    if (chosen && chosen !== file.path && rivals.includes(file.path)) load.skipped = { reason: "shadowed", by: chosen };
    if (disabled || (kind === "mcp" && off.includes(name))) {
      load.skipped = { reason: "disabled", by: disabled ? file.path : (target.settings?.file ?? "") };
    }
    for (const [reason, key] of keys) {
      const by = key ? first.get(key) : undefined;
      if (by) load.skipped ??= { reason, by };
    }
    for (const [, key] of load.skipped ? [] : keys) if (key) first.set(key, file.path);
  }
}

function expandsImports({ capabilities }: Target, { item: { file }, why }: Load): boolean {
  if (file.kind === "rule") return why === "own" && has(capabilities, "rule.imports");
  // A tool keeps its private text behind an import precisely because other readers of that file do not follow it.
  const isPrivate = why === "cross-read" && file.targets[0].instructions?.retreat?.imported;
  return file.kind === "instructions" && capabilities.kinds.instructions?.imports !== undefined && !isPrivate;
}

function importedBy(project: NativeProject, target: Target, load: Load, chain: string[]): Load[] {
  const { file, document } = load.item;
  if (load.skipped || chain.length > LIMITS.importDepth || !expandsImports(target, load)) return [];
  return importsOf(project.tree, file.path, document.body).flatMap(({ path }): Load[] => {
    const text = path && !chain.includes(path) && collect([], () => textOf(project.tree, path));
    if (!path || !text) return [];
    chain.push(path);
    const native = project.at(path).find(({ kind, misplaced }) => kind === "instructions" && !misplaced);
    const plain = { kind: "instructions", at: path, path, targets: [target], scope: "", name: posix.basename(path) };
    const items = native
      ? project.items(native, target)
      : readItems(project.tree, plain as NativeFile, target, plainDocument(text));
    return items.flatMap((item) => {
      const imported: Load = { item, when: load.when, globs: load.globs, why: "import", via: file.path };
      return [imported, ...importedBy(project, target, imported, chain)];
    });
  });
}

/** Everything that the tool finds when it is started at the root, with the copies that it skips. */
export function loadsOf(project: NativeProject, target: Target): Load[] {
  const found = project.files.flatMap((file): Load[] => {
    const why = whyLoaded(project, target, file);
    if (!why) return [];
    // Of another tool's file of hooks, a tool takes the hooks and not the permission rules beside them.
    const isTaken = ({ kind }: NativeItem): boolean => why === "own" || file.kind !== "hook" || kind === "hook";
    return project
      .items(file, target)
      .filter(isTaken)
      .map((item) => {
        const { when, globs } = reachOfItem(target, item);
        return { item, why, when, globs, skipped: undefined };
      });
  });
  const loads = [...groupBy(found, (load) => rankOf(target, load))]
    .sort(([a], [b]) => a - b)
    .flatMap(([, same]) => same);
  markCopies(project, target, loads);
  return loads.flatMap((load) => [load, ...importedBy(project, target, load, [load.item.file.path])]);
}

/**
 * The loads that a tool is to keep when copies become one item. Of a named item that is the copy in its own folder,
 * which was written for it, even where a shared folder comes first.
 */
export function versionsOf(target: Target, loads: readonly Load[]): Load[] {
  return [...groupBy(loads, ({ item }) => identityOf(target, item))].flatMap(([identity, same]) => {
    const [first] = same;
    const isOwn = ({ item, why }: Load): boolean =>
      why === "own" && item.file.targets.length === 1 && !item.file.legacy && item.kind === first?.item.kind;
    return identity === undefined || first?.item.kind === "mcp" ? same : (same.find(isOwn) ?? first ?? []);
  });
}

/** Those that are in the model's context at the start and, given a project path, once it works on that file. */
export function loadsFor(loads: readonly Load[], path?: string): Load[] {
  const matches = (glob: string): boolean => picomatch.isMatch(path ?? "", glob, { dot: true });
  return loads.filter(
    ({ when, globs, skipped }) =>
      !skipped && (when === "start" || (when === "path" && path !== undefined && globs?.some(matches))),
  );
}

/** Groups of loads by which one text, or one named item, arrives more than once. */
export function duplicatesOf(target: Target, loads: readonly Load[]): Load[][] {
  const keyOf = ({ item, when, globs }: Load): string | undefined => {
    const text = item.kind === "instructions" || item.kind === "rule" ? item.document.body.trim() : "";
    if (text !== "") return `${when} ${globs}\n${text}`;
    return crossRead(target, item.file)?.copies === "both" ? identityOf(target, item) : undefined;
  };
  const groups = groupBy(loads, (load) => (load.skipped ? undefined : keyOf(load)));
  return [...groups].flatMap(([key, group]) => (key !== undefined && group.length > 1 ? [group] : []));
}
