/** Code hosts resolve the paths in a report from the top of the repository, which may lie above the project. */
import { join } from "node:path";
import { isConfined, projectPath, realPathOf } from "../disk/paths.ts";
import { repositoryOf } from "../disk/repository.ts";

/** Returns a function that turns a project path, such as `a.md`, into a path from that top, such as `pkg/a.md`. */
export function pathsInCheckout(root: string): (path: string) => string {
  const named = process.env.GITHUB_WORKSPACE && realPathOf(process.env.GITHUB_WORKSPACE);
  const workspace = named && isConfined(named, root) ? named : undefined;
  // A workflow may check the repository out into a folder of its workspace, or with no `.git` at all.
  const top =
    workspace && repositoryOf(workspace) === workspace ? workspace : (repositoryOf(root) ?? workspace ?? root);
  return (path) => projectPath(top, join(root, path));
}
