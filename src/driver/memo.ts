/**
 * The one way to reuse work from an earlier run. Watch and the editor keep a memo in memory, and the command line keeps
 * one in the cache on the disk. A memo only saves time: it never says who owns a file, and never causes a write.
 */
import { hash } from "node:crypto";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { collect } from "../ir/diagnostic.ts";
import type { FileOutput, Output } from "../ir/output.ts";
import type { Plan } from "../plan/plan.ts";
import { type ManifestRecord, printRecord } from "../plan/records.ts";
import type { PathSet } from "../plan/request.ts";
import { isDrift } from "../plan/states.ts";
import type { Changeset } from "../store/changeset.ts";
import { groupBy, unique } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import type { Build } from "./mode.ts";

/** A generated file that was up to date. */
interface WholeFile {
  output: FileOutput;
  records: readonly ManifestRecord[];
  /** From `stampOf`. Absent until `forgetTouchedFiles` has seen the file on the disk. */
  stamp?: string;
}

export function digest(content: string | Uint8Array): string {
  return hash("sha256", content, "base64");
}

/** Changes whenever the file does. Empty if there is no such file. */
export function stampOf(root: string, path: string): string {
  try {
    const { ino, size, ctimeMs } = lstatSync(join(root, path));
    return `${ino} ${size} ${ctimeMs}`;
  } catch {
    return "";
  }
}

function isSameList<Item>(a: readonly Item[], b: readonly Item[], isSame = Object.is): boolean {
  return a.length === b.length && a.every((item, index) => isSame(item, b[index]));
}

function isSameFile(a: FileOutput, b: FileOutput): boolean {
  if (a.executable !== b.executable || !isSameList(a.targets, b.targets)) return false;
  if (typeof a.content === "string" || typeof b.content === "string") return a.content === b.content;
  return Buffer.compare(a.content, b.content) === 0;
}

function isSameRecord(a: ManifestRecord, b: ManifestRecord): boolean {
  return a.hash === b.hash && a.kind === b.kind && a.only === b.only && isSameList(a.targets, b.targets);
}

/** A hash of all that the plan of a JSON or TOML file depends on. */
function sharedFileKey(disk: Changeset, path: string, outputs: Output[], records: ManifestRecord[]): string {
  const bytes = collect([], () => disk.open(path))?.content?.bytes;
  const lines = records.map((record) => `${printRecord(record)} ${record.only}`);
  return digest(JSON.stringify([bytes && digest(bytes), outputs, unique(lines).sort()]));
}

/** A change to the config, or to which paths are personal, can change the plan of any file. */
function settingsOf({ source, personal }: Build): string {
  return JSON.stringify([source.config, [...(personal?.paths ?? [])]]);
}

function byPath<Part extends { path: string }>(parts: readonly Part[] = []): Map<string, Part[]> {
  return groupBy(parts, ({ path }) => path);
}

export class Memo {
  /** The parsed source files, by path. The loader parses a file again only if its text differs. */
  readonly parsed = new Map<string, Document>();
  #wholeFiles = new Map<string, WholeFile>();
  /** From `settingsOf`, for the last run in this process. */
  #settings?: string;

  /** `sharedFiles` holds the key of each JSON or TOML file that was up to date. */
  constructor(public sharedFiles: ReadonlySet<string> = new Set()) {}

  /** Tells the planner which paths have the same outputs, records and content as after the last run. */
  unchangedPaths(disk: Changeset, build: Build, stored: readonly ManifestRecord[]): PathSet | undefined {
    if (this.sharedFiles.size + this.#wholeFiles.size === 0) return undefined;
    if (this.#settings !== undefined && this.#settings !== settingsOf(build)) return undefined;
    const [outputsAt, recordsAt] = [byPath(build.outputs), byPath(stored)];
    const has = (path: string): boolean => {
      const outputs = outputsAt.get(path) ?? [];
      const records = recordsAt.get(path) ?? [];
      const output = outputs[0];
      const known = this.#wholeFiles.get(path);
      if (output?.type === "entry") return this.sharedFiles.has(sharedFileKey(disk, path, outputs, records));
      return (
        output?.type === "file" &&
        !output.link &&
        known?.stamp !== undefined &&
        isSameFile(output, known.output) &&
        isSameList(records, known.records, isSameRecord)
      );
    };
    return { has };
  }

  /** Remembers the files that are up to date once this plan is applied. */
  update(disk: Changeset, build: Build, plan: Plan): void {
    const [outputsAt, recordsAt] = [byPath(build.outputs), byPath(plan.records)];
    const [sharedFiles, wholeFiles] = [new Set<string>(), new Map<string, WholeFile>()];
    for (const file of plan.files) {
      const { path, state, action } = file;
      if (state === "unmanaged" || (action === "none" && isDrift(file))) continue;
      const outputs = outputsAt.get(path) ?? [];
      const records = recordsAt.get(path) ?? [];
      const output = outputs[0];
      if (output?.type === "entry") sharedFiles.add(sharedFileKey(disk, path, outputs, records));
      else if (output?.type === "file" && !output.link) {
        const stamp = action === "none" ? this.#wholeFiles.get(path)?.stamp : undefined;
        wholeFiles.set(path, { output, records, stamp });
      }
    }
    [this.sharedFiles, this.#wholeFiles, this.#settings] = [sharedFiles, wholeFiles, settingsOf(build)];
  }

  /**
   * Call this after a run that has written, so that the next run need not open the generated files. Returns true if
   * something else has changed or deleted one of them, which the run may then have missed.
   */
  forgetTouchedFiles(root: string): boolean {
    const count = this.#wholeFiles.size;
    for (const [path, file] of this.#wholeFiles) {
      const stamp = stampOf(root, path);
      file.stamp ??= stamp;
      if (file.stamp !== stamp) this.#wholeFiles.delete(path);
    }
    return this.#wholeFiles.size < count;
  }
}
