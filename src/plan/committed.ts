/** What git's trees say about ownership. Loaded only when the records leave a doubt. */
import { posix } from "node:path";
import { blobsOf } from "../disk/git.ts";
import { collect } from "../ir/diagnostic.ts";
import { hashOf } from "../store/content.ts";
import { groupBy } from "../syntax/data.ts";
import { conflictOffset } from "../syntax/text.ts";
import { findBlock } from "./edit/block.ts";
import { editOfMerged, isEditOfMergedEntry } from "./merges.ts";
import { linesIn, Past } from "./past.ts";
import { isPersonalContent, type Owned, parseRecord, printRecord } from "./records.ts";
import { formatOf, parseShared } from "./shared-file.ts";
import { hashOfValue, Slot } from "./slot.ts";
import { isConflict, type PlannedEntry, type PlannedFile, type Verdict, worstOf } from "./states.ts";

/** The bytes of these paths in a tree of git's, or with no name in its index. `AUTO_MERGE` is what the last merge wrote. */
function blobsIn(root: string, tree: "HEAD" | "AUTO_MERGE" | "", paths: string[]): Map<string, Buffer | undefined> {
  const blobs = blobsOf(
    root,
    paths.map((path) => `${tree}:./${path}`),
  );
  return new Map(paths.map((path, index) => [path, blobs[index]]));
}

/**
 * Settles what only looks edited: git's merge of two generated files, and what the committed manifest lists, as after
 * `git restore` of one file. For a real edit, it finds the text that was edited.
 */
export function consultGit(
  root: string,
  manifest: string,
  verdicts: Verdict[],
  recordsOf: (path: string) => Owned[],
): void {
  const edited = verdicts.flatMap(({ file, merged }) => (file?.state === "edited" ? { file, merged } : []));
  if (edited.length === 0) return;
  const pathsOf = (some: typeof edited): string[] => some.map(({ file }) => file.path);
  const committed = blobsIn(root, "HEAD", [manifest, ...pathsOf(edited)]);
  const made = blobsIn(root, "AUTO_MERGE", pathsOf(edited.filter(({ merged }) => merged)));
  const listed = groupBy(
    linesIn(committed.get(manifest)).flatMap((line) => parseRecord(line) ?? []),
    ({ path }) => path,
  );
  const isGits = ({ path, before }: PlannedFile): boolean =>
    [committed.get(path), made.get(path)].some((bytes) => bytes && before && hashOf(bytes) === hashOf(before));
  const isRecorded = (path: string, bytes: Buffer | undefined): boolean =>
    recordsOf(path).some(({ kind, hash }) => kind === "file" && bytes && hash === hashOf(bytes));
  for (const { file } of edited) {
    if (isRecorded(file.path, committed.get(file.path))) file.lastWritten = committed.get(file.path);
  }
  // History can be long, so it is searched only where the last commit has no answer.
  const lacksBase = (file: PlannedFile): boolean => !(file.entries || file.lastWritten || file.before?.includes(0));
  const open = edited.filter(({ file, merged }) => (merged ? isGits(file) : lacksBase(file)));
  const past = new Past(root, posix.dirname(manifest), pathsOf(open));

  for (const { file, merged } of edited) {
    const { path, before, after, entries } = file;
    if (!before) continue;
    const mayBeMerge = merged === true && isGits(file) && conflictOffset(after?.toString() ?? "") < 0;
    const records = listed.get(path) ?? [];
    if (entries) {
      const written = new Set(
        records.flatMap(({ kind, hash, at }) => (kind === "theirs" ? [] : hash + JSON.stringify(at))),
      );
      const isStale = (entry: PlannedEntry): boolean =>
        (isGits(file) && written.has(hashOfValue(entry.found ?? null) + JSON.stringify(entry.at))) ||
        (mayBeMerge && !isEditOfMergedEntry(entry, past));
      for (const entry of entries) if (entry.state === "edited" && isStale(entry)) entry.state = "stale";
      file.state = worstOf(["stale", ...entries.filter(isConflict).map(({ state }) => state)]);
    } else if (collect([], () => heldIn(before, path, records))?.length) {
      file.state = "stale";
    } else if (mayBeMerge) {
      const edit = editOfMerged(file, recordsOf(path), past);
      if (edit) file.lastWritten = edit.base;
      else file.state = "stale";
    } else if (!merged && lacksBase(file)) {
      file.lastWritten = past.versionsOf(path).find((bytes) => isRecorded(path, bytes));
    }
  }
}

/** Those of `records` whose content a file with these bytes has. */
export function heldIn(bytes: Buffer, path: string, records: Owned[]): Owned[] {
  let root: Slot | undefined;
  const lists = new Map<Slot, Set<string>>();
  const itemsOf = (list: Slot): Set<string> =>
    lists.get(list) ??
    (lists.set(list, new Set(list.members.map(({ value }) => hashOfValue(value)))).get(list) as Set<string>);
  return records.filter(({ kind, hash, at, format = formatOf(path) }) => {
    if (!at) return hashOf(kind === "block" ? (findBlock(path, bytes.toString())?.text ?? "") : bytes) === hash;
    root ??= new Slot(parseShared(format, path, bytes).data);
    return root.find(at).some((slot) => (kind === "item" ? itemsOf(slot).has(hash) : hashOfValue(slot.value) === hash));
  });
}

/** The personal files that git's index has with personal content, and that HEAD lacks. */
export function personalInIndex(root: string, records: Owned[]): string[] {
  const byPath = groupBy(records.filter(isPersonalContent), ({ path }) => path);
  const paths = [...byPath.keys()];
  const [staged, committed] = [blobsIn(root, "", paths), blobsIn(root, "HEAD", paths)];
  return [...byPath].flatMap(([path, some]) => {
    const bytes = committed.get(path) ? undefined : staged.get(path);
    return bytes && collect([], () => heldIn(bytes, path, some))?.length ? path : [];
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
  const held = [...byPath].flatMap(([path, some]) => {
    const bytes = blobs.get(path);
    return (bytes && collect([], () => heldIn(bytes, path, some))) ?? [];
  });
  return new Set(held.filter((record) => !listed.has(printRecord(record))));
}
