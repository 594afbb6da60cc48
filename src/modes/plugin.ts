/** The mode of `agf plugin build`: a project's source, compiled into a marketplace of plugins. */
import { join, posix, resolve } from "node:path";
import { targetsNamed } from "../../targets/index.ts";
import { PACKAGING } from "../../targets/packaging.generated.ts";
import { isConfined, projectPath } from "../disk/paths.ts";
import type { Build, BuildOptions, Input, Mode, Unit } from "../driver/mode.ts";
import { sourceFolders } from "../driver/source-paths.ts";
import { findCopiedSecrets } from "../driver/steps/copied-secrets.ts";
import { idsOf, newEmission } from "../emit/emission.ts";
import { gapDiagnostics } from "../emit/gaps.ts";
import { type Diagnostic, error, hasErrors, Refusal } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import type { FileOutput, Gap } from "../ir/output.ts";
import { type Asset, allSpecs, byKind } from "../ir/source.ts";
import { GENERATED_FOLDER } from "../packs/built-plugin.ts";
import { planOutputs } from "../plan/plan.ts";
import { readRecords } from "../plan/records.ts";
import type { PlannedFile } from "../plan/states.ts";
import { configuredPlugins, PLUGINS_FOLDER } from "../publish/configured.ts";
import { fitToPlugin } from "../publish/emulation.ts";
import { keptSpecs } from "../publish/kept-specs.ts";
import { manifestsOf, marketplacesOf } from "../publish/manifests.ts";
import { DEFAULT_OUT, outputFolder, RECORDS_FOLDER } from "../publish/output-folder.ts";
import { forPlugins, type Marketplace, type Plugin } from "../publish/plugin.ts";
import { packagingOf, pluginTarget } from "../publish/targets.ts";
import { type Configuration, checkConfig, readConfig } from "../source/config.ts";
import { type Pending, SourceFiles } from "../source/files.ts";
import { assembleSource, type Loaded } from "../source/index.ts";
import { Changeset } from "../store/changeset.ts";
import type { Destination } from "../store/destination.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import { projectMode } from "./project.ts";

export interface PluginUnit extends Unit {
  plugin: Plugin;
}

export interface PluginInput extends Input {
  marketplace: Marketplace;
  units: PluginUnit[];
  /** The gaps that were found before the emitters ran. */
  known: Gap[];
}

export type PluginBuild = PluginInput & Omit<Build, "units">;

/** Tools that read the same layout share the plugin's folder. Each of the others has its own. */
function unitsOf(plugin: Plugin, isForSeveral: boolean, known: Gap[]): PluginUnit[] {
  const all = targetsNamed(plugin.targets).map((target) => pluginTarget(target, plugin));
  return [...groupBy(all, (target) => packagingOf(target).apart)].map(([apart, targets]) => {
    const folder = apart ? posix.join(apart, isForSeveral ? plugin.name : "") : plugin.folder;
    const source = fitToPlugin({ ...newEmission(plugin.source, targets), gaps: known });
    return { plugin, folder, source, targets };
  });
}

/** The folders that a build may delete its own files from. */
function couldBuild(path: string): boolean {
  const folders = Object.values(PACKAGING).flatMap(({ apart, folder, marketplace }) => [
    apart ?? folder,
    ...(marketplace ? [posix.dirname(marketplace.file)] : []),
  ]);
  return [PLUGINS_FOLDER, posix.basename(GENERATED_FOLDER), ...folders].some((folder) =>
    `/${path}`.includes(`/${folder}/`),
  );
}

type Described = Loaded & { marketplace: Marketplace };

async function fromConfig(root: string, out: string, options: BuildOptions): Promise<Described> {
  const loaded = await projectMode(root, forPlugins).load(options);
  const { source, places, diagnostics } = loaded;
  if ([SOURCE_FOLDER, ...sourceFolders(source)].some((folder) => isConfined(resolve(root, folder), out))) {
    const help = `Build into another folder, such as \`${DEFAULT_OUT}\`.`;
    diagnostics.push(error("AGF024", wholeFile(projectPath(root, out)), "this folder is a part of the source", help));
  }
  return {
    ...loaded,
    marketplace: configuredPlugins(source.config.plugin ?? {}, { root, source, places, diagnostics }),
  };
}

/** The project's own specs are for those who work on the plugin, so they are not loaded. */
async function fromFiles(files: SourceFiles, configuration: Configuration, place: Destination): Promise<Described> {
  const empty = await assembleSource(files, configuration, { drafts: [], scripts: [], overlays: [] });
  const built = new Set(readRecords(new Changeset(place)).records.map(({ path }) => path));
  const project = {
    files,
    source: empty,
    isBuilt: (path: string) => built.has(path) || path.startsWith(`${RECORDS_FOLDER}/`),
  };
  const marketplace = await (await import("../publish/in-place.ts")).pluginsInPlace(empty.config.plugin ?? {}, project);
  const specs = byKind(marketplace.plugins.flatMap(({ source }) => allSpecs(source)));
  return { source: { ...empty, specs }, drafts: [], diagnostics: files.diagnostics, marketplace };
}

