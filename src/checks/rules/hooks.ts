/**
 * Lint rules for hooks: their structure, matchers, timeouts, fields and scripts.
 * For a hook of the source, the compiler already reports unknown events, unknown types and missing fields.
 */

import { posix } from "node:path";
import { fileSchema } from "../../../capabilities/schemas.ts";
import { takesNameLists } from "../../../capabilities/support.ts";
import { TARGETS } from "../../../targets/index.ts";
import type { Code } from "../../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../../ir/kinds.ts";
import { mcpToolOf } from "../../ir/tools.ts";
import { isVendored } from "../../read/tree.ts";
import { groupBy, isFields, type KeyPath, lookUp, valueAt } from "../../syntax/data.ts";
import { readScript } from "../../syntax/shell/commands.ts";
import { shellNamed } from "../../syntax/shell/dialects.ts";
import { quotesOf } from "../../syntax/shell/parse.ts";
import { nearest, splitOutsideBrackets } from "../../syntax/words.ts";
import { addKey, narrowSpan, renameKey, replacePart, setValue, valueSpan } from "../fixes/edits.ts";
import { toolName } from "../project.ts";
import { codeList, findIgnoringCase, isBlank, truncate } from "../queries/fields.ts";
import {
  commandKeys,
  type Handler,
  HOOK_KINDS,
  type HookSet,
  handlerRule,
  handlersOf,
  hookSetsOf,
  isGrouped,
  isSourceHook,
  listedEvents,
  matchesEverything,
} from "../queries/hooks.ts";
import { exists, leavesProject, wouldBeIgnored } from "../queries/paths.ts";
import { lineAround } from "../queries/prose.ts";
import { type FileRule, fileRule, type Problem } from "../rule.ts";

const NEEDS: Record<string, string[]> = {
  prompt: ["prompt"],
  agent: ["prompt"],
  http: ["url"],
  mcp_tool: ["server", "tool"],
};

function eventsOf({ checked, path }: HookSet): string[] {
  const events = valueAt(checked.document.data, path);
  // Some tools keep switches and their own records beside the events.
  return Object.entries(isFields(events) && !checked.tool.hooks?.list ? events : {}).flatMap(([key, value]) =>
    /^(?:enabled|disabled|state|notifications)$/.test(key) || value === null ? [] : key,
  );
}

function setRule(code: Code, check: (set: HookSet) => Iterable<Problem>): FileRule {
  return fileRule(code, HOOK_KINDS, function* (checked) {
    for (const set of hookSetsOf(checked)) yield* check(set);
  });
}

const unknownEvent = setRule("AGF701", function* (set) {
  const [{ checked }, known] = [set, Object.keys(set.facts.events)];
  if (known.length === 0) return;
  const isListed = checked.tool.hooks?.list !== undefined;
  const written = isListed ? listedEvents(set) : eventsOf(set).map((event) => ({ event, path: [...set.path, event] }));
  for (const { event, path } of written.filter((each) => !known.includes(each.event))) {
    const recased = findIgnoringCase(event, known);
    const common = TARGETS.map(({ capabilities }) => lookUp(capabilities.kinds.hook?.events, event)?.claude).find(
      Boolean,
    );
    const meant =
      recased ?? known.find((name) => common && set.facts.events[name]?.claude === common) ?? nearest(event, known);
    yield {
      at: checked.document.locate(path, isListed ? "value" : "key"),
      message:
        event === ""
          ? "this hook names no event, so it never runs"
          : `${toolName(checked.tool)} has no event \`${truncate(event)}\`, so these hooks never run`,
      detail: `its events: ${known.join(", ")}`,
      help: meant ? `Write \`${meant}\`.` : "Use one of its events, or remove the hooks.",
      typo: meant ? { written: event, meant } : undefined,
      fix: recased ? (isListed ? setValue : renameKey)(checked.document, path, recased) : undefined,
    };
  }
});

