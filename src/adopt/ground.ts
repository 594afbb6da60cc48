/** What one try at adopting starts from, and what it comes to. */
import type { Target } from "../emit/target.ts";
import type { Diagnostic } from "../ir/diagnostic.ts";
import type { PlannedFile } from "../plan/states.ts";
import type { Build } from "../project/build.ts";
import type { NativeItem } from "../read/item.ts";
import type { Loads } from "../read/loads.ts";
import type { Merged } from "../read/merge/merged.ts";
import type { NativeProject } from "../read/project.ts";
import type { Changeset } from "../store/changeset.ts";
import type { Choice, Wishes } from "./choice.ts";
import type { CarriedEdits } from "./edits/index.ts";
import type { Existing, Generated } from "./existing.ts";
import type { IgnoredOutputs } from "./peers/ignored-outputs.ts";
import type { PeerSource, PeerSpec } from "./peers/peer.ts";
import type { Loss } from "./proof.ts";
import type { Site } from "./site.ts";
import type { SourceWrites } from "./spec-file.ts";
import type { Survey } from "./survey.ts";

/** What stays the same from try to try. Only `leaving`, `withheld` and `raised` change. */
export interface Ground extends Survey, Choice {
  site: Site;
  wishes: Wishes;
  project: NativeProject;
  /** What each tool loads now: the targets, and the tools that are only read. It is read on demand. */
  loads: Loads;
  existing?: Existing;
  /** The source before native files are merged, and the writes that make it so. */
  start?: Build;
  writes: SourceWrites;
  edits?: CarriedEdits;
  /** Other compilers' sources, and their specs by the paths that they get. */
  peers: readonly PeerSource[];
  peerSpecs: ReadonlyMap<string, PeerSpec>;
  /** Files that git ignores, and that another compiler generated from this source. */
  ignoredOutputs: IgnoredOutputs;
  generated: Generated;
  /** The new rules, by their paths, that some tools must do without, or `cutBy` would cut text that it had. */
  withheld: Map<string, { from: Target[]; cutBy: Target }>;
  /** The settings that raise a tool's cap on instructions. */
  raised: Map<Target, { key: string; limit: number }>;
}

export interface Attempt {
  /** Each spec that is new or changed, by its path. */
  specs: Map<string, Merged>;
  /** The originals that go. */
  taken: NativeItem[];
  removed: string[];
  unmanaged: string[];
  isEmpty: boolean;
  build: Build;
  disk: Changeset;
  files: PlannedFile[];
  diagnostics: Diagnostic[];
  notes: { path: string; text: string }[];
  /** Losses that leaving a file cannot prevent. */
  losses: (Loss & { tool: Target })[];
}
