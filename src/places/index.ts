/** Reads the tools' own files that the config names as sources. Only a project with `places` loads this. */
import { TARGETS, targetsNamed } from "../../targets/index.ts";
import type { Target } from "../emit/target.ts";
import { collect, type Diagnostic, warning } from "../ir/diagnostic.ts";
import { brokenLinks } from "../read/broken.ts";
import { isInSourceFolder, locationsOf, type NativeFile } from "../read/classify.ts";
import type { NativeItem } from "../read/item.ts";
import { foreignHooksOf, type Load, type Loads, loadsOf } from "../read/loads.ts";
import type { NativeProject } from "../read/project.ts";
import { layOver, openTree, stepsTo, type Tree } from "../read/tree.ts";
import { ignoredFolders, whyNotFile } from "../read/usable.ts";
import type { Configuration } from "../source/config.ts";
import type { Pending, SourceFiles } from "../source/files.ts";
import type { PlaceLayer } from "../source/index.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { unmanagedMatcher } from "../syntax/globs.ts";
import { wholeFile } from "../syntax/text.ts";
import { suggest } from "../syntax/words.ts";
import { PlaceList } from "./config.ts";
import { draftsOf } from "./drafts.ts";
import { existingFiles, isShared } from "./existing.ts";
import { type HandWritten, handWrittenFiles } from "./hand-written.ts";
import { describeKept, type Kept } from "./sharing.ts";
import { driftedTwins, equalTwins, twinName } from "./twins.ts";
import { type Versions, versionsOfItems } from "./versions.ts";

/** What was found in the places. */
export interface Places extends PlaceLayer {
  /** The native files that agf did not write, without agf's entries and block. Some may be in no place. */
  project: NativeProject;
  /** The items that are sources, with every twin. */
  items: NativeItem[];
  /** The same items, with the twins of each together. */
  versions: Versions[];
  /** The items that some target lacks, and that stay with their tools. */
  kept: Kept[];
  /** What each target loads from the hand-written files. */
  loads: Loads;
  /** The copies that are equal now, in the form of the config's `twins`. This reads the files of twin skills. */
  readonly equalTwins: string[][];
  isManifestLost: boolean;
  /** The paths of the places, the highest rank first. */
  named: string[];
  /** The places that git ignores. A folder ends in a slash. */
  ignored: string[];
}

function treeWith(tree: Tree, pending: Pending | undefined): Tree {
  if (!pending?.size || tree.gitFailure) return tree;
  const changes = Array.from(pending, ([path, file]) => {
    if (file === null) return [path, null] as const;
    const isBare = typeof file === "string" || file instanceof Uint8Array;
    return [
      path,
      { content: Buffer.from(isBare ? file : file.content), executable: !isBare && file.executable },
    ] as const;
  });
  return layOver(tree, new Map(changes));
}

/** A place may be empty, but it must be one from which some tool loads. */
function unknownPlaces(places: PlaceList, files: readonly NativeFile[], { configOrigin }: Configuration): Diagnostic[] {
  const used = new Set(files.flatMap((file) => places.of(file)));
  const locations = unique(TARGETS.flatMap(locationsOf).map(({ at }) => at));
  const isNear = (path: string): boolean =>
    locations.some((at) => `/${path}/`.includes(`/${at}/`) || at.startsWith(`${path}/`));
  return places.all.flatMap((place) => {
    if (used.has(place) || isNear(place.path)) return [];
    const message = `no tool loads anything from \`${place.path}\`, so this place has no effect`;
    const help = suggest(place.path, locations, "Name a tool's own file or folder, such as `.claude/agents`.");
    return warning("AGF072", configOrigin.locate(["places", place.rank]), message, help);
  });
}

/** Outputs get committed, so what git ignores stays out of them. One ignored file in a folder is somebody's own. */
function ignoredPlaces(places: PlaceList, { project: { tree }, ignored, isOutput }: HandWritten): string[] {
  const named = new Set(places.all.map(({ path }) => path));
  const owners = TARGETS.filter((tool) => locationsOf(tool).some(({ at }) => named.has(at)));
  const paths = [...ignored.map(({ path }) => path), ...ignoredFolders(tree, owners)];
  return unique(paths.filter((path) => named.has(path.replace(/\/$/, "")) && !isOutput(path)));
}

function describeIgnored(path: string): Diagnostic {
  const help = "If the team needs it, add it with `git add -f`.";
  return warning("AGF201", wholeFile(path), "git ignores this, so agf does not copy it to other tools", help);
}

/** A file with agf's marker that the manifest does not list was copied from an output, or is one that a merge left. */
function isUnlistedOutput(item: NativeItem, { copies }: Versions): boolean {
  return item.generator === "agf" && copies.some(({ generator }) => generator !== "agf");
}

/** With no manifest, an entry or instruction file that repeats a higher-ranked place may be generated. The plan decides. */
function mayBeLostOutput(item: NativeItem, { copies: [first] }: Versions, twins: ReadonlySet<string>): boolean {
  if (!first || item === first || item.file.legacy || twins.has(twinName(item))) return false;
  return item.entries.length > 0 || (item.kind === "instructions" && item.original.body === first.original.body);
}

function loadsFrom(
  project: NativeProject,
  targets: readonly Target[],
  find: typeof loadsOf,
  keeps: (load: Load) => boolean,
): Loads {
  return new Map(targets.map((tool) => [tool, find(project, tool).filter(keeps)]));
}

