/** The plugin that agf builds for Claude Code. Codex and GitHub Copilot read its marketplace too. */
import type { PluginPackaging } from "../types.ts";

const ROOT = "${CLAUDE_PLUGIN_ROOT}";

export const packaging: PluginPackaging = {
  folder: "agf/claude",
  manifest: {
    file: ".claude-plugin/plugin.json",
    // It finds the other parts at their default paths.
    write: ({ about, skills }) => ({
      ...about,
      skills: skills.some((path) => path !== "./skills") ? skills : undefined,
    }),
  },
  marketplace: {
    file: ".claude-plugin/marketplace.json",
    write: ({ name, description, author }, plugins) => ({ name, description, owner: author ?? { name }, plugins }),
  },
  reservedNames: (
    "inline builtin agent-skills life-sciences knowledge-work-plugins claude-code-marketplace claude-code-plugins " +
    "claude-plugins-official anthropic-marketplace anthropic-plugins anthropic-agent-skills"
  ).split(" "),
  hookTextLimit: 10_000,
  commands: "commands",
  agents: "agents",
  mcp: ".mcp.json",
  hooks: "hooks/hooks.json",
  launch: { command: { run: `node "${ROOT}/FILE"`, quoting: "posix" } },
  root: { hooks: ROOT, mcp: ROOT, prompts: { skill: ROOT, command: ROOT, agent: ROOT } },
  serverName: "plugin:PLUGIN:SERVER",
  ignores: ["agent.hooks", "agent.mcpServers", "agent.permissionMode", "mcp.agent-only"],
  install: "claude plugin marketplace add DIR && claude plugin install PLUGIN@MARKETPLACE",
};
