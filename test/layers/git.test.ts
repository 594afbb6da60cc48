import { describe, expect, test } from "vitest";
import { project, source } from "../support/project.ts";
import { home, local, problems, team, words } from "./support.ts";

const skill = (text) => `---\ndescription: Use when asked\n---\n${text}\n`;
const RULE = '---\nglobs: "*.ts"\n---\n';
const SKILL = ".claude/skills/ship/SKILL.md";

/** The files in which a commit of everything would hold the word. */
function committing(app, word) {
  app.git("add", "-A");
  const paths = app.git("ls-files").trim().split("\n");
  return paths.filter((path) => app.read(path).includes(word));
}

describe("`gitignore.allow` brings nothing personal into git", () => {
  const personal = {
    ...local({ "AGNOSTIC_AI.md": "Private.\n", "rules/mine.md": `${RULE}Private.\n` }),
    "agnostic-ai.local.yaml": "# Private\n",
  };
  const config = (path) => `gitignore: { enabled: true, path: ${path}, allow: ["*.md", "*.yaml"] }\n`;

  test.each([
    [".gitignore", ["AGF202 claude instructions.personal", "AGF202 claude rule.personal"], false],
    [".git/info/exclude", [], true],
  ])("with the block in %s, from the first run on", (path, expected, arrives) => {
    const app = project({ ...source(["claude"], { "AGNOSTIC_AI.md": "Ours.\n" }, config(path)), ...personal });
    app.git("init", "-q");
    expect(problems(app.agf("compile", "--json")).sort()).toEqual(expected);
    expect([committing(app, "Private"), app.has("CLAUDE.local.md")]).toEqual([[], arrives]);
    expect(committing(app, "Ours")).toEqual([".agnostic-ai/AGNOSTIC_AI.md", "CLAUDE.md"]);

    app.write(source(["claude"], {}, `gitignore: { enabled: true, path: ${path} }\n`));
    expect([problems(app.agf("compile", "--json")), app.has("CLAUDE.local.md")]).toEqual([[], true]);
    expect(committing(app, "Private")).toEqual([]);
  });
});

describe("a personal file does not hide the team's", () => {
  test("when the team adds a skill of that name", () => {
    const app = team(["claude"]).write(local({ "skills/ship/SKILL.md": skill("Private.") }));
    app.agf("compile");
    app.write({ ".agnostic-ai/skills/ship/SKILL.md": skill("Ours.") });
    expect(app.agf("compile", "--check").code).toBe(1);
    expect(problems(app.agf("compile", "--json"))).toEqual(["AGF202 claude skill.override"]);
    expect([committing(app, "Private"), committing(app, "Ours")]).toEqual([
      [],
      [".agnostic-ai/skills/ship/SKILL.md", SKILL],
    ]);
  });

  test.each(["compile", "eject"])("when `%s` ends the ignoring of generated files", (command) => {
    const app = team(["claude"], { "skills/ship/SKILL.md": skill("Ours.") }, "gitignore: { enabled: true }\n");
    app.write(local({ "skills/ship/SKILL.md": "Private.\n" })).agf("compile");
    expect(words(app.read(SKILL))).toEqual(["Private."]);
    if (command === "compile") app.write(source(["claude"]));
    expect(app.agf(command).code).toBe(0);
    app.git("add", "-A");
    expect(words(app.git("show", `:${SKILL}`))).toEqual(["Ours."]);
  });

  test("in another worktree, where the commit check names it", () => {
    const app = team(["claude"]).write(local({ "rules/style.md": `${RULE}Private.\n` }));
    app.agf("compile");
    app.git("worktree", "add", "-q", "../linked");
    app.write({ "../linked/.agnostic-ai/rules/style.md": `${RULE}Ours.\n` }).agf("compile", { cwd: "../linked" });
    const check = () => app.agf("compile", "--check", "--staged", "--json", { cwd: "../linked" });
    app.git("-C", "../linked", "add", "-A");
    expect([check().code, problems(check())]).toEqual([1, ["AGF021 .claude/rules/style.md:1"]]);
    app.git("-C", "../linked", "add", "-f", ".claude/rules/style.md");
    expect(check().code).toBe(0);
  });
});

