/** What the emitters write when they are told which entries exist already, and which paths are blocked. */
import { expect, test } from "vitest";
import { emit } from "../../src/emit/index.ts";
import { loadSource } from "../../src/source/index.ts";
import { targetsNamed } from "../../targets/index.ts";
import { scratch } from "../support/project.ts";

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
  return { ...result, paths: result.outputs.map(({ path }) => path) };
}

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
