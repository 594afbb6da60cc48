/** The plugin formats: where each keeps its manifest and its parts. A tool's own format is in its file, as `plugin`. */
import type { PluginFormat } from "./types.ts";

/** How the `$schema` of an Agent Plugins manifest starts. That manifest is `plugin.json` at the plugin's root. */
export const AGENT_PLUGINS_SCHEMA = "https://agent-plugins.org/";

/** The format that several vendors share. It has skills and servers only. */
export const AGENT_PLUGINS: PluginFormat = {
  noun: "Agent Plugins package",
  manifests: ["plugin.json"],
  schema: AGENT_PLUGINS_SCHEMA,
  marketplaces: [],
  rootVariables: ["PLUGIN_ROOT"],
  dataVariables: ["PLUGIN_DATA"],
  parts: { skills: ["skills"], mcpServers: ["mcp.json"] },
  untranslated: { extensions: "extensions for single tools" },
  evidence: { docs: "https://github.com/agentplugins/agent-plugins-spec/blob/main/spec/1.0.0.md" },
};

/** The keys of a manifest or of a marketplace's entry that describe a plugin, and add nothing to it. */
export const PLUGIN_METADATA: readonly string[] = (
  "$schema name displayName version description author publisher homepage repository license keywords category tags " +
  "logo icon interface source strict policy metadata"
).split(" ");

/** How a plugin's text names a value that the tool asks the user for. The group is the value's name. */
export const USER_VALUE = /\$\{user_config\.(\w+)\}/g;

/** How a plugin's text names a tool of one of the plugin's own servers, up to the tool's name. */
export const PLUGIN_SERVER_PREFIX = "mcp__plugin_PLUGIN_SERVER";

/** Where `owner/repo` is, and the hosts' browser URLs are read as this one's. */
export const DEFAULT_GIT_HOST = "github.com";

/** The keys that a tool ignores in a plugin's subagent, since they run or grant something. */
export const PLUGIN_IGNORED_AGENT_KEYS: readonly string[] = ["hooks", "mcpServers", "permissionMode"];

/** A plugin's script that mentions one of these means the project's, and a tool might load a copy of the plugin's own. */
export const PLUGIN_PROJECT_FILES = /^(?:\.(?!claude-plugin$).*|(?:AGENTS|CLAUDE|GEMINI|README)\.md)$/;

/** The npm packages of the formatters that skip what this file lists. It has the syntax of `.gitignore`. */
export const FORMATTER_PACKAGES: readonly string[] = ["prettier", "oxfmt"];
export const FORMATTER_IGNORE_FILE = ".prettierignore";
