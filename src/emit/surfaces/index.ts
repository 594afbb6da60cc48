/** Plans what the surfaces of the enabled tools need. It only adds to the tools' outputs, so it never changes what a CLI gets. */
import type { Contributor, Output } from "../../ir/output.ts";
import { groupBy } from "../../syntax/data.ts";
import type { Emission } from "../emission.ts";
import { placeFolderRules } from "./folder-rules.ts";
import { reportLosses } from "./losses.ts";
import type { ProjectView, SurfacePlan } from "./plan.ts";
import { placeServers } from "./servers.ts";
import { stopExtraReads } from "./switches.ts";

function keyOf({ kind, name }: Pick<Contributor, "kind" | "name">): string {
  return `${kind} ${name}`;
}

function outputsByItem(planned: readonly Output[]): SurfacePlan["outputsOf"] {
  const pairs = planned.flatMap((output) => output.from.map((item) => ({ item, output })));
  const byItem = groupBy(pairs, ({ item }) => keyOf(item));
  return (item) => byItem.get(keyOf(item))?.map(({ output }) => output) ?? [];
}

/** `planned` are the outputs of `emit`. The new ones, and their gaps, are added to `emission`. */
export function emitSurfaces(emission: Emission, planned: readonly Output[], project: ProjectView): void {
  for (const target of emission.targets) {
    const wanted = emission.source.config.outputs?.[target.id]?.surfaces;
    for (const surface of target.capabilities.surfaces ?? []) {
      const layout = target.surfaces?.[surface.id];
      if (!layout || wanted?.includes(surface.id) === false) continue;
      const plan = { emission, target, surface, layout, project, planned, outputsOf: outputsByItem(planned) };
      stopExtraReads(plan);
      placeFolderRules(plan);
      placeServers(plan);
      reportLosses(plan);
    }
  }
}
