/**
 * Decides which tools share their instruction files. Some tools load each other's, and merge them only if they are
 * byte-identical; so such tools form a group with one text, and what only some of them get goes elsewhere.
 */

import { crossRead } from "../cross-reads.ts";
import type { Target } from "../target.ts";
import { type Block, isBlank } from "./blocks.ts";

export interface Group {
  members: Target[];
  /** The blocks in the group's files. Each member gets the rest of what it needs in rule files of its own. */
  shared: Block[];
  /** Whether its one member has left its usual file for one that no other tool reads. */
  retreated: boolean;
}

/** What `reader` does with the instruction file of `owner`; nothing if it does not read it. */
function readingOf(reader: Target, owner: Target): "one" | "both" | "unknown" | undefined {
  const file = owner.instructions?.file;
  if (reader.instructions?.file === file) return "one";
  return crossRead(reader, "instructions", file)?.copies;
}

function connect(targets: readonly Target[]): Target[][] {
  let groups: Target[][] = [];
  for (const target of targets) {
    const isLinked = (group: Target[]): boolean =>
      group.some((other) => readingOf(target, other) ?? readingOf(other, target));
    const joined = [...groups.filter(isLinked).flat(), target];
    groups = [...groups.filter((group) => !isLinked(group)), targets.filter((member) => joined.includes(member))];
  }
  return groups;
}

function hasOwnRules({ rules }: Target): boolean {
  return rules?.modes.always !== undefined;
}

/** Whether all that a tool is to load must stand in the instruction file that it shares with others. */
export function hasOnlySharedFile(target: Target): boolean {
  return !hasOwnRules(target) && !target.instructions?.retreat;
}

/** Whether one file with all the text would be cut by a tool that could have the rules in files of their own. */
function isCrowded(members: readonly Target[], blocks: readonly Block[]): boolean {
  return members.some((member) => {
    const cap = hasOwnRules(member) && member.capabilities.kinds.instructions?.caps?.file;
    if (!cap) return false;
    const text = blocks.map(({ needs, segment }) => (needs.includes(member) ? segment.text : "")).join("");
    return (cap.unit === "bytes" ? Buffer.byteLength(text) : text.length) > cap.limit;
  });
}

function isShared(block: Block, members: readonly Target[], crowded: boolean): boolean {
  const needs = members.filter((member) => block.needs.includes(member));
  const [first] = needs;
  if (!first) return false;
  if (block.pinned) return true;
  // A tool that stands alone gets its always-on rules as the plain rule files that its users know.
  if (members.length === 1) return !block.views || !hasOwnRules(first);
  if (needs.some(hasOnlySharedFile)) return true;
  if (crowded && block.views) return false;
  const harmless = members.every((member) => block.allowed.includes(member));
  return harmless && (needs.length === members.length || !needs.every(hasOwnRules));
}

function mustLeave(target: Target, members: readonly Target[], blocks: readonly Block[]): boolean {
  if (!target.instructions?.retreat || members.length === 1) return false;
  if (members.some((other) => readingOf(other, target) === "both")) return true;
  const crowded = isCrowded(members, blocks);
  return blocks.some(
    (block) =>
      !isBlank(block) &&
      (isShared(block, members, crowded)
        ? !block.allowed.includes(target)
        : block.needs.includes(target) && !hasOwnRules(target)),
  );
}

export function planGroups(targets: readonly Target[], blocks: readonly Block[]): Group[] {
  const group = (members: Target[], retreated: boolean): Group => {
    const crowded = isCrowded(members, blocks);
    return { members, retreated, shared: blocks.filter((block) => isShared(block, members, crowded)) };
  };
  return connect(targets).flatMap((members) => {
    const leaver = members.find((member) => mustLeave(member, members, blocks));
    if (!leaver) return [group(members, false)];
    return [
      group([leaver], true),
      ...planGroups(
        members.filter((member) => member !== leaver),
        blocks,
      ),
    ];
  });
}
