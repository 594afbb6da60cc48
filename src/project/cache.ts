/**
 * The cache holds one fact: that this source compiles to what the manifest lists. While the source is the same and
 * every generated file has its recorded content, a compile need neither emit nor plan. After a change it still spares
 * parsing the shared files that the change does not touch. It is no record of ownership, and never leads to a write.
 */
import { accessSync, constants } from "node:fs";
import { dirname } from "node:path";
import { isBelowGitRoot } from "../disk/git.ts";
import { collect, type Diagnostic } from "../ir/diagnostic.ts";
import type { Source } from "../ir/source.ts";
import { IGNORE_ALL, openCache, RECORD_FILES, readLedger, recordPath } from "../plan/ledger.ts";
import type { Plan, PlanOptions } from "../plan/plan.ts";
import { isDrift, type PlannedFile } from "../plan/states.ts";
import { hasMode, isScript } from "../plan/whole-file.ts";
import type { Changeset } from "../store/changeset.ts";
import { hashOf } from "../store/content.ts";
import { groupBy } from "../syntax/data.ts";
import { compareText, type TextFile } from "../syntax/text.ts";
import type { Build } from "./build.ts";
import { sealOf, sharedFileKey } from "./cache-key.ts";
import { sourceFolders } from "./compile.ts";

export interface Entry {
  source: string;
  /** The keys of the JSON and TOML files, which were all as planned. */
  shared: string[];
  /** The planned files that agf does not own whole. */
  others: PlannedFile[];
  executables: string[];
  /** The further files that the result depends on, and one hash of them all. */
  watched: string[];
  hash: string;
  /** The emitters', as JSON, with each file as its index in `quoted`. */
  diagnostics: string;
  quoted: TextFile[];
}

/** Hashes ignore line ends, but a plan does not where they could break a script. */
function isCrlfScript(bytes: Uint8Array): boolean {
  return isScript(bytes) && bytes.includes(0x0d);
}

/** Of the watched files, of where the source really lies, since no output may land there, and of where git starts. */
function hashOfWatched(disk: Changeset, source: Source, watched: string[]): string {
  const linked = [...sourceFolders(source), ...source.files.filter((path) => !source.direct?.has(path))];
  const places = linked.map((path) => collect([], () => disk.realPath(path)));
  const contents = watched.map((path) => {
    const opened = collect([], () => disk.open(path));
    return [opened?.path, opened?.content?.bytes.length, opened?.content && hashOf(opened.content.bytes)];
  });
  return hashOf(JSON.stringify([places, contents, isBelowGitRoot(disk.place.root)]));
}

/** Whether the run after this plan will find every file current, and have nothing of its own to say. */
function settles({ outputs, personal, excluded }: Build, { files, records = [], diagnostics }: Plan): boolean {
  return (
    !personal &&
    !excluded?.length &&
    diagnostics.length === 0 &&
    records.length > 0 &&
    records.every(({ only }) => !only) &&
    files.every((file) => file.action !== "none" || !isDrift(file)) &&
    !outputs.some((file) => file.type === "file" && typeof file.content !== "string" && isCrlfScript(file.content))
  );
}

/** A run in a container may have left the cache's folder to another user, and that must not fail a compile. */
function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Adds the cache to a plan's changes. A run that writes nothing else does not write it either. */
export function remember(disk: Changeset, key: () => string, built: Build, emitted: Diagnostic[], plan: Plan): void {
  const opened = disk.changes().length > 0 && settles(built, plan) && openCache(disk);
  // On a branch that has no source, nothing else would keep it out of git.
  const hiding = opened && openCache(disk, ".gitignore");
  if (!opened || !hiding || (hiding.content && !isWritable(dirname(disk.absolute(hiding.path))))) return;
  if (!hiding.content) disk.write(hiding, IGNORE_ALL, { worth: "state" });
  const whole = new Set(plan.records?.filter(({ kind }) => kind === "file").map(({ path }) => path));
  const planned = new Set(built.outputs.map(({ path }) => path));
  const others = plan.files
    .filter(({ path }) => planned.has(path) && !whole.has(path))
    .map(({ path, targets, state, size }): PlannedFile => {
      return { path, targets, state: state === "unmanaged" ? state : "current", action: "none", size };
    });
  const watched = [
    ...RECORD_FILES.map((name) => recordPath(disk, name)),
    ...others.map(({ path }) => path),
    ...(built.consulted ?? []),
  ];
  const quoted = new Map<TextFile, number>();
  const indexOf = (file: TextFile): number => quoted.get(file) ?? quoted.set(file, quoted.size).size - 1;
  const diagnostics = JSON.stringify(emitted, (name, value) => (name === "file" ? indexOf(value) : value));
  const sharedPaths = new Set(others.filter(({ state }) => state === "current").map(({ path }) => path));
  const byPath = <Part extends { path: string }>(parts: Part[] = []): Map<string, Part[]> =>
    groupBy(
      parts.filter(({ path }) => sharedPaths.has(path)),
      ({ path }) => path,
    );
  const recordsAt = byPath(plan.records);
  const entry: Entry = {
    source: key(),
    shared: [...byPath(built.outputs)].map(([path, outputs]) =>
      sharedFileKey(disk.open(path).content?.bytes, outputs, recordsAt.get(path) ?? []),
    ),
    others,
    executables: built.outputs.filter((file) => file.type === "file" && file.executable).map(({ path }) => path),
    watched,
    hash: hashOfWatched(disk, built.source, watched),
    diagnostics,
    quoted: [...quoted.keys()],
  };
  const text = JSON.stringify(entry);
  disk.write(opened, `${sealOf(disk.place.root, text)}\n${text}`, { worth: "state" });
}

export function readEntry(disk: Changeset): Entry | undefined {
  const [seal, text] = openCache(disk)?.content?.bytes.toString().split("\n") ?? [];
  return text !== undefined && seal === sealOf(disk.place.root, text) ? JSON.parse(text) : undefined;
}

/** Tells a plan which shared files need no look inside. */
export function settledSharedFiles({ shared }: Entry): PlanOptions["isSettled"] {
  return ({ opened, outputs, records }) => shared.includes(sharedFileKey(opened.content?.bytes, outputs, records));
}

/** The files of the plan and the emitters' diagnostics, if a compile of the entry's source would change nothing. */
export function recall(
  disk: Changeset,
  entry: Entry,
  source: Source,
): { files: PlannedFile[]; diagnostics: Diagnostic[] } | undefined {
  return collect([], () => {
    if (entry.hash !== hashOfWatched(disk, source, entry.watched)) return undefined;
    const [files, executables] = [entry.others, new Set(entry.executables)];
    for (const { path, kind, hash, targets } of readLedger(disk).records) {
      if (kind !== "file") continue;
      const { path: realPath, content } = disk.open(path);
      if (!content || realPath !== path || !hasMode(content.mode, executables.has(path))) return undefined;
      if (hashOf(content.bytes) !== hash || isCrlfScript(content.bytes)) return undefined;
      files.push({ path, targets, state: "current", action: "none", size: content.bytes.length });
    }
    return {
      files: files.sort((a, b) => compareText(a.path, b.path)),
      diagnostics: JSON.parse(entry.diagnostics, (name, value) => (name === "file" ? entry.quoted[value] : value)),
    };
  });
}
