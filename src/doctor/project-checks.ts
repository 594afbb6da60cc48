/** The checks of `doctor` besides drift: git, scripts, hand-written native files, and steps that need approval. */

import { posix } from "node:path";
import { KNOWN_IDS } from "../../capabilities/ids.ts";
import { TARGETS } from "../../targets/index.ts";
import { ifGitWorks, trackedAndIgnored } from "../disk/git.ts";
import { placeOf } from "../driver/index.ts";
import type { Build } from "../driver/mode.ts";
import { ADAPTER_FOLDER } from "../emit/guards/adapter.ts";
import { findMarker } from "../emit/marker.ts";
import { openToolFiles } from "../explain/context.ts";
import { handWrittenPart } from "../gitignore/hidden-text.ts";
import { collect, type Diagnostic, error, warning } from "../ir/diagnostic.ts";
import { INSTRUCTIONS_FILE, SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Source } from "../ir/source.ts";
import { STATE } from "../plan/records.ts";
import type { PlannedFile } from "../plan/states.ts";
import { findNativeFiles, locationsOf } from "../read/classify.ts";
import { whyRead } from "../read/discovery.ts";
import { stepsTo, type Tree, textOf } from "../read/tree.ts";
import { LOCAL_FOLDER } from "../source/root.ts";
import { Changeset } from "../store/changeset.ts";
import { asBuffer, hashOf } from "../store/content.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { unmanagedMatcher } from "../syntax/globs.ts";
import { shellWord } from "../syntax/quoting.ts";
import { wholeFile } from "../syntax/text.ts";
import { countOf, listWords } from "../syntax/words.ts";
import { findProgram } from "./programs.ts";

export interface Approval {
  target: string;
  step: string;
  /** Set where agf can see that it is done. A tool keeps its own approvals to itself. */
  isDone?: boolean;
}

export function untrackCommand(paths: readonly string[]): string {
  return `git rm --cached -- ${paths.map(shellWord).join(" ")}`;
}

/** Reports outputs that git both tracks and ignores. A file that also has hand-written content is exempt. */
export function trackedDespiteIgnored(built: Build, files: readonly PlannedFile[]): Diagnostic[] {
  const { root, outputs } = built;
  const [disk, byPath] = [new Changeset(placeOf(built)), groupBy(outputs, ({ path }) => path)];
  const generated = new Set(files.flatMap(({ path, state }) => (state === "unmanaged" ? [] : path)));
  // On a branch from before agf, nothing ignores the state file, so `git add -A` can add it.
  generated.add(`${SOURCE_FOLDER}/${STATE}`);
  return (ifGitWorks(() => trackedAndIgnored(root)) ?? [])
    .filter((path) => generated.has(path) && !handWrittenPart(disk, path, byPath.get(path) ?? []))
    .map((path) => ({
      code: "AGF021",
      severity: "info",
      at: wholeFile(path),
      message: "git both tracks and ignores this generated file",
      help: `Run \`${untrackCommand([path])}\`.`,
    }));
}

/** Reports the scripts that have the same name, but different content, in the folders of several tools. */
export function divergentScripts({ scripts }: Source): Diagnostic[] {
  const perTool = scripts.filter(({ path }) => path.includes("/") && KNOWN_IDS.has(path.slice(0, path.indexOf("/"))));
  return [...groupBy(perTool, ({ path }) => path.slice(path.indexOf("/") + 1))].flatMap(([name, copies]) => {
    if (unique(copies.map(({ content }) => hashOf(asBuffer(content)))).length < 2) return [];
    const message = `\`${name}\` differs between ${listWords(copies.map(({ source }) => source))}`;
    const help = `Keep one copy, as \`${SOURCE_FOLDER}/scripts/${name}\`.`;
    return error("AGF022", wholeFile(copies[0]?.source ?? name), message, help);
  });
}

