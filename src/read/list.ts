/** The names of a project's files. Nothing is opened, so a large repository costs one git query or one walk. */
import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import ignore from "ignore";
import { isIgnoredFolder, trackedOrNew } from "../disk/git.ts";
import { GitFailure, tryGit } from "../disk/git-process.ts";
import { readText, statOf } from "../disk/read.ts";
import { collect } from "../ir/diagnostic.ts";
import { isJunk } from "../syntax/junk.ts";

/** Under `src` or a dot-folder these are ordinary names: a skill may be called `build`. */
const VENDORED =
  /^(?:(?!src\/|\.)[^/]+\/)*(?:vendor|third[_-]party|Pods|venv|dist|build|target|\.next|\.turbo|\.yarn|\.cache)\//;

export function isVendored(path: string): boolean {
  return isJunk(path.slice(0, path.lastIndexOf("/") + 1)) || VENDORED.test(path);
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // A folder that cannot be opened is closed to the tools as well.
    return [];
  }
}

/** Files and links under `folder` (empty, or ending in a slash). Links and other repositories are not entered. */
export function walkFiles(root: string, folder: string, skips: (folder: string) => boolean = isVendored): string[] {
  const [files, pending]: [string[], string[]] = [[], [folder]];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const entries = entriesOf(join(root, next));
    if (next !== folder && entries.some(({ name }) => name === ".git")) continue;
    for (const entry of entries) {
      const path = next + entry.name;
      if (!entry.isDirectory()) files.push(path);
      else if (!skips(`${path}/`)) pending.push(`${path}/`);
    }
  }
  return files;
}

/** With no repository nobody knows which ignored files are tracked, so only ordinary folders are left out. */
function walkProject(root: string): string[] {
  const patterns = statOf(root, ".gitignore") && collect([], () => readText(root, ".gitignore").text);
  const ignored = ignore({ allowRelativePaths: true }).add(patterns ?? "");
  return walkFiles(root, "", (folder) => isVendored(folder) || (!/(?:^|\/)\./.test(folder) && ignored.ignores(folder)));
}

/**
 * The names in one text, each ended by a NUL, as git prints them. Searching that text for the few that matter is several
 * times faster than testing each of 100,000 names.
 */
class Listing {
  private readonly text: string;

  constructor(names: string) {
    this.text = `\0${names}`;
  }

  /** Those in which a global pattern is found. It sees a NUL before and after each name, and must not end in the latter. */
  matching(pattern: RegExp): string[] {
    const { text } = this;
    const found: string[] = [];
    for (pattern.lastIndex = 0; pattern.test(text); ) {
      const last = pattern.lastIndex - 1;
      pattern.lastIndex = text.indexOf("\0", last);
      found.push(text.slice(text.lastIndexOf("\0", last) + 1, pattern.lastIndex));
    }
    return ownFiles(found);
  }

  all(): string[] {
    return ownFiles(this.text.split("\0").slice(1, -1));
  }
}

/** Git lists a file with a merge conflict once for each side, and another repository as a folder. */
function ownFiles(listed: readonly string[]): string[] {
  let [folder, isKept] = ["", true];
  return listed.filter((path, at) => {
    const end = path.lastIndexOf("/") + 1;
    if (end !== folder.length || !path.startsWith(folder)) {
      folder = path.slice(0, end);
      isKept = !isVendored(folder);
    }
    return isKept && end < path.length && path !== listed[at - 1];
  });
}

/**
 * Every file and link that git tracks or would add, less vendored folders, in no order. Some may have been deleted.
 * If git fails, the listing is that of the disk, and may hold files that git ignores.
 */
export function listFiles(root: string): { listing: Listing; gitFailure?: GitFailure } {
  const listed = tryGit(() => {
    const names = trackedOrNew(root);
    // A project inside a folder that an outer repository ignores whole is no part of that repository.
    return names === "" && isIgnoredFolder(root) ? undefined : names;
  });
  return {
    listing: new Listing(typeof listed === "string" ? listed : [...walkProject(root), ""].join("\0")),
    gitFailure: listed instanceof GitFailure ? listed : undefined,
  };
}
