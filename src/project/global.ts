/** `--global`: the home source, emitted for the tools' user-level files. It needs no project, and loads none. */
import { gapDiagnostics } from "../emit/gaps.ts";
import { producibleBy } from "../emit/paths.ts";
import { SPEC_FOLDERS } from "../ir/kinds.ts";
import { findHome, homePlace, loadHome } from "../layers/home.ts";
import { localTextInGit, noteHomeIgnore } from "../layers/home-ignore.ts";
import { homeOutputs, rivalInstructions, unplacedInstructions } from "../layers/home-outputs.ts";
import { fitToHome } from "../layers/home-source.ts";
import { userTargets } from "../layers/user-targets.ts";
import type { Ledger } from "../plan/ledger.ts";
import { type Plan, type PlanOptions, plan } from "../plan/plan.ts";
import type { Changeset } from "../store/changeset.ts";
import { type Build, type BuildOptions, buildLoaded } from "./build.ts";

const SOURCE_FOLDERS = [...SPEC_FOLDERS, "scripts", "overlays", "local", "state"];

export async function buildGlobal({ markers, pending }: Omit<BuildOptions, "cwd">): Promise<Build> {
  const home = findHome();
  const loaded = await loadHome(home, pending);
  const all = userTargets(home);
  const targets = all.filter(({ id }) => loaded.source.targets.includes(id));
  const source = fitToHome(home, loaded.source, loaded.diagnostics);
  const built = buildLoaded(home.root, { ...loaded, source }, markers, targets);
  const outputs = homeOutputs(home, targets, built.outputs, built.diagnostics);
  const gaps = unplacedInstructions(source, targets);
  const couldProduce = producibleBy(all);
  return {
    ...built,
    source: loaded.source,
    outputs,
    gaps: [...built.gaps, ...gaps],
    diagnostics: [
      ...built.diagnostics,
      ...gapDiagnostics(gaps, source.config),
      ...rivalInstructions(home, targets, outputs),
    ],
    place: homePlace(home),
    planning: {
      couldProduce,
      sources: { files: source.files, folders: SOURCE_FOLDERS.map((name) => `${home.folder}/${name}`) },
      // People share the home source between machines, so there is no manifest: the records are this machine's.
      isPersonal: () => true,
      // They were written with a tool's home variable set otherwise, and will be wanted when it is so again.
      keeps: ({ path }) => !couldProduce(path),
    },
  };
}

/** A new settings file is for its owner alone: a tool may put its login there, and keeps the mode that it finds. */
export async function planGlobal(
  disk: Changeset,
  outputs: Build["outputs"],
  options: PlanOptions,
  ledger: Ledger,
): Promise<Plan> {
  const planned = await plan(disk, outputs, options, ledger);
  const { folder } = findHome();
  if (options.leaving || planned.records?.length) noteHomeIgnore(disk, folder, options.leaving === true);
  planned.diagnostics.push(...localTextInGit(disk, folder, outputs, planned.files));
  const settings = new Set(outputs.flatMap(({ type, path }) => (type === "entry" ? path : [])));
  for (const { path, action, after } of planned.files) {
    if (action === "create" && after && settings.has(path))
      disk.write(disk.open(path), after, { mode: 0o600, worth: "generated" });
  }
  return planned;
}
