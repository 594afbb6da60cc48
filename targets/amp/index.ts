import type { Capabilities } from "../../capabilities/types.ts";
import plugin from "../../dist/adapter/amp-plugin.mjs?raw";
import type { Answers } from "../../src/emit/guards/layout.ts";
import type { Target } from "../../src/emit/target.ts";
import { dispatchedHooks, serversIn } from "../shapes.ts";

const file = ".amp/settings.json";
const setupScript = ".agents/setup";
const path = { path: "file_path" };
const context: Answers = { context: { context: "$" } };
const deny: Answers = { deny: { deny: "$" } };

export const amp = (capabilities: Capabilities): Target => ({
  id: "amp",
  capabilities,
  home: ".amp",
  signs: [".amp", "AGENT.md"],
  instructions: { file: "AGENTS.md" },
  skills: { folder: ".agents/skills" },
  // One key, with a dot in it.
  mcp: serversIn(file, { at: ["amp.mcpServers"], variable: "${NAME}" }),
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
