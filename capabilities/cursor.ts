/** What Cursor supports, and the schema that lint checks its files with. */
import { degraded, eventsNamed, native, sameKeys, unverified } from "./claims.ts";
import { person, pluginList, pluginManifest } from "./plugin-schemas.ts";
import { boolean, each, mapping, type ToolSchema, text, texts, words } from "./schema-types.ts";
import { hookTraits, permissionTraits } from "./shared-facts.ts";
import type { Capabilities, HookFacts, KindFacts, Support } from "./types.ts";

const docs = (page: string) => ({ docs: `https://cursor.com/docs/${page}` });
const rules = native(docs("rules"));
/** The code of its SDK, which holds the agent's local runtime. */
const runtime = { docs: "https://www.npmjs.com/package/@cursor/sdk/v/1.5.3" };
const mcp = native(docs("mcp"));

export const facts = (): Capabilities => ({
  id: "cursor",
  name: "Cursor",
  evidence: docs("rules"),
  cli: { command: "cursor-agent" },
  plugin: {
    noun: "Cursor plugin",
    manifests: [".cursor-plugin/plugin.json"],
    marketplaces: [".cursor-plugin/marketplace.json"],
    rootVariables: ["CURSOR_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"],
    parts: {
      rules: ["rules"],
      skills: ["skills"],
      commands: ["commands"],
      agents: ["agents"],
      hooks: ["hooks/hooks.json"],
      mcpServers: ["mcp.json"],
    },
    untranslated: { variables: "questions to the user" },
    evidence: docs("reference/plugins"),
  },
  approvals: [{ kinds: ["hook"], step: "trust the workspace, or project hooks do not run" }],
  kinds: {
    instructions: {
      support: rules,
      nested: ["AGENTS.md", "CLAUDE.md"],
      nestedCopies: "one",
      caps: { file: { limit: 102_400, unit: "bytes", loss: "the text after the limit is cut off", perFile: true } },
      reads: [{ path: "CLAUDE.md", copies: "one" }],
    },
    rule: {
      support: rules,
      keys: { description: "description" },
      traits: { globs: rules, scope: rules, described: rules, manual: rules },
      otherKeys: ["globs", "alwaysApply"],
    },
    skill: {
      support: native(docs("skills")),
      keys: sameKeys(
        "description argument-hint paths disable-model-invocation user-invocable license compatibility metadata",
      ),
      traits: { scope: native(docs("skills")), workspaces: native(docs("skills")) },
      otherKeys: ["icon", "color"],
      toleratesKeys: true,
      reads: [
        { path: ".cursor/skills", copies: "one" },
        { path: ".agents/skills", copies: "one" },
        { path: ".claude/skills", copies: "one" },
        { path: ".codex/skills", copies: "one" },
      ],
    },
    command: {
      support: degraded(
        docs("skills"),
        "it has replaced commands with skills, so each command becomes a skill that only you can start",
      ),
      keys: sameKeys("description argument-hint disable-model-invocation user-invocable"),
    },
    agent: {
      support: native(docs("subagents")),
      keys: { ...sameKeys("description model readonly"), background: "is_background" },
      traits: {
        tools: degraded(
          docs("subagents"),
          "it is not known to enforce a tool list; a subagent whose tools cannot write is made read-only",
        ),
      },
      otherKeys: ["is_background"],
      reads: [{ path: ".claude/agents", copies: "one" }],
    },
    mcp: {
      support: mcp,
      keys: sameKeys("command args env cwd url headers"),
      traits: {
        http: mcp,
        sse: mcp,
        variables: mcp,
        "address-variables": mcp,
        "variable-defaults": native(runtime),
        "workspace-folder": unverified(
          "its editor is documented to fill in `${workspaceFolder}`, but its SDK passes that text on as it is",
          "Write a path from the project's root, or use an environment variable.",
        ),
        oauth: mcp,
      },
      otherKeys: ["envFile", "auth"],
    },
    settings: { support: native(docs("cli/reference/permissions")), traits: permissions() },
    review: {
      support: native(docs("bugbot")),
      caps: { file: { limit: 30_000, unit: "characters", loss: "the text after the limit is cut off" } },
    },
    environment: {
      support: native(docs("cloud-agent/setup")),
      keys: sameKeys("install terminals"),
      traits: {
        setup: native(docs("configuration/worktrees")),
        "setup-windows": native(docs("configuration/worktrees")),
      },
      otherKeys: (
        "snapshot build image start user ports repositoryDependencies agentCanUpdateSnapshot egressMode egressAllowlist " +
        "mcpServerAllowlist disableAllMcpServers chromeExecutablePath enable_testing"
      ).split(" "),
    },
    hook: hook(),
    ignore: ignore(),
  },
  models: { own: /^(?:composer|fast$)/i },
  mentions: { agent: "the NAME subagent", skill: "/NAME" },
});

const hooks = docs("hooks");
const cliRules = docs("cli/reference/permissions");

