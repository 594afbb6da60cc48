/**
 * The records of what agf wrote, and the two files that store them: the committed manifest, and this checkout's own
 * state file.
 */
import { join } from "node:path";
import { agnosticAiChecksums, CHECKSUM_FILE } from "../compat/agnostic-ai-outputs.ts";
import { projectPath } from "../disk/paths.ts";
import { refuseFile } from "../disk/read.ts";
import { PLACES_VERSION } from "../ir/config.ts";
import { collect } from "../ir/diagnostic.ts";
import type { EntryOutput } from "../ir/output.ts";
import { Changeset, type Opened } from "../store/changeset.ts";
import { type FileContent, HASH_LENGTH } from "../store/content.ts";
import { projectDestination } from "../store/destination.ts";
import { HISTORY_FOLDER, newerFormat } from "../store/history.ts";
import { type Fields, isFields, unique } from "../syntax/data.ts";
import { findBlock, withBlock } from "./edit/block.ts";

/** The place of an entry in a shared file. */
export type Address = EntryOutput["at"];

/**
 * These words are stored, so they cannot change.
 * - `file`, `block`, `key`, `item`, `default`: an output, with the hash of what was written.
 * - `link`: a symbolic link, with the hash of its target.
 * - `created`: a shared file that did not exist before agf.
 * - `made`: a mapping or list in a shared file that did not exist before agf.
 * - `theirs`: the user's own item in a list that agf shares, so that it is never taken for an edit of one of agf's;
 *   or a planned grant that the user had already.
 * - `synced`: a file that agnostic-ai wrote, until agf has taken it over.
 */
const KINDS = ["file", "link", "block", "key", "item", "default", "created", "made", "theirs", "synced"] as const;
const KINDS_WITH_ADDRESS: readonly string[] = ["key", "item", "default", "made", "theirs"];

/** One line of the manifest or the state file: something that agf wrote, or must know about a shared file. */
export interface ManifestRecord {
  path: string;
  kind: (typeof KINDS)[number];
  hash: string;
  targets: string[];
  format?: EntryOutput["format"];
  at?: Address;
  /**
   * Set for a record that only the state file has. A `personal` one never goes into the manifest. A `remembered` one
   * was in the manifest when this checkout last compiled: a match proves that content is agf's, but a mismatch may
   * only mean that another branch is checked out.
   */
  only?: "personal" | "remembered";
}

export const NO_HASH = "-";

/** Whether it is of a personal output. What agnostic-ai wrote is kept out of the manifest too, but is the team's. */
export function isPersonalRecord({ only, kind }: ManifestRecord): boolean {
  return only === "personal" && kind !== "synced";
}

/** Whether it is of something that agf put into a personal file, and not only about that file's structure. */
export function isPersonalContent(record: ManifestRecord): boolean {
  return isPersonalRecord(record) && ["file", "block", "key", "item"].includes(record.kind);
}

/** Identifies one value at one address of a shared file. */
export function entryKey({ hash, at }: Pick<ManifestRecord, "hash" | "at">): string {
  return hash + JSON.stringify(at);
}

export function printRecord({ path, kind, hash, targets, format, at }: ManifestRecord): string {
  const line = `${path}\t${kind}\t${hash}\t${targets.join(",") || "-"}`;
  return at ? `${line}\t${format}\t${JSON.stringify(at)}` : line;
}

function parseAddress(text: string | undefined): Address | undefined {
  try {
    const steps: unknown = JSON.parse(text ?? "");
    const isStep = (step: unknown): boolean => typeof step === "string" || (isFields(step) && isFields(step.where));
    return Array.isArray(steps) && steps.every(isStep) ? steps : undefined;
  } catch {
    return undefined;
  }
}

/** Returns undefined for a line that is not a record. */
export function parseRecord(line: string, only?: ManifestRecord["only"]): ManifestRecord | undefined {
  const [path, word, hash, names, format, address] = line.split("\t");
  const kind = KINDS.find((known) => known === word);
  if (!path || !kind || !hash || !names) return undefined;
  const record: ManifestRecord = { path, kind, hash, targets: names === "-" ? [] : names.split(","), only };
  if (!KINDS_WITH_ADDRESS.includes(kind)) return record;
  const at = parseAddress(address);
  const isValid = at && (at.length > 0 || kind === "made") && (format === "json" || format === "toml");
  return isValid ? { ...record, format, at } : undefined;
}

