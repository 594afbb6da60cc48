/** Lists the runs in the history, and reverses the last one. */

import { rmSync, unlinkSync } from "node:fs";
import { resolve } from "node:path";
import { projectPath } from "../disk/paths.ts";
import { entryAt } from "../disk/stand-ins.ts";
import { collect, type Diagnostic, error, hasErrors, warning } from "../ir/diagnostic.ts";
import { unique } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import { backUp } from "./backup.ts";
import { type Change, Changeset } from "./changeset.ts";
import { type Content, isSame } from "./content.ts";
import type { Destination } from "./destination.ts";
import {
  finishedRuns,
  historyNames,
  historyPath,
  type Journal,
  type JournalStep,
  matches,
  PENDING,
  readEntry,
} from "./history.ts";
import { stepsOf } from "./steps.ts";
import { exclusively, transact } from "./transaction.ts";

export interface PastRun {
  command: string;
  time: string;
  /** The files and links that it changed. */
  paths: string[];
  /** Those whose old content agf did not write. The history never drops such a run. */
  saved: string[];
}

export interface Undone {
  /** Absent if the history is empty or its last entry is damaged. */
  run?: PastRun;
  changes: Change[];
  backups: string[];
  diagnostics: Diagnostic[];
}

export interface UndoOptions {
  /** Overwrites a newer edit, after backing it up. */
  force?: boolean;
  dryRun?: boolean;
  /** Adds further changes to those that reverse the run. */
  amend?: (disk: Changeset) => void;
  /** Finds further reasons to refuse the changes. `force` skips it. */
  objections?: (disk: Changeset) => Diagnostic[];
}

function isFolderStep({ before, after }: JournalStep): boolean {
  return before?.type === "folder" || after?.type === "folder";
}

function runOf({ command, time, steps }: Journal): PastRun {
  const files = steps.filter((step) => !isFolderStep(step) && step.worth !== "state");
  const saved = files.filter(({ before, worth }) => before && worth === "precious");
  return { command, time, paths: unique(files.map(({ path }) => path)), saved: saved.map(({ path }) => path) };
}

/** Takes the last command's entries off the end of `entries`, and joins them. Undefined if the last one is damaged. */
function takeLastRun(destination: Destination, entries: string[]): Journal | undefined {
  const last = readEntry(destination, entries.pop() as string);
  const first = last?.continues && last.continues === entries.at(-1) && readEntry(destination, last.continues);
  if (!first) return last;
  entries.pop();
  return { ...first, steps: [...first.steps, ...last.steps], genuine: first.genuine && last.genuine };
}

/** The runs that can be undone, newest first. */
export function listRuns(destination: Destination): PastRun[] {
  const [entries, runs]: [string[], PastRun[]] = [finishedRuns(historyNames(destination)), []];
  while (entries.length > 0) {
    const journal = takeLastRun(destination, entries);
    if (journal) runs.push(runOf(journal));
  }
  return runs;
}

function reversal(destination: Destination, journal: Journal, { force, amend, objections }: UndoOptions): Undone {
  const disk = new Changeset(destination);
  const [diagnostics, newer]: [Diagnostic[], Map<string, Content>] = [[], new Map()];
  for (const { path, before, after, worth } of journal.steps.filter((step) => !isFolderStep(step)).reverse()) {
    collect(diagnostics, () => {
      const seen = disk.openLink(path);
      // No run depends on the cache, so what has taken its place is ignored.
      if (worth === "state" && (seen.blockedBy || seen.path !== path || seen.content?.type === "folder")) return;
      // A folder that took the place of a file or link is gone once its files are.
      const now = seen.content?.type === "folder" ? disk.open(path) : seen;
      if (isSame(now.content, before)) return;
      const isNewer = now.content && worth !== "state" && !matches(now.content, after);
      if (now.path !== path || (isNewer && !force)) {
        const message = `this has changed since \`agf ${journal.command}\`, and undoing that would destroy the change`;
        const help = "`agf undo --force` undoes it anyway, and first copies the newer content to a `.bak` file.";
        diagnostics.push(error("AGF204", wholeFile(path), message, now.path === path ? help : "Remove the new link."));
        return;
      }
      if (isNewer && now.content) newer.set(path, now.content);
      // The history entry, which has the only copy of what agf did not write, is deleted by this run.
      const restored = before?.type === "file" ? { ...before, flush: worth === "precious" } : before;
      disk.put(now, restored, worth === "state" ? worth : "generated");
    });
  }
  amend?.(disk);
  const backups = [...backUp(disk, newer).values()];
  if (!force) diagnostics.push(...(objections?.(disk) ?? []));
  return { run: runOf(journal), changes: disk.changes(), backups, diagnostics };
}

function undoLast(base: Destination, names: string[], options: UndoOptions): Undone {
  const entry = finishedRuns(names).at(-1);
  if (!entry) return { changes: [], backups: [], diagnostics: [] };
  const earlier = finishedRuns(names);
  const journal = takeLastRun(base, earlier);
  if (!journal) {
    const at = wholeFile(projectPath(base.root, historyPath(base, entry)));
    const damaged = error(
      "AGF030",
      at,
      "this history entry is damaged",
      "Delete it, so that you can undo earlier runs.",
    );
    return { changes: [], backups: [], diagnostics: [damaged] };
  }
  // What the user named for that run, such as a git hook, may be put back too.
  const named = new Set(journal.genuine ? journal.steps.map(({ path }) => resolve(base.root, path)) : []);
  const destination: Destination = {
    ...base,
    alsoWritable: (path) => named.has(path) || base.alsoWritable?.(path) === true,
  };
  const undone = reversal(destination, journal, options);
  if (options.dryRun || hasErrors(undone.diagnostics)) return undone;

  const folders = new Map(
    journal.steps
      .filter(isFolderStep)
      .reverse()
      .map((step) => [step.path, step.before]),
  );
  const steps = stepsOf(destination, undone.changes, {
    mayRemove: (path) => folders.has(path),
    modeOf(path) {
      const before = folders.get(path);
      return before?.type === "folder" ? before.mode : undefined;
    },
  });
  transact(destination, steps, { command: "undo", undoes: entry }, () => unlinkSync(historyPath(destination, entry)));
  for (const first of finishedRuns(names).slice(earlier.length, -1)) unlinkSync(historyPath(destination, first));
  rmSync(historyPath(destination, PENDING));
  for (const { path, absolute, after } of steps) {
    if (after?.type !== "link" || entryAt(absolute) === "link") continue;
    const message = "you do not have permission to create links, so this is now a file that contains the link's target";
    const help = "Run `git config core.symlinks false`, so that git and agf treat it as the link.";
    undone.diagnostics.push(warning("AGF091", wholeFile(path), message, help));
  }
  return undone;
}

/** Reverses the last run: bytes, modes, links, folders and records. It changes nothing if it reports an error. */
export function undo(destination: Destination, options: UndoOptions = {}): Undone {
  const names = historyNames(destination);
  if (options.dryRun || finishedRuns(names).length === 0) return undoLast(destination, names, options);
  return exclusively(destination, (locked) => undoLast(destination, locked, options));
}
