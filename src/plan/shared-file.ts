/** Plans a shared JSON or TOML file: parses it, plans each entry, and edits the text in place. */
import { refuseFile, tooLarge, toTextFile } from "../disk/read.ts";
import type { EntryOutput } from "../ir/output.ts";
import { canonical, type Fields, isFields, unique, type Value } from "../syntax/data.ts";
import { type Document, SyntaxProblem } from "../syntax/document.ts";
import { isStrictJson, parseJson } from "../syntax/json.ts";
import { LIMITS } from "../syntax/limits.ts";
import { conflictOffset, restOfLine, type TextFile } from "../syntax/text.ts";
import { parseToml } from "../syntax/toml.ts";
import { editJson, hasJsonValue, printJson } from "./edit/json.ts";
import { lineEndOf } from "./edit/splice.ts";
import { editToml, printToml } from "./edit/toml.ts";
import { type EntryPlan, type EntryRecord, planEntries } from "./entries.ts";
import { creationRecords, type PathInput, type PathResult, rawText, writeSharedFile } from "./path-plan.ts";
import { entryKey, type ManifestRecord, NO_HASH } from "./records.ts";
import { isConflict, type PlannedFile, worstOf } from "./states.ts";
import { hashOfValue, ValueNode } from "./value-tree.ts";

type Format = EntryOutput["format"];

const FORMATS = {
  json: { parse: parseJson, print: printJson, edit: editJson },
  toml: { parse: parseToml, print: printToml, edit: editToml },
} as const;

export function formatOf(path: string): Format {
  return path.endsWith(".toml") ? "toml" : "json";
}

export function parseShared(format: Format, path: string, bytes: Buffer): Document {
  if (format === "toml" && bytes.length > LIMITS.tomlBytes) {
    throw tooLarge(path, bytes.length, LIMITS.tomlBytes, "Make it smaller, or list it under `sync.unmanaged`.");
  }
  const file = toTextFile(path, bytes);
  try {
    return FORMATS[format].parse(file);
  } catch (thrown) {
    const conflict = conflictOffset(file.text);
    if (conflict < 0) throw thrown;
    const help = "Resolve it, then run `agf compile`. For entries that agf generated, keep either version.";
    throw new SyntaxProblem("this file has an unresolved merge conflict", restOfLine(file, conflict), help);
  }
}

