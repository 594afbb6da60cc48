/**
 * Instruction and rule files run nothing, so a client is given the project's own: with hand edits, without the deleted
 * ones, and with those that were written by hand. An item's mark goes only where its text is.
 */
import { TARGETS } from "../../../targets/index.ts";
import type { Target } from "../../emit/target.ts";
import { collect } from "../../ir/diagnostic.ts";
import type { FileOutput, Output } from "../../ir/output.ts";
import type { Build } from "../../project/build.ts";
import type { Load } from "../../read/loads.ts";
import { placesOf } from "../../read/places.ts";
import { type Tree, textOf } from "../../read/tree.ts";
import { groupBy, unique } from "../../syntax/data.ts";
import { illegalInPath } from "../../syntax/file-names.ts";
import { keyOf, type MarkedBuild } from "../marked/build.ts";
import { defused, type Subject } from "../marked/source.ts";
import { lineSearch, linesOf } from "./lines.ts";

function isText({ kind }: { kind: string }): boolean {
  return kind === "instructions" || kind === "rule" || kind === "review";
}

/** Where a tool takes a file for a skill, subagent, command or settings, any of which can run code. */
const ACTIVE_PLACES = unique(TARGETS.flatMap(placesOf).flatMap((place) => (isText(place) ? [] : `/${place.at}/`)));

function isInert(path: string): boolean {
  return !ACTIVE_PLACES.some((place) => `/${path}/`.includes(place));
}

export function isTextFile(output: Output): output is FileOutput {
  return output.type === "file" && output.from.every(isText) && output.path.endsWith(".md") && isInert(output.path);
}

/** The instruction and rule files that a client finds and that are not among the outputs. */
function otherTexts({ outputs, personal }: Build, loads: readonly Load[]): string[] {
  const planned = new Set(outputs.map(({ path }) => path));
  const hiders = new Set(loads.map(({ skipped }) => skipped?.reason === "shadowed" && skipped.by));
  const paths = loads.flatMap(({ why, item: { file } }) => {
    // An import can name any file, such as a plugin in a tool's folder.
    const isPlain = why !== "import" || /^(?!\.)(?!.*\/\.).*\.md$/.test(file.path);
    return isText(file) && isPlain && isInert(file.path) ? file.path : [];
  });
  // The local layer is not probed, but one of its files may hide one of the team's.
  const counts = (path: string): boolean => !personal?.paths.has(path) || hiders.has(path);
  return unique(paths).filter((path) => !planned.has(path) && counts(path) && !illegalInPath(path));
}

function withMarks(text: string, subjects: Subject[], linesFor: (subject: Subject) => string[]): string {
  const find = lineSearch(text);
  const endingAt = groupBy(subjects, (subject) => find(linesFor(subject)));
  const marksAfter = (index: number): string[] => (endingAt.get(index) ?? []).map(({ mark }) => `\n${mark}\n`);
  return defused(text)
    .split("\n")
    .flatMap((line, index) => [line, ...marksAfter(index)])
    .join("\n");
}

export interface Texts {
  outputs: Output[];
  /** For each subject that is not in a file that it was compiled into: that file. */
  absentFrom: Map<Subject, string>;
}

/** The marked outputs, with their instruction and rule files as the project has them. */
export function withProjectTexts(
  real: Build,
  marked: MarkedBuild,
  target: Target,
  { tree, loads }: { tree: Tree; loads: readonly Load[] },
): Texts {
  const planned = real.outputs.filter(isTextFile);
  const markedAt = new Map(marked.outputs.filter(isTextFile).map((output) => [output.path, output]));
  const plannedAt = new Map(planned.map(({ path, content }) => [path, String(content)]));
  const pathWith = new Map(planned.map(({ path, content }) => [String(content), path]));
  const subjects = marked.subjects.filter(({ item }) => isText(item));

  // A line that the emitters rewrite is in no file as the source has it.
  const emitted = new Set(planned.flatMap(({ content }) => linesOf(String(content))));
  const linesFor = ({ text = "" }: Subject): string[] => linesOf(text).filter((line) => emitted.has(line));
  const targetsOf = groupBy(
    planned.flatMap(({ from, targets }) => from.map((item) => ({ item, targets }))),
    ({ item }) => keyOf(item),
  );
  const isForTarget = ({ item, audience }: Subject): boolean =>
    audience.includes(target.id) &&
    (targetsOf.get(keyOf(item)) ?? []).some(({ targets }) => targets.includes(target.id));

  const absentFrom: Texts["absentFrom"] = new Map();
  const replaced = new Map<string, FileOutput[]>();
  for (const path of [...plannedAt.keys(), ...otherTexts(real, loads)]) {
    const text = collect([], () => textOf(tree, path))?.text;
    if (text !== undefined && text === plannedAt.get(path)) continue;
    const own = markedAt.get(path);
    const marks = new Set(String(own?.content).match(/AGFMARK\d+Z/g));
    const expected = subjects.filter(({ mark }) => marks.has(mark));
    // A copy of a generated file, or a link to one, has to stay identical to it.
    const twin = text === undefined ? undefined : markedAt.get(pathWith.get(text) ?? "");
    const sought = own ? expected : subjects.filter(isForTarget);
    const content = text === undefined ? undefined : String(twin?.content ?? withMarks(text, sought, linesFor));
    const file = { type: "file" as const, path, executable: false, targets: [target.id], from: [], ...own };
    replaced.set(path, content === undefined ? [] : [{ ...file, content }]);
    for (const subject of file.targets.includes(target.id) ? expected : [])
      if (!content?.includes(subject.mark)) absentFrom.set(subject, path);
  }
  const kept = marked.outputs.filter(({ path }) => !replaced.has(path));
  return { outputs: [...kept, ...[...replaced.values()].flat()], absentFrom };
}
