/** What git's commits and index say about which content is agf's. Loaded only when the records leave a doubt. */
import { blobsOf, ifGitWorks, latestCommits } from "../disk/git.ts";
import { collect } from "../ir/diagnostic.ts";
import type { Changeset, Opened } from "../store/changeset.ts";
import { type FileContent, hashOf } from "../store/content.ts";
import { HISTORY_FOLDER } from "../store/history.ts";
import { groupBy, unique, type Value } from "../syntax/data.ts";
import { conflictOffset } from "../syntax/text.ts";
import { findBlock } from "./edit/block.ts";
import {
  type Address,
  entryKey,
  isPersonalContent,
  MANIFEST,
  type ManifestRecord,
  parseRecord,
  printRecord,
  recordPath,
  type StoredRecords,
} from "./records.ts";
import type { KnownFacts, MergeProof } from "./request.ts";
import { formatOf, parseShared } from "./shared-file.ts";
import { isConflict, type PlannedFile, worstOf } from "./states.ts";
import { hashOfValue, ValueNode } from "./value-tree.ts";

/** The last few changes are enough, since the version that the manifest names is one of the latest. */
const COMMITS = 20;
/** The name of git's index, where the name of a tree is expected. */
export const INDEX = "";

export function linesIn(bytes: Buffer | undefined): string[] {
  return bytes?.toString().split(/\r?\n/) ?? [];
}

export function recordsIn(manifest: Buffer | undefined): ManifestRecord[] {
  return linesIn(manifest).flatMap((line) => parseRecord(line) ?? []);
}

/** The bytes of these paths in one of git's trees. */
export function blobsIn(root: string, tree: string, paths: string[]): Map<string, Buffer | undefined> {
  const blobs = blobsOf(
    root,
    paths.map((path) => `${tree}:./${path}`),
  );
  return new Map(paths.map((path, index) => [path, blobs[index]]));
}

/** The bytes of one path in each of these trees. */
export function versionsOf(root: string, trees: readonly string[], path: string): (Buffer | undefined)[] {
  return blobsOf(
    root,
    trees.map((tree) => `${tree}:./${path}`),
  );
}

/** The latest commits up to `tip` that changed one of these files, newest first. */
export function commitsChanging(root: string, tip: string, paths: readonly string[]): string[] {
  return latestCommits(root, tip, paths, COMMITS);
}

/** Those of `records` whose content a file with these bytes has. None, if it does not parse. */
export function matchingRecords(
  bytes: Buffer | undefined,
  path: string,
  records: readonly ManifestRecord[],
): ManifestRecord[] {
  if (!bytes) return [];
  let root: ValueNode | undefined;
  const lists = new Map<ValueNode, Set<string>>();
  const itemsOf = (list: ValueNode): Set<string> =>
    lists.get(list) ??
    (lists.set(list, new Set(list.members.map(({ value }) => hashOfValue(value)))).get(list) as Set<string>);
  const matches = ({ kind, hash, at, format = formatOf(path) }: ManifestRecord): boolean => {
    if (!at) return hashOf(kind === "block" ? (findBlock(path, bytes.toString())?.text ?? "") : bytes) === hash;
    root ??= new ValueNode(parseShared(format, path, bytes).data);
    return root.find(at).some((node) => (kind === "item" ? itemsOf(node).has(hash) : hashOfValue(node.value) === hash));
  };
  return collect([], () => records.filter(matches)) ?? [];
}

/** The records that these bytes would have, for the same file, block or keys that `records` describe. */
export function recordsOfContent(bytes: Buffer, path: string, records: readonly ManifestRecord[]): ManifestRecord[] {
  let root: ValueNode | undefined;
  const hashesFor = ({ kind, at = [], format = formatOf(path) }: ManifestRecord): string[] => {
    if (kind === "file") return [hashOf(bytes)];
    if (kind === "block") return [hashOf(findBlock(path, bytes.toString())?.text ?? "")];
    if (kind !== "key") return [];
    root ??= new ValueNode(parseShared(format, path, bytes).data);
    return root.find(at).map(({ value }) => hashOfValue(value));
  };
  return collect([], () => records.flatMap((record) => hashesFor(record).map((hash) => ({ ...record, hash })))) ?? [];
}

/**
 * `adopt` records a hand edit as generated, and `undo` makes it a hand edit again. If the manifest was committed in
 * between, git still has that record. So `undo` adds it to this list, and a commit's copy of it then proves nothing.
 */
function openUndoneList(disk: Changeset): Opened<FileContent> | undefined {
  const path = recordPath(disk, `${HISTORY_FOLDER}/undone-records`);
  const opened = collect([], () => disk.open(path));
  return opened?.path === path ? opened : undefined;
}

/** A record's line without its targets, which may change. */
function withoutTargets(record: ManifestRecord): string {
  return printRecord({ ...record, targets: [] });
}

/** Lists the records that an undo removes although their content stays in the files. */
export function noteUndoneRecords(disk: Changeset): void {
  const change = disk.changes().find(({ path }) => path === recordPath(disk, MANIFEST));
  // With no manifest left, nothing is recorded, and git is not asked.
  if (change?.before?.type !== "file" || change.after?.type !== "file") return;
  const restored = new Set(recordsIn(change.after.bytes).map(withoutTargets));
  const removed = recordsIn(change.before.bytes).filter(
    (record) => isGenerated(record) && !restored.has(withoutTargets(record)),
  );
  const undone = [...groupBy(removed, ({ path }) => path)].flatMap(([path, records]) =>
    matchingRecords(collect([], () => disk.open(path))?.content?.bytes, path, records),
  );
  const list = undone.length > 0 && openUndoneList(disk);
  if (!list) return;
  const lines = unique([...linesIn(list.content?.bytes).filter(Boolean), ...undone.map(withoutTargets)]);
  disk.write(list, `${lines.join("\n")}\n`, { worth: "state" });
}

