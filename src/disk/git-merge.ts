/** The git queries that repeat a merge. None changes the repository. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { askGit, type GitQuery } from "./git-process.ts";

/** What git calls the other side while a merge, a rebase, a cherry-pick or a revert is unfinished. */
export const OTHER_SIDES = ["MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"];

function ids(root: string, query: GitQuery): string[] {
  return askGit(root, query)?.toString().match(/\w+/g) ?? [];
}

/** The latest commits that changed `path`, newest first: on any branch, in a stash, or replaced by a rebase. */
export function commitsAnywhere(root: string, path: string, limit: number): string[] {
  const args = [
    "--literal-pathspecs",
    "rev-list",
    "--ignore-missing",
    `-${limit}`,
    "--date-order",
    "--all",
    "--reflog",
  ];
  return ids(root, { question: "the history of a file", args: [...args, ...OTHER_SIDES, "--", path] });
}

export function mergeBases(root: string, first: string, second: string): string[] {
  const args = ["merge-base", "--all", first, second];
  return ids(root, { question: "where two branches parted", args, mayFindNone: true });
}

/** How a conflict is resolved: by taking one side, or both. */
export type Resolution = "ours" | "theirs" | "union";

/** Git's three-way merge of these texts. */
export function mergeTexts(
  root: string,
  texts: Record<"ours" | "base" | "theirs", string>,
  resolution: Resolution,
): string | undefined {
  const folder = mkdtempSync(join(tmpdir(), "agf-merge-"));
  try {
    for (const [name, text] of Object.entries(texts)) writeFileSync(join(folder, name), text);
    const files = ["ours", "base", "theirs"].map((name) => join(folder, name));
    const args = ["merge-file", "--stdout", `--${resolution}`, ...files];
    return askGit(root, { question: "how it merges a file", args })?.toString();
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
