/** Lint rules that compare instruction files: repeated lines, contradictions and nesting. */

import { posix } from "node:path";
import { dialectTools } from "../../../../capabilities/dialect.ts";
import { OTHER_SOURCE_FOLDERS } from "../../../compat/generated-text.ts";
import { groupBy } from "../../../syntax/data.ts";
import type { Document } from "../../../syntax/document.ts";
import type { Span } from "../../../syntax/text.ts";
import { countOf } from "../../../syntax/words.ts";
import { type CheckedFile, memoize, type Project, toolName } from "../../project.ts";
import { exists, foldersUp } from "../../queries/paths.ts";
import { lineAround, proseOf } from "../../queries/prose.ts";
import { similarPairs } from "../../queries/similarity.ts";
import { INSTRUCTIONS, type Problem, projectRule } from "../../rule.ts";
import { globsOf, isAlwaysOn, matchesAll } from "./globs.ts";

const MIN_WORDS = 6;
const HAS_ENOUGH_WORDS = new RegExp(`^(?:\\S+\\s+){${MIN_WORDS - 1}}\\S`);

interface Line {
  /** Without letter case, list marker, emphasis and final punctuation. */
  key: string;
  offset: number;
  length: number;
}

export const linesOf = memoize(({ body }: Document): Line[] => {
  const lines: Line[] = [];
  let offset = 0;
  for (const line of body.split("\n")) {
    const text = line.length < MIN_WORDS * 2 ? "" : line.replace(/^[\s>]*(?:(?:[-*+]|\d+[.)]) +)?/, "");
    const plain = /^(?:#|\||<|::|```)/.test(text) ? "" : text.toLowerCase().replace(/[*_`]/g, "").trim();
    if (HAS_ENOUGH_WORDS.test(plain)) {
      const key = plain.replace(/\s\s+|[^\S ]/g, " ").replace(/[.!?:;,]{1,3}$/, "");
      lines.push({ key, offset: offset + line.length - text.length, length: text.length });
    }
    offset += line.length + 1;
  }
  return lines;
});

type FileLine = Line & { checked: CheckedFile };

function spanOf({ checked, offset, length }: FileLine): Span {
  return proseOf(checked.document).span(offset, length);
}

function isProse({ checked, offset }: FileLine): boolean {
  return !proseOf(checked.document).isHidden(offset);
}

function instructionFiles({ subjects }: Project): CheckedFile[] {
  return subjects.filter(({ kind, native }) => INSTRUCTIONS.includes(kind) && !native?.example);
}

/** Whether one file is a copy of the other for another tool, or both come from another generator. */
function areCopies(project: Project, a: CheckedFile, b: CheckedFile): boolean {
  if (a.draft && b.draft)
    return (
      a.draft.layer !== b.draft.layer ||
      !a.readers.some(({ target }) => b.readers.some((other) => other.target === target))
    );
  if (a.draft || b.draft) return false;
  const isTwinRule = a.kind === "rule" && b.kind === "rule" && a.place !== b.place && a.name === b.name;
  // Identical entry files are the one layout in which every tool loads the text once.
  const isTwinEntry = a.kind === "instructions" && a.scope === b.scope && a.document.file.text === b.document.file.text;
  return isTwinRule || isTwinEntry || areGenerated(project, a, b);
}

const hasOtherSource = memoize((project: Project) => OTHER_SOURCE_FOLDERS.some((folder) => exists(project, folder)));

function areGenerated(project: Project, a: CheckedFile, b: CheckedFile): boolean {
  const saysSo = ({ document }: CheckedFile): boolean =>
    /\b(?:generated (?:by|from)|do not edit|auto-?generated)\b/i.test(document.body.slice(0, 300));
  return !a.draft && !b.draft && (hasOtherSource(project) || (a.place !== b.place && saysSo(a) && saysSo(b)));
}

/** Each line is paired only with the first file that has it, so a line in n files gives n - 1 pairs. */
const sharedLines = memoize((project: Project): [first: FileLine, again: FileLine][][] => {
  const firsts = new Map<string, FileLine>();
  return instructionFiles(project).flatMap((checked) => {
    const pairs: [FileLine, FileLine][] = [];
    for (const { key, offset, length } of linesOf(checked.document)) {
      const [first, fileLine] = [firsts.get(key), { key, offset, length, checked }];
      if (!first || (first.checked !== checked && !isProse(first))) firsts.set(key, fileLine);
      else if (first.checked !== checked && isProse(fileLine)) pairs.push([first, fileLine]);
    }
    return [...groupBy(pairs, ([first]) => first.checked).values()];
  });
});

function isPathScoped(checked: CheckedFile): boolean {
  return checked.kind === "rule" && !isAlwaysOn(checked) && globsOf(checked).some(({ text }) => !matchesAll(text));
}

function differInScope(a: CheckedFile, b: CheckedFile): boolean {
  const forOtherTools = !a.draft && !b.draft && !a.owners.some((owner) => b.owners.includes(owner));
  return forOtherTools && ((isAlwaysOn(a) && isPathScoped(b)) || (isAlwaysOn(b) && isPathScoped(a)));
}

