/** Finds the hand-written versions of each item, and the tools that load one of them already. */
import type { Target } from "../emit/target.ts";
import { permissionOf } from "../read/guards.ts";
import type { NativeItem } from "../read/item.ts";
import type { Loads } from "../read/loads.ts";
import { type Group, groupItems } from "../read/merge/groups.ts";
import { hookKey, isGuard } from "../read/merge/guards.ts";
import type { Note } from "../read/merge/merged.ts";
import { describeConflict } from "../read/merge/merged.ts";
import type { Tree } from "../read/tree.ts";
import { groupBy, unique } from "../syntax/data.ts";
import type { PlaceList } from "./config.ts";

/** One item, which may be written by hand in several places. */
export interface Versions extends Pick<Group, "kind" | "name" | "scope" | "except"> {
  /** One for each real file, the highest rank first. */
  copies: NativeItem[];
  /** The tools that load one of the copies. */
  loadedBy: Target[];
}

/** A key that is the same for one item, whichever tool reads it and whichever link leads to it. */
function identityIn(tree: Tree, { file, kind, name, entries }: NativeItem): string {
  const isWhole = entries.length === 0 && kind === file.kind && kind !== "hook";
  return `${tree.real(file.path)}${isWhole ? "" : `\n${kind} ${name} ${entries}`}`;
}

/** Allow rules and the choice of a model get no key, since they are not shared between tools. */
function guardKey(item: NativeItem): string | undefined {
  if (item.kind === "hook") return hookKey(item);
  if (item.kind === "ignore") return "ignore";
  return ["deny", "ask"].includes(permissionOf(item)?.[0] ?? "") ? item.name : undefined;
}

function guardVersions(items: readonly NativeItem[]): Omit<Versions, "loadedBy">[] {
  return [...groupBy(items, guardKey)].flatMap(([key, copies]) => {
    const [{ kind, name }] = copies as [NativeItem];
    return key === undefined ? [] : { kind, name, scope: "", except: [], copies };
  });
}

export interface VersionInput {
  tree: Tree;
  places: PlaceList;
  /** The items in the places. */
  items: readonly NativeItem[];
  loads: Loads;
  /** The tools that run another tool's hook too. */
  foreignHooks: Loads;
  note: Note;
}

export function versionsOfItems({ tree, places, items, loads, foreignHooks, note }: VersionInput): Versions[] {
  const identity = (item: NativeItem): string => identityIn(tree, item);
  const isLinked = ({ file }: NativeItem): number => Number(tree.real(file.path) !== file.path);
  const readers = groupBy(
    [
      ...[...loads, ...foreignHooks].flatMap(([tool, own]) => own.map(({ item }) => ({ tool, item }))),
      // A tool finds a package's own skills once it is started there.
      ...items.flatMap((item) =>
        item.file.targets.map((tool) => ({ tool, item })).filter(() => item.file.scope !== ""),
      ),
    ],
    ({ item }) => identity(item),
  );
  const real = [...groupBy(items, identity).values()].map(
    (same) => same.sort((a, b) => isLinked(a) - isLinked(b))[0] as NativeItem,
  );
  const onConflict: Parameters<typeof groupItems>[0]["onConflict"] = (item, conflict) =>
    note(item, describeConflict(conflict));
  const groups = groupItems(
    { loads, items: real.filter((item) => !isGuard(item)), stays: () => false, onConflict, keepsFiles: true },
    note,
  );
  const rankOf = (item: NativeItem): number => places.rankOf(item) ?? 0;
  return [...groups, ...guardVersions(real.filter(isGuard))].map(({ kind, name, scope, except, copies }) => ({
    kind,
    name,
    scope,
    except,
    copies: copies.toSorted((a, b) => rankOf(a) - rankOf(b)),
    loadedBy: unique(copies.flatMap((item) => readers.get(identity(item)) ?? []).map(({ tool }) => tool)),
  }));
}
