/** Where a check's files come from: a project, with or without a source, or the home source. */
import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { realPathOf } from "../../disk/paths.ts";
import { readBytes, statOf } from "../../disk/read.ts";
import { SOURCE_FOLDER } from "../../ir/kinds.ts";
import { rejectedEfforts } from "../../layers/home-outputs.ts";
import { type Build, build } from "../../project/build.ts";
import { layOver, openTree, type Tree } from "../../read/tree.ts";
import { CONFIG_FILES, findRoot } from "../../source/root.ts";
import type { Place } from "../../store/place.ts";
import { LIMITS } from "../../syntax/limits.ts";
import type { Changes } from "../fixes/apply.ts";
import { type Opened, type Opening, openProject } from "./project.ts";

export interface Ground {
  tree: Tree;
  /** The source, with some contents in place of the disk's. */
  load?: (pending: Changes) => Promise<Build>;
  /** Where fixes go, if not into the project. */
  place?: Place;
}

export { projectRoot as lintRoot } from "../../source/root.ts"; // moved

/** A fix in a repository with no source leaves its history in the source's folder, and that makes no source. */
function hasSource(root: string): boolean {
  const names = statOf(root, SOURCE_FOLDER)?.isDirectory() ? readdirSync(join(root, SOURCE_FOLDER)) : [];
  const holdsOnlyHistory = names.length > 0 && names.every((name) => name.startsWith("."));
  return findRoot(root) !== undefined && (!holdsOnlyHistory || CONFIG_FILES.some((name) => statOf(root, name)));
}

/** `within` names the only files and folders to list. */
export function groundAt(root: string, within?: readonly string[]): Ground {
  return {
    tree: openTree(root, within),
    load: hasSource(root) ? (pending) => build({ cwd: root, pending }) : undefined,
  };
}

export async function openGround(
  { tree, load }: Ground,
  changes: Changes,
  opening: Partial<Opening> = {},
): Promise<Opened> {
  return openProject({
    ...opening,
    tree: changes.size > 0 ? layOver(tree, changes) : tree,
    build: await load?.(changes),
  });
}

/** The home source may lie anywhere, so its own files are all that is read or written. */
export async function homeGround(cwd: string): Promise<Ground> {
  const load = async (pending: Changes): Promise<Build> => {
    const built = await build({ cwd, global: true, pending });
    const others = built.diagnostics.filter(({ gap }) => gap?.feature !== "settings.effort-value");
    return { ...built, diagnostics: [...others, ...rejectedEfforts(built.gaps)] };
  };
  const { root, source, place } = await load(new Map());
  const files = new Map(source.files.map((path) => [path, realPathOf(resolve(root, path))]));
  const [empty, writable] = [openTree(root, []), new Set(files.values())];
  const read = new Map([...files].map(([path, real]) => [path, readBytes(real, path, LIMITS.assetBytes)]));
  const tree: Tree = { ...empty, has: (path) => read.has(path), bytes: (path) => read.get(path) ?? empty.bytes(path) };
  return { tree, load, place: place && { ...place, alsoWritable: (path) => writable.has(path) } };
}
