/** Fits the servers of another compiler's source to the entries that stand in the tools' own files. */
import { toTextFile } from "../../disk/read.ts";
import { crossRead } from "../../emit/cross-reads.ts";
import type { Target } from "../../emit/target.ts";
import type { NativeItem } from "../../read/item.ts";
import type { Fields } from "../../syntax/data.ts";
import { asList, groupBy, unique, valueAt } from "../../syntax/data.ts";
import { parseYaml } from "../../syntax/yaml.ts";
import type { Ground } from "../ground.ts";
import type { Setting } from "../spec-file.ts";
import { editSpec } from "../spec-file.ts";
import type { SourceWriter } from "../writer.ts";
import { textsOf } from "./peer.ts";

/** A tool filter that was added to a generated entry by hand goes on limiting that tool. */
function narrowerFilters(data: Fields, { target, fields }: NativeItem): Setting[] {
  const block = `x-${target.id}`;
  const stated = (field: string) => {
    const own = valueAt(data, [block, field]);
    return (own === undefined ? data[field] : own) ?? undefined;
  };
  const [included, excluded] = [stated("includeTools"), textsOf(stated("excludeTools"))];
  const settings: Setting[] = [];
  if (textsOf(fields.excludeTools).some((name) => !excluded.includes(name)))
    settings.push([[block, "excludeTools"], unique([...excluded, ...textsOf(fields.excludeTools)])]);
  if (fields.includeTools !== undefined) {
    const kept = textsOf(included ?? fields.includeTools).filter((name) => textsOf(fields.includeTools).includes(name));
    if (kept.length !== (included && textsOf(included).length)) settings.push([[block, "includeTools"], kept]);
  }
  return settings;
}

/** The tools whose servers `reader` loads too. If one of them got a server that `reader` does not, its name would be switched off there. */
function toolsReadBy(reader: Target, targets: readonly Target[]): Target[] {
  return reader.mcp?.disabledList ? targets.filter(({ mcp }) => crossRead(reader, "mcp", mcp?.file)) : [];
}

/**
 * A tool whose entry is left where it is, as one with a secret, does not get the spec, which would overwrite that entry.
 * Gives whether any spec has changed.
 */
export function fitPeerServers({ project, peerSpecs, targets, leaving }: Ground, writer: SourceWriter): boolean {
  const specs = [...peerSpecs].filter(([, { kind }]) => kind === "mcp");
  const entries = (specs.length > 0 ? project.files : []).flatMap((file) =>
    targets.flatMap((tool) => (file.kind === "mcp" && tool.mcp?.file === file.path ? project.items(file, tool) : [])),
  );
  const byName = groupBy(entries, ({ name }) => name);
  const changed = specs.filter(([path, { name }]) => {
    const document = parseYaml(toTextFile(path, writer.writes.get(path)?.content ?? new Uint8Array()));
    const items = byName.get(name) ?? [];
    const left = items.filter((item) => leaving.has(item) && !leaving.hasFile(item.file.path));
    const settings = items.flatMap((item) => (leaving.has(item) ? [] : narrowerFilters(document.data, item)));
    const kept = left.flatMap(({ target }) => [target, ...toolsReadBy(target, targets)]);
    const excluded = unique([...asList(document.data["targets-exclude"]), ...kept.map(({ id }) => id)]);
    if (left.length > 0) settings.push([["targets-exclude"], excluded]);
    return settings.length > 0 && writer.rewrite(document.file, editSpec(document, settings));
  });
  return changed.length > 0;
}