/** Writes the `/` of each comment mark in a string as an escape. The values stay the same, and so do real comments. */
function escapeCommentMarks(json: string): string {
  return json.replace(/\/\/.*|\/\*[\s\S]*?\*\/|"[^"\\\n]*(?:\\.[^"\\\n]*)*"/g, (token) =>
    token.startsWith('"')
      ? token.replace(/\\[^/]|(\\?\/(?=[/*])|(?<=\*)\/)/g, (text, mark) => (mark ? "\\u002f" : text))
      : token,
  );
}

/** `value` without the members, at any depth, that `shouldDrop` picks after their own members are filtered. */
function filterDeep(value: Value, shouldDrop: (member: Value) => boolean, sort = false): Value {
  const filterMember = (member: Value | undefined) => member && filterDeep(member, shouldDrop, sort);
  const stays = (member: Value | undefined): member is Value => member !== undefined && !shouldDrop(member);
  if (isFields(value)) {
    const members = Object.entries(value).map(([key, member]) => [key, filterMember(member)] as const);
    return Object.fromEntries(members.filter(([, member]) => stays(member)));
  }
  if (!Array.isArray(value)) return value;
  const items = value.map(filterMember).filter(stays);
  return sort ? items.map(canonical).sort() : items;
}

/** TOML cannot write some empty tables and lists, and they make no difference to a tool. */
function isEmptyContainer(value: Value): boolean {
  return (isFields(value) || Array.isArray(value)) && Object.keys(value).length === 0;
}

/** The data that these entries give in an empty file, if `data` holds the same values in any order. */
function freshData(outputs: EntryOutput[], data: Value): Fields | undefined {
  const root = new ValueNode({});
  planEntries(root, outputs, [], { isSelected: () => true, claimed: [], claimsEqual: false, claimsPlanned: false });
  const unordered = (value: Value): string => canonical(filterDeep(value, () => false, true));
  return unordered(root.value) === unordered(data) ? (root.value as Fields) : undefined;
}

/** Applies the changes of `root` to the text. The result is parsed again, and refused if it differs from the plan. */
function editedText(format: Format, file: TextFile, root: ValueNode): string {
  const { parse, edit } = FORMATS[format];
  const comparable = (value: Value): string => canonical(filterDeep(value, isEmptyContainer));
  try {
    const text = edit(file.text, [...root.edits()]);
    if (comparable(parse({ path: file.path, text }).data) === comparable(root.value)) return text;
  } catch {
    // Reported below, as a wrong result is.
  }
  const help = "Look for a key that appears twice, or list the file under `sync.unmanaged`.";
  throw refuseFile("AGF026", file.path, "agf cannot update its entries in this file without changing the rest", help);
}

/**
 * A planned grant that the user had already stays theirs, so agf does not record it as its own. It gets a `theirs`
 * record, so that a later run can tell when the user has removed it.
 */
function usersGrants(
  { records, isGrant, isSelected }: PathInput,
  outputs: EntryOutput[],
  plan: EntryPlan,
): EntryRecord[] {
  const isOwn = ({ kind }: EntryRecord): boolean => kind === "key" || kind === "item" || kind === "default";
  const own = plan.records.filter(isOwn);
  if (own.length === outputs.length) return [];
  const [ours, known] = [new Set(own.map(entryKey)), new Set(records.map(entryKey))];
  return outputs.filter(isGrant).flatMap(({ at, value, targets }) => {
    const record: EntryRecord = { kind: "theirs", hash: hashOfValue(value), targets: [], at };
    return !ours.has(entryKey(record)) && (isSelected(targets) || known.has(entryKey(record))) ? record : [];
  });
}

export function planSharedFile(input: PathInput<EntryOutput>): PathResult {
  const { path, opened, records, isSelected, claimed, isFromAgnosticAi } = input;
  const format = input.outputs[0]?.format ?? records.find((record) => record.format)?.format ?? formatOf(path);
  const outputs = input.outputs.map((output) =>
    format === "toml" ? { ...output, value: filterDeep(output.value, (member) => member === null) } : output,
  );
  const bytes = opened.content?.bytes;
  const data = bytes ? parseShared(format, path, bytes).data : {};
  const root = new ValueNode(data);
  const rules = { isSelected, claimed, claimsEqual: input.areRecordsLost, claimsPlanned: isFromAgnosticAi };
  const plan = planEntries(root, outputs, records, rules);
  plan.records.push(...usersGrants(input, outputs, plan));

  const { entries } = plan;
  const targets = unique([...outputs, ...entries].flatMap((entry) => entry.targets));
  const state = worstOf(entries.map((entry) => entry.state));
  const file: PlannedFile = { path, targets, state, action: "none", size: bytes?.length ?? 0, before: bytes, entries };
  if (plan.omitted?.length) file.omitted = plan.omitted.filter(({ targets }) => isSelected(targets));
  if (bytes && records.length > 0) {
    const missing = entries.flatMap(({ state, output }) =>
      state === "missing" && output?.type === "entry" ? output : [],
    );
    file.missingGrants = missing.filter(input.isGrant);
  }
  if (bytes && state === "missing") file.state = "stale";
  if (outputs.length > 0 && state === "leftover") file.state = "stale";
  const created = creationRecords(input);
  const { text, encode } = rawText(opened);
  // A JSON file with nothing but blanks or comments gets braces from agf, which are removed with agf's last entry.
  const braces = `{}${lineEndOf(text)}`;
  const lacksBraces = format === "json" && bytes !== undefined && root.isTouched && !hasJsonValue(text);
  const madeBraces = lacksBraces || records.some(({ kind, at }) => kind === "made" && at?.length === 0);

  // One such mark, also in a string of the user's, would make the tool drop agf's entries.
  const escaped = outputs.some((output) => output.stripsComments && isSelected(output.targets))
    ? escapeCommentMarks
    : String;
  const hasMarks = escaped(text) !== text;
  if (hasMarks) file.state = worstOf([file.state, "stale"]);

  if (root.isTouched || hasMarks) {
    const print = (value: Fields): string => escaped(FORMATS[format].print(value));
    // A file that is all agf's is printed anew, so that it does not depend on the order of earlier runs.
    const isAllOurs = bytes ? created.length > 0 && text === print(data) : records.length > 0;
    const fresh = isAllOurs ? freshData(outputs, root.value) : undefined;
    const printed = fresh ?? (bytes ? undefined : (root.value as Fields));
    let next = printed ? print(printed) : editedText(format, { path, text: lacksBraces ? braces + text : text }, root);
    if (madeBraces && next.startsWith(braces)) next = next.slice(braces.length);
    const isGone = created.length > 0 && /^\s*(?:\{\s*\}\s*)?$/.test(next);
    writeSharedFile(
      input,
      file,
      isGone ? undefined : encode(escaped(next)),
      entries.some(isConflict) || isFromAgnosticAi || claimed.length > 0,
    );
  }
  if (format === "json" && bytes && outputs.length > 0 && !isStrictJson((file.after ?? bytes).toString()))
    file.isLoose = true;
  if (plan.records.length === 0) return { file: outputs.length + entries.length > 0 ? file : undefined, records: [] };
  const kept: ManifestRecord[] = plan.records.map((record) => ({ ...record, path, format }));
  if (madeBraces) kept.push({ path, kind: "made", hash: NO_HASH, targets: [], format, at: [] });
  return { file, records: [...kept, ...created] };
}
