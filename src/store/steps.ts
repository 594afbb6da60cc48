/** Turns changes into the ordered steps of a transaction, including the folders to create and remove. */
import { lstatSync, readdirSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { isSameEntry, projectPath } from "../disk/paths.ts";
import { onFile, refuseFile } from "../disk/read.ts";
import { error, Refusal } from "../ir/diagnostic.ts";
import { foldName } from "../syntax/file-names.ts";
import { wholeFile } from "../syntax/text.ts";
import type { Change } from "./changeset.ts";
import { type Content, contentAt, isSame } from "./content.ts";
import { absoluteIn, type Destination, mayWrite, parentOf } from "./destination.ts";

export interface FileStep extends Change {
  absolute: string;
}

/** What an undo knows of the folders, so that it restores them exactly. */
export interface FolderHistory {
  mayRemove(path: string): boolean;
  modeOf(path: string): number | undefined;
}

export const CHANGED_MEANWHILE = "AGF029";

function changedMeanwhile(path: string): Refusal {
  const message = "this changed while agf was running, so nothing was written";
  return new Refusal(error(CHANGED_MEANWHILE, wholeFile(path), message, "Run the command again."));
}

export function assertUnchanged({ absolute, path, before }: FileStep): void {
  const likely = before?.type === "file" ? before.bytes : undefined;
  if (!isSame(contentAt(absolute, path, likely), before)) throw changedMeanwhile(path);
}

/** A folder and all folders below it. A link to a folder is none. */
function foldersFrom(absolute: string): string[] {
  if (!lstatSync(absolute, { throwIfNoEntry: false })?.isDirectory()) return [];
  return [absolute, ...readdirSync(absolute).flatMap((name) => foldersFrom(join(absolute, name)))];
}

/** The folders that hold nothing but what is removed, deepest first. A link takes the place of each `replaced` path. */
function emptiedFolders(
  destination: Destination,
  removals: FileStep[],
  replaced: string[],
  stays: (folder: string) => boolean,
): FileStep[] {
  const gone = new Set(removals.map(({ absolute }) => absolute));
  const candidates = new Set(replaced.flatMap(foldersFrom));
  for (const absolute of gone) {
    for (let folder = parentOf(absolute); folder.startsWith(destination.root + sep); folder = parentOf(folder)) {
      if (candidates.has(folder)) break;
      if (mayWrite(destination, folder)) candidates.add(folder);
    }
  }
  return [...candidates]
    .sort((a, b) => b.length - a.length)
    .flatMap((absolute): FileStep[] => {
      if (stays(absolute) || !readdirSync(absolute).every((name) => gone.has(join(absolute, name)))) return [];
      gone.add(absolute);
      const path = projectPath(destination.root, absolute);
      return [{ path, absolute, before: contentAt(absolute, path), worth: "generated" }];
    });
}

const GIT_IGNORE_FILE = /(?:^|\/)(?:\.gitignore|(info\/exclude))$/;

/**
 * Git must ignore a personal file for as long as it exists, also when the run is killed. So a list of ignored paths
 * grows before the other files are written, and shrinks after them. The repository's own list grows first.
 */
function rankOf({ path, before, after }: Change): number {
  const match = GIT_IGNORE_FILE.exec(path);
  if (!match) return 0;
  const size = (content?: Content): number => (content?.type === "file" ? content.bytes.length : 0);
  if (size(after) < size(before)) return 1;
  return match[1] ? -2 : -1;
}

/** Removals, then the folders that they empty, then each write after its new folders. Checks all against the disk. */
export function stepsOf(destination: Destination, changes: readonly Change[], history?: FolderHistory): FileStep[] {
  const ordered = changes.toSorted((a, b) => rankOf(a) - rankOf(b));
  const all = ordered.map(({ path, before, after, worth, linkedFolder }): FileStep => {
    return { path, before, after, worth, linkedFolder, absolute: absoluteIn(destination, path) };
  });
  const removals = all.filter(({ after }) => !after);
  const removed = new Set(removals.map(({ absolute }) => absolute));
  const removedNames = new Set([...removed].map(foldName));
  const onDisk = new Map<string, boolean>([[destination.root, true]]);

  const exists = (folder: string): boolean => {
    let known = onDisk.get(folder);
    if (known === undefined) {
      const path = projectPath(destination.root, folder);
      const reachable = parentOf(folder) === folder || (exists(parentOf(folder)) && !removed.has(folder));
      const stats = reachable ? onFile(path, () => lstatSync(folder, { throwIfNoEntry: false })) : undefined;
      if (stats && !stats.isDirectory()) throw changedMeanwhile(path);
      known = stats !== undefined;
      onDisk.set(folder, known);
    }
    return known;
  };
  const check = (step: FileStep, isRemovedFirst: boolean): void => {
    if (!mayWrite(destination, step.absolute)) {
      const message = "this is outside the project or inside `.git`, so agf will not change it";
      throw refuseFile("AGF024", step.path, message, "Change it by hand.");
    }
    const reachable = exists(parentOf(step.absolute));
    if (!reachable && step.before) throw changedMeanwhile(step.path);
    if (reachable && (step.before || !isRemovedFirst)) assertUnchanged(step);
  };

  const needed = new Set([destination.root]);
  for (const step of removals) check(step, false);
  for (const { absolute, after } of all) {
    for (let folder = parentOf(absolute); after && !needed.has(folder); folder = parentOf(folder)) needed.add(folder);
  }
  for (const { linkedFolder } of removals) if (linkedFolder) needed.add(resolve(destination.root, linkedFolder));
  const stays = (folder: string): boolean =>
    needed.has(folder) || history?.mayRemove(projectPath(destination.root, folder)) === false;
  const links = all.filter(({ absolute, after }) => after?.type === "link" && exists(parentOf(absolute)));
  const replaced = links.map(({ absolute }) => absolute);
  const emptied = emptiedFolders(destination, removals, replaced, stays);
  for (const { absolute } of emptied) removedNames.add(foldName(absolute));
  for (const step of all) {
    if (step.after) check(step, removedNames.size > 0 && removedNames.has(foldName(step.absolute)));
  }

  const writes: FileStep[] = [];
  const made = new Set([destination.root]);
  const defaultMode = 0o777 & ~process.umask();
  // Where letter case does not count, removing the folder `Deploy` removes `deploy`.
  const goesInOtherCase = (folder: string): boolean =>
    removedNames.has(foldName(folder)) &&
    emptied.some(({ absolute }) => foldName(absolute) === foldName(folder) && isSameEntry(absolute, folder));
  const makeFolder = (absolute: string): void => {
    if (made.has(absolute)) return;
    made.add(absolute);
    makeFolder(parentOf(absolute));
    if (exists(absolute) && !goesInOtherCase(absolute)) return;
    const path = projectPath(destination.root, absolute);
    const mode = history?.modeOf(path) ?? defaultMode;
    writes.push({ path, absolute, after: { type: "folder", mode }, worth: "generated" });
  };
  for (const step of all) {
    if (!step.after) continue;
    makeFolder(parentOf(step.absolute));
    writes.push(step);
  }
  return [...removals, ...emptied, ...writes];
}
