/** Sorts a project's native files into what is to be merged, what only has to go, and what is left alone. */
import type { Target } from "../emit/target.ts";
import { nounOf } from "../ir/kinds.ts";
import type { Source } from "../ir/source.ts";
import { allSpecs, goesTo } from "../ir/source.ts";
import { unmanagedMatcher } from "../plan/refusals.ts";
import type { NativeFile } from "../read/classify.ts";
import { patternsOf } from "../read/guards/items.ts";
import type { NativeItem } from "../read/item.ts";
import { Lines } from "../read/lines.ts";
import { isGuard } from "../read/merge/guards.ts";
import { keyOf } from "../read/merge/merged.ts";
import type { NativeProject } from "../read/project.ts";
import { whyNotFile, whyNotItem } from "../read/usable.ts";
import type { Wishes } from "./choice.ts";
import type { Generated } from "./existing.ts";
import { guardsOf, textOfSource } from "./existing.ts";
import { readGuides } from "./guides.ts";
import { Leaving } from "./leaving.ts";
import type { PeerSource } from "./peers/peer.ts";
import { whyPinned } from "./pointers.ts";
import { lostLines } from "./proof.ts";

interface Surveying {
  project: NativeProject;
  /** The tools whose files are read. */
  reading: readonly Target[];
  wishes: Wishes;
  /** The source that there is before any native file is merged. */
  source?: Source;
  /** The other compilers whose sources are in it. */
  peers: readonly PeerSource[];
  generated: Generated;
}

export interface Survey {
  items: NativeItem[];
  /** Another compiler's outputs, and copies of what the source has. They go, if the proof allows. */
  redundant: NativeItem[];
  leaving: Leaving;
}

function isRedundant(
  source: Source,
  text: Lines,
  { peers, wishes: { prefersPeer } }: Surveying,
): (item: NativeItem) => boolean {
  const hasGuard = guardsOf(source);
  const peerTargets = peers.flatMap(({ targets }) => targets);
  const specs = new Map(
    [...source.instructions, ...allSpecs(source)].map((spec) => [keyOf({ ...spec, scope: undefined }), spec]),
  );
  return (item) => {
    const { kind, file, generator, document } = item;
    const isPeers = file.targets.some(({ id }) => peerTargets.includes(id));
    if (isGuard(item)) return hasGuard(item, isPeers);
    if (!isPeers && !generator) return false;
    const spec =
      specs.get(keyOf(item)) ?? (kind === "skill" ? specs.get(keyOf({ ...item, kind: "command" })) : undefined);
    if (kind === "mcp") return spec !== undefined;
    const known = spec && "assets" in spec ? spec.assets.map(({ path }) => path) : [];
    const hasMoreFiles = item.assets.some(
      ({ path }) => !known.includes(path) && path !== item.target.skills?.sidecar?.path,
    );
    if (text.missing(document.body).length === 0 && !hasMoreFiles)
      return spec !== undefined || kind === "rule" || kind === "instructions";
    // Rules reach some tools only through the root file that they share, so that one is merged rather than left.
    const carriesRules = kind === "instructions" && !item.scope && file.targets.length > 1 && source.specs.rule[0];
    if (carriesRules && !prefersPeer) return false;
    // An output that has all of its source and more was added to by hand. Any other is out of date, or was rewritten.
    const own = spec?.body.filter(
      ({ only }) => only?.some((id) => file.targets.some((tool) => tool.id === id)) ?? true,
    );
    const lacksSource = own && new Lines([document.body]).missing(own.map((run) => run.text).join("")).length > 0;
    return peerTargets.length > 0 && (lacksSource ?? generator !== undefined);
  };
}

/** A tool that the source leaves out of a spec keeps its own item of that name. */
function whyApart(source: Source): (item: NativeItem) => string | undefined {
  const specs = new Map(
    allSpecs(source).map((spec) => [keyOf({ ...spec, scope: spec.kind === "skill" ? spec.scope : undefined }), spec]),
  );
  return (item) => {
    const spec = isGuard(item) ? undefined : specs.get(keyOf(item));
    if (!spec || item.file.targets.some(({ id }) => goesTo(spec, id) && id === item.target.id)) return undefined;
    return `the source's ${nounOf(spec.kind)} of this name is not for ${item.target.capabilities.name}`;
  };
}

