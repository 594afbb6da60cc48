/** Cuts a Markdown body into segments at its `::target` fences and `@path` imports. */

import { posix } from "node:path";
import { KNOWN_IDS } from "../../capabilities/ids.ts";
import { realPathIn } from "../disk/read.ts";
import { type Code, collect, error, warning } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Draft, Segment } from "../ir/source.ts";
import type { Document } from "../syntax/document.ts";
import { inMib, LIMITS } from "../syntax/limits.ts";
import { escapePath, unescapePath } from "../syntax/quoting.ts";
import type { Span } from "../syntax/text.ts";
import type { Advice } from "../syntax/words.ts";
import { targetHelp } from "./config.ts";
import type { DeniedBy } from "./denied.ts";
import type { SourceFiles } from "./files.ts";
import { importedDocument, isPortable, mayBeMentioned, namesADocument } from "./imports.ts";
import { isPersonalLayer } from "./layer.ts";
import { type Fence, fenceAdmits, findMarks, idsOn, type Mark } from "./marks.ts";

/** Where a piece of text is: the chain of files that import it, its fence, and the offset of the first import. */
interface Position {
  chain: string[];
  only?: string[];
  importOffset?: number;
}

export interface BodyOptions {
  /** Whether to look at the `@word`s at all. */
  words: boolean;
  /** Whether `@path` means an import in this kind of spec. */
  imports: boolean;
  /** False to leave an import's line for the tool to expand. */
  inline: boolean;
  /** The text that replaces a `::parent` line. If absent, the line is ordinary text. */
  parent?: Segment[];
  deniedBy: DeniedBy;
}

/** A pack is untrusted input, so it imports only its own files. */
function packFolderOf({ layer }: Draft): string | undefined {
  return layer.startsWith("pack:") ? `${SOURCE_FOLDER}/packs/${layer.slice("pack:".length)}` : undefined;
}

/** In a spec a path starts at the project root, or at the rule's folder; in an imported file, beside that file. */
function resolveImport(files: SourceFiles, draft: Draft, importer: string, written: string): string | undefined {
  if (written.startsWith("/")) return undefined;
  const scope = draft.document.data.scope ?? draft.scope;
  const beside = posix.dirname(importer);
  const pack = packFolderOf(draft);
  if (pack) {
    const paths = [beside, pack].map((base) => posix.join(base, written));
    return paths.find((path) => path.startsWith(`${pack}/`) && files.kindOf(path) === "file");
  }
  const bases =
    importer === draft.document.file.path ? [".", typeof scope === "string" ? scope : ".", beside] : [beside, "."];
  return bases.map((base) => posix.join(base, written)).find((path) => files.kindOf(path) === "file");
}

const JOINED = "this fence marker is read as plain text, because it does not have a line of its own";
const REJOINED =
  "Give each marker a line of its own. With a blank line before and after it, a formatter leaves it there.";

class BodyCutter {
  readonly segments: Segment[] = [];
  /** Each import so far, with its fence: a file is inlined once. */
  private readonly inlined = new Set<string>();
  private size = 0;
  /** The segments before this index may be another spec's, and take no more text. */
  private closed = 0;

  constructor(
    private readonly files: SourceFiles,
    private readonly draft: Draft,
    private readonly options: BodyOptions,
  ) {}

