/** Carries hand edits of generated files back to the source. */
import type { Target } from "../../emit/target.ts";
import type { Diagnostic } from "../../ir/diagnostic.ts";
import { collect } from "../../ir/diagnostic.ts";
import type { Source } from "../../ir/source.ts";
import { allSpecs } from "../../ir/source.ts";
import type { Claim } from "../../plan/plan.ts";
import { canonical } from "../../plan/slot.ts";
import { isOwnLayer } from "../../read/merge/merged.ts";
import type { NativeProject } from "../../read/project.ts";
import { ignoredAmong } from "../../read/tree.ts";
import { asList, groupBy, unique } from "../../syntax/data.ts";
import { commentsToCarry, parseSpec, withComments } from "../comments.ts";
import type { Existing } from "../existing.ts";
import { guardsOf } from "../existing.ts";
import type { Left } from "../leaving.ts";
import { editSpec } from "../spec-file.ts";
import type { SourceWriter } from "../writer.ts";
import type { CommentEdit } from "./comments.ts";
import { commentEdits } from "./comments.ts";
import type { Edit } from "./edit.ts";
import { clash } from "./edit.ts";
import { applyLineEdits } from "./lines.ts";
import { ruleEdits } from "./permissions.ts";
import { EditReader } from "./reader.ts";

export interface CarriedEdits {
  carried: { path: string; to: string[] }[];
  claims: Claim[];
  left: Left[];
  /** If there are any, nothing may be written. */
  clashes: Diagnostic[];
}

/** What an edit changes, and what it changes that to. Two edits of one thing must agree. */
function gistOf(edit: Edit): { places: string[]; result: string } {
  if ("copy" in edit) return { places: ["file"], result: Buffer.from(edit.copy.content).toString("latin1") };
  if ("setting" in edit) return { places: [`\`${edit.setting[0].join(".")}\``], result: canonical(edit.setting[1]) };
  const { removed, at, added } = edit.lines;
  return { places: removed.map((line) => `line ${line + 1}`), result: `${at} ${removed}\n${added.join("\n")}` };
}

function withoutRepeats(edits: readonly Edit[], clashes: Diagnostic[]): Edit[] {
  const kept: Edit[] = [];
  const [seen, byPlace] = [new Set<string>(), new Map<string, Edit>()];
  for (const edit of edits) {
    const { places, result } = gistOf(edit);
    const key = `${places}\n${result}`;
    if (seen.has(key)) continue;
    const rival = byPlace.get(places.find((place) => byPlace.has(place)) ?? "");
    if (!rival) {
      kept.push(edit);
      seen.add(key);
      for (const place of places) byPlace.set(place, edit);
      continue;
    }
    const shown = (one: Edit): string =>
      `${one.from}: ${"lines" in one ? one.lines.added.join("\n") || "(deleted)" : "setting" in one ? JSON.stringify(one.setting[1]) : "(other bytes)"}`;
    const message = `this and ${rival.from} were edited in different ways, at ${places[0]} of ${edit.to}`;
    clashes.push(
      clash(
        edit.from,
        message,
        `${shown(rival)}\n${shown(edit)}`,
        "Make the two agree, or take one edit back; then run `agf adopt` again.",
      ).diagnostic,
    );
  }
  return kept;
}

