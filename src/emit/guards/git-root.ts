/** Some tools load hooks from the git root alone, so a project below it has neither its hooks nor the generated one. */
import type { Gap, Output } from "../../ir/output.ts";
import { allSpecs, type Source } from "../../ir/source.ts";
import { newEmission, uses } from "../emission.ts";
import type { Target } from "../target.ts";

const TRAIT = "below-git-root";

/** What a project loses by lying below the git root. */
export function gapsBelowGitRoot(source: Source, targets: Target[], outputs: readonly Output[]): Gap[] {
  const emission = newEmission(source, targets);
  for (const target of targets.filter(({ capabilities }) => capabilities.kinds.hook?.traits?.[TRAIT])) {
    const entries = outputs.filter(({ path }) => path === target.hooks?.file);
    const lost = new Set(entries.flatMap(({ from }) => from.map(({ path }) => path)));
    for (const spec of allSpecs(source).filter(({ origin }) => lost.has(origin.file.path)))
      uses(emission, target, spec, `hook.${TRAIT}`, { field: [] });
  }
  return emission.gaps.map((gap) => ({ ...gap, feature: `${gap.item.kind}.${TRAIT}` }));
}
