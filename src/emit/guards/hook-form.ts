/** Validates a hook, and finds out whether its event is portable or belongs to one tool. */
import { dialectHooks } from "../../../capabilities/dialect.ts";
import type { HandlerType } from "../../../capabilities/types.ts";
import { type Code, error, Refusal } from "../../ir/diagnostic.ts";
import { asList, lookUp, unique, type Value, valueAt } from "../../syntax/data.ts";
import { type Advice, didYouMean, listWords, nearest, suggestion } from "../../syntax/words.ts";
import type { View } from "../view.ts";
import type { Host } from "./adapter.ts";
import { isValidMatcher, matchesAll } from "./matcher.ts";

const EDITS = "Edit|MultiEdit|Write|NotebookEdit";

export const ON: Record<string, string> = {
  "session-start": "SessionStart",
  "prompt-submit": "UserPromptSubmit",
  "before-tool": "PreToolUse",
  "after-tool": "PostToolUse",
  "after-edit": "PostToolUse",
  stop: "Stop",
  "session-end": "SessionEnd",
};

export const MATCH: Record<string, string> = {
  any: "",
  shell: "Bash",
  edit: EDITS,
  read: "Read",
  web: "WebFetch|WebSearch",
  subagent: "Agent",
  mcp: "mcp__.*",
};

export const NEEDS = {
  command: ["command"],
  http: ["url"],
  mcp_tool: ["server", "tool"],
  prompt: ["prompt"],
  agent: ["prompt"],
};

export interface HookForm {
  event: string;
  matcher?: string;
  type: HandlerType;
  /** Whose event it is: Claude Code's, which is translated; this tool's own, which is not; or a third tool's. */
  terms: "portable" | "own" | "foreign";
}

export function refusal(
  { spec, target }: View,
  code: Code,
  field: string,
  message: string,
  help: string | Advice,
): Refusal {
  const own = [`x-${target.id}`, field];
  const at = spec.origin.locate(valueAt(spec.origin.data, own) === undefined ? [field] : own);
  return new Refusal(error(code, at, message, help));
}

function oneOf(word: string, known: string[]): Advice {
  const all = `Use ${listWords(
    known.map((name) => `\`${name}\``),
    "or",
  )}.`;
  return suggestion(word, known, all);
}

function eventOf(view: View<"hook">): { event?: string; matcher?: string } {
  const { event, matcher, on, match, decision } = view.fields;
  const bad = (field: string, message: string, help: string | Advice) => refusal(view, "LINT032", field, message, help);
  if (view.own.has("event") && !view.own.has("on")) return { event, matcher };
  if ((on ?? match) !== undefined && (event ?? (view.own.has("matcher") ? undefined : matcher)) !== undefined) {
    const help = "Use `on` with `match`, or `event` with `matcher`.";
    throw bad(on === undefined ? "match" : "on", "the hook mixes the two ways to say when it runs", help);
  }
  if (decision && on !== "before-tool") {
    throw bad("decision", "`decision` works only with `on: before-tool`", "Remove it, or set `on: before-tool`.");
  }
  if (on === undefined) return { event, matcher };
  if (!lookUp(ON, on)) throw bad("on", `\`${on}\` is not a value of \`on\``, oneOf(on, Object.keys(ON)));
  if (match === undefined) return { event: ON[on], matcher: matcher ?? (on === "after-edit" ? EDITS : undefined) };
  if (!on.endsWith("-tool")) {
    throw bad("match", `\`on: ${on}\` takes no \`match\``, "Remove it, or use `before-tool` or `after-tool`.");
  }
  const [, server, tool] = /^mcp:([\w-]+)(?:\/([\w-]+))?$/.exec(match) ?? [];
  const tools = server ? `mcp__${server}__${tool ?? ".*"}` : lookUp(MATCH, match);
  if (tools !== undefined) return { event: ON[on], matcher: matcher ?? tools };
  throw bad("match", `\`${match}\` is not a value of \`match\``, oneOf(match, [...Object.keys(MATCH), "mcp:<server>"]));
}

