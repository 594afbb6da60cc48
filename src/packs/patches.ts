/**
 * A patch keeps the project's edit of one file of a pack. It is committed, and the installed copy is the locked version
 * with the patches applied. Texts are read as Latin-1 here, so that bytes in any encoding stay as they are.
 */
import { applyPatch, formatPatch, parsePatch, reversePatch, type StructuredPatch, structuredPatch } from "diff";
import { collect, error, Refusal } from "../ir/diagnostic.ts";
import { packFolder, SOURCE_FOLDER } from "../ir/kinds.ts";
import type { SourceFiles } from "../source/files.ts";
import { asBuffer } from "../store/content.ts";
import { unique } from "../syntax/data.ts";
import { LIMITS } from "../syntax/limits.ts";
import { wholeFile } from "../syntax/text.ts";
import type { PackFile, PackFiles } from "./files.ts";

export const PATCHES_FOLDER = `${SOURCE_FOLDER}/patches`;
const REPLACE_SPEC = `Copy the spec (for a skill, its folder) to \`${SOURCE_FOLDER}/\`, where it replaces the pack's. Then run \`agf packs install --force\`.`;
const SUFFIX = ".patch";
const NO_FILE = "/dev/null";
/** The search for differences is quadratic in their number. */
const MAX_CHANGED_LINES = 5000;

/** The patches of one pack, by the path of the patched file in it. `file` is the patch's own path. */
export type Patches = Map<string, { file: string; diff: StructuredPatch }>;

export function patchPath(pack: string, path: string): string {
  return `${PATCHES_FOLDER}/${pack}/${path}${SUFFIX}`;
}

export function isBinary(file: PackFile | undefined): boolean {
  return file?.content.includes(0) === true;
}

/** Line ends do not count in text, as in a pack's hash, since git may check a patch out with either kind. */
export function textOf(file: PackFile | undefined): string {
  const text = file ? asBuffer(file.content).toString("latin1") : "";
  return isBinary(file) ? text : text.replaceAll("\r\n", "\n");
}

/** The file with another text, in the line ends that it has. */
export function withText(file: PackFile | undefined, text: string): PackFile {
  const old = file ? asBuffer(file.content).toString("latin1") : "";
  const isCrlf = old.includes("\r\n") && !/(?<!\r)\n|\0/.test(old) && !text.includes("\0");
  const content = Buffer.from(isCrlf ? text.replaceAll("\n", "\r\n") : text, "latin1");
  return { content, executable: file?.executable ?? false };
}

export function isSameFile(a: PackFile | undefined, b: PackFile | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && textOf(a) === textOf(b));
}

export function changedPaths(before: PackFiles, after: PackFiles): string[] {
  return unique([...before.keys(), ...after.keys()])
    .filter((path) => !isSameFile(before.get(path), after.get(path)))
    .sort();
}

function badPatch(file: string, message: string): Refusal {
  const help =
    "Restore it with git. Or move it away, run `agf packs install`, make the edit again in the installed copy, and run `agf adopt`.";
  return new Refusal(error("AGF044", wholeFile(file), message, help));
}

function parse(file: string, text: string): StructuredPatch {
  let diffs: StructuredPatch[];
  try {
    diffs = parsePatch(text);
  } catch (thrown) {
    throw badPatch(file, `this patch cannot be read: ${(thrown as Error).message}`);
  }
  const [diff] = diffs;
  const hasEffect = diff && (diff.hunks.length > 0 || diff.isCreate || diff.isDelete);
  if (!hasEffect || diffs.length > 1) throw badPatch(file, "this is not a unified diff of one file");
  return diff;
}

/** Problems go to `files.diagnostics`. An empty file is no patch. */
export function readPatches(files: SourceFiles, pack: string): Patches {
  const folder = `${PATCHES_FOLDER}/${pack}`;
  const patches: Patches = new Map();
  for (const entry of files.list(folder, { withLeftovers: true }).filter(({ path }) => path.endsWith(SUFFIX))) {
    collect(files.diagnostics, () => {
      const text = textOf(files.bytes(entry, LIMITS.assetBytes)).replace(/^\xEF\xBB\xBF/, "");
      const path = entry.path.slice(folder.length + 1, -SUFFIX.length).normalize("NFC");
      if (text !== "") patches.set(path, { file: entry.path, diff: parse(entry.path, text) });
    });
  }
  return patches;
}

