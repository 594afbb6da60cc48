/** `agf init` and `agf new`: they copy files from `templates/`, and never overwrite a file. */

import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_TARGETS } from "../../capabilities/ids.ts";
import { TARGETS } from "../../targets/index.ts";
import { packagePath } from "../disk/paths.ts";
import { statOf } from "../disk/read.ts";
import { kindFolders } from "../ir/config.ts";
import { error, Refusal } from "../ir/diagnostic.ts";
import { CONFIG_FILE, SOURCE_FOLDER, SPEC_KINDS, type SpecKind } from "../ir/kinds.ts";
import { allSpecs, type Source } from "../ir/source.ts";
import { findHome, homePlace, loadHome } from "../layers/home.ts";
import { requireRoot } from "../modes/project.ts";
import { walkFiles } from "../read/tree.ts";
import { configuredPath } from "../source/files.ts";
import { loadSource } from "../source/index.ts";
import { CONFIG_FILES } from "../source/root.ts";
import { Changeset } from "../store/changeset.ts";
import type { Destination } from "../store/destination.ts";
import { projectDestination } from "../store/destination.ts";
import { apply } from "../store/transaction.ts";
import { foldName, illegalInName } from "../syntax/file-names.ts";
import { wholeFile } from "../syntax/text.ts";

const SCHEMA = `${SOURCE_FOLDER}/schemas/config.schema.json`;

function alreadyExists(path: string, help: string): Refusal {
  return new Refusal(error("AGF204", wholeFile(path), "this file exists already, and agf will not overwrite it", help));
}

function create(place: Destination, files: ReadonlyMap<string, string>, command: string, dryRun = false): void {
  const changeset = new Changeset(place);
  for (const [path, text] of files) {
    const opened = changeset.open(path);
    if (opened.content) throw alreadyExists(path, "Move it out of the way, or run the command in another folder.");
    changeset.write(opened, text, { executable: text.startsWith("#!") });
  }
  if (!dryRun) apply(place, changeset.changes(), command);
}

/** A template's files, by their paths in a project. */
function template(name: string): [string, string][] {
  const folder = packagePath("templates", name);
  // Under Yarn's Plug'n'Play the package is a zip file, in which a recursive listing gives wrong paths.
  return walkFiles(folder, "", () => false)
    .sort()
    .map((path) => [path.replace(/^source\//, `${SOURCE_FOLDER}/`), readFileSync(join(folder, path), "utf8")]);
}

interface InitResult {
  files: string[];
  targets: string[];
  /** The native files that already exist, which `adopt` can move into the source. */
  found: string[];
}

/** Creates a source in `cwd`. The default targets are the tools whose files exist, or else the five main ones. */
export function init(
  cwd: string,
  { demo = false, dryRun, targets: named = [] }: { demo?: boolean; dryRun?: boolean; targets?: string[] },
): InitResult {
  const root = realpathSync.native(cwd);
  const config = CONFIG_FILES.find((name) => statOf(root, name));
  const help =
    "The project has a source. Add a tool to its `targets` or a spec with `agf new`, then run `agf compile`.";
  if (config) throw alreadyExists(config, help);
  const signs = TARGETS.map(({ id, signs }) => ({ id, found: signs.filter((path) => statOf(root, path)) })).filter(
    ({ found }) => found.length > 0,
  );
  // A file that several tools read selects only the first of them.
  const detected = signs.filter(({ found }, index) =>
    found.some((path) => signs.findIndex((other) => other.found.includes(path)) === index),
  );
  const targets =
    named.length > 0 ? named : demo || detected.length === 0 ? [...DEFAULT_TARGETS] : detected.map(({ id }) => id);
  const found = [...new Set(signs.flatMap((sign) => sign.found))];

  const settings = readFileSync(packagePath("templates", demo ? "demo" : "init", CONFIG_FILE), "utf8");
  // If native files exist, `adopt` will write the instructions from them.
  const specs = template(demo ? "demo" : "init").filter(
    ([path]) => demo || (found.length === 0 && !statOf(root, path)),
  );
  const files = new Map([
    ...specs,
    [
      CONFIG_FILE,
      `# yaml-language-server: $schema=${SCHEMA}\n${settings.replace(/^targets: .*$/m, `targets: [${targets.join(", ")}]`)}`,
    ],
    ...(statOf(root, SCHEMA)
      ? []
      : [[SCHEMA, readFileSync(packagePath("schemas", "config.schema.json"), "utf8")] as const]),
  ]);
  create(projectDestination(root), files, "init", dryRun);
  return { files: [...files.keys()].sort(), targets, found };
}

async function openSource(
  cwd: string,
  global = false,
): Promise<{ place: Destination; folder: string; source: Source }> {
  if (global) {
    const home = findHome();
    return { place: homePlace(home), folder: home.folder, source: (await loadHome(home)).source };
  }
  const root = requireRoot(cwd);
  return { place: projectDestination(root), folder: SOURCE_FOLDER, source: (await loadSource(root)).source };
}

/** Adds a spec from its kind's template, and returns its path. */
export async function addSpec(
  kind: SpecKind,
  name: string,
  { cwd, global, dryRun }: { cwd: string; global?: boolean; dryRun?: boolean },
): Promise<string> {
  const { place, folder: top, source } = await openSource(cwd, global);
  const parts = kind === "command" ? name.split(":") : [name];
  if (name.length > 64 || parts.some((part) => !/^[a-z0-9][a-z0-9-]*$/.test(part) || illegalInName(part))) {
    const help =
      "Use up to 64 lower-case letters, digits and hyphens, as in `api-style`: every tool takes such a name.";
    throw new Refusal(error("AGF027", wholeFile(""), `\`${name}\` cannot be a name`, help));
  }
  const sameName = allSpecs(source).find((spec) => spec.kind === kind && foldName(spec.name) === name);
  if (sameName) throw alreadyExists(sameName.origin.file.path, "Edit it, or choose another name.");
  const { folder, format } = SPEC_KINDS[kind];
  const extension = format === "yaml" ? "yaml" : "md";
  const base = configuredPath(place.root, kindFolders(source.config, folder, top)[0]);
  const path = kind === "skill" ? `${base}/${name}/SKILL.md` : `${base}/${parts.join("-")}.${extension}`;
  const text = readFileSync(packagePath("templates", "new", `${kind}.${extension}`), "utf8");
  // A file name cannot hold the colon of `group:name`, so the frontmatter states the name.
  const named = parts.length > 1 ? text.replace("---\n", '---\nname: "NAME"\n') : text;
  create(place, new Map([[path, named.replaceAll("NAME", name)]]), `new ${kind} ${name}`, dryRun);
  return path;
}
