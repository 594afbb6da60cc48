/** Finds the parts of `env`, headers, URLs, commands and arguments that are a credential, or that could be one. */
import { isFields, type KeyPath, type Value } from "./data.ts";
import { findSecrets, isSecretName, isStandIn, looksRandom, maybeSecretName } from "./secrets.ts";

/** A piece of a value. `likely`: its name or its form says that it is a credential. Otherwise nothing rules that out. */
export interface Literal {
  text: string;
  likely: boolean;
}

/** The keys under which tools keep environment variables and HTTP headers. */
export const VARIABLE_MAP = /^(?:env|environment|(?:http_)?headers|set)$/;
/** The keys whose value is a command line, or a list of its words. */
export const COMMAND_KEY =
  /^(?:args|command(?:Windows)?|bash|powershell|setup(?:-windows)?|cleanup|install|\w+[Hh]elper)$/;
/** `url`, `serverUrl` or `REDIRECT_URI`, but not `curl`. */
export const URL_KEY = /(?:^|[_-])ur[il]$|U(?:r[il]|R[IL])$(?<!CURL)/;

const REFERENCES =
  /\$\{\{.*?\}\}|\$\{[^{}]*\}|\$\([^()]*\)|\{(?:env|file):[^{}]*\}|\{\{.*?\}\}|(?<![A-Za-z\d])\$[A-Za-z_]\w*|%[A-Za-z_]\w{2,}%|^op:\/\/.*/g;
const FALLBACK = /\$\{(\w+):?[-=]([^{}]+)\}/g;
const URL_PARTS = /^[a-z][\w+.:-]*:\/\/(?:([^/@]*)@)?[^/?#;]*([^?#;]*)(.*)$/is;
const PATH =
  /^(?:[~.]{0,2}[/\\]|[A-Za-z]:[/\\])|^[\w./\\-]+\.(?:json|ya?ml|toml|pem|key|env|txt|db|sqlite|[cm]?[jt]s|py|sh)$/;
/** Words and numbers joined by punctuation, as in `us-east-1`, `application/json` or `gpt-4o`. */
const PLAIN = /^[\w .,:;/\\@*=+~-]*$/;
const COMMON_WORD =
  /^(?:true|false|development|production|staging|verbose|warning|default|enabled|disabled|localhost|readonly)$/i;
/** Names of settings that hold no credential. */
const SETTING_NAME =
  /(?:^|[_-])(?:env|environment|mode|level|host|hostname|port|region|zone|profile|dirs?|directory|path|file|folder|root|home|model|version|type|accept|agent|format|lang|language|locale|tz|timezone|timeout|name|user|username|org|owner|team|project|repo|branch|workspace|namespace|database|schema|transport|options|tools|toolsets|features|debug|encoding|url|endpoint|domain|site|provider|ms|size|limit|tokens)$|^\w*PATH$/i;
/** Short options that often take a password, a key or a token. */
const SECRET_OPTION = /^-[pPktua]$/;
/** A commit or an image's digest, which pins a version. */
const PIN = /[@#](?:sha256:)?[\da-f]{7,64}$/;
/** One word with digits, and with both cases or a symbol that no name has. */
const PASSWORD_LIKE = /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z!#%^])[A-Za-z\d][A-Za-z\d!#%^$@]{6,63}$/;
const JSON_PAIR = /\\?"([\w.-]+)\\?"\s*:\s*\\?"([^"\\]*)/g;

function literal(text: string, likely: boolean): Literal[] {
  return text === "" ? [] : [{ text, likely }];
}

/** What is left of a text without its references, and without the scheme of an `Authorization` header. */
function literalParts(text: string): string[] {
  return text
    .replace(/^(?:Bearer|Basic|token)(?: +|$)/i, "")
    .split(REFERENCES)
    .map((part) => part.trim())
    .filter((part) => /[\p{L}\d]/u.test(part));
}

