/** A tool's hooks, as hook specs. */
import { REGISTRY } from "../../../capabilities/index.ts";
import { ADAPTER_FOLDER, type Host, settingsIn } from "../../emit/guards/adapter.ts";
import { inSeconds } from "../../emit/guards/handlers.ts";
import { matchFor, NEEDS } from "../../emit/guards/hook-form.ts";
import { isValidMatcher, matchesAll } from "../../emit/guards/matcher.ts";
import { withoutPrefixes } from "../../emit/guards/shell.ts";
import type { FieldTable } from "../../ir/field-types.ts";
import { SPEC_FIELDS } from "../../ir/fields.ts";
import { type Fields, isFields, type KeyPath, lookUp, type Value, valueAt } from "../../syntax/data.ts";
import type { Document } from "../../syntax/document.ts";
import { draftOf, type GuardDraft } from "./draft.ts";

interface Handler {
  event: string;
  native: Fields;
  at: KeyPath;
  /** The mapping that holds its matcher: its group, or itself. */
  group: Fields;
  groupAt: KeyPath;
}

function mappingsIn(list: Value | undefined, at: KeyPath): [Fields, KeyPath][] {
  return Array.isArray(list) ? list.flatMap((item, index) => (isFields(item) ? [[item, [...at, index]]] : [])) : [];
}

function handlersIn({ layout }: Host, { data }: Document): Handler[] {
  const keysAt = (at: KeyPath): string[] => {
    const value = valueAt(data, at);
    return isFields(value) ? Object.keys(value) : [];
  };
  const { list } = layout;
  if (list) {
    return mappingsIn(valueAt(data, layout.at), layout.at).flatMap(([entry, at]) => {
      const { [list.eventKey]: event, enabled, ...native } = list.read(entry);
      return enabled === false ? [] : [{ event: String(event), native, at, group: native, groupAt: at }];
    });
  }
  let places: KeyPath[] = [[]];
  for (const step of [...layout.at, "NAME"]) {
    places = places.flatMap((at) => (step === "NAME" ? keysAt(at) : [step]).map((key) => [...at, key]));
  }
  const isOn = (place: KeyPath): boolean => valueAt(data, [...place.slice(0, -1), "enabled"]) !== false;
  return places.filter(isOn).flatMap((place) =>
    mappingsIn(valueAt(data, place), place).flatMap(([group, groupAt]) => {
      const isFlat = (layout.shape === "flat" || layout.flatEvents?.includes(String(place.at(-1)))) && !group.hooks;
      // A group with no list of handlers counts as one handler that says nothing.
      const handlers = Array.isArray(group.hooks)
        ? mappingsIn(group.hooks, [...groupAt, "hooks"])
        : [[isFlat ? group : {}, groupAt] as const];
      return handlers.map(([native, at]) => ({ event: String(place.at(-1)), native, at, group, groupAt }));
    }),
  );
}

/** The script's name, or else the event's. */
function nameOf({ event, command }: Fields): string {
  const script = /([\w-]+)\.(?:sh|bash|py|[cm]?[jt]s|ps1|rb)\b/.exec(String(command))?.[1];
  const words = (script ?? String(event)).replace(/(?<=[a-z])(?=[A-Z])|_/g, "-");
  return words.toLowerCase();
}

/** The source's fields for a handler's keys, and the keys that it has no field for. */
function fieldsOf(
  { layout, facts }: Host,
  { native, group }: Handler,
  taken: string[],
): { fields: Fields; own: Fields } {
  const fieldNames = Object.fromEntries(Object.entries(facts.keys ?? {}).map(([field, key]) => [key, field]));
  const fields: Fields = { description: typeof group.description === "string" ? group.description : undefined };
  const own: Fields = Object.fromEntries(
    layout.groupKeys?.flatMap((key) => (key in group ? [[key, group[key]]] : [])) ?? [],
  );
  for (const [key, value] of Object.entries(native)) {
    if (taken.includes(key)) continue;
    const field = lookUp(fieldNames, key) ?? (key === "timeout" || key === "description" ? key : undefined);
    if (field) fields[field] = value;
    else own[key] = value;
  }
  if (typeof fields.timeout === "number") fields.timeout = inSeconds(facts, fields.timeout);
  return { fields, own };
}

