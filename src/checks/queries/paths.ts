/** Questions about the project's files that several rules ask. Nothing outside the project is looked at. */

import { posix } from "node:path";
import { possiblyIgnored } from "../../disk/git.ts";
import { statOf } from "../../disk/read.ts";
import { repositoryOf } from "../../disk/repository.ts";
import { collect } from "../../ir/diagnostic.ts";
import { type Tree, textOf } from "../../read/tree.ts";
import { gitignoreMatcher } from "../../syntax/globs.ts";
import type { TextFile } from "../../syntax/text.ts";
import { memoize, type Project } from "../project.ts";

export function leavesProject(path: string): boolean {
  return /^(?:\.\.(?:\/|$)|\/)/.test(path);
}

const plannedPaths = memoize(({ outputs }: Project) => new Set(outputs.map(({ path }) => path)));

/** Whether a file or folder is there, or will be after a compile. */
export function exists(project: Project, path: string): boolean {
  const { tree } = project;
  return (
    !leavesProject(path) && (tree.has(path) || statOf(tree.root, path) !== undefined || plannedPaths(project).has(path))
  );
}

export function readIfText(tree: Tree, path: string): TextFile | undefined {
  return !leavesProject(path) && tree.has(path) ? collect([], () => textOf(tree, path)) : undefined;
}

const rootPatterns = memoize((tree: Tree) => gitignoreMatcher(readIfText(tree, ".gitignore")?.text ?? ""));

/** Whether `.gitignore` matches a missing path, which suggests that each checkout generates it. */
export function wouldBeIgnored({ tree }: Project, path: string): boolean {
  return path !== "" && path !== "." && !leavesProject(path) && rootPatterns(tree).ignores(path);
}

const ignoredFiles = memoize(({ tree, subjects }: Project) =>
  repositoryOf(tree.root)
    ? possiblyIgnored(
        tree.root,
        subjects.map(({ path }) => tree.real(path)),
      )
    : undefined,
);

/** Whether git ignores a checked file, so that it is not shared. */
export function isIgnored(project: Project, path: string): boolean {
  return ignoredFiles(project)?.has(project.tree.real(path)) ?? wouldBeIgnored(project, path);
}

/** A folder, and those above it up to the root, which is the empty string. */
export function foldersUp(folder: string): string[] {
  return folder === "" || folder === "." ? [""] : [folder, ...foldersUp(posix.dirname(folder))];
}
