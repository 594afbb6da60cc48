/** The values that the steps of an adoption pass to each other. */
import type { IgnoredOutputs, WithForeignSpecs } from "../compat/foreign-adoption.ts";
import type { Build } from "../driver/mode.ts";
import type { Target } from "../emit/target.ts";
import type { Diagnostic } from "../ir/diagnostic.ts";
import type { PlannedFile } from "../plan/states.ts";
import type { NativeItem } from "../read/item.ts";
import type { Loads } from "../read/loads.ts";
import type { Merged } from "../read/merge/merged.ts";
import type { NativeProject } from "../read/project.ts";
import type { Changeset } from "../store/changeset.ts";
import type { CarriedEdits } from "./edits/index.ts";
import type { ExistingSource, Generated } from "./existing.ts";
import type { LeftAlone } from "./left-alone.ts";
import type { AdoptionLocation } from "./location.ts";
import type { Loss } from "./losses.ts";
import type { ResolvedOptions, ToolChoice } from "./options.ts";
import type { Survey } from "./survey.ts";
import type { SourceWriter } from "./writer.ts";

/** What is known before the first round. No round changes it. */
export interface AdoptionInput extends ToolChoice, WithForeignSpecs, Survey {
  location: AdoptionLocation;
  options: ResolvedOptions;
  project: NativeProject;
  /** What the targets, and the tools that are only read, load now. It is computed on first use. */
  loads: Loads;
  existing?: ExistingSource;
  generated: Generated;
  edits?: CarriedEdits;
  ignoredOutputs: IgnoredOutputs;
}

/** Changes to the source that keep text within the tools' size caps. */
export interface CapFixes {
  /** New rules, by path, that the tools in `from` do not get, because `cutBy` would otherwise cut off text. */
  withheld: ReadonlyMap<string, { from: Target[]; cutBy: Target }>;
  /** The settings that raise a tool's cap. */
  raised: ReadonlyMap<Target, { key: string; limit: number }>;
}

/** All that one round passes to the next. */
export interface Decisions {
  left: LeftAlone;
  capFixes: CapFixes;
}

/** Something that the user should know about one file. */
export interface FileNote {
  path: string;
  text: string;
}

/** The new source, in memory. */
export interface NewSource {
  /** Holds the pending writes. */
  writer: SourceWriter;
  /** Each spec that is new or changed, by its path. */
  specs: Map<string, Merged>;
  /** The native hook scripts that are copied into the source. */
  scripts: string[];
}

/** The planned changes to the disk. */
export interface Proposal {
  specs: NewSource["specs"];
  build: Build;
  disk: Changeset;
  files: PlannedFile[];
  diagnostics: Diagnostic[];
  /** The native items that the source takes over. */
  taken: NativeItem[];
  /** The paths of the originals that are removed or replaced. */
  removed: string[];
  /** The paths that are added to `sync.unmanaged`. */
  unmanaged: string[];
  notes: FileNote[];
  /** There is nothing to adopt. */
  isEmpty: boolean;
}

/** The result of the last round. */
export interface RoundResult extends Proposal, Decisions {
  /** The losses that leaving a file alone cannot prevent. */
  losses: Loss[];
  /** The tools' files once the plan is applied, if the check for loss has read them. */
  after?: NativeProject;
}
