/** Gives each rule to each target by the best means that the target has. */
import { posix } from "node:path";
import { has } from "../../../capabilities/support.ts";
import type { Spec } from "../../ir/source.ts";
import { groupBy } from "../../syntax/data.ts";
import { type Emission, uses, usesIfStated } from "../emission.ts";
import { guidePath } from "../marker.ts";
import { addPage } from "../page.ts";
import { emitManualRule } from "../prompts/commands.ts";
import type { Target } from "../target.ts";
import { needsQuotedWords, textFor } from "../text.ts";
import { loseFrontmatter, targetsOf, viewsOf } from "../view.ts";
import { activationOf, conditionOf } from "./activation.ts";
import { type Block, ruleSection, textBlocks } from "./blocks.ts";
import { type FolderFiles, NESTED_FILE, ownNestedFile, readersOfNested } from "./folder-files.ts";
import { ACTIVATION_FIELDS, addRuleFile } from "./rule-file.ts";
import { bodyFor, type Placing, type Use } from "./rule-use.ts";
import { placeInOneFile } from "./rules-in-one-file.ts";

const TRAITS = { always: "rule", glob: "rule.globs", described: "rule.described", manual: "rule.manual" } as const;

function pointTo({ blocks }: Placing, item: Spec<"rule">, line: string, needs: Target[], allowed: Target[]): void {
  blocks.push({ item, segment: { text: `- ${line}\n`, offset: 0 }, role: "index", needs, allowed });
}

/** A folder's `AGENTS.md` serves only if some tool has no better means, and all that read it should get this text. */
function placeInSharedFolderFile(placing: Placing, all: Use[]): Use[] {
  const { emission, folders } = placing;
  const lacksRules = ({ target }: Use): boolean => !target.rules?.modes.glob;
  const direct = readersOfNested(emission, NESTED_FILE);
  const first = all.find((use) => use.activation.folder && lacksRules(use) && direct.includes(use.target));
  const folder = first?.activation.folder;
  if (!first || !folder) return [];
  const importers = emission.targets.filter((target) => !direct.includes(target) && ownNestedFile(target));
  const readers = [...direct, ...importers];
  const served = all.filter(({ target, key }) => readers.includes(target) && key === first.key);
  if (served.length < readers.length) return [];

  const { spec } = first.view;
  const text = ruleSection(emission, spec, bodyFor(emission, first, readers, needsQuotedWords(readers)), readers);
  folders.push({ path: `${folder}/${NESTED_FILE}`, item: spec, readers, text });
  for (const target of importers) {
    folders.push({
      path: `${folder}/${ownNestedFile(target)}`,
      item: spec,
      readers: [target],
      text: `@./${NESTED_FILE}\n`,
    });
  }
  for (const { target } of served) {
    uses(emission, target, spec, "rule.scope");
    usesIfStated(emission, target, spec, "nested-file");
  }
  const blind = readers.filter(({ capabilities }) => !has(capabilities, "rule.scope"));
  if (blind.length > 0)
    pointTo(placing, spec, `${conditionOf(first.activation)}: \`${folder}/${NESTED_FILE}\``, blind, targetsOf(all));
  return served;
}

