/** Compares what each tool loads before and after a plan that moves nothing, and finds the items to hold back. */
import type { Build } from "../../driver/mode.ts";
import type { Target } from "../../emit/target.ts";
import { bodyText, type Spec } from "../../ir/source.ts";
import type { NativeItem } from "../../read/item.ts";
import { Lines } from "../../read/lines.ts";
import { type Load, loadsFor, versionsOf } from "../../read/loads.ts";
import type { NativeProject } from "../../read/project.ts";
import { startUpBytes } from "../impact.ts";
import { findLosses, findTruncations, isText, type Loss, type Truncation } from "../losses.ts";
import { bodyBytes, bytesInInstructions, largest } from "../rule-sizes.ts";

/** What one tool loads in one state of the project. */
export interface Loaded {
  project: NativeProject;
  loads: readonly Load[];
}

/** A tool may gain always-on rules of this many bytes, however little it loaded before. */
const FREE_BYTES = 2000;
/** Beyond that, it may gain this share of what it loaded before. */
const GROWTH = 0.5;

/**
 * What a tool would lose. A file that does not change, and that the tool still loads, needs no comparison; so no
 * skill's files are read. `isExempt` accepts the items that are replaced on purpose.
 */
export function lossesOf(
  tool: Target,
  [before, after]: [Loaded, Loaded],
  changed: ReadonlySet<string>,
  isExempt: (item: NativeItem) => boolean,
): Loss[] {
  const realOf = ({ project }: Loaded, { item }: Load): string => project.tree.real(item.file.path);
  const keyOf = (state: Loaded, load: Load): string => `${realOf(state, load)}\n${load.item.name}\n${load.when}`;
  const kept = new Set(after.loads.flatMap((load) => (load.skipped ? [] : keyOf(after, load))));
  const atRisk = versionsOf(tool, before.loads).filter((load) => {
    const isKept = kept.has(keyOf(before, load)) && !changed.has(realOf(before, load));
    return !load.skipped && !isKept && !isExempt(load.item);
  });
  const cut = findTruncations(tool, before, after).filter(({ load }) => !isExempt(load.item));
  return [...(atRisk.length > 0 ? findLosses(tool, atRisk, after.loads) : []), ...cut];
}

function startUpLines({ loads }: Loaded): Lines {
  return new Lines(
    loadsFor(loads)
      .filter(isText)
      .map(({ item }) => item.document.body),
  );
}

/** The rules among `candidates` that the tool must not gain, since they would multiply its start-up text. */
export function rulesTooLarge(
  tool: Target,
  [before, after]: [Loaded, Loaded],
  { source }: Build,
  candidates: readonly Spec<"rule">[],
): Spec<"rule">[] {
  const [had, has] = [startUpLines(before), startUpLines(after)];
  const gainedBytes = (item: Pick<Spec, "body">): number => {
    const text = bodyText(item);
    // A compile may rewrite some lines, such as those with links, so most of the lines are enough.
    return has.missing(text).length * 2 < had.missing(text).length ? bodyBytes(item) : 0;
  };
  const gained = candidates.filter((rule) => gainedBytes(rule) > 0);
  if (gained.length === 0) return [];
  // Gained instructions count toward the base, since a tool that loaded nothing before would have a base of zero.
  const base = source.instructions.reduce((sum, item) => sum + gainedBytes(item), startUpBytes(before.project, tool));
  const total = gained.reduce((sum, rule) => sum + bodyBytes(rule), 0);
  return largest(gained, total - Math.max(FREE_BYTES, base * GROWTH), bodyBytes);
}

/** The source files of the outputs that cause a loss: they push text past a size cap, or hide the lost item. */
export function causesOf(loss: Loss | Truncation, after: Loaded, { outputs, source }: Build): string[] {
  const sourcesOf = (paths: readonly string[]): Set<string> =>
    new Set(outputs.flatMap(({ path, from }) => (paths.includes(path) ? from.map((part) => part.path) : [])));
  if ("cut" in loss) {
    const inChain = sourcesOf(loss.cut.chain);
    const rules = source.specs.rule.filter(({ origin }) => inChain.has(origin.file.path));
    return largest(rules, loss.cut.excess, bytesInInstructions).map(({ origin }) => origin.file.path);
  }
  const { file, name } = loss.load.item;
  const hider = after.loads.find(({ item }) => item.file.path === file.path && item.name === name)?.skipped?.by;
  const isWholeFile = outputs.some(({ path, type }) => path === hider && type === "file");
  return hider && isWholeFile ? [...sourcesOf([hider])] : [];
}
