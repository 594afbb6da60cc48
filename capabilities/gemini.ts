import { MEASURED, native, sameKeys } from "./claims.ts";
import { bracedPrompts, denialsAsToolList, manualAsCommand, SKILL_KEYS } from "./common.ts";
import { hook, ignore, permissions } from "./hooks/gemini.ts";
import type { Capabilities } from "./types.ts";

const measured = MEASURED.gemini;

export const gemini: Capabilities = {
  id: "gemini",
  name: "Gemini CLI",
  evidence: measured,
  cli: { command: "gemini", package: "@google/gemini-cli" },
  approvals: [
    { kinds: ["hook", "mcp", "settings"], step: "trust the folder, or `.gemini/settings.json` is ignored" },
    { kinds: ["agent"], step: "acknowledge each subagent when Gemini CLI asks, and again after it changes" },
  ],
  kinds: {
    instructions: {
      support: native(measured),
      nested: ["GEMINI.md"],
      imports: "greedy",
      traits: { imports: native(measured) },
    },
    rule: { support: native(measured), traits: { scope: native(measured) } },
    skill: {
      support: native(measured),
      keys: SKILL_KEYS,
      traits: manualAsCommand(measured),
      toleratesKeys: true,
      reads: [
        { path: ".agents/skills", copies: "one" },
        { path: ".gemini/skills", copies: "one" },
      ],
      caps: { body: { limit: 65_000, unit: "bytes", loss: "the rest is cut" } },
    },
    command: {
      support: native(measured),
      keys: { description: "description" },
      reserved: (
        "about agents auth bug chat clear commands compress copy directory dir docs editor extensions help hooks " +
        "ide init mcp memory model permissions plan policies privacy quit exit restore rewind resume settings " +
        "shells bashes setup-github skills stats terminal-setup theme tools upgrade vim"
      ).split(" "),
      traits: bracedPrompts(measured),
    },
    agent: {
      support: native(measured),
      keys: { ...sameKeys("description tools model"), maxTurns: "max_turns" },
      traits: denialsAsToolList(measured),
      otherKeys: ["kind", "display_name", "temperature", "max_turns", "timeout_mins", "mcp_servers"],
    },
    mcp: {
      support: native(measured),
      keys: sameKeys("command args env cwd url headers timeout oauth includeTools excludeTools"),
      traits: {
        http: native(measured),
        sse: native(measured),
        variables: native(measured),
        "address-variables": native(measured),
        "variable-defaults": native(measured),
        oauth: native({ docs: "https://github.com/google-gemini/gemini-cli/blob/main/docs/tools/mcp-server.md" }),
      },
      otherKeys: ["trust", "httpUrl"],
    },
    settings: { support: native(measured), keys: { model: "model.name" }, traits: permissions },
    hook,
    ignore,
  },
  tools: {
    Read: ["read_file"],
    Write: ["write_file"],
    Edit: ["replace"],
    MultiEdit: ["replace"],
    Glob: ["glob"],
    Grep: ["grep_search"],
    LS: ["list_directory"],
    Bash: ["run_shell_command"],
    WebFetch: ["web_fetch"],
    WebSearch: ["google_web_search"],
    Skill: ["activate_skill"],
    TodoWrite: ["write_todos"],
  },
  mcpTools: { one: "mcp_SERVER_TOOL", server: "mcp_SERVER_*", all: "mcp_*" },
  models: { own: /^(?:gemini-|gemma-|(?:pro|flash|flash-lite)$)/i },
};
