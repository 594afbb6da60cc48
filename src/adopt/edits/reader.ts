/** Works out what a hand edit of a generated file or entry means for the source. */
import { posix } from "node:path";
import { toTextFile } from "../../disk/read.ts";
import type { Build } from "../../driver/mode.ts";
import type { Target } from "../../emit/target.ts";
import { collect, error, Refusal } from "../../ir/diagnostic.ts";
import { overriddenField } from "../../ir/fields.ts";
import { INSTRUCTIONS_FILE, SOURCE_FOLDER } from "../../ir/kinds.ts";
import type { Contributor, FileOutput, Output } from "../../ir/output.ts";
import { type AnySpec, allSpecs, type Item } from "../../ir/source.ts";
import { entryText, hunksOf } from "../../plan/diff.ts";
import type { PlannedEntry, PlannedFile } from "../../plan/states.ts";
import { folderOf } from "../../read/classify.ts";
import { permissionOf } from "../../read/guards.ts";
import { checkedValue, type NativeItem } from "../../read/item.ts";
import { readItems } from "../../read/items.ts";
import { escapeMarkers } from "../../read/merge/source-text.ts";
import { parseNativeText } from "../../read/parse.ts";
import type { NativeProject } from "../../read/project.ts";
import { canonicalGlobs } from "../../read/rule.ts";
import { pathsUnder, type Tree, textOf } from "../../read/tree.ts";
import { privateValueIn } from "../../read/usable.ts";
import { canonical, type Fields, groupBy, isFields, unique, type Value, valueAt } from "../../syntax/data.ts";
import { isMarkdownPath } from "../../syntax/file-names.ts";
import { withoutSecrets } from "../../syntax/mask.ts";
import { compareMeaning, withoutReformatting } from "../../syntax/meaning.ts";
import { inLayoutOf } from "../../syntax/relayout.ts";
import { findSecrets } from "../../syntax/secrets.ts";
import { type TextFile, wholeFile } from "../../syntax/text.ts";
import { parseByExtension } from "../comments.ts";
import { overlaps } from "../existing.ts";
import { changedKeys, type KeyChange } from "../spec-file.ts";
import { bodyInNativeTerms, inNativeTerms, itemBehind } from "./in-place.ts";
import { applyLineEdits, type LineEdit, lineEdits, linesOf } from "./lines.ts";

/** One change to one source file, and the generated file that it was made in. */
export type Edit = { from: string; to: string } & (
  | { lines: LineEdit }
  | { setting: KeyChange; file: TextFile }
  | { copy: { content: Uint8Array; executable: boolean } }
);

const BY_HAND = "Make the change in the source by hand, then run `agf compile --force`.";

export function editConflict(path: string, message: string, detail?: string, help = BY_HAND): Refusal {
  return new Refusal({ ...error("AGF040", wholeFile(path), message, help), detail });
}

/** Applies additions and removals to the spec's list. A tool may have only a part of it, or another spelling. */
function changedList(field: string, stated: Value[], was: Value[], now: Value[]): Value[] {
  const formsOf = (item: Value): Value[] => (field === "globs" ? canonicalGlobs([String(item)]) : [item]);
  const [before, after] = [was.flatMap(formsOf), now.flatMap(formsOf)];
  const kept = stated.filter((item) => formsOf(item).every((form) => after.includes(form) || !before.includes(form)));
  const covered = kept.flatMap(formsOf);
  const wasStated = stated.flatMap(formsOf);
  const isNew = (form: Value): boolean =>
    !covered.includes(form) && (wasStated.includes(form) || !before.includes(form));
  return [...kept, ...now.filter((item) => formsOf(item).some(isNew))];
}

function fieldEdit({ kind, origin: { data } }: AnySpec, field: string, was: NativeItem, now: NativeItem): KeyChange[] {
  const { id } = now.target;
  const [block, value] = [`x-${id}`, now.fields[field]];
  const native = (!overriddenField(kind, field) && (now.spelled[field] ?? was.spelled[field])) || { [field]: value };
  const [ownKey = field] = Object.keys(native);
  if (valueAt(data, [block, ownKey]) !== undefined)
    return [[[block, ownKey], value === undefined ? null : native[ownKey]]];
  const key = field === "globs" && data.paths ? "paths" : field === "tools" && data.can ? "can" : field;
  const stated = data[key];
  if (field === "model" || field === "effort") {
    if (isFields(stated)) return [[[key, id], value]];
    return [
      [
        [key],
        stated !== undefined && stated === was.fields[field]
          ? value
          : { ...(stated ? { default: stated } : {}), [id]: value },
      ],
    ];
  }
  if (field === "command" && Array.isArray(stated))
    return [[[key], stated.map((item) => (item === was.fields.command ? (value ?? item) : item))]];
  const lists = [stated, was.fields[field], value].map((list) => checkedValue(kind, field, list));
  const [statedList, wasList = [], nowList] = lists;
  if (field !== "args" && Array.isArray(statedList) && Array.isArray(wasList) && Array.isArray(nowList)) {
    const list = changedList(field, statedList, wasList, nowList);
    return [[[key], typeof stated === "string" ? list.join(", ") : list]];
  }
  return changedKeys([key], stated === undefined ? undefined : was.fields[field], value);
}

