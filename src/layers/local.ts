/** Reads `.agnostic-ai/local/` and `agnostic-ai.local.yaml`, on top of the team's source. */

import { fieldsAt } from "../emit/config/entries.ts";
import type { Target } from "../emit/target.ts";
import { type Diagnostic, warning } from "../ir/diagnostic.ts";
import { CONFIG_FILE } from "../ir/kinds.ts";
import type { Output } from "../ir/output.ts";
import type { Draft, Source } from "../ir/source.ts";
import { checkConfig, readConfig } from "../source/config.ts";
import { type Pending, SourceFiles } from "../source/files.ts";
import { readLayer } from "../source/layer.ts";
import { LOCAL_CONFIG_FILES, LOCAL_FOLDER } from "../source/root.ts";
import { type Fields, isFields, type KeyPath, mergeFields, valueAt } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { mergeConfigs, mergeLayer } from "./merge.ts";

/** The project as it is without the local layer. */
export interface Team {
  root: string;
  source: Source;
  targets: Target[];
  outputs: Output[];
  excluded?: string[];
}

export interface Local {
  /** The team's source with the local one merged in. Its targets are still the team's. */
  source: Source;
  /** The local files as they are written. */
  drafts: Draft[];
  /** What the local config sets by itself. */
  config: Source["config"];
  configOrigin: Document;
  /** The targets that the local config narrows writing to, if it does. */
  only?: string[];
  diagnostics: Diagnostic[];
}

/** The keys that decide what the team's files hold, or where they lie. */
function teamKeys({ outputs }: Fields): KeyPath[] {
  const ids = Object.keys(isFields(outputs) ? outputs : {});
  return [
    ["sources"],
    ["places"],
    ["share-hooks"],
    ["share-literals"],
    ["twins"],
    ["gitignore"],
    ["sync"],
    ...ids.map((id) => ["outputs", id, "rules-file"]),
  ];
}

function withoutTeamKeys(document: Document, diagnostics: Diagnostic[]): Document {
  let { data } = document;
  for (const path of teamKeys(data).filter((key) => valueAt(document.data, key) !== undefined)) {
    const message = `\`${path.join(".")}\` would change files that the team shares, so here it has no effect`;
    diagnostics.push(warning("AGF202", document.locate(path, "key"), message, `Set it in \`${CONFIG_FILE}\`.`));
    data = mergeFields(data, fieldsAt(path, null));
  }
  return { ...document, data };
}

/** The team's targets that the local config also names. A local `targets` cannot add one. */
function narrowed(team: Source, named: string[], document: Document, diagnostics: Diagnostic[]): string[] {
  for (const id of named.filter((name) => !team.targets.includes(name))) {
    const message = `the project does not enable \`${id}\`, and a local \`targets\` only narrows what is written`;
    const help = `Add it to \`targets\` in \`${CONFIG_FILE}\`, or use \`agf compile --global\`.`;
    diagnostics.push(warning("AGF051", document.locate(["targets"]), message, help));
  }
  return team.targets.filter((id) => named.includes(id));
}

export async function loadLocal(root: string, team: Source, pending?: Pending): Promise<Local> {
  const files = new SourceFiles(root, pending);
  const { diagnostics } = files;
  const document = withoutTeamKeys(readConfig(files, LOCAL_CONFIG_FILES), diagnostics);
  const merged = mergeConfigs(team.configOrigin, document, diagnostics);
  const { config } = checkConfig(document, []);
  const only = config.targets && narrowed(team, merged.targets, document, diagnostics);
  const layer = readLayer(files, { layer: "local", folder: LOCAL_FOLDER });
  const source = await mergeLayer(files, { config, configOrigin: document, targets: team.targets }, team, layer);
  return {
    source: { ...source, ...merged, targets: team.targets },
    drafts: layer.drafts,
    config,
    configOrigin: document,
    only,
    diagnostics,
  };
}
