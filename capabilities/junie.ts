/** What Junie supports. */
import { HEARSAY, native, reading, sameKeys, traitsNamed, UNCONFIRMED, unsupported } from "./claims.ts";
import { hookTraits, manualAsCommand, SKILL_KEYS, sameTools, weakIgnoreFile } from "./shared-facts.ts";
import type { Capabilities } from "./types.ts";

const subagents = { docs: "https://junie.jetbrains.com/docs/junie-cli-subagents.html" };

export function facts(): Capabilities {
  const tools = sameTools("Read Bash Glob Grep Write Edit WebSearch");
  return {
    id: "junie",
    name: "Junie",
    evidence: HEARSAY,
    cli: { command: "junie" },
    names: { agent: { form: { pattern: /^[a-z]/, words: "starts with a letter" }, evidence: HEARSAY } },
    kinds: {
      instructions: { support: UNCONFIRMED, firstOf: [".junie/AGENTS.md", "AGENTS.md", ".junie/guidelines.md"] },
      rule: { support: UNCONFIRMED },
      skill: {
        support: UNCONFIRMED,
        keys: SKILL_KEYS,
        traits: manualAsCommand(HEARSAY),
        toleratesKeys: true,
        reads: [...reading("one", ".junie/skills"), ...reading("unknown", ".agents/skills", { partly: true })],
      },
      command: {
        support: UNCONFIRMED,
        keys: sameKeys("description"),
        traits: { "argument-text": UNCONFIRMED },
        otherKeys: ["allowPromptArgument"],
      },
      agent: {
        support: native(subagents),
        keys: {
          ...sameKeys("description tools disallowedTools mcpServers model maxTurns skills"),
          effort: "reasoningLevel",
        },
        traits: traitsNamed("readonly disallowedTools mcpServers maxTurns effort", UNCONFIRMED),
      },
      mcp: {
        support: UNCONFIRMED,
        keys: sameKeys("command args env url headers timeout"),
        traits: traitsNamed("http sse", UNCONFIRMED),
      },
      hook: {
        support: unsupported(
          HEARSAY,
          "it ignores a project's hooks",
          "Put the hook in your home source, and compile it with `--global`.",
        ),
        keys: sameKeys("timeout"),
        traits: hookTraits(HEARSAY),
        events: {
          PreToolUse: { claude: "PreToolUse", matcher: "tool" },
          UserPromptSubmit: { claude: "UserPromptSubmit", matcher: false },
          Stop: { claude: "Stop", matcher: false },
          SessionStart: { claude: "SessionStart" },
          SessionEnd: { claude: "SessionEnd" },
        },
        handlers: ["command"],
        timeoutUnit: "seconds",
        matcherSyntax: "unanchored",
        tools,
      },
      ignore: weakIgnoreFile(
        HEARSAY,
        "it reads the ignore file only in its editor plugin, which asks you instead of blocking access",
      ),
    },
    tools,
  };
}