/** The hand-written Markdown and TOML files of the tools, each with the tool that `adopt` takes it from. */
export function unmanagedConfig(
  { source, outputs }: Build,
  files: readonly PlannedFile[],
  tree: Tree,
): { target: string; path: string }[] {
  const isUserOwned = unmanagedMatcher(source.config.sync?.unmanaged);
  const unowned = new Set(files.flatMap(({ path, state }) => (state === "unowned" ? path : [])));
  const known = new Set([...outputs, ...files].map(({ path }) => path).filter((path) => !unowned.has(path)));
  for (const path of source.files) known.add(path);
  const isMarked = (path: string): boolean =>
    findMarker(collect([], () => textOf(tree, path).text) ?? "") !== undefined;
  const found = findNativeFiles(tree, TARGETS).filter(
    ({ path, personal, example, misplaced }) =>
      /\.(?:mdc?|toml)$/i.test(path) &&
      !(
        personal ||
        example ||
        misplaced ||
        known.has(path) ||
        known.has(tree.real(path)) ||
        isUserOwned(path) ||
        isMarked(path)
      ),
  );
  return [...new Map(found.map(({ path, targets }) => [path, { target: targets[0].id, path }])).values()];
}

/** Reports a personal file, such as `CLAUDE.local.md`, that stops a tool from falling back to the team's instructions. */
export function endedFallbacks({ root, targets }: Build, tree: Tree): Diagnostic[] {
  const fallbacks = new Set(targets.flatMap(({ capabilities }) => capabilities.kinds.instructions?.fallback ?? []));
  const paths = tree.paths.filter((path) => fallbacks.has(posix.basename(path)));
  const folders = paths.map(posix.dirname);
  const personalNames = targets
    .flatMap(locationsOf)
    .flatMap(({ kind, personal, at }) => (kind === "instructions" && personal ? at : []));
  const hasPersonalFile = (folder: string): boolean => personalNames.some((name) => tree.has(posix.join(folder, name)));
  if (paths.length === 0 || !unique([".", ...folders.flatMap(stepsTo)]).some(hasPersonalFile)) return [];
  const all = openToolFiles(root, folders);
  const shared = all.only(({ personal }) => !personal);
  const texts = all.files.filter(({ kind, misplaced }) => kind === "instructions" && !misplaced);
  return targets.flatMap((tool) =>
    texts.flatMap((own) => {
      if (!own.personal || !own.targets.includes(tool)) return [];
      const withIt = all.only((file) => !file.personal || file === own);
      const lost = texts.filter((file) => whyRead(shared, tool, file) === "fallback" && !whyRead(withIt, tool, file));
      if (lost.length === 0) return [];
      const others = lost.length > 1 ? ` or ${countOf(lost.length - 1, "other such file")}` : "";
      const message = `while this file exists, ${tool.capabilities.name} does not load ${lost[0]?.path}${others}`;
      const help = `Move its text to \`${LOCAL_FOLDER}/${INSTRUCTIONS_FILE}\`, delete it, and run \`agf compile\`.`;
      return warning("AGF076", wholeFile(own.path), message, help);
    }),
  );
}

/** The steps that the user must take before each tool uses the kinds of output that it has here. */
export function approvals({ targets: enabled, outputs }: Build, targets: readonly string[]): Approval[] {
  return enabled
    .filter(({ id }) => targets.includes(id))
    .flatMap(({ id, capabilities }) => {
      const own = outputs.filter((output) => output.targets.includes(id));
      const kinds = new Set(own.flatMap(({ from }) => from.map(({ kind }) => kind)));
      const steps = capabilities.approvals?.filter((approval) => approval.kinds.some((kind) => kinds.has(kind))) ?? [];
      const toTake = steps.map(({ step }) => ({ target: id, step }));
      if (!own.some(({ path }) => path.startsWith(ADAPTER_FOLDER))) return toTake;
      const isDone = Boolean(findProgram("node"));
      const step = `put Node on PATH, because hooks run through the adapter (${isDone ? "found here" : "not found here"})`;
      return [...toTake, { target: id, step, isDone }];
    });
}
