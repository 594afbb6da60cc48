/** The mode of `compile --from`: a tool's own files are the source. They are read where they are, and never written. */

import { DEFAULT_TARGETS } from "../../capabilities/ids.ts";
import { TARGETS, targetsNamed } from "../../targets/index.ts";
import type { Input, Mode } from "../driver/mode.ts";
import { surfaces } from "../driver/steps/surfaces.ts";
import { unreachedHooks } from "../driver/steps.ts";
import { parseTargets, type TargetFlag } from "../driver/target-flag.ts";
import type { HandWrittenFile } from "../emit/emission.ts";
import type { Target } from "../emit/target.ts";
import { type Diagnostic, error, Refusal, warning } from "../ir/diagnostic.ts";
import { nounOf, SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Draft } from "../ir/source.ts";
import type { ManifestRecord } from "../plan/records.ts";
import type { NativeItem } from "../read/item.ts";
import { loadsOf } from "../read/loads.ts";
import { whySwitchedOff } from "../read/mcp-switches.ts";
import { mergeItems } from "../read/merge/index.ts";
import type { Merged } from "../read/merge/merged.ts";
import type { NativeProject } from "../read/project.ts";
import { readableProject } from "../read/project.ts";
import { openTree } from "../read/tree.ts";
import { ignoredFolders, type Unusable, whyNotFile, whyNotItem } from "../read/usable.ts";
import { SourceFiles } from "../source/files.ts";
import { assembleSource, loadSource } from "../source/index.ts";
import { projectRoot } from "../source/root.ts";
import { asList, unique } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import { listWords } from "../syntax/words.ts";
import { planProject } from "./project.ts";

function refusal(code: "AGF002" | "AGF027" | "AGF205", message: string, help: string): Refusal {
  return new Refusal(error(code, wholeFile(""), message, help));
}

/** Outputs get committed, so what git ignores stays out of them. That is expected of a tool's personal files, so they are not reported. */
function ignoredFiles(all: NativeProject, from: readonly Target[]): Diagnostic[] {
  const files = all.files.filter(
    (file) => file.ignored && !file.personal && all.items(file).some(({ generator }) => generator !== "agf"),
  );
  const paths = unique([...files.map(({ path }) => path), ...ignoredFolders(all.tree, from)]);
  const message = "git ignores this, so it goes to no other tool";
  return paths.map((path) =>
    warning("AGF201", wholeFile(path), message, "If the team needs it, add it with `git add -f`."),
  );
}

function usableItems(project: NativeProject, from: readonly Target[], diagnostics: Diagnostic[]): NativeItem[] {
  const skip = ({ path }: { path: string }, what: string, { reason, secret }: Unusable): never[] => {
    const help = secret
      ? "Put a variable such as `${TOKEN}` in its place. If the value is no secret, commit the file."
      : "Fix it, if the other tools should get it.";
    diagnostics.push(warning("AGF201", wholeFile(path), `${what} goes to no other tool: ${reason}`, help));
    return [];
  };
  return project.files.flatMap((file) => {
    const why = whyNotFile(project, file);
    const problem = project.problems.get(file.path);
    // As in a source, a file that does not parse stops the run, so that its earlier outputs are not deleted.
    if (problem && !diagnostics.includes(problem)) diagnostics.push(problem);
    if (why) return problem || file.example ? [] : skip(file, "this file", why);
    const items = file.targets.filter((tool) => from.includes(tool)).flatMap((tool) => project.items(file, tool));
    return items.flatMap((item) => {
      if (item.generator === "agf" || item.disabled || whySwitchedOff(project.tree, item)) return [];
      const unusable = whyNotItem(project, item);
      return unusable ? skip(file, `the ${nounOf(item.kind)} \`${item.name}\``, unusable) : item;
    });
  });
}

/** A target that would load both the hand-written file and a copy of it gets no copy. */
function draftOf({ kind, name, scope, data, body, assets, from }: Merged, targets: readonly Target[]): Draft {
  const [{ document, layer, file }] = from as [NativeItem];
  const served = targets.filter(({ capabilities: { kinds } }) =>
    kind === "hook"
      ? kinds.hook?.alsoRuns?.target === layer
      : kinds[kind]?.reads?.some(({ path, copies }) => path === file.at && copies === "both" && kind === "rule"),
  );
  const except = [...asList(data["targets-exclude"]), ...served.map(({ id }) => id)];
  return {
    kind,
    name,
    layer,
    scope,
    assets,
    document: { ...document, body, data: { ...data, "targets-exclude": except } },
  };
}

function chooseTargets(from: readonly Target[], flag: TargetFlag, configured: readonly string[]): Target[] {
  const given = targetsNamed(parseTargets(flag));
  const both = given.filter((tool) => from.includes(tool)).map(({ id }) => id);
  if (both.length > 1) {
    const message = `${listWords(both)} would each be rebuilt from the other's hand-written files`;
    throw refusal("AGF205", message, "Run `agf adopt`, which makes one source from them and loses nothing.");
  }
  const targets = (given.length > 0 ? given : targetsNamed(configured)).filter((tool) => !from.includes(tool));
  if (targets.length > 0) return targets;
  throw refusal(
    "AGF205",
    "the only targets are the tools of `--from`, whose files are never written",
    "Name another tool with `-t`.",
  );
}

