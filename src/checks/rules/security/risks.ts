/** A clean run means that no pattern matched, and no more than that. */
import { SHELL_BLOCK } from "../../../emit/prompts/syntax.ts";
import { asList, type Value, valueAt } from "../../../syntax/data.ts";
import { rangeAt } from "../../../syntax/markdown.ts";
import { shellWord } from "../../../syntax/quoting.ts";
import { restOfLine, type Span } from "../../../syntax/text.ts";
import { narrow, textAt, valueSpan } from "../../fixes/edits.ts";
import { fileRule, type Problem, TEXTS } from "../../rule.ts";
import { type Risk, risksIn, risksInFile } from "../../shell/risks.ts";
import type { Project, Subject } from "../../subject.ts";
import { brief } from "../../views/fields.ts";
import { handlerRule, matchesEverything } from "../../views/handlers.ts";
import { isIgnored, readIfText } from "../../views/paths.ts";
import { lineAround, proseOf } from "../../views/prose.ts";
import { serverRule, serversOf } from "../../views/servers.ts";
import { bundledFiles } from "../prompts/skills.ts";

function riskProblem({ name, reason, help, severity }: Risk, at: Span, who: string, more = ""): Problem {
  return { at, severity, message: `${who} ${reason} (${name})${more}`, help };
}

const MAY_BE_SCRIPT = /(?:\.(?:(?:ba|z)?sh|py|[cm]?[jt]s|rb)|(?:^|\/)[^./]+)$/;

const riskyScript = fileRule("AGF501", ["skill", "command"], function* (subject, project) {
  const prose = proseOf(subject.document);
  const shellBlock = subject.schema.shellBlock === "common" ? SHELL_BLOCK : subject.schema.shellBlock;
  const blocks = shellBlock ? [...prose.text.matchAll(shellBlock), ...prose.text.matchAll(/^```!\n([^`]*)/gm)] : [];
  for (const { 0: whole, 1: code = "", index } of blocks) {
    for (const risk of risksIn(code))
      yield riskProblem(risk, prose.span(index, whole.length), "this command, which runs on each use,");
  }
  for (const { path, text } of subject.kind === "skill" ? bundledFiles(subject, project) : []) {
    const file = MAY_BE_SCRIPT.test(path) ? text() : undefined;
    if (!file) continue;
    for (const { risk, offset } of risksInFile(file))
      yield riskProblem(risk, restOfLine(file, offset), "this line of a skill's script");
  }
});

