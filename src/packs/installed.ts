/** The copies under `.agnostic-ai/packs/`, checked against the lock. */
import { error } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Asset } from "../ir/source.ts";
import type { SourceFiles } from "../source/files.ts";
import { type Layer, readLayer } from "../source/layer.ts";
import { wholeFile } from "../syntax/text.ts";
import { hashOfPack, listPack, type PackFiles, readPack, withoutLeftovers } from "./content.ts";
import { packFolder } from "./index.ts";
import { type LockedPack, type Pack, readLock } from "./lock.ts";
import { editedFiles } from "./receipt.ts";

export const KEEP_EDIT = `To keep your text, copy the spec (for a skill, its folder) to the same place under \`${SOURCE_FOLDER}/\`, where it replaces the pack's.`;

export type PackState = "installed" | "absent" | "changed";

export function stateOf({ hash }: Pack, copy: PackFiles): PackState {
  if (copy.size === 0) return "absent";
  // The hash covers the leftovers that the pack has committed, and not those that a build has put in the copy.
  const isLocked = hash === undefined || hash === hashOfPack(copy) || hash === hashOfPack(withoutLeftovers(copy));
  return isLocked ? "installed" : "changed";
}

/** Why a copy is not the locked version, and the command that fixes it. */
function problemOf(root: string, { name }: Pack, copy: PackFiles): [message: string, help: string] {
  if (copy.size === 0) return [`the pack \`${name}\` is not installed`, "Run `agf packs install`."];
  const folder = packFolder(name);
  const [edited] = editedFiles(root, name, copy) ?? [];
  if (edited === undefined) return [`\`${folder}/\` is not the locked version of the pack`, "Run `agf packs install`."];
  return [
    `\`${folder}/${edited}\` was edited or added by hand, so the copy is not the locked version of the pack`,
    `${KEEP_EDIT} Then run \`agf packs install --force\`.`,
  ];
}

function layerOf(files: SourceFiles, pack: LockedPack): Layer[] {
  const folder = packFolder(pack.name);
  const copy = readPack(files, folder, listPack(files, folder, { withLeftovers: false }));
  // Leftovers can be large, so they are read only if the hash needs them.
  const isInstalled = stateOf(pack, copy) === "installed" || stateOf(pack, readPack(files, folder)) === "installed";
  if (isInstalled) return [readLayer(files, { layer: `pack:${pack.name}`, folder })];
  files.diagnostics.push(error("AGF055", pack.at, ...problemOf(files.root, pack, copy)));
  return [];
}

export function readInstalled(files: SourceFiles): Layer {
  const layers = readLock(files).flatMap((pack) => layerOf(files, pack));
  const scripts = new Map<string, Asset>();
  for (const script of layers.flatMap((layer) => layer.scripts)) {
    const other = scripts.get(script.path);
    if (other && Buffer.compare(other.content, script.content) !== 0) {
      const message = `\`${other.source}\` has the same name, so one pack's hook would run the other's script`;
      files.diagnostics.push(error("AGF057", wholeFile(script.source), message, "Use only one of the two packs."));
    }
    scripts.set(script.path, script);
  }
  // An overlay could set anything in a tool's settings, so a pack has none.
  return { drafts: layers.flatMap(({ drafts }) => drafts), scripts: [...scripts.values()], overlays: [] };
}
