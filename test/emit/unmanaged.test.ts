import { describe, expect, test } from "vitest";
import { emitted, page } from "../support/emitted.ts";

async function lost(targets, specs, unmanaged, more = {}, config = "") {
  const built = await emitted(targets, specs, { config: `sync: { unmanaged: [${unmanaged}] }\n${config}`, more });
  const gaps = built.gaps.filter(({ feature }) => feature.endsWith(".unmanaged"));
  return { ...built, lost: gaps.map(({ target, item, file }) => `${target} ${item.name} ${file}`) };
}

const TEXT = { "AGNOSTIC_AI.md": "Use pnpm.\n", "rules/db.md": "Never drop a table.\n" };
const DENY = { "settings/x.yaml": "permissions: { deny: [Read(.env)] }" };
const SKILL = { "skills/x/SKILL.md": page("description: X") };

describe("an item behind a file under `sync.unmanaged`", () => {
  test.each([
    ["codex", { "rules/x.md": "Text.\n" }, "AGENTS.md"],
    ["codex", { "rules/x.md": page("globs: '*.ts'") }, "AGENTS.md"],
    ["codex", { "rules/x.md": page("globs: '*.ts'") }, ".agents/guides/x.md"],
    ["claude", SKILL, ".claude/skills/x/SKILL.md"],
    ["claude", { "agents/x.md": page("description: X") }, ".claude/agents/x.md"],
    ["gemini", { "commands/x.md": page("description: X") }, ".gemini/commands/x.toml"],
    ["claude", { "hooks/x.yaml": "event: Stop\ncommand: make" }, ".claude/settings.json"],
    ["codex", { "mcps/x.yaml": "command: x" }, ".codex/config.toml"],
    ["claude", DENY, ".claude/settings.json"],
    ["cursor", { "ignore/x.md": ".env\n" }, ".cursorignore"],
  ])("is reported for %s: %j in %s", async (target, specs, file) => {
    expect((await lost([target], specs, file)).lost).toEqual([`${target} x ${file}`]);
  });

  test("names the item, the tool and the file, until it is accepted", async () => {
    const more = { "AGENTS.md": "Use pnpm.\n" };
    const { diagnostics } = await lost(["codex"], TEXT, "AGENTS.md", more);
    expect(diagnostics).toMatchObject([
      { code: "AGF201", severity: "warning", message: expect.stringMatching(/^Codex.*rule: db.*`AGENTS.md`/) },
    ]);
    for (const field of ["unmanaged", "AGENTS.md"]) {
      const accept = `coverage: { accept: [{ target: codex, kind: rules, field: ${field} }] }`;
      expect((await lost(["codex"], TEXT, "AGENTS.md", more, accept)).diagnostics).toEqual([]);
    }
  });

  test("is reported only for the tools that depend on the file", async () => {
    const built = await lost(["claude", "codex", "copilot"], TEXT, "CLAUDE.md", { "CLAUDE.md": "Mine.\n" });
    expect(built.lost).toEqual(["claude instructions CLAUDE.md", "claude db CLAUDE.md"]);
  });

  test.each([
    ["imports a generated file", TEXT, "CLAUDE.md", { "CLAUDE.md": "Mine.\n\n@AGENTS.md\n" }],
    ["links to one", TEXT, "CLAUDE.md", { "CLAUDE.md": "-> AGENTS.md", "AGENTS.md": "" }],
    ["has the text", TEXT, "AGENTS.md", { "AGENTS.md": "Use pnpm.\r\nNever drop\r\na table.\r\n" }],
    [
      "has the entry",
      { "settings/x.yaml": "targets: [claude]\npermissions: { deny: [WebSearch] }\n" },
      ".claude/*",
      { ".claude/settings.json": '{"permissions":{"deny":["WebSearch"]}}' },
    ],
    [
      "is a linked folder",
      SKILL,
      ".claude/skills/",
      { ".claude/skills": "-> ../.agents/skills", ".agents/skills/a": "" },
    ],
  ])("is not reported if the user's file %s", async (_, specs, unmanaged, more) => {
    expect((await lost(["claude", "codex"], specs, unmanaged, more)).lost).toEqual([]);
  });
});
