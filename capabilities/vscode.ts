/** What Copilot Chat in VS Code supports. It is a surface of GitHub Copilot, whose own entry describes the CLI. */
import { degraded, native, sameKeys, traitsNamed, unsupported, unverified } from "./claims.ts";
import type { Surface } from "./types.ts";

const measured = { measured: "VS Code 1.139.1" };
const NO_EVENT = "it does not run a hook on this event, so only the CLI does";
const hookTraits = (names: string): string => names.replace(/\w+/g, "hook.$&");

export const vscode = (): Surface => ({
  id: "vscode",
  name: "VS Code",
  evidence: measured,
  caveat:
    "Only its Local harness was tested, because the others need a sign-in. Newer releases start with the Copilot harness.",
  claims: {
    ...traitsNamed("instructions rule rule.globs rule.scope skill command agent agent.tools", native(measured)),
    ...traitsNamed("skill.disable-model-invocation hook settings.deny ignore", native(measured)),
    ...traitsNamed("mcp mcp.cwd mcp.http mcp.sse mcp.variables mcp.address-variables", native(measured)),
    "instructions.imports": degraded(
      measured,
      "it does not follow `@path` imports, so it gets the line and not the file",
      "Put the text in the instruction file itself.",
    ),
    "rule.nested-file": degraded(
      measured,
      "it tells the model that a folder has an AGENTS.md, but does not load that file",
      "For text that must arrive, write a rule with `scope` in `.agnostic-ai/rules/`.",
    ),
    "rule.root-globs": degraded(
      measured,
      "it cannot limit a pattern to the project's root, so it only tells the model that the rule exists",
      "If the rule may apply in subfolders too, start the pattern with `**/`.",
    ),
    ...traitsNamed(
      "skill.argument-text command.argument-text command.positional-arguments",
      degraded(
        measured,
        "it does not fill in `$ARGUMENTS` or `$1`, so the model gets them as text, and gets the arguments separately",
      ),
    ),
    "mcp.variable-defaults": degraded(measured, "it has no `${VAR:-default}`, so the variable must be set"),
    "mcp.includeTools": unsupported(
      measured,
      "it cannot limit a server to a list of tools, so it does not get the server",
      "Use `excludeTools`, which a hook enforces.",
    ),
    "mcp.oauth": unverified("it documents `oauth.clientId`, but signing in has not been tested"),
    ...traitsNamed(
      hookTraits("PermissionRequest PostToolUseFailure SubagentStart SessionEnd Notification"),
      degraded(measured, NO_EVENT),
    ),
    "hook.PreCompact": degraded({ docs: "the list of event names in the code of VS Code 1.139.1" }, NO_EVENT),
    "hook.http": degraded(measured, "it runs only command hooks, so only the CLI runs this one"),
  },
  serverKeys: sameKeys("command args env cwd url headers"),
  ownFileKeys: ["cwd", "envFile"],
  extraReads: [
    { kind: "rule", path: ".claude/rules", offBy: "chat.instructionsFilesLocations" },
    { kind: "agent", path: ".claude/agents", offBy: "chat.agentFilesLocations" },
    { kind: "instructions", path: ".claude/CLAUDE.md", offBy: "chat.useClaudeMdFile", alsoStops: "CLAUDE.md" },
  ],
  skips: ["GEMINI.md", ".claude/commands", ".claude/settings.json"],
  nestedBy: "chat.useNestedAgentsMdFiles",
});
