import { degraded, MEASURED, native, sameKeys, unverified } from "./claims.ts";
import { denialsAsToolList } from "./common.ts";
import { hook, ignore, permissions } from "./hooks/copilot.ts";
import type { Capabilities } from "./types.ts";

const measured = MEASURED.copilot;
const noEffect = unverified("the key is documented, but had no effect in the CLI with a custom provider");
const promptTraits = {
  "argument-text": native(measured),
  "positional-arguments": native(measured),
  "allowed-tools": unverified("it loads `allowed-tools`, but whether that approves anything was not measured"),
};
const promptKeys = sameKeys("description argument-hint disable-model-invocation user-invocable allowed-tools");

export const copilot: Capabilities = {
  id: "copilot",
  name: "GitHub Copilot",
  evidence: measured,
  sharesFolder: true,
  cli: { command: "copilot", package: "@github/copilot" },
  approvals: [{ kinds: ["hook", "mcp", "settings"], step: "trust the folder, or hooks and MCP servers are skipped" }],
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
        "nested-file": unverified("it loads a folder's AGENTS.md in VS Code only with `chat.useNestedAgentsMdFiles`"),
      },
      otherKeys: ["applyTo", "excludeAgent", "name"],
      reads: [{ path: ".claude/rules", copies: "both", unless: { excludeAgent: "cloud-agent" } }],
    },
    skill: {
      support: native(measured),
      keys: { ...promptKeys, ...sameKeys("license compatibility metadata") },
      traits: promptTraits,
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
          loss: "agf cuts the description, or the skill would be dropped",
          cut: true,
        },
      },
    },
    command: {
      support: degraded(measured, "its CLI has no prompt files, so each command is a skill that only you can start"),
      keys: promptKeys,
      traits: promptTraits,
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
        oauth: native(measured),
      },
      otherKeys: ["tools", "oauthClientId", "oauthScopes", "envFile", "dev", "sandboxEnabled", "sandbox"],
    },
    settings: {
      support: native(measured),
      keys: { model: "model", effort: "effortLevel" },
      traits: { ...permissions, model: noEffect, effort: noEffect },
    },
    hook,
    ignore,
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
};
