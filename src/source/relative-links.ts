/** Works out what the relative links in an item's text lead to, so that a copy in another folder can lead there too. */
import { posix } from "node:path";
import { WORKSPACE_LINK } from "../../capabilities/dialect.ts";
import { statOf } from "../disk/read.ts";
import { collect } from "../ir/diagnostic.ts";
import type { Draft, Item, Segment } from "../ir/source.ts";
import { linkTargetsIn, parseLinkTarget } from "../syntax/link-targets.ts";
import type { SourceFiles } from "./files.ts";

/** The hidden folder that a file lies in, such as `web/.cursor/`, and the folder above that one. */
function hiddenFolderOf(path: string): { hidden?: string; above: string } {
  const [hidden, above = ""] = /^((?:[^.][^/]*\/)*)\.[^/.][^/]*\//.exec(path) ?? [];
  return { hidden, above };
}

/** What git ignores is not in every clone, so it must not decide what a committed file says. */
function isInEveryClone(files: SourceFiles, path: string): boolean {
  const exists = (): boolean => statOf(files.root, path) !== undefined || files.absent.kindInGit(path) !== undefined;
  return collect([], () => exists() && !files.isPersonal(path)) === true;
}

/**
 * Many links are written for the place where a tool reads the text, such as `docs/api.md` in `AGNOSTIC_AI.md`. Those
 * lead nowhere from their own file, and stay as they are.
 */
function resolve(files: SourceFiles, { kind }: Draft, file: string, written: string): string | undefined {
  const { hidden, above } = hiddenFolderOf(file);
  const isFromWorkspace = written.startsWith(WORKSPACE_LINK.prefix);
  const link = parseLinkTarget(
    isFromWorkspace ? written.slice(WORKSPACE_LINK.prefix.length).replace(/^\//, "") : written,
  );
  if (!link) return undefined;
  const folder = posix.dirname(file);
  const path = posix.join(isFromWorkspace ? above : folder, link.path);
  if (isFromWorkspace) return path;
  // A skill's files are copied with it, and the other skills beside it.
  const copied = posix.basename(file).toLowerCase() === "skill.md" ? posix.dirname(folder) : undefined;
  if (path.startsWith("../") || (copied && `${path}/`.startsWith(`${copied}/`))) return undefined;
  // The target may be a generated file, and a first compile must give the same text as a second.
  const leavesFolder = kind !== "instructions" && hidden !== undefined && !`${path}/`.startsWith(hidden);
  return leavesFolder || isInEveryClone(files, path.replace(/\/$/, "")) ? path : undefined;
}

export function linkedPathsOf(files: SourceFiles, draft: Draft, body: readonly Segment[]): Item["linkedPaths"] {
  const pairs = body.flatMap(({ text, imported = draft.document.file.path }) =>
    [...new Set(linkTargetsIn(text))].flatMap((written): [string, string][] => {
      const path = resolve(files, draft, imported, written);
      return path === undefined ? [] : [[written, path]];
    }),
  );
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}
