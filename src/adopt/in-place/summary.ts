/** Turns the result of an adoption in place into the plain data that is printed, or returned by the library. */
import { ADAPTER } from "../../emit/guards/adapter.ts";
import { type Diagnostic, hasErrors, warning } from "../../ir/diagnostic.ts";
import type { Contributor, Output } from "../../ir/output.ts";
import { allSpecs } from "../../ir/source.ts";
import { ignoredOutputs } from "../../plan/ignored-outputs.ts";
import type { NativeItem } from "../../read/item.ts";
import { Lines } from "../../read/lines.ts";
import { groupBy, unique } from "../../syntax/data.ts";
import { compareText, wholeFile } from "../../syntax/text.ts";
import { countOf, listWords } from "../../syntax/words.ts";
import { pathsOf } from "../existing.ts";
import { fileChanges, startUpBytes } from "../impact.ts";
import { describeLost, type Left } from "../left-alone.ts";
import { type Adoption, type Counts, emptyAdoption, inWords, type ToolCounts } from "../summary.ts";
import { filesInPlaceOfFolders, unreadEntries, unreadFolders } from "../survey.ts";
import { findUnshared, type HandWritten, type Unshared } from "../unshared.ts";
import { twinsIn } from "./prefer.ts";
import type { InPlaceResult, Surveyed } from "./round.ts";

function countKinds(items: readonly Pick<NativeItem, "kind">[]): Counts {
  return Object.fromEntries([...groupBy(items, ({ kind }) => kind)].map(([kind, own]) => [kind, own.length]));
}

/** The sources that the disk lacks for some target. */
function unsharedItems(input: Surveyed, { build, files }: InPlaceResult): Unshared[] {
  const keyOf = ({ kind, name, path }: Contributor): string => `${kind}\n${name}\n${path}`;
  const items = [...build.source.instructions, ...allSpecs(build.source)];
  const sources = new Map(items.map((item) => [keyOf({ ...item, path: item.origin.file.path }), item]));
  const planned = new Map(files.map((file) => [file.path, file]));
  const missing = new Set(files.flatMap(({ entries = [] }) => entries.flatMap(({ output }) => output ?? [])));
  const known = new Map<string, Lines>();
  return findUnshared(build.outputs, (part: Contributor, output: Output): HandWritten | undefined => {
    const [item, file] = [
      sources.get(keyOf(part)),
      planned.get((output.type === "file" && output.link?.path) || output.path),
    ];
    if (!item?.inPlace || !file || file.action === "none") return undefined;
    if (file.before && output.type === "entry" && !missing.has(output)) return undefined;
    if (file.before && output.type !== "entry") {
      // An outdated file of one item still has that item. A file that gathers several items may lack this one.
      if (output.type === "file" && output.from.length === 1) return undefined;
      if (!known.has(file.path)) known.set(file.path, new Lines([file.before.toString()]));
      const text = item.body.map((run) => run.text).join("");
      if (file.before.includes(item.name) || known.get(file.path)?.missing(text).length === 0) return undefined;
    }
    const { path, loadedBy, isFolderFile } = item.inPlace;
    const isNamed = input.project.at(path).some((native) => input.named.of(native).length > 0);
    const kind = isFolderFile ? "instructions" : item.kind;
    return { path, kind, name: item.name, loadedBy, fix: isNamed ? "compile" : "adopt" };
  });
}

function toolCounts(input: Surveyed, { after }: InPlaceResult, unshared: readonly Unshared[]): ToolCounts[] {
  if (!after) return [];
  return input.targets.map((tool) => {
    const { project, loads } = input.before(tool);
    return {
      target: tool.id,
      kept: countKinds(loads.flatMap(({ item, skipped, via }) => (skipped || via ? [] : item))),
      gained: countKinds(unshared.filter(({ targets }) => targets.includes(tool.id))),
      startUp: { before: startUpBytes(project, tool), after: startUpBytes(after, tool) },
    };
  });
}

function listLeft(input: Surveyed, { build, decisions }: InPlaceResult): Left[] {
  const { location, project, left } = input;
  // What a source imports is in use, though no tool loads it by itself.
  const used = new Set(build.source.files);
  const generated = input.existing?.build.outputs ?? [];
  return [
    ...[...left.all, ...filesInPlaceOfFolders(location, project)].filter(({ path }) => !used.has(path)),
    ...decisions.heldBack.map(({ path, reason }) => ({ path, reason })),
    ...unreadEntries(project, input.reading, left, input.generated),
    ...unreadFolders(location, (folder) => generated.some(({ path }) => path.startsWith(folder))),
    ...(input.edits?.left ?? []),
  ].sort((a, b) => compareText(a.path, b.path));
}

