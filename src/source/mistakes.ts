/** Warns of mistakes that leave a source valid, but would silently lose a spec or its settings. */

import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { COMMON_INSTRUCTIONS_FILE } from "../../capabilities/dialect.ts";
import { KNOWN_IDS, TARGET_IDS } from "../../capabilities/ids.ts";
import { toolsNamed } from "../../capabilities/index.ts";
import { onFile, statOf } from "../disk/read.ts";
import { collect, warning } from "../ir/diagnostic.ts";
import { INSTRUCTIONS_FILE, SPEC_FOLDERS } from "../ir/kinds.ts";
import { type Asset, goesTo, type Source } from "../ir/source.ts";
import { groupBy } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { foldName } from "../syntax/file-names.ts";
import { restOfLine, wholeFile } from "../syntax/text.ts";
import { nearest } from "../syntax/words.ts";
import type { SourceFiles } from "./files.ts";

const FOLDERS = [...SPEC_FOLDERS, "scripts", "overlays"];
const LATE_FRONTMATTER = /^\s*<!--[^>]*-->\s*\n---[ \t]*\n[\w-]+:/;

export function warnOfLateFrontmatter({ diagnostics }: SourceFiles, { file, bodyStart }: Document): void {
  if (bodyStart > 0 || !LATE_FRONTMATTER.test(file.text)) return;
  const message = "a comment comes before the frontmatter, so its keys are only text";
  diagnostics.push(warning("AGF003", restOfLine(file, 0), message, "Make `---` the very first line."));
}

/** A misspelled folder in a skill, such as `x-claud/`, is an ordinary folder, so every tool gets it. */
export function warnOfMisspelledTargetFolders({ diagnostics }: SourceFiles, assets: readonly Asset[]): void {
  const inFolders = assets.filter(({ path }) => path.startsWith("x-") && path.includes("/"));
  for (const [id, [first]] of groupBy(inFolders, ({ path }) => path.slice(2, path.indexOf("/")))) {
    const meant = !KNOWN_IDS.has(id.toLowerCase()) && id.length > 4 && nearest(id, TARGET_IDS, 1);
    if (!meant || !first) continue;
    const message = `there is no target \`${id}\`, so every tool gets the folder \`x-${id}/\` as it is`;
    diagnostics.push(warning("AGF016", wholeFile(first.source), message, `Rename it to \`x-${meant}/\`.`));
  }
}

function stemOf(name: string): string {
  return name.toLowerCase().replace(/^sub|s?(?:\.(?:md|ya?ml|json|toml))?$/g, "");
}

/** Warns of names such as `hook/`, `subagents/` and `mcp.json` in a layer's folder. `loaded` are the folders that are read. */
export function warnOfStrayEntries(files: SourceFiles, folder: string, loaded: string[]): void {
  if (!statOf(files.root, folder)?.isDirectory()) return;
  const names = collect([], () => onFile(folder, () => readdirSync(resolve(files.root, folder)))) ?? [];
  for (const name of names.filter((one) => !FOLDERS.includes(one)).sort()) {
    const path = `${folder}/${name}`;
    const meant = FOLDERS.find((known) => stemOf(known) === stemOf(name));
    if (!meant || loaded.some((one) => `${one}/`.startsWith(`${path}/`))) continue;
    // On a case-insensitive disk, `Rules/` is `rules/`.
    if (name.toLowerCase() === meant && !names.includes(meant) && statOf(files.root, `${folder}/${meant}`)) continue;
    const help =
      name === COMMON_INSTRUCTIONS_FILE
        ? `Move its text to \`${folder}/${INSTRUCTIONS_FILE}\`.`
        : `Move its content to \`${folder}/${meant}/\`, with one file for each spec.`;
    files.diagnostics.push(
      warning("AGF016", wholeFile(path), "agf does not load a file or folder with this name", help),
    );
  }
}

/** Most tools list commands among the skills, and keep one of two that share a name. */
export function warnOfSharedNames(
  { diagnostics }: SourceFiles,
  { specs, targets }: Pick<Source, "specs" | "targets">,
): void {
  if (specs.command.length === 0) return;
  const skills = new Map(specs.skill.filter(({ scope }) => !scope).map((skill) => [foldName(skill.name), skill]));
  // Where every tool gets its commands as skills, the two collide as files, which is an error of its own.
  const withCommands = toolsNamed(targets).filter(({ kinds }) => kinds.command?.support.level === "native");
  for (const command of specs.command) {
    const skill = skills.get(foldName(command.name));
    // If both are a tool's own files, no tool gets both from agf. Lint reports a tool that has both already.
    if (!skill || (skill.inPlace && command.inPlace)) continue;
    if (!withCommands.some(({ id }) => goesTo(skill, id) && goesTo(command, id))) continue;
    const message = `a skill is named \`${skill.name}\` too, and most tools offer only one of the two`;
    const related = [{ at: skill.origin.locate(["name"]), note: "the skill" }];
    diagnostics.push({
      ...warning("AGF202", command.origin.locate(["name"]), message, "Rename one of them."),
      related,
    });
  }
}
