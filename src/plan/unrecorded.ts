import { possiblyIgnored } from "../disk/git.ts";
import { type Diagnostic, error } from "../ir/diagnostic.ts";
import { wholeFile } from "../syntax/text.ts";
import type { ManifestRecord, StoredRecords } from "./records.ts";
import { isMerged } from "./states.ts";

/**
 * AGF020 where generated files were committed and the manifest was not. They are right, but in a teammate's clone the
 * next change of the source would find them unowned or edited.
 */
export function unrecordedFiles(
  root: string,
  { manifest }: StoredRecords,
  recordsOf: (path: string) => ManifestRecord[],
  wanted: readonly ManifestRecord[],
): Diagnostic[] {
  const isUnrecorded = ({ path, kind, hash, only }: ManifestRecord): boolean => {
    if (only || kind !== "file") return false;
    const held = recordsOf(path);
    // A merge leaves both sides' lines, and git's history then vouches for the file.
    return !held.some((record) => !record.only && record.hash === hash) && !isMerged(held);
  };
  const first = wanted.find(isUnrecorded);
  const { path } = manifest.opened;
  if (!first || possiblyIgnored(root, [path]).size > 0) return [];
  const fault = manifest.health === "missing" ? "is missing" : `does not list \`${first.path}\` as it is`;
  const message = `the manifest ${fault}, so in another clone agf will take generated files for hand-written ones`;
  return [error("AGF020", wholeFile(path), message, "Run `agf compile`, and commit the manifest.")];
}
