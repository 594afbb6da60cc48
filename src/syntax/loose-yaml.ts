/**
 * People write `globs: *.ts`, `description: Ship it: tag and push` and `argument-hint: [tag]`. Strict YAML rejects
 * the first two and reads the third as a list. This puts such values in quotes, and leaves other YAML as it is.
 */
import { splitOutsideBrackets } from "./words.ts";

export interface Quoting {
  from: number;
  to: number;
  strict: string;
  /** Strict YAML accepts the value too, but reads it differently. */
  isValid: boolean;
}

/** Keys whose value is always text, whatever it looks like. */
const TEXT_KEYS = new Set(["description", "argument-hint"]);
const LINE = /^( *(?:- +)*)(?:([\w$][\w$.-]*):(?: +|$))?(.*)$/;
const QUOTED = /^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')/;
const BAD_ESCAPE = /\\(?![0abtnvfre "/\\N_LP\t]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})/;
const CLOSERS: Record<string, string> = { "[": "]", "{": "}" };

const DRIVE_PATH = /^"[A-Za-z]:(?:\\[^\\"]+)+"$/;

/** In text, `#12` is an issue number, not a comment. */
function withoutComment(value: string, isText: boolean): string {
  const comment = value.search(isText ? /\s#(?!\d)/ : /\s#/);
  return (comment < 0 ? value : value.slice(0, comment)).trimEnd();
}

function startsLoosely(value: string, anchors: Set<string>): boolean {
  if (value.startsWith("*")) return !anchors.has(value.slice(1));
  return /^[@`%]/.test(value) || (value.startsWith("!") && !/^!(?:literal(?:\s|$)|!)/.test(value));
}

function strictQuoted(value: string, isText: boolean): string | undefined {
  const quoted = QUOTED.exec(value)?.[0];
  if (!quoted) return undefined;
  const rest = value.slice(quoted.length);
  if (/^\s*(?:#|$)/.test(rest)) {
    const windowsPath = value.startsWith('"') && BAD_ESCAPE.test(quoted.replaceAll("\\\\", ""));
    return windowsPath ? JSON.stringify(quoted.slice(1, -1)) : undefined;
  }
  const items = splitOutsideBrackets(value, ",");
  if (!isText && items.length > 1 && items.every((item) => QUOTED.exec(item)?.[0] === item)) return `[${value}]`;
  if (!isText && rest.trimStart().startsWith(":")) return undefined;
  const wrapped = value.length > 1 && value.at(-1) === value[0];
  return JSON.stringify(wrapped && !/^\s/.test(rest) ? value.slice(1, -1) : value);
}

function strictBracketed(value: string, isText: boolean, anchors: Set<string>): string | undefined {
  const closer = CLOSERS[value[0] ?? ""] ?? "";
  if (value.split(value[0] ?? "").length !== value.split(closer).length) return undefined;
  if (isText) return JSON.stringify(value);
  if (!value.endsWith(closer)) return /["']/.test(value) ? undefined : JSON.stringify(value);
  if (closer === "}") return undefined;
  const items = splitOutsideBrackets(value.slice(1, -1), ",");
  const loose = (item: string): boolean => startsLoosely(item, anchors) || /^[^"'[{]+[[{]/.test(item);
  if (!items.some(loose)) return undefined;
  return `[${items.map((item) => (loose(item) ? JSON.stringify(item) : item)).join(", ")}]`;
}

/** The value in strict YAML, or undefined if it is already valid or its meaning cannot be guessed. */
function strictValue(
  value: string,
  key: string | undefined,
  isText: boolean,
  anchors: Set<string>,
): string | undefined {
  if (/^["']/.test(value)) return strictQuoted(value, isText);
  if (/^[[{]/.test(value)) return strictBracketed(value, isText, anchors);
  if (/^(?:&|!literal\s|!!)/.test(value)) return undefined;
  const loose = startsLoosely(value, anchors) || (key !== undefined && /:(?:\s|$)/.test(value));
  return loose ? JSON.stringify(value) : undefined;
}

/** Valid YAML that would lose text: `Fix issue #12`, and `"C:\new"` with a line break for its `\n`. */
function meantValue(value: string, isText: boolean): string | undefined {
  if (isText) return /^[^"'&!].*\s#\d/.test(value) ? JSON.stringify(value) : undefined;
  return DRIVE_PATH.test(value) ? JSON.stringify(value.slice(1, -1)) : undefined;
}

function indentOf(line: string): number {
  const first = line.search(/\S/);
  return first < 0 ? Number.POSITIVE_INFINITY : first;
}

/** Whether a line without a key starts a value, and not a mapping whose first key has quotes or spaces. */
function startsValue(written: string): boolean {
  if (/^["']/.test(written)) return !/^\s*:/.test(written.replace(QUOTED, ""));
  return /^[[{|>]/.test(written) || (/^[^#?]/.test(written) && !/:(?:\s|$)/.test(written));
}

/** Lines that are clearly strict YAML: a value in quotes with no quote inside, a list of such, or plain words. */
const PLAINLY_STRICT =
  /^(?:[\w-]+:(?: (?:"[^"\\\n]*"|(?<!(?:description|argument-hint): )\[(?:"[^"\\\n]*"(?:, )?)*\]|\w[^:#\n]*))?\n)*$/;

export function quoteLooseValues(text: string): { text: string; changes: Quoting[] } {
  if (text.length < 10_000 && PLAINLY_STRICT.test(text)) return { text, changes: [] };
  const anchors = new Set(Array.from(text.matchAll(/&([^\s,[\]{}]+)/g), (match) => match[1] ?? ""));
  const lines = text.split("\n");
  const changes: Quoting[] = [];
  let offset = 0;
  /** The indentation of the last key, while its value has not started. */
  let openIndent: number | undefined;
  for (let index = 0; index < lines.length; ) {
    const line = lines[index] ?? "";
    const [, lead = "", key, written = ""] = LINE.exec(line) ?? [];
    const isText = lead === "" && TEXT_KEYS.has(key ?? "");
    // A formatter takes `argument-hint: [a, b]` for a list, and moves a long one below its key.
    const isMovedList = isText && written === "" && /^ +\[/.test(lines[index + 1] ?? "");
    const hasValue = isMovedList || (written !== "" && !/^(?:#|&\S+\s*$)/.test(written));
    const isEntry = (key !== undefined || lead.includes("-")) && hasValue;
    const column = line.length - written.length;
    // Deeper lines after a value continue it: a block scalar, or a value that wraps.
    const parentIndent = key === undefined ? lead.lastIndexOf("-") : lead.length;
    const opensMapping = key === undefined && /:(?:\s|$)/.test(written) && !/^[|>]/.test(written);
    let next = index + 1;
    while (isEntry && !opensMapping && next < lines.length && indentOf(lines[next] ?? "") > parentIndent) next++;
    // A formatter moves a long value to the lines below its key. Those are text, also where they hold `: `.
    if (openIndent !== undefined && key === undefined && !lead.includes("-") && startsValue(written))
      while (next < lines.length && indentOf(lines[next] ?? "") > openIndent) next++;
    if (!/^\s*(?:#|$)/.test(line)) openIndent = key !== undefined && !isEntry ? lead.length : undefined;
    while (next > index + 1 && /^\s*(?:#|$)/.test(lines[next - 1] ?? "")) next--;
    const own = lines.slice(index, next);
    const length = own.join("\n").length;

    const wraps = own.length > 1;
    if (isEntry && !opensMapping && !/^[|>]/.test(written) && (!wraps || (isText && !/^["']/.test(written)))) {
      const parts = [written, ...own.slice(1)].map((part) => part.trim()).join(" ");
      const joined = isMovedList ? parts.replace(/^ \[ ?/, "[").replace(/,? \]$/, "]") : parts;
      const value = /^["']/.test(joined) || /^[[{].*["']/.test(joined) ? joined : withoutComment(joined, isText);
      const repaired = strictValue(value, key, isText, anchors);
      const strict = repaired ?? meantValue(value, isText);
      if (strict !== undefined) {
        const spaced = line.endsWith(":") && isMovedList ? ` ${strict}` : strict;
        const to = offset + (wraps ? length : column + value.length);
        changes.push({ from: offset + column, to, strict: spaced, isValid: repaired === undefined });
        lines.fill("", index, next);
        lines[index] = line.slice(0, column) + spaced;
      }
    }
    offset += length + 1;
    index = next;
  }
  return { text: changes.length > 0 ? lines.join("\n") : text, changes };
}