function* pairProblems(project: Project, scopes: boolean): Generator<Problem> {
  for (const pairs of sharedLines(project)) {
    const [[first, again]] = pairs as [[FileLine, FileLine]];
    const [a, b] = [first.checked, again.checked];
    if (differInScope(a, b) !== scopes || (scopes ? areGenerated(project, a, b) : areCopies(project, a, b))) continue;
    const [always, scoped] = isAlwaysOn(a) ? [a, b] : [b, a];
    const more = pairs.length > 1 ? ` and ${countOf(pairs.length - 1, "other")} are` : " is";
    yield {
      at: spanOf(again),
      related: [{ at: spanOf(first), note: "also here" }],
      message: scopes
        ? `conflict: this line${more} always on for ${toolName(always.tool)} (${always.path}), and only for some paths in ${toolName(scoped.tool)} (${scoped.path})`
        : `conflict: this line${more} also in ${a.path}, and copies drift apart`,
      help: scopes
        ? "Give both files the same scope."
        : `Keep the text in one file${a.draft ? "" : ", or generate both from one source with `agf adopt`"}.`,
    };
  }
}

const duplicate = projectRule("AGF302", INSTRUCTIONS, (project) => pairProblems(project, false));
const inconsistentScope = projectRule("AGF304", INSTRUCTIONS, (project) => pairProblems(project, true));

const nearDuplicate = projectRule("AGF305", INSTRUCTIONS, function* (project) {
  const fileLine = instructionFiles(project).flatMap((checked) =>
    linesOf(checked.document).map((line) => ({ ...line, checked })),
  );
  const lines = [...groupBy(fileLine, ({ key }) => key).values()].map(([first]) => first as FileLine);
  const negations = ({ key }: FileLine): number => key.match(/\b(?:not|never|no|avoid|without)\b|n't/g)?.length ?? 0;
  const mayPair = (a: FileLine, b: FileLine): boolean =>
    a.checked !== b.checked &&
    negations(a) === negations(b) &&
    !areGenerated(project, a.checked, b.checked) &&
    isProse(a) &&
    isProse(b);
  const leaders = new Map<FileLine, FileLine>();
  for (const [first, second, similarity] of similarPairs(lines, ({ key }) => key.split(" "), 0.8, mayPair)) {
    if (similarity < 1 && !leaders.has(second)) leaders.set(second, leaders.get(first) ?? first);
  }
  for (const [leader, members] of groupBy(leaders, ([, first]) => first)) {
    yield {
      at: spanOf(leader),
      message: `nearly the same line appears in ${countOf(members.length, "other place")}`,
      related: members.slice(0, 5).map(([member]) => ({ at: spanOf(member), note: "nearly the same" })),
      help: "Keep one wording, in one file.",
    };
  }
});

/** One thing that a file prescribes: `install` by `pnpm`, or the tool `Bash` as `granted`. */
interface Directive {
  topic: string;
  choice: string;
  at: Span;
}

const MANAGER =
  /\b(npm|pnpm|yarn|bun) (?:run )?(install|i|ci|add|build|test)(?![\w:-])|\b(?:[Uu]se|[Ii]nstall(?: dependencies| packages)? with|[Pp]ackage [Mm]anager(?: is|\*{0,2}:\*{0,2})) \*{0,2}`?(npm|pnpm|yarn|bun)\b(?!`? (?:run|install|i|ci|add|build|test|audit|publish|link)\b)/g;
const NEGATED = /\b(?:never|not|no|avoid|instead of|rather than|forbidden|wrong|bad)\b|n't|❌|✗/i;
const LOCKFILES = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"];
const TOOLS = dialectTools().join("|");
const TOOL_DIRECTIVE = new RegExp(
  `(?:([Nn]ever use|[Dd]o not use|[Dd]on't use|must not use|[Dd]isallowed[- ]tools:)|([Yy]ou (?:may|can) use|[Aa]lways use|\\b[Aa]llowed[- ]tools:)) (?:the )?((?:\`?(?:${TOOLS})\\b\`?(?:,? (?:and |or )?)?){1,12})(?:tools?)?(.?)`,
  "g",
);

