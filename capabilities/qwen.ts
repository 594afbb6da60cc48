/** What Qwen Code supports. */

import { degraded, eventsNamed, native, reading, sameKeys, traitsNamed, unverified } from "./claims.ts";
import { bracedPrompts, hookTraits, permissionTraits, SKILL_KEYS, weakIgnoreFile } from "./shared-facts.ts";
import type { Capabilities, EventFacts } from "./types.ts";

const measured = { measured: "Qwen Code 0.24.4" };
const works = native(measured);

/** Events that have Claude Code's name and meaning. */
function same(names: string, matcher: EventFacts["matcher"]): Record<string, EventFacts> {
  return Object.fromEntries(names.split(" ").map((name) => [name, { claude: name, matcher }]));
}

export const facts = (): Capabilities => ({
  id: "qwen",
  name: "Qwen Code",
  evidence: measured,
  cli: { command: "qwen", package: "@qwen-code/qwen-code" },
  approvals: [{ kinds: ["rule", "hook", "mcp", "settings"], step: "trust the folder, or `.qwen/` is ignored" }],
  names: {
    skill: {
      form: { pattern: /^[\p{L}\p{N}_:.-]+$/u, words: "has only letters, digits, `.`, `_` and `-`" },
      evidence: measured,
    },
    agent: {
      form: {
        pattern: /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,48}[\p{L}\p{N}]$/u,
        words: "has 2 to 50 letters and digits, with `_` and `-` only between them",
      },
      reserved: ["self", "system", "user", "model", "tool", "config", "default", "main"],
      ignoresCase: true,
      evidence: measured,
    },
  },
  kinds: {
    instructions: { support: works, imports: "files", traits: { imports: works } },
    rule: {
      support: works,
      keys: { description: "description" },
      traits: traitsNamed("globs scope", works),
      otherKeys: ["paths"],
    },
    skill: {
      support: works,
      keys: { ...SKILL_KEYS, ...sameKeys("disable-model-invocation user-invocable paths argument-hint") },
      toleratesKeys: true,
      reads: reading("one", ".qwen/skills .agents/skills"),
    },
    command: {
      support: works,
      keys: sameKeys("description disable-model-invocation"),
      traits: bracedPrompts(measured),
    },
    agent: {
      support: works,
      keys: sameKeys("description model tools disallowedTools color maxTurns background"),
      traits: { readonly: works, background: unverified("it documents this key, but the key had no effect in tests") },
      otherKeys: ["approvalMode"],
    },
    mcp: {
      support: works,
      keys: sameKeys("command args env cwd url headers timeout oauth includeTools excludeTools"),
      traits: {
        ...traitsNamed("http sse variables address-variables", works),
        oauth: native({ docs: "https://qwenlm.github.io/qwen-code-docs/en/developers/tools/mcp-server/" }),
      },
      otherKeys: ["trust", "httpUrl"],
      reads: reading("one", ".mcp.json"),
    },
    settings: {
      support: works,
      keys: { model: "model.name" },
      traits: { ...permissionTraits(measured), ...traitsNamed("allow ask deny", works) },
    },
    hook: {
      support: works,
      keys: sameKeys("timeout description"),
      otherKeys: ["name", "sequential"],
      traits: {
        ...hookTraits(measured),
        SessionEnd: degraded(measured, "it does not fire the event when a run with `-p` ends"),
        ...traitsNamed(
          "PermissionRequest PermissionDenied PreCompact PostCompact Notification StopFailure",
          unverified("it documents this event, but did not fire it in tests"),
        ),
      },
      events: {
        ...same("PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionDenied", "tool"),
        ...same("UserPromptSubmit Stop", false),
        ...same("SessionStart", ["startup", "resume", "clear", "compact"]),
        ...same("PreCompact PostCompact", ["manual", "auto"]),
        ...same("SessionEnd SubagentStart SubagentStop Notification StopFailure", "text"),
        ...eventsNamed(
          "SessionDelete UserPromptExpansion PostToolBatch InstructionsLoaded MessageDisplay TodoCreated TodoCompleted",
        ),
      },
      handlers: ["command"],
      timeoutUnit: "seconds",
      millisecondsFrom: 1000,
      matcherSyntax: "unanchored",
      matcherLooksAhead: true,
      tools: {
        run_shell_command: ["Bash"],
        read_file: ["Read"],
        write_file: ["Write"],
        edit: ["Edit"],
        notebook_edit: ["NotebookEdit"],
        glob: ["Glob"],
        grep_search: ["Grep"],
        web_fetch: ["WebFetch"],
        agent: ["Agent"],
        skill: ["Skill"],
      },
      mcpTool: "mcp__SERVER__TOOL",
    },
    ignore: weakIgnoreFile(measured, "its ignore file stops the reading tool, but not the shell"),
  },
  tools: {
    Read: ["read_file"],
    Write: ["write_file"],
    Edit: ["edit"],
    MultiEdit: ["edit"],
    NotebookEdit: ["notebook_edit"],
    Glob: ["glob"],
    Grep: ["grep_search"],
    Bash: ["run_shell_command"],
    WebFetch: ["web_fetch"],
    Skill: ["skill"],
    TodoWrite: ["todo_write"],
  },
  mcpTools: { one: "mcp__SERVER__TOOL", server: "mcp__SERVER" },
  models: { own: /^qwen/i },
});
