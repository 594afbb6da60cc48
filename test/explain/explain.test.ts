import { expect, test } from "vitest";
import { page } from "../support/emitted.ts";
import { project, source } from "../support/project.ts";

const specs = {
  "AGNOSTIC_AI.md": "All.\n",
  "rules/db.md": page("globs: '*.sql'\ntargets-exclude: [gemini]", "Never edit."),
  "rules/api.md": page("scope: api", "Validate."),
  "skills/ship.md": page("description: Ships"),
  "mcps/db.yaml": "command: db\n",
};
const made = () => project(source(["claude", "codex", "gemini"], specs));

test("a spec: where it goes, and what each tool loses", () => {
  const { contributions, losses, excluded } = made()
    .agf("explain", "rules/db.md", "--json", { cwd: ".agnostic-ai" })
    .json();
  expect(contributions).toEqual([
    { target: "codex", path: ".agents/guides/db.md", mode: "full" },
    { target: "claude", path: ".claude/rules/db.md", mode: "full" },
    { target: "codex", path: ".codex/skills/rule-db/SKILL.md", mode: "full" },
  ]);
  expect([losses.map(({ target, feature }) => [target, feature]), excluded]).toEqual([
    [["codex", "rule.globs"]],
    ["gemini"],
  ]);
});

test("a generated file: where it comes from", () => {
  expect(made().agf("explain", ".mcp.json").stdout).toBe(
    ".mcp.json is generated for claude, from:\n\n  .agnostic-ai/mcps/db.yaml  MCP server `db`  mcpServers.db\n\nAll other keys of the file are yours.\n",
  );
});

test("a code needs no project", () => {
  expect(project().agf("explain", "agf204", "--json").json()).toMatchObject({
    code: "AGF204",
    name: "compile-would-overwrite",
  });
});

test.each([
  ["db", 2, "Write `rule/db` or `mcp/db`."],
  ["shpi", 1, "Did you mean `ship`?"],
])("%s is no single subject", (word, code, help) => {
  const run = made().agf("explain", word, "--json");
  expect([run.code, run.json().diagnostics[0].help]).toEqual([code, help]);
});

test("context shows what each tool loads for a path, also from files that git ignores", () => {
  const copy = made().write({ ".gitignore": ".claude/\n" });
  copy.git("init", "-q");
  copy.agf("compile");
  const { contexts } = copy.agf("context", "api/a.sql", "-t", "claude,codex", "--json").json();
  expect(contexts.map(({ parts }) => parts.map(({ when, path }) => `${when} ${path}`).sort())).toEqual([
    [
      "path .claude/rules/api.md",
      "path .claude/rules/db.md",
      "start .claude/skills/ship/SKILL.md",
      "start .mcp.json",
      "start CLAUDE.md",
    ],
    [
      "request api/AGENTS.md",
      "start .agents/skills/ship/SKILL.md",
      "start .codex/config.toml",
      "start .codex/skills/rule-db/SKILL.md",
      "start .codex/skills/rule-in-api/SKILL.md",
      "start AGENTS.md",
    ],
  ]);
});

test("context works without a source, and draws each part to scale", () => {
  const copy = project({ "CLAUDE.md": `@docs/a.md\n${"x".repeat(229)}`, "docs/a.md": "y".repeat(120) });
  expect(copy.agf("context", "-t", "claude").stdout).toBe(
    [
      "Claude Code\n",
      "At the start: 360 B, roughly 90 tokens",
      `  CLAUDE.md     240 B  ${"█".repeat(24)}  always on`,
      `  docs/a.md     120 B  ${"█".repeat(12).padEnd(24)}  imported by CLAUDE.md\n`,
    ].join("\n"),
  );
});

const guarded = () =>
  project(
    source(["claude", "cursor"], {
      "hooks/guard.yaml": "on: before-tool\nmatch: shell\ncommand: sh .agnostic-ai/scripts/guard.sh\n",
      "scripts/guard.sh": "exit 0\n",
      "settings/team.yaml": "permissions: { deny: [Bash(a b *), Bash(c d *)] }\n",
      "ignore/keys.md": "*.key\n",
      "overlays/claude.settings.json": '{ "theme": "dark" }',
    }),
  );

test.each([
  ["keys", ["claude .claude/settings.json permissions.deny", "cursor .cursorignore"]],
  [".agnostic-ai/overlays/claude.settings.json", ["claude .claude/settings.json theme"]],
  [
    ".agnostic-ai/scripts/guard.sh",
    [
      "claude .claude/hooks/guard.sh",
      "claude .claude/settings.json hooks.PreToolUse",
      "cursor .cursor/hooks.json hooks.preToolUse",
      "cursor .cursor/hooks/guard.sh",
    ],
  ],
])("%s is traced to what it feeds, and not to the adapter", (word, places) => {
  const { contributions } = guarded().agf("explain", word, "--json").json();
  expect(contributions.map(({ target, path, section = "" }) => `${target} ${path} ${section}`.trim()).sort()).toEqual(
    places,
  );
});

test.each([
  [".cursor/hooks/guard.sh", ".agnostic-ai/scripts/guard.sh"],
  [".cursor/hooks", ".agnostic-ai/hooks/guard.yaml"],
])("%s names the file to edit", (path, origin) => {
  expect(guarded().agf("explain", path).stdout).toBe(
    `${path} is generated for cursor, from:\n\n  ${origin}  hook \`guard\`\n`,
  );
});

test("a name is the spec's, even where a folder of that name holds generated files", () => {
  expect(made().agf("explain", "api", "--json").json().spec.kind).toBe("rule");
});

test("context gives a settings file one row", () => {
  const copy = guarded();
  copy.agf("compile");
  expect(copy.agf("context", "-t", "claude").stdout.replace(/ +/g, " ")).toBe(
    "Claude Code\n\nAt the start\n .agents/agf/claude.rules.json 2 settings\n .claude/settings.json 1 hook, 3 settings\n",
  );
});

test.each([
  ["", 32_768, "always on; its last 7232 bytes are cut"],
  ["project_doc_max_bytes = 65536\n", 40_000, "always on"],
])("context counts only the bytes that the tool takes, with the settings %j", (settings, bytes, why) => {
  const copy = project({ "AGENTS.md": "x".repeat(40_000), ".codex/config.toml": settings });
  expect(copy.agf("context", "-t", "codex", "--json").json().contexts[0].parts[0]).toMatchObject({ bytes, why });
});
