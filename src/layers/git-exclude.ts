/** The lines in `.git/info/exclude` that keep personal files out of `git status`. */
import { posix, resolve } from "node:path";
import { gitFolders } from "../disk/git.ts";
import { projectPath, realPathOf } from "../disk/paths.ts";
import { collect } from "../ir/diagnostic.ts";
import { LOCAL_CONFIG_FILES, LOCAL_FOLDER } from "../source/root.ts";
import type { Changeset } from "../store/changeset.ts";
import { unique } from "../syntax/data.ts";
import { ignoreLiteral } from "../syntax/quoting.ts";

export interface ExcludeFile {
  /** Absolute. */
  path: string;
  /** The project's folder in its repository, with a final slash unless it is the top. */
  prefix: string;
  /** All worktrees and projects of a repository share the file, so each has a block of its own. */
  label: string;
}

export interface Excluded {
  /** Outputs, from the project's root. */
  personal: readonly string[];
  shared: readonly string[];
  /** The lines that `gitignore.path` sends here. */
  patterns: readonly string[];
}

export function findExcludeFile(root: string): ExcludeFile | undefined {
  const folders = gitFolders(root);
  if (!folders) return undefined;
  const { common, own, prefix } = folders;
  const label = posix.join("/", projectPath(common, own), prefix);
  return { path: realPathOf(resolve(common, "info/exclude")), prefix, label };
}

/** A file stays listed for as long as it exists, since the user or a tool may have put more into it. */
function blockLines(
  disk: Changeset,
  prefix: string,
  earlier: string[],
  { personal, shared, patterns }: Excluded,
): string[] {
  const top = `/${ignoreLiteral(prefix)}`;
  const listed = earlier.flatMap((line) =>
    line.startsWith(top) ? line.slice(top.length).replace(/\\(.)/g, "$1") : [],
  );
  const teams = new Set(shared);
  const stays = (path: string): boolean =>
    !teams.has(path) && collect([], () => disk.openLink(path).content) !== undefined;
  const kept = [...LOCAL_CONFIG_FILES, LOCAL_FOLDER, ...listed].filter(stays);
  const lines = [...kept, ...personal.map((path) => disk.realPath(path))].map((path) => top + ignoreLiteral(path));
  const moved = patterns.map((pattern) =>
    pattern.replace(/^(!?)(?:\/|(?=.+\/.))/, (_, negation: string) => negation + top),
  );
  // The personal lines go last, where no `!` line can undo them.
  return unique([...moved.filter((line) => !lines.includes(line)), ...lines.sort()]);
}

/** Brings this project's block up to date, after the plan has noted its changes in `disk`. */
export function noteExcluded(disk: Changeset, { path, prefix, label }: ExcludeFile, excluded: Excluded): void {
  // Admitted only now, so that no output can reach the file through a link.
  const { alsoWritable } = disk.place;
  disk.place.alsoWritable = (real) => real === path || alsoWritable?.(real) === true;
  const opened = disk.open(path);
  // The user's lines may be in any encoding, and keep their bytes.
  const lines = (opened.content?.bytes.toString("latin1") ?? "").split("\n");
  const readable = lines.map((line) => Buffer.from(line, "latin1").toString().replace(/\r$/, ""));
  const [start, end] = [`# >>> agf: personal files in ${label}`, `# <<< agf: personal files in ${label}`];
  const [first, last] = [readable.lastIndexOf(start), readable.lastIndexOf(end)];
  const isFound = first >= 0 && last > first;

  const inner = blockLines(disk, prefix, isFound ? readable.slice(first + 1, last) : [], excluded);
  const block = (inner.length > 0 ? [start, ...inner, end] : []).map((line) => Buffer.from(line).toString("latin1"));
  if (!isFound && block.length === 0) return;
  if (isFound) lines.splice(first, last - first + 1, ...block);
  else lines.splice(lines.at(-1) === "" ? -1 : lines.length, 1, ...block, "");
  disk.write(opened, Buffer.from(lines.join("\n"), "latin1"), { worth: "generated" });
}
