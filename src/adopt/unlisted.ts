/** What lies at the tools' places and gives no item: what git ignores, files in a folder's place, and bad entries. */
import { statOf } from "../disk/read.ts";
import { ADAPTER_FOLDER, hostOf } from "../emit/guards/adapter.ts";
import type { Target } from "../emit/target.ts";
import { unreadEvents } from "../read/guards/hooks.ts";
import { placesOf } from "../read/places.ts";
import type { NativeProject } from "../read/project.ts";
import { stepsTo } from "../read/tree.ts";
import { IGNORED, ignoredFolders } from "../read/usable.ts";
import { asList, unique } from "../syntax/data.ts";
import type { Generated } from "./existing.ts";
import type { Leaving, Left } from "./leaving.ts";
import { hasEntries } from "./leaving.ts";
import { HUSK } from "./originals.ts";
import type { Site } from "./site.ts";

/** The tools' folders that are not read because git ignores them, which their owner may not know. */
export function hiddenFolders({ tree, targets }: Site, isKnown: (folder: string) => boolean): Left[] {
  return ignoredFolders(tree, targets).flatMap((path) => (isKnown(path) ? [] : { path, reason: IGNORED }));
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
