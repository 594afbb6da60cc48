/** Git on Windows checks a link out as a file that holds the link's path. */
import { posix } from "node:path";
import type { Target } from "../emit/target.ts";
import { collect } from "../ir/diagnostic.ts";
import type { NativeFile } from "./classify.ts";
import type { NativeProject } from "./project.ts";
import { readableProject } from "./shared.ts";
import { ignoredAmong, layOver, type Tree } from "./tree.ts";

/** The path that a file would lead to, were it such a link. */
export function linkedByText(tree: Tree, path: string): string | undefined {
  const content = tree.has(path) && tree.real(path) === path && collect([], () => tree.bytes(path).content);
  const text = content && content.length < 300 ? content.toString().trim() : "";
  const behind = posix.join(posix.dirname(path), text);
  return /^[\w./-]+$/.test(text) && behind !== path && !behind.startsWith("../") ? behind : undefined;
}

/** The project with each Markdown file that is such a link read as the file that it names. */
export function withTextLinks(
  project: NativeProject,
  targets: readonly Target[],
  skips: (file: NativeFile) => boolean,
): NativeProject {
  const { tree } = project;
  const links = project.files.flatMap((file) => {
    const { path } = file;
    const behind = /\.mdc?$|rules$/i.test(path) && !skips(file) ? linkedByText(tree, path) : undefined;
    const isLink =
      behind !== undefined && /\.mdc?$/i.test(behind) && tree.has(behind) && ignoredAmong(tree, [behind]).length === 0;
    return isLink ? (collect([], () => [[path, tree.bytes(behind)] as const]) ?? []) : [];
  });
  return links.length > 0 ? readableProject(layOver(tree, new Map(links)), targets) : project;
}
