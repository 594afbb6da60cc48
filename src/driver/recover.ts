/** The first step of every command and library function: roll back an interrupted run before any file is read. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Diagnostic } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import { possibleRoots } from "../source/root.ts";
import { type Destination, projectDestination } from "../store/destination.ts";
import { HISTORY_FOLDER } from "../store/history.ts";
import { recoverInterrupted } from "../store/transaction.ts";

/**
 * An interrupted first run may have written no config yet, or only a part of the source, so the history is the only
 * sure sign of where it ran.
 */
function rootsWithHistory(path: string): string[] {
  return [...possibleRoots(path)].filter((folder) => existsSync(join(folder, SOURCE_FOLDER, HISTORY_FOLDER)));
}

async function loadHomeDestination(): Promise<Destination> {
  const { findHome, homePlace } = await import("../layers/home.ts");
  return homePlace(findHome());
}

/**
 * Rolls back an interrupted run in the project of each of these absolute paths, or with `global` in the home folder.
 * Gives a warning for each.
 */
export async function recoverInterruptedRuns(paths: readonly string[], global = false): Promise<Diagnostic[]> {
  const roots = global ? [] : [...new Set(paths.flatMap(rootsWithHistory))];
  const destinations = global ? [await loadHomeDestination()] : roots.map((root) => projectDestination(root));
  return destinations.flatMap((destination) => recoverInterrupted(destination) ?? []);
}
