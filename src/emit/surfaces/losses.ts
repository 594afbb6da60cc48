/** Reports what the tool gets and its surface does not, where no file or setting can make up for that. */
import { COMMON_INSTRUCTIONS_FILE } from "../../../capabilities/dialect.ts";
import type { ItemKind } from "../../ir/kinds.ts";
import type { Output } from "../../ir/output.ts";
import { goesTo, hasInPlace, type Item, lacks, type Spec } from "../../ir/source.ts";
import { isFields, lookUp, unique } from "../../syntax/data.ts";
import { promptTraits } from "../prompts/syntax.ts";
import { reaches, textFor } from "../text.ts";
import { addSurfaceGap, isAt, isRead, missesInPlace, type SurfacePlan, usesOnSurface } from "./plan.ts";

/** The event and the type of each hook in an output, by their names in the registry. */
function hookTraitsOf({ target: { hooks, capabilities } }: SurfacePlan, output: Output): string[] {
  if (output.type !== "entry" || output.path !== hooks?.file || !isFields(output.value)) return [];
  const event = String(output.at[hooks.at.length]);
  return [lookUp(capabilities.kinds.hook?.events, event)?.claude ?? event, String(output.value.type)];
}

/** How a user gets an item to a surface that skips its hand-written file. */
const WAYS_IN: Partial<Record<ItemKind, string>> = {
  instructions: `Move the text to \`${COMMON_INSTRUCTIONS_FILE}\`.`,
  command: "Make it a skill with `disable-model-invocation: true`, which both clients load.",
  hook: "If it must run there too, as a guard must, move it to `.agnostic-ai/hooks/`.",
};

function reportSkipped(plan: SurfacePlan, item: Item): void {
  const place = plan.surface.skips.find((skipped) => item.inPlace?.copies?.some((path) => isAt(path, skipped)));
  const loss = `it does not read \`${place}\`, so only the CLI gets this`;
  addSurfaceGap(plan, item, { code: "AGF202", loss, help: WAYS_IN[item.kind] ?? "" }, "unread-file");
}

export function reportLosses(plan: SurfacePlan): void {
  const { id } = plan.target;
  const { instructions, specs } = plan.emission.source;
  for (const item of instructions) {
    // A hand-written file keeps each of its imports, and a generated one only those that are references.
    const isKept = hasInPlace(item, id) ? "imported" : "reference";
    if (item.body.some((segment) => segment[isKept] && reaches(segment, id)))
      usesOnSurface(plan, item, "instructions.imports");
  }
  for (const item of [...instructions, ...specs.command, ...specs.hook].filter((one) => missesInPlace(plan, one))) {
    if (!plan.outputsOf(item).some(({ path }) => isRead(plan.target, path))) reportSkipped(plan, item);
  }
  const isLoaded = (spec: Spec): boolean =>
    goesTo(spec, id) && (lacks(spec, id) || (hasInPlace(spec, id) && !missesInPlace(plan, spec)));
  for (const spec of [...specs.skill, ...specs.command].filter(isLoaded)) {
    for (const trait of promptTraits(textFor(spec.body, id), spec.kind))
      usesOnSurface(plan, spec, `${spec.kind}.${trait}`);
  }
  for (const spec of specs.hook.filter((hook) => goesTo(hook, id) && lacks(hook, id))) {
    const traits = plan.outputsOf(spec).flatMap((output) => hookTraitsOf(plan, output));
    for (const trait of unique([...traits, spec.fields.type])) usesOnSurface(plan, spec, `hook.${trait}`, ["event"]);
  }
}
