/** Splits lists, suggests a word for a typo, and builds phrases for messages. */
import { distance } from "fastest-levenshtein";

/** Splits at any of `separators`, except inside brackets of any kind or a quoted item. Items are trimmed. */
export function splitOutsideBrackets(text: string, separators: string): string[] {
  const items: string[] = [];
  let [depth, start, quote, fresh] = [0, 0, "", true];
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    const wasFresh = fresh;
    fresh &&= char === " ";
    if (char === "\\") at++;
    else if (quote) quote = char === quote ? "" : quote;
    else if (wasFresh && (char === '"' || char === "'")) quote = char;
    else if ("([{".includes(char)) depth++;
    else if (")]}".includes(char)) depth = Math.max(depth - 1, 0);
    else if (depth === 0 && separators.includes(char)) {
      items.push(text.slice(start, at));
      [start, fresh] = [at + 1, true];
    }
  }
  return [...items, text.slice(start)].map((item) => item.trim()).filter((item) => item !== "");
}

/** The known word that `word` is most likely a typo for, ignoring case. */
export function nearest(word: string, known: Iterable<string>, maxEdits = word.length > 4 ? 2 : 1): string | undefined {
  let [best, bestEdits]: [string | undefined, number] = [undefined, maxEdits + 1];
  const typed = word.toLowerCase();
  for (const candidate of known) {
    if (Math.abs(candidate.length - typed.length) >= bestEdits) continue;
    const lower = candidate.toLowerCase();
    const measured = distance(typed, lower);
    // Two swapped letters count as one typo, although they are two edits.
    const swapped = measured === 2 && [...typed].sort().join("") === [...lower].sort().join("");
    const edits = swapped ? 1 : measured;
    if (edits < bestEdits) [best, bestEdits] = [candidate, edits];
  }
  return best;
}

/** A help text. With `typo`, an editor can offer the correction as a fix. */
export interface Advice {
  help: string;
  typo?: { written: string; meant: string };
}

/** "Did you mean `x`?", or `otherwise` when no word was meant. */
export function didYouMean(written: string, meant: string | undefined, otherwise: string): Advice {
  return meant ? { help: `Did you mean \`${meant}\`?`, typo: { written, meant } } : { help: otherwise };
}

/** Suggests the nearest known word. */
export function suggestion(word: string, known: Iterable<string>, otherwise: string): Advice {
  return didYouMean(word, nearest(word, known), otherwise);
}

/** The same as text alone, for a word that is in no file. */
export function suggest(word: string, known: Iterable<string>, otherwise: string): string {
  return suggestion(word, known, otherwise).help;
}

/** "a", "a and b", "a, b and c". */
export function listWords(words: readonly string[], conjunction = "and"): string {
  return words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} ${conjunction} ${words.at(-1)}`;
}

/** "1 rule", "2 rules". */
export function countOf(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** Names the known words that are nearest to `word`, however far they are. One that contains it comes first. */
export function suggestNames(word: string, known: readonly string[], most = 3): string {
  const typed = word.toLowerCase();
  const rank = (name: string): number =>
    distance(typed, name) / Math.max(typed.length, name.length) - Number(name.includes(typed));
  const ranked = known.map((name) => ({ name, rank: rank(name.toLowerCase()) })).sort((a, b) => a.rank - b.rank);
  const names = ranked.slice(0, most).map(({ name }) => `\`${name}\``);
  return `${known.length > most ? "The nearest are" : "It has"} ${listWords(names)}.`;
}
