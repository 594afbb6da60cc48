/** Plans each path that has an output or a record, and refuses what no plan may do, even when forced. */
import { refuseFile } from "../disk/read.ts";
import { findMarker } from "../emit/marker.ts";
import { collect, type Diagnostic, error, Refusal, warning } from "../ir/diagnostic.ts";
import {
  type BlockOutput,
  type EntryOutput,
  type FileOutput,
  type Link,
  type Output,
  writtenPath,
} from "../ir/output.ts";
import type { Changeset } from "../store/changeset.ts";
import { asBuffer, hashOf } from "../store/content.ts";
import { canonical, groupBy, unique } from "../syntax/data.ts";
import { foldName, illegalInPath } from "../syntax/file-names.ts";
import { unmanagedMatcher } from "../syntax/globs.ts";
import { compareText, wholeFile } from "../syntax/text.ts";
import { planLeftoverLink, planLink } from "./links.ts";
import type { PathInput, PathResult } from "./path-plan.ts";
import type { ManifestRecord, StoredRecords } from "./records.ts";
import type { Claim, PlanRequest, SourcePaths } from "./request.ts";
import { planSharedFile } from "./shared-file.ts";
import { currentFile, type PlannedFile } from "./states.ts";
import { planBlock, planLeftoverFile, planWholeFile } from "./text-files.ts";

/**
 * Removes the leading `../` parts of a path that the destination allows outside its root, so that its names can be
 * checked.
 */
function withoutParentSteps(disk: Changeset, path: string): string {
  const isAllowed = path.startsWith("../") && disk.place.alsoWritable?.(disk.absolute(path));
  return isAllowed ? path.replace(/^(?:\.\.\/)+/, "") : path;
}

/** `source` is the file that the name comes from. */
function assertPlainPath(path: string, source = path): void {
  const problem = illegalInPath(path);
  if (problem) throw refuseFile("AGF024", source, `a name in the output \`${path}\` ${problem}`, "Rename it.");
}

function realPathOrSame(disk: Changeset, path: string): string {
  return collect([], () => disk.realPath(path)) ?? path;
}

/** Makes a function that gives the source file or folder that a real path is, or lies in. `isPart`: for an entry or a block. */
function sourceFinder(
  disk: Changeset,
  { files, direct, shared = [], folders }: SourcePaths,
): (realPath: string, isPart?: boolean) => string | undefined {
  const real = (path: string): string => foldName(realPathOrSame(disk, path));
  const byFile = new Map(files.map((path) => [direct?.has(path) ? foldName(path) : real(path), path]));
  const byFolder = folders.map((path) => ({ path, prefix: real(path).replace(/.$/, "$&/") }));
  const takesParts = new Set(shared.map(real));
  return (realPath, isPart) => {
    const name = foldName(realPath);
    if (isPart && takesParts.has(name)) return undefined;
    return byFile.get(name) ?? byFolder.find(({ prefix }) => name.startsWith(prefix))?.path;
  };
}

function outputIsSource(path: string, source: string): Refusal {
  const message =
    path === source
      ? "this file is both a source and an output, so each compile would read its own output"
      : `this output would be written into the source \`${source}\`, so each compile would read its own output`;
  const help = "Run `agf adopt`, or remove the link, `@` import or `sources` path that joins the two.";
  return new Refusal(error("AGF205", wholeFile(path), message, help));
}

function sameContent(a: Output[], b: Output[]): boolean {
  const contentOf = (output: Output): string => {
    if (output.type === "file") return hashOf(asBuffer(output.content));
    return output.type === "block" ? output.text : JSON.stringify(output.at) + canonical(output.value);
  };
  return a.map(contentOf).join("\n") === b.map(contentOf).join("\n");
}

function linkedOutputsDiffer(path: string, other: string): Refusal {
  const message = `a link makes this the same file as \`${other}\`, and the two need different content`;
  return new Refusal(
    error("AGF032", wholeFile(path), message, "Remove the link, or run `agf adopt`, which replaces it."),
  );
}

function typeOf({ kind }: ManifestRecord): Output["type"] | "created" | "link" {
  if (kind === "file" || kind === "synced") return "file";
  return kind === "block" || kind === "created" || kind === "link" ? kind : "entry";
}

export interface PlannedPaths {
  /** Sorted by path. */
  files: PlannedFile[];
  /** The records as they will be. */
  records: ManifestRecord[];
  diagnostics: Diagnostic[];
  /** Whether the manifest is missing although the project has had one. */
  hasLostManifest: boolean;
}

