/** The plugin that agf builds for GitHub Copilot. */
import { packaging as claude } from "../claude/packaging.ts";
import type { PluginPackaging } from "../types.ts";

const ROOT = "${CLAUDE_PLUGIN_ROOT}";

export const packaging: PluginPackaging = {
  folder: ".github/plugin",
  manifest: {
    file: ".github/plugin/plugin.json",
    // Without a key, it loads Claude Code's files of that kind.
    write: ({ about, skills, paths }) => ({
      ...about,
      skills,
      commands: [],
      agents: paths.agents ?? [],
      hooks: paths.hooks ?? { version: 1, hooks: {} },
      mcpServers: paths.mcp,
    }),
  },
  marketplace: claude.marketplace,
  agents: ".github/plugin/agents",
  // If this file exists, it loads no other, whichever one the manifest names.
  mcp: ".mcp.json",
  hooks: ".github/plugin/hooks.json",
  launch: {
    bash: { run: `node "${ROOT}/FILE"`, quoting: "posix" },
    powershell: { run: `node -e "require(process.env.CLAUDE_PLUGIN_ROOT+'/FILE')()"`, quoting: "portable" },
  },
  root: { hooks: ROOT, mcp: ROOT },
  install: "copilot plugin marketplace add DIR && copilot plugin install PLUGIN@MARKETPLACE",
};
