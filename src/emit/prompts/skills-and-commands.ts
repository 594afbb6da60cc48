/**
 * Chooses the form of each skill and command. A tool with no commands gets a skill that only the user can start, and a
 * tool that cannot hide a skill from the model gets a command.
 */

import { posix } from "node:path";
import { SKILL_FOLDER_PLACEHOLDER } from "../../../capabilities/dialect.ts";
import { has } from "../../../capabilities/support.ts";
import { goesTo, type Item, type Spec } from "../../ir/source.ts";
import { addSettings, defaultsOf } from "../config/entries.ts";
import { checkCrossReads } from "../cross-reads.ts";
import { type Emission, uses, usesIfStated } from "../emission.ts";
import { addPage } from "../page.ts";
import type { Target } from "../target.ts";
import { expand, pathInText, summaryOf, textFor, withPluginRoot } from "../text.ts";
import { nativeFields, type View, viewOf, viewsOf, withVerbatim } from "../view.ts";
import {
  addAssets,
  assetsFor,
  checkReservedName,
  isManual,
  type PromptView,
  placeSkill,
  scopePrefix,
} from "./skill-folders.ts";
import { escapeArguments, escapeShellBlocks, promptTraits } from "./syntax.ts";

/** Where the files of a skill go when the skill is written as a command. */
export function skillFilesFolder({ commands, rules, home }: Target): string | undefined {
  const beside = commands && posix.dirname(commands.folder);
  // In the rule folder, a skill's Markdown files would load as rules.
  return beside && posix.join((beside === rules?.folder && home) || beside, "skill-files");
}

/** Writes a command, or a manual-only skill, into a target's command folder. */
function addCommandFile(emission: Emission, given: PromptView): void {
  const { spec, target } = given;
  const layout = target.commands;
  if (!layout) return;
  const view = spec.kind === "command" ? (given as View) : viewOf(emission, { ...spec, kind: "command" }, target);
  let body = expand(emission, spec, textFor(spec.body, target.id), [target]);
  const description = given.fields.description?.trim() ? given.fields.description : summaryOf(body, spec.name);
  if (given.fields.description) usesIfStated(emission, target, view.spec, "description");
  const assets = assetsFor(spec.assets, target.id);
  if (assets.length > 0) {
    const folder = `${skillFilesFolder(target)}/${spec.name}`;
    addAssets(emission, spec, assets, folder, [target]);
    const named = pathInText(target, folder);
    body = `${body.replaceAll(SKILL_FOLDER_PLACEHOLDER, () => named)}\nThe files that this text names are in \`${named}/\`.\n`;
    body = withPluginRoot(emission, view.spec, body, [target]);
  }
  for (const trait of promptTraits(body, spec.kind)) view.lose(trait);
  // A tool that has no key to hide a command from the model never offers commands to the model.
  const implied = target.capabilities.kinds.command?.keys?.["disable-model-invocation"]
    ? []
    : ["disable-model-invocation"];
  const fields = { ...layout.constant, ...nativeFields(view, implied, { ...view.fields, description }) };
  const stem = spec.name.replaceAll(":", layout.nested ? "/" : "-");
  const path = `${scopePrefix(spec)}${layout.folder}/${stem}${layout.extension}`;
  addPage(emission, {
    item: spec,
    targets: [target],
    path,
    layout,
    fields: withVerbatim(fields, view),
    body: layout.prompt?.write(body, view.lose) ?? body,
  });
}

function placeCommand(emission: Emission, views: View<"command">[], isMeant: (id: string) => boolean): void {
  const asSkill = views.filter(({ target }) => !target.commands);
  for (const view of views) {
    const { spec, target, lose } = view;
    checkReservedName(view);
    if (!target.commands) {
      for (const trait of promptTraits(textFor(spec.body, target.id), "command")) lose(trait);
      continue;
    }
    addCommandFile(emission, view);
    const copies = [
      { place: target.commands.folder, targets: [target] },
      { place: "", targets: views.filter((other) => other !== view).map((other) => other.target) },
    ];
    // No tool looks into the subfolders of another's command folder.
    if (!(target.commands.nested && spec.name.includes(":")))
      checkCrossReads(emission, spec, "command", copies, isMeant);
  }
  placeSkill(emission, asSkill, isMeant);
}

export function emitCommands(emission: Emission): void {
  for (const spec of emission.source.specs.command) {
    const views = viewsOf(emission, spec);
    placeCommand(emission, views, (id) => goesTo(spec, id));
  }
}

/** A manual rule must never load by itself, so a tool that has no such rules gets a command. */
export function emitManualRule(emission: Emission, rule: Spec<"rule">, targets: readonly Target[]): void {
  const fields = { description: `Apply the ${rule.name} rule`, "disable-model-invocation": true };
  const command: Spec<"command"> = { ...rule, kind: "command", fields, extra: {}, native: {} };
  // A rule is all prose: its `$1` is no argument, and nothing in it may run.
  const body = rule.body.map((segment) => ({ ...segment, text: escapeShellBlocks(escapeArguments(segment.text)) }));
  const knowsEscapes = ({ commands, capabilities }: Target): boolean =>
    commands !== undefined && (commands.prompt !== undefined || has(capabilities, "command.shell-blocks"));
  const able = targets.filter(
    ({ commands, skills, capabilities }) =>
      commands ?? (skills && capabilities.kinds.command && has(capabilities, "skill.disable-model-invocation")),
  );
  for (const target of targets)
    uses(emission, target, rule, able.includes(target) ? "rule.manual" : "rule.manual-left-out", {
      field: ["alwaysApply"],
    });
  placeCommand(
    emission,
    able.map((target) => viewOf(emission, knowsEscapes(target) ? { ...command, body } : command, target)),
    (id) => goesTo(rule, id),
  );
}

export function emitSkills(emission: Emission): void {
  const listing = new Map<Target, Item>();
  for (const spec of emission.source.specs.skill) {
    const asSkill: View<"skill">[] = [];
    const mayHaveTraits = spec.body.some(({ text }) => promptTraits(text, "skill").length > 0);
    for (const view of viewsOf(emission, spec)) {
      const { target, lose } = view;
      if (isManual(view)) lose("disable-model-invocation");
      checkReservedName(view);
      if (spec.scope) lose("scope");
      if (isManual(view) && target.commands && !has(target.capabilities, "skill.disable-model-invocation")) {
        addCommandFile(emission, view);
        continue;
      }
      for (const trait of mayHaveTraits ? promptTraits(textFor(spec.body, target.id), "skill") : []) lose(trait);
      if (!isManual(view)) usesIfStated(emission, target, spec, "description");
      if (!isManual(view) && !listing.has(target)) listing.set(target, spec);
      asSkill.push(view);
    }
    placeSkill(emission, asSkill, (id) => goesTo(spec, id));
  }
  for (const [target, item] of listing) addSettings(emission, target, item, target.skills?.settings ?? {}, defaultsOf);
}
