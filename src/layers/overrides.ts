/**
 * Decides what happens when the local layer changes one of the team's specs. The tools go on loading the team's
 * committed files, so a personal file can add to a spec, but can replace it only where git ignores the team's outputs.
 */
import { isDeepStrictEqual } from "node:util";
import { addGap, type Emission, type EmitOptions, idsOf } from "../emit/emission.ts";
import { activationOf } from "../emit/instructions/activation.ts";
import type { Target } from "../emit/target.ts";
import { INSTRUCTIONS_FILE } from "../ir/kinds.ts";
import type { Output } from "../ir/output.ts";
import { type AnySpec, allSpecs, byKind, goesTo, type Item, type Source } from "../ir/source.ts";
import { identityOf } from "../source/index.ts";
import { LOCAL_FOLDER } from "../source/root.ts";
import { asList, isFields, lookUp, type Value } from "../syntax/data.ts";
import { plainDocument } from "../syntax/frontmatter.ts";
import { ignoredByTeam } from "./git-view.ts";
import type { Local, Team } from "./local.ts";
import { byIdentity } from "./merge.ts";
import { hasKind, noPersonalFileHelp, personalPlaces } from "./personal-targets.ts";

interface Override {
  /** What goes into personal files, beside the team's. */
  added?: AnySpec;
  /** Whether the local layer removes some part of the team's spec. */
  removes: boolean;
}

/** A personal settings file wins on single values, but a tool joins the lists of all its files. */
function holdsAll(merged: Value | undefined, shared: Value | undefined): boolean {
  if (Array.isArray(shared)) return shared.every((item) => asList(merged).some((own) => isDeepStrictEqual(own, item)));
  if (!isFields(shared) || !isFields(merged)) return merged != null || shared == null;
  return Object.entries(shared).every(([key, value]) => key === "description" || holdsAll(merged[key], value));
}

/** All that decides who gets a spec, and when. */
function audienceOf(spec: AnySpec): unknown {
  const { description, ...when } = spec.kind === "rule" ? activationOf(spec.fields, spec.scope) : { description: "" };
  return [spec.only, spec.except, spec.native, spec.fields.disabled === true, when];
}

function isUnchanged(shared: AnySpec, merged: AnySpec): boolean {
  const essentials = (spec: AnySpec): unknown => [
    audienceOf(spec),
    spec.fields,
    spec.extra,
    spec.assets,
    spec.body.map(({ text, only }) => [text, only]),
  ];
  return isDeepStrictEqual(essentials(shared), essentials(merged));
}

/** Whether a shared spec's model is a tier that the local config sets. */
function usesLocalTier({ kind, fields }: AnySpec, { models }: Source["config"]): boolean {
  const model = kind !== "hook" && "model" in fields ? (fields.model as Value) : undefined;
  return lookUp(models, String(isFields(model) ? model.default : model)) !== undefined;
}

/** For the kinds of which a tool can load two side by side. */
function overrideOf(shared: AnySpec, merged: AnySpec): Override {
  const hasSameAudience = isDeepStrictEqual(audienceOf(shared), audienceOf(merged));
  if (merged.kind === "settings") {
    const isKept = merged.fields.disabled !== true && holdsAll(merged.origin.data, shared.origin.data);
    return { added: merged, removes: !isKept };
  }
  if (merged.kind !== "rule" && merged.kind !== "ignore") return { removes: true };
  const extend = hasSameAudience && shared.body.every((segment) => merged.body.includes(segment));
  const body = extend ? merged.body.filter((segment) => !shared.body.includes(segment)) : merged.body;
  const added = body.some(({ text }) => text.trim() !== "")
    ? { ...merged, name: `${merged.name}.local`, body }
    : undefined;
  return { added, removes: !extend };
}

/** One of the team's specs that these tools still load, though the local layer replaces it or takes something from it. */
interface Unreplaced {
  shared: AnySpec;
  merged: AnySpec;
  targets: Target[];
}

interface PersonalSource {
  /** To be emitted for the personal targets. */
  source: Source;
  unreplaced: Unreplaced[];
  /** The team's outputs that git ignores, and that the outputs of a merged spec replace. */
  displaced: Output[];
}

/** The personal variants of the targets, and the shared files that the team keeps out of git. */
export interface PersonalTargets {
  targets: Target[];
  ignored: ReadonlySet<string>;
}

/** What becomes of one shared spec that the local layer changes. */
interface Outcome {
  added?: AnySpec;
  displaced?: Output[];
  /** The tools that keep the team's version. */
  keeping: Target[];
}

function outputsOfSpec({ outputs }: Team, { kind, name, origin, assets }: AnySpec): Output[] {
  const sources = new Set([origin.file.path, ...assets.map((asset) => asset.source)]);
  return outputs.filter(({ from }) =>
    from.some((item) => item.kind === kind && item.name === name && sources.has(item.path)),
  );
}

/** Tools read each other's skills, commands and subagents, so one is replaced in all of its files or in none. */
function replaceFiles(team: Team, shared: AnySpec, merged: AnySpec): Outcome {
  const files = outputsOfSpec(team, shared).filter(({ type }) => type === "file");
  const paths = files.map(({ path }) => path);
  const isFree = !shared.inPlace && ignoredByTeam(team, paths).size === paths.length;
  return isFree ? { added: merged, displaced: files, keeping: [] } : { keeping: team.targets };
}