/** A tool that gets an item's very file through a plugin of the project needs no copy of it. */
async function exceptPluginUsers(all: Versions[], tree: Tree, targets: readonly Target[]): Promise<Versions[]> {
  const tools = targets.filter(({ capabilities: { plugin } }) => {
    const { files: [path] = [], plugins = "" } = plugin?.enabledBy ?? {};
    return path && tree.has(path) && collect([], () => tree.bytes(path).content.includes(plugins));
  });
  if (tools.length === 0) return all;
  const { enabledPlugins, itemsOfEnabled } = await import("../read/plugin/enabled.ts");
  const keyOf = ({ file, kind }: NativeItem): string => `${kind} ${tree.real(file.path)}`;
  const delivered = tools.map((tool) => {
    const items = enabledPlugins(tree, tool, false).flatMap((plugin) => itemsOfEnabled(tree, plugin, TARGETS) ?? []);
    return { tool, keys: new Set(items.filter(({ entries }) => entries.length === 0).map(keyOf)) };
  });
  return all.map((versions) => {
    const { copies, except, loadedBy } = versions;
    const users = delivered.filter(
      ({ tool, keys }) => !loadedBy.includes(tool) && copies.some((item) => keys.has(keyOf(item))),
    );
    return users.length > 0 ? { ...versions, except: [...except, ...users.map(({ tool }) => tool)] } : versions;
  });
}

export async function readPlaces(
  files: SourceFiles,
  configuration: Configuration,
  { pending, tree: listed }: { pending?: Pending; tree?: Tree },
): Promise<Places> {
  const { config } = configuration;
  const targets = targetsNamed(configuration.targets);
  const handWritten = handWrittenFiles(
    treeWith(listed?.root === files.root ? listed : openTree(files.root), pending),
    pending,
  );
  const { project, isOutput, isManifestLost } = handWritten;
  const { tree } = project;
  const places = new PlaceList(project, config.places ?? []);
  for (const { path } of places.all) files.requireWhole(path);
  const inPlaces = project.files.filter(
    (file) => places.of(file).length > 0 && !isInSourceFolder(tree.real(file.path)),
  );
  const usable = inPlaces.filter((file) => !whyNotFile(project, file));
  const isAuthored = (item: NativeItem): boolean =>
    places.rankOf(item) !== undefined && !(item.generator === "agf" && item.file.kind === "hook");
  const found = usable.flatMap((file) => project.items(file)).filter(isAuthored);

  const hasRootText = found.some(({ kind, scope }) => kind === "instructions" && !scope);
  // If the root has no instructions, agf writes a file there. A tool then stops loading its fallback files.
  const counts = ({ why }: Load): boolean => hasRootText || why !== "fallback";
  const tools = unique([...targets, ...found.map(({ target }) => target)]);
  const loads = loadsFrom(project, tools, loadsOf, counts);
  const foreignHooks = loadsFrom(project, targets, foreignHooksOf, counts);
  const notes: Diagnostic[] = [];
  const note = ({ file }: NativeItem, text: string): void => {
    notes.push(warning("AGF202", wholeFile(file.path), text, "Rename one of the two."));
  };
  let versions = versionsOfItems({ tree, places, items: found, loads, foreignHooks, note });
  const twins = new Set(config.twins?.flat());
  const outputs = new Set(
    versions.flatMap((all) =>
      all.copies.filter((item) => isUnlistedOutput(item, all) || (isManifestLost && mayBeLostOutput(item, all, twins))),
    ),
  );
  const items = found.filter((item) => !outputs.has(item));
  if (outputs.size > 0) versions = versionsOfItems({ tree, places, items, loads, foreignHooks, note: () => {} });
  versions = await exceptPluginUsers(versions, tree, targets);
  const { drafts, kept } = draftsOf(versions, { project, places, config, targets, loads });

  const outputFiles = new Set([...outputs].map(({ file }) => file));
  const sources = inPlaces.filter((file) => isShared(file) || !outputFiles.has(file));
  const ignored = ignoredPlaces(places, handWritten);
  const named = new Set(places.all.map(({ path }) => path));
  const isInPlace = ({ at }: Diagnostic): boolean =>
    !isOutput(at.file.path) && stepsTo(at.file.path).some((step) => named.has(step));
  const isUnmanaged = unmanagedMatcher(config.sync?.unmanaged);
  // A file that does not parse stops the run, so that its outputs are not deleted.
  const problems = [...groupBy(inPlaces, ({ path }) => path).keys()].flatMap(
    (path) => project.problems.get(path) ?? [],
  );
  const links = brokenLinks(tree, TARGETS).filter(isInPlace);
  const unreadable = new Map([...problems, ...links].map((problem) => [problem.at.file.path, problem]));
  // A place that is itself a broken link has been reported.
  for (const { at, severity } of files.diagnostics) if (severity === "error") unreadable.delete(at.file.path);
  files.diagnostics.push(
    ...[...unreadable.values()].filter(({ at }) => !isUnmanaged(at.file.path)),
    ...unknownPlaces(places, inPlaces, configuration),
    ...ignored.map(describeIgnored),
    ...notes,
    ...kept.filter(({ isMeant }) => !isMeant).map(describeKept),
    ...(await driftedTwins(config.twins ?? [], items)),
  );
  for (const path of [
    ...sources.map(({ path }) => path),
    ...items.flatMap(({ assets }) => assets.map(({ source }) => source)),
  ]) {
    files.seen.add(path);
    if (tree.real(path) === path) files.direct.add(path);
  }
  return {
    drafts,
    existing: existingFiles(handWritten, sources, targets, loads),
    named: [...named],
    ignored,
    project,
    items,
    versions,
    kept,
    loads,
    get equalTwins() {
      return equalTwins(versions);
    },
    isManifestLost,
  };
}
