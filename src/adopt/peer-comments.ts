/** The comments in another compiler's source. */
import { collect } from "../ir/diagnostic.ts";
import type { Tree } from "../read/tree.ts";
import { textOf } from "../read/tree.ts";
import { groupBy, valueAt } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { parseJson } from "../syntax/json.ts";
import { parseToml } from "../syntax/toml.ts";
import type { PlacedComment } from "./comments.ts";
import { commentsOfEntry, commentsToCarry, parseSpec, placedComments } from "./comments.ts";
import type { PeerSource, PeerSpec } from "./peers/peer.ts";

function parse(tree: Tree, path: string): Document | undefined {
  const parser = path.endsWith(".toml") ? parseToml : /\.jsonc?$/.test(path) ? parseJson : parseSpec;
  return collect([], () => parser(textOf(tree, path)));
}

/** A server has those of its entry. Of the other specs that come from one file, the first has them all. */
function commentsFor(spec: PeerSpec, document: Document, isFirst: boolean): PlacedComment[] {
  // A rule of ruler is plain text, so what looks like its frontmatter is in its body.
  if (spec.kind !== "mcp") return isFirst && spec.body !== document.file.text ? placedComments(document) : [];
  const entries = Object.keys(document.data).map((key) => [key, spec.name]);
  return entries.flatMap((entry) => (valueAt(document.data, entry) ? commentsOfEntry(document, entry) : []));
}

/** Gives each spec the comments of the files that it comes from. */
export function addPeerComments(tree: Tree, peers: readonly PeerSource[]): void {
  const uses = peers.flatMap(({ specs }) => specs.flatMap((spec) => spec.from.map((path) => ({ spec, path }))));
  for (const [path, own] of groupBy(uses, (use) => use.path)) {
    const document = parse(tree, path);
    if (!document) continue;
    for (const [at, { spec }] of own.entries())
      spec.comments = commentsToCarry([spec.comments ?? [], commentsFor(spec, document, at === 0)]);
  }
}
