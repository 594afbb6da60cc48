/** Where Qoder keeps its files, in a project and in the home folder. */
import type { Capabilities } from "../../capabilities/types.ts";
import type { HookLayout } from "../../src/emit/guards/layout.ts";
import type { Target } from "../../src/emit/target.ts";
import { guards } from "../claude/index.ts";
import { markdownIn, PERMISSION_LISTS, serversIn, TRIGGERS, TYPED_TRANSPORTS } from "../shapes.ts";
import type { PersonalPlaces, UserPlaces } from "../types.ts";

const file = ".qoder/settings.json";

export const target = (capabilities: Capabilities): Target => ({
  id: "qoder",
  capabilities,
  home: ".qoder",
  signs: [".qoder", ".qoderignore"],
  instructions: { file: "AGENTS.md", alsoNamedBy: ["context.fileName"] },
  rules: { ...markdownIn(".qoder/rules"), modes: TRIGGERS, globs: { key: "glob", style: "comma" } },
  skills: { folder: ".qoder/skills" },
  commands: { ...markdownIn(".qoder/commands"), nested: true },
  agents: { ...markdownIn(".qoder/agents"), toolStyle: "comma", requires: ["name", "description"] },
  mcp: serversIn(file, {
    transports: TYPED_TRANSPORTS,
    variable: "${NAME}",
    deniedList: "mcp.excluded",
    allowedList: "mcp.allowed",
  }),
  settings: { file, format: "json", overlay: { name: "qoder.settings.json" }, sets: ["hooks", "permissions"] },
  // Its hooks have Claude Code's contract, down to `$CLAUDE_PROJECT_DIR`.
  hooks: { ...(guards().hooks as HookLayout), file, otherFiles: undefined, scripts: ".qoder/hooks" },
  permissions: {
    lists: {
      file,
      at: PERMISSION_LISTS,
    },
  },
  ignore: { file: ".qoderignore" },
  legacy: [{ kind: "instructions", file: "AGENTS.local.md", personal: true }],
});

export const personal = (): PersonalPlaces => ({
  instructions: { file: "AGENTS.local.md" },
  twins: { ".qoder/settings.json": ".qoder/settings.local.json" },
});

export const user = (): UserPlaces => ({
  instructions: ".qoder/AGENTS.md",
  rules: ".qoder/rules",
  skills: ".qoder/skills",
  commands: ".qoder/commands",
  agents: ".qoder/agents",
  mcp: file,
  settings: file,
  hooks: file,
  lists: file,
});
