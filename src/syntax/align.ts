/** Finds what two lists of lines have in common, in about linear time. */
import { diffArrays } from "diff";
import { groupBy } from "./data.ts";

/** The index of a line in the first list, and of the same line in the second. */
export type Match = [left: number, right: number];

/** The exact search is quadratic in the number of differences, so it gives up past this many. */
const MAX_EDITS = 200;

function exactMatches(left: readonly string[], right: readonly string[]): Match[] | undefined {
  const changes = diffArrays([...left], [...right], { maxEditLength: MAX_EDITS });
  let [a, b] = [0, 0];
  return changes?.flatMap(({ added, removed, count }) => {
    const matches = Array.from({ length: added || removed ? 0 : count }, (_, step): Match => [a + step, b + step]);
    if (!added) a += count;
    if (!removed) b += count;
    return matches;
  });
}

/** The longest subsequence whose right indexes increase. `matches` must be sorted by their left index. */
function longestIncreasing(matches: readonly Match[]): Match[] {
  interface Chain {
    match: Match;
    previous?: Chain;
  }
  const ends: Chain[] = [];
  for (const match of matches) {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] as Chain).match[1] < match[1]) low = middle + 1;
      else high = middle;
    }
    ends[low] = { match, previous: ends[low - 1] };
  }
  const longest: Match[] = [];
  for (let chain = ends.at(-1); chain; chain = chain.previous) longest.push(chain.match);
  return longest.reverse();
}

/** Pairs the lines that both lists have equally often, as patience diff does with unique lines. */
function anchorsOf(left: readonly string[], right: readonly string[]): Match[] {
  const inRight = groupBy([...right.keys()], (at) => right[at]);
  const matches = [...groupBy([...left.keys()], (at) => left[at])].flatMap(([line, places]) => {
    const others = inRight.get(line) ?? [];
    return others.length === places.length ? places.map((at, step): Match => [at, others[step] as number]) : [];
  });
  return longestIncreasing(matches.sort(([a], [b]) => a - b));
}

/** The common lines, in order. Lists that differ a lot are first cut at anchors, and compared between those. */
export function matchLines(left: readonly string[], right: readonly string[]): Match[] {
  const exact = exactMatches(left, right);
  if (exact) return exact;
  const matches: Match[] = [];
  let [a, b] = [0, 0];
  for (const anchor of [...anchorsOf(left, right), [left.length, right.length] as Match]) {
    const between = exactMatches(left.slice(a, anchor[0]), right.slice(b, anchor[1])) ?? [];
    for (const [x, y] of between) matches.push([a + x, b + y]);
    matches.push(anchor);
    [a, b] = [anchor[0] + 1, anchor[1] + 1];
  }
  return matches.slice(0, -1);
}

/** The lines from `start` up to `end` of the first list are replaced by `added`. */
export interface Hunk {
  start: number;
  end: number;
  added: string[];
}

export function changedRuns(left: readonly string[], right: readonly string[]): Hunk[] {
  let [a, b] = [0, 0];
  return [...matchLines(left, right), [left.length, right.length] as Match].flatMap(([x, y]) => {
    const hunks = x > a || y > b ? [{ start: a, end: x, added: right.slice(b, y) }] : [];
    [a, b] = [x + 1, y + 1];
    return hunks;
  });
}
