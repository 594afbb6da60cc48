/** Gives each rule to each target in the best form that the target has. */

import { posix } from "node:path";
import { COMMON_INSTRUCTIONS_FILE } from "../../../capabilities/dialect.ts";
import { has } from "../../../capabilities/support.ts";
import { error } from "../../ir/diagnostic.ts";
import { type Item, PLACE_LAYER, type Segment, type Spec } from "../../ir/source.ts";
import { groupBy } from "../../syntax/data.ts";
import { illegalInPath } from "../../syntax/file-names.ts";
import { type Emission, isHandWritten, markerFor, uses, usesIfStated } from "../emission.ts";
import { guidePath } from "../marker.ts";
import { addFile, addPage } from "../page.ts";
import { emitManualRule } from "../prompts/skills-and-commands.ts";
import { rebased } from "../relative-links.ts";
import type { Target } from "../target.ts";
import { expand, needsQuotedWords, textFor } from "../text.ts";
import { loseFrontmatter, targetsOf, type View, viewsOf } from "../view.ts";
import { type Activation, activationOf, codeList, conditionOf } from "./activation.ts";
import { type FolderFiles, ownNestedFile, readersOfNested, ruleSection, type TextPart, textParts } from "./parts.ts";
import { type Pointer, placePointers } from "./pointers.ts";
import { ACTIVATION_FIELDS, addRuleFile } from "./rule-file.ts";

/** One rule for one target. */
interface TargetRule {
  view: View<"rule">;
  target: Target;
  activation: Activation;
  /** Equal for two targets that can share one file for this rule. */
  key: string;
}

/** Gathers what goes into files that several rules share: the root's instruction files, and those of folders. */
interface RuleContext {
  emission: Emission;
  parts: TextPart[];
  folders: FolderFiles;
  pointers: Pointer[];
}

/** No tool has `!` patterns, so the body names them. */
export function bodyFor(
  emission: Emission,
  rule: Omit<TargetRule, "key">,
  readers: readonly Target[],
  quoted = false,
): string {
  const { view, target, activation } = rule;
  const exception = activation.excluded.length > 0 ? `This rule is not for ${codeList(activation.excluded)}.\n\n` : "";
  return exception + expand(emission, view.spec, textFor(view.spec.body, target.id, quoted), readers);
}

/** The line of the instruction file that leads the tool to its rules. */
function pointerTo(path: string, { capabilities }: Target): Segment {
  return capabilities.kinds.instructions?.imports
    ? { text: `@${path}\n`, offset: 0, imported: path, reference: true }
    : { text: `Read \`${path}\` before you start: it holds this project's rules.\n`, offset: 0 };
}

/** `outputs.<target>.rules-file`: all of a target's rules in one document, which may be its instruction file. */
function placeInOneFile({ emission, parts }: RuleContext, target: Target, written: string, all: TargetRule[]): void {
  const { configOrigin } = emission.source;
  const path = posix.normalize(written);
  const problem = illegalInPath(path);
  if (problem) {
    const at = configOrigin.locate(["outputs", target.id, "rules-file"]);
    const message = `a part of \`${written}\` ${problem}`;
    emission.diagnostics.push(error("AGF024", at, message, "Name a file inside the project."));
    return;
  }
  const sections = all.map((rule) => {
    const { spec } = rule.view;
    const isScoped = rule.activation.mode !== "always";
    if (isScoped) uses(emission, target, spec, "rule.rules-file", { field: [] });
    const condition = isScoped ? `Applies to: ${conditionOf(rule.activation)}\n\n` : "";
    return { item: spec, text: condition + bodyFor(emission, rule, [target], needsQuotedWords(emission.targets)) };
  });
  const own = { role: "text", needs: [target], allowed: [target] } satisfies Partial<TextPart>;
  if (path === target.instructions?.file) {
    for (const { item, text } of sections) parts.push({ ...own, item, segment: { text, offset: 0 }, pinned: true });
    return;
  }
  const items = sections.map(({ item }) => item);
  const marker = markerFor(emission, [target], posix.dirname(items[0]?.origin.file.path ?? ""));
  const text = sections
    .map(({ item, text }) => ruleSection(emission, item, rebased(item, text, posix.dirname(path)), [target]))
    .join("\n");
  addFile(emission, path, marker + text, [target], items);
  const item: Item = { kind: "instructions", name: "rules-file", layer: "project", origin: configOrigin, body: [] };
  parts.push({ ...own, item, segment: pointerTo(path, target) });
}

const TRAITS = { always: "rule", glob: "rule.globs", described: "rule.described", manual: "rule.manual" } as const;

/** A folder's `AGENTS.md` is used only if some tool has no better form, and every tool that reads it should get this text. */
function placeInSharedFolderFile(context: RuleContext, all: TargetRule[]): TargetRule[] {
  const { emission, folders } = context;
  const lacksRules = ({ target }: TargetRule): boolean => !target.rules?.modes.glob;
  const direct = readersOfNested(emission, COMMON_INSTRUCTIONS_FILE);
  const first = all.find((rule) => rule.activation.folder && lacksRules(rule) && direct.includes(rule.target));
  const folder = first?.activation.folder;
  if (!first || !folder || isHandWritten(emission, `${folder}/${COMMON_INSTRUCTIONS_FILE}`)) return [];
  const importers = emission.targets.filter((target) => !direct.includes(target) && ownNestedFile(target));
  const readers = [...direct, ...importers];
  const served = all.filter(({ target, key }) => readers.includes(target) && key === first.key);
  if (served.length < readers.length) return [];

  const { spec } = first.view;
  const text = ruleSection(emission, spec, bodyFor(emission, first, readers, needsQuotedWords(readers)), readers);
  folders.push({ path: `${folder}/${COMMON_INSTRUCTIONS_FILE}`, item: spec, readers, text });
  for (const target of importers) {
    folders.push({
      path: `${folder}/${ownNestedFile(target)}`,
      item: spec,
      readers: [target],
      text: `@./${COMMON_INSTRUCTIONS_FILE}\n`,
    });
  }
  for (const { target } of served) {
    uses(emission, target, spec, "rule.scope");
    usesIfStated(emission, target, spec, "nested-file");
  }
  const withoutScopes = readers.filter(({ capabilities }) => !has(capabilities, "rule.scope"));
  if (withoutScopes.length > 0) {
    const [condition, path] = [conditionOf(first.activation), `${folder}/${COMMON_INSTRUCTIONS_FILE}`];
    context.pointers.push({ rule: spec, condition, path, folder, needs: withoutScopes, allowed: targetsOf(all) });
  }
  return served;
}

