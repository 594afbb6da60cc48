/** The ownership table, for a file that agf owns whole. */
import type { FileOutput } from "../ir/output.ts";
import { hashOf } from "../store/content.ts";
import { type PlannedFile, stateOfOther, type Verdict } from "./states.ts";
import { claimsWhole, type Subject } from "./subject.ts";

export function hasMode(mode: number, executable: boolean): boolean {
  return process.platform === "win32" || executable === ((mode & 0o100) !== 0);
}

export function isScript(bytes: Uint8Array): boolean {
  return bytes[0] === 0x23 && bytes[1] === 0x21;
}

export function planWholeFile(subject: Subject<FileOutput>, after: Buffer): Verdict {
  const { disk, path, opened, records } = subject;
  const { targets, executable, content: source } = subject.outputs[0] as FileOutput;
  const hash = hashOf(after);
  const file: PlannedFile = { path, targets, state: "missing", action: "create", size: after.length };
  const verdict: Verdict = { file, records: [{ path, kind: "file", hash, targets }] };
  let isGenerated = true;
  if (opened.content) {
    const { bytes, mode } = opened.content;
    const isEqual = bytes.equals(after);
    const isSameText = isEqual || hashOf(bytes) === hash;
    const isCurrent = isSameText && hasMode(mode, executable);
    // Line ends are no drift, but they can break a script, so a copied script follows its source.
    const followsSource = !isEqual && typeof source !== "string" && isScript(after);
    const known = isSameText ? "stale" : stateOfOther(hashOf(bytes), records);
    isGenerated = known === "stale";
    file.state = isCurrent ? "current" : subject.isSynced || claimsWhole(subject) ? "stale" : known;
    file.action = file.state === "current" && !followsSource ? "none" : "update";
    if (file.action === "none") {
      file.size = bytes.length;
      return verdict;
    }
    file.before = bytes;
    if (records.some((record) => record.hash === hash)) file.lastWritten = after;
  }
  file.after = after;
  disk.write(opened, after, { executable, hash, worth: isGenerated ? "generated" : "precious" });
  return verdict;
}

/** A recorded file that is planned no more. Unless `mayDelete`, it stays, and so does its record. */
export function planLeftoverFile({ disk, path, opened, records, isSynced }: Subject, mayDelete: boolean): Verdict {
  if (!opened.content) return { records: [] };
  const before = opened.content.bytes;
  const match = records.find(({ hash }) => hash === hashOf(before));
  const kept = match ? [match] : records.filter(({ only, kind }) => only !== "remembered" && kind !== "synced");
  const [record] = kept;
  if (!record) return { records: [] };
  const state = match ? "leftover" : "orphaned";
  const file: PlannedFile = { path, targets: record.targets, state, action: "none", size: before.length, before };
  if (!match || !mayDelete) return { file, records: kept };
  disk.remove(opened, isSynced ? "precious" : "generated");
  return { file: { ...file, action: "delete", size: 0 }, records: [] };
}
