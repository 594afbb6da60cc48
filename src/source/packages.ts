/** Finds the packages of a monorepo: the folders below the root that have a source of their own. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ifGitWorks, ignoredByGit, pathsNamed } from "../disk/git.ts";
import { onFile } from "../disk/read.ts";
import { collect } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import { unique } from "../syntax/data.ts";
import { unmanagedMatcher } from "../syntax/globs.ts";
import type { SourceFiles } from "./files.ts";
import { CONFIG_FILES, PROJECT_SIGNS } from "./root.ts";

export interface Packages {
  /** The folders whose `.agnostic-ai/` is a part of this project's source. */
  packages: string[];
  /** The folders that are projects of their own. Nothing below them belongs to this one. */
  projects: string[];
}

const SIGNS = [SOURCE_FOLDER, ...CONFIG_FILES];
/** Listing this many folders takes about as long as starting git. */
const FOLDERS_TO_WALK = 300;

function isSkipped(name: string): boolean {
  return name.startsWith(".") || name === "node_modules";
}

/** The subfolders that hold one of the signs. Undefined if the project has more than `limit` folders. */
function walk(root: string, limit: number): string[] | undefined {
  const [folders, found]: [string[], string[]] = [[""], []];
  for (const folder of folders) {
    const list = () => readdirSync(join(root, folder), { withFileTypes: true });
    const children = collect([], () => onFile(folder, list)) ?? [];
    if (folder !== "" && children.some(({ name }) => name === ".git")) continue;
    if (folder !== "" && children.some(({ name }) => SIGNS.includes(name))) found.push(folder.slice(0, -1));
    for (const child of children)
      if (child.isDirectory() && !isSkipped(child.name)) folders.push(`${folder}${child.name}/`);
    if (folders.length > limit) return undefined;
  }
  return found;
}

/** The subfolder in which a path is one of the signs, or lies below one. */
function ownerOf(path: string): string | [] {
  const names = path.split("/");
  const folders = names.slice(
    0,
    Math.max(
      names.findIndex((name) => SIGNS.includes(name)),
      0,
    ),
  );
  return folders.length > 0 && !folders.some(isSkipped) ? folders.join("/") : [];
}

function candidates({ root, absent }: SourceFiles): string[] {
  // Only git knows a package that a sparse checkout leaves out.
  const few = absent.isPartial ? undefined : walk(root, FOLDERS_TO_WALK);
  return few ?? ifGitWorks(() => pathsNamed(root, SIGNS))?.flatMap(ownerOf) ?? walk(root, Infinity) ?? [];
}

/** `unmanaged` are the patterns of `sync.unmanaged`. A folder that they match is left alone, as is one that git ignores. */
export function findPackages(files: SourceFiles, unmanaged?: readonly string[]): Packages {
  const isUnmanaged = unmanagedMatcher(unmanaged);
  const found = unique([...candidates(files), ...files.pendingPaths().flatMap(ownerOf)]).sort();
  const signs = found.flatMap((folder) => {
    const own = PROJECT_SIGNS.find((sign) => files.kindOf(`${folder}/${sign}`));
    const path = `${folder}/${own ?? SOURCE_FOLDER}`;
    return own || files.kindOf(path) === "folder" ? { folder, path, isProject: own !== undefined } : [];
  });
  const ignored =
    signs.length > 0
      ? ignoredByGit(
          files.root,
          signs.map(({ path }) => path),
        )
      : new Set();
  const projects = new Set(signs.flatMap(({ folder, isProject }) => (isProject ? folder : [])));
  const isInProject = (folder: string): boolean =>
    [...folder.matchAll(/\//g)].some(({ index }) => projects.has(folder.slice(0, index)));
  const own = signs.filter(
    ({ folder, path }) => !ignored.has(path) && !isInProject(folder) && !isUnmanaged(folder) && !isUnmanaged(path),
  );
  return {
    packages: own.flatMap(({ folder, isProject }) => (isProject ? [] : folder)),
    projects: own.flatMap(({ folder, isProject }) => (isProject ? folder : [])),
  };
}
