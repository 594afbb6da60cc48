/** How to run GitHub Copilot against a scripted model. */
import { patchTools } from "../codex/probe.ts";
import type { ClientProbe } from "../types.ts";

export const probe: ClientProbe = {
  protocol: "openai-chat",
  models: ["claude-sonnet-4.6", "claude-opus-4.6"],
  switches: {
    ".github/copilot/settings.json": ["disableAllHooks", "disabledMcpServers", "disabledSkills"],
    ".claude/settings.json": ["disableAllHooks"],
  },
  launch: ({ root, url, prompt, isCommand, model, approveAll, cache }) => ({
    // Only an interactive session expands a slash command.
    args: [isCommand ? "-i" : "-p", prompt, ...(approveAll ? ["--allow-all-tools", "--allow-all-urls"] : [])],
    interactive: isCommand,
    env: {
      COPILOT_OFFLINE: "true",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_MODEL: model,
      COPILOT_AUTO_UPDATE: "false",
      XDG_CACHE_HOME: cache,
    },
    home: { ".copilot/config.json": { trustedFolders: [root] } },
  }),
  tools: (model) => ({
    read: (path) => ({ name: "view", input: { path } }),
    shell: (command) => ({ name: "bash", input: { command, description: "Run it" } }),
    write: (path, file_text) => ({ name: "create", input: { path, file_text } }),
    edit: (path, old_str, new_str) => ({ name: "edit", input: { path, old_str, new_str } }),
    ...(model.startsWith("gpt-") && patchTools),
    fetch: (url) => ({ name: "web_fetch", input: { url } }),
    mcp: (server, tool, input) => ({ name: `${server.replace(/[^\w-]/g, "-")}-${tool}`, input }),
    subagent: (agent_type, prompt) => ({
      name: "task",
      input: { agent_type, prompt, name: "delegate", description: "Delegate", mode: "sync" },
    }),
    skill: (skill) => ({ name: "skill", input: { skill } }),
  }),
  command: (name, args) => `/${name} ${args}`,
  plugins: {
    install: ({ name, marketplace }) => [
      ["plugin", "marketplace", "add", marketplace.folder],
      ["plugin", "install", `${name}@${marketplace.name}`],
    ],
    lacks: ["instructions", "rule"],
    commandName: (plugin, name) => (name === plugin ? name : `${plugin}:${name}`),
  },
};
