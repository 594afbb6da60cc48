/** Compares what a tool loads before and after an adoption, and lists what it would lose. */

import { simplifyVariables } from "../emit/config/mcp.ts";
import { ruleHeading } from "../emit/marker.ts";
import type { Target } from "../emit/target.ts";
import { SPEC_FIELDS } from "../ir/fields.ts";
import type { ItemKind, SpecKind } from "../ir/kinds.ts";
import { patternsOf, permissionOf } from "../read/guards.ts";
import { type NativeItem, without } from "../read/item.ts";
import { MANUAL } from "../read/items.ts";
import { Lines } from "../read/lines.ts";
import type { LoadedText } from "../read/loads.ts";
import { identityOf, type Load, loadedTexts, versionsOf } from "../read/loads.ts";
import { comparableValue, usesField } from "../read/merge/fields.ts";
import { isGuard } from "../read/merge/guards.ts";
import type { NativeProject } from "../read/project.ts";
import { EVERYTHING } from "../read/rule.ts";
import { importedDocument } from "../source/imports.ts";
import { canonical, groupBy, isFields, lookUp, valueAt } from "../syntax/data.ts";

/** The part of an item that a tool would no longer get. */
export type LostPart =
  | { code: "item"; kind: ItemKind }
  | { code: "name"; name: string }
  | { code: "lines"; lines: string[] }
  | { code: "truncated"; lines: string[]; cap: Truncation["cut"]["cap"] }
  | { code: "placeholder"; text: string }
  | { code: "field"; field: string }
  | { code: "asset"; path: string };

export interface Loss {
  tool: Target;
  /** What the tool loaded before the adoption. */
  load: Load;
  lost: LostPart;
}

/** Whether a tool loads this as prose: instructions or a rule. */
export function isText({ item }: Load): boolean {
  return item.kind === "instructions" || item.kind === "rule";
}

/** A rule inside an instruction file has its name as a heading. The reader removes that heading, so it is put back. */
function textOf({ item: { kind, name, file, document } }: Load): string {
  return kind === file.kind ? document.body : `## ${name}\n${ruleHeading(`${name}.md`)}${document.body}`;
}

function reachKey({ when, globs }: Load): string {
  return `${when} ${globs}`;
}

/** Whether `after` is in context whenever `before` is. A rule that loaded only on request must still do so. */
function covers(after: Load, before: Load): boolean {
  if (before.when === "described" || before.when === "manual") return after.when === before.when;
  if (after.when === "start") return true;
  const within = (glob: string, wider: string): boolean =>
    // A bare folder name matches everything in the folder, and all tools ignore a negated glob.
    [glob, `${glob.replace(/^\*\*\//, "")}/${EVERYTHING}`].includes(wider) ||
    /^(?:\*\*\/)?!/.test(glob) ||
    (wider.endsWith(`/${EVERYTHING}`) && glob.startsWith(wider.slice(0, -EVERYTHING.length)));
  return (
    before.when === "path" && (before.globs ?? []).every((glob) => after.globs?.some((wider) => within(glob, wider)))
  );
}

export function lostLines(known: Lines, text: string): LostPart | undefined {
  const lines = known.missing(text);
  return lines.length > 0 ? { code: "lines", lines } : undefined;
}

/** A reader converts a tool's placeholders to the source's syntax, but not every one can be converted back. */
function lostPlaceholder({ file, original }: NativeItem, after: NativeItem): LostPart | undefined {
  if (file.kind !== "command" || !file.layout.prompt) return undefined;
  const placeholdersIn = (body: string): string[] =>
    body.replaceAll("{./", "{").match(/[@!]\{[^}]*\}|\{\{\w+\}\}/g) ?? [];
  const kept = placeholdersIn(after.original.body);
  const lost = placeholdersIn(original.body).find((slot) => !kept.includes(slot));
  return lost ? { code: "placeholder", text: lost } : undefined;
}

