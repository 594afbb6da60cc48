/** The home source: `$AGNOSTIC_AI_HOME` and its `local/`. Its paths, and those of its outputs, start at the home folder. */
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, parse, resolve } from "node:path";
import { projectPath, realPathOf } from "../disk/paths.ts";
import { onFile } from "../disk/read.ts";
import { type Diagnostic, warning } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import { checkConfig, readConfig } from "../source/config.ts";
import { type Pending, SourceFiles } from "../source/files.ts";
import { assembleSource, type Loaded } from "../source/index.ts";
import { type Layer, readLayer } from "../source/layer.ts";
import { CONFIG_FILES } from "../source/root.ts";
import type { Place } from "../store/place.ts";
import type { Document } from "../syntax/document.ts";
import { mergeConfigs, mergeLayer, mergeOverlays, withoutRepeats } from "./merge.ts";

export interface Home {
  /** The home folder's real path. */
  root: string;
  /** The source's folder. */
  folder: string;
}

/** The keys that only a project has a use for. */
const PROJECT_KEYS = ["sources", "outputs", "gitignore", "verify"];

/** The folder that an environment variable names, from the home folder. It may lie outside it. */
export function folderNamedBy(variable: string, root: string): string | undefined {
  const value = process.env[variable];
  if (!value) return undefined;
  const path = resolve(value.replace(/^~(?=$|[/\\])/, () => root));
  const parent = onFile(`$${variable}`, () => realPathOf(dirname(path)));
  return projectPath(root, join(parent, basename(path))) || ".";
}

export function findHome(): Home {
  const root = onFile("$HOME", () => realpathSync.native(homedir()));
  return { root, folder: folderNamedBy("AGNOSTIC_AI_HOME", root) ?? SOURCE_FOLDER };
}

/** The user has named these files, and their links may lead anywhere: a dotfile manager keeps the real ones. */
export function homePlace({ root, folder }: Home): Place {
  const records = onFile(folder, () => realPathOf(resolve(root, folder, "state")));
  return { root, records, alsoWritable: (path) => !/[/\\]\.git(?:[/\\]|$)/i.test(path) };
}

/** A path as people write it: with `~/`, or absolute. */
export function spelledOut({ root }: Home, path: string): string {
  return path.startsWith("../") ? resolve(root, path) : `~/${path}`;
}

function readHomeConfig(files: SourceFiles, folder: string): Document {
  const document = readConfig(
    files,
    CONFIG_FILES.map((name) => `${folder}/${name}`),
  );
  const data = { ...document.data };
  for (const key of PROJECT_KEYS.filter((name) => name in data)) {
    const message = `\`${key}\` is for a project, so here it has no effect`;
    files.diagnostics.push(warning("AGF203", document.locate([key], "key"), message, "Remove it."));
    delete data[key];
  }
  return { ...document, data };
}

/** In a project a subfolder may be a scope. Here there is no project, and so for a rule it is one that cannot be kept. */
function readHomeLayer(files: SourceFiles, layer: string, folder: string): Layer {
  const read = readLayer(files, { layer, folder });
  for (const draft of read.drafts) {
    const above = dirname(draft.document.file.path).slice(`${folder}/rules/`.length);
    draft.scope = (draft.kind === "rule" && above) || undefined;
  }
  return read;
}

export async function loadHome({ root, folder }: Home, pending?: Pending): Promise<Loaded> {
  const files = new SourceFiles(root, pending);
  files.allow(parse(root).root);
  const diagnostics: Diagnostic[] = files.diagnostics;
  const { configOrigin } = checkConfig(readHomeConfig(files, folder), diagnostics);
  const merged = mergeConfigs(configOrigin, readHomeConfig(files, `${folder}/local`), diagnostics);
  const base = readHomeLayer(files, "global", folder);
  const local = readHomeLayer(files, "global-local", `${folder}/local`);
  const source = await mergeLayer(files, merged, await assembleSource(files, merged, base), local);
  return {
    source: { ...source, overlays: mergeOverlays(base.overlays, local.overlays) },
    drafts: [...base.drafts, ...local.drafts],
    diagnostics: withoutRepeats(diagnostics),
  };
}
