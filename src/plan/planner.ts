/** Plans each path that has an output or a record, and refuses what no plan may do, even when forced. */
import { refuseFile } from "../disk/read.ts";
import { findMarker } from "../emit/marker.ts";
import { collect, type Diagnostic, error, Refusal, warning } from "../ir/diagnostic.ts";
import type { BlockOutput, EntryOutput, FileOutput, Output } from "../ir/output.ts";
import type { Changeset } from "../store/changeset.ts";
import { asBuffer, hashOf } from "../store/content.ts";
import { canonical, groupBy, unique } from "../syntax/data.ts";
import { foldName, illegalInPath } from "../syntax/file-names.ts";
import { wholeFile } from "../syntax/text.ts";
import { isGrant } from "./grants.ts";
import type { PlanOptions } from "./options.ts";
import type { PathInput, PathResult } from "./path-plan.ts";
import type { ManifestRecord, StoredRecords } from "./records.ts";
import { ALL_PATHS, type Claim, NO_PATHS, type PlanRequest, type SourcePaths } from "./request.ts";
import { planSharedFile } from "./shared-file.ts";
import type { PlannedFile } from "./states.ts";
import { planBlock, planLeftoverFile, planWholeFile } from "./text-files.ts";

/** A path without its way out of the root, where the place admits that. */
function withoutParentSteps(disk: Changeset, path: string): string {
  const isAdmitted = path.startsWith("../") && disk.place.alsoWritable?.(disk.absolute(path));
  return isAdmitted ? path.replace(/^(?:\.\.\/)+/, "") : path;
}

/** `source` is the file that the name comes from. */
function assertPlainPath(path: string, source = path): void {
  const problem = illegalInPath(path);
  if (problem) throw refuseFile("AGF024", source, `a name in the output \`${path}\` ${problem}`, "Rename it.");
}

/** Gives the source file or folder that a real path is, or lies in. */
function sourceFinder(
  disk: Changeset,
  { files, direct, folders }: SourcePaths,
): (realPath: string) => string | undefined {
  const real = (path: string): string => foldName(collect([], () => disk.realPath(path)) ?? path);
  const byFile = new Map(files.map((path) => [direct?.has(path) ? foldName(path) : real(path), path]));
  const byFolder = folders.map((path) => ({ path, prefix: real(path).replace(/.$/, "$&/") }));
  return (realPath) => {
    const name = foldName(realPath);
    return byFile.get(name) ?? byFolder.find(({ prefix }) => name.startsWith(prefix))?.path;
  };
}

function loop(path: string, source: string): Refusal {
  const message =
    path === source
      ? "this file is both a source and an output, so compiling would feed it into itself"
      : `this output would land on the source \`${source}\`, so compiling would feed it into itself`;
  const help = "Run `agf adopt`, or remove the link, `@` import or `sources` path that joins the two.";
  return new Refusal(error("AGF205", wholeFile(path), message, help));
}

function sameContent(a: Output[], b: Output[]): boolean {
  const gist = (output: Output): string => {
    if (output.type === "file") return hashOf(asBuffer(output.content));
    return output.type === "block" ? output.text : JSON.stringify(output.at) + canonical(output.value);
  };
  return a.map(gist).join("\n") === b.map(gist).join("\n");
}

function unequalTwins(path: string, other: string): Refusal {
  const message = `a link makes this the same file as \`${other}\`, and the two need different content`;
  return new Refusal(
    error("AGF032", wholeFile(path), message, "Remove the link, or run `agf adopt`, which replaces it."),
  );
}

function typeOf({ kind }: ManifestRecord): Output["type"] | "created" {
  if (kind === "file" || kind === "synced") return "file";
  return kind === "block" || kind === "created" ? kind : "entry";
}

/** Takes each path that is planned or recorded to its result. */
export class PathPlanner {
  readonly diagnostics: Diagnostic[] = [];
  readonly results: PathResult[] = [];
  readonly outputs: Map<string, Output[]>;
  readonly #kept: Set<ManifestRecord>;
  readonly #records: Map<string, ManifestRecord[]>;
  readonly #claims: Map<string, Claim[]>;
  readonly #sourceAt: (realPath: string) => string | undefined;
  readonly #byRealPath = new Map<string, { outputs: Output[]; result?: PathResult }>();
  #plannedRealPaths?: Map<string, string>;
  #isRecovering = false;

  constructor(
    readonly disk: Changeset,
    readonly request: PlanRequest,
    readonly ledger: StoredRecords,
    private readonly notesGrants = true,
  ) {
    this.outputs = groupBy(request.wanted.outputs, ({ path }) => path);
    this.#kept = new Set(request.scope.keptRecords);
    this.#records = groupBy(ledger.records, ({ path }) => path);
    this.#claims = groupBy(request.known?.claims ?? [], ({ path }) => path);
    this.#sourceAt = sourceFinder(disk, request.scope.sources ?? { files: [], folders: [] });
  }

