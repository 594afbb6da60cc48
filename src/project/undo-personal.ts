/** An undo must not put what is personal back into a file that the team has come to share since. */
import { collect, type Diagnostic, error } from "../ir/diagnostic.ts";
import { exposedToGit } from "../layers/git-view.ts";
import { heldIn } from "../plan/in-git.ts";
import { readLedger } from "../plan/ledger.ts";
import { isPersonalContent } from "../plan/records.ts";
import type { Changeset } from "../store/changeset.ts";
import { groupBy } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";

/** `disk` holds the changes of the undo. */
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
