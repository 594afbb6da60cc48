/** Turns what a plugin cannot carry into what it can: always-on text into a hook, and a conditional rule into a skill. */
import { has } from "../../capabilities/support.ts";
import { addGap, type Emission, idsOf, uses } from "../emit/emission.ts";
import { activationOf, codeList, conditionOf } from "../emit/instructions/activation.ts";
import { escapeShellBlocks } from "../emit/prompts/syntax.ts";
import type { Target } from "../emit/target.ts";
import { textFor, withPluginRoot } from "../emit/text.ts";
import { viewOf } from "../emit/view.ts";
import {
  type AnySpec,
  allSpecs,
  byKind,
  goesTo,
  hasInPlace,
  type Item,
  lacks,
  type Source,
  type Spec,
} from "../ir/source.ts";
import { hookTextFile, printsText, ruleSkillName } from "../packs/built-plugin.ts";
import { groupBy } from "../syntax/data.ts";
import { plainDocument } from "../syntax/frontmatter.ts";

/** In tokens. A tool that has this limit cuts the middle out of a longer text, and its default is low. */
const WHOLE_TEXT = 1_000_000;

function degrade(notes: Emission, target: Target, item: Item, trait: string, loss: string): void {
  addGap(notes, target, item, { code: "AGF202", feature: `${item.kind}.${trait}`, field: [], loss, help: "" });
}

function activationIn(notes: Emission, rule: Spec<"rule">, target: Target): ReturnType<typeof activationOf> {
  return activationOf(viewOf({ ...notes, gaps: [] }, rule, target).fields, rule.scope);
}

/** The rule for the tools that can take it, and a skill for the others. */
function withSkills(notes: Emission, rule: Spec<"rule">): AnySpec[] {
  const lacking = notes.targets.flatMap((target) => {
    if (target.rules || !goesTo(rule, target.id)) return [];
    const activation = activationIn(notes, rule, target);
    return activation.mode === "glob" || activation.mode === "described" ? { target, activation } : [];
  });
  const skills = [...groupBy(lacking, ({ activation }) => JSON.stringify(activation)).values()].map((same): AnySpec => {
    const { activation } = same[0] as (typeof same)[number];
    const but = activation.excluded.length > 0 ? `, except ${codeList(activation.excluded)}` : "";
    const about = activation.mode === "glob" && activation.description ? ` ${activation.description}` : "";
    return {
      ...rule,
      kind: "skill",
      name: ruleSkillName(rule.name),
      only: same.map(({ target }) => target.id),
      scope: undefined,
      fields: { description: `A rule to read first. ${conditionOf(activation)}${but}.${about}` },
      body: rule.body.map((segment) => ({ ...segment, text: escapeShellBlocks(segment.text) })),
      extra: {},
      native: {},
    };
  });
  const loss = "it loads no rules from a plugin, so the rule becomes a skill, which the model may not load";
  for (const { target } of lacking) degrade(notes, target, rule, "as-skill", loss);
  return [{ ...rule, except: [...rule.except, ...lacking.map(({ target }) => target.id)] }, ...skills];
}

/** A tool that gets commands as skills would list the name twice. The skill wins, as it does in Claude Code. */
function unlessSkill(notes: Emission, command: Spec<"command">): AnySpec {
  const skill = notes.source.specs.skill.find(({ name }) => name === command.name.replaceAll(":", "-"));
  const taken = notes.targets.filter(
    ({ id, commands }) => !commands && skill && goesTo(skill, id) && goesTo(command, id),
  );
  const gap = {
    code: "AGF201",
    feature: "command.name",
    loss: "it gets commands as skills, and a skill has this name",
  } as const;
  for (const target of taken) addGap(notes, target, command, { ...gap, help: "Rename one of the two." });
  return { ...command, except: [...command.except, ...idsOf(taken)] };
}

