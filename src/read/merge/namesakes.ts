/** Commands and skills of one name, of which most tools offer only one. */
import type { Target } from "../../emit/target.ts";
import { groupBy } from "../../syntax/data.ts";
import { listWords } from "../../syntax/words.ts";
import type { NativeItem } from "../item.ts";
import { Lines } from "../lines.ts";
import { identityOf, type Loads, versionsOf } from "../loads.ts";
import { MANUAL } from "../skill.ts";
import { absorb, freeCommandName, type Group, hasDescriptionOf, keyOf, ownersOf } from "./group.ts";
import type { Note } from "./merged.ts";

/** A tool without subfolders of commands would get `git:commit` as `git-commit`, which is another item's name. */
function spareFlatTools({ copies: [item], except }: Group, tools: readonly Target[], note: Note): void {
  const flat = tools.filter(({ commands }) => !commands?.nested);
  const names = listWords(flat.map(({ capabilities }) => capabilities.name));
  except.push(...flat);
  if (item && flat.length > 0)
    note(item, `it does not go to ${names}, where another item has its name; rename it to share it`);
}

export function partNestedCommands(groups: readonly Group[], tools: readonly Target[], note: Note): void {
  const commands = groups.filter(({ kind }) => kind === "command");
  for (const same of groupBy(commands, keyOf).values()) {
    for (const group of same) if (same.length > 1 && group.name.includes(":")) spareFlatTools(group, tools, note);
  }
}

/** A command and a manual-only skill of one name are one item. With any other skill, each tool keeps the one it had. */
export function settleCommands(groups: Group[], tools: readonly Target[], note: Note): Group[] {
  const skills = new Map(groups.flatMap((group) => (group.kind === "skill" ? [[keyOf(group), group] as const] : [])));
  const joined = new Set<Group>();
  for (const command of groups.filter(({ kind }) => kind === "command")) {
    const skill = skills.get(keyOf({ ...command, kind: "skill" }));
    const [asCommand] = command.copies;
    if (!skill || !asCommand) continue;
    if (command.name.includes(":") && ownersOf(command).some((tool) => ownersOf(skill).includes(tool))) {
      spareFlatTools(command, tools, note);
      continue;
    }
    const isManual = skill.copies.some(({ fields }) => fields[MANUAL] === true);
    if (skill.copies.every(({ fields, assets }) => fields[MANUAL] === true && assets.length === 0)) {
      absorb(command, skill);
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

/** Such a command is a copy if that skill, or another tool's command, has all of its text. Else it needs a new name. */
export function rescueCommands(groups: Group[], loads: Loads, note: Note): Group[] {
  const hidden = hiddenCommands(loads);
  const homes = new Map(groups.flatMap((group) => group.copies.map((item) => [item, group] as const)));
  const renamed = new Map<Group, Group>();
  for (const [item, skill] of hidden) {
    const home = homes.get(item);
    const isIn = (other: NativeItem): boolean =>
      new Lines([other.document.body]).missing(item.document.body).length === 0 && hasDescriptionOf(item, [other]);
    const held = [...(home?.has.values() ?? [])].flat();
    if (!home || held.some(isIn)) continue;
    home.copies = home.copies.filter((copy) => copy !== item);
    if (isIn(skill) && homes.has(skill)) {
      homes.get(skill)?.copies.push(item);
      continue;
    }
    const group: Group = renamed.get(home) ?? {
      ...home,
      name: freeCommandName(home.name, groups),
      copies: [],
      has: new Map(),
      except: [],
    };
    group.copies.push(item);
    group.has.set(item.target, [item]);
    renamed.set(home, group);
    note(item, `a skill has the same name, so the command is now \`${group.name}\``);
  }
  return [...groups.filter(({ copies }) => copies.length > 0), ...renamed.values()];
}
