import { claude as registry } from "../claude.ts";
import { NAME_RULES } from "../names.ts";
import type { FileSchema, ToolSchema, ValueType } from "./types.ts";
import { all, boolean, count, mapping, NOT_JSON, oneOf, text, textOrTexts, texts, words } from "./values.ts";

const flag: ValueType = { ...boolean, lenient: true };
const effort: ValueType = { oneOf: registry.models?.efforts, is: ["count"] };
const mode = oneOf("default manual acceptEdits auto dontAsk bypassPermissions plan");
const models = { examples: words("inherit sonnet opus haiku fable"), costly: "opus" };

const otherTools = words(
  "RemoteTrigger TeamCreate TeamDelete TodoRead PushNotification ScheduleWakeup KillBash MCPSearch",
);

const prompt: FileSchema = {
  otherTools,
  flaws: { preamble: "garbled" },
  values: {
    name: text,
    description: text,
    model: text,
    context: oneOf("fork"),
    "disable-model-invocation": flag,
    "user-invocable": flag,
    "allowed-tools": textOrTexts,
    "disallowed-tools": textOrTexts,
    effort,
    shell: oneOf("bash powershell"),
    metadata: mapping,
  },
  inert: [{ key: "agent", unless: { context: "fork" }, why: "it counts only with `context: fork`" }],
  lenient: true,
  toolLists: { allowed: "allowed-tools", denied: "disallowed-tools", approves: true },
  models,
  builtInAgents: words("Explore Plan general-purpose"),
  placeholder: "$ARGUMENTS",
  shellBlock: "common",
};

const agent: FileSchema = {
  otherTools,
  flaws: { preamble: "dropped" },
  values: {
    name: text,
    description: text,
    model: text,
    permissionMode: mode,
    memory: oneOf("user project local"),
    isolation: oneOf("worktree"),
    maxTurns: count,
    background: flag,
    disallowedTools: textOrTexts,
    skills: textOrTexts,
    mcpServers: { is: ["list", "mapping", "text"] },
    effort,
  },
  inert: words("hooks mcpServers permissionMode").map((key) => ({
    key,
    inPlugin: true,
    why: "a plugin's subagent may not set it",
  })),
  unguarded: { permissionMode: "bypassPermissions" },
  name: /^[a-z0-9][a-z0-9-]*$/,
  toolLists: { allowed: "tools", denied: "disallowedTools" },
  models,
};

const settings: FileSchema = {
  flaws: all("dropped", ...NOT_JSON),
  values: {
    model: text,
    effortLevel: { oneOf: registry.models?.settingsEfforts },
    env: mapping,
    permissions: mapping,
    "permissions.allow": texts,
    "permissions.ask": texts,
    "permissions.deny": texts,
    "permissions.defaultMode": mode,
    disableAllHooks: boolean,
  },
  keys: words(
    "agent allowedHttpHookUrls alwaysThinkingEnabled apiKeyHelper attribution autoMemoryEnabled autoUpdatesChannel " +
      "availableModels awsAuthRefresh awsCredentialExport bashOutputMaxChars claudeMdExcludes cleanupPeriodDays " +
      "companyAnnouncements defaultShell disableAllHooks disabledMcpjsonServers enableAllProjectMcpServers " +
      "enabledMcpjsonServers enabledPlugins env extraKnownMarketplaces fileSuggestion forceLoginMethod hooks " +
      "includeCoAuthoredBy includeGitInstructions language outputStyle permissions plansDirectory pluginConfigs " +
      "respectGitignore sandbox showThinkingSummaries spinnerTipsEnabled spinnerTipsOverride spinnerVerbs statusLine worktree",
  ),
  permissions: {
    at: "permissions",
    shell: "Bash",
    pathless: { Write: "Edit", NotebookEdit: "Edit", Glob: "Read" },
    prefixes: { WebFetch: "domain:" },
    unapprovable: words("watch setsid ionice flock"),
    bypass: ["defaultMode", "bypassPermissions"],
  },
};

const HANDLER = "hooks.*.*.hooks.*";
const paths: ValueType = { is: ["text", "list", "mapping"] };
const components = words("commands agents skills hooks mcpServers lspServers outputStyles");

export const claude: ToolSchema = {
  files: {
    instructions: { importDepth: 4 },
    rule: {
      flaws: all("always-on", "preamble", "bare-item", "foreign-globs-key"),
      globTraps: [
        { pattern: /^\.\//, effect: "never matches a pattern that starts with `./`", write: "/" },
        { pattern: /^!/, effect: "does not exclude files with `!`" },
      ],
    },
    skill: prompt,
    command: prompt,
    agent,
    settings,
    mcp: {
      flaws: all("dropped", ...NOT_JSON),
      types: { stdio: "stdio", "streamable-http": "remote" },
      reservedNames: NAME_RULES.claude?.mcp?.reserved,
    },
    hook: {
      flaws: all("dropped", ...NOT_JSON),
      values: {
        [`${HANDLER}.async`]: boolean,
        [`${HANDLER}.once`]: boolean,
        [`${HANDLER}.url`]: { is: ["url"] },
        [`${HANDLER}.headers`]: mapping,
      },
      defaultTimeout: "600 seconds for a command",
      onlyFor: { async: ["command"], model: ["prompt", "agent"] },
    },
    plugin: {
      flaws: all("dropped", ...NOT_JSON),
      values: {
        ...Object.fromEntries(components.map((key) => [key, paths])),
        agents: textOrTexts,
        skills: textOrTexts,
        description: text,
        author: mapping,
        repository: text,
        keywords: texts,
        license: text,
      },
      keys: [
        ...components,
        ...words(
          "name version description author homepage repository license keywords userConfig channels dependencies",
        ),
      ],
      plugin: {
        folder: ".claude-plugin",
        components,
        folders: words("commands agents skills hooks output-styles"),
        rootVariable: "CLAUDE_PLUGIN_ROOT",
      },
    },
    ".claude-plugin/marketplace.json": {
      flaws: all("dropped", ...NOT_JSON),
      values: { name: text, owner: mapping, plugins: { is: ["list"] } },
      required: words("name owner plugins plugins.*.name plugins.*.source"),
      pluginsAt: "plugins.*.source",
    },
  },
  extraFiles: [
    { path: ".claude-plugin/plugin.json", kind: "plugin", format: "json" },
    { path: ".claude-plugin/marketplace.json", kind: "other", format: "json" },
  ],
  unread: {
    ".claudeignore": "Add `Read(...)` rules to `permissions.deny` in `.claude/settings.json`.",
    ".claude/agent/*.md": "Move it to `.claude/agents/`.",
    ".claude/command/*.md": "Move it to `.claude/commands/`.",
    ".claude/rule/*.md": "Move it to `.claude/rules/`.",
    ".claude/skill/*/SKILL.md": "Move its folder to `.claude/skills/`.",
    ".claude/{,hooks/}hooks.json": "Move its `hooks` into `.claude/settings.json`.",
    ".claude/mcp.json": "Move it to `.mcp.json` at the root.",
  },
  configLines:
    /^(?:context: *fork$|allowed-tools:|disable-model-invocation:|agent: *(?:Explore|Plan|general-purpose)$|type: *"?(?:command|prompt)"?,?$|(?:type|event): *"?(?:(?:Pre|Post)ToolUse|Session(?:Start|End)|UserPromptSubmit|(?:Subagent)?Stop|Notification)\b)/,
};
