/** The files that make up a pack. */
import { collect } from "../ir/diagnostic.ts";
import { SPEC_FOLDERS } from "../ir/kinds.ts";
import type { Entry, SourceFiles } from "../source/files.ts";
import { asBuffer, hashOf } from "../store/content.ts";
import { withoutJunk } from "../syntax/junk.ts";
import { LIMITS } from "../syntax/limits.ts";

/** By path in the pack. */
export type PackFiles = Map<string, { content: Uint8Array; executable: boolean }>;

const FOLDERS: readonly string[] = [...SPEC_FOLDERS, "scripts"];

/** Whether a path of a pack lies in one of the folders that agf takes. */
export function isPackContent(path: string): boolean {
  return FOLDERS.some((name) => path.startsWith(`${name}/`));
}

export function listPack(files: SourceFiles, folder: string, options = { withLeftovers: true }): Entry[] {
  return FOLDERS.flatMap((name) => files.list(`${folder}/${name}`, options));
}

export function readPack(files: SourceFiles, folder: string, entries = listPack(files, folder)): PackFiles {
  const pack: PackFiles = new Map();
  for (const entry of entries) {
    const bytes = collect(files.diagnostics, () => files.bytes(entry, LIMITS.assetBytes));
    if (bytes) pack.set(entry.path.slice(folder.length + 1), bytes);
  }
  return pack;
}

/** Without what editors and builds leave behind. */
export function withoutLeftovers<T>(files: Map<string, T>): Map<string, T> {
  const kept = new Set(withoutJunk([...files.keys()]));
  return new Map([...files].filter(([path]) => kept.has(path)));
}

/** The same on every system: line ends, exec bits and the Unicode form of names do not count. */
export function hashOfPack(pack: PackFiles): string {
  const lines = [...pack].map(([path, { content }]) => `${path.normalize("NFC")}\0${hashOf(asBuffer(content))}\n`);
  return hashOf(lines.sort().join(""));
}
