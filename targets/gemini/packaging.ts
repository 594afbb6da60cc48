/** The extension that agf builds for Gemini CLI. */
import type { PluginPackaging } from "../types.ts";

const ROOT = "${extensionPath}";
/** For the texts in which it fills in no variable. */
const INSTALLED = "$HOME/.gemini/extensions/PLUGIN";

export const packaging: PluginPackaging = {
  // It reads `hooks/hooks.json` and `agents/` as Claude Code does, but in its own dialect.
  apart: "gemini",
  folder: "",
  manifest: {
    file: "gemini-extension.json",
    write: ({ about: { name, version = "0.0.0", description }, paths }) => ({
      name,
      version,
      description,
      contextFileName: paths.instructions?.slice("./".length),
    }),
  },
  // As `GEMINI.md`, it would also load for those who work on the plugin's repository.
  instructions: "context.md",
  commands: "commands",
  agents: "agents",
  mcp: "gemini-extension.json",
  hooks: "hooks/hooks.json",
  launch: { command: { run: `node "${ROOT}/FILE"`, quoting: "portable" } },
  root: {
    hooks: ROOT,
    mcp: ROOT,
    prompts: { skill: ROOT, agent: ROOT, command: INSTALLED, instructions: INSTALLED, rule: INSTALLED },
  },
  install: "gemini extensions install DIR",
};
