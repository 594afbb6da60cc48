/** Prints a TOML document, or edits one in place so that the user's layout and comments stay. */
import { type AST, getStaticTOMLValue } from "toml-eslint-parser";
import { type Fields, isFields, type KeyPath, type Value } from "../../syntax/data.ts";
import { parseTomlTree, printTomlKey, printTomlPairs, printTomlValue } from "../../syntax/toml.ts";
import { editCommaList, Layout, type NewMember } from "./layout.ts";
import {
  type Addition,
  applySplices,
  type ContainerEdit,
  insertion,
  lineEndOf,
  type Range,
  type Splice,
} from "./splice.ts";

function dottedKey(path: KeyPath): string {
  return path.flatMap((step) => (typeof step === "string" ? printTomlKey(step) : [])).join(".");
}

/** Whether a value is written under `[headers]` and not as `key = value`. */
function needsHeader(value: Value | undefined): boolean {
  return isFields(value) || (Array.isArray(value) && value.length > 0 && value.every(isFields));
}

function split(fields: Fields, path: KeyPath): { pairs: string; tables: string[] } {
  const entries = Object.entries(fields);
  return {
    pairs: printTomlPairs(Object.fromEntries(entries.filter(([, value]) => !needsHeader(value)))),
    tables: entries.flatMap(([key, value]) => (needsHeader(value) ? printTables([...path, key], value as Value) : [])),
  };
}

/**
 * The sections for a table or a list of tables, each without its last line break. A path that ends in an index is an
 * element.
 */
function printTables(path: KeyPath, value: Value): string[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => printTables([...path, index], item));
  const { pairs, tables } = split(value as Fields, path);
  const isElement = typeof path.at(-1) === "number";
  if (!isElement && pairs === "" && tables.length > 0) return tables;
  const header = isElement ? `[[${dottedKey(path)}]]` : `[${dottedKey(path)}]`;
  return [`${header}\n${pairs}`.slice(0, -1), ...tables];
}

export function printToml(data: Fields): string {
  const { pairs, tables } = split(data, []);
  return [...(pairs === "" ? [] : [pairs]), ...tables.map((table) => `${table}\n`)].join("\n");
}

interface TomlSection {
  /** Absent for the pairs at the top of the file. */
  header?: Range;
  /** The end of its last pair, or of its header. */
  end: number;
  previous?: TomlSection;
}

type Inline = AST.TOMLArray | AST.TOMLInlineTable;

/** Where a value of the document is written: under headers, as dotted keys, or inline. */
interface TomlPart {
  children: Map<string | number, TomlPart>;
  /** Set if it is written as one value. */
  value?: AST.TOMLContentNode;
  /** Set if it has a header of its own. */
  section?: TomlSection;
  /** The sections whose headers are at or below it. */
  sections: TomlSection[];
  /** The pairs at or below it that have lines of their own. */
  pairs: Range[];
  /** The last pair that defines it by a dotted key, and that key up to here. */
  dotted?: { prefix: KeyPath; pair: Range; section?: TomlSection };
  /** The brackets that it is in, and which of their members make it up. */
  within?: { list: Inline; members: number[] };
}

function rangeOf({ range: [start, end] }: { range: AST.Range }): Range {
  return { start, end };
}

function newPart(): TomlPart {
  return { children: new Map(), sections: [], pairs: [] };
}

/** The part at each step of `path`. */
function descend(from: TomlPart, path: KeyPath): TomlPart[] {
  let part = from;
  return path.map((step) => {
    const child = part.children.get(step) ?? newPart();
    part.children.set(step, child);
    part = child;
    return child;
  });
}

function addPair(parent: TomlPart, pair: AST.TOMLKeyValue, section?: TomlSection): TomlPart[] {
  const key = getStaticTOMLValue(pair.key);
  const parts = descend(parent, key);
  for (const [depth, part] of parts.entries()) {
    if (depth === key.length - 1) addValue(part, pair.value);
    else part.dotted = { prefix: key.slice(0, depth + 1), pair: rangeOf(pair), section };
  }
  return parts;
}

function membersOf(list: Inline): (AST.TOMLKeyValue | AST.TOMLContentNode)[] {
  return list.type === "TOMLArray" ? list.elements : list.body;
}