/** The tools' files that must not be written: those that hold a spec, and those that only one of the tools reads. */
function handWrittenFiles(all: NativeProject, items: readonly NativeItem[]): Map<string, HandWrittenFile> {
  const files = new Map<string, HandWrittenFile>(sourceFilesOf(items).map((path) => [path, {}]));
  for (const file of all.files) {
    if (file.targets.length === 1 && all.items(file)[0]?.generator !== "agf") files.set(file.path, {});
  }
  for (const { kind, scope, file, original } of items) {
    if (kind === "instructions" && !scope) files.set(file.path, { instructions: original.file });
  }
  return files;
}

function sourceFilesOf(items: readonly NativeItem[]): string[] {
  return items.flatMap(({ file, assets }) => [file.path, ...assets.map((asset) => asset.source)]);
}

async function loadFrom(root: string, fromFlag: TargetFlag, targetFlag: TargetFlag): Promise<Input> {
  const from = targetsNamed(parseTargets(fromFlag));
  if (from.length === 0) throw refusal("AGF027", "`--from` names no tool", "Write `--from claude`.");
  const loaded = await loadSource(root);
  if (loaded.drafts.length > 0) {
    throw refusal(
      "AGF027",
      `this project has a source in \`${SOURCE_FOLDER}/\`, and \`--from\` would replace its outputs`,
      "Run `agf adopt` to add the tool's files to the source.",
    );
  }
  const { config, configOrigin } = loaded.source;
  const targets = chooseTargets(from, targetFlag, config.targets ? loaded.source.targets : DEFAULT_TARGETS);
  const ids = targets.map(({ id }) => id);

  const files = new SourceFiles(root);
  const { diagnostics } = files;
  const everything = readableProject(openTree(root), TARGETS).only((file) =>
    file.targets.some((tool) => from.includes(tool)),
  );
  const project = everything.only(({ personal, ignored }) => !personal && !ignored);
  const items = usableItems(project, from, diagnostics);
  const ignored = ignoredFiles(everything, from);
  diagnostics.push(...ignored);
  if (project.files.length === 0) {
    const hidden = listWords(ignored.map(({ at }) => at.file.path));
    throw refusal(
      "AGF002",
      `this project has no files of ${listWords(from.map(({ capabilities }) => capabilities.name))}${hidden && ` but ${hidden}, which git ignores`}`,
      hidden ? "Run `git add -f` on what the other tools should get." : "Name the tool whose files you write by hand.",
    );
  }
  const report = ({ file }: NativeItem, text: string): void => {
    diagnostics.push(warning("AGF202", wholeFile(file.path), text, "Fix it there."));
  };
  const merged = mergeItems({
    tree: project.tree,
    items,
    loads: new Map([...from, ...targets].map((tool) => [tool, from.includes(tool) ? loadsOf(project, tool) : []])),
    shareHooks: true,
    stays: () => false,
    takenAt: (path) => items.find(({ file }) => file.path === path),
    note: report,
    refuse: report,
  });
  const drafts = merged.map((spec) => draftOf(spec, targets));
  const source = await assembleSource(
    files,
    { config, configOrigin, targets: ids },
    { drafts, scripts: [], overlays: [] },
  );
  source.files = unique([...source.files, ...sourceFilesOf(items)]);
  // `-t` is the whole list of targets here, so what earlier runs wrote for other tools is no leftover.
  const isForOthers = (record: ManifestRecord): boolean =>
    record.targets.length > 0 && !record.targets.some((id) => ids.includes(id));
  return {
    source,
    drafts,
    targets,
    diagnostics: [...loaded.diagnostics, ...diagnostics],
    emitOptions: { handWritten: handWrittenFiles(everything, items) },
    request: { keeps: targetFlag === undefined ? undefined : isForOthers },
  };
}

/** The usual fixes for AGF204 would end `--from`: `adopt` makes a source, and `--force` alone deletes every output. */
function helpForHandEdit(fromFlag: TargetFlag, targetFlag: TargetFlag): string {
  const from = parseTargets(fromFlag);
  const tools = listWords(
    targetsNamed(from).map(({ capabilities }) => `${capabilities.name}'s`),
    "or",
  );
  const targets = targetFlag === undefined ? "" : ` -t ${parseTargets(targetFlag)}`;
  return `To keep this text, put it in ${tools} own file. \`agf compile --from ${from}${targets} --force\` then replaces it here, and \`agf undo\` brings it back. \`agf adopt\` makes a source instead, which ends \`--from\`.`;
}

export function fromMode(cwd: string, from: TargetFlag, target: TargetFlag): Mode {
  const root = projectRoot(cwd);
  return {
    root,
    load: () => loadFrom(root, from, target),
    steps: [surfaces, unreachedHooks],
    async plan(...input) {
      const planned = await planProject(...input);
      const help = helpForHandEdit(from, target);
      const diagnostics = planned.diagnostics.map((found) => (found.code === "AGF204" ? { ...found, help } : found));
      return { ...planned, diagnostics };
    },
  };
}
