/** Finds the agf to run for a workspace folder. */
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import which from "which";

/** The folder and those above it, up to the top of its repository. A folder beyond that is no part of the project. */
function foldersUp(folder: string): string[] {
  const folders = [folder];
  for (let at = folder; !existsSync(join(at, ".git")); at = dirname(at)) {
    if (dirname(at) === at) return [folder];
    folders.push(dirname(at));
  }
  return folders;
}

/** `projects` are the folders inside `folder` that have a config of their own. */
export function findAgf(folder: string, setting: string, projects: readonly string[]): string | undefined {
  const candidates = setting
    ? [resolve(folder, setting)]
    : [...foldersUp(folder), ...projects].map((each) => join(each, "node_modules/agf/dist/agf.cjs"));
  return candidates.find(existsSync) ?? which.sync(setting || "agf", { nothrow: true }) ?? undefined;
}
