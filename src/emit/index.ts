/** The emit stage: turns a source into outputs, gaps and diagnostics. Nothing here touches the disk. */

import { type Diagnostic, warning } from "../ir/diagnostic.ts";
import type { Gap, Output } from "../ir/output.ts";
import { allSpecs, goesTo, lacks, type Source } from "../ir/source.ts";
import { wholeFile } from "../syntax/text.ts";
import { reportBorrowed } from "./borrowed.ts";
import { checkChainCaps, checkName } from "./caps.ts";
import { addSettings, fieldsAt } from "./config/entries.ts";
import { emitEnvironments } from "./config/environments.ts";
import { emitServers } from "./config/mcp.ts";
import { addConstantSettings, emitOverlays, emitSettings } from "./config/settings.ts";
import { stopCrossReads } from "./cross-reads.ts";
import { type Emission, type EmitOptions, makesLinks, newEmission, uses } from "./emission.ts";
import { missingOutputs } from "./existing.ts";
import { emitGuards } from "./guards/index.ts";
import { emitInstructions } from "./instructions/always-on.ts";
import { addImportRoutes } from "./instructions/import-routes.ts";
import { type FolderFiles, writeFolderFiles } from "./instructions/parts.ts";
import { emitReviews } from "./instructions/reviews.ts";
import { emitRules } from "./instructions/rules.ts";
import { linkInstructionFiles } from "./links.ts";
import { mergeOutputs } from "./merge.ts";
import { emitPluginFiles } from "./plugin-files.ts";
import { emitAgents } from "./prompts/agents.ts";
import { emitCommands, emitSkills } from "./prompts/skills-and-commands.ts";
import type { Target } from "./target.ts";

export interface Emitted {
  outputs: Output[];
  /** One for each spec and loss. `gapDiagnostics` groups them for printing. */
  gaps: Gap[];
  diagnostics: Diagnostic[];
}

function disableServers(emission: Emission): void {
  for (const { target, server } of emission.disabledServers ?? []) {
    const list = target.mcp?.disabledList;
    if (list) addSettings(emission, target, server, fieldsAt(list.split("."), [server.name]));
  }
}

/**
 * In a user-level file, the path in `Edit(/src/**)` would start at that file's folder, and guard nothing. `./` starts
 * at the open project, but anchors a path only if it has two segments or more. This runs after all emitters, since a
 * rule may also come from an overlay or an `x-<target>` part.
 */
function anchorUserLevelRules(emission: Emission): void {
  const layouts = emission.targets.flatMap(({ base, permissions: { lists } = {} }) =>
    base && lists && !lists.spelling ? lists : [],
  );
  if (layouts.length === 0) return;
  emission.outputs = emission.outputs.flatMap((entry): Output | [] => {
    if (entry.type !== "entry") return entry;
    const lists = layouts.find(({ file }) => file === entry.path);
    const [decision] = Object.entries(lists?.at ?? {}).find(([, at]) => `${at}` === `${entry.at}`) ?? [];
    const [, tool, written] = /^(Read|Edit|Write)\(\/(?!\/)(.*)\)$/.exec(String(entry.value)) ?? [];
    if (!decision || written === undefined) return entry;
    const path = written.replace(/\/(?:\*\*)?$/, "/**/*");
    if (path.includes("/") || path === "**" || decision !== "allow") return { ...entry, value: `${tool}(./${path})` };
    const message = `in \`${entry.path}\`, \`${entry.value}\` would also apply in every subfolder, so it is left out`;
    const at = wholeFile(entry.from[0]?.path ?? entry.path);
    emission.diagnostics.push(warning("AGF201", at, message, "Keep it in a project's source."));
    return [];
  });
}

/** Emits for all of `targets` together, since tools read each other's files. */
export function emit(source: Source, targets: Target[], options: EmitOptions = {}): Emitted {
  const emission: Emission = { ...options, ...newEmission(source, targets, options.markers) };
  for (const spec of allSpecs(source)) {
    for (const target of targets) {
      if (!goesTo(spec, target.id) || !lacks(spec, target.id)) continue;
      uses(emission, target, spec, spec.kind);
      if (spec.kind === "mcp") checkName(emission, target, spec, "mcp", spec.name);
    }
  }
  const folders: FolderFiles = [];
  if (source.existing) {
    reportBorrowed(emission);
    addImportRoutes(emission, source.existing, folders);
  }
  const parts = [...emitRules(emission, folders), ...emitReviews(emission, folders)];
  writeFolderFiles(emission, folders);
  emitInstructions(emission, parts);
  emitSkills(emission);
  emitCommands(emission);
  emitAgents(emission);
  emitServers(emission);
  emitPluginFiles(emission);
  emitSettings(emission);
  emitOverlays(emission);
  // Last, so that where a setting and a deny rule meet at one key, the rule wins.
  const hook = [...source.specs.hook, ...emitEnvironments(emission)];
  emitGuards({ ...emission, source: { ...source, specs: { ...source.specs, hook } } });
  stopCrossReads(emission);
  addConstantSettings(emission);
  disableServers(emission);
  anchorUserLevelRules(emission);
  const outputs = mergeOutputs(emission.outputs, emission.diagnostics);
  checkChainCaps(emission, outputs);
  const missing = missingOutputs(emission, outputs);
  return {
    outputs: makesLinks(emission) ? linkInstructionFiles(emission, missing) : missing,
    gaps: emission.gaps,
    diagnostics: emission.diagnostics,
  };
}
