/** One line of the manifest or the state: something that agf wrote, or must know about a shared file. */
import type { EntryOutput } from "../ir/output.ts";
import { isFields } from "../syntax/data.ts";

export type Address = EntryOutput["at"];

/**
 * - `file`, `block`, `key`, `item`, `default`: an output, with the hash of what was written.
 * - `created`, `made`: a shared file, or a mapping or list in one, that was not there before agf.
 * - `theirs`: the user's item in a list that agf shares, so that it is never taken for an edit of one of agf's;
 *   or a planned grant that the user had already.
 * - `synced`: a file that agnostic-ai wrote, until agf has taken it over.
 */
const KINDS = ["file", "block", "key", "item", "default", "created", "made", "theirs", "synced"] as const;
export type RecordKind = (typeof KINDS)[number];
const ADDRESSED: readonly string[] = ["key", "item", "default", "made", "theirs"];

export interface Owned {
  path: string;
  kind: RecordKind;
  hash: string;
  targets: string[];
  format?: EntryOutput["format"];
  at?: Address;
  /**
   * Absent for a line of the manifest. A `personal` one never goes there. A `remembered` one was there when this
   * checkout last compiled: it proves that content is agf's, but a mismatch may only mean another branch.
   */
  only?: "personal" | "remembered";
}

export const NO_HASH = "-";

/** Whether it is of a personal output. What agnostic-ai wrote is kept out of the manifest too, but is the team's. */
export function isPersonalRecord({ only, kind }: Owned): boolean {
  return only === "personal" && kind !== "synced";
}

/** Whether it is of something that agf put into a personal file, and not only about that file's shape. */
export function isPersonalContent(record: Owned): boolean {
  return isPersonalRecord(record) && ["file", "block", "key", "item"].includes(record.kind);
}

export function printRecord({ path, kind, hash, targets, format, at }: Owned): string {
  const line = `${path}\t${kind}\t${hash}\t${targets.join(",") || "-"}`;
  return at ? `${line}\t${format}\t${JSON.stringify(at)}` : line;
}

function parseAddress(text: string | undefined): Address | undefined {
  try {
    const steps: unknown = JSON.parse(text ?? "");
    const isStep = (step: unknown): boolean => typeof step === "string" || (isFields(step) && isFields(step.where));
    return Array.isArray(steps) && steps.every(isStep) ? steps : undefined;
  } catch {
    return undefined;
  }
}

/** Nothing for a line that is no record. */
export function parseRecord(line: string, only?: Owned["only"]): Owned | undefined {
  const [path, word, hash, names, format, address] = line.split("\t");
  const kind = KINDS.find((known) => known === word);
  if (!path || !kind || !hash || !names) return undefined;
  const record: Owned = { path, kind, hash, targets: names === "-" ? [] : names.split(","), only };
  if (!ADDRESSED.includes(kind)) return record;
  const at = parseAddress(address);
  const isSound = at && (at.length > 0 || kind === "made") && (format === "json" || format === "toml");
  return isSound ? { ...record, format, at } : undefined;
}
