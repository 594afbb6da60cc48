/**
 * Proves that a formatter, and no person, has changed a file. The proof is a text that agf generated and that has the
 * same meaning: the plan, or an earlier version from the history, from git, or from compiling a committed source.
 * Loaded only where bytes differ.
 */
import { GitFailure, ifGitWorks } from "../disk/git.ts";
import { collect, type Diagnostic, warning } from "../ir/diagnostic.ts";
import type { Output } from "../ir/output.ts";
import type { Changeset } from "../store/changeset.ts";
import { asBuffer, hashOf } from "../store/content.ts";
import { writtenVersions } from "../store/history.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { BIOME_ADVICE } from "../syntax/frontmatter.ts";
import { compareMeaning, type Likeness, type Syntax } from "../syntax/meaning.ts";
import { wholeFile } from "../syntax/text.ts";
import { findBlock } from "./edit/block.ts";
import { blobsIn, commitsChanging, undoneMatcher } from "./git-records.ts";
import type { ManifestRecord, StoredRecords } from "./records.ts";
import type { Reformatted } from "./reformatted.ts";
import type { PlanRequest } from "./request.ts";
import { isMerged, looksEdited, type PlannedFile } from "./states.ts";

/** Besides HEAD, the sources of this many commits are compiled. HEAD is enough unless somebody forgot to compile. */
const COMMITS = 3;

/** A file, or agf's block in it, whose bytes are not those of the plan. */
interface Case {
  file: PlannedFile;
  kind: "file" | "block";
  found: Buffer;
  planned?: Buffer;
  syntax?: Syntax;
  records: ManifestRecord[];
}

function textOf(output: Output | undefined): Buffer | undefined {
  return output?.type === "file"
    ? asBuffer(output.content)
    : output?.type === "block"
      ? asBuffer(output.text)
      : undefined;
}

/** The part of a file's bytes that a record of this kind describes. */
function partOf(path: string, kind: Case["kind"], bytes: Buffer | undefined): Buffer | undefined {
  const block = kind === "block" && bytes && collect([], () => findBlock(path, bytes.toString()));
  return kind === "file" ? bytes : block ? asBuffer(block.text) : undefined;
}

function caseOf(file: PlannedFile, output: Output | undefined, all: ManifestRecord[]): Case[] {
  const kind = (output?.type ?? all.find((record) => record.kind === "block")?.kind) === "block" ? "block" : "file";
  const found = partOf(file.path, kind, file.before);
  const syntax = output?.type === "file" ? output.syntax : undefined;
  const records = all.filter((record) => record.kind === kind);
  return found ? [{ file, kind, found, planned: textOf(output), syntax, records }] : [];
}

function pathsOf(cases: readonly Case[]): string[] {
  return cases.map(({ file }) => file.path);
}

function likenessTo({ file, found, syntax }: Case, generated: Buffer | undefined): Likeness {
  return generated ? compareMeaning(file.path, generated, found, syntax) : "different";
}

function isRecorded({ records }: Pick<Case, "records">, hash: string | undefined): boolean {
  return records.some((record) => record.hash === hash);
}

class FormatProver {
  /** The cases that hold no hand edit, and that a compile has to change or delete. */
  readonly unedited = new Set<Case>();
  /** For a real edit, the generated text that it was made on. */
  readonly originals = new Map<Case, Buffer>();
  readonly broken: string[] = [];
  hasFoundCurrent = false;

  constructor(
    private readonly disk: Changeset,
    private readonly reformatted: Reformatted,
  ) {}

  #isSettled(each: Case): boolean {
    return this.unedited.has(each) || this.originals.has(each);
  }

  /** Returns false if the file may still be another layout of an earlier version. */
  settleByPlan(each: Case): boolean {
    const { file, found, planned } = each;
    const wasCompared = isRecorded(each, this.reformatted.originalOf(file.path, hashOf(found)));
    const likeness = likenessTo(each, planned);
    if (planned && likeness === "same") {
      this.reformatted.add(file.path, hashOf(found), hashOf(planned));
      this.hasFoundCurrent = true;
    } else if (looksEdited(file) && (wasCompared || likeness === "broken")) {
      this.unedited.add(each);
      if (likeness === "broken") this.broken.push(file.path);
    }
    const hasSameSource = planned !== undefined && each.records.every(({ hash }) => hash === hashOf(planned));
    return wasCompared || likeness !== "different" || !looksEdited(file) || hasSameSource;
  }

  /** Compares a case with the texts that its records describe. Returns true if that decides it. */
  settleByRecords(each: Case, versions: readonly (Buffer | undefined)[]): boolean {
    const recorded = versions.flatMap((bytes) => {
      const part = partOf(each.file.path, each.kind, bytes);
      return part && isRecorded(each, hashOf(part)) ? part : [];
    });
    if (recorded.some((text) => likenessTo(each, text) !== "different")) this.unedited.add(each);
    const listed = recorded.find((text) => each.records.some(({ hash, only }) => !only && hash === hashOf(text)));
    if (listed && !isMerged(each.records)) this.originals.set(each, listed);
    return this.#isSettled(each);
  }

  /** A formatted file may never have been committed with the bytes that agf wrote. Its source was. */
  async settleByCommits(
    cases: Case[],
    manifest: string,
    compileAt: (tree: string) => Promise<Output[]>,
  ): Promise<void> {
    const { root } = this.disk.place;
    const commits = commitsChanging(root, "HEAD", [manifest, ...pathsOf(cases)]).slice(0, COMMITS);
    let open = cases;
    for (const tree of commits.length > 0 ? ["HEAD", ...commits] : []) {
      if (open.length === 0) return;
      const outputs = new Map((await compileAt(tree)).map((output) => [output.path, output]));
      const blobs = blobsIn(root, tree, pathsOf(open));
      for (const each of open) {
        const { path } = each.file;
        const [compiled, committed] = [textOf(outputs.get(path)), partOf(path, each.kind, blobs.get(path))];
        if (!compiled) continue;
        const wasCurrent = committed && likenessTo({ ...each, found: committed }, compiled) === "same";
        if (!wasCurrent && !isRecorded(each, hashOf(compiled))) continue;
        if (likenessTo(each, compiled) === "different") this.originals.set(each, compiled);
        else this.unedited.add(each);
      }
      open = open.filter((each) => !this.#isSettled(each));
    }
  }
}

