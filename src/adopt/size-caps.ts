/** Keeps the text that an adoption adds from pushing a tool's old text past its size cap. */
import type { Build } from "../driver/mode.ts";
import { hasOnlySharedFile } from "../emit/instructions/always-on.ts";
import { guidePath } from "../emit/marker.ts";
import type { Target } from "../emit/target.ts";
import type { Spec } from "../ir/source.ts";
import { settingsOf } from "../read/discovery.ts";
import { indexOf } from "../read/generated.ts";
import { Lines } from "../read/lines.ts";
import { unique } from "../syntax/data.ts";
import type { Truncation } from "./losses.ts";
import type { AdoptionInput, CapFixes, Proposal } from "./round.ts";
import { bytesInInstructions, largest } from "./rule-sizes.ts";
import { editSpec } from "./spec-file.ts";
import type { SourceWriter } from "./writer.ts";

export const NO_CAP_FIXES: CapFixes = { withheld: new Map(), raised: new Map() };

/** The paths of the largest new rules in a truncated file, and the tools that can do without them as they did before. */
function rulesToWithhold(
  input: AdoptionInput,
  { build, specs }: Proposal,
  { cut }: Truncation,
): { paths: string[]; from: Target[] } {
  const files = build.outputs.filter(({ path }) => cut.chain.includes(path));
  const inside = new Set(files.flatMap(({ from }) => from.map(({ path }) => path)));
  const readers = input.targets.filter(
    (reader) => hasOnlySharedFile(reader) && files.some(({ targets }) => targets.includes(reader.id)),
  );
  const atStart = readers.flatMap((reader) => input.loads.get(reader) ?? []).filter(({ when }) => when === "start");
  const known = new Lines(atStart.map(({ item }) => item.document.body));
  const indexed = new Set(atStart.flatMap(({ item }) => indexOf(item.original.body).map(({ path }) => path)));
  const isNewToReaders = ({ name, origin: { file, body } }: Spec<"rule">): boolean => {
    const merged = specs.get(file.path);
    const isNew = input.foreignSpecs.has(file.path) || (merged !== undefined && !merged.base);
    const wasTheirs =
      indexed.has(guidePath(name)) ||
      merged?.from.some((item) => item.file.targets.some((owner) => readers.includes(owner)));
    return isNew && inside.has(file.path) && !wasTheirs && known.missing(body).length > 0;
  };
  const candidates = readers.length > 0 ? build.source.specs.rule.filter(isNewToReaders) : [];
  const paths = largest(candidates, cut.excess, bytesInInstructions).map(({ origin }) => origin.file.path);
  return { paths, from: readers };
}

/** Adds the new rules to withhold so that no text is truncated. Returns undefined if there are none. */
export function withholdRules(
  input: AdoptionInput,
  proposal: Proposal,
  fixes: CapFixes,
  truncations: readonly Truncation[],
): CapFixes | undefined {
  const withheld = new Map(fixes.withheld);
  for (const truncation of truncations) {
    const { paths, from } = rulesToWithhold(input, proposal, truncation);
    for (const path of paths) if (!withheld.has(path)) withheld.set(path, { from, cutBy: truncation.tool });
  }
  return withheld.size > fixes.withheld.size ? { ...fixes, withheld } : undefined;
}

/** The setting that can still raise the cap, if there is one. A value that the project has chosen stays. */
export function settingToRaise(
  { project }: AdoptionInput,
  { raised }: CapFixes,
  { tool, cut }: Truncation,
): string | undefined {
  const key = cut.cap.raisedBy;
  return key && !raised.has(tool) && settingsOf(project, tool)[key] === undefined ? key : undefined;
}

/** Adds the caps to raise so that no text is truncated. Returns undefined if none can be raised. */
export function raiseCaps(
  input: AdoptionInput,
  fixes: CapFixes,
  truncations: readonly Truncation[],
): CapFixes | undefined {
  const raised = new Map(fixes.raised);
  for (const truncation of truncations.toSorted((a, b) => b.cut.excess - a.cut.excess)) {
    const { cap, excess } = truncation.cut;
    const key = settingToRaise(input, { ...fixes, raised }, truncation);
    if (key) raised.set(truncation.tool, { key, limit: cap.limit * (1 + Math.ceil(excess / cap.limit)) });
  }
  return raised.size > fixes.raised.size ? { ...fixes, raised } : undefined;
}

/** Writes a settings spec for each raised cap. */
export function writeRaisedCaps({ raised }: CapFixes, writer: SourceWriter): void {
  for (const [{ id }, { key, limit }] of raised) {
    const data = { target: id, [`x-${id}`]: { [key]: limit } };
    writer.add({ kind: "settings", name: `limits-${id}`, data, body: "", assets: [] });
  }
}

/** Writes `targets-exclude` into each withheld rule. */
export function writeWithheldRules({ withheld }: CapFixes, { source }: Build, writer: SourceWriter): void {
  for (const { origin, except } of source.specs.rule) {
    const ids = withheld.get(origin.file.path)?.from.map(({ id }) => id);
    if (ids) writer.rewrite(origin.file, editSpec(origin, [[["targets-exclude"], unique([...except, ...ids])]]));
  }
}