const hook = (): HookFacts => ({
  support: native(hooks),
  keys: sameKeys("timeout failClosed loop_limit prompt model"),
  traits: {
    ...hookTraits(hooks),
    "below-git-root": unverified("its CLI may load hooks only from the git root, and this project is in a subfolder"),
    prompt: unverified("its prompt hooks get its own payload, and cloud agents do not run them"),
  },
  events: {
    preToolUse: { claude: "PreToolUse", matcher: "tool" },
    postToolUse: { claude: "PostToolUse", matcher: "tool" },
    postToolUseFailure: { claude: "PostToolUseFailure", matcher: "tool" },
    beforeShellExecution: { claude: "PreToolUse", only: "shell", matcher: "text" },
    beforeMCPExecution: { claude: "PreToolUse", only: "mcp" },
    afterMCPExecution: { claude: "PostToolUse", only: "mcp" },
    sessionStart: { claude: "SessionStart", matcher: false, values: ["startup"] },
    sessionEnd: { claude: "SessionEnd", matcher: false },
    beforeSubmitPrompt: { claude: "UserPromptSubmit", matcher: "text" },
    // A follow-up would start again a turn that the user has broken off.
    stop: { claude: "Stop", matcher: "text", unlessStatus: ["aborted", "error"] },
    subagentStart: { claude: "SubagentStart", matcher: "text" },
    subagentStop: { claude: "SubagentStop", matcher: "text" },
    preCompact: { claude: "PreCompact", matcher: false },
    ...eventsNamed(
      "afterShellExecution beforeReadFile afterFileEdit afterAgentResponse afterAgentThought beforeTabFileRead " +
        "afterTabFileEdit",
      { matcher: "text" },
    ),
    workspaceOpen: { matcher: false },
  },
  handlers: ["command", "prompt"],
  timeoutUnit: "seconds",
  matcherSyntax: "unanchored",
  matcherLooksAhead: true,
  tools: {
    Shell: ["Bash"],
    Read: ["Read"],
    Write: ["Write", "Edit"],
    Grep: ["Grep"],
    Delete: ["Delete"],
    Task: ["Agent"],
    Fetch: ["WebFetch"],
    WebFetch: ["WebFetch"],
    WebSearch: ["WebSearch"],
  },
  mcpTool: "MCP:TOOL",
  alsoRuns: {
    target: "claude",
    variable: "CURSOR_PROJECT_DIR",
    events: "PreToolUse PostToolUse Stop SubagentStop SessionStart SessionEnd PreCompact UserPromptSubmit".split(" "),
  },
});

const permissions = (): Record<string, Support> => ({
  ...permissionTraits(hooks),
  allow: degraded(cliRules, "its CLI reads the rule, but its editor ignores it and asks as usual"),
  deny: degraded(
    cliRules,
    "its CLI reads the rule but its editor does not, so a generated hook checks each call there",
  ),
});

const ignore = (): KindFacts => ({ support: native(docs("reference/ignore-file")) });

export function schema(): ToolSchema {
  return {
    files: {
      // From the schemas in https://github.com/cursor/plugins
      plugin: {
        ...pluginManifest(
          "commands agents skills rules hooks mcpServers",
          {
            ...each("displayName publisher logo category", text),
            tags: texts,
            ...each("variables minClientVersions", mapping),
          },
          { barePaths: true },
        ),
        isClosed: true,
        loadsWith: { "odd-version": true },
      },
      ".cursor-plugin/marketplace.json": pluginList({ ...person("owner"), "plugins.*.source": text }),
      ".cursorrules": { successor: { path: ".cursor/rules/project.mdc", header: { alwaysApply: true } } },
      rule: {
        flaws: { preamble: "dropped", "block-text": "garbled", "foreign-globs-key": "garbled" },
        values: { alwaysApply: boolean, description: text },
        inert: [
          { key: "globs", when: { alwaysApply: true }, why: "`alwaysApply: true` loads the rule for every file" },
        ],
        needsTrigger: true,
      },
      agent: {
        values: { name: text, description: text, model: text, readonly: boolean, is_background: boolean },
        name: /^[a-z0-9][a-z0-9-]*$/,
      },
      mcp: { types: { http: "remote", sse: "remote", "streamable-http": "remote" } },
      hook: { mergesCommands: true },
      ".cursor/environment.json": {
        flaws: { "trailing-comma": "dropped" },
        values: {
          snapshot: text,
          install: text,
          start: text,
          terminals: { is: ["list"] },
          "terminals.*.command": text,
        },
        required: ["terminals.*.command"],
        keys: words(
          "snapshot build image install start terminals name user ports repositoryDependencies agentCanUpdateSnapshot " +
            "egressMode egressAllowlist mcpServerAllowlist disableAllMcpServers chromeExecutablePath enable_testing",
        ),
      },
    },
    extraFiles: [
      { path: ".cursor/environment.json", kind: "other", format: "json" },
      { path: ".cursor-plugin/plugin.json", kind: "plugin", format: "json" },
      { path: ".cursor-plugin/marketplace.json", kind: "other", format: "json" },
    ],
    hostedFolders: ["/opt/cursor/"],
    configLines: /^alwaysApply:/,
  };
}
