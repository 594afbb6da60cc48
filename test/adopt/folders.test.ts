import { expect, it } from "vitest";
import { project } from "../support/project.ts";
import { adopt, context, hooks, json, page, specsOf } from "./support.ts";

const API = {
  "api/AGENTS.md": "# API\n\nShared.\n\nFor Codex.\n",
  "api/CLAUDE.md": "# API\n\nShared.\n\nFor Claude.\n",
};

it("keeps a folder's AGENTS.md in place when the CLAUDE.md beside it differs and a tool reads both", async () => {
  const p = project(API);
  const { left } = await adopt(p, { target: "claude,codex,cursor" });
  expect([left, specsOf(p)]).toEqual([
    [],
    {
      "rules/api.md": page("scope: api", "# API\n\nShared.\n\n::targets-exclude claude\n\nFor Codex.\n\n::end\n"),
      "rules/api-claude.md": page("scope: api\ntargets:\n  - claude\n  - cursor", "# API\n\nFor Claude.\n"),
    },
  ]);
  const said = (id) =>
    context(p, id, "api/a.ts")
      .filter((line) => /^(?:Shared|For)/.test(line))
      .sort();
  expect(["claude", "codex", "cursor"].map(said)).toEqual([
    ["For Claude.", "Shared."],
    ["For Codex.", "Shared."],
    ["For Claude.", "For Codex.", "Shared."],
  ]);
});

it("takes a package named docs for a package", async () => {
  const p = project({ "apps/docs/AGENTS.md": "Real.\n", "docs/ja/AGENTS.md": "Example.\n" });
  const { left } = await adopt(p);
  expect([left.map(({ path }) => path), Object.keys(specsOf(p))]).toEqual([
    ["docs/ja/AGENTS.md"],
    ["rules/apps-docs.md"],
  ]);
});

it("adopts Claude's hooks and rules beside a tool that imports them, and says who stops running them", async () => {
  const settings = json({ permissions: { allow: ["Bash(ls)"] }, hooks: hooks("Stop", "./done.sh") });
  const p = project({ "CLAUDE.md": "Root.\n", ".claude/settings.json": settings });
  const { left, notes } = await adopt(p, { target: "claude,windsurf" });
  expect([left, notes]).toEqual([
    [],
    [
      "Hooks stay with the tools that had them. Windsurf will no longer run another tool's hooks. `--share-hooks` gives them to every tool.",
    ],
  ]);
});

it("merges a root file that another compiler has left out of date, for its own readers only", async () => {
  const p = project({
    "rulesync.jsonc": json({ targets: ["claudecode", "codexcli"] }),
    ".rulesync/rules/root.md": page("root: true", "Both.\n\nNew.\n"),
    ".rulesync/rules/sql.md": page('globs: ["**/*.sql"]'),
    "CLAUDE.md": "Both.\n\nNew.\n",
    "AGENTS.md": "Both.\n\nOld.\n",
  });
  const { left, differences } = await adopt(p);
  expect([left, differences.map(({ path }) => path), specsOf(p)["AGNOSTIC_AI.md"]]).toEqual([
    [],
    [".agnostic-ai/AGNOSTIC_AI.md"],
    "Both.\n\nNew.\n\n::target codex\n\nOld.\n\n::end\n",
  ]);
});

it("never moves a file that other tools' stubs say to read", async () => {
  const text = page("trigger: always_on", "No stars.\n");
  const p = project({ ".agent/rules/sql.md": text, ".claude/rules/sql.md": "Read `.agent/rules/sql.md`.\n" });
  const { left } = await adopt(p);
  expect([left.map(({ path }) => path), p.read(".agent/rules/sql.md")]).toEqual([[".agent/rules/sql.md"], text]);
});

it("lists a tool's folder that git ignores", async () => {
  const p = project({ ".gitignore": ".cursor\n", "CLAUDE.md": "Root.\n", ".cursor/rules/a.mdc": "A.\n" });
  p.git("init", "-q");
  expect((await adopt(p)).left).toEqual([
    { path: ".cursor/rules/", reason: "git ignores it; to adopt it, first run `git add -f` on it" },
  ]);
});

it("keeps a tool's own copy of a skill that the shared folder hides", async () => {
  const p = project({
    ".agents/skills/tag/SKILL.md": page("description: Shared"),
    ".gemini/skills/tag/SKILL.md": page("description: Own"),
  });
  expect((await adopt(p, { target: "gemini,antigravity" })).left).toEqual([]);
});

it("does not make one tool's subagent read-only because another's is", async () => {
  const p = project({
    ".claude/agents/test.md": page("name: test\ndescription: Tests\ndisallowedTools: Write, Edit"),
    ".codex/agents/test.toml": 'name = "test"\ndescription = "Tests"\ndeveloper_instructions = "Do it.\\n"\n',
    ".cursor/agents/test.md": page("description: Tests\nreadonly: true"),
  });
  expect((await adopt(p, { target: "claude,codex,cursor,gemini" })).left).toEqual([]);
  expect(p.read(".codex/agents/test.toml")).not.toContain("sandbox_mode");
});