function* wrongEntries(set: HookSet, event: string): Generator<Problem> {
  const { document, tool } = set.checked;
  const handler = '{ "type": "command", "command": "..." }';
  const help = `Write \`"${event}": [${isGrouped(set, event) ? `{ "matcher": "...", "hooks": [${handler}] }` : handler}]\`.`;
  const wrong = (path: KeyPath, message: string): Problem => ({
    at: document.locate([...set.path, event, ...path], "key"),
    message,
    help,
  });
  const entries = valueAt(document.data, [...set.path, event]);
  if (!Array.isArray(entries)) return yield wrong([], `\`${truncate(event)}\` must be a list`);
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
  const { document, kind, tool, native } = set.checked;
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
      ? `the events must be under \`${set.path.join(".")}\``
      : `\`${truncate(set.path.join("."))}\` must be a mapping from event to list`;
    const help = `Write \`"${truncate(String(set.path.at(-1)))}": { "${stray ?? Object.keys(set.facts.events)[0]}": [...] }\`.`;
    yield { at: document.locate(stray ? [stray] : set.path, "key"), message, help };
  }
  for (const event of eventsOf(set))
    if (findIgnoringCase(event, Object.keys(set.facts.events))) yield* wrongEntries(set, event);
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
  const { checked, fields, path, type, schema, facts } = handler;
  if (isSourceHook(handler)) return;
  const { document, tool } = checked;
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
  const keys = commandKeys(checked, schema);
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
  const { checked, known, facts, type, event, path } = handler;
  const allowed: string[] = known[0]?.handlers ?? facts.handlers;
  if (isSourceHook(handler) || type === undefined || known.length === 0 || allowed.includes(String(type))) return;
  yield {
    at: checked.document.locate([...path, "type"]),
    message: `${toolName(checked.tool)} runs no \`${truncate(String(type))}\` handler on ${event}`,
    help: `Use ${codeList(allowed)}.`,
  };
});

const ignoredMatcher = handlerRule("LINT005", function* (handler) {
  const { checked, known, event, group } = handler;
  if (matchesEverything(handler) || known.length === 0 || known.some(({ matcher }) => matcher !== false)) return;
  yield {
    at: checked.document.locate([...group, "matcher"]),
    message: `${event} ignores matchers, so this hook runs every time`,
    help: "Remove the matcher, and filter inside the script if necessary.",
  };
});

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern.replace(/^\(\?i\)/, "")));
  } catch {
    return false;
  }
}

interface NeverMatches {
  why: string;
  meant?: string;
  help?: string;
}

/** `Bash(git push*)`, `Bash:git` or `tool == "Bash"`. `Task(Create|Update)` and `Bash(.*)` are patterns for names. */
function testsInput({ facts }: Handler, alternative: string): boolean {
  if (/^(?!mcp_)\w*[A-Za-z]\((?:[a-z/~]|\.[/a-z]).*\)$/s.test(alternative)) return true;
  return /^[\w.]+[ :=]/.test(alternative) && !alternative.startsWith(facts.mcpTool?.split("TOOL")[0] || "\n");
}

/** Why one alternative of a tool matcher can never match. */
function deadPattern(handler: Handler, alternative: string): NeverMatches | undefined {
  const { facts, schema, known } = handler;
  if (known[0]?.matcher !== "tool") return undefined;
  if (testsInput(handler, alternative)) {
    const where = facts.keys?.if ? "in the handler's `if`, as in `Bash(git push *)`" : "in the script";
    return {
      why: "is compared only with the tool's name",
      help: `Name tools only, with \`|\` between them, and test their input ${where}.`,
    };
  }
  const meant = Object.keys(facts.tools).find((name) => facts.tools[name]?.includes(alternative));
  return schema.ownToolNames && meant ? { why: "is another tool's name for it", meant } : undefined;
}

