/** Gives a surface the rules that its tool loads from an instruction file in a subfolder. */

import { posix } from "node:path";
import { COMMON_INSTRUCTIONS_FILE } from "../../../capabilities/dialect.ts";
import { goesTo, hasInPlace, type InPlace, lacks, type Spec } from "../../ir/source.ts";
import { isHandWritten } from "../emission.ts";
import { activationOf } from "../instructions/activation.ts";
import { addRuleFile } from "../instructions/rule-file.ts";
import { bodyFor } from "../instructions/rules.ts";
import { viewOf } from "../view.ts";
import { addSurfaceGap, isAt, mayCopy, NOT_COPIED, type Obstacle, type SurfacePlan, usesOnSurface } from "./plan.ts";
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

/** A hand-written `AGENTS.md` is not copied, since a setting makes the surface tell the model of it. */
function listFolderFile(plan: SurfacePlan, spec: Spec<"rule">): void {
  const why = setSwitch(plan, [spec], [plan.surface.nestedBy], true);
  if (!why) usesOnSurface(plan, spec, "rule.nested-file");
  else reportMissing(plan, spec, why);
}

function reportMissing(plan: SurfacePlan, spec: Spec<"rule">, { reason, help }: Obstacle): void {
  addSurfaceGap(plan, spec, { code: "AGF202", loss: `it does not load this folder's text, because ${reason}`, help });
}

function placeHandWritten(plan: SurfacePlan, spec: Spec<"rule">, { copies = [], isFolderFile }: InPlace): void {
  const { emission, target, surface } = plan;
  const places = [target.rules?.folder ?? "", ...surface.extraReads.map(({ path }) => path)];
  if (copies.some((path) => places.some((place) => isAt(path, place)))) return;
  const common = posix.join(posix.dirname(spec.origin.file.path), COMMON_INSTRUCTIONS_FILE);
  const isWritten = plan.outputsOf(spec).some(({ path }) => path === common);
  if (isFolderFile && (isWritten || isHandWritten(emission, common))) listFolderFile(plan, spec);
  else if (mayCopy(plan, spec)) addCopy(plan, spec);
  else reportMissing(plan, spec, NOT_COPIED);
}

export function placeFolderRules(plan: SurfacePlan): void {
  const { emission, target } = plan;
  const { specs, config } = emission.source;
  const ownFolder = target.rules?.folder;
  if (!ownFolder || config.outputs?.[target.id]?.["rules-file"]) return;
  for (const spec of specs.rule.filter((rule) => goesTo(rule, target.id))) {
    if (spec.inPlace && hasInPlace(spec, target.id)) placeHandWritten(plan, spec, spec.inPlace);
    if (!lacks(spec, target.id) || (spec.inPlace && !mayCopy(plan, spec))) continue;
    const { folder, globs } = activationOf(viewOf(emission, spec, target).fields, spec.scope);
    if (globs.some((glob) => glob.startsWith("./"))) usesOnSurface(plan, spec, "rule.root-globs", ["globs"]);
    if (folder && !plan.outputsOf(spec).some(({ path }) => isAt(path, ownFolder))) addCopy(plan, spec);
  }
}
