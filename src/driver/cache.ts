/**
 * The cache holds one fact: that this source compiles to what the manifest lists. While the source is the same and
 * every generated file has its recorded content, a compile need neither emit nor plan. The cache also stores the memo,
 * so after a change the planner does not parse the shared files that stay the same.
 */
import { isBelowGitRoot } from "../disk/repository.ts";
import { collect, type Diagnostic, hasErrors } from "../ir/diagnostic.ts";
import { writtenPath } from "../ir/output.ts";
import { type Asset, allSpecs, type Item, type Overlay, type Source } from "../ir/source.ts";
import { readCacheFile, writeCacheFile } from "../plan/cache-folder.ts";
import type { Plan } from "../plan/plan.ts";
import { CACHE_FILES, RECORD_FILES, readRecords, recordPath } from "../plan/records.ts";
import { Reformatted } from "../plan/reformatted.ts";
import { isDrift, type PlannedFile } from "../plan/states.ts";
import { hasMode, isScript } from "../plan/text-files.ts";
import { SourceFiles } from "../source/files.ts";
import { Changeset } from "../store/changeset.ts";
import { hashOf } from "../store/content.ts";
import { projectDestination } from "../store/destination.ts";
import type { Document } from "../syntax/document.ts";
import { compareText, type TextFile } from "../syntax/text.ts";
import { digest, Memo } from "./memo.ts";
import type { Build, Input } from "./mode.ts";
import { sourceFolders } from "./source-paths.ts";

/** The bundler puts a hash of the code here, since two installs from git can have one version number. */
export const BUILD_STAMP = "agf-build-stamp";

const STAMP = `${BUILD_STAMP} ${process.version}`;

/** The cache saves work for each file, but hashes each byte twice more. For larger files, that costs more than it saves. */
const BYTES_PER_FILE = 20_000;

/** What the cache file holds. */
interface Entry {
  /** From `sourceKey`. */
  source: string;
  /** The memo's keys of the JSON and TOML files. */
  shared: string[];
  /** The planned files of which agf owns only a part, or nothing. */
  others: PlannedFile[];
  executables: string[];
  /** The other files that the result depends on, and one hash of them all. */
  dependencies: string[];
  hash: string;
  /** The diagnostics that came after loading, as JSON. Each file in them is an index into `quoted`. */
  diagnostics: string;
  quoted: TextFile[];
}

/** A document is parsed from its file, so the file's path and text are enough. */
function documentKey({ file }: Document): string {
  return file.path + digest(file.text) + (file.hasBom ? "+" : "");
}

function assetKey(asset: Overlay): object {
  const { path, source, executable, stamp, document } = asset;
  return [path, source, executable, stamp ?? digest(asset.content), document && documentKey(document)];
}

function itemKey(item: Item & { assets?: Asset[] }): object {
  const { origin, body, assets } = item;
  // Most bodies are just the rest of their file, which is hashed already.
  const segments = body.map((segment) => (segment.text === origin.body ? { ...segment, text: null } : segment));
  return { ...item, origin: documentKey(origin), body: segments, assets: assets?.map(assetKey) };
}

/** A hash of all that the source says. */
function sourceKey(source: Source): string {
  const keys = {
    ...source,
    configOrigin: documentKey(source.configOrigin),
    instructions: source.instructions.map(itemKey),
    specs: allSpecs(source).map(itemKey),
    scripts: source.scripts.map(assetKey),
    pluginFiles: source.pluginFiles?.map(assetKey),
    overlays: source.overlays.map(assetKey),
    direct: source.files.filter((path) => !source.direct?.has(path)),
  };
  return digest(JSON.stringify(keys));
}

/** The files below a folder, as they will be after the changes in `disk`. `folder` ends in a slash. */
function filesAfterChanges(disk: Changeset, folder: string): string[] {
  const paths = new Set(new SourceFiles(disk.place.root).list(folder.slice(0, -1)).map(({ path }) => path));
  for (const { path, after } of disk.changes().filter(({ path }) => path.startsWith(folder))) {
    if (after) paths.add(path);
    else paths.delete(path);
  }
  return [...paths].sort();
}

/** Also covers the real paths of the source, since no output may be written there, and the place of the git root. */
function hashOfDependencies(disk: Changeset, source: Source, dependencies: string[]): string {
  const linked = [...sourceFolders(source), ...source.files.filter((path) => !source.direct?.has(path))];
  const places = linked.map((path) => collect([], () => disk.realPath(path)));
  const contents = dependencies.map((path) => {
    if (path.endsWith("/")) return filesAfterChanges(disk, path);
    const opened = collect([], () => disk.open(path));
    return [opened?.path, opened?.content?.bytes.length, opened?.content && hashOf(opened.content.bytes)];
  });
  return hashOf(JSON.stringify([places, contents, isBelowGitRoot(disk.place.root)]));
}

/** Hashes ignore line ends, but a plan does not where they could break a script. */
function isCrlfScript(bytes: Uint8Array): boolean {
  return isScript(bytes) && bytes.includes(0x0d);
}

