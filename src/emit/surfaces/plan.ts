/** What the planners of one surface share. A surface is a second client of a tool, such as its editor beside its CLI. */
import type { Surface } from "../../../capabilities/types.ts";
import type { Contributor, Gap, Output } from "../../ir/output.ts";
import type { Item } from "../../ir/source.ts";
import { type Fields, lookUp } from "../../syntax/data.ts";
import { addGap, type Emission } from "../emission.ts";
import type { SurfaceLayout, Target } from "../target.ts";

/** What a surface's plan must know of the project, beyond its source. */
export interface ProjectView {
  /** The team's files below a folder that agf did not write. */
  handWrittenIn(folder: string): string[];
  /** The values in a JSON file, if it exists and parses. */
  dataOf(path: string): Fields | undefined;
  /** Why agf must not write a file, if there is a reason, and what the user can do about it. */
  whyBlocked(path: string): { reason: string; help: string } | undefined;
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
export function addSurfaceGap(plan: SurfacePlan, item: Item, gap: Pick<Gap, "code" | "loss" | "help">): void {
  const { emission, target, surface } = plan;
  const feature = `${item.kind}.${surface.id}`;
  addGap(emission, target, item, { ...gap, feature, field: [], loss: onSurface(surface, gap.loss) });
}
