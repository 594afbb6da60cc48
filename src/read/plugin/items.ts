/** Reads the parts of a plugin with the readers of a project's own files. Root variables stay as they are written. */
import { posix } from "node:path";
import { hostOf } from "../../emit/guards/adapter.ts";
import type { Target } from "../../emit/target.ts";
import { collect, type Diagnostic, warning } from "../../ir/diagnostic.ts";
import type { SpecKind } from "../../ir/kinds.ts";
import type { Draft } from "../../ir/source.ts";
import { unique } from "../../syntax/data.ts";
import type { Document } from "../../syntax/document.ts";
import { locationsOf, type NativeFile } from "../classify.ts";
import { unreadEvents } from "../guards.ts";
import type { NativeItem } from "../item.ts";
import { readItems } from "../items.ts";
import { mergeVersions } from "../merge/fields.ts";
import { mergeGuards } from "../merge/guards.ts";
import { parseNativeText } from "../parse.ts";
import { type Tree, textOf } from "../tree.ts";
import { type Manifest, type PagePart, type PluginParts, pluginFormats, TELL_AUTHOR } from "./manifest.ts";

function fileOf(tool: Target, kind: NativeFile["kind"], { path, name }: PagePart): NativeFile | undefined {
  const location = locationsOf(tool).find((one) => one.kind === kind);
  return location && { ...location, path, name, scope: "", targets: [tool] };
}

/** Each item's `document.file` is the real file. Problems go to `diagnostics`. */
export function pluginItems(
  tree: Tree,
  { format, tool }: Manifest,
  parts: PluginParts,
  targets: readonly Target[],
  diagnostics: Diagnostic[],
): NativeItem[] {
  const [{ tool: dialect }] = pluginFormats(targets);
  const own = format.usesDialect ? dialect : tool;
  const read = (reader: Target, kind: NativeFile["kind"], page: PagePart, parsed?: Document): NativeItem[] => {
    const file = fileOf(reader, kind, page);
    const items = (found: NativeFile): NativeItem[] =>
      readItems(tree, found, reader, parsed ?? parseNativeText(found, textOf(tree, page.path)));
    return (file && collect(diagnostics, () => items(file))) ?? [];
  };
  const pages = (kind: NativeFile["kind"], found: PagePart[]): NativeItem[] =>
    found.flatMap((page) => {
      // A tool's plugins may hold files in the source's dialect beside those in its own.
      const isOwn = ({ layout }: NativeFile): boolean =>
        !layout || !("extension" in layout) || kind === "rule" || page.path.endsWith(layout.extension);
      const reader = [own, dialect].find((one) => [fileOf(one, kind, page)].some((file) => file && isOwn(file)));
      return reader ? read(reader, kind, page) : [];
    });
  const pageOf = ({ file: { path } }: Document): PagePart => ({ path, name: posix.basename(path) });
  const hooks = parts.hooks.flatMap((document) => {
    const readings = unique([tool, dialect]).map((reader) => {
      const host = hostOf(reader);
      const items = read(reader, "hook", pageOf(document), document).filter(({ kind }) => kind === "hook");
      return { items, unread: host ? unique(unreadEvents(host, document)) : [] };
    });
    // The reading with the most hooks wins. In a tie the source's dialect wins, since its hooks go to every tool.
    const [best] = readings.reverse().sort((a, b) => b.items.length - a.items.length);
    for (const event of best?.unread ?? []) {
      const message = `agf cannot read a \`${event}\` hook of this file, so that hook is left out`;
      diagnostics.push(warning("AGF227", document.locate(["hooks", event], "key"), message, TELL_AUTHOR));
    }
    return best?.items ?? [];
  });
  const serverReader = own.mcp?.at.join() === "mcpServers" ? own : dialect;
  return [
    ...pages("instructions", parts.contextFileName),
    ...pages("rule", parts.rules),
    ...parts.skills.flatMap((page) => read(dialect, "skill", page)),
    ...pages("command", parts.commands),
    ...pages("agent", parts.agents),
    ...hooks,
    ...parts.mcpServers.flatMap((document) => read(serverReader, "mcp", pageOf(document), document)),
  ];
}

/** The items as specs for every tool, under the names that they have in the plugin. Instructions become a rule. */
export function pluginDrafts(items: readonly NativeItem[], layer: string, targets: readonly Target[]): Draft[] {
  const pages = items
    .filter(({ kind }) => kind !== "hook")
    .map((item): Draft => {
      const kind: SpecKind = item.kind === "instructions" ? "rule" : item.kind;
      const { data } = mergeVersions(kind, [item], 1);
      if (item.disabled) data.disabled = true;
      return { kind, name: item.name, layer, assets: item.assets, document: { ...item.document, data } };
    });
  const hooks = items.filter(({ kind }) => kind === "hook");
  const guards = mergeGuards(hooks, targets, { shareHooks: true }).map(({ kind, name, data, from }): Draft => {
    return { kind, name, layer, assets: [], document: { ...(from[0] as NativeItem).document, data } };
  });
  return [...pages, ...guards];
}
