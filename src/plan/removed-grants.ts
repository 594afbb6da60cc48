/**
 * Reports the grants that a hand edit has removed.
 *
 * A compile writes a missing output again, except one that grants something and that someone has removed by hand.
 * Narrowing an allow rule removes the wide one. A grant that git has not yet brought into this copy of the file is no
 * removal, and neither is a deleted file: people delete generated files to have them written again.
 */
import { ifGitWorks, OTHER_SIDES, parentsOf, possiblyIgnored } from "../disk/git.ts";
import { collect, type Diagnostic, error } from "../ir/diagnostic.ts";
import type { EntryOutput } from "../ir/output.ts";
import { asList, canonical, groupBy, unique } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import { listWords } from "../syntax/words.ts";
import { commitsChanging, entryMatcher, recordsIn, versionsOf } from "./git-records.ts";
import { type ManifestRecord, parseRecord, printRecord, type StoredRecords } from "./records.ts";
import { parseShared } from "./shared-file.ts";
import type { PlannedFile } from "./states.ts";
import { ValueNode } from "./value-tree.ts";

const NAMES_SHOWN = 5;

/** Makes a function that tells whether one of a file's records says that the file had an output. */
function recordedIn(records: readonly ManifestRecord[]): (output: EntryOutput) => boolean {
  const matches = entryMatcher(records);
  return ({ at, value }) => matches(at, value);
}

/** Whether git brings this file along with the manifest. If git fails, the ignore files answer. */
function comesWithManifest(root: string, path: string): boolean {
  if (possiblyIgnored(root, [path]).size > 0) return false;
  return ifGitWorks(() => commitsChanging(root, "HEAD", [path]).length > 0) ?? true;
}

/**
 * The grants that nobody has removed: the file has the entries of a commit that never had them, as after a merge.
 */
function notMergedYet(
  root: string,
  manifest: string,
  { path, before }: PlannedFile,
  grants: EntryOutput[],
): EntryOutput[] {
  const parents = parentsOf(root, "HEAD");
  const sides = ["HEAD", ...OTHER_SIDES, "refs/stash", ...(parents.length > 1 ? parents : [])];
  const [manifests, versions] = [versionsOf(root, sides, manifest), versionsOf(root, sides, path)];
  const readerOf = (bytes: Buffer | undefined): ((grant: EntryOutput) => string) => {
    let data: ValueNode | undefined;
    return (grant) => {
      if (!bytes) return canonical([]);
      data ??= new ValueNode(collect([], () => parseShared(grant.format, path, bytes).data) ?? {});
      return canonical(data.find(grant.at).map(({ value }) => value));
    };
  };
  const now = readerOf(before);
  return sides.flatMap((_, index) => {
    if (!manifests[index]) return [];
    const isListed = recordedIn(recordsIn(manifests[index]).filter((record) => record.path === path));
    const then = readerOf(versions[index]);
    return grants.filter((grant) => !isListed(grant) && then(grant) === now(grant));
  });
}

function describe({ path }: PlannedFile, grants: readonly EntryOutput[]): Diagnostic {
  const names = unique(
    grants.map((grant) => {
      const isRule = grant.mode === "item" && typeof grant.value === "string";
      return `\`${isRule ? grant.value : grant.at.filter((step) => typeof step === "string").join(".")}\``;
    }),
  );
  const shown = names.length > NAMES_SHOWN ? [...names.slice(0, NAMES_SHOWN), "more"] : names;
  const message = `a hand edit removed or narrowed ${listWords(shown)}, and compiling would grant that again`;
  const sources = unique(grants.flatMap(({ from }) => from.map((spec) => `\`${spec.path}\``)));
  const help = `To remove it permanently, change ${listWords(sources.slice(0, NAMES_SHOWN)) || "the source"}; for a permission rule, \`agf adopt\` does that. \`agf compile --force\` grants it again.`;
  return error("AGF204", wholeFile(path), message, help);
}

/** AGF204 for each of these files that has lost one of its `missingGrants` to a hand edit. */
export function describeRemovedGrants(root: string, stored: StoredRecords, files: PlannedFile[]): Diagnostic[] {
  const manifest = stored.manifest.opened.path;
  const byPath = groupBy(stored.records, ({ path }) => path);
  const lines = new Set(asList(stored.stateData.shared).map(String));
  const compiledHere = groupBy(
    [...lines].flatMap((line) => parseRecord(line) ?? []),
    ({ path }) => path,
  );
  const isManifestFromHere = stored.records.every((record) => record.only || lines.has(printRecord(record)));

  const removedFrom = (file: PlannedFile): EntryOutput[] => {
    const { path, missingGrants = [] } = file;
    const recordedAs = (only: ManifestRecord["only"]) =>
      recordedIn((byPath.get(path) ?? []).filter((record) => record.only === only));
    const [isListed, isPersonal] = [recordedAs(undefined), recordedAs("personal")];
    const wasHere = recordedIn(compiledHere.get(path) ?? []);
    const certain = new Set(
      missingGrants.filter((grant) => isPersonal(grant) || (isManifestFromHere && isListed(grant))),
    );
    const doubtful = missingGrants.filter((grant) => !certain.has(grant) && (isListed(grant) || wasHere(grant)));
    if (doubtful.length === 0) return [...certain];
    if (stored.manifest.health !== "sound") return [...certain, ...doubtful];
    // Git has changed the manifest since the last compile. A file that git does not keep is still as that compile left it.
    if (!comesWithManifest(root, path)) return [...certain, ...doubtful.filter(wasHere)];
    const explained = new Set(ifGitWorks(() => notMergedYet(root, manifest, file, doubtful)));
    return [...certain, ...doubtful.filter((grant) => isListed(grant) && !explained.has(grant))];
  };
  return files.flatMap((file) => {
    const removed = removedFrom(file);
    return removed.length > 0 ? describe(file, removed) : [];
  });
}
