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

function standingFor(tools: string[], names: string): Record<string, string[]> {
  return Object.fromEntries(names.split(" ").map((name) => [name, tools]));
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
    shells: { posix: "bash" },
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
          Agent: { agent_type: "subagent_type", agentName: "subagent_type" },
          Grep: { paths: "path", query: "pattern", includePattern: "glob" },
        },
        patchTools: ["apply_patch"],
        powerShellTools: ["powershell"],
        // The tools of VS Code, which runs every hook on every call.
        otherTools: {
          ...standingFor(["Bash"], "run_in_terminal send_to_terminal create_and_run_task"),
          ...standingFor(["Read"], "read_file view_image run_notebook_cell read_notebook_cell_output"),
          ...standingFor(["Read"], "copilot_getNotebookSummary vscode_listCodeUsages get_errors"),
          ...standingFor(["Write"], "create_file create_directory"),
          ...standingFor(["Edit"], "replace_string_in_file multi_replace_string_in_file insert_edit_into_file"),
          ...standingFor(["Edit"], "edit_notebook_file vscode_renameSymbol"),
          ...standingFor(["WebFetch"], "fetch_webpage open_browser_page navigate_page"),
          grep_search: ["Grep"],
          file_search: ["Glob"],
          list_dir: ["LS"],
          runSubagent: ["Agent"],
          run_vscode_command: [],
        },
        otherMcpTool: "mcp_SERVER_TOOL",
        batches: { multi_replace_string_in_file: "replacements", create_and_run_task: "task" },
        harmlessTools: (
          "read_bash stop_bash list_bash fetch_copilot_cli_documentation sql session_store_sql read_agent list_agents " +
          "write_agent memory create_new_jupyter_notebook create_new_workspace setup_tools_createNewWorkspace " +
          "get_vscode_api github_repo github_text_search install_extension resolve_memory_file_uri vscode_askQuestions " +
          "vscode_searchExtensions_internal get_task_output get_terminal_output kill_terminal manage_todo_list " +
          "terminal_last_command terminal_selection testFailure"
        ).split(" "),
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
