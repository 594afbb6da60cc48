/** The project's files as git has them, in its index or in a tree. */
import {
  blobsOf,
  changedSinceIndex,
  changedSinceTree,
  type GitEntry,
  repositoryOf,
  untrackedFiles,
} from "../disk/git.ts";
import type { FileBytes } from "../disk/read.ts";
import { diagnosticOf, error, hasErrors, Refusal } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Output } from "../ir/output.ts";
import { INDEX } from "../plan/in-git.ts";
import type { SourcePaths } from "../plan/request.ts";
import { CONFIG_FILES } from "../source/root.ts";
import { wholeFile } from "../syntax/text.ts";
import { buildAt } from "./build.ts";

/** Git's content of each file that differs on the disk; null for one that it lacks. */
type Differing = Map<string, FileBytes | null>;

function differing(root: string, untracked: readonly string[], entries: readonly GitEntry[]): Differing {
  const files: Differing = new Map(untracked.map((path) => [path, null]));
  const blobs = blobsOf(
    root,
    entries.map(({ id }) => id),
  );
  for (const [index, { mode, path }] of entries.entries()) {
    const content = blobs[index];
    if (!content && mode !== "000000")
      throw new Refusal(error("AGF026", wholeFile(path), "git cannot read its copy of this file", "Run `git status`."));
    files.set(path, content ? { content, executable: mode === "100755" } : null);
  }
  return files;
}

/** Nothing outside a repository. */
export function unstagedFiles(root: string): Differing | undefined {
  return repositoryOf(root) ? differing(root, untrackedFiles(root), changedSinceIndex(root)) : undefined;
}

/**
 * What the source in a tree compiles to; nothing if it has an error. `sources` are today's, and say where to look.
 * That compile may also have read specs that git does not track, so if there are any, both results are given.
 */
export async function outputsAt(root: string, { files, folders }: SourcePaths, tree: string): Promise<Output[]> {
  const others = [...folders, ...files].filter(
    (path) => !path.startsWith("../") && !path.startsWith(`${SOURCE_FOLDER}/`),
  );
  const paths = [SOURCE_FOLDER, ...CONFIG_FILES, ...others].map((path) => `:(literal)${path}`);
  // The tree's source may import a text that today's does not.
  const changed = tree === INDEX ? changedSinceIndex(root) : changedSinceTree(root, tree, [...paths, "*.md"]);
  const compileWithout = async (hidden: string[]): Promise<Output[]> => {
    try {
      const pending = differing(root, hidden, changed);
      const { outputs, diagnostics } = await buildAt(root, { pending, personal: false });
      return hasErrors(diagnostics) ? [] : outputs;
    } catch (thrown) {
      if (diagnosticOf(thrown)) return [];
      throw thrown;
    }
  };
  const untracked = untrackedFiles(root, paths);
  return [...(await compileWithout(untracked)), ...(untracked.length > 0 ? await compileWithout([]) : [])];
}
