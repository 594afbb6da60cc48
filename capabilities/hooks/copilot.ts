import { degraded, MEASURED, native, sameKeys, unsupported, unverified } from "../claims.ts";
import type { KindFacts, Support } from "../types.ts";
import { eventsNamed, hookTraits, permissionTraits } from "./shared.ts";
import type { HookFacts } from "./types.ts";

const measured = MEASURED.copilot;
const notSeen = unverified("the event is documented, but was not seen to fire");

export const hook: HookFacts = {
  support: native(measured),
  keys: {
    ...sameKeys("cwd env url headers allowedEnvVars prompt"),
    timeout: "timeoutSec",
    commandWindows: "powershell",
  },
  otherKeys: ["bash", "powershell", "timeoutSec", "comment"],
  traits: {
    ...hookTraits(measured),
    "below-git-root": unsupported(
      measured,
      "it loads hooks from the git root alone, so in this project below it no hook runs, not even the one that enforces rules",
      "Move these specs to a project in the git root, or exclude this tool from them.",
    ),
    PostToolUseFailure: degraded(
      measured,
      "a command that exits with an error is no failure there, so the hook does not run for it",
      "To see such a command, add a `PostToolUse` hook.",
    ),
    PreCompact: notSeen,
    Notification: notSeen,
    http: unverified("it posts its own payload, which is not Claude Code's, and none was seen to arrive"),
  },
  events: {
    preToolUse: { claude: "PreToolUse", matcher: "tool" },
    postToolUse: { claude: "PostToolUse", matcher: "tool" },
    postToolUseFailure: { claude: "PostToolUseFailure", matcher: "tool" },
    permissionRequest: { claude: "PermissionRequest", matcher: "tool" },
    sessionStart: { claude: "SessionStart", values: ["startup", "resume"], handlers: ["command", "http", "prompt"] },
    sessionEnd: { claude: "SessionEnd" },
    userPromptSubmitted: { claude: "UserPromptSubmit" },
    agentStop: { claude: "Stop" },
    subagentStart: { claude: "SubagentStart", matcher: "text" },
    subagentStop: { claude: "SubagentStop" },
    preCompact: { claude: "PreCompact", matcher: ["manual", "auto"] },
    notification: { claude: "Notification", matcher: "text" },
    ...eventsNamed("userPromptTransformed preMcpToolCall errorOccurred"),
    // An event that is spelled this way gets a payload with other keys.
    ...eventsNamed("PreToolUse PostToolUse PostToolUseFailure PermissionRequest", { matcher: "tool" }),
    SessionStart: { handlers: ["command", "http", "prompt"] },
    ...eventsNamed("SessionEnd UserPromptSubmit Stop SubagentStart SubagentStop PreCompact Notification ErrorOccurred"),
  },
  handlers: ["command", "http"],
  timeoutUnit: "seconds",
  defaultSeconds: 30,
  matcherSyntax: "anchored",
  tools: {
    bash: ["Bash"],
    powershell: ["Bash"],
    view: ["Read"],
    edit: ["Edit"],
    create: ["Write"],
    apply_patch: ["Edit", "Write", "Delete"],
    grep: ["Grep"],
    rg: ["Grep"],
    glob: ["Glob"],
    web_fetch: ["WebFetch"],
    web_search: ["WebSearch"],
    task: ["Agent"],
    skill: ["Skill"],
    ask_user: ["AskUserQuestion"],
  },
  mcpTool: "SERVER-TOOL",
  alsoRuns: { target: "claude", variable: "COPILOT_PROJECT_DIR", onWindows: { powershell: "exit 0" } },
};

/** The traits of a settings spec that concern `permissions` and `protected`. */
export const permissions: Record<string, Support> = {
  ...permissionTraits(measured),
  "inexact-allow": degraded(
    measured,
    "no file of a project can allow a tool, so this rule is left out",
    "Start it with `--allow-tool`.",
  ),
};

export const ignore: KindFacts = {
  support: degraded(
    measured,
    "it has no ignore file, so a generated hook refuses to read or edit a listed file; a search still finds it",
  ),
};
