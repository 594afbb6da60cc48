/**
 * Proves that a generated file which git has merged holds no hand edit.
 *
 * When git merges two branches that both compiled, a generated file gets content that neither side recorded. A hand
 * edit has no record either. The content is agf's only with one of two proofs:
 * - the source, as it was at the merge, compiles to exactly this content;
 * - git's merge of two versions that are proved to be agf's gives exactly this content.
 *
 * "Merge" here includes a rebase, a squash, a cherry-pick, a revert and a stash.
 */
import {
  changedSinceIndex,
  changedSinceTree,
  commitsAnywhere,
  GitFailure,
  type GitVersions,
  mergeBases,
  mergeTexts,
  parentsOf,
  type Resolution,
  untrackedFiles,
} from "../disk/git.ts";
import { type Diagnostic, diagnosticOf, hasErrors } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Output } from "../ir/output.ts";
import {
  commitsChanging,
  INDEX,
  linesIn,
  matchingRecords,
  recordsOfContent,
  undoneMatcher,
  versionsOf,
} from "../plan/git-records.ts";
import type { Plan } from "../plan/plan.ts";
import { type ManifestRecord, parseRecord } from "../plan/records.ts";
import type { MergeProof, SourcePaths } from "../plan/request.ts";
import { looksEdited, manifestHashes } from "../plan/states.ts";
import { hashOfValue } from "../plan/value-tree.ts";
import { CONFIG_FILES } from "../source/root.ts";
import type { Changeset } from "../store/changeset.ts";
import { asBuffer, hashOf } from "../store/content.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { conflictOffset } from "../syntax/text.ts";

/** The tree that git's last merge wrote, with its conflict markers. Older versions of git keep none. */
const AUTO_MERGE = "AUTO_MERGE";
/** How many commits of a file are searched for the other side of a merge. */
const COMMITS = 50;
const CONFLICT = /^<{7} .*\n([\s\S]*?)(?:^\|{7} .*\n([\s\S]*?))?^={7}\n([\s\S]*?)^>{7} .*\n/gm;

type Proved = Omit<MergeProof, "matching">;

/** Builds the team's outputs from a source in which these files replace the disk's. */
type BuildWith = (files: GitVersions) => Promise<{ outputs: Output[]; diagnostics: Diagnostic[] }>;

/**
 * What the source in one of git's trees compiles to, or no outputs if it has an error. Today's source paths say where
 * to look. That compile may also have read specs that git does not track, so if there are any, both results are given.
 */
export async function outputsAt(
  root: string,
  tree: string,
  { files, folders }: SourcePaths,
  buildWith: BuildWith,
): Promise<Output[]> {
  const others = [...folders, ...files].filter(
    (path) => !path.startsWith("../") && !path.startsWith(`${SOURCE_FOLDER}/`),
  );
  const paths = [SOURCE_FOLDER, ...CONFIG_FILES, ...others];
  try {
    // All Markdown files are included, since the tree's source may import one that today's does not.
    const changed = tree === INDEX ? changedSinceIndex(root) : changedSinceTree(root, tree, paths);
    const untracked = untrackedFiles(root, paths);
    const outputs = await outputsOf(buildWith, new Map([...untracked, ...changed]));
    return untracked.size > 0 ? [...outputs, ...(await outputsOf(buildWith, changed))] : outputs;
  } catch (thrown) {
    if (thrown instanceof GitFailure || !diagnosticOf(thrown)) throw thrown;
    // Git cannot read one of the tree's files.
    return [];
  }
}

async function outputsOf(buildWith: BuildWith, files: GitVersions): Promise<Output[]> {
  try {
    const { outputs, diagnostics } = await buildWith(files);
    return hasErrors(diagnostics) ? [] : outputs;
  } catch (thrown) {
    if (diagnosticOf(thrown)) return [];
    throw thrown;
  }
}

function recordOf(output: Output): ManifestRecord {
  const { path, targets } = output;
  if (output.type === "entry") {
    const { mode, value, at, format } = output;
    return { path, targets, kind: mode, hash: hashOfValue(value), at, format };
  }
  const content = output.type === "file" ? output.content : output.text;
  return { path, targets, kind: output.type, hash: hashOf(asBuffer(content)) };
}

/** The manifest's records of one file, in groups that each describe one thing: the file, its block, a key or a list. */
function byOutput(records: readonly ManifestRecord[], kinds: readonly ManifestRecord["kind"][]): ManifestRecord[][] {
  const listed = records.filter(({ only, kind }) => !only && kinds.includes(kind));
  return [...groupBy(listed, ({ kind, at }) => kind + JSON.stringify(at)).values()];
}

