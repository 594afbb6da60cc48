import { codex as capabilities } from "../../capabilities/codex.ts";
import type { Target } from "../../src/emit/target.ts";
import { environments } from "./environment.ts";
import { guards } from "./guards.ts";
import { forwardedVariables } from "./mcp.ts";

export const codex: Target = {
  id: "codex",
  capabilities,
  home: ".codex",
  signs: [".codex", "AGENTS.md"],
  instructions: { file: "AGENTS.md" },
  skills: {
    folder: ".codex/skills",
    sidecar: {
      path: "agents/openai.yaml",
      keys: ["interface", "policy", "dependencies"],
      manual: { policy: { allow_implicit_invocation: false } },
    },
    // By default the model sees only each skill's name.
    settings: { features: { omit_skill_descriptions: false } },
  },
  agents: {
    folder: ".codex/agents",
    extension: ".toml",
    format: "toml",
    bodyKey: "developer_instructions",
    requires: ["name", "description"],
    readonly: { sandbox_mode: "read-only" },
  },
  mcp: {
    file: ".codex/config.toml",
    format: "toml",
    at: ["mcp_servers"],
    transports: { stdio: {}, http: {} },
    illegalInName: /[^\w:@/.-]/,
    timeoutUnit: "seconds",
    oauth: {
      keys: {
        clientId: "oauth.client_id",
        clientSecret: "oauth.client_secret",
        callbackPort: "oauth.callback_port",
        redirectUri: "oauth.callback_url",
        scopes: "scopes",
      },
    },
    dialect: forwardedVariables,
  },
  settings: {
    file: ".codex/config.toml",
    format: "toml",
    overlay: { name: "codex.config.toml", wins: true },
    config: {
      key: "config",
      rename: {
        sandbox: "sandbox_mode",
        "approval-policy": "approval_policy",
        "model-reasoning-effort": "model_reasoning_effort",
        "model-reasoning-summary": "model_reasoning_summary",
        "history-persistence": "history.persistence",
        notify: null,
        profiles: null,
        "model-providers": null,
      },
    },
  },
  reviews: { section: "Code Review Rules" },
  environments,
  legacy: [{ kind: "instructions", file: "AGENTS.override.md", personal: true }],
  ...guards,
};
