import { degraded, MEASURED, native, sameKeys, unverified } from "./claims.ts";
import { SKILL_KEYS } from "./common.ts";
import { hook, ignore, permissions } from "./hooks/codex.ts";
import type { Capabilities } from "./types.ts";

const measured = MEASURED.codex;
const inTheApp = unverified("its desktop app's environment.toml has not been tried");

export const codex: Capabilities = {
  id: "codex",
  name: "Codex",
  evidence: measured,
  cli: { command: "codex", package: "@openai/codex" },
  approvals: [
    { kinds: ["agent", "hook", "mcp", "settings", "skill"], step: "trust the project, or `.codex/` is ignored" },
    { kinds: ["hook"], step: "approve each hook in `/hooks`, and again after it changes" },
  ],
  kinds: {
    instructions: {
      support: native(measured),
      nested: ["AGENTS.md"],
      overriddenBy: "AGENTS.override.md",
      caps: {
        file: {
          limit: 32_768,
          unit: "bytes",
          loss: "the text past it is cut",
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
      support: degraded(measured, "it has no commands, so each is a skill that only you can start, with `$name`"),
      keys: { description: "description" },
    },
    agent: {
      support: native(measured),
      keys: { description: "description", model: "model", effort: "model_reasoning_effort" },
      traits: { readonly: degraded(measured, "it accepts a read-only sandbox for a subagent, but keeps the parent's") },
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
      traits: { http: native(measured) },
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
        ...permissions,
        "user-only-keys": degraded(
          measured,
          "it reads this key only from the user's own config, so it is left out",
          "Set it in `~/.codex/config.toml`.",
        ),
      },
    },
    review: { support: unverified("its code review has not been run on the section `Code Review Rules`") },
    environment: {
      support: inTheApp,
      traits: { setup: inTheApp, "setup-windows": inTheApp, cleanup: inTheApp, "dev-commands": inTheApp },
    },
    hook,
    ignore,
  },
  models: {
    own: /^(?:gpt-|o\d|codex|(?:sol|luna|astra|terra)$)/i,
    aliases: { sol: "gpt-6.1-sol", luna: "gpt-6-luna", astra: "gpt-6-astra", terra: "gpt-6.1-terra" },
  },
  mentions: { skill: "$NAME" },
};
