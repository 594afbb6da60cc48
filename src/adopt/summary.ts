/** The plan of an adoption, as plain data. */
import type { Diagnostic } from "../ir/diagnostic.ts";
import { hasErrors } from "../ir/diagnostic.ts";
import type { ItemKind } from "../ir/kinds.ts";
import type { Change } from "../store/changeset.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { compareText } from "../syntax/text.ts";
import type { Attempt, Ground } from "./ground.ts";
import type { Left } from "./leaving.ts";
import { notesOf, warningsOf, withAdviceForAdoption } from "./remarks.ts";
import type { Site } from "./site.ts";
import type { Tally } from "./tally.ts";
import { tally } from "./tally.ts";
import { filesForFolders, hiddenFolders, unreadEntries } from "./unlisted.ts";

export interface Adoption {
  root: string;
  targets: string[];
  /** The specs that are made or added to, each with the files that it comes from. */
  specs: { path: string; kind: ItemKind; name: string; action: "create" | "update"; from: string[] }[];
  /** Hand edits of generated files, and the source files that they go to. */
  edits: { path: string; to: string[] }[];
  /** The originals that are replaced by their outputs, and those that are removed. */
  replaced: string[];
  removed: string[];
  /** The specs whose versions differ. `settled` means that `--prefer` chose one. */
  differences: { path: string; parts: string[]; tools: string[]; settled: boolean }[];
  tools: Tally[];
  left: Left[];
  notes: string[];
  diagnostics: Diagnostic[];
  /** Empty if there is nothing to adopt, or if a diagnostic is an error. */
  changes: Change[];
}

/** Every list of an adoption, with nothing in it. */
export const emptyLists = () => ({
  targets: [],
  specs: [],
  edits: [],
  replaced: [],
  removed: [],
  differences: [],
  tools: [],
  left: [],
  notes: [],
});

export function refused({ tree }: Site, diagnostics: Diagnostic[]): Adoption {
  return { root: tree.root, ...emptyLists(), diagnostics, changes: [] };
}

export function summarize(ground: Ground, result: Attempt): Adoption {
  const { site, targets, leaving } = ground;
  const dropped = ground.peers.flatMap((peer) =>
    peer.dropped.map(({ path, key, reason }) => ({ path, entry: key, reason })),
  );
  // What a spec imports is in use, though no tool loads it by itself.
  const settled = new Set([...result.removed, ...result.build.source.files]);
  const generated = [...result.removed, ...(ground.start?.outputs ?? []).map(({ path }) => path)];
  const hidden = hiddenFolders(site, (folder) => generated.some((path) => path.startsWith(folder)));
  const { kept } = ground.ignoredOutputs;
  const explained = new Set([...settled, ...kept.map(({ path }) => path)]);
  const left = [
    ...[...leaving.all, ...filesForFolders(site, ground.project)].filter(({ path }) => !explained.has(path)),
    ...kept,
    ...unreadEntries(ground.project, ground.reading, leaving, ground.generated),
    ...hidden,
    ...dropped,
    ...(ground.edits?.left ?? []),
  ].sort((a, b) => compareText(a.path, b.path));
  const base = { ...refused(site, []), targets: targets.map(({ id }) => id), left };
  const hasSpecs = result.specs.size + ground.peerSpecs.size > 0;
  if (result.isEmpty || (!site.hasSource && !hasSpecs)) {
    // There is nothing to write, but compiling would still stop at these.
    const blocking = result.diagnostics.filter(({ code }) => code === "AGF204").map(withAdviceForAdoption);
    return { ...base, diagnostics: [...blocking, ...warningsOf(ground, { ...result, taken: [] })] };
  }

  const written = new Set(result.build.outputs.map(({ path }) => path));
  const specs = [
    ...[...ground.peerSpecs].map(([path, { kind, name, from }]) => ({ path, kind, name, from })),
    ...[...result.specs].map(([path, { kind, name, from }]) => ({
      path,
      kind,
      name,
      from: from.map(({ file }) => file.path),
    })),
  ];
  const diagnostics = [...result.diagnostics.map(withAdviceForAdoption), ...warningsOf(ground, result)];
  return {
    ...base,
    specs: [...groupBy(specs, ({ path }) => path)]
      .map(([path, same]) => ({
        ...(same[0] as (typeof specs)[number]),
        action: site.tree.has(path) ? ("update" as const) : ("create" as const),
        from: unique(same.flatMap(({ from }) => from)),
      }))
      .sort((a, b) => compareText(a.path, b.path)),
    edits: ground.edits?.carried ?? [],
    replaced: result.removed.filter((path) => written.has(path)).sort(),
    removed: result.removed.filter((path) => !written.has(path)).sort(),
    differences: [...result.specs].flatMap(([path, { differences }]) =>
      differences ? [{ path, ...differences }] : [],
    ),
    tools: targets
      .filter(({ id }) => hasSpecs || !ground.formerTargets?.includes(id))
      .map((tool) => tally(tool, ground, result)),
    notes: notesOf(ground, result),
    diagnostics,
    changes: hasErrors(diagnostics) ? [] : result.disk.changes(),
  };
}
