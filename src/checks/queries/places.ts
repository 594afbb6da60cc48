/** What the config's `places` say about the hand-written files that lint checks. */

import { PlaceList } from "../../places/config.ts";
import type { NativeItem } from "../../read/item.ts";
import { type CheckedFile, memoize, type Project } from "../project.ts";

type WithPlaces = Pick<Project, "places" | "config">;

/** The items that the config limits to some tools, each with those tools. */
export const limitsOf = memoize(({ places, config }: WithPlaces): Map<NativeItem, string[]> => {
  if (!places) return new Map();
  const list = new PlaceList(places.project, config.places ?? []);
  return new Map(
    places.items.flatMap((item) => {
      const limit = list.limitOf(item);
      return limit ? [[item, limit] as const] : [];
    }),
  );
});

/** Nothing is expected of a tool outside an item's limit, even if that tool looks in the item's folder. */
export function withinLimits(project: WithPlaces, files: readonly CheckedFile[]): CheckedFile[] {
  const limits = new Map(
    [...limitsOf(project)].flatMap(([{ file, entries }, ids]) =>
      entries.length > 0 ? [] : [[file.path, ids] as const],
    ),
  );
  return files.map((checked) => {
    const [ids, { readers, owners }] = [limits.get(checked.path), checked];
    const isExpected = ({ target }: (typeof readers)[number]): boolean =>
      !ids || ids.includes(target.id) || (owners.length === 1 && owners[0] === target);
    return ids ? { ...checked, readers: readers.filter(isExpected) } : checked;
  });
}

const sourcePaths = memoize(({ places }: Project) => new Set(places?.items.map(({ file }) => file.path)));

/** Whether a file is a source in place. The compiler then gives it to the other tools, or says why it cannot. */
export function isInPlace(project: Project, path: string): boolean {
  return sourcePaths(project).has(path);
}
