/** Finds the root folder of a project. */

import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { readCheckout } from "../disk/checkout.ts";
import { ifGitWorks, isIgnoredFolder } from "../disk/git.ts";
import { repositoryOf } from "../disk/repository.ts";
import { CONFIG_FILE, SOURCE_FOLDER } from "../ir/kinds.ts";

/** The first that exists is the config. The last is agnostic-ai's earlier name for it. */
export const CONFIG_FILES = [CONFIG_FILE, "agnostic-ai.yml", "agnostic.config.yaml"];

/** A folder with one of these files is a project of its own. With only a source folder, it may be a package. */
export const PROJECT_SIGNS = [...CONFIG_FILES, `${SOURCE_FOLDER}/manifest`];

export const LOCAL_FOLDER = `${SOURCE_FOLDER}/local`;
export const LOCAL_CONFIG_FILES = ["agnostic-ai.local.yaml", "agnostic-ai.local.yml"];

function leadsTo(path: string, realPath: string): boolean {
  return existsSync(path) && realpathSync.native(path) === realPath;
}

function hasConfig(folder: string): boolean {
  return CONFIG_FILES.some((name) => existsSync(join(folder, name)));
}

/**
 * The real folders that may be the root for an absolute path, nearest first. The path need not exist. The last is the
 * first that has a config or is the top of a repository.
 */
export function* possibleRoots(path: string): Generator<string> {
  let folder = path;
  while (!existsSync(folder) && dirname(folder) !== folder) folder = dirname(folder);
  for (folder = realpathSync.native(folder); ; folder = dirname(folder)) {
    yield folder;
    if (hasConfig(folder) || existsSync(join(folder, ".git")) || dirname(folder) === folder) return;
  }
}

/** The nearest project, or else the outermost folder with a source. The home folder is no project: `~/.agnostic-ai` is the home source. */
export function findRoot(cwd: string): string | undefined {
  let outermost: string | undefined;
  const start = realpathSync.native(cwd);
  readCheckout(start);
  for (const folder of possibleRoots(start)) {
    if (hasConfig(folder)) return folder;
    if (!existsSync(join(folder, SOURCE_FOLDER)) || leadsTo(homedir(), folder)) continue;
    if (PROJECT_SIGNS.some((sign) => existsSync(join(folder, sign)))) return folder;
    outermost = folder;
  }
  return outermost;
}

/**
 * The root for a command that needs no source: the folder with the source, else the top of the repository, else `cwd`.
 * A repository does not count if it is the home folder, or if it ignores `cwd`.
 */
export function projectRoot(cwd: string): string {
  const start = realpathSync.native(cwd);
  const withSource = findRoot(start);
  if (withSource) return withSource;
  const top = repositoryOf(start) ?? start;
  return top === start || leadsTo(homedir(), top) || ifGitWorks(() => isIgnoredFolder(start)) ? start : top;
}

/** Whether this real path is the home source. It has a config, so it looks like a project. */
export function isHomeSource(folder: string): boolean {
  return leadsTo(process.env.AGNOSTIC_AI_HOME || join(homedir(), SOURCE_FOLDER), folder);
}
