/** Changes git's index. agf does that only for a fact which this disk cannot hold, such as a link or an exec bit. */
import { askGit } from "../disk/git.ts";

export interface NewEntry {
  path: string;
  mode: string;
  id: string;
}

function change(root: string, args: string[], input: string): string {
  const question = "the other clones what this disk cannot store";
  return input.length > 0 ? String(askGit(root, { question, args, input })) : "";
}

function updatePaths(root: string, options: string[], paths: readonly string[]): void {
  change(root, ["update-index", ...options, "-z", "--stdin"], paths.map((path) => `${path}\0`).join(""));
}

/** Stores a link's target in the repository, and returns its id. */
export function storeTarget(top: string, target: string): string {
  return change(top, ["hash-object", "-w", "--no-filters", "--stdin"], target).trim();
}

/** Adds or replaces entries. Their paths start at the top of the repository. */
export function setEntries(top: string, entries: readonly NewEntry[]): void {
  const lines = entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`);
  change(top, ["update-index", "-z", "--index-info"], lines.join(""));
}

export function removeEntries(top: string, paths: readonly string[]): void {
  updatePaths(top, ["--force-remove"], paths);
}

/** Stages files as they are on the disk. */
export function stageFiles(top: string, paths: readonly string[], isExecutable: boolean): void {
  updatePaths(top, ["--add", `--chmod=${isExecutable ? "+" : "-"}x`], paths);
}

/** While an entry is skipped, git does not compare it with the disk. */
export function setSkipped(top: string, paths: readonly string[], isSkipped: boolean): void {
  updatePaths(top, [isSkipped ? "--skip-worktree" : "--no-skip-worktree"], paths);
}
