/** Where Cursor keeps its files, in a project and in the home folder. */

import type { Capabilities } from "../../capabilities/types.ts";
import type { Answers, Guards } from "../../src/emit/guards/layout.ts";
import type { EnvironmentLayout, Target } from "../../src/emit/target.ts";
import { asList } from "../../src/syntax/data.ts";
import { ALWAYS_APPLY, FROM_ROOT, serversIn } from "../shapes.ts";
import type { PersonalPlaces, UserPlaces } from "../types.ts";

export const target = (capabilities: Capabilities): Target => ({
  id: "cursor",
  capabilities,
  home: ".cursor",
  signs: [".cursor", ".cursorrules", ".cursorignore"],
  instructions: { file: "AGENTS.md" },
  rules: {
    folder: ".cursor/rules",
    extension: ".mdc",
    format: "lines",
    modes: ALWAYS_APPLY,
    globs: { key: "globs", style: "comma" },
  },
  skills: { folder: ".cursor/skills" },
  agents: {
    folder: ".cursor/agents",
    extension: ".md",
    readonly: { readonly: true },
    // Its parser keeps quotes and backslashes as a part of the value.
    format: "lines",
    shallow: true,
  },
  mcp: serversIn(".cursor/mcp.json", {
    transports: { stdio: { type: "stdio" }, http: {}, sse: {} },
    variable: "${env:NAME}",
    variableWithDefault: "${NAME}",
    oauth: { keys: { clientId: "auth.CLIENT_ID", clientSecret: "auth.CLIENT_SECRET", scopes: "auth.scopes" } },
  }),
  settings: { file: ".cursor/cli.json", format: "json", takesNativeKeys: false },
  reviews: { file: ".cursor/BUGBOT.md" },
  environments: environments(),
  legacy: [
    { kind: "instructions", file: ".cursorrules" },
    { kind: "command", folder: ".cursor/commands", extension: ".md" },
  ],
  ...guards(),
});

const permission = (decision: string) => ({ permission: decision, user_message: "$", agent_message: "$" });
const gate: Answers = { deny: permission("deny"), allow: { permission: "allow" } };
const gateThatAsks: Answers = { ...gate, ask: permission("ask") };
const context: Answers = { context: { additional_context: "$" } };
const maxContext = 10_000;
const followUp: Answers = { deny: { followup_message: "$" } };
const path = { path: "file_path" };

const guards = (): Guards => ({
  hooks: {
    file: ".cursor/hooks.json",
    at: ["hooks"],
    shape: "flat",
    constant: { version: 1 },
    commandKeys: ["command"],
    untyped: true,
    stripsComments: true,
    shells: { posix: "user" },
    scripts: ".cursor/hooks",
    adapter: {
      // A project's hooks start in its root.
      ...FROM_ROOT,
      // It may add the payload to the end of the line, so nothing can follow the command.
      failClosed: { failClosed: true },
      dialect: {
        needsAnswer: true,
        shellOutputKey: "output",
        fields: {
          session_id: ["conversation_id"],
          tool_response: ["tool_output", "result_json"],
          error: ["error_message"],
          stop_hook_active: ["loop_count"],
          agent_id: ["subagent_id"],
          agent_type: ["subagent_type"],
          mcp_server: ["mcp_server_name"],
        },
        inputs: {
          Read: path,
          Write: { ...path, contents: "content" },
          Edit: path,
          Delete: path,
          Grep: { file_path: "path" },
        },
        harmlessTools: ["List", "ReadLints"],
        events: {
          preToolUse: { maxContext, answers: { ...gate, ...context, input: { updated_input: "$" } } },
          beforeShellExecution: { answers: gateThatAsks },
          beforeMCPExecution: { answers: gateThatAsks },
          postToolUse: { maxContext, answers: context },
          postToolUseFailure: { maxContext, answers: context },
          sessionStart: { defaults: { source: "startup" }, answers: context },
          beforeSubmitPrompt: { answers: { deny: { continue: false, user_message: "$" }, ...context } },
          subagentStart: { answers: context },
          stop: { answers: followUp },
          subagentStop: { answers: followUp },
        },
      },
    },
  },
  permissions: {
    lists: {
      file: ".cursor/cli.json",
      at: { allow: ["permissions", "allow"], deny: ["permissions", "deny"] },
      spelling: {
        program: "Shell(WORD)",
        read: "Read(GLOB)",
        edit: "Write(GLOB)",
        host: "WebFetch(HOST)",
        mcp: "Mcp(SERVER:TOOL)",
      },
      required: true,
    },
    // The editor does not read the CLI's file.
    leaky: true,
  },
  ignore: { file: ".cursorignore" },
});

const [worktrees, cloud] = [".cursor/worktrees.json", ".cursor/environment.json"];

const environments = (): EnvironmentLayout => ({
  files: [worktrees, cloud],
  write({ setup, "setup-windows": onWindows }, native) {
    // A string would name a script file, so a single command is a list too.
    const commands = (given: string | string[] | undefined) => (asList(given).length > 0 ? asList(given) : undefined);
    return [
      {
        file: worktrees,
        format: "json",
        fields: { "setup-worktree": commands(setup), "setup-worktree-windows": commands(onWindows) },
      },
      { file: cloud, format: "json", fields: native },
    ];
  },
});

export const personal = (): PersonalPlaces => ({ reads: ["CLAUDE.local.md"] });

export const user = (): UserPlaces => ({
  moves: { CURSOR_CONFIG_DIR: { ".cursor/cli-config.json": "cli-config.json" } },
  rules: ".cursor/rules",
  skills: ".cursor/skills",
  agents: ".cursor/agents",
  mcp: ".cursor/mcp.json",
  settings: ".cursor/cli-config.json",
  hooks: ".cursor/hooks.json",
  lists: ".cursor/cli-config.json",
  reads: {
    skill: [".agents/skills", ".claude/skills", ".codex/skills"],
    agent: [".claude/agents"],
    hook: [".claude/settings.json"],
  },
});
