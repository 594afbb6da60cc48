/** Finds what keeps a tool's own files from being read as a source: a syntax error, a dangling link, or a loop of links. */

import { join, posix } from "node:path";
import { followInside, onFile } from "../disk/read.ts";
import { entryAt, readLink } from "../disk/stand-ins.ts";
import type { Target } from "../emit/target.ts";
import { collect, type Diagnostic, error } from "../ir/diagnostic.ts";
import { unique } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import { locationsOf, type NativeFile } from "./classify.ts";
import type { NativeProject } from "./project.ts";
import type { Tree } from "./tree.ts";

function problemOfLink({ root, real }: Tree, link: string): Diagnostic | undefined {
  const target = readLink(join(root, link));
  const problems: Diagnostic[] = [];
  collect(problems, () => followInside([root], link));
  if (problems[0]?.code === "AGF002") {
    const help = "Restore what it leads to, or remove the link.";
    return error("AGF002", wholeFile(link), `this link leads to \`${target}\`, which does not exist`, help);
  }
  if (problems[0] || !link.startsWith(real(link) && `${real(link)}/`)) return problems[0];
  return error(
    "AGF024",
    wholeFile(link),
    `this link leads to \`${target}\`, a folder that holds it`,
    "Remove the link.",
  );
}

/** The links that lead nowhere, or in a circle, where one of `tools` looks for its files. */
export function brokenLinks(tree: Tree, tools: readonly Target[]): Diagnostic[] {
  const folders = unique(
    tools.flatMap(locationsOf).flatMap(({ at, layout }) => (layout && "folder" in layout ? at : [])),
  );
  const isLookedAt = (link: string): boolean =>
    folders.some((folder) => `${link}/`.startsWith(`${folder}/`) || folder.startsWith(`${link}/`));
  // The tree does not know which Markdown files are links, but it lists one that leads nowhere without having it.
  const names = new Set(tools.flatMap(({ instructions }) => instructions?.file ?? []));
  const files = tree.paths.filter(
    (path) =>
      names.has(posix.basename(path)) &&
      !tree.has(path) &&
      collect([], () => onFile(path, () => entryAt(join(tree.root, path)))) === "link",
  );
  return unique([...[...tree.links].filter(isLookedAt), ...files]).flatMap((link) => problemOfLink(tree, link) ?? []);
}

/** Why these files cannot be read, with the line of each syntax error. */
export function unreadableFiles(project: NativeProject, files: readonly NativeFile[]): Diagnostic[] {
  for (const file of files) project.items(file);
  return unique(files.flatMap(({ path }) => project.problems.get(path) ?? []));
}
