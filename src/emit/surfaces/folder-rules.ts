/** Gives a surface the rules that its tool loads from an instruction file in a subfolder. */
import { goesTo, type Spec } from "../../ir/source.ts";
import { activationOf } from "../instructions/activation.ts";
import { addRuleFile } from "../instructions/rule-file.ts";
import { bodyFor } from "../instructions/rules.ts";
import { viewOf } from "../view.ts";
import { isAt, type SurfacePlan, usesOnSurface } from "./plan.ts";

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

export function placeFolderRules(plan: SurfacePlan): void {
  const { emission, target } = plan;
  const { specs, config } = emission.source;
  const ownFolder = target.rules?.folder;
  if (!ownFolder || config.outputs?.[target.id]?.["rules-file"]) return;
  for (const spec of specs.rule.filter((rule) => goesTo(rule, target.id))) {
    const { folder, globs } = activationOf(viewOf(emission, spec, target).fields, spec.scope);
    if (globs.some((glob) => glob.startsWith("./"))) usesOnSurface(plan, spec, "rule.root-globs", ["globs"]);
    if (folder && !plan.outputsOf(spec).some(({ path }) => isAt(path, ownFolder))) addCopy(plan, spec);
  }
}
