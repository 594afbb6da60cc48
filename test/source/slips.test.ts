import { expect, test } from "vitest";
import { build } from "../../src/modes/index.ts";
import { findMarks } from "../../src/source/marks.ts";
import { project, source } from "../support/project.ts";

async function built(specs, more = {}) {
  const app = project({ ...source(["claude"], specs), ...more });
  app.git("init", "-q");
  const { outputs, diagnostics } = await build({ cwd: app.root });
  return {
    outputs,
    paths: outputs.map(({ path }) => path).sort(),
    found: diagnostics.map(({ code, at }) => `${code} ${at.file.path.replace(".agnostic-ai/", "")}`).sort(),
  };
}

test("a spec that git ignores stays out of committed files", async () => {
  const specs = {
    "AGNOSTIC_AI.md": "Hi.\n",
    "rules/me.local.md": "Mine.\n",
    "rules/linked.md": "-> ../../notes.local.md",
    "mcps/db.local.yaml": "command: db\n",
  };
  expect(await built(specs, { ".gitignore": "*.local.*\n", "notes.local.md": "Notes.\n" })).toMatchObject({
    paths: ["CLAUDE.md"],
    found: ["AGF202 mcps/db.local.yaml", "AGF202 rules/linked.md", "AGF202 rules/me.local.md"],
  });
});

test("a source that git ignores whole compiles", async () => {
  expect(await built({ "AGNOSTIC_AI.md": "Hi.\n" }, { ".gitignore": ".agnostic-ai\n" })).toMatchObject({
    paths: ["CLAUDE.md"],
    found: [],
  });
});

const CONFLICT = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n";

test.each([
  [
    { "hook/a.yaml": "", "subagents/a.md": "", "mcp.json": "", "memory/a.md": "" },
    ["AGF016 hook", "AGF016 mcp.json", "AGF016 subagents"],
  ],
  [
    { "skills/a/SKILL.md": "A\n", "skills/a/x-claud/b": "", "skills/a/x-Codex/b": "", "skills/a/x-ray/b": "" },
    ["AGF016 skills/a/x-claud/b"],
  ],
  [{ "rules/a.md": "<!-- MIT -->\n---\nglobs: a/*\n---\nA\n" }, ["AGF003 rules/a.md"]],
  [{ "commands/a.md": "A\n", "skills/a.md": "B\n" }, ["AGF202 commands/a.md"]],
  [{ "commands/a.md": "---\ntarget: gemini\n---\nA\n", "skills/a.md": "B\n" }, []],
  [{ "rules/a.md": CONFLICT }, ["AGF003 rules/a.md"]],
  [{ "rules/a.md": `\`\`\`\n${CONFLICT}\`\`\`\n` }, []],
  [{ "rules/a.md": "- A\n  ::target codex\n  B\n  ::end\n" }, ["AGF010 rules/a.md"]],
  [{ "rules/a.md": "A\n\n    ::target codex\n" }, []],
])("%j gives %j", async (specs, found) => {
  expect((await built(specs)).found).toEqual(found);
});

test("a fence with a colon or a capital reads as meant", async () => {
  const contentOf = async (text) => (await built({ "AGNOSTIC_AI.md": text })).outputs.map(({ content }) => content);
  expect(await contentOf("A\n::Target: codex\nB\n::End\nC\n")).toEqual(await contentOf("A\nC\n"));
});

test.each([
  ["paragraph", `${"Use `@x` and *y*.\n".repeat(9000)}Ask @me.\n`],
  ["line", `${"Use `a @x` and *y*. ".repeat(9000)}Ask @me.\n`],
  ["code block", `\`\`\`\n${"a @x\n::end\n\n".repeat(9000)}\`\`\`\nAsk @me.\n`],
])("a long %s has the marks of a short one", (_, text) => {
  expect(findMarks(text, true).map(({ start, end }) => text.slice(start, end))).toEqual(["@me"]);
});

test("ignored files stay out of the outputs where git cannot be run", () => {
  const specs = {
    "AGNOSTIC_AI.md": "Hi.\n@notes.md\n",
    "skills/s/SKILL.md": "Do.\n",
    "skills/s/.env": "SECRET",
    "skills/s/a.txt": "A",
  };
  const app = project({ ...source(["claude"], specs), ".gitignore": ".env\n/notes.md\n", "notes.md": "SECRET" });
  app.git("init", "-q");
  expect(app.agf("compile", { env: { PATH: "" } }).code).toBe(0);
  const holders = Object.entries(app.tree()).flatMap(([path, text]) => (text.includes("SECRET") ? path : []));
  expect([holders, app.has(".claude/skills/s/a.txt")]).toEqual([[".agnostic-ai/skills/s/.env", "notes.md"], true]);
});