  cut({ file, body, bodyStart }: Document, outer: Position): void {
    const mentioned: [string, Span, Position][] = [];
    let [place, from] = [outer, 0];
    let open: Span | undefined;
    const add = (text: string, quoted = text): void => this.add(place, bodyStart + from, text, quoted);
    for (const mark of findMarks(body, this.options.words)) {
      if (mark.start < from) continue;
      add(body.slice(from, mark.start));
      from = mark.start;
      const written = body.slice(mark.start, mark.end);
      const at = { file, start: bodyStart + mark.start, end: bodyStart + mark.start + written.trimEnd().length };
      if (mark.type === "fence") {
        if (open && mark.names !== undefined) this.warnOfOpenFence(open, at.start);
        open = mark.names === undefined ? undefined : at;
        place = { ...outer, only: mark.names === undefined ? outer.only : this.admittedBy(mark, at, outer) };
      } else if (mark.type === "parent") {
        if (this.options.parent && outer.chain.length === 1) this.inherit(this.options.parent, place);
        else add(written);
      } else if (mark.type === "conflict") {
        this.reportError("AGF003", at, "this file has an unresolved merge conflict", "Resolve it, then compile again.");
      } else if (mark.type === "indented") {
        const message = "an indented fence marker is read as plain text, so every tool gets what follows";
        this.files.diagnostics.push(
          warning("AGF010", at, message, "Remove the indentation from it and from its `::end`."),
        );
        add(written);
      } else if (mark.type === "joined") {
        if (open || mark.opens) this.files.diagnostics.push(warning("AGF010", at, JOINED, REJOINED));
      } else if (mark.type === "misspelt") {
        if (this.options.imports) this.warnOfSpelling(mark, at);
      } else if (mark.type === "tildes") {
        add(written, "`".repeat(written.length));
      } else if (mark.type === "word" && !isPortable(mark.word.slice(1))) {
        add(written);
      } else if (mark.type === "word") {
        const path = this.importedBy(mark, at);
        const quoted = `\`${mark.word}\`${written.slice(mark.word.length)}`;
        if (this.isDenied(mark, path, at)) {
          // In backticks, no tool loads the file either.
          add(quoted);
        } else if (mark.place === "line" && path !== undefined) {
          if (path !== null) this.inlineFile(path, at, place);
        } else if (path && !this.options.inline) {
          add(written);
        } else {
          // A tool with imports of its own would load a mentioned file a second time, unless it is in backticks.
          add(path || (this.options.imports && packFolderOf(this.draft)) ? quoted : written, quoted);
          if (path && mayBeMentioned(path) && this.draft.kind !== "review") mentioned.push([path, at, place]);
        }
      }
      from = mark.end;
    }
    add(body.slice(from));
    if (open) this.warnOfOpenFence(open);
    if (mentioned.length > 0 && !body.endsWith("\n")) add("\n");
    for (const [path, at, where] of mentioned) this.inlineFile(path, at, where, "\n");
  }

  private reportError(code: Code, at: Span, message: string, help: string | Advice): undefined {
    this.files.diagnostics.push(error(code, at, message, help));
  }

