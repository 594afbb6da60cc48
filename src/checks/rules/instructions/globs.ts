/** Lint rules for the patterns of a rule, and for whether anything makes a tool load it. */
import type { Target } from "../../../emit/target.ts";
import { holds } from "../../../read/item.ts";
import { reachOf, readRule } from "../../../read/rule.ts";
import type { KeyPath } from "../../../syntax/data.ts";
import { expandBraces, globProblem } from "../../../syntax/globs.ts";
import { replace, textAt, valueSpan } from "../../fixes/edits.ts";
import { type CheckedFile, memoize, toolName } from "../../project.ts";
import { type Entry, entriesAt, isBlank } from "../../queries/fields.ts";
import { fileRule } from "../../rule.ts";
import { isLineFormat } from "../schema.ts";

function globPaths({ kind, tool, schema, draft, document }: CheckedFile): KeyPath[] {
  const own = draft ? ["globs", "paths"] : [tool.rules?.globs?.key, ...(schema.globKeys ?? [])];
  return (kind === "skill" ? ["paths"] : own).flatMap((key) => (key && key in document.data ? [[key]] : []));
}

export function globsOf(checked: CheckedFile): Entry[] {
  return globPaths(checked).flatMap((path) => entriesAt(checked.document, path));
}

export function matchesAll(pattern: string): boolean {
  return /^(?:\*\*\/)?\*\*?$/.test(pattern);
}

/** Whether a text is in a tool's context from the start. A linked rule may have several owners, with different keys. */
export function isAlwaysOnFor(target: Target, { kind, document: { data }, draft, scope }: CheckedFile): boolean {
  if (kind === "instructions") return scope === "";
  const fields =
    !draft && target.rules
      ? readRule(target, target.rules, data, scope).fields
      : { ...data, scope: data.scope || scope || undefined };
  return reachOf(fields).when === "start";
}

export const isAlwaysOn = memoize((checked: CheckedFile) => isAlwaysOnFor(checked.tool, checked));

const invalidType = fileRule("LINT013", ["rule", "skill"], function* (checked) {
  const { document, draft } = checked;
  for (const [key] of draft ? [] : globPaths(checked)) {
    const value = document.data[key as string];
    // A tool that reads line by line takes these for text, but nobody means them as a pattern.
    const isNoPattern = isLineFormat(checked) && /^(?:\d+|true|false)$/.test(String(value));
    if (isBlank(value) || (!isNoPattern && [value].flat().every((item) => typeof item === "string"))) continue;
    const message = `\`${key}\` must be a string or a list of strings`;
    yield {
      at: valueSpan(document, [key as string]),
      message,
      help: 'Write one pattern, such as "src/**/*.ts", or a list of them.',
    };
  }
});

const invalidGlob = fileRule("AGF014", ["rule", "skill"], function* (checked) {
  // The loader checks the patterns of a rule in the source.
  for (const { text, at } of checked.draft && checked.kind === "rule" ? [] : globsOf(checked)) {
    const problem = globProblem(text);
    if (problem?.code === "AGF014") yield { at: at(), message: problem.message, help: problem.help };
  }
});

const unmatchableSyntax = fileRule("AGF306", ["rule"], function* (checked) {
  const { document, tool } = checked;
  const patterns = isLineFormat(checked) ? globsOf(checked).map(({ text }) => text) : [];
  const [path] = globPaths(checked);
  const always = tool.rules?.modes.always ?? {};
  const ignoresPatterns = Object.keys(always).length > 0 && holds(document.data, always);
  if (!path || patterns.length === 0 || ignoresPatterns) return;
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

const neverAttaches = fileRule("AGF314", ["rule"], function* (checked) {
  const { document, schema, tool, draft } = checked;
  const modes = Object.values(tool.rules?.modes ?? {}).flatMap(Object.keys);
  const triggers = ["description", ...modes, ...globPaths(checked).map(([key]) => String(key))];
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
