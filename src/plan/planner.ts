import { findMarker } from "../emit/marker.ts";
import { collect, type Diagnostic, warning } from "../ir/diagnostic.ts";
import type { BlockOutput, EntryOutput, FileOutput, Output } from "../ir/output.ts";
import type { Changeset } from "../store/changeset.ts";
import { asBuffer, hashOf } from "../store/content.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { illegalInPath } from "../syntax/file-names.ts";
import { wholeFile } from "../syntax/text.ts";
import { isGrant } from "./grants.ts";
import { planBlock } from "./marked-block.ts";
import type { PlanOptions } from "./options.ts";
import type { ManifestRecord, StoredRecords } from "./records.ts";
import { assertPlainPath, belowRoot, loop, sameContent, sourceFinder, unequalTwins } from "./refusals.ts";
import { ALL_PATHS, type Claim, NO_PATHS, type PlanRequest } from "./request.ts";
import { planSharedFile } from "./shared-file.ts";
import type { PlannedFile, Verdict } from "./states.ts";
import type { Subject } from "./subject.ts";
import { planLeftoverFile, planWholeFile } from "./whole-file.ts";

function typeOf({ kind }: ManifestRecord): Output["type"] | "created" {
  if (kind === "file" || kind === "synced") return "file";
  return kind === "block" || kind === "created" ? kind : "entry";
}

/** Takes each path that is planned or recorded to its verdict. */
export class PathPlanner {
  readonly diagnostics: Diagnostic[] = [];
  readonly verdicts: Verdict[] = [];
  readonly outputs: Map<string, Output[]>;
  readonly #kept: Set<ManifestRecord>;
  readonly #records: Map<string, ManifestRecord[]>;
  readonly #claims: Map<string, Claim[]>;
  readonly #sourceAt: (realPath: string) => string | undefined;
  readonly #byRealPath = new Map<string, { outputs: Output[]; verdict?: Verdict }>();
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
    const isKnown = ({ file }: Verdict): boolean =>
      file?.state !== "missing" && this.recordsOf(file?.path ?? "").some(({ only }) => only === "remembered");
    return this.ledger.manifest.health === "missing" && (this.#isRecovering || this.verdicts.some(isKnown));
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
      const verdict = collect(this.diagnostics, () => this.#planPath(path, outputs, isUnmanaged(path)));
      if (verdict) this.verdicts.push(verdict);
      // Marked text that is already in place shows that the records were lost.
      const [first] = outputs;
      const wasInPlace = verdict?.file?.state === "current" && !verdict.isTwin;
      if (hasNoRecord && wasInPlace && first?.type === "file" && !this.#claims.has(path))
        this.#isRecovering ||= findMarker(String(first.content)) !== undefined;
    }
  }

  #subject<Wanted extends Output>(
    path: string,
    outputs: Wanted[],
    type: Output["type"],
    planned?: Buffer,
  ): Subject<Wanted> {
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
      this.verdicts.push({ records: this.recordsOf(path).filter(isStray) });
      return;
    }
    if (!this.#mayClear(path, records)) return;
    const { manifest, state } = this.ledger;
    const isDamaged = manifest.health === "damaged" || state.health === "damaged";
    for (const type of unique([...records.map(typeOf), ...(claimsEntries ? ["entry" as const] : [])])) {
      if (type === "created") continue;
      const subject = this.#subject<never>(path, [], type);
      if (!subject.opened.content) continue;
      if (type !== "file") {
        this.verdicts.push(type === "block" ? planBlock(subject) : planSharedFile(subject));
      } else if (!records.some(({ kind, targets }) => kind === "synced" && targets.length > 0)) {
        const isLost = manifest.health === "missing" && records.every(({ only }) => only === "remembered");
        this.verdicts.push(
          planLeftoverFile(subject, planned !== undefined || goal === "eject" || !(isDamaged || isLost)),
        );
      }
    }
  }

  /** A record is untrusted input: it counts only for a place that a target could write, and that nothing else uses. */
  #mayClear(path: string, records: ManifestRecord[]): boolean {
    // A block is known by its markers, and may stand in any file that the config has named.
    const isBlock = records.length > 0 && records.every(({ kind }) => kind === "block");
    const couldProduce = (file: string): boolean => isBlock || this.request.scope.outputPaths.has(file);
    const opened =
      !illegalInPath(belowRoot(this.disk, path)) && couldProduce(path)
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

  #planShared(subject: Subject<EntryOutput>): Verdict {
    const { path, opened, outputs, records, isRecovering, isSynced } = subject;
    if (isRecovering || isSynced || !this.request.known?.unchanged?.has(path)) return planSharedFile(subject);
    const [targets, size] = [unique(outputs.flatMap((output) => output.targets)), opened.content?.bytes.length ?? 0];
    return { file: { path, targets, state: "current", action: "none", size }, records };
  }

  #planPath(path: string, outputs: Output[], isUnmanaged: boolean): Verdict {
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
    assertPlainPath(belowRoot(this.disk, path), first.from[0]?.path);
    const held = this.recordsOf(path);
    const isWanted = [...outputs, ...(first.type === "entry" ? held : [])].some(({ targets }) =>
      this.isSelected(targets),
    );
    const bytes = isWanted && first.type === "file" ? asBuffer(first.content) : undefined;
    const subject = isWanted ? this.#subject(path, outputs, first.type, bytes) : undefined;
    const realPath = subject?.opened.path ?? this.disk.realPath(path);
    const source = subject && this.#sourceAt(realPath);
    if (source) throw loop(path, source);
    const twin = this.#byRealPath.get(realPath);
    if (twin && !sameContent(twin.outputs, outputs)) throw unequalTwins(path, (twin.outputs[0] as Output).path);

    let verdict: Verdict;
    if (twin?.verdict) {
      const records = twin.verdict.records.map((record) => ({
        ...record,
        path,
        targets: record.targets.length > 0 ? first.targets : [],
      }));
      const file: PlannedFile = {
        path,
        targets: first.targets,
        state: "current",
        action: "none",
        size: twin.verdict.file?.size ?? 0,
      };
      return { file, records, isTwin: true };
    }
    if (!subject) verdict = { records: held };
    else if (bytes) verdict = planWholeFile(subject as Subject<FileOutput>, bytes);
    else if (first.type === "entry") verdict = this.#planShared(subject as Subject<EntryOutput>);
    else verdict = planBlock(subject as Subject<BlockOutput>);
    this.#byRealPath.set(realPath, { outputs, verdict: subject && verdict });
    if (this.request.wanted.personal?.paths.has(path)) for (const record of verdict.records) record.only = "personal";
    return verdict;
  }
}

/** The former form of `planRecords`. */
export class Planner extends PathPlanner {
  constructor(disk: Changeset, outputs: Map<string, Output[]>, stored: StoredRecords, { hasLostState }: PlanOptions) {
    const personal = hasLostState ? { paths: ALL_PATHS, isStateLost: true } : undefined;
    const wanted = { outputs: [...outputs.values()].flat(), personal };
    const known = { unchanged: { has: (path: string) => !outputs.has(path) } };
    super(disk, { wanted, scope: { outputPaths: NO_PATHS }, known }, stored, false);
  }
}
