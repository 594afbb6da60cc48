/** Keeps what an adoption adds to a file from pushing what a tool had past its size cap. */
import { activationOf, conditionOf } from "../emit/instructions/activation.ts";
import { hasOnlySharedFile } from "../emit/instructions/groups.ts";
import { guidePath } from "../emit/marker.ts";
import type { Target } from "../emit/target.ts";
import type { Spec } from "../ir/source.ts";
import type { Build } from "../project/build.ts";
import type { LoadedText } from "../read/caps.ts";
import { loadedTexts } from "../read/caps.ts";
import { indexOf } from "../read/generated.ts";
import { Lines } from "../read/lines.ts";
import type { Load } from "../read/loads.ts";
import { settingsOf } from "../read/loads.ts";
import type { NativeProject } from "../read/project.ts";
import { unique } from "../syntax/data.ts";
import type { Attempt, Ground } from "./ground.ts";
import type { Loss } from "./proof.ts";
import { covers, lostLines } from "./proof.ts";
import { editSpec } from "./spec-file.ts";
import type { SourceWriter } from "./writer.ts";

export interface Cut extends Loss {
  tool: Target;
  cut: NonNullable<LoadedText["cut"]>;
}

/** The setting that raises a cap, unless the project has chosen a value for it. */
function freeKey({ project }: Ground, tool: Target, { cap: { raisedBy } }: Cut["cut"]): string | undefined {
  return raisedBy && settingsOf(project, tool)[raisedBy] === undefined ? raisedBy : undefined;
}

/** The texts of which `tool` had more than it takes in the project `after`, where it has `loads`. */
export function cutsOf(ground: Ground, tool: Target, after: NativeProject, loads: readonly Load[]): Cut[] {
  const now = loadedTexts(after, tool, loads);
  if (!now.some(({ cut }) => cut)) return [];
  return loadedTexts(ground.project, tool, ground.loads.get(tool) ?? []).flatMap(({ load, text, cut: was }) => {
    const had = was ? text.slice(0, text.lastIndexOf("\n", was.at) + 1) : text;
    const carriers = now.filter((other) => covers(other.load, load));
    const missing = new Lines(carriers.map(({ text, cut }) => text.slice(0, cut?.at))).missing(had);
    return carriers.flatMap(({ text, cut }): Cut[] => {
      // A line that is in no file at all is the proof's concern.
      const elsewhere = new Set(cut && new Lines([text]).missing(missing.join("\n")));
      const lines = cut && lostLines(new Lines([]), missing.filter((line) => !elsewhere.has(line)).join("\n"));
      if (!lines) return [];
      const what = `${lines}, past the ${cut.cap.limit.toLocaleString("en")} ${cut.cap.unit} that it takes`;
      return [{ load, what, isField: false, tool, cut }];
    });
  });
}

/** About what a rule adds to an instruction file: its text, or a line of the index. */
function weightOf({ name, fields, scope, origin }: Spec<"rule">): number {
  const activation = activationOf(fields, scope);
  const line = `- ${conditionOf(activation)}: \`${guidePath(name)}\`\n`;
  return Buffer.byteLength(activation.mode === "always" || activation.folder ? origin.body : line);
}

/** Withholds the largest new rules from the tools that did not have them, and for whose sake they are in these files. */
function withhold(ground: Ground, { build, specs }: Pick<Attempt, "build" | "specs">, { tool, cut }: Cut): void {
  const files = build.outputs.filter(({ path }) => cut.chain.includes(path));
  const inside = new Set(files.flatMap(({ from }) => from.map(({ path }) => path)));
  const bound = ground.targets.filter(
    (reader) => hasOnlySharedFile(reader) && files.some(({ targets }) => targets.includes(reader.id)),
  );
  const atStart = bound.flatMap((reader) => ground.loads.get(reader) ?? []).filter(({ when }) => when === "start");
  const known = new Lines(atStart.map(({ item }) => item.document.body));
  const indexed = new Set(atStart.flatMap(({ item }) => indexOf(item.original.body).map(({ path }) => path)));
  const isGain = ({ name, origin: { file, body } }: Spec<"rule">): boolean => {
    const merged = specs.get(file.path);
    const isNew = ground.peerSpecs.has(file.path) || (merged !== undefined && !merged.base);
    const wasTheirs =
      indexed.has(guidePath(name)) ||
      merged?.from.some((item) => item.file.targets.some((owner) => bound.includes(owner)));
    return isNew && inside.has(file.path) && !wasTheirs && known.missing(body).length > 0;
  };
  const gains = bound.length > 0 ? build.source.specs.rule.filter(isGain) : [];
  let { excess } = cut;
  for (const rule of gains.sort((a, b) => weightOf(b) - weightOf(a))) {
    if (excess <= 0) break;
    excess -= weightOf(rule);
    const { path } = rule.origin.file;
    if (!ground.withheld.has(path)) ground.withheld.set(path, { from: bound, cutBy: tool });
  }
}

/** Withholds rules, or else raises caps, or else leaves originals. Gives the cuts that none of these prevents. */
export function avoidCuts(
  ground: Ground,
  result: Pick<Attempt, "build" | "specs" | "taken">,
  cuts: readonly Cut[],
): Cut[] {
  const { withheld, raised, leaving } = ground;
  const [withheldBefore, raisedBefore] = [withheld.size, raised.size];
  for (const cut of cuts) withhold(ground, result, cut);
  if (withheld.size > withheldBefore) return [];
  for (const { tool, cut } of cuts.toSorted((a, b) => b.cut.excess - a.cut.excess)) {
    const [key, { limit }] = [freeKey(ground, tool, cut), cut.cap];
    if (key && !raised.has(tool)) raised.set(tool, { key, limit: limit * (1 + Math.ceil(cut.excess / limit)) });
  }
  if (raised.size > raisedBefore) return [];
  return cuts.filter(({ load, what, tool, cut }) => {
    const { path } = load.item.file;
    const parts = result.build.outputs.flatMap((output) => (cut.chain.includes(output.path) ? output.from : []));
    const original =
      result.taken.find(({ file }) => file.path === path) ??
      parts.flatMap((part) => result.specs.get(part.path)?.from ?? [])[0];
    if (!original) return true;
    const place = original.file.path === path ? "" : `, in ${path}`;
    leaving.add(original, { reason: `${tool.capabilities.name} would lose ${what}${place}`, remembered: true });
    // Without that file, these may be needless.
    withheld.clear();
    raised.clear();
    return false;
  });
}

/** Writes the raised caps into the source, and into each withheld rule whom it is not for. */
export function writeRemedies({ withheld, raised }: Ground, { source }: Build, writer: SourceWriter): void {
  for (const [{ id }, { key, limit }] of raised) {
    const data = { target: id, [`x-${id}`]: { [key]: limit } };
    writer.add({ kind: "settings", name: `limits-${id}`, data, body: "", assets: [] });
  }
  for (const { origin, except } of source.specs.rule) {
    const ids = withheld.get(origin.file.path)?.from.map(({ id }) => id);
    if (ids) writer.rewrite(origin.file, editSpec(origin, [[["targets-exclude"], unique([...except, ...ids])]]));
  }
}
