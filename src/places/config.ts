/** Answers what the config's `places` say about a native file or item: whether it is a source, its rank and its limit. */
import type { Place } from "../ir/config.ts";
import type { NativeFile } from "../read/classify.ts";
import type { NativeItem } from "../read/item.ts";
import type { NativeProject } from "../read/project.ts";
import { stepsTo } from "../read/tree.ts";
import { configuredPath } from "../source/files.ts";
import { groupBy } from "../syntax/data.ts";

interface RankedPlace extends Place {
  path: string;
  rank: number;
}

export class PlaceList {
  readonly all: RankedPlace[];
  readonly #byPath: Map<string, RankedPlace[]>;
  readonly #found = new Map<string, RankedPlace[]>();

  constructor(
    private readonly project: NativeProject,
    places: readonly Place[],
  ) {
    const { root } = project.tree;
    this.all = places.flatMap((place, rank) =>
      place.path ? { ...place, path: configuredPath(root, place.path), rank } : [],
    );
    this.#byPath = groupBy(this.all, ({ path }) => path);
  }

  /** The entries that name a file. A link and the file behind it are in the same places. */
  of(file: NativeFile): RankedPlace[] {
    let found = this.#found.get(file.path);
    if (!found) {
      const real = this.project.tree.real(file.path);
      const locations = [file, ...this.project.at(real)].map(({ at }) => at);
      const names = new Set([...locations, ...stepsTo(file.path), ...stepsTo(real)]);
      found = [...names].flatMap((name) => this.#byPath.get(name) ?? []).sort((a, b) => a.rank - b.rank);
      this.#found.set(file.path, found);
    }
    return found;
  }

  #about({ file, name }: NativeItem): RankedPlace[] {
    return this.of(file).filter(({ items }) => !items || items.includes(name) || items.includes(file.name));
  }

  /** The position of the first entry that names an item. Undefined if the item is not a source. */
  rankOf(item: NativeItem): number | undefined {
    return this.#about(item)[0]?.rank;
  }

  /** The only tools that an item may be given to, if an entry limits it. */
  limitOf(item: NativeItem): string[] | undefined {
    const [first, ...others] = this.#about(item).flatMap(({ targets }) => (targets ? [targets] : []));
    return first?.filter((id) => others.every((ids) => ids.includes(id)));
  }
}
