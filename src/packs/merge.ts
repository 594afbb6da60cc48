/** Merges the project's edits of a pack with a new version of it. */

import { type Diagnostic, error } from "../ir/diagnostic.ts";
import { withoutSecrets } from "../syntax/mask.ts";
import { type LineConflict, mergeLines } from "../syntax/merge-lines.ts";
import { wholeFile } from "../syntax/text.ts";
import type { PackFile, PackFiles } from "./files.ts";
import { changedPaths, isBinary, isSameFile, patchPath, textOf, withText } from "./patches.ts";

/** Whose lines to take where the project and the pack have changed the same ones. */
export type Preference = "mine" | "pack";

interface Versions<T> {
  base: T;
  mine: T;
  pack: T;
}

interface MergedFile {
  file: PackFile | undefined;
  conflict?: { message: string; detail?: string };
}

const SHOWN_CONFLICTS = 5;
const SHOWN_LINES = 12;

function describe({ line, base, ours, theirs }: LineConflict): string[] {
  const side = (label: string, lines: string[]): string[] => {
    const shown = lines.slice(0, SHOWN_LINES).map((text) => Buffer.from(text, "latin1").toString());
    const rest = lines.length > SHOWN_LINES ? [`(and ${lines.length - SHOWN_LINES} more)`] : [];
    return lines.length === 0 ? [`${label} (nothing)`] : [...shown, ...rest].map((text) => `${label} ${text}`);
  };
  return [`line ${line}`, ...side("  was: ", base), ...side("  mine:", ours), ...side("  pack:", theirs)];
}

function mergeFile(versions: Versions<PackFile | undefined>, prefer: Preference): MergedFile {
  const { base, mine, pack } = versions;
  if (isSameFile(mine, pack)) return { file: pack };
  if (isSameFile(base, pack)) return { file: mine && pack ? { ...mine, executable: pack.executable } : mine };
  const whole = (message: string): MergedFile => ({ file: versions[prefer], conflict: { message } });
  if (!pack) return whole("the new version no longer has the file that this patch changes");
  if (!mine) return whole("the new version changes the file that this patch removes");
  if (!base) return whole("the new version has a file of the same name as the one that this patch adds");
  if ([base, mine, pack].some(isBinary)) return whole("the new version changes the same binary file as this patch");
  const texts = { base: textOf(base), ours: textOf(mine), theirs: textOf(pack) };
  const { text, conflicts } = mergeLines(texts, prefer === "mine" ? "ours" : "theirs");
  const detail = withoutSecrets(conflicts.slice(0, SHOWN_CONFLICTS).flatMap(describe).join("\n"));
  const conflict = { message: "the new version changes the same lines as this patch", detail };
  return { file: withText(pack, text), conflict: conflicts.length > 0 ? conflict : undefined };
}

/** Each conflict is an error. With `prefer`, it is a warning that says what was dropped. */
export function mergeEdits(
  name: string,
  { base, mine, pack }: Versions<PackFiles>,
  prefer?: Preference,
): { files: PackFiles; diagnostics: Diagnostic[] } {
  const files = new Map(pack);
  const help = {
    none: `Run \`agf packs update ${name}\` again with \`--keep mine\` or \`--keep pack\`. That decides only the conflicts, and merges the rest.`,
    mine: "Your version was kept. `agf undo` reverses the update.",
    pack: "The pack's version was taken. `agf undo` reverses the update.",
  }[prefer ?? "none"];
  const diagnostics = changedPaths(base, mine).flatMap((path): Diagnostic[] => {
    const versions = { base: base.get(path), mine: mine.get(path), pack: pack.get(path) };
    const { file, conflict } = mergeFile(versions, prefer ?? "pack");
    if (file) files.set(path, file);
    else files.delete(path);
    if (!conflict) return [];
    const found = error("AGF045", wholeFile(patchPath(name, path)), conflict.message, help);
    return [{ ...found, detail: conflict.detail, severity: prefer ? "warning" : "error" }];
  });
  return { files, diagnostics };
}
