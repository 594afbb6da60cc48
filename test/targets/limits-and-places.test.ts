import { expect, test } from "vitest";
import { emitted, page } from "../support/emitted.ts";

const lines = (bytes) => "A line of twenty b.\n".repeat(bytes / 20);

test("Cursor cuts each instruction file alone, and no rule file", async () => {
  const long = await emitted(["cursor"], { "AGNOSTIC_AI.md": lines(110_000) });
  expect(long.losses).toEqual(["AGF206 cursor instructions.file"]);
  const rule = await emitted(["cursor"], { "rules/a.md": page("globs: a/**", lines(110_000)) });
  expect(rule.losses).toEqual([]);
  const specs = { "AGNOSTIC_AI.md": lines(60_000), "rules/a.md": page("scope: web", lines(60_000)) };
  const chain = await emitted(["cursor", "amp"], specs, { more: { "web/a.ts": "" } });
  expect([Object.keys(chain.files).sort(), chain.losses]).toEqual([["AGENTS.md", "web/AGENTS.md"], []]);
});

test("Cursor gets a subagent's description without quotes, and a server's folder and defaults", async () => {
  const { files, entries, gaps } = await emitted(["cursor"], {
    "agents/a.md": page(`description: |\n  Use when: "C:\\tmp"\n  is full`),
    "mcps/db.yaml": 'command: db\ncwd: tools\nargs: ["${workspaceFolder}"]\nenv: { A: "${A}", B: "${B:-b}" }\n',
  });
  expect(files[".cursor/agents/a.md"]).toContain('\ndescription: Use when: "C:\\tmp" is full\n');
  expect(entries(".cursor/mcp.json")["mcpServers.db"]).toMatchObject({
    cwd: "tools",
    env: { A: "${env:A}", B: "${B:-b}" },
  });
  expect(gaps.map(({ code, feature }) => `${code} ${feature}`)).toEqual(["AGF203 mcp.workspace-folder"]);
});

test("Zed gets `args` for a local server only", async () => {
  const { entries } = await emitted(["zed"], {
    "mcps/a.yaml": "command: a\n",
    "mcps/b.yaml": "type: http\nurl: https://b.example\n",
  });
  expect(Object.values(entries(".zed/settings.json"))).toEqual([
    { command: "a", args: [] },
    { url: "https://b.example" },
  ]);
});

test("Copilot's code review gets the reviews of each folder, and an environment names the workflow", async () => {
  const specs = {
    "reviews/a.md": "First.\n",
    "reviews/b.md": "Second.\n",
    "reviews/c.md": page("scope: web", "Third."),
    "environments/dev.yaml": "setup: npm ci\n",
  };
  const { files, gaps } = await emitted(["copilot"], specs, { more: { "web/a.ts": "" } });
  const [root, web] = ["", "web/"].map(
    (scope) => files[`.github/instructions/${scope}code-review.agf.instructions.md`],
  );
  expect(root).toBe('---\napplyTo: "**"\nexcludeAgent: cloud-agent\n---\n\nFirst.\n\nSecond.\n');
  expect(web).toMatch(/applyTo: "?web\/\*\*.*excludeAgent: cloud-agent.*Third/s);
  expect(gaps.find(({ feature }) => feature === "environment").loss).toContain("copilot-setup-steps.yml");
});
