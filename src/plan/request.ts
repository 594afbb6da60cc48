/** The input of a plan: what is wanted, what the run may touch, and what is known beyond the records. */
import type { Output } from "../ir/output.ts";
import type { KeyPath } from "../syntax/data.ts";
import type { GapLines, ManifestRecord } from "./records.ts";
import type { Reformatted } from "./reformatted.ts";

/** A set of paths from the root. It need not list them, so patterns can define one. */
export type PathSet = Pick<ReadonlySet<string>, "has">;

export const ALL_PATHS: PathSet = { has: () => true };
export const NO_PATHS: PathSet = { has: () => false };

export interface PlanRequest {
  /**
   * - `compile` (the default) brings the files and the records up to date.
   * - `check` also reports a manifest that lacks a file which is up to date.
   * - `eject` writes blocks without their markers, and removes the records.
   */
  goal?: "compile" | "check" | "eject";
  wanted: WantedState;
  scope: PlanScope;
  known?: KnownFacts;
}

/** What the files and the records should hold after the run. */
export interface WantedState {
  outputs: readonly Output[];
  personal?: {
    /** The paths that are recorded only in this checkout's state file, and not in the manifest. */
    paths: PathSet;
    /** This checkout has compiled and its state file is gone, so a personal entry that equals the plan is agf's. */
    isStateLost?: boolean;
  };
  /** The gaps to record. The default is the stored ones. */
  gaps?: GapLines;
  /** Records to write in addition to those of the outputs. */
  extraRecords?: readonly ManifestRecord[];
  /** The manifest's format, if it is not the first. */
  manifestVersion?: number;
}

/** What the run may touch. */
export interface PlanScope {
  /** Every path that a target could write. A record can make agf delete only from these. */
  outputPaths: PathSet;
  /** No output may be written here, and nothing is deleted here. */
  sources?: SourcePaths;
  /** The patterns of `sync.unmanaged`. */
  unmanaged?: readonly string[];
  /**
   * For `-t`: only the outputs of the `selected` targets are written or deleted. A leftover file stays while another
   * of the `enabled` targets may still use it.
   */
  targets?: { selected: readonly string[]; enabled: readonly string[] };
  /** Some of the stored records, as the same objects. They are carried over, and what they name is no leftover. */
  keptRecords?: readonly ManifestRecord[];
  /** `edits` overwrites hand edits. `all` also overwrites what agf never wrote, and restores a removed grant. */
  overwrite?: "edits" | "all";
}

/** What the caller knows that the records do not say. */
export interface KnownFacts {
  claims?: readonly Claim[];
  /** By path, for the files that git has merged. */
  merges?: ReadonlyMap<string, MergeProof>;
  /**
   * The paths whose outputs, records and bytes are as the last successful run left them. They keep their records and
   * are listed as current, without a comparison. A whole file is not even opened, and is listed with the size 0.
   */
  unchanged?: PathSet;
  /** The files that differ from an output only in their layout. */
  reformatted?: Reformatted;
  /** What the source in one of git's trees compiles to. */
  compileAt?(tree: string): Promise<Output[]>;
}

export interface SourcePaths {
  /** Every file that was read, from the root. */
  files: readonly string[];
  /** Those of them that are known not to lead through a link. */
  direct?: ReadonlySet<string>;
  /** Those of them that may hold entries or a block of agf's too. */
  shared?: readonly string[];
  /** The folders that the next run will read. */
  folders: readonly string[];
}

/** Something that is agf's from now on: a whole file or its block, or the entry at `at` in the file as it is now. */
export interface Claim {
  path: string;
  at?: KeyPath;
}

/** What is proved to be agf's in a file that git has merged, although no record says so. */
export interface MergeProof {
  /** The records that describe the result of the merge. */
  records: ManifestRecord[];
  /** Those of them that the file matches now. */
  matching: ManifestRecord[];
  /** The file as the merge left it, unless a hand edit came with the merge. */
  bytes?: Buffer;
}
