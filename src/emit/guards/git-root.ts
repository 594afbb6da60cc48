/** Some tools load hooks from the git root alone, so a project below it has neither its hooks nor the generated one. */
import type { Gap, Output } from "../../ir/output.ts";
import { allSpecs, goesTo, type Source, type Spec } from "../../ir/source.ts";
import { newEmission, uses } from "../emission.ts";
import type { Target } from "../target.ts";

const TRAIT = "below-git-root";

/** The source files that go into a tool's hooks file. */
function sourcesOf(target: Target | undefined, outputs: readonly Output[]): Set<string> {
  const entries = outputs.filter(({ path }) => path === target?.hooks?.file);
  return new Set(entries.flatMap(({ from }) => from.map(({ path }) => path)));
}

/** What a project loses by lying below the git root. */
export function gapsBelowGitRoot(source: Source, targets: Target[], outputs: readonly Output[]): Gap[] {
  const emission = newEmission(source, targets);
  for (const target of targets.filter(({ capabilities }) => capabilities.kinds.hook?.traits?.[TRAIT])) {
    const own = sourcesOf(target, outputs);
    // The tool may be left to run a hook from another tool's file, which it reads from the git root too.
    const other = target.capabilities.kinds.hook?.alsoRuns?.target;
    const borrowed = sourcesOf(
      targets.find(({ id }) => id === other),
      outputs,
    );
    const isBorrowed = (spec: Spec): boolean =>
      spec.kind === "hook" &&
      (spec.layer === other || (borrowed.has(spec.origin.file.path) && goesTo(spec, target.id)));
    for (const spec of allSpecs(source).filter((spec) => own.has(spec.origin.file.path) || isBorrowed(spec)))
      uses(emission, target, spec, `hook.${TRAIT}`, { field: [] });
  }
  return emission.gaps.map((gap) => ({ ...gap, feature: `${gap.item.kind}.${TRAIT}` }));
}
