/** Keeps personal files out of git, with lines in `.git/info/exclude` and with `.gitignore` files next to them. */

import { posix, resolve } from "node:path";
import { gitFolders, trackedAmong } from "../disk/git.ts";
import { projectPath, realPathOf } from "../disk/paths.ts";
import { statOf } from "../disk/read.ts";
import { repositoryOf } from "../disk/repository.ts";
import { collect } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import { STATE } from "../plan/records.ts";
import { LOCAL_CONFIG_FILES, LOCAL_FOLDER } from "../source/root.ts";
import type { Changeset, Opened } from "../store/changeset.ts";
import type { FileContent } from "../store/content.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { ignoreLiteral } from "../syntax/quoting.ts";

const START = "# >>> agf: personal files in ";
const END = "# <<< agf: personal files in ";

/** The user's lines may be in any encoding, and keep their bytes: each is held as Latin-1. */
const asStored = (line: string): string => Buffer.from(line).toString("latin1");
const asText = (line: string): string => Buffer.from(line, "latin1").toString().replace(/\r$/, "");

/** One of git's ignore files, with blocks of personal lines. Each block has a label. */
export class IgnoreFile {
  readonly #lines: string[];

  constructor(readonly opened: Opened<FileContent>) {
    this.#lines = (opened.content?.bytes.toString("latin1") ?? "").split("\n");
  }

  get labels(): string[] {
    return this.#lines.flatMap((line) => (line.startsWith(START) ? asText(line).slice(START.length) : []));
  }

  linesOf(label: string): string[] {
    const range = this.#find(label);
    return range ? this.#lines.slice(range[0] + 1, range[1]).map(asText) : [];
  }

  hasLinesOutside(label: string): boolean {
    const [first, last] = this.#find(label) ?? [-1, -1];
    return this.#lines.some((line, at) => (at < first || at > last) && line.trim() !== "");
  }

  /** With no lines, the block is removed. */
  set(label: string, lines: readonly string[]): void {
    const block = lines.length > 0 ? [START + label, ...lines, END + label].map(asStored) : [];
    const range = this.#find(label);
    if (range) this.#lines.splice(range[0], range[1] - range[0] + 1, ...block);
    else if (block.length > 0) this.#lines.splice(this.#lines.at(-1) === "" ? -1 : this.#lines.length, 1, ...block, "");
  }

  get bytes(): Buffer {
    return Buffer.from(this.#lines.join("\n"), "latin1");
  }

  get isChanged(): boolean {
    return !this.bytes.equals(this.opened.content?.bytes ?? Buffer.alloc(0));
  }

  save(disk: Changeset): void {
    if (this.isChanged) disk.write(this.opened, this.bytes, { worth: "generated" });
  }

  saveOrDelete(disk: Changeset): void {
    if (this.isChanged && this.bytes.length === 0) disk.remove(this.opened, "generated");
    else this.save(disk);
  }

  #find(label: string): [first: number, last: number] | undefined {
    const lines = this.#lines.map(asText);
    const [first, last] = [lines.lastIndexOf(START + label), lines.lastIndexOf(END + label)];
    return first >= 0 && last > first ? [first, last] : undefined;
  }
}

/** The paths that these lines name after `start`. */
function pathsAfter(start: string, lines: readonly string[]): string[] {
  return lines.flatMap((line) => (line.startsWith(start) ? line.slice(start.length).replace(/\\(.)/g, "$1") : []));
}

export const GITIGNORE = ".gitignore";
const FOLDER_LABEL = "this folder";
const IGNORE_SELF = ["# This file ignores itself. To commit lines of your own, delete this block.", `/${GITIGNORE}`];

/** The folders whose ignore file can list a path, the preferred one first. None is inside a skill, whose files are the user's. */
function foldersFor(path: string): string[] {
  const [first, second] = path.split("/").slice(0, -1);
  if (!first) return [""];
  return second ? [`${first}/${second}/`, `${first}/`] : [`${first}/`];
}

/**
 * `.gitignore` files next to personal files. Unlike the repository's exclude file they move with the project, so they
 * still work after a rename, a copy or a later `git init`. Each ignores itself, and no file of the team's is changed.
 */
export class FolderIgnores {
  readonly #files = new Map<string, IgnoreFile>();

  /** `known` are all paths that are or may have been personal. */
  constructor(
    private readonly disk: Changeset,
    known: readonly string[],
  ) {
    for (const folder of unique(known.flatMap(foldersFor))) {
      const opened = collect([], () => disk.open(folder + GITIGNORE));
      // Git reads no ignore file that is a link.
      if (opened?.path === folder + GITIGNORE && !opened.blockedBy) this.#files.set(folder, new IgnoreFile(opened));
    }
  }

  get listed(): string[] {
    return [...this.#files].flatMap(([folder, file]) =>
      pathsAfter("/", file.linesOf(FOLDER_LABEL)).flatMap((name) => (name === GITIGNORE ? [] : folder + name)),
    );
  }

