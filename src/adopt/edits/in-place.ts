/**
 * Translates a change of a field into the keys of the tool whose file is the source. The item is emitted for that tool with
 * and without the change, and the difference between the two is what its file gets.
 */
import type { Build } from "../../driver/mode.ts";
import { emit } from "../../emit/index.ts";
import { collect } from "../../ir/diagnostic.ts";
import type { Output } from "../../ir/output.ts";
import { type AnySpec, byKind } from "../../ir/source.ts";
import { checkedValue, type NativeItem } from "../../read/item.ts";
import { readItems } from "../../read/items.ts";
import { comparableValue } from "../../read/merge/fields.ts";
import { parseNativeText } from "../../read/parse.ts";
import { asList, canonical, type Fields, isFields, type KeyPath, type Value, valueAt } from "../../syntax/data.ts";
import { changedKeys, type KeyChange } from "../spec-file.ts";
import { withNativeValues } from "./native-file.ts";

function withValue(data: Value | undefined, [key, ...rest]: KeyPath, value: Value | undefined): Value | undefined {
  if (key === undefined) return value;
  const { [key]: old, ...others } = isFields(data) ? data : ({} as Fields);
  const inner = withValue(old, rest, value);
  return inner === undefined ? others : { ...others, [key]: inner };
}

function withChange(spec: AnySpec, [[key, ...rest], value]: KeyChange): AnySpec {
  const field = String(key);
  if (field.startsWith("x-"))
    return { ...spec, native: withValue(spec.native, [field.slice(2), ...rest], value) } as AnySpec;
  const changed = checkedValue(spec.kind, field, withValue((spec.fields as Fields)[field], rest, value));
  return { ...spec, fields: withValue(spec.fields as Fields, [field], changed) } as AnySpec;
}

/** What the item's own tool would get, if the item were an ordinary spec. */
function emitFor({ source }: Build, spec: AnySpec, { target }: NativeItem): Output[] {
  const plain = { ...spec, inPlace: undefined, only: undefined, except: [], assets: [] };
  const alone = {
    ...source,
    config: {},
    existing: undefined,
    targets: [target.id],
    instructions: [],
    overlays: [],
    specs: byKind([plain]),
  };
  const { outputs } = emit(alone, [target], { markers: false });
  return outputs.filter(({ from }) => from.some(({ kind }) => kind === spec.kind));
}

/** The values of the item in these outputs: those of its file, or of its one entry. */
function valuesIn(outputs: readonly Output[], { file, entries }: NativeItem): Value | undefined {
  if (entries.length > 0)
    return outputs.flatMap((output) => (output.type === "entry" && output.mode !== "default" ? [output.value] : []))[0];
  const page = outputs.find(({ type, path }) => type === "file" && `/${path}`.includes(`/${file.at}/`));
  return page?.type === "file"
    ? parseNativeText(file, { path: page.path, text: String(page.content) }).data
    : undefined;
}

/** Permission rules are items of lists, which also hold rules that this spec does not have. */
function changedLists(was: readonly Output[], now: readonly Output[], { file, original }: NativeItem): KeyChange[] {
  const itemsOf = (outputs: readonly Output[]) =>
    outputs.flatMap((output) =>
      output.type === "entry" && output.mode === "item" && output.path === file.at ? output : [],
    );
  const [before, after] = [itemsOf(was), itemsOf(now)];
  const lists = new Map([...before, ...after].map(({ at }) => [String(at), at as KeyPath]));
  return [...lists].flatMap(([name, at]): KeyChange[] => {
    const [old = [], wanted = []] = [before, after].map((all) =>
      all.flatMap((one) => (String(one.at) === name ? [one.value] : [])),
    );
    const stated = asList(valueAt(original.data, at));
    const added = wanted.filter((rule) => !old.includes(rule) && !stated.includes(rule));
    // A rule that replaces another takes its position.
    const kept = stated.flatMap((rule) => (old.includes(rule) && !wanted.includes(rule) ? added.splice(0, 1) : [rule]));
    const list = [...kept, ...added].filter((rule) => rule !== null);
    return canonical(list) === canonical(stated) ? [] : [[at, list]];
  });
}

/** Whether the item's tool reads the changed file as the changed spec says. */
function readsBack(
  { places }: Build,
  item: NativeItem,
  changes: readonly KeyChange[],
  wanted: AnySpec,
  field: string,
): boolean {
  const { file, target, original, entries } = item;
  const text = withNativeValues(file, original.file, changes);
  const items = places
    ? readItems(places.project.tree, file, target, parseNativeText(file, { ...original.file, text }))
    : [];
  const now = items.find((other) => other.kind === item.kind && String(other.entries) === String(entries));
  const meaningOf = (fields: object) => comparableValue(wanted.kind, field, (fields as Fields)[field]);
  return now !== undefined && meaningOf(now.fields) === meaningOf(wanted.fields);
}

/** The hand-written item that a spec was read from, if it is in place. */
export function itemBehind({ places }: Build, { origin }: Pick<AnySpec, "origin">): NativeItem | undefined {
  return places?.items.find(({ document }) => document.locate === origin.locate);
}

/** The changes to an item's file that make its spec `changed`. Empty if the file cannot say that. */
function differenceOf(build: Build, item: NativeItem, spec: AnySpec, changed: AnySpec): KeyChange[] {
  const [was, now] = [emitFor(build, spec, item), emitFor(build, changed, item)];
  if (spec.kind === "settings") return changedLists(was, now, item);
  const [before, after] = [valuesIn(was, item), valuesIn(now, item)];
  return isFields(before) && isFields(after) ? changedKeys(item.entries[0] ?? [], before, after) : [];
}

/** A change of a spec's key, as changes to the keys of its own file. Empty if the file cannot say that. */
export function inNativeTerms(build: Build, item: NativeItem, spec: AnySpec, change: KeyChange): KeyChange[] {
  const changed = withChange(spec, change);
  const changes = differenceOf(build, item, spec, changed);
  const field = String(change[0][0]);
  const isSound = spec.kind === "settings" || collect([], () => readsBack(build, item, changes, changed, field));
  return isSound ? changes : [];
}

/** A new text for an item whose file holds the text as the value of a key, as a TOML command does. */
export function bodyInNativeTerms(build: Build, item: NativeItem, spec: AnySpec, text: string): KeyChange[] {
  return differenceOf(build, item, spec, { ...spec, body: [{ text, offset: 0 }] });
}
