/** Where Windsurf keeps its files, in a project and in the home folder. */
import type { Capabilities } from "../../capabilities/types.ts";
import type { HookLayout } from "../../src/emit/guards/layout.ts";
import type { RuleLayout, Target } from "../../src/emit/target.ts";
import { BLOCK, context, FROM_ANYWHERE, markdownIn, PERMISSION_LISTS, serversIn, TRIGGERS } from "../shapes.ts";
import type { PersonalPlaces, UserPlaces } from "../types.ts";

const file = ".devin/config.json";
const gate = { ...BLOCK, allow: { decision: "approve" } };
const rules: RuleLayout = {
  ...markdownIn(".devin/rules"),
  modes: TRIGGERS,
  globs: { key: "globs", style: "list" },
  shallow: true,
};

export const target = (capabilities: Capabilities): Target => ({
  id: "windsurf",
  capabilities,
  home: ".devin",
  signs: [".devin", ".windsurf", ".windsurfrules", ".devinignore"],
  instructions: { file: "AGENTS.md" },
  rules,
  skills: { folder: ".devin/skills", manual: { triggers: ["user"] } },
  agents: markdownIn(".devin/agents"),
  mcp: serversIn(".devin/mcp_config.json", {
    transports: { stdio: {}, http: { transport: "http" }, sse: { transport: "sse" } },
    variable: "${env:NAME}",
  }),
  settings: { file, format: "json", overlay: { name: "windsurf.config.json" }, sets: ["permissions"] },
  hooks: hooks(),
  permissions: {
    lists: {
      file,
      at: PERMISSION_LISTS,
      spelling: {
        prefix: "Exec(WORDS)",
        read: "Read(GLOB)",
        edit: "Write(GLOB)",
        host: "Fetch(domain:HOST)",
        mcp: "mcp__SERVER__TOOL",
      },
    },
    // Its rules were not measured, so the hook checks each denial too.
    leaky: true,
  },
  ignore: { file: ".devinignore" },
  legacy: [
    { kind: "instructions", file: ".windsurfrules" },
    { kind: "instructions", file: "AGENTS.local.md", personal: true },
    { kind: "rule", ...rules, folder: ".windsurf/rules" },
    { kind: "skill", folder: ".windsurf/skills" },
    { kind: "command", ...markdownIn(".windsurf/workflows") },
  ],
});

const hooks = (): HookLayout => ({
  file: ".devin/hooks.v1.json",
  at: [],
  shape: "grouped",
  commandKeys: ["command"],
  scripts: ".devin/hooks",
  root: { find: 'echo "$DEVIN_PROJECT_DIR"', moves: true },
  adapter: {
    ...FROM_ANYWHERE,
    dialect: {
      patchTools: ["apply_patch"],
      events: {
        PreToolUse: { answers: gate },
        PermissionRequest: { answers: { ...gate, ask: {} } },
        PostToolUse: { answers: context("PostToolUse") },
        UserPromptSubmit: { answers: { ...BLOCK, ...context("UserPromptSubmit") } },
        SessionStart: { answers: context("SessionStart") },
        Stop: { answers: BLOCK },
      },
    },
  },
});

export const personal = (): PersonalPlaces => ({ instructions: { file: "AGENTS.local.md" } });

export function user(): UserPlaces {
  const file = ".config/devin/config.json";
  return {
    moves: process.platform === "win32" ? { APPDATA: { ".config/devin": "devin" } } : undefined,
    instructions: ".config/devin/AGENTS.md",
    skills: ".config/devin/skills",
    agents: ".config/devin/agents",
    mcp: ".config/devin/mcp_config.json",
    settings: file,
    lists: file,
    hooks: file,
    reads: { skill: [".agents/skills"] },
    // Here the events stand under a key.
    only: { hooks: { ...hooks(), at: ["hooks"] } },
  };
}
