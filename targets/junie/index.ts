/** Where Junie keeps its files, in a project and in the home folder. */
import { HEARSAY, UNCONFIRMED } from "../../capabilities/claims.ts";
import { facts } from "../../capabilities/junie.ts";
import { permissionTraits } from "../../capabilities/shared-facts.ts";
import type { Capabilities } from "../../capabilities/types.ts";
import { escapeArguments, WHOLE_ARGUMENTS, withoutEscapes } from "../../src/emit/prompts/syntax.ts";
import type { Target } from "../../src/emit/target.ts";
import { claudeAnswers, FROM_ROOT, markdownIn, serversIn } from "../shapes.ts";
import type { UserPlaces } from "../types.ts";

export const target = (capabilities: Capabilities): Target => ({
  id: "junie",
  capabilities,
  home: ".junie",
  signs: [".junie", ".aiignore"],
  // `.junie/AGENTS.md` would hide both this file and the rules.
  instructions: { file: "AGENTS.md" },
  rules: { ...markdownIn(".junie/rules"), format: "none", modes: { always: {} } },
  skills: { folder: ".junie/skills" },
  commands: {
    ...markdownIn(".junie/commands"),
    constant: { allowPromptArgument: true },
    prompt: {
      write(body, lose) {
        const inert = body.replace(/\$(?=prompt\b)/g, () => {
          lose("reserved-text", "$prompt");
          return "$ ";
        });
        return withoutEscapes(inert.replace(WHOLE_ARGUMENTS, () => "$prompt"));
      },
      read: (body) => escapeArguments(body).replace(/\$prompt\b/g, () => "$ARGUMENTS"),
    },
  },
  agents: { ...markdownIn(".junie/agents"), illegalInName: /[^a-z0-9_-]+/g },
  mcp: serversIn(".junie/mcp/mcp.json"),
  ignore: { file: ".aiignore" },
  legacy: [
    { kind: "instructions", file: ".junie/AGENTS.md" },
    { kind: "instructions", file: ".junie/guidelines.md" },
  ],
});

export function user(): UserPlaces {
  const { hook } = facts().kinds;
  const file = ".junie/config.json";
  return {
    instructions: ".junie/AGENTS.md",
    skills: ".junie/skills",
    commands: ".junie/commands",
    agents: ".junie/agents",
    mcp: ".junie/mcp/mcp.json",
    hooks: file,
    only: {
      hooks: {
        file,
        at: ["hooks"],
        shape: "grouped",
        commandKeys: ["command"],
        scripts: ".junie/hooks",
        adapter: { ...FROM_ROOT, dialect: { events: claudeAnswers() } },
      },
      kinds: {
        hook: hook && { ...hook, support: UNCONFIRMED },
        settings: { support: UNCONFIRMED, traits: permissionTraits(HEARSAY) },
      },
    },
  };
}
