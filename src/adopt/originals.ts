/** Finds and removes the originals of adopted items, so that no tool loads an item twice. */
import { posix } from "node:path";
import { statOf } from "../disk/read.ts";
import type { Target } from "../emit/target.ts";
import type { Output } from "../ir/output.ts";
import type { Claim } from "../plan/request.ts";
import { folderOf } from "../read/classify.ts";
import { settingsOf } from "../read/discovery.ts";
import type { NativeItem } from "../read/item.ts";
import type { NativeProject } from "../read/project.ts";
import { linkedByText } from "../read/project.ts";
import { pathsUnder, stepsTo, type Tree } from "../read/tree.ts";
import type { Changeset } from "../store/changeset.ts";
import { asList, groupBy, unique, type Value, valueAt } from "../syntax/data.ts";
import { ignoreLiteral } from "../syntax/quoting.ts";
import { hasEntries } from "./left-alone.ts";

/** The files that an item consists of, if it has files to itself. */
export function filesOf(tree: Tree, item: NativeItem): string[] {
  // A file of rules that agf wrote has no entries to claim, and is written anew.
  if (hasEntries(item.file) && (item.entries.length > 0 || item.generator !== "agf")) return [];
  return item.file.kind === "skill" ? pathsUnder(tree, folderOf(item.file)) : [item.file.path];
}

export function claimsOf(items: readonly NativeItem[]): Claim[] {
  return items.flatMap(({ file, entries }) => entries.map((at) => ({ path: file.path, at })));
}

/**
 * Removes `paths`, and returns what was removed. For a path behind a link, only the link is removed. The other files
 * behind that link become copies at their old paths, and so do the `unlinked` files.
 */
export function removeOriginals(
  disk: Changeset,
  tree: Tree,
  paths: readonly string[],
  unlinked: readonly string[],
): string[] {
  const adopted = new Set(paths);
  const removed = unique(
    [...paths, ...unlinked].map((path) => stepsTo(path).findLast((step) => tree.links.has(step)) ?? path),
  );
  for (const path of removed) disk.remove(disk.openLink(path));
  for (const path of unique([...unlinked, ...removed.flatMap((link) => pathsUnder(tree, link))]).filter(
    (other) => !adopted.has(other),
  )) {
    const { content, executable } = tree.bytes(path);
    disk.write(disk.open(path), content, { executable });
  }
  for (const link of removed) relinkIgnored(disk, tree, link);
  return removed;
}

/**
 * When a folder's link is removed, the ignored files behind it must still reach the tool and stay out of git. So each
 * gets a link of its own, and a line in the `.gitignore` beside the old link.
 */
function relinkIgnored(disk: Changeset, tree: Tree, link: string): void {
  const isBelow = (path: string): boolean => path.startsWith(`${link}/`);
  const topOf = (path: string): string =>
    stepsTo(path).findLast((step) => isBelow(step) && pathsUnder(tree, step).length === 0) ?? path;
  const tops = unique((tree.ignoredBehindLinks ?? []).filter(isBelow).map(topOf));
  if (tops.length === 0) return;
  for (const path of tops)
    disk.put(disk.openLink(path), { type: "link", target: posix.relative(posix.dirname(path), tree.real(path)) });
  const folder = posix.dirname(link);
  const file = disk.open(posix.join(folder, ".gitignore"));
  const old = file.content?.bytes.toString().replace(/[^\n]$/, "$&\n") ?? "";
  disk.write(file, old + tops.map((path) => `/${ignoreLiteral(posix.relative(folder, path))}\n`).join(""));
}

/** Whether a JSON text holds only empty objects and lists, a version or a schema. */
export function isEmptyConfig(text: string): boolean {
  return /^(?:[\s{}[\],]|"(?:version|\$schema)"\s*:\s*(?:\d+|"[^"]*")|"\w+"\s*:\s*(?=[{[]))*$/.test(text);
}

/** Removes the shared files among `paths` that have no entries left, and returns their paths. */
export function removeEmptyConfigs(disk: Changeset, paths: readonly string[]): string[] {
  const empty = paths.filter((path) => isEmptyConfig(disk.open(path).content?.bytes.toString() ?? ""));
  for (const path of empty) disk.remove(disk.openLink(path));
  return empty;
}

/**
 * Finds what blocks an output or one of its parent folders. `empty` has no content: a broken link, an empty file, or a
 * folder's link that git checked out as text. `files` are where a folder is needed, and `folders` where a file is
 * needed.
 */
export function obstaclesTo(
  tree: Tree,
  outputs: readonly { path: string }[],
): { empty: string[]; files: string[]; folders: string[] } {
  const listed = new Set(tree.paths);
  const above = unique(unique(outputs.map(folderOf)).flatMap(stepsTo)).filter((path) => tree.has(path));
  const isEmpty = (path: string): boolean => {
    const behind = linkedByText(tree, path);
    return (
      listed.has(path) && (behind ? !!statOf(tree.root, behind)?.isDirectory() : statOf(tree.root, path)?.size === 0)
    );
  };
  const broken = [...tree.links].filter((link) => !statOf(tree.root, link));
  const steps = new Set(broken.length > 0 ? outputs.flatMap(({ path }) => stepsTo(path)) : []);
  return {
    empty: [...broken.filter((link) => steps.has(link)), ...above.filter(isEmpty)],
    files: above.filter((path) => !isEmpty(path)),
    folders: outputs.flatMap(({ path }) =>
      !listed.has(path) && !tree.links.has(path) && statOf(tree.root, path)?.isDirectory() ? path : [],
    ),
  };
}

/** The shared files that are links to another tool's. Each must become a real file, in its own tool's format. */
export function linkedSharedFiles({ tree }: NativeProject, outputs: readonly Output[]): string[] {
  const shared = unique(outputs.flatMap(({ type, path }) => (type === "entry" ? path : [])));
  const linked = [...groupBy(shared, tree.real).values()].filter((same) => same.length > 1);
  return linked.flat().filter((path) => stepsTo(path).some((step) => tree.links.has(step)));
}

/** The settings entries that make a tool load another tool's instruction file. Its own file will have that text. */
export function instructionReferences(
  project: NativeProject,
  targets: readonly Target[],
  taken: readonly NativeItem[],
): Claim[] {
  const names = taken.flatMap(({ kind, file }) => (kind === "instructions" && file.scope === "" ? file.path : []));
  return targets.flatMap((target) =>
    (target.instructions?.alsoNamedBy ?? []).flatMap((key): Claim[] => {
      const [path = "", at] = [target.settings?.file, key.split(".")];
      const value = valueAt(settingsOf(project, target), at);
      const isOthers = (name: Value): boolean => name !== target.instructions?.file && names.includes(String(name));
      if (value !== undefined && asList(value).length > 0 && asList(value).every(isOthers)) return [{ path, at }];
      return asList(value).flatMap((name, index) => (isOthers(name) ? [{ path, at: [...at, index] }] : []));
    }),
  );
}
