/** The ownership table for a file that agf owns whole, and for agf's block in a text file. */

import { findAgnosticAiBlock, isAgnosticAiIgnoreFile } from "../compat/agnostic-ai-outputs.ts";
import { limitedCheckout } from "../disk/checkout.ts";
import { toTextFile } from "../disk/read.ts";
import type { BlockOutput, FileOutput } from "../ir/output.ts";
import { hashOf } from "../store/content.ts";
import { findBlock, withBlock } from "./edit/block.ts";
import {
  claimsWhole,
  creationRecords,
  type PathInput,
  type PathResult,
  rawText,
  writeSharedFile,
} from "./path-plan.ts";
import { currentFile, type PlannedFile, stateByRecords } from "./states.ts";

/** A disk without exec bits shows all files without one, as Windows does, or all with one, as its drives do in WSL. */
export function hasMode(root: string, mode: number, executable: boolean): boolean {
  if (process.platform === "win32" || executable === ((mode & 0o100) !== 0)) return true;
  return !executable && limitedCheckout(root)?.hasModes === false;
}

/** Whether the file starts with `#!`. */
export function isScript(bytes: Uint8Array): boolean {
  return bytes[0] === 0x23 && bytes[1] === 0x21;
}

export function planWholeFile(input: PathInput<FileOutput>, after: Buffer): PathResult {
  const { disk, path, opened, records } = input;
  const { targets, executable, content: source } = input.outputs[0] as FileOutput;
  const hash = hashOf(after);
  const file: PlannedFile = { path, targets, state: "missing", action: "create", size: after.length };
  const result: PathResult = { file, records: [{ path, kind: "file", hash, targets }] };
  let isGenerated = true;
  if (opened.content) {
    const { bytes, mode } = opened.content;
    const isEqual = bytes.equals(after);
    const isSameText = isEqual || hashOf(bytes) === hash;
    const isReformatted = !isSameText && input.reformatted?.originalOf(path, hashOf(bytes)) === hash;
    const isCurrent = (isSameText || isReformatted) && hasMode(disk.place.root, mode, executable);
    // Line ends are no drift, but they can break a script, so a copied script follows its source.
    const followsSource = isSameText && !isEqual && typeof source !== "string" && isScript(after);
    const known = isSameText || isReformatted ? "stale" : stateByRecords(hashOf(bytes), records);
    isGenerated = known === "stale";
    file.state = isCurrent ? "current" : input.isFromAgnosticAi || claimsWhole(input) ? "stale" : known;
    file.action = file.state === "current" && !followsSource ? "none" : "update";
    if (file.action === "none") {
      file.size = bytes.length;
      return result;
    }
    file.before = bytes;
    if (records.some((record) => record.hash === hash)) file.lastWritten = after;
  }
  file.after = after;
  disk.write(opened, after, { executable, hash, worth: isGenerated ? "generated" : "precious" });
  return result;
}

/** A recorded file that is no longer planned. Unless `mayDelete`, it stays, and so does its record. */
export function planLeftoverFile(
  { disk, path, opened, records, isFromAgnosticAi }: PathInput,
  mayDelete: boolean,
): PathResult {
  if (!opened.content) return { records: [] };
  const before = opened.content.bytes;
  const match = records.find(({ hash }) => hash === hashOf(before));
  const kept = match ? [match] : records.filter(({ only, kind }) => only !== "remembered" && kind !== "synced");
  const [record] = kept;
  if (!record) return { records: [] };
  const state = match ? "leftover" : "orphaned";
  const file: PlannedFile = { path, targets: record.targets, state, action: "none", size: before.length, before };
  if (!match || !mayDelete) return { file, records: kept };
  disk.remove(opened, isFromAgnosticAi ? "precious" : "generated");
  return { file: { ...file, action: "delete", size: 0 }, records: [] };
}

/** Adds, replaces or removes agf's block. Where agnostic-ai's block or file is there, agf's block takes its place. */
export function planBlock(input: PathInput<BlockOutput>): PathResult {
  const { path, opened, markers } = input;
  const [output] = input.outputs;
  const records = input.records.filter(({ kind }) => kind === "block");
  // This refuses a file that is not UTF-8 text.
  if (opened.content) toTextFile(path, opened.content.bytes);
  const raw = rawText(opened);
  const isReplaced = input.isFromAgnosticAi && isAgnosticAiIgnoreFile(raw.text);
  const text = isReplaced ? "" : raw.text;
  const found = findBlock(path, text);
  const known = found && stateByRecords(hashOf(found.text), records);
  const state = claimsWhole(input) && found ? "stale" : known;
  const created = creationRecords(input);
  const targets = output?.targets ?? records[0]?.targets ?? [];
  const file = currentFile(path, targets, opened.content?.bytes.length ?? 0);

  if (!output) {
    if (state !== "stale") {
      const isOrphan = found && records.some(({ only }) => only !== "remembered");
      return isOrphan
        ? { file: { ...file, state: "orphaned", before: opened.content?.bytes }, records: input.records }
        : { records: [] };
    }
    const rest = withBlock(text, found, undefined);
    file.state = "leftover";
    writeSharedFile(input, file, rest === "" && created.length > 0 ? undefined : raw.encode(rest), known !== "stale");
    return { file, records: [] };
  }

  const olderBlock = found ? undefined : findAgnosticAiBlock(text);
  const next = withBlock(text, olderBlock ?? found, output, markers);
  // This refuses lines that look like the markers, which would make the block unreadable.
  findBlock(path, next);
  const [hash, foundHash] = [hashOf(output.text), found && hashOf(found.text)];
  const isEqual =
    foundHash !== undefined && (foundHash === hash || input.reformatted?.originalOf(path, foundHash) === hash);
  if (!isEqual || !markers) {
    file.state = isEqual || olderBlock ? "stale" : (state ?? "missing");
    writeSharedFile(
      input,
      file,
      raw.encode(next),
      isReplaced || Boolean(olderBlock) || (!isEqual && found !== undefined && known !== "stale"),
    );
  }
  const record = { path, kind: "block", hash, targets } as const;
  return { file, records: [record, ...created] };
}
