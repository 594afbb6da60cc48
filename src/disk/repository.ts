/**
 * What a repository's own files say, read without starting git. That spares a process in an ordinary run, and it
 * works where git is absent or refuses the repository, as it does in many containers.
 */
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, posix, resolve } from "node:path";
import { collect } from "../ir/diagnostic.ts";
import { type GitignoreMatcher, gitignoreMatcher } from "../syntax/globs.ts";
import { LIMITS } from "../syntax/limits.ts";
import { projectPath } from "./paths.ts";
import { onFile, readBytes, statOf } from "./read.ts";

/** The answers about each folder, while `withStableRepositories` runs. */
let answers: Map<object, Map<string, unknown>> | undefined;

/** Runs work during which no repository is made, moved or configured, so that each question is asked only once. */
export async function withStableRepositories<T>(work: () => Promise<T>): Promise<T> {
  answers = new Map();
  try {
    return await work();
  } finally {
    answers = undefined;
  }
}

/** Wraps a question about a folder's repository. Outside `withStableRepositories`, it is asked each time. */
export function oncePerRun<T>(ask: (folder: string) => T): (folder: string) => T {
  return (folder) => {
    if (!answers) return ask(folder);
    const known = answers.get(ask) ?? new Map<string, unknown>();
    answers.set(ask, known);
    if (!known.has(folder)) known.set(folder, ask(folder));
    return known.get(folder) as T;
  };
}

/** Some sandboxes leave an empty `.git` folder, which is no repository. A damaged one still has one of these. */
function hasRepository(folder: string): boolean {
  const found = statOf(folder, ".git");
  if (!found?.isDirectory()) return found?.isFile() === true;
  return ["HEAD", "objects", "index"].some((name) => existsSync(join(folder, ".git", name)));
}

/** The top folder of the repository that `folder` lies in. */
export const repositoryOf = oncePerRun((folder): string | undefined => {
  if (hasRepository(folder)) return folder;
  const parent = dirname(folder);
  const isCeiling = process.env.GIT_CEILING_DIRECTORIES?.split(delimiter).includes(parent);
  return parent === folder || isCeiling ? undefined : repositoryOf(parent);
});

export function isBelowGitRoot(root: string): boolean {
  return (repositoryOf(root) ?? root) !== root;
}

/** The text of a file, or "" if there is none. */
export function textIn(folder: string, name: string): string {
  return statOf(folder, name)?.isFile() ? onFile(name, () => readFileSync(join(folder, name), "utf8")) : "";
}

/** In a linked worktree or a submodule, `.git` is a file that names the folder. */
export const gitFolderOf = oncePerRun((top) => resolve(top, /^gitdir: (.+)/.exec(textIn(top, ".git"))?.[1] ?? ".git"));

/** False if the checkout is certainly not sparse. */
export const mayBeSparse = oncePerRun((top): boolean => {
  const gitFolder = gitFolderOf(top);
  if (!existsSync(join(gitFolder, "info/sparse-checkout"))) return false;
  // `git sparse-checkout disable` keeps the patterns.
  const config = textIn(gitFolder, "config") + textIn(gitFolder, "config.worktree");
  return [...config.matchAll(/^\s*sparseCheckout\s*=\s*(\w+)/gim)].at(-1)?.[1] !== "false";
});

/** The git folder that all worktrees share. */
function commonFolderOf(top: string): string {
  const own = gitFolderOf(top);
  return resolve(own, textIn(own, "commondir").trim());
}

/** The settings in which git notes what the disk can hold. A setting that the config lacks is undefined. */
export function coreSettingsOf(top: string): Partial<Record<"symlinks" | "filemode" | "ignorecase", boolean>> {
  const config = collect([], () => textIn(commonFolderOf(top), "config")) ?? "";
  const found = [...config.matchAll(/^\s*(symlinks|filemode|ignorecase)\s*=\s*(\w+)/gim)];
  return Object.fromEntries(
    found.map(([, name = "", value = ""]) => [name.toLowerCase(), !/^(?:false|no|off|0)$/i.test(value)]),
  );
}

