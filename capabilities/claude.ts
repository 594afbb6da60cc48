import { degraded, MEASURED, native, sameKeys, unverified } from "./claims.ts";
import { sameTools } from "./common.ts";
import { hook, ignore, permissions } from "./hooks/claude.ts";
import type { Capabilities } from "./types.ts";

const measured = MEASURED.claude;
const docs = (page: string) => ({ docs: `https://code.claude.com/docs/en/${page}` });

const promptKeys = sameKeys(
  "description when_to_use argument-hint arguments disable-model-invocation user-invocable allowed-tools " +
    "disallowed-tools model effort context agent background shell hooks",
);
const promptTraits = {
  "argument-text": native(measured),
  "positional-arguments": native(measured),
  "shell-blocks": native(measured),
  "file-mentions": native(measured),
  background: native(docs("skills")),
};

/** The source names tools as Claude Code does, so this is also the list of tools that a source may name. */
const TOOLS =
  "Read Write Edit MultiEdit NotebookEdit Glob Grep LS Bash BashOutput KillShell PowerShell Monitor WebFetch WebSearch " +
  "Agent Task Skill SlashCommand TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop AskUserQuestion " +
  "EnterPlanMode ExitPlanMode EnterWorktree ExitWorktree LSP ToolSearch SendMessage NotebookRead CronCreate CronDelete " +
  "CronList ListMcpResourcesTool ReadMcpResourceTool";

export const claude: Capabilities = {
  id: "claude",
  name: "Claude Code",
  evidence: measured,
  cli: { command: "claude", package: "@anthropic-ai/claude-code" },
  approvals: [
    { kinds: ["mcp"], step: "approve the project's MCP servers when Claude Code asks" },
    { kinds: ["settings"], step: "trust the folder, or the project's allow rules are ignored" },
  ],
  kinds: {
    instructions: {
      support: native(measured),
      nested: ["CLAUDE.md"],
      fallback: ["AGENTS.md"],
      imports: "files",
      traits: { imports: native(measured), "outside-imports": native(measured) },
    },
    rule: {
      support: native(measured),
      keys: { description: "description" },
      traits: { globs: native(measured), scope: native(measured), imports: native(measured) },
      otherKeys: ["paths"],
      toleratesKeys: true,
    },
    skill: {
      support: native(measured),
      keys: { ...promptKeys, ...sameKeys("paths license compatibility metadata") },
      traits: { ...promptTraits, scope: native(measured), "folder-variable": native(measured) },
      toleratesKeys: true,
      reads: [{ path: ".claude/skills", copies: "one" }],
      caps: { description: { limit: 1536, unit: "characters", loss: "the description is cut there" } },
    },
    command: { support: native(measured), keys: promptKeys, traits: promptTraits, toleratesKeys: true },
    agent: {
      support: native(measured),
      keys: sameKeys(
        "description tools disallowedTools model effort color memory mcpServers maxTurns background permissionMode " +
          "isolation hooks skills",
      ),
      traits: { readonly: native(measured), background: native(docs("sub-agents")) },
      otherKeys: ["initialPrompt"],
      toleratesKeys: true,
    },
    mcp: {
      support: native(measured),
      keys: sameKeys("command args env url headers timeout oauth"),
      traits: {
        http: native(measured),
        sse: native(measured),
        oauth: native(docs("mcp")),
        ws: native(docs("mcp")),
        variables: native(measured),
        "address-variables": native(measured),
        "variable-defaults": native(measured),
        "agent-only": native(docs("sub-agents")),
        excludeTools: native(docs("permissions")),
      },
      otherKeys: ["alwaysLoad", "bareElicitationCapability", "headersHelper"],
    },
    settings: { support: native(measured), keys: { model: "model", effort: "effortLevel" }, traits: permissions },
    environment: {
      support: unverified("its desktop app's launch.json has not been tried"),
      traits: {
        setup: degraded(
          measured,
          "it has no setup step, so a hook runs it at the first session in a new worktree",
          "To go without, write `x-claude: { setup: false }`.",
        ),
        "dev-commands": unverified("its desktop app's launch.json has not been tried"),
      },
    },
    hook,
    ignore,
  },
  tools: sameTools(TOOLS),
  mcpTools: { one: "mcp__SERVER__TOOL", server: "mcp__SERVER" },
  models: {
    own: /^(?:inherit|default|(?:sonnet|opus|haiku|fable|best|opusplan)(?:\[1m\])?)$|claude/i,
    efforts: ["low", "medium", "high", "xhigh", "max"],
    settingsEfforts: ["low", "medium", "high", "xhigh"],
  },
  mentions: { agent: "the NAME subagent", skill: "/NAME" },
};