  /** `next` is where the next fence starts, if there is one. */
  private warnOfOpenFence(at: Span, next?: number): void {
    const text = at.file.text.slice(at.end, next).trim();
    // It is usual to omit `::end` before the next fence, and after the last paragraph.
    const hasMore = next === undefined && /\n\s*\n/.test(text.replace(/^#{1,6} .*\s*/, ""));
    if (!hasMore && !/\n#{1,6} /.test(text.replace(/^(```|~~~)[\s\S]*?^\1/gm, ""))) return;
    const end = next === undefined ? "the end of the file" : "the next fence";
    const message = `this fence has no \`::end\`, so the other tools get nothing from here to ${end}`;
    this.files.diagnostics.push(warning("AGF010", at, message, "Add `::end` after the text that the fence is for."));
  }

  private warnOfSpelling({ written, path }: Mark & { type: "misspelt" }, at: Span): void {
    // A name that is too long for the disk is no file either.
    if (!collect([], () => resolveImport(this.files, this.draft, at.file.path, path))) return;
    const message = `this names the file \`${path}\`, but is not spelled as an import, so it stays text`;
    const spelled = escapePath(path.replace(/^(?![A-Za-z._])/, "./"));
    const help = `Write \`@${spelled}\`; or put it in backticks if it is not an import.`;
    this.files.diagnostics.push(warning("AGF307", { ...at, end: at.start + written.length }, message, help));
  }

  private inherit(parent: Segment[], { only }: Position): void {
    const ids = (segment: Segment): string[] | undefined => only?.filter((id) => segment.only?.includes(id) ?? true);
    this.segments.push(...parent.map((segment) => (only ? { ...segment, only: ids(segment) } : segment)));
    const last = this.segments.at(-1);
    if (last && !last.text.endsWith("\n")) this.segments.push({ text: "\n", offset: last.offset, only: last.only });
    this.closed = this.segments.length;
  }

  private add({ chain, only, importOffset }: Position, offset: number, text: string, quoted: string): void {
    if (text === "") return;
    const imported = chain.length > 1 ? chain.at(-1) : undefined;
    const last = this.segments.length > this.closed ? this.segments.at(-1) : undefined;
    if (last && last.only === only && last.imported === imported && !last.reference) {
      if (last.quoted !== undefined || quoted !== text) last.quoted = (last.quoted ?? last.text) + quoted;
      last.text += text;
    } else {
      this.segments.push({
        text,
        offset: importOffset ?? offset,
        only,
        imported,
        quoted: quoted === text ? undefined : quoted,
      });
    }
  }

  private admittedBy(fence: Fence, at: Span, outer: Position): string[] {
    const named = idsOn(fence);
    const unknown = named.filter((name) => !KNOWN_IDS.has(name));
    const isJoined = KNOWN_IDS.has(named[0] ?? "") && (unknown.length > 2 || unknown.includes("::end"));
    if (isJoined) this.reportError("AGF010", at, "text follows this fence's targets on the same line", REJOINED);
    for (const id of isJoined ? [] : unknown) {
      this.reportError("AGF010", at, `this fence names \`${id}\`, which is not a target`, targetHelp(id));
    }
    const ids = fence.excludes ? [...KNOWN_IDS].filter((id) => fenceAdmits(fence, id)) : named;
    return ids.filter((id) => outer.only?.includes(id) ?? true);
  }

  /** The file that a word imports; null if that is a personal file, and undefined if the word is no import. */
  private importedBy({ word, place }: Mark & { type: "word" }, at: Span): string | null | undefined {
    if (place === "inert" || !this.options.imports) return undefined;
    const { files, draft } = this;
    const written = unescapePath(word.slice(1));
    const path = resolveImport(files, draft, at.file.path, written);
    if (!path && (place !== "line" || !namesADocument(written))) return undefined;
    // A personal file is absent on other machines, and the outputs must be the same there.
    // A spec that git ignores may still import the files that are kept with it.
    const own = draft.document.file.path;
    const isBeside = (): boolean =>
      [SOURCE_FOLDER, posix.dirname(own)].some((folder) =>
        realPathIn(files.root, path ?? written).startsWith(`${realPathIn(files.root, folder)}/`),
      );
    const isShared = (): boolean => !packFolderOf(draft) && !(isBeside() && files.isPersonal(own));
    if (!isPersonalLayer(draft.layer) && files.isPersonal(path ?? written) && isShared()) {
      const message = `git ignores \`${path ?? written}\`, so it is not inlined into files that get committed`;
      const help = `Import it from \`${SOURCE_FOLDER}/local/\`, or add it with \`git add -f\`.`;
      files.diagnostics.push(warning("AGF202", at, message, help));
      return null;
    }
    const help = `Correct the path, which starts at ${draft.layer.startsWith("pack:") ? "the pack's root" : "the project root"}; or put the word in backticks if it is not an import.`;
    return path ?? this.reportError("AGF307", at, `the imported file \`${written}\` does not exist`, help);
  }

  /** The file need not exist, since the text must be the same on a machine that lacks it. */
  private isDenied({ word, place }: Mark & { type: "word" }, path: string | null | undefined, at: Span): boolean {
    const written = unescapePath(word.slice(1));
    const by = place !== "inert" && (path || /[./]/.test(written)) && this.options.deniedBy(path ?? written);
    // A team may hide the whole source from agents, and its files still import each other.
    const isInSource = by && path && realPathIn(this.files.root, path).startsWith(`${SOURCE_FOLDER}/`);
    if (isInSource && this.options.deniedBy(this.draft.document.file.path) === by) return false;
    if (by && path && (place === "line" || mayBeMentioned(path))) {
      const message = `\`${by}\` hides \`${path}\` from agents, so its text is not inlined`;
      const help = "Put the word in backticks to only mention the file.";
      this.files.diagnostics.push(warning("AGF202", at, message, help));
    }
    return Boolean(by);
  }

  private inlineFile(path: string, at: Span, place: Position, before = ""): undefined {
    const { chain, only, importOffset = at.start } = place;
    if (!this.options.inline) {
      this.segments.push({
        text: `@${escapePath(path)}\n`,
        offset: importOffset,
        only,
        imported: path,
        reference: true,
      });
      return;
    }
    const isMention = before !== "";
    if (chain.includes(path) && isMention) return;
    if (chain.includes(path) || chain.length > LIMITS.importDepth) {
      const what = chain.includes(path) ? "form a cycle" : `go over ${LIMITS.importDepth} files deep`;
      return this.reportError("AGF308", at, `imports ${what}: ${[...chain, path].join(" -> ")}`, "Remove this import.");
    }
    if (this.inlined.has(`${path}\n${only}`) || this.inlined.has(`${path}\n${undefined}`)) return;
    this.inlined.add(`${path}\n${only}`);
    const refusals = this.files.diagnostics.length;
    const file = collect(this.files.diagnostics, () => this.files.text(this.files.entry(path)));
    for (const refusal of this.files.diagnostics.slice(refusals)) refusal.related = [{ at, note: "imported here" }];
    if (!file) return;
    this.size += file.text.length;
    if (this.size > LIMITS.specBytes) {
      return this.reportError("AGF025", at, `this spec imports over ${inMib(LIMITS.specBytes)}`, "Import less.");
    }
    const inner = { chain: [...chain, path], only, importOffset };
    this.add(inner, importOffset, before, before);
    this.cut(importedDocument(file), inner);
  }
}

export function cutBody(files: SourceFiles, draft: Draft, options: BodyOptions): Segment[] {
  const cutter = new BodyCutter(files, draft, options);
  cutter.cut(draft.document, { chain: [draft.document.file.path] });
  return cutter.segments;
}
