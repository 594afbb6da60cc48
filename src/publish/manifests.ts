/** Writes the manifests and the marketplaces. They are entries, so an author can add keys of their own. */
import { posix } from "node:path";
import type { ManifestInput } from "../../targets/types.ts";
import type { Unit } from "../driver/mode.ts";
import type { Target } from "../emit/target.ts";
import type { EntryOutput, Output } from "../ir/output.ts";
import { GENERATED_FOLDER } from "../packs/built-plugin.ts";
import { type Fields, groupBy, unique, withoutUndefined } from "../syntax/data.ts";
import type { Marketplace, Plugin } from "./plugin.ts";
import { packagingOf, SKILLS } from "./targets.ts";

const SKILL_FOLDER = new RegExp(`^(?:${GENERATED_FOLDER}${SKILLS}/[^/]+|${SKILLS})(?=/)`);

function entriesFor(path: string, targets: string[], fields: Fields): EntryOutput[] {
  // Printing and parsing the JSON drops the keys that have no value, at any depth.
  return Object.entries(JSON.parse(JSON.stringify(fields)) as Fields).map(([key, value = null]) => {
    return { type: "entry", path, format: "json", mode: "key", at: [key], value, targets, from: [] };
  });
}

function manifestInput(plugin: Plugin, { folder }: Unit, target: Target, outputs: readonly Output[]): ManifestInput {
  const own = outputs.filter(
    ({ path, targets }) => targets.includes(target.id) && path.startsWith(folder && `${folder}/`),
  );
  const used = (path: string | undefined): string | undefined => {
    const full = posix.join(folder, path ?? "");
    const isUsed = path && own.some((output) => output.path === full || output.path.startsWith(`${full}/`));
    return isUsed ? `./${path}` : undefined;
  };
  const handWritten = packagingOf(target).apart ? [] : (plugin.inPlace?.skills ?? []).map((path) => `./${path}`);
  const start = folder === "" ? 0 : folder.length + 1;
  const skillFolders = unique(own.flatMap(({ path }) => SKILL_FOLDER.exec(path.slice(start))?.[0] ?? []))
    .sort((a, b) => a.length - b.length)
    .map((path) => `./${path}`);
  return {
    about: plugin.about,
    skills: unique([...handWritten, ...skillFolders]),
    paths: {
      instructions: used(target.instructions?.file),
      rules: used(target.rules?.folder),
      agents: used(target.agents?.folder),
      hooks: used(target.hooks?.file),
      mcp: used(target.mcp?.file),
    },
  };
}

/** `outputs` are those of the whole build. */
export function manifestsOf(plugin: Plugin, unit: Unit, outputs: readonly Output[]): EntryOutput[] {
  return unit.targets.flatMap((target) => {
    const { manifest, mcpConstant = {} } = packagingOf(target);
    const input = manifestInput(plugin, unit, target, outputs);
    const add = (file: string | undefined, fields: Fields): EntryOutput[] =>
      file ? entriesFor(posix.join(unit.folder, file), [target.id], fields) : [];
    return [...add(manifest.file, manifest.write(input)), ...add(input.paths.mcp, mcpConstant)];
  });
}

export function marketplacesOf({ about, plugins, handWritten = [] }: Marketplace): EntryOutput[] {
  const ids = unique(plugins.flatMap(({ targets }) => targets));
  return [...groupBy(ids, (id) => packagingOf({ id }).marketplace)].flatMap(([marketplace, readers]) => {
    const listed = plugins
      .filter(({ targets }) => targets.some((id) => readers.includes(id)))
      .map(({ name, folder, about: { description } }) =>
        withoutUndefined({ name, source: `./${folder}`, description }),
      );
    return marketplace && !handWritten.includes(marketplace.file)
      ? entriesFor(marketplace.file, readers, marketplace.write(about, listed))
      : [];
  });
}
