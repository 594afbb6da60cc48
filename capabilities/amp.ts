/** What Amp supports. */
import {
  degraded,
  HEARSAY,
  native,
  reading,
  sameKeys,
  traitsNamed,
  UNCONFIRMED,
  unsupported,
  unverified,
} from "./claims.ts";
import { hookTraits, permissionTraits, SKILL_KEYS } from "./shared-facts.ts";
import type { Capabilities } from "./types.ts";

const manual = { docs: "https://ampcode.com/manual" };
const plugins = { docs: "https://ampcode.com/manual/plugin-api" };
const works = native(manual);

/** Without a sign-in it can only list its servers. */
const listed = native({ measured: "the lists of Amp 0.0.1790142911-g7618fb" });

export const facts = (): Capabilities => ({
  id: "amp",
  name: "Amp",
  evidence: manual,
  cli: { command: "amp", package: "@ampcode/cli" },
  approvals: [{ kinds: ["mcp"], step: "approve each of the project's MCP servers when Amp asks" }],
  kinds: {
    instructions: { support: works, nested: ["AGENTS.md"], fallback: ["CLAUDE.md"] },
    rule: { support: works, traits: { scope: works } },
    skill: {
      support: works,
      keys: SKILL_KEYS,
      toleratesKeys: true,
      reads: reading("one", ".agents/skills .claude/skills"),
    },
    command: {
      support: degraded(
        manual,
        "it has replaced commands with skills, so each command becomes a skill, which the model can also start",
      ),
      keys: sameKeys("description"),
    },
    agent: { support: unsupported(plugins, "it supports subagents only as plugin code") },
    mcp: {
      support: listed,
      keys: sameKeys("command args env url headers includeTools"),
      traits: {
        ...traitsNamed("http sse", listed),
        ...traitsNamed("env headers includeTools variables address-variables", works),
      },
    },
    settings: { support: works, traits: permissionTraits(plugins) },
    hook: {
      support: native(plugins),
      keys: sameKeys("timeout"),
      traits: {
        ...hookTraits(plugins),
        ...traitsNamed("PreToolUse PostToolUse", unverified("its vendor does not list its tools and their arguments")),
        UserPromptSubmit: degraded(plugins, "a hook on this event can add context, but cannot block"),
      },
      events: {
        "tool.call": { claude: "PreToolUse", matcher: "tool" },
        "tool.result": { claude: "PostToolUse", matcher: "tool" },
        "agent.start": { claude: "UserPromptSubmit", matcher: false },
        "session.start": { claude: "SessionStart", matcher: false, values: ["startup"] },
        "agent.end": { claude: "Stop", matcher: false },
      },
      handlers: ["command"],
      timeoutUnit: "seconds",
      matcherSyntax: "unanchored",
      matcherLooksAhead: true,
      tools: {
        Bash: ["Bash"],
        shell_command: ["Bash"],
        async_shell_command: ["Bash"],
        Read: ["Read"],
        create_file: ["Write"],
        edit_file: ["Edit"],
        apply_patch: ["Edit", "Write", "Delete"],
        delete_file: ["Delete", "Edit"],
        Grep: ["Grep"],
        glob: ["Glob"],
        read_web_page: ["WebFetch"],
        web_search: ["WebSearch"],
        Task: ["Agent"],
      },
      mcpTool: "mcp__SERVER__TOOL",
    },
    environment: { support: UNCONFIRMED, traits: { setup: UNCONFIRMED } },
    ignore: {
      support: degraded(HEARSAY, "it has no known ignore file, so a generated hook blocks access to the listed files"),
    },
  },
});