/** Whether the manifest has two records of one thing and the file matches neither, as after a merge. */
function looksMerged(path: string, bytes: Buffer | undefined, records: readonly ManifestRecord[]): boolean {
  const matching = new Set(matchingRecords(bytes, path, records));
  const unmatched = records.filter((record) => !matching.has(record));
  return byOutput(unmatched, ["file", "block", "key", "item"]).some((group) => manifestHashes(group).length > 1);
}

/** Whether the file, its block or each of its keys matches one of `records`. */
function isAsRecorded(path: string, bytes: Buffer | undefined, records: readonly ManifestRecord[]): boolean {
  const matching = new Set(matchingRecords(bytes, path, records));
  const groups = byOutput(records, ["file", "block", "key"]);
  return matching.size > 0 && groups.every((group) => group.some((record) => matching.has(record)));
}

/** With LF line ends. Returns undefined for bytes that are not UTF-8 text, since git does not merge those by line. */
function textOf(bytes: Buffer | undefined): string | undefined {
  const text = bytes && !bytes.includes(0) ? bytes.toString() : undefined;
  return text !== undefined && bytes?.equals(Buffer.from(text)) ? text.replaceAll("\r\n", "\n") : undefined;
}

/** Whether `text` is git's merge of these versions. Each conflict may be marked, or all may be resolved in one way. */
function isMergeOf(root: string, text: string, versions: Parameters<typeof mergeTexts>[1]): boolean {
  const gives = (resolution: Resolution, expected: string): boolean =>
    mergeTexts(root, versions, resolution) === expected;
  const conflicts = [...text.matchAll(CONFLICT)];
  if (conflicts.length === 0) return gives("ours", text) || gives("theirs", text) || gives("union", text);
  return (
    conflicts.every(([, , base = ""]) => versions.base.includes(base)) &&
    gives("ours", text.replace(CONFLICT, "$1")) &&
    gives("theirs", text.replace(CONFLICT, "$3"))
  );
}

class Prover {
  readonly #manifests = new Map<string, Map<string, string[]>>();
  readonly #compiled = new Map<string, Map<string, Output[]>>();
  readonly #commits = new Map<string, string[]>();
  readonly #proofs = new Map<string, Proved>();

  constructor(
    private readonly root: string,
    private readonly manifest: string,
    private readonly outputsAt: (tree: string) => Promise<Output[]>,
    private readonly isUndone: (record: ManifestRecord) => boolean,
  ) {}

  /** What is proved about the merge that gave a file these records. `onDisk` is the file as it is now. */
  async prove(path: string, records: readonly ManifestRecord[], onDisk: Buffer): Promise<Proved> {
    const tree = ["HEAD", AUTO_MERGE, INDEX].find((each) => this.#lists(each, path, records));
    // After an undo the manifest can be older than HEAD's, and then only an earlier commit has these records.
    const commit = (tree ?? "HEAD") === "HEAD" && this.#firstCommitWith("HEAD", path, records);
    if (commit) return this.#proveCommit(commit, path);
    const [merged] = tree === undefined ? [] : versionsOf(this.root, [tree], path);
    const compiled = tree === undefined ? [] : await this.#compiledRecords(tree, path);
    const proof = await this.#proveContent(path, merged ?? onDisk, records, compiled, "HEAD");
    const hadConflict = merged && !merged.equals(onDisk) && conflictOffset(merged.toString()) >= 0;
    // The user may have resolved the conflict in an editor, by taking one side or both.
    const resolved = hadConflict ? await this.#proveContent(path, onDisk, records, compiled, "HEAD") : undefined;
    return resolved?.bytes ? resolved : proof;
  }

  #recordsIn(tree: string, path: string): ManifestRecord[] {
    let lines = this.#manifests.get(tree);
    if (!lines) {
      const [manifest] = versionsOf(this.root, [tree], this.manifest);
      lines = groupBy(linesIn(manifest), (line) => line.slice(0, line.indexOf("\t")));
      this.#manifests.set(tree, lines);
    }
    return lines.get(path)?.flatMap((line) => parseRecord(line) ?? []) ?? [];
  }

  #lists(tree: string, path: string, records: readonly ManifestRecord[]): boolean {
    return manifestHashes(this.#recordsIn(tree, path)).sort().join() === manifestHashes(records).sort().join();
  }

  /** The earliest of the recent commits up to `tip` whose manifest has these records. That commit made the merge. */
  #firstCommitWith(tip: string, path: string, records: readonly ManifestRecord[]): string | undefined {
    const commits = this.#commits.get(tip) ?? commitsChanging(this.root, tip, [this.manifest]);
    this.#commits.set(tip, commits);
    return commits.findLast((commit) => this.#lists(commit, path, records));
  }

