/** The states that a plan gives to files and entries, and what it tells about each file. */
import { type Diagnostic, error } from "../ir/diagnostic.ts";
import type { EntryOutput, Output } from "../ir/output.ts";
import { type KeyPath, unique, type Value } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import type { Address, ManifestRecord } from "./records.ts";

/**
 * Least serious first. A shared file has the most serious state of its entries.
 * - `orphaned`, `leftover`: recorded but no longer generated; with a hand edit, or without one.
 * - `stale`: as agf last wrote it, and different from the plan.
 * - `edited`, `unowned`: different from the plan and from every record; with a record, or without one.
 */
const STATES = ["unmanaged", "current", "orphaned", "leftover", "stale", "missing", "edited", "unowned"] as const;
export type State = (typeof STATES)[number];

export function worstOf(states: Iterable<State>): State {
  const present = new Set(states);
  return STATES.findLast((state) => present.has(state)) ?? "current";
}

export function isConflict({ state }: { state: State }): boolean {
  return state === "edited" || state === "unowned";
}

/** Whether a file, or an entry of it, is recorded and matches none of its records. */
export function looksEdited(file: PlannedFile): boolean {
  return [file, ...(file.entries ?? [])].some(({ state }) => state === "edited" || state === "orphaned");
}

export function isDrift({ state }: { state: State }): boolean {
  return state !== "current" && state !== "unmanaged";
}

/** The state of content that differs from the plan. */
export function stateByRecords(hash: string, records: readonly ManifestRecord[]): State {
  return records.some((record) => record.hash === hash) ? "stale" : records.length > 0 ? "edited" : "unowned";
}

/** The hashes of those records that are in the manifest. */
export function manifestHashes(records: readonly ManifestRecord[]): string[] {
  return unique(records.flatMap(({ only, hash }) => (only ? [] : hash)));
}

/** Whether the manifest has two hashes for one thing, as it has after a merge. */
export function isMerged(records: readonly ManifestRecord[]): boolean {
  return manifestHashes(records).length > 1;
}

/** An entry of a shared file that is not as planned. */
export interface PlannedEntry {
  at: Address;
  targets: string[];
  state: State;
  /** What the file has, and where. */
  found?: Value;
  foundAt?: KeyPath;
  wanted?: Value;
  /** For a missing key or item, the output that plans it. */
  output?: Output;
  /** For an edited entry, what agf wrote there, if the source still says the same. */
  lastWritten?: Value;
}

export interface PlannedFile {
  path: string;
  targets: string[];
  state: State;
  /** What applying the plan does. For an edited or unowned file, what it does when forced. */
  action: "create" | "update" | "delete" | "none";
  /** The size that it will have. */
  size: number;
  /** What it holds now and will hold. Neither is kept for a file that is current. */
  before?: Buffer;
  after?: Buffer;
  /** For a link that is to be made: what it leads to, from the root. */
  link?: string;
  /** For a folder whose place a link takes: the files in it that agf did not write. */
  filesInTheWay?: string[];
  /** For a JSON or TOML file that agf shares. */
  entries?: PlannedEntry[];
  /** The outputs that grant something, and that the file lacks although it has records. */
  missingGrants?: EntryOutput[];
  /** The entries that are left out, since they would override a denial in the file. */
  omitted?: EntryOutput[];
  /** Git merged it, and there is no proof that the result holds no hand edit. */
  isUnproved?: boolean;
  /** For a shared JSON file: whether it has a comment, a trailing comma or a byte order mark. */
  isLoose?: boolean;
  /** For an edited file that agf owns whole, what agf wrote, if the source or git's history still gives it. */
  lastWritten?: Buffer;
}

export function currentFile(path: string, targets: string[], size: number): PlannedFile {
  return { path, targets, state: "current", action: "none", size };
}

const MESSAGES: Partial<Record<State, string>> = {
  missing: "this generated file is missing",
  stale: "this generated file is out of date",
  leftover: "this is no longer generated",
};

/** AGF020 for the drift that a plain compile fixes. The plan's own diagnostics report the rest. */
export function driftDiagnostics(files: readonly PlannedFile[]): Diagnostic[] {
  return files.flatMap(({ path, state }) => {
    const message = MESSAGES[state];
    return message ? error("AGF020", wholeFile(path), message, "Run `agf compile`, and commit the result.") : [];
  });
}
