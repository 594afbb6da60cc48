/** Finds the packs for which there is something newer. It writes nothing. */
import { collect, type Diagnostic, hasErrors } from "../ir/diagnostic.ts";
import { SourceFiles } from "../source/files.ts";
import { canonical, unique } from "../syntax/data.ts";
import { latestOf } from "./contents.ts";
import { fetchPack } from "./fetch.ts";
import { hashOfPack } from "./installed.ts";
import { type Pack, plainPack, readLock } from "./lock.ts";
import { lockedNamed } from "./plan.ts";
import { Snapshots } from "./snapshot.ts";
import { newerRelease, remoteCommit } from "./versions.ts";

export interface OutdatedPack extends Pack {
  /** What `agf packs update` would install, if its files differ from the locked ones. */
  update?: Pick<Pack, "ref" | "sha">;
  /** A release beyond the pack's tag or range, and the range that starts at it. */
  latest?: string;
  latestRange?: string;
}

function check(snapshots: Snapshots, pack: Pack, diagnostics: Diagnostic[]): OutdatedPack {
  const { root } = snapshots;
  const wanted = latestOf(snapshots, pack);
  const newer = newerRelease(root, { ...wanted, sha: pack.sha });
  const hasSameEntry = wanted.path === pack.path && canonical(wanted.parts) === canonical(pack.parts);
  if (
    hasSameEntry &&
    pack.sha &&
    (wanted.sha ?? remoteCommit(root, { ...wanted, sha: pack.sha }))?.startsWith(pack.sha)
  )
    return { ...pack, ...newer };
  // A new commit may change only other parts of the repository.
  const fetched = fetchPack(root, wanted, wanted.sha ?? wanted.ref, snapshots);
  diagnostics.push(...fetched.diagnostics.filter(({ severity }) => severity === "error"));
  const hasSameFiles = pack.hash ? hashOfPack(fetched.files) === pack.hash : fetched.sha === pack.sha;
  const isNew = !(hasSameEntry && hasSameFiles) && !hasErrors(fetched.diagnostics);
  return { ...pack, update: isNew ? { ref: wanted.ref, sha: fetched.sha } : undefined, ...newer };
}

/** No names means all packs. A source that cannot be reached is an error, and the others are still checked. */
export function outdatedPacks(root: string, names: string[]): { packs: OutdatedPack[]; diagnostics: Diagnostic[] } {
  const reader = new SourceFiles(root);
  const { diagnostics } = reader;
  const locked = readLock(reader).map(plainPack);
  if (hasErrors(diagnostics)) return { packs: [], diagnostics };
  const chosen = names.length > 0 ? unique(names).map((name) => lockedNamed(locked, name)) : locked;
  const checked = Snapshots.during(root, (snapshots) =>
    chosen.flatMap((pack) => collect(diagnostics, () => check(snapshots, pack, diagnostics)) ?? []),
  );
  return { packs: checked.filter(({ update, latest }) => update || latest), diagnostics };
}

/** Those of the named packs, or of all, that have a newer release. A source that cannot be reached is skipped. */
export function withNewerReleases(root: string, names: string[]): OutdatedPack[] {
  const locked = readLock(new SourceFiles(root)).filter(({ name }) => names.length === 0 || names.includes(name));
  return locked.flatMap((pack) => {
    const newer = collect([], () => newerRelease(root, pack));
    return newer ? { ...plainPack(pack), ...newer } : [];
  });
}
