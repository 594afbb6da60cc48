/** Reads what the lint rules check: the specs of the source, and the native files that were written by hand. */

import { readdirSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { fileSchema } from "../../../capabilities/schemas.ts";
import { TARGETS } from "../../../targets/index.ts";
import { GENERATORS } from "../../compat/generated-text.ts";
import { realPathOf } from "../../disk/paths.ts";
import { readBytes, statOf } from "../../disk/read.ts";
import type { Build } from "../../driver/mode.ts";
import { findMarker } from "../../emit/marker.ts";
import type { Target } from "../../emit/target.ts";
import { collect, type Diagnostic, warning } from "../../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../../ir/kinds.ts";
import { type AnySpec, allSpecs, type Draft, goesTo } from "../../ir/source.ts";
import { rejectedEfforts } from "../../layers/home.ts";
import { build } from "../../modes/index.ts";
import { findBlock } from "../../plan/edit/block.ts";
import { recordsOnDisk } from "../../plan/records.ts";
import { findNativeFiles, type NativeFile } from "../../read/classify.ts";
import { isHiddenFrom } from "../../read/discovery.ts";
import { parseNativeText } from "../../read/parse.ts";
import { NativeProject } from "../../read/project.ts";
import { layOver, openTree, type Tree, textOf } from "../../read/tree.ts";
import { CONFIG_FILES, findRoot } from "../../source/root.ts";
import type { Destination } from "../../store/destination.ts";
import { groupBy } from "../../syntax/data.ts";
import { type Document, SyntaxProblem } from "../../syntax/document.ts";
import { lintIgnoreMatcher } from "../../syntax/globs.ts";
import { LIMITS } from "../../syntax/limits.ts";
import { restOfLine, type TextFile, wholeFile } from "../../syntax/text.ts";
import type { Changes } from "../fixes/apply.ts";
import type { CheckedFile, Project } from "../project.ts";
import { foldersUp, readIfText } from "../queries/paths.ts";
import { withinLimits } from "../queries/places.ts";
import { type Candidate, DIALECT_TOOL, locateFiles, type Search } from "./locate.ts";

export interface OpenedProject {
  project: Project;
  candidates: Candidate[];
  /** The diagnostics of the loader and the emitters, and those for native files that could not be read. */
  diagnostics: Diagnostic[];
}

export interface OpenOptions {
  tree: Tree;
  /** Absent in a repository that has no source. */
  build?: Build;
  /** Project paths of files and folders. */
  named?: readonly string[];
  /** Leaves out the tools' own files. */
  sourceOnly?: boolean;
}

interface FoundFiles {
  natives: NativeFile[];
  candidates: Candidate[];
}

/** Also refuses two mistakes that the parsers tolerate. */
function parse(candidate: Candidate, file: TextFile): Document {
  const { kind, path } = candidate;
  const needsMapping = kind === "skill" || kind === "agent" || (kind === "command" && candidate.plugin !== undefined);
  if (needsMapping && /^---\n[^#\s:][^:]*?\n---$/my.test(file.text)) {
    throw new SyntaxProblem("the frontmatter is not a mapping", restOfLine(file, 4), "Write `key: value` lines.");
  }
  if (/(?:hooks|mcp|plugin)\.json$/.test(path) && file.text.trim() === "") {
    throw new SyntaxProblem("invalid JSON: the file is empty", restOfLine(file, 0), "Write `{}`, or delete the file.");
  }
  return parseNativeText(candidate, file);
}

/** agf's block in an instruction file is checked through its sources. It becomes blank, so that positions stay right. */
function handWrittenText(tree: Tree, { kind, path }: Candidate): TextFile {
  const file = textOf(tree, path);
  const block = kind === "instructions" ? collect([], () => findBlock(path, file.text)) : undefined;
  if (!block) return file;
  const blank = file.text.slice(block.start, block.end).replace(/[^\n]/g, " ");
  return { ...file, text: file.text.slice(0, block.start) + blank + file.text.slice(block.end) };
}

/** Parses a file, and returns it once for each of its roles. A file that does not parse gives only that finding. */
export function readCheckedFiles(tree: Tree, roles: readonly Candidate[], diagnostics: Diagnostic[]): CheckedFile[] {
  const [first] = roles;
  const problems: Diagnostic[] = [];
  const document = first && collect(problems, () => parse(first, handWrittenText(tree, first)));
  // The file may be too large or not UTF-8, and still has to be recognised.
  const rawText = (path: string): string => collect([], () => tree.bytes(path))?.content.toString() ?? "";
  const mayBeOurs = ({ needsKey, native, path }: Candidate): boolean =>
    !needsKey ||
    native !== undefined ||
    needsKey.some((key) => new RegExp(`(?:^|")${key}"? *:`, "m").test(rawText(path)));
  for (const problem of roles.some(mayBeOurs) ? problems : []) {
    const isSyntax = problem.code === "AGF003" || problem.code === "LINT006";
    diagnostics.push(
      isSyntax ? problem : warning("AGF006", problem.at, `not checked: ${problem.message}`, problem.help),
    );
  }
  if (!document) return [];
  const bom = tree.bytes(first.path).content.subarray(0, 3).equals(Buffer.from("\ufeff"));
  return roles
    .filter(({ needsKey }) => needsKey?.some((key) => key in document.data) ?? true)
    .map((role) => {
      const { native } = role;
      const readers = role.readers.filter(
        ({ target }) => !native || !isHiddenFrom(target, native, () => document.data),
      );
      return { ...role, document, bom, readers };
    });
}

export function checkedSpec({ targets }: Pick<Build, "targets">, draft: Draft, spec: AnySpec | undefined): CheckedFile {
  const { kind, name, document, scope = "" } = draft;
  const readers = targets
    .filter(({ id }) => !spec || goesTo(spec, id))
    .map((target) => ({ target, schema: fileSchema(target.id, kind), inUse: true }));
  const tool = targets.find(({ id }) => id === DIALECT_TOOL.id) ?? DIALECT_TOOL;
  const schema = fileSchema(tool.id, kind);
  return {
    kind,
    path: document.file.path,
    name,
    scope,
    tool,
    schema,
    owners: [],
    readers,
    place: "",
    document,
    draft,
    spec,
  };
}

function checkedSource(build: Build): CheckedFile[] {
  const specs = new Map(allSpecs(build.source).map((spec) => [spec.origin.file.path, spec]));
  const document = build.source.configOrigin;
  const common = { scope: "", tool: DIALECT_TOOL, schema: {}, owners: [], readers: [], place: "" };
  const config: CheckedFile = { ...common, kind: "config", path: document.file.path, name: "config", document };
  const drafts = build.drafts.filter(({ inPlace }) => !inPlace);
  return [config, ...drafts.map((draft) => checkedSpec(build, draft, specs.get(draft.document.file.path)))];
}

/** The files that agf has written whole. */
function recordedFiles({ root }: Build): Set<string> {
  const records = recordsOnDisk(root);
  return new Set(records.flatMap(({ kind, path }) => (kind === "file" ? path : [])));
}

function hasMarker(text: string): boolean {
  return GENERATORS.some((program) => findMarker(text, program));
}

interface GeneratedFiles {
  /** The files that agf has written and still plans. They are checked through their source, and need not be read. */
  own: Set<string>;
  isGenerated(path: string): boolean;
}

/**
 * Without a record, a generated file is recognised by its marker or its text. Anyone can copy a marker, so it counts only
 * at a path that agf plans or has written.
 */
function generatedFiles(tree: Tree, build: Build): GeneratedFiles {
  const planned = new Map(build.outputs.map((output) => [output.path, output.type === "file" && output.content]));
  const recorded = recordedFiles(build);
  const own = new Set([...recorded].filter((path) => planned.has(path)));
  const shared = new Set(build.source.existing?.shared);
  const looksGenerated = (path: string): boolean => {
    if (shared.has(path)) return false;
    const text = planned.has(path) || recorded.has(path) ? readIfText(tree, path)?.text : undefined;
    return text !== undefined && (text === planned.get(path) || hasMarker(text.slice(0, 8000)));
  };
  // A link to a generated file is that file.
  return { own, isGenerated: (path) => own.has(path) || looksGenerated(path) || looksGenerated(tree.real(path)) };
}

/** A folder that the user names is checked like a project of its own, even if it holds examples. */
function asNamedByUser(file: NativeFile, homes: Set<string>, tools: readonly Target[]): NativeFile {
  if (
    (!file.example && tools.length > 0) ||
    !foldersUp(posix.dirname(file.path)).some((folder) => folder && homes.has(folder))
  )
    return file;
  const isAtTop = homes.has(file.scope) && !file.misplaced?.expected;
  return { ...file, example: false, misplaced: isAtTop ? undefined : file.misplaced };
}

/** In a tool's folder of rules, skills or the like. No rule needs the generated files in those. */
const IN_ITEM_FOLDER = /^\.[^/]+\/[^/]+\//;

/** The tools' files, and those of them that are to be checked. */
function findFiles(
  search: Omit<Search, "project">,
  build: Build | undefined,
  isIgnored: (path: string) => boolean,
): FoundFiles {
  const { tree, tools, named } = search;
  const { own, isGenerated } = build ? generatedFiles(tree, build) : { own: new Set(), isGenerated: () => false };
  const homes = new Set(named.map((path) => (tree.has(path) ? posix.dirname(path) : path)));
  const paths = tree.paths.filter((path) => !own.has(path) || !IN_ITEM_FOLDER.test(path));
  const project = new NativeProject(
    tree,
    TARGETS,
    findNativeFiles(Object.create(tree, { paths: { value: paths } }), TARGETS),
  );
  const natives = project.files.flatMap((file) => (isIgnored(file.path) ? [] : asNamedByUser(file, homes, tools)));
  const byHand = natives.filter(({ path }) => !isGenerated(path));
  const skips = (path: string): boolean =>
    own.has(path) || isIgnored(path) || (path.endsWith(".json") && isGenerated(path));
  return { natives, candidates: locateFiles({ ...search, project }, byHand, skips) };
}

function openProject({ tree, build, named = [], ...options }: OpenOptions): OpenedProject {
  const global = build?.place !== undefined;
  const config = build?.source.config ?? {};
  const isIgnored = lintIgnoreMatcher(config.lint?.ignore);
  const tools = build?.targets ?? TARGETS.filter(({ signs }) => signs.some((sign) => statOf(tree.root, sign)));
  const { natives, candidates }: FoundFiles =
    options.sourceOnly || global
      ? { natives: [], candidates: [] }
      : findFiles({ tree, tools, named }, build, isIgnored);
  const diagnostics = [...(build?.diagnostics ?? [])];
  if (tree.paths.length > LIMITS.sourceFiles) {
    const message = `the scan ended after ${LIMITS.sourceFiles} files, so some are not checked`;
    diagnostics.push(
      warning("AGF006", wholeFile(""), message, "Run it in one package, or add generated folders to `.gitignore`."),
    );
  }
  const places = build?.places;
  const handWritten = [...groupBy(candidates, ({ path }) => path).values()].flatMap((roles) =>
    readCheckedFiles(tree, roles, diagnostics),
  );
  const subjects = [
    ...(build ? checkedSource(build).filter(({ path }) => !isIgnored(path)) : []),
    ...withinLimits({ places, config }, handWritten),
  ];
  const [source, outputs] = [build?.source, build?.outputs ?? []];
  return {
    project: { tree, config, source, places, outputs, global, tools, natives, subjects },
    candidates,
    diagnostics,
  };
}

/** Where the checked files come from: a project, with or without a source, or the home source. */
export interface LintInput {
  tree: Tree;
  /** Builds the source with these changes applied in memory. Absent if there is no source. */
  load?: (pending: Changes) => Promise<Build>;
  /** Where fixes are written, if not into the project. */
  place?: Destination;
}

/** A fix in a repository with no source leaves its history in the source's folder, which is still no source. */
function hasSource(root: string): boolean {
  const names = statOf(root, SOURCE_FOLDER)?.isDirectory() ? readdirSync(join(root, SOURCE_FOLDER)) : [];
  const holdsOnlyHistory = names.length > 0 && names.every((name) => name.startsWith("."));
  return findRoot(root) !== undefined && (!holdsOnlyHistory || CONFIG_FILES.some((name) => statOf(root, name)));
}

/** `within` names the only files and folders to list. */
export function projectInput(root: string, within?: readonly string[]): LintInput {
  const tree = openTree(root, within);
  const load = (pending: Changes): Promise<Build> => build({ cwd: root, pending, tree: within ? undefined : tree });
  return { tree, load: hasSource(root) ? load : undefined };
}

export async function openInput(
  { tree, load }: LintInput,
  changes: Changes,
  options: Partial<OpenOptions> = {},
): Promise<OpenedProject> {
  return openProject({
    ...options,
    tree: changes.size > 0 ? layOver(tree, changes) : tree,
    build: await load?.(changes),
  });
}

/** The home source may be anywhere, so only its own files are read or written. */
export async function homeInput(cwd: string): Promise<LintInput> {
  const load = async (pending: Changes): Promise<Build> => {
    const built = await build({ cwd, global: true, pending });
    const others = built.diagnostics.filter(({ gap }) => gap?.feature !== "settings.effort-value");
    return { ...built, diagnostics: [...others, ...rejectedEfforts(built.gaps)] };
  };
  const { root, source, place } = await load(new Map());
  const files = new Map(source.files.map((path) => [path, realPathOf(resolve(root, path))]));
  const [empty, writable] = [openTree(root, []), new Set(files.values())];
  const read = new Map([...files].map(([path, real]) => [path, readBytes(real, path, LIMITS.assetBytes)]));
  const tree: Tree = { ...empty, has: (path) => read.has(path), bytes: (path) => read.get(path) ?? empty.bytes(path) };
  return { tree, load, place: place && { ...place, alsoWritable: (path) => writable.has(path) } };
}
