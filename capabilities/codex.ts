/** What Codex supports, and the schema that lint checks its files with. */
import { degraded, eventsNamed, native, sameKeys, unverified } from "./claims.ts";
import { pluginList, pluginManifest } from "./plugin-schemas.ts";
import {
  all,
  boolean,
  each,
  loadsAllBut,
  mapping,
  NOT_JSON,
  oneOf,
  type ToolSchema,
  text,
  texts,
  words,
} from "./schema-types.ts";
import { hookTraits, NOT_HIDDEN, permissionTraits, SKILL_KEYS } from "./shared-facts.ts";
import type { Capabilities, HookFacts, KindFacts, Support } from "./types.ts";

const measured = { measured: "Codex CLI 0.177.4" };
const inTheApp = unverified("its desktop app has not been tested with environment.toml");

export const facts = (): Capabilities => ({
  id: "codex",
  name: "Codex",
  evidence: measured,
  cli: { command: "codex", package: "@openai/codex" },
  plugin: {
    noun: "Codex plugin",
    manifests: [".codex-plugin/plugin.json"],
    marketplaces: [".agents/plugins/marketplace.json"],
    rootVariables: ["PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"],
    dataVariables: ["PLUGIN_DATA", "CLAUDE_PLUGIN_DATA"],
    parts: {
      skills: ["skills"],
      commands: ["commands"],
      agents: ["agents"],
      hooks: ["hooks/hooks.json"],
      mcpServers: [".mcp.json"],
    },
    additive: ["skills"],
    enabledBy: {
      files: [".codex/config.toml"],
      plugins: "plugins",
      marketplaceFolder: ["marketplaces", "*", "source"],
    },
    usesDialect: true,
    untranslated: { apps: "apps", ".app.json": "apps" },
    evidence: measured,
  },
  approvals: [
    { kinds: ["agent", "hook", "mcp", "settings", "skill"], step: "trust the project, or `.codex/` is ignored" },
    { kinds: ["hook"], step: "approve each hook in `/hooks`, and again after it changes" },
  ],
  names: { skill: { form: NOT_HIDDEN, evidence: measured } },
  kinds: {
    instructions: {
      support: native(measured),
      nested: ["AGENTS.md"],
      overriddenBy: "AGENTS.override.md",
      caps: {
        file: {
          limit: 32_768,
          unit: "bytes",
          loss: "the text after the limit is cut off",
          lintKey: "codex-chain-bytes",
          raisedBy: "project_doc_max_bytes",
        },
      },
    },
    rule: { support: native(measured) },
    skill: {
      support: native(measured),
      keys: SKILL_KEYS,
      traits: { "disable-model-invocation": native(measured) },
      toleratesKeys: true,
      reads: [
        { path: ".agents/skills", copies: "both" },
        { path: ".codex/skills", copies: "both" },
      ],
      caps: {
        name: { limit: 64, unit: "characters", loss: "the skill is dropped" },
        description: { limit: 1024, unit: "characters", loss: "the description is cut there" },
      },
    },
    command: {
      support: degraded(
        measured,
        "it has no commands, so each command becomes a skill that only you can start, with `$name`",
      ),
      keys: { description: "description" },
    },
    agent: {
      support: native(measured),
      keys: { description: "description", model: "model", effort: "model_reasoning_effort" },
      traits: {
        readonly: degraded(
          measured,
          "it accepts a read-only sandbox for a subagent, but still uses the main agent's sandbox",
        ),
      },
      otherKeys: ["sandbox_mode", "nickname_candidates", "model_verbosity", "mcp_servers"],
    },
    mcp: {
      support: native(measured),
      keys: {
        ...sameKeys("command args env cwd url"),
        headers: "http_headers",
        timeout: "tool_timeout_sec",
        includeTools: "enabled_tools",
        excludeTools: "disabled_tools",
        oauth: "oauth",
      },
      traits: { http: native(measured), oauth: native({ docs: "https://developers.openai.com/codex/mcp" }) },
      otherKeys: (
        "env_vars bearer_token_env_var env_http_headers http_headers_helper auth required enabled startup_timeout_sec " +
        "startup_timeout_ms default_tools_approval_mode scopes oauth_resource environment_id experimental_environment " +
        "enabled_tools disabled_tools tool_timeout_sec"
      ).split(" "),
    },
    settings: {
      support: native(measured),
      keys: { model: "model", effort: "model_reasoning_effort" },
      traits: {
        ...permissions(),
        "user-only-keys": degraded(
          measured,
          "it reads this key only from your user-level config, so it is left out",
          "Set it in `~/.codex/config.toml`.",
        ),
      },
    },
    review: { support: unverified("its code review has not been tested with the section `Code Review Rules`") },
    environment: {
      support: inTheApp,
      traits: { setup: inTheApp, "setup-windows": inTheApp, cleanup: inTheApp, "dev-commands": inTheApp },
    },
    hook: hook(),
    ignore: ignore(),
  },
  models: {
    own: /^(?:gpt-|o\d|codex|(?:sol|luna|astra|terra)$)/i,
    aliases: { sol: "gpt-6.1-sol", luna: "gpt-6-luna", astra: "gpt-6-astra", terra: "gpt-6.1-terra" },
  },
  mentions: { skill: "$NAME" },
});

const notSeen = unverified("it documents this event, but did not fire it in tests");

