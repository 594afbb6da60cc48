/** What Cline supports. */

import { degraded, eventsNamed, native, reading, sameKeys, traitsNamed, unsupported, unverified } from "./claims.ts";
import {
  barePrompts,
  denialsAsToolList,
  hookTraits,
  manualAsCommand,
  permissionTraits,
  SKILL_KEYS,
} from "./shared-facts.ts";
import type { Capabilities } from "./types.ts";

const measured = { measured: "Cline CLI 3.0.76" };
const works = native(measured);

export const facts = (): Capabilities => ({
  id: "cline",
  name: "Cline",
  evidence: measured,
  cli: { command: "cline", package: "cline" },
  kinds: {
    instructions: { support: works },
    rule: {
      support: works,
      traits: {
        ...traitsNamed("globs scope", unverified("its editor is reported to load a rule only for files that match")),
        early: degraded(measured, "its CLI ignores a rule's patterns, and loads the rule in every session"),
      },
      otherKeys: ["paths"],
    },
    skill: {
      support: works,
      keys: SKILL_KEYS,
      traits: {
        ...manualAsCommand(measured),
        scope: unsupported(measured, "it never looks for skills in a subfolder"),
        description: degraded(measured, "its CLI shows the model a skill's name, and not its description"),
      },
      toleratesKeys: true,
      reads: reading("one", ".cline/skills .claude/skills .agents/skills"),
    },
    command: { support: works, traits: { ...barePrompts(measured), "file-mentions": works } },
    agent: {
      support: works,
      keys: { ...sameKeys("description tools"), model: "modelId", maxTurns: "maxIterations" },
      traits: denialsAsToolList(measured),
      otherKeys: ["providerId", "modelId", "maxIterations"],
    },
    mcp: {
      support: unsupported(
        measured,
        "it reads MCP servers only from your user-level settings",
        "Add it with `cline mcp`.",
      ),
    },
    settings: { support: works, traits: permissionTraits(measured) },
    hook: {
      support: works,
      keys: sameKeys("timeout"),
      traits: {
        ...hookTraits(measured),
        PreToolUse: degraded(measured, "it ends the whole task when a hook blocks a call"),
        SessionStart: degraded(measured, "its CLI does not give the model what the hook prints"),
        UserPromptSubmit: degraded(measured, "its CLI does not fire the event for a prompt on its command line"),
        Stop: degraded(
          measured,
          "it fires this event after the task has ended, so a hook cannot make the agent continue",
        ),
      },
      events: {
        PreToolUse: { claude: "PreToolUse", matcher: "tool" },
        PostToolUse: { claude: "PostToolUse", matcher: "tool" },
        UserPromptSubmit: { claude: "UserPromptSubmit", matcher: false },
        TaskStart: { claude: "SessionStart", matcher: false, values: ["startup"] },
        TaskComplete: { claude: "Stop", matcher: false },
        ...eventsNamed("TaskCancel TaskResume TaskError SessionShutdown", { matcher: false }),
      },
      handlers: ["command"],
      timeoutUnit: "seconds",
      matcherSyntax: "unanchored",
      matcherLooksAhead: true,
      // The CLI's names, then the editor's.
      tools: {
        run_commands: ["Bash"],
        read_files: ["Read"],
        editor: ["Edit", "Write"],
        apply_patch: ["Edit", "Write", "Delete"],
        search_codebase: ["Grep"],
        fetch_web_content: ["WebFetch"],
        skills: ["Skill"],
        execute_command: ["Bash"],
        read_file: ["Read"],
        write_to_file: ["Write"],
        replace_in_file: ["Edit"],
      },
    },
    ignore: {
      support: degraded(
        measured,
        "its CLI does not respect the ignore file, so a generated hook ends the task when the agent uses a listed file",
      ),
    },
  },
  tools: {
    Read: ["read_files"],
    Grep: ["search_codebase"],
    Glob: ["search_codebase"],
    Edit: ["editor"],
    Write: ["editor"],
    Bash: ["run_commands"],
    WebFetch: ["fetch_web_content"],
    Skill: ["skills"],
  },
});
