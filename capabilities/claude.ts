/** What Claude Code supports, and the schema that lint checks its files with. */
import { degraded, eventsNamed, native, sameKeys, traitsNamed, unverified } from "./claims.ts";
import { pathsOrInline, person, pluginList, pluginManifest, under } from "./plugin-schemas.ts";
import {
  all,
  boolean,
  count,
  each,
  type FileSchema,
  loadsAllBut,
  mapping,
  NOT_JSON,
  oneOf,
  type ToolSchema,
  text,
  textOrTexts,
  texts,
  type ValueType,
  words,
} from "./schema-types.ts";
import { hookTraits, permissionTraits, sameTools } from "./shared-facts.ts";
import type { Capabilities, EventFacts, HandlerType, HookFacts, KindFacts, Support } from "./types.ts";

const measured = { measured: "Claude Code 2.1.358" };
const docs = (page: string) => ({ docs: `https://code.claude.com/docs/en/${page}` });

const promptKeys = () =>
  sameKeys(
    "description when_to_use argument-hint arguments disable-model-invocation user-invocable allowed-tools " +
      "disallowed-tools model effort context agent background shell hooks",
  );
const promptTraits = () => ({
  "argument-text": native(measured),
  "positional-arguments": native(measured),
  "shell-blocks": native(measured),
  "file-mentions": native(measured),
  background: native(docs("skills")),
});

/** The source names tools as Claude Code does, so this is also the list of tools that a source may name. */
const TOOLS =
  "Read Write Edit MultiEdit NotebookEdit Glob Grep LS Bash BashOutput KillShell PowerShell Monitor WebFetch WebSearch " +
  "Agent Task Skill SlashCommand TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop AskUserQuestion " +
  "EnterPlanMode ExitPlanMode EnterWorktree ExitWorktree LSP ToolSearch SendMessage NotebookRead CronCreate CronDelete " +
  "CronList ListMcpResourcesTool ReadMcpResourceTool";

const EFFORTS = ["low", "medium", "high", "xhigh", "max"];
const SETTINGS_EFFORTS = ["low", "medium", "high", "xhigh"];
const RESERVED_SERVERS = ["workspace", "claude-in-chrome", "computer-use", "ide"];

