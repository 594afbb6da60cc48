/** Reads a marketplace: the plugins that it lists, and where each one is. */
import { DEFAULT_GIT_HOST, PLUGIN_METADATA } from "../../../capabilities/plugins.ts";
import type { Target } from "../../emit/target.ts";
import { collect, type Diagnostic, error, Refusal } from "../../ir/diagnostic.ts";
import { type Fields, isFields, type Value, valueAt } from "../../syntax/data.ts";
import type { Document } from "../../syntax/document.ts";
import { parseJson } from "../../syntax/json.ts";
import type { Span } from "../../syntax/text.ts";
import { without } from "../item.ts";
import { type Tree, textOf } from "../tree.ts";
import { inFolder, pathInside, pluginFormats, type ToolFormat } from "./manifest.ts";

export interface MarketplaceEntry {
  name: string;
  description?: string;
  at: Span;
  /** For a plugin that is kept with the marketplace: its folder in the tree. */
  folder?: string;
  /** For a plugin in another git repository. */
  remote?: { url: string; path?: string; ref?: string; sha?: string };
  /** Why it has neither. One bad entry does not stop the others from being used. */
  problem?: Diagnostic;
  /** The entry's keys that add to the plugin's manifest, such as `skills`. */
  parts: Fields;
}

export interface Marketplace extends ToolFormat {
  folder: string;
  document: Document;
  entries: MarketplaceEntry[];
}

function textIn(value: Value | undefined): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

function placeOf(document: Document, folder: string, index: number): Pick<MarketplaceEntry, "folder" | "remote"> {
  const at = document.locate(["plugins", index, "source"]);
  const written = valueAt(document.data, ["plugins", index, "source"]);
  const source = isFields(written) ? written : { path: written };
  const [path, repo] = [textIn(source.path), textIn(source.repo)];
  const url = repo ?? textIn(source.url);
  // Codex's marketplaces give their own folder as a URL.
  const local = url === undefined ? path : /^\.(?:\/|$)/.test(url) ? inFolder(url, path ?? "") || "./" : undefined;
  if (local !== undefined) {
    const base = local.startsWith(".") ? "" : (textIn(valueAt(document.data, ["metadata", "pluginRoot"])) ?? "");
    return { folder: pathInside(pathInside(folder, base, at), local, at) };
  }
  if (url === undefined || /^(?:npm|pip|archive|command)$/.test(String(source.source))) {
    const kind = textIn(source.source);
    const message = kind
      ? `agf fetches plugins with git, and this one's source is \`${kind}\``
      : "this plugin has no `source`";
    throw new Refusal(error("AGF036", at, message, "Give `agf add` the plugin's git repository or folder."));
  }
  const remote = {
    url: /^[\w-]+\/[\w.-]+$/.test(url) ? `${DEFAULT_GIT_HOST}/${url}` : url,
    path: (path && pathInside("", path, at)) || undefined,
    ref: textIn(source.ref),
    sha: textIn(source.sha),
  };
  return { remote };
}

function entriesOf(document: Document, folder: string): MarketplaceEntry[] {
  const { plugins } = document.data;
  if (!Array.isArray(plugins)) {
    const message = "a marketplace needs a list of `plugins`";
    throw new Refusal(error("AGF036", document.locate(["plugins"]), message, "Tell the marketplace's author."));
  }
  return plugins.flatMap((entry, index): MarketplaceEntry[] => {
    if (!isFields(entry) || typeof entry.name !== "string") return [];
    const problems: Diagnostic[] = [];
    const place = collect(problems, () => placeOf(document, folder, index));
    const [at, parts] = [document.locate(["plugins", index, "name"]), without(entry, PLUGIN_METADATA)];
    return [{ name: entry.name, description: textIn(entry.description), at, ...place, problem: problems[0], parts }];
  });
}

/** Every marketplace in a folder, the preferred one first. Refuses one that is broken. */
export function marketplacesIn(tree: Tree, folder: string, targets: readonly Target[]): Marketplace[] {
  return pluginFormats(targets).flatMap(({ format, tool }) =>
    format.marketplaces
      .map((name) => inFolder(folder, name))
      .filter((path) => tree.has(path))
      .map((path) => {
        const document = parseJson(textOf(tree, path));
        return { format, tool, folder, document, entries: entriesOf(document, folder) };
      }),
  );
}
