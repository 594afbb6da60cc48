/** Where an adoption runs: in a project (here), or in the home folder (`home.ts`). */
import { couldProduce, TARGETS } from "../../targets/index.ts";
import type { Target } from "../emit/target.ts";
import { CONFIG_FILE, SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Plan, PlanOptions } from "../plan/plan.ts";
import type { Build, BuildOptions } from "../project/build.ts";
import { buildAt } from "../project/build.ts";
import { planBuild } from "../project/compile.ts";
import type { Tree } from "../read/tree.ts";
import { openTree } from "../read/tree.ts";
import { findRoot } from "../source/root.ts";
import type { Changeset } from "../store/changeset.ts";
import type { Place } from "../store/place.ts";
import { projectPlace } from "../store/place.ts";
import type { Document } from "../syntax/document.ts";

export interface Workspace {
  /** Every tool, with its paths from the tree's root. */
  targets: readonly Target[];
  tree: Tree;
  hasSource: boolean;
  /** These two paths are relative to the tree's root. */
  sourceFolder: string;
  configFile: string;
  place: Place;
  /** The shared source, with the `pending` files in place of the disk's. */
  build(options: Pick<BuildOptions, "pending" | "markers">): Promise<Build>;
  plan(disk: Changeset, build: Build, options: Partial<PlanOptions>): Promise<Plan>;
}

export function projectWorkspace(root: string): Workspace {
  const parsed = new Map<string, Document>();
  return {
    targets: TARGETS,
    tree: openTree(root),
    hasSource: findRoot(root) === root,
    sourceFolder: SOURCE_FOLDER,
    configFile: CONFIG_FILE,
    place: projectPlace(root),
    build: (options) => buildAt(root, { ...options, parsed, personal: false }),
    // A claimed file may be in a legacy place, which no target writes to.
    plan: (disk, build, options) =>
      planBuild(disk, build, {
        ...options,
        couldProduce: (path) => couldProduce(path) || !!options.claims?.some((claim) => claim.path === path),
      }),
  };
}