/** Why one plain name of a matcher can never match, with what was meant. */
function deadName({ known, facts, checked }: Handler, name: string): NeverMatches | undefined {
  const values = known.flatMap(({ matcher }) => (Array.isArray(matcher) ? matcher : []));
  if (Array.isArray(known[0]?.matcher)) {
    return values.includes(name)
      ? undefined
      : {
          why: "is not a value of this event",
          meant: findIgnoringCase(name, values),
          help: `Use ${codeList([...new Set(values)])}.`,
        };
  }
  if (known[0]?.matcher !== "tool") return undefined;
  const mcp = mcpToolOf(name);
  if (mcp && !mcp.name) return { why: "is compared exactly, and names no tool of the server", meant: `${name}__.*` };
  const own = [...Object.keys(facts.tools), ...Object.values(facts.tools).flat()];
  const others = checked.draft
    ? checked.readers.flatMap(({ target }) => Object.keys(target.capabilities.kinds.hook?.tools ?? {}))
    : [];
  const meant = findIgnoringCase(name, own);
  // A spec that is limited to other tools may use their names.
  const isTheirs = checked.spec?.only && others.includes(name);
  return meant && !own.includes(name) && !isTheirs
    ? { why: "is compared exactly, including letter case", meant }
    : undefined;
}

const deadMatcher = handlerRule("AGF708", function* (handler): Generator<Problem> {
  const { checked, matcher, group, known, facts, schema, event } = handler;
  if (matcher === undefined || known.length === 0 || known[0]?.matcher === false) return;
  const [at, tool] = [valueSpan(checked.document, [...group, "matcher"]), toolName(checked.tool)];

  if (typeof matcher !== "string") {
    if (!isSourceHook(handler))
      yield { at, message: "a matcher must be text", help: 'Write one string, such as "Edit|Write".' };
  } else if (matcher === "*" ? schema.starFails?.test(event) : !compiles(matcher)) {
    const message = `\`${truncate(matcher)}\` is not a valid regular expression, so ${tool} never runs this hook`;
    if (!isSourceHook(handler))
      yield { at, message, help: "Write `.*` for any text, and put `\\` before a literal bracket." };
  } else if (schema.exactValues && Array.isArray(known[0]?.matcher) && matcher.includes("|")) {
    yield {
      at,
      message: `${tool} compares this event's matcher exactly, so \`|\` never matches`,
      help: "Write one group for each value.",
    };
  } else {
    const isPlain = takesNameLists(facts) && /^[\w|, -]+$/.test(matcher);
    const names = splitOutsideBrackets(matcher, isPlain ? "|," : "|");
    const dead = names.flatMap((name) => {
      const reason = deadPattern(handler, name) ?? (isPlain ? deadName(handler, name) : undefined);
      return reason ? { name, ...reason } : [];
    });
    // An empty alternative matches every tool.
    const runsAtAll = dead.length < names.length || matcher.includes("||");
    for (const { name, why, meant, help } of dead) {
      yield {
        at: narrowSpan(at, name),
        severity: runsAtAll && !meant ? "warning" : undefined,
        message: `\`${truncate(name)}\` ${why}, so it never matches`,
        help: meant ? `Write \`${meant}\`.` : (help ?? ""),
        fix: meant ? replacePart(at, name, meant) : undefined,
      };
    }
  }
});

const wildcardHook = handlerRule("AGF709", function* (handler) {
  const { checked, known, fields, group, event } = handler;
  const isPortable = checked.draft && /^(?:before|after)-tool$/.test(event);
  const isOpen = isPortable
    ? (fields.match ?? "any") === "any"
    : known[0]?.matcher === "tool" && matchesEverything(handler);
  if (!isOpen || fields.if !== undefined) return;
  const gates = /^(?:pre|before|permissionrequest)/i.test(known[0]?.claude ?? event);
  if (!gates && !/^(?:post|after)/i.test(known[0]?.claude ?? event)) return;
  yield {
    at: checked.document.locate(handler.matcher === undefined ? group : [...group, "matcher"]),
    severity: gates ? undefined : "info",
    message: `missing guard: this ${event} hook matches every tool, so it ${gates ? "runs before" : "runs after"} every call`,
    help: `Add a \`${isPortable ? "match" : "matcher"}\` for the tools that it concerns.`,
  };
});

