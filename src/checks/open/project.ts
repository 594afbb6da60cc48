/** Reads what the rules look at: the source's drafts, and the native files that were written by hand. */
import { posix } from "node:path";
import picomatch from "picomatch";
import { fileSchema } from "../../../capabilities/schemas/index.ts";
import { TARGETS } from "../../../targets/index.ts";
import { statOf } from "../../disk/read.ts";
import type { Target } from "../../emit/target.ts";
import { collect, type Diagnostic, warning } from "../../ir/diagnostic.ts";
import { type AnySpec, allSpecs, type Draft, goesTo } from "../../ir/source.ts";
import { readLedger } from "../../plan/ledger.ts";
import type { Build } from "../../project/build.ts";
import { findNativeFiles, type NativeFile } from "../../read/classify.ts";
import { holds } from "../../read/item.ts";
import { parsePage } from "../../read/parse.ts";
import { type Tree, textOf } from "../../read/tree.ts";
import { Changeset } from "../../store/changeset.ts";
import { projectPlace } from "../../store/place.ts";
import { groupBy } from "../../syntax/data.ts";
import { type Document, SyntaxProblem } from "../../syntax/document.ts";
import { parseMarkdownDocument, plainDocument } from "../../syntax/frontmatter.ts";
import { parseJson } from "../../syntax/json.ts";
import { LIMITS } from "../../syntax/limits.ts";
import { restOfLine, type TextFile, wholeFile } from "../../syntax/text.ts";
import { parseToml } from "../../syntax/toml.ts";
import { parseYaml } from "../../syntax/yaml.ts";
import type { Project, Subject } from "../subject.ts";
import { foldersUp, readIfText } from "../views/paths.ts";
import { type Candidate, COMMON_TOOL, locateFiles, type Search } from "./locate.ts";

export interface Opened {
  project: Project;
  candidates: Candidate[];
  /** What the loader and the emitters say, and the native files that could not be read. */
  diagnostics: Diagnostic[];
}

export interface Opening {
  tree: Tree;
  /** Absent in a repository that has no source. */
  build?: Build;
  /** Project paths of files and folders. */
  named?: readonly string[];
  /** Leaves out the tools' own files. */
  sourceOnly?: boolean;
}

interface Found {
  natives: NativeFile[];
  candidates: Candidate[];
}

function parse({ kind, layout, format, path }: Candidate, file: TextFile): Document {
  if (kind === "instructions" || format === "text") return plainDocument(file);
  if ((kind === "skill" || kind === "agent") && /^---\n[^#\s:][^:]*?\n---$/my.test(file.text)) {
    throw new SyntaxProblem("the frontmatter is not a mapping", restOfLine(file, 4), "Write `key: value` lines.");
  }
  if (/(?:hooks|mcp|plugin)\.json$/.test(path) && file.text.trim() === "") {
    throw new SyntaxProblem("invalid JSON: the file is empty", restOfLine(file, 0), "Write `{}`, or delete the file.");
  }
  if (kind === "skill") return parseMarkdownDocument(file);
  if (layout && "extension" in layout) return parsePage(file, layout);
  return path.endsWith(".toml") ? parseToml(file) : /\.ya?ml$/.test(path) ? parseYaml(file) : parseJson(file);
}

/** The subjects of one file, which may have several roles. A file that does not parse gives only that finding. */
export function readSubjects(tree: Tree, roles: readonly Candidate[], diagnostics: Diagnostic[]): Subject[] {
  const [first] = roles;
  const problems: Diagnostic[] = [];
  const document = first && collect(problems, () => parse(first, textOf(tree, first.path)));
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
      const isHiddenFrom = ({ target }: Subject["readers"][number]): boolean =>
        target.capabilities.kinds.rule?.reads?.some(
          ({ path, unless }) => path === role.place && unless && holds(document.data, unless),
        ) === true;
      return { ...role, document, bom, readers: role.readers.filter((reader) => !isHiddenFrom(reader)) };
    });
}