  readonly isSelected = (targets: readonly string[]): boolean =>
    this.request.scope.targets?.selected.some((target) => targets.includes(target)) ?? true;

  readonly recordsOf = (path: string): ManifestRecord[] => this.#records.get(path) ?? [];

  /** Whether the project has had a manifest, though none is here. */
  get hasLostManifest(): boolean {
    const isKnown = ({ file }: PathResult): boolean =>
      file?.state !== "missing" && this.recordsOf(file?.path ?? "").some(({ only }) => only === "remembered");
    return this.ledger.manifest.health === "missing" && (this.#isRecovering || this.results.some(isKnown));
  }

  run(isUnmanaged: (path: string) => boolean): void {
    // Leftovers go first, since a file may be giving way to a folder, or to another spelling of its name.
    for (const path of unique([...this.#records.keys(), ...this.#claims.keys()])) {
      if (!isUnmanaged(path)) collect(this.diagnostics, () => this.#planLeftovers(path));
    }
    const paths = [...this.outputs].sort(([, [a]], [, [b]]) => Number(b?.type === "file") - Number(a?.type === "file"));
    const { manifest, stateData } = this.ledger;
    const hasNoRecord = manifest.health !== "sound" && !stateData.agf;
    this.#isRecovering = hasNoRecord && manifest.health === "damaged";
    for (const [path, outputs] of paths) {
      const result = collect(this.diagnostics, () => this.#planPath(path, outputs, isUnmanaged(path)));
      if (result) this.results.push(result);
      // Marked text that is already in place shows that the records were lost.
      const [first] = outputs;
      const wasInPlace = result?.file?.state === "current" && !result.isTwin;
      if (hasNoRecord && wasInPlace && first?.type === "file" && !this.#claims.has(path))
        this.#isRecovering ||= findMarker(String(first.content)) !== undefined;
    }
  }

  #input<Wanted extends Output>(
    path: string,
    outputs: Wanted[],
    type: Output["type"],
    planned?: Buffer,
  ): PathInput<Wanted> {
    const { disk, isSelected } = this;
    const { personal } = this.request.wanted;
    const opened = disk.open(path, planned);
    const own = this.recordsOf(path);
    const all = type === "file" && opened.path !== path ? [...own, ...this.recordsOf(opened.path)] : own;
    const bytes = opened.content?.bytes;
    return {
      disk,
      path,
      opened,
      outputs,
      records: all.filter((record) => typeOf(record) === type || (type !== "file" && record.kind === "created")),
      isSelected,
      isGrant: this.notesGrants ? isGrant : () => false,
      claimed: this.#claims.get(path)?.map(({ at = [] }) => at) ?? [],
      isSynced: bytes !== undefined && all.some(({ kind, hash }) => kind === "synced" && hash === hashOf(bytes)),
      isRecovering: this.#isRecovering || Boolean(personal?.isStateLost && personal.paths.has(path)),
      markers: this.request.goal !== "eject",
    };
  }

  /** What is recorded or claimed at a path, and is not of the type that is planned there. */
  #planLeftovers(path: string): void {
    const planned = this.outputs.get(path)?.[0]?.type;
    const isStray = (record: ManifestRecord): boolean =>
      planned ? typeOf(record) !== planned && record.kind !== "synced" : true;
    const records = this.recordsOf(path).filter((record) => isStray(record) && record.kind !== "created");
    const claimsEntries = !planned && this.#claims.get(path)?.some(({ at }) => at?.length);
    if (records.length === 0 && !claimsEntries) return;
    const { goal, scope, known } = this.request;
    const isStillUsed = ({ kind, targets }: ManifestRecord): boolean =>
      !planned &&
      kind === "file" &&
      targets.some((id) => scope.targets?.enabled.includes(id) && !this.isSelected([id]));
    const isSpared =
      known?.unchanged?.has(path) || records.some((record) => this.#kept.has(record) || isStillUsed(record));
    if (isSpared || (!claimsEntries && !records.some(({ targets }) => this.isSelected(targets)))) {
      this.results.push({ records: this.recordsOf(path).filter(isStray) });
      return;
    }
    if (!this.#mayClear(path, records)) return;
    const { manifest, state } = this.ledger;
    const isDamaged = manifest.health === "damaged" || state.health === "damaged";
    for (const type of unique([...records.map(typeOf), ...(claimsEntries ? ["entry" as const] : [])])) {
      if (type === "created") continue;
      const input = this.#input<never>(path, [], type);
      if (!input.opened.content) continue;
      if (type !== "file") {
        this.results.push(type === "block" ? planBlock(input) : planSharedFile(input));
      } else if (!records.some(({ kind, targets }) => kind === "synced" && targets.length > 0)) {
        const isLost = manifest.health === "missing" && records.every(({ only }) => only === "remembered");
        this.results.push(planLeftoverFile(input, planned !== undefined || goal === "eject" || !(isDamaged || isLost)));
      }
    }
  }

  /** A record is untrusted input: it counts only for a place that a target could write, and that nothing else uses. */
  #mayClear(path: string, records: ManifestRecord[]): boolean {
    // A block is known by its markers, and may stand in any file that the config has named.
    const isBlock = records.length > 0 && records.every(({ kind }) => kind === "block");
    const couldProduce = (file: string): boolean => isBlock || this.request.scope.outputPaths.has(file);
    const opened =
      !illegalInPath(withoutParentSteps(this.disk, path)) && couldProduce(path)
        ? collect([], () => this.disk.open(path))
        : undefined;
    if (opened) {
      if (!opened.content || this.#sourceAt(opened.path)) return false;
      this.#plannedRealPaths ??= new Map(
        [...this.outputs.keys()].map((output) => [collect([], () => this.disk.realPath(output)) ?? output, output]),
      );
      if (!this.outputs.has(path) && this.#plannedRealPaths.has(opened.path)) return false;
      if (couldProduce(opened.path) || this.disk.place.alsoWritable?.(this.disk.absolute(opened.path))) return true;
    }
    if (!this.outputs.has(path) && records.some(({ only }) => !only)) {
      const message = `the manifest names \`${path}\`, which is not a file that agf would write, so agf leaves it alone`;
      const help = "If it is a generated file that you no longer need, delete it. `agf compile` drops the line.";
      this.diagnostics.push(warning("AGF031", wholeFile(this.ledger.manifest.opened.path), message, help));
    }
    return false;
  }

  #planShared(input: PathInput<EntryOutput>): PathResult {
    const { path, opened, outputs, records, isRecovering, isSynced } = input;
    if (isRecovering || isSynced || !this.request.known?.unchanged?.has(path)) return planSharedFile(input);
    const [targets, size] = [unique(outputs.flatMap((output) => output.targets)), opened.content?.bytes.length ?? 0];
    return { file: { path, targets, state: "current", action: "none", size }, records };
  }

  #planPath(path: string, outputs: Output[], isUnmanaged: boolean): PathResult {
    const first = outputs[0] as Output;
    if (isUnmanaged) {
      const targets = unique(outputs.flatMap((output) => output.targets));
      const file: PlannedFile = { path, targets, state: "unmanaged", action: "none", size: 0 };
      return { file: this.isSelected(targets) ? file : undefined, records: [] };
    }
    if (first.type !== "entry" && this.request.known?.unchanged?.has(path)) {
      const file: PlannedFile = { path, targets: first.targets, state: "current", action: "none", size: 0 };
      return { file: this.isSelected(first.targets) ? file : undefined, records: this.recordsOf(path) };
    }
    assertPlainPath(withoutParentSteps(this.disk, path), first.from[0]?.path);
    const held = this.recordsOf(path);
    const isWanted = [...outputs, ...(first.type === "entry" ? held : [])].some(({ targets }) =>
      this.isSelected(targets),
    );
    const bytes = isWanted && first.type === "file" ? asBuffer(first.content) : undefined;
    const input = isWanted ? this.#input(path, outputs, first.type, bytes) : undefined;
    const realPath = input?.opened.path ?? this.disk.realPath(path);
    const source = input && this.#sourceAt(realPath);
    if (source) throw loop(path, source);
    const twin = this.#byRealPath.get(realPath);
    if (twin && !sameContent(twin.outputs, outputs)) throw unequalTwins(path, (twin.outputs[0] as Output).path);

    let result: PathResult;
    if (twin?.result) {
      const records = twin.result.records.map((record) => ({
        ...record,
        path,
        targets: record.targets.length > 0 ? first.targets : [],
      }));
      const file: PlannedFile = {
        path,
        targets: first.targets,
        state: "current",
        action: "none",
        size: twin.result.file?.size ?? 0,
      };
      return { file, records, isTwin: true };
    }
    if (!input) result = { records: held };
    else if (bytes) result = planWholeFile(input as PathInput<FileOutput>, bytes);
    else if (first.type === "entry") result = this.#planShared(input as PathInput<EntryOutput>);
    else result = planBlock(input as PathInput<BlockOutput>);
    this.#byRealPath.set(realPath, { outputs, result: input && result });
    if (this.request.wanted.personal?.paths.has(path)) for (const record of result.records) record.only = "personal";
    return result;
  }
}

/** The former form of `planRecords`. */
export class Planner extends PathPlanner {
  readonly verdicts = this.results;

  constructor(disk: Changeset, outputs: Map<string, Output[]>, stored: StoredRecords, { hasLostState }: PlanOptions) {
    const personal = hasLostState ? { paths: ALL_PATHS, isStateLost: true } : undefined;
    const wanted = { outputs: [...outputs.values()].flat(), personal };
    const known = { unchanged: { has: (path: string) => !outputs.has(path) } };
    super(disk, { wanted, scope: { outputPaths: NO_PATHS }, known }, stored, false);
  }
}
