/** Two different items with like names must not be taken for one. */
import { expect, it } from "vitest";
import { project } from "../support/project.ts";
import { adopt, json, page, specsOf } from "./support.ts";

const named = (name, text) => page(`name: ${name}\ndescription: Use it`, `${text}\n`);

it("adopts a subagent whose namesake in another subfolder is left", async () => {
  const p = project({
    ".claude/agents/api/review.md": named("api", "API."),
    ".claude/agents/web/review.md": named("web", "Web."),
    ".github/agents/api.agent.md": page("description: Other", "Other.\n"),
  });
  const { left } = await adopt(p);
  expect(left.map(({ path }) => path)).toEqual([".claude/agents/api/review.md"]);
  expect(specsOf(p)["agents/web-review.md"]).toContain("Web.");
});

it.each([
  [".claude", {}],
  [".rulesync", { "rulesync.jsonc": json({ targets: ["claudecode"] }) }],
])("renames a command of %s that a skill hides to a name that is free", async (folder, config) => {
  const p = project({
    ...config,
    [`${folder}/skills/tag/SKILL.md`]: named("tag", "Skill."),
    [`${folder}/commands/tag.md`]: "Hidden.\n",
    [`${folder}/commands/tag-command.md`]: "Other.\n",
  });
  expect((await adopt(p)).left).toEqual([]);
  expect(p.read(".claude/commands/tag-command.md")).toContain("Other.");
  expect(p.read(".claude/commands/tag-command-2.md")).toContain("Hidden.");
});

it.each([
  ["a command that a skill hides", ".claude/skills/tag/SKILL.md", ".claude/commands/tag.md"],
  ["a chat mode that a subagent hides", ".github/agents/tag.agent.md", ".github/chatmodes/tag.chatmode.md"],
])("keeps the description of %s", async (_, used, hidden) => {
  const p = project({ [used]: named("tag", "Same."), [hidden]: page("description: MINE", "Same.\n") });
  await adopt(p);
  expect(JSON.stringify([specsOf(p), p.has(hidden) && p.read(hidden)])).toContain("MINE");
});
