/**
 * The lock that lets one run at a time change files.
 *
 * Each run makes a file named after its process, and holds the lock if it then sees no other live one. A dead
 * holder's file is removed by its own name, so two runs that find it at once cannot remove each other's lock.
 */
import { lstatSync, mkdirSync, rmdirSync, unlinkSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { errorCode, isMissing, projectPath } from "../disk/paths.ts";
import { error, Refusal } from "../ir/diagnostic.ts";
import { wholeFile } from "../syntax/text.ts";
import type { Destination } from "./destination.ts";
import { historyNames, historyPath } from "./history.ts";

const LONGEST_WAIT_MS = 10_000;
/** A lock is held only while files are written. Past this age, its process number belongs to some other program. */
const LONGEST_RUN_MS = 120_000;
const LOCK = /^lock-(\d+)-(.*)$/;
const IGNORE_FILE = ".gitignore";

/** `rmSync` does this too, but Node loads it on first use, which takes a millisecond. */
function removeIfThere(file: string): void {
  try {
    unlinkSync(file);
  } catch (thrown) {
    if (!isMissing(thrown)) throw thrown;
  }
}

export function isLock(name: string): boolean {
  return LOCK.test(name);
}

function thisHost(): string {
  return hostname().replace(/[^\w.-]/g, "_");
}

/** Whether the run that made this lock may still be running. */
export function isHeld(destination: Destination, name: string): boolean {
  const [, pid, holderHost] = LOCK.exec(name) ?? [];
  const stats = lstatSync(historyPath(destination, name), { throwIfNoEntry: false });
  if (!stats || Date.now() - stats.mtimeMs > LONGEST_RUN_MS) return false;
  if (holderHost !== thisHost()) return true;
  try {
    return process.kill(Number(pid), 0);
  } catch (thrown) {
    return errorCode(thrown) === "EPERM";
  }
}

/** Gives the names in the history folder once the lock is ours. */
function acquire(destination: Destination, own: string): string[] {
  const deadline = Date.now() + LONGEST_WAIT_MS;
  const file = historyPath(destination, own);
  for (;;) {
    if (historyNames(destination).includes(own)) unlinkSync(file);
    try {
      mkdirSync(historyPath(destination), { recursive: true });
      writeFileSync(file, "", { flag: "wx" });
    } catch (thrown) {
      // Another run has just ended and removed the empty folder.
      if (errorCode(thrown) === "ENOENT" && Date.now() < deadline) continue;
      throw thrown;
    }
    const names = historyNames(destination);
    const others = names.filter((name) => isLock(name) && name !== own);
    const holder = others.find((name) => isHeld(destination, name));
    if (!holder) {
      for (const name of others) removeIfThere(historyPath(destination, name));
      return names;
    }
    unlinkSync(file);
    if (Date.now() > deadline) {
      const at = wholeFile(projectPath(destination.root, historyPath(destination, holder)));
      const help = "Wait for it to end. If none is running, delete this file.";
      throw new Refusal(error("AGF028", at, "another run of agf is changing these files", help));
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10 + Math.random() * 40);
  }
}

/** A run that leaves no history leaves no folder. */
function release(destination: Destination, own: string): void {
  try {
    unlinkSync(historyPath(destination, own));
    if (historyNames(destination).some((name) => name !== IGNORE_FILE)) return;
    removeIfThere(historyPath(destination, IGNORE_FILE));
    rmdirSync(historyPath(destination));
    rmdirSync(destination.records);
  } catch {
    // The work is done, or has its own error to report. What is left here is a stale lock file, or a folder in use.
  }
}

export function withLock<T>(destination: Destination, work: (historyNames: string[]) => T): T {
  const own = `lock-${process.pid}-${thisHost()}`;
  try {
    const names = acquire(destination, own);
    // The folder ignores itself, since a project with no source has no other ignore file of agf's.
    const ignoreFile = historyPath(destination, IGNORE_FILE);
    const size = lstatSync(ignoreFile, { throwIfNoEntry: false })?.size;
    // A run that was killed may have left it empty.
    if (size === 0) unlinkSync(ignoreFile);
    if (!size) writeFileSync(ignoreFile, "*\n", { flag: "wx" });
    return work(names);
  } finally {
    release(destination, own);
  }
}
