/** The plugin that agf builds for Codex. */
import { packaging as claude } from "../claude/packaging.ts";
import type { PluginPackaging } from "../types.ts";

export const packaging: PluginPackaging = {
  folder: ".codex-plugin",
  manifest: {
    file: ".codex-plugin/plugin.json",
    // Without a key, it loads Claude Code's file of that kind.
    write: ({ about, skills, paths }) => ({
      ...about,
      skills,
      commands: [],
      hooks: paths.hooks ?? { hooks: {} },
      mcpServers: paths.mcp ?? {},
    }),
  },
  marketplace: claude.marketplace,
  mcp: ".codex-plugin/mcp.json",
  hooks: ".codex-plugin/hooks.json",
  launch: {
    command: { run: 'node "${PLUGIN_ROOT}/FILE"', quoting: "posix" },
    commandWindows: { run: `node -e "require(process.env.PLUGIN_ROOT+'/FILE')()"`, quoting: "windows" },
  },
  root: { hooks: "${CLAUDE_PLUGIN_ROOT}", mcp: "." },
  install: "codex plugin marketplace add DIR && codex plugin add PLUGIN@MARKETPLACE",
};
