/** The meaning of JSON, YAML, TOML, JavaScript, CSS and HTML: a text that is the same for every layout of the code. */
import jsTokens from "js-tokens";
import { CORE_SCHEMA, loadAll } from "js-yaml";
import { type ParseError, parse } from "jsonc-parser";
import { commentsOf } from "./comments.ts";
import { canonical, lookUp, type Value } from "./data.ts";
import { LIMITS } from "./limits.ts";
import { collapseSpace } from "./text.ts";
import { parseToml } from "./toml.ts";

/** A comment is content: somebody wrote it, and a compile would delete it. */
function withComments(extension: string, text: string, value: unknown): string {
  const comments = commentsOf({ path: `.${extension}`, text }).map((comment) => comment.text);
  return canonical([value as Value, comments]);
}

function jsonMeaning(text: string): string | undefined {
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  return errors.length > 0 ? undefined : withComments("json", text, value);
}

function yamlMeaning(text: string): string | undefined {
  // A few aliases can stand for a huge value.
  const aliases = text.includes("&") ? (text.match(/(?<=[\s[,])\*\w/g)?.length ?? 0) : 0;
  if (2 ** aliases > LIMITS.yamlExpansion) return undefined;
  return withComments("yaml", text, loadAll(text, null, { schema: CORE_SCHEMA }));
}

function tomlMeaning(text: string): string {
  return withComments("toml", text, parseToml({ path: "", text }).data);
}

/** A string without its choice of quotes. */
function stringMeaning(literal: string): string {
  return literal.slice(1, -1).replace(/\\(.)/gs, (pair, char) => (`'"`.includes(char) ? char : pair));
}

/** Whether a formatter may add or remove this token: a semicolon that ends a statement, or a trailing comma. */
function isOptional(token: string, previous = "", next = ""): boolean {
  if (token === ";") return !/^[(;]$/.test(previous);
  return token === "," && /^[)\]}]$/.test(next) && !/^[,[]$/.test(previous);
}

/** What may follow a whole value: the end, a separator, a closing bracket, or the first word of the next statement. */
const ENDS_VALUE = /^(?:[,;)\]}]?$|(?!(?:as|in|instanceof|satisfies)$)[A-Za-z_$])/;

/** The positions of parentheses around a whole value, as in `a => (b ? c : d)` and `return (a + b);`. */
function spareParentheses(words: readonly string[]): Set<number> {
  const spare = new Set<number>();
  const open: { at: number; isSpare: boolean }[] = [];
  for (const [at, word] of words.entries()) {
    const inner = open.at(-1);
    if (/^[([{]$/.test(word)) {
      // Without its parentheses, `() => ({})` would have a block.
      open.push({ at, isSpare: word === "(" && /^(?:=>?|return)$/.test(words[at - 1] ?? "") && words[at + 1] !== "{" });
    } else if (inner && word === ",") inner.isSpare = false;
    else if (inner && /^[)\]}]$/.test(word)) {
      open.pop();
      if (inner.isSpare && ENDS_VALUE.test(words[at + 1] ?? "")) spare.add(inner.at).add(at);
    }
  }
  return spare;
}

/** The tokens of a script. Other changes, such as new parentheses inside a sum, count as an edit. */
function scriptMeaning(text: string, jsx = false): string {
  const all = [...(jsx ? jsTokens(text, { jsx }) : jsTokens(text))].filter(({ value }) => value.trim() !== "");
  const comments = all.filter(({ type }) => type.endsWith("Comment")).map(({ value }) => collapseSpace(value));
  const tokens = all.filter(({ type }) => !type.endsWith("Comment"));
  const spare = spareParentheses(tokens.map(({ value }) => value));
  const kept = tokens.filter(
    ({ value }, at) => !spare.has(at) && !isOptional(value, tokens[at - 1]?.value, tokens[at + 1]?.value),
  );
  const words = kept.flatMap(({ type, value }, at) => {
    const near = (step: number): string => kept[at + step]?.value ?? "";
    // `(a) => b` is `a => b`, and `(<p />)` is `<p />`.
    if (value === "(" && ((near(2) === ")" && near(3) === "=>") || (jsx && near(1) === "<"))) return [];
    if (value === ")" && ((near(-2) === "(" && near(1) === "=>") || (jsx && near(-1) === ">"))) return [];
    if (type === "JSXText") return collapseSpace(value);
    if (type === "NumericLiteral") return value.toLowerCase();
    if (type !== "StringLiteral" && type !== "JSXString") return value;
    const isKey = near(1) === ":" && /^[{,]$/.test(near(-1)) && /^.[A-Za-z_$][\w$]*.$/.test(value);
    return (isKey ? "" : '"') + stringMeaning(value);
  });
  return JSON.stringify([words, comments]);
}

/** Each odd part is a string, which keeps its white space. */
function styleMeaning(text: string): string {
  const bare = (code: string): string => code.replace(/\s+/g, " ").replace(/ ?([{};,>]) ?|([:(]) | (\))/g, "$1$2$3");
  const parts = text.trim().split(/("[^"\n]*"|'[^'\n]*')/);
  return JSON.stringify(parts.map((part, at) => (at % 2 ? stringMeaning(part) : bare(part).replaceAll(";}", "}"))));
}

function markupMeaning(text: string): string {
  return /<(?:pre|textarea)\b/i.test(text)
    ? text
    : collapseSpace(text).replace(/ ?\/?> ?| (<)/g, (_, opens) => opens ?? ">");
}

const SCRIPTS = "js mjs cjs javascript ts mts cts typescript".split(" ");
const MEANINGS: Record<string, (text: string) => string | undefined> = {
  json: jsonMeaning,
  jsonc: jsonMeaning,
  yaml: yamlMeaning,
  yml: yamlMeaning,
  toml: tomlMeaning,
  css: styleMeaning,
  scss: styleMeaning,
  html: markupMeaning,
  jsx: (text) => scriptMeaning(text, true),
  tsx: (text) => scriptMeaning(text, true),
  ...Object.fromEntries(
    SCRIPTS.map((language) => [language, (text: string) => scriptMeaning(text, /<\/|\/>/.test(text))]),
  ),
};

/** `language` is a file's extension, or a code block's label. Undefined for another language, or for a syntax error. */
export function codeMeaning(language: string, text: string): string | undefined {
  try {
    const meaning = lookUp(MEANINGS, language.toLowerCase())?.(text);
    // A formatter also takes a JSON example that is not quite JSON, such as one with `...` in it.
    return meaning ?? (/^jsonc?$/i.test(language) ? `~${scriptMeaning(text)}` : undefined);
  } catch {
    return undefined;
  }
}
