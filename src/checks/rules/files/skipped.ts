/** Files that a tool uses, and that the other rules could not read. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { followInside, statOf } from "../../../disk/read.ts";
import { collect, type Diagnostic } from "../../../ir/diagnostic.ts";
import { placesOf } from "../../../read/places.ts";
import { type Tree, textOf } from "../../../read/tree.ts";
import { unique } from "../../../syntax/data.ts";
import { wholeFile } from "../../../syntax/text.ts";
import { fileRule, INSTRUCTIONS, type Problem, projectRule, TEXTS } from "../../rule.ts";
import { leavesProject } from "../../views/paths.ts";
import { followImports, importerOf } from "../instructions/imports.ts";
import { bundledFiles } from "../prompts/skills.ts";

/** Says why a file's text cannot be read. A binary file has no text to check. */
export function* unreadable(tree: Tree, path: string): Generator<Problem> {
  const problems: Diagnostic[] = [];
  collect(problems, () => textOf(tree, path));
  for (const { message, help } of problems) {
    const isBinary = collect([], () => tree.bytes(path))?.content.includes(0);
    if (!isBinary) yield { at: wholeFile(path), message: `not checked: ${message}`, help };
  }
}

const skippedSkillFile = fileRule("AGF006", ["skill"], function* (subject, project) {
  for (const { path } of bundledFiles(subject, project))
    if (project.tree.has(path)) yield* unreadable(project.tree, path);
});

const skippedImport = fileRule("AGF006", INSTRUCTIONS, function* (subject, project) {
  for (const { path } of !subject.draft && importerOf(subject) ? followImports(subject, project).missing : [])
    if (!leavesProject(path) && project.tree.has(path)) yield* unreadable(project.tree, path);
});

/** The list of a project's files leaves out other repositories, and folders that are linked from outside. */
const skippedFolder = projectRule("AGF006", "native", function* ({ tree, tools, global }) {
  const places = (global ? [] : tools).flatMap(placesOf).filter(({ kind }) => TEXTS.includes(kind));
  const isFolder = (path: string): boolean => statOf(tree.root, path)?.isDirectory() === true;
  const isOutside = (path: string): boolean => collect([], () => followInside([tree.root], path)) === undefined;
  for (const place of unique(places.map(({ at }) => at)).filter(isFolder)) {
    const inner = isOutside(place) ? [] : namesIn(join(tree.root, place)).map((name) => `${place}/${name}`);
    for (const path of [place, ...inner].filter(isFolder)) {
      const isLinked = isOutside(path);
      if (!isLinked && (tree.real(path) !== path || !statOf(tree.root, `${path}/.git`))) continue;
      yield {
        at: wholeFile(path),
        severity: "info",
        message: `not checked: this folder ${isLinked ? "is a link that leads out of the project" : "is another git repository"}`,
        help: "Run `agf lint` in that folder, or list it under `lint.ignore`.",
      };
    }
  }
});

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    // A folder that cannot be opened is closed to the tools as well.
    return [];
  }
}

export const SKIPPED_FILE_RULES = [skippedSkillFile, skippedImport, skippedFolder];
