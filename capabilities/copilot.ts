/** What GitHub Copilot supports, and the schema that lint checks its files with. */
import { degraded, eventsNamed, native, sameKeys, unsupported, unverified } from "./claims.ts";
import { agentPluginsManifest, person, pluginList, pluginManifest } from "./plugin-schemas.ts";
import { AGENT_PLUGINS_SCHEMA } from "./plugins.ts";
import {
  all,
  boolean,
  type FileSchema,
  loadsAllBut,
  NOT_JSON,
  NOT_YAML,
  oneOf,
  type ToolSchema,
  text,
  textOrTexts,
  texts,
  words,
} from "./schema-types.ts";
import { denialsAsToolList, hookTraits, NOT_HIDDEN, permissionTraits } from "./shared-facts.ts";
import type { Capabilities, HookFacts, KindFacts, Support } from "./types.ts";
import { vscode } from "./vscode.ts";

const measured = { measured: "Copilot CLI 1.0.102" };
const noEffect = unverified("the key is documented, but had no effect in the CLI with a custom provider");
const promptTraits = () => ({
  "argument-text": native(measured),
  "positional-arguments": native(measured),
  "allowed-tools": unverified("it loads `allowed-tools`, but its effect has not been tested"),
});
const promptKeys = () => sameKeys("description argument-hint disable-model-invocation user-invocable allowed-tools");

