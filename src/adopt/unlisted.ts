/** What lies at the tools' places and gives no item: what git ignores, files in a folder's place, and bad entries. */

import { statOf } from "../disk/read.ts";
import { ADAPTER_FOLDER, hostOf } from "../emit/guards/adapter.ts";
import type { Target } from "../emit/target.ts";
import { unreadEvents } from "../read/guards/hooks.ts";
import { Lines } from "../read/lines.ts";
import { keyOf } from "../read/merge/group.ts";
import { placesOf } from "../read/places.ts";
import { NativeProject } from "../read/project.ts";
import { openTree, stepsTo } from "../read/tree.ts";
import { IGNORED, ignoredFolders } from "../read/usable.ts";
import { asList, unique } from "../syntax/data.ts";
import type { Generated } from "./existing.ts";
import { hasEntries, type Leaving, type Left } from "./leaving.ts";
import { filesOf, HUSK } from "./originals.ts";
import type { PeerSource } from "./peers/peer.ts";
import type { Site } from "./site.ts";

/** The tools' folders that are not read because git ignores them, which their owner may not know. */
export function hiddenFolders({ tree, targets }: Site, isKnown: (folder: string) => boolean): Left[] {
  return ignoredFolders(tree, targets).flatMap((path) => (isKnown(path) ? [] : { path, reason: IGNORED }));
}

/** An output of another compiler that git ignores. */
export interface Disposable {
  path: string;
  /** It has lines that its source lacks: it is out of date, or was edited by hand. */
  differs: boolean;
}

/** Projects that use another compiler mostly have git ignore its outputs. A file that a user put among them is none. */
export function ignoredOutputs(site: Site, peers: readonly PeerSource[]): Disposable[] {
  const tools = site.targets.filter(({ id }) => peers.some(({ targets }) => targets.includes(id)));
  const places = tools.flatMap(placesOf).filter(({ personal }) => !personal);
  const tree = openTree(site.tree.root, unique(places.map(({ at }) => at)));
  const listed = new Set(site.tree.paths);
  const specs = new Map(peers.flatMap((peer) => peer.specs.map((spec) => [keyOf(spec), spec])));
  const text = new Lines(peers.flatMap((peer) => peer.specs.map(({ body }) => body)));
  const project = new NativeProject(tree, tools, ({ path }) => !listed.has(path));
  const items = project.files.flatMap((file) => project.items(file));
  return items.flatMap((item) => {
    const { file, assets, target, document } = item;
    const spec = specs.get(keyOf(item));
    if (!spec || tree.real(file.path) !== file.path) return [];
    const known = new Set([target.skills?.sidecar?.path, ...spec.assets.map(({ path }) => path)]);
    const added = new Set(assets.flatMap(({ path, source }) => (known.has(path) ? [] : source)));
    return filesOf(tree, item)
      .filter((path) => !added.has(path))
      .map((path) => ({ path, differs: path === file.path && text.missing(document.body).length > 0 }));
  });
}

/** Files that stand where a tool looks for a folder, such as a `.cursor/rules` with the rules in it. */
export function filesForFolders({ tree, targets }: Site, { files }: NativeProject): Left[] {
  const read = new Set(files.map(({ path }) => path));
  const folders = targets
    .flatMap(placesOf)
    .flatMap(({ at, layout }) => stepsTo(at).slice(layout && "folder" in layout ? 0 : 1));
  return unique(folders)
    .filter((path) => !read.has(path) && tree.has(path) && statOf(tree.root, path)?.size)
    .map((path) => ({ path, reason: "a tool looks for a folder here, so it does not load this file" }));
}

/** The hooks that give no item, and the files of hooks, servers or rules that give none at all. */
export function unreadEntries(
  project: NativeProject,
  reading: readonly Target[],
  leaving: Leaving,
  generated: Generated,
): Left[] {
  const files = project.files.filter(
    (file) => hasEntries(file) && !leaving.hasFile(file.path) && !generated.hasFile(file),
  );
  return files.flatMap((file): Left[] => {
    const { path, kind, targets } = file;
    const tool = targets.find((owner) => reading.includes(owner));
    const document = tool && !file.ignored && !path.startsWith(ADAPTER_FOLDER) && project.document(file);
    if (!document) return [];
    const unread = `${tool.capabilities.name} ignores it (\`agf lint\` then says why), or no spec can hold it`;
    const places = [...asList(tool.hooks?.file), ...asList(tool.hooks?.otherFiles)];
    const host = kind === "hook" && places.some((place) => path.startsWith(place)) && hostOf(tool);
    const events = host ? unique(unreadEvents(host, document)) : [];
    if (events.length > 0) return events.map((event) => ({ path, entry: `a hook on ${event}`, reason: unread }));
    // A settings file has other uses.
    const isSettings = targets.some(({ settings }) => settings?.file === path);
    // The hook that enforces permission rules is no item, since it comes back from those.
    const isGuard = document.file.text.includes(ADAPTER_FOLDER);
    const isUsed = isSettings || isGuard || project.at(path).some((role) => project.items(role).length > 0);
    return isUsed || HUSK.test(JSON.stringify(document.data)) ? [] : [{ path, reason: unread }];
  });
}
