/** Reads and checks `agnostic-ai.yaml`. */
import { DEFAULT_TARGETS, KNOWN_IDS, TARGET_IDS } from "../../capabilities/ids.ts";
import { CONFIG_FIELDS, type Config, notImplemented, PLACES_VERSION } from "../ir/config.ts";
import { collect, type Diagnostic, error, warning } from "../ir/diagnostic.ts";
import { CONFIG_FILE } from "../ir/kinds.ts";
import { isFields, type KeyPath, valueAt } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { plainDocument } from "../syntax/frontmatter.ts";
import type { Span } from "../syntax/text.ts";
import { type Advice, didYouMean, nearest } from "../syntax/words.ts";
import { parseYaml } from "../syntax/yaml.ts";
import type { SourceFiles } from "./files.ts";
import { CONFIG_FILES } from "./root.ts";
import { checkTable, dotted } from "./values.ts";

export interface Configuration {
  config: Config;
  configOrigin: Document;
  targets: string[];
}

/** The help text for an unknown target id. */
export function targetHelp(id: string): Advice {
  const bare = id.toLowerCase().replace(/^github-?/, "");
  const others = [...KNOWN_IDS].filter((known) => known !== id);
  const match = TARGET_IDS.find((known) => bare.startsWith(known)) ?? nearest(id, others);
  return didYouMean(id, match, `The targets are ${TARGET_IDS.join(", ")}.`);
}

/** Records an error if `id` is not a known target. */
export function checkTargetId(id: string, at: () => Span, diagnostics: Diagnostic[]): boolean {
  if (KNOWN_IDS.has(id)) return true;
  diagnostics.push(error("AGF001", at(), `there is no target \`${id}\``, targetHelp(id)));
  return false;
}

function enabledTargets(config: Config, document: Document, diagnostics: Diagnostic[]): string[] {
  const named = config.targets?.map((id) => id.toLowerCase()) ?? DEFAULT_TARGETS;
  for (const [index, id] of named.entries()) {
    const at = () => document.locate(["targets", index]);
    if (TARGET_IDS.includes(id) || !checkTargetId(id, at, diagnostics)) continue;
    const help = "Remove it from `targets`. If the tool reads AGENTS.md, add `agents-md`.";
    diagnostics.push(warning("AGF203", at(), `agf has no target \`${id}\`, so nothing is written for it`, help));
  }
  if (named.length === 0) {
    const help = "List the tools to compile for, or remove the key to get the five main ones.";
    diagnostics.push(error("AGF001", document.locate(["targets"]), "`targets` is empty", help));
  }
  return TARGET_IDS.filter((id) => named.includes(id));
}

function checkTiers({ models = {} }: Config, document: Document, diagnostics: Diagnostic[]): void {
  for (const [name, tier] of Object.entries(models)) {
    if (!isFields(tier)) {
      const help = `Write \`${name}: { claude: sonnet, codex: gpt-5.5 }\`.`;
      diagnostics.push(error("AGF001", document.locate(["models", name]), "a tier must map targets to models", help));
      continue;
    }
    const ids = Object.keys(tier).filter((key) => !["default", "effort", "description"].includes(key));
    for (const id of ids) checkTargetId(id, () => document.locate(["models", name, id], "key"), diagnostics);
  }
}

function checkPlaces({ places, version }: Config, document: Document, diagnostics: Diagnostic[]): void {
  if (!places?.length) return;
  if (version !== PLACES_VERSION) {
    const message = `\`places\` needs format ${PLACES_VERSION}, so that an older agf does not delete the generated files`;
    const help = `Write \`version: ${PLACES_VERSION}\`.`;
    diagnostics.push(error("AGF001", document.locate(["places"], "key"), message, help));
  }
  for (const [index, { path, targets = [] }] of places.entries()) {
    const at = () => document.locate(["places", index]);
    if (!path) diagnostics.push(error("AGF001", at(), "this place has no `path`", "Name a tool's file or folder."));
    for (const id of targets) checkTargetId(id, at, diagnostics);
  }
}

/** The error for a source or a pack lock that needs a newer agf. Report it alone: any other error would mislead. */
export function newerVersion(document: Document, what: string, known = PLACES_VERSION): Diagnostic | undefined {
  const { version } = document.data;
  if (!(Number(version) > known)) return undefined;
  const message = `this ${what} has format ${version}, and this agf reads format ${known}`;
  return error("AGF030", document.locate(["version"]), message, "Upgrade agf.");
}

export function checkConfig(document: Document, diagnostics: Diagnostic[]): Configuration {
  const newer = newerVersion(document, "source");
  if (newer) {
    diagnostics.push(newer);
    return { config: {}, configOrigin: document, targets: [] };
  }
  const unimplemented = (path: KeyPath, what = `\`${dotted(path)}\``): void => {
    const message = `agf does not implement ${what}, so it has no effect`;
    diagnostics.push(warning("AGF203", document.locate(path, "key"), message, "Remove it to silence this warning."));
  };
  const visit = (type: unknown, path: KeyPath): void => {
    const value = valueAt(document.data, path);
    // `false` and `[]` switch a feature off, which is just what agf does.
    const isOff = (value === false && path[0] !== "outputs") || (Array.isArray(value) && value.length === 0);
    if (type !== notImplemented || isOff) return;
    unimplemented(path, path[0] === "builtins" ? `\`builtins\` (${[value].flat().join(", ")})` : undefined);
  };
  const config = checkTable({ document, diagnostics, visit }, CONFIG_FIELDS, document.data);
  if (config.version === 0) {
    diagnostics.push(error("AGF001", document.locate(["version"]), "there is no version 0", "Write `version: 1`."));
  }
  if (config.sync?.["collision-policy"] === "prefer-spec") {
    unimplemented(["sync", "collision-policy"], "`collision-policy: prefer-spec` (a collision is always an error)");
  }
  for (const id of Object.keys(config.outputs ?? {})) {
    checkTargetId(id, () => document.locate(["outputs", id], "key"), diagnostics);
  }
  checkTiers(config, document, diagnostics);
  checkPlaces(config, document, diagnostics);
  return { config, configOrigin: document, targets: enabledTargets(config, document, diagnostics) };
}

/** The config file as it is written. Without one, or if it does not parse, every key has its default. */
export function readConfig(files: SourceFiles, names: readonly string[] = CONFIG_FILES): Document {
  const [name, second] = names.filter((path) => files.kindOf(path));
  const document = name && collect(files.diagnostics, () => parseYaml(files.text(files.entry(name))));
  if (document && second) {
    const message = `\`${second}\` exists too, and is not read`;
    files.diagnostics.push(warning("AGF016", document.locate([]), message, "Merge the two files into one."));
  }
  return document || plainDocument({ path: name ?? names[0] ?? CONFIG_FILE, text: "" });
}
