/** Keeps the home source's `local/` folder out of git, also if the source becomes a repository only later. */
import { dirname } from "node:path";
import { possiblyIgnored, repositoryOf } from "../disk/git.ts";
import { projectPath } from "../disk/paths.ts";
import { type Diagnostic, warning } from "../ir/diagnostic.ts";
import type { Output } from "../ir/output.ts";
import type { PlannedFile } from "../plan/states.ts";
import type { Changeset } from "../store/changeset.ts";
import { wholeFile } from "../syntax/text.ts";
import { IgnoreFile } from "./ignore-block.ts";

const LABEL = "this folder";

/** The line is there before `local/` is, and is committed with the source, so it holds on other machines too. */
export function noteHomeIgnore(disk: Changeset, folder: string, isLeaving: boolean): void {
  const file = new IgnoreFile(disk.open(`${folder}/.gitignore`));
  const isNeeded = !isLeaving || disk.openLink(`${folder}/local`).content !== undefined;
  file.set(LABEL, isNeeded ? ["/local"] : []);
  if (file.isChanged && file.bytes.length === 0) disk.remove(file.opened, "generated");
  else file.save(disk);
}

/** A warning for each file that gets something from `local/` now, and lies in a repository, such as one of dotfiles. */
export function localTextInGit(
  disk: Changeset,
  folder: string,
  outputs: readonly Output[],
  files: readonly PlannedFile[],
): Diagnostic[] {
  const isLocal = ({ from }: Output): boolean => from.some(({ path }) => path.startsWith(`${folder}/local/`));
  const fed = new Set(outputs.filter(isLocal).map(({ path }) => path));
  return files.flatMap(({ path, action }) => {
    if (!fed.has(path) || (action !== "create" && action !== "update")) return [];
    const real = disk.absolute(disk.open(path).path);
    const top = repositoryOf(dirname(real));
    if (!top || possiblyIgnored(top, [projectPath(top, real)]).size > 0) return [];
    const message = `this file gets content from \`local/\`, and the git repository in \`${top}\` does not ignore it`;
    const help = "Ignore and untrack the file there. The home source can generate it on each machine.";
    return warning("AGF021", wholeFile(path), message, help);
  });
}
