/** Whether a tool can load a hook at all. For a spec, the compiler reports events, types and missing fields. */
import { TARGETS } from "../../../../targets/index.ts";
import type { Code } from "../../../ir/diagnostic.ts";
import { isFields, type KeyPath, lookUp, valueAt } from "../../../syntax/data.ts";
import { nearest } from "../../../syntax/words.ts";
import { addKey, renameKey, setValue } from "../../fixes/edits.ts";
import { type FileRule, fileRule, type Problem } from "../../rule.ts";
import { toolName } from "../../subject.ts";
import { brief, codeList, inOwnCase, isBlank } from "../../views/fields.ts";
import {
  commandKeys,
  HOOK_KINDS,
  type HookSet,
  handlerRule,
  hookSetsOf,
  isGrouped,
  isSpec,
  listedEvents,
} from "../../views/handlers.ts";

const NEEDS: Record<string, string[]> = {
  prompt: ["prompt"],
  agent: ["prompt"],
  http: ["url"],
  mcp_tool: ["server", "tool"],
};

function eventsOf({ subject, path }: HookSet): string[] {
  const events = valueAt(subject.document.data, path);
  // Some tools keep switches and their own records beside the events.
  return Object.entries(isFields(events) && !subject.tool.hooks?.list ? events : {}).flatMap(([key, value]) =>
    /^(?:enabled|disabled|state|notifications)$/.test(key) || value === null ? [] : key,
  );
}

function setRule(code: Code, check: (set: HookSet) => Iterable<Problem>): FileRule {
  return fileRule(code, HOOK_KINDS, function* (subject) {
    for (const set of hookSetsOf(subject)) yield* check(set);
  });
}

const unknownEvent = setRule("AGF701", function* (set) {
  const [{ subject }, known] = [set, Object.keys(set.facts.events)];
  if (known.length === 0) return;
  const isListed = subject.tool.hooks?.list !== undefined;
  const written = isListed ? listedEvents(set) : eventsOf(set).map((event) => ({ event, path: [...set.path, event] }));
  for (const { event, path } of written.filter((each) => !known.includes(each.event))) {
    const recased = inOwnCase(event, known);
    const common = TARGETS.map(({ capabilities }) => lookUp(capabilities.kinds.hook?.events, event)?.claude).find(
      Boolean,
    );
    const meant =
      recased ?? known.find((name) => common && set.facts.events[name]?.claude === common) ?? nearest(event, known);
    yield {
      at: subject.document.locate(path, isListed ? "value" : "key"),
      message:
        event === ""
          ? "this hook names no event, so it never runs"
          : `${toolName(subject.tool)} has no event \`${brief(event)}\`, so these hooks never run`,
      detail: `its events: ${known.join(", ")}`,
      help: meant ? `Write \`${meant}\`.` : "Use one of its events, or remove the hooks.",
      fix: recased ? (isListed ? setValue : renameKey)(subject.document, path, recased) : undefined,
    };
  }
});

function* wrongEntries(set: HookSet, event: string): Generator<Problem> {
  const { document, tool } = set.subject;
  const handler = '{ "type": "command", "command": "..." }';
  const help = `Write \`"${event}": [${isGrouped(set, event) ? `{ "matcher": "...", "hooks": [${handler}] }` : handler}]\`.`;
  const wrong = (path: KeyPath, message: string): Problem => ({
    at: document.locate([...set.path, event, ...path], "key"),
    message,
    help,
  });
  const entries = valueAt(document.data, [...set.path, event]);
  if (!Array.isArray(entries)) return yield wrong([], `\`${brief(event)}\` must be a list`);
  for (const [index, entry] of entries.entries()) {
    const inner = valueAt(entry, ["hooks"]);
    if (!isFields(entry)) yield wrong([index], `each entry of \`${event}\` must be a mapping`);
    else if (isGrouped(set, event) && !(Array.isArray(inner) && inner.every(isFields))) {
      yield wrong(
        [index],
        `this entry has no inner \`hooks\` list of handlers, so ${toolName(tool)} skips it, and may skip the whole file`,
      );
    } else if (!isGrouped(set, event) && inner && !set.schema.takesGroups) {
      yield wrong(
        [index, "hooks"],
        `${toolName(tool)} takes handlers directly in the event's list, with no inner \`hooks\``,
      );
    }
  }
}

