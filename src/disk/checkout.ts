/** Finds out what a checkout's disk cannot hold, and takes those facts from git's index. */
import { existsSync } from "node:fs";
import { join, sep } from "node:path";
import { blobsOf, type IndexEntry, ifGitWorks, indexEntries } from "./git.ts";
import { statOf } from "./read.ts";
import { coreSettingsOf, gitFolderOf, mayBeSparse, oncePerRun, repositoryOf, textIn } from "./repository.ts";
import { INDEX_FACTS, type IndexFacts, type StandIn } from "./stand-ins.ts";

export const LINK_MODE = "120000";
export const EXECUTABLE_MODE = "100755";
export const PLAIN_MODE = "100644";

/** A checkout whose disk lacks links or exec bits. Git finds this out when it clones, and notes it in its config. */
export interface Checkout {
  top: string;
  hasLinks: boolean;
  hasModes: boolean;
  /** The file that lists the `Copies`. */
  copiesFile: string;
}

/** What agf has put in the place of links, by the link's path from the top. */
export type Copies = Record<
  string,
  {
    /** The hash of each file, by its path below the link, such as `/SKILL.md`. For a link to a file, that is "". */
    files: Record<string, string>;
    /** The target of a link that git ignores, and that its index therefore lacks. */
    target?: string;
  }
>;

/** Returns undefined outside a repository, and for an ordinary checkout. It starts no process. */
export const limitedCheckout = oncePerRun((folder): Checkout | undefined => {
  const top = repositoryOf(folder);
  if (!top) return undefined;
  const { symlinks = true, filemode = true, ignorecase = false } = coreSettingsOf(top);
  const copiesFile = join(gitFolderOf(top), "agf-link-copies.json");
  const isOrdinary = symlinks && filemode && !ignorecase && !existsSync(copiesFile);
  return isOrdinary ? undefined : { top, hasLinks: symlinks, hasModes: filemode, copiesFile };
});

/** A damaged list counts as empty. A copy is then replaced only while it equals its original. */
export function readCopies({ copiesFile }: Checkout): Copies {
  try {
    const copies: Copies = JSON.parse(textIn(copiesFile, "") || "{}");
    return Object.values(copies).every(({ files }) => files) ? copies : {};
  } catch {
    return {};
  }
}

function standInsOf(checkout: Checkout, entries: readonly IndexEntry[]): Map<string, StandIn> {
  const { top, hasLinks } = checkout;
  const copies = readCopies(checkout);
  const links = entries.filter(({ mode, path }) => mode === LINK_MODE && (!hasLinks || Object.hasOwn(copies, path)));
  const ids = links.map(({ id }) => id);
  const targets = blobsOf(top, ids);
  const isSparse = mayBeSparse(top);
  const standIns = new Map<string, StandIn>();
  for (const [at, { path, isSkipped }] of links.entries()) {
    const isCopy = Object.hasOwn(copies, path) || (isSkipped && !isSparse);
    const target = String(targets[at]);
    // No link has such a target. It is a file's text, which git has staged as a link.
    if (!target.includes("\n")) standIns.set(join(top, path), { target, isCopy });
  }
  for (const [path, { target }] of Object.entries(copies))
    if (target) standIns.set(join(top, path), { target, isCopy: true });
  return standIns;
}

function factsOf(checkout: Checkout): IndexFacts {
  const { top, hasModes } = checkout;
  const entries = indexEntries(top);
  const pathsWith = (wanted: string): Set<string> =>
    new Set(entries.flatMap(({ mode, path }) => (mode === wanted ? top + sep + path.replaceAll("/", sep) : [])));
  const executable = pathsWith(EXECUTABLE_MODE);
  let plain: Set<string> | undefined;
  return {
    links: standInsOf(checkout, entries),
    isExecutable(path, isSoOnDisk) {
      if (hasModes) return undefined;
      if (!isSoOnDisk) return executable.has(path) || undefined;
      plain ??= pathsWith(PLAIN_MODE);
      return plain.has(path) ? false : undefined;
    },
  };
}

/** The state of the files from which each repository's facts were read. */
const stamps = new Map<string, string>();

/** Call this before reading files in or above a real folder. It asks git only if the disk lacks links or exec bits. */
export function readCheckout(folder: string): void {
  const checkout = limitedCheckout(folder);
  if (!checkout || (checkout.hasLinks && checkout.hasModes && !existsSync(checkout.copiesFile))) {
    if (INDEX_FACTS.size > 0) INDEX_FACTS.delete(repositoryOf(folder) ?? folder);
    return;
  }
  const { top, copiesFile } = checkout;
  const files = [process.env.GIT_INDEX_FILE ?? join(gitFolderOf(top), "index"), copiesFile];
  const states = files.map((file) => statOf(top, file)).map((stats) => [stats?.ino, stats?.size, stats?.mtimeMs]);
  const stamp = JSON.stringify([checkout, states]);
  if (INDEX_FACTS.has(top) && stamps.get(top) === stamp) return;
  const facts = ifGitWorks(() => factsOf(checkout));
  if (facts) INDEX_FACTS.set(top, facts);
  stamps.set(top, stamp);
}
