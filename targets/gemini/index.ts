import { gemini as capabilities } from "../../capabilities/gemini.ts";
import type { Target } from "../../src/emit/target.ts";
import { GEMINI_OAUTH, serversIn, TYPED_TRANSPORTS } from "../shapes.ts";
import { guards } from "./guards.ts";
import { commandPrompt, templatePrompt } from "./prompts.ts";

export const gemini: Target = {
  id: "gemini",
  capabilities,
  home: ".gemini",
  signs: [".gemini", "GEMINI.md", ".geminiignore"],
  instructions: {
    file: "GEMINI.md",
    retreat: { file: ".gemini/instructions.md", imported: true },
    alsoNamedBy: ["context.fileName", "contextFileName"],
  },
  skills: { folder: ".gemini/skills", shallow: true },
  commands: {
    folder: ".gemini/commands",
    extension: ".toml",
    format: "toml",
    bodyKey: "prompt",
    nested: true,
    prompt: commandPrompt,
  },
  agents: {
    folder: ".gemini/agents",
    extension: ".md",
    illegalInName: /[^a-z0-9_-]+/g,
    prompt: templatePrompt(["query", "cliVersion", "activeModel", "today"]),
    shallow: true,
    requires: ["name", "description"],
  },
  mcp: serversIn(".gemini/settings.json", {
    transports: TYPED_TRANSPORTS,
    variable: "${NAME}",
    expandsBareDollar: true,
    deniedList: "mcp.excluded",
    allowedList: "mcp.allowed",
    oauth: GEMINI_OAUTH,
  }),
  settings: {
    file: ".gemini/settings.json",
    format: "json",
    overlay: { name: "gemini.settings.json" },
    sets: ["hooks", "policyPaths"],
  },
  ...guards,
};