export const facts = (): Capabilities => ({
  id: "copilot",
  name: "GitHub Copilot",
  evidence: measured,
  sharesFolder: true,
  surfaces: [vscode()],
  cli: { command: "copilot", package: "@github/copilot" },
  plugin: {
    noun: "Copilot plugin",
    manifests: [".plugin/plugin.json", "plugin.json", ".github/plugin/plugin.json"],
    marketplaces: ["marketplace.json", ".plugin/marketplace.json", ".github/plugin/marketplace.json"],
    rootVariables: ["PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"],
    dataVariables: ["COPILOT_PLUGIN_DATA", "CLAUDE_PLUGIN_DATA"],
    parts: {
      skills: ["skills"],
      commands: ["commands"],
      agents: ["agents"],
      hooks: ["hooks.json", "hooks/hooks.json"],
      mcpServers: [".mcp.json"],
    },
    untranslated: { lspServers: "language servers", "lsp.json": "language servers" },
    enabledBy: {
      files: [".github/copilot/settings.json"],
      plugins: "enabledPlugins",
      marketplaceFolder: ["extraKnownMarketplaces", "*", "source", "path"],
    },
    evidence: measured,
  },
  approvals: [{ kinds: ["hook", "mcp", "settings"], step: "trust the folder, or hooks and MCP servers are skipped" }],
  names: {
    skill: {
      form: {
        pattern: /^[a-z\d][\w. -]*$/i,
        words: "starts with an ASCII letter or digit, and has only those, spaces, `.`, `_` and `-`",
      },
      evidence: measured,
    },
    agent: { form: NOT_HIDDEN, reserved: ["general-purpose"], evidence: measured },
  },
  kinds: {
    instructions: {
      support: native(measured),
      nested: ["AGENTS.md", "CLAUDE.md", "GEMINI.md"],
      imports: "files",
      traits: { imports: native(measured) },
      reads: [
        { path: "AGENTS.md", copies: "one" },
        { path: "CLAUDE.md", copies: "one" },
        { path: "GEMINI.md", copies: "one" },
      ],
    },
    rule: {
      support: native(measured),
      keys: { description: "description" },
      traits: {
        globs: native(measured),
        scope: native(measured),
      },
      otherKeys: ["applyTo", "excludeAgent", "name"],
      reads: [{ path: ".claude/rules", copies: "both", unless: { excludeAgent: "cloud-agent" } }],
    },
    skill: {
      support: native(measured),
      keys: { ...promptKeys(), ...sameKeys("license compatibility metadata") },
      traits: promptTraits(),
      toleratesKeys: true,
      reads: [
        { path: ".github/skills", copies: "one" },
        { path: ".agents/skills", copies: "one" },
        { path: ".claude/skills", copies: "one" },
      ],
      caps: {
        name: { limit: 64, unit: "characters", loss: "the skill is dropped" },
        description: {
          limit: 1024,
          unit: "characters",
          loss: "agf shortens the description, because the tool would drop the skill",
          cut: true,
        },
      },
    },
    command: {
      support: degraded(
        measured,
        "its CLI has no prompt files, so each command becomes a skill that only you can start",
      ),
      keys: promptKeys(),
      traits: promptTraits(),
      reserved: (
        "init agent skills mcp plugin model delegate fleet autopilot tasks ide diff pr review security-review " +
        "rubber-duck lsp terminal-setup permissions allow-all sandbox add-dir list-dirs cwd reset-allowed-tools " +
        "resume rename fork worktree move context usage session compact share remote copy rewind help changelog " +
        "feedback diagnose theme statusline footer update version experimental memory clear instructions app ask " +
        "chronicle collect-debug-logs computer env exit keep-alive limits login logout new plan refine research " +
        "restart search settings subagents user vim voice"
      ).split(" "),
      reads: [{ path: ".claude/commands", copies: "one" }],
    },
    agent: {
      support: native(measured),
      keys: { ...sameKeys("description tools model"), effort: "reasoning-effort" },
      traits: denialsAsToolList(measured),
      otherKeys: (
        "include-custom-instructions disable-model-invocation user-invocable target mcp-servers metadata argument-hint " +
        "agents handoffs"
      ).split(" "),
      reads: [{ path: ".claude/agents", copies: "one" }],
      caps: { body: { limit: 30_000, unit: "characters", loss: "its cloud agent refuses the prompt" } },
    },
    mcp: {
      support: native(measured),
      keys: { ...sameKeys("command args env cwd url headers timeout"), includeTools: "tools" },
      traits: {
        http: native(measured),
        sse: native(measured),
        variables: native(measured),
        "address-variables": native(measured),
        "variable-defaults": native(measured),
        oauth: native({
          docs: "https://docs.github.com/en/copilot/reference/copilot-cli-reference/cli-command-reference",
        }),
      },
      otherKeys: ["tools", "oauthClientId", "oauthScopes", "envFile", "dev", "sandboxEnabled", "sandbox"],
    },
    settings: {
      support: native(measured),
      keys: { model: "model", effort: "effortLevel" },
      traits: { ...permissions(), model: noEffect, effort: noEffect },
    },
    review: {
      support: degraded(
        { docs: "https://docs.github.com/en/copilot/reference/custom-instructions-support" },
        "its code review reads an instruction file, which the CLI skips but VS Code's agent may load too",
      ),
    },
    environment: {
      support: unsupported(
        {
          docs: "https://docs.github.com/en/copilot/how-tos/use-copilot-agents/coding-agent/customize-the-agent-environment",
        },
        "its cloud agent is set up by the workflow `.github/workflows/copilot-setup-steps.yml`, which agf does not write",
        "Put the setup commands into that workflow.",
      ),
    },
    hook: hook(),
    ignore: ignore(),
  },
  tools: {
    Read: ["read"],
    Edit: ["edit"],
    Write: ["edit"],
    MultiEdit: ["edit"],
    NotebookEdit: ["edit"],
    Grep: ["search"],
    Glob: ["search"],
    Bash: ["execute"],
    WebFetch: ["web"],
    WebSearch: ["web"],
    Agent: ["agent"],
    Task: ["agent"],
    TodoWrite: ["todo"],
  },
  mcpTools: { one: "SERVER/TOOL", server: "SERVER/*" },
  models: { settingsEfforts: ["low", "medium", "high", "xhigh"] },
  mentions: { skill: "the /NAME skill" },
});

const notSeen = unverified("it documents this event, but did not fire it in tests");

