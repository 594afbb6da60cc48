/** The tools' files as they will be once a plan is applied. */
import { posix } from "node:path";
import type { FileBytes } from "../disk/read.ts";
import type { PlannedFile } from "../plan/states.ts";
import { type NativeProject, readableProject } from "../read/project.ts";
import { layOver, pathsUnder, stepsTo, type Tree } from "../read/tree.ts";
import type { Changeset } from "../store/changeset.ts";
import { asFileBytes } from "../store/content.ts";
import type { AdoptionLocation } from "./location.ts";

/** The tree with new links, each given with the path that it leads to. No file behind them is read. */
function withLinks(base: Tree, links: ReadonlyMap<string, string>): Tree {
  if (links.size === 0) return base;
  const behind = (path: string): string => {
    const link = stepsTo(path).find((step) => links.has(step));
    return link ? links.get(link) + path.slice(link.length) : path;
  };
  const through = [...links].flatMap(([link, to]) =>
    base.has(to) ? link : pathsUnder(base, to).map((path) => link + path.slice(to.length)),
  );
  return Object.assign(Object.create(base) as Tree, {
    paths: [...new Set([...base.paths, ...through])].sort(),
    links: new Set([...base.links, ...links.keys()]),
    has: (path: string) => base.has(behind(path)),
    real: (path: string) => base.real(behind(path)),
    bytes: (path: string) => base.bytes(behind(path)),
  });
}

/** The files that the whole team has: none that is personal, or that git ignores. */
export function sharedFiles(project: NativeProject): NativeProject {
  return project.only(({ personal, ignored }) => !personal && !ignored);
}

export function plannedProject(
  { tree, targets }: AdoptionLocation,
  { disk, files }: { disk: Changeset; files: readonly PlannedFile[] },
): NativeProject {
  const written = new Map<string, FileBytes | null>();
  const links = new Map<string, string>();
  for (const { path, after } of disk.changes()) {
    written.set(path, after?.type === "file" ? asFileBytes(after) : null);
    if (after?.type === "link") links.set(path, posix.join(posix.dirname(path), after.target));
  }
  // The changes have real paths, but a tool may reach a file through a link that stays.
  const realOf = new Map([...tree.links].map((link) => [link, tree.real(link)]));
  for (const [link, real] of realOf) {
    if (written.has(link) || real === link) continue;
    for (const [path, file] of [...written])
      if (file && path.startsWith(`${real}/`)) written.set(link + path.slice(real.length), file);
  }
  for (const { path, after } of files) {
    const file = after && !written.has(path) && written.get(disk.realPath(path));
    if (file) written.set(path, file);
  }
  return sharedFiles(readableProject(withLinks(layOver(tree, written), links), targets));
}
