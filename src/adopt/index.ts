/** Makes a source of what a project has, or adds to the one that is there. Nothing here prints. */
import { hasErrors } from "../ir/diagnostic.ts";
import type { Loads } from "../read/loads.ts";
import { loadsOf } from "../read/loads.ts";
import { readableProject } from "../read/shared.ts";
import { withTextLinks } from "../read/text-links.ts";
import { apply, settle } from "../store/transaction.ts";
import type { AdoptOptions } from "./choice.ts";
import { chooseTools, readPeers, wishesOf } from "./choice.ts";
import { carryEdits } from "./edits/index.ts";
import { generatedBy, NOTHING_GENERATED, planExisting } from "./existing.ts";
import type { Ground } from "./ground.ts";
import { addPeerComments } from "./peer-comments.ts";
import { ignoredOutputs } from "./peers/ignored-outputs.ts";
import { addPeers } from "./peers/index.ts";
import { attempt } from "./peers/pages.ts";
import type { Site } from "./site.ts";
import type { Adoption } from "./summary.ts";
import { refused, summarize } from "./summary.ts";
import { survey } from "./survey.ts";
import { filesForFolders, hiddenFolders, unreadEntries } from "./unlisted.ts";
import { SourceWriter } from "./writer.ts";

export type { AdoptOptions };

/** Works out the whole change, and writes nothing. */
export async function planAdoption(site: Site, options: AdoptOptions = {}): Promise<Adoption> {
  const wishes = wishesOf(site, options);
  const build = site.hasSource ? await site.build({}) : undefined;
  if (build && hasErrors(build.diagnostics)) return refused(site, build.diagnostics);
  const existing = build && (await planExisting(site, build));
  const generated = existing ? generatedBy(existing) : NOTHING_GENERATED;
  const project = withTextLinks(readableProject(site.tree, site.targets), site.targets, generated.hasFile);

  // Hand edits and another compiler's specs go in first; native files are then merged into that source.
  const writer = new SourceWriter(site, build?.source.config);
  const edits = existing && carryEdits(project, site.targets, existing, writer);
  if (edits?.clashes.length) return refused(site, edits.clashes);
  const peers = readPeers(site, wishes, build);
  addPeerComments(site.tree, peers);
  const { start, writes, peerSpecs } = await addPeers(site, peers, build, writer.writes);

  const choice = chooseTools(site, wishes, project.files, build, peers);
  if (choice.targets.length === 0) {
    const { leaving } = await survey({ project, reading: site.targets, wishes, peers, generated });
    return {
      ...refused(site, []),
      left: [
        ...leaving.all,
        ...unreadEntries(project, site.targets, leaving, generated),
        ...filesForFolders(site, project),
        ...hiddenFolders(site, () => false),
      ],
    };
  }
  const shared = project.only(({ personal, ignored }) => !personal && !ignored);
  const tools = site.targets.filter((tool) => choice.targets.includes(tool) || choice.reading.includes(tool));
  let loads: Loads | undefined;
  const ground: Ground = {
    ...choice,
    ...(await survey({ project, reading: choice.reading, source: start?.source, wishes, peers, generated })),
    site,
    wishes,
    project,
    get loads() {
      loads ??= new Map(tools.map((tool) => [tool, loadsOf(shared, tool)]));
      return loads;
    },
    start,
    writes,
    edits,
    existing,
    peers,
    peerSpecs,
    ignoredOutputs: ignoredOutputs(site, peers, wishes),
    generated,
    withheld: new Map(),
    raised: new Map(),
  };
  // Each try that finds a loss leaves more alone, or has one more remedy for a cut, so this ends.
  for (;;) {
    const result = await attempt(ground);
    if (result) return summarize(ground, result);
  }
}

/** Carries a plan out, as one transaction that `undo` reverses. Refuses if a file has changed since it was planned. */
export function applyAdoption({ place }: Site, { changes }: Adoption): void {
  settle(place);
  apply(place, changes, "adopt");
}
