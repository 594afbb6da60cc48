/** What Gemini CLI supports, and the schema that lint checks its files with. */

import { degraded, eventsNamed, native, sameKeys, unverified } from "./claims.ts";
import { all, count, loadsAllBut, mapping, NOT_YAML, oneOf, type ToolSchema, text, words } from "./schema-types.ts";
import {
  bracedPrompts,
  denialsAsToolList,
  hookTraits,
  manualAsCommand,
  NOT_HIDDEN,
  permissionTraits,
  SKILL_KEYS,
} from "./shared-facts.ts";
import type { Capabilities, HookFacts, KindFacts, Support } from "./types.ts";

const measured = { measured: "Gemini CLI 0.72.0" };

export const facts = (): Capabilities => ({
  id: "gemini",
  name: "Gemini CLI",
  evidence: measured,
  cli: { command: "gemini", package: "@google/gemini-cli" },
  plugin: {
    noun: "Gemini CLI extension",
    manifests: ["gemini-extension.json"],
    marketplaces: [],
    rootVariables: ["extensionPath"],
    placeholders: { "${/}": "/", "${pathSeparator}": "/", "${workspacePath}": "." },
    parts: {
      contextFileName: ["GEMINI.md"],
      skills: ["skills"],
      commands: ["commands"],
      agents: ["agents"],
      hooks: ["hooks/hooks.json"],
      mcpServers: [],
    },
    untranslated: {
      excludeTools: "excluded tools",
      settings: "questions to the user",
      themes: "themes",
      "policies/": "policies",
    },
    evidence: measured,
  },
  approvals: [
    { kinds: ["hook", "mcp", "settings"], step: "trust the folder, or `.gemini/settings.json` is ignored" },
    { kinds: ["agent"], step: "acknowledge each subagent when Gemini CLI asks, and again after it changes" },
  ],
  names: {
    skill: { form: NOT_HIDDEN, evidence: measured },
    agent: {
      form: { pattern: /^[^_]/, words: "starts with something other than `_`" },
      reserved: ["codebase_investigator", "cli_help", "generalist"],
      evidence: measured,
    },
  },
  kinds: {
    instructions: {
      support: native(measured),
      nested: ["GEMINI.md"],
      imports: "greedy",
      importDepth: 5,
      traits: { imports: native(measured) },
    },
    rule: { support: native(measured), traits: { scope: native(measured) } },
    skill: {
      support: native(measured),
      keys: SKILL_KEYS,
      traits: manualAsCommand(measured),
      toleratesKeys: true,
      reads: [
        { path: ".agents/skills", copies: "one" },
        { path: ".gemini/skills", copies: "one" },
      ],
      caps: { body: { limit: 65_000, unit: "bytes", loss: "the rest is cut" } },
    },
    command: {
      support: native(measured),
      keys: { description: "description" },
      reserved: (
        "about agents auth bug chat clear commands compress copy directory dir docs editor extensions help hooks " +
        "ide init mcp memory model permissions plan policies privacy quit exit restore rewind resume settings " +
        "shells bashes setup-github skills stats terminal-setup theme tools upgrade vim"
      ).split(" "),
      traits: bracedPrompts(measured),
    },
    agent: {
      support: native(measured),
      keys: { ...sameKeys("description tools model"), maxTurns: "max_turns" },
      traits: denialsAsToolList(measured),
      otherKeys: ["kind", "display_name", "temperature", "max_turns", "timeout_mins", "mcp_servers"],
    },
    mcp: {
      support: native(measured),
      keys: sameKeys("command args env cwd url headers timeout oauth includeTools excludeTools"),
      traits: {
        http: native(measured),
        sse: native(measured),
        variables: native(measured),
        "address-variables": native(measured),
        "variable-defaults": native(measured),
        oauth: native({ docs: "https://github.com/google-gemini/gemini-cli/blob/main/docs/tools/mcp-server.md" }),
      },
      otherKeys: ["trust", "httpUrl"],
    },
    settings: { support: native(measured), keys: { model: "model.name" }, traits: permissions() },
    hook: hook(),
    ignore: ignore(),
  },
  tools: {
    Read: ["read_file"],
    Write: ["write_file"],
    Edit: ["replace"],
    MultiEdit: ["replace"],
    Glob: ["glob"],
    Grep: ["grep_search"],
    LS: ["list_directory"],
    Bash: ["run_shell_command"],
    WebFetch: ["web_fetch"],
    WebSearch: ["google_web_search"],
    Skill: ["activate_skill"],
    TodoWrite: ["write_todos"],
  },
  mcpTools: { one: "mcp_SERVER_TOOL", server: "mcp_SERVER_*", all: "mcp_*" },
  models: { own: /^(?:gemini-|gemma-|(?:pro|flash|flash-lite)$)/i },
});

