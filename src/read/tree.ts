/** A project's files: those on the disk, or those after a planned change. Listing them costs one git query or one walk. */

import { type Dirent, readdirSync, realpathSync, type Stats } from "node:fs";
import { join, posix, sep } from "node:path";
import { GitFailure, isIgnoredFolder, possiblyIgnored, trackedOrNew, tryGit } from "../disk/git.ts";
import { isConfined, projectPath, realPathOf } from "../disk/paths.ts";
import { type FileBytes, followInside, readBytes, readText, refuseFile, statOf, toTextFile } from "../disk/read.ts";
import { entryAt, standInAt, throughStandIns } from "../disk/stand-ins.ts";
import { collect } from "../ir/diagnostic.ts";
import { unique } from "../syntax/data.ts";
import { gitignoreMatcher } from "../syntax/globs.ts";
import { isJunk, withoutJunk } from "../syntax/junk.ts";
import { inMib, LIMITS } from "../syntax/limits.ts";
import type { TextFile } from "../syntax/text.ts";

/** Under `src` or a dot-folder these are ordinary names: a skill may be called `build`. */
const VENDORED =
  /^(?:(?!src\/|\.)[^/]+\/)*(?:vendor|third[_-]party|Pods|venv|dist|build|target|\.next|\.turbo|\.yarn|\.cache)\//;

export function isVendored(path: string): boolean {
  return isJunk(path.slice(0, path.lastIndexOf("/") + 1)) || VENDORED.test(path);
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // If agf cannot open a folder, the tools cannot either.
    return [];
  }
}

/** Files and links under `folder` (empty, or ending in a slash). Links and other repositories are not entered. */
export function walkFiles(root: string, folder: string, skips: (folder: string) => boolean = isVendored): string[] {
  const [files, pending]: [string[], string[]] = [[], [folder]];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const real = throughStandIns(join(root, next, "."));
    const entries = entriesOf(real);
    if (next !== folder && entries.some(({ name }) => name === ".git")) continue;
    for (const entry of entries) {
      const path = next + entry.name;
      if (!entry.isDirectory() || standInAt(join(real, entry.name)) !== undefined) files.push(path);
      else if (!skips(`${path}/`)) pending.push(`${path}/`);
    }
  }
  return files;
}

/** Without git it is unknown which ignored files are tracked, so dot-folders are listed even if they are ignored. */
function walkProject(root: string): string[] {
  const patterns = statOf(root, ".gitignore") && collect([], () => readText(root, ".gitignore").text);
  const ignored = gitignoreMatcher(patterns ?? "");
  return walkFiles(root, "", (folder) => isVendored(folder) || (!/(?:^|\/)\./.test(folder) && ignored.ignores(folder)));
}

/**
 * The names in one text, each ended by a NUL, as git prints them. Searching that text for the few that matter is several
 * times faster than testing each of 100,000 names.
 */
class Listing {
  private readonly text: string;

  constructor(names: string) {
    this.text = `\0${names}`;
  }

  /** The names that match a global pattern. Each name has a NUL on both sides, and a match must not include the second. */
  matching(pattern: RegExp): string[] {
    const { text } = this;
    const found: string[] = [];
    for (pattern.lastIndex = 0; pattern.test(text); ) {
      const last = pattern.lastIndex - 1;
      pattern.lastIndex = text.indexOf("\0", last);
      found.push(text.slice(text.lastIndexOf("\0", last) + 1, pattern.lastIndex));
    }
    return ownFiles(found);
  }

  all(): string[] {
    return ownFiles(this.text.split("\0").slice(1, -1));
  }
}

/** Git lists a file with a merge conflict once for each side, and another repository as a folder. */
function ownFiles(listed: readonly string[]): string[] {
  let [folder, isKept] = ["", true];
  return listed.filter((path, at) => {
    const end = path.lastIndexOf("/") + 1;
    if (end !== folder.length || !path.startsWith(folder)) {
      folder = path.slice(0, end);
      isKept = !isVendored(folder);
    }
    return isKept && end < path.length && path !== listed[at - 1];
  });
}

/**
 * Every file and link that git tracks or would add, less vendored folders, in no order. Some may have been deleted.
 * If git fails, the listing is that of the disk, and may hold files that git ignores.
 */
function listFiles(root: string): { listing: Listing; gitFailure?: GitFailure } {
  const listed = tryGit(() => {
    const names = trackedOrNew(root);
    // A project inside a folder that an outer repository ignores whole is no part of that repository.
    return names === "" && isIgnoredFolder(root) ? undefined : names;
  });
  return {
    listing: new Listing(typeof listed === "string" ? listed : [...walkProject(root), ""].join("\0")),
    gitFailure: listed instanceof GitFailure ? listed : undefined,
  };
}

