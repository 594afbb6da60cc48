/** Converts between `PlanOptions` and a `PlanRequest`, for the callers that still use the former. */
import type { RequestParts } from "../driver/mode.ts";
import type { PlanOptions } from "../plan/plan.ts";
import type { PlanRequest } from "../plan/request.ts";

export function partsOf(options: Partial<PlanOptions> = {}): RequestParts {
  const { isPersonal, records, couldProduce, sources, targets, enabled = [], overwrite = [], claims, keeps } = options;
  return {
    goal: options.leaving ? "eject" : undefined,
    wanted: {
      ...(isPersonal && { personal: { paths: { has: isPersonal } } }),
      ...(records && { extraRecords: records }),
    },
    scope: {
      ...(couldProduce && { outputPaths: { has: couldProduce } }),
      ...(sources && { sources }),
      ...(targets && { targets: { selected: targets, enabled } }),
      ...("unmanaged" in options && { unmanaged: options.unmanaged }),
      ...(overwrite.length > 0 && { overwrite: overwrite.includes("unowned") ? "all" : "edits" }),
    },
    known: { claims },
    keeps,
  };
}

export function optionsOf({ goal, wanted, scope, known }: PlanRequest): PlanOptions {
  const kept = new Set(scope.keptRecords);
  return {
    couldProduce: (path) => scope.outputPaths.has(path),
    sources: scope.sources,
    targets: scope.targets?.selected,
    enabled: scope.targets?.enabled,
    unmanaged: scope.unmanaged,
    overwrite: scope.overwrite === "all" ? ["edited", "unowned"] : scope.overwrite && ["edited"],
    claims: known?.claims,
    merges: known?.merges,
    isPersonal: wanted.personal && ((path) => wanted.personal?.paths.has(path) === true),
    records: wanted.extraRecords,
    keeps: (record) => kept.has(record),
    leaving: goal === "eject",
    checksManifest: goal === "check",
  };
}
