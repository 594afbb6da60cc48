import { expect, test } from "vitest";
import { problems } from "../layers/support.ts";
import { project, source } from "../support/project.ts";

test("a decimal arrives as it is written", () => {
  const p = project(
    source(["codex"], {
      "overlays/codex.config.toml": "list = [2.50, 1e3, 7]\nbig = 1_000.0\nlast = 1.0",
      "mcps/db.yaml": "command: db\nargs: [9007199254740993]\nx-codex: { startup_timeout_sec: 20.0 }\n",
    }),
  );
  expect([p.agf("compile").code, p.agf("compile", "--check").code, p.read(".codex/config.toml")]).toEqual([
    0,
    0,
    'list = [2.50, 1e3, 7]\nbig = 1000.0\nlast = 1.0\n\n[mcp_servers.db]\ncommand = "db"\nargs = ["9007199254740993"]\nstartup_timeout_sec = 20.0\n',
  ]);
});

test("a version in frontmatter follows its source", () => {
  const p = project(source(["claude"]));
  for (const version of ["1.1", "1.10"]) {
    const keys = `description: d\nmetadata:\n  v: ${version}\nversion: ${version}\n`;
    p.write({ ".agnostic-ai/skills/s/SKILL.md": `---\n${keys}---\nB\n` }).agf("compile");
    expect(p.read(".claude/skills/s/SKILL.md").split("---\n")[1]).toBe(`name: s\n${keys}`);
  }
});

test("a value that would change is refused where it stands", () => {
  const specs = {
    "mcps/a.yaml": "command: a\nx-codex: { k: [.inf] }\n",
    "mcps/b.yaml": "command: b\nid: 9007199254740993\n",
    "overlays/claude.settings.json": '{\n"a": 9007199254740993 }',
    "overlays/codex.config.toml": "a = 1\nd = 2020-01-01\n",
    "overlays/gemini.settings.json": '{\n"a": { "b": 1e999 } }',
  };
  const p = project(source(["claude", "codex", "gemini"], specs, "outputs: { claude: { settings: { n: .nan } } }\n"));
  const run = p.agf("compile", "--json");
  expect([run.code, problems(run).sort()]).toEqual([
    1,
    [...Object.keys(specs).map((path) => `AGF001 .agnostic-ai/${path}:2`), "AGF001 agnostic-ai.yaml:2"],
  ]);
});

test("adopt keeps a decimal, and leaves an item with a value that would change", () => {
  const server = (name, pair) => `[mcp_servers.${name}]\ncommand = "x"\n${pair}\n`;
  const config =
    server("a", "startup_timeout_sec = 20.0") + server("b", "k = 9007199254740993") + server("c", "k = 2020-01-01");
  const p = project({ ".codex/config.toml": config });
  const { code, stdout } = p.agf("adopt", "--move", "--apply");
  const specs = Object.entries(p.tree()).filter(([path]) => path.startsWith(".agnostic-ai/mcps/"));
  expect([code, specs, p.read(".codex/config.toml"), stdout.match(/its `k` is .*?,/g)]).toEqual([
    0,
    [[".agnostic-ai/mcps/a.yaml", "command: x\nx-codex:\n  startup_timeout_sec: 20.0\n"]],
    config,
    ["its `k` is a number too large to copy exactly,", "its `k` is a date or a time,"],
  ]);
});

test.each([
  [64, []],
  [2500, ["AGF025 .agnostic-ai/overlays/claude.settings.json:1"]],
])("an overlay that nests %i deep gives %j", (depth, expected) => {
  const p = project(
    source(["claude"], { "overlays/claude.settings.json": `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}` }),
  );
  expect(problems(p.agf("compile", "--json"))).toEqual(expected);
});