const invalidShape = setRule("AGF702", function* (set) {
  const { document, kind, tool, native } = set.subject;
  const events = valueAt(document.data, set.path);
  const stray =
    kind === "hook" && events === undefined
      ? Object.keys(document.data).find((key) => lookUp(set.facts.events, key))
      : undefined;
  const constant = (kind === "hook" && native?.kind !== "settings" && tool.hooks?.constant) || undefined;
  if (tool.hooks?.list) {
    const help = `Write \`"hooks": [{ "${tool.hooks.list.eventKey}": "...", ... }]\`.`;
    if (!Array.isArray(events)) yield { at: document.locate(set.path, "key"), message: "`hooks` must be a list", help };
  } else if (stray || ((constant || !isBlank(events)) && !isFields(events))) {
    const message = stray
      ? `the events must stand under \`${set.path.join(".")}\``
      : `\`${brief(set.path.join("."))}\` must be a mapping from event to list`;
    const help = `Write \`"${brief(String(set.path.at(-1)))}": { "${stray ?? Object.keys(set.facts.events)[0]}": [...] }\`.`;
    yield { at: document.locate(stray ? [stray] : set.path, "key"), message, help };
  }
  for (const event of eventsOf(set))
    if (inOwnCase(event, Object.keys(set.facts.events))) yield* wrongEntries(set, event);
  for (const [key, value] of Object.entries(constant ?? {})) {
    if (value === undefined || document.data[key] === value) continue;
    const [entry, fix] = [`"${key}": ${JSON.stringify(value)}`, addKey(document, [], key, value, "first")];
    const message = `${toolName(tool)} documents \`${entry}\` as required in this file`;
    yield {
      at: document.locate([key]),
      message,
      help: `Write \`${entry}\` at the top.`,
      fix,
    };
  }
});

const missingField = handlerRule("AGF703", function* (handler) {
  const { subject, fields, path, type, schema, facts } = handler;
  if (isSpec(handler)) return;
  const { document, tool } = subject;
  if (type === undefined) {
    const candidates = ["command", "http", "mcp_tool", "prompt"].filter(
      (each) => !isBlank(fields[NEEDS[each]?.[0] ?? each]),
    );
    const evident = candidates.length === 1 ? candidates[0] : undefined;
    return yield {
      at: document.locate(path),
      message: `this handler has no \`type\`, so ${toolName(tool)} does not run it`,
      help: `Add \`type\`: ${codeList(evident ? [evident] : facts.handlers)}.`,
      fix: evident ? addKey(document, path, "type", evident, "first") : undefined,
    };
  }
  const isSet = (key: string): boolean => typeof fields[key] === "string" && !isBlank(fields[key]);
  const keys = commandKeys(subject, schema);
  const missing =
    type === "command"
      ? keys.some(isSet)
        ? []
        : keys
      : (lookUp(NEEDS, String(type)) ?? []).filter((key) => !isSet(key));
  if (missing.length === 0) return;
  const names = codeList(missing, type === "command" ? "or" : "and");
  yield {
    at: document.locate(path),
    message: `a handler of type \`${type}\` needs text in ${names}`,
    help: `Add ${names}.`,
  };
});

const unsupportedType = handlerRule("AGF704", function* (handler) {
  const { subject, known, facts, type, event, path } = handler;
  const allowed: string[] = known[0]?.handlers ?? facts.handlers;
  if (isSpec(handler) || type === undefined || known.length === 0 || allowed.includes(String(type))) return;
  yield {
    at: subject.document.locate([...path, "type"]),
    message: `${toolName(subject.tool)} runs no \`${brief(String(type))}\` handler on ${event}`,
    help: `Use ${codeList(allowed)}.`,
  };
});

export const HOOK_SHAPE_RULES = [unknownEvent, invalidShape, missingField, unsupportedType];
