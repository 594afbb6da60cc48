/** Completion and hover. */
import {
  type CompletionItem,
  CompletionItemKind,
  type Hover,
  MarkupKind,
  type Position,
} from "vscode-languageserver/node";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { type Cursor, cursorIn } from "./cursor.ts";
import { type Subject, type Term, termsAt } from "./vocabulary.ts";

/** A file can have several roles, as a settings file with hooks has. */
function lookAt(document: TextDocument, position: Position, subjects: readonly Subject[]) {
  const found = cursorIn(document.uri, document.getText(), document.offsetAt(position));
  if (!found) return undefined;
  const termsOf = (cursor: Cursor): Term[] => subjects.flatMap((subject) => termsAt(subject, cursor));
  const cursor: Cursor = found.mayBeKey && termsOf(found).length === 0 ? { ...found, part: "key" } : found;
  const terms = [...new Map(termsOf(cursor).map((term) => [term.name, term])).values()];
  return { cursor, terms, range: { start: document.positionAt(cursor.start), end: document.positionAt(cursor.end) } };
}

function markdownOf(term: Term | undefined) {
  const value = term?.explain();
  return value ? { kind: MarkupKind.Markdown, value } : undefined;
}

export function complete(document: TextDocument, position: Position, subjects: readonly Subject[]): CompletionItem[] {
  const seen = lookAt(document, position, subjects);
  if (!seen) return [];
  const { cursor, terms, range } = seen;
  const isKey = cursor.part === "key";
  const colon =
    isKey && !/["':]/.test(document.getText().charAt(cursor.end)) && !/\.jsonc?$/i.test(document.uri) ? ": " : "";
  return terms
    .filter(({ name }) => !cursor.siblings.includes(name))
    .map((term) => ({
      label: term.name,
      kind: isKey ? CompletionItemKind.Property : CompletionItemKind.EnumMember,
      documentation: markdownOf(term),
      textEdit: { range, newText: term.name + colon },
    }));
}

export function hover(document: TextDocument, position: Position, subjects: readonly Subject[]): Hover | null {
  const seen = lookAt(document, position, subjects);
  const word = seen && document.getText(seen.range);
  const contents = markdownOf(seen?.terms.find(({ name }) => name === word));
  return contents ? { contents, range: seen?.range } : null;
}