function addValue(part: TomlPart, value: AST.TOMLContentNode): void {
  part.value = value;
  if (value.type === "TOMLValue") return;
  for (const [index, member] of membersOf(value).entries()) {
    const parts = member.type === "TOMLKeyValue" ? addPair(part, member) : descend(part, [index]);
    if (member.type !== "TOMLKeyValue") addValue(parts[0] as TomlPart, member);
    for (const inner of parts) {
      inner.within ??= { list: value, members: [] };
      inner.within.members.push(index);
    }
  }
}

function outlineOf(text: string, program: AST.TOMLProgram): TomlPart {
  let section: TomlSection = { end: 0 };
  const root: TomlPart = { ...newPart(), section };
  const addPairs = (above: TomlPart[], pairs: AST.TOMLKeyValue[]): void => {
    for (const pair of pairs) {
      for (const part of [...above, ...addPair(above.at(-1) as TomlPart, pair, section)])
        part.pairs.push(rangeOf(pair));
      section.end = pair.range[1];
    }
  };
  for (const node of program.body[0].body) {
    if (node.type === "TOMLKeyValue") {
      addPairs([root], [node]);
      continue;
    }
    const closing = text.indexOf("]", node.key.range[1]) + (node.kind === "array" ? 2 : 1);
    section = { header: { start: node.range[0], end: closing }, end: closing, previous: section };
    const parts = [root, ...descend(root, node.resolvedKey)];
    for (const part of parts) part.sections.push(section);
    (parts.at(-1) as TomlPart).section = section;
    addPairs(parts, node.body);
  }
  return root;
}

/** Follows a header that agf added to a table which had none, so that it can be removed with its last pair. */
const ADDED_HEADER_COMMENT = " # added by agf";

/** Every line is handled together with the line break before it, so that a file's last bytes never change. */
class TomlEditor {
  readonly #splices: Splice[] = [];
  /** They follow new pairs at the same offset, and deeper ones come first: each must stay under its own header. */
  readonly #newSections: { depth: number; splice: Splice }[] = [];
  readonly #inline = new Map<Inline, { removed: Set<number>; added: NewMember[] }>();

  constructor(
    readonly layout: Layout,
    readonly root: TomlPart,
  ) {}

  edit({ path, removed, replaced, added }: ContainerEdit): void {
    const parent = path.reduce((part, step) => part.children.get(step) as TomlPart, this.root);
    const additions = [...added];
    const gone = removed.map((member) => parent.children.get(member) as TomlPart);
    for (const [member, value] of replaced) {
      const part = parent.children.get(member) as TomlPart;
      if (part.value && this.layout.commentsIn(rangeOf(part.value)).length === 0) {
        this.#splices.push({ ...rangeOf(part.value), text: printTomlValue(value) });
      } else {
        gone.push(part);
        additions.push(typeof member === "string" ? { key: member, value } : { before: member, value });
      }
    }
    for (const part of gone) this.#remove(part);
    if (parent.value || parent.within) this.#addInline(parent, additions);
    else this.#addLines(parent, path, additions);
    if (additions.every(({ value }) => needsHeader(value))) this.#removeAddedHeader(parent, new Set(gone));
  }

  result(): string {
    const inline = [...this.#inline].flatMap(([list, { removed, added }]) =>
      editCommaList(this.layout, { ...rangeOf(list), members: membersOf(list).map(rangeOf) }, removed, added),
    );
    const sections = this.#newSections.sort((a, b) => b.depth - a.depth).map(({ splice }) => splice);
    return applySplices(this.layout.text, [...inline, ...this.#splices, ...sections]);
  }

  #changesTo(list: Inline): { removed: Set<number>; added: NewMember[] } {
    const changes = this.#inline.get(list) ?? { removed: new Set(), added: [] };
    this.#inline.set(list, changes);
    return changes;
  }

  #remove({ within, pairs, sections }: TomlPart): void {
    for (const index of within?.members ?? []) this.#changesTo(within?.list as Inline).removed.add(index);
    for (const pair of pairs) this.#removeLine(pair, false);
    for (const { header } of sections) this.#removeLine(header as Range, true);
  }

