/**
 * Reads what `agf plugin build` adds to a plugin. No plugin format has rules or permissions, so the tools get hooks and
 * skills that stand in for them. The plugin keeps the specs too, and `agf add` takes those in place of the stand-ins.
 */
import { posix } from "node:path";
import { PLUGIN_PLACEHOLDER } from "../../capabilities/dialect.ts";
import { PACKAGING } from "../../targets/packaging.generated.ts";
import { hostOf } from "../emit/guards/adapter.ts";
import { settingsIn } from "../emit/guards/launch.ts";
import type { Target } from "../emit/target.ts";
import { collect, type Diagnostic } from "../ir/diagnostic.ts";
import { SPEC_KINDS } from "../ir/kinds.ts";
import type { Draft } from "../ir/source.ts";
import { inFolder, type Manifest } from "../read/plugin/manifest.ts";
import { pathsUnder, type Tree, textOf } from "../read/tree.ts";
import { specParser } from "../source/layer.ts";

/** Holds the adapter, and what is for some tools only. */
export const GENERATED_FOLDER = "agf/";
const KEPT_KINDS = ["rule", "settings", "ignore"] as const;
export type KeptKind = (typeof KEPT_KINDS)[number];

export function keptFolder(kind: KeptKind): string {
  return `${GENERATED_FOLDER}specs/${SPEC_KINDS[kind].folder}`;
}

export function keptPaths(tree: Tree, folder: string, kinds: readonly KeptKind[] = KEPT_KINDS): string[] {
  return kinds.flatMap((kind) => pathsUnder(tree, inFolder(folder, keptFolder(kind))));
}

/** The name of the skill that stands in for a rule. */
export function ruleSkillName(rule: string): string {
  return `${rule.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}-rule`;
}

/** The file whose text a hook gives to a tool that loads no text from a plugin. */
export function hookTextFile({ id }: Pick<Target, "id">): string | undefined {
  const { instructions, rules, hooks, folder = "" } = PACKAGING[id] ?? {};
  return !instructions && !rules && hooks ? posix.join(folder, "context.md") : undefined;
}

export function printsText(file: string): string {
  return `cat "${PLUGIN_PLACEHOLDER}/${file}"`;
}

/** A hook without the call of the adapter around it. One that only checks the rules or prints the text is left out. */
function ownHook(draft: Draft, tool: Target): Draft[] {
  const { command, ...rest } = draft.document.data;
  const host = hostOf(tool);
  if (!host?.layout.adapter) return [draft];
  const adapter = { ...host.layout.adapter, folder: GENERATED_FOLDER, launch: PACKAGING[tool.id]?.launch ?? {} };
  const commands = [command].flat().filter((line) => line !== printsText(hookTextFile(tool) ?? ""));
  const read = commands.map((line) => settingsIn(String(line), { ...host, layout: { ...host.layout, adapter } }));
  if (command === undefined || (read.every((settings) => !settings) && commands.length === [command].flat().length))
    return [draft];
  return commands.flatMap((line, index) => {
    const data = { ...rest, command: line, ...read[index] };
    const name = index === 0 ? draft.name : `${draft.name}-${index + 1}`;
    return read[index]?.rules ? [] : { ...draft, name, document: { ...draft.document, data } };
  });
}

/** `drafts` are those of the plugin's usual parts. */
export function withKeptSpecs(
  drafts: Draft[],
  tree: Tree,
  { folder, tool }: Manifest,
  layer: string,
  diagnostics: Diagnostic[],
): Draft[] {
  const kept = KEPT_KINDS.flatMap((kind) =>
    keptPaths(tree, folder, [kind]).flatMap((path): Draft[] => {
      const parse = specParser(kind);
      const document = collect(diagnostics, () => parse(textOf(tree, path)));
      return document ? [{ kind, name: posix.parse(path).name, layer, document, assets: [] }] : [];
    }),
  );
  const rules = kept.filter(({ kind }) => kind === "rule");
  const isManual = ({ document: { data } }: Draft): boolean =>
    data.alwaysApply === false && !data.description && !data.globs;
  const standIns = new Set([
    ...rules.map(({ name }) => `skill ${ruleSkillName(name)}`),
    ...rules.filter(isManual).map(({ name }) => `command ${name}`),
  ]);
  const own = drafts.filter(({ kind, name }) => !standIns.has(`${kind} ${name}`));
  return [...kept, ...own.flatMap((draft) => (draft.kind === "hook" ? ownHook(draft, tool) : draft))];
}
