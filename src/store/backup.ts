/** Makes `.bak` copies of content that a forced run overwrites. */
import { possiblyIgnored } from "../disk/git.ts";
import { isConfined, projectPath } from "../disk/paths.ts";
import type { Changeset } from "./changeset.ts";
import type { Content } from "./content.ts";
import { historyPath } from "./history.ts";

/** Copies to `<path>.bak`, or to `.bak.2` and so on if a different backup has that name. */
function noteCopy(disk: Changeset, path: string, content: Content): string {
  for (let number = 1; ; number++) {
    const backup = disk.openLink(number === 1 ? `${path}.bak` : `${path}.bak.${number}`);
    const held = backup.content;
    if (!held) disk.put(backup, content);
    if (!held || (held.type === "file" && content.type === "file" && held.bytes.equals(content.bytes)))
      return backup.path;
  }
}

/**
 * Notes a copy of each content, and gives the copies' paths. What git ignores may be personal or secret, and git would
 * add a copy beside it; so that goes into the history folder, which ignores itself.
 */
export function backUp(disk: Changeset, contents: ReadonlyMap<string, Content>): Map<string, string> {
  const destination = disk.place;
  const inside = [...contents.keys()].filter((path) => isConfined(destination.root, disk.absolute(path)));
  const ignored = possiblyIgnored(destination.root, inside);
  const folder = projectPath(destination.root, historyPath(destination, "backups"));
  const copyOf = (path: string, content: Content): string =>
    noteCopy(disk, ignored.has(path) ? `${folder}/${path}` : path, content);
  return new Map([...contents].map(([path, content]) => [path, copyOf(path, content)]));
}