const hook = (): HookFacts => ({
  support: native(measured),
  keys: {
    ...sameKeys("cwd env url headers allowedEnvVars prompt"),
    timeout: "timeoutSec",
    commandWindows: "powershell",
  },
  otherKeys: ["bash", "powershell", "timeoutSec", "comment"],
  traits: {
    ...hookTraits(measured),
    "below-git-root": unsupported(
      measured,
      "it loads hooks only from the git root, and this project is in a subfolder, so no hook runs, not even the one that enforces rules",
      "Move these specs to a project in the git root, or exclude this tool from them.",
    ),
    PostToolUseFailure: degraded(
      measured,
      "it does not count a command that exits with an error as a failure, so the hook does not run for such a command",
      "To see such a command, add a `PostToolUse` hook.",
    ),
    PreCompact: notSeen,
    Notification: notSeen,
    http: unverified("it posts its own payload instead of Claude Code's, and no request arrived in tests"),
  },
  events: {
    preToolUse: { claude: "PreToolUse", matcher: "tool" },
    postToolUse: { claude: "PostToolUse", matcher: "tool" },
    postToolUseFailure: { claude: "PostToolUseFailure", matcher: "tool" },
    permissionRequest: { claude: "PermissionRequest", matcher: "tool" },
    sessionStart: { claude: "SessionStart", values: ["startup", "resume"], handlers: ["command", "http", "prompt"] },
    sessionEnd: { claude: "SessionEnd" },
    userPromptSubmitted: { claude: "UserPromptSubmit" },
    agentStop: { claude: "Stop" },
    subagentStart: { claude: "SubagentStart", matcher: "text" },
    subagentStop: { claude: "SubagentStop" },
    preCompact: { claude: "PreCompact", matcher: ["manual", "auto"] },
    notification: { claude: "Notification", matcher: "text" },
    ...eventsNamed("userPromptTransformed preMcpToolCall errorOccurred"),
    // An event that is spelled this way gets a payload with other keys.
    ...eventsNamed("PreToolUse PostToolUse PostToolUseFailure PermissionRequest", { matcher: "tool" }),
    SessionStart: { handlers: ["command", "http", "prompt"] },
    ...eventsNamed("SessionEnd UserPromptSubmit Stop SubagentStart SubagentStop PreCompact Notification ErrorOccurred"),
  },
  handlers: ["command", "http"],
  timeoutUnit: "seconds",
  defaultSeconds: 30,
  matcherSyntax: "anchored",
  matcherLooksAhead: true,
  tools: {
    bash: ["Bash"],
    powershell: ["Bash"],
    view: ["Read"],
    edit: ["Edit"],
    create: ["Write"],
    apply_patch: ["Edit", "Write", "Delete"],
    grep: ["Grep"],
    rg: ["Grep"],
    glob: ["Glob"],
    web_fetch: ["WebFetch"],
    web_search: ["WebSearch"],
    task: ["Agent"],
    skill: ["Skill"],
    ask_user: ["AskUserQuestion"],
  },
  mcpTool: "SERVER-TOOL",
  alsoRuns: { target: "claude", variable: "COPILOT_PROJECT_DIR", omitsRoot: true, onWindows: { powershell: "exit 0" } },
});

const permissions = (): Record<string, Support> => ({
  ...permissionTraits(measured),
  "inexact-allow": degraded(
    measured,
    "it reads no allow rules from a project, so this rule is left out",
    "Start it with `--allow-tool`.",
  ),
});

const ignore = (): KindFacts => ({
  support: degraded(
    measured,
    "it has no ignore file, so a generated hook blocks reads and edits of a listed file; a search still finds it",
  ),
});

