/** Ways of writing a file that agf reads as meant, and that some tool does not. */
import { type ParseError, parse, visit } from "jsonc-parser";
import type { Flaw } from "../../../../capabilities/schemas/types.ts";
import { TARGETS } from "../../../../targets/index.ts";
import { lookUp, unique } from "../../../syntax/data.ts";
import type { Repair } from "../../../syntax/document.ts";
import { restOfLine, type Span, type TextFile } from "../../../syntax/text.ts";
import {
  formatOf,
  insert,
  lineStart,
  renameKey,
  replace,
  textAt,
  together,
  unsafe,
  valueSpan,
} from "../../fixes/edits.ts";
import { type Fix, TEXTS } from "../../rule.ts";
import type { Project, Reader, Subject } from "../../subject.ts";
import { brief, codeList, entriesAt, isBlank, textField } from "../../views/fields.ts";
import { handlerFlaws } from "../hooks/flaws.ts";
import { matchesAll } from "../instructions/globs.ts";
import { keysKnownTo } from "./keys.ts";
import { isLineFormat } from "./values.ts";

export interface Found {
  flaw: Flaw;
  at: Span;
  /** Completes "because ...". */
  cause: string;
  help: string;
  fix?: Fix;
  /** The readers that it concerns, if not all. */
  readers?: Reader[];
}

/** Frontmatter that comments or blank lines push off the first line. */
export function preambleOf(file: TextFile): Found | undefined {
  let start = file.text.search(/\S/);
  while (start >= 0 && file.text.startsWith("<!--", start)) {
    const end = file.text.indexOf("-->", start);
    const gap = end < 0 ? -1 : file.text.slice(end + 3, end + 1000).search(/\S/);
    start = gap < 0 ? -1 : end + 3 + gap;
  }
  if (start <= 0 || !/^---[ \t]*\n[\w-]+:/.test(file.text.slice(start, start + 200))) return undefined;
  const closer = file.text.indexOf("\n---", start);
  if (closer < 0) return undefined;
  const [before, end] = [file.text.slice(0, start).trim(), restOfLine(file, closer + 1).end];
  return {
    flaw: "preamble",
    at: restOfLine(file, 0),
    cause: `${before === "" ? "white space" : "a comment"} stands before the frontmatter`,
    help: "Make `---` the very first line.",
    fix: together(replace({ file, start: 0, end: start }, ""), insert(file, end, before === "" ? "" : `\n${before}`)),
  };
}

