/** Carries the project's patches through an install, an update or a removal of their pack. */

import { ignoredByGit } from "../disk/git.ts";
import { collect, type Diagnostic, error } from "../ir/diagnostic.ts";
import { SourceFiles } from "../source/files.ts";
import type { Changeset } from "../store/changeset.ts";
import { wholeFile } from "../syntax/text.ts";
import { fetchPack } from "./fetch.ts";
import type { PackFile, PackFiles } from "./files.ts";
import { hashOfPack, intactCopy } from "./installed.ts";
import type { Pack } from "./lock.ts";
import { mergeEdits, type Preference } from "./merge.ts";
import { changedPaths, PATCHES_FOLDER, printPatches, readPatches, withPatches } from "./patches.ts";
import type { Snapshots } from "./snapshot.ts";

interface PatchPlan {
  disk: Changeset;
  diagnostics: Diagnostic[];
  force: boolean;
  prefer?: Preference;
}

/** The locked version, fetched again. Undefined if the source no longer has it, as when a plain folder has changed. */
export function fetchLocked(snapshots: Snapshots, pack: Pack): PackFiles | undefined {
  const { files } = fetchPack(snapshots.root, pack, pack.sha ?? pack.ref, snapshots);
  return (pack.hash ? hashOfPack(files) === pack.hash : pack.sha) ? files : undefined;
}

/** The locked version without patches: from the installed copy if that is intact, else from the source. */
export function lockedVersion(snapshots: Snapshots, pack: Pack): PackFiles | undefined {
  const { root } = snapshots;
  const installed = pack.hash ? intactCopy(new SourceFiles(root), pack)?.original : undefined;
  return installed ?? collect([], () => fetchLocked(snapshots, pack));
}

/** A project's `*.patch` or `build/` pattern must not keep a patch out of the commit. */
export function unignorePatches(root: string, paths: string[]): [string, PackFile][] {
  const content = Buffer.from("# Patches are committed, whatever the project's own patterns say.\n!*/\n!*.patch\n");
  const isHidden = paths.length > 0 && ignoredByGit(root, paths).size > 0;
  return isHidden ? [[`${PATCHES_FOLDER}/.gitignore`, { content, executable: false }]] : [];
}

/**
 * The files to install for a `fetched` version: those with the project's patches. `locked` is the version that the
 * patches were made for, if that is another one. They are then merged, and written again for the new version.
 */
export function withEdits(
  { disk, diagnostics, prefer }: PatchPlan,
  name: string,
  fetched: PackFiles,
  locked: PackFiles | undefined,
): { files: PackFiles; patched: string[] } {
  const reader = new SourceFiles(disk.place.root);
  const patches = readPatches(reader, name);
  diagnostics.push(...reader.diagnostics);
  if (patches.size === 0) return { files: fetched, patched: [] };
  if (!locked) return { files: withPatches(fetched, patches), patched: [...patches.keys()] };
  const merged = mergeEdits(name, { base: locked, mine: withPatches(locked, patches), pack: fetched }, prefer);
  diagnostics.push(...merged.diagnostics);
  const changed = new Set(changedPaths(locked, fetched).map((path) => path.normalize("NFC")));
  const unchanged = new Set([...patches].flatMap(([path, { file }]) => (changed.has(path) ? [] : file)));
  for (const [path, patch] of printPatches(name, fetched, merged.files, patches)) {
    if (unchanged.has(path)) continue;
    if (patch) disk.write(disk.open(path), patch.content);
    else disk.remove(disk.openLink(path));
  }
  return { files: merged.files, patched: changedPaths(fetched, merged.files) };
}

/** Patches are the project's own text, so they go with their pack only by force. */
export function removePatches({ disk, diagnostics, force }: PatchPlan, name: string): void {
  const folder = `${PATCHES_FOLDER}/${name}`;
  const paths = disk.openLink(folder).content?.type === "folder" ? disk.filesUnder(folder) : [];
  if (paths.length > 0 && !force) {
    const message = "these patches contain your edits of the pack, and would be removed with it";
    const help = "Run this again with `--force`; `agf undo` restores them.";
    diagnostics.push({ ...error("AGF204", wholeFile(`${folder}/`), message, help), detail: paths.join("\n") });
  }
  for (const path of paths) disk.remove(disk.openLink(path));
}
