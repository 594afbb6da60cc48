/** `doctor --check-references`: finds the links in generated skills that lead to no file. */
import { posix, resolve } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { isConfined } from "../disk/paths.ts";
import { statOf } from "../disk/read.ts";
import type { Build } from "../driver/mode.ts";
import { type Diagnostic, error } from "../ir/diagnostic.ts";
import type { FileOutput, Output } from "../ir/output.ts";
import { asBuffer } from "../store/content.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { pathListMatcher } from "../syntax/globs.ts";
import { linksIn } from "../syntax/markdown.ts";
import { wholeFile } from "../syntax/text.ts";
import { listWords } from "../syntax/words.ts";

export interface BrokenReference {
  target: string;
  /** The source file that the link comes from. */
  source?: string;
  path: string;
  line: number;
  destination: string;
}

/** A URL, an absolute path, a fragment, or something that a variable completes. */
const NOT_RELATIVE = /^(?:[a-z][a-z\d+.-]*:|[/\\#~]|$)|\$[{A-Z]|\{\{/i;

function isMarkdown({ path }: { path: string }): boolean {
  return /\.(?:md|markdown)$/i.test(path);
}

function linksOf(text: string): { destination: string; line: number }[] {
  return linksIn(text).filter(({ destination }) => !NOT_RELATIVE.test(destination));
}

/** Relative links in the generated skills' Markdown that lead to nothing, once the outputs are in place. */
export function brokenReferences({ root, source, outputs }: Build, targets: readonly string[]): BrokenReference[] {
  const isIgnored = pathListMatcher(source.config.doctor?.["check-references"]?.ignore);
  const planned = new Set<string>();
  for (const { path } of outputs) for (let at = path; at !== "."; at = posix.dirname(at)) planned.add(at);
  const exists = (path: string): boolean =>
    planned.has(path.replace(/\/$/, "")) || (isConfined(root, resolve(root, path)) && statOf(root, path) !== undefined);
  const assets = new Map(
    source.specs.skill.flatMap((skill) =>
      skill.assets.filter(isMarkdown).map((asset) => [asset.content, asset.source]),
    ),
  );
  const parsed = new Map<FileOutput["content"], ReturnType<typeof linksOf>>();

  // A linked skill has no outputs for its other files.
  const skills = new Map(source.specs.skill.map((skill) => [skill.origin.file.path, skill]));
  const behindLink = (output: Output): Output[] => {
    if (output.type !== "file" || !output.link) return [];
    const own = skills.get(output.from[0]?.path ?? "")?.assets.filter(isMarkdown) ?? [];
    return own.map(({ path, content }) => ({ ...output, path: `${output.link?.path}/${path}`, content }));
  };

  return [...outputs, ...outputs.flatMap(behindLink)].flatMap((output) => {
    const skill = output.from.find(({ kind }) => kind === "skill");
    if (output.type !== "file" || !skill || !isMarkdown(output)) return [];
    const { path, content } = output;
    const links = parsed.get(content) ?? linksOf(asBuffer(content).toString());
    parsed.set(content, links);
    const broken = links.filter(({ destination }) => {
      const written = destination.replace(/[#?].*/, "");
      if ([destination, written].some((text) => isIgnored(text.replace(/^\.?\//, "")))) return false;
      const files = [written, unescapeUrl(written)];
      return !files.some((file) => exists(posix.join(posix.dirname(path), file)) || exists(posix.normalize(file)));
    });
    const from = (typeof content !== "string" && assets.get(content)) || skill.path;
    return output.targets
      .filter((target) => targets.includes(target))
      .flatMap((target) => broken.map(({ line, destination }) => ({ target, source: from, path, line, destination })));
  });
}

/** AGF004, once for each source file and link. */
export function referenceDiagnostics({ source }: Build, references: BrokenReference[]): Diagnostic[] {
  const files = new Map(source.specs.skill.map(({ origin }) => [origin.file.path, origin.file]));
  for (const { source: path, content } of source.specs.skill.flatMap(({ assets }) => assets.filter(isMarkdown)))
    if (references.some((reference) => reference.source === path))
      files.set(path, { path, text: asBuffer(content).toString() });
  return [...groupBy(references, ({ source, destination }) => `${source}\n${destination}`).values()].map((group) => {
    const { source: from, path, destination } = group[0] as BrokenReference;
    const file = files.get(from ?? "");
    const start = file?.text.indexOf(destination) ?? -1;
    const at = file && start >= 0 ? { file, start, end: start + destination.length } : wholeFile(from ?? path);
    const message = `the link \`${destination}\` leads to no file for ${listWords(unique(group.map(({ target }) => target)))}`;
    return error(
      "AGF004",
      at,
      message,
      "Add the file to the skill, correct the link, or list it under `doctor.check-references.ignore`.",
    );
  });
}
