/** The mode of `--global`: the home source, compiled into the tools' user-level files. It loads no project. */

import { dirname, resolve } from "node:path";
import { USERS } from "../../targets/users.ts";
import { globalBlockWarnings } from "../compat/agnostic-ai-home.ts";
import { possiblyIgnored } from "../disk/git.ts";
import { projectPath } from "../disk/paths.ts";
import { readBytes, statOf } from "../disk/read.ts";
import { repositoryOf } from "../disk/repository.ts";
import { type BuildOptions, check, type Input, type Mode } from "../driver/mode.ts";
import { unmanagedGaps } from "../driver/steps.ts";
import type { EmitOptions } from "../emit/emission.ts";
import { producibleBy } from "../emit/paths.ts";
import type { Target } from "../emit/target.ts";
import { collect, type Diagnostic, warning } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER, SPEC_FOLDERS } from "../ir/kinds.ts";
import type { Output } from "../ir/output.ts";
import { findHome, fitToHome, type Home, homePlace, loadHome, spelledOut } from "../layers/home.ts";
import { updateHomeIgnore } from "../layers/ignore-files.ts";
import { moverOf, userTargets } from "../layers/user-targets.ts";
import { type Plan, planOutputs } from "../plan/plan.ts";
import type { StoredRecords } from "../plan/records.ts";
import { ALL_PATHS, type PlanRequest } from "../plan/request.ts";
import type { PlannedFile } from "../plan/states.ts";
import type { Changeset } from "../store/changeset.ts";
import { LIMITS } from "../syntax/limits.ts";
import { wholeFile } from "../syntax/text.ts";

const SOURCE_FOLDERS = [...SPEC_FOLDERS, "scripts", "overlays", "local", "state"];

/** An agent reads user-level files inside some project, where a relative path or a plain `agf compile` means that project. */
function markerWording(home: Home): EmitOptions["markerWording"] {
  const showPath = (path: string): string => {
    // A file that comes from no single spec names the source folder as a project has it.
    const folder = [home.folder, SOURCE_FOLDER].find((start) => `${path}/`.startsWith(`${start}/`));
    return folder ? spelledOut(home, home.folder) + path.slice(folder.length) : path;
  };
  return { command: "agf compile --global", showPath };
}

/** Reports a file in the home folder that hides the instructions from a tool, or gives the tool a second copy. */
function rivalInstructions(home: Home, targets: readonly Target[], outputs: readonly Output[]): Diagnostic[] {
  return targets.flatMap(({ id, capabilities, instructions }): Diagnostic[] => {
    const path = instructions?.file;
    const places = USERS[id]?.user ?? {};
    if (!path || !outputs.some((output) => output.path === path)) return [];
    const rival = places.hiddenBy && moverOf(home, places)(places.hiddenBy);
    if (rival && statOf(home.root, rival)?.size) {
      const message = `${capabilities.name} loads this instead of \`${path}\`, so it does not get your instructions`;
      return [warning("AGF052", wholeFile(rival), message, "Move its text into the home source, and delete it.")];
    }
    const text =
      collect([], () => readBytes(resolve(home.root, path), path, LIMITS.specBytes).content.toString()) ?? "";
    return globalBlockWarnings({ path, text }, capabilities.name);
  });
}

/** A warning for each file that gets something from `local/` now, and lies in a repository, such as one of dotfiles. */
function localTextInGit(
  disk: Changeset,
  folder: string,
  outputs: readonly Output[],
  files: readonly PlannedFile[],
): Diagnostic[] {
  const isLocal = ({ from }: Output): boolean => from.some(({ path }) => path.startsWith(`${folder}/local/`));
  const fed = new Set(outputs.filter(isLocal).map(({ path }) => path));
  return files.flatMap(({ path, action }) => {
    if (!fed.has(path) || (action !== "create" && action !== "update")) return [];
    const real = disk.absolute(disk.open(path).path);
    const top = repositoryOf(dirname(real));
    if (!top || possiblyIgnored(top, [projectPath(top, real)]).size > 0) return [];
    const message = `this file gets content from \`local/\`, and the git repository in \`${top}\` does not ignore it`;
    const help = "Ignore and untrack the file there. The home source can generate it on each machine.";
    return warning("AGF021", wholeFile(path), message, help);
  });
}

async function load(home: Home, { pending }: BuildOptions): Promise<Input> {
  const loaded = await loadHome(home, pending);
  const { source, diagnostics } = loaded;
  const all = userTargets(home);
  const couldProduce = producibleBy(all);
  return {
    ...loaded,
    targets: all.filter(({ id }) => source.targets.includes(id)),
    sourceToEmit: fitToHome(home, source, diagnostics),
    emitOptions: { markerWording: markerWording(home) },
    request: {
      // People share the home source between machines, so there is no manifest: the records are this machine's.
      wanted: { personal: { paths: ALL_PATHS } },
      scope: {
        outputPaths: { has: couldProduce },
        sources: { files: source.files, folders: SOURCE_FOLDERS.map((name) => `${home.folder}/${name}`) },
      },
      // These were written while a tool's home variable had another value, and are wanted when it has that value again.
      keeps: ({ path }) => !couldProduce(path),
    },
  };
}

async function planHome({ folder }: Home, disk: Changeset, request: PlanRequest, stored: StoredRecords): Promise<Plan> {
  const planned = await planOutputs(disk, request, stored);
  const { outputs } = request.wanted;
  const isLeaving = request.goal === "eject";
  if (isLeaving || planned.records?.length) updateHomeIgnore(disk, folder, isLeaving);
  planned.diagnostics.push(...localTextInGit(disk, folder, outputs, planned.files));
  // Only its owner may read a new settings file: a tool may put its login there, and keeps the file's permissions.
  const settings = new Set(outputs.flatMap(({ type, path }) => (type === "entry" ? path : [])));
  for (const { path, action, after } of planned.files) {
    if (action === "create" && after && settings.has(path))
      disk.write(disk.open(path), after, { mode: 0o600, worth: "generated" });
  }
  return planned;
}

export function homeMode(): Mode {
  const home = findHome();
  return {
    root: home.root,
    place: homePlace(home),
    load: (options) => load(home, options),
    steps: [check(({ targets, outputs }) => rivalInstructions(home, targets, outputs)), unmanagedGaps],
    plan: (disk, _, request, stored) => planHome(home, disk, request, stored),
  };
}