  /** A header is removed together with the blank line above it. */
  #removeLine(line: Range, withBlankLine: boolean): void {
    const { layout } = this;
    const own = layout.breakBefore(line.start) ?? line.start;
    const start = withBlankLine && layout.text[own - 1] === "\n" ? (layout.breakBefore(own) ?? own) : own;
    const end = layout.restOfLine(line.end);
    const comment = layout.text.slice(line.end, end).replace(ADDED_HEADER_COMMENT, "").trim();
    this.#splices.push({ start, end, text: layout.keptComments(line) + (comment && layout.eol + comment) });
  }

  #removeAddedHeader({ section, children }: TomlPart, gone: Set<TomlPart>): void {
    if (!section?.header || !this.layout.text.startsWith(ADDED_HEADER_COMMENT, section.header.end)) return;
    const staysWithoutHeader = (part: TomlPart): boolean => !gone.has(part) && Boolean(part.value ?? part.dotted);
    if (![...children.values()].some(staysWithoutHeader)) this.#removeLine(section.header, true);
  }

  #addInline({ value: own, within, dotted }: TomlPart, additions: Addition[]): void {
    const prefix = own ? [] : (dotted?.prefix ?? []);
    for (const { key, before, value } of additions) {
      const text = (key === undefined ? "" : `${dottedKey([...prefix, key])} = `) + printTomlValue(value);
      const member = { before: typeof before === "number" ? before : undefined, print: () => text };
      this.#changesTo((own ?? within?.list) as Inline).added.push(member);
    }
  }

  #endOf({ end }: Pick<TomlSection, "end">): number {
    // A schema directive counts only on the first line.
    if (end === 0) return /^\r?\n#:schema.*/.exec(this.layout.text)?.[0].length ?? 0;
    return this.layout.restOfLine(end);
  }

  #addSection(at: number, depth: number, section: string): void {
    const isFirstLine = this.layout.text === this.layout.eol && this.#splices.length + this.#newSections.length === 0;
    const text = `${isFirstLine ? "\n" : "\n\n"}${section}`.replaceAll("\n", this.layout.eol);
    this.#newSections.push({ depth, splice: insertion(at, text) });
  }

  #addLines(parent: TomlPart, path: KeyPath, additions: Addition[]): void {
    const { layout } = this;
    const ends = [parent.sections.at(-1), parent.dotted?.section].map((section) => section?.end ?? 0);
    const last = parent === this.root ? layout.text.search(/(?:\r?\n)?$/) : this.#endOf({ end: Math.max(...ends) });
    const isPair = ({ key, value }: Addition): boolean => key !== undefined && !needsHeader(value);
    const prefix = parent.section ? [] : (parent.dotted?.prefix ?? []);
    const pairs = additions
      .filter(isPair)
      .map(({ key, value }) => `${dottedKey([...prefix, key as string])} = ${printTomlValue(value)}`);
    const after = parent.section ?? parent.dotted?.pair;
    if (after) {
      const indent = after.end === 0 ? "" : layout.indentAt(after.end);
      for (const pair of pairs) this.#splices.push(insertion(this.#endOf(after), layout.eol + indent + pair));
    } else if (pairs.length > 0) {
      this.#addSection(last, path.length, [`[${dottedKey(path)}]${ADDED_HEADER_COMMENT}`, ...pairs].join("\n"));
    }
    for (const { key, before, value } of additions.filter((addition) => !isPair(addition))) {
      const next = typeof before === "number" ? parent.children.get(before)?.section?.previous : undefined;
      for (const section of printTables([...path, key ?? 0], value as Value))
        this.#addSection(next ? this.#endOf(next) : last, path.length, section);
    }
  }
}

/** Edits a TOML document. Every byte that the edits do not name stays. */
export function editToml(original: string, edits: readonly ContainerEdit[]): string {
  const text = lineEndOf(original) + original;
  // The parser gives a number at the very end of a text too short a range.
  const program = parseTomlTree({ path: "", text: `${text}\n` });
  const editor = new TomlEditor(new Layout(text, program.comments.map(rangeOf)), outlineOf(text, program));
  for (const edit of edits) editor.edit(edit);
  return editor.result().replace(/^\r?\n/, "");
}
