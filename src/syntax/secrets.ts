/** Finds literal credentials in plain text. `secret-values.ts` finds them in the values of a server, a hook or settings. */

export interface Secret {
  /** What it looks like, with its article: "a GitHub token". */
  what: string;
  start: number;
  end: number;
  /** Safe to print. */
  masked: string;
}

/** Where a pattern has a group, the secret is that group, and ends the match or stands before its last character. */
const SHAPES: [what: string, pattern: RegExp][] = [
  [
    "a private key",
    /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----(?:\s|\\n){1,20}[A-Za-z\d+/]{40,}(?:(?:\r?\n|\\n)[ \t]*[A-Za-z\d+/]{16,}=*)*/g,
  ],
  ["an AWS key id", /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g],
  ["a GitHub token", /\b(?:gh[pousr]_[A-Za-z\d]{36,}|github_pat_\w{40,})/g],
  ["a GitLab token", /\bglpat-[\w-]{20,}/g],
  ["a Slack token", /\bxox[abeprs]-\d[A-Za-z\d-]{18,}/g],
  ["an Anthropic key", /\bsk-ant-[\w-]{24,}/g],
  ["an OpenAI key", /\bsk-(?:(?:proj|svcacct|admin)-[\w-]{24,}|[A-Za-z\d]{32,})/g],
  ["a Stripe key", /\b[sr]k_live_[A-Za-z\d]{20,}/g],
  ["a Google key", /\bAIza[\w-]{35}/g],
  ["an npm token", /\bnpm_[A-Za-z\d]{36}/g],
  ["a bearer token", /\bBearer +((?=[\w.~+/-]{0,200}\d)[\w.~+/-]{24,}=*)/g],
  ["a password in a URL", /:\/\/[^\s:/@"'`]{0,100}:([^\s/@"'`;|<>]{3,200})@/g],
];

/** One pass clears most texts. */
const ANY_SHAPE = new RegExp(SHAPES.map(([, { source }]) => source).join("|"));
/** A long word after `=` or `:`. The name before it is looked at only after a match, which keeps the scan quick. */
const LONG_VALUE = /[=:][ "']{0,2}([\w+/-]{24,}=*)/g;

const PLACEHOLDER =
  /xxx|\*\*\*|\.\.\.|example|placeholder|change[_-]?(?:me|it)|replace[_-]?me|redacted|dummy|your[_-]|[_-]here\b|^[<[{].*[>\]}]$|^(?:pass(?:word|wd)?|pwd?|secret|token|postgres|root|admin|user|guest|test|todo|none|null|true|false)$/i;
const REFERENCE = /\$\{[^}]*\}|\$\(|^(?:\w+ +)?\$[A-Za-z_]\w*$|^%\w+%$|\{\{.*\}\}|\{(?:env|file):|^op:\/\//;

const SECRET_NAME =
  /(?:(?:api|access|secret|private|app|auth|license|master|account|signing|encryption|subscription)[_-]?key|secret|token|passw(?:or)?d|passphrase|authorization|cookie|(?:^|[_.-])(?:pat|pass|pwd))s?$/i;
/** Such a name is as often that of an identifier: `PROJECT_KEY`, `--auth oauth`. */
const AMBIGUOUS_NAME =
  /(?:key|auth|login|credential|session(?:[_-]?id)?|signature|(?:^|[_.-])(?:sig|sid|pw|pin|code|jwt|salt))s?$/i;

/** Whether a text stands in for a secret: a placeholder, or a reference to a variable. */
export function isStandIn(value: string): boolean {
  return PLACEHOLDER.test(value) || REFERENCE.test(value);
}

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

export function maybeSecretName(name: string): boolean {
  return SECRET_NAME.test(name) || AMBIGUOUS_NAME.test(name);
}

/** Whether a text has a run of characters that a program generated, unlike words, versions and dates. */
export function looksRandom(text: string, minLength = 16): boolean {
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
  return isStandIn(value) ? [] : [{ what, start, end: start + value.length, masked: mask(value) }];
}

/** In order of position. Of two that start at one place, the first in the list stays. */
function withoutOverlaps(found: Secret[]): Secret[] {
  return found.sort((a, b) => a.start - b.start).filter(({ start }, at) => start >= (found[at - 1]?.end ?? 0));
}

/** Text that has the exact shape of a known kind of credential. */
export function findKnownSecrets(text: string): Secret[] {
  if (!ANY_SHAPE.test(text)) return [];
  return withoutOverlaps(
    SHAPES.flatMap(([what, pattern]) => [...text.matchAll(pattern)].flatMap((match) => secretAt(what, match))),
  );
}

/** The known kinds, and random values that are assigned to a name such as `DD_APP_KEY`. */
export function findSecrets(text: string): Secret[] {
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
