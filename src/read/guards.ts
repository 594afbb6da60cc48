/** Reads hooks, permission rules and ignore lists from native files. An entry that the source cannot express is skipped. */

import { posix } from "node:path";
import { REGISTRY } from "../../capabilities/index.ts";
import { ADAPTER_FOLDER, type Host, hostOf } from "../emit/guards/adapter.ts";
import { inSeconds, withoutPrefixes } from "../emit/guards/handlers.ts";
import { matchFor, NEEDS } from "../emit/guards/hook-form.ts";
import { KEEP_EXIT_CODE, settingsIn } from "../emit/guards/launch.ts";
import type { Decision, PolicyLayout, RuleKeys, RuleLists } from "../emit/guards/layout.ts";
import { isValidMatcher, matchesAll } from "../emit/guards/matcher.ts";
import { DECISIONS, spell, unspell } from "../emit/guards/rules.ts";
import { rulesFileOf } from "../emit/guards/rules-hook.ts";
import type { Target } from "../emit/target.ts";
import type { FieldTable } from "../ir/field-types.ts";
import { SPEC_FIELDS } from "../ir/fields.ts";
import type { Draft } from "../ir/source.ts";
import { printToolRule } from "../ir/tools.ts";
import {
  asList,
  type Fields,
  groupBy,
  isFields,
  type KeyPath,
  lookUp,
  unique,
  type Value,
  valueAt,
  withoutUndefined,
} from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { restOfLine, type Span, type TextFile, trimBlankLines } from "../syntax/text.ts";
import { splitOutsideBrackets } from "../syntax/words.ts";
import type { ItemParts, NativeItem } from "./item.ts";

export interface GuardDraft {
  draft: Draft<"hook" | "settings" | "ignore">;
  /** The native entries that it came from, and that a compile writes again. */
  entries: KeyPath[];
  /** Whether agf wrote them. */
  generated: boolean;
}

function draftOf(
  kind: GuardDraft["draft"]["kind"],
  name: string,
  layer: string,
  { file, locate }: Pick<Document, "file" | "locate">,
  data: Fields,
  body = "",
): GuardDraft["draft"] {
  const document = { file, locate, data: withoutUndefined(data), body, bodyStart: 0, repairs: [] };
  return { kind, name, layer, assets: [], document };
}