function looseValue({ at, strict }: Repair): Found {
  const written = textAt(at);
  const isItem = /^\s*- +$/.test(at.file.text.slice(lineStart(at.file.text, at.start), at.start));
  const found = { at, help: `Write it as \`${brief(strict)}\`.`, fix: replace(at, strict) };
  if (/^\[[^[\]]*\]$/.test(written) && strict.startsWith('"')) {
    return { ...found, flaw: "list-for-text", cause: "YAML reads this value as a list, where text is needed" };
  }
  if (isItem && written.startsWith("*"))
    return { ...found, flaw: "bare-item", cause: "an unquoted `*` is not valid YAML" };
  return /^[^"'[{*]/.test(written) && /:(?:\s|$)/.test(written)
    ? { ...found, flaw: "bare-colon", cause: "`: ` in an unquoted value is not valid YAML" }
    : { ...found, flaw: "loose-yaml", cause: "this value is not valid YAML without quotes" };
}

function* jsonFlaws(file: TextFile): Generator<Found> {
  const comments: Span[] = [];
  visit(file.text, { onComment: (start, length) => void comments.push({ file, start, end: start + length }) });
  if (comments[0]) {
    const help = "Move the comments out of this file.";
    yield { flaw: "json-comment", at: comments[0], cause: "JSON has no comments", help };
  }
  const errors: ParseError[] = [];
  parse(file.text, errors, { allowEmptyContent: true });
  for (const offset of unique(errors.map((error) => error.offset))) {
    const start = file.text.lastIndexOf(",", offset);
    const at = { file, start, end: start + 1 };
    const fix = file.text.slice(start + 1, offset).trim() === "" ? replace(at, "") : undefined;
    yield {
      flaw: "trailing-comma",
      at,
      cause: "JSON allows no comma after the last item",
      help: "Remove the comma.",
      fix,
    };
  }
}

function* foreignGlobKeys({ document, tool, readers }: Subject): Generator<Found> {
  const own = tool.rules?.globs?.key;
  const keysOf = ({ target, schema }: Reader) => [target.rules?.globs?.key, ...(schema.globKeys ?? [])];
  const blind = readers.filter((reader) => keysOf(reader).every((key) => isBlank(lookUp(document.data, key ?? ""))));
  const isNarrow = (key: string): boolean => entriesAt(document, [key]).some(({ text }) => !matchesAll(text));
  const key = TARGETS.flatMap(({ rules }) => rules?.globs?.key ?? []).find(isNarrow);
  if (!own || !key || document.data.alwaysApply === true || !blind.some(({ target }) => target === tool)) return;
  const [cause, fix] = [`\`${key}\` is another tool's key`, unsafe(renameKey(document, [key], own))];
  yield {
    flaw: "foreign-globs-key",
    at: document.locate([key], "key"),
    cause,
    help: `Rename it to \`${own}\`.`,
    fix,
    readers: blind,
  };
}

function* foreignTools({ document, tool }: Subject): Generator<Found> {
  const names = entriesAt(document, ["tools"]).map(({ text }) => text);
  const own = Object.values(tool.capabilities.tools ?? {}).flat();
  const isForeign = (name: string): boolean => /^[A-Z]/.test(name) && !own.includes(name);
  const isText = textField(document, "tools") !== undefined;
  if (!isText && !names.some(isForeign)) return;
  const meant = unique(
    names.flatMap((name) => (isForeign(name) ? (lookUp(tool.capabilities.tools, name) ?? []) : name)),
  );
  const cause = isText ? "`tools` is not a list" : `it has no tool ${codeList(names.filter(isForeign))}`;
  yield {
    flaw: "foreign-tools",
    at: valueSpan(document, ["tools"]),
    cause,
    help: `Write \`tools: [${meant.join(", ")}]\`.`,
  };
}

export function* flawsOf(subject: Subject, project: Project): Generator<Found> {
  const { document, kind, readers, bom, path } = subject;
  const { file } = document;
  const minds = (flaw: Flaw): Reader[] => readers.filter(({ schema }) => schema.flaws?.[flaw]);
  const top = restOfLine(file, 0);
  if (bom) {
    const help = "Save it as UTF-8 without a byte order mark.";
    yield { flaw: "bom", at: top, cause: "it starts with a byte order mark", help, fix: { dropBom: true } };
  }
  if (project.tree.links.has(path)) {
    yield {
      flaw: "linked-file",
      at: top,
      cause: "it is a symbolic link",
      help: "Replace the link with a copy of the file.",
    };
  }
  if (formatOf(file) === "json") yield* jsonFlaws(file);
  const preamble = TEXTS.includes(kind) && kind !== "instructions" ? preambleOf(file) : undefined;
  if (preamble) yield preamble;
  yield* document.repairs.map(looseValue);
  if (isLineFormat(subject) && /^[|>][+-]?\n/.test(textAt(valueSpan(document, ["description"])))) {
    const [at, text] = [valueSpan(document, ["description"]), textField(document, "description") ?? ""];
    const [cause, fix] = ["it reads only the key's own line", replace(at, text.replace(/\s+/g, " "))];
    yield { flaw: "block-text", at, cause, help: "Write the description on one line.", fix };
  }
  if (kind === "rule") yield* foreignGlobKeys(subject);
  if (minds("foreign-tools").length > 0) yield* foreignTools(subject);
  for (const reader of minds("unknown-key")) {
    const known = keysKnownTo(reader.target, kind, reader.schema);
    for (const key of Object.keys(document.data).filter((name) => !known.includes(name))) {
      const [at, help] = [document.locate([key], "key"), `Remove \`${brief(key)}\`.`];
      yield { flaw: "unknown-key", at, cause: `it does not know the key \`${brief(key)}\``, help, readers: [reader] };
    }
  }
  yield* handlerFlaws(subject, project);
}
