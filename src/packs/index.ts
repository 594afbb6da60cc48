/** Loads the packs of a project. Most projects have none, so the rest of this folder is loaded on demand. */
import { LOCK_FILE } from "../ir/kinds.ts";
import type { SourceFiles } from "../source/files.ts";
import type { PackLayer } from "../source/index.ts";

/** The specs and scripts of all locked packs, in the lock's order. It reads only the installed copies. */
export async function readPacks(files: SourceFiles): Promise<PackLayer> {
  if (!files.kindOf(LOCK_FILE)) return { drafts: [], scripts: [], overlays: [] };
  return (await import("./installed.ts")).readInstalled(files);
}