/** `isGrant` tells which entries must not be restored after a hand edit has removed them. */
export function planPaths(
  disk: Changeset,
  request: PlanRequest,
  stored: StoredRecords,
  isGrant: PathInput["isGrant"],
): PlannedPaths {
  return new PathPlanner(disk, request, stored, isGrant).run();
}

class PathPlanner {
  readonly #diagnostics: Diagnostic[] = [];
  readonly #results: PathResult[] = [];
  readonly #outputs: Map<string, Output[]>;
  readonly #kept: Set<ManifestRecord>;
  readonly #records: Map<string, ManifestRecord[]>;
  readonly #claims: Map<string, Claim[]>;
  readonly #sourceAt: (realPath: string, isPart?: boolean) => string | undefined;
  /** The paths planned so far. Links can make several of them one file. */
  readonly #byRealPath = new Map<string, { outputs: Output[]; result?: PathResult }>();
  #outputRealPaths?: Set<string>;
  /** Whether the manifest and the state file are both lost, so that only the plan can tell what is agf's. */
  #areRecordsLost = false;

  constructor(
    private readonly disk: Changeset,
    private readonly request: PlanRequest,
    private readonly stored: StoredRecords,
    private readonly isGrant: PathInput["isGrant"],
  ) {
    this.#outputs = groupBy(request.wanted.outputs, writtenPath);
    this.#kept = new Set(request.scope.keptRecords);
    this.#records = groupBy(stored.records, ({ path }) => path);
    this.#claims = groupBy(request.known?.claims ?? [], ({ path }) => path);
    this.#sourceAt = sourceFinder(disk, request.scope.sources ?? { files: [], folders: [] });
  }

