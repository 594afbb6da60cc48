import { describe, expect, test } from "vitest";
import { FIVE, project, source } from "../support/project.ts";
import { local, problems, team, under, words } from "./support.ts";

const SHARED = { "AGNOSTIC_AI.md": "Team.\n", "rules/style.md": "Style.\n" };
const SKILL = "---\ndescription: Notes\n---\nNotes.\n";
const EVERY_KIND = local({
  "AGNOSTIC_AI.md": "Mine.\n",
  "rules/ts.md": "---\nglobs: '*.ts'\n---\nTypes.\n",
  "rules/api.md": "---\nscope: api\n---\nHandlers.\n",
  "skills/notes/SKILL.md": SKILL,
  "skills/notes/a [1].txt": "",
  "commands/ship.md": "Ship.\n",
  "agents/scout.md": "---\ndescription: Scouts\n---\nScout.\n",
  "hooks/done.yaml": "event: Stop\ncommand: .agnostic-ai/scripts/done.sh\n",
  "scripts/done.sh*": "#!/bin/sh\n",
  "mcps/db.yaml": "command: db\n",
  "settings/mine.yaml": "permissions: { deny: ['Bash(curl *)'] }\n",
  "ignore/mine.md": "diary/\n",
  "reviews/mine.md": "Be brief.\n",
  "environments/mine.yaml": "setup: make\n",
});

const status = (app) => app.git("status", "--porcelain", "--untracked-files=all");
const withoutState = (tree) => Object.entries(tree).filter(([path]) => !/\.history|\.sync-state|\.cache/.test(path));

test("every kind stays out of git, and removing the layer leaves no trace", () => {
  const app = team(FIVE, SHARED);
  const [tree, exclude, check] = [app.tree(), app.read(".git/info/exclude"), app.agf("compile", "--check", "--json")];
  app.write({ ...EVERY_KIND, "agnostic-ai.local.yaml": "on-unsupported: error\n" });
  expect(app.agf("compile", "--check", "--json").stdout).toBe(check.stdout);
  app.write({ "agnostic-ai.local.yaml": "version: 1\n" });

  const run = app.agf("compile", "--json");
  expect(problems(run).filter((line) => line.endsWith(".personal"))).toEqual(
    Object.entries({
      claude: "mcp environment",
      codex: "hook mcp ignore review environment skill",
      cursor: "hook mcp review environment settings ignore",
      gemini: "hook mcp settings ignore",
      copilot: "mcp review",
    }).flatMap(([id, kinds]) => kinds.split(" ").map((kind) => `AGF202 ${id} ${kind}.personal`)),
  );
  expect([run.code, status(app)]).toEqual([0, ""]);
  expect(["api/AGENTS.md", ".mcp.json", ".codex/config.toml", ".cursorignore"].filter(app.has)).toEqual([]);
  expect(app.agf("compile", "--json").json().writes).toEqual([]);
  expect(app.agf("compile", "--check", "--json").stdout).toBe(check.stdout);

  app.remove(".agnostic-ai/local");
  app.remove("agnostic-ai.local.yaml");
  expect(app.agf("compile", "--check").code).toBe(0);
  expect(app.agf("compile").code).toBe(0);
  expect([withoutState(app.tree()), app.read(".git/info/exclude")]).toEqual([withoutState(tree), exclude]);
});

