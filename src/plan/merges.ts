/**
 * Where git has joined two lines of work that both compiled, a generated file has a hash that neither side recorded.
 * So has a hand edit, made on either side or since. The source as it was at the join tells the two apart.
 */
import { queryGit } from "../disk/git.ts";
import type { Output } from "../ir/output.ts";
import { asBuffer, hashOf } from "../store/content.ts";
import { conflictOffset } from "../syntax/text.ts";
import { commitsChanging, heldIn, linesIn, recordsIn, versionsOf } from "./in-git.ts";
import type { PlanOptions } from "./options.ts";
import type { Owned } from "./records.ts";
import { hashOfValue } from "./slot.ts";
import { isMerged, type PlannedFile, sharedHashes } from "./states.ts";

/** What a merge, a rebase, a pick or a stash last wrote, before any commit. */
const UNCOMMITTED = "AUTO_MERGE";
const UNCOMMITTED_SIDES = ["HEAD", "MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"];

export interface Join {
  /** What a compile would have recorded there. Absent if the source had a conflict or another error. */
  records?: Owned[];
  /** The file as the join left it, unless a hand edit came with it. */
  bytes?: Buffer;
}

function recordOf(output: Output): Owned {
  const { path, targets } = output;
  if (output.type === "entry")
    return { path, targets, kind: output.mode, hash: hashOfValue(output.value), at: output.at };
  return {
    path,
    targets,
    kind: output.type,
    hash: hashOf(asBuffer(output.type === "file" ? output.content : output.text)),
  };
}

function hashesOf(records: readonly Owned[]): string {
  return sharedHashes(records).sort().join();
}

export class Joins {
  readonly #outputs = new Map<string, readonly Output[] | undefined>();
  readonly #manifests = new Map<string, Owned[]>();
  readonly #joins = new Map<string, Join>();

  constructor(
    private readonly root: string,
    private readonly manifest: string,
    private readonly outputsAt: PlanOptions["outputsAt"],
  ) {}

  /** The join that gave a file these records. */
  async find({ path, after }: PlannedFile, records: readonly Owned[]): Promise<Join> {
    const gave = (tree: string): boolean => hashesOf(this.#listed(tree, path)) === hashesOf(records);
    if (gave("HEAD")) return this.#lastBefore("HEAD", path, after);
    return gave(UNCOMMITTED) ? this.#at(UNCOMMITTED, UNCOMMITTED_SIDES, path, after) : {};
  }

  #listed(tree: string, path: string): Owned[] {
    const all = this.#manifests.get(tree) ?? recordsIn(versionsOf(this.root, [tree], this.manifest)[0]);
    this.#manifests.set(tree, all);
    return all.filter((record) => record.path === path);
  }

  async #lastBefore(tip: string, path: string, planned?: Buffer): Promise<Join> {
    const hashes = hashesOf(this.#listed(tip, path));
    const commits = commitsChanging(this.root, tip, [this.manifest]);
    const commit = commits.findLast((each) => hashesOf(this.#listed(each, path)) === hashes);
    if (!commit) return {};
    const key = `${commit} ${path}`;
    const parents = linesIn(queryGit(this.root, ["rev-parse", `${commit}^@`])).filter(Boolean);
    const join = this.#joins.get(key) ?? (await this.#at(commit, parents, path, planned));
    this.#joins.set(key, join);
    return join;
  }

  async #at(tree: string, sides: string[], path: string, planned?: Buffer): Promise<Join> {
    if (!this.#outputs.has(tree)) this.#outputs.set(tree, await this.outputsAt?.(tree));
    const outputs = this.#outputs.get(tree)?.filter((output) => output.path === path);
    const records = outputs?.map(recordOf);
    const [bytes, ...versions] = versionsOf(this.root, [tree, ...sides], path);
    if (heldIn(bytes, path, records ?? []).length > 0) return { records, bytes };

    // Git's merge of the texts can differ from a compile of the merged source, as where it left a conflict, or a side
    // had not compiled. It is then trusted unless it has text that nothing accounts for.
    const compiled = outputs?.map((output) => (output.type === "file" ? asBuffer(output.content) : undefined)) ?? [];
    // A stash may have been compiled from a spec that git does not track, so today's plan counts too.
    const known = new Set([...versions, ...compiled, planned].flatMap(linesIn));
    const hasNoNewLine = linesIn(bytes).every((line) => known.has(line) || /^[<=>]{7}/.test(line));
    const mayHaveConflict = tree === UNCOMMITTED && (!records || conflictOffset(bytes?.toString() ?? "") >= 0);
    const isGits = hasNoNewLine || mayHaveConflict;
    if (!isGits) return { records };
    for (const [index, side] of sides.entries()) {
      if (await this.#isEdited(side, path, versions[index])) return { records };
    }
    return { records, bytes };
  }

  async #isEdited(commit: string, path: string, bytes: Buffer | undefined): Promise<boolean> {
    if (!bytes) return false;
    const listed = this.#listed(commit, path);
    if (heldIn(bytes, path, listed).length > 0) return false;
    return !isMerged(listed) || !(await this.#lastBefore(commit, path)).bytes?.equals(bytes);
  }
}
