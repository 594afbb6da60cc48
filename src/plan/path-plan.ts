/** The input and the result of planning one path, and the steps that all kinds of shared file have in common. */
import type { EntryOutput, Output } from "../ir/output.ts";
import type { Changeset, Opened } from "../store/changeset.ts";
import type { FileContent } from "../store/content.ts";
import type { KeyPath } from "../syntax/data.ts";
import { type ManifestRecord, NO_HASH } from "./records.ts";
import type { Reformatted } from "./reformatted.ts";
import type { PlannedFile } from "./states.ts";

/** One path to plan: what is wanted there, what is there, and what the records say. */
export interface PathInput<Wanted extends Output = Output> {
  disk: Changeset;
  path: string;
  opened: Opened<FileContent>;
  outputs: Wanted[];
  records: ManifestRecord[];
  isSelected(targets: readonly string[]): boolean;
  isGrant(output: EntryOutput): boolean;
  /** What `adopt` has taken into the source: an entry by its path, or with the empty path the whole file or block. */
  claimed: KeyPath[];
  /** agnostic-ai wrote the file, and nobody has changed it since. */
  isFromAgnosticAi: boolean;
  /** The records of this path are lost, so only the plan can tell what is agf's. */
  areRecordsLost: boolean;
  /** False for `eject`: a block's lines become the user's. */
  markers: boolean;
  reformatted?: Reformatted;
}

/** The plan for one path. */
export interface PathResult {
  file?: PlannedFile;
  /** The records of the path afterwards. */
  records: ManifestRecord[];
  /** A link makes it the same file as an earlier path, whose result tells what was there. */
  isAlias?: boolean;
}

export function claimsWhole({ claimed }: Pick<PathInput, "claimed">): boolean {
  return claimed.some((path) => path.length === 0);
}

const BOM = "\ufeff";

/** A shared file's text with its own line ends, and a function that encodes text with the same byte order mark. */
export function rawText({ content }: Opened<FileContent>): { text: string; encode(text: string): Buffer } {
  const whole = content?.bytes.toString() ?? "";
  const bom = whole.startsWith(BOM) ? BOM : "";
  return { text: whole.slice(bom.length), encode: (text) => Buffer.from(bom + text) };
}

/** If agf created a shared file or has taken it over, this record lets agf delete the file with its last entry. */
export function creationRecords(input: PathInput): ManifestRecord[] {
  const { path, opened, records, claimed, areRecordsLost, isFromAgnosticAi } = input;
  const isOurs = !opened.content || areRecordsLost || isFromAgnosticAi || claimed.length > 0;
  const isCreated = isOurs || records.some(({ kind }) => kind === "created");
  return isCreated ? [{ path, kind: "created", hash: NO_HASH, targets: [] }] : [];
}

/** Notes a shared file's new bytes, or its removal if there are none. */
export function writeSharedFile(
  { disk, opened }: PathInput,
  file: PlannedFile,
  after: Buffer | undefined,
  replacesUserContent: boolean,
): void {
  const worth = replacesUserContent ? "precious" : "generated";
  const before = opened.content?.bytes;
  // The new file holds the only copy of the user's own entries.
  if (after) disk.write(opened, after, { worth, flush: before !== undefined });
  else disk.remove(opened, worth);
  Object.assign(file, {
    action: after ? (before ? "update" : "create") : "delete",
    size: after?.length ?? 0,
    before,
    after,
  });
}
