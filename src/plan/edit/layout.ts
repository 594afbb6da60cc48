/** Finds the lines, blanks and comments of a text, and edits its comma-separated lists in the same layout. */
import { countWhile } from "../../syntax/data.ts";
import { insertion, lineEndOf, type Range, type Splice } from "./splice.ts";

/** The lines, blanks and comments of a text that is being edited. */
export class Layout {
  readonly eol: string;
  readonly #commentByStart: Map<number, Range>;
  readonly #commentEnds: Set<number>;

  constructor(
    readonly text: string,
    readonly comments: readonly Range[],
  ) {
    this.eol = lineEndOf(text);
    this.#commentByStart = new Map(comments.map((comment) => [comment.start, comment]));
    this.#commentEnds = new Set(comments.flatMap(({ start, end }) => (text.startsWith("/*", start) ? [] : end)));
  }

  #past(pattern: RegExp, offset: number): number {
    pattern.lastIndex = offset;
    return offset + (pattern.exec(this.text)?.[0].length ?? 0);
  }

  /** Where the spaces and tabs before `offset` start. */
  blanksBefore(offset: number): number {
    let at = offset;
    while (this.text[at - 1] === " " || this.text[at - 1] === "\t") at--;
    return at;
  }

  /** Where the line break before `offset` starts, if only blanks lie between. */
  breakBefore(offset: number): number | undefined {
    const at = this.blanksBefore(offset);
    if (this.text[at - 1] !== "\n") return undefined;
    return at - (this.text[at - 2] === "\r" ? 2 : 1);
  }

  indentAt(offset: number): string {
    const start = this.text.lastIndexOf("\n", offset - 1) + 1;
    return this.text.slice(start, this.#past(/[ \t]*/y, start));
  }

  /** Past the comments that follow on this line, and past its last blanks if it then ends. */
  restOfLine(offset: number): number {
    const next = this.#past(/[ \t]*/y, offset);
    const comment = this.#commentByStart.get(next);
    if (comment) return this.restOfLine(comment.end);
    return this.endsLine(next) ? next : offset;
  }

  endsLine(offset: number): boolean {
    return /^[\r\n]?$/.test(this.text.charAt(this.#past(/[ \t]*/y, offset)));
  }

  endsLineComment(offset: number): boolean {
    return this.#commentEnds.has(offset);
  }

  /** The next character that is neither white space nor in a comment. */
  nextToken(offset: number): number {
    let at = this.#past(/\s*/y, offset);
    for (let comment = this.#commentByStart.get(at); comment; comment = this.#commentByStart.get(at))
      at = this.#past(/\s*/y, comment.end);
    return at;
  }

  commentsIn({ start, end }: Range): Range[] {
    const { comments } = this;
    const first = countWhile(comments, (comment) => comment.start < start);
    return comments.slice(
      first,
      countWhile(comments, (comment) => comment.end <= end),
    );
  }

  /** The comments in a range that is removed, each on a line of its own. They are the user's, so they stay. */
  keptComments(range: Range): string {
    const lines = this.commentsIn(range).map(({ start, end }) => this.text.slice(start, end));
    return lines.map((line) => this.eol + this.indentAt(range.start) + line).join("");
  }
}

/** What is between brackets: a JSON object or list, a TOML list or inline table. */
interface CommaList extends Range {
  members: Range[];
  /** The indent of one level, if the first member of an empty list is to get a line of its own. */
  indentUnit?: string;
}

export interface NewMember {
  /** The index of the old member that it goes before; default: last. */
  before?: number;
  /** `indent` is absent where it shares its line. */
  print(indent: string | undefined): string;
}

function commaAfter(layout: Layout, { end }: Range): number | undefined {
  const next = layout.nextToken(end);
  return layout.text[next] === "," ? next : undefined;
}

function removal(layout: Layout, member: Range, isFirst: boolean): Splice[] {
  const comma = commaAfter(layout, member);
  const lineBreak = layout.breakBefore(member.start);
  const leadsLine = isFirst && lineBreak === undefined;
  const comments = layout.keptComments(member);
  const start = leadsLine ? member.start : (lineBreak ?? layout.blanksBefore(member.start));
  // What follows on the member's line must not end up in a comment.
  const afterComment = comments !== "" || (lineBreak !== undefined && layout.endsLineComment(lineBreak));
  const newLine = afterComment && !layout.endsLine(comma === member.end ? comma + 1 : member.end) ? layout.eol : "";
  const splices = [{ start, end: member.end, text: comments + newLine }];
  if (comma !== undefined)
    splices.push({ start: comma, end: comma + (leadsLine && layout.text[comma + 1] === " " ? 2 : 1), text: "" });
  return splices;
}

/** Members for a list in which no old one stays. */
function fillEmptyList(layout: Layout, list: CommaList, added: NewMember[]): Splice[] {
  const lastComment = layout.commentsIn({ start: list.members.at(-1)?.end ?? list.start, end: list.end }).at(-1);
  const hasComments = layout.commentsIn(list).length > 0;
  const [first] = list.members;
  // The line of the opening bracket may have moved since the list was filled, so the indent comes from its members.
  const outer =
    first && layout.breakBefore(first.start) !== undefined
      ? layout.indentAt(first.start).slice(0, -(list.indentUnit?.length ?? 0))
      : layout.indentAt(list.start);
  const closing = list.indentUnit === undefined || hasComments ? "" : layout.eol + outer;
  const splices: Splice[] = [];
  const last = list.members.at(-1);
  if (last && layout.text.startsWith(closing, last.end))
    splices.push({ start: last.end, end: last.end + closing.length, text: "" });
  if (added.length === 0) return splices;
  if (list.indentUnit === undefined)
    return [insertion(list.start + 1, added.map(({ print }) => print(undefined)).join(", ")), ...splices];
  const indent = outer + list.indentUnit;
  const text = added.map(({ print }) => layout.eol + indent + print(indent)).join(",") + closing;
  return [insertion(lastComment?.end ?? list.start + 1, text), ...splices];
}

/** New members after `previous`, or before `next` at the head of the list, laid out like that neighbor. */
function insertMembers(
  layout: Layout,
  list: CommaList,
  added: NewMember[],
  at: Neighbors,
  endsInComma: boolean,
): Splice {
  const model = at.previous ?? (at.next as Range);
  const indent = layout.breakBefore(model.start) === undefined ? undefined : layout.indentAt(model.start);
  if (indent === undefined && !at.previous)
    return insertion(model.start, added.map(({ print }) => `${print(undefined)}, `).join(""));
  const lead = indent === undefined ? " " : layout.eol + indent;
  const text = added.map(({ print }) => lead + print(indent)).join(",") + (endsInComma ? "," : "");
  const comma = at.previous && commaAfter(layout, at.previous);
  const offset = comma === undefined ? (at.previous?.end ?? list.start + 1) : comma + 1;
  return insertion(indent === undefined ? offset : layout.restOfLine(offset), text);
}

interface Neighbors {
  previous?: Range;
  next?: Range;
}

/** Removing a member undoes its insertion exactly. */
export function editCommaList(layout: Layout, list: CommaList, removed: Set<number>, added: NewMember[]): Splice[] {
  const { members } = list;
  const waiting = new Map<number, NewMember[]>();
  for (const member of added) {
    const index = member.before === undefined || removed.has(member.before) ? members.length : member.before;
    if (!waiting.get(index)?.push(member)) waiting.set(index, [member]);
  }
  const splices: Splice[] = [];
  let previous: Range | undefined;
  for (const [index, member] of members.entries()) {
    if (removed.has(index)) {
      splices.push(...removal(layout, member, !previous));
      continue;
    }
    const before = waiting.get(index);
    if (before) splices.push(insertMembers(layout, list, before, { previous, next: member }, true));
    previous = member;
  }
  const atEnd = waiting.get(members.length) ?? [];
  if (!previous) return [...splices, ...fillEmptyList(layout, list, atEnd)];

  const hasTrailingComma = commaAfter(layout, members.at(-1) as Range) !== undefined;
  const comma = commaAfter(layout, previous);
  const needsComma = hasTrailingComma || atEnd.length > 0;
  if (needsComma && comma === undefined) splices.push(insertion(previous.end, ","));
  if (!needsComma && comma !== undefined) splices.push({ start: comma, end: comma + 1, text: "" });
  if (atEnd.length > 0) splices.push(insertMembers(layout, list, atEnd, { previous }, hasTrailingComma));
  return splices;
}
