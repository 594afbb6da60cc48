/** Compares what a tool loads before and after. */
import { simplifyVariables } from "../emit/config/mcp-variables.ts";
import type { Target } from "../emit/target.ts";
import { SPEC_FIELDS } from "../ir/fields.ts";
import type { SpecKind } from "../ir/kinds.ts";
import { nounOf } from "../ir/kinds.ts";
import { canonical } from "../plan/slot.ts";
import { patternsOf, permissionOf } from "../read/guards/items.ts";
import type { NativeItem } from "../read/item.ts";
import { without } from "../read/item.ts";
import { Lines } from "../read/lines.ts";
import type { Load } from "../read/loads.ts";
import { identityOf, versionsOf } from "../read/loads.ts";
import { comparableValue, usesField } from "../read/merge/fields.ts";
import { isGuard } from "../read/merge/guards.ts";
import { EVERYTHING } from "../read/rule.ts";
import { MANUAL } from "../read/skill.ts";
import { importedDocument } from "../source/imports.ts";
import { groupBy, isFields, lookUp, valueAt } from "../syntax/data.ts";
import { withoutSecrets } from "../syntax/mask.ts";
import { countOf } from "../syntax/words.ts";

export interface Loss {
  load: Load;
  /** Completes "the tool would lose ...". */
  what: string;
  /** It is a field, and no text or file. */
  isField: boolean;
}

function isText({ item }: Load): boolean {
  return item.kind === "instructions" || item.kind === "rule";
}

/** A rule inside an instruction file stands under its name, which the reader takes off. */
function textOf({ item: { kind, name, file, document } }: Load): string {
  return kind === file.kind ? document.body : `## ${name}\n${document.body}`;
}

/** Whether `after` is in context whenever `before` is. A rule that waited to be called for must still wait. */
export function covers(after: Load, before: Load): boolean {
  if (before.when === "described" || before.when === "manual") return after.when === before.when;
  if (after.when === "start") return true;
  const within = (glob: string, wider: string): boolean =>
    // A bare folder's name stands for all that is in it, and no tool usesField a negation.
    [glob, `${glob.replace(/^\*\*\//, "")}/${EVERYTHING}`].includes(wider) ||
    /^(?:\*\*\/)?!/.test(glob) ||
    (wider.endsWith(`/${EVERYTHING}`) && glob.startsWith(wider.slice(0, -EVERYTHING.length)));
  return (
    before.when === "path" && (before.globs ?? []).every((glob) => after.globs?.some((wider) => within(glob, wider)))
  );
}

export function lostLines(known: Lines, text: string): string | undefined {
  const [first, ...rest] = known.missing(text);
  const quoted = `"${withoutSecrets(first?.trim() ?? "").slice(0, 60)}"`;
  return first && (rest.length === 0 ? `the line ${quoted}` : `${countOf(rest.length + 1, "line")}, from ${quoted} on`);
}

/** A reader takes a tool's own prompt syntax for the source's, though not all of it can be written again. */
function lostSyntax({ file, original }: NativeItem, after: NativeItem): string | undefined {
  if (file.kind !== "command" || !file.layout.prompt) return undefined;
  const slotsIn = (body: string): string[] => body.replaceAll("{./", "{").match(/[@!]\{[^}]*\}|\{\{\w+\}\}/g) ?? [];
  const kept = slotsIn(after.original.body);
  const lost = slotsIn(original.body).find((slot) => !kept.includes(slot));
  return lost && `the effect of ${withoutSecrets(lost).replace(/\s+/g, " ").slice(0, 60)}`;
}

