/** Where Augment keeps its files, in a project and in the home folder. */
import { UNCONFIRMED } from "../../capabilities/claims.ts";
import type { Capabilities } from "../../capabilities/types.ts";
import type { Target } from "../../src/emit/target.ts";
import { context, MESSAGE, markdownIn, nested, permission, serversIn, TYPED_TRANSPORTS } from "../shapes.ts";
import type { PersonalPlaces, UserPlaces } from "../types.ts";

const file = ".augment/settings.json";
const path = { path: "file_path" };

export const target = (capabilities: Capabilities): Target => ({
  id: "augment",
  capabilities,
  home: ".augment",
  signs: [".augment", ".augment-guidelines", ".augmentignore"],
  instructions: { file: "AGENTS.md" },
  rules: {
    ...markdownIn(".augment/rules"),
    modes: { always: { type: "always_apply" }, described: { type: "agent_requested" }, manual: { type: "manual" } },
  },
  skills: { folder: ".augment/skills" },
  commands: { ...markdownIn(".augment/commands"), nested: true },
  agents: { ...markdownIn(".augment/agents"), requires: ["name"] },
  mcp: serversIn(file, { transports: TYPED_TRANSPORTS, variable: "${NAME}" }),
  settings: { file, format: "json", overlay: { name: "augment.settings.json" }, sets: ["hooks"] },
  reviews: {
    file: ".augment/code_review_guidelines.yaml",
    fields: (reviews) => ({
      areas: Object.fromEntries(
        reviews.map(({ name, globs, text }) => [
          name,
          { description: name, globs, rules: [{ id: name, description: text, severity: "medium" }] },
        ]),
      ),
    }),
  },
  hooks: {
    file,
    at: ["hooks"],
    shape: "grouped",
    commandKeys: ["command"],
    shells: { windows: "cmd" },
    scripts: ".augment/hooks",
    root: { find: 'echo "$AUGMENT_PROJECT_DIR"' },
    adapter: {
      // On Windows a line with `|` or `;` goes to cmd, and any other line to no shell.
      launch: { command: { run: "node FILE", quoting: "unquoted" } },
      dialect: {
        fields: { session_id: ["conversation_id"], tool_response: ["tool_output"], prompt: ["user_prompt"] },
        patchTools: ["apply_patch"],
        inputs: {
          Grep: { directory_absolute_path: "path", query: "pattern" },
          Read: path,
          Write: { ...path, file_content: "content" },
          Edit: { ...path, old_str_1: "old_string", new_str_1: "new_string" },
        },
        events: {
          PreToolUse: {
            answers: {
              deny: nested("PreToolUse", permission("deny")),
              input: nested("PreToolUse", { updatedInput: "$" }),
              ...MESSAGE,
            },
          },
          PostToolUse: { answers: { ...context("PostToolUse"), ...MESSAGE } },
          SessionStart: { defaults: { source: "startup" }, answers: { ...context("SessionStart"), ...MESSAGE } },
          Stop: { answers: { deny: nested("Stop", { decision: "block", reason: "$" }), ...MESSAGE } },
        },
      },
    },
  },
  ignore: { file: ".augmentignore" },
  legacy: [{ kind: "instructions", file: ".augment-guidelines" }],
});

export const personal = (): PersonalPlaces => ({ twins: { ".augment/settings.json": ".augment/settings.local.json" } });

export const user = (): UserPlaces => ({
  rules: ".augment/rules",
  skills: ".augment/skills",
  commands: ".augment/commands",
  agents: ".augment/agents",
  mcp: file,
  settings: file,
  hooks: file,
  reads: { skill: [".claude/skills", ".agents/skills"] },
  // A user's rules are always on.
  only: { rules: { ...markdownIn(""), modes: { always: {} } }, kinds: { rule: { support: UNCONFIRMED } } },
});