/** The folders that `.gitmodules` names and that have no repository, as paths from `root`. */
export function unfilledModuleFolders(root: string): string[] {
  const top = repositoryOf(root) ?? root;
  return [...textIn(top, ".gitmodules").matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm)]
    .map(([, path = ""]) => posix.normalize(projectPath(root, resolve(top, path))))
    .filter((path) => statOf(root, path)?.isDirectory() && !existsSync(resolve(root, path, ".git")));
}

/** An ignore file or config that cannot be read counts as empty. */
function textAt(path: string): string {
  return collect([], () => readBytes(path, path, LIMITS.specBytes).content.toString()) ?? "";
}

function rulesOf(files: string[]): GitignoreMatcher {
  return gitignoreMatcher(files.map(textAt).join("\n"), { caseSensitive: true });
}

/** The user's own ignore file and the repository's `info/exclude`, the weaker first. */
function machineIgnoreFiles(top: string): string[] {
  const common = collect([], () => commonFolderOf(top)) ?? join(top, ".git");
  const user = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git");
  const global = process.env.GIT_CONFIG_GLOBAL ?? [join(user, "config"), join(homedir(), ".gitconfig")];
  const config = [global, join(common, "config")].flat().map(textAt).join("\n");
  const named = [...config.matchAll(/^\s*excludesfile\s*=\s*"?([^"#;\r\n]+)/gim)].at(-1)?.[1]?.trim();
  const userFile = named ? resolve(top, named.replace(/^~(?=\/)/, homedir)) : join(user, "ignore");
  return [userFile, join(common, "info", "exclude")];
}

/** Those of `paths` that an ignore rule matches. Whether git tracks them cannot be known. */
export function matchedByIgnoreFiles(root: string, paths: readonly string[]): string[] {
  const top = repositoryOf(root) ?? root;
  const known = new Map<string, GitignoreMatcher>();
  const rulesIn = (folder: string): GitignoreMatcher => {
    const rules =
      known.get(folder) ?? rulesOf([...(folder === top ? machineIgnoreFiles(top) : []), join(folder, ".gitignore")]);
    known.set(folder, rules);
    return rules;
  };
  return paths.filter((path) => {
    const absolute = join(root, path);
    for (let folder = dirname(absolute); folder.length >= top.length; folder = dirname(folder)) {
      const [rules, relative] = [rulesIn(folder), projectPath(folder, absolute)];
      if (rules.ignores(relative)) return true;
      if (rules.unignores(relative) || folder === top) break;
    }
    return false;
  });
}

/**
 * The index, if it is intact and spells out each path: version 4 shortens them, and a split index has a second file.
 */
function plainIndex(top: string): Buffer | undefined {
  const folder = gitFolderOf(top);
  const names = onFile(folder, () => readdirSync(folder));
  if (!names.includes("index")) return Buffer.alloc(0);
  const { content } = readBytes(join(folder, "index"), "index", 1 << 30);
  const isIntact = createHash("sha1").update(content.subarray(0, -20)).digest().equals(content.subarray(-20));
  const isSplit = names.some((name) => name.startsWith("sharedindex."));
  return isIntact && !isSplit && content.readUInt32BE(4) < 4 ? content : undefined;
}

/** The first of `paths` that git may track. One that the index does not mention is certainly untracked. */
export function firstPossiblyTracked(root: string, paths: readonly string[]): string | undefined {
  const indexes = new Map<string, Buffer | undefined>();
  return paths.find((path) => {
    const absolute = join(root, path);
    const top = repositoryOf(dirname(absolute)) ?? root;
    if (!indexes.has(top))
      indexes.set(
        top,
        collect([], () => plainIndex(top)),
      );
    return indexes.get(top)?.includes(projectPath(top, absolute) + (path.endsWith("/") ? "/" : "\0")) ?? true;
  });
}
