/** The notes and warnings that come with the plan of an adoption. */
import { droppedFrom } from "../compat/foreign-adoption.ts";
import { ignoredByGit } from "../disk/git.ts";
import { toTextFile } from "../disk/read.ts";
import { collect, type Diagnostic, warning } from "../ir/diagnostic.ts";
import { allSpecs } from "../ir/source.ts";
import { folderOf } from "../read/classify.ts";
import type { NativeItem } from "../read/item.ts";
import { pathsUnder, type Tree, textOf, walkFiles } from "../read/tree.ts";
import { becomesSkill } from "../read/usable.ts";
import type { Content } from "../store/content.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { isMarkdownPath } from "../syntax/file-names.ts";
import { withoutJunk } from "../syntax/junk.ts";
import { positionAt, type TextFile, wholeFile } from "../syntax/text.ts";
import { countOf, listWords } from "../syntax/words.ts";
import { writtenComments } from "./comments.ts";
import { pathsOf } from "./existing.ts";
import { describeReason, isSecret } from "./left-alone.ts";
import type { AdoptionInput, RoundResult } from "./round.ts";

/** The instruction files that are removed, each with the outputs in which its tool finds the text from now on. */
function movedInstructions({ specs, removed, build }: RoundResult): { item: NativeItem; to: string[] }[] {
  const written = pathsOf(build.outputs);
  const deleted = new Set(removed.filter((path) => !written.has(path)));
  // One file may have been split into two specs.
  const sources = [...specs].flatMap(([spec, { from }]) =>
    from.flatMap((item) => (item.kind === "instructions" && deleted.has(item.file.path) ? { spec, item } : [])),
  );
  return [...groupBy(sources, ({ item }) => item.file.path).values()].flatMap((same) => {
    const { item } = same[0] as (typeof sources)[number];
    const { id, instructions, rules } = item.target;
    const { scope } = item.file;
    const isItsOwn = (path: string): boolean =>
      path.startsWith(`${rules?.folder}/`) ||
      (scope ? path.startsWith(`${scope}/`) : path === instructions?.file || path === instructions?.retreat?.file);
    const own = build.outputs.filter(
      ({ path, targets, from }) =>
        isItsOwn(path) && targets.includes(id) && from.some((part) => same.some(({ spec }) => spec === part.path)),
    );
    return own.length > 0 ? { item, to: own.map(({ path }) => path) } : [];
  });
}

