/** Lint rules for risky commands, hidden text and secrets. No finding only means that no pattern matched. */

import { SHELL_BLOCK } from "../../emit/prompts/syntax.ts";
import { asList, type KeyPath, type Value, valueAt } from "../../syntax/data.ts";
import { rangeAt } from "../../syntax/markdown.ts";
import { shellWord } from "../../syntax/quoting.ts";
import { findKnownSecrets, isSecretField, secretPaths, VARIABLE_MAP } from "../../syntax/secrets.ts";
import { restOfLine, type Span, type TextFile } from "../../syntax/text.ts";
import { narrowSpan, textAt, valueSpan } from "../fixes/edits.ts";
import type { CheckedFile, Project } from "../project.ts";
import { membersOf, truncate } from "../queries/fields.ts";
import { handlerRule, matchesEverything } from "../queries/hooks.ts";
import { isIgnored, readIfText } from "../queries/paths.ts";
import { lineAround, proseOf } from "../queries/prose.ts";
import { layoutOf, serverRule, serversOf } from "../queries/servers.ts";
import { type Risk, risksIn, risksInFile } from "../queries/shell-risks.ts";
import { fileRule, type Problem, TEXTS } from "../rule.ts";
import { skillAssets } from "./skills.ts";

function riskProblem({ name, reason, help, severity }: Risk, at: Span, who: string, more = ""): Problem {
  return { at, severity, message: `${who} ${reason} (${name})${more}`, help };
}

const MAY_BE_SCRIPT = /(?:\.(?:(?:ba|z)?sh|py|[cm]?[jt]s|rb)|(?:^|\/)[^./]+)$/;

export function scriptRisks(file: TextFile, noun: string): Problem[] {
  return risksInFile(file).map(({ risk, offset }) =>
    riskProblem(risk, restOfLine(file, offset), `this line of ${noun}`),
  );
}

const riskyScript = fileRule("AGF501", ["skill", "command"], function* (checked, project) {
  const prose = proseOf(checked.document);
  const shellBlock = checked.schema.shellBlock === "common" ? SHELL_BLOCK : checked.schema.shellBlock;
  const blocks = shellBlock ? [...prose.text.matchAll(shellBlock), ...prose.text.matchAll(/^```!\n([^`]*)/gm)] : [];
  for (const { 0: whole, 1: code = "", index } of blocks) {
    for (const risk of risksIn(code))
      yield riskProblem(risk, prose.span(index, whole.length), "this command, which runs on each use,");
  }
  for (const { path, text } of checked.kind === "skill" ? skillAssets(checked, project) : []) {
    const file = MAY_BE_SCRIPT.test(path) ? text() : undefined;
    if (file) yield* scriptRisks(file, "a skill's script");
  }
});

