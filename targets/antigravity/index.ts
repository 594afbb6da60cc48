/** Where Antigravity keeps its files, in a project and in the home folder. */
import type { Capabilities } from "../../capabilities/types.ts";
import type { RuleLayout, Target } from "../../src/emit/target.ts";
import { FROM_ANYWHERE, markdownIn, rootAbove, serversIn, TRIGGERS } from "../shapes.ts";
import type { UserPlaces } from "../types.ts";

const file = ".agents/hooks.json";
const rules: RuleLayout = { ...markdownIn(".agents/rules"), modes: TRIGGERS, globs: { key: "globs", style: "comma" } };
const decide = (decision: string) => ({ decision, reason: "$" });

export const target = (capabilities: Capabilities): Target => ({
  id: "antigravity",
  capabilities,
  // Other tools keep files in `.agents` too, so the folder alone is no sign.
  signs: [".agents/rules", ".agents/workflows", ".agents/mcp_config.json", file, ".agent/rules", ".agent/workflows"],
  instructions: { file: "AGENTS.md" },
  rules,
  // Its older folder is the only one that no other tool reads, so a skill that is not for all of them goes there.
  skills: { folder: ".agent/skills" },
  commands: markdownIn(".agents/workflows"),
  agents: { ...markdownIn(".agents/agents"), inFolder: "agent", requires: ["name", "description"] },
  mcp: serversIn(".agents/mcp_config.json"),
  hooks: {
    file,
    at: ["NAME"],
    shape: "grouped",
    flatEvents: ["SessionStart", "PreInvocation", "PostInvocation", "Stop"],
    commandKeys: ["command"],
    scripts: ".agents/hooks",
    root: rootAbove(file),
    adapter: {
      ...FROM_ANYWHERE,
      dialect: {
        fields: {
          session_id: ["conversationId"],
          transcript_path: ["transcriptPath"],
          tool_name: ["toolCall.name"],
          tool_input: ["toolCall.args"],
        },
        inputs: {
          Bash: { CommandLine: "command" },
          Read: { AbsolutePath: "file_path" },
          Write: { TargetFile: "file_path", CodeContent: "content" },
          Edit: { TargetFile: "file_path", TargetContent: "old_string", ReplacementContent: "new_string" },
          Grep: { Query: "pattern", SearchPath: "path" },
          Glob: { Pattern: "pattern", SearchDirectory: "path" },
          WebFetch: { Url: "url" },
        },
        events: {
          // Silence counts as a refusal. Some versions take `allow` for an approval, which no silent hook has given.
          PreToolUse: {
            answers: {
              deny: decide("deny"),
              ask: decide("force_ask"),
              allow: decide("allow"),
              input: { overwrite: "$" },
              none: { decision: "ask" },
            },
          },
          PostToolUse: { unless: ["error"] },
          SessionStart: {
            defaults: { source: "startup" },
            answers: { context: { injectSteps: [{ systemMessage: { systemMessage: "$" } }] } },
          },
          Stop: { answers: { deny: decide("continue") } },
        },
      },
    },
  },
  legacy: [
    { kind: "rule", ...rules, folder: ".agent/rules" },
    { kind: "command", ...markdownIn(".agent/workflows") },
  ],
});

export const user = (): UserPlaces => ({
  instructions: ".gemini/GEMINI.md",
  skills: ".gemini/config/skills",
  agents: ".gemini/config/agents",
  mcp: ".gemini/config/mcp_config.json",
  hooks: ".gemini/config/hooks.json",
});