function isValid(data: Fields, type: string): boolean {
  const table: FieldTable = SPEC_FIELDS.hook;
  const fits = ([key, value]: [string, Value | undefined]) =>
    value === undefined || lookUp(table, key)?.schema.safeParse(value).success !== false;
  const isGiven = (field: string) => typeof data[field] === "string" && data[field].trim() !== "";
  const needs = lookUp(NEEDS, type) ?? [];
  return Object.entries(data).every(fits) && needs.every(isGiven) && isValidMatcher(String(data.matcher ?? ""));
}

function specOf(host: Host, handler: Handler, readers: Fields): { data: Fields; generated: boolean } | undefined {
  const { layout, facts, target } = host;
  const { event, native, group } = handler;
  const type = String(native.type ?? "command");
  const takes = lookUp(facts.events, event);
  if (!takes || !(takes.handlers ?? facts.handlers).some((known) => known === type)) return undefined;

  const commandKey = layout.commandKeys.find((key) => native[key] !== undefined);
  const written = commandKey && native[commandKey];
  const command = typeof written === "string" ? withoutPrefixes(written, layout) : written;
  const settings = typeof command === "string" ? settingsIn(command, host) : undefined;
  // The hook that enforces rules comes back from the rules themselves.
  if (settings?.rules) return undefined;
  const generated = settings !== undefined || command !== written;
  const wrapping = settings ? [...Object.keys(layout.adapter?.launch ?? {}), layout.nameKey ?? ""] : [];
  const taken = ["type", "matcher", commandKey ?? "", ...wrapping, ...(generated ? Object.keys(readers) : [])];
  const { fields, own } = fieldsOf(host, handler, taken);
  if (commandKey && commandKey !== layout.commandKeys[0] && facts.keys?.commandWindows)
    fields.commandWindows ??= command;

  const matcher = typeof group.matcher === "string" && matchesAll(group.matcher) ? undefined : group.matcher;
  const when = settings ? { event: takes.claude } : { event, matcher };
  const isPortable = settings !== undefined || layout.adapter?.dialect.relay;
  const data: Fields = {
    ...when,
    target: isPortable ? undefined : target.id,
    type: type === "command" ? undefined : type,
    command,
    ...fields,
    ...settings,
    // The adapter is told the timeout too, but the tool's own key is the one that a person edits.
    ...(settings?.timeout !== undefined && fields.timeout !== undefined && { timeout: fields.timeout }),
    [`x-${target.id}`]: Object.keys(own).length > 0 ? own : undefined,
  };
  if (!isValid(data, type) || !isValid(own, "")) return undefined;
  // `decision` goes only with `on` and `match`.
  const match = data.decision && matchFor(data.matcher);
  if (match) Object.assign(data, { event: undefined, matcher: undefined, on: "before-tool", match });
  return { data, generated };
}

/** The events of the hooks that give no spec, though a person wrote them. */
export function unreadEvents(host: Host, document: Document): string[] {
  return handlersIn(host, document)
    .filter((handler) => !specOf(host, handler, {}) && !JSON.stringify(handler.native).includes(ADAPTER_FOLDER))
    .map(({ event }) => event);
}

export function readHooks(host: Host, document: Document): GuardDraft[] {
  const { layout, facts, target } = host;
  const readers = REGISTRY.flatMap(({ kinds }) =>
    kinds.hook?.alsoRuns?.target === target.id ? kinds.hook.alsoRuns : [],
  );
  const readersKeys: Fields = Object.assign({}, ...readers.map(({ onWindows }) => onWindows));
  return handlersIn(host, document).flatMap((handler) => {
    const spec = specOf(host, handler, readersKeys);
    if (!spec) return [];
    const { native, at, groupAt } = handler;
    const locate: Document["locate"] = ([field, ...rest], part) => {
      if (field === "event") return document.locate(groupAt.slice(0, -1), "key");
      if (field === "matcher") return document.locate([...groupAt, field], part);
      if (field === undefined || field === `x-${target.id}`) return document.locate([...at, ...rest], part);
      const key =
        field === "command" ? layout.commandKeys.find((name) => name in native) : lookUp(facts.keys, `${field}`);
      return document.locate([...at, key ?? field, ...rest], part);
    };
    const given = layout.nameKey ? native[layout.nameKey] : at[layout.at.indexOf("NAME")];
    const name = typeof given === "string" && /^[\w-]+$/.test(given) ? given : nameOf(spec.data);
    const draft = draftOf("hook", name, target.id, { file: document.file, locate }, spec.data);
    return [{ draft, entries: [at], generated: spec.generated }];
  });
}
