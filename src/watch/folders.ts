/**
 * Reports when a file of the source may have changed. It watches folders and never files, because editors and git
 * save a file by replacing it.
 */
import { type FSWatcher, readdirSync, watch } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { errorCode, isMissing, realPathOf } from "../disk/paths.ts";
import { onFile, refuseFile, statOf } from "../disk/read.ts";
import { collect } from "../ir/diagnostic.ts";
import { LIMITS } from "../syntax/limits.ts";

/** Paths from the project root. They do not have to exist. */
export interface Watched {
  files: readonly string[];
  folders: readonly string[];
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

  constructor(
    readonly root: string,
    readonly onChange: () => void,
  ) {}

  /** Replaces what is watched. Returns true if a path is new, since it may have changed before it was watched. */
  follow({ files, folders }: Watched): boolean {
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
  }
}
