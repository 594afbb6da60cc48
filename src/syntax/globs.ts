/**
 * Checks, rewrites and matches path patterns. There are three kinds, each with one matcher:
 * a rule's glob (`globMatcher`), a list of paths in the config (`pathListMatcher`), and `.gitignore` lines
 * (`gitignoreMatcher`).
 */
import { loadBraces, loadIgnore, loadPicomatch } from "./glob-libraries.cjs";
import { LIMITS } from "./limits.ts";

const MAX_LENGTH = 1000;

export function hasWildcards(pattern: string): boolean {
  return /[*?[{]/.test(pattern);
}

/** How many patterns the braces stand for, without making them; NaN if a brace or bracket is left open. */
function expansionCount(pattern: string): number {
  // For each open brace: the finished alternatives' sum, and the product so far of the current one.
  const open = [{ sum: 0, product: 1 }];
  for (const [token, from, to] of pattern.matchAll(
    /\\.|\[[^\]]*\]|\{(-?\d+|\w)\.\.(-?\d+|\w)(?:\.\.-?\d+)?\}|[[{},]/g,
  )) {
    const top = open.at(-1) ?? { sum: 0, product: 1 };
    if (token === "[") return Number.NaN;
    if (from && to) top.product *= Math.abs(Number(to) - Number(from)) + 1 || 26;
    else if (token === "{") open.push({ sum: 0, product: 1 });
    else if (token === "," && open.length > 1) [top.sum, top.product] = [top.sum + top.product, 1];
    else if (token === "}" && open.length > 1) {
      open.pop();
      (open.at(-1) ?? top).product *= top.sum + top.product;
    }
  }
  return open.length === 1 ? (open[0]?.product ?? 1) : Number.NaN;
}

/** What is wrong with a pattern, if anything. One that passes is safe to expand. */
export function globProblem(pattern: string): { code: "AGF014" | "AGF025"; message: string; help: string } | undefined {
  if (pattern.length > MAX_LENGTH) {
    return {
      code: "AGF025",
      message: `a pattern is over ${MAX_LENGTH} characters long`,
      help: "Split it into several.",
    };
  }
  if (/^[“”‘’„]|[“”‘’]$/.test(pattern)) {
    const message = `the pattern \`${pattern}\` has typographic quotes, and would match no file`;
    return { code: "AGF014", message, help: 'Write plain `"` quotes.' };
  }
  if (/\.\w+(?:;|\s)\s*\*/.test(pattern)) {
    const message = `\`${pattern}\` is read as one pattern, and would match no file`;
    return { code: "AGF014", message, help: "Put commas between patterns." };
  }
  const count = expansionCount(pattern);
  if (Number.isNaN(count)) {
    return {
      code: "AGF014",
      message: `the pattern \`${pattern}\` has an unclosed \`[\` or \`{\``,
      help: "Close it, or put `\\` before it.",
    };
  }
  if (count <= LIMITS.globPatterns) return undefined;
  return {
    code: "AGF025",
    message: `a pattern's braces expand to over ${LIMITS.globPatterns} patterns`,
    help: "Use `*` in their place.",
  };
}

export function expandBraces(pattern: string): string[] {
  if (!pattern.includes("{")) return [pattern];
  return loadBraces()(pattern, { expand: true, keepEscaping: true, nodupes: true });
}

/**
 * The spelling that all tools read alike. In the source a pattern with no slash matches at any depth; one that is
 * anchored and has no folder in it keeps a leading `./`, for which each tool has a spelling of its own.
 */
export function portableGlob(written: string): string {
  const pattern = written.replace(/\\(?=[\w.])|(?<=[\w*])\\(?=\*)/g, "/");
  const rest = pattern.replace(/^(?:\.?\/)+/, "");
  const whole = rest.replace(/(?:^|\/)\*\*\/?$|\/$/, (end) => (end.startsWith("/") ? "/**/*" : "**/*"));
  if (whole === "" || whole === ".") return "**/*";
  if (whole.includes("/")) return whole;
  return rest === pattern ? `**/${whole.replace(/^\*\*/, "*")}` : `./${whole}`;
}

/** The pattern for everything in a folder whose name is plain text. */
export function folderGlob(folder: string): string {
  return `${folder.replace(/[[\]{}]/g, "\\$&").replaceAll(",", "?")}/**/*`;
}

export type PathMatcher = (path: string) => boolean;

/** Matches a whole path against any of the globs. Wildcards match hidden files too. Compiles on the first call. */
export function globMatcher(globs: string | readonly string[]): PathMatcher {
  const patterns = [globs].flat().filter((glob) => glob !== "");
  if (patterns.length === 0) return () => false;
  let matches: PathMatcher | undefined;
  return (path) => {
    matches ??= loadPicomatch()(patterns, { dot: true });
    return matches(path);
  };
}

/**
 * Matches the entries of a config key that lists paths. An entry is a path or a glob, and `folder/` stands for
 * everything in the folder. A leading `./` or `/` is dropped. Names such as `[id]`, `(shop)` and `{{name}}` are common
 * in real paths, so each entry also matches as plain text.
 */
export function pathListMatcher(entries: readonly string[] = []): PathMatcher {
  const paths = entries.map((entry) => entry.replace(/^\.?\//, "")).filter((path) => path !== "");
  const matchesGlob = globMatcher(
    paths
      .filter((path) => /[*?[{(\\]/.test(path))
      .map((path) => path.replace(/\/$/, "/**").replace(/^!(?!\()/, "\\!"))
      .flatMap((glob) => [...(globProblem(glob) ? [] : expandBraces(glob)), glob].map(escapeBraces))
      .flatMap((glob) => [glob, glob.replace(/\\.|[()]/g, escapeCharacter)]),
  );
  const files = new Set(paths);
  const folders = paths.filter((path) => path.endsWith("/"));
  return (path) => files.has(path) || folders.some((folder) => `${path}/`.startsWith(folder)) || matchesGlob(path);
}

function escapeCharacter(text: string): string {
  return text.length === 1 ? `\\${text}` : text;
}

function escapeBraces(glob: string): string {
  return glob.replace(/\\.|[{}]/g, escapeCharacter);
}

/** For `sync.unmanaged`. The source format defines `**` in this key as `*`: it does not cross a `/`. */
export function unmanagedMatcher(entries: readonly string[] = []): PathMatcher {
  return pathListMatcher(entries.map((entry) => entry.replace(/\*+/g, "*")));
}

/** For `lint.ignore`. As in `.gitignore`, a name without a slash matches at any depth, and a folder needs no slash. */
export function lintIgnoreMatcher(entries: readonly string[] = []): PathMatcher {
  const paths = entries.map((entry) => entry.replace(/^\.?\/|\/$/g, "")).filter((path) => path !== "");
  const anywhere = paths.flatMap((path) => (path.includes("/") ? path : [path, `**/${path}`]));
  return pathListMatcher(anywhere.flatMap((path) => [path, `${path}/`]));
}

export interface GitignoreMatcher {
  ignores: PathMatcher;
  /** Whether a `!` line is the last line that matches the path. */
  unignores: PathMatcher;
}

/** Matches `.gitignore` lines. A path that is empty, absolute or outside the folder matches no line. */
export function gitignoreMatcher(lines: string | readonly string[], { caseSensitive = false } = {}): GitignoreMatcher {
  if (lines.length === 0) return { ignores: () => false, unignores: () => false };
  const ignore = loadIgnore();
  const rules = ignore({ ignorecase: !caseSensitive }).add(lines);
  return {
    ignores: (path) => ignore.isPathValid(path) && rules.ignores(path),
    unignores: (path) => ignore.isPathValid(path) && rules.test(path).unignored,
  };
}

/** Whether git can be asked about a path: it is relative, not empty, and does not start with `./` or `../`. */
export function isPlainRelativePath(path: string): boolean {
  return loadIgnore().isPathValid(path);
}
