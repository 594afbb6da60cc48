/** Where GitHub Copilot keeps its files, in a project and in the home folder. */
import type { Capabilities } from "../../capabilities/types.ts";
import type { Answers, Guards } from "../../src/emit/guards/layout.ts";
import type { Target } from "../../src/emit/target.ts";
import type { Fields } from "../../src/syntax/data.ts";
import { BLOCK, nested, oauthKeys, permission, serversIn, TYPED_TRANSPORTS } from "../shapes.ts";
import type { PersonalPlaces, UserPlaces } from "../types.ts";

// When `.mcp.json` exists the CLI ignores `.github/mcp.json`, and VS Code reads `.mcp.json` too.
const mcp = () =>
  serversIn(".mcp.json", {
    transports: TYPED_TRANSPORTS,
    variable: "${NAME}",
    expandsBareDollar: true,
    disabledList: "disabledMcpServers",
    oauth: { keys: { clientId: "oauthClientId", scopes: "oauthScopes", callbackPort: "auth.redirectPort" } },
  });

export const target = (capabilities: Capabilities): Target => ({
  id: "copilot",
  capabilities,
  home: ".github",
  signs: [
    "copilot-instructions.md",
    "instructions",
    "agents",
    "skills",
    "prompts",
    "chatmodes",
    "hooks",
    "copilot",
  ].map((name) => `.github/${name}`),
  instructions: { file: ".github/copilot-instructions.md" },
  rules: {
    folder: ".github/instructions",
    extension: ".instructions.md",
    // VS Code does not apply a rule that has no `applyTo`, and the CLI always does; so neither mode is left to that.
    modes: { always: { applyTo: "**" }, glob: {} },
    globs: { key: "applyTo", style: "comma", rootPrefix: "./" },
  },
  skills: { folder: ".github/skills" },
  // Without this key a subagent gets none of the project's instructions.
  agents: {
    folder: ".github/agents",
    extension: ".agent.md",
    requires: ["description"],
    constant: { "include-custom-instructions": true },
  },
  mcp: mcp(),
  settings: {
    file: ".github/copilot/settings.json",
    format: "json",
    overlay: { name: "copilot.settings.json" },
    sets: ["hooks", "disabledMcpServers", "deniedUrls"],
  },
  legacy: [
    { kind: "agent", folder: ".github/agents", extension: ".md" },
    { kind: "agent", folder: ".github/chatmodes", extension: ".chatmode.md" },
    { kind: "command", folder: ".github/prompts", extension: ".prompt.md" },
    { kind: "mcp", ...mcp(), file: ".github/mcp.json" },
    {
      kind: "mcp",
      ...mcp(),
      file: ".vscode/mcp.json",
      at: ["servers"],
      variable: "${env:NAME}",
      expandsBareDollar: undefined,
      oauth: { keys: oauthKeys("clientId") },
    },
  ],
  ...guards(),
});

/** The CLI reads an answer's keys at the top, and VS Code under `hookSpecificOutput`. */
function both(event: string, fields: Fields): Fields {
  return { ...fields, ...nested(event, fields) };
}

function context(event: string): Answers {
  return { context: both(event, { additionalContext: "$" }) };
}

const path = { path: "file_path", filePath: "file_path" };
const inSubagent = ["agentId", "agent_id"];

const guards = (): Guards => ({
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

export const personal = (): PersonalPlaces => ({
  twins: {
    ".github/copilot/settings.json": ".github/copilot/settings.local.json",
    ".github/hooks/agnostic-ai.json": ".github/hooks/agnostic-ai.local.json",
  },
  // VS Code does; the CLI does not.
  reads: ["CLAUDE.local.md"],
});

export const user = (): UserPlaces => ({
  // With the variable set, it no longer reads `~/.agents/skills`.
  moves: { COPILOT_HOME: { ".copilot": ".", ".agents/skills": "skills" } },
  instructions: ".copilot/copilot-instructions.md",
  rules: ".copilot/instructions",
  skills: ".copilot/skills",
  agents: ".copilot/agents",
  mcp: ".copilot/mcp-config.json",
  settings: ".copilot/settings.json",
  hooks: ".copilot/hooks/agnostic-ai.json",
  reads: { skill: [".agents/skills"] },
});
