/** Finds new outputs that the project's own ignore patterns keep from teammates. */
import { ignoredByGit } from "../disk/git.ts";
import { type Diagnostic, warning } from "../ir/diagnostic.ts";
import { wholeFile } from "../syntax/text.ts";
import { countOf } from "../syntax/words.ts";

/** One warning for all of these paths that git ignores. */
export function ignoredOutputs(root: string, paths: string[]): Diagnostic[] {
  const [first, ...rest] = ignoredByGit(root, paths);
  const message = `git ignores this output${rest.length > 0 ? ` and ${countOf(rest.length, "other")}` : ""}, so a new clone does not have it until \`agf compile\` runs`;
  const help = "Remove the pattern from `.gitignore`, or add the files with `git add -f`.";
  return first ? [warning("AGF043", wholeFile(first), message, help)] : [];
}
