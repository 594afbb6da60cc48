import { degraded, MEASURED, native, sameKeys } from "../claims.ts";
import { traitsNamed } from "../common.ts";
import type { KindFacts, Support } from "../types.ts";
import { eventsNamed, hookTraits, permissionTraits } from "./shared.ts";
import type { EventFacts, HandlerType, HookFacts } from "./types.ts";

const measured = MEASURED.claude;
const noModel: HandlerType[] = ["command", "http", "mcp_tool"];
const atStart: HandlerType[] = ["command", "mcp_tool"];

const events: Record<string, EventFacts> = {
  ...eventsNamed("PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionDenied", { matcher: "tool" }),
  UserPromptSubmit: { matcher: false, defaultSeconds: 30 },
  ...eventsNamed("Stop PostToolBatch TaskCreated TaskCompleted TeammateIdle", { matcher: false }),
  ...eventsNamed("UserPromptExpansion SubagentStop", { matcher: "text" }),
  SessionStart: { matcher: ["startup", "resume", "clear", "compact", "fork"], handlers: atStart },
  Setup: { matcher: ["init", "maintenance"], handlers: atStart },
  ...eventsNamed("PreCompact PostCompact", { matcher: ["manual", "auto"], handlers: noModel }),
  ...eventsNamed(
    "SessionEnd Notification SubagentStart StopFailure ConfigChange DirectoryAdded FileChanged InstructionsLoaded " +
      "Elicitation ElicitationResult",
    { matcher: "text", handlers: noModel },
  ),
  ...eventsNamed("CwdChanged MessageDisplay WorktreeCreate WorktreeRemove", { matcher: false, handlers: noModel }),
  ...eventsNamed("Interrupt PreModelSwitch PostModelSwitch"),
};

const TOOLS =
  "Bash PowerShell Read Write Edit MultiEdit NotebookEdit Glob Grep LS WebFetch WebSearch Agent Task Skill TodoWrite " +
  "AskUserQuestion ExitPlanMode";

export const hook: HookFacts = {
  support: native(measured),
  keys: sameKeys(
    "timeout args url headers allowedEnvVars server tool input prompt model statusMessage async asyncRewake shell if " +
      "once continueOnBlock",
  ),
  traits: { ...hookTraits(measured), commandWindows: degraded(measured, "it has one command for every system") },
  events: Object.fromEntries(Object.entries(events).map(([name, facts]) => [name, { ...facts, claude: name }])),
  handlers: ["command", "http", "mcp_tool", "prompt", "agent"],
  timeoutUnit: "seconds",
  defaultSeconds: 600,
  matcherSyntax: "claude",
  tools: Object.fromEntries(TOOLS.split(" ").map((name) => [name, [name]])),
  mcpTool: "mcp__SERVER__TOOL",
};

/** The traits of a settings spec that concern `permissions` and `protected`. */
export const permissions: Record<string, Support> = {
  ...permissionTraits(measured),
  ...traitsNamed("allow ask deny default-mode", native(measured)),
  "write-pattern": degraded(
    measured,
    "a `Write(path)` rule never matches, so it also gets `Edit(path)`, which covers every change to the file",
    "Write `Edit(path)`.",
  ),
  "protected-reason": degraded(measured, "a rule has no message, so the model is not told the `reason`"),
};

export const ignore: KindFacts = {
  support: degraded(
    measured,
    "it has no ignore file, so each pattern is a `Read` deny rule, which also stops edits but not `grep -r`",
  ),
};
