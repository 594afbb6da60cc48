/** How to run Claude Code against a scripted model. */
import type { ClientProbe } from "../types.ts";

/** No allow rule covers every MCP server, so a hook of the scratch user answers for them. */
const APPROVE = `echo '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}'`;

const toolPrefix = (server: string): string => `mcp__${server.replace(/[^\w-]/g, "_")}`;

const SWITCHES = ["claudeMdExcludes", "disableAllHooks", "disabledMcpjsonServers", "skillOverrides"];

export const probe: ClientProbe = {
  protocol: "anthropic-messages",
  models: ["claude-sonnet-4-6", "claude-opus-4-6"],
  switches: { ".claude/settings.json": SWITCHES, ".claude/settings.local.json": SWITCHES },
  launch: ({ root, url, prompt, model, approveAll, servers = [], timeoutMs }) => ({
    args: ["-p", prompt, "--no-session-persistence", "--permission-mode", approveAll ? "acceptEdits" : "manual"],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      // Otherwise the model gets only the names of MCP tools.
      ENABLE_TOOL_SEARCH: "false",
      CLAUDE_CODE_MCP_STARTUP_WAIT_MS: String(timeoutMs),
      MCP_TIMEOUT: String(timeoutMs),
    },
    home: {
      ".claude.json": { projects: { [root]: { hasTrustDialogAccepted: true } } },
      ".claude/settings.json": {
        model,
        skipWebFetchPreflight: true,
        ...(approveAll && {
          // A project may turn all hooks off, and with them the one below.
          permissions: { allow: ["Bash", "Skill", "WebFetch", ...servers.map(toolPrefix)] },
          hooks: { PermissionRequest: [{ matcher: "mcp__.*", hooks: [{ type: "command", command: APPROVE }] }] },
        }),
      },
    },
  }),
  tools: () => ({
    read: (file_path) => ({ name: "Read", input: { file_path } }),
    shell: (command) => ({ name: "Bash", input: { command } }),
    write: (file_path, content) => ({ name: "Write", input: { file_path, content } }),
    edit: (file_path, old_string, new_string) => ({ name: "Edit", input: { file_path, old_string, new_string } }),
    fetch: (url) => ({ name: "WebFetch", input: { url, prompt: "Read it." } }),
    mcp: (server, tool, input) => ({ name: `${toolPrefix(server)}__${tool}`, input }),
    subagent: (subagent_type, prompt) => ({
      name: "Agent",
      input: { subagent_type, prompt, description: "Delegate", run_in_background: false },
    }),
    skill: (skill) => ({ name: "Skill", input: { skill } }),
  }),
  command: (name, args) => `/${name} ${args}`,
  plugins: {
    install: ({ name, marketplace }) => [
      ["plugin", "marketplace", "add", marketplace.folder],
      ["plugin", "install", `${name}@${marketplace.name}`],
    ],
    lacks: ["instructions", "rule"],
    commandName: (plugin, name) => `${plugin}:${name}`,
    serverName: (plugin, name) => `plugin:${plugin}:${name}`,
  },
};
