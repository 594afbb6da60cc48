/** The history folder: one journal for each finished run, and the journal of a running one. */
import {
  closeSync,
  fstatSync,
  fsyncSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  type Stats,
  unlinkSync,
  writeFileSync,
  writevSync,
} from "node:fs";
import { sep } from "node:path";
import { projectPath } from "../disk/paths.ts";
import { onFile, refuseFile } from "../disk/read.ts";
import { error, Refusal } from "../ir/diagnostic.ts";
import { isFormattable } from "../syntax/file-names.ts";
import { wholeFile } from "../syntax/text.ts";
import type { Change, OldContent } from "./changeset.ts";
import { type Content, type FileContent, hashOf } from "./content.ts";
import type { Destination } from "./destination.ts";

const VERSION = 1;
/** The largest new content that a journal keeps, in bytes. */
const LARGEST_KEPT = 256 * 1024;

/** Content, with a file's hash in place of its bytes. */
type Fingerprint = Exclude<Content, FileContent> | { type: "file"; hash: string };

export interface JournalStep {
  path: string;
  before?: Content;
  after?: Fingerprint;
  /** The new bytes of a file that a formatter may change. They tell its changes from a person's. */
  written?: Buffer;
  worth: OldContent;
}

export interface JournalHeader {
  /** Names the run's temporary files. */
  id: string;
  command: string;
  time: string;
  /** The history entry that this run reverses. */
  undoes?: string;
  /** The entry of an earlier transaction of the same command. `undo` reverses the two together. */
  continues?: string;
}

/** It is stored as one line of JSON, then the bytes of each step. It rolls a run back, and later undoes it. */
export interface Journal extends JournalHeader {
  steps: JournalStep[];
  /** Whether agf wrote this very file. One that came with a clone or a copy may not reach beyond the project. */
  genuine: boolean;
}

type StoredStep = Omit<JournalStep, "before" | "written"> & {
  /** A size. These bytes follow the old bytes of all steps. */
  written?: number;
  before?: Exclude<Content, FileContent> | { type: "file"; mode: number; size: number };
};

export function newerFormat(path: string, what: string, version: unknown): Refusal {
  const message = `this ${what} has format ${String(version)}, which a newer agf wrote`;
  return new Refusal(error("AGF030", wholeFile(path), message, "Upgrade agf."));
}

/** Identifies one file on this disk. A copy or a clone of it has another stamp. */
function stampOf({ ino, birthtimeMs }: Stats): string {
  return `${ino}:${birthtimeMs}`;
}

function fingerprintOf(content: Content | undefined): Fingerprint | undefined {
  return content?.type === "file" ? { type: "file", hash: content.hash ?? hashOf(content.bytes) } : content;
}

export function matches(content: Content | undefined, fingerprint: Fingerprint | undefined): boolean {
  if (content?.type === "file" && fingerprint?.type === "file") return hashOf(content.bytes) === fingerprint.hash;
  if (content?.type === "link" && fingerprint?.type === "link") return content.target === fingerprint.target;
  // A checkout without links has such a file, before git has been told that it is a link.
  if (content?.type === "file" && fingerprint?.type === "link") return content.bytes.toString() === fingerprint.target;
  return content?.type === fingerprint?.type;
}

/** Whether a step replaces or removes content that agf did not write. */
export function holdsUserContent(steps: readonly Pick<Change, "before" | "worth">[]): boolean {
  return steps.some(({ before, worth }) => before && worth === "precious");
}

