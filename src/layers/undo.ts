/** Keeps `agf undo` from showing anything personal to git. */
import { posix } from "node:path";
import { statOf } from "../disk/read.ts";
import { collect, type Diagnostic, error } from "../ir/diagnostic.ts";
import { matchingRecords } from "../plan/git-records.ts";
import { isPersonalContent, readRecords } from "../plan/records.ts";
import { LOCAL_CONFIG_FILES } from "../source/root.ts";
import type { Changeset } from "../store/changeset.ts";
import { groupBy } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import { exposedToGit } from "./git-view.ts";
import { IgnoreFile } from "./ignore-files.ts";

/**
 * Cancels an undo's change to an ignore file, if git would then see a personal source file that still exists.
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

/** An error for each file that git now sees and that the undo would put personal content back into. `disk` holds the undo's changes. */
export function personalExposed(disk: Changeset): Diagnostic[] {
  const records = groupBy(
    collect([], () => readRecords(disk).records.filter(isPersonalContent)) ?? [],
    ({ path }) => path,
  );
  const restored = disk
    .changes()
    .flatMap(({ path, after }) => (after?.type === "file" ? { path, bytes: after.bytes } : []));
  const paths = restored
    .filter(({ path, bytes }) => matchingRecords(bytes, path, records.get(path) ?? []).length > 0)
    .map(({ path }) => path);
  const message = "undo would restore content from your local layer in this file, which git no longer ignores";
  const help = "To undo anyway, run `agf undo --force`, and do not commit the file.";
  return [...exposedToGit(disk.place.root, paths).keys()].map((path) =>
    error("AGF021", wholeFile(path), message, help),
  );
}
