/** The kinds of spec, and the names of the source's files and folders. */

/** Each kind of spec, with its folder under `.agnostic-ai/` (also its key under `sources`) and its file format. */
export const SPEC_KINDS = {
  rule: { folder: "rules", format: "markdown", noun: "rule" },
  skill: { folder: "skills", format: "markdown", noun: "skill" },
  agent: { folder: "agents", format: "markdown", noun: "subagent" },
  command: { folder: "commands", format: "markdown", noun: "command" },
  hook: { folder: "hooks", format: "yaml", noun: "hook" },
  mcp: { folder: "mcps", format: "yaml", noun: "MCP server" },
  settings: { folder: "settings", format: "yaml", noun: "settings spec" },
  ignore: { folder: "ignore", format: "markdown", noun: "ignore list" },
  review: { folder: "reviews", format: "markdown", noun: "review" },
  environment: { folder: "environments", format: "yaml", noun: "environment" },
} as const;

export type SpecKind = keyof typeof SPEC_KINDS;
export const specKinds = Object.keys(SPEC_KINDS) as SpecKind[];
export const SPEC_FOLDERS = specKinds.map((kind) => SPEC_KINDS[kind].folder);

/** The specs, and `AGNOSTIC_AI.md`. The config and the overlays count as settings. */
export type ItemKind = SpecKind | "instructions";

export function nounOf(kind: ItemKind): string {
  return kind === "instructions" ? "instruction file" : SPEC_KINDS[kind].noun;
}

export const SOURCE_FOLDER = ".agnostic-ai";
export const CONFIG_FILE = "agnostic-ai.yaml";
export const INSTRUCTIONS_FILE = "AGNOSTIC_AI.md";
export const LOCK_FILE = "agnostic.packs.lock";
export const PACKS_FOLDER = `${SOURCE_FOLDER}/packs`;

export function packFolder(name: string): string {
  return `${PACKS_FOLDER}/${name}`;
}