function write(writer: SourceWriter, path: string, edits: readonly Edit[], remarks: readonly CommentEdit[]): void {
  const copy = edits.find((edit) => "copy" in edit)?.copy;
  const [file] = [...edits, ...remarks].flatMap((edit) =>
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
  const text = settings.length > 0 ? editSpec(parseSpec(changed), settings) : changed.text;
  writer.rewrite(file, withComments({ path, text }, commentsToCarry(remarks.map(({ comments }) => comments))));
}

/** New patterns in an ignore list are taken in like any native item. An edit that brings none only lifts a restriction. */
function liftedIgnores(project: NativeProject, { build, plan }: Existing): Diagnostic[] {
  const isKnown = guardsOf(build.source);
  return plan.files.flatMap(({ path, state }) => {
    const list = state === "edited" && project.at(path).find(({ kind }) => kind === "ignore");
    if (!list || !project.items(list).every((item) => isKnown(item, false))) return [];
    return clash(path, "the edit adds no pattern, and agf lifts no restriction for every tool by itself").diagnostic;
  });
}

/** An output may have been replaced by a link to a private file, whose text must not reach the source. */
function linksToIgnored({ tree }: NativeProject, edits: readonly { from: string }[]): Diagnostic[] {
  const links = unique(edits.map(({ from }) => from)).filter((path) => tree.real(path) !== path);
  return ignoredAmong(tree, links).map((path) => {
    const message = `this leads to ${tree.real(path)}, which git ignores, so its text does not go into the source`;
    return clash(path, message, undefined, "Remove the link, or list this path under `sync.unmanaged`.").diagnostic;
  });
}

/** agf changes only the project's own specs. */
function editsOfPacks(source: Source, edits: readonly { from: string; to: string }[]): Diagnostic[] {
  const packed = allSpecs(source).filter((spec) => !isOwnLayer(spec));
  const owners = new Map(
    packed.flatMap((spec) =>
      [spec.origin.file.path, ...spec.assets.map((asset) => asset.source)].map((path) => [path, spec] as const),
    ),
  );
  const byFile = new Map(edits.flatMap(({ from, to }) => asList(owners.get(to)).map((spec) => [from, spec] as const)));
  return Array.from(byFile, ([from, { layer, name }]) => {
    const help = `Write a spec named \`${name}\` in the project, which takes its place; then run \`agf compile --force\`.`;
    return clash(from, `the edit belongs to a spec of \`${layer}\`, which agf does not change`, undefined, help)
      .diagnostic;
  });
}

/** Notes the source's changes in `writer`. */
export function carryEdits(
  project: NativeProject,
  targets: readonly Target[],
  existing: Existing,
  writer: SourceWriter,
): CarriedEdits {
  const { build, plan } = existing;
  const { files } = plan;
  const rules = ruleEdits(project, build.source, plan);
  const ruleEntries = new Set(rules.taken.map(({ file, entries }) => `${file.path} ${entries}`));
  const reader = new EditReader(project, targets, build);
  const [claims, clashes]: [Claim[], Diagnostic[]] = [[], liftedIgnores(project, existing)];
  const wholeFiles = new Set(build.outputs.flatMap(({ type, path }) => (type === "file" ? path : [])));
  const edits = files.flatMap((file): Edit[] => {
    const { path, entries = [] } = file;
    const edited = entries.filter(({ state }) => state === "edited");
    claims.push(...edited.map(({ foundAt }) => ({ path, at: foundAt })));
    if (file.state !== "edited" || !wholeFiles.has(path))
      return edited
        .filter(({ foundAt }) => !ruleEntries.has(`${path} ${foundAt}`))
        .flatMap((entry) => collect(clashes, () => reader.ofEntry(path, entry)) ?? []);
    claims.push({ path });
    return collect(clashes, () => reader.ofFile(file)) ?? [];
  });
  const added = reader.ofNewAssets(new Set(files.map(({ path }) => path)));
  claims.push(...added.map(({ from }) => ({ path: from })));
  const [changes, comments] = [[...edits, ...rules.edits, ...added], commentEdits(project, existing)];
  const all = [...changes, ...comments];
  clashes.push(...editsOfPacks(build.source, all), ...linksToIgnored(project, all));
  const [changesOf, commentsOf] = [groupBy(changes, ({ to }) => to), groupBy(comments, ({ to }) => to)];
  for (const path of unique(all.map(({ to }) => to)))
    write(writer, path, withoutRepeats(changesOf.get(path) ?? [], clashes), commentsOf.get(path) ?? []);
  const carried = [...groupBy(all, ({ from }) => from)].map(([path, own]) => ({
    path,
    to: unique(own.map(({ to }) => to)),
  }));
  return { carried, claims, clashes, left: rules.left };
}
