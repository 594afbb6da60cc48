/** The parts of instruction files, in the root and in subfolders, and how a list of parts becomes a file's text. */

import { posix } from "node:path";
import { COMMON_INSTRUCTIONS_FILE } from "../../../capabilities/dialect.ts";
import { type Item, lacks, type Segment } from "../../ir/source.ts";
import { groupBy, unique } from "../../syntax/data.ts";
import { escapePath } from "../../syntax/quoting.ts";
import { type Emission, markerFor, ruleCommentFor } from "../emission.ts";
import { INDEX_HEADING, INDEX_INTRO, ruleHeading } from "../marker.ts";
import { addFile } from "../page.ts";
import { rebased } from "../relative-links.ts";
import type { Target } from "../target.ts";
import { expand, joinSegments, needsQuotedWords, reaches } from "../text.ts";
import type { View } from "../view.ts";

export interface TextPart {
  item: Item;
  /** A segment of the item's body, or a line that points to a rule's file. */
  segment: Segment;
  role: "text" | "index";
  /** The targets that must get it, and those that may. They differ only for an index line. */
  needs: Target[];
  allowed: Target[];
  /** For a rule's text: the views that its own file would be written from. */
  views?: View<"rule">[];
  /** Whether it must be in the instruction file itself. */
  pinned?: true;
}

export function textParts(item: Item, targets: Target[], views?: View<"rule">[]): TextPart[] {
  return item.body.flatMap((segment): TextPart[] => {
    const needs = targets.filter(({ id }) => reaches(segment, id) && lacks(item, id));
    return needs.length > 0 ? [{ item, segment, role: "text", needs, allowed: needs, views }] : [];
  });
}

export function isBlank({ segment }: TextPart): boolean {
  return segment.text.trim() === "";
}

/** A rule's text inside a larger file, under a heading so that it does not look like a part of the section above. */
export function ruleSection(emission: Emission, item: Item, text: string, readers: readonly Target[]): string {
  const comment = ruleCommentFor(emission, readers, item.origin.file.path);
  return comment + (/^#{1,6} /.test(text) ? "" : ruleHeading(item.origin.file.path)) + text;
}

/** The text of one item's parts, for the readers of a file in `folder`. */
export function itemText(
  emission: Emission,
  item: Item,
  parts: readonly TextPart[],
  readers: readonly Target[],
  folder: string,
): string {
  const quoted = needsQuotedWords(readers);
  const segments = parts.map(({ segment: { text, quoted: inBackticks, reference, imported = "" } }) =>
    reference ? `@${escapePath(posix.relative(folder, imported))}\n` : (quoted && inBackticks) || text,
  );
  return expand(emission, item, joinSegments(segments), readers);
}

export function printIndex(lines: readonly string[]): string {
  return `${INDEX_HEADING}\n\n${INDEX_INTRO}\n\n${lines.join("")}`;
}

/** The instructions, then each always-on rule, then the index. */
export function printParts(
  emission: Emission,
  parts: readonly TextPart[],
  readers: readonly Target[],
  folder: string,
): string {
  const texts = groupBy(
    parts.filter(({ role }) => role === "text"),
    ({ item }) => item,
  );
  const sections = [...texts].map(([item, own]) => {
    const text = rebased(item, itemText(emission, item, own, readers, folder), folder);
    return item.kind === "rule" && text !== "" ? ruleSection(emission, item, text, readers) : text;
  });
  const index = unique(parts.filter(({ role }) => role === "index").map(({ segment }) => segment.text));
  if (index.length > 0) sections.push(printIndex(index));
  return sections.filter((section) => section !== "").join("\n");
}

/** The parts of the instruction files in subfolders, in order. They carry folder rules to tools that have no rules for file patterns. */
export type FolderFiles = { path: string; item: Item; readers: Target[]; text: string }[];

export function readersOfNested({ targets }: Emission, name: string): Target[] {
  return targets.filter(({ capabilities }) => capabilities.kinds.instructions?.nested?.includes(name));
}

/** The name of the instruction files in subfolders, for a tool that needs them, has its own name for them and can import. */
export function ownNestedFile({ rules, capabilities }: Target): string | undefined {
  const { nested = [], imports } = capabilities.kinds.instructions ?? {};
  return !rules?.modes.glob && imports && !nested.includes(COMMON_INSTRUCTIONS_FILE) ? nested[0] : undefined;
}

export function writeFolderFiles(emission: Emission, parts: FolderFiles): void {
  for (const [path, own] of groupBy(parts, (part) => part.path)) {
    const [readers, items] = [unique(own.flatMap((part) => part.readers)), unique(own.map(({ item }) => item))];
    const first = items[0]?.origin.file.path ?? "";
    const marker = markerFor(emission, readers, items.length > 1 ? posix.dirname(first) : first);
    addFile(
      emission,
      path,
      marker + unique(own.map(({ item, text }) => rebased(item, text, posix.dirname(path)))).join("\n"),
      readers,
      items,
    );
  }
}
