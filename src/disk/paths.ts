/** Converts and tests file system paths. */
import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { throughStandIns } from "./stand-ins.ts";

/** `path` relative to `root`, with forward slashes. */
export function projectPath(root: string, path: string): string {
  const inside =
    path[root.length] === sep && path.startsWith(root) ? path.slice(root.length + 1) : relative(root, path);
  return sep === "/" ? inside : inside.replaceAll(sep, "/");
}

/** Whether a real path lies in `root` (itself a real path) and outside every `.git` folder. */
export function isConfined(root: string, realPath: string): boolean {
  const path = projectPath(root, realPath);
  return !/(?:^\.\.|(?:^|\/)\.git)(?:\/|$)/i.test(path) && !isAbsolute(path);
}

/** The real path of something that may not exist yet: links are resolved as far as the path exists. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(throughStandIns(path));
  } catch (thrown) {
    const parent = dirname(path);
    if (!isMissing(thrown) || parent === path) throw thrown;
    return join(realPathOf(parent), relative(parent, path));
  }
}

/**
 * A path that the user has typed, as a path from `root`. It may reach the project through a link, as a temporary folder
 * does on macOS. Links inside the project stay as they are, since a tool looks for those names.
 */
export function typedPath(root: string, cwd: string, typed: string): string {
  const intoProject = (path: string): string => {
    const above = dirname(path) === path ? path : intoProject(dirname(path));
    const own = join(above, basename(path));
    return isConfined(root, above) ? own : realPathOf(own);
  };
  return projectPath(root, intoProject(resolve(realpathSync.native(cwd), typed)));
}

/** Whether two absolute paths name one thing, as two spellings do where letter case or Unicode form does not count. */
export function isSameEntry(first: string, second: string): boolean {
  const [one, other] = [first, second].map((path) => lstatSync(path, { bigint: true, throwIfNoEntry: false })?.ino);
  return one !== undefined && one === other;
}

export function errorCode(thrown: unknown): string | undefined {
  return (thrown as NodeJS.ErrnoException | undefined)?.code;
}

export function isMissing(thrown: unknown): boolean {
  return errorCode(thrown) === "ENOENT" || errorCode(thrown) === "ENOTDIR";
}

/** A file that ships with agf. The bundles lie in `dist/`, one level below the package's root. */
export function packagePath(...parts: string[]): string {
  return join(__dirname, "..", ...parts);
}
