import { degraded, MEASURED, native, sameKeys, unverified } from "../claims.ts";
import type { KindFacts, Support } from "../types.ts";
import { eventsNamed, hookTraits, permissionTraits } from "./shared.ts";
import type { HookFacts } from "./types.ts";

const measured = MEASURED.gemini;

export const hook: HookFacts = {
  support: native(measured),
  keys: sameKeys("timeout description env"),
  otherKeys: ["name", "sequential"],
  traits: {
    ...hookTraits(measured),
    PreCompact: degraded(measured, "its event also fires when there is nothing to compress"),
    Notification: unverified("the event is documented, but was not seen to fire"),
  },
  events: {
    BeforeTool: { claude: "PreToolUse", matcher: "tool" },
    AfterTool: { claude: "PostToolUse", matcher: "tool" },
    BeforeAgent: { claude: "UserPromptSubmit", matcher: false },
    AfterAgent: { claude: "Stop", matcher: false },
    SessionStart: { claude: "SessionStart", matcher: ["startup", "resume", "clear"] },
    SessionEnd: { claude: "SessionEnd", matcher: "text" },
    PreCompress: { claude: "PreCompact", matcher: ["manual", "auto"] },
    Notification: { claude: "Notification", matcher: "text", values: ["permission_prompt"] },
    ...eventsNamed("BeforeModel AfterModel BeforeToolSelection", { matcher: false }),
  },
  handlers: ["command"],
  policySees: "direct",
  timeoutUnit: "milliseconds",
  defaultSeconds: 60,
  matcherSyntax: "unanchored",
  tools: {
    run_shell_command: ["Bash"],
    write_file: ["Write"],
    replace: ["Edit"],
    read_file: ["Read"],
    read_many_files: ["Read"],
    glob: ["Glob"],
    grep_search: ["Grep"],
    list_directory: ["LS"],
    web_fetch: ["WebFetch"],
    google_web_search: ["WebSearch"],
    activate_skill: ["Skill"],
    invoke_agent: ["Agent"],
    write_todos: ["TodoWrite"],
    ask_user: ["AskUserQuestion"],
  },
  mcpTool: "mcp_SERVER_TOOL",
};

/** The traits of a settings spec that concern `permissions` and `protected`. */
export const permissions: Record<string, Support> = {
  ...permissionTraits(measured),
  deny: degraded(measured, "its policy misses a command after `NAME=value`, so a generated hook checks each call too"),
  ask: degraded(
    measured,
    "its policy misses a command after `NAME=value`, so a generated hook refuses it, and tells the model to run it plainly",
  ),
  "inexact-allow": degraded(
    measured,
    "a project's allow rule can beat your own deny rule, so this one is left out",
    "Allow it in your own `~/.gemini/policies`.",
  ),
};

export const ignore: KindFacts = {
  support: degraded(
    measured,
    "its ignore file stops the reading tool, but not the shell, a search or an edit",
    "For a secret, add a `Read(path)` deny rule to a settings spec.",
  ),
};
