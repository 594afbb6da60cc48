/** Copies the files that an installed plugin's specs name. All tools share the one copy, and it is committed. */
import { allSpecs, goesTo } from "../ir/source.ts";
import { unique } from "../syntax/data.ts";
import { contributor, type Emission, idsOf } from "./emission.ts";

/** No tool looks here, so a skill's file among the copies is not loaded a second time. */
export const PLUGIN_FILES_FOLDER = ".agents/agf/plugins/";

export function emitPluginFiles({ source, targets, outputs }: Emission): void {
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