function lostField(tool: Target, before: NativeItem, after: NativeItem): LostPart | undefined {
  const kind = before.kind as SpecKind;
  const isSame = (field: string): boolean => {
    const [was, is] = [before, after].map(({ fields }) => {
      const normalized = comparableValue(kind, field, fields[field]);
      // An editor's `${workspaceFolder}` is `.` in the file that it shares with other tools.
      return normalized && kind === "mcp" ? simplifyVariables(normalized, tool, () => {}) : normalized;
    });
    if (field === MANUAL && after.kind === "command") return true;
    // A description that was too long to load is cut, and `inherit` is every tool's default.
    return (
      was === is ||
      (field === "description" && (was === undefined || !!is?.endsWith("…"))) ||
      (was === "inherit" && !is)
    );
  };
  const fields = [
    ...Object.keys(before.fields),
    ...(kind === "agent" || kind === "mcp" ? Object.keys(after.fields) : []),
  ];
  const changed = fields.find((field) => usesField(tool, kind, field) && !isSame(field));
  const own = Object.keys(before.own).find(
    (key) =>
      canonical(before.own[key]) !==
      canonical(lookUp(after.own, key) ?? valueAt(after.original.data, [...(after.entries[0] ?? []), key])),
  );
  const field = changed ?? own;
  return field ? { code: "field", field } : undefined;
}

function lostAsset(before: NativeItem, after: NativeItem): LostPart | undefined {
  const kept = new Map(after.assets.map((asset) => [asset.path, asset]));
  const lost = before.assets.find(({ path, content, executable }) => {
    const now = kept.get(path);
    if (!now || (executable && !now.executable)) return true;
    const text = (bytes: Uint8Array): string => Buffer.from(bytes).toString("latin1");
    return (
      Buffer.compare(content, now.content) !== 0 && new Lines([text(now.content)]).missing(text(content)).length > 0
    );
  });
  return lost && { code: "asset", path: lost.path };
}

