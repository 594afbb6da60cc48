/** The second half of a compile: plan a build against the disk, and apply the plan. */
import { isGrant } from "../../targets/grants.ts";
import { couldProduce } from "../../targets/index.ts";
import { type Diagnostic, diagnosticOf, hasErrors } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER, SPEC_FOLDERS } from "../ir/kinds.ts";
import type { Source } from "../ir/source.ts";
import { readLedger } from "../plan/ledger.ts";
import { type Plan, type PlanOptions, plan } from "../plan/plan.ts";
import { isPersonalRecord } from "../plan/records.ts";
import { looksEdited, type PlannedFile } from "../plan/states.ts";
import { findRoot } from "../source/root.ts";
import { Changeset } from "../store/changeset.ts";
import { HISTORY_FOLDER } from "../store/history.ts";
import { type Place, projectPlace } from "../store/place.ts";
import { CHANGED_MEANWHILE } from "../store/steps.ts";
import { apply, settle } from "../store/transaction.ts";
import { type Build, type BuildOptions, build, requireRoot, requireSource } from "./build.ts";
import { selectTargets, type TargetFlag } from "./select.ts";

const ATTEMPTS = 3;

export interface CompileOptions extends Pick<BuildOptions, "cwd" | "global" | "personal"> {
  /** Only these of the enabled targets are written. */
  target?: TargetFlag;
  /** The tools whose own files are the source. `target` is then the whole list of targets. */
  from?: TargetFlag;
  /** Plan, and write nothing. */
  dryRun?: boolean;
  /** With `dryRun`: the manifest must be up to date too. */
  check?: boolean;
  /** Overwrite edited and unowned files and entries. The history keeps them. */
  force?: boolean;
}

/** What a compile has to say. */
export interface Report {
  build: Pick<Build, "root">;
  /** The ids of the targets that were compiled. */
  targets: string[];
  /** Empty if the source has an error. */
  files: PlannedFile[];
  diagnostics: Diagnostic[];
  /** Whether the plan was carried out. */
  written: boolean;
  /** Whether this run made the manifest. */
  isFirst: boolean;
}

export interface Compiled extends Report {
  build: Build;
  /** For a dry run that came as far as a plan: the changes that would carry it out. */
  disk?: Changeset;
}

export function sourceFolders({ config }: Source): string[] {
  const kinds = SPEC_FOLDERS.map((folder) => config.sources?.[folder] ?? `${SOURCE_FOLDER}/${folder}`);
  const others = ["scripts", "overlays", "local", "packs", HISTORY_FOLDER].map(
    (folder) => `${SOURCE_FOLDER}/${folder}`,
  );
  return [...kinds, ...others];
}

/** Notes in `disk` what brings it to a build's outputs. */
export async function planBuild(
  disk: Changeset,
  built: Pick<Build, "source" | "outputs" | "place" | "planning" | "personal" | "excluded">,
  options: Partial<PlanOptions> = {},
): Promise<Plan> {
  const { source, outputs, place, planning, personal, excluded } = built;
  const sources = { files: source.files, direct: source.direct, folders: sourceFolders(source) };
  const all = {
    couldProduce,
    isGrant,
    sources,
    enabled: source.targets,
    unmanaged: source.config.sync?.unmanaged,
    ...planning,
    ...options,
  };
  const ledger = readLedger(disk);
  if (place) return (await import("./global.ts")).planGlobal(disk, outputs, all, ledger);
  const isPersonal = personal || excluded?.length || ledger.records.some(isPersonalRecord);
  const planWith = async (given: PlanOptions): Promise<Plan> =>
    isPersonal
      ? (await import("./personal-plan.ts")).planPersonal(disk, built, given, ledger)
      : plan(disk, outputs, given, ledger);

  const startOver = disk.checkpoint();
  let planned = await planWith(all);
  // What looks edited may be git's merge. Proving that is slow, so it is done only now, and the plan is made again.
  const merges =
    planned.files.some(looksEdited) && (await (await import("./merge-proof.ts")).proveMerges(disk, planned, sources));
  if (merges && merges.size > 0) {
    startOver();
    planned = await planWith({ ...all, merges });
  }
  if (source.config.gitignore?.enabled && !all.leaving)
    planned.diagnostics.push(...(await import("./hidden-text.ts")).hiddenText(disk, built, planned));
  return planned;
}

