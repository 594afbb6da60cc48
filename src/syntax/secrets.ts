/** Finds literal credentials: in plain text, and in the values of a server, a hook or settings. */
import { type Fields, isFields, type KeyPath, type Value } from "./data.ts";

interface Secret {
  /** What it looks like, with its article: "a GitHub token". */
  what: string;
  start: number;
  end: number;
  /** Safe to print. */
  masked: string;
}

/**
 * The known kinds of credential. Each match contains one of the `hints`, and a pattern runs only on a text that has
 * one. A search for plain text is much faster, and V8 does not compile a pattern that never runs.
 * If a pattern has a group, the secret is that group. It ends the match, or comes just before its last character.
 */
const SHAPES: [what: string, hints: string[], pattern: RegExp][] = [
  [
    "a private key",
    ["KEY--"],
    /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----(?:\s|\\n){1,20}[A-Za-z\d+/]{40,}(?:(?:\r?\n|\\n)[ \t]*[A-Za-z\d+/]{16,}=*)*/g,
  ],
  ["an AWS key id", ["KIA", "SIA"], /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g],
  [
    "a GitHub token",
    ["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_"],
    /\b(?:gh[pousr]_[A-Za-z\d]{36,}|github_pat_\w{40,})/g,
  ],
  ["a GitLab token", ["glpat-"], /\bglpat-[\w-]{20,}/g],
  ["a Slack token", ["xox"], /\bxox[abeprs]-\d[A-Za-z\d-]{18,}/g],
  ["an Anthropic key", ["-ant-"], /\bsk-ant-[\w-]{24,}/g],
  ["an OpenAI key", ["sk-"], /\bsk-(?:(?:proj|svcacct|admin)-[\w-]{24,}|[A-Za-z\d]{32,})/g],
  ["a Stripe key", ["_live_"], /\b[sr]k_live_[A-Za-z\d]{20,}/g],
  ["a Google key", ["AIza"], /\bAIza[\w-]{35}/g],
  ["an npm token", ["pm_"], /\bnpm_[A-Za-z\d]{36}/g],
  ["a bearer token", ["Bearer"], /\bBearer +((?=[\w.~+/-]{0,200}\d)[\w.~+/-]{24,}=*)/g],
  ["a password in a URL", ["://"], /:\/\/[^\s:/@"'`]{0,100}:([^\s/@"'`;|<>]{3,200})@/g],
];

const ALL_HINTS = SHAPES.flatMap(([, hints]) => hints);
/** A long word after `=` or `:`. The name before it is looked at only after a match, which keeps the scan quick. */
const LONG_VALUE = /[=:][ "']{0,2}([\w+/-]{24,}=*)/g;

const PLACEHOLDER =
  /xxx|\*\*\*|\.\.\.|example|placeholder|change[_-]?(?:me|it)|replace[_-]?me|redacted|dummy|your[_-]|[_-]here\b|^[<[{].*[>\]}]$|^(?:pass(?:word|wd)?|pwd?|secret|token|postgres|root|admin|user|guest|test|todo|none|null|true|false)$/i;
const REFERENCE = /\$\{[^{}]*\}|\$\(|^(?:\w+ +)?\$[A-Za-z_]\w*$|^%\w+%$|\{\{.{0,200}\}\}|\{(?:env|file):|^op:\/\//;

const SECRET_NAME =
  /(?:(?:api|access|secret|private|app|auth|license|master|account|signing|encryption|subscription)[_-]?key|secret|token|passw(?:or)?d|passphrase|authorization|cookie|(?:^|[_.-])(?:pat|pass|pwd))s?$/i;
/** Such a name holds an identifier as often as a secret: `PROJECT_KEY`, `--auth oauth`. */
const AMBIGUOUS_NAME =
  /(?:key|auth|login|credential|session(?:[_-]?id)?|signature|(?:^|[_.-])(?:sig|sid|pw|pin|code|jwt|salt))s?$/i;

/** Whether a text is a placeholder or a reference to a variable, and so not a real secret. */
function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value) || REFERENCE.test(value);
}

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

function maybeSecretName(name: string): boolean {
  return SECRET_NAME.test(name) || AMBIGUOUS_NAME.test(name);
}

/** Whether a text has a run of characters that a program generated, unlike words, versions and dates. */
function looksRandom(text: string, minLength = 16): boolean {
  return (text.match(/[A-Za-z\d]{8,}(?:[_+-][A-Za-z\d]+)*/g) ?? []).some((run) => {
    const changes = run.match(/\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z](?![a-z]{2}))/g)?.length ?? 0;
    return run.length >= minLength && changes >= Math.max(3, run.length / 6);
  });
}

/** Shows the start of a long value only, which tells its kind and nothing more. */
export function mask(value: string): string {
  return `${value.length >= 20 ? value.slice(0, 4) : ""}****`;
}

function secretAt(what: string, match: RegExpExecArray): Secret[] {
  const { 0: whole, 1: value = whole, index } = match;
  const start = index + whole.lastIndexOf(value);
  return isPlaceholder(value) ? [] : [{ what, start, end: start + value.length, masked: mask(value) }];
}

/** Sorts by position. If two start at the same offset, the first in the list is kept. */
function withoutOverlaps(found: Secret[]): Secret[] {
  return found.sort((a, b) => a.start - b.start).filter(({ start }, at) => start >= (found[at - 1]?.end ?? 0));
}

function hasAny(text: string, hints: readonly string[]): boolean {
  return hints.some((hint) => text.includes(hint));
}

/** Text that has the exact shape of a known kind of credential. */
export function findKnownSecrets(text: string): Secret[] {
  const shapes = SHAPES.filter(([, hints]) => hasAny(text, hints));
  return withoutOverlaps(
    shapes.flatMap(([what, , pattern]) => [...text.matchAll(pattern)].flatMap((match) => secretAt(what, match))),
  );
}

/** The known kinds, and random values that are assigned to a name such as `DD_APP_KEY`. */
export function findSecrets(text: string): Secret[] {
  if (!hasAny(text, ALL_HINTS) && text.search(LONG_VALUE) < 0) return [];
  const assigned = [...text.matchAll(LONG_VALUE)].flatMap((match) => {
    const name = text.slice(Math.max(match.index - 40, 0), match.index).replace(/[ "']+$/, "");
    const isSecret = (isSecretName(name) || /_KEY$/.test(name)) && looksRandom(match[1] ?? "", 24);
    return isSecret ? secretAt("a credential", match) : [];
  });
  return withoutOverlaps([...findKnownSecrets(text), ...assigned]);
}

export function maskSecrets(text: string): string {
  let [masked, from] = ["", 0];
  for (const secret of findSecrets(text))
    [masked, from] = [masked + text.slice(from, secret.start) + secret.masked, secret.end];
  return masked + text.slice(from);
}

/** A piece of a value that could be a credential. It is `likely` one if its name or its form says so. */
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
  /\$\{\{.{0,200}?\}\}|\$\{[^{}]*\}|\$\([^()]*\)|\{(?:env|file):[^{}]*\}|\{\{.{0,200}?\}\}|(?<![A-Za-z\d])\$[A-Za-z_]\w*|%[A-Za-z_]\w{2,}%|^op:\/\/.*/g;
const FALLBACK = /\$\{(\w+):?[-=]([^{}]+)\}/g;
const URL_PARTS = /^[a-z][\w+.:-]*:\/\/(?:([^/@]*)@)?([^/?#;]*)([^?#;]*)(.*)$/is;
const PATH =
  /^(?:[~.]{0,2}[/\\]|[A-Za-z]:[/\\])|^[\w./\\-]+\.(?:json|ya?ml|toml|pem|key|env|txt|db|sqlite|[cm]?[jt]s|py|sh)$/;
/** Words and numbers joined by punctuation, as in `us-east-1`, `application/json` or `gpt-4o`. */
const PLAIN = /^[\w .,:;/\\@*=+~-]*$/;
const COMMON_WORD =
  /^(?:true|false|yes|no|on|off|auto|always|never|default|enabled|disabled|value|local|development|prod|production|staging|trace|debug|verbose|info|warn|warning|error|fatal|quiet|silent|localhost|readonly|read|write|stdio|https?|json|text|utf-?8|oauth2?|basic|bearer|main|latest|full|fast)$/i;
/** Subcommands and interpreters, which are common among a server's arguments. */
const COMMAND_WORD =
  /^(?:run|exec|execute|tool|dlx|x|mcp|mcpserver|server?|service|start|launch|connect|listen|daemon|gateway|bridge|remote|stream|python3?|node)$/;
/** Programs whose short options take no credential. */
const PLAIN_PROGRAM = /^(?:mkdir|cp|sort|tee|grep|git|cargo|pytest|tsc|notify-send)$/;
/** Words that show that `-p` takes a password in their command. */
const LOGIN_WORD = /^(?:-u\w*|--user(?:name)?(?:=.*)?|sshpass|mysql\w*)$/;
/** A login with no scheme before it, as in `app:secret@tcp(db)/app` or `scott/tiger@db:1521`. */
const BARE_LOGIN = /^(?!npm:|jsr:)[\w-]+[:/]([^@\s/]{3,})@(?:tcp\(|[a-z][\w.-]*\/|[\w.-]+:\d{2,5}\b)/i;
/** A name such as `DB_PASSWORD_PROD`, but not `TOKEN_FILE`. */
const QUALIFIED_SECRET =
  /(?:passw(?:or)?d|secret|token|api_?key)[_-](?!.*(?:name|type|mode|file|path|dir|url|endpoint|limit|provider|format)$)/i;
/** Names of settings that hold no credential. */
const SETTING_NAME =
  /(?:^|[_-])(?:env|environment|mode|level|host|hostname|port|region|zone|profile|dirs?|directory|path|file|folder|root|home|model|version|type|accept|agent|format|lang|language|locale|tz|timezone|timeout|name|user|username|org|owner|team|project|repo|branch|workspace|namespace|database|schema|transport|options|tools|toolsets|features|debug|encoding|url|endpoint|domain|site|provider|ms|size|limit|tokens|browser|proxy|commands)$|^\w*PATH$|(?:^|[_-])(?:max|min)[_-]/i;
/** Short options that often take a password, a key or a token. */
const SECRET_OPTION = /^-[pPktua]$/;
/** A commit or an image's digest, which pins a version. */
const PIN = /[@#](?:sha256:)?[\da-f]{7,64}$/;
/** One word with digits, and with both cases or a symbol that no name has. */
const PASSWORD_LIKE = /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z!#%^])[A-Za-z\d][A-Za-z\d!#%^$@]{6,63}$/;
const COMMENTED_VARIABLE = /(?<![\w-])([A-Z][A-Z\d_]{1,80})["']?\s*[:=]\s*((["']).*?\3|[^\s,]+(?=\s*(?:[,}]|$)))/gm;
const JSON_PAIR = /\\?"([\w.-]+)\\?"\s*:\s*\\?"([^"\\]*)/g;

function literal(text: string, likely: boolean): Literal[] {
  return text === "" ? [] : [{ text, likely }];
}

/**
 * Values nest, as in `--env=URL=a?token=b`, and each level reads its text again. Text that lies deeper than this is
 * not taken apart: all of it counts as a possible credential.
 */
export const MAX_NESTING = 10;
let nesting = 0;

function oneLevelDown(value: string, search: () => Literal[]): Literal[] {
  if (nesting >= MAX_NESTING) return literal(value, false);
  nesting++;
  try {
    return search();
  } finally {
    nesting--;
  }
}

/** The ASCII tests come first, because Node takes half a millisecond to build a pattern with `\p`. */
function hasLetterOrDigit(text: string): boolean {
  return /[A-Za-z\d]/.test(text) || (/[^ -~]/.test(text) && /\p{L}/u.test(text));
}

/** What is left of a text without its references, and without the scheme of an `Authorization` header. */
function literalParts(text: string): string[] {
  return text
    .replace(/^(?:Bearer|Basic|token)(?: +|$)/i, "")
    .split(REFERENCES)
    .map((part) => part.trim())
    .filter(hasLetterOrDigit);
}

function inUrl(url: string): Literal[] {
  const bare = url.replace(REFERENCES, "${}");
  // A password may hold a slash that is not escaped.
  const [, slashed] = /^[^/]+\/\/[\w.-]+:([A-Za-z][^/@]*\/[^@]*)@/.exec(bare) ?? [];
  if (slashed) return literal(slashed, true);
  const [, user = "", host = "", path = "", query = ""] = URL_PARTS.exec(bare) ?? [];
  const password = user.slice(user.indexOf(":") + 1);
  return [
    ...(isPlaceholder(password) ? [] : literal(password, user.includes(":") || looksRandom(password))),
    ...host.split(".").flatMap((label) => (looksRandom(label) ? literal(label, false) : [])),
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

function inBareLogin(text: string): Literal[] {
  const [, password = ""] = BARE_LOGIN.exec(text.replace(PIN, "")) ?? [];
  return isPlaceholder(password) ? [] : literal(password, false);
}

/** A value that holds no reference. */
function inPlainValue(name: string, text: string): Literal[] {
  const isSecret = isSecretName(name) && !/tokens$/i.test(name);
  if (text.length < 200 && isPlaceholder(text) && !looksRandom(text) && !text.includes("="))
    return PASSWORD_LIKE.test(text) ? literal(text, false) : inBareLogin(text);
  if (/^-?[\d.]{1,5}$/.test(text) && !((isSecret || /pin$/i.test(name)) && text.length > 1)) return [];
  if (COMMON_WORD.test(text) || (/^\d+$/.test(text) && SETTING_NAME.test(name))) return [];
  if (PATH.test(text)) {
    if (looksRandom(text)) return literal(text, maybeSecretName(name));
    return isSecret && !/\/[\w.-]+$/.test(text) ? literal(text, false) : [];
  }
  if (isSecret) return literal(text, !/^[\d.]+$|=$/.test(text) || text.length > 12);
  if (/^[A-Za-z]{1,3}$/.test(text)) return [];
  if (BARE_LOGIN.test(text)) return inBareLogin(text);
  if (text.startsWith("--")) return inCommand(text);
  if (maybeSecretName(name)) return literal(text, looksRandom(text, 10) || (text.length >= 12 && /\d/.test(text)));
  // A connection string, or options.
  if (/^[\w .-]+=[^=]/.test(text))
    return text.split(/[;&]| (?=[\w-]+=)/).flatMap((pair) => inNamedValue(...splitPair(pair)));
  if (looksRandom(text, 10))
    return literal(text, looksRandom(text, 24) && !/(?:id|sha|hash|commit|digest|rev|ref)s?$/i.test(name));
  return SETTING_NAME.test(name) && !QUALIFIED_SECRET.test(name) && PLAIN.test(text) ? [] : literal(text, false);
}

/** The value of a variable, a header, a query parameter or an option. */
export function inNamedValue(name: string, value: string): Literal[] {
  return oneLevelDown(value, () => {
    const pairs = [...value.matchAll(JSON_PAIR)];
    if (pairs.length > 0) return pairs.flatMap(([, key = "", text = ""]) => inNamedValue(key, text));
    const fallbacks = [...value.matchAll(FALLBACK)].flatMap(([, variable = "", text = ""]) =>
      inNamedValue(maybeSecretName(name) ? name : variable, text),
    );
    if (URL_PARTS.test(value) && !value.startsWith("op://")) return [...fallbacks, ...inUrl(value)];
    return [...fallbacks, ...literalParts(value).flatMap((part) => inPlainValue(name, part))];
  });
}

/** A word with no name of its own, such as a package or a path, is harmless unless it looks generated. */
function inWord(word: string): Literal[] {
  return oneLevelDown(word, () => {
    if (URL_PARTS.test(word) || /^\{\s*\\?"/.test(word)) return inNamedValue("", word);
    if (/\s/.test(word) && !/^[\w-]+[:=]/.test(word)) return inCommand(word);
    if (BARE_LOGIN.test(word)) return inBareLogin(word);
    const [name, value] = splitPair(word.replace(/^\/(?=\w+:)/, ""));
    const isVariable = /^[A-Z][A-Z\d_]*=|^[A-Z]\w*-[\w-]+: |^\w[\w ]*=.*;/.test(word);
    if (name && (isVariable || maybeSecretName(name))) return inNamedValue(name, value);
    if (name && word.startsWith(`${name}=`)) return inWord(value);
    const fallbacks = [...word.matchAll(FALLBACK)].flatMap(([, variable = "", text = ""]) =>
      maybeSecretName(variable) ? inNamedValue(variable, text) : inWord(text),
    );
    const random = literalParts(word.replace(PIN, "")).filter(
      (part) => (looksRandom(part, 12) || PASSWORD_LIKE.test(part)) && !PATH.test(part),
    );
    return [
      ...fallbacks,
      ...random.flatMap((part) => literal(part, /^[\w+-]+=*$/.test(part) && looksRandom(part, 24))),
    ];
  });
}

/** One argument, and the one before it. */
export function inArgument(before: string, word: string): Literal[] {
  if (/^-p(?=.*\d)(?=.*[A-Za-z])[^\s=/]{5,}$/.test(word)) return literal(word.slice(2), false);
  if (/^--headers?=/.test(word)) return inArgument("--header", splitPair(word)[1]);
  if (word.startsWith("-"))
    return isSecretName(before) && /^-\w*\d\w{2}/.test(word) ? literal(word, false) : inWord(word);
  if (/^(?:-H|--headers?)$/.test(before) && word.includes(":")) return inNamedValue(...splitPair(word));
  if (/^--[\w-]+$/.test(before) && maybeSecretName(before)) {
    // An option such as `--use-token` takes no value.
    const isSwitch = /^--(?:no|use|with|skip|enable|disable)-/.test(before);
    return isSwitch ? inWord(word) : inNamedValue(before, word);
  }
  // The same options also come before a port, a package, a folder or an image.
  const isName =
    /^[\d:.]+$|^[@$]|\/|@(?:latest|\d)|^[a-z]+(?:[-_.][a-z]+)+$|^[a-z]{1,7}$/.test(word) || PATH.test(word);
  const isLogin = /^(?:-u|--user)$/.test(before) && /^[^:]+:\D/.test(word);
  if (isLogin) return inNamedValue("password", word.slice(word.indexOf(":") + 1));
  if (!SECRET_OPTION.test(before) || isName || /\s/.test(word) || isPlaceholder(word)) return inWord(word);
  return literal(word, looksRandom(word, 10));
}

/** The literals of each word of one command. */
function inWords(words: readonly string[]): Literal[][] {
  const isPlain = PLAIN_PROGRAM.test(words[0] ?? "");
  const hasLogin = !isPlain && words.some((word) => LOGIN_WORD.test(word));
  return words.map((word, at) => {
    const before = words[at - 1] ?? "";
    if (isPlain && SECRET_OPTION.test(before)) return inWord(word);
    const found = inArgument(before, word);
    const password = before === "-p" ? word : word.startsWith("-p") ? word.slice(2) : "";
    const isPassword = hasLogin && /^[a-z]{4,}$/.test(password) && !isPlaceholder(password);
    return found.length === 0 && isPassword ? literal(password, false) : found;
  });
}

/** The literals of each item of a list of arguments. A bare word after the package or script could be a password. */
export function inArguments(words: readonly string[]): Literal[][] {
  const isOperand = (word: string, at: number): boolean =>
    !word.startsWith("-") &&
    !COMMAND_WORD.test(word) &&
    !/^-(?!(?:y|i|m|jar|-yes|-rm|-)$)[^=]*$/.test(words[at - 1] ?? "");
  const program = words.findIndex(isOperand);
  return inWords(words).map((found, at) => {
    const word = words[at] ?? "";
    const isBare = at > program && isOperand(word, at) && /^(?!\d+$)[A-Za-z\d!#%^]{6,}$/.test(word);
    return found.length === 0 && isBare && !COMMON_WORD.test(word) && !isPlaceholder(word)
      ? literal(word, false)
      : found;
  });
}

export function inCommand(line: string): Literal[] {
  return (line.match(/(?:"[^"]*"|'[^']*'|[^;&|\n])+/g) ?? []).flatMap((command) => {
    const words = command.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? [];
    return inWords(words.map((word) => word.replace(/["']/g, ""))).flat();
  });
}

/** A permission rule such as `Bash(PGPASSWORD=abc psql:*)`, which a tool saves when the user approves a command. */
export function inRule(rule: string): Literal[] {
  const [, command = ""] = /^Bash\((.*?)(?::\*)?\)$/s.exec(rule) ?? [];
  return inCommand(command).flatMap(({ text, likely }) => (likely ? literal(text, false) : []));
}

/** The variables that a comment sets, as in `# DB_PASS = "abc"`. A note such as `TODO: later` sets none. */
export function variablesInComment(comment: string): Fields {
  const settings = [...comment.matchAll(COMMENTED_VARIABLE)].filter(
    ([, name = "", , quote]) => quote || name.includes("_") || isSecretName(name),
  );
  return Object.fromEntries(settings.map(([, name, value]) => [name, value?.replace(/^["']|["']$/g, "")]));
}

/** `inArgs` is what the text holds if it is an item of a list of arguments. */
function inText(text: string, path: KeyPath, inArgs: Literal[] | undefined): Literal[] {
  const [parent, key] = [String(path.at(-2)), path.at(-1)];
  const known = findSecrets(text).map(({ start, end }) => ({ text: text.slice(start, end), likely: true }));
  if (known.length > 0) return known;
  if (typeof key === "number") {
    if (VARIABLE_MAP.test(parent)) return /[=:]/.test(text) ? inNamedValue(...splitPair(text)) : [];
    return inArgs ?? (parent === "allow" ? inRule(text) : []);
  }
  // These name a variable for each header.
  if (/^env_|_env_var$/.test(parent) || key === undefined) return [];
  if (VARIABLE_MAP.test(parent) || isSecretName(key) || URL_KEY.test(key)) return inNamedValue(key, text);
  // Some tools keep variables and headers as a list of names and values.
  if (key === "value" && VARIABLE_MAP.test(String(path.at(-3)))) return inNamedValue("", text);
  if (/(?:connection_?string|dsn)$/i.test(key) || (maybeSecretName(key) && /^\S*\d\S*$/.test(text)))
    return inNamedValue(key, text);
  return COMMAND_KEY.test(key) ? inCommand(text) : [];
}

/** Each literal in a server, a hook or settings that is or could be a credential, with the key path of its value. */
export function literalsIn(
  value: Value | undefined,
  path: KeyPath = [],
  inArgs?: Literal[],
): (Literal & { path: KeyPath })[] {
  if (isFields(value)) return Object.entries(value).flatMap(([key, item]) => literalsIn(item, [...path, key]));
  if (Array.isArray(value)) {
    const found = COMMAND_KEY.test(String(path.at(-1))) ? inArguments(value.map(String)) : [];
    return value.flatMap((item, at) => literalsIn(item, [...path, at], found[at]));
  }
  if (typeof value !== "string" && typeof value !== "number") return [];
  return inText(String(value), path, inArgs).map((found) => ({ ...found, path }));
}

/** The key paths that hold a credential, judging by its name or its form. */
export function secretPaths(value: Value | undefined, path: KeyPath = []): KeyPath[] {
  return [...new Set(literalsIn(value, path).flatMap((found) => (found.likely ? [found.path] : [])))];
}

/** Whether a variable or header has a literal value that is a credential, judging by its name or its form. */
export function isSecretField(key: string, value: Value | undefined): boolean {
  return typeof value === "string" && inNamedValue(key, value).some(({ likely }) => likely);
}
