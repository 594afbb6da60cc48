import { execFileSync } from "node:child_process";
import { truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { build } from "../../src/modes/index.ts";
import { emitted, page } from "../support/emitted.ts";
import { project, source } from "../support/project.ts";
import { IS_WINDOWS } from "../support/system.ts";

test.each([
  ["a wrong type", { "rules/a.md": page("name: a\nalwaysApply: maybe") }, ["AGF001 rules/a.md:3:14"]],
  ["globs of the wrong type", { "rules/a.md": page("globs: { a: b }") }, ["LINT013 rules/a.md:2:8"]],
  ["globs and paths that differ", { "rules/a.md": page("globs: a/*\npaths: b/*") }, ["LINT013 rules/a.md:3:8"]],
  ["an unclosed brace", { "rules/a.md": page('globs: ["*.{ts"]') }, ["AGF014 rules/a.md:2:9"]],
  ["a near-miss key", { "rules/a.md": page("glob: a/*") }, ["LINT007 rules/a.md:2:1"]],
  ["frontmatter that never closes", { "rules/a.md": "---\nname: a\n\nBody.\n" }, ["LINT006 rules/a.md:1:1"]],
  ["an unknown target", { "rules/a.md": page("targets: [claude, codx]") }, ["AGF001 rules/a.md:2:19"]],
  ["an unknown fence", { "AGNOSTIC_AI.md": "A\n::target clade\nB\n::end\n" }, ["AGF010 AGNOSTIC_AI.md:2:1"]],
  ["a scope outside the project", { "rules/a.md": page("scope: ../x") }, ["AGF024 rules/a.md:2:8"]],
  ["a name that is a path", { "agents/a.md": page("name: ../x") }, ["AGF024 agents/a.md:2:7"]],
  ["a name that Windows reserves", { "skills/con.md": page("description: x") }, ["AGF024 skills/con.md:1:1"]],
  ["one name twice", { "rules/a.md": "A", "rules/b.md": page("name: a") }, ["LINT003 rules/b.md:2:7"]],
  [
    "names that differ in case",
    { "skills/a.md": page("name: Review"), "skills/review.md": "B" },
    ["LINT003 skills/review.md:1:1"],
  ],
  [
    "names that differ in Unicode form",
    { "rules/a.md": page("name: é"), "rules/b.md": page("name: e\u0301") },
    ["LINT003 rules/b.md:2:7"],
  ],
  ["a server with nothing to start", { "mcps/a.yaml": "args: [x]\n" }, ["LINT008 mcps/a.yaml:1:1"]],
  [
    "a dev command with no name",
    { "environments/a.yaml": "dev-commands:\n  - command: x\n" },
    ["LINT016 environments/a.yaml:2:5"],
  ],
  ["a spec in the wrong format", { "rules/a.mdc": "A" }, ["AGF016 rules/a.mdc"]],
  ["UTF-16", { "rules/a.md": Buffer.from("\ufeffA\n", "utf16le") }, ["AGF003 rules/a.md:1:1"]],
  ["a missing import", { "AGNOSTIC_AI.md": "A\n@docs/gone.md\n" }, ["AGF307 AGNOSTIC_AI.md:2:1"]],
  ["a link out of the project", { "rules/a.md": "-> /etc/passwd" }, ["AGF024 rules/a.md"]],
  ["a link to itself", { "rules/a.md": "-> a.md" }, ["AGF024 rules/a.md"]],
  ["a link to a folder above it", { "skills/a/SKILL.md": "A", "skills/a/up": "-> .." }, ["AGF024 skills/a/up"]],
  ["an overlay that nothing reads", { "overlays/claude.setings.json": "{}" }, ["LINT051 overlays/claude.setings.json"]],
])("%s is reported at its place", async (_, specs, problems) => {
  expect((await emitted(["claude"], specs)).problems).toEqual(problems);
});

test.each([
  ["on-unsuported: warn", ["AGF001 agnostic-ai.yaml:2:1"], "Did you mean `on-unsupported`?"],
  ["sync:\n  unmanged: []", ["AGF001 agnostic-ai.yaml:3:3"], "Did you mean `unmanaged`?"],
  ["version: 0", ["AGF001 agnostic-ai.yaml:2:10"], "Write `version: 1`."],
  ["builtins: [handoff]", ["AGF203 agnostic-ai.yaml:2:1"], "Remove it to silence this warning."],
  ["outputs:\n  claude:\n    rules-dir: x", ["AGF203 agnostic-ai.yaml:4:5"], "Remove it to silence this warning."],
  [
    "sources:\n  rules: docs/rules",
    ["AGF009 agnostic-ai.yaml:3:10"],
    "Restore the folder, correct the path, or remove the key.",
  ],
  ['requires: ">=0.76.0"', [], undefined],
])("the config %j", async (config, problems, help) => {
  const result = await emitted(["claude"], {}, { config: `${config}\n` });
  expect([result.problems, result.diagnostics[0]?.help]).toEqual([problems, help]);
});

test("all problems of a run are reported together", async () => {
  const specs = {
    "rules/a.md": page("alwaysApply: 3"),
    "agents/b.md": page('name: "b'),
    "mcps/c.yaml": "type: http\n",
  };
  expect(
    (await emitted(["claude"], specs, { config: "nope: 1\n" })).problems.map((line) => line.split(":")[0]).sort(),
  ).toEqual(["AGF001 agnostic-ai.yaml", "AGF001 rules/a.md", "AGF003 agents/b.md", "LINT008 mcps/c.yaml"]);
});

test("files as people save them give what clean ones give", async () => {
  const clean = {
    "skills/a/SKILL.md": page('description: "Ship it: tag"\nargument-hint: "[tag]"\nuser-invocable: false'),
    "mcps/m.yaml": "type: stdio\ncommand: x\n",
  };
  const saved = {
    "skills/a/skill.md":
      `\ufeff${page('Description: Ship it: tag\nargument-hint: [tag]\nuser-invocable: "False"')}`.replaceAll(
        "\n",
        "\r\n",
      ),
    "skills/a/.DS_Store": "x",
    "mcps/m.YML": "type: STDIO\r\ncommand: x",
  };
  const [a, b] = [await emitted(["claude"], clean), await emitted(["Claude"], saved)];
  expect([b.files, b.entries(".mcp.json"), b.problems]).toEqual([a.files, a.entries(".mcp.json"), []]);
});

test("`sources` moves a kind, and a subfolder is a scope only if the project has it", async () => {
  const more = { "docs/rules/api/a.md": "A", "docs/rules/topic/b.md": "B", "api/x.ts": "" };
  const { files } = await emitted(["claude"], {}, { config: "sources:\n  rules: docs/rules\n", more });
  expect(files).toEqual({ ".claude/rules/a.md": page('paths:\n  - "api/**/*"', "A"), ".claude/rules/b.md": "B\n" });
});

test("what git ignores is neither copied nor inlined", async () => {
  const specs = {
    "AGNOSTIC_AI.md": "A\n@notes.local.md\n@absent.local.md\n",
    "skills/a/SKILL.md": "S",
    "skills/a/.env": "KEY=1",
    "skills/a/x.txt": "x",
  };
  const more = { ".gitignore": ".env\n*.local.md\n", "notes.local.md": "Mine." };
  const { files, problems } = await emitted(["claude"], specs, { more, git: true });
  expect(Object.keys(files)).toEqual([".claude/skills/a/SKILL.md", ".claude/skills/a/x.txt", "CLAUDE.md"]);
  expect(files["CLAUDE.md"]).toBe("A\n");
  expect(problems).toEqual(["AGF202 skills/a/.env", "AGF202 AGNOSTIC_AI.md:2:1", "AGF202 AGNOSTIC_AI.md:3:1"]);
});

test.skipIf(IS_WINDOWS)("a huge file and a FIFO are refused without being read", async () => {
  const made = project(source(["claude"], { "rules/big.md": "" }));
  truncateSync(made.path(".agnostic-ai/rules/big.md"), 50 * 1024 * 1024);
  execFileSync("mkfifo", [made.path(".agnostic-ai/rules/pipe.md")]);
  const { diagnostics } = await build({ cwd: made.root });
  expect(diagnostics.map(({ code, at }) => [code, at.file.path])).toEqual([
    ["AGF025", ".agnostic-ai/rules/big.md"],
    ["AGF024", ".agnostic-ai/rules/pipe.md"],
  ]);
});

test("the root is found from a subfolder", async () => {
  const made = project({ ...source(["claude"]), "a/b/c.txt": "" });
  expect((await build({ cwd: made.path("a/b") })).root).toBe(made.root);
});

test("a number that stands for text keeps its spelling", async () => {
  const server =
    "command: uvx\nargs: [--python, 3.10, 1e3]\nenv: { ID: 007, BIG: 1234567890123456789 }\ntimeout: 1e3\n";
  const built = await build({ cwd: project(source(["claude"], { "mcps/a.yaml": server })).root });
  expect(built.source.specs.mcp[0].fields).toEqual({
    command: "uvx",
    args: ["--python", "3.10", "1e3"],
    env: { ID: "007", BIG: "1234567890123456789" },
    timeout: 1000,
  });
});

test.each([
  ["targets: [claude, '*']", [".claude/agents/a.md", ".codex/agents/a.toml"]],
  ["targets-exclude: '*'", []],
])("in %s the star stands for every tool", async (filter, paths) => {
  const { files, problems } = await emitted(["claude", "codex"], { "agents/a.md": `---\n${filter}\n---\nA.\n` });
  expect([Object.keys(files), problems]).toEqual([paths, []]);
});

test.each([
  ["#!/bin/sh\r\nexit 2\r\n", "#!/bin/sh\nexit 2\n"],
  ["\ufeff#!/bin/sh\r\necho é\r\n", "#!/bin/sh\necho é\n"],
  ["\ufeff#!/usr/bin/env pwsh\r\n", "\ufeff#!/usr/bin/env pwsh\r\n"],
  ["#!/bin/sh\nprintf 'a\r\n'\n", "#!/bin/sh\nprintf 'a\r\n'\n"],
  ["#!/bin/sh\r\n\0\r\n", "#!/bin/sh\r\n\0\r\n"],
  ["@echo off\r\n", "@echo off\r\n"],
])("the script %j is copied as %j", async (saved, copied) => {
  const { files } = await emitted(["claude"], {
    "hooks/a.yaml": "event: Stop\ncommand: .agnostic-ai/scripts/run",
    "scripts/run": saved,
    "skills/a/SKILL.md": "A.\n",
    "skills/a/run": saved,
  });
  expect([files[".claude/hooks/run"], files[".claude/skills/a/run"]]).toEqual([copied, copied]);
});

test("a wrong permission rule is reported at its own line, not at one that holds its text", async () => {
  const settings = "permissions:\n  deny:\n    - Bash(git push *)\n    - Read, git\n";
  expect((await emitted(["claude"], { "settings/a.yaml": settings })).problems).toEqual([
    "LINT036 settings/a.yaml:4:7",
  ]);
});
