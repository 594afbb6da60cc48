/** For `--prefer`: removes the other tools' hand-written versions of each item that the preferred tool has. */
import { toTextFile } from "../../disk/read.ts";
import type { Target } from "../../emit/target.ts";
import type { Places } from "../../places/index.ts";
import { folderOf } from "../../read/classify.ts";
import { importsOf } from "../../read/imports.ts";
import type { NativeItem } from "../../read/item.ts";
import { lockFinder } from "../../read/managed.ts";
import { isGuard } from "../../read/merge/guards.ts";
import { pathsUnder, stepsTo, type Tree } from "../../read/tree.ts";
import { groupBy } from "../../syntax/data.ts";
import { withValues } from "../edits/native-file.ts";
import type { KeyChange, SourceWrites } from "../spec-file.ts";

/** The hand-written versions of one item. */
export type Twins = readonly NativeItem[];

function imports(tree: Tree, { file, document }: NativeItem, other: NativeItem): boolean {
  const wanted = tree.real(other.file.path);
  return importsOf(tree, file.path, document.body).some(({ path }) => path && tree.real(path) === wanted);
}

/** A file that imports the other, as a `CLAUDE.md` may import `AGENTS.md`, adds to it and is no second version. */
export function twinsIn({ versions, project: { tree } }: Places): Twins[] {
  return versions.flatMap(({ copies }) => {
    if (copies.length < 2 || copies.some(isGuard)) return [];
    const own = copies.filter((a) => !copies.some((b) => a !== b && (imports(tree, a, b) || imports(tree, b, a))));
    // A rule that is a section of an instruction file cannot be removed by itself.
    const whole = own.filter(
      ({ kind, file, entries }) => kind === file.kind || entries.length > 0 || file.kind !== "instructions",
    );
    return whole.length > 1 ? [whole] : [];
  });
}

/** The versions that give way to the preferred tool's. What another manager has installed stays. */
export function versionsToReplace(places: Places, prefer: Target): NativeItem[] {
  const { tree } = places.project;
  const lockOf = lockFinder(tree);
  const loaded = new Set(
    places.loads.get(prefer)?.flatMap(({ item, skipped }) => (skipped ? [] : tree.real(item.file.path))),
  );
  return twinsIn(places).flatMap((twins) => {
    const own = twins.filter(({ file }) => file.targets.includes(prefer));
    const winner = own.find(({ file }) => loaded.has(tree.real(file.path))) ?? own[0];
    if (!winner || places.kept.some(({ item }) => item === winner)) return [];
    return twins.filter((item) => item !== winner && !lockOf(item.file.path));
  });
}

export interface Removals {
  /** The files that go, and the links that lead to them. */
  paths: string[];
  /** The shared files, without the entries that go. */
  writes: SourceWrites;
}

/** `earlier` holds the writes that are pending already. */
export function removalsOf(tree: Tree, items: readonly NativeItem[], earlier: SourceWrites): Removals {
  const whole = items.filter(({ entries }) => entries.length === 0);
  const tops = new Set(whole.map(({ file }) => tree.real(file.kind === "skill" ? folderOf(file) : file.path)));
  const files = [...tops].flatMap((top) => (tree.has(top) ? top : pathsUnder(tree, top)));
  const isGone = (path: string): boolean => stepsTo(path).some((step) => tops.has(step));
  const linkedFiles = tree.paths.filter((path) => tops.has(tree.real(path)) && !tops.has(path));
  const links = [
    ...tree.links,
    ...linkedFiles.filter((path) => tree.real(folderOf({ path })) === folderOf({ path }) || !path.includes("/")),
  ];
  const writes: SourceWrites = new Map();
  const withEntries = items.filter(({ entries }) => entries.length > 0);
  for (const [path, own] of groupBy(withEntries, ({ file }) => tree.real(file.path))) {
    const { content, executable } = earlier.get(path) ?? tree.bytes(path);
    const changes = own.flatMap(({ entries }) => entries.map((at): KeyChange => [at, undefined]));
    const text = withValues(toTextFile(path, Buffer.from(content)), changes);
    const hasCrlf = Buffer.from(content).includes("\r\n");
    writes.set(path, { content: Buffer.from(hasCrlf ? text.replaceAll("\n", "\r\n") : text), executable });
  }
  return { paths: [...new Set([...files, ...links.filter((link) => isGone(tree.real(link)))])], writes };
}
