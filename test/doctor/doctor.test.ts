import { expect, test } from "vitest";
import { project, source } from "../support/project.ts";
import { IS_WINDOWS } from "../support/system.ts";

const rule = (globs) => `---\nglobs: "${globs}"\n---\nText.\n`;
const RULES = Object.fromEntries(
  ["missing", "stale", "edited", "orphan"].map((name) => [`rules/${name}.md`, rule("*.ts")]),
);
const output = (name) => `.claude/rules/${name}.md`;
const actions = ({ writes }) => Object.fromEntries(writes.map(({ path, action }) => [path, action]));
const findings = (run, code) => run.json().diagnostics.filter((diagnostic) => diagnostic.code === code);

function drifted() {
  const app = project(source(["claude"], RULES));
  app.agf("compile");
  app.remove(output("missing"));
  app.remove(".agnostic-ai/rules/orphan.md");
  return app.write({
    ".agnostic-ai/rules/stale.md": rule("*.js"),
    [output("edited")]: "Edit.\n",
    [output("orphan")]: "Edit.\n",
  });
}

test("doctor names all four kinds of drift, and writes nothing", () => {
  const app = drifted();
  const [before, run] = [app.tree(), app.agf("doctor", "--json")];
  const expected = Object.fromEntries(["missing", "stale", "edited", "orphan"].map((name) => [output(name), name]));
  expect([run.code, actions(run.json()), app.tree()]).toEqual([1, expected, before]);
});

test("--fix mends all but orphans, and --backup never covers an older backup", () => {
  const app = drifted().write({ [`${output("edited")}.bak`]: "Older.\n" });
  const stale = app.read(output("stale"));
  expect(app.agf("doctor", "--fix", "--backup").code).toBe(1);
  const copies = [`${output("edited")}.bak`, `${output("edited")}.bak.2`, `${output("stale")}.bak`, output("orphan")];
  expect(copies.map(app.read)).toEqual(["Older.\n", "Edit.\n", stale, "Edit.\n"]);
  app.remove(output("orphan"));
  expect(app.agf("doctor").code).toBe(0);
  app.agf("undo");
  expect(app.read(output("edited"))).toBe("Edit.\n");
});

test("--fix does not overwrite a file that agf never wrote", () => {
  const app = project({ ...source(["claude"], RULES), [output("stale")]: "Mine.\n" });
  const [before, run] = [app.tree(), app.agf("doctor", "--fix", "--json")];
  expect([run.code, findings(run, "AGF204").length, app.tree()]).toEqual([1, 1, before]);
});

test("--check-globs tells a dead rule from a dead pattern", () => {
  const rules = {
    "rules/a.md": rule("*.py"),
    "rules/b.md": rule("*.ts,lib/**"),
    "rules/c.md": rule("node_modules/x/*,src/*.{js,ts}"),
  };
  const app = project({ ...source(["claude"], rules), "src/a.ts": "" });
  const run = app.agf("doctor", "--fix", "--check-globs", "--json");
  expect([run.code, findings(run, "AGF303").map(({ line, message }) => [line, message])]).toEqual([
    0,
    [
      [2, "`**/*.py` matches no file, so the rule `a` never applies"],
      [2, "`lib/**/*` matches no file, though other patterns of `b` do"],
    ],
  ]);
});

test("--check-references finds the links that lead nowhere", () => {
  const body =
    "[a](ref/a%20b.md#x) [b](README.md) [c](https://x.test/y) [d](#top) `[e](code.md)` [f](out/f.md)\n\n[g](gone.md)\n";
  const specs = {
    "skills/s/SKILL.md": `---\ndescription: d\n---\n${body}`,
    "skills/s/ref/a b.md": "[up](../SKILL.md) ![i](i.png)\n",
  };
  const app = project({
    ...source(["claude", "codex"], specs, "doctor: {check-references: {ignore: [out/*]}}"),
    "README.md": "",
  });
  const run = app.agf("doctor", "--fix", "--check-references", "--json");
  expect([
    run.code,
    findings(run, "AGF004")
      .map(({ path, line }) => [path, line])
      .sort(),
  ]).toEqual([
    1,
    [
      [".agnostic-ai/skills/s/SKILL.md", 6],
      [".agnostic-ai/skills/s/ref/a b.md", 1],
    ],
  ]);
  const { references } = run.json();
  expect(references.map(({ target, destination }) => `${target} ${destination}`).sort()).toEqual([
    "claude gone.md",
    "claude i.png",
    "codex gone.md",
    "codex i.png",
  ]);
  for (const { path, line, destination } of references)
    expect(app.read(path).split("\n")[line - 1]).toContain(destination);
});

