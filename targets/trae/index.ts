/** Where Trae keeps its files, in a project and in the home folder. */
import type { Capabilities } from "../../capabilities/types.ts";
import type { Target } from "../../src/emit/target.ts";
import { ALWAYS_APPLY, claudeAnswers, FROM_ANYWHERE, markdownIn, serversIn } from "../shapes.ts";
import type { UserPlaces } from "../types.ts";

export const target = (capabilities: Capabilities): Target => ({
  id: "trae",
  capabilities,
  home: ".trae",
  signs: [".trae"],
  rules: { ...markdownIn(".trae/rules"), modes: ALWAYS_APPLY, globs: { key: "globs", style: "comma" } },
  skills: { folder: ".trae/skills" },
  commands: markdownIn(".trae/commands"),
  agents: {
    ...markdownIn(".trae/agents"),
    toolStyle: "comma",
    illegalInName: /[^a-z0-9-]+/g,
    requires: ["name", "description"],
  },
  mcp: serversIn(".trae/mcp.json"),
  hooks: {
    file: ".trae/hooks.json",
    at: ["hooks"],
    shape: "grouped",
    constant: { version: 1 },
    commandKeys: ["command"],
    scripts: ".trae/hooks",
    root: { moves: true },
    adapter: { ...FROM_ANYWHERE, dialect: { events: claudeAnswers() } },
  },
  ignore: { file: ".trae/.ignore" },
});

export const user = (): UserPlaces => ({
  skills: ".trae/skills",
  commands: ".trae/commands",
  hooks: ".trae/hooks.json",
});
