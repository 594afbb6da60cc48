/** What a run prints stays short enough to read, and always ends in a next step. */
import { expect, test } from "vitest";
import { error } from "../../src/ir/diagnostic.ts";
import { formatDiagnostics } from "../../src/report/diagnostics.ts";
import { colorsFor, filesText } from "../../src/report/terminal.ts";
import { wholeFile } from "../../src/syntax/text.ts";
import { page } from "../support/emitted.ts";
import { project, source } from "../support/project.ts";

const PLAIN = colorsFor({}, {});
const times = (length, make) => Array.from({ length }, (_, index) => make(index));

test("a long list of files is folded by folder, and a lone change stays in sight", () => {
  const rows = [
    ...times(40, (n) => ({ word: "created", path: `.claude/skills/s${n}/SKILL.md`, targets: ["claude"] })),
    { word: "deleted", path: ".claude/skills/old/SKILL.md", targets: ["claude"] },
    { word: "updated", path: "AGENTS.md", targets: ["codex"] },
  ];
  expect(filesText(rows, PLAIN)).toBe(`  created  .claude/skills/ (40 files)   claude
  deleted  .claude/skills/old/SKILL.md  claude
  updated  AGENTS.md                    codex
  --verbose lists each file
`);
  expect(filesText(rows, PLAIN, true).match(/\n/g)).toHaveLength(42);
});

test("a list that stays long when folded is cut, and says so", () => {
  const rows = times(100, (n) => ({ word: "created", path: `p${n}/AGENTS.md` }));
  const lines = filesText(rows, PLAIN).trimEnd().split("\n");
  expect([lines.length, lines.at(-1)]).toEqual([41, "  and more; --verbose lists each file"]);
});

test("one error about many files is printed once, with their paths", () => {
  const about = (path, message = "it is yours") => error("AGF204", wholeFile(path), message, "Adopt it.");
  const diagnostics = [about("a"), about("b", "it was edited"), about("c"), about("d")];
  expect(formatDiagnostics(diagnostics, PLAIN, false)).toBe(`error[AGF204]: it is yours
  --> a
       The same in 2 more places; --verbose shows each:
         c
         d
     = help: Adopt it.

error[AGF204]: it was edited
  --> b
     = help: Adopt it.

`);
  expect(formatDiagnostics(diagnostics, PLAIN, true).match(/^error/gm)).toHaveLength(4);
});

test("of many hand edits the first five are shown, and the rest are named", () => {
  const names = times(7, (n) => `r${n}.md`);
  const made = project(
    source(["claude"], Object.fromEntries(names.map((name) => [`rules/${name}`, page("globs: a/*")]))),
  );
  made.agf("compile");
  for (const path of names.map((name) => `.claude/rules/${name}`)) made.write({ [path]: `${made.read(path)}Mine.\n` });
  const { stderr } = made.agf("compile");
  expect([stderr.match(/^ +\+Mine\.$/gm).length, stderr.match(/r\d\.md(?=:\d+:1$)/gm)]).toEqual([5, names]);
});

test("doctor's advice on a hand edit starts with the way that keeps it", () => {
  const made = project(source(["claude"], { "AGNOSTIC_AI.md": "One.\n" }));
  made.agf("compile");
  const advice = () => made.agf("doctor").stderr.trimEnd().split("\n").at(-1);
  made.write({ ".agnostic-ai/AGNOSTIC_AI.md": "Two.\n" });
  expect(advice()).toBe("`agf compile` brings these files up to date.");
  expect(made.agf("doctor", "--quiet").stderr).toMatch(/^error\[AGF020\].*\n {2}--> CLAUDE.md\n/);
  made.write({ "CLAUDE.md": `${made.read("CLAUDE.md")}Mine.\n` });
  expect(advice()).toMatch(/^`agf adopt` keeps the hand edits/);
});

test("the block that --verbose prints, pasted into the config, silences every gap", () => {
  const made = project();
  made.agf("init", "--demo");
  const [block] = /^coverage:\n(?: {2}.*\n)+/m.exec(made.agf("compile", "--verbose").stderr);
  made.write({ "agnostic-ai.yaml": made.read("agnostic-ai.yaml") + block });
  const { code, stderr } = made.agf("compile");
  expect([code, stderr.match(/^(?:warning|error).*/gm)]).toEqual([0, null]);
});

test("eject shows a hand edit as compile does, and keeps it", () => {
  const made = project(source(["claude"], { "AGNOSTIC_AI.md": "One.\n" }));
  made.agf("compile");
  const before = made.write({ "CLAUDE.md": `${made.read("CLAUDE.md")}Mine.\n` }).tree();
  expect([made.agf("eject").stderr, made.tree()]).toEqual([made.agf("compile").stderr, before]);
});

test("instructions alone are no empty source", () => {
  const { code, stderr } = project(source(["claude"], { "AGNOSTIC_AI.md": "Hi.\n" })).agf("validate");
  expect([code, stderr]).toEqual([0, ""]);
});

test("a field that a shared file holds for another tool is not said to be left out", () => {
  const p = project(source(["claude", "copilot"], { "mcps/db.yaml": "command: db\ncwd: db\n" }));
  const [{ message }] = p.agf("compile", "--json").json().diagnostics;
  expect([message, p.json(".mcp.json").mcpServers.db.cwd]).toEqual([
    "Claude Code has no `cwd` for an MCP server, so that field has no effect (1 MCP server: db)",
    "db",
  ]);
});
