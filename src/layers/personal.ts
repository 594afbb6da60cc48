/** Emits the local layer into personal files. It never writes a file that git tracks or would add. */
import { has } from "../../capabilities/support.ts";
import { readText, realPathIn, statOf } from "../disk/read.ts";
import { raisedLimit } from "../emit/caps.ts";
import { reportSecondCopy } from "../emit/cross-reads.ts";
import { addGap, type BlockedPath, type Emission, type EmitOptions, newEmission } from "../emit/emission.ts";
import { acceptEntry } from "../emit/gaps.ts";
import { type Emitted, emit } from "../emit/index.ts";
import { withoutMarker } from "../emit/marker.ts";
import { mergeOutputs } from "../emit/merge.ts";
import type { Target } from "../emit/target.ts";
import { collect } from "../ir/diagnostic.ts";
import type { Contributor, FileOutput, Gap, Output } from "../ir/output.ts";
import { type AnySpec, allSpecs, type Item, type Source } from "../ir/source.ts";
import { lookUp, unique } from "../syntax/data.ts";
import { foldName } from "../syntax/file-names.ts";
import { unmanagedMatcher } from "../syntax/globs.ts";
import { type Exposure, exposedByTeam, ignoredByTeam } from "./git-view.ts";
import type { Local, Team } from "./local.ts";
import { disableOrReport, type PersonalTargets, personalSource } from "./overrides.ts";
import {
  entryFilesOf,
  NO_PERSONAL_FILE,
  noPersonalFileHelp,
  personalPlaces,
  personalTarget,
  teamFiles,
} from "./personal-targets.ts";

function fileAt(outputs: readonly Output[], path: string | undefined): FileOutput | undefined {
  return outputs.find((output): output is FileOutput => output.type === "file" && output.path === path);
}

function textOnDisk({ root }: Team, path: string | undefined): string {
  return (path && collect([], () => readText(root, path).text)) || "";
}

/** Whether the tool has no instruction file of its own in this project, and loads another tool's. */
function fallsBack(team: Team, { capabilities, instructions }: Target): boolean {
  const exists = (path?: string): boolean => Boolean(path && (fileAt(team.outputs, path) ?? statOf(team.root, path)));
  const others = capabilities.kinds.instructions?.fallback ?? [];
  return others.some(exists) && ![instructions?.file, instructions?.retreat?.file].some(exists);
}

function personalTargets(team: Team): PersonalTargets {
  const ignored = ignoredByTeam(team, unique(team.targets.flatMap(entryFilesOf)));
  const targets = team.targets.map((target) => {
    const cap = personalPlaces(target).instructions?.replaces && target.capabilities.kinds.instructions?.caps?.file;
    const instructionsLimit = cap && raisedLimit(target, cap, team.outputs);
    return personalTarget(target, { fallsBack: fallsBack(team, target), ignored, instructionsLimit });
  });
  return { targets, ignored };
}

/**
 * A tool that loads its personal file in place of the team's needs the team's text in it too, without the rules that
 * the local layer replaces. `target` is the personal variant.
 */
function withTeamText(team: Team, target: Target, replaced: readonly AnySpec[], markers: boolean): Target {
  if (!target.instructions || !personalPlaces(target).instructions?.replaces) return target;
  const path = team.targets.find(({ id }) => id === target.id)?.instructions?.file ?? "";
  const { config, specs } = team.source;
  const textIn = (outputs: readonly Output[]): string => withoutMarker(String(fileAt(outputs, path)?.content ?? ""));
  const isGenerated = fileAt(team.outputs, path) !== undefined && !unmanagedMatcher(config.sync?.unmanaged)(path);
  const whole = isGenerated ? textIn(team.outputs) : textOnDisk(team, path);
  const rule = specs.rule.filter((spec) => !replaced.includes(spec));
  const text =
    isGenerated && rule.length < specs.rule.length
      ? textIn(emit({ ...team.source, specs: { ...specs, rule } }, team.targets, { markers }).outputs)
      : whole;
  return { ...target, instructions: { ...target.instructions, preamble: { text, required: text !== whole } } };
}