function timeoutKeys(handler: Handler): [string, ...string[]] {
  return isSourceHook(handler)
    ? ["timeout"]
    : [handler.facts.keys?.timeout ?? "timeout", ...(handler.schema.timeoutKeys ?? [])];
}

const invalidTimeout = handlerRule("AGF705", function* (handler) {
  const { checked, fields, path, facts } = handler;
  for (const key of timeoutKeys(handler)) {
    const value = fields[key];
    const meant = typeof value === "string" && Number(value) > 0 ? Number(value) : undefined;
    if (value === 0 && handler.schema.endlessAtZero) continue;
    if (value === undefined || (typeof value === "number" && value > 0) || (isSourceHook(handler) && value === null))
      continue;
    yield {
      at: valueSpan(checked.document, [...path, key]),
      // The compiler reads a quoted number as the number.
      severity: meant && isSourceHook(handler) ? "warning" : undefined,
      message: `\`${key}\` must be a number above 0`,
      help: meant ? `Write \`${meant}\` without quotes.` : `Write a number of ${facts.timeoutUnit}.`,
      fix: meant ? setValue(checked.document, [...path, key], meant) : undefined,
    };
  }
});

const SUGGESTED_SECONDS = 60;
/** Each edit searches its line, which may be the whole file. A later round of fixes takes the rest. */
const MAX_EDITS = 200;

const missingTimeout = fileRule("AGF706", HOOK_KINDS, function* (checked, project) {
  const unbounded = handlersOf(checked, project).filter(
    (handler) =>
      handler.fields.async !== true && timeoutKeys(handler).every((key) => handler.fields[key] === undefined),
  );
  const [first] = unbounded;
  if (!first) return;
  const [key] = timeoutKeys(first);
  const amount = SUGGESTED_SECONDS * (first.facts.timeoutUnit === "milliseconds" ? 1000 : 1);
  const usual = first.schema.defaultTimeout && !isSourceHook(first) ? ` (${first.schema.defaultTimeout})` : "";
  yield {
    at: checked.document.locate(first.commands[0]?.path ?? first.path, "key"),
    message: `missing guard: ${unbounded.length > 1 ? `${unbounded.length} handlers set` : "this handler sets"} no \`${key}\`, so a hang lasts as long as the tool's default${usual}`,
    help: `Add \`${key}\`, in ${first.facts.timeoutUnit}, such as ${amount}.`,
    fix: {
      edits: unbounded
        .slice(0, MAX_EDITS)
        .flatMap(({ path }) => addKey(checked.document, path, key, amount, "last")?.edits ?? []),
    },
  };
});

/** One finding for each value in a file, since such a mistake is usually repeated. */
const suspectUnit = fileRule("AGF707", HOOK_KINDS, function* (checked, project) {
  const suspects = handlersOf(checked, project).flatMap((handler) => {
    const key = timeoutKeys(handler).find((each) => typeof handler.fields[each] === "number");
    const value = Number(handler.fields[key ?? ""]);
    const inSeconds = handler.facts.timeoutUnit === "seconds";
    const isSuspect = inSeconds ? value >= 1000 && value % 1000 === 0 : value > 0 && value < 100;
    return key && isSuspect ? [{ path: [...handler.path, key], value, inSeconds }] : [];
  });
  for (const [value, same] of groupBy(suspects, (suspect) => suspect.value)) {
    const [{ path, inSeconds }] = same as [(typeof same)[number]];
    const meant = inSeconds ? value / 1000 : value * 1000;
    yield {
      at: checked.document.locate(path),
      message: `portability: this timeout is in ${inSeconds ? "seconds" : "milliseconds"}, and ${value} looks like ${inSeconds ? "milliseconds" : "seconds"}${same.length > 1 ? ` (${same.length} handlers)` : ""}`,
      help: `Write ${meant}.`,
      cause: `${value}`,
      fix: {
        edits: same
          .slice(0, MAX_EDITS)
          .flatMap((suspect) => setValue(checked.document, suspect.path, meant)?.edits ?? []),
      },
    };
  }
});

