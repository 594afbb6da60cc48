/** An undo must not show git anything personal. */
import { posix } from "node:path";
import { statOf } from "../disk/read.ts";
import { collect, type Diagnostic, error } from "../ir/diagnostic.ts";
import { exposedToGit } from "../layers/git-view.ts";
import { IgnoreFile } from "../layers/ignore-block.ts";
import { heldIn } from "../plan/in-git.ts";
import { readLedger } from "../plan/ledger.ts";
import { isPersonalContent } from "../plan/records.ts";
import { LOCAL_CONFIG_FILES } from "../source/root.ts";
import type { Changeset } from "../store/changeset.ts";
import { groupBy } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";

/**
 * Takes out of an undo's changes each ignore file that would stop hiding a personal source which still exists.
 * `sourceFolder` is the folder that holds `local/`.
 */
export function keepIgnoreFiles(disk: Changeset, sourceFolder: string): void {
  const { root } = disk.place;
  const localFolder = statOf(root, `${sourceFolder}/local`) ? ["/local"] : [];
  const configs = LOCAL_CONFIG_FILES.filter((name) => statOf(root, name));
  for (const { path, before, after } of disk.changes()) {
    if (before?.type !== "file" || ![".gitignore", "exclude"].includes(posix.basename(path))) continue;
    const file = new IgnoreFile({ path, content: before });
    const personalLines = file.labels.flatMap((label) => file.linesOf(label)).join("\n");
    const isInSource = path === disk.realPath(`${sourceFolder}/.gitignore`);
    const names = isInSource ? localFolder : configs.filter((name) => personalLines.includes(name));
    const isDropped = (name: string): boolean =>
      before.bytes.includes(name) && !(after?.type === "file" && after.bytes.includes(name));
    if (names.some(isDropped)) disk.put(disk.openLink(path), before, "generated");
  }
}

/** What an undo would put back into a file that the team has come to share since. `disk` holds its changes. */
export function personalExposed(disk: Changeset): Diagnostic[] {
  const records = groupBy(
    collect([], () => readLedger(disk).records.filter(isPersonalContent)) ?? [],
    ({ path }) => path,
  );
  const restored = disk
    .changes()
    .flatMap(({ path, after }) => (after?.type === "file" ? { path, bytes: after.bytes } : []));
  const paths = restored
    .filter(({ path, bytes }) => heldIn(bytes, path, records.get(path) ?? []).length > 0)
    .map(({ path }) => path);
  const message = "undoing would put what your local layer wrote back into this file, and git now sees it";
  const help = "`agf undo --force` goes ahead; then take care not to commit the file.";
  return [...exposedToGit(disk.place.root, paths).keys()].map((path) =>
    error("AGF021", wholeFile(path), message, help),
  );
}
