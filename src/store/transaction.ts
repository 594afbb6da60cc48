/** The only code that changes a user's files: all of a run's changes are made, or they are rolled back. */

import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { limitedCheckout } from "../disk/checkout.ts";
import { errorCode, isConfined, projectPath, realPathOf } from "../disk/paths.ts";
import { refuseFile } from "../disk/read.ts";
import { collect, type Diagnostic, Refusal, warning } from "../ir/diagnostic.ts";
import { wholeFile } from "../syntax/text.ts";
import type { Change } from "./changeset.ts";
import { type Content, contentAt, isSame } from "./content.ts";
import { type Destination, parentOf } from "./destination.ts";
import {
  dropOldEntries,
  finishedRuns,
  historyNames,
  historyPath,
  holdsUserContent,
  type Journal,
  type JournalHeader,
  type JournalStep,
  matches,
  nextEntry,
  PENDING,
  readEntry,
  writeJournal,
} from "./history.ts";
import { LinkCopies, makeLink } from "./link-copies.ts";
import { isHeld, isLock, withLock } from "./lock.ts";
import { retryWhileBlocked } from "./retry.ts";
import { assertUnchanged, type FileStep, stepsOf } from "./steps.ts";

/** New content is written to a temporary file and then renamed, so that no path is ever half written. */
interface Temporary {
  /** In the history folder, which git ignores. A killed run then leaves no private text where git would add it. */
  hidden: string;
  /** Beside its path, for a path on another file system. */
  beside: string;
}

function temporaryFor(destination: Destination, absolute: string, runId: string, step: number): Temporary {
  const name = `.agf-${runId}-${step}.tmp`;
  return { hidden: historyPath(destination, name), beside: absolute.slice(0, absolute.lastIndexOf(sep) + 1) + name };
}

function rename(from: string, to: string): void {
  retryWhileBlocked(() => renameSync(from, to));
}

/** A rename cannot leave its file system, so there the content is first copied. */
function moveIntoPlace({ hidden, beside }: Temporary, absolute: string): void {
  try {
    rename(hidden, absolute);
  } catch (thrown) {
    if (errorCode(thrown) !== "EXDEV") throw thrown;
    cpSync(hidden, beside, { recursive: true, verbatimSymlinks: true });
    rename(beside, absolute);
    rmSync(hidden, { recursive: true });
  }
}

/**
 * `place` is where the link will be. Where no link can be, git writes a file that holds the target, and so does this.
 * On Windows making a link takes a right, which putting an old one back must not need.
 */
function createLink(path: string, target: string, place: string, isRestored: boolean): void {
  try {
    if (limitedCheckout(dirname(place))?.hasLinks === false) writeFileSync(path, target, { flag: "wx" });
    else makeLink(path, target, place);
  } catch (thrown) {
    if (errorCode(thrown) !== "EPERM") throw thrown;
    const help = "Run `git config core.symlinks false`, and agf makes copies. Or turn on Developer Mode in Windows.";
    if (!isRestored) throw refuseFile("AGF026", place, "you do not have permission to create this link", help);
    writeFileSync(path, target, { flag: "wx" });
  }
}

function create(path: string, content: Content, umask: number, place: string, isRestored: boolean): void {
  if (content.type === "link") {
    createLink(path, content.target, place, isRestored);
    return;
  }
  if (content.type === "folder") mkdirSync(path, content.mode);
  else writeFileSync(path, content.bytes, { flag: "wx", mode: content.mode, flush: content.flush });
  if (content.mode & (umask | 0o7000)) chmodSync(path, content.mode);
}

/** Removes a file, a link or an empty folder. A folder in which something has appeared stays. */
function discard(path: string, type: Content["type"]): void {
  try {
    retryWhileBlocked(() => (type === "folder" ? rmdirSync(path) : unlinkSync(path)));
  } catch (thrown) {
    if (errorCode(thrown) !== "ENOTEMPTY") throw thrown;
  }
}

/** A journal that agf did not write here is untrusted, so it stays inside the project. No journal may follow a link. */
function isReachable(destination: Destination, { genuine }: Journal, absolute: string): boolean {
  const parent = dirname(absolute);
  if (!(genuine || isConfined(destination.root, absolute)) || realPathOf(parent) !== parent) return false;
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
    const old = before.type === "file" ? { ...before, flush: true } : before;
    create(temporary.hidden, old, process.umask(), absolute, true);
    moveIntoPlace(temporary, absolute);
  } else if (now) {
    discard(absolute, now.type);
  }
  return true;
}