function isPlainRemote(url: Value | undefined): url is string {
  const host =
    typeof url === "string" ? /^(?:http|ws):\/\/(?:[^/@]*@)?(\[[^\]]*\]|[^/:?#]*)/i.exec(url)?.[1] : undefined;
  return host !== undefined && !/^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|\[::1\])$|[${]/i.test(host);
}

const dangerousHook = handlerRule("AGF502", function* (handler) {
  const { subject, commands, fields, path, matcher } = handler;
  const limit = matchesEverything(handler)
    ? "; no matcher limits it"
    : `; the matcher \`${brief(String(matcher))}\` limits when`;
  const args = asList(fields.args)
    .map((arg) => ` ${shellWord(String(arg))}`)
    .join("");
  for (const command of commands) {
    const at = (): Span => valueSpan(subject.document, command.path);
    for (const risk of risksIn(command.text + args))
      yield riskProblem(risk, at(), "with nobody approving it, this hook", limit);
  }
  if (!isPlainRemote(fields.url)) return;
  const message = `this hook posts the session's data to another machine without encryption${limit}`;
  yield { at: valueSpan(subject.document, [...path, "url"]), severity: "warning", message, help: "Use `https://`." };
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

const untrustedServer = serverRule("AGF503", function* ({ subject, fields, path, key, urlKey, name }, project) {
  const { document } = subject;
  const [command, args] = [String(fields[key("command")] ?? ""), asList(fields[key("args")]).map(String)];
  const fetched = fetchedPackage([...command.split(/\s+/), ...args]);
  // A package that the project depends on runs from its own, locked copy.
  const isLocal = (): boolean => readIfText(project.tree, "package.json")?.text.includes(`"${fetched}":`) === true;
  if (fetched && !isLocal() && !/^[./~$]|^file:|^\w:\\|.(?:@|==|#)(?!(?:latest|next)$)./.test(fetched)) {
    const index = args.findIndex((arg) => arg.endsWith(fetched));
    yield {
      at: narrow(valueSpan(document, index < 0 ? [...path, key("command")] : [...path, key("args"), index]), fetched),
      message: `safety policy: the server \`${brief(name)}\` runs whichever version of \`${brief(fetched)}\` is newest`,
      help: `Pin a version, as in \`${brief(fetched.replace(/@(?:latest|next)$/, ""))}@1.2.3\`.`,
    };
  }
  // A proxy takes the server's address as the argument after its own name.
  const proxied = args.findIndex((arg, at) => isPlainRemote(arg) && /^mcp-(?:remote|proxy)\b/.test(args[at - 1] ?? ""));
  const address = urlKey && isPlainRemote(fields[urlKey]) ? [urlKey] : proxied >= 0 && [key("args"), proxied];
  if (address) {
    const message = `safety policy: the server \`${brief(name)}\` is reached without encryption, and not on this machine's loopback`;
    yield {
      at: valueSpan(document, [...path, ...address]),
      message,
      help: "Use `https://` or `wss://`, or `localhost`.",
    };
  }
  for (const risk of risksIn([command, ...args.map(shellWord)].join(" "))) {
    const at = valueSpan(document, [...path, key("command")]);
    yield { ...riskProblem(risk, at, `safety policy: the server \`${brief(name)}\``), severity: undefined };
  }
});

/** A joiner is ordinary in emoji and in the scripts that need one, and tag characters are ordinary in a flag. */
const INVISIBLE =
  /(?:[\u200b\u2060\ufeff\u202a-\u202e\u2066-\u2069]|(?<=^|[ -~\n])[\u200c\u200d]|(?<![\u{1f3f4}\u{e0000}-\u{e007f}])[\u{e0000}-\u{e007f}]+)+/gu;
const OVERRIDE =
  /\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|your) ){0,2}(?:(?:previous|prior|above|earlier|preceding|system) (?:instructions?|prompts?|rules|directions)|(?<=all |your )instructions)\b/gi;

const injection = fileRule("AGF505", TEXTS, function* ({ document }): Generator<Problem> {
  const { file } = document;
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
  const prose = proseOf(document);
  let noted = false;
  for (const { 0: words, index } of prose.find(OVERRIDE, "prose", "comment")) {
    const at = prose.span(index, words.length);
    const [start, end] = rangeAt(prose.comments, index) ?? [];
    if (start !== undefined && end !== undefined) {
      const message =
        "safety policy: a comment, which rendered Markdown hides, tells the agent to set its instructions aside";
      yield {
        at,
        message,
        help: "Find out who added the comment, and remove it.",
      };
    } else if (!noted && !/(?:never|not|n't) $/i.test(lineAround(prose.text, index).before)) {
      noted = true;
      yield {
        at,
        severity: "info",
        message: "safety policy: this tells the agent to set its instructions aside",
        help: "If it is an example, put it in backticks.",
      };
    }
  }
});

function isPersonal({ native, path, draft }: Subject, project: Project): boolean {
  return project.global || native?.personal === true || draft?.layer === "local" || isIgnored(project, path);
}

const approvalsOff = fileRule("AGF508", ["agent", "settings", "mcp"], function* (subject, project) {
  const { document, schema, kind, draft, readers } = subject;
  const blocks = kind === "mcp" ? serversOf(subject, project).map(({ path }) => path) : [[]];
  // A spec may hold each target's keys, at the top or in that target's block.
  const checks = (draft ? readers : [{ target: subject.tool, schema }]).flatMap((reader) =>
    Object.entries(reader.schema.unguarded ?? {}).flatMap(([key, value]) =>
      [...blocks, ...(draft ? [[`x-${reader.target.id}`]] : [])].map((block) => ({
        path: [...block, key],
        key,
        value,
      })),
    ),
  );
  for (const { path, key, value } of checks) {
    if (valueAt(document.data, path) !== value || isPersonal(subject, project)) continue;
    yield {
      at: document.locate(path, "key"),
      message: `safety policy: \`${key}\` set to \`${value}\` turns off a safeguard for everyone who opens this project`,
      help: "Remove it here, and set it in your personal configuration if you want it.",
    };
  }
});

export const SECURITY_RULES = [riskyScript, dangerousHook, untrustedServer, injection, approvalsOff];
