/** What each tool loads in a project: from which file, when, why, and how much of it. It does not use the emitters. */

import { posix } from "node:path";
import { has } from "../../capabilities/support.ts";
import type { Cap } from "../../capabilities/types.ts";
import { isPointerSkill } from "../emit/marker.ts";
import type { Target } from "../emit/target.ts";
import { asList, groupBy, valueAt } from "../syntax/data.ts";
import { folderGlob, globMatcher } from "../syntax/globs.ts";
import type { NativeFile } from "./classify.ts";
import {
  alsoRunsHooksOf,
  crossRead,
  expandsImports,
  isFoundFromRoot,
  isHiddenFrom,
  keepsBothCopies,
  mergesIdenticalFiles,
  replacementOf,
  settingsOf,
  type WhyRead,
  whyRead,
} from "./discovery.ts";
import { walkImports } from "./imports.ts";
import { holds, type NativeItem } from "./item.ts";
import { MANUAL, readItems } from "./items.ts";
import type { NativeProject } from "./project.ts";
import { canonicalGlobs, type Reach, reachOf } from "./rule.ts";
import { stepsTo } from "./tree.ts";

export interface Load extends Reach {
  /** `item.file.path` is the file, and `item.document.body` the text. */
  item: NativeItem;
  /** `import`: the file `via` has an `@path` to it. */
  why: WhyRead | "import";
  via?: string;
  /** Set if the tool finds it and does not use it. `by` is the file that it uses in its place. */
  skipped?: { reason: "identical" | "shadowed" | "disabled"; by: string };
}

/** What each tool loads. */
export type Loads = ReadonlyMap<Target, readonly Load[]>;

function reachOfItem({ capabilities, skills }: Target, { kind, name, fields, scope, document }: NativeItem): Reach {
  if (kind === "rule") return reachOf(fields);
  if (kind === "instructions")
    return scope ? { when: "path", globs: canonicalGlobs([folderGlob(scope)]) } : { when: "start" };
  // A tool's pointer has this key only to hide it from other tools.
  if (kind === "skill" && skills?.pointer?.[MANUAL] && isPointerSkill(name, document.body))
    return { when: "described" };
  if (kind === "command" || (kind === "skill" && fields[MANUAL] === true && has(capabilities, `skill.${MANUAL}`)))
    return { when: "manual" };
  return { when: kind === "skill" || kind === "agent" ? "described" : "start" };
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

/** The tool takes items with the same key for one item. Instructions and rules have no key, since it loads them all. */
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

function markSkipped(project: NativeProject, target: Target, loads: Load[]): void {
  const off = asList(valueAt(settingsOf(project, target), (target.mcp?.disabledList ?? "").split(".")));
  const first = new Map<string, string>();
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
          mergesIdenticalFiles(target, file.scope) &&
          `${kind} ${name} ${file.scope}\n${original.file.text}`,
      ],
      ["shadowed", copies === "one" && identityOf(target, load.item)],
    ];
    const replacement = replacementOf(project, target, file);
    if (replacement) load.skipped = { reason: "shadowed", by: replacement };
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

/** The files that a load imports, each directly after its importer. */
function importedBy(project: NativeProject, target: Target, { item, when, globs, skipped }: Load): Load[] {
  if (skipped || !expandsImports(target, item.file)) return [];
  const byImporter = groupBy(walkImports(project.tree, target, item.document).files, ({ importer }) => importer);
  const below = (via: string): Load[] =>
    (byImporter.get(via) ?? []).flatMap(({ document }) => {
      const { path } = document.file;
      const native = project.at(path).find(({ kind, misplaced }) => kind === "instructions" && !misplaced);
      const name = posix.basename(path);
      const plain: NativeFile = { kind: "instructions", at: path, path, targets: [target], scope: "", name };
      const items = native ? project.items(native, target) : readItems(project.tree, plain, target, document);
      return [...items.map((imported): Load => ({ item: imported, when, globs, why: "import", via })), ...below(path)];
    });
  return below(item.file.path);
}

/** A tool does not fall back on a file that one of its own files has imported. */
function skipImportedFallbacks({ tree }: NativeProject, loads: readonly Load[]): void {
  if (!loads.some(({ why }) => why === "fallback")) return;
  const seen = new Set<string>();
  for (const load of loads) {
    const { item, why, skipped } = load;
    const key = `${tree.real(item.file.path)} ${item.kind} ${item.name} ${load.when}`;
    if (skipped || (why !== "import" && why !== "fallback")) continue;
    if (seen.has(key)) load.skipped = { reason: "identical", by: item.file.path };
    seen.add(key);
  }
}

/** Whether agf wrote this rule file for one of the tool's surfaces, with frontmatter that makes the tool itself skip it. */
function isForSurface({ surfaces = {} }: Target, { kind, generator, own }: NativeItem): boolean {
  return kind === "rule" && generator === "agf" && Object.values(surfaces).some(({ ownRules }) => holds(own, ownRules));
}