/** The hook that prints a tool's always-on text when a session starts. */
function textHook(notes: Emission, target: Target): AnySpec[] {
  const { instructions, specs } = notes.source;
  const file = hookTextFile(target);
  if (!file) return [];
  const rules = specs.rule.filter(
    (rule) => goesTo(rule, target.id) && activationIn(notes, rule, target).mode === "always",
  );
  const items = [...instructions, ...rules].filter(
    (item) => lacks(item, target.id) && textFor(item.body, target.id) !== "",
  );
  if (!items[0]) return [];
  const loss = "it loads no text from a plugin, so a hook prints it when a session starts; subagents do not get it";
  for (const item of items) degrade(notes, target, item, "by-hook", loss);
  const { layer, origin } = items[0];
  // A resumed session has the text already.
  const fields = {
    event: "SessionStart",
    matcher: "startup|clear|compact",
    command: printsText(file),
    additionalContextLimit: has(target.capabilities, "hook.additionalContextLimit") ? WHOLE_TEXT : undefined,
  };
  const hook = { name: "context", layer, origin, body: [], extra: {}, native: {}, assets: [] };
  // With `only`, the hook would be in the tool's own terms, and so run without the adapter.
  return [{ ...hook, kind: "hook", except: idsOf(notes.targets.filter((other) => other !== target)), fields }];
}

/** A guard or a tool list with other names for some servers. `names` has each old name with its new one. */
export function withServerNames(spec: AnySpec, names: ReadonlyMap<string, string>): AnySpec {
  if (spec.kind !== "hook" && spec.kind !== "agent" && spec.kind !== "settings") return spec;
  const inToolName = (name: string): string => name.replace(/[^\w-]/g, "_");
  const prefixes = new Map([...names].map(([from, to]) => [inToolName(from), inToolName(to)]));
  const text = JSON.stringify(spec.fields);
  const renamed = JSON.stringify(spec.fields, (key, value) => (key === "server" && names.get(value)) || value).replace(
    /(?<=mcp__)[\w-]+?(?=__|[^\w-])/g,
    (server) => prefixes.get(server) ?? server,
  );
  return renamed === text ? spec : { ...spec, fields: JSON.parse(renamed) };
}

/** A tool that renames a plugin's servers gets its own version of each spec that names one. */
function forOwnServerNames(specs: AnySpec[], { source }: Emission, target: Target): AnySpec[] {
  const form = target.mcp?.serverName;
  const names = new Map(form ? source.specs.mcp.map(({ name }) => [name, form.replace("SERVER", () => name)]) : []);
  return specs.flatMap((spec) => {
    const renamed = names.size > 0 && goesTo(spec, target.id) ? withServerNames(spec, names) : spec;
    if (renamed === spec) return spec;
    return [
      { ...spec, except: [...spec.except, target.id] },
      { ...renamed, only: [target.id] },
    ];
  });
}

/** The source as the emitters take it for a plugin. What that loses is added to `notes`. */
export function fitToPlugin(notes: Emission): Source {
  const { source, targets } = notes;
  for (const target of targets) {
    for (const { path, source: file } of source.overlays.filter(({ path }) => path.split(/[./]/)[0] === target.id)) {
      const origin = plainDocument({ path: file, text: "" });
      uses(notes, target, { kind: "settings", name: path, layer: "project", origin, body: [] }, "settings.native-keys");
    }
    for (const skill of source.specs.skill.filter((spec) => spec.scope && goesTo(spec, target.id)))
      degrade(notes, target, skill, "scope", "it offers a plugin's skill in every folder");
    // No emitter sees a skill that the tool loads as it is.
    for (const skill of source.specs.skill.filter((spec) => hasInPlace(spec, target.id)))
      withPluginRoot(notes, skill, textFor(skill.body, target.id), [target]);
  }
  let specs = allSpecs(source).flatMap((spec) =>
    spec.kind === "rule" ? withSkills(notes, spec) : spec.scope ? { ...spec, scope: undefined } : spec,
  );
  specs = specs.map((spec) => (spec.kind === "command" ? unlessSkill(notes, spec) : spec));
  specs.push(...targets.flatMap((target) => textHook(notes, target)));
  for (const target of targets) specs = forOwnServerNames(specs, notes, target);
  return { ...source, config: { ...source.config, outputs: undefined }, overlays: [], specs: byKind(specs) };
}
