/** Finds the copies of each native item, names the item, and records which tool has which copy. */
import type { Target } from "../../emit/target.ts";
import { type ItemKind, nounOf } from "../../ir/kinds.ts";
import { type Fields, groupBy, unique } from "../../syntax/data.ts";
import { foldName } from "../../syntax/file-names.ts";
import { listWords } from "../../syntax/words.ts";
import type { NativeItem } from "../item.ts";
import { MANUAL } from "../items.ts";
import { Lines } from "../lines.ts";
import { calledName, identityOf, type Loads, versionsOf } from "../loads.ts";
import { reachOf } from "../rule.ts";
import { freeCommandName, hasDescriptionOf, keyOf, type MergeConflict, type Note } from "./merged.ts";

/** The copies of one item. */
export interface Group {
  kind: ItemKind;
  name: string;
  scope: string;
  /** Every copy, including those that no tool uses. */
  copies: NativeItem[];
  /** The copies that each tool loads. A tool can have several only of instructions or a rule; its own comes first. */
  has: Map<Target, NativeItem[]>;
  /** The tools that have something else under this name, and must not get it. */
  except: Target[];
}

function joinInto(into: Group, other: Group): void {
  into.copies.push(...other.copies);
  for (const [tool, items] of other.has) {
    if (!into.has.has(tool) || items.some(({ target }) => target === tool)) into.has.set(tool, items);
  }
}

function ownersOf({ has }: Group): Target[] {
  return [...has].flatMap(([tool, items]) => (items.some(({ target }) => target === tool) ? tool : []));
}

interface Naming {
  name: string;
  /** The copies of one item have the same key. */
  key: string;
  /** Another item whose name differs only in letter case. People call it by name, so it cannot be renamed. */
  caseConflict?: NativeItem;
}

function plainNaming(item: NativeItem): Naming {
  const name = calledName(item);
  return { name, key: keyOf({ ...item, name }) };
}

function depthOf({ file }: NativeItem): number {
  return file.name.split("/").length;
}

/** Whether items with one name are different items: two files in one place, or rules in different subfolders. */
function areDistinctItems(sameName: readonly NativeItem[]): boolean {
  const hasTwoFiles = (items: readonly NativeItem[]): boolean => unique(items.map(({ file }) => file.name)).length > 1;
  const rulesInFolders = sameName.filter((item) => item.kind === "rule" && depthOf(item) > 1);
  return hasTwoFiles(rulesInFolders) || [...groupBy(sameName, ({ file }) => file.at).values()].some(hasTwoFiles);
}

/** The name for one of several items that share a name. The first keeps the name by which its tool calls it. */
function wantedName(item: NativeItem, [first, ...others]: readonly NativeItem[]): string {
  const hasSameIdentity = (other: NativeItem): boolean =>
    identityOf(item.target, other) === identityOf(item.target, item);
  const keepsName = item.kind === "command" || (item === first && item.kind !== "rule" && others.some(hasSameIdentity));
  return keepsName ? calledName(item) : item.file.name.replaceAll("/", "-");
}

/** Returns a function that gives each item the name of its spec. Two files in one place are always two items. */
function nameItems(items: readonly NativeItem[]): (item: NativeItem) => Naming {
  const byKey = groupBy(items, (item) => plainNaming(item).key);
  const ambiguous = new Map([...byKey].filter(([, sameName]) => areDistinctItems(sameName)));
  const used = new Set([...byKey.keys()].filter((key) => !ambiguous.has(key)));
  const given = new Map<string, Naming>();
  for (const [plainKey, sameName] of ambiguous) {
    const files = [...groupBy(sameName, ({ file }) => file.name).values()]
      .map(([item]) => item as NativeItem)
      .sort((a, b) => depthOf(a) - depthOf(b));
    for (const item of files) {
      const wanted = wantedName(item, files);
      // A tool with subfolders of commands tells `git:commit` from `git-commit`.
      const keyFor = (name: string): string => keyOf({ ...item, name }) + (name.includes(":") ? "\nnested" : "");
      let name = wanted;
      for (let count = 2; used.has(keyFor(name)); count++) name = `${wanted}-${count}`;
      const differsOnlyInCase = (other: NativeItem): boolean =>
        other !== item && foldName(other.file.name) === foldName(item.file.name);
      const caseConflict = name !== wanted && item.kind !== "rule" ? files.find(differsOnlyInCase) : undefined;
      used.add(keyFor(name));
      given.set(`${plainKey}\n${item.file.name}`, { name, key: keyFor(name), caseConflict });
    }
  }
  return (item) => {
    const plain = plainNaming(item);
    return given.get(`${plain.key}\n${item.file.name}`) ?? plain;
  };
}

