/** What OpenCode supports. */
import { degraded, native, reading, sameKeys, traitsNamed, unverified } from "./claims.ts";
import { hookTraits, manualAsCommand, permissionTraits, SKILL_KEYS } from "./shared-facts.ts";
import type { Capabilities, Evidence } from "./types.ts";

const measured = { measured: "OpenCode 1.19.5" };

/** What OpenCode shares with the tools that are built on it. */
export function openCodeFacts(evidence: Evidence, home: string) {
  const works = native(evidence);
  const kinds = {
    instructions: { support: works, nested: ["AGENTS.md"], fallback: ["CLAUDE.md"] },
    rule: { support: works, traits: { scope: works } },
    skill: {
      support: works,
      keys: SKILL_KEYS,
      traits: manualAsCommand(evidence),
      toleratesKeys: true,
      reads: reading("one", `${home}/skills .agents/skills .claude/skills`),
    },
    command: {
      support: works,
      keys: sameKeys("description model"),
      traits: traitsNamed("argument-text positional-arguments shell-blocks file-mentions", works),
      otherKeys: ["subtask", "variant"],
    },
    agent: {
      support: works,
      // A colour's name would stop the tool from starting, so `color` is not among these.
      keys: { ...sameKeys("description model tools disallowedTools"), maxTurns: "steps" },
      traits: {
        readonly: works,
        "approved-mcp-tools": degraded(
          evidence,
          "it approves each MCP tool in a subagent's list, even if your user-level config asks for it or denies it",
          "To keep such a denial, add it to a settings spec as a `deny` rule.",
        ),
        maxTurns: unverified("it tells the model to stop at the limit, but does not force it"),
      },
      otherKeys: ["mode", "temperature", "top_p", "steps", "permission", "hidden", "variant"],
    },
    mcp: {
      support: works,
      keys: { ...sameKeys("command args url headers timeout oauth"), env: "environment" },
      traits: { ...traitsNamed("http sse", works), oauth: native({ docs: "https://opencode.ai/docs/mcp-servers" }) },
    },
    settings: {
      support: works,
      keys: { model: "model" },
      traits: {
        ...permissionTraits(evidence),
        deny: works,
        ask: degraded(
          evidence,
          "it lets a project's rule override a user-level rule, so it asks even if your user-level config denies the call",
          "To keep such a denial, add it to a settings spec as a `deny` rule.",
        ),
        "inexact-allow": degraded(
          evidence,
          "it can let a project's allow rule override your personal deny rule, so agf leaves this allow rule out; by default it does not ask",
        ),
      },
    },
    hook: {
      support: works,
      keys: sameKeys("timeout"),
      traits: {
        ...hookTraits(evidence),
        Stop: degraded(
          evidence,
          "it fires this event after the turn has ended, so a hook cannot make the agent continue",
        ),
      },
      events: {
        "tool.execute.before": { claude: "PreToolUse", matcher: "tool" },
        "tool.execute.after": { claude: "PostToolUse", matcher: "tool" },
        "chat.message": { claude: "UserPromptSubmit", matcher: false },
        "session.created": { claude: "SessionStart", matcher: false, values: ["startup"] },
        "session.idle": { claude: "Stop", matcher: false },
      },
      handlers: ["command"],
      timeoutUnit: "seconds",
      matcherSyntax: "unanchored",
      matcherLooksAhead: true,
      tools: {
        bash: ["Bash"],
        read: ["Read"],
        write: ["Write"],
        edit: ["Edit"],
        apply_patch: ["Edit", "Write", "Delete"],
        glob: ["Glob"],
        grep: ["Grep"],
        webfetch: ["WebFetch"],
        websearch: ["WebSearch"],
        task: ["Agent"],
        skill: ["Skill"],
        todowrite: ["TodoWrite"],
      },
      mcpTool: "SERVER_TOOL",
    },
  } satisfies Capabilities["kinds"];
  const tools = {
    Read: ["read"],
    Write: ["edit"],
    Edit: ["edit"],
    MultiEdit: ["edit"],
    Glob: ["glob"],
    Grep: ["grep"],
    Bash: ["bash"],
    WebFetch: ["webfetch"],
    WebSearch: ["websearch"],
    Agent: ["task"],
    Task: ["task"],
    Skill: ["skill"],
    TodoWrite: ["todowrite"],
  };
  // A model is named `provider/model`.
  return { evidence, kinds, tools, mcpTools: { one: "SERVER_TOOL", server: "SERVER_*" }, models: { takes: /\// } };
}

export function facts(): Capabilities {
  const shared = openCodeFacts(measured, ".opencode");
  const { mcp } = shared.kinds;
  return {
    id: "opencode",
    name: "OpenCode",
    cli: { command: "opencode", package: "opencode-ai" },
    ...shared,
    kinds: {
      ...shared.kinds,
      mcp: { ...mcp, traits: { ...mcp.traits, ...traitsNamed("variables address-variables", native(measured)) } },
      ignore: {
        support: degraded(
          measured,
          "it has no ignore file, so a generated hook blocks calls that name a listed file; a search still finds it",
        ),
      },
    },
  };
}