const ignoredField = handlerRule("AGF710", function* (handler) {
  const { checked, schema, fields, type, path, group, known, event, facts } = handler;
  const { document, kind } = checked;
  const problem = (key: string, why: string): Problem => ({
    at: document.locate([...path, key], "key"),
    message: `\`${key}\` ${why}`,
    help: `Remove \`${key}\`.`,
  });
  const isSet = (key: string): boolean =>
    !isBlank(fields[key]) && fields[key] !== false && lookUp(facts.keys, key) !== undefined;
  for (const [key, types] of Object.entries(schema.onlyFor ?? {})) {
    if (isSet(key) && type !== undefined && !types.includes(String(type)))
      yield problem(key, `works only in a handler of type ${codeList(types)}`);
  }
  if (path.length > group.length && !isBlank(fields.matcher)) {
    const help = "Move it up, beside the `hooks` list that holds this handler.";
    yield { ...problem("matcher", "is not read inside a handler, so it limits nothing"), help };
  }
  if (isSet("once") && kind !== "skill" && kind !== "command")
    yield problem("once", "works only in a skill's frontmatter, so this hook runs every time");
  if (isSet("if") && known.length > 0 && known[0]?.matcher !== "tool") {
    yield { ...problem("if", `tests a tool call, and ${event} has none, so this hook never runs`), severity: "error" };
  }
});

const INTERPRETER = /^(?:node|bun|deno|tsx|python[\d.]*|ruby|perl|php|source|uv)$/;
const SCRIPT = /\.(?:(?:ba|z)?sh|[cm]?[jt]s|py|rb|pl|php|ps1)$/;

/**
 * The scripts that a command certainly runs. Empty if it tests for a file or changes folder, since a script may
 * then be missing.
 */
