/** Where Kilo keeps its files, in a project and in the home folder. */

import { facts as openCodeFacts } from "../../capabilities/opencode.ts";
import type { Capabilities } from "../../capabilities/types.ts";
import type { Target } from "../../src/emit/target.ts";
import { openCodeLayout, target as openCodeTarget } from "../opencode/index.ts";
import { dispatchedHooksFile } from "../shapes.ts";
import type { UserPlaces } from "../types.ts";

export function target(capabilities: Capabilities): Target {
  // `opencode.json` wins over a `kilo.jsonc` in the root, but not over this one.
  const shared = openCodeLayout(capabilities, ".kilo/kilo.jsonc", "https://app.kilo.ai/config.json");
  return {
    ...shared,
    signs: [".kilo", "kilo.jsonc", "kilo.json", ".kilocode", ".kilocodeignore"],
    ignore: { file: ".kilocodeignore" },
    legacy: [
      { kind: "rule", ...shared.rules, folder: ".kilocode/rules" },
      { kind: "skill", folder: ".kilocode/skills" },
      { kind: "mcp", ...shared.mcp, file: "kilo.jsonc" },
      { kind: "mcp", ...shared.mcp, file: "kilo.json" },
    ],
  };
}

export function user(): UserPlaces {
  const opencode = openCodeTarget(openCodeFacts());
  const file = ".config/kilo/kilo.jsonc";
  return {
    moves: { XDG_CONFIG_HOME: { ".config": "." } },
    instructions: ".config/kilo/AGENTS.md",
    skills: ".kilo/skills",
    commands: ".config/kilo/commands",
    agents: ".config/kilo/agents",
    mcp: file,
    settings: file,
    hooks: dispatchedHooksFile("kilo"),
    runner: ".config/kilo/plugins/agf.js",
    reads: { skill: [".agents/skills", ".claude/skills"] },
    // Here it fills in variables, as OpenCode does.
    only: { mcp: opencode.mcp, kinds: { mcp: opencode.capabilities.kinds.mcp } },
  };
}
