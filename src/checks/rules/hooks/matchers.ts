/** Matchers that select nothing, or everything. */
import { mcpToolOf } from "../../../ir/tools.ts";
import { splitOutsideBrackets } from "../../../syntax/words.ts";
import { narrow, replacePart, valueSpan } from "../../fixes/edits.ts";
import type { Problem } from "../../rule.ts";
import { toolName } from "../../subject.ts";
import { brief, codeList, inOwnCase } from "../../views/fields.ts";
import { type Handler, handlerRule, isSpec, matchesEverything } from "../../views/handlers.ts";

const ignoredMatcher = handlerRule("LINT005", function* (handler) {
  const { subject, known, event, group } = handler;
  if (matchesEverything(handler) || known.length === 0 || known.some(({ matcher }) => matcher !== false)) return;
  yield {
    at: subject.document.locate([...group, "matcher"]),
    message: `${event} ignores matchers, so this hook runs every time`,
    help: "Remove the matcher, and filter inside the script if need be.",
  };
});

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern.replace(/^\(\?i\)/, "")));
  } catch {
    return false;
  }
}

interface Dead {
  why: string;
  meant?: string;
  help?: string;
}

/** `Bash(git push*)`, `Bash:git` or `tool == "Bash"`. `Task(Create|Update)` and `Bash(.*)` are patterns for names. */
function testsInput({ facts }: Handler, alternative: string): boolean {
  if (/^(?!mcp_)\w*[A-Za-z]\((?:[a-z/~]|\.[/a-z]).*\)$/s.test(alternative)) return true;
  return /^[\w.]+[ :=]/.test(alternative) && !alternative.startsWith(facts.mcpTool?.split("TOOL")[0] || "\n");
}

/** Why one alternative of a pattern for tools can never match. */
function deadPattern(handler: Handler, alternative: string): Dead | undefined {
  const { facts, schema, known } = handler;
  if (known[0]?.matcher !== "tool") return undefined;
  if (testsInput(handler, alternative)) {
    const where = facts.keys?.if ? "in the handler's `if`, as in `Bash(git push *)`" : "in the script";
    return {
      why: "is compared with the tool's name alone",
      help: `Name tools only, with \`|\` between them, and test their input ${where}.`,
    };
  }
  const meant = Object.keys(facts.tools).find((name) => facts.tools[name]?.includes(alternative));
  return schema.ownToolNames && meant ? { why: "is another tool's name for it", meant } : undefined;
}

/** Why one plain name of a matcher can never match, with what was meant. */
function deadName({ known, facts, subject }: Handler, name: string): Dead | undefined {
  const values = known.flatMap(({ matcher }) => (Array.isArray(matcher) ? matcher : []));
  if (Array.isArray(known[0]?.matcher)) {
    return values.includes(name)
      ? undefined
      : {
          why: "is no value of this event",
          meant: inOwnCase(name, values),
          help: `Use ${codeList([...new Set(values)])}.`,
        };
  }
  if (known[0]?.matcher !== "tool") return undefined;
  const mcp = mcpToolOf(name);
  if (mcp && !mcp.name) return { why: "is compared exactly, and names no tool of the server", meant: `${name}__.*` };
  const own = [...Object.keys(facts.tools), ...Object.values(facts.tools).flat()];
  const others = subject.draft
    ? subject.readers.flatMap(({ target }) => Object.keys(target.capabilities.kinds.hook?.tools ?? {}))
    : [];
  const meant = inOwnCase(name, own);
  // A spec that is limited to other tools may use their names.
  const isTheirs = subject.spec?.only && others.includes(name);
  return meant && !own.includes(name) && !isTheirs ? { why: "is compared exactly, letter case too", meant } : undefined;
}

const deadMatcher = handlerRule("AGF708", function* (handler): Generator<Problem> {
  const { subject, matcher, group, known, facts, schema, event } = handler;
  if (matcher === undefined || known.length === 0 || known[0]?.matcher === false) return;
  const [at, tool] = [valueSpan(subject.document, [...group, "matcher"]), toolName(subject.tool)];

  if (typeof matcher !== "string") {
    if (!isSpec(handler))
      yield { at, message: "a matcher must be text", help: 'Write one text, such as "Edit|Write".' };
  } else if (matcher === "*" ? schema.starFails?.test(event) : !compiles(matcher)) {
    const message = `\`${brief(matcher)}\` is not a valid regular expression, so ${tool} never runs this hook`;
    if (!isSpec(handler))
      yield { at, message, help: "Write `.*` for any text, and put `\\` before a literal bracket." };
  } else if (schema.exactValues && Array.isArray(known[0]?.matcher) && matcher.includes("|")) {
    yield {
      at,
      message: `${tool} compares this event's matcher exactly, so \`|\` never matches`,
      help: "Write one group for each value.",
    };
  } else {
    const isPlain = facts.matcherSyntax === "claude" && /^[\w|, -]+$/.test(matcher);
    const names = splitOutsideBrackets(matcher, isPlain ? "|," : "|");
    const dead = names.flatMap((name) => {
      const reason = deadPattern(handler, name) ?? (isPlain ? deadName(handler, name) : undefined);
      return reason ? { name, ...reason } : [];
    });
    // An empty alternative matches every tool.
    const runsAtAll = dead.length < names.length || matcher.includes("||");
    for (const { name, why, meant, help } of dead) {
      yield {
        at: narrow(at, name),
        severity: runsAtAll && !meant ? "warning" : undefined,
        message: `\`${brief(name)}\` ${why}, so it never matches`,
        help: meant ? `Write \`${meant}\`.` : (help ?? ""),
        fix: meant ? replacePart(at, name, meant) : undefined,
      };
    }
  }
});

const wildcardHook = handlerRule("AGF709", function* (handler) {
  const { subject, known, fields, group, event } = handler;
  const isPortable = subject.draft && /^(?:before|after)-tool$/.test(event);
  const isOpen = isPortable
    ? (fields.match ?? "any") === "any"
    : known[0]?.matcher === "tool" && matchesEverything(handler);
  if (!isOpen || fields.if !== undefined) return;
  const gates = /^(?:pre|before|permissionrequest)/i.test(known[0]?.claude ?? event);
  if (!gates && !/^(?:post|after)/i.test(known[0]?.claude ?? event)) return;
  yield {
    at: subject.document.locate(handler.matcher === undefined ? group : [...group, "matcher"]),
    severity: gates ? undefined : "info",
    message: `missing guard: this ${event} hook matches every tool, so it ${gates ? "gates" : "runs after"} every call`,
    help: `Add a \`${isPortable ? "match" : "matcher"}\` for the tools that it concerns.`,
  };
});

export const MATCHER_RULES = [ignoredMatcher, deadMatcher, wildcardHook];
