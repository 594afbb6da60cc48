/** Copies the files that an installed plugin's specs name. All tools share the one copy, and it is committed. */
import { allSpecs, goesTo } from "../ir/source.ts";
import { unique } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import { contributor, type Emission, idsOf } from "./emission.ts";

/** No tool looks here, so a skill's file among the copies is not loaded a second time. */
export const PLUGIN_FILES_FOLDER = ".agents/agf/plugins/";

export const LOST_PARTS = "settings.plugin-parts";

function reportLostParts({ source, targets, gaps }: Emission): void {
  for (const { pack, noun, path } of source.lostParts ?? []) {
    const item = { kind: "settings", name: pack, path } as const;
    const loss = `it does not get an installed plugin's ${noun}`;
    const help = "If you need them, install the plugin with its own tool instead.";
    for (const { id } of targets)
      gaps.push({ code: "AGF201", target: id, feature: LOST_PARTS, item, at: () => wholeFile(path), loss, help });
  }
}

export function emitPluginFiles(emission: Emission): void {
  const { source, targets, outputs } = emission;
  reportLostParts(emission);
  if (!source.pluginFiles?.length) return;
  const ids = idsOf(targets);
  const specs = allSpecs(source).filter((spec) => spec.layer.startsWith("pack:") && ids.some((id) => goesTo(spec, id)));
  for (const { path, content, executable, namedBy } of source.pluginFiles) {
    const users = specs.filter((spec) => namedBy.includes(spec.origin.file.path));
    const readers = unique(users.flatMap((spec) => ids.filter((id) => goesTo(spec, id))));
    if (users.length > 0)
      outputs.push({ type: "file", path, content, executable, targets: readers, from: users.map(contributor) });
  }
}
