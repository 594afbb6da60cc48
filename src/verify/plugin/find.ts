/** Finds the plugins in a folder, each with its files for every tool. */
import { basename, posix } from "node:path";
import { TARGETS } from "../../../targets/index.ts";
import { CLIENT_PROBES } from "../../../targets/probes.generated.ts";
import type { Target } from "../../emit/target.ts";
import { error, Refusal } from "../../ir/diagnostic.ts";
import {
  inFolder,
  type Manifest,
  mainManifest,
  manifestsIn,
  type PluginParts,
  partsOf,
  pluginFormats,
} from "../../read/plugin/manifest.ts";
import { type Marketplace, type MarketplaceEntry, marketplacesIn } from "../../read/plugin/marketplace.ts";
import { pathsUnder, type Tree } from "../../read/tree.ts";
import { groupBy, isFields, unique } from "../../syntax/data.ts";
import { type Span, wholeFile } from "../../syntax/text.ts";

export interface FoundPlugin {
  name: string;
  at: Span;
  /** The marketplaces that list it as one of their own folders. */
  listings: { marketplace: Marketplace; entry: MarketplaceEntry; folder: string }[];
  /** One plugin may have a folder for each tool. */
  folders: string[];
  manifests: Manifest[];
  /** What each manifest names, and what a tool would find if it ignored the manifest. */
  parts: PluginParts[];
}

export function canProbe({ id }: Target): boolean {
  return CLIENT_PROBES[id]?.plugins !== undefined;
}

function nameIn({ document }: Manifest): string | undefined {
  return typeof document?.data.name === "string" ? document.data.name : undefined;
}

/** The manifests of the tools that have no marketplace. Their folders can be anywhere. */
function unlistedManifests(tree: Tree): Manifest[] {
  const names = pluginFormats(TARGETS).flatMap(({ format }) =>
    format.marketplaces.length === 0 && !format.schema ? format.manifests : [],
  );
  return tree.paths
    .filter((path) => names.includes(posix.basename(path)))
    .flatMap((path) =>
      manifestsIn(tree, inFolder(path, ".."), TARGETS).filter(({ document }) => document?.file.path === path),
    );
}

/** Agent Plugins keeps one tool's parts under a name such as `com.example`: a key of `extensions`, or a folder. */
function extensionsOf(tree: Tree, { format, folder, document }: Manifest): Manifest[] {
  if (!format.schema || !document) return [];
  const [dialect] = pluginFormats(TARGETS);
  const blocks = isFields(document.data.extensions) ? Object.values(document.data.extensions).filter(isFields) : [];
  const inner = pathsUnder(tree, folder).map((path) => posix.relative(`/${folder}`, `/${path}`));
  const folders = unique(inner.flatMap((path) => /^[a-z]+(?:\.[\w-]+)+(?=\/)/.exec(path) ?? []));
  return [
    ...blocks.map((data) => ({ ...dialect, folder, document: { ...document, data } })),
    ...folders.map((name) => ({ ...dialect, folder: inFolder(folder, name) })),
  ];
}

/** The parts of a plugin, with those that its entry in a marketplace adds. */
export function listedParts(tree: Tree, { marketplace, entry, folder }: FoundPlugin["listings"][number]): PluginParts {
  const document = { ...marketplace.document, data: entry.parts, locate: () => entry.at };
  return partsOf(tree, mainManifest(tree, folder, TARGETS), document);
}

function describe(tree: Tree, name: string, listings: FoundPlugin["listings"], others: string[]): FoundPlugin {
  const folders = unique([...listings.map(({ folder }) => folder), ...others]);
  const manifests = folders.flatMap((folder) => manifestsIn(tree, folder, TARGETS));
  const listed = listings.map((listing) => listedParts(tree, listing));
  // The parts for a tool that cannot be probed would be missing in every client. They count only where a client that
  // installs from a marketplace has no other manifest to take.
  const preferred = manifests.filter(({ tool, format }) => canProbe(tool) && format.marketplaces.length > 0);
  const isUsed = ({ tool, folder }: Manifest): boolean =>
    canProbe(tool) || !preferred.some((other) => other.folder === folder);
  const used = manifests.filter(isUsed);
  const isBare = manifests.length === 0 && listings.length === 0;
  const readings = [
    ...(isBare ? [mainManifest(tree, "", TARGETS)] : used),
    ...used.flatMap((manifest) => [{ ...manifest, document: undefined }, ...extensionsOf(tree, manifest)]),
  ];
  const at = listings[0]?.entry.at ?? manifests[0]?.document?.locate(["name"]) ?? wholeFile("");
  return { name, at, listings, folders, manifests, parts: [...listed, ...readings.map((one) => partsOf(tree, one))] };
}

/** The plugins that the folder's marketplaces keep in it. Without those, the folder is itself the plugin. */
export function findPlugins(tree: Tree): FoundPlugin[] {
  const listings = marketplacesIn(tree, "", TARGETS).flatMap((marketplace) =>
    marketplace.entries.flatMap((entry) =>
      entry.folder === undefined ? [] : { marketplace, entry, folder: entry.folder },
    ),
  );
  const unlisted = unlistedManifests(tree);
  const foldersOf = (name: string): string[] =>
    unlisted.filter((manifest) => nameIn(manifest) === name).map(({ folder }) => folder);
  if (listings.length > 0)
    return [...groupBy(listings, ({ entry }) => entry.name)].map(([name, own]) =>
      describe(tree, name, own, foldersOf(name)),
    );
  const main = mainManifest(tree, "", TARGETS);
  const name = nameIn(main) ?? basename(tree.root);
  const plugin = describe(tree, name, [], ["", ...foldersOf(name)]);
  const hasParts = plugin.parts.some((parts) => Object.values(parts).some((list) => list.length > 0));
  if (main.document || hasParts) return [plugin];
  const help = "Name the folder of a plugin or marketplace. `agf plugin build` makes one from this project.";
  throw new Refusal(error("AGF601", wholeFile(""), `there is no plugin in \`${tree.root}\``, help));
}