export function placeOf({ root, place }: Pick<Build, "root" | "place">): Place {
  return place ?? projectPlace(root);
}

/**
 * Plans, and unless that finds an error applies the plan as `command`. A file that changes in between, as when two
 * runs overlap, is planned again.
 */
export async function carryOut<Planned extends { diagnostics: Diagnostic[] }>(
  place: Place,
  command: string,
  makePlan: (disk: Changeset) => Promise<Planned>,
): Promise<Planned> {
  for (let attempt = 1; ; attempt++) {
    settle(place);
    const disk = new Changeset(place);
    const planned = await makePlan(disk);
    try {
      if (!hasErrors(planned.diagnostics)) apply(place, disk.changes(), command);
      return planned;
    } catch (thrown) {
      const failure = diagnosticOf(thrown);
      if (!failure) throw thrown;
      if (failure.code !== CHANGED_MEANWHILE || attempt === ATTEMPTS)
        return { ...planned, diagnostics: [...planned.diagnostics, failure] };
    }
  }
}

/** The targets that the flag or else the local config selects, and the build's diagnostics less the gaps of the others. */
export function narrow(
  built: Build,
  flag: TargetFlag,
): Pick<Compiled, "targets" | "diagnostics"> & { only?: string[] } {
  const targets = (flag === undefined && built.personal?.only) || selectTargets(flag, built.source.targets);
  const diagnostics = built.diagnostics.filter(({ gap }) => !gap || targets.includes(gap.target));
  return { targets, diagnostics, only: targets.length < built.source.targets.length ? targets : undefined };
}

/** Builds a project to compile. With no source, hand-written instruction files that differ are AGF205. */
async function buildSource(options: BuildOptions, force?: boolean): Promise<Build> {
  const { cwd } = options;
  if (options.global) return build(options);
  const built = findRoot(cwd) ? await build(options) : undefined;
  if (built && !force) await requireSource(built);
  if (built && (built.drafts.length > 0 || built.outputs.length > 0)) return built;
  (await import("./rivals.ts")).refuseRivals(built?.root ?? cwd);
  return built ?? build({ cwd: requireRoot(cwd) });
}

export async function compile(options: CompileOptions): Promise<Compiled> {
  const { cwd, global, personal, from, target, dryRun, force } = options;
  if (from === undefined) return compileBuild(await buildSource({ cwd, global, personal }, force), options);
  return compileBuild(await (await import("./from.ts")).buildFrom(cwd, from, target), { dryRun, force });
}

/** `beforeApply` may add changes to a plan that is about to be applied. */
export async function compileBuild(
  built: Build,
  { global, target, dryRun, check, force }: Omit<CompileOptions, "cwd">,
  beforeApply?: (disk: Changeset, plan: Plan) => void,
): Promise<Compiled> {
  const { targets, diagnostics, only } = narrow(built, target);
  const result = { build: built, targets, files: [], diagnostics, written: false, isFirst: false };
  if (hasErrors(diagnostics)) return result;

  const place = placeOf(built);
  const makePlan = async (disk: Changeset): Promise<Plan> => {
    const made = await planBuild(disk, built, {
      targets: only,
      checksManifest: check && !global,
      overwrite: force ? ["edited", "unowned"] : [],
    });
    if (!dryRun) beforeApply?.(disk, made);
    return made;
  };
  const command = force ? "compile --force" : "compile";
  const disk = dryRun ? new Changeset(place) : undefined;
  const planned = await (disk ? makePlan(disk) : carryOut(place, command, makePlan));
  const written = !dryRun && !hasErrors(planned.diagnostics);
  if (written && only && target === undefined) {
    const { files } = await planBuild(new Changeset(place), built);
    diagnostics.push(...(await import("./personal-plan.ts")).leftBehind(built, files));
  }
  const isFirst = written && !global && planned.ledger.manifest.health === "missing" && planned.files.length > 0;
  return {
    ...result,
    files: planned.files,
    diagnostics: [...diagnostics, ...planned.diagnostics],
    written,
    isFirst,
    disk,
  };
}
