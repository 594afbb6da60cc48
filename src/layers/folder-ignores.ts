/**
 * `.gitignore` files next to personal files. Unlike the repository's exclude file they move with the project, so they
 * still hold after a rename, a copy or a later `git init`. Each ignores itself, and no file of the team's is changed.
 */
import { repositoryOf, trackedAmong } from "../disk/git.ts";
import { collect } from "../ir/diagnostic.ts";
import type { Changeset } from "../store/changeset.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { ignoreLiteral } from "../syntax/quoting.ts";
import { IgnoreFile, pathsAfter } from "./ignore-block.ts";

const NAME = ".gitignore";
const LABEL = "this folder";
const IGNORE_SELF = ["# This file ignores itself. To commit lines of your own, delete this block.", `/${NAME}`];

/** The folders whose ignore file can list a path, the better first. None is inside a skill, whose files are the user's. */
function foldersFor(path: string): string[] {
  const [first, second] = path.split("/").slice(0, -1);
  if (!first) return [""];
  return second ? [`${first}/${second}/`, `${first}/`] : [`${first}/`];
}

export class FolderIgnores {
  readonly #files = new Map<string, IgnoreFile>();

  /** `known` are all paths that are or may have been personal. */
  constructor(
    private readonly disk: Changeset,
    known: readonly string[],
  ) {
    for (const folder of unique(known.flatMap(foldersFor))) {
      const opened = collect([], () => disk.open(folder + NAME));
      // Git reads no ignore file that is a link.
      if (opened?.path === folder + NAME && !opened.blockedBy) this.#files.set(folder, new IgnoreFile(opened));
    }
  }

  get listed(): string[] {
    return [...this.#files].flatMap(([folder, file]) =>
      pathsAfter("/", file.linesOf(LABEL)).flatMap((name) => (name === NAME ? [] : folder + name)),
    );
  }

  /** Notes the ignore files that list exactly these paths, and gives the paths for which there is none. */
  note(paths: readonly string[]): string[] {
    const { root } = this.disk.place;
    const top = repositoryOf(root);
    const names = [...this.#files.values()].map(({ opened }) => opened.path);
    const tracked = trackedAmong(root, names);
    const files = new Map([...this.#files].filter(([, { opened }]) => !tracked.has(opened.path)));
    // The root file of a repository, or of a future one, is where people add lines, so it must never hide itself.
    // Until there is a repository it gets the tools' fixed names for personal files, which reveal nothing.
    const isVisible = (folder: string): boolean => folder === "" && !top;
    const canList = (folder: string): boolean => {
      const file = files.get(folder);
      if (!file || (folder === "" && top === root)) return false;
      return isVisible(folder) || !file.hasLinesOutside(LABEL);
    };
    const byFolder = groupBy(paths, (path) => foldersFor(path).find(canList));
    for (const [folder, file] of files) {
      const lines = (byFolder.get(folder) ?? []).map((path) => `/${ignoreLiteral(path.slice(folder.length))}`).sort();
      file.set(LABEL, lines.length === 0 || isVisible(folder) ? lines : [...IGNORE_SELF, ...lines]);
      if (file.isChanged && file.bytes.length === 0) this.disk.remove(file.opened, "generated");
      else file.save(this.disk);
    }
    return byFolder.get(undefined) ?? [];
  }
}
