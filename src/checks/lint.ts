/** `agf lint`: finds the project, checks it, and applies fixes in rounds until none is left. */

import { basename, dirname, join, resolve } from "node:path";
import { projectPath, realPathOf } from "../disk/paths.ts";
import { refuseFile, statOf } from "../disk/read.ts";
import { findRoot, projectRoot } from "../source/root.ts";
import { projectDestination } from "../store/destination.ts";
import { foldCopies } from "./copies.ts";
import { checkProject, type Report, type Selection } from "./engine.ts";
import { type Changes, fixOnce, writeChanges } from "./fixes/apply.ts";
import type { OpenedProject, OpenOptions } from "./open/project.ts";
import { homeInput, type LintInput, openInput, projectInput } from "./open/project.ts";
import { leavesProject } from "./queries/paths.ts";
import type { Finding } from "./rule.ts";

export interface FixOptions {
  /** `unsafe` also applies the fixes that may change what the author meant. */
  fix?: "safe" | "unsafe";
  dryRun?: boolean;
}

export interface FixResult {
  /** The findings that fixes have removed, or would in a dry run. */
  fixed: Finding[];
  /** Each changed file's text before and after; absent on the side where there is no such file. */
  changes: { path: string; before?: string; after?: string }[];
}

const MAX_ROUNDS = 10;

export async function checkAndFix(
  input: LintInput,
  options: FixOptions,
  openOptions: Partial<OpenOptions>,
  selection: Selection,
  command: string,
): Promise<OpenedProject & Report & FixResult> {
  const check = async (changes: Changes): Promise<OpenedProject & Report> => {
    const opened = await openInput(input, changes, openOptions);
    return { ...opened, ...checkProject(opened.project, opened.diagnostics, selection) };
  };
  let changes: Changes = new Map();
  const [fixed, unfixable]: [Finding[], Set<string>] = [[], new Set()];
  let state = await check(changes);
  for (let rounds = 0; options.fix && rounds < MAX_ROUNDS; rounds++) {
    const wanted = state.findings.filter(
      ({ fix, at }) =>
        fix &&
        (options.fix === "unsafe" || !fix.unsafe) &&
        !unfixable.has(at.file.path) &&
        (input.place || !leavesProject(at.file.path)),
    );
    const round = fixOnce(state.project.tree, wanted);
    if (round.size === 0) break;
    const tried = new Map([...changes, ...[...round.values()].flatMap((each) => [...each.changes])]);
    const next = await check(tried);
    // A fix must never leave a file that does not parse.
    const unparsable = new Set(
      next.diagnostics.flatMap(({ code, at }) => (code === "AGF003" || code === "LINT006" ? at.file.path : [])),
    );
    const broken = [...round].flatMap(([path, each]) =>
      [...each.changes.keys()].some((changed) => unparsable.has(changed)) ? path : [],
    );
    for (const path of broken) unfixable.add(path);
    if (broken.length > 0) continue;
    for (const each of round.values()) for (const finding of each.fixed) fixed.push(finding);
    [changes, state] = [tried, next];
  }
  const { tree } = input;
  const texts = [...changes].map(([path, file]) => ({
    path,
    before: tree.has(path) ? tree.bytes(path).content.toString() : undefined,
    after: file?.content.toString(),
  }));
  if (!options.dryRun && changes.size > 0)
    writeChanges(tree, input.place ?? projectDestination(tree.root), changes, command);
  return { ...state, fixed, changes: texts };
}

export interface LintOptions extends FixOptions {
  cwd: string;
  /** Files and folders to report on, from `cwd`. */
  paths?: string[];
  pedantic?: boolean;
  verbose?: boolean;
  /** The home source, in place of the project that `cwd` lies in. */
  global?: boolean;
}

export interface LintResult extends Report, FixResult {
  root: string;
  /** How many files were checked. */
  files: number;
}

/** Also counts the files that do not parse or are misplaced. A config that does not exist is not counted. */
function checkedPaths({ candidates, project, findings }: OpenedProject & Report): Set<string> {
  const isThere = (path: string): boolean => project.tree.has(path);
  return new Set([
    ...candidates.flatMap(({ needsKey, path }) => (needsKey ? [] : path)),
    ...project.subjects.flatMap(({ kind, path }) => (kind !== "config" || isThere(path) ? path : [])),
    ...findings.map(({ at }) => at.file.path).filter(isThere),
  ]);
}

/** Resolves a path. A link to a file keeps its own name, since a tool looks for that name. */
function absolute(cwd: string, path: string): string {
  const full = resolve(cwd, path);
  if (!statOf(cwd, path)) throw refuseFile("AGF002", path, "there is no such file or folder", "Check the path.");
  return statOf(cwd, path)?.isDirectory() ? realPathOf(full) : join(realPathOf(dirname(full)), basename(full));
}

/** A file in a tool's folder, or in a plugin's folder of its kind, belongs to the project around that folder. */
const COMPONENT_FOLDER =
  /[\\/](?:\.[a-z-]+(?:[\\/](?:skills|agents|rules|commands|hooks|instructions|prompts|workflows)(?:[\\/].*)?)?|skills[\\/][^\\/]+|agents|commands)$/;

export async function lint(options: LintOptions): Promise<LintResult> {
  const { cwd, paths = [], pedantic, verbose } = options;
  const wanted = paths.map((path) => absolute(cwd, path));
  const home = options.global ? await homeInput(cwd) : undefined;
  let root = home?.tree.root ?? projectRoot(cwd);
  const [first] = wanted;
  if (first && !home) {
    const folder = statOf(first, ".")?.isDirectory() ? first : dirname(first);
    const isTop = statOf(folder, ".git") !== undefined || findRoot(folder) === folder;
    const own = projectRoot(isTop ? folder : folder.replace(COMPONENT_FOLDER, ""));
    const isRepository = statOf(own, ".git") !== undefined;
    if (leavesProject(projectPath(root, first)) || findRoot(folder) || isRepository) root = own;
  }
  const named = wanted.map((path) => projectPath(root, path));
  const stray = home ? -1 : named.findIndex(leavesProject);
  if (stray >= 0)
    throw refuseFile(
      "AGF024",
      paths[stray] ?? "",
      "this is not in the same project as the first path",
      "Run the command once for each project.",
    );
  const input = home ?? projectInput(root);
  const prefixes = new Set([...named, ...named.map(input.tree.real)]);
  const isNamed = (path: string): boolean =>
    prefixes.has(path) || (path !== "" && isNamed(path.slice(0, Math.max(path.lastIndexOf("/"), 0))));
  const reports = named.length > 0 ? isNamed : () => true;
  const result = await checkAndFix(input, options, { named }, { pedantic, verbose, reports }, "lint --fix");
  const findings = foldCopies(result.project, result.findings);
  return { ...result, findings, root: input.tree.root, files: [...checkedPaths(result)].filter(reports).length };
}
