/** Lists the paths that the emitters can write for a set of targets. */
import { posix } from "node:path";
import { takesExtraFiles } from "./config/settings.ts";
import { guardPaths } from "./guards/index.ts";
import { GUIDE_FOLDER } from "./marker.ts";
import { PLUGIN_FILES_FOLDER } from "./plugin-files.ts";
import { skillFilesFolder } from "./prompts/skills-and-commands.ts";
import type { Target } from "./target.ts";
import { SHARED_SKILLS } from "./text.ts";

/** Tests whether any source could produce a path for these targets. No other path is deleted, whatever a manifest says. */
export function producibleBy(targets: readonly Target[]): (path: string) => boolean {
  const defined = (paths: (string | undefined)[]): string[] => paths.filter((path) => path !== undefined);
  const guarded = targets.flatMap((target) => [...guardPaths(target), ...(target.environments?.files ?? [])]);
  const reviews = targets.flatMap(({ reviews }) => (reviews && "file" in reviews ? `/${reviews.file}` : []));
  const files = new Set(
    defined([
      ...guarded,
      ...targets.flatMap(({ surfaces = {} }) =>
        Object.values(surfaces).flatMap((own) => [own.settings.file, own.mcp.file]),
      ),
      ...targets.flatMap(({ instructions, mcp, settings }) => [
        instructions?.file,
        instructions?.retreat?.file,
        mcp?.file,
        settings?.file,
      ]),
    ]),
  );
  const folders = [
    PLUGIN_FILES_FOLDER,
    ...guarded.filter((path) => path.endsWith("/")),
    ...defined([
      GUIDE_FOLDER,
      ...targets.flatMap((target) => [
        target.rules?.folder,
        target.agents?.folder,
        takesExtraFiles(target) ? target.home : undefined,
      ]),
    ]).map((folder) => `${folder}/`),
  ];
  // These may also lie in a subfolder of the project.
  const anywhere = defined([
    SHARED_SKILLS,
    ...targets.flatMap((target) => [target.skills?.folder, target.commands?.folder, skillFilesFolder(target)]),
  ]).map((folder) => `/${folder}/`);
  const nested = new Set(targets.flatMap(({ capabilities }) => capabilities.kinds.instructions?.nested ?? []));
  return (path) =>
    files.has(path) ||
    reviews.some((file) => `/${path}`.endsWith(file)) ||
    nested.has(posix.basename(path)) ||
    folders.some((folder) => path.startsWith(folder)) ||
    anywhere.some((folder) => `/${path}`.includes(folder));
}
