/** Reads and lists the files of a source. */

import { readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { posix, resolve, sep } from "node:path";
import { readCheckout } from "../disk/checkout.ts";
import { ignoredByGit } from "../disk/git.ts";
import { isConfined, isSameEntry, projectPath } from "../disk/paths.ts";
import { followInside, onFile, readBytes, realPathIn, refuseFile, statOf, toTextFile } from "../disk/read.ts";
import { standInAt, throughStandIns } from "../disk/stand-ins.ts";
import { collect, type Diagnostic, Refusal } from "../ir/diagnostic.ts";
import type { Document } from "../syntax/document.ts";
import { composedName } from "../syntax/file-names.ts";
import { isJunk, MAY_BE_NEEDED, marksJunkFolder, NEVER_LISTED } from "../syntax/junk.ts";
import { LIMITS } from "../syntax/limits.ts";
import { compareText, type TextFile } from "../syntax/text.ts";
import { AbsentPaths, leftOutBySparseCheckout, lfsPointer } from "./absent.ts";
import { LOCAL_CONFIG_FILES, LOCAL_FOLDER } from "./root.ts";

/** File contents to use in place of those on the disk, by project path. Null means that the file is absent. */
export type Pending = ReadonlyMap<string, string | Uint8Array | { content: Uint8Array; executable: boolean } | null>;

export interface Entry {
  /** From the project root, as the user would name it. */
  path: string;
  /** Absolute, with links resolved. */
  real: string;
}

/** On macOS both Unicode forms of a name are one file, and git commits the composed form (NFC). */
function nameInGit(folder: string, name: string): string {
  const composed = composedName(name);
  return composed !== name && isSameEntry(folder + sep + composed, folder + sep + name) ? composed : name;
}

/** The loader's view of the disk: confined to the project, bounded, and with a record of what was read. */
export class SourceFiles {
  /** The files and folders that a listing left out as junk, and that may still be needed. */
  readonly possibleLeftovers = new Set<string>();
  readonly diagnostics: Diagnostic[] = [];
  /** Every file that was read. */
  readonly seen = new Set<string>();
  /** The files in `seen` that were not reached through a link. */
  readonly direct = new Set<string>();
  readonly absent: AbsentPaths;
  private readonly reported = new Set<string>();
  private readonly roots: [string, ...string[]];
  private readonly personal = new Map<string, boolean>();
  private entriesWalked = 0;

  constructor(
    readonly root: string,
    private readonly pending: Pending = new Map(),
    private readonly parsed?: Map<string, Document>,
  ) {
    readCheckout(root);
    this.roots = [root];
    this.absent = new AbsentPaths(root);
  }

  /** Lets a folder that the user has named be read, though it lies outside the project. */
  allow(folder: string): void {
    this.roots.push(onFile(folder, () => realpathSync.native(resolve(this.root, folder))));
  }

  /** What a full checkout has at a path. Where this disk cannot tell, that is recorded as an error. */
  kindOf(path: string): "file" | "folder" | undefined {
    if (this.pending.has(path)) return this.pending.get(path) === null ? undefined : "file";
    const stats = statOf(this.root, path);
    if (stats) return stats.isDirectory() ? "folder" : "file";
    if (this.pendingUnder(path).length > 0) return "folder";
    const obstacle = this.absent.obstacleAt(path);
    // Reading it gives the error, and a caller that does not read it needs none.
    if (obstacle?.at.file.path === path && obstacle.code !== "AGF026") return "file";
    this.reportOnce(obstacle ?? this.absent.submoduleAround(path));
    return this.absent.kindInGit(path);
  }

  /** Like `kindOf`, for a path that is not going to be read: a broken link there is an error too. */
  requireKnown(path: string): "file" | "folder" | undefined {
    const kind = this.kindOf(path);
    if (kind === "file") this.reportOnce(this.absent.obstacleAt(path));
    return kind;
  }

  /** Records an error and returns false if this checkout lacks a part of a folder. The folder need not exist. */
  requireWhole(folder: string): boolean {
    const real = this.absent.isPartial ? (collect([], () => realPathIn(this.root, folder)) ?? folder) : folder;
    const problem = this.absent.missingPartOf(real, (path) => this.pending.has(path)) ?? this.absent.obstacleAt(folder);
    this.reportOnce(problem);
    return !problem;
  }

  private reportOnce(problem: Diagnostic | undefined): void {
    if (!problem || this.reported.has(problem.at.file.path)) return;
    this.reported.add(problem.at.file.path);
    this.diagnostics.push(problem);
  }

  entry(path: string): Entry {
    if (!this.pending.has(path) && this.absent.kindInGit(path) === "file" && !statOf(this.root, path))
      throw new Refusal(leftOutBySparseCheckout(path));
    return { path, real: this.pending.get(path) == null ? followInside(this.roots, path) : resolve(this.root, path) };
  }

  bytes({ path, real }: Entry, limit: number): { content: Uint8Array; executable: boolean } {
    this.seen.add(path);
    const pending = this.pending.get(path);
    if (pending == null && real === `${this.root}/${path}`) this.direct.add(path);
    if (pending == null) return readBytes(real, path, limit);
    if (typeof pending === "string") return { content: Buffer.from(pending), executable: false };
    return pending instanceof Uint8Array ? { content: pending, executable: false } : pending;
  }

  /** Counts a file as a part of the source without reading it. Undefined if its content is not the disk's. */
  statToReadLater({ path, real }: Entry): Stats | undefined {
    if (this.pending.has(path)) return undefined;
    this.seen.add(path);
    if (real === `${this.root}/${path}`) this.direct.add(path);
    return statSync(real, { throwIfNoEntry: false });
  }

  text(entry: Entry): TextFile {
    const { content } = this.bytes(entry, LIMITS.specBytes);
    const problem = lfsPointer(entry.path, content);
    if (problem) throw new Refusal(problem);
    return toTextFile(entry.path, content);
  }

  /** A file that has not changed since an earlier load is not parsed again, so nothing may alter a document. */
  document(entry: Entry, parse: (file: TextFile) => Document): Document {
    const file = this.text(entry);
    const known = this.parsed?.get(file.path);
    if (known?.file.text === file.text && known.file.hasBom === file.hasBom) return known;
    const document = parse(file);
    this.parsed?.set(file.path, document);
    return document;
  }

  /** Every file below a folder, depth first and in byte order. A missing folder is empty. */
  list(folder: string, { withLeftovers = false } = {}): Entry[] {
    const entries: Entry[] = [];
    if (!this.requireWhole(folder)) return entries;
    const listed = collect(this.diagnostics, () => statOf(this.root, folder) && this.entry(folder));
    if (listed) collect(this.diagnostics, () => this.walk(listed, [], entries, withLeftovers));
    if (this.pending.size === 0) return entries;
    const kept = entries.filter(({ path }) => !this.pending.has(path));
    const order = ({ path }: Entry): string => path.replaceAll("/", "\0");
    const added = this.pendingUnder(folder).map((path) => this.entry(path));
    return [...kept, ...added].sort((a, b) => compareText(order(a), order(b)));
  }

  /** Tells which of these entries git ignores and does not track. */
  ignoredAmong(entries: Entry[]): (entry: Entry) => boolean {
    const pathOf = ({ real }: Entry): string => projectPath(this.root, real);
    const isOnDisk = ({ path }: Entry): boolean => !this.pending.has(path) || statOf(this.root, path) !== undefined;
    const inside = entries.filter((entry) => isConfined(this.root, entry.real) && isOnDisk(entry));
    const ignored = ignoredByGit(this.root, inside.map(pathOf));
    return (entry) => ignored.size > 0 && ignored.has(pathOf(entry));
  }

  /** Whether git ignores this path, or what it links to, and does not track it. The file need not exist. */
  isPersonal(path: string): boolean {
    let answer = this.personal.get(path);
    if (answer === undefined) {
      const inside = realPathIn(this.root, path);
      // The local layer is personal even before the first compile has had git ignore it.
      const isLocal = inside.startsWith(`${LOCAL_FOLDER}/`) || LOCAL_CONFIG_FILES.includes(inside);
      answer =
        isLocal || (isConfined(this.root, resolve(this.root, inside)) && ignoredByGit(this.root, [inside]).size > 0);
      this.personal.set(path, answer);
    }
    return answer;
  }

  /** The names of the files and folders in a folder. */
  namesIn(folder: string): string[] {
    const list = () => onFile(folder, () => readdirSync(throughStandIns(resolve(this.root, folder))));
    const onDisk = (statOf(this.root, folder) && collect(this.diagnostics, list)) || [];
    return [...onDisk, ...this.pendingUnder(folder).map((path) => path.slice(folder.length + 1).split("/")[0] ?? "")];
  }

  pendingPaths(): string[] {
    return [...this.pending.keys()];
  }

  private pendingUnder(folder: string): string[] {
    return [...this.pending].flatMap(([path, content]) =>
      content !== null && path.startsWith(`${folder}/`) ? [path] : [],
    );
  }

  private walk(folder: Entry, ancestors: string[], entries: Entry[], withLeftovers: boolean): void {
    if (ancestors.includes(folder.real)) {
      throw refuseFile("AGF024", folder.path, "this link leads back to a folder above it", "Remove the link.");
    }
    if (ancestors.length >= LIMITS.nesting) {
      throw refuseFile("AGF025", folder.path, `folders nest over ${LIMITS.nesting} levels deep`, "Flatten them.");
    }
    const children = onFile(folder.path, () => readdirSync(folder.real, { withFileTypes: true }));
    if (!withLeftovers && ancestors.length > 0 && children.some(({ name }) => marksJunkFolder(name))) return;
    this.entriesWalked += children.length;
    if (this.entriesWalked > LIMITS.sourceFiles) {
      const message = `the source has over ${LIMITS.sourceFiles.toLocaleString("en")} files and folders`;
      throw refuseFile("AGF025", folder.path, message, "Move what no agent needs out of the source.");
    }
    for (const child of children.sort((a, b) => compareText(a.name, b.name))) {
      const plain = {
        path: `${folder.path}/${nameInGit(folder.real, child.name)}`,
        real: folder.real + sep + child.name,
      };
      if (withLeftovers ? NEVER_LISTED.test(child.name) : isJunk(child.name)) {
        if (MAY_BE_NEEDED.test(child.name)) this.possibleLeftovers.add(plain.path);
        continue;
      }
      const isLink = child.isSymbolicLink() || standInAt(plain.real) !== undefined;
      const entry = isLink ? collect(this.diagnostics, () => this.entry(plain.path)) : plain;
      if (!entry) continue;
      const isFolder = isLink ? statSync(entry.real).isDirectory() : child.isDirectory();
      if (isFolder && isLink && !this.requireWhole(entry.path)) continue;
      if (isFolder) this.walk(entry, [...ancestors, folder.real], entries, withLeftovers);
      else entries.push(entry);
    }
  }
}

/** A path from the config, as a project path; one outside the project keeps its leading `../`. */
export function configuredPath(root: string, path: string): string {
  return posix.normalize(projectPath(root, resolve(root, path.replaceAll("\\", "/"))));
}
