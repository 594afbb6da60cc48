/**
 * `adopt` records a hand edit as generated, and `undo` makes it a hand edit again. If the manifest was committed in
 * between, git still has that record. So `undo` lists it in the history, and a commit's copy of it then proves nothing.
 */
import { collect } from "../ir/diagnostic.ts";
import type { Changeset, Opened } from "../store/changeset.ts";
import type { FileContent } from "../store/content.ts";
import { HISTORY_FOLDER } from "../store/history.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { heldIn, linesIn, recordsIn } from "./in-git.ts";
import { MANIFEST, type ManifestRecord, printRecord, recordPath } from "./records.ts";

function openList(disk: Changeset): Opened<FileContent> | undefined {
  const path = recordPath(disk, `${HISTORY_FOLDER}/undone-records`);
  const opened = collect([], () => disk.open(path));
  return opened?.path === path ? opened : undefined;
}

/** What a record says, without its targets, which may change. */
function claimOf(record: ManifestRecord): string {
  return printRecord({ ...record, targets: [] });
}

/** Adds to the changes of an undo the records that it takes back and whose content stays in the files. */
export function noteUndoneRecords(disk: Changeset): void {
  const change = disk.changes().find(({ path }) => path === recordPath(disk, MANIFEST));
  // With no manifest left, nothing is recorded, and git is not asked.
  if (change?.before?.type !== "file" || change.after?.type !== "file") return;
  const restored = new Set(recordsIn(change.after.bytes).map(claimOf));
  const removed = recordsIn(change.before.bytes).filter(
    (record) => record.kind !== "theirs" && !restored.has(claimOf(record)),
  );
  const undone = [...groupBy(removed, ({ path }) => path)].flatMap(([path, records]) =>
    heldIn(collect([], () => disk.open(path))?.content?.bytes, path, records),
  );
  const list = undone.length > 0 && openList(disk);
  if (!list) return;
  const lines = unique([...linesIn(list.content?.bytes).filter(Boolean), ...undone.map(claimOf)]);
  disk.write(list, `${lines.join("\n")}\n`, { worth: "state" });
}

/** Tells whether an undo in this checkout has taken a record back. */
export function undoneTest(disk: Changeset): (record: ManifestRecord) => boolean {
  const undone = new Set(linesIn(openList(disk)?.content?.bytes));
  return (record) => undone.has(claimOf(record));
}