/**
 * Reverses those steps of the pending run that were taken, and ends it. It can itself be killed and run again. An edit
 * made since the crash stays, and the old content of that file goes to the history. Returns the steps not reversed.
 */
function rollBack(
  destination: Destination,
  journal: Journal,
  mayBeTaken = (_step: number): boolean => true,
): JournalStep[] {
  const steps = journal.steps.map((step, index) => {
    const absolute = resolve(destination.root, step.path);
    return { step, absolute, temporary: temporaryFor(destination, absolute, journal.id, index) };
  });
  for (const { absolute, temporary } of steps) {
    rmSync(temporary.hidden, { recursive: true, force: true });
    if (isReachable(destination, journal, absolute)) rmSync(temporary.beside, { recursive: true, force: true });
  }
  const notReversed: JournalStep[] = [];
  for (const { step, absolute, temporary } of steps.filter((_, index) => mayBeTaken(index)).reverse()) {
    if (!isReachable(destination, journal, absolute) || !restore(step, absolute, temporary)) notReversed.push(step);
  }
  const pending = historyPath(destination, PENDING);
  if (holdsUserContent(notReversed))
    rename(pending, historyPath(destination, nextEntry(historyNames(destination), true)));
  else rmSync(pending);
  return notReversed;
}

function interrupted(message: string, help: string, detail?: string): Diagnostic {
  return { ...warning("AGF061", wholeFile(""), message, help), detail };
}

/** Under the lock: ends a run that was killed, if there is one, and says what became of it. */
function recover(destination: Destination, names: readonly string[]): Diagnostic | undefined {
  if (!names.includes(PENDING)) return undefined;
  const journal = readEntry(destination, PENDING);
  // No step starts before the journal is whole, and an undo is finished once its entry is gone.
  if (!journal || (journal.undoes !== undefined && !finishedRuns(names).includes(journal.undoes))) {
    rmSync(historyPath(destination, PENDING), { recursive: true });
    return journal
      ? interrupted("an earlier `agf undo` was interrupted after its last change", "Do not repeat it: it is complete.")
      : interrupted("an earlier run of agf was interrupted before it changed a file", "Run that command again.");
  }
  // A file in a folder that was never made is gone with that folder.
  const kept = rollBack(destination, journal).filter(({ path }) => existsSync(resolve(destination.root, path)));
  return interrupted(
    `an earlier \`agf ${journal.command}\` was interrupted, so agf has rolled its changes back`,
    "Run that command again if you still want its changes.",
    kept.map(({ path }) => `${path} has changed since then, and stays as it is`).join("\n") || undefined,
  );
}

const ADVICE: Record<string, string> = {
  ENOSPC: "Free some disk space, then run the command again.",
  EDQUOT: "Free some space in your disk quota, then run the command again.",
  EBUSY: "Close the program that has this file open, then run the command again.",
  ENAMETOOLONG: "Give the spec or file a shorter name.",
};

/** Turns a failed file operation into a refusal. Any other error is returned as it is. */
function asWriteFailure(thrown: unknown, path: string, outcome = "so nothing was changed"): unknown {
  const code = errorCode(thrown);
  if (!code) return thrown;
  const help =
    ADVICE[code] ?? "Check the owner and permissions of the file and its folder, then run the command again.";
  return refuseFile("AGF026", path, `this cannot be written (${code}), ${outcome}`, help);
}

function locked<T>(destination: Destination, work: (historyNames: string[]) => T): T {
  try {
    return withLock(destination, work);
  } catch (thrown) {
    throw asWriteFailure(thrown, projectPath(destination.root, historyPath(destination)));
  }
}

/**
 * Rolls back a run that was killed, and says so. Call it before reading any file. It takes the lock only if a run has
 * left something behind or is writing right now, and in the second case it waits for that run to finish.
 */