const hook = (): HookFacts => ({
  support: native(measured),
  keys: sameKeys("timeout statusMessage async commandWindows additionalContextLimit server tool input"),
  otherKeys: ["onFailure"],
  traits: {
    ...hookTraits(measured),
    PreCompact: notSeen,
    PostCompact: notSeen,
    Interrupt: notSeen,
    mcp_tool: unverified("it loads an `mcp_tool` hook, but did not run it in tests"),
  },
  events: {
    PreToolUse: { claude: "PreToolUse", matcher: "tool" },
    PostToolUse: { claude: "PostToolUse", matcher: "tool" },
    PermissionRequest: { claude: "PermissionRequest", matcher: "tool" },
    SessionStart: { claude: "SessionStart", matcher: ["startup", "resume", "clear", "compact"] },
    SessionEnd: { claude: "SessionEnd", matcher: "text" },
    UserPromptSubmit: { claude: "UserPromptSubmit", matcher: false },
    Stop: { claude: "Stop", matcher: false },
    SubagentStart: { claude: "SubagentStart", matcher: "text" },
    SubagentStop: { claude: "SubagentStop", matcher: "text" },
    PreCompact: { claude: "PreCompact", matcher: ["manual", "auto"] },
    PostCompact: { claude: "PostCompact", matcher: ["manual", "auto"] },
    Interrupt: { claude: "Interrupt" },
    ...eventsNamed("PreModelRequest PostModelRequest"),
  },
  handlers: ["command", "mcp_tool"],
  policySees: "plain",
  timeoutUnit: "seconds",
  defaultSeconds: 600,
  matcherSyntax: "names-or-regex",
  tools: { Bash: ["Bash"], apply_patch: ["Edit", "Write", "Delete"], spawn_agent: ["Agent"] },
  hookNames: { exec_command: "Bash", shell_command: "Bash", shell: "Bash" },
  mcpTool: "mcp__SERVER__TOOL",
});

const permissions = (): Record<string, Support> => ({
  ...permissionTraits(measured),
  deny: degraded(
    measured,
    "its exec policy misses a command with a redirection or a variable, so a generated hook checks such commands",
  ),
  ask: degraded(
    measured,
    "its exec policy misses a command with a redirection or a variable, so a generated hook blocks such a command, and tells the model to run it in a simple form",
  ),
  allow: degraded(
    measured,
    "it runs an allowed command outside the sandbox",
    "Remove `exec-policies-from-permissions` to leave allow rules out.",
  ),
  "inexact-allow": degraded(
    measured,
    "it runs an allowed command outside the sandbox, so agf leaves this allow rule out",
    "List a command that may leave the sandbox under `outputs.codex.exec-policies`.",
  ),
});

const ignore = (): KindFacts => ({
  support: degraded(
    measured,
    "it has no ignore file, so a generated hook blocks edits of a listed file, and commands such as `cat` that name one",
  ),
});

export function schema(): ToolSchema {
  const sandbox = oneOf("read-only workspace-write danger-full-access");

  return {
    files: {
      plugin: pluginManifest("skills commands hooks mcpServers apps", { interface: { is: ["mapping"] } }),
      ".agents/plugins/marketplace.json": pluginList(),
      skill: {
        flaws: all("dropped", "bom", "preamble", "linked-file"),
        loadsWith: loadsAllBut("long-name", "no-description"),
      },
      agent: {
        values: { name: text, description: text, developer_instructions: text, sandbox_mode: sandbox, tools: mapping },
        declaredAt: "agents.*.config_file",
        inert: [{ key: "mcp_servers", why: "it does not start a subagent's own servers" }],
      },
      settings: {
        values: {
          model: text,
          approval_policy: { ...oneOf("on-request on-failure never"), is: ["mapping"] },
          sandbox_mode: sandbox,
          model_verbosity: oneOf("low medium high"),
          web_search: oneOf("disabled cached indexed live"),
          model_reasoning_summary: oneOf("auto concise detailed none"),
          personality: oneOf("none friendly pragmatic"),
          "history.persistence": oneOf("save-all none"),
          "shell_environment_policy.inherit": oneOf("core all none"),
          developer_instructions: text,
          "features.*": { is: ["boolean", "mapping"] },
          "sandbox_workspace_write.network_access": boolean,
          ...each("project_doc_fallback_filenames sandbox_workspace_write.writable_roots", texts),
          ...each("project_doc_max_bytes model_context_window agents.max_threads", { is: ["size"] }),
        },
        onWrongValue: "fatal",
        inert: words("model_provider openai_base_url notify profile profiles otel").map((key) => ({
          key,
          why: "it reads this key only from your user-level config",
        })),
        unguarded: { sandbox_mode: "danger-full-access" },
      },
      mcp: {
        nativeShape: true,
        values: {
          ...each("mcp_servers.*.startup_timeout_sec mcp_servers.*.tool_timeout_sec", { is: ["number"] }),
          ...each("mcp_servers.*.enabled_tools mcp_servers.*.disabled_tools", texts),
          "mcp_servers.*.enabled": boolean,
        },
        onWrongValue: "fatal",
        transportKeys: {
          stdio: words("args env env_vars cwd"),
          remote: words("url bearer_token_env_var http_headers env_http_headers"),
        },
      },
      hook: {
        flaws: all("dropped", "bom", "unknown-key", ...NOT_JSON),
        keys: words("description hooks"),
        defaultTimeout: "600 seconds",
      },
      other: { flaws: { bom: "fatal" } },
    },
    extraFiles: [
      { path: ".codex/rules/*.rules", kind: "other", format: "text" },
      { path: ".codex-plugin/plugin.json", kind: "plugin", format: "json" },
      { path: ".agents/plugins/marketplace.json", kind: "other", format: "json" },
    ],
    unread: {
      ".codexignore": "Deny the paths in a permission profile in `.codex/config.toml`.",
      ".codex/prompts/*.md": "Make it a skill under `.agents/skills/`.",
      ".codex/rules/*.md": "Move the text into `AGENTS.md`; this folder is for command policies.",
    },
  };
}
