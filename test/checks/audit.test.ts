import { expect, test } from "vitest";
import { auditAgentsMd } from "../../src/checks/audit/agents-md.ts";
import { openInput, projectInput } from "../../src/checks/open/project.ts";
import { project } from "../support/project.ts";
import { agent, page } from "./harness.ts";

const GOOD = `# Shop

Shop sells concert tickets online, and prints them at the door.

## Project structure

- \`src/\` holds the server

## Conventions

See [the design](docs/DESIGN.md) and \`docs/gone.md\`. TypeScript 5, built with pnpm, tested with Vitest.
`;
const SQL = { "db/migrations/1.sql": "" };
const ADR = { "docs/adr/README.md": "Decisions" };

test.each([
  ["AGF310", "not-fulfilled", "See /home/me/x.\n", {}],
  [
    "AGF321",
    "not-fulfilled",
    "# Shop\n\nThis file provides guidance to agents working in this repository.\n\n## Rules\n\nWe sell concert tickets online and print them too.\n",
    {},
  ],
  ["AGF321", "not-fulfilled", "# Shop\n\nTODO: describe what this project does for its many users.\n", {}],
  ["AGF321", "fulfilled", "# Shop\n\n## Overview\n\nWe sell concert tickets online and print them too.\n", {}],
  ["AGF322", "not-fulfilled", "## Layout\n\n```\nsrc/\n├── a.ts\ntest/\n```\n", {}],
  ["AGF322", "fulfilled", "## Layout\n\n```\nsrc/  # the server\n```\n", {}],
  ["AGF322", "not-fulfilled", GOOD, ADR],
  ["AGF322", "fulfilled", `${GOOD}\nDecisions: docs/adr/README.md\n`, ADR],
  ["AGF323", "not-fulfilled", "See the docs in a.md.\n", { "a.md": "See b.md.\n", "b.md": "## Rules\n" }],
  ["AGF323", "fulfilled", "See [a](a.md).\n", { "a.md": "- Use tabs\n- Never push\n- Run tests\n" }],
  ["AGF324", "not-fulfilled", "See design.md and API_DESIGN.md.\n", {}],
  ["AGF325", "not-applicable", GOOD, { "package.json": '{ "dependencies": { "mongodb": "1", "redis": "1" } }' }],
  ["AGF325", "not-fulfilled", GOOD, SQL],
  ["AGF325", "fulfilled", "See `db/schema.md`.\n", { ...SQL, "db/schema.md": "Tables, indexes and views.\n" }],
  ["AGF326", "not-fulfilled", "Written in Rust.\n", {}],
  ["AGF326", "not-fulfilled", GOOD, { "package.json": '{ "dependencies": { "express": "1" } }' }],
  ["AGF326", "fulfilled", "See [stack](docs/stack.md).\n", { "docs/stack.md": "Python, uv and pytest.\n" }],
  ["AGF402", "not-fulfilled", "x\n".repeat(250), {}],
])("%s is %s (%#)", async (code, status, text, files) => {
  const opened = await openInput(projectInput(project({ "AGENTS.md": text, ...files }).root), new Map());
  expect(auditAgentsMd(opened.project).criteria.find((criterion) => criterion.code === code).status).toBe(status);
});

test("the AGENTS.md report has five parts, and an unresolved path does not fail it", () => {
  const made = project({ "AGENTS.md": GOOD, "docs/DESIGN.md": "x" });
  const { code, stdout } = made.agf("audit", "agents-md");
  expect([code, stdout.match(/^\w.*/gm)]).toEqual([
    0,
    ["Target", "Preflight", "Criteria", "Reference warnings", "Summary"],
  ]);
  expect(made.agf("audit", "--json").json().agents_md.summary).toEqual({
    fulfilled: 7,
    not_fulfilled: 0,
    not_applicable: 1,
    reference_warnings: 1,
    fixes: [],
  });
});

test("no AGENTS.md is a hard failure, and an unknown report wrong usage", () => {
  const run = project().agf("audit", "agents-md", "--json");
  expect([run.code, run.json().diagnostics[0].code, project().agf("audit", "skills").code]).toEqual([1, "AGF320", 2]);
});

test("the subagent report puts violations first, and only a critical one fails", () => {
  const made = project({
    ...agent("tools: Read, Bash"),
    ".claude/agents/b.md": page("name: b\nmodel: opus\ndescription: A <example>", "Reviews.\n"),
  });
  expect(made.agf("audit", "agents").code).toBe(0);
  const run = made
    .write({ ".claude/agents/c.md": page("name: C", ""), ".claude/agents/d.md": "---\nname: d\n" })
    .agf("audit", "agents", "--json");
  expect([
    run.code,
    run
      .json()
      .agents.map(
        ({ passing, findings }) =>
          passing || findings.map(({ severity, source, field }) => `${severity} ${source} ${field}`),
      ),
  ]).toEqual([
    1,
    [
      ["IMPORTANT recommendation description", "NICE-TO-HAVE recommendation model", "NICE-TO-HAVE recommendation body"],
      ["CRITICAL official docs description", "IMPORTANT official docs name", "IMPORTANT recommendation body"],
      ["CRITICAL official docs frontmatter"],
      true,
    ],
  ]);
});

test("a referenced file that cannot be read is reported", () => {
  const app = project({
    "AGENTS.md": "See docs/old.md.\n",
    "docs/old.md": Buffer.from([0x63, 0x61, 0x66, 0xe9, 0x0a]),
  });
  expect(app.agf("audit", "agents-md").stdout).toMatch(
    /docs\/old\.md[\s\S]*not checked|not checked[\s\S]*docs\/old\.md/,
  );
});
