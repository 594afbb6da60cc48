import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { problems, team, words } from "../layers/support.ts";
import { project, source } from "../support/project.ts";
import { SH } from "../support/system.ts";

function shell(app, command, folder = ".") {
  const cwd = app.path(folder);
  const env = { ...app.env, CLAUDE_PROJECT_DIR: cwd };
  const { status, stdout } = spawnSync(SH, ["-c", command], { cwd, env, encoding: "utf8" });
  return [status, stdout];
}

test("Claude Code's setup runs in each linked worktree until it has succeeded once", () => {
  const setup = `setup:\n  - echo "it's run!" | tee -a log\n  - test -e ready\n  - echo done >> log\n`;
  const app = team(["claude"], { "environments/a.yaml": setup });
  app.git("worktree", "add", "-q", "../linked");
  const [{ command }] = app.json(".claude/settings.json").hooks.SessionStart[0].hooks;

  expect([shell(app, command), app.has("log")]).toEqual([[0, ""], false]);
  expect(shell(app, command, "../linked")).toEqual([1, ""]);
  app.write({ "../linked/ready": "" });
  expect([shell(app, command, "../linked"), shell(app, command, "../linked")]).toEqual([
    [0, ""],
    [0, ""],
  ]);
  expect(app.read("../linked/log")).toBe("it's run!\nit's run!\ndone\n");
});

test("all of a Codex action runs in its folder, with its variables", () => {
  const spec = `dev-commands:\n  - { name: a, command: 'true & echo $A $(ls)', cwd: my app, env: { A: "it's" } }\n`;
  const app = team(["codex"], { "environments/a.yaml": spec }, "", { "my app/inside": "" });
  const command = JSON.parse(/^command = (.*)$/m.exec(app.read(".codex/environments/environment.toml"))?.[1] ?? "");
  expect(shell(app, command)).toEqual([0, "it's inside\n"]);
});

test("under `x-<target>`, a field takes the shared one's place, and any other key goes to the tool's file", () => {
  const spec = [
    "setup: shared",
    "x-claude: { setup: false, autoVerify: false }",
    "x-codex: { name: Shop }",
    "x-cursor: { setup: own, start: serve }",
  ];
  const app = team(["claude", "codex", "cursor"], { "environments/a.yaml": spec.join("\n") });
  expect(app.has(".claude/settings.json")).toBe(false);
  expect(app.json(".claude/launch.json")).toEqual({ version: "0.0.1", autoVerify: false });
  expect(words(app.read(".codex/environments/environment.toml")).sort()).toEqual([
    "[setup]",
    'name = "Shop"',
    'script = "shared"',
    "version = 1",
  ]);
  expect(app.json(".cursor/worktrees.json")).toEqual({ "setup-worktree": ["own"] });
  expect(app.json(".cursor/environment.json")).toEqual({ start: "serve" });
});

test.each([
  ["claude", "x-claude: { cleanup: tidy }", ["environment.cleanup"]],
  ["claude", "dev-commands: [{ name: a, command: b, icon: tool }]", ["environment.icon"]],
  ["codex", "dev-commands: [{ name: a, command: b, port: 80 }]", ["environment.dev-command-keys"]],
  ["amp", "x-amp: { image: big }", ["environment.image"]],
  ["claude", "setup: false", []],
])("what %s cannot take of `%s` is reported, at the spec that has it", (target, spec, features) => {
  const app = project(source([target], { "environments/a.yaml": spec, "environments/b.yaml": "description: later" }));
  const lost = app
    .agf("compile", "--json")
    .json()
    .diagnostics.filter(({ code }) => code === "AGF202");
  expect(lost.map(({ feature, path }) => [feature, path])).toEqual(
    features.map((feature) => [feature, ".agnostic-ai/environments/a.yaml"]),
  );
});

test("a dev command without a command, or with another's name, stops the run", () => {
  const spec = "dev-commands:\n  - { name: a }\n  - { name: a, command: b }\n";
  const app = project(source(["codex"], { "environments/a.yaml": spec }));
  const before = app.tree();
  const run = app.agf("compile", "--json");
  expect([run.code, problems(run), app.tree()]).toEqual([
    1,
    ["LINT016 .agnostic-ai/environments/a.yaml:2", "LINT016 .agnostic-ai/environments/a.yaml:3"],
    before,
  ]);
});
