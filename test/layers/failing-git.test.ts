import fs from "fs-extra";
import { describe, expect, test } from "vitest";
import { project, source } from "../support/project.ts";
import { local, problems, team } from "./support.ts";

const SKILL = { "skills/s/SKILL.md": "---\ndescription: Use when asked\n---\nDo.\n", "skills/s/data.log": "Data.\n" };

/** Each breaks git, and gives the environment for the run. */
const FAILURES = [
  ["is not installed", () => ({ PATH: "" }), /not on PATH.*Install git/s],
  ["refuses the owner", () => ({ GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" }), /dubious ownership.*safe\.directory/s],
  ["has a corrupt index", (app) => void app.write({ ".git/index": "x".repeat(64) }), /index file.*git reset/s],
  [
    "has a broken .git file",
    (app) => {
      fs.moveSync(app.path(".git"), app.path("../moved"));
      app.write({ ".git": "gitdir: /nowhere\n" });
    },
    /not a git repository.*git worktree repair/s,
  ],
] as const;

describe.each(FAILURES)("when git %s", (_, breakGit, said) => {
  test("a compile that needs nothing from it works, and personal files are not written", () => {
    const app = team(["claude"], SKILL);
    const env = breakGit(app);
    app.write({ ".agnostic-ai/AGNOSTIC_AI.md": "Ours.\n" });
    expect([app.agf("compile", { env }).code, app.has("CLAUDE.md")]).toEqual([0, true]);
    const run = app.write(local({ "AGNOSTIC_AI.md": "Private.\n" })).agf("compile", { env });
    expect([run.code, app.has("CLAUDE.local.md")]).toEqual([1, false]);
    expect(run.stderr).toMatch(said);
  });

  test("the copy of a tracked file that an ignore rule matches is not deleted", () => {
    const app = team(["claude"], SKILL).write({ ".gitignore": "*.log\n" });
    const run = app.agf("compile", "--json", { env: breakGit(app) });
    expect([problems(run), app.has(".claude/skills/s/data.log")]).toEqual([
      ["AGF060 .agnostic-ai/skills/s/data.log:1"],
      true,
    ]);
  });
});

test.each([
  { ".git/info/exclude": "*.log\n" },
  { "../home/.config/git/ignore": "*.log\n" },
  { "../home/.gitconfig": "[core]\n\texcludesFile = ~/ignore\n", "../home/ignore": "*.log\n" },
])("without git, this machine's ignore rules still hold: %j", (files) => {
  const app = project(source(["claude"], SKILL));
  app.git("init", "-q");
  const run = app.write(files).agf("compile", { env: { PATH: "" } });
  expect([run.code, app.has(".claude/skills/s/SKILL.md"), app.has(".claude/skills/s/data.log")]).toEqual([
    0,
    true,
    false,
  ]);
});

test.each([
  ["a repository with no commit", (app) => app.git("init", "-q")],
  ["an empty .git folder", (app) => fs.ensureDirSync(app.path(".git"))],
])("%s is no failure", (_, prepare) => {
  const app = project({ ...source(["claude"], SKILL), ...local({ "AGNOSTIC_AI.md": "Private.\n" }) });
  prepare(app);
  expect([problems(app.agf("compile", "--json")), app.has("CLAUDE.local.md")]).toEqual([[], true]);
});
