/** Resolves a merge conflict in the lock, as when two branches have each added a pack. */
import { blobsOf, ifGitWorks } from "../disk/git.ts";
import { collect, error } from "../ir/diagnostic.ts";
import { LOCK_FILE } from "../ir/kinds.ts";
import type { SourceFiles } from "../source/files.ts";
import { unique } from "../syntax/data.ts";
import { conflictOffset, wholeFile } from "../syntax/text.ts";
import { type Pack, parseLock, plainPack, printLock } from "./lock.ts";

/** The packs of both branches, compared by name with the version that they share. Undefined if there is no conflict. */
export function mergedLock(files: SourceFiles): Pack[] | undefined {
  const { root, diagnostics } = files;
  const text = files.kindOf(LOCK_FILE) && collect([], () => files.text(files.entry(LOCK_FILE)).text);
  if (!text || conflictOffset(text) < 0) return undefined;
  const unresolved = (message: string): [] => {
    const help = "Edit the lock: keep one whole entry for each pack, and remove git's markers. Then run this again.";
    diagnostics.push(error("AGF057", wholeFile(LOCK_FILE), message, help));
    return [];
  };
  // The file itself is no guide, since git mixes the lines of similar entries.
  const stages = [1, 2, 3].map((stage) => `:${stage}:./${LOCK_FILE}`);
  const [shared, first, second] = ifGitWorks(() => blobsOf(root, stages)) ?? [];
  if (!first || !second) return unresolved("the lock has a merge conflict, and git no longer has its two versions");
  const packsIn = (bytes: Buffer | undefined): Map<string, Pack> => {
    const packs = bytes ? parseLock({ path: LOCK_FILE, text: bytes.toString() }, diagnostics) : [];
    return new Map(packs.map((pack) => [pack.name, plainPack(pack)]));
  };
  const [base, ours, theirs] = [packsIn(shared), packsIn(first), packsIn(second)];
  const isSame = (a?: Pack, b?: Pack): boolean => printLock(a ? [a] : []) === printLock(b ? [b] : []);
  return unique([...ours.keys(), ...theirs.keys()]).flatMap((name) => {
    const [one, other, old] = [ours.get(name), theirs.get(name), base.get(name)];
    if (isSame(one, old)) return other ?? [];
    if (isSame(other, old) || isSame(one, other)) return one ?? [];
    return unresolved(`both branches have changed the pack \`${name}\`, in different ways`);
  });
}