/** A tool without subfolders of commands would get `git:commit` as `git-commit`, which is another item's name. */
function excludeFlatTools({ copies: [item], except }: Group, tools: readonly Target[], note: Note): void {
  const flat = tools.filter(({ commands }) => !commands?.nested);
  const names = listWords(flat.map(({ capabilities }) => capabilities.name));
  except.push(...flat);
  if (item && flat.length > 0)
    note(item, `it does not go to ${names}, where another item has its name; rename it to share it`);
}

function separateNestedCommands(groups: readonly Group[], tools: readonly Target[], note: Note): void {
  const commands = groups.filter(({ kind }) => kind === "command");
  for (const same of groupBy(commands, keyOf).values()) {
    for (const group of same) if (same.length > 1 && group.name.includes(":")) excludeFlatTools(group, tools, note);
  }
}

/** A command and a manual-only skill of one name are one item. With any other skill, each tool keeps the one it had. */
function resolveCommandsWithSkillNames(groups: Group[], tools: readonly Target[], note: Note): Group[] {
  const skills = new Map(groups.flatMap((group) => (group.kind === "skill" ? [[keyOf(group), group] as const] : [])));
  const joined = new Set<Group>();
  for (const command of groups.filter(({ kind }) => kind === "command")) {
    const skill = skills.get(keyOf({ ...command, kind: "skill" }));
    const [asCommand] = command.copies;
    if (!skill || !asCommand) continue;
    if (command.name.includes(":") && ownersOf(command).some((tool) => ownersOf(skill).includes(tool))) {
      excludeFlatTools(command, tools, note);
      continue;
    }
    const isManual = skill.copies.some(({ fields }) => fields[MANUAL] === true);
    if (skill.copies.every(({ fields, assets }) => fields[MANUAL] === true && assets.length === 0)) {
      joinInto(command, skill);
      joined.add(skill);
      continue;
    }
    for (const tool of tools) {
      const keepsBoth = !isManual && identityOf(tool, asCommand)?.startsWith("command") && skill.has.has(tool);
      const hasCommand = command.has.has(tool);
      if (!hasCommand) command.except.push(tool);
      else if (!keepsBoth) skill.except.push(tool);
    }
  }
  return groups.filter((group) => !joined.has(group));
}

/** The commands that their own tool does not offer, each with the skill that has its name there. */
function hiddenCommands(loads: Loads): Map<NativeItem, NativeItem> {
  const hidden = new Map<NativeItem, NativeItem>();
  for (const [tool, own] of loads) {
    const commands = own.filter(({ item, why }) => item.kind === "command" && why === "own");
    const used = groupBy(commands.length > 0 ? versionsOf(tool, own) : [], ({ item }) => identityOf(tool, item));
    for (const { item } of commands) {
      const skill = used.get(identityOf(tool, item))?.[0]?.item;
      if (skill?.kind === "skill") hidden.set(item, skill);
    }
  }
  return hidden;
}

/** Renames each hidden command, unless the skill or another tool's command has all of its text. */
function renameHiddenCommands(groups: Group[], loads: Loads, note: Note): Group[] {
  const hidden = hiddenCommands(loads);
  const groupOf = new Map(groups.flatMap((group) => group.copies.map((item) => [item, group] as const)));
  const renamed = new Map<Group, Group>();
  for (const [item, skill] of hidden) {
    const oldGroup = groupOf.get(item);
    const isIn = (other: NativeItem): boolean =>
      new Lines([other.document.body]).missing(item.document.body).length === 0 && hasDescriptionOf(item, [other]);
    const held = [...(oldGroup?.has.values() ?? [])].flat();
    if (!oldGroup || held.some(isIn)) continue;
    oldGroup.copies = oldGroup.copies.filter((copy) => copy !== item);
    if (isIn(skill) && groupOf.has(skill)) {
      groupOf.get(skill)?.copies.push(item);
      continue;
    }
    const group: Group = renamed.get(oldGroup) ?? {
      ...oldGroup,
      name: freeCommandName(oldGroup.name, groups),
      copies: [],
      has: new Map(),
      except: [],
    };
    group.copies.push(item);
    group.has.set(item.target, [item]);
    renamed.set(oldGroup, group);
    note(item, `a skill has the same name, so the command is now \`${group.name}\``);
  }
  return [...groups.filter(({ copies }) => copies.length > 0), ...renamed.values()];
}

