/** The one path through the stages: load, emit, run the mode's steps, plan, and apply. Every command goes this way. */
import { couldProduce } from "../../targets/index.ts";
import type { EmitOptions } from "../emit/emission.ts";
import { gapDiagnostics } from "../emit/gaps.ts";
import { type Emitted, emit } from "../emit/index.ts";
import { type Config, PLACES_VERSION } from "../ir/config.ts";
import { type Diagnostic, diagnosticOf, hasErrors } from "../ir/diagnostic.ts";
import type { Output } from "../ir/output.ts";
import { type Plan, planOutputs } from "../plan/plan.ts";
import { readRecords, type StoredRecords, storedGaps } from "../plan/records.ts";
import type { PlanRequest } from "../plan/request.ts";
import type { PlannedFile } from "../plan/states.ts";
import { Changeset } from "../store/changeset.ts";
import type { Destination } from "../store/destination.ts";
import { projectDestination } from "../store/destination.ts";
import { CHANGED_MEANWHILE } from "../store/steps.ts";
import { apply, waitForOtherRun } from "../store/transaction.ts";
import { DiskCache } from "./cache.ts";
import { compareGaps } from "./known-gaps.ts";
import type { Memo } from "./memo.ts";
import type { Build, BuildOptions, Input, Mode, RequestParts, Unit } from "./mode.ts";
import { sourcePaths } from "./source-paths.ts";
import { selectTargets, type TargetFlag } from "./target-flag.ts";

/** How often a run is planned, if files keep changing between the plan and the write. */
const ATTEMPTS = 3;

function emitUnit({ folder, source, targets }: Unit, options: EmitOptions): Emitted {
  const emitted = emit(source, targets, options);
  if (folder !== "") for (const output of emitted.outputs) output.path = `${folder}/${output.path}`;
  return emitted;
}

/** The emit stage alone, with none of the mode's steps. */
function emitInput(mode: Mode, input: Input, markers = true): Build {
  const { source, sourceToEmit = source, targets, emitOptions, diagnostics } = input;
  const { units = [{ folder: "", source: sourceToEmit, targets }] } = input;
  const results = units.map((unit) => emitUnit(unit, { ...emitOptions, markers }));
  const outputs = results.flatMap((result) => result.outputs);
  const gaps = results.flatMap((result) => result.gaps);
  const emitted = results.flatMap((result) => result.diagnostics);
  // A spec with an error is still emitted, so that all problems show at once. The emitters need not report it again.
  const refused = new Set(diagnostics.filter(({ severity }) => severity === "error").map(({ at }) => at.file.path));
  const further = [...emitted, ...gapDiagnostics(gaps, source.config)].filter(({ at }) => !refused.has(at.file.path));
  const { root, place } = mode;
  return { ...input, mode, root, place, outputs, gaps, diagnostics: [...diagnostics, ...further] };
}

async function buildInput(mode: Mode, input: Input, options: BuildOptions): Promise<Build> {
  let build = emitInput(mode, input, options.markers);
  for (const step of mode.steps) build = await step(build, options);
  return build;
}

/** Loads and emits a mode's source. It writes nothing. */
export async function buildMode(mode: Mode, given: BuildOptions = {}): Promise<Build> {
  const options = { ...given, ...mode.options };
  return buildInput(mode, await mode.load(options), options);
}

export function placeOf({ root, place }: Pick<Build, "root" | "place">): Destination {
  return place ?? projectDestination(root);
}

function openDisk(build: Build): Changeset {
  return build.mode.openDisk?.(build) ?? new Changeset(placeOf(build));
}

/** Adds to `disk` the changes that bring it up to date with a build. It writes nothing. */
export function planBuild(disk: Changeset, build: Build, given: RequestParts = {}): Promise<Plan> {
  const stored = readRecords(disk);
  const gaps = compareGaps(build, storedGaps(stored), given.scope?.targets?.selected).lines;
  return planWith(disk, build, { ...given, wanted: { gaps, ...given.wanted } }, stored);
}

/** What the source in one of git's trees compiles to, for the whole team. */
async function compileAt({ mode, root, source }: Build, tree: string): Promise<Output[]> {
  return (await import("./merge-proof.ts")).outputsAt(root, tree, sourcePaths(source), async (pending) => {
    const options = { ...mode.options, pending, personal: false };
    return buildInput(mode, await mode.load(options), options);
  });
}

function planWith(disk: Changeset, build: Build, given: RequestParts, stored: StoredRecords): Promise<Plan> {
  const { mode, source, outputs, request: own = {} } = build;
  const keeps = given.keeps ?? own.keeps;
  const manifestVersion = source.config.places?.length ? PLACES_VERSION : undefined;
  const request: PlanRequest = {
    goal: given.goal,
    wanted: { outputs, manifestVersion, ...own.wanted, ...given.wanted },
    scope: {
      outputPaths: { has: couldProduce },
      sources: sourcePaths(source),
      unmanaged: source.config.sync?.unmanaged,
      keptRecords: keeps && stored.records.filter(keeps),
      ...own.scope,
      ...given.scope,
    },
    known: { compileAt: build.place ? undefined : (tree) => compileAt(build, tree), ...own.known, ...given.known },
  };
  return mode.plan ? mode.plan(disk, build, request, stored) : planOutputs(disk, request, stored);
}

