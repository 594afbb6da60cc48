import { type ManifestRecord, NO_HASH } from "./records.ts";
import type { PlannedFile } from "./states.ts";
import type { Subject } from "./subject.ts";

/** The record that lets a shared file go with agf's last entry, if agf made the file or has taken it over. */
export function creationRecords(subject: Subject): ManifestRecord[] {
  const { path, opened, records, claimed, isRecovering, isSynced } = subject;
  const isOurs = !opened.content || isRecovering || isSynced || claimed.length > 0;
  const isCreated = isOurs || records.some(({ kind }) => kind === "created");
  return isCreated ? [{ path, kind: "created", hash: NO_HASH, targets: [] }] : [];
}

/** Notes a shared file's new bytes, or without any its removal. `isForced`: bytes that agf did not write go. */
export function noteShared(
  { disk, opened }: Subject,
  file: PlannedFile,
  after: Buffer | undefined,
  isForced: boolean,
): void {
  const worth = isForced ? "precious" : "generated";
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
