/**
 * A gap is shown when it is new, or when its spec has changed. To know that in every clone, the manifest has a line for
 * each spec with gaps: its file, a hash of the spec, and the features that each target lacks.
 */
import type { Gap } from "../ir/output.ts";
import { allSpecs, type Item, type Source } from "../ir/source.ts";
import type { GapLines } from "../plan/records.ts";
import { hashOf } from "../store/content.ts";
import type { Build } from "./mode.ts";

const HASH_LENGTH = 8;

/** Replaces the characters that separate the parts of a line. */
function asWord(text: string): string {
  return text.replace(/[\s=]/g, "_");
}

/**
 * A hash of a spec's fields and of the letters in its body, which no formatter changes. It leaves out the rest
 * of the spec's file, which may hold other specs and agf's own entries.
 */
function versionOf(item: Item & { fields?: object }): string {
  let letters = 0x811c9dc5;
  for (const { text } of item.body) {
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      // Setting this bit makes an ASCII letter lower case.
      const isLetter = code > 127 || ((code | 32) >= 97 && (code | 32) <= 122);
      if (isLetter) letters = Math.imul(letters ^ code, 0x1000193);
    }
  }
  return hashOf(`${item.name} ${JSON.stringify(item.fields)} ${letters}`).slice(0, HASH_LENGTH);
}

/** Makes a function that gives the start of a gap's line, or undefined if its spec is not in `source`. */
function specKeys(source: Source): (gap: Gap) => string | undefined {
  const idOf = (path: string, { kind, name }: Pick<Item, "kind" | "name">): string => `${path} ${kind} ${name}`;
  const all = [...source.instructions, ...allSpecs(source)];
  const items = new Map(all.map((item) => [idOf(item.origin.file.path, item), item]));
  const keys = new Map<Item, string>();
  return (gap) => {
    const { path } = gap.item;
    const item = items.get(idOf(path, gap.item));
    if (item && !keys.has(item)) keys.set(item, `${asWord(path)}\t${versionOf(item)}`);
    return item && keys.get(item);
  };
}

/** Each spec's features, and for each of those the targets. */
class GapTable {
  readonly #specs = new Map<string, Map<string, Set<string>>>();

  constructor(lines: readonly string[] = [], keeps = (_target: string): boolean => true) {
    for (const line of lines) {
      const [path, hash, features = ""] = line.split("\t");
      for (const [feature = "", targets = ""] of features.split(" ").map((word) => word.split("=")))
        for (const target of targets.split(",").filter(keeps)) this.add(`${path}\t${hash}`, { feature, target });
    }
  }

  add(spec: string, { feature, target }: Pick<Gap, "feature" | "target">): void {
    const features = this.#specs.get(spec) ?? new Map<string, Set<string>>();
    const word = asWord(feature);
    this.#specs.set(spec, features.set(word, (features.get(word) ?? new Set<string>()).add(target)));
  }

  has(spec: string, { feature, target }: Gap): boolean {
    return this.#specs.get(spec)?.get(asWord(feature))?.has(target) ?? false;
  }

  lines(): string[] {
    const lineOf = ([spec, features]: [string, Map<string, Set<string>>]): string => {
      const words = [...features].map(([feature, targets]) => `${feature}=${[...targets].sort()}`);
      return `${spec}\t${words.sort().join(" ")}`;
    };
    return [...this.#specs].map(lineOf).sort();
  }
}

/**
 * The gaps that the stored lines do not list, and the lines for the next run. With `selected`, the other targets keep
 * their lines. The local layer's gaps get lines of their own, which are not committed.
 */
export function compareGaps(
  { gaps, source, personal }: Build,
  stored: GapLines,
  selected?: readonly string[],
): { fresh: Gap[]; lines: GapLines } {
  const isLeftOut = (target: string): boolean => selected !== undefined && !selected.includes(target);
  const known = new GapTable([...stored.shared, ...stored.personal]);
  const keptOf = (lines: readonly string[]): GapTable => new GapTable(selected ? lines : [], isLeftOut);
  const [shared, own] = [keptOf(stored.shared), keptOf(stored.personal)];
  const ownKey = specKeys(source);
  const teamKey = personal?.teamSource ? specKeys(personal.teamSource) : ownKey;
  const fresh = gaps.filter((gap) => {
    if (isLeftOut(gap.target)) return false;
    const inTeam = personal?.gaps?.has(gap) ? undefined : teamKey(gap);
    // A gap of something that is no spec, such as an overlay, has no hash.
    const spec = inTeam ?? ownKey(gap) ?? `${asWord(gap.item.path)}\t-`;
    const isPersonal = personal?.gaps?.has(gap) || (!inTeam && ownKey(gap));
    (isPersonal ? own : shared).add(spec, gap);
    return !known.has(spec, gap);
  });
  return { fresh, lines: { shared: shared.lines(), personal: own.lines() } };
}
