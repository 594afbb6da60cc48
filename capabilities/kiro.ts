/** What Kiro supports, and the schema that lint checks its files with. */

import { degraded, eventsNamed, HEARSAY, native, sameKeys, traitsNamed, UNCONFIRMED, unverified } from "./claims.ts";
import type { ToolSchema } from "./schema-types.ts";
import {
  barePrompts,
  denialsAsToolList,
  hookTraits,
  manualAsCommand,
  permissionTraits,
  SKILL_KEYS,
  weakIgnoreFile,
} from "./shared-facts.ts";
import type { Capabilities } from "./types.ts";

const agents = { docs: "https://kiro.dev/docs/custom-agents/" };

export const facts = (): Capabilities => ({
  id: "kiro",
  name: "Kiro",
  evidence: HEARSAY,
  cli: { command: "kiro-cli" },
  approvals: [
    { kinds: ["mcp"], step: "approve each variable that a server names, or it is not filled in" },
    { kinds: ["ignore"], step: "list `.kiroignore` under `kiroAgent.agentIgnoreFiles` in the editor" },
  ],
  kinds: {
    instructions: { support: UNCONFIRMED, nested: ["AGENTS.md"] },
    rule: {
      support: UNCONFIRMED,
      keys: { description: "description" },
      traits: {
        ...traitsNamed(
          "globs scope described manual",
          unverified("before version 3 its CLI loads only always-on rules"),
        ),
        "nested-file": degraded(HEARSAY, "it loads the AGENTS.md of every folder in every session"),
      },
      otherKeys: ["inclusion", "fileMatchPattern"],
    },
    skill: { support: UNCONFIRMED, keys: SKILL_KEYS, traits: manualAsCommand(HEARSAY), toleratesKeys: true },
    command: {
      support: UNCONFIRMED,
      traits: {
        ...barePrompts(HEARSAY),
        "argument-text": unverified("it is reported to fill in `$ARGUMENTS` only in CLI 2.27 and later"),
      },
    },
    agent: {
      support: native(agents),
      keys: sameKeys("description model tools"),
      traits: {
        ...denialsAsToolList(agents),
        tools: degraded(
          agents,
          "it lists only categories of tools, so a subagent gets the whole category of each tool",
        ),
      },
      otherKeys: ["resources", "permissions"],
    },
    mcp: {
      support: UNCONFIRMED,
      keys: { ...sameKeys("command args env url headers oauth"), excludeTools: "disabledTools" },
      traits: traitsNamed("http sse variables", UNCONFIRMED),
      otherKeys: ["autoApprove", "disabledTools"],
    },
    settings: { support: UNCONFIRMED, traits: permissionTraits(HEARSAY) },
    hook: {
      support: UNCONFIRMED,
      keys: sameKeys("timeout"),
      otherKeys: ["name"],
      traits: {
        ...hookTraits(HEARSAY),
        UserPromptSubmit: degraded(HEARSAY, "in its CLI a hook on this event cannot block"),
      },
      events: {
        PreToolUse: { claude: "PreToolUse", matcher: "tool" },
        PostToolUse: { claude: "PostToolUse", matcher: "tool" },
        UserPromptSubmit: { claude: "UserPromptSubmit", matcher: false },
        Stop: { claude: "Stop", matcher: false },
        SessionStart: { claude: "SessionStart", matcher: false, values: ["startup"] },
        PreCompact: { claude: "PreCompact" },
        PostCompact: { claude: "PostCompact" },
        ...eventsNamed("PermissionRequest PostFileSave"),
      },
      handlers: ["command"],
      timeoutUnit: "seconds",
      defaultSeconds: 60,
      matcherSyntax: "unanchored",
      tools: {
        execute_bash: ["Bash"],
        execute_pwsh: ["Bash"],
        control_pwsh_process: ["Bash"],
        read_file: ["Read"],
        fs_write: ["Write"],
        fs_append: ["Write", "Edit"],
        str_replace: ["Edit"],
      },
    },
    ignore: weakIgnoreFile(HEARSAY, "its editor respects the ignore file only if a setting lists it"),
  },
  tools: {
    Read: ["read"],
    Grep: ["read"],
    Glob: ["read"],
    Edit: ["write"],
    Write: ["write"],
    Bash: ["shell"],
    WebFetch: ["web"],
    WebSearch: ["web"],
    Agent: ["subagent"],
  },
  mcpTools: { one: "@SERVER/TOOL", server: "@SERVER" },
});

export function schema(): ToolSchema {
  return {
    files: { hook: { defaultTimeout: "60 seconds", endlessAtZero: true } },
  };
}