export function schema(): ToolSchema {
  const strictYaml = all("dropped", "preamble", ...NOT_YAML);
  const strictJson = all("dropped", "bom", ...NOT_JSON);
  const mcp: FileSchema = {
    types: { stdio: "stdio", local: "stdio", "streamable-http": "remote" },
    infersTransport: true,
  };
  const JOB = "jobs.copilot-setup-steps";

  return {
    files: {
      rule: {
        flaws: all("always-on", "preamble", "bare-item", "foreign-globs-key"),
        values: {
          excludeAgent: { ...oneOf("code-review cloud-agent coding-agent"), is: ["texts"] },
          description: text,
        },
        globKeys: ["paths"],
        globTraps: [
          { pattern: /^\/(?=.+\/)/, effect: "never matches a pattern that starts with `/`", write: "" },
          { pattern: /(?<=[^/*])\/$/, effect: "never matches a pattern that ends with `/`", write: "/**/*" },
          {
            pattern: /^!/,
            effect: "treats a pattern with `!` as one more alternative, which matches every other file",
          },
        ],
        needsTrigger: true,
      },
      skill: { flaws: { ...strictYaml, "list-for-text": "dropped" }, loadsWith: loadsAllBut("long-name") },
      command: { flaws: { "list-for-text": "dropped" } },
      // Only the editor reads prompt files, so what was measured in the CLI does not hold for them.
      ".github/prompts": {
        values: { description: text, tools: textOrTexts },
        keys: words("name agent model tools"),
        replaced: { mode: { by: "agent" } },
      },
      agent: {
        flaws: strictYaml,
        values: {
          description: text,
          target: oneOf("vscode github-copilot"),
          tools: textOrTexts,
          "disable-model-invocation": boolean,
          "user-invocable": boolean,
        },
        keys: ["hooks"],
        replaced: { infer: { by: "disable-model-invocation", negated: true } },
      },
      mcp: { ...mcp, flaws: strictJson, bareServers: true },
      ".vscode/mcp.json": mcp,
      settings: { flaws: strictJson },
      hook: {
        flaws: { ...strictJson, ...all("dropped", "empty-matcher", "model-handler") },
        defaultTimeout: "30 seconds",
        typeOptional: true,
        commandKeys: ["bash", "powershell"],
        timeoutKeys: ["timeout"],
        takesGroups: true,
        starFails: /^[a-z]/,
      },
      plugin: pluginManifest(
        "agents skills commands hooks mcpServers lspServers",
        { category: text, tags: texts },
        { barePaths: true },
      ),
      "agent-plugins.json": agentPluginsManifest(),
      "marketplace.json": pluginList(person("owner")),
      ".plugin/marketplace.json": pluginList(person("owner")),
      ".github/plugin/marketplace.json": pluginList(person("owner")),
      other: { values: { [`${JOB}.steps`]: { is: ["list"] } }, required: [`${JOB}.steps.0`] },
    },
    extraFiles: [
      ...["yml", "yaml"].map(
        (end) => ({ path: `.github/workflows/copilot-setup-steps.${end}`, kind: "other", format: "yaml" }) as const,
      ),
      ...[".plugin", ".github/plugin"].flatMap(
        (folder) =>
          [
            { path: `${folder}/plugin.json`, kind: "plugin", format: "json" },
            { path: `${folder}/marketplace.json`, kind: "other", format: "json" },
          ] as const,
      ),
      {
        path: "plugin.json",
        holds: new RegExp(`"${AGENT_PLUGINS_SCHEMA}`),
        schema: "agent-plugins.json",
        kind: "plugin",
        format: "json",
      },
      {
        path: "plugin.json",
        holds: /^(?!.*"\$schema").*"(?:agents|skills|mcpServers|lspServers)"\s*:/s,
        kind: "plugin",
        format: "json",
      },
      { path: "marketplace.json", holds: /^(?=.*"owner"\s*:).*"plugins"\s*:/s, kind: "other", format: "json" },
    ],
    unread: {
      ".copilotignore": "Use content exclusion in the repository's settings on GitHub, or a hook.",
      ".github/copilot{_instructions,-instruction,.instructions}.md": "Rename it to `.github/copilot-instructions.md`.",
    },
    shadowed: { ".github/mcp.json": ".mcp.json" },
  };
}