  /** Updates the ignore files to list exactly these paths. Returns the paths that none of them can list. */
  update(paths: readonly string[]): string[] {
    const { root } = this.disk.place;
    const top = repositoryOf(root);
    const names = [...this.#files.values()].map(({ opened }) => opened.path);
    const tracked = trackedAmong(root, names);
    const files = new Map([...this.#files].filter(([, { opened }]) => !tracked.has(opened.path)));
    // The root file of a repository, or of a future one, is where people add lines, so it must never hide itself.
    // Outside a repository, that file lists only the tools' fixed names for personal files, which reveal nothing.
    const isVisible = (folder: string): boolean => folder === "" && !top;
    const canList = (folder: string): boolean => {
      const file = files.get(folder);
      if (!file || (folder === "" && top === root)) return false;
      return isVisible(folder) || !file.hasLinesOutside(FOLDER_LABEL);
    };
    const byFolder = groupBy(paths, (path) => foldersFor(path).find(canList));
    for (const [folder, file] of files) {
      const lines = (byFolder.get(folder) ?? []).map((path) => `/${ignoreLiteral(path.slice(folder.length))}`).sort();
      file.set(FOLDER_LABEL, lines.length === 0 || isVisible(folder) ? lines : [...IGNORE_SELF, ...lines]);
      file.saveOrDelete(this.disk);
    }
    return byFolder.get(undefined) ?? [];
  }
}

/** Starts a line that matches in every folder, and so still works when the project moves inside the repository. */
const ANYWHERE = "**/";

/** All paths start at the project's root. */
interface PersonalPaths {
  /** The outputs that only the local layer has. */
  personal: readonly string[];
  /** The team's git-ignored files that hold something personal here. The team's own lines move with the project. */
  borrowed: readonly string[];
  /** What was personal at the last run. */
  former: readonly string[];
  /** The outputs that git must see. */
  shared: readonly string[];
  /** The lines that `gitignore.path` sends to the exclude file. */
  patterns: readonly string[];
}

interface ExcludeBlock {
  file: IgnoreFile;
  /** All worktrees and projects of a repository share the file, so each has a block of its own. */
  label: string;
  /** Starts a line for a path of this project. */
  anchor: string;
}

function openExcludeBlock(disk: Changeset): ExcludeBlock | undefined {
  const folders = gitFolders(disk.place.root);
  if (!folders) return undefined;
  const { top, common, own, prefix } = folders;
  const path = realPathOf(resolve(common, "info/exclude"));
  // The file is made writable only now, so that no output can reach the file through a link.
  const { alsoWritable } = disk.place;
  disk.place.alsoWritable = (real) => real === path || alsoWritable?.(real) === true;
  const file = new IgnoreFile(disk.open(path));
  const worktree = projectPath(common, own);
  const label = posix.join("/", worktree, prefix);
  const anchor = `/${ignoreLiteral(prefix)}`;

  // A new project may be one that has moved here. Its old block would hide files of the next project in that folder.
  const start = posix.join("/", worktree, "/");
  const hasMoved = (other: string): boolean =>
    other.startsWith(start) &&
    !other.startsWith("/worktrees/", start.length - 1) &&
    !statOf(top, other.slice(start.length));
  for (const other of file.labels.includes(label) ? [] : file.labels.filter(hasMoved)) {
    const lines = file.linesOf(other);
    // Its `**/` lines may be all that hides a moved project that has not been compiled since.
    file.set(
      other,
      lines.filter((line) => line.startsWith(ANYWHERE)),
    );
  }
  return { file, label, anchor };
}

/**
 * Brings the ignore lines up to date, after the plan has put its changes into `disk`. Returns the personal files that
 * nothing hides, which happens only outside a repository.
 */
export function updateIgnoreFiles(
  disk: Changeset,
  { personal, borrowed, former, shared, patterns }: PersonalPaths,
): string[] {
  const real = (paths: readonly string[]): string[] =>
    paths.flatMap((path) => collect([], () => disk.realPath(path)) ?? []);
  const exists = (path: string): boolean => collect([], () => disk.openLink(path).content) !== undefined;
  const visible = new Set(shared);
  // A file stays listed for as long as it exists, since the user or a tool may have put more into it.
  const stays = (path: string): boolean => !visible.has(path) && exists(path);
  const block = openExcludeBlock(disk);
  const earlier = block?.file.linesOf(block.label) ?? [];
  const listed = block ? pathsAfter(block.anchor, earlier) : [];
  const outputs = real([...personal, ...borrowed]);
  const folders = new FolderIgnores(disk, [...LOCAL_CONFIG_FILES, ...outputs, ...real(former), ...listed]);

  const isBorrowed = new Set(real(borrowed));
  const kept = [...LOCAL_CONFIG_FILES, ...folders.listed, ...pathsAfter(ANYWHERE, earlier)].filter(stays);
  const own = unique([...kept, ...real(personal).filter(exists)]).filter((path) => !isBorrowed.has(path));
  const unlisted = folders.update(own);
  if (!block) return unlisted;

  const { file, label, anchor } = block;
  // The state file names personal entries, so it is listed too. A branch from before agf does not ignore it.
  const state = `${SOURCE_FOLDER}/${STATE}`;
  const others = [LOCAL_FOLDER, ...listed].filter((path) => path !== state && stays(path));
  const lines = [
    ...[...kept, ...others, ...outputs, ...(outputs.length > 0 ? [state] : [])].map(
      (path) => anchor + ignoreLiteral(path),
    ),
    ...unlisted.map((path) => ANYWHERE + ignoreLiteral(path)),
  ];
  const moved = patterns.map((pattern) =>
    pattern.replace(/^(!?)(?:\/|(?=.+\/.))/, (_, negation: string) => negation + anchor),
  );
  // The personal lines go last, where no `!` line can undo them.
  file.set(label, unique([...moved.filter((line) => !lines.includes(line)), ...lines.sort()]));
  file.save(disk);
  return [];
}

/**
 * Keeps the home source's `local/` folder out of git. The line is written before that folder or a repository exists,
 * and is committed with the source, so it works on other machines too.
 */
export function updateHomeIgnore(disk: Changeset, folder: string, isLeaving: boolean): void {
  const file = new IgnoreFile(disk.open(`${folder}/.gitignore`));
  const isNeeded = !isLeaving || disk.openLink(`${folder}/local`).content !== undefined;
  file.set(FOLDER_LABEL, isNeeded ? ["/local"] : []);
  file.saveOrDelete(disk);
}