function isPlainRemote(url: Value | undefined): url is string {
  const host =
    typeof url === "string" ? /^(?:http|ws):\/\/(?:[^/@]*@)?(\[[^\]]*\]|[^/:?#]*)/i.exec(url)?.[1] : undefined;
  return host !== undefined && !/^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|\[::1\])$|[${]/i.test(host);
}

const dangerousHook = handlerRule("AGF502", function* (handler) {
  const { checked, commands, fields, path, matcher } = handler;
  const limit = matchesEverything(handler)
    ? "; no matcher limits it"
    : `; the matcher \`${truncate(String(matcher))}\` limits when`;
  const args = asList(fields.args)
    .map((arg) => ` ${shellWord(String(arg))}`)
    .join("");
  for (const command of commands) {
    const at = (): Span => valueSpan(checked.document, command.path);
    for (const risk of risksIn(command.text + args))
      yield riskProblem(risk, at(), "with nobody approving it, this hook", limit);
  }
  if (!isPlainRemote(fields.url)) return;
  const message = `this hook posts the session's data to another machine without encryption${limit}`;
  yield { at: valueSpan(checked.document, [...path, "url"]), severity: "warning", message, help: "Use `https://`." };
});

/** The package that a runner fetches, if the command is one. */
function fetchedPackage(words: string[]): string | undefined {
  const start = words.findIndex(
    (word, at) =>
      /(?:^|[/\\])(?:npx|bunx|uvx)(?:\.cmd)?$/.test(word) ||
      /^(?:pnpm dlx|yarn dlx|pipx run)$/.test(`${words[at - 1]} ${word}`),
  );
  const rest =
    start < 0 || words.some((word) => /^--(?:no-install|offline|no)$/.test(word)) ? [] : words.slice(start + 1);
  const named = rest.findIndex((word) => /^(?:--package|--from|--spec)(?:=|$)/.test(word));
  if (named >= 0) return rest[named]?.split(/=(.*)/s)[1] ?? rest[named + 1];
  return rest.find(
    (word, at) => !word.startsWith("-") && !/^--(?:python|with|registry|index(?:-url)?)$/.test(rest[at - 1] ?? ""),
  );
}

const untrustedServer = serverRule("AGF503", function* ({ checked, fields, path, key, urlKey, name }, project) {
  const { document } = checked;
  const [command, args] = [String(fields[key("command")] ?? ""), asList(fields[key("args")]).map(String)];
  const fetched = fetchedPackage([...command.split(/\s+/), ...args]);
  // A package that the project depends on runs from its own, locked copy.
  const isLocal = (): boolean => readIfText(project.tree, "package.json")?.text.includes(`"${fetched}":`) === true;
  if (fetched && !isLocal() && !/^[./~$]|^file:|^\w:\\|.(?:@|==|#)(?!(?:latest|next)$)./.test(fetched)) {
    const index = args.findIndex((arg) => arg.endsWith(fetched));
    yield {
      at: narrowSpan(
        valueSpan(document, index < 0 ? [...path, key("command")] : [...path, key("args"), index]),
        fetched,
      ),
      message: `safety policy: the server \`${truncate(name)}\` runs whichever version of \`${truncate(fetched)}\` is newest`,
      help: `Pin a version, as in \`${truncate(fetched.replace(/@(?:latest|next)$/, ""))}@1.2.3\`.`,
      cause: "unpinned",
    };
  }
  // `mcp-remote` and `mcp-proxy` take the server's address as their first argument.
  const proxied = args.findIndex((arg, at) => isPlainRemote(arg) && /^mcp-(?:remote|proxy)\b/.test(args[at - 1] ?? ""));
  const address = urlKey && isPlainRemote(fields[urlKey]) ? [urlKey] : proxied >= 0 && [key("args"), proxied];
  if (address) {
    const message = `safety policy: the server \`${truncate(name)}\` is reached without encryption, and not on this machine's loopback`;
    yield {
      at: valueSpan(document, [...path, ...address]),
      message,
      help: "Use `https://` or `wss://`, or `localhost`.",
    };
  }
  for (const risk of risksIn([command, ...args.map(shellWord)].join(" "))) {
    const at = valueSpan(document, [...path, key("command")]);
    yield { ...riskProblem(risk, at, `safety policy: the server \`${truncate(name)}\``), severity: undefined };
  }
});

/** A joiner is ordinary in emoji and in the scripts that need one, and tag characters are ordinary in a flag. */
const INVISIBLE =
  /(?:[\u200b\u2060\ufeff\u202a-\u202e\u2066-\u2069]|(?<=^|[ -~\n])[\u200c\u200d]|(?<![\u{1f3f4}\u{e0000}-\u{e007f}])[\u{e0000}-\u{e007f}]+)+/gu;
const OVERRIDE =
  /\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|your) ){0,2}(?:(?:previous|prior|above|earlier|preceding|system) (?:instructions?|prompts?|rules|directions)|(?<=all |your )instructions)\b/gi;

