import { proveMerges as prove } from "../driver/merge-proof.ts";
import type { Plan } from "../plan/plan.ts";
import type { MergeProof, SourcePaths } from "../plan/request.ts";
import type { Changeset } from "../store/changeset.ts";
import { buildAt } from "./build.ts";

export function proveMerges(disk: Changeset, plan: Plan, sources: SourcePaths): Promise<Map<string, MergeProof>> {
  return prove(disk, plan, sources, (pending) => buildAt(disk.place.root, { pending, personal: false }));
}