function twinsNote({ options, targets }: Surveyed, { build, places, decisions }: InPlaceResult): string | false {
  const { replaced = [] } = decisions;
  if (options.prefer && replaced.length > 0)
    return `--prefer ${options.prefer.id} replaces ${countOf(replaced.length, "hand-written version")}; \`agf undo\` restores them.`;
  const twins = build.places && places.length > 0 ? twinsIn(build.places) : [];
  const owners = twins.flatMap((own) => unique(own.flatMap(({ file }) => file.targets)));
  const [[tool] = []] = [...groupBy(owners, (owner) => owner)]
    .filter(([owner]) => targets.includes(owner))
    .sort(([, a], [, b]) => b.length - a.length);
  const example = twins[0]?.slice(0, 2).map(({ file, name, entries }) => file.path + (entries[0] ? ` (${name})` : ""));
  return (
    !!tool &&
    `${countOf(twins.length, "spec has", "specs have")} several hand-written versions, such as ${listWords(example ?? [])}. agf keeps all of them; \`--prefer ${tool.id}\` keeps only one.`
  );
}

function notesOf(input: Surveyed, result: InPlaceResult): string[] {
  const { targets, formerTargets, newItems, options, existing } = input;
  const { build, decisions } = result;
  const { unmanaged, heldBack } = decisions;
  const gained = targets.flatMap(({ id }) => (formerTargets?.includes(id) === false ? id : []));
  const ejected = existing?.ejected.length ?? 0;
  const hasOwnHooks = !build.source.config["share-hooks"] && newItems.some(({ kind }) => kind === "hook");
  const adapter = input.location.tree.has(ADAPTER) ? undefined : build.outputs.find(({ path }) => path === ADAPTER);
  return [
    gained.length > 0 && `\`targets\` gains ${listWords(gained)}.`,
    ejected > 0 && `agf manages ${countOf(ejected, "file")} again that \`eject\` had left to you.`,
    heldBack.length > 0 &&
      "To give a file that is held back to every tool, delete its line under `places`, and run `agf compile`.",
    adapter &&
      `${ADAPTER} is agf's hook adapter. It needs Node, and makes ${listWords(adapter.targets)} follow ${listWords(unique(adapter.from.map(({ path }) => path)))}.`,
    twinsNote(input, result),
    hasOwnHooks &&
      targets.length > 1 &&
      "Hooks stay with the tools that have them. `--share-hooks` gives them to every tool.",
    options.shareHooks && "Each hook goes to every target that can run it and does not have it yet.",
    unmanaged.length > 0 &&
      `\`sync.unmanaged\` now lists ${listWords(unmanaged)}, so that agf neither reads nor writes there.`,
  ].filter((note) => typeof note === "string");
}

function warningsOf({ location: { tree } }: Surveyed, { losses, disk }: InPlaceResult): Diagnostic[] {
  const lost = [...groupBy(losses, ({ load }) => load.item.file.path)].map(([path, same]) => {
    const tools = listWords(unique(same.map(({ tool }) => tool.capabilities.name)));
    const message = `${tools} will no longer load ${same.slice(0, 1).map(({ lost }) => describeLost(lost))}`;
    return warning("AGF041", wholeFile(path), message, "`agf context -t <tool>` shows what it loads instead.");
  });
  const created = disk.changes().filter(({ before, worth }) => !before && worth !== "state");
  return [...lost, ...ignoredOutputs(tree.root, [...pathsOf(created)])];
}

/** Replaces the advice to run `agf adopt`, which is useless for what adoption could not settle. */
function withAdvice(diagnostic: Diagnostic): Diagnostic {
  const help = "Make the change in the source and run `agf compile --force`, or list this file under `sync.unmanaged`.";
  return diagnostic.code === "AGF204" ? { ...diagnostic, help } : diagnostic;
}

export function summarizeInPlace(input: Surveyed, result: InPlaceResult): Adoption {
  const { location, targets, newItems, edits } = input;
  const { places, removed } = result;
  const unshared = unsharedItems(input, result);
  const errors = result.diagnostics.filter(({ severity }) => severity === "error").map(withAdvice);
  const base = {
    ...emptyAdoption(location, errors),
    targets: targets.map(({ id }) => id),
    left: listLeft(input, result).map(inWords),
    unshared,
  };
  if (result.isEmpty || hasErrors(errors) || (!location.hasSource && places.length === 0)) return base;

  const changes = result.disk.changes();
  const written = pathsOf(changes.filter(({ after }) => after));
  // A file that several tools share, or that links lead to, counts once.
  const realItems = [
    ...groupBy(newItems, ({ file, name, kind }) => `${location.tree.real(file.path)}\n${kind}\n${name}`).values(),
  ];
  const itemsAt = (place: string): NativeItem[] =>
    realItems.flatMap((same) => same.find(({ file }) => file.at === place) ?? []);
  return {
    ...base,
    places: places.map((path) => ({ path, items: countKinds(itemsAt(path)) })),
    edits: edits?.carried ?? [],
    replaced: removed.filter((path) => written.has(path)).sort(),
    removed: removed.filter((path) => !written.has(path)).sort(),
    tools: toolCounts(input, result, unshared),
    notes: notesOf(input, result),
    files: fileChanges(result.disk),
    diagnostics: [...result.diagnostics, ...warningsOf(input, result)],
    changes,
  };
}
