/**
 * Takes the project's native files into account in the probe, without running any code that they hold.
 *
 * Instruction and rule files run nothing, so a client gets them as they are on the disk, with marks added.
 * All other kinds can run code, so a client gets a harmless substitute. The result for a substitute counts only if
 * the native files hold that item as the source has it.
 */

import { fileSchema } from "../../../capabilities/schemas.ts";
import { TARGETS } from "../../../targets/index.ts";
import type { ClientProbe } from "../../../targets/types.ts";
import type { Build } from "../../driver/mode.ts";
import { startsWithMarker } from "../../emit/marker.ts";
import type { Target } from "../../emit/target.ts";
import { openToolFiles } from "../../explain/context.ts";
import { collect } from "../../ir/diagnostic.ts";
import type { BlockOutput, EntryOutput, FileOutput, Output } from "../../ir/output.ts";
import { allSpecs } from "../../ir/source.ts";
import { describeLooseJson } from "../../plan/loose-json.ts";
import { formatOf, parseShared } from "../../plan/shared-file.ts";
import type { PlannedFile } from "../../plan/states.ts";
import { ValueNode } from "../../plan/value-tree.ts";
import { locationsOf } from "../../read/classify.ts";
import { type Load, loadsOf } from "../../read/loads.ts";
import type { NativeProject } from "../../read/project.ts";
import { type Tree, textOf } from "../../read/tree.ts";
import { canonical, type Fields, groupBy, unique, valueAt } from "../../syntax/data.ts";
import { illegalInPath } from "../../syntax/file-names.ts";
import { collapseSpace } from "../../syntax/text.ts";
import { configuredModel, withLineFeeds } from "../build-queries.ts";
import { itemKey, type MarkedBuild, marksIn, type TracedItem, withoutShellSyntax } from "./marked-build.ts";
import type { FileMismatch } from "./results.ts";

