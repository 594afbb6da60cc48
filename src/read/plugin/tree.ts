/** Lists the files of a plugin or a marketplace on the disk. */
import { trackedOrNew } from "../../disk/git.ts";
import { isJunk, withoutJunk } from "../../syntax/junk.ts";
import { ignoredAmong, openTree, type Tree, treeOf, walkFiles } from "../tree.ts";

/**
 * Unlike a project's tree, it has every kind of file, and folders such as `dist/`, where a plugin often keeps its
 * server. What git ignores is left out, unless git ignores the whole folder.
 */
export function openPluginTree(folder: string, keeps = (_path: string): boolean => true): Tree {
  const tree = openTree(folder);
  const listed = new Set(trackedOrNew(tree.root)?.split("\0").filter(Boolean));
  const all = (listed.size > 0 ? withoutJunk([...listed]) : walkFiles(tree.root, "", isJunk)).filter(tree.has);
  const ignored = new Set(listed.size > 0 ? ignoredAmong(tree, all, (path) => listed.has(path)) : []);
  const paths = [...all, ...tree.paths].filter((path) => keeps(path) && !ignored.has(path) && tree.has(path));
  return treeOf(tree.root, paths, tree.bytes);
}
