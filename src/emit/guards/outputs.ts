/** Adds the files and entries that hooks and permission rules need. */
import type { Contributor, EntryOutput, FileOutput } from "../../ir/output.ts";
import type { Value } from "../../syntax/data.ts";
import type { Emission } from "../emission.ts";
import type { SharedFile, Target } from "../target.ts";

const planned = new WeakMap<Emission, Map<string, FileOutput>>();

/** Plans a file once, however many hooks and targets need it. */
export function addFileOnce(
  emission: Emission,
  { id }: Target,
  path: string,
  from: Contributor[],
  content: () => FileOutput["content"],
  executable = false,
): void {
  const files = planned.get(emission) ?? new Map<string, FileOutput>();
  planned.set(emission, files);
  let file = files.get(path);
  if (!file) {
    file = { type: "file", path, targets: [], from: [], content: content(), executable };
    files.set(path, file);
    emission.outputs.push(file);
  }
  if (!file.targets.includes(id)) file.targets.push(id);
  for (const contributor of from) {
    if (!file.from.some((known) => known.path === contributor.path)) file.from.push(contributor);
  }
}

export function addEntry(
  emission: Emission,
  { id }: Target,
  {
    file,
    format = "json",
    shorthand,
    order,
    stripsComments,
  }: Partial<SharedFile & Pick<EntryOutput, "shorthand" | "order" | "stripsComments">> & { file: string },
  from: Contributor[],
  mode: EntryOutput["mode"],
  at: EntryOutput["at"],
  value: Value,
): void {
  emission.outputs.push({
    type: "entry",
    path: file,
    format,
    targets: [id],
    from,
    mode,
    at,
    value,
    ...(shorthand && { shorthand }),
    ...(order && { order }),
    ...(stripsComments && { stripsComments }),
  });
}
