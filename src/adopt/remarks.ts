/** What the user should know of an adoption besides its lists: notes, and warnings. */
import { ignoredByGit } from "../disk/git.ts";
import type { Diagnostic } from "../ir/diagnostic.ts";
import { warning } from "../ir/diagnostic.ts";
import { folderOf } from "../read/classify.ts";
import { walkFiles } from "../read/list.ts";
import { becomesSkill } from "../read/usable.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { withoutJunk } from "../syntax/junk.ts";
import { wholeFile } from "../syntax/text.ts";
import { countOf, listWords } from "../syntax/words.ts";
import type { Attempt, Ground } from "./ground.ts";
import { lostCommentNotes } from "./lost-comments.ts";
import { danglingMentions, movedInstructions } from "./pointers.ts";

function targetsNote({ targets, formerTargets }: Ground): string | undefined {
  const gained = targets.flatMap(({ id }) => (formerTargets?.includes(id) === false ? id : []));
  return gained[0] && `\`targets\` gains ${listWords(gained)}.`;
}

function cutNotes({ withheld, raised }: Ground, { build }: Attempt): string[] {
  const byCause = groupBy(build.source.specs.rule, ({ origin }) => {
    const { from = [], cutBy } = withheld.get(origin.file.path) ?? {};
    const names = listWords(from.map(({ capabilities }) => capabilities.name));
    return cutBy && `So that ${cutBy.capabilities.name} cuts no text at its size cap, ${names} will not gain`;
  });
  const rules = [...byCause].flatMap(([cause, own]) =>
    cause
      ? `${cause} ${countOf(own.length, "rule")} (see \`targets-exclude\`): ${listWords(own.map(({ name }) => name))}.`
      : [],
  );
  const caps = [...raised].map(
    ([{ capabilities }, { key, limit }]) =>
      `So that ${capabilities.name} cuts no text at its size cap, a new settings spec raises \`${key}\` to ${limit}. That holds once you trust the project there.`,
  );
  return [...rules, ...caps];
}

function moveNotes(result: Attempt): string[] {
  const moves = movedInstructions(result).map(({ item: { file, target }, to }) => ({
    isRoot: file.scope === "",
    text: `${file.path} is removed, and ${target.capabilities.name} gets its text from ${listWords(to)}`,
  }));
  const [first, ...rest] = moves.filter(({ isRoot }) => !isRoot);
  const others = rest.length > 0 ? `; likewise for ${countOf(rest.length, "other such file")}` : "";
  return [
    ...moves.flatMap(({ isRoot, text }) => (isRoot ? `${text}.` : [])),
    ...(first ? [`${first.text}${others}.`] : []),
  ];
}

function hookNotes(ground: Ground, { specs }: Attempt): string[] {
  const { targets, wishes } = ground;
  const hooks = [...specs.values()].filter(({ kind }) => kind === "hook");
  const portable = hooks.filter(({ from }) => from.every(({ fields }) => !fields.target));
  if (hooks.length === 0 || targets.length < 2) return [];
  if (wishes.shareHooks) {
    const rest =
      hooks.length > portable.length ? `; ${hooks.length - portable.length} in one tool's own terms stay with it` : "";
    return [
      `--share-hooks: ${countOf(portable.length, "hook")} ${portable.length === 1 ? "goes" : "go"} to every target that can run such a hook${rest}.`,
    ];
  }
  const owners = portable.map(({ from }) => from.map(({ target }) => target.id));
  const runners = targets.filter((tool) => {
    const read = (ground.loads.get(tool) ?? []).filter(({ item, why }) => item.kind === "hook" && why !== "own");
    const sources = [tool.capabilities.kinds.hook?.alsoRuns?.target, ...read.map(({ item }) => item.target.id)];
    return owners.some((ids) => !ids.includes(tool.id) && ids.some((id) => sources.includes(id)));
  });
  const names = listWords(runners.map(({ capabilities }) => capabilities.name));
  const stopped = runners.length > 0 ? ` ${names} will no longer run another tool's hooks.` : "";
  return [
    `Hooks stay with the tools that had them.${stopped}${portable.length > 0 ? " `--share-hooks` gives them to all." : ""}`,
  ];
}

function extensionNote({ site }: Ground, { specs }: Attempt): string | undefined {
  const paths = [...specs].flatMap(([path, { kind }]) => (kind !== "settings" && site.tree.has(path) ? path : []));
  const named = paths.length > 3 ? `${paths[0]} and ${countOf(paths.length - 1, "other spec")}` : listWords(paths);
  return (
    paths[0] &&
    `Nothing is removed from ${named}: what the tools' files say besides is added. Check for text or fields that are now there in two versions.`
  );
}

function ignoredFileNotes({ site: { tree } }: Ground, { removed, taken, build }: Attempt): string[] {
  const relinked = removed.filter((link) => tree.ignoredBehindLinks?.some((path) => path.startsWith(`${link}/`)));
  const [written, gone] = [new Set(build.outputs.map(({ path }) => path)), new Set(removed)];
  const moved = taken.flatMap(({ file }) =>
    file.kind === "skill" && gone.has(file.path) && !written.has(file.path) ? folderOf(file) : [],
  );
  const stranded = withoutJunk(unique(moved).flatMap((folder) => walkFiles(tree.root, `${folder}/`))).filter(
    (path) => !gone.has(path),
  );
  return [
    ...relinked.map(
      (link) =>
        `What git ignores behind ${link} is not adopted. It gets links of its own there, which git ignores too.`,
    ),
    ...stranded.map(
      (path) => `${path} stays, since git ignores it, and its skill moves. Move it if the skill needs it.`,
    ),
  ];
}

