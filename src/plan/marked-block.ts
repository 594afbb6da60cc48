/** The ownership table, for agf's block in a text file. */
import { findAgnosticAiBlock, isAgnosticAiIgnoreFile } from "../compat/agnostic-ai-outputs.ts";
import { toTextFile } from "../disk/read.ts";
import type { BlockOutput } from "../ir/output.ts";
import { hashOf } from "../store/content.ts";
import { findBlock, withBlock } from "./edit/block.ts";
import { creationRecords, noteShared } from "./shared-text.ts";
import { type PlannedFile, stateOfOther, type Verdict } from "./states.ts";
import { claimsWhole, rawText, type Subject } from "./subject.ts";

export function planBlock(subject: Subject<BlockOutput>): Verdict {
  const { path, opened, markers } = subject;
  const [output] = subject.outputs;
  const records = subject.records.filter(({ kind }) => kind === "block");
  if (opened.content) toTextFile(path, opened.content.bytes);
  const raw = rawText(opened);
  const isReplaced = subject.isSynced && isAgnosticAiIgnoreFile(raw.text);
  const text = isReplaced ? "" : raw.text;
  const found = findBlock(path, text);
  const known = found && stateOfOther(hashOf(found.text), records);
  const state = claimsWhole(subject) && found ? "stale" : known;
  const created = creationRecords(subject);
  const targets = output?.targets ?? records[0]?.targets ?? [];
  const file: PlannedFile = {
    path,
    targets,
    state: "current",
    action: "none",
    size: opened.content?.bytes.length ?? 0,
  };

  if (!output) {
    if (state !== "stale") {
      const isOrphan = found && records.some(({ only }) => only !== "remembered");
      return isOrphan
        ? { file: { ...file, state: "orphaned", before: opened.content?.bytes }, records: subject.records }
        : { records: [] };
    }
    const rest = withBlock(text, found, undefined);
    file.state = "leftover";
    noteShared(subject, file, rest === "" && created.length > 0 ? undefined : raw.encode(rest), known !== "stale");
    return { file, records: [] };
  }

  const synced = found ? undefined : findAgnosticAiBlock(text);
  const next = withBlock(text, synced ?? found, output, markers);
  // Lines that look like the markers would make the block unreadable.
  findBlock(path, next);
  const isEqual = found !== undefined && hashOf(found.text) === hashOf(output.text);
  if (!isEqual || !markers) {
    file.state = isEqual || synced ? "stale" : (state ?? "missing");
    noteShared(
      subject,
      file,
      raw.encode(next),
      isReplaced || Boolean(synced) || (!isEqual && found !== undefined && known !== "stale"),
    );
  }
  const record = { path, kind: "block", hash: hashOf(output.text), targets } as const;
  return { file, records: [record, ...created] };
}