/** Plans a build against the mode's disk, even if the build has errors. It writes nothing. */
export function previewBuild(build: Build, request?: RequestParts): Promise<Plan> {
  return planBuild(openDisk(build), build, request);
}

export interface RunOptions {
  /** The name of the run in the history. */
  command: string;
  /** The history entry of what the same command has written before. One `undo` reverses both. */
  continues?: string;
  /** Only these of the enabled targets are written. */
  target?: TargetFlag;
  /** Plan, and write nothing. */
  dryRun?: boolean;
  /** Where the run may write, if that is more than the mode's place. */
  place?: Destination;
  /** As a function, it may look at the disk. It is called again if the run is planned again. */
  request?: RequestParts | ((disk: Changeset) => RequestParts);
  /** What earlier runs have found up to date. A run that succeeds updates it. */
  memo?: Memo;
  /** May add changes to `disk`, and diagnostics to the plan. It is called again if the run is planned again. */
  afterPlan?(disk: Changeset, plan: Plan): void;
}

/** The result of a run. */
export interface Report {
  root: string;
  config: Config;
  /** The ids of the selected targets. */
  targets: string[];
  /** Empty if the source has an error. */
  files: PlannedFile[];
  diagnostics: Diagnostic[];
  /** Describes only the gaps that are new, or whose spec has changed. Absent if nothing was planned. */
  newGaps?(): Diagnostic[];
  /** Whether the plan was applied. */
  written: boolean;
  /** Absent if the cache showed that there is nothing to do. */
  build?: Build;
  /** The plan and its changes. Absent if the run did not get as far as planning. */
  plan?: Plan;
  disk?: Changeset;
}

/** Applies the changes. Returns the reason if the store refuses them. */
function tryApply(disk: Changeset, { command, continues }: RunOptions): Diagnostic | undefined {
  try {
    apply(disk.place, disk.changes(), command, continues);
    return undefined;
  } catch (thrown) {
    const failure = diagnosticOf(thrown);
    if (!failure) throw thrown;
    return failure;
  }
}

/** Plans a build and applies the plan as one transaction. An error in either stops the run before it writes. */
export async function runBuild(build: Build, options: RunOptions): Promise<Report> {
  const { target, dryRun, place, request, memo } = options;
  const enabled = build.source.targets;
  const targets = (target === undefined && build.personal?.only) || selectTargets(target, enabled);
  const found = build.diagnostics.filter(({ gap }) => !gap || targets.includes(gap.target));
  const report = { root: build.root, config: build.source.config, build, targets };
  if (hasErrors(found)) return { ...report, files: [], diagnostics: found, written: false };

  for (let attempt = 1; ; attempt++) {
    if (!dryRun) waitForOtherRun(place ?? placeOf(build));
    const disk = place ? new Changeset(place) : openDisk(build);
    const given = (typeof request === "function" ? request(disk) : request) ?? {};
    const stored = readRecords(disk);
    const scope = { targets: targets.length < enabled.length ? { selected: targets, enabled } : undefined };
    const known = { unchanged: memo?.unchangedPaths(disk, build, stored.records) };
    const gaps = compareGaps(build, storedGaps(stored), scope.targets?.selected);
    const wanted = { gaps: gaps.lines, ...given.wanted };
    const parts = { ...given, wanted, scope: { ...scope, ...given.scope }, known: { ...known, ...given.known } };
    const plan = await planWith(disk, build, parts, stored);
    if (!dryRun && !hasErrors(plan.diagnostics)) memo?.update(disk, build, plan);
    options.afterPlan?.(disk, plan);
    const applies = !dryRun && !hasErrors(plan.diagnostics);
    const failure = applies ? tryApply(disk, options) : undefined;
    // Another run may have changed a file since it was planned.
    if (failure?.code === CHANGED_MEANWHILE && attempt < ATTEMPTS) continue;
    const diagnostics = [...found, ...plan.diagnostics, ...(failure ? [failure] : [])];
    const newGaps = () => gapDiagnostics(gaps.fresh, build.source.config);
    return { ...report, files: plan.files, diagnostics, written: applies && !failure, newGaps, plan, disk };
  }
}

/** Builds and runs a mode. With `useCache`, a run that the cache shows would change nothing ends after loading. */
export async function compileMode(
  mode: Mode,
  given: BuildOptions &
    Pick<RunOptions, "command" | "continues" | "target" | "dryRun" | "request"> & { useCache?: boolean },
): Promise<Report> {
  const options = { ...given, ...mode.options };
  const input = await mode.load(options);
  const cache = options.useCache ? DiskCache.open(mode.root, input) : undefined;
  const cached = cache?.lookUp();
  const { config, targets } = input.source;
  if (cached) return { ...cached, root: mode.root, config, targets, written: !options.dryRun };
  const build = await buildInput(mode, input, options);
  const afterPlan = options.dryRun ? undefined : (disk: Changeset, plan: Plan) => cache?.save(disk, build, plan);
  return runBuild(build, { ...options, memo: cache?.memo, afterPlan });
}
