/** The copies of one item. */
import type { Target } from "../../emit/target.ts";
import type { ItemKind } from "../../ir/kinds.ts";
import { foldName } from "../../syntax/file-names.ts";
import type { NativeItem } from "../item.ts";

export interface Group {
  kind: ItemKind;
  name: string;
  scope: string;
  /** Every copy, the ones that no tool uses too. */
  copies: NativeItem[];
  /** What each tool has. Only of a text can a tool have several, its own first. */
  has: Map<Target, NativeItem[]>;
  /** The tools that have something else under this name, and must not get it. */
  except: Target[];
}

export function keyOf({ kind, name, scope = "" }: { kind: ItemKind; name: string; scope?: string }): string {
  return `${kind}\n${scope}\n${kind === "mcp" ? name : foldName(name).replaceAll(":", "-")}`;
}

/** A new name for a command that has a skill's name. No command or skill among `others` has it. */
export function freeCommandName(name: string, others: readonly { kind: ItemKind; name: string }[]): string {
  const keyFor = (called: string): string => keyOf({ kind: "command", name: called });
  const used = new Set(
    others.flatMap(({ kind, name }) => (kind === "command" || kind === "skill" ? keyFor(name) : [])),
  );
  let free = `${name}-command`;
  for (let count = 2; used.has(keyFor(free)); count++) free = `${name}-command-${count}`;
  return free;
}

/** Whether one of `others` has the words of an item's description, in its own description or in its text. */
export function hasDescriptionOf({ fields }: NativeItem, others: readonly NativeItem[]): boolean {
  const oneLine = (text: unknown = ""): string => String(text).replace(/\s+/g, " ").trim();
  const wanted = oneLine(fields.description);
  return (
    wanted === "" ||
    others.some((other) => oneLine(`${other.fields.description ?? ""} ${other.document.body}`).includes(wanted))
  );
}

export function absorb(into: Group, other: Group): void {
  into.copies.push(...other.copies);
  for (const [tool, items] of other.has) {
    if (!into.has.has(tool) || items.some(({ target }) => target === tool)) into.has.set(tool, items);
  }
}

export function ownersOf({ has }: Group): Target[] {
  return [...has].flatMap(([tool, items]) => (items.some(({ target }) => target === tool) ? tool : []));
}
