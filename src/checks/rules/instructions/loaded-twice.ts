import { toolSchema } from "../../../../capabilities/schemas/index.ts";
import type { Target } from "../../../emit/target.ts";
import { groupBy } from "../../../syntax/data.ts";
import type { Span } from "../../../syntax/text.ts";
import { INSTRUCTIONS, type Problem, projectRule } from "../../rule.ts";
import { type Project, type Subject, toolName } from "../../subject.ts";
import { nameOf } from "../../views/fields.ts";
import { handlersOf } from "../../views/handlers.ts";
import { linesOf } from "./duplicates.ts";
import { followImports } from "./imports.ts";

function twice(target: Target, at: Span, other: Span, what: string, help: string): Problem {
  return {
    at,
    message: `${toolName(target)} ${what} twice: here, and from ${other.file.path}`,
    related: [{ at: other, note: "the other copy" }],
    help,
  };
}

/** Whether most of the shorter text's lines are in the other. */
function overlap(a: Subject, b: Subject): boolean {
  const [first, second] = [a, b].map(({ document }) => new Set(linesOf(document).map(({ key }) => key))) as [
    Set<string>,
    Set<string>,
  ];
  const shared = [...first].filter((key) => second.has(key)).length;
  return a.document.body.trim() === b.document.body.trim()
    ? a.document.body.trim() !== ""
    : shared >= 3 && shared * 2 > Math.min(first.size, second.size);
}

function* doubledTexts(project: Project, target: Target, loaded: Subject[]): Generator<Problem> {
  const { imports, reads = [], nestedCopies } = target.capabilities.kinds.instructions ?? {};
  const slot = ({ kind, scope, name }: Subject): string => (kind === "rule" ? `${scope}\n${name}` : scope);
  for (const group of groupBy(
    loaded.filter(({ kind, native }) => INSTRUCTIONS.includes(kind) && !native?.personal),
    slot,
  ).values()) {
    for (const [index, subject] of group.entries()) {
      const { kind, scope, document, owners } = subject;
      const merges =
        kind === "instructions" && (scope === "" ? reads.some(({ copies }) => copies === "one") : nestedCopies);
      const earlier = group.slice(0, index);
      if (merges && earlier.some((other) => other.document.file.text === document.file.text)) continue;
      const copy = earlier.find((other) => overlap(other, subject));
      const follows =
        kind === "instructions" && imports && reads.length > 0 && !owners[0]?.instructions?.retreat?.imported;
      const paths = follows ? followImports(subject, project).files.map(({ file }) => file.path) : [];
      const imported = group.find(({ path }) => paths.includes(path));
      if (imported) {
        yield twice(
          target,
          document.locate([]),
          imported.document.locate([]),
          "loads the imported text",
          "Replace the import with a symbolic link, or with an identical copy.",
        );
      } else if (copy) {
        const help = merges
          ? "Make the two files identical, byte for byte; it then loads one."
          : "Keep one copy, or let `agf adopt` lay out both.";
        yield twice(target, document.locate([]), copy.document.locate([]), "loads this text", help);
      }
    }
  }
}

const deliveredTwice = projectRule("AGF207", "native", function* (project) {
  for (const target of project.tools) {
    const loaded = project.subjects.filter(
      ({ draft, readers, native }) => !draft && !native?.example && readers.some((reader) => reader.target === target),
    );
    yield* doubledTexts(project, target, loaded);
    const listsBoth = (place: string): boolean =>
      target.capabilities.kinds.skill?.reads?.some(({ path, copies }) => path === place && copies === "both") === true;
    const skills = loaded.filter(({ kind, place }) => kind === "skill" && listsBoth(place));
    for (const [first, ...others] of groupBy(skills, (skill) => `${skill.scope}\n${nameOf(skill)}`).values()) {
      const second = others.find(({ place }) => place !== first?.place);
      if (first && second)
        yield twice(
          target,
          second.document.locate(["name"]),
          first.document.locate(["name"]),
          "lists this skill",
          "Keep it in one folder.",
        );
    }
    const runs = loaded.filter(
      ({ kind }) =>
        kind === "hook" &&
        target.capabilities.kinds.hook?.alsoRuns &&
        !toolSchema(target.id).files.hook?.mergesCommands,
    );
    const commands = runs.flatMap((subject) =>
      handlersOf(subject, project).flatMap(({ commands: [command], known, event }) =>
        command ? [{ subject, command, key: `${subject.scope}\n${known[0]?.claude ?? event}\n${command.text}` }] : [],
      ),
    );
    for (const [first, ...others] of groupBy(commands, ({ key }) => key).values()) {
      const second = others.find(({ subject }) => subject.tool !== first?.subject.tool);
      if (!first || !second) continue;
      const [at, other] = [second, first].map(({ subject, command }) => subject.document.locate(command.path)) as [
        Span,
        Span,
      ];
      yield twice(target, at, other, "runs this hook", "Keep it in one file, or let `agf adopt` lay out both.");
    }
  }
});

export const TWICE_RULES = [deliveredTwice];
