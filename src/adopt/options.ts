/** Resolves the options of an adoption, and chooses the tools to read and the targets to compile for. */
import { DEFAULT_TARGETS } from "../../capabilities/ids.ts";
import { FOREIGN_COMPILERS, readForeignSource } from "../compat/foreign-adoption.ts";
import type { ForeignCompiler, ForeignSource } from "../compat/foreign-source.ts";
import type { Build } from "../driver/mode.ts";
import { parseTargets, type TargetFlag } from "../driver/target-flag.ts";
import type { Target } from "../emit/target.ts";
import { error, Refusal } from "../ir/diagnostic.ts";
import type { NativeFile } from "../read/classify.ts";
import { toolsFound } from "../read/usable.ts";
import { wholeFile } from "../syntax/text.ts";
import type { AdoptionLocation } from "./location.ts";

export interface AdoptOptions {
  /** Read only the files of these tools or compilers. */
  tools?: readonly string[];
  /** Targets to add to the source. A new source gets only these, or else the tools found. */
  target?: TargetFlag;
  /** The tool or compiler whose version all get, where versions differ. */
  prefer?: string;
  shareHooks?: boolean;
  /** Gather everything in the source folder, and replace the originals with outputs. */
  move?: boolean;
}

/** The options, with each name looked up. */
export interface ResolvedOptions {
  /** Undefined unless the user named the tools or compilers to read. */
  only?: { tools: Target[]; compilers: ForeignCompiler[] };
  targets: Target[];
  prefer?: Target;
  /** Whether another compiler's source wins even over an output that differs from it. */
  prefersForeign: boolean;
  shareHooks: boolean;
  move: boolean;
}

export interface ToolChoice {
  targets: readonly Target[];
  /** The tools whose files are read. */
  reading: readonly Target[];
  /** The targets of the existing source, if there is one. */
  formerTargets?: readonly string[];
}

function toolsWith({ targets }: AdoptionLocation, ids: readonly string[]): Target[] {
  return targets.filter(({ id }) => ids.includes(id));
}

/** Looks up the names in the options. An unknown name is an error. */
export function resolveOptions(
  location: AdoptionLocation,
  { tools: words = [], target, prefer, shareHooks = false, move = false }: AdoptOptions,
): ResolvedOptions {
  const isCompiler = (word: string | undefined): boolean => FOREIGN_COMPILERS.some(({ id }) => id === word);
  const named = (flag: TargetFlag): Target[] => toolsWith(location, parseTargets(flag));
  const only = {
    tools: named(words.filter((word) => !isCompiler(word))),
    compilers: FOREIGN_COMPILERS.filter(({ id }) => words.includes(id)),
  };
  const [preferred, another] = isCompiler(prefer) ? [] : named(prefer);
  if (another) throw new Refusal(error("AGF027", wholeFile(""), "`--prefer` takes one tool", "Name only one."));
  return {
    only: words.length > 0 ? only : undefined,
    targets: named(target),
    prefer: preferred,
    prefersForeign: isCompiler(prefer),
    shareHooks,
    move,
  };
}

/** Once a source has specs, another compiler's is read only on request. */
export function readForeignSources(
  { tree }: AdoptionLocation,
  { only }: ResolvedOptions,
  existing: Build | undefined,
): ForeignSource[] {
  const wanted = only?.compilers ?? (existing?.drafts.length ? [] : FOREIGN_COMPILERS);
  return wanted.filter((compiler) => compiler.isIn(tree)).map((compiler) => readForeignSource(compiler, tree));
}

export function chooseTools(
  location: AdoptionLocation,
  { only, targets: given }: ResolvedOptions,
  files: readonly NativeFile[],
  existing: Build | undefined,
  foreignSources: readonly ForeignSource[],
): ToolChoice {
  // A source folder with only a manifest, as `compile --from` leaves it, has no targets.
  const formerTargets =
    existing?.drafts.length || existing?.source.config.targets ? existing.source.targets : undefined;
  const foreignTargets = toolsWith(
    location,
    foreignSources.flatMap(({ targets }) => targets),
  );
  const inUse = only
    ? [...only.tools, ...foreignTargets]
    : formerTargets
      ? []
      : [...toolsFound(files, location.targets), ...foreignTargets];
  const chosen = [...toolsWith(location, formerTargets ?? []), ...(given.length > 0 ? given : inUse)];
  const needsDefaults = chosen.length === 0 && foreignSources.some(({ specs }) => specs.length > 0);
  const targets = toolsWith(location, needsDefaults ? DEFAULT_TARGETS : chosen.map(({ id }) => id));
  return { targets, reading: only ? inUse : [...inUse, ...targets], formerTargets };
}
