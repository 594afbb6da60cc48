/** Recognizes the files that agnostic-ai generated, so that a compile can take them over. */
import { findMarker, startsWithMarker } from "../emit/marker.ts";
import { type Fields, isFields } from "../syntax/data.ts";

/** agnostic-ai's committed list of checksums, in the source folder. */
export const CHECKSUM_FILE = "outputs.lock";

export interface Checksum {
  path: string;
  /** In hexadecimal. */
  sha256: string;
  /** Whether the file also holds the user's own content, so that it must never be deleted. */
  isShared: boolean;
}

/** What agnostic-ai recorded in its `.sync-state` and in the text of its checksum file. */
export function agnosticAiChecksums({ output_sums: sums, merged }: Fields, checksumFile: string): Checksum[] {
  const pairs = isFields(sums) ? Object.entries(sums) : [];
  for (const [, sum, path] of checksumFile.matchAll(/^([\w:]+) {2}(.+)/gm)) pairs.push([path as string, sum]);
  const shared = new Set(Array.isArray(merged) ? merged : Object.keys(merged ?? {}));
  return pairs.map(([path, sum]) => ({
    path,
    sha256: String(sum).replace(/^sha256:/, ""),
    // `merged` does not always list the settings files.
    isShared: shared.has(path) || /settings[^/]*\.json$/.test(path),
  }));
}

/** Where agnostic-ai's own block is in an ignore file. */
export function findAgnosticAiBlock(text: string): { start: number; end: number } | undefined {
  const found = /^# >>> agnostic-ai \(managed\) >>>[\s\S]*?^# <<< agnostic-ai \(managed\) <<<.*/m.exec(text);
  return found ? { start: found.index, end: found.index + found[0].length } : undefined;
}

/** Whether agnostic-ai generated all of an ignore file. */
export function isAgnosticAiIgnoreFile(text: string): boolean {
  return startsWithMarker(text, "agnostic-ai");
}

export function hasAgnosticAiMarker(text: string): boolean {
  return findMarker(text, "agnostic-ai") !== undefined;
}
