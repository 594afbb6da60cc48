/** Recognises files that are in no tool's location: a plugin's parts, a collection of skills, or a file that the user names. */

import { posix } from "node:path";
import type { SchemaKind } from "../../../capabilities/schema-types.ts";
import { fileSchema } from "../../../capabilities/schemas.ts";
import { TARGETS } from "../../../targets/index.ts";
import type { Target } from "../../emit/target.ts";
import { collect } from "../../ir/diagnostic.ts";
import { holds } from "../../read/item.ts";
import type { Tree } from "../../read/tree.ts";
import { asList, type Fields, isFields, lookUp, valueAt } from "../../syntax/data.ts";
import { isMarkdownPath } from "../../syntax/file-names.ts";
import { parseJson } from "../../syntax/json.ts";
import type { LocatedFile } from "../project.ts";
import { pathsOf } from "../queries/fields.ts";
import { foldersUp, readIfText } from "../queries/paths.ts";

export interface Role {
  kind: SchemaKind;
  name: string;
  /** The tool whose format it has, if its name or folder shows that. */
  tool?: Target;
  layout?: LocatedFile["layout"];
  /** Set for a path that other programs use too: the file counts only if it has one of these keys. */
  needsKey?: string[];
}

export interface LooseFile {
  /** Its path from the plugin or the named folder that it is in, else from the root. */
  inner: string;
  /** The name of the folder that it is in. */
  folder: string;
  tool: Target;
  /** The user named it, or the folder of its kind that it is in. */
  isNamed: boolean;
  inPlugin: boolean;
  /** It is in a folder that the user named, so its depth does not matter. */
  atAnyDepth: boolean;
}

const IN_DOT_FOLDER = /(?:^|\/)\.[^/]+\//;
const AMONG_SAMPLES = /(?:^|\/)(?:docs?|examples?|templates?|fixtures?|tests?)\//;
const NO_PAGE = /^(?:[Rr]eadme|[A-Z]+)$/;
const AGENT_KEYS = ["name", "description", "tools", "model"];

/** Endings that only one tool's files have, such as `.mdc`. */
const ENDINGS = TARGETS.flatMap((tool) =>
  Object.entries({ rule: tool.rules, agent: tool.agents, command: tool.commands }).flatMap(([kind, layout]) =>
    layout && layout.extension !== ".md" && isMarkdownPath(layout.extension)
      ? [{ kind: kind as SchemaKind, tool, layout }]
      : [],
  ),
);

function pageRoles({ inner, folder, tool, isNamed, inPlugin, atAnyDepth }: LooseFile): Role[] {
  const [base, depth] = [posix.basename(inner), inner.split("/").length];
  if (/^skill\.md$/i.test(base)) {
    const isPlaced = /^skills\/[^/]+\/[^/]+$/.test(inner);
    const isLikely = base === "SKILL.md" && (atAnyDepth || depth === 1 || /^skills(?:\/[^/]+){3}$/.test(inner));
    return isNamed || isPlaced || isLikely ? [{ kind: "skill", name: folder }] : [];
  }
  const own = ENDINGS.find(({ layout }) => base.endsWith(layout.extension));
  if (own && (isNamed || atAnyDepth)) return [{ ...own, name: base.slice(0, -own.layout.extension.length) }];
  const name = base.slice(0, -".md".length);
  const isPlaced = isNamed || depth === 2 || atAnyDepth;
  if (!base.endsWith(".md") || NO_PAGE.test(name) || !isPlaced) return [];
  if (folder === "agents") return [{ kind: "agent", name, layout: tool.agents, needsKey: AGENT_KEYS }];
  const isCommand = folder === "commands" && tool.commands?.extension === ".md";
  return isCommand && (isNamed || (inPlugin && depth === 2)) ? [{ kind: "command", name, layout: tool.commands }] : [];
}

function jsonRoles({ inner, tool, isNamed, inPlugin, atAnyDepth }: LooseFile): Role[] {
  const name = posix.basename(inner);
  const hooks: Role = { kind: "hook", name, needsKey: ["hooks"] };
  const servers: Role = { kind: "mcp", name, layout: tool.mcp, needsKey: ["mcpServers"] };
  if (name === "hooks.json") return [hooks];
  if (name === "mcp.json" || (name.includes("mcp") && (isNamed || (atAnyDepth && !inPlugin)))) return [servers];
  if (/^settings\b/.test(name) && (isNamed || (!inPlugin && (atAnyDepth || inner === name))))
    return [hooks, { kind: "settings", name, needsKey: ["hooks", "permissions"] }];
  return isNamed && name === "plugin.json" ? [{ kind: "plugin", name }] : [];
}

