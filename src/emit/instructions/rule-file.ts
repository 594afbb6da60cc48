/** Writes one rule into a target's rule folder, with the frontmatter that says when it applies. */
import { goesTo, type Item } from "../../ir/source.ts";
import type { Fields } from "../../syntax/data.ts";
import { expandBraces } from "../../syntax/globs.ts";
import { capped } from "../caps.ts";
import { addSettings } from "../config/entries.ts";
import { checkCrossReads, hidingFields } from "../cross-reads.ts";
import type { Emission } from "../emission.ts";
import { addPage } from "../page.ts";
import type { RuleLayout, Target } from "../target.ts";
import { nativeFields, type View, withVerbatim } from "../view.ts";
import type { Activation } from "./activation.ts";

/** The fields that `activationOf` has turned into a mode. */
export const ACTIVATION_FIELDS = ["globs", "alwaysApply", "scope", "description"];

interface RuleFile {
  item: Item;
  target: Target;
  /** Absent for text that is no rule in the source. */
  view?: View<"rule">;
  name: string;
  activation: Activation;
  body: string;
}

export function globFields({ globs: spelling }: RuleLayout, globs: readonly string[]): Fields {
  if (!spelling || globs.length === 0) return {};
  const anchored = globs.map((glob) => glob.replace(/^\.\//, spelling.rootPrefix ?? ""));
  // A tool that splits the value at commas would split a `{a,b}` too.
  return { [spelling.key]: spelling.style === "list" ? anchored : anchored.flatMap(expandBraces).join(",") };
}

export function addRuleFile(emission: Emission, { item, target, view, name, activation, body }: RuleFile): void {
  const layout = target.rules;
  if (!layout) return;
  const descriptionKey = target.capabilities.kinds.rule?.keys?.description;
  const fields = {
    name: layout.namedIn === activation.mode ? name : undefined,
    ...(descriptionKey && activation.mode !== "manual" ? { [descriptionKey]: activation.description } : {}),
    ...globFields(layout, activation.globs),
    ...layout.modes[activation.mode],
    ...layout.constant,
    ...hidingFields(emission, "rule", layout.folder),
    ...(view && nativeFields(view, ACTIVATION_FIELDS)),
  };
  const path = `${layout.folder}/${name}${layout.extension}`;
  const content = addPage(emission, {
    item,
    targets: [target],
    path,
    layout,
    fields: view ? withVerbatim(fields, view) : fields,
    body,
  });
  capped(emission, target, item, "rule", "file", content);
  if (layout.settings) addSettings(emission, target, item, layout.settings);
  // Every tool that should have the rule gets it some other way, so one that reads this folder has a second copy.
  const others = { place: "", targets: emission.targets.filter((other) => other !== target) };
  const isMeant = (id: string): boolean => view !== undefined && goesTo(view.spec, id);
  checkCrossReads(emission, item, "rule", [{ place: layout.folder, targets: [target] }, others], isMeant);
}
