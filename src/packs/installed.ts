/** Reads the installed copies under `.agnostic-ai/packs/`, and checks them against the lock. */

import { readText } from "../disk/read.ts";
import { collect, error } from "../ir/diagnostic.ts";
import { PACKS_FOLDER, packFolder, SPEC_FOLDERS } from "../ir/kinds.ts";
import type { Asset } from "../ir/source.ts";
import type { SourceFiles } from "../source/files.ts";
import type { PackLayer } from "../source/index.ts";
import { readLayer } from "../source/layer.ts";
import type { Changeset } from "../store/changeset.ts";
import { asBuffer, hashOf } from "../store/content.ts";
import { withoutJunk } from "../syntax/junk.ts";
import { LIMITS } from "../syntax/limits.ts";
import { wholeFile } from "../syntax/text.ts";
import type { PackFiles } from "./files.ts";
import { type Pack, readLock } from "./lock.ts";
import { PATCHES_FOLDER, readPatches, withoutPatches } from "./patches.ts";

export type { PackFiles };

const FOLDERS: readonly string[] = [...SPEC_FOLDERS, "scripts"];

/** Whether a path in a pack is in one of the folders that agf installs. */
export function isPackContent(path: string, format?: Pack["format"]): boolean {
  return format !== undefined || FOLDERS.some((name) => path.startsWith(`${name}/`));
}

/** The files of a pack's installed copy. */
export function readCopy(
  files: SourceFiles,
  { name, format }: Pick<Pack, "name" | "format">,
  withLeftovers = true,
): PackFiles {
  const folder = packFolder(name);
  const folders = format ? [folder] : FOLDERS.map((inner) => `${folder}/${inner}`);
  const entries = folders.flatMap((path) => files.list(path, { withLeftovers }));
  const pack: PackFiles = new Map();
  for (const entry of entries) {
    const bytes = collect(files.diagnostics, () => files.bytes(entry, LIMITS.assetBytes));
    if (bytes) pack.set(entry.path.slice(folder.length + 1), bytes);
  }
  return pack;
}

/** Drops the files that editors and builds leave behind. */
export function withoutLeftovers<T>(files: Map<string, T>): Map<string, T> {
  const kept = new Set(withoutJunk([...files.keys()]));
  return new Map([...files].filter(([path]) => kept.has(path)));
}

/** The hash is the same on every system: line ends, exec bits and the Unicode form of names do not count. */
export function hashOfPack(pack: PackFiles): string {
  const lines = [...pack].map(([path, { content }]) => `${path.normalize("NFC")}\0${hashOf(asBuffer(content))}\n`);
  return hashOf(lines.sort().join(""));
}

/**
 * A receipt lists what agf last wrote into a pack's copy on this machine. It tells an older version of the pack from a
 * hand edit. The lock cannot do that, because a pull changes it. The name is free: no pack's name starts with a dot.
 */
export function receiptPath(name: string): string {
  return `${PACKS_FOLDER}/.${name}.installed`;
}

export function printReceipt(files: PackFiles): string {
  const lines = [...files].map(
    ([path, { content }]) => `${hashOf(asBuffer(content))} ${JSON.stringify(path.normalize("NFC"))}\n`,
  );
  return lines.sort().join("");
}

/** The hash of each file, by its path in NFC. Undefined if there is no receipt. */
export function readReceipt(root: string, name: string): Map<string, string> | undefined {
  const receipt = collect([], () => readText(root, receiptPath(name), LIMITS.assetBytes));
  const lines = receipt?.text.matchAll(/^(\w+) ("(?:[^"\\\p{Cc}]|\\["\\bfnrt]|\\u[\da-f]{4})*")$/gmu);
  return lines && new Map(Array.from(lines, ([, hash = "", path = ""]) => [JSON.parse(path), hash]));
}

