/** Where Codex keeps its files, in a project and in the home folder. */
import type { Capabilities } from "../../capabilities/types.ts";
import { shellLine } from "../../src/emit/config/environments.ts";
import type { Guards } from "../../src/emit/guards/layout.ts";
import type { EnvironmentLayout, Target } from "../../src/emit/target.ts";
import { asList, mergeFields } from "../../src/syntax/data.ts";
import { BLOCK, context, HALT, MESSAGE, nested, permission, rootAbove, SEARCH_UPWARDS } from "../shapes.ts";
import type { PersonalPlaces, UserPlaces } from "../types.ts";
import { execPolicy } from "./exec-policy.ts";
import { forwardedVariables } from "./mcp.ts";

export const target = (capabilities: Capabilities): Target => ({
  id: "codex",
  capabilities,
  home: ".codex",
  signs: [".codex", "AGENTS.md"],
  instructions: { file: "AGENTS.md" },
  skills: {
    folder: ".codex/skills",
    // Codex ignores this key. It hides the skill from Cursor, which reads this folder too.
    pointer: { "disable-model-invocation": true },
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
  environments: environments(),
  legacy: [{ kind: "instructions", file: "AGENTS.override.md", personal: true }],
  ...guards(),
});

const hooksFile = ".codex/hooks.json";

// One unknown key makes Codex pass over the whole answer, so each event gets only what it takes.
const guards = (): Guards => ({
  hooks: {
    file: hooksFile,
    otherFiles: [".codex/config.toml"],
    at: ["hooks"],
    shape: "grouped",
    commandKeys: ["command"],
    scripts: ".codex/hooks",
    root: rootAbove(hooksFile),
    shells: { posix: "user" },
    adapter: {
      // Hooks start in the launch folder, and no variable holds the root.
      launch: {
        command: { run: SEARCH_UPWARDS, quoting: "posix" },
        commandWindows: { run: SEARCH_UPWARDS, quoting: "windows" },
      },
      searches: true,
      dialect: {
        patchTools: ["apply_patch"],
        otherTools: { view_image: ["Read"], write_stdin: ["Bash"] },
        harmlessTools: "list_agent_models tool_search web_search update_plan wait_agent close_agent".split(" "),
        inputs: { Bash: { chars: "command" }, Agent: { agent_type: "subagent_type", message: "prompt" } },
        events: {
          PreToolUse: {
            answers: {
              deny: nested("PreToolUse", permission("deny")),
              input: nested("PreToolUse", { permissionDecision: "allow", updatedInput: "$" }),
              ...context("PreToolUse"),
              ...MESSAGE,
            },
          },
          PermissionRequest: {
            answers: {
              deny: nested("PermissionRequest", { decision: { behavior: "deny", message: "$" } }),
              allow: nested("PermissionRequest", { decision: { behavior: "allow" } }),
              ask: {},
              ...MESSAGE,
            },
          },
          PostToolUse: { answers: { ...context("PostToolUse"), ...MESSAGE } },
          UserPromptSubmit: { unless: ["agent_id"], answers: { ...BLOCK, ...context("UserPromptSubmit"), ...MESSAGE } },
          SessionStart: { answers: { ...context("SessionStart"), ...MESSAGE } },
          SubagentStart: { answers: { ...context("SubagentStart"), ...MESSAGE } },
          Stop: { answers: { ...BLOCK, ...HALT, ...MESSAGE } },
          SubagentStop: { answers: { ...BLOCK, ...MESSAGE } },
        },
      },
    },
  },
  permissions: { policy: execPolicy, switches: { WebSearch: { at: ["web_search"], off: "disabled" } }, leaky: true },
});

const environmentFile = ".codex/environments/environment.toml";

function script(lines: string | string[] | undefined): { script: string } | undefined {
  return asList(lines).length > 0 ? { script: asList(lines).join("\n") } : undefined;
}

const environments = (): EnvironmentLayout => ({
  files: [environmentFile],
  write({ setup, "setup-windows": onWindows, cleanup, "dev-commands": commands = [] }, native, lose) {
    for (const command of commands) {
      for (const key of ["port", "auto-port", "url"]) if (key in command) lose("dev-command-keys", key);
    }
    const actions = commands
      .filter(({ command }) => command)
      .map((command) => ({ name: command.name, icon: command.icon ?? "run", command: shellLine(command) }));
    const win32 = script(onWindows);
    const fields = {
      setup: script(setup) || win32 ? { ...script(setup), win32 } : undefined,
      cleanup: script(cleanup),
      actions,
    };
    return [
      {
        file: environmentFile,
        format: "toml",
        fields: mergeFields(fields, native),
        required: { version: 1, name: "Project", setup: { script: "" } },
        sets: ["actions"],
      },
    ];
  },
});

export const personal = (): PersonalPlaces => ({
  instructions: { file: "AGENTS.override.md", replaces: true },
  twins: {
    ".codex/rules/agf.rules": ".codex/rules/agf.local.rules",
    ".codex/rules/default.rules": ".codex/rules/default.local.rules",
  },
});

export const user = (): UserPlaces => ({
  moves: { CODEX_HOME: { ".codex": "." } },
  instructions: ".codex/AGENTS.md",
  hiddenBy: ".codex/AGENTS.override.md",
  skills: ".codex/skills",
  agents: ".codex/agents",
  mcp: ".codex/config.toml",
  settings: ".codex/config.toml",
  hooks: ".codex/hooks.json",
  policy: ".codex/rules/agf.rules",
  reads: { skill: [".agents/skills"] },
});