export interface GroupingInput {
  /** What each tool loads, for every tool that is read or is a target. */
  loads: Loads;
  /** The items to merge. */
  items: readonly NativeItem[];
  /** Whether an item that is not in `items` stays in its native file. */
  stays(item: NativeItem): boolean;
  /** Called for a copy that the source cannot hold beside the others. */
  onConflict(item: NativeItem, conflict: MergeConflict): void;
  /** No file is removed, so a command that a skill hides needs no new name to keep its text. */
  keepsFiles?: boolean;
}

/** A tool may load only one of two items with the same name. Once the other is renamed, the tool gets both. */
function assignRenamedItems(groups: Iterable<Group>, note: Note): void {
  for (const { kind, name, copies, has } of groups) {
    const [item] = copies;
    if (!item || kind === "rule" || has.size > 0 || name === calledName(item)) continue;
    for (const copy of copies) if (!has.has(copy.target)) has.set(copy.target, [copy]);
    note(item, `another ${nounOf(kind)} has the same name, so this one is now \`${name}\``);
  }
}

/** Joins rules that have the same text under a different name in each tool. */
function joinRenamedRules(groups: Group[]): Group[] {
  const textOf = ({ kind, scope, copies: [first] }: Group): string | undefined =>
    kind === "rule" && first?.document.body.trim() ? `${scope}\n${first.document.body.trim()}` : undefined;
  const joined = new Set<Group>();
  for (const [text, [first, ...rest]] of groupBy(groups, textOf)) {
    for (const other of text === undefined ? [] : rest) {
      if (!first || ownersOf(other).some((tool) => ownersOf(first).includes(tool))) continue;
      joinInto(first, other);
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
  const reachKey = (fields: Fields): string => JSON.stringify(reachOf(fields));
  const instructions = groups.filter(({ kind }) => kind === "instructions");
  const byReach = new Map(
    instructions.map((group) => [
      reachKey({ scope: group.scope || undefined }),
      { group, known: new Set(linesOf(group)) },
    ]),
  );
  return groups.filter((rule) => {
    const reaches = rule.kind === "rule" ? unique(rule.copies.map(({ fields }) => reachKey(fields))) : [];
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

export function groupItems({ loads, items, stays, onConflict, keepsFiles }: GroupingInput, note: Note): Group[] {
  // A file that stays gets a name too, or it would be mistaken for a version of another item with its name.
  const staying = [...loads.values()].flatMap((own) => own.flatMap(({ item }) => (stays(item) ? item : [])));
  const namingOf = nameItems([...items, ...staying]);
  const groupKey = (item: NativeItem): string => namingOf(item).key;
  const groups = new Map<string, Group>();
  for (const item of items) {
    const { caseConflict } = namingOf(item);
    if (caseConflict) onConflict(item, { code: "same-name-but-for-case", other: caseConflict.file.path });
  }
  const usable = items.filter((item) => !namingOf(item).caseConflict);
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
      if (!group) continue;
      // A tool whose files are not read uses the copy that was read for another owner of the same file.
      const copy = group.copies.includes(item) ? item : group.copies.find(({ file }) => file.path === item.file.path);
      const held = group.has.get(tool) ?? [];
      if (copy && skipped?.reason !== "disabled") {
        const addsUp = item.kind === "instructions" || (item.kind === "rule" && !skipped);
        if (addsUp || held.length === 0) group.has.set(tool, unique([...held, copy]));
      } else if (why === "own" && item.kind !== "instructions" && held.length === 0 && (copy || stays(item))) {
        group.except.push(tool);
      }
    }
  }
  assignRenamedItems(groups.values(), note);
  separateNestedCommands([...groups.values()], [...loads.keys()], note);
  const joined = joinCopiedInstructions(joinRenamedRules([...groups.values()]));
  const named = keepsFiles ? joined : renameHiddenCommands(joined, loads, note);
  return resolveCommandsWithSkillNames(named, [...loads.keys()], note);
}