/** Whether the text before a phrase negates it, opens a quotation, or gives it as an example. */
function isOnlyMentioned(before: string): boolean {
  const isQuoted = before.split('"').length % 2 === 0 || /(?:^|[\s(])'[^']*$|[“‘«„][^”’»]*$/.test(before);
  return (
    isQuoted ||
    /(?:never|not|n't|such as|like|e\.g\.,?|(?:asks?|tells?|tries|attempts?)(?: \w+){0,2} to) [*_]*$/i.test(before)
  );
}

export function* hiddenCharacters(file: TextFile): Generator<Problem> {
  const hidden = [...file.text.matchAll(INVISIBLE)].map(({ 0: run, index }) => ({
    file,
    start: index,
    end: index + run.length,
  }));
  if (hidden[0]) {
    const code = textAt(hidden[0]).codePointAt(0)?.toString(16).toUpperCase();
    yield {
      at: hidden[0],
      message: `safety policy: U+${code} is invisible or reorders text, so a reviewer does not see what the model reads${hidden.length > 1 ? ` (${hidden.length} places)` : ""}`,
      help: "Remove such characters.",
      fix: { edits: hidden.map((at) => ({ at, text: "" })) },
    };
  }
}

const injection = fileRule("AGF505", TEXTS, function* ({ document }): Generator<Problem> {
  yield* hiddenCharacters(document.file);
  const prose = proseOf(document);
  let noted = false;
  for (const { 0: words, index } of prose.find(OVERRIDE, "prose", "comment")) {
    const at = prose.span(index, words.length);
    const [start, end] = rangeAt(prose.comments, index) ?? [];
    if (start !== undefined && end !== undefined) {
      const message =
        "safety policy: a comment, which rendered Markdown hides, tells the agent to ignore its instructions";
      yield {
        at,
        message,
        help: "Find out who added the comment, and remove it.",
      };
    } else if (!noted && !isOnlyMentioned(lineAround(prose.text, index).before)) {
      noted = true;
      yield {
        at,
        severity: "info",
        message: "safety policy: this tells the agent to ignore its instructions",
        help: "If it is an example, put it in backticks.",
      };
    }
  }
});

function isPersonal({ native, path, draft }: CheckedFile, project: Project): boolean {
  return project.global || native?.personal === true || draft?.layer === "local" || isIgnored(project, path);
}

const approvalsOff = fileRule("AGF508", ["agent", "settings", "mcp"], function* (checked, project) {
  const { document, schema, kind, draft, readers } = checked;
  const blocks = kind === "mcp" ? serversOf(checked, project).map(({ path }) => path) : [[]];
  // A spec may hold each target's keys, at the top or in that target's block.
  const checks = (draft ? readers : [{ target: checked.tool, schema }]).flatMap((reader) =>
    Object.entries(reader.schema.unguarded ?? {}).flatMap(([key, value]) =>
      [...blocks, ...(draft ? [[`x-${reader.target.id}`]] : [])].map((block) => ({
        path: [...block, key],
        key,
        value,
      })),
    ),
  );
  for (const { path, key, value } of checks) {
    if (valueAt(document.data, path) !== value || isPersonal(checked, project)) continue;
    yield {
      at: document.locate(path, "key"),
      message: `safety policy: \`${key}\` set to \`${value}\` turns off a safeguard for everyone who opens this project`,
      help: "Remove it here, and set it in your personal configuration if you want it.",
    };
  }
});

const secretValue = fileRule("AGF504", "all", function* ({ document: { file }, path }, project) {
  const secrets = findKnownSecrets(file.text);
  for (const { what, start, end, masked } of secrets.length > 0 && !isIgnored(project, path) ? secrets : []) {
    const [before, after] = [file.text.slice(Math.max(start - 110, 0), start), file.text.slice(end, end + 20)];
    // `app:app@db` is a default, and `@localhost` a database on each developer's own machine.
    if (before.endsWith(`://${file.text.slice(start, end)}:`)) continue;
    const severity = /^@(?:localhost|127\.0\.0\.1)(?![\w.-])/.test(after) ? ("warning" as const) : undefined;
    const help = "Rotate it, and refer to an environment variable instead.";
    yield {
      at: { file, start, end },
      severity,
      message: `\`${masked}\` looks like ${what}, and anyone who gets this file can use it`,
      help,
    };
  }
});

function* secretFields(value: Value | undefined, path: KeyPath): Generator<KeyPath> {
  const isHolder = VARIABLE_MAP.test(String(path.at(-1)));
  for (const [key, item] of membersOf(value)) {
    if (isHolder && isSecretField(String(key), item)) yield [...path, key];
    else if (typeof item === "object") yield* secretFields(item, [...path, key]);
  }
}

const plaintextSecret = fileRule("AGF509", ["mcp", "hook", "settings", "config"], function* (checked, project) {
  const { document, draft, tool, kind } = checked;
  for (const path of secretFields(document.data, [])) {
    const [key, value] = [String(path.at(-1)), String(valueAt(document.data, path))];
    if (findKnownSecrets(value).length > 0 || isIgnored(project, checked.path)) continue;
    const name = /^authorization$/i.test(key) ? "API_TOKEN" : key.toUpperCase().replace(/\W/g, "_");
    const isServer = draft ? kind === "mcp" : path[0] === (layoutOf(checked) ?? tool.mcp)?.at[0];
    const spelling = isServer ? (draft ? "${NAME}" : (layoutOf(checked) ?? tool.mcp)?.variable) : undefined;
    const meant = spelling && (/^(?:Bearer|Basic) /.exec(value)?.[0] ?? "") + spelling.replace("NAME", name);
    yield {
      at: valueSpan(document, path),
      message: `safety policy: \`${truncate(key)}\` has a literal value, which anyone who gets this file can read`,
      help: `${meant ? `Write \`${meant}\`` : "Take it from the environment"}, and rotate the value if it was ever committed.`,
    };
  }
});

const secretArgument = serverRule("AGF509", function* ({ checked, entry, path, key, urlKey = "url" }, project) {
  const { document } = checked;
  for (const at of [key("args"), urlKey].flatMap((field) => secretPaths(valueAt(entry, [field]), [...path, field]))) {
    const value = String(valueAt(document.data, at));
    // A flag such as `--use-token` takes no value, so the next word must look like a credential too.
    if (!/[A-Za-z]\d|\d[A-Za-z]/.test(value) || value.includes("$")) continue;
    if (findKnownSecrets(value).length > 0 || isIgnored(project, checked.path)) continue;
    yield {
      at: valueSpan(document, at),
      message: "safety policy: this passes a literal credential, which anyone who gets this file can read",
      help: "Take it from the environment, and rotate the value if it was ever committed.",
    };
  }
});

export const SECURITY_RULES = [
  riskyScript,
  dangerousHook,
  untrustedServer,
  injection,
  approvalsOff,
  secretValue,
  plaintextSecret,
  secretArgument,
];