describe("instructions and rules", () => {
  const texts = (app) =>
    Object.fromEntries(
      Object.entries(app.tree())
        .filter(([path]) => /\.(?:local|override)\./.test(path))
        .map(([path, text]) => [path, words(text)]),
    );

  test("go to each tool's personal file, and Codex's holds the team's text too", () => {
    const app = team(FIVE, SHARED).write(local({ "AGNOSTIC_AI.md": "Mine.\n" }));
    expect(problems(app.agf("compile", "--json"))).toEqual(["AGF202 gemini instructions.personal-file"]);
    expect(texts(app)).toEqual({
      "CLAUDE.local.md": ["Mine."],
      "AGENTS.override.md": ["Team.", "Style.", "Mine."],
      "GEMINI.local.md": ["Mine."],
      ".cursor/rules/instructions.local.mdc": ["Mine."],
      ".github/instructions/instructions.local.instructions.md": ["Mine."],
    });
  });

  test("Gemini has no gap where the project lists its personal file", () => {
    const settings = { "settings/a.yaml": "x-gemini: { context: { fileName: [GEMINI.md, GEMINI.local.md] } }" };
    const app = team(["gemini"], settings).write(local({ "AGNOSTIC_AI.md": "Mine.\n" }));
    expect(problems(app.agf("compile", "--json"))).toEqual([]);
  });

  test.each([
    [
      "::parent\nMore.\n",
      [],
      { ".claude/rules/style.local.md": ["More."], "AGENTS.override.md": ["Team.", "Style.", "More."] },
    ],
    [
      "Other.\n",
      ["AGF202 claude rule.override"],
      { ".claude/rules/style.local.md": ["Other."], "AGENTS.override.md": ["Team.", "Other."] },
    ],
    ["---\ndisabled: true\n---\n", ["AGF202 claude rule.override"], { "AGENTS.override.md": ["Team."] }],
    ["", [], {}],
  ])("a shared rule under %j", (mine, gaps, files) => {
    const app = team(["claude", "codex"], SHARED).write(local({ "rules/style.md": mine }));
    expect([problems(app.agf("compile", "--json")), texts(app), status(app)]).toEqual([gaps, files, ""]);
  });

  test("a hand-written AGENTS.md still reaches Codex and Claude", () => {
    const app = team(["claude", "codex"], {}, "", { "AGENTS.md": "By hand.\n" });
    app.write(local({ "AGNOSTIC_AI.md": "Mine.\n" })).agf("compile");
    expect(texts(app)).toEqual({
      ".claude/rules/instructions.local.md": ["Mine."],
      "AGENTS.override.md": ["By hand.", "Mine."],
    });
  });

  test("a personal file that is imported reaches only personal outputs", () => {
    const app = project(source(["claude"], { "AGNOSTIC_AI.md": "Team.\n\n@.agnostic-ai/local/notes.md\n" }));
    app.git("init", "-q");
    app.write(local({ "notes.md": "Private.\n", "AGNOSTIC_AI.md": "@notes.md\n" }));
    expect(problems(app.agf("compile", "--json"))).toEqual(["AGF202 .agnostic-ai/AGNOSTIC_AI.md:3"]);
    expect([words(app.read("CLAUDE.md")), words(app.read("CLAUDE.local.md"))]).toEqual([["Team."], ["Private."]]);
  });
});

test("the user's own lines and keys in personal files stay", () => {
  const own = { "CLAUDE.local.md": "By hand.\n", ".claude/settings.local.json": '{\n  "env": { "A": "1" }\n}\n' };
  const app = team(["claude"], { "settings/base.yaml": "model: sonnet\npermissions: { deny: [WebFetch] }" }).write(own);
  const settings = "model: opus\npermissions: { deny: [WebFetch, WebSearch] }";
  app.write(local({ "AGNOSTIC_AI.md": "Mine.\n", "settings/base.yaml": settings }));
  expect(problems(app.agf("compile", "--json"))).toEqual([]);
  expect(words(app.read("CLAUDE.local.md"))).toEqual(["By hand.", "Mine."]);
  expect(app.json(".claude/settings.local.json")).toEqual({
    env: { A: "1" },
    model: "opus",
    permissions: { deny: ["WebSearch"] },
  });
  app.remove(".agnostic-ai/local");
  app.agf("compile");
  app.agf("compile");
  expect([Object.keys(own).map(app.read), status(app)]).toEqual([Object.values(own), ""]);
});

test("a local model tier reaches the personal settings", () => {
  const app = team(["claude"], { "settings/a.yaml": "model: deep" }, "models: { deep: { claude: sonnet } }\n");
  app.write({ "agnostic-ai.local.yaml": "models: { deep: { claude: opus } }\n" }).agf("compile");
  expect([app.json(".claude/settings.local.json"), status(app)]).toEqual([{ model: "opus" }, ""]);
});

test.each([
  ["git tracks", { ".claude/skills/notes/SKILL.md": "Theirs.\n" }],
  ["a .gitignore takes in again", { ".gitignore": "!.claude/**\n" }],
  ["leads to one that git tracks", { "kept/notes/SKILL.md": "Theirs.\n", ".claude/skills": "-> ../kept" }],
])("a path that %s is not written", (_, files) => {
  const app = team(["claude"], SHARED, "", files).write(
    local({ "skills/notes/SKILL.md": SKILL, "skills/notes/a.txt": "" }),
  );
  expect(problems(app.agf("compile", "--json"))).toEqual(["AGF202 claude skill.personal"]);
  expect([status(app), app.has(".claude/skills/notes/a.txt")]).toEqual(["", false]);
});

test("a personal output that has been committed since is left alone", () => {
  const app = team(["claude"], SHARED).write(local({ "rules/mine.md": "Mine.\n" }));
  app.agf("compile");
  app.git("add", "-f", ".claude/rules/mine.md");
  app.git("commit", "-qm", "Share a rule");
  expect([problems(app.agf("compile", "--json")), status(app)]).toEqual([["AGF202 claude rule.personal"], ""]);
});