function inputOf(root: string, out: string, loaded: Described): PluginInput {
  const { source, marketplace, diagnostics } = loaded;
  const known = marketplace.plugins.flatMap(({ gaps = [] }) => gaps);
  const units = marketplace.plugins.flatMap((plugin) => unitsOf(plugin, marketplace.isForSeveral, known));
  const ids = unique(units.flatMap(({ targets }) => idsOf(targets)));
  // The source files that are in the output folder. Most builds have none, and resolving each path is slow.
  const below = isConfined(root, out) ? projectPath(root, out) : "";
  const files = source.files
    .filter((path) => path.startsWith(below) || path.startsWith("../"))
    .flatMap((path) => (isConfined(out, join(root, path)) ? projectPath(out, resolve(root, path)) : []));
  return {
    ...loaded,
    // Each of several plugins finds the faults in the keys and specs that they share.
    diagnostics: [
      ...new Map(diagnostics.map((one) => [`${one.at.file.path} ${one.at.start} ${one.message}`, one])).values(),
    ],
    source: { ...source, targets: ids },
    targets: targetsNamed(ids),
    emitOptions: { otherTargets: targetsNamed(source.targets) },
    marketplace,
    units,
    known,
    request: { scope: { outputPaths: { has: couldBuild }, sources: { files, folders: [] }, unmanaged: [] } },
  };
}

function filesOf(plugin: Plugin, folder: string): Asset[] {
  if (folder !== plugin.folder) return plugin.files;
  // A hand-written plugin has its files already.
  return plugin.inPlace ? [] : [...plugin.files, ...keptSpecs(plugin.source)];
}

/** Adds the manifests, and the files that no emitter has copied. */
function packaged(build: Build): Build {
  const { marketplace, units, known, outputs: emitted, source } = build as PluginBuild;
  const taken = new Set(emitted.map(({ path }) => path));
  const files = units.flatMap(({ plugin, folder, targets }) =>
    filesOf(plugin, folder).map(({ path, source: from, content, executable }): FileOutput => {
      const origin = { targets: idsOf(targets), from: [{ kind: "hook" as const, name: path, path: from }] };
      return { type: "file", path: posix.join(folder, path), content, executable, ...origin };
    }),
  );
  const outputs = [
    ...marketplacesOf(marketplace),
    ...units.flatMap((unit) => manifestsOf(unit.plugin, unit, emitted)),
    ...emitted,
    ...files.filter(({ path }) => !taken.has(path)),
  ];
  // A hand-written plugin has published the text already, so a copy of it gets only a warning.
  const secrets = findCopiedSecrets({ ...build, outputs }, !source.config.plugin?.["in-place"]);
  const diagnostics = [...build.diagnostics, ...gapDiagnostics(known, source.config), ...secrets];
  return { ...build, outputs, gaps: [...build.gaps, ...known], diagnostics };
}

/** `adopt` and `compile --force` do not work on a plugin's files, and a path in a message starts at the project. */
function inPluginTerms(diagnostic: Diagnostic, folder: string, files: readonly PlannedFile[]): Diagnostic {
  const { at, code } = diagnostic;
  const isOrphan = ({ path, state, entries = [] }: PlannedFile): boolean =>
    path === at.file.path && [state, ...entries.map((entry) => entry.state)].includes("orphaned");
  const help =
    code === "AGF204"
      ? "Copy what you want to keep into the source. Then delete this, and run `agf plugin build`."
      : code === "AGF020" && files.some(isOrphan)
        ? "The tools may still load it. Delete it, or move it into the source."
        : diagnostic.help.replaceAll("agf compile", "agf plugin build");
  const file = { ...at.file, path: posix.join(folder, at.file.path) };
  return {
    ...diagnostic,
    message: diagnostic.message.replace("compiling", "the build"),
    at: { ...at, file },
    help,
  };
}

/** `root` is the project's real path, and `out` is absolute. */
export function pluginMode(root: string, out?: string, pending?: Pending): Mode {
  const files = new SourceFiles(root, pending);
  const configuration = forPlugins(checkConfig(readConfig(files), files.diagnostics));
  const [problem] = files.diagnostics.filter((one) => hasErrors([one]));
  if (problem && !configuration.config.plugin) throw new Refusal(problem);
  const place = outputFolder(root, out, configuration);
  return {
    root,
    place,
    // A marker would point the plugin's users to a source that they do not have.
    options: { markers: false },
    async load(options) {
      const isInPlace = configuration.config.plugin?.["in-place"];
      const loaded = await (isInPlace ? fromFiles(files, configuration, place) : fromConfig(root, place.root, options));
      return inputOf(root, place.root, loaded);
    },
    steps: [packaged],
    async plan(disk, _, request, stored) {
      const plan = await planOutputs(disk, request, stored);
      return {
        ...plan,
        diagnostics: plan.diagnostics.map((one) => inPluginTerms(one, projectPath(root, place.root), plan.files)),
      };
    },
  };
}
