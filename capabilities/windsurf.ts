/** What Windsurf supports. */
import { degraded, HEARSAY, native, reading, sameKeys, traitsNamed, UNCONFIRMED } from "./claims.ts";
import { denialsAsToolList, hookTraits, permissionTraits, SKILL_KEYS, weakIgnoreFile } from "./shared-facts.ts";
import type { Capabilities } from "./types.ts";

const overview = { docs: "https://docs.devin.ai/desktop/devin-local/customizations" };
const hooks = { docs: "https://docs.devin.ai/cli/extensibility/hooks/overview" };

/** It imports other tools' files unless its settings say otherwise. */
const imported = (tool: string, paths: string) => reading("both", paths, { offBy: `read_config_from.${tool}` });

export const facts = (): Capabilities => ({
  id: "windsurf",
  name: "Windsurf",
  evidence: overview,
  cli: { command: "devin" },
  kinds: {
    instructions: { support: native(overview), nested: ["AGENTS.md"], reads: imported("claude", "CLAUDE.md") },
    rule: {
      support: native(overview),
      keys: { description: "description" },
      traits: { ...traitsNamed("globs described manual", UNCONFIRMED), scope: native(overview) },
      otherKeys: ["trigger"],
      reads: imported("cursor", ".cursor/rules"),
    },
    skill: {
      support: UNCONFIRMED,
      keys: SKILL_KEYS,
      traits: { "disable-model-invocation": UNCONFIRMED },
      otherKeys: ["triggers"],
      toleratesKeys: true,
      reads: [
        ...reading("both", ".agents/skills .devin/skills .github/skills"),
        ...imported("claude", ".claude/skills"),
      ],
    },
    command: {
      support: degraded(overview, "it has no commands, so each command becomes a skill that only you can start"),
      keys: sameKeys("description"),
      reads: imported("claude", ".claude/commands"),
    },
    agent: {
      support: UNCONFIRMED,
      keys: { ...sameKeys("description model"), tools: "allowed-tools" },
      traits: denialsAsToolList(HEARSAY),
      otherKeys: ["allowed-tools", "max-nesting"],
      reads: reading("unknown", ".agents/agents"),
    },
    mcp: {
      support: UNCONFIRMED,
      keys: { ...sameKeys("command args env url headers"), excludeTools: "disabledTools" },
      traits: traitsNamed("http sse variables address-variables", UNCONFIRMED),
      otherKeys: ["disabledTools"],
      reads: [
        ...imported("claude", ".mcp.json"),
        ...imported("cursor", ".cursor/mcp.json"),
        ...imported("opencode", "opencode.json"),
        ...imported("zed", ".zed/settings.json"),
      ],
    },
    settings: {
      support: UNCONFIRMED,
      traits: { ...permissionTraits(hooks), ...traitsNamed("allow ask deny", UNCONFIRMED) },
    },
    hook: {
      support: native(hooks),
      keys: sameKeys("timeout prompt"),
      traits: { ...hookTraits(hooks), ...traitsNamed("prompt PostCompact", UNCONFIRMED) },
      reads: imported("claude", ".claude/settings.json"),
      events: {
        PreToolUse: { claude: "PreToolUse", matcher: "tool" },
        PostToolUse: { claude: "PostToolUse", matcher: "tool" },
        PermissionRequest: { claude: "PermissionRequest", matcher: "tool" },
        UserPromptSubmit: { claude: "UserPromptSubmit", matcher: false },
        Stop: { claude: "Stop", matcher: false },
        SessionStart: { claude: "SessionStart" },
        SessionEnd: { claude: "SessionEnd" },
        PostCompaction: { claude: "PostCompact" },
      },
      handlers: ["command", "prompt"],
      timeoutUnit: "seconds",
      matcherSyntax: "unanchored",
      tools: {
        exec: ["Bash"],
        read: ["Read"],
        edit: ["Edit"],
        write: ["Write"],
        apply_patch: ["Edit", "Write", "Delete"],
        grep: ["Grep"],
        glob: ["Glob"],
      },
      mcpTool: "mcp__SERVER__TOOL",
    },
    ignore: weakIgnoreFile(HEARSAY, "its ignore file keeps files out of its index, but not from its tools"),
  },
  tools: { Read: ["read"], Grep: ["grep"], Glob: ["glob"], Bash: ["exec"], Edit: ["edit"], Write: ["write"] },
});
