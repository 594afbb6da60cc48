/** Reads the planned tree as the tools would, and leaves each original that would lose something. */
import type { NativeItem } from "../read/item.ts";
import { loadsOf, versionsOf } from "../read/loads.ts";
import { readableProject } from "../read/shared.ts";
import { layOver } from "../read/tree.ts";
import { groupBy } from "../syntax/data.ts";
import type { Cut } from "./cuts.ts";
import { avoidCuts, cutsOf } from "./cuts.ts";
import type { Attempt, Ground } from "./ground.ts";
import { lossesOf } from "./proof.ts";

export function readBack(
  ground: Ground,
  result: Pick<Attempt, "build" | "disk" | "files" | "specs" | "taken" | "notes">,
): Attempt["losses"] {
  const { disk, files, specs, taken, notes } = result;
  const { site, project, leaving } = ground;
  const redundant = new Set(ground.redundant);
  const changes = disk.changes().map(({ path, after }) => {
    return [
      path,
      after?.type === "file" ? { content: after.bytes, executable: (after.mode & 0o100) !== 0 } : null,
    ] as const;
  });
  // The changes have real paths, and a tool may reach a file through a link that stays.
  const written = new Map(changes);
  for (const { path, after } of files) {
    const file = after && !written.has(path) && written.get(disk.realPath(path));
    if (file) written.set(path, file);
  }
  const after = readableProject(layOver(site.tree, written), site.targets).only(
    ({ personal, ignored }) => !personal && !ignored,
  );
  // The preferred version must arrive whole where a spec that was there already may stand in its way.
  const settled = new Set(
    [...specs.values()].flatMap(({ differences, from, base }) =>
      differences?.settled ? from.filter(({ target }) => !base || target !== ground.wishes.prefer) : [],
    ),
  );
  const isWaived = (item: NativeItem): boolean =>
    settled.has(item) ||
    ground.generated.has(item) ||
    (redundant.has(item) && (ground.wishes.prefersPeer || item.kind === "hook"));
  const waived = new Set(project.files.filter((file) => project.items(file).some(isWaived)).map(({ path }) => path));
  const takenItems = new Set(taken);
  const takenAt = groupBy(taken, ({ file }) => file.path);
  const byPath = (path = ""): NativeItem | undefined => takenAt.get(path)?.[0];
  const leftBefore = leaving.size;
  const cuts: Cut[] = [];
  const losses = ground.targets.flatMap((tool) => {
    const loads = loadsOf(after, tool);
    cuts.push(...cutsOf(ground, tool, after, loads));
    const own = versionsOf(tool, ground.loads.get(tool) ?? []).filter(
      // A hook stays with the tool that it was written for, and the plan says so.
      ({ item, via, why }) => !isWaived(item) && !waived.has(via ?? "") && (item.kind !== "hook" || why === "own"),
    );
    return lossesOf(tool, own, loads).flatMap((loss) => {
      const { item, via } = loss.load;
      const importer = via ? (byPath(via) ?? byPath(own.find((load) => load.item.file.path === via)?.via)) : undefined;
      const beside = takenAt.get(item.file.path) ?? [];
      // A server that stays may be switched off for the sake of another tool's server of its name.
      const rivals = item.kind === "mcp" ? taken.filter(({ kind }) => kind === "mcp") : [];
      const original = takenItems.has(item)
        ? item
        : (importer ?? [...beside, ...rivals].find(({ name }) => name === item.name));
      const place = original === importer ? ` of ${item.file.path}, which it imports` : "";
      const differs = original && redundant.has(original) ? "it differs from the source: " : "";
      const reason = `${differs}${tool.capabilities.name} would lose ${loss.what}${place}`;
      // Another compiler adds fields of its own to what it writes, and its source says what was meant.
      if (differs && loss.isField)
        notes.push({ path: item.file.path, text: `${loss.what} is not that of the source, which wins` });
      else if (original) leaving.add(original, { reason, remembered: true });
      return original ? [] : [{ ...loss, tool }];
    });
  });
  // What has just been left alone changes the sizes.
  return leaving.size > leftBefore ? losses : [...losses, ...avoidCuts(ground, result, cuts)];
}