export function recoverInterrupted(destination: Destination): Diagnostic | undefined {
  const names = historyNames(destination);
  if (names.includes(PENDING)) return locked(destination, (held) => recover(destination, held));
  // A run that was killed outside its transaction has left only its lock, which need not stop a command that only reads.
  const locks = names.filter(isLock);
  if (locks.length === 0 || locks.some((name) => isHeld(destination, name))) return undefined;
  return collect([], () => locked(destination, (held) => recover(destination, held)));
}

/**
 * Runs `work` under the lock. If another run was killed since this one began, the files that this one has read may be
 * half changed. That run is then rolled back, and this one is refused.
 */
export function exclusively<T>(destination: Destination, work: (historyNames: string[]) => T): T {
  return locked(destination, (names) => {
    const renotReversed = recover(destination, names);
    if (renotReversed) throw new Refusal({ ...renotReversed, severity: "error", help: "Run this command again." });
    return work(names);
  });
}

/** Waits for a running transaction to end. Call it before planning changes. */
export function waitForOtherRun(destination: Destination): void {
  if (historyNames(destination).some((name) => name === PENDING || isLock(name)))
    exclusively(destination, () => undefined);
}

/** Under the lock: journals the steps and takes them. The run is complete once `commit` has returned. */
export function transact(
  destination: Destination,
  steps: FileStep[],
  about: Omit<JournalHeader, "id" | "time">,
  commit: () => void,
): void {
  const id = Math.random().toString(36).slice(2, 10).padEnd(8, "0");
  const pending = historyPath(destination, PENDING);
  const umask = process.umask();
  let [current, done] = [projectPath(destination.root, pending), 0];
  const changesLinks = steps.some(({ before, after }) => before?.type === "link" || after?.type === "link");
  const checkout = changesLinks ? limitedCheckout(destination.root) : undefined;
  const copies = checkout && new LinkCopies(checkout);
  copies?.prepare(steps, destination.root);
  try {
    writeJournal(pending, { ...about, id, time: new Date().toISOString() }, steps);

    // All new content goes to temporary files first, where a full disk harms nothing. A new folder is filled, then renamed.
    const newFolders = new Map<string, string>();
    const temporaries = steps.map(({ path, absolute, after }, index) => {
      if (!after) return undefined;
      current = path;
      const parent = parentOf(absolute);
      const within = newFolders.get(parent);
      const temporary = temporaryFor(destination, absolute, id, index);
      const aside = within ? within + absolute.slice(parent.length) : temporary.hidden;
      create(aside, after, umask, absolute, about.undoes !== undefined);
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
    current = projectPath(destination.root, pending);
    if (checkout?.hasLinks === false) copies?.stage(steps);
    commit();
  } catch (thrown) {
    try {
      const journal = readEntry(destination, PENDING);
      // The files of a renamed folder are in place before their own steps are counted.
      const placed = steps.slice(0, done).flatMap(({ path, after }) => (after?.type === "folder" ? `${path}/` : []));
      const isTaken = ({ path }: FileStep, index: number): boolean =>
        index < done || placed.some((folder) => path.startsWith(folder));
      const taken = steps.map(isTaken);
      if (journal) rollBack(destination, journal, (index) => taken[index] === true);
      else rmSync(pending, { force: true });
    } catch (second) {
      if (done > 0) throw asWriteFailure(second, current, "and the next run will finish putting the files back");
    }
    throw asWriteFailure(thrown, current);
  }
}

/**
 * Makes the changes in one transaction that `undo` can reverse. `command` names it in the history.
 * Returns the name of its entry there, which a second transaction of the same command passes as `continues`.
 * Throws a `Refusal`, with nothing changed, if a path no longer holds what was expected or cannot be written.
 */
export function apply(
  destination: Destination,
  changes: readonly Change[],
  command: string,
  continues?: string,
): string | undefined {
  if (changes.length === 0) return undefined;
  return exclusively(destination, (names) => {
    const pending = historyPath(destination, PENDING);
    const entry = nextEntry(names, holdsUserContent(changes));
    const isUndoable = changes.some(({ worth }) => worth !== "state");
    transact(destination, stepsOf(destination, changes), { command, continues }, () =>
      isUndoable ? rename(pending, historyPath(destination, entry)) : unlinkSync(pending),
    );
    if (isUndoable) dropOldEntries(destination, [...names, entry]);
    return isUndoable ? entry : undefined;
  });
}