/** Of an ignore file that agf shares, only the lines that the source lacks are new. */
function withoutKnownPatterns({ specs }: Source, item: NativeItem): NativeItem {
  const known = specs.ignore
    .filter((spec) => goesTo(spec, item.target.id))
    .flatMap(({ origin }) => origin.body.split("\n"));
  if (item.kind !== "ignore" || !patternsOf(item.document.body).some((line) => known.includes(line))) return item;
  const body = item.document.body
    .split("\n")
    .filter((line) => !known.includes(line))
    .join("\n");
  return { ...item, document: { ...item.document, body: `${body}\n` } };
}

/** The items that agf did not write, of the files that can be read. */
async function handWritten(
  { project, reading, wishes, source, generated }: Surveying,
  leaving: Leaving,
): Promise<NativeItem[]> {
  const isUnmanaged = await unmanagedMatcher(source?.config.sync?.unmanaged);
  const isStray = ({ misplaced, example }: NativeFile): boolean => !!misplaced || !!example;
  const linked = new Set(project.files.flatMap((file) => (isStray(file) ? [] : project.tree.real(file.path))));
  return project.files.flatMap((file) => {
    // A file in a place where no tool looks is in use if a link from a right place leads to it.
    if (generated.hasFile(file) || (isStray(file) && linked.has(file.path))) return [];
    const readers = file.targets.filter((target) => reading.includes(target));
    const items = readers.flatMap((target) => project.items(file, target));
    const own = items.filter((item) => !generated.has(item));
    const saysNothing = file.ignored && readers.length > 0 && !project.problems.has(file.path);
    if (own.length === 0 && (items.length > 0 || saysNothing)) return [];
    const [{ id, capabilities }] = file.targets;
    const isAdoptable = !wishes.only && !file.misplaced && !file.example && !file.personal && !file.ignored;
    const unread = isAdoptable && { reason: `${capabilities.name} is not a target; \`agf adopt ${id}\` adds it` };
    const why = isUnmanaged(file.path)
      ? { reason: "it is listed under `sync.unmanaged`" }
      : readers.length > 0
        ? whyNotFile(project, file)
        : unread;
    if (why) leaving.addName(file.path, why);
    return why ? [] : own;
  });
}

export async function survey(surveying: Surveying): Promise<Survey> {
  const { project, source, wishes } = surveying;
  const leaving = new Leaving(project.tree);
  const found = await handWritten(surveying, leaving);
  const result: Survey = { items: [], redundant: [], leaving };
  if (found.length === 0) return result;
  const text = source ? textOfSource(source) : new Lines([]);
  const [isCopy, apart] = [source && isRedundant(source, text, surveying), source && whyApart(source)];
  const pinned = whyPinned(project);
  for (const item of found) {
    const isSpare = isCopy?.(item);
    const isShared = item.file.targets.length > 1 && item.kind !== "mcp";
    const reason = isSpare ? undefined : (pinned(item) ?? (isShared ? undefined : apart?.(item)));
    const why = reason ? { reason } : isSpare && item.kind !== "mcp" ? undefined : whyNotItem(project, item);
    // The proof would find this too, but only at the price of a second try.
    const lost = isSpare && !wishes.prefersPeer && !isGuard(item) && lostLines(text, item.document.body);
    if (why) leaving.add(item, why);
    else if (lost) leaving.add(item, { reason: `it differs from the source, which lacks ${lost}`, remembered: true });
    else if (isSpare) result.redundant.push(item);
    else result.items.push(source ? withoutKnownPatterns(source, item) : item);
  }
  const guides = readGuides(
    project.tree,
    found.filter((item) => !leaving.has(item)),
  );
  result.redundant.push(...guides.copies);
  for (const guide of guides.rules) {
    const why = whyNotItem(project, guide);
    if (why) leaving.add(guide, why);
    else result.items.push(guide);
  }
  return result;
}
