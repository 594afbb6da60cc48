/** Gives a surface the rules that its tool loads from an instruction file in a subfolder. */

import { COMMON_INSTRUCTIONS_FILE } from "../../../capabilities/dialect.ts";
import { goesTo, type Spec } from "../../ir/source.ts";
import { isHandWritten } from "../emission.ts";
import { activationOf } from "../instructions/activation.ts";
import { addRuleFile } from "../instructions/rule-file.ts";
import { bodyFor } from "../instructions/rules.ts";
import { viewOf } from "../view.ts";
import { addSurfaceGap, isAt, type SurfacePlan, usesOnSurface } from "./plan.ts";
import { setSwitch } from "./switches.ts";

/** The frontmatter makes the tool itself skip this copy. */
function addCopy({ emission, target, layout }: SurfacePlan, spec: Spec<"rule">): void {
  const view = viewOf(emission, spec, target);
  const activation = activationOf(view.fields, spec.scope);
  addRuleFile(emission, {
    item: spec,
    target,
    view: { ...view, verbatim: { ...view.verbatim, ...layout.ownRules } },
    name: spec.name,
    activation,
    body: bodyFor(emission, { view, target, activation }, [target]),
  });
}

/** A package's hand-written `AGENTS.md` is not copied, if a setting makes the surface tell the model of it. */
function listsFolderFile(plan: SurfacePlan, spec: Spec<"rule">, folder: string): boolean {
  const { nestedBy } = plan.surface;
  const isThere = spec.inPlace?.isFolderFile && isHandWritten(plan.emission, `${folder}/${COMMON_INSTRUCTIONS_FILE}`);
  if (!isThere || !nestedBy || setSwitch(plan, [spec], [nestedBy], true)) return false;
  const loss = `it lists a folder's \`${COMMON_INSTRUCTIONS_FILE}\` for the model to read, and does not attach the text`;
  addSurfaceGap(plan, spec, { code: "AGF202", loss, help: "" });
  return true;
}

export function placeFolderRules(plan: SurfacePlan): void {
  const { emission, target } = plan;
  const { specs, config } = emission.source;
  const ownFolder = target.rules?.folder;
  if (!ownFolder || config.outputs?.[target.id]?.["rules-file"]) return;
  for (const spec of specs.rule.filter((rule) => goesTo(rule, target.id))) {
    const { folder, globs } = activationOf(viewOf(emission, spec, target).fields, spec.scope);
    if (globs.some((glob) => glob.startsWith("./"))) usesOnSurface(plan, spec, "rule.root-globs", ["globs"]);
    if (!folder || plan.outputsOf(spec).some(({ path }) => isAt(path, ownFolder))) continue;
    const isOwn = isAt(spec.origin.file.path.replace(`${folder}/`, ""), ownFolder);
    if (!isOwn && !listsFolderFile(plan, spec, folder) && !spec.inPlace?.isNeverCopied) addCopy(plan, spec);
  }
}
