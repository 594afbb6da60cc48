/** The project's files as git has them, in its index or in a tree. */
import { blobsOf, gitPaths, queryGit } from "../disk/git.ts";
import type { FileBytes } from "../disk/read.ts";
import { diagnosticOf, error, hasErrors, Refusal } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Output } from "../ir/output.ts";
import type { Sources } from "../plan/refusals.ts";
import { CONFIG_FILES } from "../source/root.ts";
import { wholeFile } from "../syntax/text.ts";
import { buildAt } from "./build.ts";

/** Git's content of each file that differs on the disk; null for one that it lacks. */
type Differing = Map<string, FileBytes | null>;

/** `listing` is git's, and `entry` finds the mode, the id and the path of each file in it. */
function differing(root: string, untracked: string[], listing: Buffer | undefined, entry: RegExp): Differing {
  const files: Differing = new Map(untracked.map((path) => [path, null]));
  const entries = [...(listing?.toString() ?? "").matchAll(entry)];
  const blobs = blobsOf(
    root,
    entries.map(([, , id = ""]) => id),
  );
  for (const [index, [, mode, , path = ""]] of entries.entries()) {
    const content = blobs[index];
    if (!content && mode !== "000000")
      throw new Refusal(error("AGF026", wholeFile(path), "git cannot read its copy of this file", "Run `git status`."));
    files.set(path, content ? { content, executable: mode === "100755" } : null);
  }
  return files;
}

const UNTRACKED = ["ls-files", "-z", "--others", "--exclude-standard"];

/** Nothing outside a repository. */
export function unstagedFiles(root: string): Differing | undefined {
  const untracked = gitPaths(root, UNTRACKED);
  const listing = untracked && queryGit(root, ["ls-files", "-z", "--modified", "--stage"]);
  return untracked && differing(root, untracked, listing, /(?<=^|\0)(100\d+) (\w+) 0\t([^\0]+)/g);
}

/** What the source in a tree compiles to; nothing if it has an error. `sources` are today's, and say where to look. */
export async function outputsAt(
  root: string,
  { files, folders }: Sources,
  tree: string,
): Promise<Output[] | undefined> {
  const others = [...folders, ...files].filter(
    (path) => !path.startsWith("../") && !path.startsWith(`${SOURCE_FOLDER}/`),
  );
  const paths = [SOURCE_FOLDER, ...CONFIG_FILES, ...others].map((path) => `:(literal)${path}`);
  // The tree's source may import a text that today's does not.
  const listing = queryGit(root, ["diff-index", "-z", "--relative", tree, "--", ...paths, "*.md"]);
  const untracked = gitPaths(root, [...UNTRACKED, "--", ...paths]) ?? [];
  try {
    const pending = differing(root, untracked, listing, /(?<=^|\0):(100\d+|0+) \d+ (\w+) \w+ [ADMT]\0([^\0]+)/g);
    const { outputs, diagnostics } = await buildAt(root, { pending, personal: false });
    return listing && !hasErrors(diagnostics) ? outputs : undefined;
  } catch (thrown) {
    if (diagnosticOf(thrown)) return undefined;
    throw thrown;
  }
}
