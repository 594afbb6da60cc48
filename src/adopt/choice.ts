/** Which tools an adoption reads, and which it compiles for. */
import { DEFAULT_TARGETS } from "../../capabilities/index.ts";
import type { Target } from "../emit/target.ts";
import { error, Refusal } from "../ir/diagnostic.ts";
import type { Build } from "../project/build.ts";
import type { TargetFlag } from "../project/select.ts";
import { parseTargets } from "../project/select.ts";
import type { NativeFile } from "../read/classify.ts";
import { toolsFound } from "../read/usable.ts";
import { wholeFile } from "../syntax/text.ts";
import { PEERS, readPeer } from "./peers/index.ts";
import type { Peer, PeerSource } from "./peers/peer.ts";
import type { Site } from "./site.ts";

export interface AdoptOptions {
  /** Read only the files of these tools or compilers. */
  tools?: readonly string[];
  /** Targets to add to the source. A new source gets only these, or else the tools found. */
  target?: TargetFlag;
  /** The tool or compiler whose version all get, where versions differ. */
  prefer?: string;
  shareHooks?: boolean;
}

/** The options, with each name looked up. */
export interface Wishes {
  /** Absent unless the reading is narrowed. */
  only?: { tools: Target[]; peers: Peer[] };
  targets: Target[];
  prefer?: Target;
  /** Whether another compiler's source wins even over an output that differs from it. */
  prefersPeer: boolean;
  shareHooks: boolean;
}

export interface Choice {
  targets: readonly Target[];
  /** The tools whose files are read. */
  reading: readonly Target[];
  /** The targets that the source has so far, if it says anything of them. */
  formerTargets?: readonly string[];
}

function toolsWith({ targets }: Site, ids: readonly string[]): Target[] {
  return targets.filter(({ id }) => ids.includes(id));
}

/** Refuses a name that is no tool's. */
export function wishesOf(site: Site, { tools: words = [], target, prefer, shareHooks = false }: AdoptOptions): Wishes {
  const isPeer = (word: string | undefined): boolean => PEERS.some(({ id }) => id === word);
  const named = (flag: TargetFlag): Target[] => toolsWith(site, parseTargets(flag));
  const only = {
    tools: named(words.filter((word) => !isPeer(word))),
    peers: PEERS.filter(({ id }) => words.includes(id)),
  };
  const [preferred, another] = isPeer(prefer) ? [] : named(prefer);
  if (another) throw new Refusal(error("AGF027", wholeFile(""), "`--prefer` takes one tool", "Name only one."));
  return {
    only: words.length > 0 ? only : undefined,
    targets: named(target),
    prefer: preferred,
    prefersPeer: isPeer(prefer),
    shareHooks,
  };
}

/** Once a source has specs, another compiler's is read only on request. */
export function readPeers({ tree }: Site, { only }: Wishes, existing: Build | undefined): PeerSource[] {
  const wanted = only?.peers ?? (existing?.drafts.length ? [] : PEERS);
  return wanted.filter((peer) => peer.isIn(tree)).map((peer) => readPeer(peer, tree));
}

export function chooseTools(
  site: Site,
  { only, targets: given }: Wishes,
  files: readonly NativeFile[],
  existing: Build | undefined,
  peers: readonly PeerSource[],
): Choice {
  // A folder of records, as `compile --from` leaves, says nothing of the targets.
  const formerTargets =
    existing?.drafts.length || existing?.source.config.targets ? existing.source.targets : undefined;
  const ofPeers = toolsWith(
    site,
    peers.flatMap(({ targets }) => targets),
  );
  const inUse = only
    ? [...only.tools, ...ofPeers]
    : formerTargets
      ? []
      : [...toolsFound(files, site.targets), ...ofPeers];
  const chosen = [...toolsWith(site, formerTargets ?? []), ...(given.length > 0 ? given : inUse)];
  const isBare = chosen.length === 0 && peers.some(({ specs }) => specs.length > 0);
  const targets = toolsWith(site, isBare ? DEFAULT_TARGETS : chosen.map(({ id }) => id));
  return { targets, reading: only ? inUse : [...inUse, ...targets], formerTargets };
}