/** The entries among the team's outputs. A tool also loads them when it loads the personal twin of their file. */
function teamEntries(targets: readonly Target[], outputs: readonly Output[]): EmitOptions["existingEntries"] {
  const twins: Record<string, string> = Object.assign({}, ...targets.map((target) => personalPlaces(target).twins));
  return outputs.flatMap((output) => {
    if (output.type !== "entry") return [];
    // A default is a key that a file needs in order to load, so the twin needs its own.
    const twin = output.mode === "default" ? undefined : lookUp(twins, output.path);
    return twin ? [output, { ...output, path: twin }] : output;
  });
}

const BLOCKED: Record<Exposure | "shared" | "generated", (path: string) => BlockedPath> = {
  shared: () => ({ ...NO_PERSONAL_FILE, help: "" }),
  generated: (path) => ({
    loss: `it does not get this spec, because its file \`${path}\` is generated for the team`,
    help: "Give it another name.",
  }),
  tracked: (path) => ({
    loss: `it does not get this spec, because git tracks its file \`${path}\``,
    help: `If that file is only for you, run \`git rm --cached ${path}\`.`,
  }),
  included: (path) => ({
    loss: `it does not get this spec, because a \`!\` line in a \`.gitignore\` stops git from ignoring its file \`${path}\``,
    help: "Narrow that line (in agf's block, through `gitignore.allow`), or ignore the path below it.",
  }),
};

/** Those of `paths` that belong to the team, or that git would commit. */
function blockedPaths(
  team: Team,
  { ignored }: PersonalTargets,
  displaced: readonly Output[],
  paths: string[],
): Map<string, BlockedPath> {
  const real = (path: string): string => foldName(realPathIn(team.root, path));
  const generated = new Set(team.outputs.map(({ path }) => real(path)));
  for (const { path } of displaced) generated.delete(real(path));
  const shared = teamFiles(team.targets);
  const exposed = exposedByTeam(team, paths);
  // Where permission rules are keys, the last match wins. A personal allow rule could then undo a denial of the team's.
  const ordered = new Set(team.targets.map(({ permissions }) => permissions?.keys?.file));
  const blocked = new Map<string, BlockedPath>();
  for (const path of paths.filter((other) => !ignored.has(other) || ordered.has(other))) {
    const reason = shared.has(path) ? "shared" : generated.has(real(path)) ? "generated" : exposed.get(path);
    if (reason) blocked.set(path, { ...BLOCKED[reason](path), exceptFor: ignored.has(path) ? "mcp" : undefined });
  }
  return blocked;
}

/** Reports a personal instruction file that the tool loads only if its settings list it under `key`. */
function reportUnlisted(emission: Emission, team: Team, target: Target, item: Item, key: string): void {
  const [file = "", settings] = [target.instructions?.file, target.settings?.file];
  const planned = team.outputs.flatMap((output) =>
    output.type === "entry" && output.path === settings ? output.value : [],
  );
  if ((JSON.stringify(planned) + textOnDisk(team, settings)).includes(`"${file}"`)) return;
  const feature = "instructions.personal-file";
  const accept = acceptEntry({ target: target.id, feature });
  addGap(emission, target, item, {
    code: "AGF202",
    feature,
    loss: `it loads \`${file}\` only if \`${key}\` in its settings lists that name`,
    help: `List it there, for the project or for yourself. For yourself, also add \`${accept}\` to \`coverage.accept\`.`,
  });
}

