/** Lint rules for files that a tool does not find, that should not be shared, or that lint cannot read. */

import { readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { AGENT_PLUGINS_SCHEMA } from "../../../capabilities/plugins.ts";
import { toolSchema } from "../../../capabilities/schemas.ts";
import { TARGETS } from "../../../targets/index.ts";
import { ifGitWorks, trackedAmong } from "../../disk/git.ts";
import { followInside, statOf } from "../../disk/read.ts";
import { collect, type Diagnostic } from "../../ir/diagnostic.ts";
import { locationsOf, type NativeFile, SKILL_FILE } from "../../read/classify.ts";
import { type Tree, textOf } from "../../read/tree.ts";
import { groupBy, unique } from "../../syntax/data.ts";
import { globMatcher } from "../../syntax/globs.ts";
import { restOfLine, type Span, wholeFile } from "../../syntax/text.ts";
import { listWords } from "../../syntax/words.ts";
import { checkedFilesByPath, memoize, type Project, toolName } from "../project.ts";
import { exists, foldersUp, leavesProject, readIfText } from "../queries/paths.ts";
import { isInPlace } from "../queries/places.ts";
import { fileRule, INSTRUCTIONS, type Problem, projectRule, TEXTS } from "../rule.ts";
import { importedBy, importsOfFile } from "./instructions/loading.ts";
import { skillAssets } from "./skills.ts";

function topOf({ tree }: Project, path: string): Span {
  const file = readIfText(tree, path);
  return file ? restOfLine(file, 0) : wholeFile(path);
}

/** The Markdown files that a loaded file names. Such a file is read on demand, wherever it lies. */
const mentioned = memoize(({ subjects }: Project) => {
  const names = subjects.flatMap(({ document }) => document.body.match(/(?<![\w.-])[\w.-]{1,100}\.md\b/g) ?? []);
  return new Set(names);
});

const MISCASED = "its name has the wrong letter case, which matters on Linux";

function misplacement({ misplaced, miscased, kind, name, targets, layout, path }: NativeFile): NativeFile["misplaced"] {
  if (miscased) return { reason: MISCASED, expected: miscased };
  const blind = targets.filter(
    (target) => (kind === "skill" ? target.skills : (layout as { shallow?: true }))?.shallow,
  );
  if (misplaced || !name.includes("/") || blind.length < targets.length) return misplaced;
  const [reason, top] = [`${listWords(blind.map(toolName))} does not look in subfolders here`, path.lastIndexOf(name)];
  return { reason, expected: path.slice(0, top) + path.slice(top + name.lastIndexOf("/") + 1) };
}

const HOMES = new Set(TARGETS.map(({ home }) => home));
const UNREAD = TARGETS.flatMap((target) =>
  Object.entries(toolSchema(target.id).unread ?? {}).map(([glob, help]) => ({
    target,
    help,
    matches: globMatcher(glob),
  })),
);
const MANIFESTS = TARGETS.flatMap(({ id }) => {
  const { extraFiles = [], files } = toolSchema(id);
  return extraFiles.flatMap(({ path, kind }) =>
    kind === "plugin" && files.plugin?.plugin?.folder ? { id, path, folders: files.plugin.plugin.folders ?? [] } : [],
  );
});

/** A folder directly in a tool's skills folder is loaded as a plugin if it has a manifest. */
function isInSkillsPlugin(project: Project, { kind, path, scope, at, targets }: NativeFile): boolean {
  const skills = posix.join(scope, at);
  const [folder = ""] = path.slice(skills.length + 1).split("/");
  const hasManifest = (manifest: (typeof MANIFESTS)[number]): boolean =>
    targets.some(({ id }) => id === manifest.id) && exists(project, posix.join(skills, folder, manifest.path));
  return kind === "skill" && MANIFESTS.some(hasManifest);
}

const misplacedFile = projectRule("AGF016", "native", function* (project): Generator<Problem> {
  for (const native of project.natives) {
    const { path, kind, example, miscased, name } = native;
    const { reason, expected } = misplacement(native) ?? {};
    // An unknown dot folder may belong to a tool that agf does not know, and that tool may load the file.
    if (kind === "instructions" && /(?:^|\/)\.[^/]+$/.test(native.scope) && !HOMES.has(posix.basename(native.scope)))
      continue;
    const isNamed = kind !== "skill" || !expected?.includes(`/${posix.basename(name)}/`) || !path.endsWith(`/SKILL.md`);
    if (
      !reason ||
      example ||
      isInSkillsPlugin(project, native) ||
      (!miscased && kind !== "instructions" && isNamed && mentioned(project).has(posix.basename(path)))
    )
      continue;
    // A skill's other files would have to move with it.
    const isSameFormat = path.endsWith(".toml") === expected?.endsWith(".toml");
    const canMove = isSameFormat && kind !== "instructions" && (miscased || !path.endsWith("/SKILL.md"));
    yield {
      at: topOf(project, path),
      message: `portability: this file is not loaded: ${reason}`,
      help: expected
        ? `${kind === "instructions" && !miscased ? "Merge it into" : isSameFormat ? "Move it to" : "Rewrite it as"} \`${expected}\`.`
        : "Move it to the root, or delete it.",
      fix: canMove || miscased ? { moveTo: expected } : undefined,
    };
  }
  for (const { kind, path, native, draft } of project.subjects) {
    const expected = posix.join(posix.dirname(path), SKILL_FILE);
    if (kind !== "skill" || native || draft || path === expected) continue;
    const message = `portability: this file is not loaded: ${MISCASED}`;
    yield { at: topOf(project, path), message, help: `Move it to \`${expected}\`.`, fix: { moveTo: expected } };
  }
  for (const path of project.tree.paths) {
    const unread =
      path.startsWith(".") && !/readme\.md$/i.test(path) ? UNREAD.find(({ matches }) => matches(path)) : undefined;
    const isLoaded = checkedFilesByPath(project).get(path)?.plugin !== undefined;
    if (unread && !isLoaded && (path.endsWith(SKILL_FILE) || !mentioned(project).has(posix.basename(path)))) {
      yield {
        at: topOf(project, path),
        message: `portability: ${toolName(unread.target)} does not read this file`,
        help: unread.help,
      };
    }
    const folder = posix.dirname(path);
    for (const manifest of MANIFESTS.filter(
      (each) => posix.basename(each.path) === posix.basename(path) && !/(?:^|\/)\.[^/]/.test(folder),
    )) {
      const expected = posix.join(folder, manifest.path);
      if (exists(project, expected) || !manifest.folders.some((name) => exists(project, posix.join(folder, name))))
        continue;
      if (readIfText(project.tree, path)?.text.includes(`"${AGENT_PLUGINS_SCHEMA}`)) continue;
      const message = `portability: a plugin's manifest is looked for in \`${posix.dirname(manifest.path)}/\``;
      yield { at: topOf(project, path), message, help: `Move it to \`${expected}\`.`, fix: { moveTo: expected } };
    }
  }
});

const personalTracked = projectRule("AGF018", "native", function* (project) {
  const personal = project.natives.filter(
    ({ personal, scope, path }) => personal && (scope === "" || /\.local\./.test(path)),
  );
  const paths = [...new Set(personal.map(({ path }) => path))];
  for (const path of ifGitWorks(() => trackedAmong(project.tree.root, paths)) ?? []) {
    const help = `Run \`git rm --cached ${path}\`, and add it to \`.gitignore\`.`;
    yield {
      at: topOf(project, path),
      message: "safety policy: git tracks this file, which is meant for one person",
      help,
    };
  }
});

function hasText({ tree }: Project, path: string): boolean {
  const [first = "", ...rest] = readIfText(tree, path)?.text.split("<!--") ?? [];
  return /\S/.test(first + rest.map((part) => part.slice(part.indexOf("-->") + 3)).join(""));
}

/** The lines with content: no headings, comments or blank lines. */
function linesOf(text: string): string[] {
  return text.split("\n").flatMap((line) => (/^\s*(?:$|#|<!--)/.test(line) ? [] : line.trim()));
}

const neverSeen = projectRule("AGF316", "native", function* (project) {
  const { subjects, natives, tools } = project;
  const entries = natives.filter(({ kind, misplaced }) => kind === "instructions" && !misplaced);
  const shared = subjects.filter(
    ({ kind, owners, native, path }) =>
      kind === "instructions" && owners.length > 1 && !native?.example && !isInPlace(project, path),
  );
  for (const target of shared.length > 0 ? tools : []) {
    const { nested = [], fallback = [] } = target.capabilities.kinds.instructions ?? {};
    const own = groupBy(
      entries.filter(({ targets }) => targets.includes(target)),
      ({ scope }) => scope,
    );
    const [name] = nested;
    const loaded = subjects.filter((checked) => INSTRUCTIONS.includes(checked.kind) && checked.owners.includes(target));
    const imported = new Set(
      loaded.flatMap((checked) => importedBy(project, target, checked).map(({ file }) => file.path)),
    );
    const inRules = new Set(loaded.flatMap(({ kind, document }) => (kind === "rule" ? linesOf(document.body) : [])));
    for (const { path, scope, place, document, readers } of name ? shared : []) {
      const isSeen = readers.some((reader) => reader.target === target) || imported.has(path);
      if (isSeen || own.get(scope)?.some(({ personal }) => !personal)) continue;
      const winner = foldersUp(scope)
        .flatMap((folder) => own.get(folder) ?? [])
        .find((file) => hasText(project, file.path));
      const lines = linesOf(document.body);
      if (!winner || (lines.length > 0 && lines.every((line) => inRules.has(line)))) continue;
      const why = fallback.includes(place)
        ? `\`${winner.path}\` turns off its reading of ${place}`
        : `it reads only ${name} files`;
      // A tool that reads both files would load an import a second time.
      const wouldDouble = readers.some(
        ({ target: other, inUse }) => inUse && (other.capabilities.kinds.instructions?.reads?.length ?? 0) > 0,
      );
      const how = wouldDouble ? `as a symbolic link to \`${place}\`` : `with the line \`@${place}\``;
      yield {
        at: document.locate([]),
        message: `${toolName(target)} never sees \`${path}\`: ${why}`,
        help: `Add \`${posix.join(scope, name ?? "")}\` ${how}, or run \`agf adopt\`.`,
      };
    }
  }
  for (const target of tools) {
    for (const [path, winner] of Object.entries(toolSchema(target.id).shadowed ?? {})) {
      if (!project.tree.has(path) || !exists(project, winner)) continue;
      const message = `${toolName(target)} never sees \`${path}\`: it reads \`${winner}\` instead`;
      yield { at: topOf(project, path), message, help: `Move its entries into \`${winner}\`.` };
    }
  }
});

const PLACES = new Set(TARGETS.flatMap(locationsOf).map(({ at }) => at));

/** Git writes a link as a file that holds the link's target, where the system or `core.symlinks` allows no links. */
const flattenedLink = projectRule("AGF317", "native", function* (project) {
  const { tree, natives, outputs } = project;
  const generated = new Set(outputs.map(({ path }) => path));
  const inPlaceOfFolder = tree.paths.filter((path) => PLACES.has(path) || PLACES.has(posix.dirname(path)));
  for (const path of unique([...natives.flatMap(({ path, example }) => (example ? [] : path)), ...inPlaceOfFolder])) {
    const isSmall = !generated.has(path) && !tree.links.has(path) && (statOf(tree.root, path)?.size ?? 0) < 300;
    const target = isSmall ? /^[\w.][\w./-]*(?=\n?$)/.exec(readIfText(tree, path)?.text ?? "")?.[0] : undefined;
    const meant = target && /[./]/.test(target) ? posix.join(posix.dirname(path), target) : path;
    if (meant === path || path.endsWith("ignore") || !exists(project, meant)) continue;
    yield {
      at: topOf(project, path),
      message: `this file contains only the path \`${target}\`: it was a symbolic link, and tools now get that path and not its content`,
      help: `Make it a link to \`${target}\` again, or replace it with a copy. On Windows, git needs \`core.symlinks=true\`.`,
    };
  }
});

/** Says why a file's text cannot be read. A binary file has no text to check. */
export function* unreadable(tree: Tree, path: string): Generator<Problem> {
  const problems: Diagnostic[] = [];
  collect(problems, () => textOf(tree, path));
  for (const { message, help } of problems) {
    const isBinary = collect([], () => tree.bytes(path))?.content.includes(0);
    if (!isBinary) yield { at: wholeFile(path), message: `not checked: ${message}`, help };
  }
}

const skippedSkillFile = fileRule("AGF006", ["skill"], function* (checked, project) {
  for (const { path, isLargeBinary } of skillAssets(checked, project))
    if (project.tree.has(path) && !isLargeBinary()) yield* unreadable(project.tree, path);
});

const skippedImport = fileRule("AGF006", INSTRUCTIONS, function* (checked, project) {
  for (const { path } of importsOfFile(checked, project).missing)
    if (!leavesProject(path) && project.tree.has(path)) yield* unreadable(project.tree, path);
});

/** Reports what the list of project files omits: nested repositories, and links to folders outside the project. */
const skippedFolder = projectRule("AGF006", "native", function* ({ tree, tools, global }) {
  const places = (global ? [] : tools).flatMap(locationsOf).filter(({ kind }) => TEXTS.includes(kind));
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
    // If agf cannot open the folder, the tools cannot either.
    return [];
  }
}

export const PLACEMENT_RULES = [
  misplacedFile,
  personalTracked,
  neverSeen,
  flattenedLink,
  skippedSkillFile,
  skippedImport,
  skippedFolder,
];
