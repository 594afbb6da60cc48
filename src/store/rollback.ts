import { existsSync, lstatSync, renameSync, rmSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { isConfined, realPathOf } from "../disk/paths.ts";
import { collect, type Diagnostic, warning } from "../ir/diagnostic.ts";
import { wholeFile } from "../syntax/text.ts";
import { contentAt, isSame } from "./content.ts";
import { finishedRuns, historyNames, historyPath, nextEntry, PENDING, readEntry } from "./history.ts";
import { holdsPrecious, type Journal, type JournalStep, matches } from "./journal.ts";
import { create, discard, moveIntoPlace, type Temporary, temporaryFor } from "./operations.ts";
import type { Place } from "./place.ts";

/** A journal that agf did not write here is untrusted input, and no link on the way is followed for any. */
function isReachable(place: Place, { genuine }: Journal, absolute: string): boolean {
  const parent = dirname(absolute);
  if (!(genuine || isConfined(place.root, absolute)) || realPathOf(parent) !== parent) return false;
  try {
    return lstatSync(parent).isDirectory();
  } catch {
    return false;
  }
}

/** False if the path now holds something that is neither its old content nor the run's. */
function restore({ path, before, after }: JournalStep, absolute: string, temporary: Temporary): boolean {
  const unreadable: Diagnostic[] = [];
  const now = collect(unreadable, () => contentAt(absolute, path));
  if (unreadable.length > 0) return false;
  if (isSame(now, before)) return true;
  if (!matches(now, after)) return false;
  if (before) {
    // The journal, which has the only other copy, is deleted next.
    create(temporary.hidden, before.type === "file" ? { ...before, flush: true } : before, process.umask());
    moveIntoPlace(temporary, absolute);
  } else if (now) {
    discard(absolute, now.type);
  }
  return true;
}

/**
 * Reverses those steps of the pending run that were taken, and ends it. It can itself be killed and run again. An edit
 * made since a crash stays, and the old content that it covers goes to the history. Gives the steps that it left.
 */
export function rollBack(place: Place, journal: Journal, mayBeTaken = (_step: number): boolean => true): JournalStep[] {
  const steps = journal.steps.map((step, index) => {
    const absolute = resolve(place.root, step.path);
    return { step, absolute, temporary: temporaryFor(place, absolute, journal.id, index) };
  });
  for (const { absolute, temporary } of steps) {
    rmSync(temporary.hidden, { recursive: true, force: true });
    if (isReachable(place, journal, absolute)) rmSync(temporary.beside, { recursive: true, force: true });
  }
  const covered: JournalStep[] = [];
  for (const { step, absolute, temporary } of steps.filter((_, index) => mayBeTaken(index)).reverse()) {
    if (!isReachable(place, journal, absolute) || !restore(step, absolute, temporary)) covered.push(step);
  }
  const pending = historyPath(place, PENDING);
  if (holdsPrecious(covered)) renameSync(pending, historyPath(place, nextEntry(historyNames(place), true)));
  else rmSync(pending);
  return covered;
}

function interrupted(message: string, help: string, detail?: string): Diagnostic {
  return { ...warning("AGF061", wholeFile(""), message, help), detail };
}

/** Under the lock: ends a run that was killed, if there is one, and says what became of it. */
export function recover(place: Place, names: readonly string[]): Diagnostic | undefined {
  if (!names.includes(PENDING)) return undefined;
  const journal = readEntry(place, PENDING);
  // No step starts before the journal is whole, and an undo is finished once its entry is gone.
  if (!journal || (journal.undoes !== undefined && !finishedRuns(names).includes(journal.undoes))) {
    rmSync(historyPath(place, PENDING), { recursive: true });
    return journal
      ? interrupted("an earlier `agf undo` was interrupted after its last change", "Do not repeat it: it is complete.")
      : interrupted("an earlier run of agf was interrupted before it changed a file", "Run that command again.");
  }
  // A file in a folder that was never made is gone with that folder.
  const kept = rollBack(place, journal).filter(({ path }) => existsSync(resolve(place.root, path)));
  return interrupted(
    `an earlier \`agf ${journal.command}\` was interrupted, so agf has rolled its changes back`,
    "Run that command again if you still want its changes.",
    kept.map(({ path }) => `${path} has changed since then, and stays as it is`).join("\n") || undefined,
  );
}
