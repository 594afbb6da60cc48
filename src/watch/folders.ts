/**
 * Reports when a file of the source may have changed. It watches folders and never files, because editors and git
 * save a file by replacing it.
 */
import { existsSync, type FSWatcher, lstatSync, readdirSync, watch } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { errorCode, isMissing, realPathOf } from "../disk/paths.ts";
import { onFile, refuseFile, statOf } from "../disk/read.ts";
import { collect } from "../ir/diagnostic.ts";
import { LIMITS } from "../syntax/limits.ts";

/** Paths from the project root. They do not have to exist. */
export interface Watched {
  files: readonly string[];
  folders: readonly string[];
  /** The paths, from a new folder, at which a source would make that folder a package. */
  inNewFolders?: readonly string[];
}

/** Each watched folder uses up one of the system's watches, and a build can create thousands of folders. */
const MOST_NEW_FOLDERS = 200;

function mayBePackage(path: string): boolean {
  const name = basename(path);
  if (name.startsWith(".") || name === "node_modules") return false;
  return collect([], () => onFile(path, () => lstatSync(path, { throwIfNoEntry: false })))?.isDirectory() === true;
}

function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder + sep);
}

export class SourceWatcher {
  readonly #watchers = new Map<string, FSWatcher>();
  /** The watched files, and the folders between the root and each of them. */
  #paths = new Set<string>();
  /** The folders in which a change to any entry is reported. */
  #trees = new Set<string>();
  /** The folders that were created during the watch. Any of them may become a package. */
  readonly #newFolders = new Set<string>();
  #watched: Watched = { files: [], folders: [] };

  constructor(
    readonly root: string,
    readonly onChange: () => void,
  ) {}

  /** Replaces what is watched. Returns true if a path is new, since it may have changed before it was watched. */
  follow(watched: Watched): boolean {
    this.#watched = watched;
    const { folders } = watched;
    const files = [...watched.files, ...this.#sourcesIn([...this.#newFolders])];
    const [paths, trees] = [new Set<string>(), new Set<string>()];
    const addWithParents = (path: string): void => {
      if (paths.has(path) || isWithin(path, this.root)) return;
      paths.add(path);
      addWithParents(dirname(path));
    };
    const addPathAndRealPath = (path: string): string => {
      const real = collect([], () => onFile(path, () => realPathOf(path))) ?? path;
      addWithParents(path);
      addWithParents(real);
      return real;
    };
    const addTree = (folder: string): void => {
      if (trees.has(folder) || trees.size > LIMITS.sourceFiles) return;
      const children = collect([], () => onFile(folder, () => readdirSync(folder, { withFileTypes: true })));
      if (children) trees.add(folder);
      for (const child of children ?? []) {
        const path = join(folder, child.name);
        if (child.isFile()) paths.add(path);
        else if (child.isDirectory() && child.name !== ".git") addTree(path);
        else if (child.isSymbolicLink() && isWithin(this.root, addPathAndRealPath(path)))
          addTree(addPathAndRealPath(path));
      }
    };
    for (const folder of folders) addTree(addPathAndRealPath(resolve(this.root, folder)));
    for (const file of files.map((path) => resolve(this.root, path))) if (!paths.has(file)) addPathAndRealPath(file);

    let isNew = [...paths].some((path) => !this.#paths.has(path) && !this.#trees.has(dirname(path)));
    [this.#paths, this.#trees] = [paths, trees];
    const wanted = new Set([...trees, ...[...paths].map(dirname)]);
    for (const folder of this.#watchers.keys()) if (!wanted.has(folder)) this.#drop(folder);
    for (const folder of wanted) if (!this.#watchers.has(folder) && this.#open(folder)) isNew = true;
    return isNew;
  }

  close(): void {
    for (const folder of this.#watchers.keys()) this.#drop(folder);
  }

  #sourcesIn(folders: readonly string[]): string[] {
    return folders.flatMap((folder) => (this.#watched.inNewFolders ?? []).map((path) => join(folder, path)));
  }

  /** Watches a new folder and those below it, and says whether one holds a source already. */
  #followNewFolder(path: string): boolean {
    for (const folder of this.#newFolders) if (!mayBePackage(folder)) this.#newFolders.delete(folder);
    let hasSource = false;
    // Each level is watched before it is listed, so that nothing appears in between.
    for (let level = [path]; level.length > 0 && this.#newFolders.size < MOST_NEW_FOLDERS; ) {
      const added = level.slice(0, MOST_NEW_FOLDERS - this.#newFolders.size);
      for (const folder of added) this.#newFolders.add(folder);
      // If the system has no more watches, the next run says so.
      if (collect([], () => this.follow(this.#watched)) === undefined) return true;
      hasSource ||= this.#sourcesIn(added).some(existsSync);
      level = added.flatMap((folder) => {
        const names = collect([], () => onFile(folder, () => readdirSync(folder))) ?? [];
        return names.map((name) => join(folder, name)).filter(mayBePackage);
      });
    }
    return hasSource;
  }

  #open(folder: string): boolean {
    if (!statOf(folder, ".")?.isDirectory()) return false;
    try {
      const watcher = watch(folder, (event, name) => this.#onEvent(folder, event, name));
      this.#watchers.set(folder, watcher);
      watcher.on("error", () => this.#onEvent(folder, "rename", null));
      return true;
    } catch (thrown) {
      if (isMissing(thrown) || errorCode(thrown) === "EACCES") return false;
      const help = "Raise the system's limit on watched folders (`fs.inotify.max_user_watches` on Linux).";
      throw refuseFile("AGF026", folder, `this folder cannot be watched (${errorCode(thrown)})`, help);
    }
  }

  #drop(folder: string): void {
    this.#watchers.get(folder)?.close();
    this.#watchers.delete(folder);
  }

  #onEvent(folder: string, event: string, name: string | null): void {
    const path = join(folder, name ?? "");
    // The old watcher does not see a folder that was deleted and created again.
    if (event === "rename" && this.#watchers.has(path)) {
      for (const other of this.#watchers.keys()) if (isWithin(path, other)) this.#drop(other);
    }
    if (name === null || this.#trees.has(folder) || this.#paths.has(path)) this.onChange();
    else if (event === "rename" && mayBePackage(path) && this.#followNewFolder(path)) this.onChange();
  }
}
