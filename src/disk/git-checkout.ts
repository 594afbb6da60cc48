/** What belongs to a project, but is not on this disk. A full checkout needs no git process to show that. */
import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { askGit, ifGitWorks, repositoryOf } from "./git-process.ts";
import { projectPath } from "./paths.ts";
import { onFile, statOf } from "./read.ts";

function textIn(folder: string, name: string): string {
  return statOf(folder, name)?.isFile() ? onFile(name, () => readFileSync(join(folder, name), "utf8")) : "";
}

function gitFolderOf(top: string): string {
  return resolve(top, /^gitdir: (.+)/.exec(textIn(top, ".git"))?.[1] ?? ".git");
}

function mayBeSparse(top: string): boolean {
  const gitFolder = gitFolderOf(top);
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

/** The links that git has written as files that hold a path, as it does with `core.symlinks` off. Paths from `root`. */
export function linksWrittenAsText(root: string): string[] {
  const top = repositoryOf(root);
  if (!top) return [];
  const own = gitFolderOf(top);
  if (!/^\s*symlinks\s*=\s*false/im.test(textIn(resolve(own, textIn(own, "commondir").trim()), "config"))) return [];
  const query = { question: "which files are links", args: ["ls-files", "-z", "--stage"] };
  const links = ifGitWorks(() => askGit(root, query))
    ?.toString()
    .match(/(?<=(?:^|\0)120000 \w+ \d\t)[^\0]+/g);
  // The user may have put a real link or the real content there.
  const holdsPath = (path: string): boolean =>
    lstatSync(join(root, path), { throwIfNoEntry: false })?.isFile() === true && !textIn(root, path).includes("\n");
  return (links ?? []).filter(holdsPath);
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
