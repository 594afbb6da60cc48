/** What Qoder supports. */
import { HEARSAY, native, reading, sameKeys, traitsNamed, UNCONFIRMED, unverified } from "./claims.ts";
import { hookEvents } from "./claude.ts";
import { hookTraits, permissionTraits, SKILL_KEYS, sameTools, weakIgnoreFile } from "./shared-facts.ts";
import type { Capabilities } from "./types.ts";

const docs = (page: string) => ({ docs: `https://docs.qoder.com/en/cli/${page}` });
const [memory, subagents, hooks] = [docs("memory"), docs("subagent"), docs("hooks")];

/** Without a sign-in it can only list what it has loaded. */
const listed = native({ measured: "the lists of Qoder CLI 1.1.112" });

const EVENTS =
  "SessionStart SessionEnd Setup UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure PermissionRequest " +
  "PermissionDenied Stop StopFailure SubagentStart SubagentStop PreCompact PostCompact Notification InstructionsLoaded " +
  "ConfigChange CwdChanged FileChanged WorktreeCreate WorktreeRemove Elicitation ElicitationResult TaskCreated " +
  "TaskCompleted TeammateIdle";

export function facts(): Capabilities {
  const events = hookEvents();
  const tools = sameTools("Bash Read Write Edit Glob Grep WebFetch WebSearch Agent Skill TodoWrite");
  return {
    id: "qoder",
    name: "Qoder",
    evidence: HEARSAY,
    cli: { command: "qodercli", package: "@qoder-ai/qodercli" },
    kinds: {
      instructions: { support: native(memory), nested: ["AGENTS.md"] },
      rule: {
        support: native({ docs: "https://docs.qoder.com/user-guide/rules" }),
        keys: { description: "description" },
        traits: {
          ...traitsNamed("globs scope described manual", UNCONFIRMED),
          "nested-file": unverified("its CLI loads a folder's AGENTS.md, but this is unverified for its editor"),
        },
        otherKeys: ["trigger", "glob", "paths"],
        caps: {
          file: { limit: 100_000, unit: "characters", loss: "it cuts off the rules after that limit", total: true },
        },
      },
      skill: {
        support: listed,
        keys: { ...SKILL_KEYS, ...sameKeys("allowed-tools argument-hint disable-model-invocation user-invocable") },
        traits: traitsNamed(
          "argument-text allowed-tools argument-hint disable-model-invocation user-invocable",
          UNCONFIRMED,
        ),
        toleratesKeys: true,
        reads: [...reading("one", ".qoder/skills"), ...reading("one", ".agents/skills", { partly: true })],
      },
      command: { support: UNCONFIRMED, keys: sameKeys("description"), traits: { "argument-text": UNCONFIRMED } },
      agent: {
        support: native(subagents),
        keys: sameKeys(
          "description tools disallowedTools model color skills mcpServers effort permissionMode memory hooks maxTurns " +
            "background",
        ),
        traits: { readonly: native(subagents), ...traitsNamed("memory hooks", UNCONFIRMED) },
        otherKeys: ["timeoutMins"],
      },
      mcp: {
        support: listed,
        keys: sameKeys("command args env cwd url headers timeout includeTools excludeTools"),
        traits: {
          ...traitsNamed("http sse", listed),
          ...traitsNamed("env cwd headers timeout includeTools excludeTools variables address-variables", UNCONFIRMED),
        },
        reads: reading("one", ".mcp.json", { wins: true }),
      },
      settings: {
        support: UNCONFIRMED,
        traits: { ...permissionTraits(HEARSAY), ...traitsNamed("allow ask deny write-pattern", UNCONFIRMED) },
      },
      hook: {
        support: native(hooks),
        keys: sameKeys("timeout args url prompt if statusMessage async asyncRewake shell"),
        otherKeys: ["name", "rewakeMessage", "rewakeSummary"],
        traits: hookTraits(hooks),
        events: Object.fromEntries(
          EVENTS.split(" ").map((name) => [name, { claude: name, matcher: events[name]?.matcher }]),
        ),
        handlers: ["command", "http", "prompt", "agent"],
        timeoutUnit: "seconds",
        defaultSeconds: 600,
        matcherSyntax: "names-or-regex",
        tools,
        mcpTool: "mcp__SERVER__TOOL",
      },
      ignore: weakIgnoreFile(HEARSAY, "its ignore file keeps files out of its index, but not from its tools"),
    },
    tools,
    mcpTools: { one: "mcp__SERVER__TOOL", server: "mcp__SERVER" },
    models: { efforts: ["low", "medium", "high", "max"] },
  };
}
