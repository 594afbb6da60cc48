/** Finds the copies of each item, and which tool has which. */
import { nounOf } from "../../ir/kinds.ts";
import { type Fields, groupBy, unique } from "../../syntax/data.ts";
import type { NativeItem } from "../item.ts";
import { calledName, type Loads, versionsOf } from "../loads.ts";
import { reachOf } from "../rule.ts";
import { absorb, type Group, ownersOf } from "./group.ts";
import type { Note } from "./merged.ts";
import { nameItems } from "./names.ts";
import { partNestedCommands, rescueCommands, settleCommands } from "./namesakes.ts";

export interface Holdings {
  /** What each tool loads, for all the tools that the source is to speak of. */
  loads: Loads;
  /** The items to merge. */
  items: readonly NativeItem[];
  /** Whether an item that is not among them stays in its tool's own file. */
  stays(item: NativeItem): boolean;
  /** A copy that the source cannot hold beside the others. */
  refuse(item: NativeItem, reason: string): void;
}

/** Of two items of one name a tool may load only one. The other has a name of its own now, so that tool gets it too. */
function holdRenamed(groups: Iterable<Group>, note: Note): void {
  for (const { kind, name, copies, has } of groups) {
    const [item] = copies;
    if (!item || kind === "rule" || has.size > 0 || name === calledName(item)) continue;
    for (const copy of copies) if (!has.has(copy.target)) has.set(copy.target, [copy]);
    note(item, `another ${nounOf(kind)} has the same name, so this one is now \`${name}\``);
  }
}

/** One rule may have another name in each tool. */
function joinRenamedRules(groups: Group[]): Group[] {
  const textOf = ({ kind, scope, copies: [first] }: Group): string | undefined =>
    kind === "rule" && first?.document.body.trim() ? `${scope}\n${first.document.body.trim()}` : undefined;
  const joined = new Set<Group>();
  for (const [text, [first, ...rest]] of groupBy(groups, textOf)) {
    for (const other of text === undefined ? [] : rest) {
      if (!first || ownersOf(other).some((tool) => ownersOf(first).includes(tool))) continue;
      absorb(first, other);
      joined.add(other);
    }
  }
  return groups.filter((group) => !joined.has(group));
}

/**
 * A tool may have the instructions of the project, or of a folder, as a rule that loads just when they do. Given to
 * all tools, such a rule would bring the text twice.
 */
function joinCopiedInstructions(groups: Group[]): Group[] {
  const linesOf = ({ copies }: Group): string[] =>
    unique(copies.flatMap(({ document }) => document.body.match(/\S.*/g) ?? []));
  const gistOf = (fields: Fields): string => JSON.stringify(reachOf(fields));
  const instructions = groups.filter(({ kind }) => kind === "instructions");
  const byReach = new Map(
    instructions.map((group) => [
      gistOf({ scope: group.scope || undefined }),
      { group, known: new Set(linesOf(group)) },
    ]),
  );
  return groups.filter((rule) => {
    const reaches = rule.kind === "rule" ? unique(rule.copies.map(({ fields }) => gistOf(fields))) : [];
    const { group, known } = byReach.get(reaches.join()) ?? {};
    const lines = group ? linesOf(rule) : [];
    const isCopy = lines.length > 0 && lines.filter((line) => known?.has(line)).length >= lines.length * 0.8;
    // agf keeps one tool's share of the instructions in a rule of this name.
    if (!group || !(isCopy || rule.name === `${rule.copies[0]?.target.id}-only`)) return true;
    group.copies.push(...rule.copies);
    for (const [tool, items] of rule.has) group.has.set(tool, [...(group.has.get(tool) ?? []), ...items]);
    return false;
  });
}

export function groupItems({ loads, items, stays, refuse }: Holdings, note: Note): Group[] {
  // A file that stays is named too, or it would be taken for another tool's version of its namesake.
  const staying = [...loads.values()].flatMap((own) => own.flatMap(({ item }) => (stays(item) ? item : [])));
  const namingOf = nameItems([...items, ...staying]);
  const groupKey = (item: NativeItem): string => namingOf(item).key;
  const groups = new Map<string, Group>();
  for (const item of items) {
    const { twin } = namingOf(item);
    if (twin) refuse(item, `it and ${twin.file.path} would be one file on macOS and Windows; rename one of them`);
  }
  const usable = items.filter((item) => !namingOf(item).twin);
  for (const [key, copies] of groupBy(usable, groupKey)) {
    // Only a tool with subfolders of commands has the colon in `git:commit`.
    const first = copies.find(({ name }) => name.includes(":")) ?? (copies[0] as NativeItem);
    groups.set(key, {
      kind: first.kind,
      name: namingOf(first).name,
      scope: first.scope ?? "",
      copies,
      has: new Map(),
      except: [],
    });
  }
  for (const [tool, own] of loads) {
    for (const { item, skipped, why } of versionsOf(tool, own)) {
      const group = groups.get(groupKey(item));
      // A tool that is not being read has the copy that a file's other owner was read for.
      const copy = group?.copies.includes(item) ? item : group?.copies.find(({ file }) => file.path === item.file.path);
      if (!group) continue;
      const held = group.has.get(tool) ?? [];
      if (copy && skipped?.reason !== "disabled") {
        const addsUp = item.kind === "instructions" || (item.kind === "rule" && !skipped);
        if (addsUp || held.length === 0) group.has.set(tool, unique([...held, copy]));
      } else if (why === "own" && item.kind !== "instructions" && held.length === 0 && (copy || stays(item))) {
        group.except.push(tool);
      }
    }
  }
  holdRenamed(groups.values(), note);
  partNestedCommands([...groups.values()], [...loads.keys()], note);
  const joined = joinCopiedInstructions(joinRenamedRules([...groups.values()]));
  return settleCommands(rescueCommands(joined, loads, note), [...loads.keys()], note);
}
