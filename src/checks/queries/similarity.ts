/** Finds pairs of texts that share most of their words. */

/**
 * How many earlier texts with the same word are compared. The limit keeps the search linear when all texts are
 * alike.
 */
const CANDIDATES = 8;

/**
 * The pairs, earlier item first, whose word sets have a Jaccard similarity of at least `threshold`. Two such sets
 * must share one of their rarest words, so only those are indexed.
 */
export function* similarPairs<T>(
  items: readonly T[],
  wordsOf: (item: T) => string[],
  threshold: number,
  mayPair: (a: T, b: T) => boolean,
): Generator<[T, T, similarity: number]> {
  const sets = items.map((item) => ({ item, words: new Set(wordsOf(item)) }));
  const counts = new Map<string, number>();
  for (const { words } of sets) for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  const holders = new Map<string, typeof sets>();
  for (const set of sets) {
    const { size } = set.words;
    const rarest = [...set.words]
      .sort((a, b) => (counts.get(a) ?? 0) - (counts.get(b) ?? 0) || (a < b ? -1 : 1))
      .slice(0, size - Math.ceil(threshold * size - 1e-9) + 1);
    for (const other of new Set(rarest.flatMap((word) => holders.get(word) ?? []))) {
      if (Math.min(size, other.words.size) < threshold * Math.max(size, other.words.size) - 1e-9) continue;
      let shared = 0;
      for (const word of set.words) if (other.words.has(word)) shared++;
      const similarity = shared / (size + other.words.size - shared);
      if (similarity >= threshold && mayPair(other.item, set.item)) yield [other.item, set.item, similarity];
    }
    for (const word of rarest) holders.set(word, [...(holders.get(word) ?? []).slice(1 - CANDIDATES), set]);
  }
}
