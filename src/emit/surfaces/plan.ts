/** What the planners of one surface share. A surface is a second client of a tool, such as its editor beside its CLI. */
import type { Surface } from "../../../capabilities/types.ts";
import type { Contributor, Gap, Output } from "../../ir/output.ts";
import { hasInPlace, type Item } from "../../ir/source.ts";
import { type Fields, lookUp } from "../../syntax/data.ts";
import { addGap, type Emission } from "../emission.ts";
import type { SurfaceLayout, Target } from "../target.ts";

/** What a surface's plan must know of the project, beyond its source. */
export interface ProjectView {
  /** The team's files below a folder that agf did not write. */
  handWrittenIn(folder: string): string[];
  /** The values in a JSON file, if it exists and parses. */
  dataOf(path: string): Fields | undefined;
  whyBlocked(path: string): Obstacle | undefined;
}

export interface SurfacePlan {
  /** Collects what is added for the surface. */
  emission: Emission;
  target: Target;
  surface: Surface;
  layout: SurfaceLayout;
  project: ProjectView;
  /** The outputs that are planned for the tools themselves. */
  planned: readonly Output[];
  /** The part of `planned` that comes from an item. */
  outputsOf(item: Item | Contributor): readonly Output[];
}

export function isAt(path: string, place: string): boolean {
  return path === place || path.startsWith(`${place}/`);
}

/** Whether the tool has a hand-written item only from files that the surface skips. */
export function missesInPlace({ target, surface }: SurfacePlan, item: Item): boolean {
  const { copies = [] } = item.inPlace ?? {};
  const isSkipped = (path: string): boolean => surface.skips.some((place) => isAt(path, place));
  return (
    hasInPlace(item, target.id) &&
    copies.some(isSkipped) &&
    !copies.some((path) => !isSkipped(path) && isRead(target, path))
  );
}

/** Whether a path is in the tool's own folder, or in another that it reads skills or instructions from. */
export function isRead({ home, capabilities: { kinds } }: Target, path: string): boolean {
  const others = [...(kinds.skill?.reads ?? []), ...(kinds.instructions?.reads ?? [])];
  return (home !== undefined && isAt(path, home)) || others.some((read) => isAt(path, read.path));
}

/** Whether agf may write a copy of a hand-written item for this tool. */
export function mayCopy({ target }: SurfacePlan, { inPlace }: Item): boolean {
  return !inPlace?.isNeverCopied && (inPlace?.only?.includes(target.id) ?? true);
}

/** Why agf does not write a file or an entry, and what the user can do about it. */
export interface Obstacle {
  reason: string;
  help: string;
}

export const NOT_COPIED: Obstacle = {
  reason: "agf does not copy this spec to any tool",
  help: "Replace each secret in it by a variable, and check the `targets` of its place.",
};

/** A loss in the registry calls the client "it". This puts in the surface's name. */
export function onSurface({ name }: Surface, loss: string): string {
  return loss.startsWith("it ") ? name + loss.slice("it".length) : `in ${name}, ${loss}`;
}

/** Records that an item uses a feature. That is a gap if the registry says that the surface falls short there. */
export function usesOnSurface(plan: SurfacePlan, item: Item, feature: string, field: string[] = []): void {
  const claim = lookUp(plan.surface.claims, feature);
  if (claim?.level !== "degraded") return;
  const gap = { code: "AGF202", feature, field, loss: onSurface(plan.surface, claim.loss) } as const;
  addGap(plan.emission, plan.target, item, { ...gap, help: claim.help ?? "" });
}

/** Records a gap that comes from the project's layout, and not from a claim. */
export function addSurfaceGap(
  plan: SurfacePlan,
  item: Item,
  gap: Pick<Gap, "code" | "loss" | "help">,
  trait = plan.surface.id,
): void {
  const { emission, target, surface } = plan;
  const feature = `${item.kind}.${trait}`;
  addGap(emission, target, item, { ...gap, feature, field: [], loss: onSurface(surface, gap.loss) });
}