function fieldEdits(spec: AnySpec, was: NativeItem, now: NativeItem): KeyChange[] {
  const [list, mode] = permissionOf(now) ?? [];
  if (list !== undefined) return list === "default-mode" ? [[["permissions", list], mode]] : [];
  const fields = unique([...Object.keys(was.fields), ...Object.keys(now.fields)]);
  return [
    ...fields
      .filter((field) => canonical(was.fields[field]) !== canonical(now.fields[field]))
      .flatMap((field) => fieldEdit(spec, field, was, now)),
    ...changedKeys([`x-${now.target.id}`], was.own, now.own),
  ];
}

function refuseSecret(path: string, what: string | undefined): void {
  if (!what) return;
  const help =
    "Replace it with a variable such as `${TOKEN}`. If the value is not a secret, make the change in the source, then run `agf compile --force`.";
  throw editConflict(path, `the edit adds ${what}, which agf never copies`, undefined, help);
}

function secretsIn(content: Buffer): string[] {
  const text = content.toString();
  return findSecrets(text).map(({ start, end }) => text.slice(start, end));
}

/** The values of a JSON or TOML file. Any other file, and one that does not parse, has none. */
function dataOf(path: string, content: Buffer): Fields | undefined {
  return /\.(?:jsonc?|toml)$/.test(path)
    ? collect([], () => parseByExtension(toTextFile(path, content)).data)
    : undefined;
}

/** Refuses an edit of a whole file that adds a secret, or a value that could be one. `parse` gives a file's values. */
export function refuseNewSecrets(
  tree: Tree,
  path: string,
  before: Buffer,
  after: Buffer,
  parse: (content: Buffer) => Fields | undefined,
): void {
  const oldSecrets = secretsIn(before);
  if (secretsIn(after).some((secret) => !oldSecrets.includes(secret))) refuseSecret(path, "a literal secret");
  refuseSecret(path, privateValueIn(parse(after), { tree, path, known: parse(before) }));
}

const PAGES = ["rule", "skill", "agent", "command"];

/** A field that both the edit and the source have changed, each in its own way. */
function conflictingField(was: NativeItem, edited: NativeItem, planned: NativeItem | undefined): string | undefined {
  return Object.keys({ ...was.fields, ...edited.fields }).find(
    (key) => unique([was, edited, planned ?? was].map(({ fields }) => canonical(fields[key]))).length === 3,
  );
}

/** The edits that set a key of a spec. For a source in place, they set the keys of its own tool. */
export function settingEdits(build: Build, from: string, spec: AnySpec, setting: KeyChange): Edit[] {
  const { file } = spec.origin;
  const item = itemBehind(build, spec);
  const settings = item ? inNativeTerms(build, item, spec, setting) : [setting];
  if (settings.length > 0)
    return settings.map((own) => ({ from, to: file.path, file: item?.original.file ?? file, setting: own }));
  const help = `Make the change in ${file.path} if that tool has such a key, then run \`agf compile --force\`. To keep a separate version for this tool, run \`agf adopt --move\`.`;
  throw editConflict(from, `the edit of \`${setting[0].at(-1)}\` has no place in ${file.path}`, undefined, help);
}

/** A TOML file holds its text as a quoted value. So the lines are edited apart from the file, and then set as a whole. */
function hasQuotedBody({ inPlace }: Item): boolean {
  return inPlace?.path.endsWith(".toml") === true;
}

function withPlainBody(item: Item): Item {
  const { file, body } = item.origin;
  return hasQuotedBody(item)
    ? { ...item, origin: { ...item.origin, file: { ...file, text: body }, bodyStart: 0 } }
    : item;
}

export class EditReader {
  /** By source file. A tool's own file may hold several, such as servers. */
  readonly #items: Map<string, Item[]>;
  readonly #outputs: Map<string, Output>;
  readonly #texts = new Map<string, TextFile>();

