/** Compares texts by their lines, and ignores what a compile changes: heading levels, escapes, backticks, spaces and the folders in links. */
import { posix } from "node:path";
import { WORKSPACE_LINK } from "../../capabilities/dialect.ts";
import { atWords } from "../source/imports.ts";
import { parseLinkTarget, replaceLinkTargets } from "../syntax/link-targets.ts";

/** The parts of a line before, between and after its `@path` words. */
function aroundImports(line: string): string[] {
  const paths = atWords(line).filter(({ written }) => /[./]/.test(written));
  return [0, ...paths.map(({ end }) => end)].map((start, at) => line.slice(start, paths[at]?.start));
}

/** The part of a relative link that stays when the link is rebased. */
function lastName(written: string): string | undefined {
  const link = parseLinkTarget(written.replace(WORKSPACE_LINK.prefix, "./"));
  return link && posix.basename(link.path) + link.fragment;
}

export function gistOfLine(line: string): string {
  return replaceLinkTargets(line, lastName)
    .replace(/^\s*#+ |^\\+(?=::)|[`~]+|@(?=[\w./])/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

export class Lines {
  readonly #gists = new Set<string>();
  #exact?: Set<string>;
  readonly #texts: ReadonlySet<string>;

  constructor(texts: Iterable<string>) {
    this.#texts = new Set(Array.from(texts, (text) => text.trim()));
  }

  /** The lines of `text` that none of the texts has. */
  missing(text: string): string[] {
    if (text === "" || this.#texts.has(text.trim())) return [];
    this.#exact ??= new Set([...this.#texts].flatMap((known) => known.split("\n")));
    const exact = this.#exact;
    const others = text.split("\n").filter((line) => line !== "" && !exact.has(line));
    return others.filter((line) => {
      const gist = gistOfLine(line);
      if (gist === "" || exact.has(gist)) return false;
      if (this.#gists.size === 0) for (const known of exact) this.#gists.add(gistOfLine(known));
      if (this.#gists.has(gist)) return false;
      // An import's path is rewritten, or is replaced by the file's text, which is compared separately.
      const around = aroundImports(line).map(gistOfLine);
      return (
        around.length === 1 ||
        (around.some(Boolean) && ![...this.#gists].some((known) => around.every((part) => known.includes(part))))
      );
    });
  }
}
