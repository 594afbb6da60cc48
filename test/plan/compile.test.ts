import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { BIN, FIVE, project, source } from "../support/project.ts";
import { without } from "./support.ts";

const TEXT = { "AGNOSTIC_AI.md": "Use pnpm.\n" };
const skill = "---\ndescription: Ship it\n---\nShip.\n";
const native = (app) => without(app.tree(), /^\.?agnostic-ai|\.gitattributes$/);
const actions = ({ writes }) => Object.fromEntries(writes.map(({ path, action }) => [path, action]));

/** The run exits 1 with these errors, and writes nothing. */
function expectRefusal(app, errors, ...flags) {
  const before = app.tree();
  const run = app.agf("compile", "--json", ...flags);
  const { diagnostics, writes } = run.json();
  expect([run.code, writes, diagnostics.filter(({ severity }) => severity === "error")]).toMatchObject([1, [], errors]);
  expect(app.tree()).toEqual(before);
}

describe("what users have lost to other tools", () => {
  test("a hook added by hand outlives a change of agf's", () => {
    const app = project(source(["claude"], { "hooks/stop.yaml": "event: Stop\ncommand: ./a.sh\n" }));
    app.agf("compile");
    const settings = app.json(".claude/settings.json");
    settings.hooks.Stop.push({ hooks: [{ type: "command", command: "./mine.sh" }] });
    app.write({
      ".claude/settings.json": JSON.stringify(settings),
      ".agnostic-ai/hooks/stop.yaml": "event: Stop\ncommand: ./b.sh\n",
    });
    expect([app.agf("compile").code, app.read(".claude/settings.json").match(/\w+\.sh/g)]).toEqual([
      0,
      ["b.sh", "mine.sh"],
    ]);
  });

  test("a server joins commented files, and leaves them as they were", () => {
    const mine = {
      ".codex/config.toml": '# ours\n[mcp_servers.old]\ncommand = "x" # why\nratio = 1.0\n',
      ".gemini/settings.json": '{\n\t// mine\n\t"theme": "dark"\n}\n',
    };
    const app = project({ ...source(["codex", "gemini"], { "mcps/db.yaml": "command: db\n" }), ...mine });
    app.agf("compile");
    expect(native(app)).toEqual({
      ".codex/config.toml": `${mine[".codex/config.toml"]}\n[mcp_servers.db]\ncommand = "db"\n`,
      ".gemini/settings.json":
        '{\n\t// mine\n\t"theme": "dark",\n\t"mcpServers": {\n\t\t"db": {\n\t\t\t"command": "db"\n\t\t}\n\t}\n}\n',
    });
    app.remove(".agnostic-ai/mcps");
    app.agf("compile");
    expect(native(app)).toEqual(mine);
  });

  test("a shared file that does not parse stops everything", () => {
    const app = project({
      ...source(FIVE, { ...TEXT, "mcps/db.yaml": "command: db\n" }),
      ".cursor/mcp.json": '{\n"mcpServers": {\n',
    });
    expectRefusal(app, [{ code: "AGF003", path: ".cursor/mcp.json", line: 2 }], "--force");
  });

  test("leftovers are named and removed, and their neighbours stay", () => {
    const mine = { ".claude/skills/mine/SKILL.md": skill, ".claude/skills/ship/own.md": "Mine.\n" };
    const app = project({
      ...source(["claude", "gemini"], { ...TEXT, "skills/ship/SKILL.md": skill, "skills/ship/ref.md": "R\n" }),
      ...mine,
    });
    app.agf("compile");
    for (const [change, gone] of [
      [() => app.remove(".agnostic-ai/skills/ship/ref.md"), /ref\.md$/],
      [() => app.write(source(["claude"])), /^GEMINI|^\.agents|^\.gemini/],
      [() => app.remove(".agnostic-ai/skills"), /ship\/SKILL/],
    ]) {
      const before = native(app);
      change();
      const leftovers = Object.keys(before).filter((path) => gone.test(path));
      expect(actions(app.agf("compile", "--check", "--json").json())).toEqual(
        Object.fromEntries(leftovers.map((path) => [path, "leftover"])),
      );
      app.agf("compile");
      expect(native(app)).toEqual(without(before, gone));
    }
    expect(Object.keys(native(app))).toEqual([...Object.keys(mine), "CLAUDE.md"]);
  });

  test.each([
    ["a link to the source", { "AGENTS.md": "-> .agnostic-ai/AGNOSTIC_AI.md" }, "AGENTS.md"],
    ["the source of an import", { ".agnostic-ai/AGNOSTIC_AI.md": "@AGENTS.md\n", "AGENTS.md": "Mine.\n" }, "AGENTS.md"],
    [
      "in a linked source folder",
      { ".agnostic-ai/skills/a.md": skill, ".agents/skills": "-> ../.agnostic-ai/skills" },
      ".agents/skills/a/SKILL.md",
    ],
    [
      "in a `sources` folder",
      { ...source(["codex"], {}, "sources: {skills: .agents}"), ".agents/a.md": skill },
      ".agents/skills/a/SKILL.md",
    ],
  ])("an output that is %s is a loop", (_, files, path) => {
    expectRefusal(project({ ...source(["codex"], TEXT), ...files }), [{ code: "AGF205", path }], "--force");
  });

  test("hand-written instruction files that differ, with no source, are a loop", () => {
    expectRefusal(project({ "CLAUDE.md": "One.\n", "AGENTS.md": "Two.\n" }), [{ code: "AGF205" }]);
    expectRefusal(project({ "CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Two.\n" }), [{ code: "AGF002" }]);
  });

  test("a broken spec keeps its earlier outputs", () => {
    const app = project(source(FIVE, { "agents/a.md": skill }));
    app.agf("compile");
    app.write({ ".agnostic-ai/agents/a.md": "---\ndescription: [\n  x: {\n" });
    expectRefusal(app, [{ path: ".agnostic-ai/agents/a.md" }]);
  });

  test.each([
    ["Review", "review"],
    ["caf\u00e9", "cafe\u0301"],
  ])("specs named %s and %s collide", (first, second) => {
    const rule = (name) => `---\nname: ${name}\n---\nText.\n`;
    const app = project(source(FIVE, { "rules/a.md": rule(first), "rules/b.md": rule(second) }));
    expectRefusal(app, [{ path: ".agnostic-ai/rules/b.md", related: [{ path: ".agnostic-ai/rules/a.md" }] }]);
  });

  test("generated files with CRLF are up to date", () => {
    const app = project(
      source(FIVE, { ...TEXT, "mcps/db.yaml": "command: db\n", "ignore/a.md": "x\n", "skills/s/SKILL.md": skill }),
    );
    app.agf("compile");
    for (const [path, text] of Object.entries(app.tree()))
      if (!path.includes(".history")) app.write({ [path]: text.replaceAll("\n", "\r\n") });
    const before = app.tree();
    expect([app.agf("compile", "--check").code, app.agf("compile").code, app.tree()]).toEqual([0, 0, before]);
  });

  test.each([
    [{ "CLAUDE.md/x": "" }, "CLAUDE.md"],
    [{ ".claude": "-> ../home" }, ".claude/skills/s/SKILL.md"],
    [{ ".agnostic-ai/rules/r.md": "---\nname: ../x\n---\nText.\n" }, ".agnostic-ai/rules/r.md"],
  ])("an unsafe path is named: %j", (files, path) => {
    expectRefusal(project({ ...source(["claude"], { ...TEXT, "skills/s/SKILL.md": skill }), ...files }), [{ path }]);
  });

  test("a hand-written ignore file keeps its lines, after agf's", () => {
    const app = project({ ...source(["cursor"], { "ignore/a.md": "dist/\n!.env\n" }), ".cursorignore": ".env\n" });
    app.agf("compile");
    expect(app.read(".cursorignore").match(/^[^#\n].*/gm)).toEqual(["dist/", "!.env", ".env"]);
  });
});

describe("the command", () => {
  test("reports in JSON, one record for each target, and changes nothing the second time", () => {
    const app = project(source(["claude", "gemini"], TEXT));
    const first = app.agf("sync", "--json", "-t", "claude").json();
    const record = { target: "claude", path: "CLAUDE.md", bytes: app.read("CLAUDE.md").length };
    const rest = { version: "1", command: "compile", errors: [], warnings: [], notes: [], diagnostics: [] };
    expect(first).toEqual({ ...rest, writes: [{ ...record, action: "create" }], skipped: [] });
    const before = app.tree();
    expect(app.agf("compile", "--json", "-t", "claude").json()).toEqual({
      ...rest,
      writes: [],
      skipped: [{ ...record, action: "skip" }],
    });
    expect(app.tree()).toEqual(before);
  });

  test("previews without writing", () => {
    const app = project(source(["claude"], TEXT, "outputs: {claude: {provenance-header: false}}"));
    app.agf("compile");
    const before = app.write({ ".agnostic-ai/AGNOSTIC_AI.md": "Use bun.\n" }).tree();
    const outcome = (...flags) => [app.agf("compile", ...flags)].map(({ code, stdout }) => [code, stdout])[0];
    const summary = "Dry run for claude: 1 to update.\n";
    expect(outcome("--dry-run")).toEqual([0, `  update  CLAUDE.md  claude\n${summary}`]);
    expect(outcome("--diff")).toEqual([
      0,
      `--- a/CLAUDE.md\n+++ b/CLAUDE.md\n@@ -1,1 +1,1 @@\n-Use pnpm.\n+Use bun.\n${summary}`,
    ]);
    expect(outcome("--check")).toEqual([
      1,
      "  stale  CLAUDE.md  claude\n1 of 1 generated file out of date: 1 stale.\n",
    ]);
    expect(outcome("--check", "--format", "github")).toEqual([
      1,
      "::error file=CLAUDE.md,line=1,col=1,title=AGF020::this generated file is out of date%0ARun `agf compile`, and commit the result.\n",
    ]);
    expect([outcome("--check", "--force")[0], outcome("--format", "gihub")[0], app.tree()]).toEqual([2, 2, before]);
  });

  test("runs that overlap all succeed, and write once", async () => {
    const skills = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`skills/s${n}/SKILL.md`, skill]));
    const app = project(source(FIVE, { ...TEXT, ...skills, "mcps/db.yaml": "command: db\n" }));
    await Promise.all(
      [1, 2, 3, 4].map(() => promisify(execFile)(process.execPath, [BIN, "compile"], { cwd: app.root, env: app.env })),
    );
    expect([app.agf("compile", "--check").code, app.agf("undo", "--list", "--json").json().history.length]).toEqual([
      0, 1,
    ]);
  });
});