export interface Tree {
  /** The real path of the project's folder. */
  root: string;
  /** Every file that git tracks or would add, in no order. In a large repository this is slow: prefer `paths`. */
  files: readonly string[];
  /** The files that could be agent configuration, sorted. A link to a folder is replaced by the paths through it. */
  paths: readonly string[];
  /** The links among those, to files and to folders. */
  links: ReadonlySet<string>;
  /** The paths through those links that are left out of `paths`, because git ignores the file behind them. */
  ignoredBehindLinks?: readonly string[];
  /** Why git could not list the files, if it could not. The lists may then hold files that it ignores. */
  gitFailure?: GitFailure;
  /** Whether a file is there, listed or not. */
  has(path: string): boolean;
  /** The path with its links resolved. A broken link, or one that leaves the project, is returned unchanged. */
  real(path: string): string;
  /** Refuses what is missing, too large, no regular file, or outside the project. */
  bytes(path: string): FileBytes;
  /** What the listing has seen of a regular file, unless a planned change replaces that file. */
  listedStats?(path: string): Stats | undefined;
}

/** In a listing: in or at a dot-folder, a Markdown or JSON file, or part of a plugin's `skills`. */
const CANDIDATE = /\.(?:(?<=[\0/]\.)|(?:mdc?|jsonc?)(?=\0))|(?<=[\0/])skills\//gi;
/** Links among Markdown and JSON files matter only if the file is read, and then `real` finds them. */
const MAY_LINK = /(?:^|\/)(?:\.|skills\/)/;

function memoizeByPath<T>(work: (path: string) => T): (path: string) => T {
  const known = new Map<string, T>();
  return (path) => {
    if (!known.has(path)) known.set(path, work(path));
    return known.get(path) as T;
  };
}

/** The paths whose real file git ignores. Git is asked only about files that are not listed. */
export function ignoredAmong(
  { root, real }: Pick<Tree, "root" | "real">,
  paths: readonly string[],
  isListed: (path: string) => boolean = () => false,
): string[] {
  // A path that leads out of the project is its own real path, and git refuses one that passes through a link.
  const isInside = (path: string): boolean =>
    realPathOf(join(root, posix.dirname(path))) === join(root, posix.dirname(path));
  const unlisted = unique(paths.map(real)).filter((path) => !isListed(path) && isInside(path));
  const ignored = possiblyIgnored(root, unlisted);
  return paths.filter((path) => ignored.has(real(path)));
}

/** `within` names the only files and folders to list, for a root that is no project, such as the home folder. */
export function openTree(folder: string, within?: readonly string[]): Tree {
  const root = realpathSync.native(folder);
  const entry = (path: string) => (statOf(root, posix.dirname(path))?.isDirectory() ? lstat(path) : undefined);
  const lstat = (path: string) => entryAt(join(root, path));
  const named = within?.flatMap((path) => {
    const stats = entry(path);
    return stats !== "link" && stats?.isDirectory() ? walkFiles(root, `${path}/`) : stats ? [path] : [];
  });
  const { listing, gitFailure } = named
    ? { listing: { matching: () => named, all: () => named }, gitFailure: undefined }
    : listFiles(root);
  let files: string[] | undefined;
  // What the listing has seen of a file saves asking the disk again.
  const regular = new Map<string, Stats>();
  const realPath: (path: string) => string = memoizeByPath((path) => {
    const cut = path.lastIndexOf("/");
    return regular.has(path) && cut > 0
      ? realPath(path.slice(0, cut)) + sep + path.slice(cut + 1)
      : followInside([root], path);
  });
  const real = memoizeByPath((path) => collect([], () => projectPath(root, realPath(path))) ?? path);
  const isFolder = memoizeByPath((path) => statOf(root, path)?.isDirectory() === true);
  const [paths, links] = [new Set<string>(), new Set<string>()];

  const add = (path: string, entered: readonly string[]): void => {
    const stats = isFolder(posix.dirname(path)) ? lstat(path) : undefined;
    if (!stats || (stats !== "link" && stats.isDirectory()) || paths.size > LIMITS.sourceFiles) return;
    if (stats === "link") links.add(path);
    else if (stats.isFile() && !/\/\.git$/i.test(path)) regular.set(path, stats);
    const behind = stats === "link" && isFolder(path) ? real(path) : path;
    const loops = behind === "" || entered.includes(behind) || path.startsWith(`${behind}/`);
    if (behind === path || loops || !isConfined(root, join(root, behind))) paths.add(path);
    else for (const inner of walkFiles(root, `${path}/`)) add(inner, [...entered, behind]);
  };
  for (const path of listing.matching(CANDIDATE)) {
    if (within || MAY_LINK.test(path)) add(path, []);
    else paths.add(path);
  }
  const linked =
    within || links.size === 0 ? [] : [...paths].filter((path) => MAY_LINK.test(path) && real(path) !== path);
  const ignoredBehindLinks = ignoredAmong({ root, real }, linked, (path) => paths.has(path));
  for (const path of ignoredBehindLinks) paths.delete(path);
  return {
    root,
    ignoredBehindLinks,
    gitFailure,
    get files() {
      files ??= listing.all();
      return files;
    },
    paths: withoutJunk([...paths]).sort(),
    links,
    has: memoizeByPath((path) => regular.has(path) || statOf(root, path)?.isFile() === true),
    real,
    bytes: memoizeByPath((path) => readBytes(realPath(path), path, LIMITS.assetBytes)),
    listedStats: (path) => regular.get(path),
  };
}

