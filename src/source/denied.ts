/** The files that a `Read` deny rule or an ignore list keeps from agents. No output may hold their text. */
import { homedir } from "node:os";
import { posix, resolve } from "node:path";
import { projectPath } from "../disk/paths.ts";
import { realPathIn } from "../disk/read.ts";
import { collect, warning } from "../ir/diagnostic.ts";
import { type AnySpec, type Asset, bodyText, type Source } from "../ir/source.ts";
import { parseToolRule } from "../ir/tools.ts";
import { asList, type Value, valueAt } from "../syntax/data.ts";
import { type GitignoreMatcher, gitignoreMatcher } from "../syntax/globs.ts";
import { unescapePath } from "../syntax/quoting.ts";
import { wholeFile } from "../syntax/text.ts";
import type { SourceFiles } from "./files.ts";
import { atWords } from "./imports.ts";

export interface Denial {
  /** The file that has the rule. */
  by: string;
  /** The absolute folder that the patterns start at. */
  base: string;
  patterns: GitignoreMatcher;
  /** Whether it only repeats what the source said at the last compile. It is called only after a match. */
  isStale?(): boolean;
}

/** As in Claude Code: `//` starts at the top of the disk, `~/` at the home folder, and all else in the project. */
export function ruleDenials(root: string, by: string, entries: Value[]): Denial[] {
  return entries
    .flatMap((entry) => (typeof entry === "string" && parseToolRule(entry)) || [])
    .flatMap(({ tool, pattern }) => {
      if (tool !== "Read" || !pattern) return [];
      const base = pattern.startsWith("//") ? resolve("/") : pattern.startsWith("~/") ? homedir() : root;
      return { by, base, patterns: gitignoreMatcher(pattern.replace(/^[/~.]\//, "/")) };
    });
}

function settingsDenials(root: string, by: string, settings: Value | undefined): Denial[] {
  return ruleDenials(root, by, asList(valueAt(settings, ["permissions", "deny"])));
}

/** The prose around a code block of patterns matches no file, so it need not be removed. */
export function ignoreDenial(root: string, by: string, text: string): Denial {
  return { by, base: root, patterns: gitignoreMatcher(text.split("\n").map((line) => line.trimStart())) };
}

function specDenials(root: string, spec: AnySpec): Denial[] {
  const by = spec.origin.file.path;
  if (spec.fields.disabled) return [];
  if (spec.kind === "settings")
    return [spec.fields as Value, ...Object.values(spec.native)].flatMap((fields) => settingsDenials(root, by, fields));
  if (spec.kind !== "ignore") return [];
  return [ignoreDenial(root, by, bodyText(spec))];
}

/** Returns the file that denies a path, or the file that the path links to. A denial applies to every target. */
export type DeniedBy = (path: string, followLinks?: boolean) => string | undefined;

/** `specs` and `native` are called on first use, since most sources import nothing. */
export function deniedFiles(
  root: string,
  specs: () => Iterable<AnySpec>,
  { config, configOrigin, overlays }: Pick<Source, "config" | "configOrigin" | "overlays">,
  native: () => Denial[] = () => [],
): DeniedBy {
  let denials: Denial[] | undefined;
  return (path, followLinks = true) => {
    denials ??= [
      ...[...specs()].flatMap((spec) => specDenials(root, spec)),
      ...overlays.flatMap(({ source, document }) => settingsDenials(root, source, document?.data)),
      ...Object.values(config.outputs ?? {}).flatMap(({ settings }) =>
        settingsDenials(root, configOrigin.file.path, settings),
      ),
      ...native(),
    ];
    if (denials.length === 0) return undefined;
    const names = [path, (followLinks && collect([], () => realPathIn(root, path))) || path];
    const matches = ({ base, patterns }: Denial): boolean =>
      names.map((name) => posix.normalize(projectPath(base, resolve(root, name)))).some(patterns.ignores);
    return denials.find((denial) => matches(denial) && !denial.isStale?.())?.by;
  };
}

/** A link in a skill or among the scripts must not bring a denied file to a place where no rule covers it. */
export function withoutDeniedLinks(files: SourceFiles, assets: Asset[], deniedBy: DeniedBy): Asset[] {
  return assets.filter(({ source }) => {
    const by = files.seen.has(source) && !files.direct.has(source) && !deniedBy(source, false) && deniedBy(source);
    if (!by) return true;
    const message = `this links to a file that \`${by}\` hides from agents, so it is not copied`;
    files.diagnostics.push(warning("AGF202", wholeFile(source), message, "Remove the link."));
    return false;
  });
}

/** A quick test, which also finds a mention in code. */
export function mentionsDenied(body: string, deniedBy: DeniedBy): boolean {
  return atWords(body).some(({ written }) => deniedBy(unescapePath(written)));
}
