import type { EntryOutput } from "../ir/output.ts";
import type { PathInput } from "./path-plan.ts";
import type { ManifestRecord } from "./records.ts";
import type { Claim, MergeProof, SourcePaths } from "./request.ts";

export interface PlanOptions {
  /** A record can make agf delete only from a path that passes this. */
  couldProduce(path: string): boolean;
  /** Whether an output grants something, so that a compile may not restore it after a hand edit has removed it. */
  isGrant?(output: EntryOutput): boolean;
  sources?: SourcePaths;
  /** `-t`: only what names one of these is written or deleted. */
  targets?: readonly string[];
  /** The enabled targets. A leftover file stays while one of them that `targets` leaves out may still use it. */
  enabled?: readonly string[];
  /** The patterns of `sync.unmanaged`. */
  unmanaged?: readonly string[];
  /** The conflicts that are not AGF204. Only `--force`, which passes both, also restores a removed grant. */
  overwrite?: readonly ("edited" | "unowned")[];
  claims?: readonly Claim[];
  /** The paths that are recorded only in this checkout's state. */
  isPersonal?(path: string): boolean;
  /** This checkout has compiled, and its state is gone: a personal entry that equals the plan is agf's. */
  hasLostState?: boolean;
  /** Records to write beside those of the outputs. */
  records?: readonly ManifestRecord[];
  /** Records that are carried over untouched: what they name is no leftover. */
  keeps?(record: ManifestRecord): boolean;
  /** A path outside this set is not opened, and keeps its records. */
  only?: ReadonlySet<string>;
  /** For `eject`: blocks lose their markers, and the records go. */
  leaving?: boolean;
  /** Whether a JSON or TOML file is known to be as planned, with these very bytes, entries and records. */
  isSettled?(subject: Pick<PathInput<EntryOutput>, "opened" | "outputs" | "records">): boolean;
  /** By path, for the files that git has merged. */
  merges?: ReadonlyMap<string, MergeProof>;
  /** A manifest that lacks a file which is as planned is an error. */
  checksManifest?: boolean;
}
