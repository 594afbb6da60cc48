/** Where OpenCode keeps its files, in a project and in the home folder. */

import type { Capabilities } from "../../capabilities/types.ts";
import plugin from "../../dist/adapter/opencode-plugin.mjs?raw";
import type { Answers } from "../../src/emit/guards/layout.ts";
import type { Target } from "../../src/emit/target.ts";
import { asList } from "../../src/syntax/data.ts";
import { dispatchedHooks, dispatchedHooksFile, markdownIn, oauthKeys, serversIn } from "../shapes.ts";
import type { UserPlaces } from "../types.ts";
import { agentPermissions, permissionKeys, serverLimits } from "./permissions.ts";
import { commandPrompt } from "./prompts.ts";

const path = { filePath: "file_path" };
const context: Answers = { context: { context: "$" } };
const deny: Answers = { deny: { deny: "$" } };

/** What OpenCode shares with the tools that are built on it. `file` holds the settings. */
export function openCodeLayout(capabilities: Capabilities, file: string, $schema: string) {
  const { id } = capabilities;
  const home = `.${id}`;
  return {
    id,
    capabilities,
    home,
    instructions: { file: "AGENTS.md", alsoNamedBy: ["instructions"] },
    rules: { ...markdownIn(`${home}/rules`), format: "none", modes: { always: {} } },
    skills: { folder: `${home}/skills`, runsProse: /!`[^`]+`/, fillsProse: /\$\d\d/ },
    commands: { ...markdownIn(`${home}/commands`), nested: true, prompt: commandPrompt },
    agents: {
      ...markdownIn(`${home}/agents`),
      named: false,
      constant: { mode: "subagent" },
      dialect: agentPermissions(capabilities),
    },
    mcp: serversIn(file, {
      at: ["mcp"],
      transports: { stdio: { type: "local" }, http: { type: "remote" }, sse: { type: "remote" } },
      oauth: {
        keys: { ...oauthKeys("clientId clientSecret callbackPort redirectUri"), scopes: "oauth.scope" },
        scopesAsText: true,
      },
      limits: serverLimits,
      dialect: {
        finish: ({ args, ...server }) =>
          server.command === undefined ? server : { ...server, command: [...asList(server.command), ...asList(args)] },
        read(server) {
          const [command, ...args] = asList(server.command);
          return { ...server, command, args };
        },
      },
    }),
    // The tool adds `$schema` to a file that lacks it, which would show as a change in git.
    settings: { file, format: "json", overlay: { name: `${id}.json` }, sets: ["instructions"], constant: { $schema } },
    hooks: dispatchedHooks(id, {
      scripts: `${home}/hooks`,
      runner: { file: `${home}/plugins/agf.js`, text: plugin },
      dialect: {
        patchTools: ["apply_patch"],
        harmlessTools: "question board_post board_read schedule_wakeup cancel_wakeup kilo_local_recall".split(" "),
        inputs: {
          Read: path,
          Write: path,
          Edit: { ...path, oldString: "old_string", newString: "new_string", replaceAll: "replace_all" },
          Skill: { name: "skill" },
        },
        events: {
          "tool.execute.before": { answers: { ...deny, ...context, input: { input: "$" } } },
          "tool.execute.after": { answers: context },
          "chat.message": { answers: { ...deny, ...context } },
          "session.created": { defaults: { source: "startup" }, answers: context },
        },
      },
    }),
    // The last rule that matches wins, and a subagent's own come after the project's.
    permissions: { keys: permissionKeys(file), leaky: true },
  } satisfies Omit<Target, "signs">;
}

export function target(capabilities: Capabilities): Target {
  const shared = openCodeLayout(capabilities, "opencode.json", "https://opencode.ai/config.json");
  const mcp = { ...shared.mcp, variable: "{env:NAME}" };
  return {
    ...shared,
    signs: [".opencode", "opencode.json", "opencode.jsonc"],
    // It scans no folder for rules.
    rules: { ...shared.rules, settings: { instructions: [".opencode/rules/*.md"] } },
    mcp,
    legacy: [
      { kind: "agent", ...markdownIn(".opencode/agent") },
      { kind: "command", ...shared.commands, folder: ".opencode/command" },
      { kind: "skill", folder: ".opencode/skill" },
      { kind: "mcp", ...mcp, file: "opencode.jsonc" },
    ],
  };
}

export function user(): UserPlaces {
  const file = ".config/opencode/opencode.json";
  return {
    moves: { XDG_CONFIG_HOME: { ".config": "." } },
    instructions: ".config/opencode/AGENTS.md",
    skills: ".config/opencode/skills",
    commands: ".config/opencode/commands",
    agents: ".config/opencode/agents",
    mcp: file,
    settings: file,
    hooks: dispatchedHooksFile("opencode"),
    runner: ".config/opencode/plugins/agf.js",
    reads: { skill: [".agents/skills", ".claude/skills"] },
  };
}
