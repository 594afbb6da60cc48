/** Where Cline keeps its files, in a project and in the home folder. */

import { native, sameKeys, traitsNamed, UNCONFIRMED } from "../../capabilities/claims.ts";
import { facts } from "../../capabilities/cline.ts";
import type { Capabilities } from "../../capabilities/types.ts";
import type { Answers } from "../../src/emit/guards/layout.ts";
import type { Target } from "../../src/emit/target.ts";
import { dispatchedHooks, dispatchedHooksFile, markdownIn, rulesWithPaths, serversIn } from "../shapes.ts";
import type { UserPlaces } from "../types.ts";
import script from "./event.sh?raw";

const path = { path: "file_path" };
const context: Answers = { context: { contextModification: "$" } };
const gate: Answers = { deny: { cancel: true, errorMessage: "$" }, ...context };
const unless = ["parent_agent_id"];

export const target = (capabilities: Capabilities): Target => ({
  id: "cline",
  capabilities,
  home: ".cline",
  signs: [".cline", ".clinerules", ".clineignore"],
  instructions: { file: "AGENTS.md" },
  rules: rulesWithPaths(".clinerules"),
  skills: { folder: ".cline/skills" },
  commands: { ...markdownIn(".clinerules/workflows"), format: "none" },
  // Despite the extension, a subagent is frontmatter and a prompt.
  agents: { folder: ".cline/agents", extension: ".yml", requires: ["name", "description"] },
  hooks: dispatchedHooks("cline", {
    scripts: ".cline/scripts",
    runner: { file: ".clinerules/hooks/EVENT", text: script },
    dialect: {
      // The CLI's keys, then the editor's.
      fields: {
        session_id: ["taskId"],
        tool_name: ["tool_call.name", "tool_result.name", "preToolUse.toolName", "postToolUse.toolName"],
        tool_input: ["tool_call.input", "tool_result.input", "preToolUse.parameters", "postToolUse.parameters"],
        tool_response: ["postToolUse.result"],
        prompt: ["userPromptSubmit.prompt"],
        last_assistant_message: ["turn.outputText"],
      },
      batches: { run_commands: "commands", read_files: "files", fetch_web_content: "requests" },
      harmlessTools: (
        "ask_question spawn_agent ux_verifier team_spawn_teammate team_shutdown_teammate team_status team_task team_run_task " +
        "team_cancel_run team_list_runs team_await_runs team_send_message team_broadcast team_read_mailbox team_mission_log " +
        "team_cleanup team_create_outcome team_attach_outcome_fragment team_review_outcome_fragment team_finalize_outcome " +
        "team_list_outcomes"
      ).split(" "),
      patchTools: ["apply_patch"],
      inputs: {
        Bash: { commands: "command" },
        Read: { ...path, files: "file_path" },
        Write: path,
        Edit: { ...path, old_text: "old_string", new_text: "new_string" },
      },
      events: {
        PreToolUse: { answers: gate },
        PostToolUse: { answers: context },
        UserPromptSubmit: { unless, answers: gate },
        TaskStart: { unless, defaults: { source: "startup" }, answers: context },
        TaskComplete: { unless },
      },
    },
  }),
  ignore: { file: ".clineignore", leaky: true },
  legacy: [
    { kind: "instructions", file: ".clinerules" },
    { kind: "rule", ...rulesWithPaths(".cline/rules") },
    { kind: "skill", folder: ".clinerules/skills" },
  ],
});

export function user(): UserPlaces {
  const file = ".cline/data/settings/cline_mcp_settings.json";
  return {
    instructions: ".agents/AGENTS.md",
    rules: ".cline/rules",
    skills: ".cline/skills",
    commands: "Documents/Cline/Workflows",
    agents: ".cline/agents",
    mcp: file,
    hooks: dispatchedHooksFile("cline"),
    runner: ".cline/hooks/EVENT",
    reads: { skill: [".agents/skills"] },
    only: {
      mcp: serversIn(file, { transports: { stdio: {}, http: { type: "streamableHttp" }, sse: { type: "sse" } } }),
      kinds: {
        mcp: {
          support: native(facts().evidence),
          keys: sameKeys("command args env url headers"),
          traits: traitsNamed("http sse", UNCONFIRMED),
        },
      },
    },
  };
}
