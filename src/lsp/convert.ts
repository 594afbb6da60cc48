/** Converts findings and their fixes to the types of the Language Server Protocol. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
import {
  type CodeAction,
  CodeActionKind,
  type Diagnostic,
  DiagnosticSeverity,
  type Range,
  type TextEdit,
} from "vscode-languageserver/node";
import { narrowSpan, parseEdited, textAt } from "../checks/fixes/edits.ts";
import type { Finding } from "../checks/rule.ts";
import type { Edit } from "../ir/diagnostic.ts";
import { offsetAt, positionAt, type Span } from "../syntax/text.ts";

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
};

export function uriOf(root: string, path: string): string {
  return pathToFileURL(join(root, path)).href;
}

export function rangeOf({ file, start, end }: Span): Range {
  const position = (offset: number) => {
    const { line, column } = positionAt(file, offset);
    return { line: line - 1, character: column - 1 };
  };
  return { start: position(start), end: position(Math.max(start, end)) };
}

export function toLspDiagnostic({ code, severity, at, message, help, related }: Finding, root: string): Diagnostic {
  return {
    source: "agf",
    code,
    severity: SEVERITIES[severity],
    range: rangeOf(at),
    message: `${message}\n${help}`,
    relatedInformation: related?.map((other) => ({
      location: { uri: uriOf(root, other.at.file.path), range: rangeOf(other.at) },
      message: other.note,
    })),
  };
}

/** A comment that silences the finding, where the file has a place for one. */
function suppression({ code, at }: Finding): TextEdit | undefined {
  const { file } = at;
  const { line } = positionAt(file, at.start);
  const start = offsetAt(file, { line, column: 1 });
  const headerEnd = file.text.startsWith("---\n") ? file.text.indexOf("\n---", 3) : -1;
  const isData = /\.ya?ml$/.test(file.path) || start <= headerEnd;
  // JSON has no comments, a line of TOML or of a rules script may lie inside a string, and nothing may stand before frontmatter.
  if (/\.(?:jsonc?|toml|rules)$/.test(file.path) || (line === 1 && headerEnd >= 0) || /^AGF00[35]$/.test(code))
    return undefined;
  const text = `agf-disable-next-line ${code}`;
  const edit = { at: { file, start, end: start }, text: isData ? `# ${text}\n` : `<!-- ${text} -->\n` };
  // Inside a YAML value of several lines, the comment would cut the value or become a part of it.
  if (isData && !isDeepStrictEqual(parseEdited(file, [edit])?.data, parseEdited(file, [])?.data)) return undefined;
  return { range: rangeOf(edit.at), newText: edit.text };
}

/** The edit that a "Did you mean" asks for. The loader may have changed the letter case of the misspelled word. */
function correctionOf({ at, typo }: Finding): Edit | undefined {
  if (!typo) return undefined;
  const [text, word] = [textAt(at), typo.written.toLowerCase()];
  const index = text.toLowerCase().indexOf(word);
  const part = narrowSpan(at, text.includes(typo.written) ? typo.written : text.slice(index, index + word.length));
  return textAt(part).toLowerCase() === word ? { at: part, text: typo.meant } : undefined;
}

export function actionsOf(finding: Finding, uri: string, root: string): CodeAction[] {
  const { fix, help, code } = finding;
  const common = { kind: CodeActionKind.QuickFix, diagnostics: [toLspDiagnostic(finding, root)] };
  const edits = fix?.edits?.map(({ at, text }) => ({ range: rangeOf(at), newText: text })) ?? [];
  const title = fix?.unsafe ? `${help} (unsafe fix)` : help;
  const actions: CodeAction[] = [];
  if (fix?.moveTo) {
    const move = { kind: "rename" as const, oldUri: uri, newUri: uriOf(root, fix.moveTo) };
    actions.push({
      ...common,
      title,
      edit: { documentChanges: [{ textDocument: { uri, version: null }, edits }, move] },
    });
  } else if (fix?.create) {
    const made = { uri: uriOf(root, fix.create.path), version: null };
    const start = { line: 0, character: 0 };
    const documentChanges = [
      { kind: "create" as const, uri: made.uri },
      { textDocument: made, edits: [{ range: { start, end: start }, newText: fix.create.text }] },
      { textDocument: { uri, version: null }, edits },
    ];
    actions.push({ ...common, title, edit: { documentChanges } });
  } else if (edits.length > 0) {
    actions.push({ ...common, title, isPreferred: !fix?.unsafe, edit: { changes: { [uri]: edits } } });
  }
  const correction = correctionOf(finding);
  if (correction && actions.length === 0) {
    const edit = { range: rangeOf(correction.at), newText: correction.text };
    actions.push({
      ...common,
      title: `Change to \`${correction.text}\``,
      isPreferred: true,
      edit: { changes: { [uri]: [edit] } },
    });
  }
  const comment = suppression(finding);
  if (comment)
    actions.push({ ...common, title: `Suppress ${code} on this line`, edit: { changes: { [uri]: [comment] } } });
  return actions;
}