export const facts = (): Capabilities => ({
  id: "claude",
  name: "Claude Code",
  evidence: measured,
  cli: { command: "claude", package: "@anthropic-ai/claude-code" },
  plugin: {
    noun: "Claude Code plugin",
    manifests: [".claude-plugin/plugin.json"],
    marketplaces: [".claude-plugin/marketplace.json"],
    rootVariables: ["CLAUDE_PLUGIN_ROOT"],
    dataVariables: ["CLAUDE_PLUGIN_DATA"],
    parts: {
      skills: ["skills"],
      commands: ["commands"],
      agents: ["agents"],
      hooks: ["hooks/hooks.json"],
      mcpServers: [".mcp.json"],
    },
    additive: ["skills", "hooks", "mcpServers"],
    enabledBy: {
      files: [".claude/settings.json", ".claude/settings.local.json"],
      plugins: "enabledPlugins",
      marketplaceFolder: ["extraKnownMarketplaces", "*", "source", "path"],
    },
    untranslated: {
      lspServers: "language servers",
      ".lsp.json": "language servers",
      outputStyles: "output styles",
      "output-styles/": "output styles",
      "workflows/": "workflows",
      "monitors/": "monitors",
      "themes/": "themes",
      "bin/": "programs for the PATH",
      "settings.json": "default settings",
      userConfig: "questions to the user",
      channels: "message channels",
      dependencies: "other plugins that it depends on",
    },
    evidence: measured,
  },
  approvals: [
    { kinds: ["mcp"], step: "approve the project's MCP servers when Claude Code asks" },
    { kinds: ["settings"], step: "trust the folder, or the project's allow rules are ignored" },
  ],
  names: {
    skill: { reserved: ["synced"], ignoresCase: true, evidence: measured },
    agent: { form: { pattern: /^[^-]/, words: "starts with something other than `-`" }, evidence: measured },
    mcp: { reserved: RESERVED_SERVERS, evidence: measured },
  },
  kinds: {
    instructions: {
      support: native(measured),
      nested: ["CLAUDE.md"],
      fallback: ["AGENTS.md"],
      imports: "files",
      importDepth: 4,
      traits: { imports: native(measured), "outside-imports": native(measured) },
    },
    rule: {
      support: native(measured),
      keys: { description: "description" },
      traits: { globs: native(measured), scope: native(measured), imports: native(measured) },
      otherKeys: ["paths"],
      toleratesKeys: true,
    },
    skill: {
      support: native(measured),
      keys: { ...promptKeys(), ...sameKeys("paths license compatibility metadata") },
      traits: { ...promptTraits(), scope: native(measured), "folder-variable": native(measured) },
      toleratesKeys: true,
      reads: [{ path: ".claude/skills", copies: "one" }],
      caps: { description: { limit: 1536, unit: "characters", loss: "the description is cut there" } },
    },
    command: { support: native(measured), keys: promptKeys(), traits: promptTraits(), toleratesKeys: true },
    agent: {
      support: native(measured),
      keys: sameKeys(
        "description tools disallowedTools model effort color memory mcpServers maxTurns background permissionMode " +
          "isolation hooks skills",
      ),
      traits: { readonly: native(measured), background: native(docs("sub-agents")) },
      otherKeys: ["initialPrompt"],
      toleratesKeys: true,
    },
    mcp: {
      support: native(measured),
      keys: sameKeys("command args env url headers timeout oauth"),
      traits: {
        http: native(measured),
        sse: native(measured),
        oauth: native(docs("mcp")),
        ws: native(docs("mcp")),
        variables: native(measured),
        "address-variables": native(measured),
        "variable-defaults": native(measured),
        "agent-only": native(docs("sub-agents")),
        excludeTools: native(docs("permissions")),
      },
      otherKeys: ["alwaysLoad", "bareElicitationCapability", "headersHelper"],
    },
    settings: { support: native(measured), keys: { model: "model", effort: "effortLevel" }, traits: permissions() },
    environment: {
      support: unverified("its desktop app has not been tested with launch.json"),
      traits: {
        setup: degraded(
          measured,
          "it has no setup step, so a hook runs it at the first session in a new worktree",
          "To turn this off, write `x-claude: { setup: false }`.",
        ),
        "dev-commands": unverified("its desktop app has not been tested with launch.json"),
      },
    },
    hook: hook(),
    ignore: ignore(),
  },
  tools: sameTools(TOOLS),
  mcpTools: { one: "mcp__SERVER__TOOL", server: "mcp__SERVER" },
  models: {
    own: /^(?:inherit|default|(?:sonnet|opus|haiku|fable|best|opusplan)(?:\[1m\])?)$|claude/i,
    efforts: EFFORTS,
    settingsEfforts: SETTINGS_EFFORTS,
  },
  mentions: { agent: "the NAME subagent", skill: "/NAME" },
});

const noModel: HandlerType[] = ["command", "http", "mcp_tool"];
const atStart: HandlerType[] = ["command", "mcp_tool"];

