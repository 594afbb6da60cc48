/** What belongs to a project, but is not on this disk. A full checkout needs no git process to show that. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { askGit, repositoryOf } from "./git-process.ts";
import { projectPath } from "./paths.ts";
import { onFile, statOf } from "./read.ts";

function textIn(folder: string, name: string): string {
  return statOf(folder, name)?.isFile() ? onFile(name, () => readFileSync(join(folder, name), "utf8")) : "";
}

function mayBeSparse(top: string): boolean {
  const gitFolder = resolve(top, /^gitdir: (.+)/.exec(textIn(top, ".git"))?.[1] ?? ".git");
  if (!existsSync(join(gitFolder, "info/sparse-checkout"))) return false;
  // `git sparse-checkout disable` keeps the patterns.
  const config = textIn(gitFolder, "config") + textIn(gitFolder, "config.worktree");
  return [...config.matchAll(/^\s*sparseCheckout\s*=\s*(\w+)/gim)].at(-1)?.[1] !== "false";
}

/** The files that a sparse checkout leaves out, as paths from `root`. The user may have made one of them again. */
export function skippedBySparseCheckout(root: string): string[] {
  const top = repositoryOf(root);
  if (!top || !mayBeSparse(top)) return [];
  const question = "which files this sparse checkout leaves out";
  const listing = askGit(root, { question, args: ["ls-files", "-z", "-t", "--", ":/"] })?.toString() ?? "";
  return listing.match(/(?<=(?:^|\0)S )[^\0]+/g) ?? [];
}

function isGitlink(top: string, path: string): boolean {
  const args = ["--literal-pathspecs", "ls-files", "--stage", "--", path];
  return askGit(top, { question: "whether a folder is a submodule", args })?.toString().startsWith("160000 ") ?? false;
}

/** The folders that `.gitmodules` names and that have no repository, as paths from `root`. */
export function unfilledModuleFolders(root: string): string[] {
  const top = repositoryOf(root) ?? root;
  return [...textIn(top, ".gitmodules").matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm)]
    .map(([, path = ""]) => posix.normalize(projectPath(root, resolve(top, path))))
    .filter((path) => statOf(root, path)?.isDirectory() && !existsSync(resolve(root, path, ".git")));
}

/** For one of those folders. If it has files, it may be a copy that has replaced the submodule, or come from an archive. */
export function isUninitializedSubmodule(root: string, folder: string): boolean {
  return onFile(folder, () => readdirSync(resolve(root, folder))).length === 0 || isGitlink(root, folder);
}
