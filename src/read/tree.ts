/** What the readers see of a project: the disk, or the disk as it would be after a change. */
import { lstatSync, realpathSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { possiblyIgnored } from "../disk/git.ts";
import type { GitFailure } from "../disk/git-process.ts";
import { isConfined, projectPath, realPathOf } from "../disk/paths.ts";
import { type FileBytes, followInside, readBytes, refuseFile, statOf, toTextFile } from "../disk/read.ts";
import { collect } from "../ir/diagnostic.ts";
import { unique } from "../syntax/data.ts";
import { withoutJunk } from "../syntax/junk.ts";
import { inMib, LIMITS } from "../syntax/limits.ts";
import type { TextFile } from "../syntax/text.ts";
import { listFiles, walkFiles } from "./list.ts";

export interface Tree {
  /** The real path of the project's folder. */
  root: string;
  /** Every file that git tracks or would add, in no order. In a large repository this is slow: prefer `paths`. */
  files: readonly string[];
  /** Those that could be agent configuration, without build leftovers, sorted. A link to a folder is replaced by the paths through it. */
  paths: readonly string[];
  /** The links among those, to files and to folders. */
  links: ReadonlySet<string>;
  /** The paths through those links that are left out of `paths`, because git ignores the file behind them. */
  ignoredBehindLinks?: readonly string[];
  /** Why git could not list the files, if it could not. The lists may then hold files that it ignores. */
  gitFailure?: GitFailure;
  /** Whether a file is there, listed or not. */
  has(path: string): boolean;
  /** The path behind any links. One that leads nowhere, or out of the project, is given back. */
  real(path: string): string;
  /** Refuses what is missing, too large, no regular file, or outside the project. */
  bytes(path: string): FileBytes;
}

/** In a listing: in or at a dot-folder, a Markdown or JSON file, or part of a plugin's `skills`. */
const CANDIDATE = /\.(?:(?<=[\0/]\.)|(?:mdc?|jsonc?)(?=\0))|(?<=[\0/])skills\//gi;
/** Links among Markdown and JSON files matter only if the file is read, and then `real` finds them. */
const MAY_LINK = /(?:^|\/)(?:\.|skills\/)/;

function remembered<T>(work: (path: string) => T): (path: string) => T {
  const known = new Map<string, T>();
  return (path) => {
    if (!known.has(path)) known.set(path, work(path));
    return known.get(path) as T;
  };
}

/** Those of these paths behind which lies a file that git ignores. Git is asked only about files that are not listed. */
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
  const lstat = (path: string) => lstatSync(join(root, path), { throwIfNoEntry: false });
  const named = within?.flatMap((path) =>
    entry(path)?.isDirectory() ? walkFiles(root, `${path}/`) : entry(path) ? [path] : [],
  );
  const { listing, gitFailure } = named
    ? { listing: { matching: () => named, all: () => named }, gitFailure: undefined }
    : listFiles(root);
  let files: string[] | undefined;
  // What the listing has seen of a file saves asking the disk again.
  const regular = new Set<string>();
  const realPath: (path: string) => string = remembered((path) => {
    const cut = path.lastIndexOf("/");
    return regular.has(path) && cut > 0
      ? realPath(path.slice(0, cut)) + sep + path.slice(cut + 1)
      : followInside([root], path);
  });
  const real = remembered((path) => collect([], () => projectPath(root, realPath(path))) ?? path);
  const isFolder = remembered((path) => statOf(root, path)?.isDirectory() === true);
  const [paths, links] = [new Set<string>(), new Set<string>()];

  const add = (path: string, entered: readonly string[]): void => {
    const stats = isFolder(posix.dirname(path)) ? lstat(path) : undefined;
    if (!stats || stats.isDirectory() || paths.size > LIMITS.sourceFiles) return;
    if (stats.isSymbolicLink()) links.add(path);
    else if (stats.isFile() && !/\/\.git$/i.test(path)) regular.add(path);
    const behind = stats.isSymbolicLink() && isFolder(path) ? real(path) : path;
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
    has: remembered((path) => regular.has(path) || statOf(root, path)?.isFile() === true),
    real,
    bytes: remembered((path) => readBytes(realPath(path), path, LIMITS.assetBytes)),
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
export function pathsUnder({ paths }: Tree, folder: string): string[] {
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
