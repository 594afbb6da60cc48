import type { EntryOutput, Output } from "../ir/output.ts";
import type { Changeset, Opened } from "../store/changeset.ts";
import type { FileContent } from "../store/content.ts";
import type { KeyPath } from "../syntax/data.ts";
import type { ManifestRecord } from "./records.ts";

/** One path to plan: what is wanted there, what is there, and what the records say. */
export interface Subject<Wanted extends Output = Output> {
  disk: Changeset;
  path: string;
  opened: Opened<FileContent>;
  outputs: Wanted[];
  records: ManifestRecord[];
  isSelected(targets: readonly string[]): boolean;
  isGrant(output: EntryOutput): boolean;
  /** What `adopt` has taken into the source: an entry by its path, or with the empty path the whole file or block. */
  claimed: KeyPath[];
  /** agnostic-ai wrote the file as it now is. */
  isSynced: boolean;
  /** Both records are gone, so only the plan can tell what is agf's. */
  isRecovering: boolean;
  /** False for `eject`: a block's lines become the user's. */
  markers: boolean;
}

export function claimsWhole({ claimed }: Pick<Subject, "claimed">): boolean {
  return claimed.some((path) => path.length === 0);
}

const BOM = "\ufeff";

/** A shared file's text as it is, line ends too, and the way back to bytes. */
export function rawText({ content }: Opened<FileContent>): { text: string; encode(text: string): Buffer } {
  const whole = content?.bytes.toString() ?? "";
  const bom = whole.startsWith(BOM) ? BOM : "";
  return { text: whole.slice(bom.length), encode: (text) => Buffer.from(bom + text) };
}
