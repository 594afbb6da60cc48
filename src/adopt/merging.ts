/** Merges what is not left alone, and leaves what no spec can stand for. */
import { GUIDE_FOLDER } from "../emit/marker.ts";
import { assetsFor } from "../emit/prompts/skill-files.ts";
import type { Target } from "../emit/target.ts";
import type { Asset } from "../ir/source.ts";
import type { NativeItem } from "../read/item.ts";
import { Lines } from "../read/lines.ts";
import type { Load } from "../read/loads.ts";
import { sameContent } from "../read/merge/assets.ts";
import { mergeItems } from "../read/merge/index.ts";
import type { Merged } from "../read/merge/merged.ts";
import { hasDescriptionOf } from "../read/merge/merged.ts";
import { reachOf } from "../read/rule.ts";
import { groupBy } from "../syntax/data.ts";
import type { Attempt, Ground } from "./ground.ts";

/** A copy that no tool uses may go only if the spec has all of its text. */
function leaveUnused({ items, loads, leaving }: Ground, merged: readonly Merged[]): void {
  // Of two specs that were made of one text, the first speaks for its copies.
  const specOf = new Map(merged.toReversed().flatMap((spec) => spec.from.map((item) => [item, spec] as const)));
  const byFile = groupBy(items, ({ file }) => file.path);
  let loadOf: Map<NativeItem, [Target, Load]> | undefined;
  for (const item of items.filter((candidate) => !leaving.has(candidate))) {
    const spec = specOf.get(item);
    if (spec && (!spec.unused?.includes(item) || spec.differences?.settled)) continue;
    const has = (own: Asset): boolean =>
      assetsFor(spec?.assets ?? [], item.target.id).some((asset) => asset.path === own.path && sameContent(asset, own));
    const isSameServer =
      item.kind !== "mcp" ||
      spec?.from.some((other) => other !== item && JSON.stringify(other.fields) === JSON.stringify(item.fields));
    if (
      spec &&
      isSameServer &&
      new Lines([spec.body]).missing(item.document.body).length === 0 &&
      hasDescriptionOf(
        item,
        spec.from.filter((other) => !spec.unused?.includes(other)),
      ) &&
      item.assets.every(has)
    )
      continue;
    loadOf ??= new Map([...loads].reverse().flatMap(([tool, own]) => own.map((load) => [load.item, [tool, load]])));
    const [tool = item.target, found] = loadOf.get(item) ?? [];
    const { name } = tool.capabilities;
    // In a file that several tools share, what one has switched off is still another's.
    const isUsed = (other: NativeItem): boolean => specOf.has(other) && !specOf.get(other)?.unused?.includes(other);
    if (byFile.get(item.file.path)?.some((other) => other !== item && other.name === item.name && isUsed(other)))
      continue;
    const reason = !found
      ? `${name} does not load it from there`
      : found.skipped?.reason === "disabled"
        ? "it is switched off"
        : `${name} has another of this name, and this one differs`;
    const hasTwin = spec?.from.some((other) => other !== item && other.file.at === item.file.at);
    leaving.add(item, { reason, remembered: hasTwin || undefined });
  }
}

export function merge(ground: Ground): { merged: Merged[]; notes: Attempt["notes"] } {
  const { leaving, project, start } = ground;
  if (ground.items.length === 0) return { merged: [], notes: [] };
  // No tool loads a guide by itself, so it counts as the rule of the tool whose index names it.
  const guidesOf = (tool: Target): Load[] =>
    ground.items.flatMap((item) =>
      item.file.at === GUIDE_FOLDER && item.target === tool
        ? { item, why: "own" as const, ...reachOf(item.fields) }
        : [],
    );
  const loads = new Map([...ground.loads].map(([tool, own]) => [tool, [...own, ...guidesOf(tool)]]));
  for (;;) {
    const leftBefore = leaving.size;
    const items = ground.items.filter((item) => !leaving.has(item));
    const going = new Map(
      [...items, ...ground.redundant]
        .filter((item) => !leaving.has(item))
        .toReversed()
        .map((item) => [item.file.path, item]),
    );
    const generated = (path: string): NativeItem | undefined =>
      project
        .at(path)
        .flatMap((file) => project.items(file))
        .find(ground.generated.has);
    const notes: Attempt["notes"] = [];
    const merged = mergeItems({
      ...ground.wishes,
      loads,
      items,
      tree: project.tree,
      drafts: start?.drafts,
      stays: (item) => leaving.has(item),
      takenAt: (path) => going.get(path) ?? going.get(project.tree.real(path)) ?? generated(path),
      note: ({ file }, text) => notes.push({ path: file.path, text }),
      refuse: (item, reason) => leaving.add(item, { reason }),
    });
    if (leaving.size === leftBefore) leaveUnused(ground, merged);
    if (leaving.size === leftBefore) return { merged, notes };
  }
}
