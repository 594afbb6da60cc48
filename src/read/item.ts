/** An item of a native file, and the helpers that all readers use to make one. */
import type { Target } from "../emit/target.ts";
import type { FieldType } from "../ir/field-types.ts";
import { SPEC_FIELDS } from "../ir/fields.ts";
import type { ItemKind, SpecKind } from "../ir/kinds.ts";
import type { Asset, Draft } from "../ir/source.ts";
import { type Fields, type KeyPath, lookUp, type Value, withoutUndefined } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { withDecimals } from "../syntax/exact.ts";
import type { NativeFile } from "./classify.ts";

/** The keys of a native item, split into the source's fields and the tool's own keys. */
export interface Reading {
  /** In the source's vocabulary. */
  fields: Fields;
  /** What only this tool has, as it would be written under `x-<target>`. */
  own: Fields;
  /** For a field that the tool spells in its own way: the keys and values that it came from. */
  spelled: Record<string, Fields>;
}

/** One item of a native file. `document.data` is its `fields`, with `own` under `x-<target>`. */
export interface NativeItem extends Draft, Reading {
  file: NativeFile;
  target: Target;
  /** The file as it was parsed, in the tool's own terms. */
  original: Document;
  /** Its key paths, if its file holds other things too. */
  entries: KeyPath[];
  /** The program whose marker it has. */
  generator?: string;
  /** Its own entry switches it off. */
  disabled?: boolean;
}

export interface ItemParts extends Partial<Reading> {
  kind?: ItemKind;
  name: string;
  body?: string;
  assets?: Asset[];
  entries?: KeyPath[];
  generator?: string;
  disabled?: boolean;
}

export function nativeItem(file: NativeFile, target: Target, original: Document, parts: ItemParts): NativeItem {
  const { kind = file.kind, name, body = "", assets = [], entries = [], spelled = {}, generator, disabled } = parts;
  const fields = withoutUndefined(parts.fields ?? {});
  const own = withDecimals(original, withoutUndefined(parts.own ?? {}), entries[0] ?? []);
  const data = Object.keys(own).length > 0 ? { ...fields, [`x-${target.id}`]: own } : fields;
  const locate: Document["locate"] = ([key, ...below], part) => {
    const native =
      key === `x-${target.id}` ? [] : [Object.keys(lookUp(spelled, String(key)) ?? {})[0] ?? key ?? []].flat();
    return original.locate([...(entries[0] ?? []), ...native, ...below], part);
  };
  const bodyStart = original.bodyStart + (original.body.endsWith(body) ? original.body.length - body.length : 0);
  // Each key is named, since spreading objects of so many shapes is several times slower.
  const document = { file: original.file, repairs: original.repairs, data, body, bodyStart, locate };
  // A rule that was inlined in a folder's file says its scope in its fields.
  const scope = (kind === file.kind && file.scope) || undefined;
  const layer = target.id;
  return {
    kind,
    name,
    layer,
    document,
    scope,
    assets,
    fields,
    own,
    spelled,
    entries,
    file,
    target,
    original,
    generator,
    disabled,
  };
}

/** A value as the loader would take it: `Read, Grep` is a list. Nothing if the field cannot have it. */
export function checkedValue(kind: ItemKind, field: string, value: Value | undefined): Value | undefined {
  if (kind === "instructions" || value === undefined) return undefined;
  const type = lookUp<FieldType>(SPEC_FIELDS[kind], field);
  return type ? (type.schema.safeParse(value).data as Value | undefined) : value;
}

/** Maps native keys to fields. A key with no field, or with a value that is invalid for its field, goes into `own`. */
export function readKeys(kind: SpecKind, target: Target, native: Fields): Reading {
  const keys = Object.entries(target.capabilities.kinds[kind]?.keys ?? {});
  const reading: Reading = { fields: {}, own: {}, spelled: {} };
  for (const [key, value] of Object.entries(native)) {
    if (value === undefined || value === null || key === "__proto__") continue;
    const field = keys.find(([, spelling]) => spelling === key)?.[0] ?? (key === "description" ? key : undefined);
    if (field === undefined || checkedValue(kind, field, value) === undefined) {
      reading.own[key] = value;
    } else if (value !== "") {
      reading.fields[field] = value;
      reading.spelled[field] = { [key]: value };
    }
  }
  return reading;
}

/** Whether `data` has each of these values. A flag that is absent is false. */
export function holds(data: Fields, wanted: Fields): boolean {
  return Object.entries(wanted).every(([key, value]) => JSON.stringify(data[key] ?? false) === JSON.stringify(value));
}

export function without(data: Fields, keys: readonly string[]): Fields {
  return Object.fromEntries(Object.entries(data).filter(([key]) => !keys.includes(key)));
}