/** A line without what agf or a formatter may change: its heading level, list marker, spacing, backticks and escapes. */
function plain(line: string): string {
  const text = line.replace(/^\s*(?:#+|[-*+]) /, "").replace(/[`\\]/g, "");
  return collapseSpace(text);
}

/** The lines of a text, normalised for comparison, without blank lines and without the marker. */
function linesOf(text: string): string[] {
  return text.split("\n").flatMap((line) => (startsWithMarker(line) ? [] : plain(line) || []));
}

/**
 * Returns a function that finds some lines in `text`, in order but not always adjacent, and returns the index of
 * the last.
 */
function lineSearch(text: string): (wanted: readonly string[]) => number | undefined {
  const lines = text.split("\n").map(plain);
  const indexes = groupBy(lines.keys(), (index) => lines[index]);
  return (wanted) => {
    let last: number | undefined;
    for (const line of wanted) {
      const from = last ?? -1;
      last = indexes.get(line)?.find((index) => index > from);
      if (last === undefined) break;
    }
    return last;
  };
}

function isText({ kind }: { kind: string }): boolean {
  return kind === "instructions" || kind === "rule" || kind === "review";
}

/** The paths from which tools load skills, subagents, commands and settings, all of which can run code. */
const EXECUTABLE_PATHS = unique(
  TARGETS.flatMap(locationsOf).flatMap((place) => (isText(place) ? [] : `/${place.at}/`)),
);

function cannotRunCode(path: string): boolean {
  return !EXECUTABLE_PATHS.some((place) => `/${path}/`.includes(place));
}

function isTextFile(output: Output): output is FileOutput {
  return (
    output.type === "file" && output.from.every(isText) && output.path.endsWith(".md") && cannotRunCode(output.path)
  );
}

/** The instruction and rule files that a client finds and that are neither outputs nor sources. */
function otherTexts({ outputs, personal, places }: Build, loads: readonly Load[]): string[] {
  const real = (path: string): string => places?.project.tree.real(path) ?? path;
  const sources = new Set(places?.items.map(({ file }) => real(file.path)));
  const planned = new Set(outputs.map(({ path }) => path));
  const shadowing = new Set(loads.map(({ skipped }) => skipped?.reason === "shadowed" && skipped.by));
  const paths = loads.flatMap(({ why, item: { file } }) => {
    // An import can name any file, such as a plugin in a tool's folder.
    const isPlain = why !== "import" || /^(?!\.)(?!.*\/\.).*\.md$/.test(file.path);
    return isText(file) && isPlain && cannotRunCode(file.path) ? file.path : [];
  });
  // The local layer is not probed, but one of its files may load in place of one of the team's.
  const counts = (path: string): boolean => !personal?.paths.has(path) || shadowing.has(path);
  return unique(paths).filter(
    (path) => !planned.has(path) && !sources.has(real(path)) && counts(path) && !illegalInPath(path),
  );
}

function withMarks(text: string, tracedItems: TracedItem[], linesFor: (traced: TracedItem) => string[]): string {
  const find = lineSearch(text);
  const endingAt = groupBy(tracedItems, (traced) => find(linesFor(traced)));
  const marksAfter = (index: number): string[] => (endingAt.get(index) ?? []).map(({ mark }) => `\n${mark}\n`);
  return withoutShellSyntax(text)
    .split("\n")
    .flatMap((line, index) => [line, ...marksAfter(index)])
    .join("\n");
}

interface Texts {
  outputs: Output[];
  /** The items that are missing from a file which they were compiled into, each with that file. */
  absentFrom: Map<TracedItem, string>;
}

/** The marked outputs, in which the instruction and rule files have their content from the disk. */
function withProjectTexts(
  real: Build,
  marked: MarkedBuild,
  target: Target,
  { tree, loads }: { tree: Tree; loads: readonly Load[] },
): Texts {
  const planned = real.outputs.filter(isTextFile);
  const markedAt = new Map(marked.outputs.filter(isTextFile).map((output) => [output.path, output]));
  const plannedAt = new Map(planned.map(({ path, content }) => [path, String(content)]));
  const pathWith = new Map(planned.map(({ path, content }) => [String(content), path]));
  const tracedItems = marked.tracedItems.filter(({ item }) => isText(item));

  // The emitters rewrite some lines, so only the lines that they keep are searched for.
  const emitted = new Set(planned.flatMap(({ content }) => linesOf(String(content))));
  const linesFor = ({ text = "" }: TracedItem): string[] => linesOf(text).filter((line) => emitted.has(line));
  const targetsOf = groupBy(
    planned.flatMap(({ from, targets }) => from.map((item) => ({ item, targets }))),
    ({ item }) => itemKey(item),
  );
  const isForTarget = ({ item, audience }: TracedItem): boolean =>
    audience.includes(target.id) &&
    (targetsOf.get(itemKey(item)) ?? []).some(({ targets }) => targets.includes(target.id));

  const absentFrom: Texts["absentFrom"] = new Map();
  const replaced = new Map<string, FileOutput[]>();
  for (const path of [...plannedAt.keys(), ...otherTexts(real, loads)]) {
    const text = collect([], () => textOf(tree, path))?.text;
    if (text !== undefined && text === plannedAt.get(path)) continue;
    const own = markedAt.get(path);
    const marks = marksIn(own?.content);
    const expected = tracedItems.filter(({ mark }) => marks.has(mark));
    // A copy of a generated file, or a link to one, has to stay identical to it.
    const twin = text === undefined ? undefined : markedAt.get(pathWith.get(text) ?? "");
    const sought = own ? expected : tracedItems.filter(isForTarget);
    const content = text === undefined ? undefined : String(twin?.content ?? withMarks(text, sought, linesFor));
    const file = { type: "file" as const, path, executable: false, targets: [target.id], from: [], ...own };
    replaced.set(path, content === undefined ? [] : [{ ...file, content }]);
    for (const traced of file.targets.includes(target.id) ? expected : [])
      if (!content?.includes(traced.mark)) absentFrom.set(traced, path);
  }
  const remaining = marked.outputs.filter(({ path }) => !replaced.has(path));
  return { outputs: [...remaining, ...[...replaced.values()].flat()], absentFrom };
}

function readSharedFile(tree: Tree, path: string): Fields | undefined {
  return collect([], () => parseShared(formatOf(path), path, tree.bytes(path).content).data);
}

function holdsEntry(root: ValueNode, { at, mode, value }: EntryOutput): boolean {
  const slots = root.find(at);
  const values = mode === "item" ? slots.flatMap(({ members }) => members) : slots;
  return values.some((slot) => mode === "default" || canonical(slot.value) === canonical(value));
}

/** The first part of a Markdown file: its frontmatter, or else its first line. */
function headerOf(text: string): string | undefined {
  return /^(?:---\n.*?\n---\n|[^\n]*)/s.exec(text)?.[0];
}

/** Compares one target's outputs with the project's files. */
class OutputCheck {
  readonly #outputs: Map<string, { output: Output }[]>;
  readonly #planned: Set<string>;
  readonly #marked: Map<string, string>;
  readonly #skipped: Map<string, Load[]>;
  readonly #shared = new Map<string, ValueNode | string>();

  constructor(
    private readonly real: Build,
    marked: MarkedBuild,
    private readonly target: Target,
    private readonly tree: Tree,
    loads: readonly Load[],
  ) {
    const own = real.outputs.filter((output) => output.targets.includes(target.id) && !isTextFile(output));
    const pairs = own.flatMap((output) => output.from.map((item) => ({ item, output })));
    this.#outputs = groupBy(pairs, ({ item }) => itemKey(item));
    this.#planned = new Set(real.outputs.map(({ path }) => path));
    this.#marked = new Map(
      marked.outputs.flatMap((each) => (each.type === "file" ? [[each.path, `${each.content}`]] : [])),
    );
    this.#skipped = groupBy(
      loads.filter(({ skipped }) => skipped && skipped.reason !== "identical"),
      ({ item }) => item.file.path,
    );
  }

  /** Why the native files do not, or may not, give the client this item. */
  mismatchOf(traced: TracedItem): FileMismatch | undefined {
    const model = traced.item.kind === "settings" ? configuredModel(this.real.outputs, this.target)?.entry : undefined;
    const outputs = (this.#outputs.get(itemKey(traced.item)) ?? []).map(({ output }) => output);
    const mismatches = outputs
      .filter((output) => (output === model) === (traced.part === "model"))
      .flatMap((output) => this.#difference(traced, output) ?? this.#overriddenBy(traced, output, outputs) ?? []);
    return mismatches.find(({ isCertain }) => isCertain) ?? mismatches[0];
  }

  #difference(traced: TracedItem, output: Output): FileMismatch | undefined {
    const { path } = output;
    if (output.type === "entry") {
      const root = this.#sharedFile(path);
      if (typeof root === "string") return { path, note: root, isCertain: true };
      if (holdsEntry(root, output)) return undefined;
      const key = output.at.filter((step) => typeof step === "string").join(".");
      return { path, note: `\`${key}\` in \`${path}\` differs from the source`, isCertain: true };
    }
    // The other files of a skill or a hook do not hold the item itself.
    const isMain = output.type === "block" || this.#marked.get(path)?.includes(traced.mark) === true;
    const file = collect([], () => this.tree.bytes(path));
    if (!file) return { path, note: this.#whyUnread(path), isCertain: isMain || traced.item.kind !== "skill" };
    const differs = this.#compare(output, withLineFeeds(file.content), isMain);
    if (differs) return differs;
    if (output.type === "file" && output.executable && !file.executable)
      return { path, note: `\`${path}\` is not executable`, isCertain: false };
    const dropsLinks = isMain && fileSchema(this.target.id, traced.item.kind).flaws?.["linked-file"];
    return dropsLinks && this.tree.links.has(path)
      ? { path, note: `\`${path}\` is a symbolic link, which the client skips`, isCertain: true }
      : undefined;
  }

  #compare(output: FileOutput | BlockOutput, found: string, isMain: boolean): FileMismatch | undefined {
    const { path, type, from } = output;
    const wanted = withLineFeeds(type === "file" ? output.content : output.text);
    if (found === wanted) return undefined;
    const hasText = lineSearch(found)(linesOf(wanted)) !== undefined;
    // Lines that were added to a prompt, or around a block, do not remove the item.
    if (hasText && (type === "block" || (path.endsWith(".md") && headerOf(found) === headerOf(wanted))))
      return undefined;
    return {
      path,
      note: `\`${path}\` differs from the source`,
      isCertain: isMain && !hasText && from.length === 1,
    };
  }

  /** A hand-written file may use the item's name, or a setting may turn the item off. */
  #overriddenBy({ item }: TracedItem, { path, type }: Output, own: Output[]): FileMismatch | undefined {
    for (const { skipped, item: loaded } of this.#skipped.get(path) ?? []) {
      const isSame = type === "file" || (loaded.kind === item.kind && loaded.name === item.name);
      if (!skipped || !isSame) continue;
      const { reason, by } = skipped;
      if (reason === "disabled") return { path: by, note: `\`${by}\` turns it off`, isCertain: true };
      const isOurs = type === "file" ? this.#planned.has(by) : own.some((output) => output.path === by);
      if (!isOurs && !this.real.source.files.includes(by))
        return { path: by, note: `the client takes the one in \`${by}\` instead`, isCertain: true };
    }
    return undefined;
  }

  #whyUnread(path: string): string {
    return `\`${path}\` ${this.tree.has(path) ? "cannot be read" : "does not exist"}`;
  }

  /** The file's values, or why the client gets none of them. */
  #sharedFile(path: string): ValueNode | string {
    const root = this.#shared.get(path) ?? this.#openShared(path);
    this.#shared.set(path, root);
    return root;
  }

  #openShared(path: string): ValueNode | string {
    const data = readSharedFile(this.tree, path);
    if (!data) return this.#whyUnread(path);
    const { content: before } = this.tree.bytes(path);
    const file = {
      path,
      targets: [this.target.id],
      before,
      state: "current",
      action: "none",
      size: 0,
    } satisfies PlannedFile;
    const [refusal] = formatOf(path) === "json" ? describeLooseJson(file) : [];
    return refusal ? `\`${path}\`: ${refusal.message}` : new ValueNode(data);
  }
}

