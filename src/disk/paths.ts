/** Converts and tests file system paths. */
import { realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";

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
    return realpathSync.native(path);
  } catch (thrown) {
    const parent = dirname(path);
    if (!isMissing(thrown) || parent === path) throw thrown;
    return join(realPathOf(parent), relative(parent, path));
  }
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
