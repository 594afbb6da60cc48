import { fileSchema } from "../../../../capabilities/schemas/index.ts";
import type { Effect, Flaw } from "../../../../capabilities/schemas/types.ts";
import { groupBy, unique } from "../../../syntax/data.ts";
import { listWords } from "../../../syntax/words.ts";
import { replace, textAt, unsafe } from "../../fixes/edits.ts";
import { fileRule, type Problem } from "../../rule.ts";
import { isSource, oncePerSubject, type Reader, type Subject, toolName } from "../../subject.ts";
import { brief, entriesAt } from "../../views/fields.ts";
import { lineAround, proseOf } from "../../views/prose.ts";

import { type Found, flawsOf } from "./flaws.ts";

const EFFECTS: Record<Effect, [one: string, several: string]> = {
  fatal: ["refuses to start", "refuse to start"],
  dropped: ["drops this NOUN", "drop this NOUN"],
  "always-on": ["loads this rule for every file", "load this rule for every file"],
  garbled: ["loses what this sets", "lose what this sets"],
};

/** Skills are meant to be portable, and invalid YAML is a defect, whichever tools the project has today. */
function concernsAll({ kind }: Subject, flaw: Flaw): boolean {
  return kind === "skill" || ["bare-colon", "bare-item", "loose-yaml"].includes(flaw);
}

function describe(subject: Subject, found: Found): (Problem & { stops: boolean }) | undefined {
  const { flaw, at, cause, help, fix, readers = subject.readers } = found;
  const effectOn = ({ schema }: Reader): Effect | undefined => schema.flaws?.[flaw];
  const harmed = readers.filter((reader) => effectOn(reader) && (reader.inUse || concernsAll(subject, flaw)));
  if (harmed.length === 0) return undefined;
  const stops = (reader: Reader): boolean => effectOn(reader) === "fatal" || effectOn(reader) === "dropped";
  const noun =
    { skill: "skill", agent: "subagent", command: "command", rule: "rule" }[subject.kind as string] ?? "whole file";
  const clauses = [...groupBy(harmed, effectOn)].map(([effect = "dropped", group]) => {
    const names = group.map(({ target }) => toolName(target));
    return `${listWords(names)} ${EFFECTS[effect][names.length > 1 ? 1 : 0].replace("NOUN", noun)}`;
  });
  const severity = harmed.some((reader) => stops(reader) && reader.inUse) ? "error" : "warning";
  return { at, message: `${clauses.join(", and ")}, because ${cause}`, help, fix, severity, stops: harmed.some(stops) };
}

/** The ways in which a tool drops or misreads a file because of how it is written. */
export const harmsOf = oncePerSubject((subject, project) =>
  isSource(subject) ? [] : [...flawsOf(subject, project)].flatMap((found) => describe(subject, found) ?? []),
);

const droppedByTool = fileRule("AGF033", "all", function* (subject, project) {
  for (const { stops, ...problem } of harmsOf(subject, project)) if (stops) yield problem;
});

/** A tool whose imports are greedy deletes any `@word` that names no file. */
function* deletedWords({ document, readers }: Subject): Generator<Problem> {
  const greedy = readers.find(({ target }) => target.capabilities.kinds.instructions?.imports === "greedy");
  const prose = proseOf(document);
  for (const { 0: word, index } of greedy
    ? prose.find(/(?<!\S)@[A-Za-z][\w@/-]*(?![\w@/-]|\.\w)/g, "prose", "comment")
    : []) {
    const at = prose.span(index, word.length);
    const message = `${greedy && toolName(greedy.target)} takes \`${brief(word)}\` for an import, and deletes the word if it names no file`;
    // In `@types/*` or `@scope/name:1`, backticks around the match would split the word.
    const isWhole = /^[.,:;!?)*_]*(?:\s|$)/.test(lineAround(prose.text, index + word.length).after) && /\w$/.test(word);
    yield { at, message, help: "Put it in backticks.", fix: isWhole ? unsafe(replace(at, `\`${word}\``)) : undefined };
  }
}

/** What the emitter would have to rewrite in a subagent's prompt is what the tool takes for its own syntax. */
function* reservedText({ document, tool }: Subject): Generator<Problem> {
  const parts: string[] = [];
  tool.agents?.prompt?.write(document.body, (_trait, part) => parts.push(part ?? ""));
  for (const part of unique(parts)) {
    const at = proseOf(document).span(document.body.indexOf(part), part.length);
    const message = `${toolName(tool)} takes \`${part}\` for its own syntax, so the subagent fails when it is called`;
    yield { at, message, help: "Write it without the braces." };
  }
}

const misreadByTool = fileRule("AGF034", "all", function* (subject, project) {
  for (const { stops, ...problem } of harmsOf(subject, project)) if (!stops) yield problem;
  if (isSource(subject)) return;
  const { kind, document, tool, place } = subject;
  if (kind === "instructions") yield* deletedWords(subject);
  if (kind === "agent") yield* reservedText(subject);
  const key = kind === "rule" ? tool.rules?.globs?.key : undefined;
  for (const { text, at } of key ? entriesAt(document, [key]) : []) {
    const trap = fileSchema(tool.id, "rule", place).globTraps?.find(({ pattern }) => pattern.test(text));
    if (!trap) continue;
    const meant = trap.write === undefined ? undefined : text.replace(trap.pattern, trap.write);
    const help = meant ? `Write \`${meant}\`.` : "List only the patterns that the rule is for.";
    const fix = meant && textAt(at()) === text ? replace(at(), meant) : undefined;
    yield { at: at(), message: `${toolName(tool)} ${trap.effect}`, help, fix };
  }
});

export const TOLERANCE_RULES = [droppedByTool, misreadByTool];
