/** Decides which files of the source stay out of the outputs: those that git ignores, and leftovers such as backups. */

import { posix } from "node:path";
import { trackedAmong } from "../disk/git.ts";
import { statOf } from "../disk/read.ts";
import { collect, type Diagnostic, warning } from "../ir/diagnostic.ts";
import { LIMITS } from "../syntax/limits.ts";
import { wholeFile } from "../syntax/text.ts";
import { countOf } from "../syntax/words.ts";
import type { Entry, SourceFiles } from "./files.ts";
import { LOCAL_FOLDER } from "./root.ts";

/** A file that git ignores is personal, and may hold a secret. It stays out of the outputs, which get committed. */
export class IgnoredFiles {
  /** If git ignores every spec, the whole source is personal, and nothing is left out. */
  readonly #isPrivate: boolean;

  constructor(
    private readonly diagnostics: Diagnostic[],
    private readonly folder: string,
    specs: readonly Entry[],
    private readonly isIgnored: (entry: Entry) => boolean,
  ) {
    this.#isPrivate = specs.length > 0 && specs.every(isIgnored);
  }

  /** Whether a spec is left out, which is then reported. A folder under `sources` was named on purpose. */
  leavesOut(spec: Entry): boolean {
    if (this.#isPrivate || !this.isIgnored(spec) || !spec.path.startsWith(`${this.folder}/`)) return false;
    const message =
      "git ignores this spec, or the file that it links to, so it is left out of files that get committed";
    const help = `Move it to \`${LOCAL_FOLDER}/\`, or add it with \`git add -f\`.`;
    this.diagnostics.push(warning("AGF202", wholeFile(spec.path), message, help));
    return true;
  }

  /** A spec in `rules/build/` is for that folder only while it exists, and a fresh clone lacks an ignored one. */
  warnOfScope(spec: Entry, folder: Entry | undefined): void {
    if (!folder || !this.isIgnored(folder) || this.isIgnored(spec)) return;
    const message = `git ignores \`${folder.path}/\`, so this spec is limited to that folder only in a checkout that has it`;
    const help = `If it is for that folder, add \`scope: ${folder.path}\`. If not, rename the spec's subfolder.`;
    this.diagnostics.push(warning("AGF062", wholeFile(spec.path), message, help));
  }

  /** The `entries` that git does not ignore. All are kept if git ignores their spec too or, with no spec, the whole source. */
  copiesOf(entries: Entry[], spec?: Entry): Entry[] {
    const [first, ...rest] = entries.filter(this.isIgnored);
    if (!first || (spec ? this.isIgnored(spec) : this.#isPrivate)) return entries;
    const others = rest.length > 0 ? ` (and ${countOf(rest.length, "other")})` : "";
    const message = `git ignores this file${others}, so it is not copied into files that get committed`;
    const help = "If the team needs it, add it with `git add -f`.";
    this.diagnostics.push(warning("AGF202", wholeFile(first.path), message, help));
    return entries.filter((entry) => !this.isIgnored(entry));
  }
}

/**
 * A backup file or a folder of packages is usually a leftover, but a skill or a script may need it. This returns the
 * ones below `folder` that one of the `entries` mentions. A folder must also be committed, since an install creates
 * such folders too. A leftover that is committed but not mentioned is reported.
 */
export function neededLeftovers(files: SourceFiles, folder: string, entries: Entry[], layer: string): Entry[] {
  const paths = [...files.possibleLeftovers].filter((path) => path.startsWith(`${folder}/`));
  if (paths.length === 0) return [];
  const contents = entries.flatMap(
    (entry) => collect([], () => Buffer.from(files.bytes(entry, LIMITS.assetBytes).content)) ?? [],
  );
  const inProject = layer === "project" ? paths.filter((path) => !path.startsWith("../")) : [];
  const tracked = trackedAmong(files.root, inProject);
  return paths.flatMap((path) => {
    const name = posix.basename(path);
    const isNamed = contents.some((content) => content.includes(name));
    const isTracked = tracked.has(path);
    if (isNamed && !statOf(files.root, path)?.isDirectory())
      return collect(files.diagnostics, () => files.entry(path)) ?? [];
    if (isNamed) return isTracked || layer.startsWith("pack:") ? files.list(path, { withLeftovers: true }) : [];
    if (isTracked) {
      const message = "git tracks this, but its name looks like a temporary file, so agf does not copy it";
      const help = `If it is needed, mention \`${name}\` in a file of \`${folder}/\`. If not, remove it from git.`;
      files.diagnostics.push(warning("AGF016", wholeFile(path), message, help));
    }
    return [];
  });
}
