import { degraded, native, sameKeys, unverified } from "../claims.ts";
import type { KindFacts, Support } from "../types.ts";
import { eventsNamed, hookTraits, permissionTraits } from "./shared.ts";
import type { HookFacts } from "./types.ts";

const docs = (page: string) => ({ docs: `https://cursor.com/docs/${page}` });
const hooks = docs("hooks");
const rules = docs("cli/reference/permissions");

export const hook: HookFacts = {
  support: native(hooks),
  keys: sameKeys("timeout failClosed loop_limit prompt model"),
  traits: {
    ...hookTraits(hooks),
    "below-git-root": unverified("its CLI may load hooks from the git root alone, and this project lies below that"),
    prompt: unverified("its prompt hooks get its own payload, and cloud agents do not run them"),
  },
  events: {
    preToolUse: { claude: "PreToolUse", matcher: "tool" },
    postToolUse: { claude: "PostToolUse", matcher: "tool" },
    postToolUseFailure: { claude: "PostToolUseFailure", matcher: "tool" },
    beforeShellExecution: { claude: "PreToolUse", only: "shell", matcher: "text" },
    beforeMCPExecution: { claude: "PreToolUse", only: "mcp" },
    afterMCPExecution: { claude: "PostToolUse", only: "mcp" },
    sessionStart: { claude: "SessionStart", matcher: false, values: ["startup"] },
    sessionEnd: { claude: "SessionEnd", matcher: false },
    beforeSubmitPrompt: { claude: "UserPromptSubmit", matcher: "text" },
    // A follow-up would start again a turn that the user has broken off.
    stop: { claude: "Stop", matcher: "text", unlessStatus: ["aborted", "error"] },
    subagentStart: { claude: "SubagentStart", matcher: "text" },
    subagentStop: { claude: "SubagentStop", matcher: "text" },
    preCompact: { claude: "PreCompact", matcher: false },
    ...eventsNamed(
      "afterShellExecution beforeReadFile afterFileEdit afterAgentResponse afterAgentThought beforeTabFileRead " +
        "afterTabFileEdit",
      { matcher: "text" },
    ),
    workspaceOpen: { matcher: false },
  },
  handlers: ["command", "prompt"],
  timeoutUnit: "seconds",
  matcherSyntax: "unanchored",
  tools: {
    Shell: ["Bash"],
    Read: ["Read"],
    Write: ["Write", "Edit"],
    Grep: ["Grep"],
    Delete: ["Delete"],
    Task: ["Agent"],
  },
  mcpTool: "MCP:TOOL",
  alsoRuns: {
    target: "claude",
    variable: "CURSOR_PROJECT_DIR",
    events: "PreToolUse PostToolUse Stop SubagentStop SessionStart SessionEnd PreCompact UserPromptSubmit".split(" "),
  },
};

/** The traits of a settings spec that concern `permissions` and `protected`. */
export const permissions: Record<string, Support> = {
  ...permissionTraits(hooks),
  allow: degraded(rules, "only its CLI reads the rule; the editor asks as it would without it"),
  deny: degraded(
    rules,
    "only its CLI reads the rule; in the editor a generated hook checks each call, but sees no web access",
  ),
};

export const ignore: KindFacts = { support: native(docs("reference/ignore-file")) };
