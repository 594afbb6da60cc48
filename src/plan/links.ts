/** The ownership table for a symbolic link that agf makes in place of a copy. */
import { posix } from "node:path";
import type { FileOutput, Link } from "../ir/output.ts";
import type { Changeset, Opened } from "../store/changeset.ts";
import { asBuffer, type Content, hashOf } from "../store/content.ts";
import type { PathResult } from "./path-plan.ts";
import type { ManifestRecord } from "./records.ts";
import { currentFile, type PlannedFile, type State, stateByRecords } from "./states.ts";

export interface LinkInput {
  disk: Changeset;
  output: FileOutput;
  link: Link;
  /** The records of the link's path: of a link, or of the file that was there before. */
  records: ManifestRecord[];
  /** Whether `adopt` has taken this file into the source. */
  isClaimed(path: string): boolean;
  areRecordsLost: boolean;
}

/** What a diff shows for a link. */
function linkText(target: string): Buffer {
  return Buffer.from(`link to ${target}\n`);
}

/** The state of the file, or of the other link, that is where the link belongs. */
function stateOfObstacle({ output, link, records, isClaimed }: LinkInput, content: Content): State {
  if (isClaimed(link.path)) return "stale";
  if (content.type === "link") return stateByRecords(hashOf(content.target), records);
  const hash = content.type === "file" ? hashOf(content.bytes) : "";
  return hash === hashOf(asBuffer(output.content)) ? "stale" : stateByRecords(hash, records);
}

/** Removes what is left in a folder after its generated files are gone. Returns the files that are not agf's. */
function clearFolder({ disk, link, isClaimed }: LinkInput, folder: Opened): string[] {
  const left = disk.filesUnder(folder.path);
  for (const path of left) disk.remove(disk.openLink(path));
  return left.filter((path) => !isClaimed(link.path + path.slice(folder.path.length)));
}

export function planLink(input: LinkInput): PathResult {
  const { disk, output, link, records, areRecordsLost } = input;
  const { path } = link;
  const { targets } = output;
  const opened = disk.openLink(path);
  const { content } = opened;
  const target = posix.relative(posix.dirname(opened.path), link.target);
  const record: ManifestRecord = { path, kind: "link", hash: hashOf(target), targets };
  if (disk.realPath(path) === disk.realPath(link.target)) {
    // A link that the user has made stays theirs, so it gets no record, and agf never deletes it.
    const isOurs = content?.type === "link" && (areRecordsLost || records.some(({ kind }) => kind === "link"));
    return { file: currentFile(path, targets, 0), records: isOurs && content.target === target ? [record] : [] };
  }

  const file: PlannedFile = { path, targets, state: "missing", action: "create", size: 0, link: link.target };
  file.after = linkText(target);
  if (content?.type === "folder") {
    const foreign = clearFolder(input, opened);
    if (foreign.length > 0) Object.assign(file, { state: "unowned", action: "update", filesInTheWay: foreign });
  } else if (content) {
    const before = content.type === "file" ? content.bytes : linkText(content.target);
    Object.assign(file, { state: stateOfObstacle(input, content), action: "update", before });
    if (content.type === "file") file.lastWritten = asBuffer(output.content);
  }
  const isGenerated = file.state === "missing" || (file.state === "stale" && !input.isClaimed(path));
  disk.link(opened, target, isGenerated && !(content && records.length === 0) ? "generated" : "precious");
  return { file, records: [record] };
}

/** Removes a recorded link that is no longer planned. Whatever has taken its place is not agf's, and stays. */
export function planLeftoverLink(disk: Changeset, records: ManifestRecord[], mayDelete: boolean): PathResult {
  const { path } = records[0] as ManifestRecord;
  const opened = disk.openLink(path);
  const target = opened.content?.type === "link" ? opened.content.target : undefined;
  const match = records.find(({ hash }) => target !== undefined && hash === hashOf(target));
  if (!match || target === undefined) return { records: [] };
  const file: PlannedFile = { ...currentFile(path, match.targets, 0), state: "leftover", before: linkText(target) };
  if (!mayDelete) return { file, records: [match] };
  disk.remove(opened, "generated");
  return { file: { ...file, action: "delete" }, records: [] };
}
