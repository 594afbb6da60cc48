import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { repositoryOf } from "../disk/git.ts";
import { findRoot } from "../source/root.ts";

/** With no source yet, the project is the repository that `cwd` lies in; a home folder under git is none. */
export function projectRoot(cwd: string): string {
  const top = findRoot(cwd) ?? repositoryOf(realpathSync.native(cwd));
  return realpathSync.native(top && top !== homedir() ? top : cwd);
}
