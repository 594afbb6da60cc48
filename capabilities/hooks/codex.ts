import { degraded, MEASURED, native, sameKeys, unverified } from "../claims.ts";
import type { KindFacts, Support } from "../types.ts";
import { eventsNamed, hookTraits, permissionTraits } from "./shared.ts";
import type { HookFacts } from "./types.ts";

const measured = MEASURED.codex;
const notSeen = unverified("the event is documented, but was not seen to fire");

export const hook: HookFacts = {
  support: native(measured),
  keys: sameKeys("timeout statusMessage async commandWindows additionalContextLimit server tool input"),
  otherKeys: ["onFailure"],
  traits: {
    ...hookTraits(measured),
    PreCompact: notSeen,
    PostCompact: notSeen,
    Interrupt: notSeen,
    mcp_tool: unverified("it loads an `mcp_tool` hook, but none was seen to run"),
  },
  events: {
    PreToolUse: { claude: "PreToolUse", matcher: "tool" },
    PostToolUse: { claude: "PostToolUse", matcher: "tool" },
    PermissionRequest: { claude: "PermissionRequest", matcher: "tool" },
    SessionStart: { claude: "SessionStart", matcher: ["startup", "resume", "clear", "compact"] },
    SessionEnd: { claude: "SessionEnd", matcher: "text" },
    UserPromptSubmit: { claude: "UserPromptSubmit", matcher: false },
    Stop: { claude: "Stop", matcher: false },
    SubagentStart: { claude: "SubagentStart", matcher: "text" },
    SubagentStop: { claude: "SubagentStop", matcher: "text" },
    PreCompact: { claude: "PreCompact", matcher: ["manual", "auto"] },
    PostCompact: { claude: "PostCompact", matcher: ["manual", "auto"] },
    Interrupt: { claude: "Interrupt" },
    ...eventsNamed("PreModelRequest PostModelRequest"),
  },
  handlers: ["command", "mcp_tool"],
  policySees: "plain",
  timeoutUnit: "seconds",
  defaultSeconds: 600,
  matcherSyntax: "claude",
  tools: { Bash: ["Bash"], apply_patch: ["Edit", "Write", "Delete"], spawn_agent: ["Agent"] },
  mcpTool: "mcp__SERVER__TOOL",
};

/** The traits of a settings spec that concern `permissions` and `protected`. */
export const permissions: Record<string, Support> = {
  ...permissionTraits(measured),
  deny: degraded(
    measured,
    "its exec policy misses a command with a redirection or a variable, so a generated hook checks those",
  ),
  ask: degraded(
    measured,
    "its exec policy misses a command with a redirection or a variable, so a generated hook refuses those, and tells the model to run it plainly",
  ),
  allow: degraded(
    measured,
    "an allowed command runs outside the sandbox",
    "Remove `exec-policies-from-permissions` to leave allow rules out.",
  ),
  "inexact-allow": degraded(
    measured,
    "its allow rules run a command outside the sandbox, so this one is left out",
    "List a command that may leave the sandbox under `outputs.codex.exec-policies`.",
  ),
};

export const ignore: KindFacts = {
  support: degraded(
    measured,
    "it has no ignore file, so a generated hook refuses edits, and commands such as `cat` that name a listed file",
  ),
};
