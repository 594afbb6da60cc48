/** Hides credentials in the text of a file before a part of it is printed. It needs no parse, so it works on a broken file too. */
import {
  COMMAND_KEY,
  findSecrets,
  inArgument,
  inArguments,
  inCommand,
  inNamedValue,
  inRule,
  isSecretName,
  type Literal,
  MAX_NESTING,
  mask,
  maskSecrets,
  URL_KEY,
  VARIABLE_MAP,
} from "./secrets.ts";

type Range = [start: number, end: number];

const QUOTED = String.raw`"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?`;
/** A key of JSON, YAML, TOML or a shell, up to its value; or the end of a TOML table's name. */
const KEY = /(?<![\w-])([\w-]{1,80})["']?[ \t]*(?:[:=](?!\/\/)[ \t]*|\][ \t]*$)/gm;
const SCALAR = new RegExp(String.raw`${QUOTED}|(?:\$\{[^{}\n]*\}|[^\n,{}[\]])+`, "y");
const LINE_SCALAR = new RegExp(`${QUOTED}|.+`, "y");
const WORD = new RegExp(String.raw`${QUOTED}|(?:Bearer |Basic )?[^\s"',}&]+`, "y");
const LIST_ITEM = new RegExp(String.raw`${QUOTED}|(?!- )[^\s,[\]"'][^\n,\]]*`, "g");
const BRACKET = new RegExp(String.raw`${QUOTED}|[[\]{}]`, "g");
const SECRET_OPTION = /(?<![\w-])(--[\w-]{1,60})["']?,? ["']?([^\s"',`]+)/g;
const SHELL_RULE = /\bBash\([^()\n]*\)/g;
/** After `token:` or `password =`, these start a sentence, a type or an expression. */
const PROSE = /(?:[A-Z]?[a-z]+|\d{1,3}) [a-z]/y;
const CODE = /(?:string|str|number|boolean|await|new)[\s;,]|[A-Za-z_.]+[([][\w"')]/y;

function matchAt(pattern: RegExp, text: string, start: number): RegExpExecArray | null {
  pattern.lastIndex = start;
  return pattern.exec(text);
}

/** Where the mapping or list ends that follows a key: at its closing bracket, the next table, or the next outer line. */
function endOfBlock(text: string, key: RegExpExecArray): number {
  const start = key.index + key[0].length;
  if (key[0].includes("]")) return matchAt(/^[ \t]*\[/gm, text, start)?.index ?? text.length;
  if (matchAt(/\s*[[{]/y, text, start)) {
    let depth = 0;
    for (let found = matchAt(BRACKET, text, start); found; found = BRACKET.exec(text)) {
      if (/^[[{]/.test(found[0])) depth++;
      else if (/^[\]}]/.test(found[0]) && --depth === 0) return found.index;
    }
    return text.length;
  }
  if (!matchAt(/(?:[|>][+-]?)?[ \t]*(?:#.*)?$/my, text, start)) return start;
  const indent = Math.min(key.index - text.lastIndexOf("\n", key.index) - 1, 200);
  return matchAt(new RegExp(`\\n {0,${indent}}(?!- )[^\\s#]`, "g"), text, start)?.index ?? text.length;
}

function unquoted(token: string): string {
  return token.trim().replace(/^["']|["']$/g, "");
}

/** The ranges of the literals in a token. Where quoting has changed a literal, the whole token is hidden. */
function rangesOf(token: string, start: number, literals: readonly Literal[]): Range[] {
  return literals.map(({ text }) => {
    const at = token.lastIndexOf(text);
    return at < 0 ? [start, start + token.length] : [start + at, start + at + text.length];
  });
}

function inList(text: string, start: number, end: number): Range[] {
  const items = [...text.slice(start, end).matchAll(LIST_ITEM)];
  const literals = inArguments(items.map(([token]) => unquoted(token)));
  return items.flatMap(({ 0: token, index }, at) => rangesOf(token, start + index, literals[at] ?? []));
}

function* inRules(text: string): Generator<Range> {
  for (const { 0: rule, index } of text.matchAll(SHELL_RULE)) yield* rangesOf(rule, index, inRule(rule));
}

function* secretRanges(text: string): Generator<Range> {
  for (const { start, end } of findSecrets(text)) yield [start, end];
  for (const { 0: whole, 1: option = "", 2: word = "", index } of text.matchAll(SECRET_OPTION))
    if (isSecretName(option)) yield* rangesOf(whole, index, inArgument(option, word));
  yield* inRules(text);
  let [mapEnd, valueEnd] = [0, 0];
  /** Where each value ends that contains the current key. Past `MAX_NESTING` of them, the rest is hidden unread. */
  let openEnds: number[] = [];
  for (const key of text.matchAll(KEY)) {
    if (key.index < valueEnd) continue;
    openEnds = openEnds.filter((end) => end > key.index);
    const [name, start] = [key[1] ?? "", key.index + key[0].length];
    const isInMap =
      key.index < mapEnd || /(?:env|headers)\.["']?$/.test(text.slice(Math.max(key.index - 9, 0), key.index));
    const isCommand = !isInMap && COMMAND_KEY.test(name);
    if (openEnds.length >= MAX_NESTING) {
      valueEnd = Math.max(...openEnds);
      yield [key.index, valueEnd];
    } else if (!isInMap && VARIABLE_MAP.test(name)) {
      // A mapping that was written as `env: KEY=value` by mistake is quoted in an error.
      mapEnd = Math.max(endOfBlock(text, key), start + (matchAt(SCALAR, text, start)?.[0].length ?? 0));
      openEnds.push(mapEnd);
    } else if (isInMap || isCommand || URL_KEY.test(name)) {
      const blockEnd = endOfBlock(text, key);
      const startsLine = /(?:^|\n)[ \t-]*$/.test(text.slice(Math.max(key.index - 100, 0), key.index));
      const token = blockEnd > start ? "" : (matchAt(startsLine ? LINE_SCALAR : SCALAR, text, start)?.[0] ?? "");
      const value = unquoted(token);
      yield* rangesOf(token, start, isCommand ? inCommand(value.replaceAll('\\"', '"')) : inNamedValue(name, value));
      // A name such as `DB_NAME` lets a value be copied, but nobody needs to see it printed.
      if (isInMap) yield* rangesOf(token, start, inNamedValue("", value));
      if (isCommand) yield* inList(text, start, blockEnd);
      else if (isInMap && /[|>]/.test(text.charAt(start))) yield [start + 1, blockEnd];
      else if (isInMap && isSecretName(name) && blockEnd > start && !/[:{]/.test(text.slice(start, blockEnd)))
        yield [start, blockEnd];
      valueEnd = start + token.length;
      openEnds.push(blockEnd);
    } else if (isSecretName(name)) {
      const token = matchAt(WORD, text, start)?.[0] ?? "";
      const isCode = / $/.test(key[0]) && matchAt(CODE, text, start) !== null;
      const isSentence = /: $/.test(key[0]) && matchAt(PROSE, text, start) !== null;
      if (!isCode && !isSentence) yield* rangesOf(token, start, inNamedValue(name, unquoted(token)));
      openEnds.push(start + token.length);
    }
  }
}

function withStars(text: string, ranges: Iterable<Range>): string {
  let [result, from] = ["", 0];
  for (const [start, end] of [...ranges].sort(([a], [b]) => a - b)) {
    if (end <= from) continue;
    const value = text.slice(Math.max(start, from), end);
    const shown = start < from ? "" : mask(value).replace(/\*+$/, "");
    result += text.slice(from, start) + shown + value.slice(shown.length).replace(/[^\r\n]/g, "*");
    from = end;
  }
  return result + text.slice(from);
}

/** The text with stars over each credential and each value that could be one. Every offset and line stays as it was. */
export function withoutSecrets(text: string): string {
  return withStars(text, secretRanges(text));
}

/** A message with its tokens masked, and the passwords of the permission rules that it quotes. */
export function maskMessage(text: string): string {
  return maskSecrets(withStars(text, inRules(text)));
}
