/** The files that many tools read: AGENTS.md and the common skills folder. */
import type { Capabilities } from "../../capabilities/types.ts";
import type { Target } from "../../src/emit/target.ts";
import type { UserPlaces } from "../types.ts";

export const target = (capabilities: Capabilities): Target => ({
  id: "agents-md",
  capabilities,
  signs: [],
  instructions: { file: "AGENTS.md" },
  skills: { folder: ".agents/skills", shallow: true },
});

export const user = (): UserPlaces => ({
  skills: ".agents/skills",
  reads: { skill: [".agents/skills"] },
});
