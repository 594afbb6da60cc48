/** The steps that turn native items into specs: merge the copies, then write the specs in memory. */
import { GUIDE_FOLDER } from "../emit/marker.ts";
import { assetsFor } from "../emit/prompts/skill-folders.ts";
import type { Target } from "../emit/target.ts";
import { allSpecs } from "../ir/source.ts";
import type { NativeItem } from "../read/item.ts";
import { Lines } from "../read/lines.ts";
import type { Load } from "../read/loads.ts";
import { sameContent } from "../read/merge/assets.ts";
import { mergeItems } from "../read/merge/index.ts";
import { hasDescriptionOf, isOwnLayer, keyOf, keyOfSpec, type Merged } from "../read/merge/merged.ts";
import { reachOf } from "../read/rule.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { commentsOfItem, commentsToCarry } from "./comments.ts";
import type { ItemToLeave, LeftAlone, Reason } from "./left-alone.ts";
import type { AdoptionInput, FileNote, NewSource } from "./round.ts";
import { SourceWriter } from "./writer.ts";

/** Whether a spec has everything that this copy has. */
function hasAllOf(spec: Merged, item: NativeItem): boolean {
  const assets = assetsFor(spec.assets, item.target.id);
  const used = spec.from.filter((other) => !spec.unused?.includes(other));
  const isSameServer = (other: NativeItem): boolean =>
    other !== item && JSON.stringify(other.fields) === JSON.stringify(item.fields);
  return (
    (item.kind !== "mcp" || spec.from.some(isSameServer)) &&
    new Lines([spec.body]).missing(item.document.body).length === 0 &&
    hasDescriptionOf(item, used) &&
    item.assets.every((own) => assets.some((asset) => asset.path === own.path && sameContent(asset, own)))
  );
}

/** The copies that no tool uses, and that have content which their spec lacks. */
function unusedCopies({ items, loads }: AdoptionInput, left: LeftAlone, merged: readonly Merged[]): ItemToLeave[] {
  // If one text was split into two specs, its copies are compared with the first.
  const specOf = new Map(merged.toReversed().flatMap((spec) => spec.from.map((item) => [item, spec] as const)));
  const byFile = groupBy(items, ({ file }) => file.path);
  let loadOf: Map<NativeItem, [Target, Load]> | undefined;
  const unused: ItemToLeave[] = [];
  for (const item of items.filter((candidate) => !left.has(candidate))) {
    const spec = specOf.get(item);
    if (spec && (!spec.unused?.includes(item) || spec.differences?.settled || hasAllOf(spec, item))) continue;
    loadOf ??= new Map([...loads].reverse().flatMap(([tool, own]) => own.map((load) => [load.item, [tool, load]])));
    const [tool = item.target, found] = loadOf.get(item) ?? [];
    // In a file that several tools share, an item that one tool has disabled may be in use by another.
    const isUsed = (other: NativeItem): boolean => specOf.has(other) && !specOf.get(other)?.unused?.includes(other);
    if (byFile.get(item.file.path)?.some((other) => other !== item && other.name === item.name && isUsed(other)))
      continue;
    const reason: Reason =
      found?.skipped?.reason === "disabled"
        ? { code: "disabled" }
        : { code: found ? "hidden-by-same-name" : "not-loaded", tool };
    const sharesPlace = spec?.from.some((other) => other !== item && other.file.at === item.file.at);
    unused.push({ item, reason, remembered: sharesPlace || undefined });
  }
  return unused;
}

interface MergeResult {
  merged: Merged[];
  notes: FileNote[];
  /** What was left alone before, and the copies that no spec can hold. */
  left: LeftAlone;
}

