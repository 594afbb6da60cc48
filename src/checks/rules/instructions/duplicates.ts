/** Lines that stand in more than one instruction file. */
import { OTHER_SOURCES } from "../../../../capabilities/schemas/index.ts";
import { groupBy } from "../../../syntax/data.ts";
import type { Document } from "../../../syntax/document.ts";
import type { Span } from "../../../syntax/text.ts";
import { countOf } from "../../../syntax/words.ts";
import { INSTRUCTIONS, type Problem, projectRule } from "../../rule.ts";
import { once, type Project, type Subject, toolName } from "../../subject.ts";
import { exists } from "../../views/paths.ts";
import { proseOf } from "../../views/prose.ts";
import { similarPairs } from "../similar.ts";
import { globsOf, isAlwaysOn, matchesAll } from "./globs.ts";

const MIN_WORDS = 6;
const HAS_ENOUGH_WORDS = new RegExp(`^(?:\\S+\\s+){${MIN_WORDS - 1}}\\S`);

interface Line {
  /** Without letter case, list marker, emphasis and final punctuation. */
  key: string;
  offset: number;
  length: number;
}

export const linesOf = once(({ body }: Document): Line[] => {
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

type Held = Line & { subject: Subject };

function spanOf({ subject, offset, length }: Held): Span {
  return proseOf(subject.document).span(offset, length);
}

function isProse({ subject, offset }: Held): boolean {
  return !proseOf(subject.document).isHidden(offset);
}

export function instructionFiles({ subjects }: Project): Subject[] {
  return subjects.filter(({ kind, native }) => INSTRUCTIONS.includes(kind) && !native?.example);
}

/** Whether one file is the other's twin for another tool, or both come from another generator. */
function areCopies(project: Project, a: Subject, b: Subject): boolean {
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

const hasOtherSource = once((project: Project) => OTHER_SOURCES.some((folder) => exists(project, folder)));

function areGenerated(project: Project, a: Subject, b: Subject): boolean {
  const saysSo = ({ document }: Subject): boolean =>
    /\b(?:generated (?:by|from)|do not edit|auto-?generated)\b/i.test(document.body.slice(0, 300));
  return !a.draft && !b.draft && (hasOtherSource(project) || (a.place !== b.place && saysSo(a) && saysSo(b)));
}

/** Each line is paired with its first holder only, so a line in n files gives n - 1 pairs. */
const sharedLines = once((project: Project): [first: Held, again: Held][][] => {
  const firsts = new Map<string, Held>();
  return instructionFiles(project).flatMap((subject) => {
    const pairs: [Held, Held][] = [];
    for (const { key, offset, length } of linesOf(subject.document)) {
      const [first, held] = [firsts.get(key), { key, offset, length, subject }];
      if (!first || (first.subject !== subject && !isProse(first))) firsts.set(key, held);
      else if (first.subject !== subject && isProse(held)) pairs.push([first, held]);
    }
    return [...groupBy(pairs, ([first]) => first.subject).values()];
  });
});

function isPathScoped(subject: Subject): boolean {
  return subject.kind === "rule" && !isAlwaysOn(subject) && globsOf(subject).some(({ text }) => !matchesAll(text));
}

function differInScope(a: Subject, b: Subject): boolean {
  const forOtherTools = !a.draft && !b.draft && !a.owners.some((owner) => b.owners.includes(owner));
  return forOtherTools && ((isAlwaysOn(a) && isPathScoped(b)) || (isAlwaysOn(b) && isPathScoped(a)));
}

function* pairProblems(project: Project, scopes: boolean): Generator<Problem> {
  for (const pairs of sharedLines(project)) {
    const [[first, again]] = pairs as [[Held, Held]];
    const [a, b] = [first.subject, again.subject];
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
  const held = instructionFiles(project).flatMap((subject) =>
    linesOf(subject.document).map((line) => ({ ...line, subject })),
  );
  const lines = [...groupBy(held, ({ key }) => key).values()].map(([first]) => first as Held);
  const negations = ({ key }: Held): number => key.match(/\b(?:not|never|no|avoid|without)\b|n't/g)?.length ?? 0;
  const mayPair = (a: Held, b: Held): boolean =>
    a.subject !== b.subject &&
    negations(a) === negations(b) &&
    !areGenerated(project, a.subject, b.subject) &&
    isProse(a) &&
    isProse(b);
  const leaders = new Map<Held, Held>();
  for (const [first, second, similarity] of similarPairs(lines, ({ key }) => key.split(" "), 0.8, mayPair)) {
    if (similarity < 1 && !leaders.has(second)) leaders.set(second, leaders.get(first) ?? first);
  }
  for (const [leader, members] of groupBy(leaders, ([, first]) => first)) {
    yield {
      at: spanOf(leader),
      message: `nearly the same line stands in ${countOf(members.length, "other place")}`,
      related: members.slice(0, 5).map(([member]) => ({ at: spanOf(member), note: "nearly the same" })),
      help: "Keep one wording, in one file.",
    };
  }
});

export const DUPLICATE_RULES = [duplicate, inconsistentScope, nearDuplicate];
