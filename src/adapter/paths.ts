/** Path patterns of rules, and the files that a shell's word stands for. */
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

/** A variable, or a command's output, in the place of a path's first folder. */
const COMPUTED = /^(?:\$(?:env:)?\w+|\$\{[^}]*\}|\$\(.*\)|`.*`)(?=\/)/s;

const WILDCARDS: Record<string, string> = { "**/": "(?:.*/)?", "/**": "/.+", "?": "[^/]" };

export function isFolder(path: string): boolean {
  // Windows also finds a file by its path with a slash at the end.
  return existsSync(path) && statSync(path).isDirectory();
}

function globExpression(start: string, glob: string, flags?: string): RegExp {
  const source = glob.replace(/\*\*\/|\/\*\*$|\*+|\[[!^]?(?:\w-\w|[^\]\\/-])+\]|\\?./gs, (part) => {
    const wildcard = WILDCARDS[part] ?? (part.startsWith("*") ? "[^/]*" : undefined);
    if (wildcard) return wildcard;
    // A range that runs backwards matches nothing in a glob, but is an error here.
    if (part.length > 2) return part.replace("[!", "[^").replace(/(\w)-(\w)/g, (all, a, b) => (a <= b ? all : ""));
    return part.slice(-1).replace(/[$()*+.?[\\\]^{|}]/, "\\$&");
  });
  return new RegExp(`^${start}${source}$`, flags);
}

/** As in `.gitignore`; `//` starts at the top of the disk, and `~/` in the home folder. */
function fileTest(pattern: string, root: string): (file: string, isParent: boolean) => boolean {
  const [, start = "", glob = ""] = /^!?(\/\/|~\/|\.?\/)?(.*?)\/?$/s.exec(pattern) ?? [];
  const base = start === "//" ? resolve("/") : start === "~/" ? homedir() : root;
  const isAnchored = (start !== "" && start !== "./") || glob.replace(/\/\*\*$/, "").includes("/");
  const expression = globExpression(isAnchored ? "" : "(?:.*/)?", glob, "is");
  return (file, isParent) => {
    const path = relative(base, file).replaceAll(sep, "/");
    const isInside = !/^(?:$|\.\.(?:\/|$))/.test(path) && !isAbsolute(path);
    return isInside && (isParent || !pattern.endsWith("/")) && expression.test(path);
  };
}

/**
 * The first pattern that covers one of the files, or a folder above it.
 * On each level the last matching pattern counts, and one that starts with `!` exempts the file.
 */
export function findCovered(
  patterns: string[],
  files: string[],
  root: string,
): { file: string; pattern: string } | undefined {
  if (patterns.length === 0 || files.length === 0) return undefined;
  const tests = patterns.map((pattern) => ({ pattern, test: fileTest(pattern, root) }));
  for (const file of new Set(files)) {
    // A call on a folder is a call on what is in it.
    const start = isFolder(file) ? join(file, "\u0001") : file;
    for (let level = start; level !== dirname(level); level = dirname(level)) {
      const pattern = tests.findLast(({ test }) => test(level, level !== start))?.pattern;
      if (pattern && !pattern.startsWith("!")) return { file, pattern };
    }
  }
  return undefined;
}

/** The path with its links resolved. The file need not exist. */
export function realPath(file: string): string {
  if (existsSync(file)) return realpathSync(file);
  return dirname(file) === file ? file : join(realPath(dirname(file)), basename(file));
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    // The shell, too, skips what it cannot list.
    return [];
  }
}

function filesLike(path: string): string[] {
  if (!/[*?[]/.test(path)) return [path];
  const glob = basename(path);
  const expression = globExpression(glob.startsWith(".") ? "" : "(?!\\.)", glob);
  return filesLike(dirname(path)).flatMap((folder) =>
    namesIn(folder).flatMap((name) => (name === glob || expression.test(name) ? join(folder, name) : [])),
  );
}

/** A walk of the disk ends after this many folders, so that a check stays quick. */
const MAX_FOLDERS = 2000;

/** The files and folders below `starts` whose name fits one of the globs, as `find -name` lists them. */
export function filesNamed(starts: string[], globs: string[]): string[] {
  const expressions = globs.map((glob) => globExpression("", glob, "i"));
  const folders = [...starts];
  const found: string[] = [];
  for (const folder of folders) {
    for (const name of namesIn(folder)) {
      const path = join(folder, name);
      if (expressions.some((expression) => expression.test(name))) found.push(path);
      if (folders.length < MAX_FOLDERS && !/^(?:\.git|node_modules)$/.test(name) && isFolder(path)) folders.push(path);
    }
  }
  return found;
}

export function gitRoot(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : gitRoot(dirname(folder));
}

/** The folder that a variable or a substitution stands for, if that can be worked out. */
function computedFolder(text: string, folder: string, root: string): string | undefined {
  if (/^\$\{?HOME\}?$/.test(text)) return homedir();
  if (/^\W+pwd\W*$/i.test(text)) return folder;
  if (/\bmktemp\b/.test(text)) return join(tmpdir(), "a new folder");
  if (/\bte?mp(?:_?dir)?\b/i.test(text)) return tmpdir();
  if (text.includes("--show-toplevel")) return gitRoot(folder);
  return /project|root/i.test(text) ? root : undefined;
}

/** The files that a shell's word stands for, when the shell is in `folder`. */
export function expand(word: string, folder: string, root: string): string[] {
  // Git Bash writes `C:/a` as `/c/a`.
  const native = process.platform === "win32" ? word.replace(/^\/([a-z])(?=\/)/i, "$1:") : word;
  const written = native.replace(/^~(?=\/)/, "$HOME");
  const [computed = ""] = COMPUTED.exec(written) ?? [];
  const rest = written.slice(computed.length);
  // An unknown folder is taken for the root, where rules hold, if a plain name follows it.
  const assumed = /^\/[^/*?[]+(?:\/|$)/.test(rest) ? root : undefined;
  const start = computed && (computedFolder(computed, folder, root) ?? assumed);
  if (start === undefined) return [];
  const file = resolve(folder, start + rest);
  const found = /[*?[]/.test(word) ? filesLike(file) : [];
  // Brackets may be part of a name.
  return found.length > 0 && /[*?]/.test(word) ? found : [file, ...found];
}
