/** Where Kiro keeps its files, in a project and in the home folder. */
import type { Capabilities } from "../../capabilities/types.ts";
import type { Target } from "../../src/emit/target.ts";
import { valueAt } from "../../src/syntax/data.ts";
import { FROM_ANYWHERE, markdownIn, oauthKeys, rootAbove, serversIn } from "../shapes.ts";
import type { UserPlaces } from "../types.ts";

const file = ".kiro/hooks/agf.json";
const path = { path: "file_path" };

export const target = (capabilities: Capabilities): Target => ({
  id: "kiro",
  capabilities,
  home: ".kiro",
  signs: [".kiro", ".kiroignore"],
  instructions: { file: "AGENTS.md" },
  rules: {
    ...markdownIn(".kiro/steering"),
    modes: {
      always: { inclusion: "always" },
      glob: { inclusion: "fileMatch" },
      described: { inclusion: "auto" },
      manual: { inclusion: "manual" },
    },
    namedIn: "described",
    globs: { key: "fileMatchPattern", style: "list" },
  },
  skills: { folder: ".kiro/skills" },
  commands: { ...markdownIn(".kiro/prompts"), format: "none" },
  agents: { ...markdownIn(".kiro/agents"), named: false },
  mcp: serversIn(".kiro/settings/mcp.json", {
    variable: "${NAME}",
    oauth: {
      keys: oauthKeys("clientId clientSecret redirectUri"),
      redirectUri: "http://localhost:PORT/oauth/callback",
    },
  }),
  hooks: {
    file,
    otherFiles: [".kiro/hooks/"],
    at: ["hooks"],
    shape: "flat",
    list: {
      eventKey: "trigger",
      write: ({ type, command, ...rest }, name) => ({ name, ...rest, action: { type, command } }),
      read: ({ action, ...rest }) => ({
        ...rest,
        type: valueAt(action, ["type"]),
        command: valueAt(action, ["command"]),
      }),
    },
    constant: { version: "v1" },
    commandKeys: ["command"],
    nameKey: "name",
    scripts: ".kiro/scripts",
    root: rootAbove(file),
    adapter: {
      ...FROM_ANYWHERE,
      dialect: {
        powerShellTools: ["execute_pwsh", "control_pwsh_process"],
        inputs: {
          Read: path,
          Write: { ...path, text: "content" },
          Edit: { ...path, oldStr: "old_string", newStr: "new_string" },
        },
        events: {
          PreToolUse: { answers: { deny: 2 } },
          UserPromptSubmit: { answers: { deny: 2, context: "$" } },
          SessionStart: { defaults: { source: "startup" }, answers: { context: "$" } },
          Stop: { answers: { deny: 1 } },
        },
      },
    },
  },
  ignore: { file: ".kiroignore" },
});

export const user = (): UserPlaces => ({
  rules: ".kiro/steering",
  skills: ".kiro/skills",
  commands: ".kiro/prompts",
  agents: ".kiro/agents",
  mcp: ".kiro/settings/mcp.json",
  hooks: ".kiro/hooks/agf.json",
});
