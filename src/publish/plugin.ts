/** What a build knows of one plugin, and the checks of its name and version. */
import validVersion from "semver/functions/valid.js";
import { DEFAULT_TARGETS, TARGET_IDS } from "../../capabilities/ids.ts";
import { PACKAGING } from "../../targets/packaging.generated.ts";
import type { Config } from "../ir/config.ts";
import { type Diagnostic, error } from "../ir/diagnostic.ts";
import type { Gap } from "../ir/output.ts";
import type { Asset, Source } from "../ir/source.ts";
import { type Configuration, checkTargetId } from "../source/config.ts";
import { type Fields, isFields, type KeyPath, withoutUndefined } from "../syntax/data.ts";
import type { Span } from "../syntax/text.ts";
import { listWords } from "../syntax/words.ts";

export type PluginConfig = NonNullable<Config["plugin"]>;

export interface Plugin {
  name: string;
  /** What its manifests say about it. */
  about: Fields;
  /** From the output folder. */
  folder: string;
  /** The ids of the tools that it is built for. */
  targets: string[];
  source: Source;
  /** The files that its specs name, by their paths in the plugin. */
  files: Asset[];
  /** The gaps that do not belong to a spec. */
  gaps?: Gap[];
  /** Set for a hand-written plugin: the folders in it that hold its skills, which files it has, and the tools that have their own manifest. */
  inPlace?: { skills: string[]; has(path: string): boolean; handWrittenFor: string[] };
}

export interface Marketplace {
  about: Fields;
  plugins: Plugin[];
  /** Whether it is laid out for several plugins, even if it has one now. */
  isForSeveral: boolean;
  /** The marketplace files that the author keeps by hand. */
  handWritten?: string[];
}

const ABOUT_KEYS = ["name", "version", "description", "author", "homepage", "repository", "license", "keywords"];

/** The keys that every manifest format has. */
export function aboutIn(fields: Fields): Fields {
  const about = withoutUndefined(Object.fromEntries(ABOUT_KEYS.map((key) => [key, fields[key]])));
  return typeof about.author === "string" ? { ...about, author: { name: about.author } } : about;
}

/** The strictest form among the tools. */
const NAME = /^(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*$/;

function nameProblems({ name }: Fields, at: (path: KeyPath) => Span): Diagnostic[] {
  if (typeof name === "string" && NAME.test(name)) return [];
  const fixed =
    String(name ?? "")
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-")
      .slice(0, 64) ?? "my-plugin";
  const message =
    name === undefined
      ? "this has no `name`"
      : `\`${name}\` is not 1 to 64 lower-case letters and digits joined by single hyphens, so some tools refuse it`;
  return [error("AGF096", at(["name"]), message, `Write \`name: ${fixed}\`.`)];
}

/** The errors in the keys that are there. */
export function aboutProblems(about: Fields, at: (path: KeyPath) => Span): Diagnostic[] {
  const { version, author } = about;
  const problem = (key: string, message: string, help: string): Diagnostic => error("AGF096", at([key]), message, help);
  const problems = nameProblems(about, at);
  if (version !== undefined && validVersion(String(version)) !== String(version).split("+")[0])
    problems.push(
      problem("version", `\`${version}\` is not a semantic version`, "Write three numbers, such as `1.0.0`."),
    );
  if (isFields(author) && !author.name) problems.push(problem("author", "the author has no `name`", "Add one."));
  for (const key of ["homepage", "repository"]) {
    if (about[key] !== undefined && !URL.canParse(String(about[key])))
      problems.push(problem(key, `\`${key}\` is not a URL`, "Write the whole address, with `https://`."));
  }
  return problems;
}

/** The tools that a plugin is built for, whichever ones its authors use. `at` is the place of its `targets` key. */
export function targetsOf(named: readonly string[] | undefined, at: Span, diagnostics: Diagnostic[]): string[] {
  const known = Object.keys(PACKAGING);
  const help = `Name some of ${listWords(known)}.`;
  if (named?.length === 0) diagnostics.push(error("AGF096", at, "`targets` is empty", help));
  for (const id of named ?? []) {
    if (checkTargetId(id, () => at, diagnostics) && !known.includes(id))
      diagnostics.push(error("AGF096", at, `agf builds no plugins for \`${id}\``, help));
  }
  return known.filter((id) => (named ?? DEFAULT_TARGETS).includes(id));
}

/** The source is loaded for every tool that has plugins, and for the project's own. */
export function forPlugins(configuration: Configuration): Configuration {
  const targets = TARGET_IDS.filter((id) => id in PACKAGING || configuration.targets.includes(id));
  return { ...configuration, targets };
}