function managerDirectives(document: Document): Directive[] {
  const prose = proseOf(document);
  return [...prose.text.matchAll(MANAGER)].flatMap(
    ({ 0: words, 1: manager, 2: verb, 3: choice = manager ?? "", index }) => {
      const { before, after } = lineAround(prose.text, index);
      const clause = before.split(/[.;] /).at(-1) ?? "";
      if (NEGATED.test(clause) || /^[^`.;]*\s(?:-g|--global)\b/.test(after)) return [];
      const topics =
        verb === undefined ? ["install", "build", "test"] : [verb === "build" || verb === "test" ? verb : "install"];
      return topics.map((topic) => ({ topic, choice, at: prose.span(index, words.length) }));
    },
  );
}

function toolDirectives(document: Document): Directive[] {
  const prose = proseOf(document);
  return [...prose.find(TOOL_DIRECTIVE, "prose")].flatMap(
    ({ 0: words, 1: forbids, 3: list = "", 4: next = "", index }) => {
      // "Never use Bash to edit files" forbids one use, and not the tool.
      if (forbids && !/^[.!;*]?$/.test(next)) return [];
      const [choice, at] = [forbids ? "forbids" : "grants", prose.span(index, words.length)];
      return (list.match(/[A-Z]\w+/g) ?? []).map((topic) => ({ topic, choice, at }));
    },
  );
}

/** A file that names several choices on one topic lists alternatives, and prescribes none. */
const directivesOf = memoize((document: Document): Directive[] =>
  [...groupBy([...managerDirectives(document), ...toolDirectives(document)], ({ topic }) => topic).values()].flatMap(
    (same) => (same.every(({ choice }) => choice === same[0]?.choice) ? same.slice(0, 1) : []),
  ),
);

/** The deepest folder that holds all that a file applies to. */
function folderOf(checked: CheckedFile): string {
  const { scope, spec, kind } = checked;
  const fixed = (kind === "rule" ? globsOf(checked) : []).map(({ text }) =>
    posix.dirname(text.replace(/[*?[{].*/s, "x")).replace(/^\.?\/|^\.$/, ""),
  );
  const common =
    foldersUp(fixed[0] ?? "").find((folder) => fixed.every((each) => foldersUp(each).includes(folder))) ?? "";
  return (spec?.kind === "rule" && spec.fields.scope) || [scope, common].filter(Boolean).join("/");
}

function statesOverride({ document }: CheckedFile): boolean {
  return /\b(?:overrides?|takes? precedence|supersedes?|unlike the (?:root|rest|parent))\b/i.test(document.body);
}

function hasOwnLockfile({ tree }: Project, inner: string, outer: string): boolean {
  const between = foldersUp(inner).filter((folder) => folder.length > outer.length);
  return between.some((folder) => LOCKFILES.some((name) => tree.has(`${folder}/${name}`)));
}

const conflicting = projectRule("AGF301", INSTRUCTIONS, function* (project) {
  const files = instructionFiles(project)
    .filter(({ document }) => directivesOf(document).length > 0)
    .map((checked) => ({ checked, folder: folderOf(checked) }))
    .sort((a, b) => a.folder.length - b.folder.length);
  const firsts = new Map<string, Directive & { checked: CheckedFile; folder: string }>();
  for (const { checked, folder } of files) {
    const reported = new Set<CheckedFile>();
    for (const directive of directivesOf(checked.document)) {
      const { topic, choice, at } = directive;
      const other = foldersUp(folder)
        .map((above) => firsts.get(`${above}\n${topic}`))
        .find(Boolean);
      if (!firsts.has(`${folder}\n${topic}`)) firsts.set(`${folder}\n${topic}`, { ...directive, checked, folder });
      if (!other || other.choice === choice || reported.has(other.checked)) continue;
      const isTool = /^[A-Z]/.test(topic);
      if (statesOverride(checked) || (other.folder === folder && statesOverride(other.checked))) continue;
      if (!isTool && hasOwnLockfile(project, folder, other.folder)) continue;
      reported.add(other.checked);
      yield {
        at,
        message: isTool
          ? `conflict: this file ${choice} the tool \`${topic}\`, and ${other.checked.path} ${other.choice} it`
          : `conflict: this file says to ${topic} with ${choice}, and ${other.checked.path} with ${other.choice}`,
        related: [{ at: other.at, note: "the other instruction" }],
        help: "Make the two agree, or say here that this file overrides the other.",
      };
    }
  }
});

const nestedLayer = projectRule("AGF313", INSTRUCTIONS, function* (project) {
  const entries = new Map(
    instructionFiles(project).flatMap((checked) =>
      checked.kind === "instructions" ? [[checked.path, checked] as const] : [],
    ),
  );
  for (const checked of entries.values()) {
    const name = posix.basename(checked.path);
    const parents = foldersUp(checked.scope)
      .slice(1)
      .flatMap((folder) => entries.get(posix.join(folder, name)) ?? []);
    const mentionsParent = /\b(?:root|parent|top-level)\b[^.\n]{0,40}\b[A-Z]+\.md|\.\.\/[A-Z]+\.md/.test(
      checked.document.body,
    );
    if (
      parents.length === 0 ||
      mentionsParent ||
      parents.some(({ document, scope }) => document.body.includes(posix.relative(scope, checked.path)))
    )
      continue;
    yield {
      at: checked.document.locate([]),
      message: `this file loads in addition to others: ${[...parents.toReversed(), checked].map(({ path }) => path).join(" -> ")}`,
      help: `If you intend that, say here what it adds to the root ${name}.`,
    };
  }
});

export const CONFLICT_RULES = [duplicate, inconsistentScope, nearDuplicate, conflicting, nestedLayer];
