/** What the emitters write when they are told which native files and entries exist already. */
import { describe, expect, test } from "vitest";
import { emit } from "../../src/emit/index.ts";
import { loadSource } from "../../src/source/index.ts";
import { targetsNamed } from "../../targets/index.ts";
import { scratch } from "../support/project.ts";

const TEXT = "Run the tests.\n";
const INSTRUCTIONS = { "AGNOSTIC_AI.md": TEXT };
const SKILLS = {
  "skills/a/SKILL.md": "---\ndescription: A\n---\nDo a.\n",
  "skills/a/notes.md": "Notes\n",
  "skills/ab/SKILL.md": "---\ndescription: B\n---\nDo b.\n",
};
const SERVERS = { "mcps/a.yaml": "command: a\n", "mcps/b.yaml": "command: b\n" };

async function emitted(targets, files, options) {
  const pending = new Map([
    ["agnostic-ai.yaml", `targets: [${targets}]`],
    ...Object.entries(files).map(([path, text]) => [`.agnostic-ai/${path}`, text]),
  ]);
  const { source, diagnostics } = await loadSource(scratch(), { pending });
  expect(diagnostics).toEqual([]);
  const result = emit(source, targetsNamed(targets), options);
  return {
    ...result,
    paths: result.outputs.map(({ path }) => path),
    found: result.diagnostics.map(({ code, at }) => `${code} ${at.file.path}`),
  };
}

const instructionsAt = (path, text) => ({ handWritten: new Map([[path, { instructions: { path, text } }]]) });

describe("hand-written files", () => {
  test("a skill takes the place of its whole folder, and of no other", async () => {
    const handWritten = new Map([[".agents/skills/a/SKILL.md", {}]]);
    const { paths } = await emitted(["codex"], SKILLS, { handWritten });
    expect(paths.filter((path) => path.startsWith(".agents/"))).toEqual([".agents/skills/ab/SKILL.md"]);
  });

  test("an instruction file with the same text gets the same bytes", async () => {
    const text = `\n${TEXT}\n`;
    const { outputs, found } = await emitted(["copilot"], INSTRUCTIONS, instructionsAt("CLAUDE.md", text));
    expect(outputs.map(({ content }) => content)).toEqual([text]);
    expect(found).toEqual([]);
  });

  test("a tool that loads two different instruction files is reported", async () => {
    const { outputs, found } = await emitted(["copilot"], INSTRUCTIONS, instructionsAt("CLAUDE.md", "Run\n"));
    expect(outputs.map(({ content }) => content.endsWith(`-->\n\n${TEXT}`))).toEqual([true]);
    expect(found).toEqual(["AGF207 CLAUDE.md"]);
  });

  test("text that cannot be added to one is reported", async () => {
    const { paths, found } = await emitted(["codex"], INSTRUCTIONS, instructionsAt("AGENTS.md", "Other\n"));
    expect(paths).toEqual([]);
    expect(found).toEqual(["AGF201 AGENTS.md"]);
  });
});

test("an entry that exists is not written again", async () => {
  const isServer = ({ path }) => path === ".mcp.json";
  const [first, second] = (await emitted(["claude"], SERVERS)).outputs.filter(isServer);
  const { outputs } = await emitted(["claude"], SERVERS, { existingEntries: [first] });
  expect(outputs.filter(isServer)).toEqual([second]);
  expect(second.at).toEqual(["mcpServers", "b"]);
});

test("one blocked file leaves out its whole skill, with one gap", async () => {
  const reason = { loss: "it is blocked", help: "", cause: "no-personal-file" };
  const findBlockedPaths = () => new Map([[".agents/skills/a/notes.md", reason]]);
  const { paths, gaps } = await emitted(["codex"], SKILLS, { findBlockedPaths });
  expect(paths.filter((path) => path.startsWith(".agents/"))).toEqual([".agents/skills/ab/SKILL.md"]);
  expect(gaps).toMatchObject([{ ...reason, code: "AGF202", target: "codex", item: { name: "a" } }]);
});
