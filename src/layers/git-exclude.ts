/** Keeps personal files out of git: by lines in `.git/info/exclude`, and by ignore files that move with the project. */
import { posix, resolve } from "node:path";
import { gitFolders } from "../disk/git.ts";
import { projectPath, realPathOf } from "../disk/paths.ts";
import { statOf } from "../disk/read.ts";
import { collect } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import { STATE } from "../plan/ledger.ts";
import { LOCAL_CONFIG_FILES, LOCAL_FOLDER } from "../source/root.ts";
import type { Changeset } from "../store/changeset.ts";
import { unique } from "../syntax/data.ts";
import { ignoreLiteral } from "../syntax/quoting.ts";
import { FolderIgnores } from "./folder-ignores.ts";
import { IgnoreFile, pathsAfter } from "./ignore-block.ts";

/** Starts a line that matches in every folder, and so still holds when the project moves inside the repository. */
const ANYWHERE = "**/";

/** All paths start at the project's root. */
export interface Excluded {
  /** The outputs that are personal by nature. */
  personal: readonly string[];
  /** The team's git-ignored files that hold something personal here. The team's own lines move with the project. */
  borrowed: readonly string[];
  /** What was personal at the last run. */
  former: readonly string[];
  /** The outputs that git must see. */
  shared: readonly string[];
  /** The lines that `gitignore.path` sends to the exclude file. */
  patterns: readonly string[];
}

interface ExcludeBlock {
  file: IgnoreFile;
  /** All worktrees and projects of a repository share the file, so each has a block of its own. */
  label: string;
  /** Starts a line for a path of this project. */
  anchor: string;
}

function openExcludeBlock(disk: Changeset): ExcludeBlock | undefined {
  const folders = gitFolders(disk.place.root);
  if (!folders) return undefined;
  const { top, common, own, prefix } = folders;
  const path = realPathOf(resolve(common, "info/exclude"));
  // Admitted only now, so that no output can reach the file through a link.
  const { alsoWritable } = disk.place;
  disk.place.alsoWritable = (real) => real === path || alsoWritable?.(real) === true;
  const file = new IgnoreFile(disk.open(path));
  const worktree = projectPath(common, own);
  const label = posix.join("/", worktree, prefix);
  const anchor = `/${ignoreLiteral(prefix)}`;

  // A new project may be one that has moved here. Its old block would hide files of the next project in that folder.
  const start = posix.join("/", worktree, "/");
  const hasMoved = (other: string): boolean =>
    other.startsWith(start) &&
    !other.startsWith("/worktrees/", start.length - 1) &&
    !statOf(top, other.slice(start.length));
  for (const other of file.labels.includes(label) ? [] : file.labels.filter(hasMoved)) {
    const lines = file.linesOf(other);
    // Its `**/` lines may be all that hides a moved project that has not been compiled since.
    file.set(
      other,
      lines.filter((line) => line.startsWith(ANYWHERE)),
    );
  }
  return { file, label, anchor };
}

/**
 * Brings the ignore lines up to date, after the plan has noted its changes in `disk`. Gives the personal files that
 * nothing hides, which happens only outside a repository.
 */
export function noteExcluded(disk: Changeset, { personal, borrowed, former, shared, patterns }: Excluded): string[] {
  const real = (paths: readonly string[]): string[] =>
    paths.flatMap((path) => collect([], () => disk.realPath(path)) ?? []);
  const exists = (path: string): boolean => collect([], () => disk.openLink(path).content) !== undefined;
  const teams = new Set(shared);
  // A file stays listed for as long as it exists, since the user or a tool may have put more into it.
  const stays = (path: string): boolean => !teams.has(path) && exists(path);
  const block = openExcludeBlock(disk);
  const earlier = block?.file.linesOf(block.label) ?? [];
  const listed = block ? pathsAfter(block.anchor, earlier) : [];
  const outputs = real([...personal, ...borrowed]);
  const folders = new FolderIgnores(disk, [...LOCAL_CONFIG_FILES, ...outputs, ...real(former), ...listed]);

  const isBorrowed = new Set(real(borrowed));
  const kept = [...LOCAL_CONFIG_FILES, ...folders.listed, ...pathsAfter(ANYWHERE, earlier)].filter(stays);
  const own = unique([...kept, ...real(personal).filter(exists)]).filter((path) => !isBorrowed.has(path));
  const unlisted = folders.note(own);
  if (!block) return unlisted;

  const { file, label, anchor } = block;
  // The state names personal entries, and a branch from before agf has no other line for it.
  const state = `${SOURCE_FOLDER}/${STATE}`;
  const others = [LOCAL_FOLDER, ...listed].filter((path) => path !== state && stays(path));
  const lines = [
    ...[...kept, ...others, ...outputs, ...(outputs.length > 0 ? [state] : [])].map(
      (path) => anchor + ignoreLiteral(path),
    ),
    ...unlisted.map((path) => ANYWHERE + ignoreLiteral(path)),
  ];
  const moved = patterns.map((pattern) =>
    pattern.replace(/^(!?)(?:\/|(?=.+\/.))/, (_, negation: string) => negation + anchor),
  );
  // The personal lines go last, where no `!` line can undo them.
  file.set(label, unique([...moved.filter((line) => !lines.includes(line)), ...lines.sort()]));
  file.save(disk);
  return [];
}
