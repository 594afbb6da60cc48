/** Finds the key or value that the cursor is on. Text that is being typed rarely parses, so YAML is read by its lines. */
import { getLocation } from "jsonc-parser";

export interface Cursor {
  part: "key" | "value";
  /** The keys that lead to it, without list indexes. For a key, these are its parents. */
  path: string[];
  /** The offsets of the word at the cursor. */
  start: number;
  end: number;
  /** The keys that the same mapping has already. Only for YAML. */
  siblings: string[];
  /** For a list item that has no key yet, which could become either: the path of the list. */
  mayBeKey?: boolean;
}

const KEY = /^([ -]*)["']?([\w$][\w$./-]*)["']?:(?: |$)/;

function wordAt(text: string, offset: number): Pick<Cursor, "start" | "end"> {
  let [start, end] = [offset, offset];
  while (/[\w-]/.test(text.charAt(start - 1))) start--;
  while (/[\w-]/.test(text.charAt(end))) end++;
  return { start, end };
}

/** The keys of the lines above that contain a line of this indentation. Undefined inside a text of several lines. */
function parentsOf(above: readonly string[], indent: number): string[] | undefined {
  const parents: string[] = [];
  for (const line of above.toReversed()) {
    const [whole, lead = "", key] = KEY.exec(line) ?? [];
    if (!whole || !key || lead.length >= indent) continue;
    if (/^\s*[|>]/.test(line.slice(whole.length))) return undefined;
    parents.unshift(key);
    indent = lead.length;
  }
  return parents;
}

function siblingsOf(above: readonly string[], below: readonly string[], indent: number): string[] {
  return [above.toReversed(), below].flatMap((lines) => {
    const end = lines.findIndex((line) => /^\s*[^\s#]/.test(line) && line.search(/\S/) < indent);
    return lines.slice(0, end < 0 ? undefined : end).flatMap((line) => {
      const [, lead, key] = KEY.exec(line) ?? [];
      return key && lead?.length === indent ? key : [];
    });
  });
}

/** `from` and `to` are the offsets of the YAML in `text`. */
function inYaml(text: string, offset: number, from: number, to: number): Cursor | undefined {
  if (offset < from || offset > to) return undefined;
  const above = text.slice(from, offset).split(/\r?\n/);
  const below = text.slice(offset, to).split(/\r?\n/);
  const before = above.pop() ?? "";
  const line = before + below.shift();
  // A comment, or the pattern in `Bash(npm test)`, holds no names.
  if (/(?:^|\s)#|\([^)]*$/.test(before)) return undefined;
  const lead = /^(?: |-(?= ))*/.exec(line)?.[0] ?? "";
  const parents = parentsOf(above, lead.length);
  if (!parents) return undefined;
  const [whole, , key] = KEY.exec(line) ?? [];
  const word = wordAt(text, offset);
  if (whole && key && before.length >= whole.trimEnd().length) {
    const flow = /\{(?:[^}]*,)?\s*(?:([\w-]+):[^}]*?|[\w-]*)$/.exec(before.slice(whole.length));
    if (flow)
      return { ...word, part: flow[1] ? "value" : "key", path: [...parents, key, flow[1] ?? []].flat(), siblings: [] };
    return before.endsWith(":") ? undefined : { ...word, part: "value", path: [...parents, key], siblings: [] };
  }
  if (!key && lead.includes("-")) return { ...word, part: "value", path: parents, siblings: [], mayBeKey: true };
  if (!/^[ "'-]*[\w-]*$/.test(before)) return undefined;
  return {
    ...word,
    part: "key",
    path: parents,
    siblings: siblingsOf(lead.includes("-") ? [] : above, below, lead.length),
  };
}

function inJson(text: string, offset: number): Cursor | undefined {
  const { path, isAtPropertyKey, previousNode } = getLocation(text, offset);
  const isInText = previousNode && text.charAt(previousNode.offset) === '"' && offset > previousNode.offset;
  if (!isInText || /\([^)]*$/.test(text.slice(previousNode.offset, offset))) return undefined;
  const keys = (isAtPropertyKey ? path.slice(0, -1) : path).filter((step) => typeof step === "string");
  return { ...wordAt(text, offset), part: isAtPropertyKey ? "key" : "value", path: keys, siblings: [] };
}

export function cursorIn(path: string, text: string, offset: number): Cursor | undefined {
  if (/\.jsonc?$/i.test(path)) return inJson(text, offset);
  if (/\.ya?ml$/i.test(path)) return inYaml(text, offset, 0, text.length);
  // Frontmatter that is not closed yet goes on to the end of the file.
  const [, opening = "", lines] = /^(\ufeff?---[ \t]*\r?\n)(.*?)(?:\r?\n---[ \t]*(?:\r?\n|$)|$)/s.exec(text) ?? [];
  return lines === undefined ? undefined : inYaml(text, offset, opening.length, opening.length + lines.length);
}
