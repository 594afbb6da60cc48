/** What Zed supports. */
import { degraded, HEARSAY, native, reading, sameKeys, UNCONFIRMED } from "./claims.ts";
import { permissionTraits, SKILL_KEYS } from "./shared-facts.ts";
import type { Capabilities } from "./types.ts";

const instructions = { docs: "https://zed.dev/docs/preview/ai/instructions.html" };
const skills = { docs: "https://github.com/zed-industries/zed/blob/main/docs/src/ai/skills.md" };
const copilotFile = ".github/copilot-instructions.md";
const filesOnly = "it blocks these files in its agent's file tools, but not in the terminal";

export const facts = (): Capabilities => ({
  id: "zed",
  name: "Zed",
  evidence: instructions,
  cli: { command: "zed" },
  approvals: [
    { kinds: ["skill", "command", "mcp"], step: "trust the worktree, or its skills and settings are ignored" },
  ],
  names: {
    skill: {
      form: {
        pattern: /^[a-z\d]+(?:-[a-z\d]+)*$/,
        words: "has only lower-case letters and digits, joined by single hyphens",
      },
      evidence: HEARSAY,
    },
  },
  kinds: {
    instructions: {
      support: native(instructions),
      firstOf:
        `.rules .cursorrules .windsurfrules .clinerules ${copilotFile} AGENT.md AGENTS.md CLAUDE.md GEMINI.md`.split(
          " ",
        ),
      reads: reading("one", copilotFile),
      fallback: ["CLAUDE.md", "GEMINI.md"],
    },
    rule: { support: native(instructions) },
    skill: {
      support: native(skills),
      keys: { ...SKILL_KEYS, ...sameKeys("disable-model-invocation") },
      toleratesKeys: true,
      reads: reading("one", ".agents/skills"),
      caps: {
        name: { limit: 64, unit: "characters", loss: "the skill is dropped" },
        description: { limit: 1024, unit: "characters", loss: "the skill may be dropped" },
      },
    },
    command: {
      support: degraded(skills, "it has no commands, so each command becomes a skill that only you can start"),
      keys: sameKeys("description disable-model-invocation"),
    },
    mcp: {
      support: UNCONFIRMED,
      keys: sameKeys("command args env url headers timeout"),
      traits: { http: UNCONFIRMED },
    },
    settings: { support: UNCONFIRMED, traits: { ...permissionTraits(HEARSAY), deny: degraded(HEARSAY, filesOnly) } },
    ignore: { support: degraded(HEARSAY, `${filesOnly}, and has no \`!\` patterns`) },
  },
});