  constructor(
    private readonly project: NativeProject,
    private readonly targets: readonly Target[],
    private readonly build: Build,
  ) {
    this.#outputs = new Map(build.outputs.map((output) => [output.path, output]));
    const items = [...build.source.instructions, ...allSpecs(build.source)].map(withPlainBody);
    this.#items = groupBy(items, ({ origin }) => origin.file.path);
  }

  #itemOf(part: Contributor | undefined): Item | undefined {
    const own = this.#items.get(part?.path ?? "") ?? [];
    return own.find(({ kind, name }) => kind === part?.kind && name === part.name) ?? own.at(-1);
  }

  /** Returns one object for each file, so that two edits of the same file can be compared by identity. */
  #text = (path: string): TextFile => {
    const { tree } = this.project;
    const file =
      this.#items.get(path)?.[0]?.origin.file ??
      this.#texts.get(path) ??
      (tree.has(path) ? textOf(tree, path) : { path, text: "" });
    this.#texts.set(path, file);
    return file;
  };

  #settings(from: string, spec: Item, was: NativeItem, now: NativeItem): Edit[] {
    const settings = spec.kind === "instructions" ? [] : fieldEdits(spec as AnySpec, was, now);
    const source = { tree: this.project.tree, path: from, known: [spec.origin.data, was.document.data] };
    for (const [at, value] of settings) refuseSecret(from, privateValueIn(value, { ...source, at }));
    return settings.flatMap((setting) => settingEdits(this.build, from, spec as AnySpec, setting));
  }

  #lineEdits(from: string, spec: Item, lines: readonly LineEdit[]): Edit[] {
    const item = hasQuotedBody(spec) && lines.length > 0 && itemBehind(this.build, spec);
    if (!item) {
      // In a tool's own file, a line such as `::end` is plain text and needs no escape.
      const forFile = (edit: LineEdit): LineEdit =>
        this.#items.get(edit.file.path)?.[0]?.inPlace
          ? { ...edit, added: edit.added.map((line) => line.replace(/^\\(?=\\*::)/, "")) }
          : edit;
      return lines.map((edit): Edit => ({ from, to: edit.file.path, lines: forFile(edit) }));
    }
    const { file } = item.original;
    const settings = bodyInNativeTerms(this.build, item, spec as AnySpec, applyLineEdits(spec.origin.file, lines));
    if (settings.length === 0) throw editConflict(from, `the edit has no place in ${file.path}`);
    return settings.map((setting) => ({ from, to: file.path, file, setting }));
  }

  /** The source file that an output is a copy of. */
  #originalOf({ content }: FileOutput): string | undefined {
    if (!(content instanceof Uint8Array)) return undefined;
    const { source } = this.build;
    const copied = [
      ...allSpecs(source).flatMap(({ assets }) => assets),
      ...source.scripts,
      ...source.overlays,
      ...(source.pluginFiles ?? []),
    ];
    return copied.find((asset) => asset.content === content)?.source;
  }

  /** The file that takes the lines added at an output's end. */
  #fileForAppendedLines(path: string, first: Item): TextFile {
    const isRoot = this.targets.some(
      ({ instructions }) => instructions?.file === path || instructions?.retreat?.file === path,
    );
    if (!isRoot) return first.origin.file;
    const { instructions } = this.build.source;
    const main = first.kind === "instructions" && first.inPlace ? first : instructions[0];
    return this.#text(main?.origin.file.path ?? `${SOURCE_FOLDER}/${INSTRUCTIONS_FILE}`);
  }

  /** Reads an output with these bytes: its item, if it has frontmatter, and its body in the source's syntax. */
  #read({ path, targets }: FileOutput, bytes: Buffer): { item?: NativeItem; body: string } {
    const text = toTextFile(path, bytes);
    const page = this.project.at(path).find(({ kind }) => PAGES.includes(kind));
    const reader = this.targets.find((tool) => targets.includes(tool.id) && page?.targets.includes(tool));
    const [item] = page && reader ? readItems(this.project.tree, page, reader, parseNativeText(page, text)) : [];
    return { item, body: escapeMarkers(item?.document.body ?? text.text) };
  }

  ofFile({ path, before = Buffer.alloc(0), after, lastWritten: written }: PlannedFile): Edit[] {
    const output = this.#outputs.get(path) as FileOutput;
    // A formatter may have changed the source too, and the edit must fit the source as it is now.
    const isSameSource = written && after && compareMeaning(path, written, after, output.syntax) === "same";
    const lastWritten = isSameSource ? after : written;
    const refusal = (message: string): Refusal =>
      editConflict(
        path,
        message,
        hunksOf(lastWritten ?? after ?? "", before, 1)
          .slice(0, 30)
          .join("\n"),
      );
    const hasSourceChanged = after !== undefined && !lastWritten?.equals(after);
    if (!lastWritten) throw refusal("this was edited by hand, and git does not have the text from before the edit");
    if (hasSourceChanged && typeof output.content !== "string")
      throw refusal("this was edited by hand, and its source has changed as well");
    const { tree } = this.project;
    const original = this.#originalOf(output);
    refuseNewSecrets(tree, path, lastWritten, before, (content) => (original ? dataOf(path, content) : undefined));
    if (original) {
      const copy = tree.bytes(path);
      const content = isMarkdownPath(path) ? withoutReformatting(path, lastWritten, before) : copy.content;
      return [{ from: path, to: original, copy: { ...copy, content } }];
    }

    const specs = unique(output.from.flatMap((part) => this.#itemOf(part) ?? []));
    const [spec] = specs;
    if (!spec || !(path.endsWith(".md") || this.project.at(path).some(({ kind }) => PAGES.includes(kind))))
      throw refusal("agf generates all of this file, so the edit has no place in the source");
    const [was, now] = [this.#read(output, lastWritten), this.#read(output, before)];
    const known = specs.flatMap((item) => linesOf(item, output.targets, this.#text));
    const lines = lineEdits(was.body, inLayoutOf(was.body, now.body), known, this.#fileForAppendedLines(path, spec));
    if (typeof lines === "string") {
      const why = hasSourceChanged ? "that has changed in the source as well" : "that agf generated";
      throw refusal(`the edit touches a line ${why}: "${withoutSecrets(lines).slice(0, 80)}"`);
    }
    const edits = this.#lineEdits(path, spec, lines);
    if (!was.item || !now.item) return edits;
    const field = hasSourceChanged && conflictingField(was.item, now.item, this.#read(output, after).item);
    if (field) throw refusal(`\`${field}\` was edited by hand, and has changed in the source as well`);
    return [...edits, ...this.#settings(path, spec, was.item, now.item)];
  }

  ofEntry(path: string, { at, found, foundAt = [], wanted, lastWritten }: PlannedEntry): Edit[] {
    const name = `\`${at.filter((step) => typeof step === "string").join(".")}\``;
    const detail = hunksOf(entryText(at, wanted), entryText(at, found), 1).slice(1, 30).join("\n");
    if (lastWritten === undefined)
      throw editConflict(path, `${name} was edited by hand, and its source has changed as well`, detail);
    const output = this.build.outputs.find(
      (other) =>
        other.path === path &&
        other.type === "entry" &&
        canonical(other.value) === canonical(wanted) &&
        canonical(other.at as never) === canonical(at as never),
    );
    const spec = this.#itemOf(output?.from.at(-1));
    for (const file of this.project.at(path)) {
      const reader = file.targets.find(({ id }) => output?.targets.includes(id));
      const document = this.project.document(file);
      if (!reader || !document || !spec) continue;
      const data = structuredClone(document.data);
      (valueAt(data, foundAt.slice(0, -1)) as Fields)[foundAt.at(-1) ?? ""] = lastWritten;
      const isHere = ({ entries, kind }: NativeItem): boolean =>
        kind === spec.kind && entries.some((entry) => overlaps(entry, foundAt));
      const [was, now] = [{ ...document, data }, document].map((version) =>
        readItems(this.project.tree, file, reader, version).find(isHere),
      );
      const edits = was && now && !now.disabled ? this.#settings(path, spec, was, now) : [];
      if (edits.length > 0) return edits;
    }
    throw editConflict(path, `the edit of ${name} has no place in the source`, detail);
  }

  /** Files that were put into a generated skill's folder. */
  ofNewAssets(planned: ReadonlySet<string>): Edit[] {
    return this.project.files.flatMap((file) => {
      const spec = file.kind === "skill" ? this.#outputs.get(file.path)?.from[0]?.path : undefined;
      if (!spec || posix.basename(spec).toLowerCase() !== "skill.md") return [];
      if (pathsUnder(this.project.tree, folderOf(file)).every((path) => planned.has(path))) return [];
      const [item] = this.project.items(file);
      const added = (item?.generator === "agf" ? item.assets : []).filter(
        ({ source, content }) => !planned.has(source) && findSecrets(Buffer.from(content).toString()).length === 0,
      );
      return added.map(
        ({ source, path, ...copy }): Edit => ({ from: source, to: `${folderOf({ path: spec })}/${path}`, copy }),
      );
    });
  }
}