/** Makes a function that tells whether an undo in this checkout has removed a record. */
export function undoneMatcher(disk: Changeset): (record: ManifestRecord) => boolean {
  const undone = new Set(linesIn(openUndoneList(disk)?.content?.bytes));
  return (record) => undone.has(withoutTargets(record));
}

function hasContent({ before }: PlannedFile, bytes: Buffer | undefined): boolean {
  return bytes !== undefined && before !== undefined && hashOf(bytes) === hashOf(before);
}

/** Makes a function that tells whether one of these records has a value at an address. */
export function entryMatcher(records: readonly ManifestRecord[]): (at: Address, value?: Value) => boolean {
  const known = new Set(records.map(entryKey));
  return (at, value = null) => known.has(entryKey({ hash: hashOfValue(value), at }));
}

/** Whether a record describes something that agf wrote, and not an entry of the user's. */
function isGenerated({ kind }: ManifestRecord): boolean {
  return kind !== "theirs";
}

/** Marks as stale the file, or each entry, that one of the committed `records` matches. */
function acceptCommitted(file: PlannedFile, records: readonly ManifestRecord[]): void {
  const { path, before, entries } = file;
  if (!entries) {
    if (matchingRecords(before, path, records).length > 0) file.state = "stale";
    return;
  }
  const isWritten = entryMatcher(records.filter(isGenerated));
  for (const entry of entries) if (entry.state === "edited" && isWritten(entry.at, entry.found)) entry.state = "stale";
  file.state = worstOf(["stale", ...entries.filter(isConflict).map(({ state }) => state)]);
}

/** An edit of a merged file was made on the result of the merge, and not on either side's text. */
function setMergedOriginal(file: PlannedFile, { records, bytes }: MergeProof): void {
  const isMerged = entryMatcher(records.filter(isGenerated));
  for (const entry of file.entries?.filter(({ state }) => state === "edited") ?? [])
    entry.lastWritten = isMerged(entry.at, entry.wanted) ? entry.wanted : undefined;
  file.isUnproved = !file.entries && !bytes;
  if (!file.entries) file.lastWritten = conflictOffset(bytes?.toString() ?? "") < 0 ? bytes : undefined;
}

function compareWithCommits(
  disk: Changeset,
  stored: StoredRecords,
  edited: PlannedFile[],
  merges: KnownFacts["merges"],
): void {
  const [root, manifest] = [disk.place.root, stored.manifest.opened.path];
  const byPath = groupBy(stored.records, ({ path }) => path);
  const committed = blobsIn(root, "HEAD", [manifest, ...edited.map(({ path }) => path)]);
  const isUndone = undoneMatcher(disk);
  const listed = groupBy(
    recordsIn(committed.get(manifest)).filter((record) => !isUndone(record)),
    ({ path }) => path,
  );
  const isRecorded = (path: string, bytes: Buffer | undefined): boolean =>
    (byPath.get(path) ?? []).some(({ kind, hash }) => kind === "file" && bytes && hash === hashOf(bytes));
  const withoutOriginal: PlannedFile[] = [];
  for (const file of edited) {
    const { path, entries, before } = file;
    const [blob, merge] = [committed.get(path), merges?.get(path)];
    if (isRecorded(path, blob)) file.lastWritten = blob;
    // An entry that was set back to its committed value is an edit, unless the whole file was.
    acceptCommitted(file, entries && !hasContent(file, blob) ? [] : (listed.get(path) ?? []));
    if (file.state !== "edited") continue;
    if (merge) setMergedOriginal(file, merge);
    else if (!(entries || file.lastWritten || before?.includes(0))) withoutOriginal.push(file);
  }
  // History can be long, so it is searched only where the last commit has no answer.
  const commits = commitsChanging(
    root,
    "HEAD",
    withoutOriginal.map(({ path }) => path),
  );
  for (const file of withoutOriginal)
    file.lastWritten = versionsOf(root, commits, file.path).find((bytes) => isRecorded(file.path, bytes));
}

/**
 * Marks as stale each file that only looks edited, because the committed manifest lists its content, as after
 * `git restore` of one file. For a real edit, it sets `lastWritten`. If git fails, each file stays edited.
 */
export function compareEditsWithGit(
  disk: Changeset,
  stored: StoredRecords,
  files: readonly PlannedFile[],
  merges: KnownFacts["merges"],
): void {
  const edited = files.filter(({ state }) => state === "edited");
  if (edited.length > 0) ifGitWorks(() => compareWithCommits(disk, stored, edited, merges));
}

/** The personal files that git's index has with personal content, and that HEAD lacks. */
export function personalInIndex(root: string, records: ManifestRecord[]): string[] {
  const byPath = groupBy(records.filter(isPersonalContent), ({ path }) => path);
  const paths = [...byPath.keys()];
  const [staged, committed] = [blobsIn(root, INDEX, paths), blobsIn(root, "HEAD", paths)];
  return [...byPath].flatMap(([path, some]) => {
    const bytes = committed.get(path) ? undefined : staged.get(path);
    return matchingRecords(bytes, path, some).length > 0 ? path : [];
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
  const matching = [...byPath].flatMap(([path, some]) => matchingRecords(blobs.get(path), path, some));
  return new Set(matching.filter((record) => !listed.has(printRecord(record))));
}
