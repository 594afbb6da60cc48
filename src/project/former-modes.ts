/** The former entry points, for the callers that are not yet modes. */
import { targetsNamed } from "../../targets/index.ts";
import { isBelowGitRoot } from "../disk/git.ts";
import { emitInput, planBuild as planParts } from "../driver/index.ts";
import type { Build, Mode, BuildOptions as Options } from "../driver/mode.ts";
import { unmanagedGaps } from "../driver/steps.ts";
import type { TargetFlag } from "../driver/target-flag.ts";
import { gapDiagnostics } from "../emit/gaps.ts";
import { gapsBelowGitRoot } from "../emit/guards/git-root.ts";
import { type Diagnostic, diagnosticOf, hasErrors } from "../ir/diagnostic.ts";
import { planProject, projectMode } from "../modes/project.ts";
import type { Plan, PlanOptions } from "../plan/plan.ts";
import type { Loaded } from "../source/index.ts";
import { Changeset } from "../store/changeset.ts";
import type { Place } from "../store/place.ts";
import { CHANGED_MEANWHILE } from "../store/steps.ts";
import { apply, settle } from "../store/transaction.ts";
import { optionsOf, partsOf } from "./plan-options.ts";

export type BuildOptions = Options & { cwd: string; global?: boolean };

const plan: typeof planProject = async (disk, build, request, stored) =>
  build.place
    ? (await import("./global.ts")).planGlobal(disk, [...request.wanted.outputs], optionsOf(request), stored)
    : planProject(disk, build, request, stored);

export function buildLoaded(
  root: string,
  loaded: Loaded,
  markers = true,
  targets = targetsNamed(loaded.source.targets),
): Build {
  return emitInput({ ...projectMode(root), plan }, { ...loaded, targets }, markers);
}

export function unreachedHooks({ root, source, targets, outputs }: Build): Diagnostic[] {
  return isBelowGitRoot(root) ? gapDiagnostics(gapsBelowGitRoot(source, targets, outputs), source.config) : [];
}

function modeOfBuild(build: Build, steps: Mode["steps"]): Mode {
  return { root: build.root, load: async () => ({ ...build, targets: [] }), steps: [() => build, ...steps] };
}

export async function homeMode(options: Options): Promise<Mode> {
  return modeOfBuild(await (await import("./global.ts")).buildGlobal(options), [unmanagedGaps]);
}

export async function fromMode(cwd: string, from: TargetFlag, target: TargetFlag): Promise<Mode> {
  return modeOfBuild(await (await import("./from.ts")).buildFrom(cwd, from, target), []);
}

export function planBuild(
  disk: Changeset,
  built: Pick<Build, "source" | "outputs" | "place" | "planning">,
  options: Partial<PlanOptions> = {},
): Promise<Plan> {
  const { root } = disk.place;
  const build = {
    root,
    mode: { ...projectMode(root), plan },
    targets: [],
    drafts: [],
    gaps: [],
    diagnostics: [],
    ...built,
  };
  return planParts(disk, build, partsOf({ enabled: built.source.targets, ...options }));
}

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
      if (failure.code !== CHANGED_MEANWHILE || attempt === 3)
        return { ...planned, diagnostics: [...planned.diagnostics, failure] };
    }
  }
}
