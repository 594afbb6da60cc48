/** Plans what the surfaces of the enabled tools need. It only adds to the tools' outputs, so it never changes what a CLI gets. */
import type { Contributor, Output } from "../../ir/output.ts";
import { groupBy } from "../../syntax/data.ts";
import type { Emission } from "../emission.ts";
import { placeFolderRules } from "./folder-rules.ts";
import { reportLosses } from "./losses.ts";
import type { ProjectView, SurfacePlan } from "./plan.ts";
import { placeServers } from "./servers.ts";
import { stopExtraReads } from "./switches.ts";

/** A surface asks about few kinds of item, so each kind is indexed when it is first asked for. */
function outputsByItem(planned: readonly Output[]): SurfacePlan["outputsOf"] {
  const byKind = new Map<string, Map<string, { output: Output }[]>>();
  const indexOf = (kind: string): Map<string, { output: Output }[]> => {
    const isOfKind = (item: Contributor): boolean => item.kind === kind;
    const pairs = planned
      .filter(({ from }) => from.some(isOfKind))
      .flatMap((output) => output.from.filter(isOfKind).map(({ name }) => ({ name, output })));
    return groupBy(pairs, ({ name }) => name);
  };
  return ({ kind, name }) => {
    const byName = byKind.get(kind) ?? indexOf(kind);
    byKind.set(kind, byName);
    return byName.get(name)?.map(({ output }) => output) ?? [];
  };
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
