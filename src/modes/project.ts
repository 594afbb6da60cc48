/** The usual mode: the source of a project, compiled into that project. */
import { targetsNamed } from "../../targets/index.ts";
import { buildMode } from "../driver/index.ts";
import type { Build, BuildOptions, Mode, Step } from "../driver/mode.ts";
import { sourcePaths } from "../driver/source-paths.ts";
import { surfaces } from "../driver/steps/surfaces.ts";
import {
  absentPaths,
  copiedSecrets,
  shadowedInstructions,
  unformattedPacks,
  unmanagedGaps,
  unreachedHooks,
} from "../driver/steps.ts";
import { error, Refusal } from "../ir/diagnostic.ts";
import { CONFIG_FILE, SOURCE_FOLDER } from "../ir/kinds.ts";
import type { FileOutput } from "../ir/output.ts";
import { readPacks } from "../packs/index.ts";
import type { Places } from "../places/index.ts";
import { foldedOutputs, foldInReview } from "../plan/fold.ts";
import { type Plan, planOutputs } from "../plan/plan.ts";
import { isPersonalRecord, type StoredRecords } from "../plan/records.ts";
import type { PlanRequest } from "../plan/request.ts";
import { looksEdited } from "../plan/states.ts";
import { type Pending, SourceFiles } from "../source/files.ts";
import { type LoadOptions, loadSource } from "../source/index.ts";
import { findRoot, isHomeSource, LOCAL_CONFIG_FILES, LOCAL_FOLDER } from "../source/root.ts";
import type { Changeset } from "../store/changeset.ts";
import { gitignoreMatcher } from "../syntax/globs.ts";
import { wholeFile } from "../syntax/text.ts";
import { nativeDenials } from "./native-denials.ts";

export function requireRoot(cwd: string): string {
  const root = findRoot(cwd);
  if (root && isHomeSource(root)) {
    const help = "Add `--global`, which writes the tools' user-level files.";
    throw new Refusal(error("AGF053", wholeFile(""), "this folder is your home source, not a project", help));
  }
  if (root) return root;
  const message = `there is no \`${CONFIG_FILE}\` or \`${SOURCE_FOLDER}/\` in this folder or above it`;
  const help = "Run `agf adopt` to make a source from the tool files that are here, or `agf init` for a new one.";
  throw new Refusal(error("AGF002", wholeFile(""), message, help));
}

export function hasLocalLayer(root: string, pending?: Pending): boolean {
  const files = new SourceFiles(root, pending);
  return [LOCAL_FOLDER, ...LOCAL_CONFIG_FILES].some((path) => files.kindOf(path));
}

/** Adds the outputs that keep generated files out of git, if the config asks for that. */
const gitignore: Step = async (build, { markers }) => {
  const { source, targets, outputs, diagnostics } = build;
  if (!source.config.gitignore?.enabled) return build;
  const added = await (await import("../gitignore/block.ts")).gitignoreOutputs(source, targets, outputs, { markers });
  return {
    ...build,
    excluded: added.excluded,
    outputs: [...outputs, ...added.outputs],
    diagnostics: [...diagnostics, ...added.diagnostics],
  };
};

/** The build for the whole team, in which personal files are neither wanted nor left over. */
export function forTeam(build: Build): Build {
  return { ...build, request: { keeps: isPersonalRecord } };
}

/** Adds the outputs of the local layer, if there is one. */
const localLayer: Step = async (team, options) => {
  if (hasLocalLayer(team.root, options.pending)) return (await import("./local.ts")).withLocalLayer(team, options);
  return options.personal === false ? forTeam(team) : team;
};

/** The files that agf owns for the whole team, and that its own ignore list does not keep out of git. */
function committedAmong(files: FileOutput[], { outputs, excluded }: Build, { records = [] }: Plan): FileOutput[] {
  const owned = new Set(records.flatMap(({ kind, only, path }) => (kind === "file" && !only ? path : [])));
  const block = outputs.find(({ from }) => from[0]?.kind === "settings" && from[0].name === "gitignore");
  const lines = excluded?.length ? excluded : block?.type === "block" ? block.text.split("\n") : [];
  const { ignores } = gitignoreMatcher(lines);
  return files.filter(({ path }) => owned.has(path) && (lines.length === 0 || !ignores(path)));
}

