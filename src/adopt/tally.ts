/** Counts what an adoption keeps for a tool, and what it brings. */
import { posix } from "node:path";
import { ADAPTER } from "../emit/guards/adapter.ts";
import type { Target } from "../emit/target.ts";
import type { ItemKind } from "../ir/kinds.ts";
import { allSpecs, goesTo } from "../ir/source.ts";
import { indexOf } from "../read/generated.ts";
import { keyOf } from "../read/merge/merged.ts";
import type { Attempt, Ground } from "./ground.ts";

export type Counts = Partial<Record<ItemKind, number>>;

export interface Tally {
  target: string;
  /** The items that it had and has still, and those that are new to it. */
  kept: Counts;
  gained: Counts;
}

/** The source files that feed an output which is written for this tool. */
function writtenFor(tool: Target, { build, files }: Attempt): Set<string> {
  const unmanaged = new Set(files.flatMap(({ path, state }) => (state === "unmanaged" ? path : [])));
  // One adapter serves all tools, so it also names the specs that only the others get.
  const outputs = build.outputs.filter(
    ({ path, targets }) => targets.includes(tool.id) && path !== ADAPTER && !unmanaged.has(path),
  );
  return new Set(outputs.flatMap(({ from }) => from.map(({ path }) => path)));
}

export function tally(tool: Target, { loads, peerSpecs, formerTargets }: Ground, attempt: Attempt): Tally {
  const { build, specs } = attempt;
  const had = (loads.get(tool) ?? []).map(({ item }) => item);
  const items = new Set(had);
  const [keys, paths] = [new Set(had.map(keyOf)), new Set(had.map(({ file }) => file.path))];
  // A tool without globs had its rules by the lines of an index.
  const index = had.flatMap(({ kind, original }) => (kind === "instructions" ? indexOf(original.body) : []));
  const guides = new Set(index.map(({ path }) => posix.basename(path, ".md").replace(`.${tool.id}`, "")));
  const written = writtenFor(tool, attempt);
  const result: Tally = { target: tool.id, kept: {}, gained: {} };
  for (const spec of [...build.source.instructions, ...allSpecs(build.source)]) {
    const { path } = spec.origin.file;
    const merged = specs.get(path);
    const isNew = merged !== undefined || peerSpecs.has(path) || formerTargets?.includes(tool.id) === false;
    if (!isNew || !written.has(path) || ("only" in spec && !goesTo(spec, tool.id))) continue;
    const wasLoaded = merged?.from.some((item) =>
      item.entries.length > 0 ? items.has(item) : paths.has(item.file.path),
    );
    const wasIndexed = spec.kind === "rule" && guides.has(spec.name);
    const hadBase = merged?.base !== undefined && formerTargets?.includes(tool.id);
    const counts =
      wasLoaded || wasIndexed || hadBase || (!merged && keys.has(keyOf(spec))) ? result.kept : result.gained;
    if (counts === result.kept || merged?.name !== "model") counts[spec.kind] = (counts[spec.kind] ?? 0) + 1;
  }
  return result;
}