/** A second hook would run beside the first, so a tool gets the merged hook or server only if the team's can be removed. */
function replaceEntries(team: Team, personal: PersonalTargets, shared: AnySpec, merged: AnySpec): Outcome {
  const entries = outputsOfSpec(team, shared).filter((output) => output.type === "entry" && output.mode !== "default");
  const lacking = personal.targets.filter((target) => goesTo(merged, target.id) && !hasKind(target, shared.kind));
  const blocked = new Set([...idsOf(lacking), ...(shared.inPlace?.loadedBy ?? [])]);
  for (const { path, from, targets } of entries) {
    if (!personal.ignored.has(path) || from.length > 1) for (const id of targets) blocked.add(id);
  }
  const mustStay = ({ targets }: Output): boolean => targets.some((id) => blocked.has(id));
  const keeping = [...blocked, ...entries.filter(mustStay).flatMap(({ targets }) => targets)];
  return {
    added: { ...merged, except: [...merged.except, ...keeping] },
    displaced: entries.filter((entry) => !mustStay(entry)),
    keeping: team.targets.filter(({ id }) => keeping.includes(id)),
  };
}

function outcomeOf(team: Team, personal: PersonalTargets, shared: AnySpec, merged: AnySpec): Outcome {
  if (["skill", "command", "agent"].includes(shared.kind)) return replaceFiles(team, shared, merged);
  if (shared.kind === "hook" || shared.kind === "mcp") return replaceEntries(team, personal, shared, merged);
  const { added, removes } = overrideOf(shared, merged);
  return { added, keeping: removes ? team.targets : [] };
}

/** The local `outputs`, with the team's switches that say how files are written. */
function outputsOf({ source, config }: Local): Source["config"]["outputs"] {
  const entries = Object.entries(source.config.outputs ?? {}).map(([id, merged]) => [
    id,
    {
      ...config.outputs?.[id],
      "provenance-header": merged["provenance-header"],
      "exec-policies-from-permissions": merged["exec-policies-from-permissions"],
    },
  ]);
  return Object.fromEntries(entries);
}

/** The part of the merged source that goes into personal files. */
export function personalSource(team: Team, local: Local, personal: PersonalTargets): PersonalSource {
  const sharedSpecs = byIdentity(team.source);
  const result: Omit<PersonalSource, "source"> = { unreplaced: [], displaced: [] };
  const specs = allSpecs(local.source).flatMap((merged) => {
    const shared = sharedSpecs.get(identityOf(merged));
    if (!shared) return merged;
    if ((shared === merged || isUnchanged(shared, merged)) && !usesLocalTier(merged, local.config)) return [];
    const { added, displaced = [], keeping } = outcomeOf(team, personal, shared, merged);
    result.displaced.push(...displaced);
    if (keeping.length > 0) result.unreplaced.push({ shared, merged, targets: keeping });
    return added ?? [];
  });

  // A local layer with no instructions gets empty ones, so that markers name the right source file.
  const origin = plainDocument({ path: `${LOCAL_FOLDER}/${INSTRUCTIONS_FILE}`, text: "" });
  const empty: Item<"instructions"> = { kind: "instructions", name: "instructions", layer: "local", origin, body: [] };
  const source: Source = {
    ...local.source,
    config: { ...local.source.config, outputs: outputsOf(local) },
    configOrigin: local.configOrigin,
    instructions: [local.source.instructions.find(({ layer }) => layer === "local") ?? empty],
    specs: byKind(specs),
    teamServers: team.source.specs.mcp,
    existing: undefined,
  };
  return { ...result, source };
}

/** The kinds that a personal file adds to. */
const ADDITIVE_KINDS = ["rule", "ignore", "settings"];

function isInRootFile(spec: AnySpec): boolean {
  if (spec.kind !== "rule") return false;
  const { mode, folder } = activationOf(spec.fields, spec.scope);
  return mode !== "manual" && !folder;
}

/** Whether a personal settings file can turn off the team's server, which the local layer takes from this tool. */
function canDisable(team: Target, own: Target, merged: AnySpec): boolean {
  const hasPersonalList = team.mcp?.disabledList !== undefined && own.settings?.file !== team.settings?.file;
  return merged.kind === "mcp" && !goesTo(merged, team.id) && hasPersonalList;
}

function reportUnreplaced(emission: Emission, own: Target, merged: AnySpec): void {
  const { kind } = merged;
  const gap = { code: "AGF202", feature: `${kind}.override`, field: [] } as const;
  if (ADDITIVE_KINDS.includes(kind)) {
    const loss = "it still loads the team's version, because a personal file can only add to it";
    const help = "Keep the whole team version (in a body, add a `::parent` line), or change it for the team.";
    addGap(emission, own, merged, { ...gap, loss, help });
    return;
  }
  const loss = "it loads the team's version from a shared file, so your changes do not reach it";
  const help = !goesTo(merged, own.id)
    ? "Turn it off in the tool itself, or for the team."
    : hasKind(own, kind)
      ? `Give the one in \`${LOCAL_FOLDER}/\` a name of its own, or change it for the team.`
      : noPersonalFileHelp(kind);
  addGap(emission, own, merged, { ...gap, loss, help });
}

/**
 * Handles the team's specs that the local layer cannot replace. Returns the servers that a personal file can turn off,
 * and reports a gap for everything else. `emission` is for the personal targets.
 */
export function disableOrReport(emission: Emission, unreplaced: readonly Unreplaced[]): EmitOptions["disabledServers"] {
  return unreplaced.flatMap(({ shared, merged, targets }) =>
    targets.flatMap((target) => {
      const own = emission.targets.find(({ id }) => id === target.id) ?? target;
      const misses = !ADDITIVE_KINDS.includes(shared.kind) && goesTo(merged, target.id);
      const isRewritten = isInRootFile(shared) && personalPlaces(target).instructions?.replaces;
      if (!hasKind(target, shared.kind) || (!goesTo(shared, target.id) && !misses) || isRewritten) return [];
      if (canDisable(target, own, merged)) return { target: own, server: merged };
      reportUnreplaced(emission, own, merged);
      return [];
    }),
  );
}
