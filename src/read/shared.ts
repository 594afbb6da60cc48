/** Which of a tree's native files are the project's own, so that their content may go into files that get committed. */
import { join, sep } from "node:path";
import { statOf } from "../disk/read.ts";
import type { Target } from "../emit/target.ts";
import { findRoot } from "../source/root.ts";
import { NativeProject } from "./project.ts";
import { ignoredAmong, stepsTo, type Tree } from "./tree.ts";

/** Whether a folder, which need not exist, is or lies in another agf project below `root`. */
export function isInNestedProject(root: string, folder: string): boolean {
  const existing = stepsTo(folder).find((step) => statOf(root, step)?.isDirectory());
  return existing !== undefined && !!findRoot(join(root, existing))?.startsWith(root + sep);
}

/**
 * The native files of a tree, without those of nested projects. A link to a file that git ignores counts as ignored.
 * Refuses a tree that git failed to list, since it may hold what git ignores.
 */
export function readableProject(tree: Tree, targets: readonly Target[]): NativeProject {
  if (tree.gitFailure) throw tree.gitFailure;
  const all = new NativeProject(tree, targets);
  const scopes = [...new Set(all.files.map(({ scope }) => scope))];
  const nested = new Set(scopes.filter((scope) => isInNestedProject(tree.root, scope)));
  const project = all.only(({ scope }) => !nested.has(scope));
  const links = project.files.flatMap(({ path }) => (tree.real(path) === path ? [] : path));
  const listed = new Set(links.length > 0 ? tree.paths : []);
  const ignored = new Set(ignoredAmong(tree, links, (path) => listed.has(path)));
  for (const file of project.files) if (ignored.has(file.path)) file.ignored = true;
  return project;
}
