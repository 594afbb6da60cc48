/** Turns settings into entries of the JSON and TOML files that agf shares with the user. */
import type { EntryOutput, Selector } from "../../ir/output.ts";
import type { Item } from "../../ir/source.ts";
import { type Fields, isFields, type Value } from "../../syntax/data.ts";
import { contributor, type Emission } from "../emission.ts";
import type { SharedFile, Target } from "../target.ts";

type Entry = Pick<EntryOutput, "at" | "mode" | "value">;

/** A hook group is shared with the user's own handlers, so its handlers are the entries, and not the group. */
function itemEntries(at: string[], item: Value): Entry[] {
  if (!isFields(item) || !Array.isArray(item.hooks)) return [{ at, mode: "item", value: item }];
  const group: Selector = { where: { matcher: typeof item.matcher === "string" ? item.matcher : null } };
  return item.hooks.map((value) => ({ at: [...at, group, "hooks"], mode: "item", value }));
}

/** Splits settings into the smallest entries, so that the user's keys can be placed between agf's. */
export function entriesOf(fields: Fields, sets: readonly string[], parent: string[] = []): Entry[] {
  return Object.entries(fields).flatMap(([key, value]): Entry[] => {
    const at = [...parent, key];
    if (value === null || value === undefined) return [];
    if (Array.isArray(value) && sets.includes(at[0] ?? "")) return value.flatMap((item) => itemEntries(at, item));
    return isFields(value) && Object.keys(value).length > 0 ? entriesOf(value, sets, at) : [{ at, mode: "key", value }];
  });
}

/** Entries that are written only where the file has no value of the user's. */
export function defaultsOf(fields: Fields = {}, sets: readonly string[] = []): Entry[] {
  return entriesOf(fields, sets).map((entry) => ({ ...entry, mode: "default" }));
}

export function addEntries(
  { outputs }: Emission,
  { id }: Target,
  { file, format }: SharedFile,
  items: readonly Item[],
  entries: readonly Entry[],
): void {
  const from = items.map(contributor);
  for (const entry of entries) outputs.push({ type: "entry", path: file, format, ...entry, targets: [id], from });
}

/** Adds to the target's settings file, if it has one. */
export function addSettings(emission: Emission, target: Target, item: Item, fields: Fields, cut = entriesOf): void {
  const { settings } = target;
  if (settings) addEntries(emission, target, settings, [item], cut(fields, settings.sets ?? []));
}

/** The mappings that hold one value at a path of keys. */
export function fieldsAt(keys: readonly (string | number)[], value: Value | undefined): Fields {
  return keys.reduceRight<Value | undefined>((inner, key) => ({ [key]: inner }), value) as Fields;
}
