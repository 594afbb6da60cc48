/**
 * What agf last put into a pack's copy on this machine. The lock cannot tell that, since a pull changes it; so this is
 * what tells an older version of the pack from a hand edit.
 */
import { readText } from "../disk/read.ts";
import { collect } from "../ir/diagnostic.ts";
import type { Changeset } from "../store/changeset.ts";
import { asBuffer, hashOf } from "../store/content.ts";
import { LIMITS } from "../syntax/limits.ts";
import type { PackFiles } from "./content.ts";
import { PACKS_FOLDER } from "./index.ts";

/** No pack's name starts with a dot. */
export function receiptPath(name: string): string {
  return `${PACKS_FOLDER}/.${name}.installed`;
}

function lineOf(path: string, content: Uint8Array): string {
  return `${hashOf(asBuffer(content))} ${JSON.stringify(path.normalize("NFC"))}`;
}

/** With no files, the receipt goes. */
export function noteReceipt(disk: Changeset, name: string, files: PackFiles): void {
  const opened = disk.openLink(receiptPath(name));
  const lines = [...files].map(([path, { content }]) => `${lineOf(path, content)}\n`).sort();
  if (lines.length > 0) disk.write(opened, lines.join(""), { worth: "generated" });
  else disk.remove(opened, "generated");
}

/** The files of a copy that were edited or added since agf wrote it. Nothing if there is no receipt to tell. */
export function editedFiles(root: string, name: string, copy: PackFiles): string[] | undefined {
  const receipt = collect([], () => readText(root, receiptPath(name), LIMITS.assetBytes));
  if (!receipt) return undefined;
  const lines = new Set(receipt.text.split(/\r?\n/));
  return [...copy].flatMap(([path, { content }]) => (lines.has(lineOf(path, content)) ? [] : path));
}
