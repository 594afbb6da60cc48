/** Reports what the tool gets and its surface does not, where no file or setting can make up for that. */
import type { Output } from "../../ir/output.ts";
import { goesTo } from "../../ir/source.ts";
import { isFields, lookUp, unique } from "../../syntax/data.ts";
import { promptTraits } from "../prompts/syntax.ts";
import { reaches, textFor } from "../text.ts";
import { type SurfacePlan, usesOnSurface } from "./plan.ts";

/** The event and the type of each hook in an output, by their names in the registry. */
function hookTraitsOf({ target: { hooks, capabilities } }: SurfacePlan, output: Output): string[] {
  if (output.type !== "entry" || output.path !== hooks?.file || !isFields(output.value)) return [];
  const event = String(output.at[hooks.at.length]);
  return [lookUp(capabilities.kinds.hook?.events, event)?.claude ?? event, String(output.value.type)];
}

export function reportLosses(plan: SurfacePlan): void {
  const { id } = plan.target;
  const { instructions, specs } = plan.emission.source;
  for (const item of instructions) {
    if (item.body.some((segment) => segment.reference && reaches(segment, id)))
      usesOnSurface(plan, item, "instructions.imports");
  }
  for (const spec of [...specs.skill, ...specs.command].filter((prompt) => goesTo(prompt, id))) {
    for (const trait of promptTraits(textFor(spec.body, id), spec.kind))
      usesOnSurface(plan, spec, `${spec.kind}.${trait}`);
  }
  for (const spec of specs.hook.filter((hook) => goesTo(hook, id))) {
    const traits = plan.outputsOf(spec).flatMap((output) => hookTraitsOf(plan, output));
    for (const trait of unique([...traits, spec.fields.type])) usesOnSurface(plan, spec, `hook.${trait}`, ["event"]);
  }
}
