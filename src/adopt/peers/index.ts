/** Brings other compilers' sources into agf's. */
import type { Build } from "../../project/build.ts";
import { Lines } from "../../read/lines.ts";
import { freeCommandName, keyOf } from "../../read/merge/merged.ts";
import { escapeMarkers, quoteDeadImports } from "../../read/merge/source-text.ts";
import { privateValueIn } from "../../read/secrets.ts";
import type { Tree } from "../../read/tree.ts";
import { pathsUnder } from "../../read/tree.ts";
import { refusedSpecs } from "../refusals.ts";
import type { Site } from "../site.ts";
import type { SourceWrites } from "../spec-file.ts";
import { SourceWriter } from "../writer.ts";
import type { Peer, PeerSource, PeerSpec } from "./peer.ts";
import { ruler } from "./ruler.ts";
import { rulesync } from "./rulesync.ts";

export const PEERS = [rulesync, ruler];

/** Most tools get a command as a skill, so it cannot have a skill's name. */
function withoutNamesakes(specs: readonly PeerSpec[]): PeerSpec[] {
  const skills = new Map(specs.flatMap((spec) => (spec.kind === "skill" ? [[keyOf(spec), spec]] : [])));
  return specs.flatMap((spec) => {
    const skill = spec.kind === "command" && skills.get(keyOf({ ...spec, kind: "skill" }));
    if (!skill || skill.data.targets || spec.data.targets) return spec;
    const isCopy = new Lines([skill.body]).missing(spec.body).length === 0;
    return isCopy ? [] : { ...spec, name: freeCommandName(spec.name, specs) };
  });
}

export function readPeer(peer: Peer, tree: Tree): PeerSource {
  const source = peer.read(tree);
  const { places, specs, opened, dropped } = source;
  // The user is told that these folders can go, so each file in them must be accounted for.
  const known = new Set([...opened, ...specs.flatMap(({ assets }) => assets.map((asset) => asset.source))]);
  const droppedSkills = dropped.flatMap(({ path }) => /^(.*\/)skill\.md$/i.exec(path)?.[1] ?? []);
  for (const path of places.flatMap((place) => pathsUnder(tree, place.replace(/\/$/, "")))) {
    const isKnown =
      known.has(path) ||
      dropped.some((other) => other.path === path) ||
      droppedSkills.some((folder) => path.startsWith(folder));
    if (!isKnown && !path.endsWith("/.gitkeep")) dropped.push({ path, reason: "this file is not carried over" });
  }
  const shareable = specs.filter(({ data, body, name, from: [path = ""] }) => {
    const value = privateValueIn(data, { tree, path });
    const key = body === "" ? name : undefined;
    if (value) dropped.push({ path, key, reason: `it holds ${value}, which agf never copies`, secret: true });
    return !value;
  });
  source.specs = withoutNamesakes(shareable).map((spec) => {
    const body = spec.isFenced ? spec.body : escapeMarkers(spec.body);
    return {
      ...spec,
      body: spec.kind === "instructions" || spec.kind === "rule" ? quoteDeadImports(tree, body) : body,
    };
  });
  return source;
}

/**
 * The source with what `edited` holds and these compilers' specs. A spec that it cannot hold moves to its compiler's
 * `dropped`.
 */
export async function addPeers(
  site: Site,
  peers: readonly PeerSource[],
  existing: Build | undefined,
  edited: SourceWrites,
): Promise<{ start?: Build; writes: SourceWrites; peerSpecs: Map<string, PeerSpec> }> {
  for (;;) {
    const writer = new SourceWriter(site, existing?.source.config, edited);
    const peerSpecs = new Map(peers.flatMap(({ specs }) => specs.map((spec) => [writer.add(spec), spec] as const)));
    const { writes } = writer;
    const start = writes.size > 0 ? await site.build({ pending: writes }) : existing;
    const refused = refusedSpecs(peerSpecs, start?.diagnostics ?? []);
    if (refused.size === 0) return { start, writes, peerSpecs };
    for (const peer of peers) {
      for (const spec of peer.specs) {
        const [reason, key] = [refused.get(spec), spec.body === "" ? spec.name : undefined];
        if (reason) peer.dropped.push(...spec.from.map((path) => ({ path, key, reason })));
      }
      peer.specs = peer.specs.filter((spec) => !refused.has(spec));
    }
  }
}