  async #compiledRecords(tree: string, path: string): Promise<ManifestRecord[]> {
    const outputs = this.#compiled.get(tree) ?? groupBy(await this.outputsAt(tree), (output) => output.path);
    this.#compiled.set(tree, outputs);
    return outputs.get(path)?.map(recordOf) ?? [];
  }

  async #proveCommit(commit: string, path: string): Promise<Proved> {
    const key = `${commit} ${path}`;
    const known = this.#proofs.get(key);
    if (known) return known;
    // The search for a side can lead back to this commit, which must not prove itself.
    this.#proofs.set(key, { records: [] });
    const [[bytes], [parent]] = [versionsOf(this.root, [commit], path), parentsOf(this.root, commit)];
    const compiled = await this.#compiledRecords(commit, path);
    const proof = await this.#proveContent(path, bytes, this.#recordsIn(commit, path), compiled, parent);
    this.#proofs.set(key, proof);
    return proof;
  }

  /** `bytes` and `listed` are the file and its records as the merge left them, and `ours` is the commit merged into. */
  async #proveContent(
    path: string,
    bytes: Buffer | undefined,
    listed: readonly ManifestRecord[],
    compiled: ManifestRecord[],
    ours: string | undefined,
  ): Promise<Proved> {
    if (isAsRecorded(path, bytes, compiled)) return { records: compiled, bytes };
    // The texts merge differently from the source where there was a conflict, or where a side had not compiled.
    if (bytes && ours && (await this.#isMerge(path, bytes, listed, ours)))
      return { records: [...compiled, ...recordsOfContent(bytes, path, listed)], bytes };
    return { records: compiled };
  }

  /** A commit's version of the file, if it is proved to be agf's. */
  async #provedText(commit: string, path: string): Promise<string | undefined> {
    const [[bytes], records] = [versionsOf(this.root, [commit], path), this.#recordsIn(commit, path)];
    if (records.some(this.isUndone)) return undefined;
    if (isAsRecorded(path, bytes, records)) return textOf(bytes);
    const merge = looksMerged(path, bytes, records) && this.#firstCommitWith(commit, path, records);
    const proved = merge ? (await this.#proveCommit(merge, path)).bytes : undefined;
    return bytes && proved?.equals(bytes) ? textOf(bytes) : undefined;
  }

  async #isMerge(path: string, bytes: Buffer, listed: readonly ManifestRecord[], ourCommit: string): Promise<boolean> {
    const [text, ours] = [textOf(bytes), await this.#provedText(ourCommit, path)];
    if (text === undefined || ours === undefined) return false;
    // Only a true merge names its other side, so that side is found by the records that it brought.
    const ourHashes = new Set(manifestHashes(this.#recordsIn(ourCommit, path)));
    const brought = new Set(manifestHashes(listed).filter((hash) => !ourHashes.has(hash)));
    const commits = commitsAnywhere(this.root, path, COMMITS);
    for (const [index, commit] of commits.entries()) {
      if (!this.#recordsIn(commit, path).some(({ hash }) => brought.has(hash))) continue;
      const theirs = await this.#provedText(commit, path);
      if (theirs === undefined) continue;
      // The base of a merge or a squash, of a cherry-pick, a rebase or a stash, and of a revert.
      const bases = [...mergeBases(this.root, ourCommit, commit), `${commit}^`, ...commits.slice(0, index).slice(-1)];
      const texts = unique(versionsOf(this.root, bases, path).map((base) => textOf(base) ?? ""));
      if (texts.some((base) => isMergeOf(this.root, text, { ours, base, theirs }))) return true;
    }
    return false;
  }
}

/**
 * What can be proved about each file of a plan that looks edited and that git has merged. If git fails, nothing is
 * proved.
 */
export async function proveMerges(
  disk: Changeset,
  { files, ledger }: Plan,
  sources: SourcePaths,
  buildWith: BuildWith,
): Promise<Map<string, MergeProof>> {
  const records = groupBy(ledger.records, ({ path }) => path);
  const { root } = disk.place;
  const compileTree = (tree: string): Promise<Output[]> => outputsAt(root, tree, sources, buildWith);
  const prover = new Prover(root, ledger.manifest.opened.path, compileTree, undoneMatcher(disk));
  const proofs = new Map<string, MergeProof>();
  for (const { path, before, after } of files.filter(looksEdited)) {
    const listed = records.get(path) ?? [];
    if (!before || !looksMerged(path, before, listed)) continue;
    // While the source still has conflict markers, a compile must not replace what git left.
    const isUnresolved = conflictOffset(after?.toString() ?? "") >= 0;
    const { records: proved, bytes } = await prover.prove(path, listed, before).catch(noProof);
    proofs.set(path, { records: proved, matching: isUnresolved ? [] : matchingRecords(before, path, proved), bytes });
  }
  return proofs;
}

function noProof(thrown: unknown): Proved {
  if (thrown instanceof GitFailure) return { records: [] };
  throw thrown;
}
