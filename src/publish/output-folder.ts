/** Finds the folder that a plugin is built into. It has its own manifest and history. */
import { join, resolve } from "node:path";
import { isConfined, projectPath, realPathOf } from "../disk/paths.ts";
import { onFile, statOf } from "../disk/read.ts";
import { collect, error, Refusal } from "../ir/diagnostic.ts";
import type { Source } from "../ir/source.ts";
import { checkConfig, readConfig } from "../source/config.ts";
import { SourceFiles } from "../source/files.ts";
import type { Destination } from "../store/destination.ts";
import { unique } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";

export const DEFAULT_OUT = "dist/plugin";
/** Not `.agnostic-ai`, which would make the output folder a project. */
export const RECORDS_FOLDER = ".agf-plugin";

/** `given` is the value of `--out`. */
export function outputFolder(
  root: string,
  given: string | undefined,
  { config, configOrigin }: Pick<Source, "config" | "configOrigin">,
): Destination {
  const { plugin } = config;
  if (!plugin) {
    const help = "Add `plugin: { name: my-plugin, version: 0.1.0, description: …, author: … }` to it.";
    throw new Refusal(error("AGF096", wholeFile(configOrigin.file.path), "the config describes no plugin", help));
  }
  if (plugin["in-place"] && given !== undefined) {
    const message = "a plugin in place is built where it is, so `--out` has no meaning";
    throw new Refusal(error("AGF096", configOrigin.locate(["plugin", "in-place"]), message, "Leave out `--out`."));
  }
  const named = plugin["in-place"] ? "." : (given ?? plugin.out ?? DEFAULT_OUT);
  const out = onFile(named, () => realPathOf(resolve(root, named)));
  // A cloned repository must not choose a folder elsewhere on the disk.
  if (given === undefined && !isConfined(root, out)) {
    const message = `\`${named}\` leads out of the project or into \`.git\``;
    throw new Refusal(
      error("AGF024", configOrigin.locate(["plugin", "out"]), message, "Name such a folder with `--out`."),
    );
  }
  if (projectPath(root, out).split("/").includes(".git") || statOf(out, ".")?.isFile()) {
    const message = "a plugin needs a folder, and this is a file or is inside `.git`";
    throw new Refusal(error("AGF024", wholeFile(projectPath(root, out)), message, "Name another folder."));
  }
  return outputAt(out);
}

function outputAt(folder: string): Destination {
  return { root: folder, records: join(folder, RECORDS_FOLDER) };
}

/** The output folders whose builds `agf undo` can reverse: the one that the config names, and the working folder. */
export function builtFolders(root: string, cwd: string): Destination[] {
  const configured = collect([], () =>
    outputFolder(root, undefined, checkConfig(readConfig(new SourceFiles(root)), [])),
  );
  return unique([configured?.root ?? [], realPathOf(cwd)].flat())
    .map(outputAt)
    .filter(
      ({ root: folder, records }) => statOf(folder, RECORDS_FOLDER)?.isDirectory() && realPathOf(records) === records,
    );
}