interface NativeHandler {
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

function handlersIn({ layout }: Host, { data }: Document): NativeHandler[] {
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
      // A group with no list of handlers counts as one empty handler.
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
  { native, group }: NativeHandler,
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
  if (typeof fields.commandWindows === "string")
    fields.commandWindows = fields.commandWindows.replace(KEEP_EXIT_CODE, "");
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

function specOf(host: Host, handler: NativeHandler, readers: Fields): { data: Fields; generated: boolean } | undefined {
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
  const wrapping = settings
    ? [...Object.keys({ ...layout.adapter?.launch, ...layout.adapter?.failClosed }), layout.nameKey ?? ""]
    : [];
  const taken = ["type", "matcher", commandKey ?? "", ...wrapping, ...(generated ? Object.keys(readers) : [])];
  const { fields, own } = fieldsOf(host, handler, taken);
  if (commandKey && commandKey !== layout.commandKeys[0] && facts.keys?.commandWindows)
    fields.commandWindows ??= command;
  // Where agf has put something before a command, Windows gets the command as the source has it.
  if (generated && fields.commandWindows === command) fields.commandWindows = undefined;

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

/** The events of the hand-written hooks that cannot become specs. */
export function unreadEvents(host: Host, document: Document): string[] {
  return handlersIn(host, document)
    .filter((handler) => !specOf(host, handler, {}) && !JSON.stringify(handler.native).includes(ADAPTER_FOLDER))
    .map(({ event }) => event);
}

function readHooks(host: Host, document: Document): GuardDraft[] {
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

interface FoundRule {
  key: Decision | "default-mode";
  text: string;
  at: () => Span;
  entry?: KeyPath;
}

function settingsDraft(
  target: Target,
  file: TextFile,
  found: FoundRule[],
  more: { generated: boolean; only?: string },
): GuardDraft[] {
  if (found.length === 0) return [];
  const byKey = groupBy(found, ({ key }): string => key);
  const permissions: Fields = {};
  for (const [key, list] of byKey) {
    permissions[key] = key === "default-mode" ? list[0]?.text : unique(list.map(({ text }) => text));
  }
  const locate: Document["locate"] = (path) => {
    const text = valueAt({ permissions }, path);
    const list = byKey.get(String(path[1])) ?? found;
    return (list.find((rule) => rule.text === text) ?? list[0])?.at() ?? restOfLine(file, 0);
  };
  const name = more.only ? `${more.only}-permissions` : "permissions";
  const draft = draftOf("settings", name, target.id, { file, locate }, { target: more.only, permissions });
  return [{ draft, entries: found.flatMap(({ entry }) => (entry ? [entry] : [])), generated: more.generated }];
}

function readLists(target: Target, lists: RuleLists, document: Document): GuardDraft[] {
  const { spelling, defaultMode } = lists;
  const isStock = (text: string): boolean => lists.replaces?.includes(text) ?? false;
  const found = DECISIONS.flatMap((key): FoundRule[] => {
    const at = lists.at[key];
    const list = at && valueAt(document.data, at);
    if (!at || !Array.isArray(list)) return [];
    return list.flatMap((native, index) => {
      const rule = typeof native === "string" && !isStock(native) ? unspell(native, spelling, key) : undefined;
      if (!rule || (key === "allow" && spell({ ...rule, decision: key }, spelling).length !== 1)) return [];
      const [text, entry] = [printToolRule(rule), [...at, index]];
      // The source cuts an entry at a comma outside brackets.
      return splitOutsideBrackets(text, ",\n")[0] === text
        ? [{ key, text, entry, at: () => document.locate(entry) }]
        : [];
    });
  });
  const mode = defaultMode && valueAt(document.data, defaultMode);
  if (defaultMode && typeof mode === "string") {
    found.push({ key: "default-mode", text: mode, entry: defaultMode, at: () => document.locate(defaultMode) });
  }
  // An `allow` rule in one tool's own spelling must not allow anything in the other tools.
  const isOwn = ({ key }: FoundRule): boolean => key === "allow" && spelling !== undefined;
  return [
    ...settingsDraft(
      target,
      document.file,
      found.filter((rule) => !isOwn(rule)),
      { generated: false },
    ),
    ...settingsDraft(target, document.file, found.filter(isOwn), { generated: false, only: target.id }),
  ];
}

function readKeyedRules(target: Target, keys: RuleKeys, document: Document): GuardDraft[] {
  const found = keys.read(document.data).map(({ rule, at }) => {
    return { key: rule.decision, text: printToolRule(rule), entry: at, at: () => document.locate(at, "key") };
  });
  return settingsDraft(target, document.file, found, { generated: false });
}

/** A setting that turns a tool off denies it. */
function readSwitches(target: Target, document: Document): GuardDraft[] {
  const switches = Object.entries(target.permissions?.switches ?? {});
  const found = switches.flatMap(([text, { at, off }]): FoundRule[] =>
    valueAt(document.data, at) === off ? [{ key: "deny", text, entry: at, at: () => document.locate(at) }] : [],
  );
  return settingsDraft(target, document.file, found, { generated: false });
}

function readPolicy(target: Target, policy: PolicyLayout, file: TextFile, document?: Document): GuardDraft[] {
  const rules = policy.read(
    { text: file.text, data: document?.data ?? {} },
    target.capabilities.kinds.hook?.tools ?? {},
  );
  const found = rules.map(({ rule, at }) => ({
    key: rule.decision,
    text: printToolRule(rule),
    at: () => (typeof at === "number" ? restOfLine(file, at) : (document?.locate(at) ?? restOfLine(file, 0))),
  }));
  return settingsDraft(target, file, found, { generated: file.path === policy.file });
}

/** An ignore list means something else in each tool, so it is only for that tool. */
function readIgnore(target: Target, file: TextFile, text: string, generated: boolean): GuardDraft[] {
  const body = trimBlankLines(text.replace(/^#.*\bagf\b.*\n?/gm, "")).trimEnd();
  if (!/^[^#\s]/m.test(body)) return [];
  const place = { file, locate: () => restOfLine(file, 0) };
  return [
    {
      draft: draftOf("ignore", target.id, target.id, place, { target: target.id }, `${body}\n`),
      entries: [],
      generated,
    },
  ];
}

/** The file that the generated hook takes its rules from. */
function readGuardRules(target: Target, document: Document): GuardDraft[] {
  const found = DECISIONS.flatMap((key) =>
    asList(document.data[key]).flatMap((entry, index) => {
      const text = valueAt(entry, ["rule"]);
      return typeof text === "string" ? [{ key, text, at: () => document.locate([key, index]) }] : [];
    }),
  );
  return [
    ...settingsDraft(target, document.file, found, { generated: true }),
    ...readIgnore(target, document.file, asList(document.data.ignore).join("\n"), true),
  ];
}

/** For a JSON or TOML file. */
export function readGuards(target: Target, document: Document): GuardDraft[] {
  const { path } = document.file;
  if (path === rulesFileOf(target.id)) return readGuardRules(target, document);
  const host = hostOf(target);
  const { lists, keys, policy } = target.permissions ?? {};
  if (policy && path.startsWith(`${posix.dirname(policy.file)}/`))
    return readPolicy(target, policy, document.file, document);
  return [
    ...(host ? readHooks(host, document) : []),
    ...(lists ? readLists(target, lists, document) : []),
    ...(keys ? readKeyedRules(target, keys, document) : []),
    ...(path === target.settings?.file ? readSwitches(target, document) : []),
  ];
}

/** For an ignore file, or a policy file that is not TOML. */
export function readGuardText(target: Target, file: TextFile): GuardDraft[] {
  if (file.path === target.ignore?.file) return readIgnore(target, file, file.text, false);
  const policy = target.permissions?.policy;
  return policy?.format === "text" ? readPolicy(target, policy, file) : [];
}

/** The data of a file that holds this one entry. */
function withOnlyEntry(data: Fields, entry: KeyPath): Fields {
  const wrap = (inner: Value | undefined, step: string | number): Value =>
    typeof step === "number" ? [inner ?? null] : { [step]: inner };
  return entry.reduceRight(wrap, valueAt(data, entry)) as Fields;
}

/** Equal for two spellings of one rule: `Bash(x:*)` is the older one of `Bash(x *)`. */
export function permissionName(list: string, rule: string): string {
  return `${list} ${rule}`.replace(/:\*\)$/, " *)");
}

function partsOf({ draft: { kind, name, document }, entries, generated }: GuardDraft): ItemParts[] {
  const common = { kind, entries, generator: generated ? "agf" : undefined };
  const { permissions } = document.data;
  if (!isFields(permissions)) return [{ ...common, name, fields: document.data, body: document.body }];
  return Object.entries(permissions).flatMap(([list, rules]) =>
    asList(rules).map((rule) => ({
      ...common,
      name: permissionName(list, String(rule)),
      fields: { permissions: { [list]: Array.isArray(rules) ? [rule] : rule } },
    })),
  );
}

/** One item for each hook, and one for each rule. */
export function readGuardItems(target: Target, document: Document, isText: boolean): ItemParts[] {
  const drafts = isText ? readGuardText(target, document.file) : readGuards(target, document);
  return drafts.flatMap((guard) => {
    if (guard.entries.length <= 1) return partsOf(guard);
    return guard.entries.flatMap((entry) =>
      readGuards(target, { ...document, data: withOnlyEntry(document.data, entry) }).flatMap((one) =>
        partsOf({ ...one, entries: [entry] }),
      ),
    );
  });
}

/** The list (`allow`, `ask`, `deny`, `default-mode`) and the text of an item that is a permission rule. */
export function permissionOf({
  fields: { permissions },
}: Pick<NativeItem, "fields">): [list: string, rule: string] | undefined {
  const [list, rule] = Object.entries(isFields(permissions) ? permissions : {})[0] ?? [];
  return list === undefined ? undefined : [list, String(rule)];
}

export function patternsOf(body: string): string[] {
  return body.split("\n").filter((line) => /^[^#\s]/.test(line));
}
