import { claude as capabilities } from "../../capabilities/claude.ts";
import type { Target } from "../../src/emit/target.ts";
import { oauthKeys, serversIn, TYPED_TRANSPORTS } from "../shapes.ts";
import { environments } from "./environment.ts";
import { guards } from "./guards.ts";

export const claude: Target = {
  id: "claude",
  capabilities,
  home: ".claude",
  signs: [".claude", "CLAUDE.md"],
  instructions: { file: "CLAUDE.md", retreat: { file: ".claude/CLAUDE.md" } },
  rules: {
    folder: ".claude/rules",
    extension: ".md",
    modes: { always: {}, glob: {} },
    globs: { key: "paths", style: "list", rootPrefix: "/" },
  },
  skills: { folder: ".claude/skills", shallow: true },
  commands: { folder: ".claude/commands", extension: ".md", nested: true },
  agents: { folder: ".claude/agents", extension: ".md", toolStyle: "comma", requires: ["name", "description"] },
  mcp: serversIn(".mcp.json", {
    transports: { ...TYPED_TRANSPORTS, ws: { type: "ws" } },
    variable: "${NAME}",
    disabledList: "disabledMcpjsonServers",
    deniedList: "deniedMcpServers",
    allowedList: "allowedMcpServers",
    oauth: { keys: oauthKeys("clientId scopes callbackPort"), scopesAsText: true, takesOtherKeys: true },
  }),
  settings: {
    file: ".claude/settings.json",
    format: "json",
    overlay: { name: "claude.settings.json" },
    config: { key: "settings" },
    sets: ["permissions", "hooks", "enabledMcpjsonServers", "disabledMcpjsonServers"],
  },
  environments,
  legacy: [{ kind: "instructions", file: "CLAUDE.local.md", personal: true }],
  ...guards,
};