export function writeJournal(file: string, header: JournalHeader, changes: readonly Change[]): void {
  const [saved, written]: [Buffer[], Buffer[]] = [[], []];
  const steps = changes.map(({ path, before, after, worth }): StoredStep => {
    if (before?.type === "file") saved.push(before.bytes);
    const old = before?.type === "file" ? { type: before.type, mode: before.mode, size: before.bytes.length } : before;
    const isKept = after?.type === "file" && after.bytes.length <= LARGEST_KEPT && isFormattable(path);
    if (isKept) written.push(after.bytes);
    return { path, before: old, after: fingerprintOf(after), worth, written: isKept ? after.bytes.length : undefined };
  });
  // It may hold a file that only its owner could read.
  const descriptor = openSync(file, "wx", 0o600);
  try {
    const stamp = stampOf(fstatSync(descriptor));
    const head = `${JSON.stringify({ version: VERSION, ...header, stamp, steps })}\n`;
    const parts = [Buffer.from(head), ...saved, ...written];
    // This call stops early on a full disk. The next one writes the rest, or throws the reason.
    const count = writevSync(descriptor, parts);
    if (count < parts.reduce((sum, { length }) => sum + length, 0))
      writeFileSync(descriptor, Buffer.concat(parts).subarray(count));
    if (holdsUserContent(changes)) fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Returns undefined if the file is cut short or is not a journal. `path` is its name in messages. */
function readJournal(file: string, path: string): Journal | undefined {
  const stats = lstatSync(file);
  if (!stats.isFile()) return undefined;
  const bytes = readFileSync(file);
  let offset = bytes.indexOf("\n") + 1;
  try {
    const stored: JournalHeader & { version: number; stamp: string; steps: StoredStep[] } = JSON.parse(
      bytes.toString("utf8", 0, offset),
    );
    if (stored.version > VERSION) throw newerFormat(path, "history entry", stored.version);
    const steps = stored.steps.map(({ before, written: _, ...step }): JournalStep => {
      if (before?.type !== "file") return { ...step, before };
      offset += before.size;
      const mode = before.mode & 0o7777;
      return { ...step, before: { type: "file", mode, bytes: bytes.subarray(offset - before.size, offset) } };
    });
    for (const [index, { written }] of stored.steps.entries()) {
      if (written !== undefined) (steps[index] as JournalStep).written = bytes.subarray(offset, offset + written);
      offset += written ?? 0;
    }
    const texts = [stored.id, stored.command, stored.time, ...steps.map((step) => step.path)];
    const isValid = texts.every((text) => typeof text === "string" && !text.includes("\0")) && /^\w+$/.test(stored.id);
    return isValid && offset === bytes.length
      ? { ...stored, steps, genuine: stored.stamp === stampOf(stats) }
      : undefined;
  } catch (thrown) {
    if (thrown instanceof Refusal) throw thrown;
    return undefined;
  }
}

export const HISTORY_FOLDER = ".history";
export const PENDING = "pending";
const KEPT_RUNS = 20;

/** `.keep` marks an entry that holds the only copy of something that agf did not write. */
const ENTRY = /^\d{8}\.(?:run|keep)$/;

export function historyPath(destination: Destination, name = ""): string {
  return destination.records + sep + HISTORY_FOLDER + (name && sep + name);
}

/** The names in the folder, in order. */
export function historyNames(destination: Destination): string[] {
  const folder = historyPath(destination);
  const path = projectPath(destination.root, folder);
  return onFile(path, () => {
    const stats = lstatSync(folder, { throwIfNoEntry: false });
    if (!stats || stats.isDirectory()) return stats ? readdirSync(folder).sort() : [];
    throw refuseFile("AGF024", path, "agf keeps its history here, and this is not a real folder", "Remove it.");
  });
}

/** The entries among the folder's names, oldest first. */
export function finishedRuns(names: readonly string[]): string[] {
  return names.filter((name) => ENTRY.test(name));
}

export function nextEntry(names: readonly string[], hasUserContent: boolean): string {
  const number = Number.parseInt(finishedRuns(names).at(-1) ?? "0", 10) + 1;
  return `${String(number).padStart(8, "0")}.${hasUserContent ? "keep" : "run"}`;
}

export function readEntry(destination: Destination, name: string): Journal | undefined {
  const file = historyPath(destination, name);
  return readJournal(file, projectPath(destination.root, file));
}

/** What the runs in the history wrote to these paths, newest first. */
export function writtenVersions(destination: Destination, paths: ReadonlySet<string>): Map<string, Buffer[]> {
  const versions = new Map<string, Buffer[]>();
  for (const name of finishedRuns(historyNames(destination)).reverse()) {
    for (const { path, written } of readEntry(destination, name)?.steps ?? [])
      if (written && paths.has(path)) versions.set(path, [...(versions.get(path) ?? []), Buffer.from(written)]);
  }
  return versions;
}

export function dropOldEntries(destination: Destination, names: readonly string[]): void {
  for (const name of finishedRuns(names).slice(0, -KEPT_RUNS)) {
    try {
      if (name.endsWith(".run")) unlinkSync(historyPath(destination, name));
    } catch {
      // The run is complete, and must not be reported as failed. The next one tries again.
    }
  }
}
