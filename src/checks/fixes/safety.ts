/**
 * Decides which fixes are safe, whichever rule made them. A safe fix leaves alone all that a file grants, restricts or
 * runs. Every key counts as such unless it is listed here, so a key that a tool adds later is protected too.
 */
import { fileSchema } from "../../../capabilities/schemas.ts";
import { TARGETS } from "../../../targets/index.ts";
import { SHELL_BLOCK } from "../../emit/prompts/syntax.ts";
import type { ItemKind } from "../../ir/kinds.ts";
import { checkedValue } from "../../read/item.ts";
import { canonical, groupBy, type Value } from "../../syntax/data.ts";
import type { Document } from "../../syntax/document.ts";
import { type CheckedFile, isSource, memoize, type Project } from "../project.ts";
import { asFlag } from "../queries/fields.ts";
import { type Finding, type Fix, ROOT_TEXTS } from "../rule.ts";
import { flawProblemsOf } from "../rules/compatibility.ts";
import { parseEdited, textAt } from "./edits.ts";

const DESCRIPTIVE_KEYS = new Set(
  [
    "name title description when_to_use argument-hint prompt paths model effort color context",
    "license compatibility metadata version author tags keywords category",
  ].flatMap((line) => line.split(" ")),
);

/** The flags that limit who may start a skill, each with the value that sets the limit. */
const LIMITING_FLAGS = new Map([
  ["disable-model-invocation", true],
  ["user-invocable", false],
]);

const SHELL_BLOCKS = [
  SHELL_BLOCK,
  /^```!\n[^`]*/gm,
  ...TARGETS.map(({ id }) => fileSchema(id, "command").shellBlock).filter((pattern) => pattern instanceof RegExp),
];

/** The settings and shell commands in a file that could grant, restrict or run something. */
function privilegesOf({ kind, draft }: CheckedFile, { data, file }: Document): Value[] {
  // The loader takes several spellings of a value, and the tools get the same from each.
  const loaded = (key: string, value: Value | undefined): Value =>
    (draft && checkedValue(kind as ItemKind, key, value)) ?? value ?? null;
  const settings = Object.entries(data).filter(([key]) => !DESCRIPTIVE_KEYS.has(key) && !LIMITING_FLAGS.has(key));
  return [
    ...settings.map(([key, value]) => [key, loaded(key, value)]),
    ...SHELL_BLOCKS.flatMap((pattern) => file.text.match(pattern) ?? []),
  ];
}

/** A tool may read any string as true, so even a change from `"false"` to `false` can remove a limit. */
function removesLimit(before: Document, after: Document): boolean {
  return [...LIMITING_FLAGS].some(
    ([key, limit]) => key in before.data && after.data[key] !== before.data[key] && asFlag(after.data[key]) !== limit,
  );
}

/** Whether a tool could be skipping the file, or a part of it, for a reason that these fixes remove. */
function mayStartToLoad(checked: CheckedFile, project: Project, findings: Finding[]): boolean {
  const isDefect = ({ code, severity }: Finding): boolean => code !== "AGF005" && severity !== "info";
  return !isSource(checked) && (findings.some(isDefect) || flawProblemsOf(checked, project).length > 0);
}

function areSafe(checked: CheckedFile, project: Project, findings: Finding[]): boolean {
  const { kind, document } = checked;
  if (ROOT_TEXTS.includes(kind)) return true;
  const edits = findings.flatMap(({ fix }) => fix?.edits ?? []);
  const edited = parseEdited(document.file, edits);
  if (!edited || removesLimit(document, edited)) return false;
  const privileges = privilegesOf(checked, edited);
  if (canonical(privileges) !== canonical(privilegesOf(checked, document))) return false;
  // A subagent has tools even if it lists none, and files of the other kinds exist to configure something.
  const isPlainPrompt = (kind === "skill" || kind === "command") && privileges.length === 0;
  return isPlainPrompt || !mayStartToLoad(checked, project, findings);
}

const COMMENT = /(?<!\S)(?:#|\/\/|\/\*|<!--)\s*(?!\s|agf-disable)(.+)/g;

/** A value that is rewritten may have had comments between its lines. */
function deletesComment({ edits = [] }: Fix): boolean {
  const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];
  const written = new Set(edits.flatMap(({ text }) => wordsIn(text)));
  const comments = edits.flatMap(({ at }) => [...textAt(at).matchAll(COMMENT)]);
  return comments.some(([, text = ""]) => wordsIn(text).some((word) => !written.has(word)));
}

const rolesByPath = memoize(({ subjects }: Project) => groupBy(subjects, ({ path }) => path));

/** Marks each fix that could grant something as unsafe, and removes each that would delete a comment. */
export function withCheckedFixes(project: Project, findings: readonly Finding[]): Finding[] {
  const kept = findings.map((each) => (each.fix && deletesComment(each.fix) ? { ...each, fix: undefined } : each));
  // One rule's fixes in one file are tried together, so that a file is not parsed again for each finding.
  const groups = groupBy(
    kept.filter(({ fix }) => fix && !fix.unsafe),
    ({ code, at }) => `${code} ${at.file.path}`,
  );
  const granting = new Set(
    [...groups.values()].flatMap((group) => {
      const roles = rolesByPath(project).get(group[0]?.at.file.path ?? "");
      return roles?.every((checked) => areSafe(checked, project, group)) ? [] : group;
    }),
  );
  return kept.map((each) => (granting.has(each) ? { ...each, fix: { ...each.fix, unsafe: true } } : each));
}
