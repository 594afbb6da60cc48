/** Lint in a project whose sources are the tools' own files. */
import { expect, test } from "vitest";
import { lint } from "../../src/checks/lint.ts";
import { project } from "../support/project.ts";
import { page, rule, server, skillAt, skillText } from "./harness.ts";

const config = (targets, places, more = "") => ({
  "agnostic-ai.yaml": `version: 2\ntargets: [${targets}]\nplaces: [${places}]\n${more}`,
});
const SKILLS = config("claude, gemini", ".claude/skills, .gemini/skills");
const versions = (text) => ({ ...skillAt(".claude/skills", skillText()), ...skillAt(".gemini/skills", text) });
const OTHER = skillText("", "You do the work.\nAnd more.\n");

rule("AGF318", {
  fires: [
    [{ ...SKILLS, ...versions(OTHER) }, "6 warning"],
    [
      {
        ...config("claude, cursor", ".mcp.json, .cursor/mcp.json"),
        ...server({ command: "a" }),
        ...server({ command: "b" }, ".cursor/mcp.json"),
      },
      "1 warning",
    ],
  ],
  quiet: [
    { ...SKILLS, ...versions(skillText("", "You do\nthe work\\.\n")) },
    { ...config("claude, gemini", ".claude/skills, { path: .gemini/skills, targets: [gemini] }"), ...versions(OTHER) },
    { ...config("claude, codex", "AGENTS.md, CLAUDE.md"), "AGENTS.md": "One.\n", "CLAUDE.md": "@AGENTS.md\n\nTwo.\n" },
  ],
});

async function afterCompile(files, options = {}) {
  const made = project(files);
  expect(made.agf("compile").code).toBe(0);
  const { findings } = await lint({ cwd: made.root, ...options });
  const brief = findings.map(({ code, at, related = [] }) =>
    [code, at.file.path, ...related.map(({ at }) => at.file.path)].join(" "),
  );
  return { made, brief };
}

const BROKEN = "Logs are in /Users/dev/logs.\n";

test("a finding is at the source, and not at its generated copies", async () => {
  const { brief } = await afterCompile({
    ...config("claude, codex, cursor, gemini", "AGENTS.md, .claude/skills, .claude/rules, .mcp.json"),
    "AGENTS.md": "Scratch files are in /Users/dev/tmp.\n",
    ".claude/rules/logs.md": BROKEN,
    ...skillAt(".claude/skills", skillText("", "<steps>\nTag it.\n")),
    ...server({ command: "npx", args: ["a"] }),
  });
  expect(brief).toEqual([
    "AGF011 .claude/skills/demo/SKILL.md",
    "AGF310 .claude/rules/logs.md",
    "AGF503 .mcp.json",
    "AGF310 AGENTS.md",
  ]);
});

test("what another tool cannot take of a source in place is only counted", async () => {
  const files = { ...config("claude, zed", ".claude/agents"), ".claude/agents/demo.md": skillText() };
  const { made, brief } = await afterCompile(files);
  const { findings } = await lint({ cwd: made.root, verbose: true });
  expect([brief, findings.map(({ code }) => code)]).toEqual([[], ["AGF201"]]);
});

const LOOSE = skillAt(".claude/skills", page("name: demo\ndescription: Use when asked: tag it"));

test("a source that a tool would drop gets a fix", async () => {
  const { made, brief } = await afterCompile({ ...config("claude, copilot", ".claude/skills"), ...LOOSE });
  expect(brief).toEqual(["AGF033 .claude/skills/demo/SKILL.md"]);
  expect((await lint({ cwd: made.root, fix: "safe" })).findings).toEqual([]);
});

test("an item that is limited to some tools is expected nowhere else", async () => {
  const places = "CLAUDE.md, { path: .claude/skills, targets: [claude] }, { path: api/AGENTS.md, targets: [copilot] }";
  const files = { ...config("claude, copilot", places), ...LOOSE, "CLAUDE.md": "One.\n", "api/AGENTS.md": "Two.\n" };
  expect((await afterCompile(files)).brief).toEqual([]);
});
