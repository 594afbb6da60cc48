/** What git's trees say about ownership. Loaded only when the records leave a doubt. */
import { ifGitWorks } from "../disk/git.ts";
import { hashOf } from "../store/content.ts";
import { groupBy, type Value } from "../syntax/data.ts";
import { conflictOffset } from "../syntax/text.ts";
import { blobsIn, commitsChanging, heldIn, INDEX, linesIn, recordsIn, versionsOf } from "./in-git.ts";
import type { PathPlanner } from "./planner.ts";
import { type Address, isPersonalContent, type ManifestRecord, printRecord } from "./records.ts";
import type { MergeProof } from "./request.ts";
import { hashOfValue } from "./slot.ts";
import { isConflict, type PlannedFile, worstOf } from "./states.ts";
import { undoneTest } from "./undone.ts";

function holds({ before }: PlannedFile, bytes: Buffer | undefined): boolean {
  return bytes !== undefined && before !== undefined && hashOf(bytes) === hashOf(before);
}

/** Tells whether one of these records has a value at an address. */
function valueTest(records: readonly ManifestRecord[]): (at: Address, value?: Value) => boolean {
  const known = new Set(records.flatMap(({ kind, hash, at }) => (kind === "theirs" ? [] : hash + JSON.stringify(at))));
  return (at, value = null) => known.has(hashOfValue(value) + JSON.stringify(at));
}

/** Calls stale what one of the committed `records` matches. */
function acceptCommitted(file: PlannedFile, records: readonly ManifestRecord[]): void {
  const { path, before, entries } = file;
  if (!entries) {
    if (heldIn(before, path, records).length > 0) file.state = "stale";
    return;
  }
  const isWritten = valueTest(records);
  for (const entry of entries) if (entry.state === "edited" && isWritten(entry.at, entry.found)) entry.state = "stale";
  file.state = worstOf(["stale", ...entries.filter(isConflict).map(({ state }) => state)]);
}

/** An edit of a merged file was made on the result of the merge, and not on either side's text. */
function noteMergedBase(file: PlannedFile, { records, bytes }: MergeProof): void {
  const isMerged = valueTest(records);
  for (const entry of file.entries?.filter(({ state }) => state === "edited") ?? [])
    entry.lastWritten = isMerged(entry.at, entry.wanted) ? entry.wanted : undefined;
  file.isUnproved = !file.entries && !bytes;
  if (!file.entries) file.lastWritten = conflictOffset(bytes?.toString() ?? "") < 0 ? bytes : undefined;
}

function compareWithCommits({ disk, ledger, recordsOf, request }: PathPlanner, edited: PlannedFile[]): void {
  const [root, manifest] = [disk.place.root, ledger.manifest.opened.path];
  const committed = blobsIn(root, "HEAD", [manifest, ...edited.map(({ path }) => path)]);
  const isUndone = undoneTest(disk);
  const listed = groupBy(
    recordsIn(committed.get(manifest)).filter((record) => !isUndone(record)),
    ({ path }) => path,
  );
  const isRecorded = (path: string, bytes: Buffer | undefined): boolean =>
    recordsOf(path).some(({ kind, hash }) => kind === "file" && bytes && hash === hashOf(bytes));
  const baseless: PlannedFile[] = [];
  for (const file of edited) {
    const { path, entries, before } = file;
    const [blob, merge] = [committed.get(path), request.known?.merges?.get(path)];
    if (isRecorded(path, blob)) file.lastWritten = blob;
    // An entry that was set back to its committed value is an edit, unless the whole file was.
    acceptCommitted(file, entries && !holds(file, blob) ? [] : (listed.get(path) ?? []));
    if (file.state !== "edited") continue;
    if (merge) noteMergedBase(file, merge);
    else if (!(entries || file.lastWritten || before?.includes(0))) baseless.push(file);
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

/**
 * Settles what only looks edited because the committed manifest lists it, as after `git restore` of one file. For a
 * real edit, it finds the text that was edited. If git fails, there is no proof, and each file stays edited.
 */
export function consultGit(planner: PathPlanner): void {
  const edited = planner.verdicts.flatMap(({ file }) => (file?.state === "edited" ? file : []));
  if (edited.length > 0) ifGitWorks(() => compareWithCommits(planner, edited));
}

/** The personal files that git's index has with personal content, and that HEAD lacks. */
export function personalInIndex(root: string, records: ManifestRecord[]): string[] {
  const byPath = groupBy(records.filter(isPersonalContent), ({ path }) => path);
  const paths = [...byPath.keys()];
  const [staged, committed] = [blobsIn(root, INDEX, paths), blobsIn(root, "HEAD", paths)];
  return [...byPath].flatMap(([path, some]) => {
    const bytes = committed.get(path) ? undefined : staged.get(path);
    return heldIn(bytes, path, some).length > 0 ? path : [];
  });
}

/**
 * Those of `records` whose content is committed, though the committed manifest does not list it. On this branch it is
 * hand-written, and the checkout remembers it from another, where `adopt` took it in.
 */
export function handWrittenHere(root: string, manifest: string, records: ManifestRecord[]): Set<ManifestRecord> {
  const byPath = groupBy(records, ({ path }) => path);
  const blobs = blobsIn(root, "HEAD", [manifest, ...byPath.keys()]);
  const listed = new Set(linesIn(blobs.get(manifest)));
  const held = [...byPath].flatMap(([path, some]) => heldIn(blobs.get(path), path, some));
  return new Set(held.filter((record) => !listed.has(printRecord(record))));
}
