/** Tells which files of a pack's copy may be a person's work. */
import { blobsOf, ifGitWorks, latestCommits } from "../disk/git.ts";
import type { Changeset } from "../store/changeset.ts";
import { asBuffer, hashOf } from "../store/content.ts";
import { unique } from "../syntax/data.ts";
import { hashOfPack, isPackContent, type PackFiles, withoutLeftovers } from "./content.ts";
import { copyOf, linksIn } from "./copy.ts";
import { LOCK_FILE } from "./index.ts";
import { editedFiles } from "./receipt.ts";

const LOCK_VERSIONS = 100;

function wasLocked(root: string, hash: string): boolean {
  const locks = ifGitWorks(() => {
    const commits = latestCommits(root, "--all", [LOCK_FILE], LOCK_VERSIONS);
    return blobsOf(
      root,
      commits.map((commit) => `${commit}:./${LOCK_FILE}`),
    );
  });
  return locks?.some((lock) => lock?.includes(hash)) === true;
}

/**
 * The files that are not proved to be as a version of the pack has them. The proof is the receipt; for a copy without
 * one, the hash in this or an earlier lock, or else `lockedFiles`, which fetches the locked version.
 */
export function possibleEdits(
  disk: Changeset,
  { name, hash }: { name: string; hash?: string },
  lockedFiles: () => PackFiles | undefined,
): string[] {
  const { root } = disk.place;
  const whole = copyOf(disk, name);
  const copy = withoutLeftovers(whole);
  const withoutReceipt = (): string[] => {
    const content: PackFiles = new Map([...copy].filter(([path]) => isPackContent(path)));
    const withLeftovers: PackFiles = new Map([...whole].filter(([path]) => isPackContent(path)));
    const found = unique([content, withLeftovers].map(hashOfPack));
    if (content.size === 0 || found.some((one) => one === hash || wasLocked(root, one)))
      return [...copy.keys()].filter((path) => !content.has(path));
    const locked = lockedFiles();
    const isAsLocked = (path: string, bytes: Uint8Array): boolean => {
      const file = locked?.get(path);
      return file !== undefined && hashOf(asBuffer(file.content)) === hashOf(asBuffer(bytes));
    };
    return [...copy].flatMap(([path, file]) => (isAsLocked(path, file.content) ? [] : path));
  };
  return [...(editedFiles(root, name, copy) ?? withoutReceipt()), ...linksIn(disk, name)];
}