/** Reports the personal instruction files among `outputs` that a tool will not load, or may load beside its own. */
function checkInstructionFiles(emission: Emission, team: Team, outputs: readonly Output[]): void {
  const items = [...emission.source.instructions, ...allSpecs(emission.source)];
  const firstItemIn = (file: string | undefined): Item | undefined => {
    const output = outputs.find(({ path }) => path === file);
    return output && items.find(({ origin }) => origin.file.path === output.from[0]?.path);
  };
  for (const target of emission.targets) {
    const { instructions, reads = [] } = personalPlaces(target);
    const item = firstItemIn(instructions?.file);
    if (item && instructions?.listedIn) reportUnlisted(emission, team, target, item, instructions.listedIn);
    for (const path of reads) {
      const other = firstItemIn(path);
      if (other) reportSecondCopy(emission, target, other, path, "unknown");
    }
  }
}

function lacksPersonalFile({ cause }: Gap): boolean {
  return cause === NO_PERSONAL_FILE.cause;
}

/** An `agent-only` server is written into the files of subagents, so it needs no personal file for servers. */
function isInSubagents(gap: Gap, team: Team, { specs }: Source): boolean {
  const { target, item } = gap;
  const tool = lacksPersonalFile(gap) && item.kind === "mcp" && team.targets.find(({ id }) => id === target);
  const isForAgents = specs.mcp.some(({ name, fields }) => name === item.name && fields["agent-only"]);
  return !!tool && isForAgents && has(tool.capabilities, "mcp.agent-only");
}

/** A spec that does not reach a tool at all gets one gap. What the tool would have lost of it is not reported. */
function relevantGaps(gaps: readonly Gap[], outputs: readonly Output[]): Gap[] {
  const keyOf = (target: string, { path }: Contributor): string => `${target} ${path}`;
  const delivered = new Set(
    outputs.flatMap(({ targets, from }) => targets.flatMap((id) => from.map((item) => keyOf(id, item)))),
  );
  const placeless = new Set(gaps.filter(lacksPersonalFile).map(({ target, item }) => keyOf(target, item)));
  return gaps.flatMap((gap): Gap[] => {
    const { kind } = gap.item;
    if (lacksPersonalFile(gap))
      return [{ ...gap, code: "AGF202", feature: `${kind}.personal`, help: noPersonalFileHelp(kind) }];
    const key = keyOf(gap.target, gap.item);
    return placeless.has(key) && !delivered.has(key) ? [] : [gap];
  });
}

interface Personal extends Emitted {
  /** The team's outputs at the paths that `outputs` take over or leave empty. Git ignores all of those paths. */
  displaced: Output[];
}

export function emitPersonal(team: Team, local: Local, markers: boolean): Personal {
  const personal = personalTargets(team);
  const { source, unreplaced, displaced } = personalSource(team, local, personal);
  const replaced = unreplaced.map(({ shared }) => shared);
  const targets = personal.targets.map((target) => withTeamText(team, target, replaced, markers));
  const remaining = team.outputs.filter((output) => !displaced.includes(output));
  // Collects the gaps that only this layer can know of.
  const layer = newEmission(source, targets);
  const emitted = emit(source, targets, {
    markers,
    existingEntries: teamEntries(team.targets, remaining),
    findBlockedPaths: (paths) => blockedPaths(team, personal, displaced, paths),
    disabledServers: disableOrReport(layer, unreplaced),
  });
  checkInstructionFiles(layer, team, emitted.outputs);
  const losses = [...emitted.gaps, ...layer.gaps].filter((gap) => !isInSubagents(gap, team, source));
  const gaps = relevantGaps(losses, emitted.outputs).filter(({ target }) => local.only?.includes(target) ?? true);

  // A file with one personal entry is personal as a whole, and holds the team's other entries too.
  const taken = new Set([...displaced, ...emitted.outputs].map(({ path }) => path));
  const isTaken = ({ path }: Output): boolean => taken.has(path);
  const outputs = mergeOutputs([...remaining.filter(isTaken), ...emitted.outputs], emitted.diagnostics);
  return { outputs, gaps, diagnostics: emitted.diagnostics, displaced: team.outputs.filter(isTaken) };
}
