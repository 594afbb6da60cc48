/** What Augment supports. */
import { degraded, HEARSAY, native, reading, sameKeys, traitsNamed, UNCONFIRMED, unverified } from "./claims.ts";
import { hookTraits, manualAsCommand, permissionTraits, SKILL_KEYS, weakIgnoreFile } from "./shared-facts.ts";
import type { Capabilities } from "./types.ts";

const docs = (page: string) => ({ docs: `https://docs.augmentcode.com/cli/${page}` });
const [rules, skills, hooks] = [docs("rules"), docs("skills"), docs("hooks")];

/** Without a sign-in it can only list what it has loaded. */
const listed = native({ measured: "the lists of Auggie 0.36.0" });

export const facts = (): Capabilities => ({
  id: "augment",
  name: "Augment",
  evidence: rules,
  cli: { command: "auggie", package: "@augmentcode/auggie" },
  kinds: {
    instructions: { support: listed, nested: ["AGENTS.md", "CLAUDE.md"], reads: reading("both", "CLAUDE.md") },
    rule: {
      support: listed,
      keys: { description: "description" },
      traits: {
        scope: UNCONFIRMED,
        described: listed,
        manual: unverified("its editor is reported to support manual rules, but its CLI is reported to skip them"),
      },
      otherKeys: ["type"],
      caps: {
        file: { limit: 49_512, unit: "characters", loss: "its editor drops the rules after that limit", total: true },
      },
    },
    skill: {
      support: listed,
      keys: SKILL_KEYS,
      traits: manualAsCommand(skills),
      toleratesKeys: true,
      reads: reading("one", ".augment/skills .claude/skills .agents/skills"),
      caps: {
        name: { limit: 64, unit: "characters", loss: "the skill is dropped" },
        description: {
          limit: 1024,
          unit: "characters",
          loss: "agf shortens the description, because the tool would drop the skill",
          cut: true,
        },
      },
    },
    command: {
      support: listed,
      keys: sameKeys("description argument-hint model"),
      traits: traitsNamed("argument-text argument-hint model", UNCONFIRMED),
      reads: reading("one", ".claude/commands .cursor/commands"),
    },
    agent: {
      support: UNCONFIRMED,
      keys: { ...sameKeys("description model color tools"), disallowedTools: "disabled_tools" },
      traits: { readonly: UNCONFIRMED },
      otherKeys: ["thinking", "disabled_tools"],
    },
    mcp: {
      support: listed,
      keys: sameKeys("command args env url headers"),
      traits: {
        ...traitsNamed("http sse", listed),
        ...traitsNamed("env headers variables address-variables", UNCONFIRMED),
      },
    },
    settings: { support: native(hooks), traits: permissionTraits(hooks) },
    hook: {
      support: native(hooks),
      keys: sameKeys("timeout"),
      traits: {
        ...hookTraits(hooks),
        UserPromptSubmit: degraded(HEARSAY, "it does not wait for a hook on this event, so the hook cannot block"),
        Stop: degraded(HEARSAY, "a hook on this event may be unable to block"),
      },
      events: {
        PreToolUse: { claude: "PreToolUse", matcher: "tool" },
        PostToolUse: { claude: "PostToolUse", matcher: "tool" },
        Stop: { claude: "Stop", matcher: false },
        SessionStart: { claude: "SessionStart", matcher: false, values: ["startup"] },
        SessionEnd: { claude: "SessionEnd", matcher: false },
        Notification: { claude: "Notification" },
        PromptSubmit: { claude: "UserPromptSubmit", matcher: false },
      },
      handlers: ["command"],
      timeoutUnit: "milliseconds",
      defaultSeconds: 60,
      matcherSyntax: "unanchored",
      matcherLooksAhead: true,
      // Version 1 renamed the tools, and both versions are in use.
      tools: {
        bash: ["Bash"],
        read: ["Read"],
        edit: ["Edit"],
        write: ["Write"],
        "launch-process": ["Bash"],
        view: ["Read"],
        "str-replace-editor": ["Edit"],
        "save-file": ["Write"],
        apply_patch: ["Edit", "Write", "Delete"],
        "remove-files": ["Delete", "Edit"],
        "grep-search": ["Grep"],
        "web-fetch": ["WebFetch"],
        "web-search": ["WebSearch"],
      },
    },
    review: { support: UNCONFIRMED },
    ignore: weakIgnoreFile(HEARSAY, "its ignore file keeps files out of its index, but not from its tools"),
  },
  tools: {
    Read: ["read", "view"],
    Grep: ["codebase-retrieval"],
    Glob: ["codebase-retrieval"],
    Edit: ["edit", "str-replace-editor"],
    Write: ["write", "save-file", "remove-files"],
    Bash: ["bash", "launch-process"],
    WebFetch: ["web-fetch"],
    WebSearch: ["web-search"],
  },
});
