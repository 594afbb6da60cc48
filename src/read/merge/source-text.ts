/** Rewrites the `@path` words and `::` lines of a native text, so that they keep their meaning in the source. */
import { posix } from "node:path";
import { has } from "../../../capabilities/support.ts";
import { GUIDE_FOLDER } from "../../emit/marker.ts";
import { isPortable, mayBeMentioned, namesADocument } from "../../source/imports.ts";
import { findMarks } from "../../source/marks.ts";
import { escapePath, unescapePath } from "../../syntax/quoting.ts";
import { importsOf } from "../imports.ts";
import type { NativeItem } from "../item.ts";
import { reachOf } from "../rule.ts";
import type { Tree } from "../tree.ts";
import type { Note } from "./merged.ts";

export interface ImportContext {
  tree: Tree;
  /** The item of a file that goes into the source too, and so may not be there to import afterwards. */
  takenAt(path: string): NativeItem | undefined;
  /** Whether a file holds another version of the importing item, which does not go to other tools by itself. */
  isVersion?(path: string): boolean;
  /** Whether a path is one of the tools' places. */
  mayBeWritten(path: string): boolean;
  note: Note;
}

/** Whether a tool that loads `importer` gets `imported` without any import, once both are in the source. */
function arrivesAnyway(importer: NativeItem, imported: NativeItem): boolean {
  if (imported.kind === "rule") return reachOf(imported.fields).when === "start" || imported.file.at === GUIDE_FOLDER;
  return imported.kind === "instructions" && (imported.scope === undefined || imported.scope === importer.scope);
}

function withRootImports(item: NativeItem, { tree, takenAt, isVersion, mayBeWritten, note }: ImportContext): string {
  const { kind, file, document } = item;
  if (kind !== "instructions" && kind !== "rule") return document.body;
  const expands = file.targets.some(({ capabilities }) => has(capabilities, `${kind}.imports`));
  let [body, from, after] = ["", 0, ""];
  for (const { start, end, written, alone, ...found } of importsOf(tree, file.path, document.body)) {
    // Where nothing expands it, `@path` is a hint to the model, and starts at the root.
    const named = unescapePath(written);
    const path = found.path ?? (tree.has(named) && !/^\/|\.\.\//.test(named) ? named : undefined);
    const taken = path === undefined ? undefined : takenAt(path);
    const quoted = `\`${written}\`${alone ? "\n" : ""}`;
    let text = document.body.slice(start, end);
    if (taken) {
      const arrives = arrivesAnyway(item, taken) && !isVersion?.(taken.file.path);
      const inlined = arrives || !(alone || expands) ? "" : `${taken.document.body.trim()}\n`;
      text = alone ? inlined : quoted;
      if (!alone && inlined !== "") after += `\n${inlined}`;
    } else if (path === undefined) {
      if (alone && namesADocument(written)) {
        text = `\`@${written}\`\n`;
        note(item, `it imports ${written}, which does not exist, so the line is now plain text`);
      } else if (!alone && mayBeWritten(posix.normalize(written))) {
        // If a compile created that file, the word would import an output.
        text = `\`@${written}\``;
      }
    } else if (!alone && !(expands && found.path)) {
      text = `\`@${written}\``;
    } else {
      // Not every tool imports a word that starts with a digit, so such a path gets a `./`.
      const spelled = escapePath(isPortable(path) ? path : `./${path}`);
      if (path !== named.replace(/^\.\//, "") || !isPortable(written)) text = text.replace(written, () => spelled);
      if (!alone && !mayBeMentioned(path)) after += `\n@${spelled}\n`;
    }
    body += document.body.slice(from, start) + text;
    from = end;
  }
  if (from === 0) return document.body;
  body = (body + document.body.slice(from)).replace(/^\n+/, "");
  return after === "" ? body : `${body.trimEnd()}\n${after}`;
}

/** Escapes lines such as `::end`, which are plain text to a tool but markers in the source. */
export function escapeMarkers(text: string): string {
  const marks = text.includes("::") ? findMarks(text, false) : [];
  const starts = marks.flatMap(({ type, start }) => (["fence", "parent", "escaped"].includes(type) ? start : []));
  return [0, ...starts].map((start, at) => text.slice(start, starts[at])).join("\\");
}

/** For a text whose imports start at the root already: a line that imports nothing becomes plain text. */
export function quoteDeadImports(tree: Tree, body: string): string {
  const dead = importsOf(tree, ".", body).filter(
    ({ path, written, alone }) => !path && alone && namesADocument(written),
  );
  return dead.reduceRight(
    (text, { start, end, written }) => `${text.slice(0, start)}\`@${written}\`\n${text.slice(end)}`,
    body,
  );
}

export function bodyForSource(item: NativeItem, context: ImportContext): string {
  return escapeMarkers(withRootImports(item, context));
}
