/** Where Gemini CLI keeps its files, in a project and in the home folder. */

import type { Capabilities } from "../../capabilities/types.ts";
import type { Guards } from "../../src/emit/guards/layout.ts";
import type { Target } from "../../src/emit/target.ts";
import { excludedTools } from "../excluded-tools.ts";
import {
  BLOCK,
  context,
  FROM_ROOT,
  GEMINI_OAUTH,
  HALT,
  MESSAGE,
  nested,
  serversIn,
  TYPED_TRANSPORTS,
} from "../shapes.ts";
import type { PersonalPlaces, UserPlaces } from "../types.ts";
import { policy } from "./policy.ts";
import { commandPrompt, templatePrompt } from "./prompts.ts";

export const target = (capabilities: Capabilities): Target => ({
  id: "gemini",
  capabilities,
  home: ".gemini",
  signs: [".gemini", "GEMINI.md", ".geminiignore"],
  instructions: {
    file: "GEMINI.md",
    retreat: { file: ".gemini/instructions.md", imported: true },
    alsoNamedBy: ["context.fileName", "contextFileName"],
  },
  skills: { folder: ".gemini/skills", shallow: true, pointer: {} },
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
    limits: excludedTools(capabilities, {
      lists: [["tools", "exclude"]],
      servers: ["mcpServers"],
      // A built-in tool can also be named by its class, as in `ShellTool`.
      bareNames: {
        except: /^(?:[A-Z]\w*Tool|save_memory|search_file_content|get_internal_docs|(?:enter|exit)_plan_mode)$/,
      },
    }),
  }),
  settings: {
    file: ".gemini/settings.json",
    format: "json",
    overlay: { name: "gemini.settings.json" },
    sets: ["hooks", "policyPaths"],
  },
  ...guards(),
});

const common = { ...HALT, ...MESSAGE };

const guards = (): Guards => ({
  hooks: {
    file: ".gemini/settings.json",
    at: ["hooks"],
    shape: "grouped",
    commandKeys: ["command"],
    shells: { posix: "bash" },
    nameKey: "name",
    groupKeys: ["sequential"],
    scripts: ".gemini/hooks",
    root: { braces: true },
    adapter: {
      // Hooks start in the folder that holds `.gemini`.
      ...FROM_ROOT,
      dialect: {
        fields: {
          tool_response: ["tool_response.llmContent"],
          last_assistant_message: ["prompt_response"],
          mcp_server: ["mcp_context.server_name"],
          mcp_tool: ["mcp_context.tool_name"],
        },
        values: { notification_type: { ToolPermission: "permission_prompt" }, reason: { exit: "other" } },
        harmlessTools:
          "update_topic list_background_processes read_background_output enter_plan_mode exit_plan_mode".split(" "),
        inputs: {
          Edit: { allow_multiple: "replace_all" },
          Glob: { dir_path: "path" },
          Grep: { dir_path: "path", include_pattern: "glob" },
          LS: { dir_path: "path" },
          Agent: { agent_name: "subagent_type" },
          Skill: { name: "skill" },
        },
        events: {
          BeforeTool: {
            answers: {
              ...BLOCK,
              ask: { decision: "ask", reason: "$" },
              input: nested("BeforeTool", { tool_input: "$" }),
              ...common,
            },
          },
          AfterTool: { unless: ["tool_response.error"], answers: { ...context("AfterTool"), ...common } },
          BeforeAgent: { answers: { ...BLOCK, ...context("BeforeAgent"), ...common } },
          AfterAgent: { answers: { ...BLOCK, ...common } },
          SessionStart: { answers: { ...context("SessionStart"), ...MESSAGE } },
          SessionEnd: { answers: MESSAGE },
          PreCompress: { answers: MESSAGE },
          Notification: { answers: MESSAGE },
        },
      },
    },
  },
  permissions: { policy, leaky: true },
  ignore: { file: ".geminiignore" },
});

export const personal = (): PersonalPlaces => ({
  instructions: { file: "GEMINI.local.md", listedIn: "context.fileName" },
});

export const user = (): UserPlaces => ({
  moves: { GEMINI_CLI_HOME: { ".gemini": ".gemini", ".agents": ".agents" } },
  instructions: ".gemini/GEMINI.md",
  skills: ".gemini/skills",
  commands: ".gemini/commands",
  agents: ".gemini/agents",
  mcp: ".gemini/settings.json",
  settings: ".gemini/settings.json",
  hooks: ".gemini/settings.json",
  policy: ".gemini/policies/agf.toml",
  reads: { skill: [".agents/skills"] },
});