/** Everything that the tool finds when it is started at the root, with the copies that it skips. */
export function loadsOf(project: NativeProject, target: Target): Load[] {
  const found = project.files.flatMap((file): Load[] => {
    const why = isFoundFromRoot(target, file) && whyRead(project, target, file);
    if (!why || isHiddenFrom(target, file, () => project.document(file)?.data ?? {})) return [];
    // Of another tool's file of hooks, a tool takes the hooks and not the permission rules beside them.
    const isTaken = (item: NativeItem): boolean =>
      why === "own" ? !isForSurface(target, item) : file.kind !== "hook" || item.kind === "hook";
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
  markSkipped(project, target, loads);
  const all = loads.flatMap((load) => [load, ...importedBy(project, target, load)]);
  skipImportedFallbacks(project, all);
  return all;
}

/**
 * The hand-written hooks of another tool that this one runs too. They are not in `loadsOf`, because they are not this
 * tool's to keep or lose. The command of a generated hook decides for itself in which tools it acts.
 */
export function foreignHooksOf(project: NativeProject, target: Target): Load[] {
  const events = target.capabilities.kinds.hook?.alsoRuns?.events;
  const runs = ({ kind, generator, fields: { event } }: NativeItem): boolean =>
    kind === "hook" && !generator && (typeof event !== "string" || (events?.includes(event) ?? true));
  return project.files
    .flatMap((file) => (alsoRunsHooksOf(target, file) ? project.items(file).filter(runs) : []))
    .map((item) => ({ item, why: "cross-read", when: "start" }));
}

/**
 * The loads that a tool must keep when copies are merged into one item. For a named item, that is the copy in the tool's
 * own folder, which was written for it, even if the tool prefers a shared folder.
 */
export function versionsOf(target: Target, loads: readonly Load[]): Load[] {
  return [...groupBy(loads, ({ item }) => identityOf(target, item))].flatMap(([identity, same]) => {
    const [first] = same;
    const isOwn = ({ item, why }: Load): boolean =>
      why === "own" && item.file.targets.length === 1 && !item.file.legacy && item.kind === first?.item.kind;
    return identity === undefined || first?.item.kind === "mcp" ? same : (same.find(isOwn) ?? first ?? []);
  });
}

/** The loads that are in the model's context at the start, and those that are added when it works on `path`. */
export function loadsFor(loads: readonly Load[], path?: string): Load[] {
  return loads.filter(
    ({ when, globs, skipped }) =>
      !skipped && (when === "start" || (when === "path" && path !== undefined && globMatcher(globs ?? [])(path))),
  );
}

/** Groups of loads by which one text, or one named item, arrives more than once. */
export function duplicatesOf(target: Target, loads: readonly Load[]): Load[][] {
  const keyOf = ({ item, when, globs }: Load): string | undefined => {
    const text = item.kind === "instructions" || item.kind === "rule" ? item.document.body.trim() : "";
    if (text !== "") return `${when} ${globs}\n${text}`;
    return keepsBothCopies(target, item.file) ? identityOf(target, item) : undefined;
  };
  const groups = groupBy(loads, (load) => (load.skipped ? undefined : keyOf(load)));
  return [...groups].flatMap(([key, group]) => (key !== undefined && group.length > 1 ? [group] : []));
}

/** The cap on a tool's instruction or rule files, as the project's settings leave it. */
export function capOf(project: NativeProject, target: Target, kind: string): Cap | undefined {
  const cap = kind === "instructions" || kind === "rule" ? target.capabilities.kinds[kind]?.caps?.file : undefined;
  const raised = cap?.raisedBy && settingsOf(project, target)[cap.raisedBy];
  return cap && typeof raised === "number" ? { ...cap, limit: raised } : cap;
}

export function sizeUnder({ unit }: Cap, text: string): number {
  return unit === "bytes" ? Buffer.byteLength(text) : text.length;
}

/** The paths that count towards one cap: this one and, for a nested instruction file, those in the folders above it. */
export function filesSharingCap({ capabilities }: Target, path: string): string[] {
  const [, ...folders] = stepsTo(path);
  const name = posix.basename(path);
  const { nested, caps } = capabilities.kinds.instructions ?? {};
  return nested?.includes(name) && !caps?.file?.perFile
    ? [...folders, ""].map((folder) => posix.join(folder, name))
    : [path];
}

/** An instruction or rule file that a tool loads. */
export interface LoadedText {
  load: Load;
  text: string;
  /** Set if the tool stops before the end. */
  cut?: {
    cap: Cap;
    /** How much of `text` it takes. */
    at: number;
    /** The files that count towards the cap, from this one up to the root's, and by how much they pass it. */
    chain: string[];
    excess: number;
  };
}

export function loadedTexts(project: NativeProject, target: Target, loads: readonly Load[]): LoadedText[] {
  const texts = loads.filter(({ item: { file }, skipped }) => !skipped && ["instructions", "rule"].includes(file.kind));
  // An instruction file may hold several rules, and its own item is the first.
  const files = new Map(texts.toReversed().map((load) => [load.item.file.path, load]));
  return [...files].map(([path, load]) => {
    const { file, original } = load.item;
    const { text } = original.file;
    const cap = capOf(project, target, file.kind);
    if (!cap) return { load, text };
    const chain = filesSharingCap(target, path);
    const sizeOf = (own = ""): number => sizeUnder(cap, own);
    const excess = chain.reduce((sum, step) => sum + sizeOf(files.get(step)?.item.original.file.text), -cap.limit);
    if (excess <= 0) return { load, text };
    const room = Math.max(sizeOf(text) - excess, 0);
    const at = cap.unit === "bytes" ? Buffer.from(text).toString("utf8", 0, room).length : room;
    return { load, text, cut: { cap, at, chain, excess } };
  });
}