/** A tree of files that are in memory, or that `read` gets from elsewhere. It has no links. */
export function treeOf(root: string, paths: Iterable<string>, read: (path: string) => FileBytes): Tree {
  const known = new Set(paths);
  const sorted = [...known].sort();
  return {
    root,
    files: sorted,
    paths: sorted,
    links: new Set(),
    has: (path) => known.has(path),
    real: (path) => path,
    bytes(path) {
      if (!known.has(path)) throw refuseFile("AGF002", path, "this file does not exist", "Restore it.");
      return read(path);
    },
  };
}

/** The tree with these files written, and those that map to null (files or links) removed. */
export function layOver(base: Tree, changes: ReadonlyMap<string, FileBytes | null>): Tree {
  const cutLinks = [...base.links].filter((link) => changes.has(link));
  const isCut = (path: string): boolean => cutLinks.some((link) => path.startsWith(`${link}/`));
  const real = (path: string): string => (changes.has(path) || isCut(path) ? path : base.real(path));
  const changed = (path: string): FileBytes | null | undefined => {
    if (changes.has(path)) return changes.get(path);
    return isCut(path) ? null : changes.get(base.real(path));
  };
  const written = [...changes].flatMap(([path, file]) => (file ? [path] : []));
  const stays = (path: string): boolean =>
    !changes.has(path) && (MAY_LINK.test(path) ? changed(path) !== null : !isCut(path));
  return {
    root: base.root,
    ignoredBehindLinks: base.ignoredBehindLinks?.filter((path) => !changes.has(path) && !isCut(path)),
    get files() {
      return [...base.files.filter((path) => !changes.has(path)), ...written];
    },
    paths: [...base.paths.filter(stays), ...written].sort(),
    links: new Set([...base.links].filter((link) => !changes.has(link) && !isCut(link))),
    has: (path) => (changed(path) === undefined ? base.has(path) : changed(path) !== null),
    real,
    listedStats: (path) => (changed(path) === undefined ? base.listedStats?.(path) : undefined),
    bytes(path) {
      const file = changed(path);
      if (file === null) throw refuseFile("AGF002", path, "this file does not exist", "Restore it.");
      return file ?? base.bytes(path);
    },
  };
}

export function textOf(tree: Tree, path: string): TextFile {
  const { content } = tree.bytes(path);
  if (content.length <= LIMITS.specBytes) return toTextFile(path, content);
  const message = `this file has ${inMib(content.length)}, and the limit is ${inMib(LIMITS.specBytes)}`;
  throw refuseFile("AGF025", path, message, "Split it, or move it out of the folders that agf reads.");
}

/** The listed paths below a folder. */
export function pathsUnder({ paths }: Pick<Tree, "paths">, folder: string): string[] {
  if (folder === "" || folder === ".") return [...paths];
  const prefix = `${folder}/`;
  let [low, high] = [0, paths.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((paths[middle] as string) < prefix) low = middle + 1;
    else high = middle;
  }
  while (paths[high]?.startsWith(prefix)) high++;
  return paths.slice(low, high);
}

/** A path, and then each folder above it. */
export function stepsTo(path: string): string[] {
  const steps: string[] = [];
  for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) steps.push(path.slice(0, end));
  return steps;
}