export const hookEvents = (): Record<string, EventFacts> => ({
  ...eventsNamed("PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionDenied", { matcher: "tool" }),
  UserPromptSubmit: { matcher: false, defaultSeconds: 30 },
  ...eventsNamed("Stop PostToolBatch TaskCreated TaskCompleted TeammateIdle", { matcher: false }),
  ...eventsNamed("UserPromptExpansion SubagentStop", { matcher: "text" }),
  SessionStart: { matcher: ["startup", "resume", "clear", "compact", "fork"], handlers: atStart },
  Setup: { matcher: ["init", "maintenance"], handlers: atStart },
  ...eventsNamed("PreCompact PostCompact", { matcher: ["manual", "auto"], handlers: noModel }),
  ...eventsNamed(
    "SessionEnd Notification SubagentStart StopFailure ConfigChange DirectoryAdded FileChanged InstructionsLoaded " +
      "Elicitation ElicitationResult",
    { matcher: "text", handlers: noModel },
  ),
  ...eventsNamed("CwdChanged MessageDisplay WorktreeCreate WorktreeRemove", { matcher: false, handlers: noModel }),
  ...eventsNamed("Interrupt PreModelSwitch PostModelSwitch"),
});

const HOOK_TOOLS =
  "Bash PowerShell Read Write Edit MultiEdit NotebookEdit Glob Grep LS WebFetch WebSearch Agent Task Skill TodoWrite " +
  "AskUserQuestion ExitPlanMode";

const hook = (): HookFacts => ({
  support: native(measured),
  keys: sameKeys(
    "timeout args url headers allowedEnvVars server tool input prompt model statusMessage async asyncRewake shell if " +
      "once continueOnBlock",
  ),
  traits: {
    ...hookTraits(measured),
    commandWindows: degraded(measured, "it runs the same command on every operating system"),
  },
  events: Object.fromEntries(Object.entries(hookEvents()).map(([name, facts]) => [name, { ...facts, claude: name }])),
  handlers: ["command", "http", "mcp_tool", "prompt", "agent"],
  timeoutUnit: "seconds",
  defaultSeconds: 600,
  matcherSyntax: "names-or-regex",
  tools: Object.fromEntries(HOOK_TOOLS.split(" ").map((name) => [name, [name]])),
  mcpTool: "mcp__SERVER__TOOL",
});

const permissions = (): Record<string, Support> => ({
  ...permissionTraits(measured),
  ...traitsNamed("allow ask deny default-mode", native(measured)),
  "write-pattern": degraded(
    measured,
    "it never matches a `Write(path)` rule, so it also gets `Edit(path)`, which covers every change to the file",
    "Write `Edit(path)`.",
  ),
  "protected-reason": degraded(measured, "its rules have no message, so the model does not get the `reason`"),
});

const ignore = (): KindFacts => ({
  support: degraded(
    measured,
    "it has no ignore file, so each pattern becomes a `Read` deny rule, which also blocks edits but not `grep -r`",
  ),
});

