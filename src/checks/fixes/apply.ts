/** Turns findings into new file contents, and hands those to the store. */
import type { FileBytes } from "../../disk/read.ts";
import type { Tree } from "../../read/tree.ts";
import { Changeset } from "../../store/changeset.ts";
import type { Destination } from "../../store/destination.ts";
import { apply } from "../../store/transaction.ts";
import { groupBy } from "../../syntax/data.ts";
import type { Finding } from "../rule.ts";
import { applyEdits } from "./edits.ts";

/** New contents by path; null for a file that has moved away. */
export type Changes = Map<string, FileBytes | null>;

const BOM_BYTES = 3;

/** The findings whose fixes do not overlap. The others wait for the next round. */
export function compatible(findings: Finding[]): Finding[] {
  const startOf = ({ fix }: Finding): number =>
    (fix?.edits ?? []).reduce((least, { at }) => Math.min(least, at.start), Number.MAX_SAFE_INTEGER);
  let end = -1;
  return findings
    .toSorted((a, b) => startOf(a) - startOf(b))
    .filter((finding) => {
      if (startOf(finding) <= end) return false;
      end = (finding.fix?.edits ?? []).reduce((most, { at }) => Math.max(most, at.end), end);
      return true;
    });
}

/** One round of fixes, by the path of the file that they are in. */
export function fixOnce(tree: Tree, findings: readonly Finding[]): Map<string, { fixed: Finding[]; changes: Changes }> {
  const round = new Map<string, { fixed: Finding[]; changes: Changes }>();
  const taken = new Set<string>();
  for (const [path, all] of groupBy(findings, ({ at }) => at.file.path)) {
    // On a file system that ignores letter case, the new name already seems to exist.
    const isFree = (to: string): boolean =>
      !taken.has(to) && (!tree.has(to) || (to.toLowerCase() === path.toLowerCase() && !tree.paths.includes(to)));
    const fixed = compatible(all.filter(({ fix }) => !fix?.moveTo || (isFree(fix.moveTo) && !tree.links.has(path))));
    if (fixed.length === 0) continue;
    const { content, executable } = tree.bytes(path);
    const edits = fixed.flatMap(({ fix }) => fix?.edits ?? []);
    // A file that is only moved may not be valid UTF-8, so its bytes are not decoded.
    const edited = edits.length > 0 ? Buffer.from(applyEdits(content.toString(), edits)) : content;
    const moveTo = fixed.find(({ fix }) => fix?.moveTo)?.fix?.moveTo;
    const file = { content: fixed.some(({ fix }) => fix?.dropBom) ? edited.subarray(BOM_BYTES) : edited, executable };
    taken.add(moveTo ?? path);
    const changes: Changes = new Map(moveTo ? [[path, null]] : []);
    if (fixed.some(({ fix }) => fix?.edits?.length || fix?.moveTo || fix?.dropBom)) changes.set(moveTo ?? path, file);
    for (const { path: added, text } of fixed.flatMap(({ fix }) => fix?.create ?? []))
      changes.set(added, { content: Buffer.from(text), executable: false });
    round.set(path, { fixed, changes });
  }
  return round;
}

/** One transaction, which `undo` reverses. `tree` is the project as it was read. */
export function writeChanges(tree: Tree, place: Destination, changes: Changes, command: string): void {
  const disk = new Changeset(place);
  for (const [path, file] of changes) {
    if (!file && !tree.has(path)) continue;
    const opened = disk.open(path);
    // The write must fail if the file has changed since lint read it, or that change would be lost.
    const read = opened.content && { ...opened, content: { ...opened.content, bytes: tree.bytes(path).content } };
    if (file) disk.write(read ?? opened, file.content, { executable: file.executable });
    else disk.remove(read ?? opened);
  }
  apply(disk.place, disk.changes(), command);
}