export function specSubject({ targets }: Pick<Build, "targets">, draft: Draft, spec: AnySpec | undefined): Subject {
  const { kind, name, document, scope = "" } = draft;
  const readers = targets
    .filter(({ id }) => !spec || goesTo(spec, id))
    .map((target) => ({ target, schema: fileSchema(target.id, kind), inUse: true }));
  const tool = targets.find(({ id }) => id === COMMON_TOOL.id) ?? COMMON_TOOL;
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

function sourceSubjects(build: Build): Subject[] {
  const specs = new Map(allSpecs(build.source).map((spec) => [spec.origin.file.path, spec]));
  const document = build.source.configOrigin;
  const common = { scope: "", tool: COMMON_TOOL, schema: {}, owners: [], readers: [], place: "" };
  const config: Subject = { ...common, kind: "config", path: document.file.path, name: "config", document };
  return [config, ...build.drafts.map((draft) => specSubject(build, draft, specs.get(draft.document.file.path)))];
}

const MARKER = /^(?:<!--|#) Generated by (?:agf|agnostic-ai)\b/m;

/** The files that agf has written whole. */
function recordedFiles({ root }: Build): Set<string> {
  const records = collect([], () => readLedger(new Changeset(projectPlace(root))).records) ?? [];
  return new Set(records.flatMap(({ kind, path }) => (kind === "file" ? path : [])));
}

interface Generated {
  /** The files that agf has written and still plans. They are checked through their source, and need not be read. */
  own: Set<string>;
  isGenerated(path: string): boolean;
}

/**
 * Without a record, a generated file shows by its marker or its text. Anyone can copy a marker, so it does not excuse
 * a file at a path that agf neither plans nor has written.
 */
function generatedFiles(tree: Tree, build: Build): Generated {
  const planned = new Map(build.outputs.map((output) => [output.path, output.type === "file" && output.content]));
  const recorded = recordedFiles(build);
  const own = new Set([...recorded].filter((path) => planned.has(path)));
  const looksGenerated = (path: string): boolean => {
    const text = planned.has(path) || recorded.has(path) ? readIfText(tree, path)?.text : undefined;
    return text !== undefined && (text === planned.get(path) || MARKER.test(text.slice(0, 8000)));
  };
  // A link to a generated file is that file.
  return { own, isGenerated: (path) => own.has(path) || looksGenerated(path) || looksGenerated(tree.real(path)) };
}

export function ignoreTest({ config }: Pick<Project, "config">): (path: string) => boolean {
  const globs = (config.lint?.ignore ?? []).filter(Boolean).map((glob) => glob.replace(/^\.?\/|\/$/g, ""));
  const anywhere = globs.flatMap((glob) => (glob.includes("/") ? [glob] : [glob, `**/${glob}`]));
  return globs.length === 0
    ? () => false
    : picomatch([...anywhere, ...anywhere.map((glob) => `${glob}/**`)], { dot: true });
}

/** A named folder of samples, or one in no project, is checked as a project of its own would be. */
function asAsked(file: NativeFile, homes: Set<string>, tools: readonly Target[]): NativeFile {
  if (
    (!file.example && tools.length > 0) ||
    !foldersUp(posix.dirname(file.path)).some((folder) => folder && homes.has(folder))
  )
    return file;
  const isAtTop = homes.has(file.scope) && !file.misplaced?.expected;
  return { ...file, example: false, misplaced: isAtTop ? undefined : file.misplaced };
}

/** In a tool's folder of rules, skills or the like. No rule asks for a generated one of these. */
const IN_ITEM_FOLDER = /^\.[^/]+\/[^/]+\//;

/** The tools' files, and those of them that are to be checked. */
function findFiles(search: Search, build: Build | undefined, isIgnored: (path: string) => boolean): Found {
  const { tree, tools, named } = search;
  const { own, isGenerated } = build ? generatedFiles(tree, build) : { own: new Set(), isGenerated: () => false };
  const homes = new Set(named.map((path) => (tree.has(path) ? posix.dirname(path) : path)));
  const paths = tree.paths.filter((path) => !own.has(path) || !IN_ITEM_FOLDER.test(path));
  const natives = findNativeFiles(Object.create(tree, { paths: { value: paths } }), TARGETS).flatMap((file) =>
    isIgnored(file.path) ? [] : asAsked(file, homes, tools),
  );
  const byHand = natives.filter(({ path }) => !isGenerated(path));
  const skips = (path: string): boolean =>
    own.has(path) || isIgnored(path) || (path.endsWith(".json") && isGenerated(path));
  return { natives, candidates: locateFiles(search, byHand, skips) };
}

export function openProject({ tree, build, named = [], ...opening }: Opening): Opened {
  const global = build?.place !== undefined;
  const config = build?.source.config ?? {};
  const isIgnored = ignoreTest({ config });
  const tools = build?.targets ?? TARGETS.filter(({ signs }) => signs.some((sign) => statOf(tree.root, sign)));
  const { natives, candidates }: Found =
    opening.sourceOnly || global
      ? { natives: [], candidates: [] }
      : findFiles({ tree, tools, named }, build, isIgnored);
  const diagnostics = [...(build?.diagnostics ?? [])];
  if (tree.paths.length > LIMITS.sourceFiles) {
    const message = `the scan ended after ${LIMITS.sourceFiles} files, so some are not checked`;
    diagnostics.push(
      warning("AGF006", wholeFile(""), message, "Run it in one package, or add generated folders to `.gitignore`."),
    );
  }
  const subjects = [
    ...(build ? sourceSubjects(build).filter(({ path }) => !isIgnored(path)) : []),
    ...[...groupBy(candidates, ({ path }) => path).values()].flatMap((roles) => readSubjects(tree, roles, diagnostics)),
  ];
  const [source, outputs] = [build?.source, build?.outputs ?? []];
  return { project: { tree, config, source, outputs, global, tools, natives, subjects }, candidates, diagnostics };
}
