/** Finds hand-written content that the managed `.gitignore` block would keep out of git, such as in a shared file. */

import { posix } from "node:path";
import { ifGitWorks, trackedAmong } from "../disk/git.ts";
import { collect, type Diagnostic, warning } from "../ir/diagnostic.ts";
import type { EntryOutput, FileOutput, Output } from "../ir/output.ts";
import type { Source } from "../ir/source.ts";
import { findBlock, withBlock } from "../plan/edit/block.ts";
import type { Plan } from "../plan/plan.ts";
import { parseShared } from "../plan/shared-file.ts";
import { ValueNode } from "../plan/value-tree.ts";
import type { Changeset } from "../store/changeset.ts";
import { asBuffer, hashOf } from "../store/content.ts";
import { canonical, groupBy } from "../syntax/data.ts";
import { gitignoreMatcher } from "../syntax/globs.ts";
import { wholeFile } from "../syntax/text.ts";

/** The dotted name of the first value that none of the outputs accounts for. */
function firstHandWrittenKey(root: ValueNode, outputs: readonly EntryOutput[]): string | undefined {
  const generated = new Set<ValueNode | undefined>();
  const items = new Map<ValueNode, Set<string>>();
  for (const { at, mode, value } of outputs) {
    let slots = [root];
    for (const step of at) {
      slots = slots.flatMap((slot) => slot.pick(step));
      const keys = typeof step === "string" ? [] : Object.keys(step.where);
      for (const slot of slots) for (const key of keys) generated.add(slot.member(key));
    }
    for (const slot of slots) {
      if (mode === "item") items.set(slot, (items.get(slot) ?? new Set<string>()).add(canonical(value)));
      else if (mode === "key" || canonical(slot.value) === canonical(value)) generated.add(slot);
    }
  }
  const search = (slot: ValueNode): ValueNode | undefined => {
    if (generated.has(slot) || (slot.parent && items.get(slot.parent)?.has(canonical(slot.value)))) return undefined;
    // Some tools add this key to their settings by themselves.
    if (slot.kind === "scalar") return slot.step === "$schema" ? undefined : slot;
    return slot.members.reduce((found: ValueNode | undefined, member) => found ?? search(member), undefined);
  };
  return search(root)
    ?.path.filter((step) => typeof step === "string")
    .join(".");
}

/** Describes the hand-written content of a shared file in a few words. Returns undefined if all of it is generated. */
export function handWrittenPart(disk: Changeset, path: string, outputs: readonly Output[]): string | undefined {
  const [first] = outputs;
  if (!first || first.type === "file") return undefined;
  return collect([], () => {
    const bytes = disk.open(path).content?.bytes;
    const text = bytes?.toString() ?? "";
    if (!bytes || text.trim() === "") return undefined;
    if (first.type === "block")
      return withBlock(text, findBlock(path, text), undefined).trim() ? "hand-written lines" : undefined;
    const entries = outputs.filter((output) => output.type === "entry");
    const key = firstHandWrittenKey(new ValueNode(parseShared(first.format, path, bytes).data), entries);
    if (key !== undefined) return `a hand-written value under \`${key}\``;
    const generated = entries.map(({ value }) => canonical(value)).join();
    const comments = text.match(/(?<=^[ \t]*)(?:#|\/[/*]).*/gm) ?? [];
    // A line of a generated multi-line string can look like a comment.
    return comments.some((line) => !generated.includes(canonical(line).slice(1, -1)))
      ? "a hand-written comment"
      : undefined;
  });
}

function otherText(disk: Changeset, { path, content }: FileOutput): string | undefined {
  const bytes = collect([], () => disk.open(path).content?.bytes);
  return bytes && hashOf(bytes) !== hashOf(asBuffer(content)) ? "text that agf did not write" : undefined;
}

/** A warning for each file with hand-written content that only agf's block hides. `disk` holds the planned changes. */
export function hiddenText(
  disk: Changeset,
  { source, outputs, excluded = [] }: { source: Source; outputs: readonly Output[]; excluded?: readonly string[] },
  { files, records = [] }: Plan,
): Diagnostic[] {
  const blockPath = posix.normalize(source.config.gitignore?.path ?? ".gitignore");
  const block = outputs.find(({ path }) => path === blockPath);
  const managed = gitignoreMatcher(block?.type === "block" ? block.text : excluded);
  // The block also lists the files of the tools that `-t` leaves out, which the plan has not looked at.
  const examined = new Set([...files, ...records].map(({ path }) => path));
  const candidates = outputs.filter(
    ({ type, path }) => (type !== "file" || !examined.has(path)) && managed.ignores(path),
  );
  const parts = [...groupBy(candidates, ({ path }) => path)].flatMap(([path, some]) => {
    const [first] = some;
    const part = first?.type === "file" ? otherText(disk, first) : handWrittenPart(disk, path, some);
    return part ? { path, part } : [];
  });
  if (parts.length === 0) return [];

  // If a line outside the block matches the file too, the team ignores it on purpose.
  const text = collect([], () => disk.open(".gitignore").content?.bytes.toString()) ?? "";
  const intended = gitignoreMatcher(collect([], () => withBlock(text, findBlock(".gitignore", text), undefined)) ?? "");
  const tracked = ifGitWorks(() =>
    trackedAmong(
      disk.place.root,
      parts.map(({ path }) => path),
    ),
  );
  return parts.flatMap(({ path, part }) => {
    if (tracked?.has(path) || intended.ignores(path)) return [];
    const message = `this file has ${part}, but \`gitignore.enabled\` makes git ignore the whole file, so that is never committed`;
    const help = `Move it into the source, or add \`/${path}\` to \`gitignore.allow\` to commit the file. If it is meant to stay on this machine, add \`/${path}\` to \`.gitignore\`, outside agf's block.`;
    return warning("AGF064", wholeFile(path), message, help);
  });
}
