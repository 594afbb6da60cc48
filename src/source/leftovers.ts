/** A backup file or a folder of packages is usually a leftover, but a skill or a script may need it. */
import { posix } from "node:path";
import { trackedAmong } from "../disk/git.ts";
import { statOf } from "../disk/read.ts";
import { collect, warning } from "../ir/diagnostic.ts";
import { LIMITS } from "../syntax/limits.ts";
import { wholeFile } from "../syntax/text.ts";
import type { Entry, SourceFiles } from "./files.ts";

/**
 * The possible leftovers below `folder` that one of its `entries` names. A folder must also be committed, since an
 * install makes one too. One that is committed and not named is reported.
 */
export function neededLeftovers(files: SourceFiles, folder: string, entries: Entry[], layer: string): Entry[] {
  const paths = [...files.possibleLeftovers].filter((path) => path.startsWith(`${folder}/`));
  if (paths.length === 0) return [];
  const contents = entries.flatMap(
    (entry) => collect([], () => Buffer.from(files.bytes(entry, LIMITS.assetBytes).content)) ?? [],
  );
  const inProject = layer === "project" ? paths.filter((path) => !path.startsWith("../")) : [];
  const tracked = trackedAmong(files.root, inProject);
  return paths.flatMap((path) => {
    const name = posix.basename(path);
    const isNamed = contents.some((content) => content.includes(name));
    const isTracked = tracked.has(path);
    if (isNamed && !statOf(files.root, path)?.isDirectory())
      return collect(files.diagnostics, () => files.entry(path)) ?? [];
    if (isNamed) return isTracked || layer.startsWith("pack:") ? files.list(path, { withLeftovers: true }) : [];
    if (isTracked) {
      const message = "git tracks this, but its name is that of a leftover, so it is not copied for the tools";
      const help = `If it is needed, mention \`${name}\` in a file of \`${folder}/\`. If not, remove it from git.`;
      files.diagnostics.push(warning("AGF016", wholeFile(path), message, help));
    }
    return [];
  });
}