/** What a hook runs, without quotes and without the prefix that stands for the project's root. */
export function actionOf({ command, url, prompt, tool }: NativeItem["fields"]): string {
  return String(command ?? url ?? prompt ?? tool).replace(
    /\$\{?\w+_PROJECT_DIR\}?"?\/|\$\(git rev-parse --show-toplevel\)"?\/|(?<![\w.])\.\/|["']/g,
    "",
  );
}

/** A key that is the same for guards that may be equal. */
function guardKey(item: NativeItem): string {
  return item.kind === "hook" ? `hook ${actionOf(item.fields)}` : permissionOf(item) ? item.name : item.kind;
}

/** Whether one of `others`, which all have the item's key, does the same as the item. */
function hasGuard(item: NativeItem, others: readonly NativeItem[]): boolean {
  const { kind, fields, document } = item;
  if (kind === "ignore") {
    const patterns = new Set(others.flatMap((other) => patternsOf(other.document.body)));
    return patternsOf(document.body).every((pattern) => patterns.has(pattern));
  }
  if (permissionOf(item)) return others.length > 0;
  const normalized = (data: NativeItem["fields"]): string => {
    // An `x-<target>` key that is also a field overrides that field, and is not written beside it.
    const own = data[`x-${item.target.id}`];
    const kept = without(isFields(own) ? own : {}, Object.keys(SPEC_FIELDS.hook));
    return canonical([without(data, ["command", "description", `x-${item.target.id}`]), kept]);
  };
  return others.some((other) => normalized(other.fields) === normalized(fields));
}

/** `before` holds the loads that must be kept, and `all` holds everything that the tool loads afterwards. */
export function findLosses(tool: Target, before: readonly Load[], all: readonly Load[]): Loss[] {
  const after = all.filter(({ skipped }) => !skipped);
  const named = groupBy(versionsOf(tool, after), ({ item }) => identityOf(tool, item));
  // A copy that was already hidden by another item only has to exist afterwards.
  const present = groupBy(versionsOf(tool, all), ({ item }) => identityOf(tool, item));
  const guards = groupBy(after.map(({ item }) => item).filter(isGuard), guardKey);
  const texts = after.filter(isText);
  const alike = new Map(
    [...groupBy(texts, reachKey)].map(([reach, same]) => [
      reach,
      new Set(same.map(({ item }) => item.document.body.trim())),
    ]),
  );
  const byReach = new Map<string, Lines>();

  const lostOf = (load: Load): LostPart | undefined => {
    const { item, why } = load;
    if (isText(load)) {
      const reach = reachKey(load);
      if (alike.get(reach)?.has(item.document.body.trim())) return undefined;
      const known = byReach.get(reach) ?? new Lines(texts.filter((text) => covers(text, load)).map(textOf));
      byReach.set(reach, known);
      const isPlain =
        why === "import" && item.file.at === item.file.path && item.name === "instructions" && !item.generator;
      return lostLines(known, isPlain ? importedDocument(item.original.file).body : item.document.body);
    }
    const identity = identityOf(tool, item);
    if (identity === undefined)
      return hasGuard(item, guards.get(guardKey(item)) ?? []) ? undefined : { code: "item", kind: item.kind };

    const found = load.skipped ? present : named;
    const now = (found.get(identity) ?? found.get(identityOf(tool, { ...item, kind: "command" })))?.[0]?.item;
    if (!now) return { code: "item", kind: item.kind };
    if (why === "own" && !item.file.legacy && now.kind === item.kind && !item.own.name && now.name !== item.name)
      return { code: "name", name: item.name };
    const lines = lostLines(new Lines([now.document.body]), item.document.body) ?? lostPlaceholder(item, now);
    return (
      lines ??
      (now.kind === item.kind ? lostAsset(item, now) : undefined) ??
      (why === "own" ? lostField(tool, item, now) : undefined)
    );
  };
  return before.flatMap((load): Loss[] => {
    const lost = load.skipped && (load.item.kind === "mcp" || isText(load)) ? undefined : lostOf(load);
    return lost ? [{ tool, load, lost }] : [];
  });
}

/** A loss of text that lies past a tool's size cap. */
export interface Truncation extends Loss {
  cut: NonNullable<LoadedText["cut"]>;
}

/** What a tool loads in one state of the project. */
interface Loaded {
  project: NativeProject;
  loads: readonly Load[];
}

/** The text that `tool` had before, and that its size cap would cut off afterwards. */
export function findTruncations(tool: Target, before: Loaded, after: Loaded): Truncation[] {
  const now = loadedTexts(after.project, tool, after.loads);
  const truncated = now.filter(({ cut }) => cut);
  if (truncated.length === 0) return [];
  const byPath = new Map(now.map((other) => [other.load.item.file.path, other]));
  const linesFor = (load: Load, texts: readonly LoadedText[]): Lines =>
    new Lines(texts.filter((other) => covers(other.load, load)).map(({ text, cut }) => text.slice(0, cut?.at)));
  return loadedTexts(before.project, tool, before.loads).flatMap(({ load, text, cut: oldCut }) => {
    const had = oldCut ? text.slice(0, text.lastIndexOf("\n", oldCut.at) + 1) : text;
    // Most files still have all their text, and then the other files need not be searched.
    const sameFile = byPath.get(load.item.file.path);
    if (sameFile && linesFor(load, [sameFile]).missing(had).length === 0) return [];
    const missing = linesFor(load, now).missing(had);
    return truncated.flatMap(({ load: other, text, cut }): Truncation[] => {
      if (!cut || !covers(other, load)) return [];
      // A line that is not in this file at all was not cut off. `findLosses` reports it.
      const absent = new Set(new Lines([text]).missing(missing.join("\n")));
      const lines = missing.filter((line) => !absent.has(line));
      return lines.length > 0 ? [{ tool, load, cut, lost: { code: "truncated", lines, cap: cut.cap } }] : [];
    });
  });
}
