import { describe, expect, it } from "vitest";
import { classifier } from "../../src/read/classify.ts";
import { duplicatesOf, loadsFor } from "../../src/read/loads.ts";
import { parseLines } from "../../src/read/parse.ts";
import { openTree } from "../../src/read/tree.ts";
import { blockStarts } from "../../src/syntax/blocks.ts";
import { findSecrets, secretPaths } from "../../src/syntax/secrets.ts";
import { targetsNamed } from "../../targets/index.ts";
import { loads, page } from "../adopt/support.ts";
import { FIVE, project } from "../support/project.ts";

it.each([
  ["pkg/.claude/rules/a/b.md", "rule a/b in pkg"],
  [".github/agents/x.agent.md", "agent x"],
  [".github/chatmodes/x.chatmode.md", "agent x legacy"],
  [".cursor/rules/x.md", "rule x misplaced"],
  [".codex/AGENTS.md", "instructions AGENTS.md in .codex misplaced"],
  [".agnostic-ai/skills/x/AGENTS.md", ""],
  ["docs/agents.md", ""],
])("classifies %s", (path, expected) => {
  const words = classifier(targetsNamed(FIVE))(path).flatMap(({ kind, name, scope, legacy, misplaced }) => [
    kind,
    name,
    scope && `in ${scope}`,
    legacy && "legacy",
    misplaced && "misplaced",
  ]);
  expect(words.filter(Boolean).join(" ")).toBe(expected);
});

it("follows no link out of the project, nor round in a circle", () => {
  const p = project({
    ".claude/skills/out": "-> ../../../home",
    ".claude/rules/loop": "-> ..",
    "../home/SKILL.md": "x",
  });
  expect(openTree(p.root).paths).toEqual([".claude/rules/loop", ".claude/skills/out"]);
});

it.each([
  ["globs: **/*.ts, a/**", "**/*.ts, a/**"],
  ['globs: "a/**,b/**"', "a/**,b/**"],
  ['globs: "a/**", "b/**"', ["a/**", "b/**"]],
  ["globs: [*.{ts,tsx}, 'b']", ["*.{ts,tsx}", "b"]],
  ["globs:\n- **/a\n  - b", ["**/a", "b"]],
  ["globs: >-\n  a,\n  b", "a, b"],
])("reads the line format: %j", (header, globs) => {
  expect(parseLines({ path: "a.mdc", text: page(`${header}\nalwaysApply: True`) }).data).toEqual({
    globs,
    alwaysApply: true,
  });
});

describe("what a tool loads", () => {
  const seen = (files, id, path?) =>
    loadsFor(loads(project(files).root, id), path).map(({ item, why }) => `${item.file.path} ${why}`);

  it.each([
    [{ "AGENTS.md": "A" }, "claude", ["AGENTS.md fallback"]],
    [{ "AGENTS.md": "A", "api/AGENTS.md": "B", "CLAUDE.md": "C" }, "claude", ["CLAUDE.md own"]],
    [{ "AGENTS.md": "A", "CLAUDE.md": "@AGENTS.md" }, "claude", ["CLAUDE.md own", "AGENTS.md import"]],
    [{ "AGENTS.md": "A", "CLAUDE.md": "A" }, "copilot", ["AGENTS.md cross-read"]],
    [{ "AGENTS.md": "A", "AGENTS.override.md": "B" }, "codex", ["AGENTS.override.md own"]],
    [
      { "AGENTS.md": "A", ".gemini/settings.json": '{"context":{"fileName":["AGENTS.md"]}}' },
      "gemini",
      ["AGENTS.md configured"],
    ],
    [{ ".claude/rules/a.md": page("excludeAgent: cloud-agent") }, "copilot", []],
    [
      { ".claude/rules/a.md": page("paths: api/*.ts"), ".claude/rules/b.md": page("paths: '*.md'") },
      "claude",
      [".claude/rules/a.md own"],
    ],
  ])("%j for %s", (files, id, expected) => {
    expect(seen(files, id, "api/a.ts")).toEqual(expected);
  });

  it("finds a text that arrives twice", () => {
    const { root } = project({ "AGENTS.md": "A", "CLAUDE.md": "@AGENTS.md" });
    const groups = duplicatesOf(targetsNamed(["copilot"])[0], loads(root, "copilot"));
    expect(groups.map((group) => group.map(({ why }) => why))).toEqual([["cross-read", "import"]]);
  });
});

it("tells credentials from references and placeholders", () => {
  const text = `ghp_${"a1B2".repeat(9)} ghp_${"x".repeat(36)} postgres://u:password@db https://u:h0rse9@db`;
  expect(findSecrets(text).map(({ masked }) => masked)).toEqual(["ghp_****", "****"]);
  const env = { API_KEY: "abc", TOKEN: "${T}", MAX_TOKENS: "many", SECRET: "<yours>" };
  expect(secretPaths({ env, args: ["--token", "abc"] })).toEqual([
    ["env", "API_KEY"],
    ["args", 1],
  ]);
});

it("cuts Markdown between blocks, and never inside code or a comment", () => {
  const blocks = ["# A\n\n", "- a\n\n  more\n", "- b\n\n", "````\n```\n\n- x\n````\n\n", "<!--\n\nx\n-->\n\n", "End\n"];
  const text = blocks.join("");
  expect(blockStarts(text).map((start, at, starts) => text.slice(start, starts[at + 1]))).toEqual(blocks);
});
