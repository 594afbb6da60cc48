/** The only code that changes a user's files: all of a run's changes are made, or none. */
import { renameSync, rmSync, unlinkSync } from "node:fs";
import { errorCode, projectPath } from "../disk/paths.ts";
import { refuseFile } from "../disk/read.ts";
import { collect, type Diagnostic, Refusal } from "../ir/diagnostic.ts";
import type { Change } from "./changeset.ts";
import { dropOldEntries, historyNames, historyPath, nextEntry, PENDING, readEntry } from "./history.ts";
import { type Heading, holdsPrecious, writeJournal } from "./journal.ts";
import { isHeld, isLock, withLock } from "./lock.ts";
import { create, discard, moveIntoPlace, temporaryFor } from "./operations.ts";
import { type Place, parentOf } from "./place.ts";
import { recover, rollBack } from "./rollback.ts";
import { assertUnchanged, type Step, stepsOf } from "./steps.ts";

const ADVICE: Record<string, string> = {
  ENOSPC: "Make room on the disk, then run the command again.",
  EDQUOT: "Make room within your disk quota, then run the command again.",
  ENAMETOOLONG: "Give the spec or file a shorter name.",
};

function worded(thrown: unknown, path: string, outcome = "so nothing was changed"): unknown {
  const code = errorCode(thrown);
  if (!code) return thrown;
  const help =
    ADVICE[code] ?? "Check the owner and permissions of the file and its folder, then run the command again.";
  return refuseFile("AGF026", path, `this cannot be written (${code}), ${outcome}`, help);
}

function locked<T>(place: Place, work: (historyNames: string[]) => T): T {
  try {
    return withLock(place, work);
  } catch (thrown) {
    throw worded(thrown, projectPath(place.root, historyPath(place)));
  }
}

/**
 * Rolls back a run that was killed, and says so. Call it before reading any file. It takes the lock only if a run has
 * left something behind or is writing right now, and in the second case it waits for that run to finish.
 */
export function recoverInterrupted(place: Place): Diagnostic | undefined {
  const names = historyNames(place);
  if (names.includes(PENDING)) return locked(place, (held) => recover(place, held));
  // A run that was killed outside its transaction has left only its lock, which need not stop a command that only reads.
  const locks = names.filter(isLock);
  if (locks.length === 0 || locks.some((name) => isHeld(place, name))) return undefined;
  return collect([], () => locked(place, (held) => recover(place, held)));
}

/**
 * Runs `work` under the lock. If another run was killed since this one began, the files that this one has read may be
 * half changed. That run is then rolled back, and this one is refused.
 */
export function exclusively<T>(place: Place, work: (historyNames: string[]) => T): T {
  return locked(place, (names) => {
    const recovered = recover(place, names);
    if (recovered) throw new Refusal({ ...recovered, severity: "error", help: "Run this command again." });
    return work(names);
  });
}

/** Waits for a running transaction. Call it before planning changes. */
export function settle(place: Place): void {
  if (historyNames(place).some((name) => name === PENDING || isLock(name))) exclusively(place, () => undefined);
}

/** Under the lock: journals the steps and takes them. The run counts as made once `commit` has returned. */
export function transact(place: Place, steps: Step[], about: Omit<Heading, "id" | "time">, commit: () => void): void {
  const id = Math.random().toString(36).slice(2, 10).padEnd(8, "0");
  const pending = historyPath(place, PENDING);
  const umask = process.umask();
  let [current, done] = [projectPath(place.root, pending), 0];
  try {
    writeJournal(pending, { ...about, id, time: new Date().toISOString() }, steps);

    // All new content is written aside first, where a full disk harms nothing. A new folder is filled, then renamed.
    const newFolders = new Map<string, string>();
    const temporaries = steps.map(({ path, absolute, after }, index) => {
      if (!after) return undefined;
      current = path;
      const parent = parentOf(absolute);
      const within = newFolders.get(parent);
      const temporary = temporaryFor(place, absolute, id, index);
      const aside = within ? within + absolute.slice(parent.length) : temporary.hidden;
      create(aside, after, umask);
      if (after.type === "folder") newFolders.set(absolute, aside);
      return within ? undefined : temporary;
    });

    for (const step of steps) {
      const temporary = temporaries[done];
      current = step.path;
      if (temporary || !step.after) assertUnchanged(step);
      if (temporary) moveIntoPlace(temporary, step.absolute);
      else if (step.before && !step.after) discard(step.absolute, step.before.type);
      done++;
    }
    current = projectPath(place.root, pending);
    commit();
  } catch (thrown) {
    try {
      const journal = readEntry(place, PENDING);
      // The files of a renamed folder are in place before their own steps are counted.
      const placed = steps.slice(0, done).flatMap(({ path, after }) => (after?.type === "folder" ? `${path}/` : []));
      const isTaken = ({ path }: Step, index: number): boolean =>
        index < done || placed.some((folder) => path.startsWith(folder));
      const taken = steps.map(isTaken);
      if (journal) rollBack(place, journal, (index) => taken[index] === true);
      else rmSync(pending, { force: true });
    } catch (second) {
      if (done > 0) throw worded(second, current, "and the next run will finish putting the files back");
    }
    throw worded(thrown, current);
  }
}

/**
 * Makes the changes in one transaction that `undo` can reverse. `command` names it in the history.
 * Throws a `Refusal`, with nothing changed, if a path no longer holds what was expected or cannot be written.
 */
export function apply(place: Place, changes: readonly Change[], command: string): void {
  if (changes.length === 0) return;
  exclusively(place, (names) => {
    const pending = historyPath(place, PENDING);
    const entry = nextEntry(names, holdsPrecious(changes));
    const isUndoable = changes.some(({ worth }) => worth !== "state");
    transact(place, stepsOf(place, changes), { command }, () =>
      isUndoable ? renameSync(pending, historyPath(place, entry)) : unlinkSync(pending),
    );
    if (isUndoable) dropOldEntries(place, [...names, entry]);
  });
}
