/** Projects that use another compiler mostly have git ignore its outputs, so those may exist only on this machine. */
import { assetsFor } from "../../emit/prompts/skill-files.ts";
import { folderOf } from "../../read/classify.ts";
import type { NativeItem } from "../../read/item.ts";
import { Lines } from "../../read/lines.ts";
import { sameContent } from "../../read/merge/assets.ts";
import { keyOf } from "../../read/merge/merged.ts";
import { placesOf } from "../../read/places.ts";
import { NativeProject } from "../../read/project.ts";
import { openTree } from "../../read/tree.ts";
import type { Value } from "../../syntax/data.ts";
import { unique } from "../../syntax/data.ts";
import type { Wishes } from "../choice.ts";
import { writtenComments } from "../comments.ts";
import type { Left } from "../leaving.ts";
import { filesOf } from "../originals.ts";
import type { Site } from "../site.ts";
import type { PeerSource, PeerSpec } from "./peer.ts";

export interface IgnoredOutputs {
  /** The files that the new source replaces. */
  replaced: string[];
  /** The files and skill folders with content that their source lacks. Nothing tells a hand edit from an old version. */
  kept: Left[];
}

function wordsOf(value: Value | undefined): string[] {
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(wordsOf);
  return typeof value === "string" ? (value.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []) : [];
}

/** Whether an output has text, a field's value, a comment or a version of a skill's file that is not in the source. */
function hasOwnContent(
  { document, fields, own, assets, target, file }: NativeItem,
  spec: PeerSpec,
  text: Lines,
): boolean {
  // The two compilers spell keys differently, so only the words of the values are compared.
  const stated = new Set(wordsOf([spec.name, spec.data]));
  const comments = file.kind === "instructions" ? [] : writtenComments(document.file);
  const originals = new Map(assetsFor(spec.assets, target.id).map((asset) => [asset.path, asset]));
  return (
    text.missing(document.body).length > 0 ||
    wordsOf([fields, own]).some((word) => !stated.has(word)) ||
    comments.some((comment) => !spec.comments?.some((other) => other.text === comment.text)) ||
    assets.some((asset) => !sameContent(asset, originals.get(asset.path) ?? asset))
  );
}

/** A file that a user added to a skill is no output, and stays. */
export function ignoredOutputs(site: Site, peers: readonly PeerSource[], { prefersPeer }: Wishes): IgnoredOutputs {
  const result: IgnoredOutputs = { replaced: [], kept: [] };
  if (peers.length === 0) return result;
  const tools = site.targets.filter(({ id }) => peers.some(({ targets }) => targets.includes(id)));
  const places = tools.flatMap(placesOf).filter(({ personal }) => !personal);
  const tree = openTree(site.tree.root, unique(places.map(({ at }) => at)));
  const listed = new Set(site.tree.paths);
  const specs = new Map(peers.flatMap(({ id, specs }) => specs.map((spec) => [keyOf(spec), { id, spec }])));
  const text = new Lines(peers.flatMap((peer) => peer.specs.map(({ body }) => body)));
  const project = new NativeProject(tree, tools, ({ path }) => !listed.has(path));
  const kept = new Map<string, Left>();
  for (const item of project.files.flatMap((file) => project.items(file))) {
    const { file, assets, target } = item;
    const [found, files] = [specs.get(keyOf(item)), filesOf(tree, item)];
    if (!found || files.length === 0 || tree.real(file.path) !== file.path) continue;
    const { id, spec } = found;
    if (!prefersPeer && hasOwnContent(item, spec, text)) {
      const path = file.kind === "skill" ? `${folderOf(file)}/` : file.path;
      const reason = `git ignores it, and it has content that ${id}'s source lacks; \`--prefer ${id}\` replaces it`;
      kept.set(path, { path, reason });
      continue;
    }
    const known = new Set([target.skills?.sidecar?.path, ...spec.assets.map(({ path }) => path)]);
    const added = new Set(assets.flatMap(({ path, source }) => (known.has(path) ? [] : source)));
    result.replaced.push(...files.filter((path) => !added.has(path)));
  }
  return { ...result, kept: [...kept.values()] };
}
