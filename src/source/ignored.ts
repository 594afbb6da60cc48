/** A file that git ignores is one person's, and may hold a secret. It stays out of the outputs, which get committed. */
import { type Diagnostic, warning } from "../ir/diagnostic.ts";
import { wholeFile } from "../syntax/text.ts";
import { countOf } from "../syntax/words.ts";
import type { Entry } from "./files.ts";
import { LOCAL_FOLDER } from "./root.ts";

export class IgnoredFiles {
  /** A source whose every spec git ignores is one person's as a whole, and is compiled as it is. */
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

  /** Those of a spec's files, or with no spec of the source's, that may be copied. All may if their owner is ignored too. */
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
