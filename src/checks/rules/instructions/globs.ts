/** A rule's patterns, and whether anything loads it. */
import { type KeyPath, lookUp } from "../../../syntax/data.ts";
import { expandBraces, globProblem } from "../../../syntax/globs.ts";
import { replace, textAt, valueSpan } from "../../fixes/edits.ts";
import { fileRule } from "../../rule.ts";
import { once, type Subject, toolName } from "../../subject.ts";
import { type Entry, entriesAt, isBlank } from "../../views/fields.ts";
import { isLineFormat } from "../files/values.ts";

function globPaths({ kind, tool, schema, draft, document }: Subject): KeyPath[] {
  const own = draft ? ["globs", "paths"] : [tool.rules?.globs?.key, ...(schema.globKeys ?? [])];
  return (kind === "skill" ? ["paths"] : own).flatMap((key) => (key && key in document.data ? [[key]] : []));
}

export function globsOf(subject: Subject): Entry[] {
  return globPaths(subject).flatMap((path) => entriesAt(subject.document, path));
}

export function matchesAll(pattern: string): boolean {
  return /^(?:\*\*\/)?\*\*?$/.test(pattern);
}

/** Whether a rule is in context from the start. */
export const isAlwaysOn = once((subject: Subject): boolean => {
  const { document, draft, tool, scope } = subject;
  const isSet = ([key, value]: [string, unknown]): boolean => lookUp(document.data, key) === value;
  const always = Object.entries(draft ? { alwaysApply: true } : (tool.rules?.modes.always ?? {}));
  if (scope !== "" || document.data.scope) return false;
  if (subject.kind === "instructions" || (always.length > 0 && always.every(isSet))) return true;
  const isOptIn = draft ? document.data.alwaysApply === false : tool.rules?.modes.manual !== undefined;
  return !isOptIn && globsOf(subject).every(({ text }) => matchesAll(text));
});

const invalidType = fileRule("LINT013", ["rule", "skill"], function* (subject) {
  const { document, draft } = subject;
  for (const [key] of draft ? [] : globPaths(subject)) {
    const value = document.data[key as string];
    // A tool that reads line by line takes these for text, but nobody means them as a pattern.
    const isNoPattern = isLineFormat(subject) && /^(?:\d+|true|false)$/.test(String(value));
    if (isBlank(value) || (!isNoPattern && [value].flat().every((item) => typeof item === "string"))) continue;
    const message = `\`${key}\` must be text or a list of texts`;
    yield {
      at: valueSpan(document, [key as string]),
      message,
      help: 'Write one pattern, such as "src/**/*.ts", or a list of them.',
    };
  }
});

const invalidGlob = fileRule("AGF014", ["rule", "skill"], function* (subject) {
  // The loader checks the patterns of a rule in the source.
  for (const { text, at } of subject.draft && subject.kind === "rule" ? [] : globsOf(subject)) {
    const problem = globProblem(text);
    if (problem?.code === "AGF014") yield { at: at(), message: problem.message, help: problem.help };
  }
});

const unmatchableSyntax = fileRule("AGF306", ["rule"], function* (subject) {
  const { document, tool } = subject;
  const patterns = isLineFormat(subject) ? globsOf(subject).map(({ text }) => text) : [];
  const [path] = globPaths(subject);
  if (!path || patterns.length === 0 || isAlwaysOn(subject)) return;
  const at = valueSpan(document, path);
  const isFlushList = /^\n-/.test(textAt(at));
  if (!/^["'[]/.test(textAt(at)) && !isFlushList) return;
  const doubt = isFlushList
    ? "does not read list items that are not indented"
    : "may keep the quotes or brackets as part of the pattern";
  // The commas inside braces would cut a pattern.
  const bare = patterns.flatMap((pattern) => (globProblem(pattern) ? pattern : expandBraces(pattern))).join(",");
  const space = document.file.text.charAt(at.start - 1) === ":" ? " " : "";
  yield {
    at,
    message: `portability: ${toolName(tool)} does not read this as YAML, and ${doubt}, so the rule may never attach`,
    help: `Write \`${path[0]}: ${bare}\`.`,
    fix: replace(at, space + bare),
  };
});

const neverAttaches = fileRule("AGF314", ["rule"], function* (subject) {
  const { document, schema, tool, draft } = subject;
  const modes = Object.values(tool.rules?.modes ?? {}).flatMap(Object.keys);
  const triggers = ["description", ...modes, ...globPaths(subject).map(([key]) => String(key))];
  if (draft || !schema.needsTrigger || triggers.some((key) => !isBlank(document.data[key]))) return;
  const always = Object.entries(tool.rules?.modes.always ?? {}).map(
    ([key, value]) => `${key}: ${JSON.stringify(value)}`,
  );
  yield {
    at: document.locate([]),
    message: `missing guard: this rule has no patterns and no description, so nothing makes ${toolName(tool)} load it in the editor`,
    help: `Add frontmatter with \`${tool.rules?.globs?.key}\`, a \`description\`, or \`${always.join(", ")}\`.`,
  };
});

export const GLOB_RULES = [invalidType, invalidGlob, unmatchableSyntax, neverAttaches];
