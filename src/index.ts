/**
 * agf as a library. No function prints, prompts or exits, and bad input comes back as `diagnostics`: a promise is
 * rejected only for a fault in agf. The exported types name nothing from outside this file, which is all that ships.
 */
import { resolve } from "node:path";
import { errorCode } from "./disk/paths.ts";
import { recoverInterruptedRuns } from "./driver/recover.ts";
import { diagnosticOf, error, hasErrors, type Diagnostic as Located } from "./ir/diagnostic.ts";
import { allSpecs } from "./ir/source.ts";
import { build, compile } from "./modes/index.ts";
import { isDrift } from "./plan/states.ts";
import { diagnosticJson } from "./report/diagnostics.ts";
import { projectRoot } from "./source/root.ts";
import type { Change } from "./store/changeset.ts";
import type { Destination } from "./store/destination.ts";
import { apply as applyChanges } from "./store/transaction.ts";
import { wholeFile } from "./syntax/text.ts";

/** As in the command line's `--json`. */
export interface Diagnostic {
  /** Such as `AGF204`. `agf explain <code>` describes it. */
  code: string;
  severity: "error" | "warning" | "info";
  /** From the project root. Empty if it concerns no one file. */
  path: string;
  /** From 1. */
  line: number;
  column: number;
  message: string;
  /** One concrete fix. */
  help: string;
  /** A diff or a list, where the message needs one. */
  detail?: string;
  /** For something that a tool cannot take: the tool, the feature, and how many specs that concerns. */
  target?: string;
  feature?: string;
  count?: number;
}

export interface Result {
  /** False if there is an error. */
  ok: boolean;
  diagnostics: Diagnostic[];
}

export interface Options {
  /** Any folder of the project. Default: the process's own. */
  cwd?: string;
}

export interface SourceOptions extends Options {
  /** The home source and the tools' user-level files, in place of a project. */
  global?: boolean;
  /** False leaves out the local layer, as `compile --check` does. */
  personal?: boolean;
}

export interface Spec {
  /** `instructions`, `rule`, `skill`, `agent`, `command`, `hook`, `mcp`, `settings` and so on. */
  kind: string;
  name: string;
  /** `project`, `local` or `pack:<name>`. */
  layer: string;
  path: string;
  /** Its frontmatter or YAML, as written. */
  data: Record<string, unknown>;
  /** Its Markdown, as written. */
  body: string;
}

export interface Source extends Result {
  /** The folder that paths start at: the project's, or with `global` the home folder. */
  root: string;
  targets: string[];
  specs: Spec[];
}

export interface PlanOptions extends SourceOptions {
  /** Only these of the enabled targets. */
  targets?: string[];
  /** Overwrite hand edits and files that agf did not write. `agf undo` restores them. */
  force?: boolean;
}

export interface PlannedFile {
  path: string;
  targets: string[];
  state: "current" | "missing" | "stale" | "edited" | "unowned" | "leftover" | "orphaned" | "unmanaged";
  action: "create" | "update" | "delete" | "none";
  /** What a file that changes holds now, and will hold. */
  before?: Uint8Array;
  after?: Uint8Array;
}

export interface Plan extends Result {
  /** The folder that paths start at: the project's, or with `global` the home folder. */
  root: string;
  /** Whether every generated file is as the source has it. */
  upToDate: boolean;
  files: PlannedFile[];
}

export interface Applied extends Result {
  /** The paths that were written or deleted, agf's own records among them. */
  changed: string[];
}

export interface LintOptions extends Options {
  /** Report only on these files and folders, from `cwd`. */
  paths?: string[];
  /** Add the style rules. */
  pedantic?: boolean;
  /** Write the safe fixes, or those too that need the author's intent. */
  fix?: "safe" | "unsafe";
}

export interface Finding extends Diagnostic {
  /** The rule's name. */
  name: string;
  certainty: "HIGH" | "MEDIUM" | "LOW";
  /** The line that it is on. */
  evidence: string;
  fixable: "safe" | "unsafe" | null;
}

/** `diagnostics` says why the project could not be checked. `ok` is also false if a finding is an error. */
export interface Linted extends Result {
  findings: Finding[];
  /** The findings that `fix` has removed. */
  fixed: Finding[];
}

export interface AdoptOptions extends Options {
  /** Read only the files of these tools. */
  tools?: string[];
  /** The tools to compile for. Default: those of the source, or else the tools found. */
  targets?: string[];
  /** Where copies differ, give every tool this one's. */
  prefer?: string;
  /** Give every target the hooks that only some had. */
  shareHooks?: boolean;
  /** Gather everything under `.agnostic-ai/`, and replace the originals with generated files. */
  move?: boolean;
}

export interface Adoption extends Result {
  targets: string[];
  /** The places whose files stay where they are, and become sources. Empty if the files move. */
  places: { path: string }[];
  /** The hand-written items that some targets lack now, and get by this plan. */
  unshared: { path: string; kind: string; name: string; targets: string[] }[];
  /** The specs to make or add to, each with the files that it comes from. */
  specs: { path: string; kind: string; name: string; action: "create" | "update"; from: string[] }[];
  /** Hand edits of generated files, and the source files that they go to. */
  edits: { path: string; to: string[] }[];
  /** The originals that their outputs replace, and those that are removed. */
  replaced: string[];
  removed: string[];
  /** What stays where it is. */
  left: { path: string; reason: string }[];
}

/** What each plan that can be applied would write. It is kept out of reach, so that only a checked plan is applied. */
const transactions = new WeakMap<Plan | Adoption, { place: Destination; changes: Change[]; command: string }>();

function resultOf(diagnostics: readonly Located[]): Result {
  return { ok: !hasErrors(diagnostics), diagnostics: diagnostics.map(diagnosticJson) as unknown as Diagnostic[] };
}

