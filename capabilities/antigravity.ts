/** What Antigravity supports. */
import { degraded, eventsNamed, HEARSAY, native, reading, sameKeys, traitsNamed, UNCONFIRMED } from "./claims.ts";
import { denialsAsToolList, hookTraits, manualAsCommand, permissionTraits, SKILL_KEYS } from "./shared-facts.ts";
import type { Cap, Capabilities } from "./types.ts";

const file: Cap = { limit: 24_000, unit: "bytes", loss: "the text after the limit is cut off" };
const docs = (page: string) => ({ docs: `https://antigravity.google/docs/${page}` });
const [skills, subagents, hooks] = [docs("skills"), docs("subagents"), docs("hooks")];
const asks =
  "it needs a decision from each hook, so it asks you about each call that the hook does not block, unless you always allow that call";

export const facts = (): Capabilities => ({
  id: "antigravity",
  name: "Antigravity",
  evidence: HEARSAY,
  cli: { command: "agy" },
  kinds: {
    instructions: { support: UNCONFIRMED, reads: reading("unknown", "GEMINI.md"), caps: { file } },
    rule: {
      support: UNCONFIRMED,
      keys: { description: "description" },
      traits: traitsNamed("globs scope described manual", UNCONFIRMED),
      otherKeys: ["trigger"],
      caps: { file },
    },
    skill: {
      support: native(skills),
      keys: SKILL_KEYS,
      traits: manualAsCommand(skills),
      toleratesKeys: true,
      reads: reading("one", ".agents/skills .agent/skills"),
    },
    command: { support: UNCONFIRMED, keys: sameKeys("description") },
    agent: {
      support: native(subagents),
      keys: sameKeys("description model tools"),
      traits: denialsAsToolList(subagents),
      otherKeys: ["mainAgent", "subagent", "commandExecutionPolicy"],
    },
    mcp: {
      support: UNCONFIRMED,
      keys: { ...sameKeys("command args env cwd headers"), url: "serverUrl" },
      traits: traitsNamed("http sse", UNCONFIRMED),
    },
    settings: {
      support: native(hooks),
      traits: {
        ...permissionTraits(hooks),
        "deny-by-hook": degraded(
          hooks,
          `it does not support this deny rule, so a generated hook checks each call; ${asks}`,
        ),
      },
    },
    hook: {
      support: native(hooks),
      keys: sameKeys("timeout"),
      traits: {
        ...hookTraits(hooks),
        PreToolUse: degraded(hooks, asks),
        Stop: degraded(hooks, "`stop_hook_active` is always false there, so a hook needs its own way to stop blocking"),
        PostToolUse: degraded(
          hooks,
          "it ignores a hook's output after a tool call, so the model does not get that output",
        ),
      },
      events: {
        PreToolUse: { claude: "PreToolUse", matcher: "tool" },
        PostToolUse: { claude: "PostToolUse", matcher: "tool" },
        SessionStart: { claude: "SessionStart", matcher: false, values: ["startup"] },
        Stop: { claude: "Stop", matcher: false },
        ...eventsNamed("PreInvocation PostInvocation", { matcher: false }),
      },
      handlers: ["command"],
      timeoutUnit: "seconds",
      matcherSyntax: "unanchored",
      tools: {
        run_command: ["Bash"],
        view_file: ["Read"],
        write_to_file: ["Write"],
        replace_file_content: ["Edit"],
        multi_replace_file_content: ["Edit"],
        grep_search: ["Grep"],
        find_by_name: ["Glob"],
        read_url_content: ["WebFetch"],
        search_web: ["WebSearch"],
      },
    },
    ignore: {
      support: degraded(HEARSAY, "it has no known ignore file, so a generated hook blocks access to the listed files"),
    },
  },
  // An unknown name can hang a subagent, so only those on the vendor's list are here.
  tools: {
    Read: ["view_file"],
    Grep: ["grep_search"],
    Glob: ["find_by_name"],
    Bash: ["run_command"],
    Edit: ["replace_file_content"],
    Write: ["write_to_file"],
    WebFetch: ["read_url_content"],
    WebSearch: ["search_web"],
  },
  models: { takes: /^(?:flash_lite|flash|pro)$/ },
});
