/** Where an adoption runs: in a project (here), or in the home folder (`home.ts`). */
import { couldProduce, TARGETS } from "../../targets/index.ts";
import { buildMode, planBuild } from "../driver/index.ts";
import type { Build, BuildOptions, RequestParts } from "../driver/mode.ts";
import type { Target } from "../emit/target.ts";
import { CONFIG_FILE, SOURCE_FOLDER } from "../ir/kinds.ts";
import { forTeam, hasLocalLayer, projectMode } from "../modes/project.ts";
import type { Plan } from "../plan/plan.ts";
import { openTree, type Tree } from "../read/tree.ts";
import { findRoot } from "../source/root.ts";
import type { Changeset } from "../store/changeset.ts";
import type { Destination } from "../store/destination.ts";
import { projectDestination } from "../store/destination.ts";
import type { Document } from "../syntax/document.ts";

export interface AdoptionLocation {
  /** Every tool, with its paths from the tree's root. */
  targets: readonly Target[];
  tree: Tree;
  hasSource: boolean;
  /** Whether a tool's own file can be a source here. */
  allowsPlaces: boolean;
  /** These two paths are relative to the tree's root. */
  sourceFolder: string;
  configFile: string;
  /** Where the store writes. */
  workspace: Destination;
  /** The shared source, with the `pending` files in place of the disk's. */
  build(options: Pick<BuildOptions, "pending" | "markers">): Promise<Build>;
  plan(disk: Changeset, build: Build, request?: RequestParts): Promise<Plan>;
}

/** `seen` is what the caller has read of the project already. It is not read again. */
export function projectLocation(root: string, seen?: { tree: Tree; build: Build }): AdoptionLocation {
  const tree = seen?.tree ?? openTree(root);
  const current = seen && !hasLocalLayer(root) ? forTeam(seen.build) : undefined;
  const mode = projectMode(root);
  const parsed = new Map<string, Document>();
  return {
    targets: TARGETS,
    tree,
    hasSource: findRoot(root) === root,
    allowsPlaces: true,
    sourceFolder: SOURCE_FOLDER,
    configFile: CONFIG_FILE,
    workspace: projectDestination(root),
    async build({ pending, markers }) {
      if (current && !pending?.size && markers !== false) return current;
      return buildMode(mode, { pending, markers, parsed, tree, personal: false });
    },
    plan(disk, build, request = {}) {
      // A claimed file may be in a legacy place, which no target writes to.
      const claimed = new Set(request.known?.claims?.map(({ path }) => path));
      const outputPaths = { has: (path: string) => couldProduce(path) || claimed.has(path) };
      return planBuild(disk, build, { ...request, scope: { ...request.scope, outputPaths } });
    },
  };
}
