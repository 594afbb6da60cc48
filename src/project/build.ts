/** The first half of every command: find the project, load its source, and emit its outputs in memory. */
import { targetsNamed } from "../../targets/index.ts";
import { isBelowGitRoot } from "../disk/git.ts";
import { readText } from "../disk/read.ts";
import { gapDiagnostics } from "../emit/gaps.ts";
import { gapsBelowGitRoot } from "../emit/guards/git-root.ts";
import { emit } from "../emit/index.ts";
import { hiddenInstructions } from "../emit/instructions/hidden.ts";
import type { Target } from "../emit/target.ts";
import { collect, type Diagnostic, error, hasErrors, Refusal } from "../ir/diagnostic.ts";
import { CONFIG_FILE, SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Gap, Output } from "../ir/output.ts";
import type { Draft, Source } from "../ir/source.ts";
import { readPacks } from "../packs/index.ts";
import { readLedger } from "../plan/ledger.ts";
import type { PlanOptions } from "../plan/plan.ts";
import { isPersonalRecord } from "../plan/records.ts";
import { AbsentPaths } from "../source/absent.ts";
import { type Pending, SourceFiles } from "../source/files.ts";
import { type Loaded, type LoadOptions, loadSource } from "../source/index.ts";
import { findRoot, isHomeSource, LOCAL_CONFIG_FILES, LOCAL_FOLDER } from "../source/root.ts";
import { Changeset } from "../store/changeset.ts";
import type { Place } from "../store/place.ts";
import { projectPlace } from "../store/place.ts";
import { wholeFile } from "../syntax/text.ts";
import { copiedSecrets } from "./copied-secrets.ts";
import { nativeDenials } from "./native-denials.ts";

export interface Build {
  /** The project's real path. */
  root: string;
  source: Source;
  /** The parsed source files, before their values were checked. */
  drafts: Draft[];
  /** The enabled targets. */
  targets: Target[];
  outputs: Output[];
  gaps: Gap[];
  /** The loader's, the emitters', and the gaps in groups. */
  diagnostics: Diagnostic[];
  /** The files outside the source that the diagnostics depend on. */
  consulted?: string[];
  /** With a local layer: the paths of its outputs, and the targets that its config narrows writing to. */
  personal?: { paths: ReadonlySet<string>; only?: string[] };
  /** The patterns that `gitignore.path` sends to `.git/info/exclude`. */
  excluded?: string[];
  /** Where the outputs and the records go, if that is no project. */
  place?: Place;
  /** What a plan of these outputs must know beyond them. */
  planning?: Partial<PlanOptions>;
}

export interface BuildOptions {
  /** Any folder of the project. */
  cwd: string;
  /** False for outputs with no provenance marker. */
  markers?: boolean;
  /** Contents that stand in for the disk's. */
  pending?: Pending;
  /** Keeps parsed files from one build to the next. */
  parsed?: LoadOptions["parsed"];
  /** False for the project as the team has it. Personal files are then neither wanted nor left over. */
  personal?: boolean;
  /** The home source and the tools' user-level files, in place of a project. */
  global?: boolean;
}

export function requireRoot(cwd: string): string {
  const root = findRoot(cwd);
  if (root && isHomeSource(root)) {
    const help = "Add `--global`, which writes the tools' user-level files.";
    throw new Refusal(error("AGF053", wholeFile(""), "this folder is your home source, and no project", help));
  }
  if (root) return root;
  const message = `there is no \`${CONFIG_FILE}\` or \`${SOURCE_FOLDER}/\` in this folder or above it`;
  const help = "Run `agf adopt` to make a source from the tool files that are here, or `agf init` for a new one.";
  throw new Refusal(error("AGF002", wholeFile(""), message, help));
}

/** Emits a source that has been loaded. */
export function buildLoaded(
  root: string,
  { source, drafts, diagnostics }: Loaded,
  markers = true,
  targets: Target[] = targetsNamed(source.targets),
): Build {
  const { outputs, gaps, diagnostics: emitted } = emit(source, targets, { markers });
  // A spec that the loader refused is still emitted, so that all problems show at once; but not twice over.
  const refused = new Set(diagnostics.filter(({ severity }) => severity === "error").map(({ at }) => at.file.path));
  const further = [...emitted, ...gapDiagnostics(gaps, source.config)].filter(({ at }) => !refused.has(at.file.path));
  return { root, source, drafts, targets, outputs, gaps, diagnostics: [...diagnostics, ...further] };
}

