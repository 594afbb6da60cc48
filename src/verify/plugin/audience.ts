/** Tells a part that the author keeps from a tool on purpose from one that the tool has lost. */

import type { PluginPart } from "../../../capabilities/types.ts";
import { TARGETS } from "../../../targets/index.ts";
import type { ItemKind } from "../../ir/kinds.ts";
import { type Manifest, type PluginParts, partsOf, pluginFormats } from "../../read/plugin/manifest.ts";
import type { Tree } from "../../read/tree.ts";
import { type FoundPlugin, listedParts } from "./find.ts";
import type { Part } from "./parts.ts";

const KEYS: Partial<Record<ItemKind, PluginPart>> = {
  instructions: "contextFileName",
  rule: "rules",
  skill: "skills",
  command: "commands",
  agent: "agents",
  hook: "hooks",
  mcp: "mcpServers",
};

/**
 * Makes a function that tells whether a tool's manifest leaves a part out. It does if the part is only in places that
 * other manifests name, or if it names other files for that kind. A manifest that says nothing about a kind leaves out
 * nothing that is in a usual place, such as `.mcp.json`: its author may think that the tool reads that.
 */
export function leftOutBy(tree: Tree, plugin: FoundPlugin, own: Manifest): (part: Part) => boolean {
  const named = partsOf(tree, own);
  const usual = pluginFormats(TARGETS).map((format) => partsOf(tree, { ...format, folder: own.folder }));
  const listed = plugin.listings.filter(({ folder }) => folder === own.folder);
  const fromEntries = listed.map((listing) => ({ keys: listing.entry.parts, parts: listedParts(tree, listing) }));
  const readingsOf = (key: PluginPart): PluginParts[] => {
    const written = own.document?.data[key];
    const isOff = Array.isArray(written) && written.length === 0 && !own.format.additive?.includes(key);
    const entries = fromEntries.flatMap(({ keys, parts }) => (key in keys ? parts : []));
    return [...(written === undefined ? usual : isOff ? [] : [named]), ...entries];
  };
  return (part) =>
    !part.some(({ kind, path }) => {
      const key = KEYS[kind] as PluginPart;
      return readingsOf(key).some((parts) => parts[key].some((one) => ("file" in one ? one.file : one).path === path));
    });
}