/** Whether the run after this plan will find every file up to date, and have no diagnostic from the planner. */
function leavesNothingToDo(
  { outputs, personal, excluded }: Build,
  { files, records = [], diagnostics }: Plan,
): boolean {
  return (
    !personal &&
    !excluded?.length &&
    diagnostics.length === 0 &&
    records.length > 0 &&
    // A link of the user's own has no record by which the next run could check it.
    outputs.filter((file) => file.type === "file" && file.link).length ===
      records.filter(({ kind }) => kind === "link").length &&
    records.every(({ only }) => !only) &&
    files.every((file) => file.action !== "none" || !isDrift(file)) &&
    !outputs.some((file) => file.type === "file" && typeof file.content !== "string" && isCrlfScript(file.content))
  );
}

function isMostlyAssets(source: Source): boolean {
  const bytes = source.specs.skill
    .flatMap(({ assets }) => assets)
    .reduce((sum, asset) => sum + (asset.stamp ? 0 : asset.content.length), 0);
  return bytes > source.files.length * BYTES_PER_FILE;
}

/** The cache of one project, for one loaded source. */
export class DiskCache {
  readonly memo: Memo;
  readonly #disk: Changeset;
  readonly #entry: Entry | undefined;
  #key?: string;

  /** Returns undefined for a source that a cache would not make faster. */
  static open(root: string, input: Input): DiskCache | undefined {
    return input.drafts.length === 0 || isMostlyAssets(input.source) ? undefined : new DiskCache(root, input);
  }

  private constructor(
    root: string,
    private readonly input: Input,
  ) {
    this.#disk = new Changeset(projectDestination(root));
    this.#entry = readCacheFile(this.#disk, CACHE_FILES.compile, STAMP);
    this.memo = new Memo(new Set(this.#entry?.shared));
  }

  #sourceKey(): string {
    this.#key ??= sourceKey(this.input.source);
    return this.#key;
  }

  /** Returns the files and the diagnostics of a compile, if that compile would change nothing. */
  lookUp(): { files: PlannedFile[]; diagnostics: Diagnostic[] } | undefined {
    const [disk, entry, { source, diagnostics }] = [this.#disk, this.#entry, this.input];
    if (!entry || hasErrors(diagnostics) || entry.source !== this.#sourceKey()) return undefined;
    return collect([], () => {
      if (entry.hash !== hashOfDependencies(disk, source, entry.dependencies)) return undefined;
      const reformatted = new Reformatted(disk);
      const [files, executables] = [entry.others, new Set(entry.executables)];
      for (const { path, kind, hash, targets } of readRecords(disk).records) {
        if (kind === "link") {
          const found = disk.openLink(path).content;
          if (found?.type !== "link" || hashOf(found.target) !== hash) return undefined;
          files.push({ path, targets, state: "current", action: "none", size: 0 });
        }
        if (kind !== "file") continue;
        const { path: realPath, content } = disk.open(path);
        if (!content || realPath !== path || !hasMode(disk.place.root, content.mode, executables.has(path)))
          return undefined;
        const found = hashOf(content.bytes);
        if ((found !== hash && reformatted.originalOf(path, found) !== hash) || isCrlfScript(content.bytes))
          return undefined;
        files.push({ path, targets, state: "current", action: "none", size: content.bytes.length });
      }
      const stored = JSON.parse(entry.diagnostics, (name, value) => (name === "file" ? entry.quoted[value] : value));
      return { files: files.sort((a, b) => compareText(a.path, b.path)), diagnostics: [...diagnostics, ...stored] };
    });
  }

  /** Adds the cache file to a plan's changes. A run that writes nothing else does not write the cache either. */
  save(disk: Changeset, build: Build, plan: Plan): void {
    if (disk.changes().length > 0 && leavesNothingToDo(build, plan))
      writeCacheFile(disk, CACHE_FILES.compile, this.#entryFor(disk, build, plan), STAMP);
  }

  #entryFor(disk: Changeset, { source, outputs, diagnostics, consulted = [] }: Build, plan: Plan): Entry {
    const whole = new Set(
      plan.records?.filter(({ kind }) => kind === "file" || kind === "link").map(({ path }) => path),
    );
    const planned = new Set(outputs.map(writtenPath));
    const others = plan.files
      .filter(({ path }) => planned.has(path) && !whole.has(path))
      .map(({ path, targets, state, size }): PlannedFile => {
        return { path, targets, state: state === "unmanaged" ? state : "current", action: "none", size };
      });
    const dependencies = [
      ...RECORD_FILES.map((name) => recordPath(disk, name)),
      ...others.map(({ path }) => path),
      ...consulted,
      ...(plan.consulted ?? []),
    ];
    const quoted = new Map<TextFile, number>();
    const indexOf = (file: TextFile): number => quoted.get(file) ?? quoted.set(file, quoted.size).size - 1;
    const afterLoading = diagnostics.slice(this.input.diagnostics.length);
    return {
      source: this.#sourceKey(),
      shared: [...this.memo.sharedFiles],
      others,
      executables: outputs.filter((file) => file.type === "file" && file.executable).map(({ path }) => path),
      dependencies,
      hash: hashOfDependencies(disk, source, dependencies),
      diagnostics: JSON.stringify(afterLoading, (name, value) => (name === "file" ? indexOf(value) : value)),
      quoted: [...quoted.keys()],
    };
  }
}