/** What a project, unlike the home source, loses by lying below the git root. */
export function unreachedHooks({ root, source, targets, outputs }: Build): Diagnostic[] {
  return isBelowGitRoot(root) ? gapDiagnostics(gapsBelowGitRoot(source, targets, outputs), source.config) : [];
}

async function withGitignore(built: Build, markers: boolean | undefined): Promise<Build> {
  const { gitignoreOutputs } = await import("./gitignore.ts");
  const { outputs, excluded, diagnostics } = await gitignoreOutputs(built.source, built.targets, built.outputs, {
    markers,
  });
  return {
    ...built,
    excluded,
    outputs: [...built.outputs, ...outputs],
    diagnostics: [...built.diagnostics, ...diagnostics],
  };
}

/** The errors of a source that is whole, in a project that is not: a scope's folder or a generated file is not there. */
async function absentParts(built: Build): Promise<Diagnostic[]> {
  const absent = new AbsentPaths(built.root);
  const unscoped = built.drafts.filter(({ subfolder, scope, document }) => subfolder && !scope && !document.data.scope);
  return [
    ...(unscoped.length > 0 ? (await import("./lost-scopes.ts")).lostScopes(built, unscoped) : []),
    ...(absent.isPartial ? await (await import("./partial-checkout.ts")).absentOutputs(built, absent) : []),
  ];
}

async function checkUnmanaged(built: Build, pending: Pending | undefined): Promise<Build> {
  if (!built.source.config.sync?.unmanaged?.length) return built;
  return (await import("./unmanaged.ts")).withUnmanagedGaps(built, pending);
}

type ProjectOptions = Omit<BuildOptions, "cwd" | "global">;

/** The team's layers: the packs, and over them the project. */
export function loadProject(root: string, { pending, parsed }: ProjectOptions = {}): Promise<Loaded> {
  return loadSource(root, {
    pending,
    parsed,
    readBelow: readPacks,
    readDenials: (ids) => nativeDenials(root, ids, pending),
  });
}

export function hasLocalLayer(root: string, pending?: Pending): boolean {
  const files = new SourceFiles(root, pending);
  return [LOCAL_FOLDER, ...LOCAL_CONFIG_FILES].some((path) => files.kindOf(path));
}

/** Emits the team's layers, and then the local one, which never changes their outputs. */
export async function buildProject(root: string, loaded: Loaded, options: ProjectOptions): Promise<Build> {
  const { markers, pending, personal } = options;
  const consulted: string[] = [];
  const built = { ...buildLoaded(root, loaded, markers), consulted };
  const textOf = (path: string): string | undefined => {
    consulted.push(path);
    return pending?.has(path) ? undefined : collect([], () => readText(root, path))?.text;
  };
  const isRecorded = (file: string): boolean =>
    collect([], () => readLedger(new Changeset(projectPlace(root))).records)?.some(({ path }) => path === file) ??
    false;
  built.diagnostics.push(...hiddenInstructions(built.targets, built.outputs, textOf, isRecorded));
  built.diagnostics.push(...unreachedHooks(built));
  const team = built.source.config.gitignore?.enabled ? await withGitignore(built, markers) : built;
  team.diagnostics.push(...copiedSecrets(team));
  const alone = personal === false ? { ...team, planning: { keeps: isPersonalRecord } } : team;
  const whole = hasLocalLayer(root, pending) ? await (await import("./local.ts")).withLocalLayer(team, options) : alone;
  if (!hasErrors(whole.diagnostics)) whole.diagnostics.push(...(await absentParts(whole)));
  return checkUnmanaged(whole, pending);
}

export async function buildAt(root: string, options: ProjectOptions): Promise<Build> {
  return buildProject(root, await loadProject(root, options), options);
}

export async function build(options: BuildOptions): Promise<Build> {
  return options.global
    ? checkUnmanaged(await (await import("./global.ts")).buildGlobal(options), options.pending)
    : buildAt(requireRoot(options.cwd), options);
}

/** Whether the source has neither instructions nor specs, but for the local layer's. */
export function hasNoSpecs({ drafts }: Build): boolean {
  return drafts.every(({ layer }) => layer === "local");
}

/** Refuses a project of `compile --from`, whose outputs would all seem left over. */
export async function requireSource(built: Build): Promise<Build> {
  if (!built.place && hasNoSpecs(built) && built.source.overlays.length === 0)
    (await import("./from-forgotten.ts")).refuseForgottenFrom(built.root, built.outputs);
  return built;
}