function inUrl(url: string): Literal[] {
  const [, user = "", path = "", query = ""] = URL_PARTS.exec(url.replace(REFERENCES, "${}")) ?? [];
  const password = user.slice(user.indexOf(":") + 1);
  return [
    ...(isStandIn(password) ? [] : literal(password, user.includes(":") || looksRandom(password))),
    ...path
      .replace(PIN, "")
      .split("/")
      .flatMap((step) => (looksRandom(step, 10) ? literal(step, looksRandom(step, 20)) : [])),
    ...query.split(/[?#&;]/).flatMap((pair) => inNamedValue(...splitPair(pair))),
  ];
}

function splitPair(pair: string): [name: string, value: string] {
  const [, name = "", value = pair] = /^\s*([\w .-]+?)\s*(?:=(?!=*$)|: *(?!\/\/))(.*)$/s.exec(pair) ?? [];
  return [name, value];
}

/** A value that holds no reference. */
function inPlainValue(name: string, text: string): Literal[] {
  if (text.length < 200 && isStandIn(text) && !looksRandom(text) && !text.includes("=")) return [];
  if (/^-?[\d.]{1,5}$/.test(text) && !/(?:pass(?:word)?|pin)$/i.test(name)) return [];
  if (COMMON_WORD.test(text) || (/^\d+$/.test(text) && SETTING_NAME.test(name))) return [];
  if (PATH.test(text)) return looksRandom(text) ? literal(text, maybeSecretName(name)) : [];
  if (isSecretName(name) && !/tokens$/i.test(name)) return literal(text, !/^[\d.]+$|=$/.test(text) || text.length > 12);
  if (/^[A-Za-z]{1,5}$/.test(text)) return [];
  if (maybeSecretName(name)) return literal(text, looksRandom(text, 10) || (text.length >= 12 && /\d/.test(text)));
  // A connection string, or options.
  if (/^[\w .-]+=[^=]/.test(text))
    return text.split(/[;&]| (?=[\w-]+=)/).flatMap((pair) => inNamedValue(...splitPair(pair)));
  if (looksRandom(text, 10))
    return literal(text, looksRandom(text, 24) && !/(?:id|sha|hash|commit|digest|rev|ref)s?$/i.test(name));
  return SETTING_NAME.test(name) && PLAIN.test(text) ? [] : literal(text, false);
}

/** The value of a variable, a header, a query parameter or an option. */
export function inNamedValue(name: string, value: string): Literal[] {
  const pairs = [...value.matchAll(JSON_PAIR)];
  if (pairs.length > 0) return pairs.flatMap(([, key = "", text = ""]) => inNamedValue(key, text));
  const fallbacks = [...value.matchAll(FALLBACK)].flatMap(([, variable = "", text = ""]) =>
    inNamedValue(maybeSecretName(name) ? name : variable, text),
  );
  if (URL_PARTS.test(value) && !value.startsWith("op://")) return [...fallbacks, ...inUrl(value)];
  return [...fallbacks, ...literalParts(value).flatMap((part) => inPlainValue(name, part))];
}

/** A word with no name of its own, such as a package or a path, is harmless unless it looks generated. */
function inWord(word: string): Literal[] {
  if (URL_PARTS.test(word) || /^\{\s*\\?"/.test(word)) return inNamedValue("", word);
  if (/\s/.test(word) && !/^[\w-]+[:=]/.test(word)) return inCommand(word);
  const [name, value] = splitPair(word);
  const isVariable = /^[A-Z][A-Z\d_]*=|^[A-Z][\w-]*: |^\w[\w ]*=.*;/.test(word);
  if (name && (isVariable || maybeSecretName(name))) return inNamedValue(name, value);
  if (name && word.startsWith(`${name}=`)) return inWord(value);
  const fallbacks = [...word.matchAll(FALLBACK)].flatMap(([, variable = "", text = ""]) =>
    maybeSecretName(variable) ? inNamedValue(variable, text) : inWord(text),
  );
  const random = literalParts(word.replace(PIN, "")).filter(
    (part) => (looksRandom(part, 12) || PASSWORD_LIKE.test(part)) && !PATH.test(part),
  );
  return [...fallbacks, ...random.flatMap((part) => literal(part, /^[\w+-]+=*$/.test(part) && looksRandom(part, 24)))];
}

/** One argument, and the one before it. */
export function inArgument(before: string, word: string): Literal[] {
  if (/^-p(?=.*\d)(?=.*[A-Za-z])[^\s=/]{5,}$/.test(word)) return literal(word.slice(2), false);
  if (word.startsWith("-")) return inWord(word);
  if (/^(?:-H|--headers?)$/.test(before) && word.includes(":")) return inNamedValue(...splitPair(word));
  if (/^--[\w-]+$/.test(before) && maybeSecretName(before)) {
    // An option such as `--use-token` takes no value.
    const isSwitch = /^--(?:no|use|with|skip|enable|disable)-/.test(before);
    return isSwitch ? inWord(word) : inNamedValue(before, word);
  }
  // The same letters also stand before a port, a package, a folder or an image.
  const isName =
    /^[\d:.]+$|^[@$]|\/|@(?:latest|\d)|^[a-z]+(?:[-_.][a-z]+)+$|^[a-z]{1,7}$/.test(word) || PATH.test(word);
  const isLogin = /^(?:-u|--user)$/.test(before) && /^[^:]+:\D/.test(word);
  if (isLogin) return inNamedValue("password", word.slice(word.indexOf(":") + 1));
  if (!SECRET_OPTION.test(before) || isName || /\s/.test(word) || isStandIn(word)) return inWord(word);
  return literal(word, looksRandom(word, 10));
}

export function inCommand(command: string): Literal[] {
  const words = (command.match(/(?:"[^"]*"|'[^']*'|[^\s"';&|])+/g) ?? []).map((word) => word.replace(/["']/g, ""));
  return words.flatMap((word, at) => inArgument(words[at - 1] ?? "", word));
}

function inText(text: string, path: KeyPath, before: string): Literal[] {
  const [parent, key] = [String(path.at(-2)), path.at(-1)];
  const known = findSecrets(text).map(({ start, end }) => ({ text: text.slice(start, end), likely: true }));
  if (known.length > 0) return known;
  if (typeof key === "number") return COMMAND_KEY.test(parent) ? inArgument(before, text) : [];
  // These name a variable for each header.
  if (/^env_|_env_var$/.test(parent) || key === undefined) return [];
  if (VARIABLE_MAP.test(parent) || isSecretName(key) || URL_KEY.test(key)) return inNamedValue(key, text);
  return COMMAND_KEY.test(key) ? inCommand(text) : [];
}

/** Each literal in a server, a hook or settings that is or could be a credential, and the place of its value. */
export function literalsIn(value: Value | undefined, path: KeyPath = [], before = ""): (Literal & { path: KeyPath })[] {
  if (isFields(value)) return Object.entries(value).flatMap(([key, item]) => literalsIn(item, [...path, key]));
  if (Array.isArray(value)) return value.flatMap((item, at) => literalsIn(item, [...path, at], String(value[at - 1])));
  if (typeof value !== "string" && typeof value !== "number") return [];
  return inText(String(value), path, before).map((found) => ({ ...found, path }));
}

/** The places that hold a credential, going by its name or its form. */
export function secretPaths(value: Value | undefined, path: KeyPath = []): KeyPath[] {
  return [...new Set(literalsIn(value, path).flatMap((found) => (found.likely ? [found.path] : [])))];
}

/** Whether a variable or header has a literal value that is a credential, going by its name or its form. */
export function isSecretField(key: string, value: Value | undefined): boolean {
  return typeof value === "string" && inNamedValue(key, value).some(({ likely }) => likely);
}
