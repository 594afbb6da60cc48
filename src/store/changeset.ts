/** Collects the changes of a run, and shows the disk as it will be after them. */

import { readdirSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { isSameEntry, projectPath } from "../disk/paths.ts";
import { onFile, refuseFile } from "../disk/read.ts";
import { entryAt, MAX_LINKS, readLink } from "../disk/stand-ins.ts";
import type { Refusal } from "../ir/diagnostic.ts";
import { foldName } from "../syntax/file-names.ts";
import { asBuffer, type Content, contentAt, type FileContent, isSame } from "./content.ts";
import { absoluteIn, type Destination, mayWrite, parentOf } from "./destination.ts";

/**
 * What the content is that a change replaces. These words are stored in the history, so they cannot change.
 * - `precious`: agf did not write it, so the history keeps it permanently.
 * - `generated`: agf wrote it, or the new content keeps every part that agf did not write.
 * - `state`: this checkout's state file or cache. A run that changes only these is not kept for `undo`.
 */
export type OldContent = "precious" | "generated" | "state";

export interface Change {
  /** From the root. No folder on the way is a link, unless the same transaction removes that link. */
  path: string;
  /** What must still be there when the change is made. */
  before?: Content;
  after?: Content;
  worth: OldContent;
  /** For a removal: a folder above it that a link points to, and that stays even if this empties it. */
  linkedFolder?: string;
}

/** A path, with what it held when it was opened. */
export interface Opened<Found extends Content = Content> {
  /** From the root, with links resolved. */
  path: string;
  content?: Found;
  /** A file that is where this path needs a folder. */
  blockedBy?: string;
}

export interface WriteOptions {
  /** Default: as the file was. Its other mode bits stay in any case. */
  executable?: boolean;
  /** The exact mode, in place of `executable`. */
  mode?: number;
  /** Default: `precious`. */
  worth?: OldContent;
  /** The content's `hashOf`, which spares the journal from computing it again. */
  hash?: string;
  /** See `FileContent`. */
  flush?: boolean;
}

interface Folder {
  real: string;
  onDisk: boolean;
  blockedBy?: string;
}

function inside(folder: string, name: string): string {
  return folder.endsWith(sep) ? folder + name : folder + sep + name;
}

function linkLoop(path: string): Refusal {
  return refuseFile("AGF024", path, "a link in this path points to itself", "Remove the link.");
}

function assertReachable({ path, blockedBy }: Opened): void {
  if (!blockedBy) return;
  const message = `this is a file, and agf needs a folder here for \`${path}\``;
  throw refuseFile("AGF024", blockedBy, message, "Move or delete the file.");
}

/** The disk as it will be after the changes noted so far. Nothing is written until `apply` gets `changes()`. */
export class Changeset {
  readonly #pending = new Map<string, Change>();
  readonly #folders = new Map<string, Folder>();
  readonly #removed = new Map<string, string>();
  readonly #linkedFolders = new Set<string>();
  readonly #umask = process.umask();

  constructor(readonly place: Destination) {}

  absolute(path: string): string {
    return absoluteIn(this.place, path);
  }

  /** The file at `path`, through any links. A folder, or a link that leaves the destination, is refused. */
  open(path: string, likely?: Buffer): Opened<FileContent> {
    let opened = this.#read(this.absolute(path), path, likely);
    for (let links = 0; opened.content?.type === "link"; links++) {
      if (links > MAX_LINKS) throw linkLoop(path);
      opened = this.#read(resolve(this.place.root, dirname(opened.path), opened.content.target), path);
    }
    if (opened.content?.type !== "folder") return opened as Opened<FileContent>;
    if (this.#isEmptied(opened.path)) return { path: opened.path };
    throw refuseFile("AGF024", path, "this is a folder, and agf needs a file here", "Move or delete the folder.");
  }

  /** Like `open`, but a link at `path` itself is not followed: for removing it, or putting a file in its place. */
  openLink(path: string): Opened {
    return this.#read(this.absolute(path), path);
  }

  /** Where `path` really is, from the root. It is not read, and may lie anywhere. */
  realPath(path: string): string {
    return projectPath(this.place.root, this.#folder(this.absolute(path), path).real);
  }

  write(
    opened: Opened,
    content: string | Uint8Array,
    { executable, mode, worth, hash, flush }: WriteOptions = {},
  ): void {
    assertReachable(opened);
    const old = opened.content ?? this.#pending.get(opened.path)?.before;
    let bits = old?.type === "file" ? old.mode : 0o666 & ~this.#umask;
    if (executable === false) bits &= ~0o111;
    else if (executable && !(bits & 0o100)) bits |= 0o100 | ((bits & 0o044) >> 2);
    this.put(opened, { type: "file", bytes: asBuffer(content), mode: mode ?? bits, hash, flush }, worth);
  }

  /** Puts a link at a path from `openLink`. If a folder is there, all its files must have been removed. */
  link(opened: Opened, target: string, worth?: OldContent): void {
    assertReachable(opened);
    const isFolder = opened.content?.type === "folder";
    this.put(isFolder ? { path: opened.path } : opened, { type: "link", target }, worth);
  }

  /** The files and links below a real folder that no change removes. */
  filesUnder(folder: string): string[] {
    return onFile(folder, () => readdirSync(this.absolute(folder), { withFileTypes: true })).flatMap((child) => {
      const path = `${folder}/${child.name}`;
      if (child.isDirectory()) return this.filesUnder(path);
      return this.#pending.has(path) && !this.#pending.get(path)?.after ? [] : path;
    });
  }

  /** Removes a file or a link, and with it the folders that this empties. */
  remove(opened: Opened, worth?: OldContent): void {
    this.put(opened, undefined, worth);
  }

  put({ path, content }: Opened, after: Content | undefined, worth: OldContent = "precious"): void {
    if (content?.type === "folder")
      throw refuseFile("AGF024", path, "this is a folder, not a file", "Move or delete the folder.");
    if (!after) this.#removed.set(foldName(path), path);
    const earlier = this.#pending.get(path);
    const before = earlier ? earlier.before : content;
    const linkedFolder = after
      ? undefined
      : [...this.#linkedFolders].findLast((folder) => path.startsWith(`${folder}/`));
    this.#pending.set(path, {
      path,
      before,
      after,
      worth: earlier?.worth === "precious" ? "precious" : worth,
      linkedFolder,
    });
    const changesLinks = content?.type === "link" || after?.type === "link";
    if (changesLinks || (!after && this.#folders.has(this.absolute(path)))) this.#folders.clear();
  }

  /** Gives a function that drops every change noted after this call. */
  checkpoint(): () => void {
    const [pending, removed] = [[...this.#pending], [...this.#removed]];
    return () => {
      for (const map of [this.#pending, this.#removed, this.#folders]) map.clear();
      for (const [path, change] of pending) this.#pending.set(path, change);
      for (const [name, path] of removed) this.#removed.set(name, path);
    };
  }

  changes(): Change[] {
    return [...this.#pending.values()].filter(({ before, after }) => !isSame(before, after));
  }

  #read(absolute: string, name: string, likely?: Buffer): Opened {
    const folder = parentOf(absolute);
    const { real: parent, onDisk, blockedBy } = this.#folder(folder, name);
    const real = parent === folder ? absolute : inside(parent, basename(absolute));
    if (!mayWrite(this.place, real)) {
      const message = "this leads out of the project or into `.git`, so agf will not write it";
      throw refuseFile("AGF024", name, message, "Replace the link on its path with a real file or folder.");
    }
    const path = projectPath(this.place.root, real);
    const pending = this.#pending.get(path);
    if (pending) return { path, content: pending.after };
    return {
      path,
      blockedBy,
      content: onDisk && !this.#isRemovedInOtherCase(path) ? contentAt(real, name, likely) : undefined,
    };
  }

  /** Where letter case does not count, removing `Review.md` removes `review.md`. */
  #isRemovedInOtherCase(path: string): boolean {
    const other = this.#removed.size > 0 ? this.#removed.get(foldName(path)) : undefined;
    return other !== undefined && isSameEntry(this.absolute(other), this.absolute(path));
  }

  #folder(absolute: string, name: string, links = 0): Folder {
    let folder = this.#folders.get(absolute);
    if (!folder) {
      const isTop = absolute === this.place.root || parentOf(absolute) === absolute;
      folder = isTop ? { real: absolute, onDisk: true } : this.#findFolder(absolute, name, links);
      this.#folders.set(absolute, folder);
    }
    return folder;
  }

  #findFolder(absolute: string, name: string, links: number): Folder {
    if (links > MAX_LINKS) throw linkLoop(name);
    const parent = this.#folder(parentOf(absolute), name, links);
    const real = inside(parent.real, basename(absolute));
    const path = projectPath(this.place.root, real);
    const follow = (target: string): Folder => this.#folder(resolve(parent.real, target), name, links + 1);
    const pending = this.#pending.get(path);
    if (pending?.after?.type === "link") return follow(pending.after.target);
    if (pending) return { real, onDisk: false, blockedBy: pending.after && path };
    const stats = parent.onDisk ? onFile(name, () => entryAt(real)) : undefined;
    if (!stats) return { real, onDisk: false, blockedBy: parent.blockedBy };
    if (stats === "link") {
      const behind = follow(readLink(real));
      if (behind.onDisk) this.#linkedFolders.add(projectPath(this.place.root, behind.real));
      return behind;
    }
    return stats.isDirectory() ? { real, onDisk: true } : { real, onDisk: false, blockedBy: path };
  }

  #isEmptied(folder: string): boolean {
    const children = readdirSync(join(this.place.root, folder), { withFileTypes: true });
    const isRemoved = (path: string): boolean => this.#pending.has(path) && !this.#pending.get(path)?.after;
    return (
      children.length > 0 &&
      children.every((child) =>
        child.isDirectory() ? this.#isEmptied(`${folder}/${child.name}`) : isRemoved(`${folder}/${child.name}`),
      )
    );
  }
}
