/** The files and folders of a project that hold its source. */
import { kindFolders } from "../ir/config.ts";
import { SOURCE_FOLDER, SPEC_FOLDERS } from "../ir/kinds.ts";
import type { Source } from "../ir/source.ts";
import type { SourcePaths } from "../plan/request.ts";
import { HISTORY_FOLDER } from "../store/history.ts";

export function sourceFolders({ config, packages = [] }: Source): string[] {
  const kinds = SPEC_FOLDERS.flatMap((folder) => kindFolders(config, folder));
  const others = ["scripts", "overlays", "local", "packs", "patches", HISTORY_FOLDER].map(
    (folder) => `${SOURCE_FOLDER}/${folder}`,
  );
  return [...kinds, ...packages.map((folder) => `${folder}/${SOURCE_FOLDER}`), ...others];
}

export function sourcePaths(source: Source): SourcePaths {
  return {
    files: source.files,
    direct: source.direct,
    shared: source.existing?.shared,
    folders: sourceFolders(source),
  };
}
