/** What git's trees say about ownership. Loaded only when the records leave a doubt. */
import { hashOf } from "../store/content.ts";
import { groupBy, type Value } from "../syntax/data.ts";
import { conflictOffset } from "../syntax/text.ts";
import { blobsIn, commitsChanging, heldIn, linesIn, recordsIn, versionsOf } from "./in-git.ts";
import { type Join, Joins } from "./merges.ts";
import type { Planner } from "./planner.ts";
import { type Address, isPersonalContent, type Owned, printRecord } from "./records.ts";
import { hashOfValue } from "./slot.ts";
import { isConflict, type PlannedFile, worstOf } from "./states.ts";

function holds({ before }: PlannedFile, bytes: Buffer | undefined): boolean {
  return bytes !== undefined && before !== undefined && hashOf(bytes) === hashOf(before);
}

/** Tells whether one of these records has a value at an address. */
function valueTest(records: readonly Owned[]): (at: Address, value?: Value) => boolean {
  const known = new Set(records.flatMap(({ kind, hash, at }) => (kind === "theirs" ? [] : hash + JSON.stringify(at))));
  return (at, value = null) => known.has(hashOfValue(value) + JSON.stringify(at));
}

/** `records` are further ones that count, and `join` is set for a file that the manifest lists twice. */
function settle(file: PlannedFile, records: readonly Owned[], join: Join | undefined): void {
  const { path, before, after, entries } = file;
  const isAsJoined = holds(file, join?.bytes) && conflictOffset(after?.toString() ?? "") < 0;
  const all = [...records, ...(join?.records ?? [])];
  if (!entries) {
    if (isAsJoined || heldIn(before, path, all).length > 0) file.state = "stale";
    // An edit of a merged file was made on neither side's text.
    else if (join) file.lastWritten = conflictOffset(join.bytes?.toString() ?? "") < 0 ? join.bytes : undefined;
    return;
  }
  const [isWritten, isJoined] = [valueTest(all), valueTest(join?.records ?? [])];
  for (const entry of entries.filter(({ state }) => state === "edited")) {
    if (isWritten(entry.at, entry.found) || (isAsJoined && !join?.records)) entry.state = "stale";
    else if (join) entry.lastWritten = isJoined(entry.at, entry.wanted) ? entry.wanted : undefined;
  }
  file.state = worstOf(["stale", ...entries.filter(isConflict).map(({ state }) => state)]);
}

/**
 * Settles what only looks edited: git's merge of two generated files, and what the committed manifest lists, as after
 * `git restore` of one file. For a real edit, it finds the text that was edited.
 */
export async function consultGit({ disk, ledger, verdicts, recordsOf, options }: Planner): Promise<void> {
  const edited = verdicts.flatMap(({ file, merged }) => (file?.state === "edited" ? { file, merged } : []));
  if (edited.length === 0) return;
  const [root, manifest] = [disk.place.root, ledger.manifest.opened.path];
  const committed = blobsIn(root, "HEAD", [manifest, ...edited.map(({ file }) => file.path)]);
  const listed = groupBy(recordsIn(committed.get(manifest)), ({ path }) => path);
  const joins = new Joins(root, manifest, options.outputsAt);
  const isRecorded = (path: string, bytes: Buffer | undefined): boolean =>
    recordsOf(path).some(({ kind, hash }) => kind === "file" && bytes && hash === hashOf(bytes));
  const baseless: PlannedFile[] = [];
  for (const { file, merged } of edited) {
    const { path, entries, before } = file;
    const blob = committed.get(path);
    if (isRecorded(path, blob)) file.lastWritten = blob;
    // An entry that was set back to its committed value is an edit, unless the whole file was.
    const records = entries && !holds(file, blob) ? [] : (listed.get(path) ?? []);
    settle(file, records, merged ? await joins.find(file, recordsOf(path)) : undefined);
    if (file.state === "edited" && !(merged || entries || file.lastWritten || before?.includes(0))) baseless.push(file);
  }
  // History can be long, so it is searched only where the last commit has no answer.
  const commits = commitsChanging(
    root,
    "HEAD",
    baseless.map(({ path }) => path),
  );
  for (const file of baseless)
    file.lastWritten = versionsOf(root, commits, file.path).find((bytes) => isRecorded(file.path, bytes));
}

/** The personal files that git's index has with personal content, and that HEAD lacks. */
export function personalInIndex(root: string, records: Owned[]): string[] {
  const byPath = groupBy(records.filter(isPersonalContent), ({ path }) => path);
  const paths = [...byPath.keys()];
  const [staged, committed] = [blobsIn(root, "", paths), blobsIn(root, "HEAD", paths)];
  return [...byPath].flatMap(([path, some]) => {
    const bytes = committed.get(path) ? undefined : staged.get(path);
    return heldIn(bytes, path, some).length > 0 ? path : [];
  });
}

/**
 * Those of `records` whose content is committed, though the committed manifest does not list it. On this branch it is
 * hand-written, and the checkout remembers it from another, where `adopt` took it in.
 */
export function handWrittenHere(root: string, manifest: string, records: Owned[]): Set<Owned> {
  const byPath = groupBy(records, ({ path }) => path);
  const blobs = blobsIn(root, "HEAD", [manifest, ...byPath.keys()]);
  const listed = new Set(linesIn(blobs.get(manifest)));
  const held = [...byPath].flatMap(([path, some]) => heldIn(blobs.get(path), path, some));
  return new Set(held.filter((record) => !listed.has(printRecord(record))));
}