export function schema(): ToolSchema {
  const flag: ValueType = { ...boolean, lenient: true };
  const effort: ValueType = { oneOf: EFFORTS, is: ["count"] };
  const mode = oneOf("default manual acceptEdits auto dontAsk bypassPermissions plan");
  const models = { examples: words("inherit sonnet opus haiku fable"), costly: "opus" };

  const otherTools = words(
    "RemoteTrigger TeamCreate TeamDelete TodoRead PushNotification ScheduleWakeup KillBash MCPSearch",
  );

  const prompt: FileSchema = {
    otherTools,
    flaws: { preamble: "garbled" },
    dropsListDescription: true,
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
    inert: [{ key: "agent", unless: { context: "fork" }, why: "it has an effect only with `context: fork`" }],
    loadsWith: loadsAllBut(),
    positionalArguments: true,
    toolLists: { allowed: "allowed-tools", denied: "disallowed-tools", approves: true },
    models,
    builtInAgents: words("Explore Plan general-purpose"),
    placeholder: "$ARGUMENTS",
    shellBlock: "common",
  };

  const agent: FileSchema = {
    otherTools,
    flaws: { preamble: "dropped" },
    dropsListDescription: true,
    values: {
      "allowed-tools": textOrTexts,
      name: text,
      description: text,
      model: text,
      permissionMode: mode,
      memory: { ...oneOf("user project local"), tolerated: true },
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
    loadsWith: { "odd-name": true },
    toolLists: { allowed: "tools", denied: "disallowedTools" },
    models,
  };

  const vital = (type: ValueType): ValueType => ({ ...type, onWrongValue: "dropped" });
  const settings: FileSchema = {
    flaws: all("dropped", ...NOT_JSON),
    values: {
      model: text,
      effortLevel: { oneOf: SETTINGS_EFFORTS, tolerated: true },
      env: mapping,
      permissions: mapping,
      "permissions.allow": texts,
      "permissions.ask": texts,
      "permissions.deny": texts,
      "permissions.defaultMode": mode,
      "permissions.additionalDirectories": vital(texts),
      ...each("includeCoAuthoredBy alwaysThinkingEnabled enableAllProjectMcpServers", vital(boolean)),
      ...each("outputStyle attribution.commit attribution.pr", vital(text)),
      ...each("statusLine enabledPlugins sandbox", vital(mapping)),
      cleanupPeriodDays: vital({ is: ["size"] }),
      "statusLine.type": oneOf("command"),
      "statusLine.command": text,
      disableAllHooks: boolean,
      ...each("enabledMcpjsonServers disabledMcpjsonServers", { ...texts, tolerated: true }),
    },
    required: words("statusLine.type statusLine.command"),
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
      pathTools: words("Read Edit"),
      unapprovable: words("watch setsid ionice flock"),
      bypass: ["defaultMode", "bypassPermissions"],
    },
  };

  const HANDLER = "hooks.*.*.hooks.*";
  const manifest = pluginManifest(
    "commands agents skills hooks mcpServers lspServers outputStyles",
    {
      displayName: text,
      commands: pathsOrInline,
      "commands.*": { ...mapping, inList: ["text"], needs: [["source", "content"]] },
      "lspServers.*": { ...mapping, inList: ["text"], needs: ["command", "extensionToLanguage"] },
      ...each("userConfig settings", mapping),
      "userConfig.*": { ...mapping, needs: words("type title description") },
      "userConfig.*.type": oneOf("string number boolean directory file"),
      ...each("defaultEnabled userConfig.*.sensitive userConfig.*.required", boolean),
      ...each("dependencies channels", { is: ["list"] }),
      "dependencies.*": { is: ["text", "mapping"], needs: ["name"] },
      "channels.*": { ...mapping, needs: ["server"] },
    },
    {
      folder: ".claude-plugin",
      folders: words("commands agents skills hooks output-styles"),
      rootVariable: "CLAUDE_PLUGIN_ROOT",
      endings: { agents: [".md"], hooks: [".json"], lspServers: [".json"], mcpServers: words(".json .mcpb .dxt") },
      hookKeys: ["hooks", "modules"],
      checksMetadata: true,
      decidesFormats: true,
    },
  );
  const list = pluginList({
    ...person("owner"),
    metadata: mapping,
    ...each("description version metadata.description metadata.version metadata.pluginRoot", text),
    ...under("plugins.*", {
      ...manifest.values,
      ...person("author"),
      homepage: { is: ["url"] },
      ...each("version category source.ref", text),
      "source.sha": { ...text, matches: [/^[a-f\d]{40}$/, "a commit's full hash"] },
      tags: texts,
      strict: boolean,
    }),
  });

  return {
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
        reservedNames: RESERVED_SERVERS,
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
      plugin: { ...manifest, rejectsNull: true },
      ".claude-plugin/marketplace.json": {
        ...list,
        required: ["owner", ...(list.required ?? [])],
        rejectsNull: true,
        plugin: manifest.plugin,
        marketplace: {
          name: /^[A-Za-z\d][\w.-]*$/,
          reservedNames: ["inline", "builtin"],
          sources: {
            github: ["repo"],
            url: ["url"],
            "git-subdir": ["url", "path"],
            npm: ["package"],
            archive: ["url"],
            command: ["command"],
          },
          rootKey: "metadata.pluginRoot",
        },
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
}