function scriptsOf(command: string): string[] {
  const { commands } = readScript(command.replaceAll("$(git rev-parse --show-toplevel)", "$GIT_PROJECT_DIR"));
  if (commands.some(({ program }) => /^(?:\[\[?|test|cd|pushd)$/.test(program))) return [];
  return commands.flatMap(({ path, program, args: rest, isGuess }) => {
    if (isGuess || /\s/.test(path)) return [];
    const isRunner = /^(?:npx|bunx)$/.test(program);
    const [name = "", ...args] = isRunner ? rest.filter((arg) => arg !== "-y") : [program, ...rest];
    if (!shellNamed(name) && !INTERPRETER.test(name)) return path.includes("/") && name && !isRunner ? [path] : [];
    const script = args.find((arg) => !arg.startsWith("-") && arg !== "run");
    return script && SCRIPT.test(script) && !args.some((arg) => /^-\w?[ce]$/.test(arg)) ? [script] : [];
  });
}

const missingScript = handlerRule("AGF004", function* ({ checked, commands, fields }, project) {
  const { document, scope, plugin, path: file, tool } = checked;
  const rootVariable = fileSchema(tool.id, "plugin").plugin?.rootVariable;
  // A tool runs a project's hooks from the project's folder. Where a loose file will be used is unknown.
  const isOwned = checked.owners.length > 0;
  for (const { text, path } of fields.cwd === undefined ? commands : []) {
    for (const written of scriptsOf(text)) {
      const [, variable, script = written] = /^\$\{?(\w+)(?::-[^/]*|\})?\/(.*)$/s.exec(written) ?? [];
      const inPlugin = variable !== undefined && variable === rootVariable;
      // A plugin's other paths are relative to the project that uses it, which is unknown here.
      if (inPlugin ? plugin === undefined : plugin !== undefined || (variable && !variable.endsWith("_PROJECT_DIR")))
        continue;
      const bases = inPlugin ? [plugin ?? ""] : [scope, "", ...(isOwned ? [] : [posix.dirname(file)])];
      const paths = bases.map((base) => posix.join(base, script));
      const [first = ""] = paths;
      if (
        /^[~/]|[$`%*?{\\:]/.test(script) ||
        leavesProject(first) ||
        isVendored(first) ||
        first.startsWith(`${SOURCE_FOLDER}/scripts/`)
      )
        continue;
      if (paths.some((each) => exists(project, each)) || wouldBeIgnored(project, first)) continue;
      if (
        checked.draft &&
        project.source?.scripts.some((asset) => posix.basename(asset.path) === posix.basename(script))
      )
        continue;
      const at = narrowSpan(valueSpan(document, path), script);
      const beside = posix.join(posix.dirname(file), script);
      yield {
        at,
        message: `this hook runs \`${truncate(first)}\`, which does not exist`,
        help: exists(project, beside)
          ? `A hook does not start in the folder of its file. Write \`${truncate(beside)}\`.`
          : "Correct the path, or add the script.",
      };
    }
  }
});

const FOLDER_VARIABLE = /\$(?:\{\w+_(?:PROJECT_DIR|PLUGIN_ROOT)(?::-[^{}\s]*)?\}|\w+_(?:PROJECT_DIR|PLUGIN_ROOT)\b)/g;

/** The command with quotes around each folder variable that a shell would split at a space. */
function withQuotedFolders(command: string): string {
  if (command.search(FOLDER_VARIABLE) < 0) return command;
  const quotes = quotesOf(command);
  return command.replace(FOLDER_VARIABLE, (variable, at: number) => {
    // A shell does not split an assignment, or a word in `[[ ]]`.
    const isWhole = /(?:(?:^|[\s;&|(])\w+=\S*|\[\[ [^\]]*|\\|:-)$/.test(lineAround(command, at).before);
    return quotes[at] || isWhole ? variable : `"${variable}"`;
  });
}

/** One finding for a file, since such a mistake is usually repeated. */
const unquotedFolder = fileRule("AGF711", HOOK_KINDS, function* (checked, project) {
  const unquoted = handlersOf(checked, project)
    // With `args` no shell reads the command, and PowerShell does not split a variable.
    .flatMap(({ commands, fields }) => (fields.args !== undefined || fields.shell === "powershell" ? [] : commands))
    .map((command) => ({ ...command, meant: withQuotedFolders(command.text) }))
    .filter(({ text, meant, path }) => meant !== text && path.at(-1) !== "powershell");
  const [first] = unquoted;
  if (!first) return;
  const variable = first.text.match(FOLDER_VARIABLE)?.[0] ?? "";
  yield {
    at: narrowSpan(valueSpan(checked.document, first.path), variable),
    message: `\`${variable}\` is not in quotes, so the hook fails where that path has a space${unquoted.length > 1 ? ` (${unquoted.length} commands)` : ""}`,
    help: `Write \`"${variable}"\`.`,
    cause: variable,
    fix: {
      edits: unquoted
        .slice(0, MAX_EDITS)
        .flatMap(({ path, meant }) => setValue(checked.document, path, meant)?.edits ?? []),
    },
  };
});

export const HOOK_RULES = [
  unknownEvent,
  invalidShape,
  missingField,
  unsupportedType,
  ignoredMatcher,
  deadMatcher,
  wildcardHook,
  invalidTimeout,
  missingTimeout,
  suspectUnit,
  ignoredField,
  missingScript,
  unquotedFolder,
];
