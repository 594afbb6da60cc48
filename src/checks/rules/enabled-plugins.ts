/** The lint rule for an item that a tool gets both from the project and from a plugin that the project enables. */

import { TARGETS } from "../../../targets/index.ts";
import type { Target } from "../../emit/target.ts";
import { LOCK_FILE, nounOf } from "../../ir/kinds.ts";
import { allSpecs, goesTo } from "../../ir/source.ts";
import { readLock } from "../../packs/lock.ts";
import type { NativeItem } from "../../read/item.ts";
import { identityOf, loadsOf } from "../../read/loads.ts";
import { type EnabledPlugin, enabledPlugins, itemsOfEnabled } from "../../read/plugin/enabled.ts";
import { NativeProject } from "../../read/project.ts";
import { SourceFiles } from "../../source/files.ts";
import { unique } from "../../syntax/data.ts";
import { wholeFile } from "../../syntax/text.ts";
import { listWords } from "../../syntax/words.ts";
import { type Project, toolName } from "../project.ts";
import { type Problem, projectRule } from "../rule.ts";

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
    const items = itemsOfEnabled(tree, plugin, TARGETS);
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
      help: `Turn the plugin off, or exclude ${toolName(tool)} from the project's copy.`,
      certainty: items ? "HIGH" : "MEDIUM",
      related: twice.slice(0, SHOWN).map(({ file }) => ({ at: wholeFile(file.path), note: "the project's copy" })),
    };
  }
}

const doubledByPlugin = projectRule("AGF046", ["settings"], function* (project) {
  for (const tool of project.global ? [] : TARGETS) {
    const plugins = enabledPlugins(project.tree, tool, true);
    if (plugins.length > 0) yield* problemsOf(project, tool, plugins);
  }
});

export const ENABLED_PLUGIN_RULES = [doubledByPlugin];
