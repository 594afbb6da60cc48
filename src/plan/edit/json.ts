/** Prints a JSON document, or edits one in place so that the user's layout and comments stay. */
import { createScanner, type Node, parseTree, visit } from "jsonc-parser";
import type { Fields, KeyPath, Value } from "../../syntax/data.ts";
import { JSON_OPTIONS } from "../../syntax/json.ts";
import { editCommaList, Layout } from "./layout.ts";
import { applySplices, type ContainerEdit, type Range, type Splice } from "./splice.ts";

export function printJson(data: Fields): string {
  return `${JSON.stringify(data, null, 2)}\n`;
}

export function hasJsonValue(text: string): boolean {
  const scanner = createScanner(text, true);
  scanner.scan();
  return scanner.getTokenLength() > 0;
}

function rangeOf({ offset, length }: Node): Range {
  return { start: offset, end: offset + length };
}

/** Finds members by key without a search. Of a repeated key the last counts, as it does for the tools. */
function memberIndex(): (container: Node, member: string | number) => number {
  const indexes = new Map<Node, Map<unknown, number>>();
  return (container, member) => {
    if (typeof member === "number") return member;
    if (!indexes.has(container))
      indexes.set(container, new Map(container.children?.map((pair, index) => [pair.children?.[0]?.value, index])));
    return indexes.get(container)?.get(member) ?? -1;
  };
}

/** Edits a JSON object, which may have comments and trailing commas. Every byte that the edits do not name stays. */
export function editJson(text: string, edits: readonly ContainerEdit[]): string {
  const root = parseTree(text, [], JSON_OPTIONS) as Node;
  const comments: Range[] = [];
  if (/\/[/*]/.test(text))
    visit(text, { onComment: (start, length) => comments.push({ start, end: start + length }) }, JSON_OPTIONS);
  const layout = new Layout(text, comments);
  const first = root.children?.[0];
  const indentUnit = (first && layout.breakBefore(first.offset) !== undefined && layout.indentAt(first.offset)) || "  ";
  const print = (value: Value, indent: string | undefined): string =>
    indent === undefined
      ? JSON.stringify(value)
      : JSON.stringify(value, null, indentUnit).replaceAll("\n", layout.eol + indent);

  const indexOf = memberIndex();
  const valueAt = (container: Node, path: KeyPath): Node =>
    path.reduce((parent, step) => {
      const member = parent.children?.[indexOf(parent, step)] as Node;
      return member.type === "property" ? (member.children?.[1] as Node) : member;
    }, container);

  const splices = edits.flatMap(({ path, removed, replaced, added }): Splice[] => {
    const container = valueAt(root, path);
    const replacements = replaced.map(([member, value]): Splice => {
      const node = valueAt(container, [member]);
      const lineStart = node.parent?.type === "property" ? node.parent.offset : node.offset;
      const indent = layout.breakBefore(lineStart) === undefined ? undefined : layout.indentAt(lineStart);
      const kept = layout.keptComments(rangeOf(node));
      return { ...rangeOf(node), text: (kept && kept + layout.eol + (indent ?? "")) + print(value, indent) };
    });
    if (removed.length + added.length === 0) return replacements;
    const list = { ...rangeOf(container), members: container.children?.map(rangeOf) ?? [], indentUnit };
    const members = added.map(({ key, before, value }) => ({
      before: before === undefined ? undefined : indexOf(container, before),
      print: (indent?: string) => (key === undefined ? "" : `${JSON.stringify(key)}: `) + print(value, indent),
    }));
    const gone = new Set(removed.map((member) => indexOf(container, member)));
    return [...replacements, ...editCommaList(layout, list, gone, members)];
  });
  return applySplices(text, splices);
}