/** The value of `match` that is equal to a matcher. */
export function matchFor(matcher: Value | undefined = ""): string | undefined {
  const [, server, tool] = /^mcp__([\w-]+?)__(?:\.\*|([\w-]+))$/.exec(String(matcher)) ?? [];
  if (server) return tool ? `mcp:${server}/${tool}` : `mcp:${server}`;
  return Object.keys(MATCH).find((name) => MATCH[name] === matcher);
}

function checkEvent(view: View<"hook">, event: string | undefined, hosts: Host[]): asserts event is string {
  const has = ({ facts: { events } }: Host): boolean =>
    lookUp(events, event ?? "") !== undefined || Object.values(events).some(({ claude }) => claude === event);
  if (event !== undefined && (view.fields.on !== undefined || hosts.some(has))) return;
  const names = ({ facts }: Host) =>
    Object.entries(facts.events).flatMap(([name, { claude }]) => [claude ?? name, name]);
  const known = unique(hosts.flatMap(names));
  const near = event === undefined ? undefined : nearest(event, known);
  const message = event === undefined ? "the hook has no event" : `no enabled target has the event \`${event}\``;
  const problem = refusal(
    view,
    "AGF701",
    "event",
    message,
    didYouMean(event ?? "", near, "Set `event` to one of these."),
  );
  problem.diagnostic.detail = `Supported events: ${known.join(", ")}`.replace(/(.{1,96})(?: |$)/g, "$1\n").trimEnd();
  throw problem;
}

function checkHandler(view: View<"hook">, type: HandlerType): void {
  const isBlank = (field: string) => {
    const values = asList(valueAt(view.fields, [field]));
    return values.length === 0 || values.some((value) => String(value).trim() === "");
  };
  const missing = NEEDS[type].find(isBlank);
  const keys = ["hooks", ...(view.target.hooks?.commandKeys ?? [])];
  if (missing === undefined || keys.some((key) => view.verbatim[key])) return;
  const meant = Object.entries(NEEDS).find(([, fields]) => !fields.some(isBlank))?.[0];
  const help = meant ? `Set \`type: ${meant}\`.` : `Add \`${missing}\`.`;
  const isEmpty = view.fields.type === undefined && view.fields.command === undefined && !meant;
  if (isEmpty) throw refusal(view, "LINT052", "command", "the hook has nothing to run", help);
  throw refusal(view, "AGF703", missing, `a hook of type \`${type}\` needs \`${missing}\``, help);
}

/** Throws a `Refusal` for a hook that cannot work. `hosts` are all the enabled targets that have hooks. */
export function formOf(view: View<"hook">, { facts }: Host, hosts: Host[]): HookForm {
  const { event, matcher: written } = eventOf(view);
  checkEvent(view, event, hosts);
  const { type = "command", on } = view.fields;
  checkHandler(view, type);
  const matcher = matchesAll(written) ? undefined : written;
  if (matcher && !isValidMatcher(matcher)) {
    const help = "Join tool names with `|`, as in `Edit|Write`, and write `.*` for any text.";
    throw refusal(view, "AGF708", "matcher", "the matcher is not a regular expression", help);
  }

  const [own, portable] = [lookUp(facts.events, event), lookUp(dialectHooks().events, event)];
  const isAddressed = view.own.has("event") || (view.spec.only?.length === 1 && on === undefined);
  const terms = own && (isAddressed || !portable) ? "own" : portable ? "portable" : "foreign";
  const types = terms === "own" ? (own?.handlers ?? facts.handlers) : (portable?.handlers ?? dialectHooks().handlers);
  if (terms !== "foreign" && !types.includes(type) && (terms === "portable" || isAddressed)) {
    const message = `\`${event}\` takes no hook of type \`${type}\``;
    throw refusal(view, "AGF704", "type", message, oneOf("", types));
  }
  return { event, matcher, type, terms };
}
