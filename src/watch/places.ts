/** Lists the paths at which a new source can appear in a project with places. */
import { posix } from "node:path";
import type { Source } from "../ir/source.ts";
import type { Places } from "../places/index.ts";
import { stepsTo } from "../read/tree.ts";
import { unique } from "../syntax/data.ts";
import type { Watched } from "./folders.ts";

/**
 * Each watched folder uses up one of the system's watches. Past this limit, a package's first source file is found only
 * when another change starts a compile.
 */
const MOST_FOLDERS = 500;

export function watchedPlaces({ config }: Source, places: Places | undefined): Watched {
  if (!places) return { files: [], folders: [] };
  const { tree, files } = places.project;
  const paths = (config.places ?? []).flatMap(({ path }) => path ?? []);
  const depthOf = (folder: string): number => folder.split("/").length;
  const nearest = unique(unique(tree.files.map(posix.dirname)).flatMap(stepsTo))
    .filter((folder) => !/(?:^|\/)\./.test(folder))
    .sort((a, b) => depthOf(a) - depthOf(b))
    .slice(0, MOST_FOLDERS);
  const scopes = unique(["", ...files.map(({ scope }) => scope)]);
  const within = (folders: string[]): string[] =>
    folders.flatMap((folder) => paths.map((path) => posix.join(folder, path)));
  return { files: within(nearest), folders: within(scopes) };
}
