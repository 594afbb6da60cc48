/** `agf doctor`: finds drift, and whatever else could keep the generated files from working. */

import { projectPath } from "../disk/paths.ts";
import { type Report, runBuild } from "../driver/index.ts";
import type { Build } from "../driver/mode.ts";
import type { TargetFlag } from "../driver/target-flag.ts";
import { type Diagnostic, hasErrors } from "../ir/diagnostic.ts";
import { findRepairs, updateLinkCopies } from "../modes/checkout.ts";
import { build } from "../modes/index.ts";
import type { Repair } from "../modes/index-check.ts";
import { requireRoot, requireSource } from "../modes/project.ts";
import { isDrift, type PlannedFile } from "../plan/states.ts";
import { openTree, type Tree } from "../read/tree.ts";
import { backUp } from "../store/backup.ts";
import type { Changeset } from "../store/changeset.ts";
import { wholeFile } from "../syntax/text.ts";
import { checkServers, type ServerCheck } from "./programs.ts";
import type { Approval } from "./project-checks.ts";
import {
  approvals,
  divergentScripts,
  endedFallbacks,
  trackedDespiteIgnored,
  unmanagedConfig,
} from "./project-checks.ts";
import type { BrokenReference } from "./references.ts";

export interface DoctorOptions {
  cwd: string;
  /** The home source and the user-level files, in place of a project. */
  global?: boolean;
  target?: TargetFlag;
  /** Write missing, stale and edited files, and delete leftovers. */
  fix?: boolean;
  /** With `fix`, back each overwritten file up. */
  backup?: boolean;
  checkGlobs?: boolean;
  checkReferences?: boolean;
}

/** What is reported after the drift, block by block. */
export interface Blocks {
  tracked: string[];
  servers: ServerCheck[];
  unmanaged: { target: string; path: string }[];
  userOwned: string[];
  approvals: Approval[];
  divergent: Diagnostic[];
  /** The blocks as diagnostics: AGF021, AGF805, AGF022 and AGF023. */
  findings: Diagnostic[];
}

export interface DoctorReport extends Pick<Report, "config" | "newGaps"> {
  /** As they were found, before any fix. */
  files: PlannedFile[];
  diagnostics: Diagnostic[];
  fixed: boolean;
  /** From each overwritten path to its copy. */
  backups: Map<string, string>;
  /** The faults in git's index, and in names, that the fix has repaired. */
  repaired?: Diagnostic[];
  references?: BrokenReference[];
  /** Absent if the source has an error. */
  blocks?: Blocks;
  /** The project's files and its build, for further checks. Absent after a fix, since the files have changed. */
  seen?: { tree: Tree; build: Build };
  /** Whether no drift and no error remains. */
  healthy: boolean;
}

function addBackups(disk: Changeset): Map<string, string> {
  const records = `${projectPath(disk.place.root, disk.place.records)}/`;
  const overwritten = disk.changes().filter(({ path, after }) => after && !path.startsWith(records));
  return backUp(disk, new Map(overwritten.flatMap(({ path, before }) => (before ? [[path, before]] : []))));
}

async function collectBlocks(
  built: Build,
  targets: string[],
  files: PlannedFile[],
  tree: Tree | undefined,
): Promise<Blocks> {
  const tracked = tree ? trackedDespiteIgnored(built, files) : [];
  const { servers, findings } = checkServers(built, targets);
  const divergent = divergentScripts(built.source);
  const unmanaged = tree ? await unmanagedConfig(built, files, tree) : [];
  const unmanagedNotes = unmanaged.map(
    ({ target, path }): Diagnostic => ({
      code: "AGF023",
      severity: "info",
      at: wholeFile(path),
      message: "this file is not generated from the source, so other tools may not get its content",
      help: `Run \`agf adopt ${target}\`, or list it under \`sync.unmanaged\`.`,
    }),
  );
  return {
    tracked: tracked.map(({ at }) => at.file.path),
    servers,
    divergent,
    unmanaged,
    userOwned: built.source.config.sync?.unmanaged ?? [],
    approvals: tree ? approvals(built, targets) : [],
    findings: [...tracked, ...findings, ...divergent, ...unmanagedNotes],
  };
}

/** Each kind of repair needs one round, and the exec bits two: the source's, and then its copies'. */
const MOST_REPAIRS = 7;

/** Compares the generated files with the source, and looks at what else could keep them from working. */
export async function doctor(options: DoctorOptions): Promise<DoctorReport> {
  const first = await examine(options);
  let last = first;
  const repaired: Diagnostic[] = [];
  for (let round = 0; last.fixed && last.repairs[0] && round < MOST_REPAIRS; round++) {
    last.repairs[0].apply();
    repaired.push(...last.repairs[0].diagnostics);
    last = await examine({ ...options, backup: false });
  }
  const remaining = last.repairs.flatMap(({ diagnostics }) => diagnostics);
  const diagnostics = [...last.diagnostics, ...remaining];
  const { files, backups } = first;
  return { ...last, files, backups, diagnostics, repaired, healthy: last.healthy && remaining.length === 0 };
}

async function examine(options: DoctorOptions): Promise<DoctorReport & { repairs: Repair[] }> {
  // The home folder is not a project: its files are not listed, and no tool asks to trust it.
  const listFiles = (): Tree | undefined => (options.global ? undefined : openTree(requireRoot(options.cwd)));
  const listed = listFiles();
  const built = await build({ cwd: options.cwd, global: options.global, tree: listed }).then(requireSource);
  let backups = new Map<string, string>();
  const run = await runBuild(built, {
    command: "doctor --fix",
    target: options.target,
    dryRun: !options.fix,
    request: { scope: { overwrite: options.fix ? "edits" : undefined } },
    afterPlan(disk) {
      if (options.backup) backups = addBackups(disk);
    },
  });
  const { targets, files, diagnostics, config, newGaps, written: fixed } = run;
  if (!run.plan) return { files, diagnostics, config, fixed, backups, healthy: false, repairs: [] };

  const tree = fixed ? listFiles() : listed;
  if (options.checkGlobs && tree)
    diagnostics.push(...(await import("./globs.ts")).deadGlobs(built.source, targets, tree.files));
  if (tree) diagnostics.push(...endedFallbacks(built, tree));
  if (tree) diagnostics.push(...(await updateLinkCopies(built.root, !fixed)));
  const repairs = tree ? await findRepairs(built.root, built.source, built) : [];
  let references: BrokenReference[] | undefined;
  if (options.checkReferences) {
    const { brokenReferences, referenceDiagnostics } = await import("./references.ts");
    references = brokenReferences(built, targets);
    diagnostics.push(...referenceDiagnostics(built, references));
  }
  const blocks = await collectBlocks(built, targets, files, tree);
  const remains = (file: PlannedFile): boolean =>
    isDrift(file) &&
    (!fixed || file.action === "none" || file.entries?.some(({ state }) => state === "orphaned") === true);
  const healthy = !hasErrors([...diagnostics, ...blocks.findings]) && !files.some(remains);
  const seen = tree && !fixed ? { tree, build: built } : undefined;
  return {
    files,
    diagnostics,
    config,
    newGaps,
    fixed,
    backups: fixed ? backups : new Map(),
    references,
    blocks,
    seen,
    healthy,
    repairs,
  };
}
