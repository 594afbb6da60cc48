/** What Trae supports. */
import { HEARSAY, reading, sameKeys, traitsNamed, UNCONFIRMED } from "./claims.ts";
import {
  hookTraits,
  manualAsCommand,
  permissionTraits,
  SKILL_KEYS,
  sameTools,
  weakIgnoreFile,
} from "./shared-facts.ts";
import type { Capabilities } from "./types.ts";

const tools = "Read Write Edit Glob Grep WebFetch WebSearch Skill";

export const facts = (): Capabilities => ({
  id: "trae",
  name: "Trae",
  evidence: HEARSAY,
  cli: { command: "traecli" },
  approvals: [
    { kinds: ["hook"], step: "turn on project hooks in Trae's settings" },
    { kinds: ["mcp"], step: "turn on project MCP servers in Trae's settings" },
    { kinds: ["agent"], step: "turn on subagents in Trae's beta settings" },
  ],
  names: { agent: { form: { pattern: /^.{1,50}$/, words: "has at most 50 characters" }, evidence: HEARSAY } },
  kinds: {
    // It loads these two only with a switch, so an always-on rule carries the instructions.
    instructions: { support: UNCONFIRMED, reads: reading("unknown", "AGENTS.md CLAUDE.md", { partly: true }) },
    rule: {
      support: UNCONFIRMED,
      keys: { description: "description" },
      traits: traitsNamed("globs scope described manual", UNCONFIRMED),
      otherKeys: ["scene"],
    },
    skill: {
      support: UNCONFIRMED,
      keys: SKILL_KEYS,
      traits: manualAsCommand(HEARSAY),
      toleratesKeys: true,
      reads: [...reading("one", ".trae/skills"), ...reading("unknown", ".agents/skills", { partly: true })],
    },
    command: { support: UNCONFIRMED, keys: sameKeys("description") },
    agent: {
      support: UNCONFIRMED,
      keys: sameKeys("description model tools disallowedTools mcpServers"),
      traits: { readonly: UNCONFIRMED },
    },
    mcp: {
      support: UNCONFIRMED,
      keys: sameKeys("command args env url headers"),
      traits: traitsNamed("http sse", UNCONFIRMED),
    },
    settings: { support: UNCONFIRMED, traits: permissionTraits(HEARSAY) },
    hook: {
      support: UNCONFIRMED,
      keys: sameKeys("timeout"),
      traits: hookTraits(HEARSAY),
      events: {
        PreToolUse: { claude: "PreToolUse", matcher: "tool" },
        PostToolUse: { claude: "PostToolUse", matcher: "tool" },
        UserPromptSubmit: { claude: "UserPromptSubmit", matcher: false },
        Stop: { claude: "Stop", matcher: false },
        SessionStart: { claude: "SessionStart" },
        Notification: { claude: "Notification" },
      },
      handlers: ["command"],
      timeoutUnit: "seconds",
      matcherSyntax: "unanchored",
      tools: { RunCommand: ["Bash"], ...sameTools(tools) },
      mcpTool: "mcp__SERVER__TOOL",
      alsoRuns: { target: "claude", variable: "TRAE_PROJECT_DIR" },
    },
    ignore: weakIgnoreFile(HEARSAY, "its ignore file keeps files out of its index, but not from its tools"),
  },
  tools: sameTools(`Bash ${tools}`),
  mcpTools: { one: "mcp__SERVER__TOOL", server: "mcp__SERVER" },
});
