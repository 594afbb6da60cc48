/** `agnostic.packs.lock`: which packs a project has, and the exact content of each. */
import { collect, error } from "../ir/diagnostic.ts";
import { listOf, section, size, text } from "../ir/field-types.ts";
import { LOCK_FILE } from "../ir/kinds.ts";
import { newerVersion } from "../source/config.ts";
import type { SourceFiles } from "../source/files.ts";
import { checkTable } from "../source/values.ts";
import { foldName, illegalInName } from "../syntax/file-names.ts";
import { printYaml } from "../syntax/frontmatter.ts";
import type { Span } from "../syntax/text.ts";
import { parseYaml } from "../syntax/yaml.ts";

const VERSION = 1;
const LOCK_FIELDS = {
  version: size,
  packs: listOf(section({ name: text, source: text, path: text, ref: text, sha: text, hash: text })),
};

export interface Pack {
  name: string;
  /** A git URL, or a folder from the project root. */
  source: string;
  /** The subfolder of the source that holds the specs. */
  path?: string;
  /** The branch, tag or commit that `update` follows. Absent: the default branch. */
  ref?: string;
  /** The commit. A plain folder has none. */
  sha?: string;
  /** The hash of its files, so that a stale or edited copy is noticed without git. agnostic-ai writes none. */
  hash?: string;
}

export interface LockedPack extends Pack {
  at: Span;
}

export function isPackName(name: string): boolean {
  return /^\w[\w.-]*$/.test(name) && !illegalInName(name);
}

function problemOf({ name, source, sha }: Partial<Pack>, earlier: Pack[]): string | undefined {
  if (!name || !source) return "a pack needs a `name` and a `source`";
  if (!isPackName(name)) return `\`${name}\` cannot be a pack's name`;
  if (earlier.some((other) => foldName(other.name) === foldName(name))) return `the pack \`${name}\` is listed twice`;
  return sha && !/^[\da-f]{7,64}$/i.test(sha) ? `\`${sha}\` is not a commit's id` : undefined;
}

/** Problems go to `files.diagnostics`. A project without a lock has no packs. */
export function readLock(files: SourceFiles): LockedPack[] {
  const { diagnostics } = files;
  const read = () => parseYaml(files.text(files.entry(LOCK_FILE)));
  const document = files.kindOf(LOCK_FILE) && collect(diagnostics, read);
  if (!document) return [];
  const restore = `Fix it, or restore the file with \`git restore ${LOCK_FILE}\`.`;
  if (Number(document.data.version) !== VERSION) {
    const wrong = error("AGF001", document.locate(["version"]), `the lock's \`version\` must be ${VERSION}`, restore);
    diagnostics.push(newerVersion(document, "lock", VERSION) ?? wrong);
    return [];
  }
  const { packs = [] } = checkTable({ document, diagnostics }, LOCK_FIELDS, document.data);
  const locked: LockedPack[] = [];
  for (const [index, pack] of packs.entries()) {
    const at = document.locate(["packs", index, "name"]);
    const problem = problemOf(pack, locked);
    if (problem) diagnostics.push(error("AGF001", at, problem, restore));
    else locked.push({ ...(pack as Pack), at });
  }
  return locked;
}

/** Only the keys that the lock stores, in its order. */
export function plainPack({ name, source, path, ref, sha, hash }: Pack): Pack {
  return { name, source, path, ref: ref || undefined, sha: sha || undefined, hash };
}

export function printLock(packs: readonly Pack[]): string {
  const lock = printYaml({ version: VERSION, packs: packs.map((pack) => ({ ...plainPack(pack) })) });
  return `# Written by \`agf packs\`. Commit it.\n${lock}`;
}
