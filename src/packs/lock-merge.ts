/** Resolves a merge conflict in the lock, as when two branches have each added a pack. */
import { blobsOf, ifGitWorks } from "../disk/git.ts";
import { collect, error } from "../ir/diagnostic.ts";
import { LOCK_FILE } from "../ir/kinds.ts";
import type { SourceFiles } from "../source/files.ts";
import { canonical, unique } from "../syntax/data.ts";
import { CONFLICT, conflictOffset, wholeFile } from "../syntax/text.ts";
import { type Pack, parseLock, plainPack } from "./lock.ts";

/** The packs of both branches, compared by name with the version that they share. Undefined if there is no conflict. */
export function mergedLock(files: SourceFiles): Pack[] | undefined {
  const { root, diagnostics } = files;
  const text = files.kindOf(LOCK_FILE) && collect([], () => files.text(files.entry(LOCK_FILE)).text);
  if (!text || conflictOffset(text) < 0) return undefined;
  const packsIn = (version: string, problems = diagnostics): Map<string, Pack> =>
    new Map(parseLock({ path: LOCK_FILE, text: version }, problems).map((pack) => [pack.name, plainPack(pack)]));
  const [ours, theirs] = [packsIn(text.replace(CONFLICT, "$1")), packsIn(text.replace(CONFLICT, "$3"))];
  const shared = ifGitWorks(() => blobsOf(root, [`:1:./${LOCK_FILE}`]))?.[0];
  const base = packsIn(shared?.toString() ?? "", []);
  const isSame = (a?: Pack, b?: Pack): boolean => canonical(a && { ...a }) === canonical(b && { ...b });
  return unique([...ours.keys(), ...theirs.keys()]).flatMap((name) => {
    const [one, other, old] = [ours.get(name), theirs.get(name), base.get(name)];
    if (isSame(one, old)) return other ?? [];
    if (isSame(other, old) || isSame(one, other)) return one ?? [];
    const message = `both branches have changed the pack \`${name}\`, in different ways`;
    const help = "In the lock, keep one version of this pack's entry. Then run `agf packs install` again.";
    diagnostics.push(error("AGF057", wholeFile(LOCK_FILE), message, help));
    return [];
  });
}
