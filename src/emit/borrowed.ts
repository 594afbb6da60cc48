/** Reports what a tool loses of a hand-written item that it loads from a file which it shares with other tools. */

import { SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Gap } from "../ir/output.ts";
import { type AnySpec, allSpecs, byKind } from "../ir/source.ts";
import { emitServers } from "./config/mcp.ts";
import { addGap, type Emission, newEmission } from "./emission.ts";
import { emitAgents } from "./prompts/agents.ts";
import { emitCommands, emitSkills } from "./prompts/skills-and-commands.ts";

/** These gaps are about the copy that agf would write, and say nothing of the hand-written file. */
const OF_THE_COPY = /\.(?:disable-model-invocation|exposed|shared-folder|scope|copies)$/;

/** In a copy, agf would make up for a limit on a subagent's tools in some other way. The hand-written file does not. */
function withoutEmulation(gap: Gap): Gap {
  if (!/^agent\.(?:tools|disallowedTools|readonly)$/.test(gap.feature)) return gap;
  const loss = "it loads the hand-written subagent as it is, and may not enforce the limit on its tools";
  return {
    ...gap,
    loss,
    help: `To let agf write a version for each tool, move it into \`${SOURCE_FOLDER}/agents/\`.`,
  };
}

/** What a tool could not take even in a file of its own, it does not take from the shared file either. */
export function reportBorrowed(emission: Emission): void {
  const { source, targets } = emission;
  const specs = allSpecs(source);
  for (const item of [...source.instructions, ...specs]) {
    for (const { target: id, ...gap } of item.inPlace?.misreads ?? []) {
      const target = targets.find((tool) => tool.id === id);
      if (target) addGap(emission, target, item, { code: "AGF202", ...gap });
    }
  }
  const borrowed = specs.flatMap((spec): AnySpec[] => {
    const only = spec.inPlace?.borrowedBy;
    return only?.length ? [{ ...spec, inPlace: undefined, only, except: [], assets: [] }] : [];
  });
  const trial = newEmission({ ...source, specs: byKind(borrowed), existing: undefined }, targets);
  for (const emitKind of [emitSkills, emitCommands, emitAgents, emitServers]) emitKind(trial);
  const isLoss = ({ code, feature }: Gap): boolean =>
    (code === "AGF201" || code === "AGF202") && !OF_THE_COPY.test(feature);
  emission.gaps.push(...trial.gaps.filter(isLoss).map(withoutEmulation));
}
