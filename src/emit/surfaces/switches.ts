/** Writes the settings that keep a surface from loading the files that are meant for another tool. */
import type { ExtraRead } from "../../../capabilities/types.ts";
import type { Contributor, Output } from "../../ir/output.ts";
import { allSpecs, goesTo, type Item } from "../../ir/source.ts";
import { isFields, unique, valueAt } from "../../syntax/data.ts";
import { addEntries } from "../config/entries.ts";
import { addSurfaceGap, isAt, type SurfacePlan } from "./plan.ts";

/** Sets a key of the surface's settings. If it cannot, this returns the reason, and a value of the user's stays. */
export function setSwitch(
  { emission, target, layout: { settings }, project }: SurfacePlan,
  items: readonly Item[],
  at: string[],
  value: boolean,
): { reason: string; help: string } | undefined {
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

/** Whether the tool gets a source file's item through a copy outside `place`. */
function hasCopy({ target, planned }: SurfacePlan, place: string): (path: string) => boolean {
  const copies = planned.filter(({ type, path, targets }) => {
    return type !== "entry" && targets.includes(target.id) && !isAt(path, place);
  });
  const sources = new Set(copies.flatMap(({ from }) => from.map(({ path }) => path)));
  return (path) => sources.has(path);
}

function itemsOf({ emission: { source } }: SurfacePlan, from: readonly Contributor[]): Item[] {
  const wanted = new Set(from.map(({ kind, name }) => `${kind} ${name}`));
  return [...source.instructions, ...allSpecs(source)].filter(({ kind, name }) => wanted.has(`${kind} ${name}`));
}

function reportExtraRead(plan: SurfacePlan, place: string, items: Item[], why: { reason: string; help: string }): void {
  const { source } = plan.emission;
  const excluded = new Set<Item>(allSpecs(source).filter((spec) => !goesTo(spec, plan.target.id)));
  for (const item of items) {
    const isLeak = excluded.has(item) || item.kind === "instructions";
    const outcome = isLeak ? "what is meant for other tools" : "a second copy";
    const loss = `it also reads \`${place}\` and gets ${outcome}, because ${why.reason}`;
    addSurfaceGap(plan, item, { code: isLeak ? "AGF208" : "AGF207", loss, help: why.help });
  }
}

/** A folder is turned off as a whole, so each file that only a person put there is turned on again by its name. */
function hideFolder(plan: SurfacePlan, { path: folder, offBy }: ExtraRead, generated: readonly Output[]): void {
  const items = itemsOf(
    plan,
    generated.flatMap(({ from }) => from),
  );
  const why = setSwitch(plan, items, [offBy, folder], false);
  if (why) {
    reportExtraRead(plan, folder, items, why);
    return;
  }
  const isCopied = hasCopy(plan, folder);
  for (const path of plan.project.handWrittenIn(folder)) {
    if (path.endsWith(".md") && !isCopied(path)) setSwitch(plan, items.slice(0, 1), [offBy, path], true);
  }
}

function hideFile(plan: SurfacePlan, { path, offBy, alsoStops }: ExtraRead, generated: readonly Output[]): void {
  const { instructions } = plan.emission.source;
  const copied = instructions.filter(({ origin }) => origin.file.path === path && hasCopy(plan, path)(path));
  const from = generated.flatMap((output) => output.from);
  const items = unique([...copied, ...itemsOf(plan, from)]);
  if (items.length === 0) return;
  const isNeeded = instructions.some(
    ({ origin: { file } }) => file.path === alsoStops && !hasCopy(plan, path)(file.path),
  );
  const why = isNeeded
    ? { reason: `the setting that stops that would stop \`${alsoStops}\` too`, help: "Keep one of the two files." }
    : setSwitch(plan, items, [offBy], false);
  if (why) reportExtraRead(plan, path, items, why);
}

export function stopExtraReads(plan: SurfacePlan): void {
  for (const read of plan.surface.extraReads) {
    const generated = plan.planned.filter(({ path }) => isAt(path, read.path));
    if (read.kind === "instructions") hideFile(plan, read, generated);
    else if (generated.length > 0) hideFolder(plan, read, generated);
  }
}