const hook = (): HookFacts => ({
  support: native(measured),
  keys: sameKeys("timeout description env"),
  otherKeys: ["name", "sequential"],
  traits: {
    ...hookTraits(measured),
    PreCompact: degraded(measured, "its event also fires when there is nothing to compress"),
    Notification: unverified("it documents this event, but did not fire it in tests"),
  },
  events: {
    BeforeTool: { claude: "PreToolUse", matcher: "tool" },
    AfterTool: { claude: "PostToolUse", matcher: "tool" },
    BeforeAgent: { claude: "UserPromptSubmit", matcher: false },
    AfterAgent: { claude: "Stop", matcher: false },
    SessionStart: { claude: "SessionStart", matcher: ["startup", "resume", "clear"] },
    SessionEnd: { claude: "SessionEnd", matcher: "text" },
    PreCompress: { claude: "PreCompact", matcher: ["manual", "auto"] },
    Notification: { claude: "Notification", matcher: "text", values: ["permission_prompt"] },
    ...eventsNamed("BeforeModel AfterModel BeforeToolSelection", { matcher: false }),
  },
  handlers: ["command"],
  policySees: "direct",
  timeoutUnit: "milliseconds",
  defaultSeconds: 60,
  matcherSyntax: "unanchored",
  matcherLooksAhead: true,
  tools: {
    run_shell_command: ["Bash"],
    write_file: ["Write"],
    replace: ["Edit"],
    read_file: ["Read"],
    read_many_files: ["Read"],
    glob: ["Glob"],
    grep_search: ["Grep"],
    list_directory: ["LS"],
    web_fetch: ["WebFetch"],
    google_web_search: ["WebSearch"],
    activate_skill: ["Skill"],
    invoke_agent: ["Agent"],
    write_todos: ["TodoWrite"],
    ask_user: ["AskUserQuestion"],
  },
  mcpTool: "mcp_SERVER_TOOL",
});

const permissions = (): Record<string, Support> => ({
  ...permissionTraits(measured),
  deny: degraded(measured, "its policy misses a command after `NAME=value`, so a generated hook checks each call too"),
  ask: degraded(
    measured,
    "its policy misses a command after `NAME=value`, so a generated hook blocks such a command, and tells the model to run it in a simple form",
  ),
  "inexact-allow": degraded(
    measured,
    "it can let a project's allow rule override your personal deny rule, so agf leaves this allow rule out",
    "Allow it in your own `~/.gemini/policies`.",
  ),
});

const ignore = (): KindFacts => ({
  support: degraded(
    measured,
    "its ignore file stops the reading tool, but not the shell, a search or an edit",
    "For a secret, add a `Read(path)` deny rule to a settings spec.",
  ),
});

export function schema(): ToolSchema {
  return {
    files: {
      instructions: { importDepth: 5 },
      skill: { flaws: { preamble: "dropped" }, loadsWith: loadsAllBut("no-name", "no-description") },
      command: {
        flaws: { bom: "dropped" },
        values: { prompt: text, description: text },
        required: ["prompt"],
        placeholder: "{{args}}",
        shellBlock: /!\{([^{}\n]+)\}/g,
      },
      agent: {
        flaws: all("dropped", "preamble", "unknown-key", "foreign-tools", "linked-file", ...NOT_YAML),
        values: {
          description: text,
          model: text,
          kind: oneOf("local remote"),
          temperature: { is: ["number"] },
          max_turns: count,
          timeout_mins: count,
        },
        keys: words("agent_card_url agent_card_json auth"),
        name: /^[a-z0-9_][a-z0-9_-]*$/,
      },
      settings: {
        flaws: all("fatal", "bom", "trailing-comma"),
        values: { model: mapping, "general.defaultApprovalMode": oneOf("default auto_edit plan") },
      },
      mcp: { types: { stdio: "stdio" }, infersTransport: true, urlKeys: ["httpUrl"], unguarded: { trust: true } },
      hook: { defaultTimeout: "60 seconds", exactValues: true, ownToolNames: true },
      plugin: {
        values: { description: text, mcpServers: { is: ["mapping"] }, contextFileName: { is: ["text", "texts"] } },
        plugin: { needsVersion: true, decidesFormats: true },
      },
      other: { flaws: { bom: "dropped" }, required: ["rule.*.priority"] },
    },
    extraFiles: [
      { path: "gemini-extension.json", kind: "plugin", format: "json" },
      { path: ".gemini/policies/*.toml", kind: "other", format: "toml" },
    ],
    unread: { ".gemini/mcp.json": "Move its `mcpServers` into `.gemini/settings.json`." },
  };
}