describe("what is said of personal files is true", () => {
  test("a hand edit is not sent to `adopt`, which leaves them alone", () => {
    const app = team(["claude"]).write(local({ "rules/mine.md": `${RULE}Private.\n` }));
    app.agf("compile");
    app.write({ ".claude/rules/mine.md": "Edited.\n" });
    const [{ code, help }] = app.agf("compile", "--json").json().diagnostics;
    expect([code, help.match(/`.*?`/g)]).toEqual([
      "AGF204",
      ["`.agnostic-ai/local/`", "`agf compile --force`", "`agf undo`"],
    ]);
  });

  test("no hook is promised to a tool that has no personal file for one", () => {
    const specs = { "ignore/keys.md": "keys/\n", "settings/mine.yaml": 'permissions: { deny: ["Bash(rm:*)"] }\n' };
    const { diagnostics } = team(["codex"]).write(local(specs)).agf("compile", "--json").json();
    expect(
      diagnostics
        .map(({ feature, message, help }) => [feature, /no personal file/.test(message), /--global/.test(help)])
        .sort(),
    ).toEqual([
      ["ignore.personal", true, false],
      ["settings.deny", true, true],
    ]);
  });
});

test("a table that only personal entries need never reaches the manifest", () => {
  const app = team(["codex"], { "mcps/db.yaml": "command: db\n" }, "gitignore: { enabled: true }\n");
  app.write(
    local({
      "mcps/mine.yaml": "command: mine\n",
      "skills/ship/SKILL.md": skill("Private."),
      "AGNOSTIC_AI.md": "Private.\n",
    }),
  );
  for (const run of [1, 2])
    expect([run, app.agf("compile").code, app.git("status", "--porcelain")]).toEqual([run, 0, ""]);
});

test("nothing personal shows on a branch that has no source", () => {
  const app = team(["claude"], { "AGNOSTIC_AI.md": "Ours.\n" }).write(local({ "rules/mine.md": `${RULE}Private.\n` }));
  app.agf("compile");
  app.git("switch", "-q", "--orphan", "empty");
  expect([app.has(".agnostic-ai/.sync-state"), app.git("status", "--porcelain", "-uall")]).toEqual([true, ""]);
});

describe("an undo leaves the personal source hidden", () => {
  test("in a project", () => {
    const app = project({
      ...source(["claude"], { "AGNOSTIC_AI.md": "Ours.\n" }),
      "agnostic-ai.local.yaml": "# Private\n",
    });
    app.git("init", "-q");
    app.agf("compile");
    app.write(local({ "AGNOSTIC_AI.md": "Private.\n" }));
    expect([app.agf("undo").code, app.has("CLAUDE.md"), committing(app, "Private")]).toEqual([0, false, []]);
  });

  test("in the home source", () => {
    const me = home(["claude"], { "AGNOSTIC_AI.md": "Ours.\n", "local/AGNOSTIC_AI.md": "Private.\n" });
    me.agf("compile");
    expect([me.agf("undo").code, me.files()]).toEqual([0, {}]);
    expect(me.read(".agnostic-ai/.gitignore")).toMatch(/^\/local$/m);
  });
});

test("the first compile after an eject lists the team's entries of a personal file in the manifest", () => {
  const specs = { "AGNOSTIC_AI.md": "Ours.\n", "mcps/db.yaml": "command: db\n" };
  const app = team(["claude"], specs, "", { ".gitignore": ".mcp.json\n" });
  const manifest = app.read(".agnostic-ai/manifest");
  app.write(local({ "mcps/mine.yaml": "command: mine\n" }));
  for (const command of [["compile"], ["eject"], ["compile", "--force"]]) expect(app.agf(...command).code).toBe(0);
  expect(app.read(".agnostic-ai/manifest")).toBe(manifest);
});