const VERSION = 1;
export const MANIFEST = "manifest";
export const STATE = ".sync-state";
const HEADER = /^# agf manifest (\d+)/;
/** A merge that ignores `merge=union`, as on a web host, leaves conflict markers. Both sides' lines then count. */
const NOT_A_RECORD = /^(?:$|#|<{7}|={7}|>{7}|\|{7})/;
const PERSONAL_FOLDERS = ["local", "packs"];
const CACHE_FOLDER = ".cache";
export const CACHE_FILES = { compile: "last-compile", reformatted: "reformatted" } as const;
/** These lines are comments, which a release that does not know them skips. */
const GAP_LINE = "# gaps\t";

export const IGNORE_ALL = "*\n";
/** All that a plan reads in the records folder. */
export const RECORD_FILES = [MANIFEST, STATE, ".gitattributes", ".gitignore"];

/** The manifest or the state file. */
interface RecordFile {
  opened: Opened<FileContent>;
  text: string;
  health: "sound" | "missing" | "damaged";
}

export interface StoredRecords {
  /** Those of both files. */
  records: ManifestRecord[];
  manifest: RecordFile;
  state: RecordFile;
  /** The state file's content, whether agf or agnostic-ai wrote it. */
  stateData: Fields;
}

/** The gaps that a run has reported: the team's, from the manifest, and the local layer's, from the state file. */
export interface GapLines {
  shared: string[];
  personal: string[];
}

export function storedGaps({ manifest, stateData }: StoredRecords): GapLines {
  const shared = manifest.text.split(/\r?\n/).filter((line) => line.startsWith(GAP_LINE));
  const personal = Array.isArray(stateData.gaps) ? stateData.gaps.map(String) : [];
  return { shared: shared.map((line) => line.slice(GAP_LINE.length)), personal };
}

export function recordPath({ place }: Changeset, name: string): string {
  return projectPath(place.root, join(place.records, name));
}

function openRecordFile(disk: Changeset, name: string): RecordFile {
  const opened = disk.openLink(recordPath(disk, name));
  const { content } = opened;
  if (content && content.type !== "file")
    throw refuseFile(
      "AGF024",
      opened.path,
      "agf keeps one of its own files here, and this is not a regular file",
      "Remove it.",
    );
  const text = content?.bytes.toString().replace(/^\ufeff/, "") ?? "";
  return { opened: { ...opened, content }, text, health: content ? "sound" : "missing" };
}

/** Returns undefined if anything but a regular file is in the cache's place, since no run depends on the cache. */
export function openCache(disk: Changeset, name: string): Opened<FileContent> | undefined {
  const path = recordPath(disk, `${CACHE_FOLDER}/${name}`);
  const opened = collect([], () => disk.open(path));
  return opened?.path === path && !opened.blockedBy ? opened : undefined;
}

function manifestLines(manifest: RecordFile): string[] {
  const lines = manifest.text.split(/\r?\n/);
  const versions = lines.flatMap((line) => HEADER.exec(line)?.[1] ?? []).map(Number);
  const newer = versions.find((version) => version > PLACES_VERSION);
  if (newer) throw newerFormat(manifest.opened.path, "manifest", newer);
  if (versions.length === 0 && manifest.health === "sound") manifest.health = "damaged";
  return lines.filter((line) => !NOT_A_RECORD.test(line));
}

function parseState(state: RecordFile): Fields {
  let data: unknown;
  try {
    data = JSON.parse(state.text);
  } catch {
    data = undefined;
  }
  if (isFields(data) && Number(data.agf) > VERSION) throw newerFormat(state.opened.path, "state file", data.agf);
  if (isFields(data) && (data.agf ?? data.version) !== undefined) return data;
  if (state.health === "sound") state.health = "damaged";
  return {};
}

/**
 * The files that agnostic-ai wrote, as records. One that it shared with the user has a target, so it is never deleted.
 */
function syncedRecords(disk: Changeset, stateData: Fields, hasManifest: boolean): ManifestRecord[] {
  const checksumFile = hasManifest ? "" : openRecordFile(disk, CHECKSUM_FILE).text;
  return agnosticAiChecksums(stateData, checksumFile).map(({ path, sha256, isShared }) => ({
    path,
    kind: "synced",
    hash: sha256.slice(0, HASH_LENGTH),
    targets: isShared ? ["user"] : [],
    only: "personal",
  }));
}

/** The records that a project has on the disk now. Empty if they cannot be read, which the plan then reports. */
export function recordsOnDisk(root: string): ManifestRecord[] {
  return collect([], () => readRecords(new Changeset(projectDestination(root))).records) ?? [];
}

export function readRecords(disk: Changeset): StoredRecords {
  const [manifest, state] = [openRecordFile(disk, MANIFEST), openRecordFile(disk, STATE)];
  const shared = new Set(manifestLines(manifest));
  const stateData = parseState(state);
  const records = stateData.agf ? [] : syncedRecords(disk, stateData, manifest.health === "sound");
  const add = (file: RecordFile, lines: Iterable<unknown>, only?: ManifestRecord["only"]): void => {
    for (const line of lines) {
      if (only === "remembered" && shared.has(line as string)) continue;
      const record = typeof line === "string" ? parseRecord(line, only) : undefined;
      if (record && (only || record.kind !== "synced")) records.push(record);
      else file.health = "damaged";
    }
  };
  add(manifest, shared);
  if (stateData.agf) {
    add(state, Array.isArray(stateData.shared) ? stateData.shared : [null], "remembered");
    add(state, Array.isArray(stateData.personal) ? stateData.personal : [null], "personal");
  }
  return { records, manifest, state, stateData };
}

/** Keeps agf's lines in one of git's files in the records folder, or takes them out. */
function writeGitBlock(disk: Changeset, name: string, lines: string[] | undefined): void {
  const { opened, text } = openRecordFile(disk, name);
  const found = findBlock(opened.path, text);
  const wanted = lines && `${lines.join("\n")}\n`;
  if (found?.text === wanted) return;
  const next = withBlock(text, found, wanted ? { comment: "hash", position: "start", text: wanted } : undefined);
  const worth = found && wanted ? "precious" : "generated";
  if (next === "") disk.remove(opened, worth);
  else disk.write(opened, next, { worth });
}

/** Notes the manifest and the state file as they are after a run that changes `filesChanged` files. */
export function writeRecords(
  disk: Changeset,
  ledger: StoredRecords,
  records: ManifestRecord[],
  filesChanged: number,
  { manifestVersion: version = VERSION, gaps = storedGaps(ledger) }: { manifestVersion?: number; gaps?: GapLines } = {},
): void {
  const linesOf = (only: ManifestRecord["only"]): string[] =>
    unique(records.filter((record) => record.only === only).map(printRecord)).sort();
  const [lines, personal] = [linesOf(undefined), linesOf("personal")];
  const shared = [...lines, ...linesOf("remembered")];
  const { manifest, state, stateData } = ledger;
  if (records.length + gaps.shared.length === 0 && manifest.health === "missing" && state.health === "missing") return;

  if (lines.length + gaps.shared.length > 0 || manifest.health !== "missing") {
    const header = `# agf manifest ${version}: what agf wrote in this project. Commit it, and do not edit it.`;
    const text = `${[header, ...lines, ...gaps.shared.map((line) => GAP_LINE + line)].join("\n")}\n`;
    if (text !== manifest.text.replaceAll("\r\n", "\n")) disk.write(manifest.opened, text, { worth: "generated" });
    writeGitBlock(disk, ".gitattributes", [`/${MANIFEST} merge=union linguist-generated`]);
  }
  const ignored = [`/${STATE}`, ...[HISTORY_FOLDER, CACHE_FOLDER, ...PERSONAL_FOLDERS].map((folder) => `/${folder}/`)];
  writeGitBlock(disk, ".gitignore", ignored);

  const isSame = (stored: unknown, now: string[]): boolean =>
    Array.isArray(stored) && stored.length === now.length && now.every((line, index) => line === stored[index]);
  const hasSameRecords = isSame(stateData.shared, shared) && isSame(stateData.personal, personal);
  if (filesChanged === 0 && hasSameRecords && isSame(stateData.gaps ?? [], gaps.personal)) return;
  const run = { agf: VERSION, synced_at: new Date().toISOString(), files_changed: filesChanged };
  const data = { ...run, shared, personal, gaps: gaps.personal.length > 0 ? gaps.personal : undefined };
  disk.write(state.opened, `${JSON.stringify(data, null, 1)}\n`, { worth: "state" });
}

/** Notes the removal of the records. The ignore file stays while it hides something personal. */
export function removeRecords(disk: Changeset, { manifest, state }: StoredRecords): void {
  disk.remove(manifest.opened, "generated");
  disk.remove(state.opened, "state");
  writeGitBlock(disk, ".gitattributes", undefined);
  for (const cache of Object.values(CACHE_FILES).map((name) => openCache(disk, name)))
    if (cache?.content) disk.remove(cache, "state");
  const ignoreFile = openCache(disk, ".gitignore");
  if (ignoreFile?.content?.bytes.toString() === IGNORE_ALL) disk.remove(ignoreFile, "state");
  const exists = (name: string): boolean => disk.openLink(recordPath(disk, name)).content !== undefined;
  if (!PERSONAL_FOLDERS.some(exists)) writeGitBlock(disk, ".gitignore", undefined);
}
