/** Builds the plugin variant of a target: the same formats, in the files of a plugin's folder. */
import { posix } from "node:path";
import { degraded, unsupported, unverified } from "../../capabilities/claims.ts";
import { DIALECT_TARGET, PLUGIN_PLACEHOLDER } from "../../capabilities/dialect.ts";
import type { Capabilities, KindFacts, Support } from "../../capabilities/types.ts";
import { PACKAGING } from "../../targets/packaging.generated.ts";
import type { PluginPackaging } from "../../targets/types.ts";
import { mapTexts } from "../emit/config/mcp.ts";
import type { HookLayout } from "../emit/guards/layout.ts";
import type { McpLayout, Target } from "../emit/target.ts";
import { type ItemKind, nounOf } from "../ir/kinds.ts";
import type { Source } from "../ir/source.ts";
import { withSupport } from "../layers/target-variants.ts";
import { GENERATED_FOLDER, hookTextFile } from "../packs/built-plugin.ts";
import type { Plugin } from "./plugin.ts";

/** The folders of a plugin that all its tools share. */
export const SKILLS = "skills";
export const SCRIPTS = "scripts";

export function packagingOf({ id }: Pick<Target, "id">): PluginPackaging {
  return PACKAGING[id] as PluginPackaging;
}

/** What a tool calls the plugin's servers, with `SERVER` for a server's own name, if it renames them. */
export function serverNameIn(id: string, plugin: string): string | undefined {
  return packagingOf({ id }).serverName?.replace("PLUGIN", () => plugin);
}

/** Takes the place of the plugin's folder while a server's other variables are translated. */
const HELD = "\0";

function pluginServers(project: McpLayout, file: string, root: string): McpLayout {
  const { dialect } = project;
  const replaced = (from: string, to: string) => (text: string) => text.replaceAll(from, () => to);
  return {
    ...project,
    file,
    format: "json",
    at: ["mcpServers"],
    disabledList: undefined,
    dialect: {
      read: (native) => native,
      write(server) {
        const held = mapTexts(server, replaced(PLUGIN_PLACEHOLDER, root === "." ? root : HELD));
        if (root === "." && JSON.stringify(server).includes(PLUGIN_PLACEHOLDER)) held.cwd ??= root;
        return dialect?.write?.(held) ?? { rest: held, native: {} };
      },
      finish(native) {
        const spelled = mapTexts(native, replaced(HELD, root));
        return dialect?.finish?.(spelled) ?? spelled;
      },
    },
  };
}

function pluginHooks(project: HookLayout, packaging: PluginPackaging, file: string, source: Source): HookLayout {
  const { adapter, root } = project;
  // A tool's own version of a script has the name of the shared one.
  const hasVersions = source.scripts.some(({ path }) => path.includes("/") && PACKAGING[path.split("/")[0] ?? ""]);
  return {
    ...project,
    file,
    otherFiles: undefined,
    scripts: posix.join(hasVersions ? packaging.folder : "", SCRIPTS),
    root: { ...root, find: root?.find && "git rev-parse --show-toplevel 2>/dev/null || pwd" },
    pluginRoot: packaging.root.hooks,
    adapter: adapter && {
      ...adapter,
      folder: GENERATED_FOLDER,
      searches: undefined,
      userLevel: true,
      launch: packaging.launch ?? {},
      dialect: { ...adapter.dialect, inPlugin: true },
    },
  };
}

/** What a plugin can do about permissions, which is the same in every tool. */
function permissionTraits({ evidence }: Capabilities): Record<string, Support> {
  const noSetting = degraded(evidence, "it loads no settings from a plugin, so this setting is left out");
  const byHook = "it loads no permission rules from a plugin, so a generated hook";
  return {
    model: noSetting,
    effort: noSetting,
    "default-mode": noSetting,
    "native-keys": noSetting,
    "inexact-allow": degraded(evidence, "it loads no allow rules from a plugin, so they are left out"),
    "deny-by-hook": degraded(
      evidence,
      `${byHook} checks each call; the hook cannot see inside a script that the agent runs`,
    ),
    "ask-by-hook": degraded(evidence, `${byHook} asks`),
  };
}

