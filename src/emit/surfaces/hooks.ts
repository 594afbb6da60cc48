/** Gives a surface the hand-written hooks that its tool runs from another tool's file. */
import type { Output } from "../../ir/output.ts";
import type { Spec } from "../../ir/source.ts";
import { type Fields, isFields } from "../../syntax/data.ts";
import type { Emission } from "../emission.ts";
import { skipInOtherTools } from "../guards/handlers.ts";
import { emitHooks } from "../guards/hooks.ts";
import { addSurfaceGap, mayCopy, missesInPlace, NOT_COPIED, type SurfacePlan } from "./plan.ts";
import { setSwitch } from "./switches.ts";

/** The tool itself runs the hand-written hook, so its commands in the copy end at once there. */
function skippedByTool({ target: { hooks, capabilities } }: SurfacePlan, output: Output): Output {
  const reader = capabilities.kinds.hook?.alsoRuns;
  if (!reader || output.type !== "entry" || output.mode !== "item" || !isFields(output.value)) return output;
  const value: Fields = { ...output.value };
  for (const shell of Object.keys(hooks?.adapter?.launch ?? {}).filter((key) => value[key] !== undefined))
    value[shell] = skipInOtherTools(String(value[shell]), [{ ...reader, omitsRoot: undefined }], shell);
  return { ...output, value };
}

function addCopies(plan: SurfacePlan, specs: Spec<"hook">[]): void {
  const { emission, target, surface } = plan;
  const hook = specs.map((spec) => ({ ...spec, inPlace: undefined, except: [] }));
  const source = { ...emission.source, specs: { ...emission.source.specs, hook } };
  const copies: Emission = { ...emission, source, targets: [target], outputs: [] };
  emitHooks(copies);
  emission.outputs.push(...copies.outputs.map((output) => skippedByTool(plan, output)));
  // With that setting on, each hook would run twice. A team that has set it knows that.
  setSwitch(plan, specs, [surface.otherHooksBy], false);
}

export function placeHooks(plan: SurfacePlan): void {
  const { source } = plan.emission;
  const missed = source.specs.hook.filter((spec) => missesInPlace(plan, spec));
  const copied = missed.filter((spec) => mayCopy(plan, spec) && (spec.fields.type ?? "command") === "command");
  if (copied.length > 0) addCopies(plan, copied);
  for (const spec of missed.filter((hook) => !copied.includes(hook))) {
    const loss = `it does not run the hooks in \`${spec.origin.file.path}\`, so only the CLI does`;
    const help = source.config["share-hooks"] ? NOT_COPIED.help : "Set `share-hooks: true`, and it gets a copy.";
    addSurfaceGap(plan, spec, { code: "AGF202", loss, help });
  }
}
