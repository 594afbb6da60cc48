/** Where Amp keeps its files, in a project and in the home folder. */

import type { Capabilities } from "../../capabilities/types.ts";
import plugin from "../../dist/adapter/amp-plugin.mjs?raw";
import type { Answers } from "../../src/emit/guards/layout.ts";
import type { Target } from "../../src/emit/target.ts";
import { excludedTools } from "../excluded-tools.ts";
import { dispatchedHooks, dispatchedHooksFile, serversIn } from "../shapes.ts";
import type { UserPlaces } from "../types.ts";

const file = ".amp/settings.json";
const setupScript = ".agents/setup";
const path = { path: "file_path" };
const context: Answers = { context: { context: "$" } };
const deny: Answers = { deny: { deny: "$" } };

export const target = (capabilities: Capabilities): Target => ({
  id: "amp",
  capabilities,
  home: ".amp",
  signs: [".amp", "AGENT.md"],
  instructions: { file: "AGENTS.md" },
  skills: { folder: ".agents/skills" },
  // Each of its keys is one name with dots in it.
  mcp: serversIn(file, {
    at: ["amp.mcpServers"],
    variable: "${NAME}",
    limits: excludedTools(capabilities, {
      lists: [["amp.tools.disable"]],
      bareNames: { except: /^(?:oracle|librarian|finder|mermaid|undo_edit|todo_(?:read|write))$/ },
    }),
  }),
  settings: { file, format: "json", overlay: { name: "amp.settings.json" } },
  hooks: dispatchedHooks("amp", {
    scripts: ".amp/hooks",
    runner: { file: ".amp/plugins/agf.ts", text: plugin },
    dialect: {
      patchTools: ["apply_patch"],
      inputs: {
        Bash: { cmd: "command" },
        Read: path,
        Write: path,
        Edit: { ...path, old_str: "old_string", new_str: "new_string" },
      },
      events: {
        "tool.call": { answers: { ...deny, ...context, ask: { ask: "$" }, input: { input: "$" } } },
        "tool.result": { answers: context },
        "agent.start": { answers: context },
        "session.start": { defaults: { source: "startup" }, answers: context },
        "agent.end": { answers: deny },
      },
    },
  }),
  environments: { files: [setupScript], setupScript, write: () => [] },
  legacy: [{ kind: "instructions", file: "AGENT.md" }],
});

export function user(): UserPlaces {
  const file = ".config/amp/settings.json";
  return {
    instructions: ".config/amp/AGENTS.md",
    skills: ".agents/skills",
    mcp: file,
    settings: file,
    hooks: dispatchedHooksFile("amp"),
    runner: ".config/amp/plugins/agf.ts",
    reads: { skill: [".agents/skills", ".claude/skills"] },
  };
}
