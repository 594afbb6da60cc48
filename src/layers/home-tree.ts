/** Lists the tools' user-level files and the home source for the readers. The rest of the home folder is not listed. */
import { lstatSync } from "node:fs";
import { parse, posix, resolve } from "node:path";
import { readBytes, realPathIn, statOf } from "../disk/read.ts";
import type { Target } from "../emit/target.ts";
import { collect } from "../ir/diagnostic.ts";
import { locationsOf } from "../read/classify.ts";
import type { Tree } from "../read/tree.ts";
import { SourceFiles } from "../source/files.ts";
import { unique } from "../syntax/data.ts";
import { LIMITS } from "../syntax/limits.ts";
import type { Home } from "./home.ts";

/** A link at or above a tool's own folder belongs to a dotfile manager and is followed. Only links below it are listed. */
export function homeTree({ root }: Home, targets: readonly Target[], sourceFiles: readonly string[] = []): Tree {
  const files = new SourceFiles(root);
  files.allow(parse(root).root);
  const places = unique(
    targets.flatMap((target) => [...locationsOf(target).map(({ at }) => at), target.hooks?.scripts ?? []].flat()),
  );
  const links = new Set<string>();
  const noteLinks = (path: string, place: string): void => {
    if (path === place) return;
    if (lstatSync(resolve(root, path)).isSymbolicLink()) links.add(path);
    noteLinks(posix.dirname(path), place);
  };
  const listed = places.flatMap((place) => {
    const kind = files.kindOf(place);
    const paths = kind === "folder" ? files.list(place).map(({ path }) => path) : kind ? [place] : [];
    for (const path of paths) noteLinks(path, place);
    return paths;
  });
  const paths = unique([...listed, ...sourceFiles]).sort();
  return {
    root,
    files: paths,
    paths,
    links,
    has: (path) => statOf(root, path)?.isFile() === true,
    real: (path) => collect([], () => realPathIn(root, path)) ?? path,
    bytes: (path) => readBytes(resolve(root, path), path, LIMITS.assetBytes),
  };
}
