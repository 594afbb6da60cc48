/** The plugins that a project's settings enable in a tool, and the items of those that the project keeps itself. */
import { posix } from "node:path";
import type { Target } from "../../emit/target.ts";
import { collect } from "../../ir/diagnostic.ts";
import { isFields, valueAt } from "../../syntax/data.ts";
import type { Document } from "../../syntax/document.ts";
import type { Span } from "../../syntax/text.ts";
import type { NativeItem } from "../item.ts";
import { parseDataFile } from "../parse.ts";
import { type Tree, textOf } from "../tree.ts";
import { pluginItems } from "./items.ts";
import { mainManifest, partsOf } from "./manifest.ts";
import { marketplacesIn } from "./marketplace.ts";

export interface EnabledPlugin {
  /** `name@marketplace`. */
  id: string;
  at: Span;
  /** The folder of its marketplace, if the settings name one. */
  marketplace?: string;
}

/** A later settings file may switch off what an earlier one enables. */
export function enabledPlugins(tree: Tree, { capabilities }: Target, withPersonal: boolean): EnabledPlugin[] {
  const { files = [], plugins = "", marketplaceFolder = [] } = capabilities.plugin?.enabledBy ?? {};
  const documents = files
    .slice(0, withPersonal ? undefined : 1)
    .flatMap((path) => (tree.has(path) && collect([], () => parseDataFile(textOf(tree, path)))) || []);
  const enabled = new Map<string, EnabledPlugin>();
  for (const document of documents) {
    const listed = document.data[plugins];
    for (const [id, value] of Object.entries(isFields(listed) ? listed : {})) {
      const at = marketplaceFolder.map((step) => (step === "*" ? (id.split("@")[1] ?? "") : step));
      const folder = documents.map(({ data }) => valueAt(data, at)).findLast((path) => typeof path === "string");
      if ((isFields(value) ? value.enabled : value) !== true) enabled.delete(id);
      else enabled.set(id, { id, at: document.locate([plugins, id], "key"), marketplace: folder });
    }
  }
  return [...enabled.values()];
}

/** Undefined if the plugin is not kept in the project. */
export function itemsOfEnabled(
  tree: Tree,
  { id, marketplace = "." }: EnabledPlugin,
  targets: readonly Target[],
): NativeItem[] | undefined {
  const [name, listedIn] = id.split("@");
  const folder = posix.normalize(marketplace).replace(/^\.(?:\/|$)|\/$/g, "");
  if (/^(?:\.\.|\/|[a-z]:)/i.test(folder)) return undefined;
  return collect([], () => {
    const { document, entries = [] } =
      marketplacesIn(tree, folder, targets).find((one) => one.document.data.name === listedIn) ?? {};
    const entry = entries.find((one) => one.name === name);
    if (entry?.folder === undefined) return undefined;
    const manifest = mainManifest(tree, entry.folder, targets);
    const parts = partsOf(tree, manifest, { ...(document as Document), data: entry.parts });
    return pluginItems(tree, manifest, parts, targets, []);
  });
}
