/** Moves hand edits of outputs into the source. */
import { toTextFile } from "../../disk/read.ts";
import type { Build } from "../../driver/mode.ts";
import type { Target } from "../../emit/target.ts";
import { collect, type Diagnostic } from "../../ir/diagnostic.ts";
import { allSpecs } from "../../ir/source.ts";
import { findBlock } from "../../plan/edit/block.ts";
import type { Claim } from "../../plan/request.ts";
import type { PlannedFile } from "../../plan/states.ts";
import type { NativeFile } from "../../read/classify.ts";
import type { NativeItem } from "../../read/item.ts";
import { lockFinder } from "../../read/managed.ts";
import type { NativeProject } from "../../read/project.ts";
import { ignoredAmong } from "../../read/tree.ts";
import { hashOf } from "../../store/content.ts";
import { canonical, groupBy, unique } from "../../syntax/data.ts";
import { isMarkdownPath } from "../../syntax/file-names.ts";
import type { TextFile } from "../../syntax/text.ts";
import {
  commentsOfEntry,
  commentsToCarry,
  type PlacedComment,
  parseByExtension,
  placedComments,
  withComments,
  writtenComments,
} from "../comments.ts";
import { type ExistingSource, guardsOf, pathsOf } from "../existing.ts";
import type { Left } from "../left-alone.ts";
import { editSpec } from "../spec-file.ts";
import type { SourceWriter } from "../writer.ts";
import { applyLineEdits } from "./lines.ts";
import { withNativeValues } from "./native-file.ts";
import { ruleEdits } from "./permissions.ts";
import { type Edit, EditReader, editConflict } from "./reader.ts";

/** Comments that were added by hand to an output. */
interface CommentEdit {
  from: string;
  to: string;
  file: TextFile;
  comments: PlacedComment[];
}

function findCommentEdits(project: NativeProject, { build, plan }: ExistingSource): CommentEdit[] {
  const specs = new Map(allSpecs(build.source).map(({ origin: { file } }) => [file.path, file]));
  const outputs = groupBy(build.outputs, ({ path }) => path);
  const editsOf = ({ path, state, lastWritten, entries = [] }: PlannedFile): CommentEdit[] => {
    const edited = entries.filter((entry) => entry.state === "edited");
    const [native] = state === "edited" || edited.length > 0 ? project.at(path) : [];
    const document = native && native.kind !== "instructions" && !native.ignored && project.document(native);
    if (!document) return [];
    const edit = (to: string | undefined, found: PlacedComment[]): CommentEdit[] => {
      const [file, comments] = [specs.get(to ?? ""), commentsToCarry([found])];
      return file && comments.length > 0 ? [{ from: path, to: file.path, file, comments }] : [];
    };
    const own = outputs.get(path) ?? [];
    if (own[0]?.type === "file") {
      const old = lastWritten && collect([], () => writtenComments(toTextFile(path, lastWritten)));
      const generated = new Set(old?.map(({ text }) => text));
      const added = placedComments(document).filter(({ text }) => !generated.has(text));
      return edit(own[0].from[0]?.path, added);
    }
    return edited.flatMap(({ at, wanted, foundAt = [] }) => {
      const output = own.find(
        (other) => other.type === "entry" && other.at[0] === at[0] && canonical(other.value) === canonical(wanted),
      );
      // Not every tool's file can hold a comment, so one on an entry stays where it is.
      if (build.places?.project.at(output?.from.at(-1)?.path)[0]) return [];
      return edit(output?.from.at(-1)?.path, commentsOfEntry(document, foundAt));
    });
  };
  return plan.files.flatMap(editsOf);
}

export interface CarriedEdits {
  carried: { path: string; to: string[] }[];
  claims: Claim[];
  /** The permission rules that were added by hand in the place of generated ones, and that have gone to the source. */
  taken: NativeItem[];
  left: Left[];
  /** If there are any, nothing may be written. */
  conflicts: Diagnostic[];
}