describe("a change to a shared subagent", () => {
  const shared = { "agents/scout.md": "---\ndescription: Scouts\nmodel: haiku\n---\nScout.\n" };
  const mine = local({ "agents/scout.md": "---\nmodel: opus\n---\n" });
  const model = (app) => /^model: (.*)/m.exec(app.read(".claude/agents/scout.md"))[1];

  test("is reported where its file is committed", () => {
    const app = team(["claude"], shared).write(mine);
    expect([problems(app.agf("compile", "--json")), model(app), status(app)]).toEqual([
      ["AGF202 claude agent.override"],
      "haiku",
      "",
    ]);
  });

  test("takes effect where git ignores its file, from the first compile on", () => {
    const config = "gitignore: { enabled: true }\n";
    const app = team(["claude"], shared, config).write(mine);
    expect(app.agf("compile", "--check").code).toBe(0);
    expect([problems(app.agf("compile", "--json")), model(app), status(app)]).toEqual([[], "opus", ""]);
    expect(app.agf("compile", "--check").code).toBe(0);

    const fresh = project({ ...source(["claude"], shared, config), ...mine });
    fresh.agf("compile");
    expect([model(fresh), fresh.read(".agnostic-ai/manifest")]).toEqual(["opus", app.read(".agnostic-ai/manifest")]);

    app.remove(".agnostic-ai/local");
    expect([app.agf("compile").code, model(app), status(app)]).toEqual([0, "haiku", ""]);
  });
});

test("a local `targets` narrows what is written, and says what that leaves behind", () => {
  const agent = (text) => ({ ".agnostic-ai/agents/a.md": `---\ndescription: A\n---\n${text}\n` });
  const app = team(["claude", "codex"], {}, "", agent("One."));
  app.write({ "agnostic-ai.local.yaml": "targets: [claude]\n", ...local({ "AGNOSTIC_AI.md": "Mine.\n" }) });
  expect([problems(app.agf("compile", "--json")), app.has("AGENTS.override.md"), status(app)]).toEqual([[], false, ""]);
  app.write(agent("Two."));
  expect(problems(app.agf("compile", "--json"))).toEqual(["AGF051 agnostic-ai.local.yaml:1"]);
  expect(
    app
      .agf("compile", "--check", "--json")
      .json()
      .writes.map(({ path }) => path),
  ).toEqual([".codex/agents/a.toml"]);
  app.agf("compile", "-t", "codex");
  expect(app.agf("compile", "--check").code).toBe(0);
});

test("a fault in the local layer stops a compile, but no check", () => {
  const app = team(["claude"], SHARED).write(local({ "rules/a.md": "A.\n", "rules/b.md": "---\nname: b\n" }));
  const [tree, run] = [app.tree(), app.agf("compile", "--json")];
  expect([run.code, problems(run), app.tree()]).toEqual([1, ["LINT006 .agnostic-ai/local/rules/b.md:1"], tree]);
  expect(app.agf("compile", "--check").code).toBe(0);
});

test("projects and worktrees of one repository keep each other's exclusions", () => {
  const app = project(under("app [1]", source(["claude"], SHARED)));
  app.git("init", "-q");
  app.agf("compile", { cwd: "app [1]" });
  app.git("add", "-A");
  app.git("commit", "-qm", "Add the source");
  app.git("worktree", "add", "-q", "../second");
  for (const [cwd, name] of [
    ["app [1]", "é"],
    ["../second/app [1]", "two"],
  ]) {
    app.write(under(cwd, local({ [`rules/${name}.md`]: "Mine.\n" })));
    expect([app.agf("compile", { cwd }).code, app.has(`${cwd}/.claude/rules/${name}.md`)]).toEqual([0, true]);
  }
  expect([status(app), app.git("-C", "../second", "status", "--porcelain")]).toEqual(["", ""]);
});

test("undo takes back the personal files and their exclusion", () => {
  const app = team(["claude"], SHARED).write(local({ "AGNOSTIC_AI.md": "Mine.\n" }));
  const exclude = app.read(".git/info/exclude");
  app.agf("compile");
  expect([app.agf("undo").code, app.has("CLAUDE.local.md"), app.read(".git/info/exclude")]).toEqual([
    0,
    false,
    exclude,
  ]);
});

test("no output reaches the exclude file through a link", () => {
  const app = team(["claude"], SHARED, "", { "CLAUDE.local.md": "-> .git/info/exclude" });
  const exclude = app.read(".git/info/exclude");
  const run = app.write(local({ "AGNOSTIC_AI.md": "Mine.\n" })).agf("compile");
  expect([run.code, app.read(".git/info/exclude")]).toEqual([1, exclude]);
});

test("the managed block can live in the exclude file, and leaves it again", () => {
  const app = team(["claude"], SHARED, "gitignore: { enabled: true, path: .git/info/exclude }\n");
  expect(app.git("ls-files", "CLAUDE.md")).toBe("");
  app.write(source(["claude"])).agf("compile");
  expect(app.git("ls-files", "--others", "--exclude-standard")).toBe(
    ".claude/.gitattributes\n.claude/rules/style.md\nCLAUDE.md\n",
  );
});