/** Where a function works: absolute paths in a project, or the home folder. */
interface Scope {
  paths: string[];
  global?: boolean;
}

/**
 * Rolls back an interrupted run, and then runs `work`. If that refuses its input or a file operation fails, gives
 * `empty` with the reason.
 */
async function guarded<T extends Result>(
  { paths, global }: Scope,
  empty: Omit<T, keyof Result>,
  work: () => Promise<T>,
): Promise<T> {
  let recovered: Located[] = [];
  try {
    recovered = await recoverInterruptedRuns(paths, global);
    const result = await work();
    result.diagnostics = [...resultOf(recovered).diagnostics, ...result.diagnostics];
    return result;
  } catch (thrown) {
    const help = "Check that the path exists, and that you may use it.";
    const failure =
      diagnosticOf(thrown) ?? (errorCode(thrown) && error("AGF026", wholeFile(""), (thrown as Error).message, help));
    if (!failure) throw thrown;
    return { ...empty, ...resultOf([...recovered, failure]) } as T;
  }
}

/** Reads and checks the source, with its packs and its local layer. It looks at no generated file. */
export function load({ cwd = ".", global, personal }: SourceOptions = {}): Promise<Source> {
  return guarded<Source>({ paths: [resolve(cwd)], global }, { root: "", targets: [], specs: [] }, async () => {
    const { root, source, diagnostics } = await build({ cwd: resolve(cwd), global, personal });
    const specs = [...source.instructions, ...allSpecs(source)].map(({ kind, name, layer, origin }) => {
      return { kind, name, layer, path: origin.file.path, data: origin.data, body: origin.body };
    });
    return { ...resultOf(diagnostics), root, targets: source.targets, specs };
  });
}

/** Works out what a compile would do, and writes nothing. */
export function plan({ cwd = ".", global, personal, targets, force }: PlanOptions = {}): Promise<Plan> {
  return guarded<Plan>({ paths: [resolve(cwd)], global }, { root: "", upToDate: false, files: [] }, async () => {
    const planned = await compile({ cwd: resolve(cwd), global, personal, target: targets, force, dryRun: true });
    const files = planned.files.map(({ path, targets, state, action, before, after }) => {
      // Copies, since the transaction holds these very bytes.
      const [old, next] = [before, after].map((bytes) => bytes && Buffer.from(bytes));
      return { path, targets, state, action, before: old, after: next };
    });
    const { disk, diagnostics } = planned;
    const upToDate = !hasErrors(diagnostics) && !files.some(isDrift);
    const result = { ...resultOf(diagnostics), root: planned.root, upToDate, files };
    const command = force ? "compile --force" : "compile";
    if (result.ok && disk) transactions.set(result, { place: disk.place, changes: disk.changes(), command });
    return result;
  });
}

/** Works out how the tools' own files become sources, and where hand edits go. It writes nothing. */
export function adopt({ cwd = ".", tools, targets, prefer, shareHooks, move }: AdoptOptions = {}): Promise<Adoption> {
  const empty = { targets: [], places: [], unshared: [], specs: [], edits: [], replaced: [], removed: [], left: [] };
  return guarded<Adoption>({ paths: [resolve(cwd)] }, empty, async () => {
    const root = projectRoot(resolve(cwd));
    const { planAdoption } = await import("./adopt/index.ts");
    const { projectLocation } = await import("./adopt/location.ts");
    const location = projectLocation(root);
    const planned = await planAdoption(location, { tools, target: targets, prefer, shareHooks, move });
    const { places, unshared, specs, edits, replaced, removed, left, changes, diagnostics } = planned;
    const result = {
      ...resultOf(diagnostics),
      targets: planned.targets,
      places,
      unshared,
      specs,
      edits,
      replaced,
      removed,
      left,
    };
    if (result.ok) transactions.set(result, { place: location.workspace, changes, command: "adopt" });
    return result;
  });
}

/**
 * Carries out what `plan` or `adopt` gave, as one transaction that `agf undo` reverses. It changes nothing if the
 * plan has an error, or if a file that it would write has changed since it was made.
 */
export function apply(planned: Plan | Adoption): Promise<Applied> {
  // The plan was made earlier. If a run has been interrupted since, the transaction rolls that back and refuses.
  return guarded<Applied>({ paths: [] }, { changed: [] }, async () => {
    const transaction = transactions.get(planned);
    if (!transaction) {
      if (planned?.ok === false) return { ok: false, diagnostics: planned.diagnostics, changed: [] };
      const help = "Pass the very object that `plan` or `adopt` gave, not a copy.";
      return { ...resultOf([error("AGF027", wholeFile(""), "this is no plan of agf's", help)]), changed: [] };
    }
    const { place, changes, command } = transaction;
    applyChanges(place, changes, command);
    return { ...resultOf([]), changed: changes.map(({ path }) => path).sort() };
  });
}

/** Checks the source and the hand-written tool files. It writes only with `fix`. */
export function lint({ cwd = ".", paths, pedantic, fix }: LintOptions = {}): Promise<Linted> {
  const scope = { paths: [".", ...(paths ?? [])].map((path) => resolve(cwd, path)) };
  return guarded<Linted>(scope, { findings: [], fixed: [] }, async () => {
    const options = { cwd: resolve(cwd), paths, pedantic, fix };
    const { lint: lintProject } = await import("./checks/lint.ts");
    const { findingJson } = await import("./report/findings.ts");
    const result = await lintProject(options);
    const [findings = [], fixed = []] = [result.findings, result.fixed].map(
      (list) => list.map(findingJson) as unknown as Finding[],
    );
    return { ok: !hasErrors(result.findings), diagnostics: [], findings, fixed };
  });
}