  run(): PlannedPaths {
    const isUnmanaged = unmanagedMatcher(this.request.scope.unmanaged);
    // Leftovers come first, since a folder or another spelling of the name may be taking a file's place.
    const links = this.stored.records.filter(({ kind }) => kind === "link");
    for (const [path, records] of groupBy(links, ({ path }) => path)) {
      if (!isUnmanaged(path)) collect(this.#diagnostics, () => this.#planLeftoverLink(path, records));
    }
    for (const path of unique([...this.#records.keys(), ...this.#claims.keys()])) {
      if (!isUnmanaged(path)) collect(this.#diagnostics, () => this.#planLeftovers(path));
    }
    const { manifest, stateData } = this.stored;
    const hasNoRecords = manifest.health !== "sound" && !stateData.agf;
    this.#areRecordsLost = hasNoRecords && manifest.health === "damaged";
    // Whole files come before shared ones, since a marked file that is already current shows that the records were lost.
    const rankOf = (first: Output): number => (first.type !== "file" ? 2 : first.link ? 1 : 0);
    const byRank = groupBy(this.#outputs.values(), (outputs) => rankOf(outputs[0] as Output));
    for (const outputs of [0, 1, 2].flatMap((rank) => byRank.get(rank) ?? [])) {
      const first = outputs[0] as Output;
      const path = writtenPath(first);
      const result = collect(this.#diagnostics, () => this.#planPath(path, outputs, isUnmanaged(path)));
      if (result) this.#results.push(result);
      const wasCurrent = result?.file?.state === "current" && !result.isAlias;
      if (hasNoRecords && wasCurrent && first.type === "file" && !first.link && !this.#claims.has(path))
        this.#areRecordsLost ||= findMarker(String(first.content)) !== undefined;
    }

    const files = this.#results.flatMap(({ file }) => file ?? []).sort((a, b) => compareText(a.path, b.path));
    const isRemembered = ({ path, state }: PlannedFile): boolean =>
      state !== "missing" && this.#recordsOf(path).some(({ only }) => only === "remembered");
    return {
      files,
      records: this.#results.flatMap(({ records }) => records),
      diagnostics: this.#diagnostics,
      hasLostManifest: manifest.health === "missing" && (this.#areRecordsLost || files.some(isRemembered)),
    };
  }

  readonly #isSelected = (targets: readonly string[]): boolean =>
    this.request.scope.targets?.selected.some((target) => targets.includes(target)) ?? true;

  #recordsOf(path: string): ManifestRecord[] {
    return this.#records.get(path) ?? [];
  }

  #input<Wanted extends Output>(
    path: string,
    outputs: Wanted[],
    type: Output["type"],
    planned?: Buffer,
  ): PathInput<Wanted> {
    const { disk, isGrant } = this;
    const { personal } = this.request.wanted;
    const opened = disk.open(path, planned);
    const own = this.#recordsOf(path);
    const all = type === "file" && opened.path !== path ? [...own, ...this.#recordsOf(opened.path)] : own;
    const bytes = opened.content?.bytes;
    return {
      disk,
      path,
      opened,
      outputs,
      records: all.filter((record) => typeOf(record) === type || (type !== "file" && record.kind === "created")),
      isSelected: this.#isSelected,
      isGrant,
      claimed: this.#claims.get(path)?.map(({ at = [] }) => at) ?? [],
      isFromAgnosticAi:
        bytes !== undefined && all.some(({ kind, hash }) => kind === "synced" && hash === hashOf(bytes)),
      areRecordsLost: this.#areRecordsLost || Boolean(personal?.isStateLost && personal.paths.has(path)),
      markers: this.request.goal !== "eject",
      reformatted: this.request.known?.reformatted,
    };
  }

  /** Runs before all else is planned, so that no other path is looked up through a link that goes away. */
  #planLeftoverLink(path: string, records: ManifestRecord[]): void {
    const [output] = this.#outputs.get(path) ?? [];
    if (output?.type === "file" && output.link) return;
    const { goal, scope } = this.request;
    const isSelected = (record: ManifestRecord): boolean => !this.#kept.has(record) && this.#isSelected(record.targets);
    if (!records.some(isSelected)) this.#results.push({ records });
    else if (!illegalInPath(path) && scope.outputPaths.has(path)) {
      const result = planLeftoverLink(this.disk, records, goal === "eject" || this.stored.manifest.health === "sound");
      // A file takes the link's place, and is listed for both.
      this.#results.push(output ? { records: result.records } : result);
    }
  }

  #planLink(output: FileOutput, link: Link): PathResult {
    const { disk } = this;
    const records = this.#recordsOf(link.path);
    if (!this.#isSelected(output.targets)) return { records };
    const place = disk.openLink(link.path).path;
    const source =
      disk.realPath(link.path) !== disk.realPath(link.target) &&
      this.#sourceAt(`${place}${output.path.slice(link.path.length)}`);
    if (source) throw outputIsSource(link.path, source);
    const isClaimed = (path: string): boolean => this.#claims.has(path);
    return planLink({ disk, output, link, records, isClaimed, areRecordsLost: this.#areRecordsLost });
  }

  /** Removes what is recorded or claimed at a path, unless an output of the same type is planned there. */
  #planLeftovers(path: string): void {
    const planned = this.#outputs.get(path)?.[0]?.type;
    const isLeftover = (record: ManifestRecord): boolean =>
      record.kind !== "link" && (!planned || (typeOf(record) !== planned && record.kind !== "synced"));
    const records = this.#recordsOf(path).filter((record) => isLeftover(record) && record.kind !== "created");
    const claimsEntries = !planned && this.#claims.get(path)?.some(({ at }) => at?.length);
    if (records.length === 0 && !claimsEntries) return;
    const { goal, scope, known } = this.request;
    const isStillUsed = ({ kind, targets }: ManifestRecord): boolean =>
      !planned &&
      kind === "file" &&
      targets.some((id) => scope.targets?.enabled.includes(id) && !this.#isSelected([id]));
    const isKept =
      known?.unchanged?.has(path) || records.some((record) => this.#kept.has(record) || isStillUsed(record));
    if (isKept || (!claimsEntries && !records.some(({ targets }) => this.#isSelected(targets)))) {
      this.#results.push({ records: this.#recordsOf(path).filter(isLeftover) });
      return;
    }
    if (!this.#mayDeleteFrom(path, records)) return;
    const { manifest, state } = this.stored;
    const isDamaged = manifest.health === "damaged" || state.health === "damaged";
    for (const type of unique([...records.map(typeOf), ...(claimsEntries ? ["entry" as const] : [])])) {
      if (type === "created" || type === "link") continue;
      const input = this.#input<never>(path, [], type);
      if (!input.opened.content) continue;
      if (type !== "file") {
        this.#results.push(type === "block" ? planBlock(input) : planSharedFile(input));
      } else if (!records.some(({ kind, targets }) => kind === "synced" && targets.length > 0)) {
        const isLost = manifest.health === "missing" && records.every(({ only }) => only === "remembered");
        // A run that finds its records damaged deletes no file. The next run does.
        const mayDelete = planned !== undefined || goal === "eject" || !(isDamaged || isLost);
        this.#results.push(planLeftoverFile(input, mayDelete));
      }
    }
  }

  /** A record is untrusted input: it counts only for a path that a target could write, and that nothing else uses. */
  #mayDeleteFrom(path: string, records: ManifestRecord[]): boolean {
    // A block is known by its markers, and may be in any file that the config has named.
    const isBlock = records.length > 0 && records.every(({ kind }) => kind === "block");
    const isOutputPath = (file: string): boolean => isBlock || this.request.scope.outputPaths.has(file);
    const opened =
      !illegalInPath(withoutParentSteps(this.disk, path)) && isOutputPath(path)
        ? collect([], () => this.disk.open(path))
        : undefined;
    if (opened) {
      const isPart = records.every((record) => typeOf(record) !== "file");
      if (!opened.content || this.#sourceAt(opened.path, isPart)) return false;
      this.#outputRealPaths ??= new Set([...this.#outputs.keys()].map((output) => realPathOrSame(this.disk, output)));
      if (!this.#outputs.has(path) && this.#outputRealPaths.has(opened.path)) return false;
      if (isOutputPath(opened.path) || this.disk.place.alsoWritable?.(this.disk.absolute(opened.path))) return true;
    }
    if (!this.#outputs.has(path) && records.some(({ only }) => !only)) {
      const message = `the manifest names \`${path}\`, which is not a file that agf would write, so agf leaves it alone`;
      const help = "If it is a generated file that you no longer need, delete it. `agf compile` drops the line.";
      this.#diagnostics.push(warning("AGF031", wholeFile(this.stored.manifest.opened.path), message, help));
    }
    return false;
  }

  #planPath(path: string, outputs: Output[], isUnmanaged: boolean): PathResult {
    const first = outputs[0] as Output;
    const records = this.#recordsOf(path);
    const isUnchanged = !isUnmanaged && this.request.known?.unchanged?.has(path) === true;
    if (isUnmanaged || (isUnchanged && first.type !== "entry")) {
      const file = currentFile(path, targetsOf(outputs), 0);
      if (isUnmanaged) file.state = "unmanaged";
      return { file: this.#isSelected(file.targets) ? file : undefined, records: isUnmanaged ? [] : records };
    }

    assertPlainPath(withoutParentSteps(this.disk, path), first.from[0]?.path);
    if (first.type === "file" && first.link) return this.#planLink(first, first.link);
    const parts = first.type === "entry" ? [...outputs, ...records] : outputs;
    const isSelected = parts.some(({ targets }) => this.#isSelected(targets));
    const bytes = isSelected && first.type === "file" ? asBuffer(first.content) : undefined;
    const input = isSelected ? this.#input(path, outputs, first.type, bytes) : undefined;
    const realPath = input?.opened.path ?? this.disk.realPath(path);
    const source = input && this.#sourceAt(realPath, first.type !== "file");
    if (source) throw outputIsSource(path, source);
    const earlier = this.#byRealPath.get(realPath);
    if (earlier && !sameContent(earlier.outputs, outputs))
      throw linkedOutputsDiffer(path, (earlier.outputs[0] as Output).path);
    if (earlier?.result) return aliasResult(first, earlier.result);

    let result: PathResult;
    if (!input) result = { records };
    else if (bytes) result = planWholeFile(input as PathInput<FileOutput>, bytes);
    else if (first.type === "block") result = planBlock(input as PathInput<BlockOutput>);
    else if (isUnchanged && !input.areRecordsLost && !input.isFromAgnosticAi) result = unchangedResult(input);
    else result = planSharedFile(input as PathInput<EntryOutput>);
    this.#byRealPath.set(realPath, { outputs, result: input && result });
    if (this.request.wanted.personal?.paths.has(path)) for (const record of result.records) record.only = "personal";
    return result;
  }
}

function targetsOf(outputs: readonly Output[]): string[] {
  return unique(outputs.flatMap(({ targets }) => targets));
}

function unchangedResult({ path, opened, outputs, records }: PathInput): PathResult {
  return { file: currentFile(path, targetsOf(outputs), opened.content?.bytes.length ?? 0), records };
}

/** A link makes this output the same file as one that is planned already, so it needs only records of its own. */
function aliasResult({ path, targets }: Output, { file, records }: PathResult): PathResult {
  return {
    file: currentFile(path, targets, file?.size ?? 0),
    records: records.map((record) => ({ ...record, path, targets: record.targets.length > 0 ? targets : [] })),
    isAlias: true,
  };
}