/** Plans outputs that are kept in a git checkout, where there may be personal files and the results of a merge. */
export async function planProject(
  disk: Changeset,
  build: Build,
  request: PlanRequest,
  stored: StoredRecords,
): Promise<Plan> {
  const { source, personal, excluded } = build;
  const isPersonal = personal || excluded?.length || stored.records.some(isPersonalRecord);
  const plan = async (given: PlanRequest): Promise<Plan> =>
    isPersonal
      ? (await import("./local.ts")).planPersonal(disk, build, given, stored)
      : planOutputs(disk, given, stored);

  const startOver = disk.checkpoint();
  let planned = await plan(request);
  // A file that looks edited may be the result of a git merge. The proof is slow, so it is tried only for such a file.
  if (planned.files.some(looksEdited)) {
    const { proveMerges } = await import("../driver/merge-proof.ts");
    const buildPast = (pending: Pending) => buildAt(disk.place.root, { pending, personal: false });
    // A place may have had other files before the merge.
    const paths = sourcePaths(source);
    const files = [...paths.files, ...(source.config.places ?? []).flatMap(({ path }) => path ?? [])];
    const merges = await proveMerges(disk, planned, { ...paths, files }, buildPast);
    if (merges.size > 0) {
      startOver();
      planned = await plan({ ...request, known: { ...request.known, merges } });
    }
  }
  if (build.places) {
    const { recordsOfMovedSkills, withPlaceNotes } = await import("../places/plan-notes.ts");
    const moved = recordsOfMovedSkills(planned);
    if (moved.length > 0) {
      startOver();
      const keptRecords = [...(request.scope.keptRecords ?? []), ...moved];
      planned = await plan({ ...request, scope: { ...request.scope, keptRecords } });
    }
    planned.diagnostics = withPlaceNotes(build.places, planned);
  }
  if (source.config.gitignore?.enabled && request.goal !== "eject")
    planned.diagnostics.push(...(await import("../gitignore/hidden-text.ts")).hiddenText(disk, build, planned));
  const folded = request.goal === "eject" ? [] : committedAmong(foldedOutputs(build), build, planned);
  const { lists, drift } = foldInReview(disk, folded, stored.records);
  if (request.goal === "check") planned.diagnostics.push(...drift);
  return { ...planned, consulted: lists };
}

/** `root` is the project's real path. */
export function projectMode(root: string, configure?: LoadOptions["configure"]): Mode {
  return {
    root,
    async load({ pending, parsed, tree }) {
      const readDenials = (ids: string[]) => nativeDenials(root, ids, pending);
      let places: Places | undefined;
      const readPlaces: LoadOptions["readPlaces"] = async (files, configuration) => {
        places = await (await import("../places/index.ts")).readPlaces(files, configuration, { pending, tree });
        return places;
      };
      const loaded = await loadSource(root, {
        pending,
        parsed,
        configure,
        readBelow: readPacks,
        readPlaces,
        readDenials,
      });
      return {
        ...loaded,
        places,
        targets: targetsNamed(loaded.source.targets),
        emitOptions: { links: loaded.source.config.links },
      };
    },
    // The steps before `localLayer` see only the team's source and outputs.
    steps: [
      surfaces,
      shadowedInstructions,
      unreachedHooks,
      gitignore,
      unformattedPacks,
      copiedSecrets,
      localLayer,
      absentPaths,
      unmanagedGaps,
    ],
    plan: planProject,
  };
}

export function buildAt(root: string, options: BuildOptions): Promise<Build> {
  return buildMode(projectMode(root), options);
}

/** Whether the source has no instructions and no specs outside the local layer. */
export function hasNoSpecs({ drafts }: Build): boolean {
  return drafts.every(({ layer }) => layer === "local");
}

/** Refuses a project that is compiled with `--from`. Without that flag, all its outputs would seem left over. */
export async function requireSource(build: Build): Promise<Build> {
  if (!build.place && !build.places && hasNoSpecs(build) && build.source.overlays.length === 0)
    (await import("./forgotten-places.ts")).refuseForgottenFrom(build.root, build.outputs);
  return build;
}
