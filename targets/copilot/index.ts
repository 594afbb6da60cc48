/** Where GitHub Copilot keeps its files, in a project and in the home folder. */
import type { Capabilities } from "../../capabilities/types.ts";
import type { Target } from "../../src/emit/target.ts";
import { oauthKeys, serversIn, TYPED_TRANSPORTS } from "../shapes.ts";
import type { PersonalPlaces, UserPlaces } from "../types.ts";
import { guards } from "./guards.ts";

// When `.mcp.json` exists the CLI ignores `.github/mcp.json`, and VS Code reads `.mcp.json` too.
const mcp = () =>
  serversIn(".mcp.json", {
    transports: TYPED_TRANSPORTS,
    variable: "${NAME}",
    expandsBareDollar: true,
    disabledList: "disabledMcpServers",
    oauth: { keys: { clientId: "oauthClientId", scopes: "oauthScopes", callbackPort: "auth.redirectPort" } },
  });

const vscodeMcp = () => ({
  ...serversIn(".vscode/mcp.json", {
    at: ["servers"],
    transports: TYPED_TRANSPORTS,
    variable: "${env:NAME}",
    oauth: { keys: oauthKeys("clientId") },
  }),
  // VS Code has no key that turns a server off. This program ends at once, and the chat goes on without it.
  standIn: { command: "true" },
});

export const target = (capabilities: Capabilities): Target => ({
  id: "copilot",
  capabilities,
  home: ".github",
  signs: [
    "copilot-instructions.md",
    "instructions",
    "agents",
    "skills",
    "prompts",
    "chatmodes",
    "hooks",
    "copilot",
  ].map((name) => `.github/${name}`),
  instructions: { file: ".github/copilot-instructions.md" },
  rules: {
    folder: ".github/instructions",
    extension: ".instructions.md",
    // VS Code does not apply a rule that has no `applyTo`, and the CLI always does; so neither mode is left to that.
    modes: { always: { applyTo: "**" }, glob: {} },
    globs: { key: "applyTo", style: "comma", rootPrefix: "./" },
  },
  skills: { folder: ".github/skills", pointer: {} },
  // Without this key a subagent gets none of the project's instructions.
  agents: {
    folder: ".github/agents",
    extension: ".agent.md",
    requires: ["description"],
    constant: { "include-custom-instructions": true },
  },
  mcp: mcp(),
  settings: {
    file: ".github/copilot/settings.json",
    format: "json",
    overlay: { name: "copilot.settings.json" },
    sets: ["hooks", "disabledMcpServers", "deniedUrls"],
  },
  reviews: { asRule: { excludeAgent: "cloud-agent" } },
  legacy: [
    { kind: "agent", folder: ".github/agents", extension: ".md" },
    { kind: "agent", folder: ".github/chatmodes", extension: ".chatmode.md" },
    { kind: "command", folder: ".github/prompts", extension: ".prompt.md" },
    { kind: "mcp", ...mcp(), file: ".github/mcp.json" },
    { kind: "mcp", ...vscodeMcp() },
  ],
  surfaces: {
    vscode: {
      settings: { file: ".vscode/settings.json", format: "json" },
      mcp: vscodeMcp(),
      ownRules: { excludeAgent: "cloud-agent" },
    },
  },
  ...guards(),
});

export const personal = (): PersonalPlaces => ({
  twins: {
    ".github/copilot/settings.json": ".github/copilot/settings.local.json",
    ".github/hooks/agnostic-ai.json": ".github/hooks/agnostic-ai.local.json",
  },
  // VS Code does; the CLI does not.
  reads: ["CLAUDE.local.md"],
});

export const user = (): UserPlaces => ({
  // With the variable set, it no longer reads `~/.agents/skills`.
  moves: { COPILOT_HOME: { ".copilot": ".", ".agents/skills": "skills" } },
  instructions: ".copilot/copilot-instructions.md",
  rules: ".copilot/instructions",
  skills: ".copilot/skills",
  agents: ".copilot/agents",
  mcp: ".copilot/mcp-config.json",
  settings: ".copilot/settings.json",
  hooks: ".copilot/hooks/agnostic-ai.json",
  reads: { skill: [".agents/skills"] },
});
