/** Chooses the mode for a command's options, and hands it to the driver. */
import { limitedCheckout } from "../disk/checkout.ts";
import { buildMode, compileMode, previewBuild, type Report, type RunOptions } from "../driver/index.ts";
import type { Build, BuildOptions, Mode, Step } from "../driver/mode.ts";
import type { TargetFlag } from "../driver/target-flag.ts";
import type { Diagnostic } from "../ir/diagnostic.ts";
import type { Source } from "../ir/source.ts";
import { findRoot } from "../source/root.ts";
import { findRepairs, updateLinkCopies, withLinkCopies } from "./checkout.ts";
import { hasLocalLayer, projectMode, requireRoot, requireSource } from "./project.ts";

export interface ModeOptions {
  /** Any folder of the project. */
  cwd: string;
  /** The home source and the tools' user-level files, in place of a project. */
  global?: boolean;
}

export interface CompileOptions extends ModeOptions, Pick<BuildOptions, "personal">, Pick<RunOptions, "continues"> {
  /** Only these of the enabled targets are written. */
  target?: TargetFlag;
  /** The tools whose own files are the source. `target` is then the whole list of targets. */
  from?: TargetFlag;
  /** With `dryRun`: the project as git's index has it. */
  staged?: boolean;
  /** Plan, and write nothing. */
  dryRun?: boolean;
  /** With `dryRun`: the manifest must be up to date too. */
  check?: boolean;
  /** Overwrite hand edits, and files that agf did not write. The history keeps them. */
  force?: boolean;
  /** Use the cache on the disk, if this is a plain run of a whole project. */
  cache?: boolean;
}

async function modeOf({ cwd, global }: ModeOptions): Promise<Mode> {
  return global ? (await import("./home.ts")).homeMode() : projectMode(requireRoot(cwd));
}

/** Loads and emits the source of a project, or the home source. */
export async function build(options: ModeOptions & BuildOptions): Promise<Build> {
  return buildMode(await modeOf(options), options);
}

/** With no source, hand-written instruction files that differ are AGF205. */
async function refuseRivals(folder: string): Promise<void> {
  (await import("../driver/instruction-conflict.ts")).refuseConflictingInstructions(folder);
}

async function modeToCompile(options: CompileOptions): Promise<Mode> {
  const { cwd, global, from, target, staged, force } = options;
  if (from !== undefined) return (await import("./given-places.ts")).givenPlacesMode(cwd, from, target);
  if (staged) return (await import("./staged.ts")).stagedMode(requireRoot(cwd));
  if (global) return modeOf(options);
  if (!findRoot(cwd)) await refuseRivals(cwd);
  const mode = await modeOf(options);
  const refuseEmptySource: Step = async (built) => {
    if (!force) await requireSource(built);
    if (!built.places && built.drafts.length === 0 && built.outputs.length === 0) await refuseRivals(built.root);
    return built;
  };
  return { ...mode, steps: [...mode.steps, refuseEmptySource] };
}

/** Updates the copies that stand in for links, and reports what would break in another clone. Only a check fails. */
async function checkoutDiagnostics(report: Report, source: Source, options: CompileOptions): Promise<Diagnostic[]> {
  const { root, written, files, build: built } = report;
  const { check, staged } = options;
  const copies = written || (check && !staged) ? await updateLinkCopies(root, !written) : [];
  const mayHaveChanged = check || (written && files.some(({ action }) => action !== "none"));
  const repairs = await findRepairs(root, source, mayHaveChanged && report.plan ? built : undefined);
  const found = [...copies, ...repairs.flatMap(({ diagnostics }) => diagnostics)];
  return check ? found : found.map((one) => (one.severity === "error" ? { ...one, severity: "warning" } : one));
}

export async function compile(options: CompileOptions): Promise<Report> {
  const { global, from, target, staged, personal, dryRun, check, force } = options;
  const mode = await modeToCompile(options);
  if (!(dryRun || mode.place)) await withLinkCopies(mode.root, (code, at) => code.removeUnstagedCopies(at));
  const isPlain = !(global || staged || force) && (from ?? target) === undefined;
  let source: Source | undefined;
  const load: Mode["load"] = async (given) => {
    const input = await mode.load(given);
    source = input.source;
    return input;
  };
  const report = await compileMode(
    { ...mode, load },
    {
      command: force ? "compile --force" : "compile",
      continues: options.continues,
      target: from === undefined ? target : undefined,
      personal,
      dryRun,
      request: {
        goal: check && !global && from === undefined ? "check" : "compile",
        scope: { overwrite: force ? "all" : undefined },
      },
      useCache: options.cache && isPlain && !hasLocalLayer(mode.root) && !(check && limitedCheckout(mode.root)),
    },
  );
  if (source && !mode.place) report.diagnostics.push(...(await checkoutDiagnostics(report, source, options)));
  const subprojects = source?.subprojects ?? [];
  if (check && subprojects.length > 0) {
    const { staleSubprojects } = await import("./subprojects.ts");
    const checkIn = (cwd: string): Promise<Report> => compile({ ...options, cwd, target: undefined, from: undefined });
    report.diagnostics.push(...(await staleSubprojects(mode.root, subprojects, checkIn)));
  }
  // Twins that differ need a person's decision, so a compile goes on, and only a check fails.
  if (check)
    report.diagnostics = report.diagnostics.map((found) =>
      found.code === "AGF070" ? { ...found, severity: "error" } : found,
    );
  const { build: built, written, targets } = report;
  // The local config has limited this run to some targets, but CI checks the files of all.
  if (built && written && target === undefined && targets.length < built.source.targets.length) {
    const { files } = await previewBuild(built);
    report.diagnostics.push(...(await import("./local.ts")).leftBehind(built, files));
  }
  return report;
}
