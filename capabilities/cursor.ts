import { degraded, native, sameKeys } from "./claims.ts";
import { hook, ignore, permissions } from "./hooks/cursor.ts";
import type { Capabilities } from "./types.ts";

const docs = (page: string) => ({ docs: `https://cursor.com/docs/${page}` });
const rules = native(docs("rules"));
const mcp = native(docs("mcp"));

export const cursor: Capabilities = {
  id: "cursor",
  name: "Cursor",
  evidence: docs("rules"),
  cli: { command: "cursor-agent" },
  approvals: [{ kinds: ["hook"], step: "trust the workspace, or project hooks do not run" }],
  kinds: {
    instructions: {
      support: rules,
      nested: ["AGENTS.md", "CLAUDE.md"],
      nestedCopies: "one",
      reads: [{ path: "CLAUDE.md", copies: "one" }],
    },
    rule: {
      support: rules,
      keys: { description: "description" },
      traits: { globs: rules, scope: rules, described: rules, manual: rules },
      otherKeys: ["globs", "alwaysApply"],
      caps: { file: { limit: 102_400, unit: "bytes", loss: "the text past it is cut" } },
    },
    skill: {
      support: native(docs("skills")),
      keys: sameKeys("description paths disable-model-invocation user-invocable license compatibility metadata"),
      traits: { scope: native(docs("skills")), workspaces: native(docs("skills")) },
      otherKeys: ["icon", "color"],
      toleratesKeys: true,
      reads: [
        { path: ".cursor/skills", copies: "unknown" },
        { path: ".agents/skills", copies: "unknown" },
        { path: ".claude/skills", copies: "unknown" },
        { path: ".codex/skills", copies: "unknown" },
      ],
    },
    command: {
      support: degraded(
        docs("skills"),
        "skills have replaced its commands, so each is a skill that only you can start",
      ),
      keys: sameKeys("description disable-model-invocation user-invocable"),
    },
    agent: {
      support: native(docs("subagents")),
      keys: { ...sameKeys("description model readonly"), background: "is_background" },
      traits: {
        tools: degraded(
          docs("subagents"),
          "it has no tool list; a subagent whose tools cannot write is made read-only",
        ),
      },
      otherKeys: ["is_background"],
      reads: [{ path: ".claude/agents", copies: "one" }],
    },
    mcp: {
      support: mcp,
      keys: sameKeys("command args env url headers"),
      traits: { http: mcp, sse: mcp, variables: mcp, "address-variables": mcp, "workspace-folder": mcp, oauth: mcp },
      otherKeys: ["envFile", "auth"],
    },
    settings: { support: native(docs("cli/reference/permissions")), traits: permissions },
    review: {
      support: native(docs("bugbot")),
      caps: { file: { limit: 30_000, unit: "characters", loss: "the text past it is cut" } },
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
    hook,
    ignore,
  },
  models: { own: /^(?:composer|fast$)/i },
  mentions: { agent: "the NAME subagent", skill: "/NAME" },
};
