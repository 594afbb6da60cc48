/** The pieces of always-on text, and how a list of them becomes a file's body. */

import { posix } from "node:path";
import type { Item, Segment } from "../../ir/source.ts";
import { groupBy, unique } from "../../syntax/data.ts";
import { escapePath } from "../../syntax/quoting.ts";
import type { Emission } from "../emission.ts";
import { INDEX_HEADING, INDEX_INTRO, ruleCommentFor } from "../marker.ts";
import type { Target } from "../target.ts";
import { expand, joinRuns, needsQuotedWords, reaches } from "../text.ts";
import type { View } from "../view.ts";

export interface Block {
  item: Item;
  /** A run of the item's body, or a line that points to a rule's file. */
  segment: Segment;
  role: "text" | "index";
  /** The targets that must get it, and those that may. They differ only for an index line. */
  needs: Target[];
  allowed: Target[];
  /** For a rule's text: the views that its own file would be written from. */
  views?: View<"rule">[];
  /** Whether it must stand in the instruction file itself. */
  pinned?: true;
}

export function textBlocks(item: Item, targets: Target[], views?: View<"rule">[]): Block[] {
  return item.body.flatMap((segment): Block[] => {
    const needs = targets.filter(({ id }) => reaches(segment, id));
    return needs.length > 0 ? [{ item, segment, role: "text", needs, allowed: needs, views }] : [];
  });
}

export function isBlank({ segment }: Block): boolean {
  return segment.text.trim() === "";
}

/** A rule's text inside a larger file, under a heading so that it does not pass for a part of the section above. */
export function ruleSection(emission: Emission, item: Item, text: string, readers: readonly Target[]): string {
  const comment = ruleCommentFor(emission, readers, item.origin.file.path);
  return `${comment}${/^#{1,6} /.test(text) ? "" : `## ${item.name.replace(/(?<!\S)@/g, "")}\n\n`}${text}`;
}

/** One item's runs, for the readers of a file in `folder`. */
export function itemText(
  emission: Emission,
  item: Item,
  blocks: readonly Block[],
  readers: readonly Target[],
  folder: string,
): string {
  const quoted = needsQuotedWords(readers);
  const runs = blocks.map(({ segment: { text, quoted: inBackticks, reference, imported = "" } }) =>
    reference ? `@${escapePath(posix.relative(folder, imported))}\n` : (quoted && inBackticks) || text,
  );
  return expand(emission, item, joinRuns(runs), readers);
}

/** The instructions, then each always-on rule, then the index. */
export function printBlocks(
  emission: Emission,
  blocks: readonly Block[],
  readers: readonly Target[],
  folder: string,
): string {
  const texts = groupBy(
    blocks.filter(({ role }) => role === "text"),
    ({ item }) => item,
  );
  const sections = [...texts].map(([item, own]) => {
    const text = itemText(emission, item, own, readers, folder);
    return item.kind === "rule" && text !== "" ? ruleSection(emission, item, text, readers) : text;
  });
  const index = unique(blocks.filter(({ role }) => role === "index").map(({ segment }) => segment.text));
  if (index.length > 0) sections.push(`${INDEX_HEADING}\n\n${INDEX_INTRO}\n\n${index.join("")}`);
  return sections.filter((section) => section !== "").join("\n");
}
