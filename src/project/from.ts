/** `compile --from`: a tool's own files are the source. The readers feed the emitters, and those files are never written. */
import { DEFAULT_TARGETS } from "../../capabilities/index.ts";
import { TARGETS, targetsNamed } from "../../targets/index.ts";
import type { Target } from "../emit/target.ts";
import { type Diagnostic, error, Refusal, warning } from "../ir/diagnostic.ts";
import { nounOf, SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Output } from "../ir/output.ts";
import type { Draft } from "../ir/source.ts";
import { unmark } from "../read/generated.ts";
import type { NativeItem } from "../read/item.ts";
import { loadsOf } from "../read/loads.ts";
import { whySwitchedOff } from "../read/mcp-switches.ts";
import { mergeItems } from "../read/merge/index.ts";
import type { Merged } from "../read/merge/merged.ts";
import type { NativeProject } from "../read/project.ts";
import { readableProject } from "../read/shared.ts";
import { openTree } from "../read/tree.ts";
import { ignoredFolders, type Unusable, whyNotFile, whyNotItem } from "../read/usable.ts";
import { SourceFiles } from "../source/files.ts";
import { assembleSource, loadSource } from "../source/index.ts";
import { asList, unique } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import { listWords } from "../syntax/words.ts";
import { type Build, buildLoaded, unreachedHooks } from "./build.ts";
import { projectRoot } from "./from-root.ts";
import { parseTargets, type TargetFlag } from "./select.ts";

function refusal(code: "AGF002" | "AGF027" | "AGF205", message: string, help: string): Refusal {
  return new Refusal(error(code, wholeFile(""), message, help));
}

/** Outputs get committed, so what git ignores stays out of them. A tool's personal files are known to, and need no word. */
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
      : "Mend it, if the other tools should get it.";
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

/** A tool that loads the original beside a copy of its own gets no copy. */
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

/** Tools that read several instruction files merge only those that are the same to the byte. */
function matchOriginal(
  output: Output,
  originals: readonly NativeItem[],
  targets: readonly Target[],
  diagnostics: Diagnostic[],
): Output {
  if (output.type !== "file" || typeof output.content !== "string") return output;
  const reads = (tool: Target, path: string): boolean =>
    tool.instructions?.file === path ||
    !!tool.capabilities.kinds.instructions?.reads?.some((read) => read.path === path);
  const original = originals.find(({ file }) => targets.some((tool) => reads(tool, file.path)));
  if (!original || !targets.some(({ instructions }) => instructions?.file === output.path)) return output;
  const { path, text } = original.original.file;
  if (unmark(output.content).body.trim() === text.trim()) return { ...output, content: text };
  const twice = targets.filter((tool) => tool.instructions?.file === output.path && reads(tool, path));
  const message = `${listWords(twice.map(({ capabilities }) => capabilities.name))} will load both this and ${output.path}, which has the same text and more`;
  if (twice.length > 0)
    diagnostics.push(
      warning("AGF207", wholeFile(path), message, "`agf adopt` makes a source from which each tool gets it once."),
    );
  return output;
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

export async function buildFrom(cwd: string, fromFlag: TargetFlag, targetFlag: TargetFlag): Promise<Build> {
  const root = projectRoot(cwd);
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
  const tell = ({ file }: NativeItem, text: string): void => {
    diagnostics.push(warning("AGF202", wholeFile(file.path), text, "Mend it there."));
  };
  const merged = mergeItems({
    tree: project.tree,
    items,
    loads: new Map([...from, ...targets].map((tool) => [tool, from.includes(tool) ? loadsOf(project, tool) : []])),
    shareHooks: true,
    stays: () => false,
    takenAt: (path) => items.find(({ file }) => file.path === path),
    note: tell,
    refuse: tell,
  });
  const drafts = merged.map((spec) => draftOf(spec, targets));
  const source = await assembleSource(
    files,
    { config, configOrigin, targets: ids },
    { drafts, scripts: [], overlays: [] },
  );
  const originals = new Set(items.flatMap(({ file, assets }) => [file.path, ...assets.map((asset) => asset.source)]));
  const owned = new Set([
    ...originals,
    ...everything.files
      .filter((file) => everything.items(file)[0]?.generator !== "agf" && file.targets.length === 1)
      .map(({ path }) => path),
  ]);
  source.files = unique([...source.files, ...originals]);
  const built = buildLoaded(
    root,
    { source, drafts, diagnostics: [...loaded.diagnostics, ...diagnostics] },
    true,
    targets,
  );
  built.diagnostics.push(...unreachedHooks(built));

  // A file that a target shares with a tool of `--from` stays the original, and can take in nothing more.
  const isShared = ({ path }: Output): boolean =>
    owned.has(path) || (/\/skills\//.test(path) && owned.has(path.replace(/(\/skills\/[^/]+\/).*/, "$1SKILL.md")));
  for (const { path, from: parts } of built.outputs.filter(isShared)) {
    const lost = unique(parts.map((part) => part.path).filter((other) => other !== path && /^[^/]+\.md$/.test(path)));
    const message = `this is a file of \`--from\`, so agf cannot add ${listWords(lost)} to it for the tools that need that`;
    if (lost.length > 0)
      built.diagnostics.push(
        warning("AGF201", wholeFile(path), message, "Run `agf adopt`, and compile from the source."),
      );
  }
  const roots = items.filter(({ kind, scope }) => kind === "instructions" && !scope);
  const outputs = built.outputs
    .filter((output) => !isShared(output))
    .map((output) => matchOriginal(output, roots, targets, built.diagnostics));
  // `-t` is the whole list of targets here, so what earlier runs wrote for other tools is no leftover.
  const keeps =
    targetFlag === undefined
      ? undefined
      : (record: { targets: string[] }) => record.targets.length > 0 && !record.targets.some((id) => ids.includes(id));
  return { ...built, outputs, planning: { keeps } };
}
