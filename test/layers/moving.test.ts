import { execFileSync } from "node:child_process";
import fs from "fs-extra";
import { describe, expect, test } from "vitest";
import { project, source } from "../support/project.ts";
import { home, local, problems, team, under } from "./support.ts";

const SOURCE = source(["claude", "codex"], { "AGNOSTIC_AI.md": "Ours.\n" });
const PERSONAL = {
  ...local({
    "AGNOSTIC_AI.md": "Private.\n",
    "rules/mine.md": '---\nglobs: "*.ts"\n---\nPrivate.\n',
    "skills/notes/SKILL.md": "---\ndescription: Notes\n---\nPrivate.\n",
    "settings/mine.yaml": "permissions: { deny: ['Bash(Private *)'] }\n",
  }),
  "agnostic-ai.local.yaml": "# Private\n",
};

/** The files that a commit of everything would have, and those of them that hold personal text. */
function staged(app, cwd = ".") {
  app.git("-C", cwd, "add", "-A");
  const all = app.git("-C", cwd, "ls-files").trim().split("\n");
  return { all, leaked: all.filter((path) => app.read(`${cwd}/${path}`).includes("Private")) };
}

/** A repository with a compiled project in `web/`, and then a compiled local layer. */
function monorepo(files = {}) {
  const app = project(under("web", { ...SOURCE, ...files }));
  app.git("init", "-q");
  app.agf("compile", { cwd: "web" });
  const before = staged(app).all;
  app.git("commit", "-qm", "Add the source");
  expect(app.write(under("web", PERSONAL)).agf("compile", { cwd: "web" }).code).toBe(0);
  expect([app.has("web/CLAUDE.local.md"), staged(app).all]).toEqual([true, before]);
  return app;
}

describe("personal files stay out of git with no further run", () => {
  test.each([
    ["no ignore file", {}],
    ["the team's ignore files", { ".gitignore": "dist\n", ".claude/.gitignore": "logs\n" }],
  ])("when a project with %s is renamed or copied in its repository", (_, files) => {
    const app = monorepo(files);
    app.git("mv", "web", "site");
    fs.copySync(app.path("site"), app.path("apps/copy"));
    expect(staged(app).leaked).toEqual([]);
    expect(app.agf("compile", { cwd: "site" }).code).toBe(0);
    expect(staged(app).leaked).toEqual([]);
    expect(app.read(".git/info/exclude")).not.toMatch(/^\/web\//m);
  });

  test("when the generated files that hold them are ignored only through the exclude file", () => {
    const config = "gitignore: { enabled: true, path: .git/info/exclude }\n";
    const app = monorepo(source(["claude"], { "mcps/db.yaml": "command: db\n" }, config));
    app.write(under("web", local({ "mcps/mine.yaml": "command: Private\n" }))).agf("compile", { cwd: "web" });
    fs.moveSync(app.path("web"), app.path("site"));
    expect([app.read("site/.mcp.json").includes("Private"), staged(app).leaked]).toEqual([true, []]);
  });

  test("when the project moves to another repository", () => {
    const app = monorepo();
    fs.moveSync(app.path("web"), app.path("../other"));
    app.git("-C", "../other", "init", "-q");
    expect(staged(app, "../other").leaked).toEqual([]);
    expect(app.agf("compile", { cwd: "../other" }).code).toBe(0);
    expect([staged(app, "../other").leaked, app.has("../other/.gitignore")]).toEqual([[], false]);
  });

  test("when the top of a repository becomes a subfolder", () => {
    const app = team([], {}, "", SOURCE).write(PERSONAL);
    app.agf("compile");
    for (const name of fs.readdirSync(app.root).filter((entry) => entry !== ".git"))
      fs.moveSync(app.path(name), app.path(`web/${name}`));
    expect([app.has("web/AGENTS.override.md"), staged(app).leaked]).toEqual([true, []]);
  });

  test.each([{}, { ".gitignore": "dist\n" }])("when `git init` comes later, with %j", (files) => {
    const app = project({ ...SOURCE, ...PERSONAL, ...files });
    expect(app.agf("compile").code).toBe(0);
    app.git("init", "-q");
    const { all, leaked } = staged(app);
    expect([leaked, all.filter((path) => path.endsWith(".gitignore"))]).toEqual([
      [],
      [".agnostic-ai/.gitignore", ".gitignore"],
    ]);
    expect(app.read(".gitignore")).not.toMatch(/mine|notes/);
  });

  test("when the home source becomes a repository, and gets `local/` after the last compile", () => {
    const me = home(["claude"], { "AGNOSTIC_AI.md": "Ours.\n", ".gitignore": "*.log\n" });
    me.agf("compile");
    me.write({ ".agnostic-ai/local/AGNOSTIC_AI.md": "Private.\n" });
    const folder = "../home/.agnostic-ai";
    me.app.git("-C", folder, "init", "-q");
    expect(staged(me.app, folder).leaked).toEqual([]);
    me.agf("compile");
    expect(staged(me.app, folder).all).toEqual([
      ".gitignore",
      "AGNOSTIC_AI.md",
      "agnostic-ai.yaml",
      "state/.gitignore",
    ]);
    expect(me.read(".agnostic-ai/.gitignore")).toMatch(/^\*\.log\n/);
  });
});

test("an ignore file of agf's becomes visible once it has a line of the user's", () => {
  const app = monorepo();
  fs.appendFileSync(app.path("web/.gitignore"), "dist\n");
  app.agf("compile", { cwd: "web" });
  const { all, leaked } = staged(app);
  expect([app.read("web/.gitignore"), all.includes("web/.gitignore"), leaked]).toEqual(["dist\n", true, []]);
});

test("a personal rule does not hide another project's rule of that name", () => {
  const app = monorepo().write({ "api/.claude/rules/mine.md": "Theirs.\n" });
  expect(staged(app).all).toContain("api/.claude/rules/mine.md");
});

test("a user-level file in a repository of dotfiles is named when it gets local text", () => {
  const me = home(["claude"], { "AGNOSTIC_AI.md": "Ours.\n" }, { ".claude/CLAUDE.md": "" });
  execFileSync("git", ["init", "-q"], { cwd: me.app.path("../home/.claude") });
  expect(problems(me.agf("compile", "--json"))).toEqual([]);
  me.write({ ".agnostic-ai/local/AGNOSTIC_AI.md": "Private.\n" });
  expect(problems(me.agf("compile", "--json"))).toEqual([expect.stringMatching(/^AGF021 .*CLAUDE\.md/)]);
});