/** For tools that have no such rule: a rendered copy, which a folder's own file imports or a pointer names. */
function placeByPointer(
  context: RuleContext,
  group: [TargetRule, ...TargetRule[]],
  all: TargetRule[],
  suffix: string,
): void {
  const { emission, folders } = context;
  const { view, activation } = group[0];
  const { spec } = view;
  const { folder } = activation;
  const path = guidePath(spec.name, suffix);
  const [indexed, importing]: [Target[], Target[]] = [[], []];
  for (const rule of group) {
    const { target } = rule;
    const nested = folder && ownNestedFile(target);
    if (!nested || isHandWritten(emission, `${folder}/${nested}`)) {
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
      const text = ruleSection(emission, spec, bodyFor(emission, rule, [target], needsQuotedWords([target])), [target]);
      folders.push({ path: `${folder}/${nested}`, item: spec, readers: [target], text });
    }
  }
  const targets = [...indexed, ...importing];
  if (targets.length === 0) return;
  // A pointer can name a hand-written rule itself, unless the copy would say more.
  const isWhole =
    importing.length === 0 && activation.excluded.length === 0 && spec.body.every(({ imported }) => !imported);
  const own = isWhole && spec.layer === PLACE_LAYER ? spec.inPlace?.path : undefined;
  if (!own)
    addPage(emission, {
      item: spec,
      targets,
      path,
      fields: {},
      body: bodyFor(emission, group[0], targets, needsQuotedWords(importing)),
    });
  const allowed = targetsOf(all.filter(({ key }) => key === group[0].key));
  if (indexed.length > 0)
    context.pointers.push({
      rule: spec,
      condition: conditionOf(activation),
      path: own ?? path,
      needs: indexed,
      allowed,
    });
}

function placeRule(context: RuleContext, spec: Spec<"rule">, all: TargetRule[]): void {
  const { emission, parts } = context;
  const always = all.filter(({ activation }) => activation.mode === "always");
  const views = always.map(({ view }) => view);
  parts.push(...textParts(spec, targetsOf(always), views));
  const served = new Set([...always, ...placeInSharedFolderFile(context, all)]);
  const [manual, pointed]: [TargetRule[], TargetRule[]] = [[], []];
  for (const rule of all) {
    const { view, target, activation } = rule;
    if (activation.excluded.length > 0) uses(emission, target, spec, "rule.negation", { field: ["globs"] });
    if (!served.has(rule) && target.rules?.modes[activation.mode]) {
      if (activation.mode !== "always")
        uses(emission, target, spec, activation.folder ? "rule.scope" : TRAITS[activation.mode]);
      if (activation.mode === "glob") usesIfStated(emission, target, spec, "early");
      addRuleFile(emission, {
        item: spec,
        target,
        view,
        name: spec.name,
        activation,
        body: bodyFor(emission, rule, [target]),
      });
      continue;
    }
    if (activation.mode !== "always" || !target.rules) loseFrontmatter(view, ACTIVATION_FIELDS);
    if (!served.has(rule)) (activation.mode === "manual" ? manual : pointed).push(rule);
  }
  if (manual.length > 0) emitManualRule(emission, spec, targetsOf(manual));
  for (const [index, group] of [...groupBy(pointed, ({ key }) => key).values()].entries()) {
    placeByPointer(context, group as [TargetRule, ...TargetRule[]], all, index > 0 ? `.${group[0]?.target.id}` : "");
  }
}

/** Writes the rule files, and returns the parts that belong in the instruction files. */
export function emitRules(emission: Emission, folders: FolderFiles): TextPart[] {
  const context: RuleContext = { emission, parts: [], folders, pointers: [] };
  const fileOf = (target: Target): string | undefined => emission.source.config.outputs?.[target.id]?.["rules-file"];
  const inOneFile: TargetRule[] = [];
  for (const spec of emission.source.specs.rule) {
    const common = activationOf(spec.fields, spec.scope);
    const isPlain = spec.body.every(({ only }) => !only) && Object.keys(spec.native).length === 0;
    const all = viewsOf(emission, spec).map((view): TargetRule => {
      const activation = view.fields === spec.fields ? common : activationOf(view.fields, spec.scope);
      const key = isPlain
        ? ""
        : JSON.stringify([conditionOf(activation), activation.excluded, textFor(spec.body, view.target.id)]);
      return { view, target: view.target, activation, key };
    });
    inOneFile.push(...all.filter(({ target }) => fileOf(target)));
    placeRule(
      context,
      spec,
      all.filter(({ target }) => !fileOf(target)),
    );
  }
  for (const [target, own] of groupBy(inOneFile, (rule) => rule.target))
    placeInOneFile(context, target, fileOf(target) ?? "", own);
  return [...context.parts, ...placePointers(emission, context.pointers, folders)];
}
