/**
 * Keeps the project's formatter away from installed skills and plugins. Their authors did not write them for it, so it
 * can change what they mean, and agf would then report a hand edit.
 */
import { FORMATTER_IGNORE_FILE, FORMATTER_PACKAGES } from "../../capabilities/plugins.ts";
import { PLUGIN_FILES_FOLDER } from "../emit/plugin-files.ts";
import { collect } from "../ir/diagnostic.ts";
import { type ItemKind, LOCK_FILE, packFolder } from "../ir/kinds.ts";
import type { BlockOutput, Output } from "../ir/output.ts";
import type { SourceFiles } from "../source/files.ts";
import { unique } from "../syntax/data.ts";
import { ignoreLiteral } from "../syntax/quoting.ts";
import { readLock } from "./lock.ts";

const PACKAGE_FILE = "package.json";
/** The files that decide whether the project has such a formatter. */
export const FORMATTER_SIGNS = [FORMATTER_IGNORE_FILE, PACKAGE_FILE];
const TEXT_KINDS: readonly ItemKind[] = ["skill", "command", "agent", "rule"];

function hasFormatter(files: SourceFiles): boolean {
  if (files.kindOf(FORMATTER_IGNORE_FILE)) return true;
  const text = files.kindOf(PACKAGE_FILE) && collect([], () => files.text(files.entry(PACKAGE_FILE)).text);
  return FORMATTER_PACKAGES.some((name) => text?.includes(`"${name}":`));
}

/** The file or folder to skip for an output, if all of its text comes from these packs' folders. */
function skippedPath(output: Output, folders: readonly string[]): string[] {
  const { path, from } = output;
  if (path.startsWith(PLUGIN_FILES_FOLDER)) return [PLUGIN_FILES_FOLDER];
  const isTheirs = from.every((one) => TEXT_KINDS.includes(one.kind) && folders.some((at) => one.path.startsWith(at)));
  if (output.type !== "file" || output.link || !from[0] || !isTheirs) return [];
  const skill = `/${from[0].name}/`;
  return [from[0].kind === "skill" && path.includes(skill) ? path.slice(0, path.indexOf(skill) + skill.length) : path];
}

/** The block for the formatter's ignore file. There is none without a formatter, or without a skill or a plugin. */
export function formatterBlock(files: SourceFiles, outputs: readonly Output[], targets: string[]): BlockOutput[] {
  if (!hasFormatter(files)) return [];
  const folders = readLock(files).flatMap(({ name, format }) => (format ? `${packFolder(name)}/` : []));
  const paths = unique(outputs.flatMap((output) => skippedPath(output, folders))).sort();
  if (paths.length === 0) return [];
  const text = paths.map((path) => `/${ignoreLiteral(path)}\n`).join("");
  const from = [{ kind: "settings", name: "packs", path: LOCK_FILE } as const];
  return [{ type: "block", path: FORMATTER_IGNORE_FILE, targets, from, comment: "hash", position: "start", text }];
}