/** With no files, the receipt is deleted. */
export function noteReceipt(disk: Changeset, name: string, files: PackFiles): void {
  const opened = disk.openLink(receiptPath(name));
  if (files.size > 0) disk.write(opened, printReceipt(files), { worth: "generated" });
  else disk.remove(opened, "generated");
}

/** The files of a copy that were edited or added since agf wrote it. Undefined if there is no receipt. */
export function editedFiles(root: string, name: string, copy: PackFiles): string[] | undefined {
  const receipt = readReceipt(root, name);
  if (!receipt) return undefined;
  const isAsWritten = (path: string, content: Uint8Array): boolean =>
    receipt.get(path.normalize("NFC")) === hashOf(asBuffer(content));
  return [...copy].flatMap(([path, { content }]) => (isAsWritten(path, content) ? [] : path));
}

export const KEEP_EDIT = "`agf adopt --apply` keeps your edit as a patch.";

export type PackState = "installed" | "absent" | "changed";

/** The installed copy and the locked version, if the copy is that version with the project's patches. */
export function intactCopy(files: SourceFiles, pack: Pack): { copy: PackFiles; original: PackFiles } | undefined {
  const patches = readPatches(files, pack.name);
  const ifIntact = (copy: PackFiles) => {
    const original = copy.size > 0 && withoutPatches(copy, patches);
    return original && (pack.hash === undefined || pack.hash === hashOfPack(original)) ? { copy, original } : undefined;
  };
  // The hash covers the leftovers that the pack has committed, and not those that a build has put in the copy.
  // They can be large, so they are read only if the hash needs them.
  return ifIntact(readCopy(files, pack, false)) ?? ifIntact(readCopy(files, pack));
}

export function stateOf(files: SourceFiles, pack: Pack): PackState {
  if (intactCopy(files, pack)) return "installed";
  return readCopy(files, pack).size === 0 ? "absent" : "changed";
}

/** Why a copy is not the locked version, and the command that fixes it. */
function problemOf(files: SourceFiles, pack: Pack): [message: string, help: string] {
  const [{ name }, copy] = [pack, readCopy(files, pack, false)];
  if (copy.size === 0) return [`the pack \`${name}\` is not installed`, "Run `agf packs install`."];
  const folder = packFolder(name);
  const [edited] = editedFiles(files.root, name, copy) ?? [];
  const unstaged = files.pendingPaths().find((path) => path.startsWith(`${PATCHES_FOLDER}/${name}/`));
  if (unstaged && edited === undefined)
    return [
      `the copy of the pack has a change of \`${unstaged}\` that is not staged`,
      `Run \`git add ${PATCHES_FOLDER}\`.`,
    ];
  if (edited === undefined) return [`\`${folder}/\` is not the locked version of the pack`, "Run `agf packs install`."];
  return [
    `\`${folder}/${edited}\` was edited or added by hand, so the copy is not the locked version of the pack`,
    `${KEEP_EDIT} \`agf packs install --force\` drops it.`,
  ];
}

export async function readInstalled(files: SourceFiles): Promise<PackLayer> {
  const layers: PackLayer[] = [];
  for (const pack of readLock(files)) {
    const copy = intactCopy(files, pack)?.copy;
    if (!copy) files.diagnostics.push(error("AGF055", pack.at, ...problemOf(files, pack)));
    else if (pack.format) {
      const earlier = layers.flatMap(({ drafts }) => drafts);
      layers.push((await import("./plugin-layer.ts")).pluginLayer(files, pack, copy, earlier));
    } else layers.push(readLayer(files, { layer: `pack:${pack.name}`, folder: packFolder(pack.name) }));
  }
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
  return {
    drafts: layers.flatMap(({ drafts }) => drafts),
    scripts: [...scripts.values()],
    pluginFiles: layers.flatMap(({ pluginFiles = [] }) => pluginFiles),
    leftOut: layers.flatMap(({ leftOut = [] }) => leftOut),
    overlays: [],
  };
}
