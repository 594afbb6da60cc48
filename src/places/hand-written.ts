/** Tells sources from outputs where both share a folder or a file. What the manifest lists is output. */
import { TARGETS } from "../../targets/index.ts";
import { blobsOf } from "../disk/git.ts";
import { collect } from "../ir/diagnostic.ts";
import { findBlock, withBlock } from "../plan/edit/block.ts";
import { handWrittenHere } from "../plan/git-records.ts";
import { MANIFEST, type ManifestRecord, readRecords, recordPath, type StoredRecords } from "../plan/records.ts";
import { hashOfValue, ValueNode } from "../plan/value-tree.ts";
import type { NativeFile } from "../read/classify.ts";
import { NativeProject, readableProject, withTextLinks } from "../read/project.ts";
import { stepsTo, type Tree } from "../read/tree.ts";
import type { Pending } from "../source/files.ts";
import { Changeset } from "../store/changeset.ts";
import { hashOf } from "../store/content.ts";
import { projectDestination } from "../store/destination.ts";
import { type Fields, groupBy, valueAt } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";

/** A list item becomes null, so that the items after it keep their positions. */
function withoutEntries(data: Fields, records: readonly ManifestRecord[]): Fields {
  const root = new ValueNode(data);
  const nodes = records.flatMap(({ kind, at = [], hash }) => {
    if (kind === "key") return root.find(at);
    const candidates =
      kind === "item" ? root.find(at).flatMap(({ members }) => members) : kind === "default" ? root.find(at) : [];
    return candidates.filter(({ value }) => hashOfValue(value) === hash);
  });
  if (nodes.length === 0) return data;
  const rest = structuredClone(data);
  for (const { path, step = "" } of nodes) {
    const parent = valueAt(rest, path.slice(0, -1));
    if (Array.isArray(parent)) parent[Number(step)] = null;
    else if (parent) delete (parent as Fields)[step];
  }
  return rest;
}

/** Native files as their authors wrote them: without agf's entries, and without agf's block. */
class HandWrittenProject extends NativeProject {
  private readonly cleaned = new Map<string, Document>();

  constructor(
    tree: Tree,
    files: readonly NativeFile[],
    private readonly records: ReadonlyMap<string, ManifestRecord[]>,
  ) {
    super(tree, TARGETS, files);
  }

  override document(file: NativeFile): Document | undefined {
    const known = this.cleaned.get(file.path);
    if (known) return known;
    const whole = super.document(file);
    if (!whole) return undefined;
    const records = this.records.get(this.tree.real(file.path)) ?? [];
    const mayHaveBlock = file.kind === "instructions" || file.kind === "ignore";
    const block = mayHaveBlock ? collect([], () => findBlock(file.path, whole.body)) : undefined;
    const body = withBlock(whole.body, block, undefined);
    const document = block
      ? { ...whole, body, file: { ...whole.file, text: body } }
      : records.length > 0
        ? { ...whole, data: withoutEntries(whole.data, records) }
        : whole;
    this.cleaned.set(file.path, document);
    return document;
  }
}

function storedRecords({ root, bytes }: Tree, pending: Pending | undefined): StoredRecords {
  const disk = new Changeset(projectDestination(root));
  const path = recordPath(disk, MANIFEST);
  if (pending?.get(path) === null) disk.remove(disk.openLink(path));
  else if (pending?.has(path)) disk.write(disk.openLink(path), Buffer.from(bytes(path).content));
  return readRecords(disk);
}

/** This checkout also remembers what it wrote on other branches. Such a file may be hand-written on this one. */
function recordsOfThisBranch(tree: Tree, { records, manifest }: StoredRecords): ManifestRecord[] {
  const listed = records.filter(({ only, kind }) => only !== "remembered" && kind !== "synced");
  const remembered = records.filter(({ only }) => only === "remembered");
  if (manifest.health !== "sound" && !isBranchWithoutManifest(tree, manifest)) return [...listed, ...remembered];
  const isUnchanged = ({ path, kind, hash }: ManifestRecord): boolean =>
    kind !== "file" || collect([], () => hashOf(tree.bytes(path).content)) === hash;
  const places = new Set(listed.map(({ path, at }) => JSON.stringify([path, at])));
  const others = remembered.filter(
    (record) =>
      (record.kind === "item" || !places.has(JSON.stringify([record.path, record.at]))) && isUnchanged(record),
  );
  const committed = others.length > 0 ? handWrittenHere(tree.root, manifest.opened.path, others) : undefined;
  return [...listed, ...others.filter((record) => !committed?.has(record))];
}

function isBranchWithoutManifest({ root }: Tree, { opened }: StoredRecords["manifest"]): boolean {
  return blobsOf(root, [`HEAD:./${opened.path}`])[0] === undefined;
}

export interface HandWritten {
  /** The team's native files that agf did not write, whether or not they are in a place. */
  project: NativeProject;
  /** The native files that git ignores, other than outputs and a tool's personal files. */
  ignored: NativeFile[];
  /** Whether agf wrote this file or link, or the link that it lies behind. */
  isOutput(path: string): boolean;
  /** Whether agf has compiled here, and no record of that is left. */
  isManifestLost: boolean;
}

export function handWrittenFiles(listed: Tree, pending: Pending | undefined): HandWritten {
  const stored = storedRecords(listed, pending);
  const records = recordsOfThisBranch(listed, stored);
  const links = new Set(records.flatMap(({ path, kind }) => (kind === "link" ? path : [])));
  const files = new Set(records.flatMap(({ path, kind }) => (kind === "file" ? [path, listed.real(path)] : [])));
  const isOutput = (path: string): boolean =>
    files.has(path) || files.has(listed.real(path)) || stepsTo(path).some((step) => links.has(step));
  const all = withTextLinks(readableProject(listed, TARGETS), TARGETS, ({ path }) => isOutput(path));
  const { tree } = all;
  const unlisted = all.files.filter(({ path, personal }) => !personal && !isOutput(path));
  const teams = unlisted.filter(({ ignored }) => !ignored);
  const byFile = groupBy(
    records.filter(({ at }) => at),
    ({ path }) => tree.real(path),
  );
  const project = new HandWrittenProject(tree, teams, byFile);
  const isMarked = (file: NativeFile): boolean =>
    project.items(file).some(({ generator, entries }) => generator === "agf" && entries.length === 0);
  const hasNoRecords = stored.manifest.health !== "sound" && !stored.stateData.agf;
  const marked = new Set(hasNoRecords ? teams.filter(isMarked) : []);
  const isManifestLost = hasNoRecords && (marked.size > 0 || !isBranchWithoutManifest(tree, stored.manifest));
  return {
    project: project.only((file) => !marked.has(file)),
    ignored: unlisted.filter(({ ignored }) => ignored),
    isOutput,
    isManifestLost,
  };
}