/** The registry's facts, without what holds only in a project. */
function pluginFacts({ id, capabilities }: Target): Capabilities {
  const { ignores = [], isUnverified, hookTextLimit, only } = packagingOf({ id });
  const { evidence } = capabilities;
  const ignored = unsupported(evidence, "it ignores this in a plugin");
  const loss = "the model gets only the start of the text, and the path of a file that holds the rest";
  const cap = hookTextLimit ? { file: { limit: hookTextLimit, unit: "characters" as const, loss } } : undefined;
  const entries = Object.entries({ ...capabilities.kinds, ...only?.kinds }).map(([kind, given]) => {
    const facts: KindFacts = { ...given, reads: [], keys: { ...given.keys }, traits: { ...given.traits } };
    for (const [owner, trait = ""] of [...ignores, "skill.workspaces"].map((feature) => feature.split("."))) {
      if (owner !== kind) continue;
      delete facts.keys?.[trait];
      Object.assign(facts.traits ?? {}, { [trait]: ignored });
    }
    if (isUnverified && facts.support.level === "native")
      facts.support = unverified("its plugins have not been tested; agf follows its documentation");
    const own = {
      instructions: { nested: [], fallback: [], firstOf: [], caps: cap },
      hook: { alsoRuns: undefined },
      settings: { keys: {}, traits: { ...facts.traits, ...permissionTraits(capabilities) } },
      ignore: {
        support: degraded(evidence, "it loads no ignore list from a plugin, so a generated hook checks each call"),
      },
    }[kind];
    return [kind, { ...facts, ...own }];
  });
  return { ...capabilities, kinds: Object.fromEntries(entries) };
}

export function pluginTarget(project: Target, { name, source, targets, inPlace }: Plugin): Target {
  const packaging = packagingOf(project);
  const { apart, folder, root, only } = packaging;
  const inFolder = <Layout>(layout: Layout | undefined, path: string | undefined) =>
    layout && path ? { ...layout, folder: path } : undefined;
  const file = packaging.instructions ?? hookTextFile(project);
  const mcp = only?.mcp ?? project.mcp;
  // In a hand-written plugin, the file that other tools share is the author's to create.
  const isAuthors =
    inPlace && !apart && packaging.mcp === packagingOf({ id: DIALECT_TARGET }).mcp && !inPlace.has(packaging.mcp ?? "");
  const servers = isAuthors ? `${folder}/mcp.json` : packaging.mcp;
  // Every tool that reads the plugin's folder may load `skills/`. In a hand-written plugin, that is the author's.
  const sharing = targets.filter((id) => !packagingOf({ id }).apart);
  const folderFor = (ids: string[]): string =>
    apart || (!inPlace && ids.length === sharing.length) ? SKILLS : `${GENERATED_FOLDER}${SKILLS}/${ids.join("-")}`;
  const layouts = {
    instructions: file ? { file } : undefined,
    rules: inFolder(project.rules, packaging.rules),
    skills: { ...project.skills, folder: SKILLS, folderFor, pointer: undefined },
    commands: inFolder(project.commands, packaging.commands),
    agents: inFolder(project.agents, packaging.agents),
    mcp:
      mcp && servers
        ? { ...pluginServers(mcp, servers, root.mcp), serverName: serverNameIn(project.id, name) }
        : undefined,
    hooks:
      project.hooks && packaging.hooks ? pluginHooks(project.hooks, packaging, packaging.hooks, source) : undefined,
  };
  const needs: Partial<Record<ItemKind, unknown>> = {
    instructions: layouts.instructions ?? layouts.rules,
    rule: layouts.instructions ?? layouts.rules,
    agent: layouts.agents,
    mcp: layouts.mcp,
    hook: layouts.hooks,
    settings: layouts.hooks,
    ignore: layouts.hooks,
    review: undefined,
    environment: undefined,
  };
  let capabilities = pluginFacts(project);
  for (const kind of (Object.keys(needs) as ItemKind[]).filter((name) => !needs[name]))
    capabilities = withSupport(capabilities, kind, "unsupported", {
      loss: `it loads no ${nounOf(kind)}s from a plugin`,
    });
  const pluginRoot = Object.fromEntries(
    Object.entries(root.prompts ?? {}).map(([kind, path]) => [kind, path.replace(/\bPLUGIN\b/, () => name)]),
  );
  return { id: project.id, base: `${PLUGIN_PLACEHOLDER}/`, pluginRoot, signs: [], capabilities, ...layouts };
}
