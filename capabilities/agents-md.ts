/** What can be expected of any tool that reads only AGENTS.md and the common skills folder. */
import { degraded, HEARSAY, native, reading, sameKeys, unverified } from "./claims.ts";
import { SKILL_KEYS } from "./shared-facts.ts";
import type { Capabilities } from "./types.ts";

const varies = unverified("whether this works depends on the tool that reads the file");
const skills = { docs: "https://agentskills.io/llms-full.txt" };

export const facts = (): Capabilities => ({
  id: "agents-md",
  name: "Plain AGENTS.md",
  evidence: HEARSAY,
  kinds: {
    instructions: { support: varies, nested: ["AGENTS.md"] },
    rule: { support: varies },
    skill: {
      support: native(skills),
      keys: { ...SKILL_KEYS, ...sameKeys("disable-model-invocation") },
      traits: {
        "disable-model-invocation": degraded(
          skills,
          "only some of the tools that read it can hide a skill from the model",
        ),
      },
      toleratesKeys: true,
      reads: reading("one", ".agents/skills"),
    },
    command: {
      support: degraded(skills, "it has no commands, so each command becomes a skill, which the model can also start"),
      keys: sameKeys("description"),
    },
  },
});