export interface ProjectFiles {
  /** The content of the client's temporary project. */
  outputs: Output[];
  /**
   * How the native files differ from the source for an item. `copies` is how many the client sent, if it was
   * tested.
   */
  mismatchOf(traced: TracedItem, copies: number | undefined): FileMismatch | undefined;
}

export function openProjectFiles({ root, source }: Build): NativeProject {
  const scopes = allSpecs(source).flatMap((spec) => (spec.kind === "rule" && spec.fields.scope) || spec.scope || []);
  return openToolFiles(root, scopes);
}

/** The outputs, with the project's own values for the settings that turn items on or off. */
function withSwitches(outputs: Output[], tree: Tree, { id }: Target, { switches = {} }: ClientProbe): Output[] {
  const entries = Object.entries(switches).flatMap(([path, keys]) => {
    const data = readSharedFile(tree, path) ?? {};
    return keys.flatMap((key): EntryOutput[] => {
      const at = key.split(".");
      const found = valueAt(data, at);
      if (found === undefined) return [];
      // A pattern with the project's absolute path has to match in the temporary project too.
      const value = JSON.parse(JSON.stringify(found).replaceAll(`"${tree.root}/`, '"**/'));
      return [{ type: "entry", path, format: formatOf(path), at, mode: "key", value, targets: [id], from: [] }];
    });
  });
  const isReplaced = (output: Output): boolean =>
    output.type === "entry" &&
    entries.some(({ path, at }) => path === output.path && at.every((step, index) => step === output.at[index]));
  return [...outputs.filter((output) => !isReplaced(output)), ...entries];
}