/** For tools that have no such rule: a rendered copy, which a folder's own file imports or an index line names. */
function placeByPointer(placing: Placing, group: [Use, ...Use[]], all: Use[], suffix: string): void {
  const { emission, folders } = placing;
  const { view, activation } = group[0];
  const { spec } = view;
  const { folder } = activation;
  const path = guidePath(spec.name, suffix);
  const [indexed, importing]: [Target[], Target[]] = [[], []];
  for (const use of group) {
    const { target } = use;
    const nested = folder && ownNestedFile(target);
    if (!nested) {
      indexed.push(target);
      const loadsFolders = folder !== undefined && has(target.capabilities, "rule.scope");
      uses(emission, target, spec, folder && !loadsFolders ? "rule.scope" : TRAITS[activation.mode]);
    } else if (readersOfNested(emission, nested).length > 1) {
      // Another tool reads this file too, but does not follow its imports.
      importing.push(target);
      folders.push({
        path: `${folder}/${nested}`,
        item: spec,
        readers: [target],
        text: `@${posix.relative(folder, path).replace(/^(?!\.\.\/)/, "./")}\n`,
      });
    } else {
      const text = ruleSection(emission, spec, bodyFor(emission, use, [target], needsQuotedWords([target])), [target]);
      folders.push({ path: `${folder}/${nested}`, item: spec, readers: [target], text });
    }
  }
  const targets = [...indexed, ...importing];
  if (targets.length === 0) return;
  addPage(emission, {
    item: spec,
    targets,
    path,
    fields: {},
    body: bodyFor(emission, group[0], targets, needsQuotedWords(importing)),
  });
  const allowed = targetsOf(all.filter(({ key }) => key === group[0].key));
  if (indexed.length > 0) pointTo(placing, spec, `${conditionOf(activation)}: \`${path}\``, indexed, allowed);
}

function placeRule(placing: Placing, spec: Spec<"rule">, all: Use[]): void {
  const { emission, blocks } = placing;
  const always = all.filter(({ activation }) => activation.mode === "always");
  const views = always.map(({ view }) => view);
  blocks.push(...textBlocks(spec, targetsOf(always), views));
  const served = new Set([...always, ...placeInSharedFolderFile(placing, all)]);
  const [manual, pointed]: [Use[], Use[]] = [[], []];
  for (const use of all) {
    const { view, target, activation } = use;
    if (activation.excluded.length > 0) uses(emission, target, spec, "rule.negation", { field: ["globs"] });
    if (!served.has(use) && target.rules?.modes[activation.mode]) {
      if (activation.mode !== "always")
        uses(emission, target, spec, activation.folder ? "rule.scope" : TRAITS[activation.mode]);
      if (activation.mode === "glob") usesIfStated(emission, target, spec, "early");
      addRuleFile(emission, {
        item: spec,
        target,
        view,
        name: spec.name,
        activation,
        body: bodyFor(emission, use, [target]),
      });
      continue;
    }
    if (activation.mode !== "always" || !target.rules) loseFrontmatter(view, ACTIVATION_FIELDS);
    if (!served.has(use)) (activation.mode === "manual" ? manual : pointed).push(use);
  }
  if (manual.length > 0) emitManualRule(emission, spec, targetsOf(manual));
  for (const [index, group] of [...groupBy(pointed, ({ key }) => key).values()].entries()) {
    placeByPointer(placing, group as [Use, ...Use[]], all, index > 0 ? `.${group[0]?.target.id}` : "");
  }
}

/** Writes the rule files, and gives the blocks that belong in the instruction files. */
export function emitRules(emission: Emission, folders: FolderFiles): Block[] {
  const placing: Placing = { emission, blocks: [], folders };
  const fileOf = (target: Target): string | undefined => emission.source.config.outputs?.[target.id]?.["rules-file"];
  const inOneFile: Use[] = [];
  for (const spec of emission.source.specs.rule) {
    const common = activationOf(spec.fields, spec.scope);
    const isPlain = spec.body.every(({ only }) => !only) && Object.keys(spec.native).length === 0;
    const all = viewsOf(emission, spec).map((view): Use => {
      const activation = view.fields === spec.fields ? common : activationOf(view.fields, spec.scope);
      const key = isPlain
        ? ""
        : JSON.stringify([conditionOf(activation), activation.excluded, textFor(spec.body, view.target.id)]);
      return { view, target: view.target, activation, key };
    });
    inOneFile.push(...all.filter(({ target }) => fileOf(target)));
    placeRule(
      placing,
      spec,
      all.filter(({ target }) => !fileOf(target)),
    );
  }
  for (const [target, own] of groupBy(inOneFile, (use) => use.target))
    placeInOneFile(placing, target, fileOf(target) ?? "", own);
  return placing.blocks;
}
