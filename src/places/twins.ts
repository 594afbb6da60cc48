/** Checks that the hand-written copies which the config lists under `twins` still say the same. */
import { posix } from "node:path";
import { type Diagnostic, warning } from "../ir/diagnostic.ts";
import type { SpecKind } from "../ir/kinds.ts";
import type { NativeItem } from "../read/item.ts";
import { comparableValue } from "../read/merge/fields.ts";
import { isGuard } from "../read/merge/guards.ts";
import { reachOf } from "../read/rule.ts";
import { asBuffer, hashOf } from "../store/content.ts";
import { groupBy } from "../syntax/data.ts";
import { restOfLine } from "../syntax/text.ts";
import type { Versions } from "./versions.ts";

/** How `twins` names an item: its file, a skill's folder, or a file and an entry, as in `.mcp.json#db`. */
export function twinName({ kind, name, file, entries }: NativeItem): string {
  if (entries.length > 0) return `${file.path}#${name}`;
  return kind === "skill" ? posix.dirname(file.path) : file.path;
}

function valuesOf({ kind, fields }: NativeItem): unknown {
  if (kind === "rule") return reachOf(fields);
  return Object.keys(fields)
    .filter((field) => field !== "model" && field !== "effort")
    .sort()
    .map((field) => [field, comparableValue(kind as SpecKind, field, fields[field])]);
}

/** Equal for two copies with the same values and bytes, also in the formats of two tools. */
export function meaningOf(item: NativeItem): string {
  const assets = item.assets.map(({ path, content }) => [path, hashOf(asBuffer(content))]);
  return JSON.stringify([item.document.body.trim(), valuesOf(item), assets]);
}

/** A formatter often takes only one of two copies: `.md`, but not `.mdc` or `.toml`. */
async function saySame(a: NativeItem, b: NativeItem): Promise<boolean> {
  if (meaningOf(a) === meaningOf(b)) return true;
  const frameOf = (item: NativeItem): string => JSON.stringify([valuesOf(item), item.assets.map(({ path }) => path)]);
  if (frameOf(a) !== frameOf(b)) return false;
  const [{ compareMeaning }, { isSameMarkdown }] = await Promise.all([
    import("../syntax/meaning.ts"),
    import("../syntax/markdown-meaning.ts"),
  ]);
  return (
    isSameMarkdown(a.document.body, b.document.body) &&
    a.assets.every(({ path, content }, at) => {
      const [ours, theirs] = [asBuffer(content), asBuffer(b.assets[at]?.content ?? "")];
      return ours.equals(theirs) || compareMeaning(path, ours, theirs) === "same";
    })
  );
}

/** The copies that are equal now, in the form of `twins`. */
export function equalTwins(all: readonly Versions[]): string[][] {
  return all
    .filter(({ copies }) => copies.length > 1 && !copies.some(isGuard))
    .flatMap(({ copies }) => [...groupBy(copies, meaningOf).values()])
    .flatMap((same) => (same.length > 1 ? [same.map(twinName)] : []));
}

function firstDifference({ document }: NativeItem, other: NativeItem): number {
  const [{ body, bodyStart }, theirs] = [document, other.document.body];
  if (body.trim() === theirs.trim()) return 0;
  let at = 0;
  while (at < body.length - 1 && body[at] === theirs[at]) at++;
  return bodyStart + body.lastIndexOf("\n", at - 1) + 1;
}

function describeDrift(item: NativeItem, first: NativeItem): Diagnostic {
  const { entries, document, original } = item;
  const at = entries.length > 0 ? document.locate([], "key") : restOfLine(original.file, firstDifference(item, first));
  const message = `\`${twinName(item)}\` and \`${twinName(first)}\` were equal, and now the tools get different versions`;
  const help =
    "Make the same change in both. Or delete one, and agf keeps that tool up to date. If they should differ, remove them from `twins`.";
  return warning("AGF070", at, message, help);
}

/** A twin that was deleted is no drift, since agf then gives its tool the one that is left. */
export async function driftedTwins(twins: readonly string[][], items: readonly NativeItem[]): Promise<Diagnostic[]> {
  const byName = groupBy(twins.length > 0 ? items : [], twinName);
  const drifted: Diagnostic[] = [];
  for (const names of twins) {
    const [first, ...others] = names.flatMap((name) => byName.get(name)?.[0] ?? []);
    for (const item of others) if (first && !(await saySame(first, item))) drifted.push(describeDrift(item, first));
  }
  return drifted;
}
