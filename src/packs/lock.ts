/** `agnostic.packs.lock`: which packs a project has, and the exact content of each. */
import { collect, type Diagnostic, error } from "../ir/diagnostic.ts";
import { flag, list, listOf, mapping, oneOf, section, size, text } from "../ir/field-types.ts";
import { LOCK_FILE } from "../ir/kinds.ts";
import { newerVersion } from "../source/config.ts";
import type { SourceFiles } from "../source/files.ts";
import { checkTable } from "../source/values.ts";
import type { Fields } from "../syntax/data.ts";
import { foldName, illegalInName } from "../syntax/file-names.ts";
import { printYaml } from "../syntax/frontmatter.ts";
import { conflictOffset, type Span, type TextFile } from "../syntax/text.ts";
import { parseYaml } from "../syntax/yaml.ts";

const VERSION = 2;
const VERSION_1_FIELDS = { name: text, source: text, path: text, ref: text, sha: text, hash: text };
const LOCK_FIELDS = {
  version: size,
  packs: listOf(
    section({
      ...VERSION_1_FIELDS,
      format: oneOf("skill", "plugin"),
      range: text,
      marketplace: section({ source: text, path: text, ref: text, plugin: text }),
      parts: mapping,
      files: list,
      patched: flag,
    }),
  ),
};

/** The marketplace that lists a plugin. An update reads its entry again, since the entry says where the plugin is. */
export interface Listing {
  source: string;
  path?: string;
  ref?: string;
  /** The entry's name. */
  plugin: string;
}

export interface Pack {
  name: string;
  /** A git URL, or a folder from the project root. */
  source: string;
  /** The subfolder of the source that holds the specs, the skill or the plugin. */
  path?: string;
  /** Absent: specs in the source format. */
  format?: "skill" | "plugin";
  /** The versions that `update` may choose from, such as `^1`. `ref` is then the tag that it chose. */
  range?: string;
  /** The branch, tag or commit that `update` follows. Absent: the default branch. */
  ref?: string;
  /** The commit. A plain folder has none. */
  sha?: string;
  /** The hash of its files, so that a stale or edited copy is noticed without git. agnostic-ai writes none. */
  hash?: string;
  marketplace?: Listing;
  /** The keys of the marketplace's entry that add to the plugin's manifest, such as `skills`. */
  parts?: Fields;
  /** The files and `folders/` that were taken from a plugin. `hash` covers these, whatever a later agf would choose. */
  files?: string[];
  /** The project has patches for it. This raises the lock's version, so that no older agf compiles without them. */
  patched?: boolean;
}

export interface LockedPack extends Pack {
  at: Span;
}

export function isPackName(name: string): boolean {
  return /^\w[\w.-]*$/.test(name) && !illegalInName(name);
}

function problemOf({ name, source, sha, marketplace }: Partial<Pack>, earlier: Pack[]): string | undefined {
  if (!name || !source) return "a pack needs a `name` and a `source`";
  if (marketplace && !(marketplace.source && marketplace.plugin))
    return "`marketplace` needs a `source` and a `plugin`";
  if (!isPackName(name)) return `\`${name}\` cannot be a pack's name`;
  if (earlier.some((other) => foldName(other.name) === foldName(name))) return `the pack \`${name}\` is listed twice`;
  return sha && !/^[\da-f]{7,64}$/i.test(sha) ? `\`${sha}\` is not a commit's id` : undefined;
}

/** Problems go to `files.diagnostics`. A project without a lock has no packs. */
export function readLock(files: SourceFiles): LockedPack[] {
  const { diagnostics } = files;
  const file = files.kindOf(LOCK_FILE) && collect(diagnostics, () => files.text(files.entry(LOCK_FILE)));
  return file ? parseLock(file, diagnostics) : [];
}

export function parseLock(file: TextFile, diagnostics: Diagnostic[]): LockedPack[] {
  const start = conflictOffset(file.text);
  if (start >= 0) {
    const help = "Run `agf packs install`, which keeps the changes of both branches. Then run `agf compile`.";
    diagnostics.push(error("AGF003", { file, start, end: start + 7 }, "the lock has a merge conflict", help));
    return [];
  }
  const document = collect(diagnostics, () => parseYaml(file));
  if (!document) return [];
  const restore = `Fix it, or restore the file with \`git restore ${LOCK_FILE}\`.`;
  if (![1, VERSION].includes(Number(document.data.version))) {
    const wrong = error(
      "AGF001",
      document.locate(["version"]),
      `the lock's \`version\` must be 1 or ${VERSION}`,
      restore,
    );
    diagnostics.push(newerVersion(document, "lock", VERSION) ?? wrong);
    return [];
  }
  const { packs = [] } = checkTable({ document, diagnostics }, LOCK_FIELDS, document.data);
  const locked: LockedPack[] = [];
  for (const [index, pack] of packs.entries()) {
    const at = document.locate(["packs", index, "name"]);
    const problem = problemOf(pack as Partial<Pack>, locked);
    if (problem) diagnostics.push(error("AGF001", at, problem, restore));
    else locked.push({ ...(pack as Pack), at });
  }
  return locked;
}

/** Only the keys that the lock stores, in its order. */
export function plainPack(pack: Pack): Pack {
  const { name, source, path, format, range, hash, marketplace, parts, files } = pack;
  const [ref, sha, patched] = [pack.ref || undefined, pack.sha || undefined, pack.patched || undefined];
  return { name, source, path, format, range, ref, sha, hash, patched, marketplace, parts, files };
}

/** A lock that needs no key of version 2 stays at version 1, so that a teammate's older agf still opens it. */
export function printLock(packs: readonly Pack[]): string {
  const entries: Fields[] = JSON.parse(JSON.stringify(packs.map(plainPack)));
  const isVersion1 = entries.every((entry) => Object.keys(entry).every((key) => key in VERSION_1_FIELDS));
  return `# Written by \`agf packs\`. Commit it.\n${printYaml({ version: isVersion1 ? 1 : VERSION, packs: entries })}`;
}
