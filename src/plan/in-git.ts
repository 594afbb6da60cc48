/** Generated files and their records, as git's trees have them. */
import { blobsOf, latestCommits } from "../disk/git.ts";
import { collect } from "../ir/diagnostic.ts";
import { hashOf } from "../store/content.ts";
import { findBlock } from "./edit/block.ts";
import { type ManifestRecord, parseRecord } from "./records.ts";
import { formatOf, parseShared } from "./shared-file.ts";
import { hashOfValue, Slot } from "./slot.ts";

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
export function heldIn(bytes: Buffer | undefined, path: string, records: readonly ManifestRecord[]): ManifestRecord[] {
  if (!bytes) return [];
  let root: Slot | undefined;
  const lists = new Map<Slot, Set<string>>();
  const itemsOf = (list: Slot): Set<string> =>
    lists.get(list) ??
    (lists.set(list, new Set(list.members.map(({ value }) => hashOfValue(value)))).get(list) as Set<string>);
  const isHeld = ({ kind, hash, at, format = formatOf(path) }: ManifestRecord): boolean => {
    if (!at) return hashOf(kind === "block" ? (findBlock(path, bytes.toString())?.text ?? "") : bytes) === hash;
    root ??= new Slot(parseShared(format, path, bytes).data);
    return root.find(at).some((slot) => (kind === "item" ? itemsOf(slot).has(hash) : hashOfValue(slot.value) === hash));
  };
  return collect([], () => records.filter(isHeld)) ?? [];
}

/** The records that these bytes would have, for the same file, block or keys that `records` describe. */
export function recordsOfContent(bytes: Buffer, path: string, records: readonly ManifestRecord[]): ManifestRecord[] {
  let root: Slot | undefined;
  const hashesFor = ({ kind, at = [], format = formatOf(path) }: ManifestRecord): string[] => {
    if (kind === "file") return [hashOf(bytes)];
    if (kind === "block") return [hashOf(findBlock(path, bytes.toString())?.text ?? "")];
    if (kind !== "key") return [];
    root ??= new Slot(parseShared(format, path, bytes).data);
    return root.find(at).map(({ value }) => hashOfValue(value));
  };
  return collect([], () => records.flatMap((record) => hashesFor(record).map((hash) => ({ ...record, hash })))) ?? [];
}