/** The places where the source names an original that is removed. */
function danglingMentions(tree: Tree, { removed, build, disk }: RoundResult): { spec: string; path: string }[] {
  const written = new Set([...build.outputs, ...disk.changes().filter(({ after }) => after)].map(({ path }) => path));
  // Texts name the files behind a folder's link, not the link itself.
  const files = removed.flatMap((path) => (tree.has(path) ? path : pathsUnder(tree, path)));
  const deleted = new Set(files.filter((path) => !written.has(path)));
  const items = deleted.size > 0 ? [...build.source.instructions, ...allSpecs(build.source)] : [];
  return items.flatMap(({ origin: { file, body } }) =>
    (body.match(/[\w~/-]+(?:\.+[\w~/-]+)*|(?:\.[\w~/-]+)+/g) ?? [])
      .map((word) => word.replace(/^\.\//, ""))
      .flatMap((path) => (deleted.has(path) ? { spec: file.path, path } : [])),
  );
}

const LINES_NAMED = 8;

function mayHaveComments(path: string): boolean {
  return isMarkdownPath(path) || /\.(?:toml|jsonc?|ya?ml)$/i.test(path);
}

function asText(path: string, content: Content | undefined): TextFile[] {
  if (content?.type !== "file" || !mayHaveComments(path)) return [];
  return collect([], () => [toTextFile(path, content.bytes)]) ?? [];
}

/**
 * Notes on the comments that have no place in the source. They give line numbers but no text, since a comment may have
 * been left out because it holds a secret.
 */
function lostCommentNotes(
  { location: { tree }, project, foreignSources }: AdoptionInput,
  { disk, build }: RoundResult,
): string[] {
  const changes = disk.changes();
  const read = (path: string): TextFile[] =>
    (mayHaveComments(path) && tree.has(path) && collect([], () => [textOf(tree, path)])) || [];
  const originals = [
    ...changes.flatMap(({ path, before }) => (project.at(path).length > 0 ? asText(path, before) : [])),
    ...foreignSources.flatMap(({ opened, dropped }) =>
      [...opened].filter((path) => !dropped.some((left) => left.path === path && !left.key)).flatMap(read),
    ),
  ].flatMap((file) => {
    const comments = writtenComments(file);
    return comments.length > 0 ? { file, comments } : [];
  });
  if (originals.length === 0) return [];
  const changed = pathsOf(changes);
  const staying = [
    ...changes.flatMap(({ path, after }) => asText(path, after)),
    ...build.source.files.filter((path) => !changed.has(path)).flatMap(read),
  ];
  const kept = new Set(staying.flatMap((file) => writtenComments(file).map(({ text }) => text)));
  // What a strict parser takes for a comment may have been read as a part of a value, or as text.
  const sourceText = staying.map(({ text }) => text).join("\n");
  return originals.flatMap(({ file, comments }) => {
    const isKept = (text: string): boolean =>
      kept.has(text) || (isMarkdownPath(file.path) && ["#", "# "].some((sign) => sourceText.includes(sign + text)));
    const lines = unique(
      comments.flatMap(({ text, start }) => (isKept(text) ? [] : `${positionAt(file, start).line}`)),
    );
    if (lines.length === 0) return [];
    const rest = lines.length > LINES_NAMED ? [`${lines.length - LINES_NAMED} more`] : [];
    const which = lines.length > 1 ? "the comments on lines" : "the comment on line";
    return `${file.path}: the source does not keep ${which} ${listWords([...lines.slice(0, LINES_NAMED), ...rest])}. Copy what you still need.`;
  });
}

function targetsNote({ targets, formerTargets }: AdoptionInput): string | undefined {
  const gained = targets.flatMap(({ id }) => (formerTargets?.includes(id) === false ? id : []));
  return gained[0] && `\`targets\` gains ${listWords(gained)}.`;
}

function capFixNotes({ build, capFixes: { withheld, raised } }: RoundResult): string[] {
  const byCause = groupBy(build.source.specs.rule, ({ origin }) => {
    const { from = [], cutBy } = withheld.get(origin.file.path) ?? {};
    const names = listWords(from.map(({ capabilities }) => capabilities.name));
    return cutBy && `Because of a size limit in ${cutBy.capabilities.name}, ${names} will not gain`;
  });
  const rules = [...byCause].flatMap(([cause, own]) =>
    cause
      ? `${cause} ${countOf(own.length, "rule")} (see \`targets-exclude\`): ${listWords(own.map(({ name }) => name))}.`
      : [],
  );
  const caps = [...raised].map(
    ([{ capabilities }, { key, limit }]) =>
      `A new settings spec raises \`${key}\` to ${limit}, so that ${capabilities.name} loads all the text. This takes effect after you trust the project in that tool.`,
  );
  return [...rules, ...caps];
}

function moveNotes(result: RoundResult): string[] {
  const moves = movedInstructions(result).map(({ item: { file, target }, to }) => ({
    isRoot: file.scope === "",
    text: `${file.path} is removed, and ${target.capabilities.name} gets its text from ${listWords(to)}`,
  }));
  const [first, ...rest] = moves.filter(({ isRoot }) => !isRoot);
  const others = rest.length > 0 ? `; the same applies to ${countOf(rest.length, "other such file")}` : "";
  return [
    ...moves.flatMap(({ isRoot, text }) => (isRoot ? `${text}.` : [])),
    ...(first ? [`${first.text}${others}.`] : []),
  ];
}

function hookNotes(input: AdoptionInput, { specs }: RoundResult): string[] {
  const { targets, options } = input;
  const hooks = [...specs.values()].filter(({ kind }) => kind === "hook");
  const portable = hooks.filter(({ from }) => from.every(({ fields }) => !fields.target));
  if (hooks.length === 0 || targets.length < 2) return [];
  if (options.shareHooks) {
    const rest =
      hooks.length > portable.length
        ? `; ${hooks.length - portable.length} can run in only one tool, and stay there`
        : "";
    return [
      `--share-hooks: ${countOf(portable.length, "hook")} ${portable.length === 1 ? "goes" : "go"} to every target that can run such a hook${rest}.`,
    ];
  }
  const owners = portable.map(({ from }) => from.map(({ target }) => target.id));
  const runners = targets.filter((tool) => {
    const read = (input.loads.get(tool) ?? []).filter(({ item, why }) => item.kind === "hook" && why !== "own");
    const sources = [tool.capabilities.kinds.hook?.alsoRuns?.target, ...read.map(({ item }) => item.target.id)];
    return owners.some((ids) => !ids.includes(tool.id) && ids.some((id) => sources.includes(id)));
  });
  const names = listWords(runners.map(({ capabilities }) => capabilities.name));
  const stopped = runners.length > 0 ? ` ${names} will no longer run another tool's hooks.` : "";
  return [
    `Hooks stay with the tools that had them.${stopped}${portable.length > 0 ? " `--share-hooks` gives them to every tool." : ""}`,
  ];
}

function extensionNote({ location }: AdoptionInput, { specs }: RoundResult): string | undefined {
  const paths = [...specs].flatMap(([path, { kind }]) => (kind !== "settings" && location.tree.has(path) ? path : []));
  const named = paths.length > 3 ? `${paths[0]} and ${countOf(paths.length - 1, "other spec")}` : listWords(paths);
  return (
    paths[0] &&
    `Nothing is removed from ${named}: agf only adds the extra content of the tools' files. Check for text or fields that now appear twice.`
  );
}

function ignoredFileNotes({ location: { tree } }: AdoptionInput, { removed, taken, build }: RoundResult): string[] {
  const relinked = removed.filter((link) => tree.ignoredBehindLinks?.some((path) => path.startsWith(`${link}/`)));
  const [written, deleted] = [pathsOf(build.outputs), new Set(removed)];
  const moved = taken.flatMap(({ file }) =>
    file.kind === "skill" && deleted.has(file.path) && !written.has(file.path) ? folderOf(file) : [],
  );
  const stranded = withoutJunk(unique(moved).flatMap((folder) => walkFiles(tree.root, `${folder}/`))).filter(
    (path) => !deleted.has(path),
  );
  return [
    ...relinked.map(
      (link) =>
        `The git-ignored files behind ${link} are not adopted. Each gets its own link there, which git ignores too.`,
    ),
    ...stranded.map(
      (path) => `${path} does not move with its skill, because git ignores it. Move it if the skill needs it.`,
    ),
  ];
}

/** Replaces the advice to run `agf adopt`, which is useless for a file that adoption could not take. */
export function withAdviceForAdoption(diagnostic: Diagnostic): Diagnostic {
  const help =
    "The source has another version, and one spec cannot contain both. Make them the same, or delete or rename one. Then run `agf adopt` again.";
  return diagnostic.code === "AGF204" ? { ...diagnostic, help } : diagnostic;
}

export function notesOf(input: AdoptionInput, result: RoundResult): string[] {
  const { foreignSources, existing: { ejected = [] } = {} } = input;
  const { tree } = input.location;
  const adopted = new Set(result.taken.map(({ file }) => file.path));
  const sources = new Set(result.build.source.files);
  const behind = unique([...adopted].map(tree.real).filter((path) => !adopted.has(path) && !sources.has(path)));
  const prompts = result.taken.filter((item) => becomesSkill(item) && Object.keys(item.own).length > 0);
  const dangling = danglingMentions(tree, result);
  const { allowsPlaces, hasSource } = input.location;
  const isUnasked = allowsPlaces && !hasSource && !input.options.move && foreignSources.length === 0;
  const keys = unique(prompts.flatMap(({ own }) => Object.keys(own).map((key) => `\`${key}\``)));
  return [
    targetsNote(input),
    isUnasked &&
      "The files move into the source folder, because agf or agnostic-ai generated some of them, such as hooks that run agf's adapter. Those need a source again.",
    ejected.length > 0 && `agf manages ${countOf(ejected.length, "file")} again that \`eject\` had left to you.`,
    ...capFixNotes(result),
    ...moveNotes(result),
    ...hookNotes(input, result),
    ...lostCommentNotes(input, result),
    extensionNote(input, result),
    ...ignoredFileNotes(input, result),
    ...[...groupBy(result.notes, ({ text }) => text)].map(
      ([text, own]) => `${unique(own.map(({ path }) => path)).join(", ")}: ${text}.`,
    ),
    foreignSources[0] &&
      input.redundant.some((item) => result.left.has(item)) &&
      `\`--prefer ${foreignSources[0].id}\` replaces the outputs that differ from the source too.`,
    behind[0] &&
      `${behind[0]}${behind.length > 1 ? ` and ${countOf(behind.length - 1, "other file")}` : ""} reached the tools through links. The source has the text now, so you can delete the old copy.`,
    dangling[0] &&
      `${dangling[0].spec} names ${dangling[0].path}, which is removed${dangling.length > 1 ? `; the same applies to ${countOf(dangling.length - 1, "other mention")}` : ""}. Search the source for such paths.`,
    prompts.length > 0 &&
      `${countOf(prompts.length, "prompt file becomes a skill", "prompt files become skills")}, in which ${listWords(keys)} may have no effect.`,
    result.unmanaged.length > 0 &&
      `\`sync.unmanaged\` now lists ${listWords(result.unmanaged)}, so that agf neither reads nor writes there.`,
    ...foreignSources.map(
      ({ id, places }) =>
        `${listWords(places)} can be deleted. First copy what you still need from the files that were left. Do not run ${id} again: it would overwrite agf's files.`,
    ),
  ].filter((note) => typeof note === "string");
}

export function warningsOf(
  { location, foreignSources }: AdoptionInput,
  { build, specs, losses, taken, left }: RoundResult,
): Diagnostic[] {
  const secrets = [...left.all, ...droppedFrom(foreignSources)]
    .filter(({ reason }) => isSecret(reason))
    .map(({ path, entry, reason }) =>
      warning(
        "AGF042",
        wholeFile(path),
        `${entry ? `\`${entry}\`` : "this file"} is left where it is: ${describeReason(reason)}`,
        "Replace it with a variable such as `${TOKEN}`, and run `agf adopt` again. If the value is not a secret, commit the file first, or write the spec by hand.",
      ),
    );
  const lost = [...groupBy(losses, ({ load }) => load.item.file.path)].map(([path, same]) =>
    warning(
      "AGF041",
      wholeFile(path),
      `${listWords(unique(same.map(({ tool }) => tool.capabilities.name)))} will no longer load ${same.every(({ lost }) => lost.code === "truncated") ? "all of " : ""}this file, which is left as it is`,
      "Move its text into the source, unless the file is only an example.",
    ),
  );
  const replacing = build.outputs.filter(
    ({ from }) => from.some(({ path }) => specs.has(path)) || (taken.length > 0 && specs.size === 0),
  );
  const tracked = new Set(location.tree.paths);
  const [first, ...rest] = ignoredByGit(
    location.tree.root,
    unique(replacing.map(({ path }) => path)).filter(
      (path) =>
        !tracked.has(path) &&
        location.tree.real(path) === path &&
        ![...location.tree.links].some((link) => path.startsWith(`${link}/`)),
    ),
  );
  const message = `git ignores this output${rest.length > 0 ? ` and ${countOf(rest.length, "other")}` : ""}, though the originals were not ignored, so a new clone does not have it until \`agf compile\` runs`;
  const hidden = first
    ? [
        warning(
          "AGF043",
          wholeFile(first),
          message,
          "Remove the pattern from `.gitignore`, or add the files with `git add -f`.",
        ),
      ]
    : [];
  return [...secrets, ...lost, ...hidden];
}
