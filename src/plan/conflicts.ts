/** Describes conflicts (AGF204) and orphaned outputs. Loaded only when there is one, since it needs a diff. */
import { hasAgnosticAiMarker } from "../compat/agnostic-ai-outputs.ts";
import { collect, type Diagnostic, error, warning } from "../ir/diagnostic.ts";
import { asBuffer } from "../store/content.ts";
import { isMarkdownPath } from "../syntax/file-names.ts";
import { withoutReformatting } from "../syntax/meaning.ts";
import { conflictOffset, restOfLine, type Span, wholeFile } from "../syntax/text.ts";
import { countOf } from "../syntax/words.ts";
import { entryText, hunksOf } from "./diff.ts";
import type { Address } from "./records.ts";
import type { PlanScope } from "./request.ts";
import { formatOf, parseShared } from "./shared-file.ts";
import type { PlannedEntry, PlannedFile } from "./states.ts";

const DIFFS_SHOWN = 10;
const DIFF_LINES = 20;

function nameOf(at: Address): string {
  return `\`${at.filter((step) => typeof step === "string").join(".")}\``;
}

function excerpt(planned: Buffer | string, found: Buffer | string): { detail: string; line: number } {
  const lines = hunksOf(planned, found, 1);
  const first = lines.findIndex((line) => /^[-+]/.test(line));
  const rest =
    lines.length > DIFF_LINES ? [`(${countOf(lines.length - DIFF_LINES, "more line")}; --diff shows all)`] : [];
  const shown = lines.slice(0, DIFF_LINES).map((line) => (line.length > 160 ? `${line.slice(0, 160)}…` : line));
  const start = Number(/\+(\d+)/.exec(lines[0] ?? "")?.[1] ?? 1);
  return { detail: [...shown, ...rest].join("\n"), line: start + Math.max(first - 1, 0) };
}

function lineOf(path: string, bytes: Buffer, line: number): Span {
  const text = bytes.toString().replaceAll("\r\n", "\n");
  const start = text.split("\n", line - 1).reduce((offset, { length }) => offset + length + 1, 0);
  return bytes.includes(0) ? wholeFile(path) : restOfLine({ path, text }, Math.min(start, text.trimEnd().length));
}

function helpFor({ before, isUnproved }: PlannedFile): string {
  const text = before?.toString() ?? "";
  if (conflictOffset(text) >= 0)
    return "It has merge conflict markers. Resolve the source, then run `agf compile --force`.";
  if (isUnproved)
    return "Copy into the source any text that you want to keep. Then `agf compile --force` replaces the file, and `agf undo` restores it. In a shallow clone, first try `git fetch --unshallow`, so that agf can check the history.";
  if (hasAgnosticAiMarker(text))
    return "agnostic-ai generated it, but it has no checksum, so agf cannot tell whether it was edited. `agf compile --force` replaces it, and `agf undo` restores it.";
  return "To keep it, run `agf adopt`. To discard it, run `agf compile --force` (`agf undo` restores it).";
}

/** So that the diff shows the edit, and not what a formatter has changed as well. */
function inFoundLayout(path: string, generated: Buffer, found: Buffer): Buffer {
  return isMarkdownPath(path) ? withoutReformatting(path, found, generated) : generated;
}

function fileConflict(file: PlannedFile, showsDiff: boolean): Diagnostic {
  const { path, state, before = Buffer.alloc(0), after = "", lastWritten, filesInTheWay } = file;
  if (filesInTheWay) {
    const message = `agf needs this path for a link to \`${file.link}\`, but the folder contains ${countOf(filesInTheWay.length, "file")} that agf did not write, or that someone has edited`;
    const help = `Move what you need to \`${file.link}/\`. Then \`agf compile --force\` replaces the folder, and \`agf undo\` restores it.`;
    return {
      ...error("AGF204", wholeFile(path), message, help),
      detail: filesInTheWay.slice(0, DIFF_LINES).join("\n"),
    };
  }
  const message = file.isUnproved
    ? "git merged this, and it may contain a hand edit, which compiling would overwrite"
    : state === "edited"
      ? "this was edited by hand, and compiling would overwrite the edit"
      : "agf did not write this, and compiling would overwrite it";
  if (!showsDiff) return error("AGF204", wholeFile(path), message, helpFor(file));
  const { detail, line } = excerpt(inFoundLayout(path, asBuffer(lastWritten ?? after), before), before);
  return { ...error("AGF204", lineOf(path, before, line), message, helpFor(file)), detail };
}

function locator({ path, before }: PlannedFile): (entry: PlannedEntry) => Span {
  const document = before && collect([], () => parseShared(formatOf(path), path, before));
  return ({ foundAt }) => (document && foundAt ? document.locate(foundAt, "key") : wholeFile(path));
}

/** An error for each conflict that `overwrite` does not allow, and a warning for each orphan. */
export function describeConflicts(files: PlannedFile[], overwrite: PlanScope["overwrite"]): Diagnostic[] {
  const blocks = (part: PlannedFile | PlannedEntry): boolean =>
    part.state === "edited" ? !overwrite : part.state === "unowned" && overwrite !== "all";
  const orphanHelp = "Delete it, or run `agf adopt` to add it to the source.";
  const orphaned = "is no longer generated, but it was edited by hand, so it stays";
  let shown = 0;
  return files.flatMap((file): Diagnostic[] => {
    if (!file.entries) {
      if (file.state === "orphaned") return [warning("AGF020", wholeFile(file.path), `this ${orphaned}`, orphanHelp)];
      return blocks(file) ? [fileConflict(file, shown++ < DIFFS_SHOWN)] : [];
    }
    const entries = file.entries.filter((entry) => blocks(entry) || entry.state === "orphaned");
    const locate = entries.length > 0 ? locator(file) : () => wholeFile(file.path);
    return entries.map((entry) => {
      const { at, state, found, wanted } = entry;
      const name = typeof entry.foundAt?.at(-1) === "number" ? `this item of ${nameOf(at)}` : nameOf(at);
      if (state === "orphaned") return warning("AGF020", locate(entry), `${name} ${orphaned}`, orphanHelp);
      const message =
        state === "edited"
          ? `${name} was edited by hand, and compiling would overwrite the edit`
          : `agf did not write ${name}, and compiling would overwrite it`;
      const [planned, actual] = [wanted, found].map((value) => entryText(at, value)) as [string, string];
      const detail = shown++ < DIFFS_SHOWN ? excerpt(planned, actual).detail : undefined;
      return { ...error("AGF204", locate(entry), message, helpFor(file)), detail };
    });
  });
}