export function withProjectFiles(
  real: Build,
  marked: MarkedBuild,
  files: NativeProject,
  target: Target,
  clientProbe: ClientProbe,
): ProjectFiles {
  const [{ tree }, loads] = [files, loadsOf(files, target)];
  const { outputs, absentFrom } = withProjectTexts(real, marked, target, { tree, loads });
  const check = new OutputCheck(real, marked, target, tree, loads);
  const shadowedBy = new Map(
    loads.flatMap(({ item, skipped }) => (skipped?.reason === "shadowed" ? [[item.file.path, skipped.by]] : [])),
  );

  const planned = new Set(real.outputs.map(({ path }) => path));
  const hidden = marked.outputs
    .filter(isTextFile)
    .filter(({ path, targets }) => targets.includes(target.id) && !planned.has(shadowedBy.get(path) ?? path));

  /** The client got the real instruction and rule files, so this only explains why it did not send an item. */
  function whyUnsent(traced: TracedItem): FileMismatch | undefined {
    const path = absentFrom.get(traced);
    if (path)
      return {
        path,
        note: `\`${path}\` ${tree.has(path) ? "does not contain its text" : "does not exist"}`,
        isCertain: true,
      };
    const file = hidden.find(({ content }) => String(content).includes(traced.mark));
    const by = file && shadowedBy.get(file.path);
    return by
      ? { path: by, note: `the client reads \`${by}\` instead of \`${file.path}\``, isCertain: true }
      : undefined;
  }
  return {
    outputs: withSwitches(outputs, tree, target, clientProbe),
    mismatchOf: (traced, copies) => check.mismatchOf(traced) ?? (copies ? undefined : whyUnsent(traced)),
  };
}
