/** Writes the settings that keep a surface from loading the files that are meant for another tool. */
import type { ExtraRead } from "../../../capabilities/types.ts";
import type { Contributor } from "../../ir/output.ts";
import { allSpecs, goesTo, hasInPlace, type Item } from "../../ir/source.ts";
import { isFields, valueAt } from "../../syntax/data.ts";
import { addEntries } from "../config/entries.ts";
import { addSurfaceGap, isAt, type Obstacle, type SurfacePlan } from "./plan.ts";

/** Sets a key of the surface's settings. If it cannot, this returns the reason, and a value of the user's stays. */
export function setSwitch(
  { emission, target, layout: { settings }, project }: SurfacePlan,
  items: readonly Item[],
  at: string[],
  value: boolean,
): Obstacle | undefined {
  const blocked = project.whyBlocked(settings.file);
  if (blocked) return blocked;
  const data = project.dataOf(settings.file);
  const parent = valueAt(data, at.slice(0, -1)) ?? {};
  if (!isFields(parent) || (valueAt(data, at) ?? value) !== value) {
    const reason = `\`${settings.file}\` has your own value for \`${at[0]}\``;
    return { reason, help: "Remove that value, and agf sets the one that is needed." };
  }
  addEntries(emission, target, settings, items, [{ at, mode: "key", value }]);
  return undefined;
}

function itemsOf({ emission: { source } }: SurfacePlan, from: readonly Contributor[]): Item[] {
  const wanted = new Set(from.map(({ kind, name }) => `${kind} ${name}`));
  return [...source.instructions, ...allSpecs(source)].filter(({ kind, name }) => wanted.has(`${kind} ${name}`));
}

function reportExtraRead(plan: SurfacePlan, place: string, items: Item[], why: Obstacle): void {
  const { source } = plan.emission;
  const excluded = new Set<Item>(allSpecs(source).filter((spec) => !goesTo(spec, plan.target.id)));
  for (const item of items) {
    const isLeak = excluded.has(item) || item.kind === "instructions";
    const outcome = isLeak ? "what is meant for other tools" : "a second copy";
    const loss = `it also reads \`${place}\` and gets ${outcome}, because ${why.reason}`;
    addSurfaceGap(plan, item, { code: isLeak ? "AGF208" : "AGF207", loss, help: why.help });
  }
}

/** A folder is turned off as a whole, so each hand-written file that the surface still needs is turned on by its name. */
function hideFolder(plan: SurfacePlan, { path: folder, offBy }: ExtraRead, written: Item[]): void {
  // For hand-written instructions, agf writes only one line that imports them. The surface may load that line.
  const items = written.filter(({ kind, inPlace }) => kind !== "instructions" || !inPlace);
  if (items.length === 0) return;
  const why = setSwitch(plan, items, [offBy, folder], false);
  if (why) {
    reportExtraRead(plan, folder, items, why);
    return;
  }
  const sources = allSpecs(plan.emission.source).filter(({ inPlace }) => inPlace);
  const unneeded = new Set(sources.flatMap((spec) => (hasInPlace(spec, plan.target.id) ? [] : spec.origin.file.path)));
  for (const path of plan.project.handWrittenIn(folder)) {
    if (path.endsWith(".md") && !unneeded.has(path)) setSwitch(plan, items.slice(0, 1), [offBy, path], true);
  }
}

function hideFile(plan: SurfacePlan, { path, offBy, alsoStops }: ExtraRead, written: Item[]): void {
  const { emission, target, planned } = plan;
  const { instructions } = emission.source;
  // The surface loads two files with the same bytes as one.
  const isCopiedWithChanges = (item: Item): boolean =>
    item.origin.file.path === path &&
    !hasInPlace(item, target.id) &&
    plan.outputsOf(item).some(({ targets }) => targets.includes(target.id)) &&
    !planned.some((output) => output.type === "file" && output.content === item.origin.file.text);
  const items = [...written, ...instructions.filter(isCopiedWithChanges)];
  if (items.length === 0) return;
  const isNeeded = instructions.some((item) => item.origin.file.path === alsoStops && hasInPlace(item, target.id));
  const why = isNeeded
    ? {
        reason: `the setting that prevents this would also turn off \`${alsoStops}\``,
        help: "Keep one of the two files.",
      }
    : setSwitch(plan, items, [offBy], false);
  if (why) reportExtraRead(plan, path, items, why);
}

export function stopExtraReads(plan: SurfacePlan): void {
  for (const read of plan.surface.extraReads) {
    const from = plan.planned.flatMap((output) => (isAt(output.path, read.path) ? output.from : []));
    const hide = read.kind === "instructions" ? hideFile : hideFolder;
    hide(plan, read, from.length > 0 ? itemsOf(plan, from) : []);
  }
}