/** What an edit changes, and what it changes that to. Two edits of one thing must agree. */
function effectOf(edit: Edit): { places: string[]; result: string } {
  if ("copy" in edit) return { places: ["file"], result: Buffer.from(edit.copy.content).toString("latin1") };
  if ("setting" in edit) return { places: [`\`${edit.setting[0].join(".")}\``], result: canonical(edit.setting[1]) };
  const { removed, at, added } = edit.lines;
  return { places: removed.map((line) => `line ${line + 1}`), result: `${at} ${removed}\n${added.join("\n")}` };
}

function withoutDuplicates(edits: readonly Edit[], conflicts: Diagnostic[]): Edit[] {
  const kept: Edit[] = [];
  const [seen, byPlace] = [new Set<string>(), new Map<string, Edit>()];
  for (const edit of edits) {
    const { places, result } = effectOf(edit);
    const key = `${places}\n${result}`;
    if (seen.has(key)) continue;
    const other = byPlace.get(places.find((place) => byPlace.has(place)) ?? "");
    if (!other) {
      kept.push(edit);
      seen.add(key);
      for (const place of places) byPlace.set(place, edit);
      continue;
    }
    const shown = (one: Edit): string =>
      `${one.from}: ${"lines" in one ? one.lines.added.join("\n") || "(deleted)" : "setting" in one ? JSON.stringify(one.setting[1]) : "(other bytes)"}`;
    const message = `this and ${other.from} were edited in different ways, at ${places[0]} of ${edit.to}`;
    conflicts.push(
      editConflict(
        edit.from,
        message,
        `${shown(other)}\n${shown(edit)}`,
        "Make both edits the same, or revert one. Then run `agf adopt` again.",
      ).diagnostic,
    );
  }
  return kept;
}

/** `native` is set for a source that is a tool's own file. */
function write(
  writer: SourceWriter,
  path: string,
  native: NativeFile | undefined,
  edits: readonly Edit[],
  commentEdits: readonly CommentEdit[],
): void {
  const copy = edits.find((edit) => "copy" in edit)?.copy;
  const [file] = [...edits, ...commentEdits].flatMap((edit) =>
    "lines" in edit ? edit.lines.file : "file" in edit ? edit.file : [],
  );
  if (copy) writer.writes.set(path, copy);
  if (!file) return;
  const changed = {
    path,
    text: applyLineEdits(
      file,
      edits.flatMap((edit) => ("lines" in edit ? edit.lines : [])),
    ),
  };
  const settings = edits.flatMap((edit) => ("setting" in edit ? [edit.setting] : []));
  const withSettings = (): string =>
    native ? withNativeValues(native, changed, settings) : editSpec(parseByExtension(changed), settings);
  const text = settings.length > 0 ? withSettings() : changed.text;
  const comments = commentsToCarry(commentEdits.map((edit) => edit.comments));
  const final = withComments({ path, text }, comments);
  const [first] = commentEdits;
  if (native && first && comments.some((comment) => !final.includes(comment.text)))
    throw editConflict(first.from, `agf cannot put the new comment into ${path}`);
  writer.rewrite(file, final);
}

/** Finds edits of an ignore list that only remove patterns. New patterns are adopted like any native item. */
function removedIgnorePatterns(project: NativeProject, { build, plan }: ExistingSource): Diagnostic[] {
  const isKnown = guardsOf(build.source);
  return plan.files.flatMap(({ path, state }) => {
    const list = state === "edited" && project.at(path).find(({ kind }) => kind === "ignore");
    if (!list || !project.items(list).every((item) => isKnown(item, false))) return [];
    return editConflict(
      path,
      "the edit adds no pattern, and agf never removes a restriction from all tools automatically",
    ).diagnostic;
  });
}

/** An output may have been replaced by a link to a private file, whose text must not reach the source. */
function linksToIgnored({ tree }: NativeProject, edits: readonly { from: string }[]): Diagnostic[] {
  const links = unique(edits.map(({ from }) => from)).filter((path) => tree.real(path) !== path);
  return ignoredAmong(tree, links).map((path) => {
    const message = `this leads to ${tree.real(path)}, which git ignores, so its text does not go into the source`;
    return editConflict(path, message, undefined, "Remove the link, or list this path under `sync.unmanaged`.")
      .diagnostic;
  });
}

