/** IR in; outputs, gaps and diagnostics out. Nothing here touches the disk. */
import type { Diagnostic } from "../ir/diagnostic.ts";
import type { Gap, Output } from "../ir/output.ts";
import { allSpecs, goesTo, type Source } from "../ir/source.ts";
import { emitEnvironments } from "./config/environments.ts";
import { emitServers } from "./config/mcp.ts";
import { emitOverlays } from "./config/overlays.ts";
import { addConstantSettings, emitSettings } from "./config/settings.ts";
import { stopCrossReads } from "./cross-reads.ts";
import { newEmission, uses } from "./emission.ts";
import { emitGuards } from "./guards/index.ts";
import { emitInstructions } from "./instructions/always-on.ts";
import { checkChainCaps } from "./instructions/chain-caps.ts";
import { type FolderFiles, writeFolderFiles } from "./instructions/folder-files.ts";
import { emitReviews } from "./instructions/reviews.ts";
import { emitRules } from "./instructions/rules.ts";
import { mergeOutputs } from "./merge.ts";
import { checkName } from "./names.ts";
import { emitAgents } from "./prompts/agents.ts";
import { emitCommands } from "./prompts/commands.ts";
import { emitSkills } from "./prompts/skills.ts";
import type { Target } from "./target.ts";

export interface Emitted {
  outputs: Output[];
  /** One for each spec and loss. `gapDiagnostics` groups them for printing. */
  gaps: Gap[];
  diagnostics: Diagnostic[];
}

/** Plans for all of `targets` together, since tools read each other's files. */
export function emit(source: Source, targets: Target[], { markers = true }: { markers?: boolean } = {}): Emitted {
  const emission = newEmission(source, targets, markers);
  for (const spec of allSpecs(source)) {
    for (const target of targets) {
      if (!goesTo(spec, target.id)) continue;
      uses(emission, target, spec, spec.kind);
      if (spec.kind === "mcp") checkName(emission, target, spec, "mcp", spec.name);
    }
  }
  const folders: FolderFiles = [];
  const blocks = [...emitRules(emission, folders), ...emitReviews(emission, folders)];
  writeFolderFiles(emission, folders);
  emitInstructions(emission, blocks);
  emitSkills(emission);
  emitCommands(emission);
  emitAgents(emission);
  emitServers(emission);
  emitSettings(emission);
  emitOverlays(emission);
  // Last, so that where a setting and a deny rule meet at one key, the rule wins.
  const hook = [...source.specs.hook, ...emitEnvironments(emission)];
  emitGuards({ ...emission, source: { ...source, specs: { ...source.specs, hook } } });
  stopCrossReads(emission);
  addConstantSettings(emission);
  const outputs = mergeOutputs(emission.outputs, emission.diagnostics);
  checkChainCaps(emission, outputs);
  return { outputs, gaps: emission.gaps, diagnostics: emission.diagnostics };
}