/** Compiling advises `agf adopt` for what agf did not write. Where adoption cannot take it in, that advice would be a loop. */
export function withAdviceForAdoption(diagnostic: Diagnostic): Diagnostic {
  const help =
    "The source has another version, and one spec cannot hold both. Make the two agree, or delete or rename one of them; then run `agf adopt` again.";
  return diagnostic.code === "AGF204" ? { ...diagnostic, help } : diagnostic;
}

export function notesOf(ground: Ground, result: Attempt): string[] {
  const { peers, existing: { ejected = [] } = {} } = ground;
  const { tree } = ground.site;
  const going = new Set(result.taken.map(({ file }) => file.path));
  const sources = new Set(result.build.source.files);
  const behind = unique([...going].map(tree.real).filter((path) => !going.has(path) && !sources.has(path)));
  const prompts = result.taken.filter((item) => becomesSkill(item) && Object.keys(item.own).length > 0);
  const dangling = danglingMentions(tree, result);
  const keys = unique(prompts.flatMap(({ own }) => Object.keys(own).map((key) => `\`${key}\``)));
  return [
    targetsNote(ground),
    ejected.length > 0 && `agf takes back ${countOf(ejected.length, "file")} that \`eject\` had handed over.`,
    ...cutNotes(ground, result),
    ...moveNotes(result),
    ...hookNotes(ground, result),
    ...lostCommentNotes(ground, result),
    extensionNote(ground, result),
    ...ignoredFileNotes(ground, result),
    ...[...groupBy(result.notes, ({ text }) => text)].map(
      ([text, own]) => `${unique(own.map(({ path }) => path)).join(", ")}: ${text}.`,
    ),
    peers[0] &&
      ground.redundant.some((item) => ground.leaving.has(item)) &&
      `\`--prefer ${peers[0].id}\` replaces the outputs that differ from the source too.`,
    behind[0] &&
      `${behind[0]}${behind.length > 1 ? ` and ${countOf(behind.length - 1, "other file")}` : ""} reached the tools through links. The source has the text now, so you can delete the old copy.`,
    dangling[0] &&
      `${dangling[0].spec} names ${dangling[0].path}, which is removed${dangling.length > 1 ? `; the same goes for ${countOf(dangling.length - 1, "other mention")}` : ""}. Search the source for such paths.`,
    prompts.length > 0 &&
      `${countOf(prompts.length, "prompt file becomes a skill", "prompt files become skills")}, in which ${listWords(keys)} may have no effect.`,
    result.unmanaged.length > 0 &&
      `\`sync.unmanaged\` now lists ${listWords(result.unmanaged)}, so that agf neither reads nor writes there.`,
    ...peers.map(
      ({ id, places }) =>
        `${listWords(places)} can be deleted, once you have moved what you still need of the files that are left. Do not run ${id} again: it would write over agf's files.`,
    ),
  ].filter((note) => typeof note === "string");
}

export function warningsOf({ site, leaving, peers }: Ground, { build, specs, losses, taken }: Attempt): Diagnostic[] {
  const ofPeers = peers.flatMap(({ dropped }) => dropped.map(({ key, ...rest }) => ({ ...rest, entry: key })));
  const secrets = [...leaving.all, ...ofPeers]
    .filter(({ secret }) => secret)
    .map(({ path, entry, reason }) =>
      warning(
        "AGF042",
        wholeFile(path),
        `${entry ? `\`${entry}\`` : "this file"} is left where it is: ${reason}`,
        "Put a variable such as `${TOKEN}` in its place, and run `agf adopt` again. If the value is no secret, commit the file first, or write the spec by hand.",
      ),
    );
  const lost = [...groupBy(losses, ({ load }) => load.item.file.path)].map(([path, same]) =>
    warning(
      "AGF041",
      wholeFile(path),
      `${listWords(unique(same.map(({ tool }) => tool.capabilities.name)))} will no longer load ${same.every((loss) => "cut" in loss) ? "all of " : ""}this file, which is left as it is`,
      "If it is no example, move its text into the source.",
    ),
  );
  const replacing = build.outputs.filter(
    ({ from }) => from.some(({ path }) => specs.has(path)) || (taken.length > 0 && specs.size === 0),
  );
  const tracked = new Set(site.tree.paths);
  const [first, ...rest] = ignoredByGit(
    site.tree.root,
    unique(replacing.map(({ path }) => path)).filter(
      (path) =>
        !tracked.has(path) &&
        site.tree.real(path) === path &&
        ![...site.tree.links].some((link) => path.startsWith(`${link}/`)),
    ),
  );
  const message = `git ignores this output${rest.length > 0 ? ` and ${countOf(rest.length, "other")}` : ""}, though the originals were not ignored, so a fresh clone lacks it until \`agf compile\` runs`;
  const hidden = first
    ? [
        warning(
          "AGF043",
          wholeFile(first),
          message,
          "Take the pattern out of `.gitignore`, or add the files with `git add -f`.",
        ),
      ]
    : [];
  return [...secrets, ...lost, ...hidden];
}
