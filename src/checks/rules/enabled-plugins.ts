/** The lint rule for an item that a tool gets both from the project and from a plugin that the project enables. */

import { posix } from "node:path";
import { TARGETS } from "../../../targets/index.ts";
import type { Target } from "../../emit/target.ts";
import { collect } from "../../ir/diagnostic.ts";
import { LOCK_FILE, nounOf } from "../../ir/kinds.ts";
import { allSpecs, goesTo } from "../../ir/source.ts";
import { readLock } from "../../packs/lock.ts";
import type { NativeItem } from "../../read/item.ts";
import { identityOf, loadsOf } from "../../read/loads.ts";
import { parseDataFile } from "../../read/parse.ts";
import { pluginItems } from "../../read/plugin/items.ts";
import { mainManifest, partsOf } from "../../read/plugin/manifest.ts";
import { marketplacesIn } from "../../read/plugin/marketplace.ts";
import { NativeProject } from "../../read/project.ts";
import { type Tree, textOf } from "../../read/tree.ts";
import { SourceFiles } from "../../source/files.ts";
import { isFields, unique, valueAt } from "../../syntax/data.ts";
import type { Document } from "../../syntax/document.ts";
import { type Span, wholeFile } from "../../syntax/text.ts";
import { listWords } from "../../syntax/words.ts";
import { type Project, toolName } from "../project.ts";
import { type Problem, projectRule } from "../rule.ts";

interface EnabledPlugin {
  /** `name@marketplace`. */
  id: string;
  at: Span;
  /** The folder of its marketplace, if the settings name one. */
  marketplace?: string;
}

/** A later settings file may switch off what an earlier one enables. */
function enabledPlugins(tree: Tree, { capabilities }: Target): EnabledPlugin[] {
  const { files = [], plugins = "", marketplaceFolder = [] } = capabilities.plugin?.enabledBy ?? {};
  const documents = files.flatMap(
    (path) => (tree.has(path) && collect([], () => parseDataFile(textOf(tree, path)))) || [],
  );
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

/** Undefined if the plugin is not kept in the project. Lint reads neither the network nor the user's home. */
function itemsOf(tree: Tree, { id, marketplace = "." }: EnabledPlugin): NativeItem[] | undefined {
  const [name, listedIn] = id.split("@");
  const folder = posix.normalize(marketplace).replace(/^\.(?:\/|$)|\/$/g, "");
  if (/^(?:\.\.|\/|[a-z]:)/i.test(folder)) return undefined;
  return collect([], () => {
    const { document, entries = [] } =
      marketplacesIn(tree, folder, TARGETS).find((one) => one.document.data.name === listedIn) ?? {};
    const entry = entries.find((one) => one.name === name);
    if (entry?.folder === undefined) return undefined;
    const manifest = mainManifest(tree, entry.folder, TARGETS);
    const parts = partsOf(tree, manifest, { ...(document as Document), data: entry.parts });
    return pluginItems(tree, manifest, parts, TARGETS, []);
  });
}

/** The pack that is this same plugin, if it gives the tool anything. */
function packOf({ tree, source }: Project, tool: Target, name: string): string | undefined {
  const packs = source && tree.has(LOCK_FILE) ? readLock(new SourceFiles(tree.root)) : [];
  const pack = packs.find((one) => one.format === "plugin" && (one.marketplace?.plugin ?? one.name) === name);
  const specs = pack && source ? allSpecs(source).filter(({ layer }) => layer === `pack:${pack.name}`) : [];
  return specs.some((spec) => goesTo(spec, tool.id)) ? pack?.name : undefined;
}

function keyOf(tool: Target, item: NativeItem): string | undefined {
  // A hook's command names the plugin's folder in one copy and the project's in the other, so it cannot be compared.
  return item.kind === "hook" ? undefined : identityOf(tool, { ...item, scope: undefined });
}

const SHOWN = 3;

function* problemsOf(project: Project, tool: Target, plugins: EnabledPlugin[]): Generator<Problem> {
  const { tree } = project;
  const loaded = loadsOf(new NativeProject(tree, TARGETS), tool).flatMap(({ item, skipped }) => (skipped ? [] : item));
  for (const plugin of plugins) {
    const { id, at } = plugin;
    const [name = ""] = id.split("@");
    const pack = packOf(project, tool, name);
    if (pack) {
      const message = `${toolName(tool)} gets the plugin \`${id}\` twice: from this setting, and as the pack \`${pack}\``;
      yield { at, message, help: "Remove this setting. The pack gives the plugin to every tool." };
      continue;
    }
    const items = itemsOf(tree, plugin);
    const keys = new Set(items?.map((item) => keyOf(tool, item)));
    // A plugin from elsewhere is known only by its name, which is often that of its one skill or server.
    const twice = loaded.filter(
      (item) => keyOf(tool, item) && (items ? keys.has(keyOf(tool, item)) : item.name === name),
    );
    if (twice.length === 0) continue;
    const names = unique(twice.map((item) => `the ${nounOf(item.kind)} \`${item.name}\``));
    const shown = listWords(names.length > SHOWN ? [...names.slice(0, SHOWN), `${names.length - SHOWN} more`] : names);
    yield {
      at,
      message: `${toolName(tool)} gets ${shown} from the project, and ${items ? "" : "probably "}from the plugin \`${id}\` too`,
      help: `Switch the plugin off, or keep the project's copy from ${toolName(tool)}.`,
      certainty: items ? "HIGH" : "MEDIUM",
      related: twice.slice(0, SHOWN).map(({ file }) => ({ at: wholeFile(file.path), note: "the project's copy" })),
    };
  }
}

const doubledByPlugin = projectRule("AGF046", ["settings"], function* (project) {
  for (const tool of project.global ? [] : TARGETS) {
    const plugins = enabledPlugins(project.tree, tool);
    if (plugins.length > 0) yield* problemsOf(project, tool, plugins);
  }
});

export const ENABLED_PLUGIN_RULES = [doubledByPlugin];