/** A source that another program has installed is checked against a hash, and replaced at its next update. */
function editsOfInstalled(
  { tree }: NativeProject,
  { places }: Build,
  edits: readonly { from: string; to: string }[],
): Diagnostic[] {
  const lockOf = places && edits.length > 0 ? lockFinder(tree) : () => undefined;
  return [...new Map(edits.map(({ from, to }) => [from, to]))].flatMap(([from, to]) => {
    const lock = places?.project.tree.has(to) && lockOf(to);
    return lock
      ? editConflict(from, `the edit belongs to ${to}, which ${lock} pins, so agf does not change it`).diagnostic
      : [];
  });
}

/** An edited block of an instruction file, as if it were a file of its own. */
function editedBlock({ build, plan }: ExistingSource, file: PlannedFile): PlannedFile | undefined {
  const { path, state } = file;
  if (state !== "edited" || !isMarkdownPath(path)) return undefined;
  const output = build.outputs.find((other) => other.path === path);
  const found = output?.type === "block" && findBlock(path, file.before?.toString() ?? "");
  if (!found) return undefined;
  const after = Buffer.from(output.text);
  const isKnown = plan.ledger.records.some((record) => record.path === path && record.hash === hashOf(after));
  return { ...file, before: Buffer.from(found.text), after, lastWritten: isKnown ? after : undefined };
}

/** Records the changes to the source in `writer`. `adapt` may reword or refuse each edit. */
export function carryEdits(
  project: NativeProject,
  targets: readonly Target[],
  existing: ExistingSource,
  writer: SourceWriter,
  adapt: (edit: Edit) => Edit = (edit) => edit,
): CarriedEdits {
  const { build, plan } = existing;
  const { files } = plan;
  const [claims, conflicts]: [Claim[], Diagnostic[]] = [[], removedIgnorePatterns(project, existing)];
  const rules = collect(conflicts, () => ruleEdits(project, build, plan)) ?? { edits: [], taken: [], left: [] };
  const ruleEntries = new Set(rules.taken.map(({ file, entries }) => `${file.path} ${entries}`));
  const reader = new EditReader(project, targets, build);
  const wholeFiles = new Set(build.outputs.flatMap(({ type, path }) => (type === "file" ? path : [])));
  const edits = files.flatMap((planned): Edit[] => {
    const block = editedBlock(existing, planned);
    const file = block ?? planned;
    const { path, entries = [] } = file;
    const edited = entries.filter(({ state }) => state === "edited");
    claims.push(...edited.map(({ foundAt }) => ({ path, at: foundAt })));
    if (file.state !== "edited" || !(block || wholeFiles.has(path)))
      return edited
        .filter(({ foundAt }) => !ruleEntries.has(`${path} ${foundAt}`))
        .flatMap((entry) => collect(conflicts, () => reader.ofEntry(path, entry)) ?? []);
    claims.push({ path });
    return collect(conflicts, () => reader.ofFile(file)) ?? [];
  });
  const added = reader.ofNewAssets(pathsOf(files));
  claims.push(...added.map(({ from }) => ({ path: from })));
  const changes = [...edits, ...rules.edits, ...added].flatMap((edit) => collect(conflicts, () => adapt(edit)) ?? []);
  const comments = findCommentEdits(project, existing);
  const all = [...changes, ...comments];
  conflicts.push(...editsOfInstalled(project, build, all), ...linksToIgnored(project, all));
  const [changesOf, commentsOf] = [groupBy(changes, ({ to }) => to), groupBy(comments, ({ to }) => to)];
  for (const path of unique(all.map(({ to }) => to)))
    collect(conflicts, () =>
      write(
        writer,
        path,
        build.places?.project.at(path)[0],
        withoutDuplicates(changesOf.get(path) ?? [], conflicts),
        commentsOf.get(path) ?? [],
      ),
    );
  const carried = [...groupBy(all, ({ from }) => from)].map(([path, own]) => ({
    path,
    to: unique(own.map(({ to }) => to)),
  }));
  return { carried, claims, conflicts, taken: rules.taken, left: rules.left };
}
