/** Carries changed fields of a generated item to the keys of its spec. */
import { liftedField } from "../../ir/fields.ts";
import type { AnySpec } from "../../ir/source.ts";
import { canonical } from "../../plan/slot.ts";
import { permissionOf } from "../../read/guards/items.ts";
import type { NativeItem } from "../../read/item.ts";
import { checkedValue } from "../../read/item.ts";
import { canonicalGlobs } from "../../read/rule.ts";
import type { KeyPath, Value } from "../../syntax/data.ts";
import { isFields, unique, valueAt } from "../../syntax/data.ts";
import type { Setting } from "../spec-file.ts";

/** A tool may have only a part of a list, or another spelling of it, so the change is carried and not the list. */
function changedList(field: string, stated: Value[], was: Value[], now: Value[]): Value[] {
  const formsOf = (item: Value): Value[] => (field === "globs" ? canonicalGlobs([String(item)]) : [item]);
  const [before, after] = [was.flatMap(formsOf), now.flatMap(formsOf)];
  const kept = stated.filter((item) => formsOf(item).every((form) => after.includes(form) || !before.includes(form)));
  const covered = kept.flatMap(formsOf);
  const wasStated = stated.flatMap(formsOf);
  const isNew = (form: Value): boolean =>
    !covered.includes(form) && (wasStated.includes(form) || !before.includes(form));
  return [...kept, ...now.filter((item) => formsOf(item).some(isNew))];
}

/** Only the keys that differ are set, so that the others keep their comments. */
function changedKeys(at: KeyPath, was: Value | undefined, now: Value | undefined): Setting[] {
  if (canonical(was) === canonical(now)) return [];
  if (!isFields(was) || !isFields(now)) return [[at, now]];
  return unique([...Object.keys(was), ...Object.keys(now)]).flatMap((key) =>
    changedKeys([...at, key], was[key], now[key]),
  );
}

function fieldEdit({ kind, origin: { data } }: AnySpec, field: string, was: NativeItem, now: NativeItem): Setting[] {
  const { id } = now.target;
  const [block, value] = [`x-${id}`, now.fields[field]];
  const native = (!liftedField(kind, field) && (now.spelled[field] ?? was.spelled[field])) || { [field]: value };
  const [ownKey = field] = Object.keys(native);
  if (valueAt(data, [block, ownKey]) !== undefined)
    return [[[block, ownKey], value === undefined ? null : native[ownKey]]];
  const key = field === "globs" && data.paths ? "paths" : field === "tools" && data.can ? "can" : field;
  const stated = data[key];
  if (field === "model" || field === "effort") {
    if (isFields(stated)) return [[[key, id], value]];
    return [
      [
        [key],
        stated !== undefined && stated === was.fields[field]
          ? value
          : { ...(stated ? { default: stated } : {}), [id]: value },
      ],
    ];
  }
  if (field === "command" && Array.isArray(stated))
    return [[[key], stated.map((item) => (item === was.fields.command ? (value ?? item) : item))]];
  const lists = [stated, was.fields[field], value].map((list) => checkedValue(kind, field, list));
  const [statedList, wasList = [], nowList] = lists;
  if (field !== "args" && Array.isArray(statedList) && Array.isArray(wasList) && Array.isArray(nowList)) {
    const list = changedList(field, statedList, wasList, nowList);
    return [[[key], typeof stated === "string" ? list.join(", ") : list]];
  }
  return changedKeys([key], stated === undefined ? undefined : was.fields[field], value);
}

export function fieldEdits(spec: AnySpec, was: NativeItem, now: NativeItem): Setting[] {
  const [list, mode] = permissionOf(now) ?? [];
  if (list !== undefined) return list === "default-mode" ? [[["permissions", list], mode]] : [];
  const fields = unique([...Object.keys(was.fields), ...Object.keys(now.fields)]);
  return [
    ...fields
      .filter((field) => canonical(was.fields[field]) !== canonical(now.fields[field]))
      .flatMap((field) => fieldEdit(spec, field, was, now)),
    ...changedKeys([`x-${now.target.id}`], was.own, now.own),
  ];
}