export interface FormatProof {
  /** Whether the paths must be planned again. */
  changesPlan: boolean;
  /** Each shows that a file's content is agf's. */
  records: ManifestRecord[];
  /** By path, what agf wrote before a real edit. */
  originals: Map<string, Buffer>;
  diagnostics: Diagnostic[];
}

function brokenByFormatter(path: string): Diagnostic {
  const message = "this file was reformatted so that its tool misreads it, and a compile restores it";
  const help = `Make your formatter skip this file.${path.endsWith(".md") ? ` ${BIOME_ADVICE}` : ""}`;
  return warning("AGF020", wholeFile(path), message, help);
}

/** Adds to `reformatted` each of `files` that is up to date but for its layout. */
export async function proveFormatting(
  disk: Changeset,
  { wanted, known }: PlanRequest,
  stored: StoredRecords,
  files: readonly PlannedFile[],
  reformatted: Reformatted,
): Promise<FormatProof> {
  const outputs = new Map(wanted.outputs.map((output) => [output.path, output]));
  const records = groupBy(stored.records, ({ path }) => path);
  const prover = new FormatProver(disk, reformatted);
  const proofOf = ({ file, kind, found, records: [first] }: Case): ManifestRecord => {
    return { path: file.path, kind, hash: hashOf(found), targets: first?.targets ?? [], only: "remembered" };
  };

  let open = files
    .flatMap((file) => caseOf(file, outputs.get(file.path), records.get(file.path) ?? []))
    .filter((each) => !prover.settleByPlan(each));
  if (open.length > 0) {
    const written = writtenVersions(disk.place, new Set(pathsOf(open)));
    const committed = ifGitWorks(() => blobsIn(disk.place.root, "HEAD", pathsOf(open)));
    const isUndone = undoneMatcher(disk);
    open = open.filter((each) => {
      const { path } = each.file;
      const versions = [...(written.get(path) ?? []), committed?.get(path)];
      return !prover.settleByRecords(each, versions) && !isUndone(proofOf(each));
    });
  }
  if (open.length > 0 && known?.compileAt) {
    await prover.settleByCommits(open, stored.manifest.opened.path, known.compileAt).catch((thrown) => {
      if (!(thrown instanceof GitFailure)) throw thrown;
    });
  }
  const originals = [...prover.originals].filter(([{ kind }]) => kind === "file");
  return {
    changesPlan: prover.hasFoundCurrent || prover.unedited.size > 0,
    diagnostics: prover.broken.map(brokenByFormatter),
    records: [...prover.unedited].map(proofOf),
    originals: new Map(originals.map(([{ file }, text]) => [file.path, text])),
  };
}

/**
 * The first of `outputs` that says something else than the version that the manifest lists. Where a formatter has
 * changed the source since the last compile, the hashes differ and the meaning does not.
 */
export function firstChangedSinceRecord(
  disk: Changeset,
  { manifest, records }: StoredRecords,
  outputs: readonly Output[],
): Output | undefined {
  const { root } = disk.place;
  const paths = unique(outputs.map(({ path }) => path));
  const listed = new Set(records.flatMap(({ path, hash, only }) => (only ? [] : path + hash)));
  const written = writtenVersions(disk.place, new Set(paths));
  const committed = ifGitWorks(() =>
    blobsIn(root, commitsChanging(root, "HEAD", [manifest.opened.path])[0] ?? "HEAD", paths),
  );
  return outputs.find((output) => {
    const { path } = output;
    const versions = [...(written.get(path) ?? []), committed?.get(path)];
    const recorded = versions.find((bytes) => bytes && listed.has(path + hashOf(bytes)));
    const syntax = output.type === "file" ? output.syntax : undefined;
    return recorded && compareMeaning(path, recorded, textOf(output) as Buffer, syntax) !== "same";
  });
}