/** What a file is, going by its name. */
export function looseRoles(file: LooseFile): Role[] {
  const { inner, isNamed, inPlugin } = file;
  const home = TARGETS.find(({ home, hooks }) => hooks && home && `/${inner}`.includes(`/${home}/`));
  if (home && posix.basename(inner) === "hooks.json")
    return [{ kind: "hook", name: "hooks.json", tool: home, needsKey: isNamed ? undefined : ["hooks"] }];
  if (!isNamed && IN_DOT_FOLDER.test(inner)) return [];
  const atAnyDepth = file.atAnyDepth && !AMONG_SAMPLES.test(inner);
  const roles = (inner.endsWith(".json") ? jsonRoles : pageRoles)({ ...file, atAnyDepth });
  if (roles.length > 0 || !isNamed || !inner.endsWith(".json"))
    return isNamed || inPlugin ? roles.map((role) => ({ ...role, needsKey: undefined })) : roles;
  return ["hooks.json", "mcp.json"].flatMap((name) => jsonRoles({ ...file, inner: name }));
}

function jsonAt(tree: Tree, path: string): Fields {
  const file = readIfText(tree, path);
  return (file && collect([], () => parseJson(file).data)) ?? {};
}

/** Guesses the tool that a file of hooks is for, from its `version` and from events that only that tool has. */
export function hookDialect(tree: Tree, path: string, usual: Target): Target {
  const data = jsonAt(tree, path);
  const events = Object.keys(isFields(data.hooks) ? data.hooks : {});
  const known = ({ capabilities }: Target): number =>
    events.filter((event) => lookUp(capabilities.kinds.hook?.events, event)).length;
  const fits = (tool: Target): boolean =>
    tool.hooks?.constant !== undefined && holds(data, tool.hooks.constant) && known(tool) > 0;
  const text = JSON.stringify(data.hooks ?? "");
  const fitting = known(usual) > 0 ? [] : TARGETS.filter(fits);
  const score = (tool: Target): number =>
    known(tool) + (fileSchema(tool.id, "hook").commandKeys ?? []).filter((key) => text.includes(`"${key}":`)).length;
  return fitting.sort((a, b) => score(b) - score(a))[0] ?? usual;
}

/** The folders below a marketplace that it lists as plugins. */
export function listedPlugins(tree: Tree, { path, scope, schema }: LocatedFile): string[] {
  const data = schema.pluginsAt ? jsonAt(tree, path) : {};
  return pathsOf(data, schema.pluginsAt ?? "")
    .map((at) => valueAt(data, at))
    .flatMap((source) => (typeof source === "string" && /^\.\/\w/.test(source) ? posix.join(scope, source) : []))
    .map((folder) => folder.replace(/\/$/, ""));
}

/** The roles that a plugin's manifest gives to the files that it names, and to itself if it holds servers. */
export function declaredRoles(tree: Tree, { path, scope, tool }: LocatedFile): (path: string) => Role[] {
  const data = jsonAt(tree, path);
  const keys = new Map(
    (fileSchema(tool.id, "plugin").plugin?.components ?? []).flatMap((key) =>
      asList(data[key]).flatMap((written) =>
        typeof written === "string" ? [[posix.join(scope, written).replace(/\/$/, ""), key] as const] : [],
      ),
    ),
  );
  return (other) => {
    const { name, ext, base, dir } = posix.parse(other);
    const servers: Role[] = [{ kind: "mcp", name, layout: tool.mcp }];
    if (other === path) return isFields(data.mcpServers) ? servers : [];
    const key = foldersUp(other)
      .map((place) => keys.get(place))
      .find(Boolean);
    if (key === "skills") return base === "SKILL.md" ? [{ kind: "skill", name: posix.basename(dir) }] : [];
    if (ext === ".json") return key === "hooks" ? [{ kind: "hook", name }] : key === "mcpServers" ? servers : [];
    if (ext !== ".md" || NO_PAGE.test(name)) return [];
    if (key === "agents") return [{ kind: "agent", name, layout: tool.agents }];
    return key === "commands" ? [{ kind: "command", name, layout: tool.commands }] : [];
  };
}