test.skipIf(IS_WINDOWS)("the blocks after the drift are no drift, but for divergent scripts", () => {
  const servers = {
    "mcps/a.yaml": "command: uvx\n",
    "mcps/b.yaml": "url: https://x.test\n",
    "mcps/c.yaml": "command: ./run\n",
  };
  const app = project({
    ...source(["claude"], { "AGNOSTIC_AI.md": "Hi.\n", ...servers }, "sync: {unmanaged: [.claude/rules/own.md]}"),
    ".claude/rules/own.md": "Own.\n",
    ".cursor/rules/stray.mdc": "Stray.\n",
    ".gitignore": "CLAUDE.md\n",
    "run*": "",
  });
  app.agf("compile");
  app.git("init", "-q");
  app.git("add", "-f", "CLAUDE.md", ".agnostic-ai/.sync-state");
  app.write({ "../bin/git": `-> ${app.git("--exec-path").trim()}/git` });
  const env = { PATH: app.path("../bin") };
  expect(app.agf("doctor", { env })).toMatchObject({
    code: 0,
    stdout: `2 generated files, all up to date.

Tracked by git, but also ignored (AGF021):
  git rm --cached -- .agnostic-ai/.sync-state CLAUDE.md

MCP servers (AGF805):
  missing  a  uvx: Install uv (https://docs.astral.sh/uv), or add its folder to PATH.
  skipped  b  it is a remote server
  found    c  ${app.path("run")}

Not generated from the source (AGF023):
  agf adopt cursor
    .cursor/rules/stray.mdc

Never changed by agf (sync.unmanaged):
  .claude/rules/own.md

To do in each tool:
  claude  approve the project's MCP servers when Claude Code asks
`,
  });
  expect(
    app
      .agf("doctor", "mcp", "--json", { env })
      .json()
      .servers.map(({ status }) => status),
  ).toEqual(["missing", "skipped", "found"]);
  app.write({ ".agnostic-ai/scripts/claude/x.sh": "a", ".agnostic-ai/scripts/codex/x.sh": "b" });
  const run = app.agf("doctor", "--fix", "--json");
  expect([run.code, findings(run, "AGF022").map(({ help }) => help)]).toEqual([
    1,
    ["Keep one copy, as `.agnostic-ai/scripts/x.sh`."],
  ]);
});

test("doctor config reads only the config, and doctor install needs no project", () => {
  const app = project(source(["claude"], { "mcps/a.yaml": "command: [" }));
  expect(app.agf("doctor", "config")).toMatchObject({ code: 0, stdout: "agnostic-ai.yaml: ok. Targets: claude.\n" });
  expect(app.write({ "agnostic-ai.yaml": "targts: []\n" }).agf("doctor", "config").code).toBe(1);
  expect(app.agf("doctor", "confg").code).toBe(2);
  const bare = project({ "bin/codex*": "" });
  const { clients } = bare.agf("doctor", "install", "--json", { env: { PATH: bare.path("bin") } }).json();
  expect(clients.filter(({ path }) => path)).toEqual([
    { target: "codex", name: "Codex", command: "codex", path: bare.path("bin/codex") },
  ]);
});

test("status exits 0 on drift, and falls back on the files' times", () => {
  expect(
    project(source(["claude"], RULES))
      .agf("status", "--json")
      .json(),
  ).toMatchObject({ last_sync: null, drift_files: 4 });
  const app = drifted();
  const run = app.agf("status", "--json");
  expect(run.code).toBe(0);
  expect(run.json()).toMatchObject({
    project: "project",
    layers: [{ name: "project", path: ".agnostic-ai" }],
    specs: { rules: 3, agents: 0, skills: 0, hooks: 0, mcps: 0 },
    targets: ["claude"],
    files_changed_last_sync: 4,
    drift_files: 4,
  });
  app.remove(".agnostic-ai/.sync-state");
  const time = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
  expect(app.agf("status", "--json").json()).toMatchObject({ last_sync: time, files_changed_last_sync: null });
});

test("with --global, doctor and status look at the home source", () => {
  const app = project({ "../home/.agnostic-ai/AGNOSTIC_AI.md": "Hi.\n" });
  const run = app.agf("doctor", "--global", "-t", "claude", "--json");
  expect([run.code, Object.values(actions(run.json()))]).toEqual([1, ["missing"]]);
  expect(app.agf("doctor", "--global", "--fix").code).toBe(0);
  expect(app.agf("status", "--global", "--json").json()).toMatchObject({
    layers: [{ name: "global" }],
    drift_files: 0,
  });
});

test("a gap is shown while it is new, and is counted after a compile has shown it", () => {
  const app = project(source(["codex"], { "rules/a.md": rule("*.ts") }));
  expect(app.agf("doctor").stderr).toContain("AGF202");
  app.agf("compile");
  const { stdout, stderr } = app.agf("doctor");
  expect([stdout, stderr]).toEqual([expect.stringContaining("1 known gap"), ""]);
  expect(app.agf("doctor", "--verbose").stderr).toContain("AGF202");
});
