/** GitHub Copilot's hooks, and how its payloads and answers differ from Claude Code's. */
import type { Answers, Guards } from "../../src/emit/guards/layout.ts";
import type { Fields } from "../../src/syntax/data.ts";
import { BLOCK, nested, permission } from "../shapes.ts";

/** The CLI reads an answer's keys at the top, and VS Code under `hookSpecificOutput`. */
function both(event: string, fields: Fields): Fields {
  return { ...fields, ...nested(event, fields) };
}

function context(event: string): Answers {
  return { context: both(event, { additionalContext: "$" }) };
}

const path = { path: "file_path", filePath: "file_path" };
const inSubagent = ["agentId", "agent_id"];

export const guards = (): Guards => ({
  hooks: {
    file: ".github/hooks/agnostic-ai.json",
    otherFiles: [".github/hooks/", ".github/copilot/settings.json"],
    at: ["hooks"],
    shape: "flat",
    constant: { version: 1 },
    commandKeys: ["bash", "command"],
    scripts: ".github/hooks/scripts",
    adapter: {
      // Hooks start in the root, wherever the session does.
      launch: { bash: { run: "node FILE", quoting: "posix" }, powershell: { run: "node FILE", quoting: "portable" } },
      dialect: {
        fields: {
          session_id: ["sessionId"],
          transcript_path: ["transcriptPath"],
          tool_name: ["toolName"],
          tool_input: ["toolArgs", "toolInput"],
          tool_response: ["toolResult.textResultForLlm"],
          agent_id: ["agentId"],
          agent_type: ["agentType", "agentName"],
          last_assistant_message: ["response"],
        },
        values: { source: { new: "startup" }, reason: { complete: "other" } },
        inputs: {
          Read: path,
          Write: { ...path, file_text: "content" },
          Edit: {
            ...path,
            old_str: "old_string",
            new_str: "new_string",
            oldString: "old_string",
            newString: "new_string",
          },
          Agent: { agent_type: "subagent_type" },
        },
        patchTools: ["apply_patch"],
        otherTools: {
          run_in_terminal: ["Bash"],
          read_file: ["Read"],
          create_file: ["Write"],
          replace_string_in_file: ["Edit"],
          insert_edit_into_file: ["Edit"],
          fetch_webpage: ["WebFetch"],
        },
        events: {
          preToolUse: {
            answers: {
              deny: both("PreToolUse", permission("deny")),
              ask: both("PreToolUse", permission("ask")),
              allow: both("PreToolUse", permission("allow")),
              input: { modifiedArgs: "$", ...nested("PreToolUse", { updatedInput: "$" }) },
              ...context("PreToolUse"),
            },
          },
          permissionRequest: {
            answers: { deny: { behavior: "deny", message: "$" }, allow: { behavior: "allow" }, ask: {} },
          },
          postToolUse: { answers: context("PostToolUse") },
          postToolUseFailure: { answers: context("PostToolUseFailure") },
          sessionStart: { answers: context("SessionStart") },
          userPromptSubmitted: { unless: inSubagent, answers: { ...BLOCK, ...context("UserPromptSubmit") } },
          agentStop: { unless: inSubagent, answers: { deny: both("Stop", { decision: "block", reason: "$" }) } },
          subagentStart: { answers: context("SubagentStart") },
          subagentStop: { answers: BLOCK },
        },
      },
    },
  },
});
