/** The first step of every command and library function: end any run that was interrupted, before a file is read. */
import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Diagnostic } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import { CONFIG_FILES } from "../source/root.ts";
import { HISTORY_FOLDER } from "../store/history.ts";
import { type Place, projectPlace } from "../store/place.ts";
import { recoverInterrupted } from "../store/transaction.ts";

/**
 * The folders at or above `path` that have a history, up to the project's root. An interrupted first run may have
 * written no config yet, or only a part of the source, so the history is the only sure sign of where it ran.
 */
function rootsWithHistory(path: string): string[] {
  const roots: string[] = [];
  let folder = path;
  while (!existsSync(folder) && dirname(folder) !== folder) folder = dirname(folder);
  for (folder = realpathSync.native(folder); ; folder = dirname(folder)) {
    const holds = (name: string): boolean => existsSync(join(folder, name));
    if (holds(`${SOURCE_FOLDER}/${HISTORY_FOLDER}`)) roots.push(folder);
    if ([".git", ...CONFIG_FILES].some(holds) || dirname(folder) === folder) return roots;
  }
}

async function homeAsPlace(): Promise<Place> {
  const { findHome, homePlace } = await import("../layers/home.ts");
  return homePlace(findHome());
}

/**
 * Rolls back an interrupted run in the project of each of these absolute paths, or with `global` in the home folder.
 * Gives a warning for each.
 */
export async function recoverInterruptedRuns(paths: readonly string[], global = false): Promise<Diagnostic[]> {
  const roots = global ? [] : [...new Set(paths.flatMap(rootsWithHistory))];
  const places = global ? [await homeAsPlace()] : roots.map((root) => projectPlace(root));
  return places.flatMap((place) => recoverInterrupted(place) ?? []);
}
