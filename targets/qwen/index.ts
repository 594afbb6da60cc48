/** Where Qwen Code keeps its files, in a project and in the home folder. */

import type { Capabilities } from "../../capabilities/types.ts";
import type { Target } from "../../src/emit/target.ts";
import { excludedTools } from "../excluded-tools.ts";
import { commandPrompt, templatePrompt } from "../gemini/prompts.ts";
import {
  BLOCK,
  claudeAnswers,
  context,
  FROM_ROOT,
  GEMINI_OAUTH,
  markdownIn,
  nested,
  PERMISSION_LISTS,
  rulesWithPaths,
  serversIn,
} from "../shapes.ts";
import type { PersonalPlaces, UserPlaces } from "../types.ts";

const file = ".qwen/settings.json";
const behave = (decision: { behavior: string; message?: string }) => nested("PermissionRequest", { decision });

export function target(capabilities: Capabilities): Target {
  const answers = claudeAnswers();
  return {
    id: "qwen",
    capabilities,
    home: ".qwen",
    signs: [".qwen", "QWEN.md", ".qwenignore"],
    // It loads `QWEN.md` as well, so writing both would double the text.
    instructions: { file: "AGENTS.md", alsoNamedBy: ["context.fileName"] },
    rules: rulesWithPaths(".qwen/rules"),
    skills: { folder: ".qwen/skills", shallow: true },
    commands: { ...markdownIn(".qwen/commands"), nested: true, prompt: commandPrompt },
    agents: {
      ...markdownIn(".qwen/agents"),
      requires: ["name", "description"],
      prompt: templatePrompt([]),
      shallow: true,
    },
    mcp: serversIn(file, {
      urlKeys: { http: "httpUrl", sse: "url" },
      variable: "${NAME}",
      expandsBareDollar: true,
      disabledList: "mcp.excluded",
      allowedList: "mcp.allowed",
      oauth: GEMINI_OAUTH,
      limits: excludedTools(capabilities, {
        lists: [
          ["tools", "exclude"],
          ["tools", "disabled"],
        ],
        servers: ["mcpServers"],
      }),
    }),
    settings: { file, format: "json", overlay: { name: "qwen.settings.json" }, sets: ["hooks", "permissions", "mcp"] },
    hooks: {
      file,
      at: ["hooks"],
      shape: "grouped",
      commandKeys: ["command"],
      nameKey: "name",
      groupKeys: ["sequential"],
      scripts: ".qwen/hooks",
      root: { braces: true },
      adapter: {
        // It reads `.qwen/settings.json` only in the folder that it starts in.
        ...FROM_ROOT,
        dialect: {
          fields: { tool_response: ["tool_response.llmContent"] },
          otherTools: { tool_call: [] },
          harmlessTools: "get_goal update_goal list_agents tool_search".split(" "),
          events: {
            ...answers,
            // The event also fires after each tool call, but then without this key.
            UserPromptSubmit: { ...answers.UserPromptSubmit, needs: "submitted_prompt" },
            PostToolUseFailure: { answers: context("PostToolUseFailure") },
            PermissionRequest: {
              answers: {
                deny: behave({ behavior: "deny", message: "$" }),
                allow: behave({ behavior: "allow" }),
                ask: {},
              },
            },
            SubagentStart: { answers: context("SubagentStart") },
            SubagentStop: { answers: BLOCK },
          },
        },
      },
    },
    permissions: {
      lists: {
        file,
        at: PERMISSION_LISTS,
        // A path without the first slash would start at the launch folder. A host would cover its subdomains too.
        spelling: { prefix: "Bash(WORDS *)", read: "Read(/GLOB)", edit: "Edit(/GLOB)", mcp: "mcp__SERVER__TOOL" },
      },
    },
    ignore: { file: ".qwenignore" },
    legacy: [
      { kind: "instructions", file: "QWEN.md" },
      { kind: "instructions", file: ".qwen/QWEN.local.md", personal: true },
      {
        kind: "command",
        folder: ".qwen/commands",
        extension: ".toml",
        format: "toml",
        bodyKey: "prompt",
        nested: true,
        prompt: commandPrompt,
      },
    ],
  };
}

export const personal = (): PersonalPlaces => ({ instructions: { file: ".qwen/QWEN.local.md" } });

export const user = (): UserPlaces => ({
  instructions: ".qwen/QWEN.md",
  rules: ".qwen/rules",
  skills: ".qwen/skills",
  commands: ".qwen/commands",
  agents: ".qwen/agents",
  mcp: file,
  settings: file,
  hooks: file,
  lists: file,
  reads: { skill: [".agents/skills"] },
});