function lostField(tool: Target, before: NativeItem, after: NativeItem): string | undefined {
  const kind = before.kind as SpecKind;
  const isSame = (field: string): boolean => {
    const [was, is] = [before, after].map(({ fields }) => {
      const gist = comparableValue(kind, field, fields[field]);
      // An editor's `${workspaceFolder}` is `.` in the file that it shares with other tools.
      return gist && kind === "mcp" ? simplifyVariables(gist, tool, () => {}) : gist;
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
  return (changed ?? own) && `its \`${changed ?? own}\``;
}

function lostAsset(before: NativeItem, after: NativeItem): string | undefined {
  const kept = new Map(after.assets.map((asset) => [asset.path, asset]));
  const lost = before.assets.find(({ path, content, executable }) => {
    const now = kept.get(path);
    if (!now || (executable && !now.executable)) return true;
    const text = (bytes: Uint8Array): string => Buffer.from(bytes).toString("latin1");
    return (
      Buffer.compare(content, now.content) !== 0 && new Lines([text(now.content)]).missing(text(content)).length > 0
    );
  });
  return lost && `its file ${lost.path}`;
}

/** What a hook runs, however its path is anchored. */
export function actionOf({ command, url, prompt, tool }: NativeItem["fields"]): string {
  return String(command ?? url ?? prompt ?? tool).replace(
    /\$\{?\w+_PROJECT_DIR\}?"?\/|\$\(git rev-parse --show-toplevel\)"?\/|(?<![\w.])\.\/|["']/g,
    "",
  );
}

/** Items that may be equal have one key. */
function guardKey(item: NativeItem): string {
  return item.kind === "hook" ? `hook ${actionOf(item.fields)}` : permissionOf(item) ? item.name : item.kind;
}

/** `others` have the item's key. */
function hasGuard(item: NativeItem, others: readonly NativeItem[]): boolean {
  const { kind, fields, document } = item;
  if (kind === "ignore") {
    const patterns = new Set(others.flatMap((other) => patternsOf(other.document.body)));
    return patternsOf(document.body).every((pattern) => patterns.has(pattern));
  }
  if (permissionOf(item)) return others.length > 0;
  const gist = (data: NativeItem["fields"]): string => {
    // A tool's own key that is also a field is lifted over it, and so is not written back beside it.
    const own = data[`x-${item.target.id}`];
    const kept = without(isFields(own) ? own : {}, Object.keys(SPEC_FIELDS.hook));
    return canonical([without(data, ["command", "description", `x-${item.target.id}`]), kept]);
  };
  return others.some((other) => gist(other.fields) === gist(fields));
}

/** `before` holds the loads that must be kept, and `after` all that the tool then loads. */
export function lossesOf(tool: Target, before: readonly Load[], all: readonly Load[]): Loss[] {
  const after = all.filter(({ skipped }) => !skipped);
  const named = groupBy(versionsOf(tool, after), ({ item }) => identityOf(tool, item));
  // A copy that another had hidden already need only be there still.
  const present = groupBy(versionsOf(tool, all), ({ item }) => identityOf(tool, item));
  const guards = groupBy(after.map(({ item }) => item).filter(isGuard), guardKey);
  const texts = after.filter(isText);
  const reachKey = ({ when, globs }: Load): string => `${when} ${globs}`;
  const alike = new Map(
    [...groupBy(texts, reachKey)].map(([reach, same]) => [
      reach,
      new Set(same.map(({ item }) => item.document.body.trim())),
    ]),
  );
  const byReach = new Map<string, Lines>();

  const lostOf = (load: Load): string | undefined => {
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
      return hasGuard(item, guards.get(guardKey(item)) ?? [])
        ? undefined
        : `this ${item.kind === "settings" ? "setting" : nounOf(item.kind)}`;

    const found = load.skipped ? present : named;
    const now = (found.get(identity) ?? found.get(identityOf(tool, { ...item, kind: "command" })))?.[0]?.item;
    if (!now) return `this ${nounOf(item.kind)}`;
    if (why === "own" && !item.file.legacy && now.kind === item.kind && !item.own.name && now.name !== item.name)
      return `the name ${item.name}`;
    const lines = lostLines(new Lines([now.document.body]), item.document.body) ?? lostSyntax(item, now);
    return (
      lines ??
      (now.kind === item.kind ? lostAsset(item, now) : undefined) ??
      (why === "own" ? lostField(tool, item, now) : undefined)
    );
  };
  return before.flatMap((load): Loss[] => {
    const what = load.skipped && (load.item.kind === "mcp" || isText(load)) ? undefined : lostOf(load);
    return what ? [{ load, what, isField: what.startsWith("its `") }] : [];
  });
}
