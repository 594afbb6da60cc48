/**
 * A mode is one way to run agf, such as on a project, on the home source or on git's index. It gives the driver the
 * sources, the targets and the disk, and the driver runs the stages. To add one, write a function in `src/modes/` that
 * returns a `Mode`, and pass the result to `buildMode` or `compileMode`.
 */
import type { EmitOptions } from "../emit/emission.ts";
import type { Target } from "../emit/target.ts";
import type { Diagnostic } from "../ir/diagnostic.ts";
import type { Gap, Output } from "../ir/output.ts";
import type { Source } from "../ir/source.ts";
import type { Places } from "../places/index.ts";
import type { Plan } from "../plan/plan.ts";
import type { ManifestRecord, StoredRecords } from "../plan/records.ts";
import type { PlanRequest, PlanScope, WantedState } from "../plan/request.ts";
import type { Tree } from "../read/tree.ts";
import type { Loaded, LoadOptions } from "../source/index.ts";
import type { Changeset } from "../store/changeset.ts";
import type { Destination } from "../store/destination.ts";

export interface Mode {
  /** The real path of the folder that all other paths start from. */
  root: string;
  /** Where the outputs and the records go, if that is not the project at `root`. */
  place?: Destination;
  /** The options that every build of this mode has. */
  options?: BuildOptions;
  /** Reads the sources, and chooses the targets. */
  load(options: BuildOptions): Promise<Input>;
  /** Run in this order, after the source is emitted. */
  steps: readonly Step[];
  /** The disk to compare the outputs with. The default is the real one. */
  openDisk?(build: Build): Changeset;
  /** Calls the planner, and adds what only this mode knows. The default calls it with the request as it is. */
  plan?(disk: Changeset, build: Build, request: PlanRequest, stored: StoredRecords): Promise<Plan>;
}

/** `pending` holds contents that replace the disk's, and `parsed` keeps parsed files from one build to the next. */
export interface BuildOptions extends Pick<LoadOptions, "pending" | "parsed"> {
  /** False for outputs with no marker. */
  markers?: boolean;
  /** False leaves out the local layer. Personal files are then neither wanted nor left over. */
  personal?: boolean;
  /** The project's files, if the caller has listed them already. Sources in place are then read through it. */
  tree?: Tree;
}

/** What a mode has loaded. */
export interface Input extends Loaded {
  /** The enabled targets. */
  targets: Target[];
  /** What was found in the tools' own files, if the config has `places`. */
  places?: Places;
  /** What the emitters get in place of `source`, if the mode has to adapt it. */
  sourceToEmit?: Source;
  /** If the outputs are for several folders: what the emitters get for each, in place of `source` and `targets`. */
  units?: Unit[];
  /** What the emitters must know beyond the source and the targets. */
  emitOptions?: EmitOptions;
  /** What the planner must know beyond the outputs. */
  request?: RequestParts;
}

/** One run of the emitters. The paths of its targets start at `folder`. */
export interface Unit {
  folder: string;
  source: Source;
  targets: Target[];
}

/** The parts of a `PlanRequest` that a mode or a command gives. The driver fills in the rest from the build. */
export interface RequestParts extends Pick<PlanRequest, "goal" | "known"> {
  wanted?: Partial<WantedState>;
  scope?: Partial<PlanScope>;
  /** Chooses the stored records for `scope.keptRecords`. */
  keeps?(record: ManifestRecord): boolean;
}

/** The outputs of a source, in memory. Its diagnostics are the loader's, the emitters' and the steps'. */
export interface Build extends Input, Pick<Mode, "root" | "place"> {
  mode: Mode;
  outputs: Output[];
  gaps: Gap[];
  /** The files outside the source that a step has read. The cache is valid only while they stay the same. */
  consulted?: string[];
  /** With a local layer: the paths of its outputs, and the targets that its config limits writing to. */
  personal?: {
    paths: ReadonlySet<string>;
    only?: string[];
    /** The source without the local layer, and the gaps that the layer adds. */
    teamSource?: Source;
    gaps?: ReadonlySet<Gap>;
  };
  /** The patterns that `gitignore.path` sends to `.git/info/exclude`. */
  excluded?: string[];
}

/** Adds to a build what the emitters cannot know, since they never see the disk. */
export type Step = (build: Build, options: BuildOptions) => Build | Promise<Build>;

/** Makes a step that only adds diagnostics. */
export function check(find: (build: Build, options: BuildOptions) => Diagnostic[] | Promise<Diagnostic[]>): Step {
  return async (build, options) => ({ ...build, diagnostics: [...build.diagnostics, ...(await find(build, options))] });
}
