import { expect, test } from "vitest";
import { project, source } from "../support/project.ts";

const LINKS = "---\ndescription: Ships.\n---\nSee [a](a.md), [b](./b.md) and [c](c.md).\n";

test("braces work in each config key that lists paths", () => {
  const config = [
    'sync: { unmanaged: ["{CLAUDE,AGENTS}.md"] }',
    'lint: { ignore: ["{a,b}/"] }',
    'doctor: { check-references: { ignore: ["{a,b}.md"] } }',
  ].join("\n");
  const specs = { "AGNOSTIC_AI.md": "Use pnpm.\n", "skills/ship/SKILL.md": LINKS };
  const app = project(source(["claude", "codex", "gemini"], specs, config));
  app.agf("compile");
  expect(["CLAUDE.md", "AGENTS.md", "GEMINI.md"].filter((path) => app.has(path))).toEqual(["GEMINI.md"]);

  const { references } = JSON.parse(app.agf("doctor", "--check-references", "--json").stdout);
  expect([...new Set(references.map(({ destination }) => destination))]).toEqual(["c.md"]);

  for (const folder of ["a", "b", "c"]) app.write({ [`${folder}/.claude/settings.json`]: "{" });
  const { findings } = JSON.parse(app.agf("lint", "--json").stdout);
  expect(findings.flatMap(({ code, path }) => (code === "AGF003" ? path : []))).toEqual(["c/.claude/settings.json"]);
});
