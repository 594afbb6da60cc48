import { expect, test } from "vitest";
import { emitted, page } from "../support/emitted.ts";

test.each([
  ["claude", "skills/synced.md", "skill"],
  ["claude", "agents/-a.md", "agent"],
  ["claude", "mcps/workspace.yaml", "mcp"],
  ["gemini", "agents/_a.md", "agent"],
  ["gemini", "agents/Generalist.md", "agent"],
  ["copilot", "skills/café.md", "skill"],
  ["copilot", "commands/c++.md", "command"],
  ["qwen", "agents/Default.md", "agent"],
  ["zed", "skills/my_skill.md", "skill"],
])("a name that %s refuses is reported: %s", async (target, path, kind) => {
  const text = kind === "mcp" ? "command: x\n" : page("description: X");
  expect((await emitted([target], { [path]: text })).losses).toContain(`AGF201 ${target} ${kind}.name`);
  const plain = path.replace(/[^/]+(?=\.)/, "plain");
  expect((await emitted([target], { [plain]: text })).losses).not.toContain(`AGF201 ${target} ${kind}.name`);
});

test("a blank description, for which tools drop the item, is filled in", async () => {
  const blank = page('description: " "', "First line.");
  const { files } = await emitted(["claude"], { "skills/s.md": blank, "agents/helper.md": blank });
  expect(files[".claude/skills/s/SKILL.md"]).toContain("description: First line.");
  expect(files[".claude/agents/helper.md"]).toContain("description: helper");
});

test("two subagents whose names become one are reported", async () => {
  const specs = { "agents/a b.md": page("description: X"), "agents/a.b.md": page("description: Y") };
  expect((await emitted(["claude", "gemini"], specs)).losses).toEqual([
    "AGF201 gemini agent.name",
    "AGF202 gemini agent.name",
  ]);
});