/** The patch that turns `before` into `after`. */
function printPatch(pack: string, path: string, before?: PackFile, after?: PackFile): PackFile {
  // With all of a binary file in it, git takes the patch for binary too, and leaves its line ends alone.
  const context = isBinary(before) || isBinary(after) ? Number.MAX_SAFE_INTEGER : 3;
  const [from, to] = [before ? `a/${path}` : NO_FILE, after ? `b/${path}` : NO_FILE];
  // A file that is added or removed whole needs no search.
  const maxEditLength = before && after ? MAX_CHANGED_LINES : Number.MAX_SAFE_INTEGER;
  const diff = structuredPatch(from, to, textOf(before), textOf(after), "", "", { context, maxEditLength });
  const mode = (before ?? after)?.executable ? "100755" : "100644";
  const whole = !before ? { isCreate: true, newMode: mode } : !after ? { isDelete: true, oldMode: mode } : {};
  if (diff)
    return { content: Buffer.from(formatPatch({ ...diff, ...whole, isGit: true }), "latin1"), executable: false };
  const message = `the edit changes over ${MAX_CHANGED_LINES} lines, which is too many for a patch`;
  throw new Refusal(error("AGF025", wholeFile(`${packFolder(pack)}/${path}`), message, REPLACE_SPEC));
}

/** The patches that turn `original` into `files`, by their own paths. Null: one of the `old` patches is to be deleted. */
export function printPatches(
  pack: string,
  original: PackFiles,
  files: PackFiles,
  old: Patches,
): Map<string, PackFile | null> {
  const printed = new Map<string, PackFile | null>([...old.values()].map(({ file }) => [file, null]));
  for (const path of changedPaths(original, files)) {
    const file = old.get(path.normalize("NFC"))?.file ?? patchPath(pack, path);
    printed.set(file, printPatch(pack, path, original.get(path), files.get(path)));
  }
  return printed;
}

/** Undefined: the patch removes the file. False: it does not fit. */
function patched(file: PackFile | undefined, diff: StructuredPatch): PackFile | undefined | false {
  const creates = diff.isCreate === true || diff.oldFileName === NO_FILE;
  const deletes = diff.isDelete === true || diff.newFileName === NO_FILE;
  const text = creates === !file && applyPatch(textOf(file), diff, { autoConvertLineEndings: false });
  if (text === false || (deletes && text !== "")) return false;
  return deletes
    ? undefined
    : withText(file ?? { content: Buffer.alloc(0), executable: diff.newMode === "100755" }, text);
}

/** Changes `files`, and returns the first patch that does not fit. */
function applyAll(files: PackFiles, patches: Patches, turn = (diff: StructuredPatch) => diff): string | undefined {
  const spelled = new Map([...files.keys()].map((path) => [path.normalize("NFC"), path]));
  for (const [name, { file, diff }] of patches) {
    const path = spelled.get(name) ?? name;
    const result = patched(files.get(path), turn(diff));
    if (result === false) return file;
    if (result) files.set(path, result);
    else files.delete(path);
  }
  return undefined;
}

/** The files of a pack as they are to be installed. */
export function withPatches(original: PackFiles, patches: Patches): PackFiles {
  const files = new Map(original);
  const misfit = applyAll(files, patches);
  if (misfit) throw badPatch(misfit, "this patch does not apply to the locked version of the pack's file");
  return files;
}

/** The files of a copy as the pack has them. Undefined if the copy does not have these patches. */
export function withoutPatches(copy: PackFiles, patches: Patches): PackFiles | undefined {
  if (patches.size === 0) return copy;
  const files = new Map(copy);
  return applyAll(files, patches, (diff) => reversePatch(diff)) ? undefined : files;
}