/** Merges the items that are not left alone. If a copy cannot be merged, it starts again without that copy. */
export function mergeNativeItems(input: AdoptionInput, left: LeftAlone): MergeResult {
  const { project, baseBuild } = input;
  if (input.items.length === 0) return { merged: [], notes: [], left };
  // No tool loads a guide by itself, so it counts as the rule of the tool whose index names it.
  const guidesOf = (tool: Target): Load[] =>
    input.items.flatMap((item) =>
      item.file.at === GUIDE_FOLDER && item.target === tool
        ? { item, why: "own" as const, ...reachOf(item.fields) }
        : [],
    );
  const loads = new Map([...input.loads].map(([tool, own]) => [tool, [...own, ...guidesOf(tool)]]));
  const items = input.items.filter((item) => !left.has(item));
  const taken = [...items, ...input.redundant.filter((item) => !left.has(item))];
  const takenByPath = new Map(taken.toReversed().map((item) => [item.file.path, item]));
  const generatedAt = (path: string): NativeItem | undefined =>
    project
      .at(path)
      .flatMap((file) => project.items(file))
      .find(input.generated.has);
  const notes: FileNote[] = [];
  const conflicts: ItemToLeave[] = [];
  const merged = mergeItems({
    ...input.options,
    loads,
    items,
    tree: project.tree,
    drafts: baseBuild?.drafts,
    stays: (item) => left.has(item),
    takenAt: (path) => takenByPath.get(path) ?? takenByPath.get(project.tree.real(path)) ?? generatedAt(path),
    note: ({ file }, text) => notes.push({ path: file.path, text }),
    onConflict: (item, conflict) => conflicts.push({ item, reason: { code: "merge-conflict", conflict } }),
  });
  const toLeave = conflicts.length > 0 ? conflicts : unusedCopies(input, left, merged);
  return toLeave.length > 0 ? mergeNativeItems(input, left.with(toLeave)) : { merged, notes, left };
}

/** A redundant copy is not merged, but it may have comments that the spec lacks. */
function keepCommentsOfCopies({ baseBuild, redundant }: AdoptionInput, left: LeftAlone, writer: SourceWriter): void {
  const specs = new Map(
    (baseBuild ? allSpecs(baseBuild.source) : []).filter(isOwnLayer).map((spec) => [keyOfSpec(spec), spec]),
  );
  for (const item of redundant.filter((copy) => copy.file.kind !== "instructions" && !left.has(copy))) {
    const spec =
      specs.get(keyOf(item)) ?? specs.get(keyOf({ ...item, kind: item.kind === "skill" ? "command" : item.kind }));
    if (spec) writer.addComments(spec.origin.file, commentsToCarry([commentsOfItem(item)]));
  }
}

/** Adds the merged specs to the source, in memory. */
export function writeSpecs(input: AdoptionInput, left: LeftAlone, merged: readonly Merged[]): NewSource {
  const { location, baseBuild, targets } = input;
  const { prefer, shareHooks } = input.options;
  const writer = new SourceWriter(location, baseBuild?.source.config, input.baseWrites);
  const specs = new Map<string, Merged>();
  const scripts: string[] = [];
  const isEmptyText = ({ kind, body, data }: Merged): boolean =>
    body.trim() === "" && (kind === "instructions" || (kind === "rule" && !!data.scope));
  for (const spec of merged.filter((one) => !isEmptyText(one))) {
    const [model] = spec.from;
    const forAll = spec.from.some(({ target }) => target === prefer) || targets.every((tool) => tool === model?.target);
    // An instruction file has no frontmatter, so its comments are in the body already.
    const comments = commentsToCarry(spec.from.filter(({ file }) => file.kind !== "instructions").map(commentsOfItem));
    const path = spec.base
      ? writer.extend({ ...spec, comments }, spec.base, forAll)
      : writer.add({ ...spec, comments, model: model?.original });
    if (path) specs.set(path, spec);
    if (spec.kind === "hook") scripts.push(...writer.addScripts(spec, shareHooks || spec.from.length > 1));
  }
  keepCommentsOfCopies(input, left, writer);
  writer.unignore();
  return { writer, specs, scripts: unique(scripts) };
}

/** Writes the targets, and any paths that become unmanaged, into the config. */
export function writeConfig(
  { location, baseBuild, targets, formerTargets }: AdoptionInput,
  writer: SourceWriter,
  unmanaged: readonly string[] = [],
): void {
  const ids = targets.map(({ id }) => id);
  const origin = location.hasSource ? baseBuild?.source.configOrigin : undefined;
  writer.configure(origin, ids.join() === formerTargets?.join() ? undefined : ids, unmanaged);
}
