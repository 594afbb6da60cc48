import { describe, expect, test } from "vitest";
import { compile } from "../../src/modes/index.ts";
import { project, source } from "../support/project.ts";

const [CLAUDE, CURSOR, SPEC] = [".claude/settings.json", ".cursor/cli.json", ".agnostic-ai/settings/team.yaml"];
const allowing = (...rules) => ({
  [SPEC]: `permissions:\n  allow: ${JSON.stringify(rules)}\n  deny: ["Bash(rm *)"]\n`,
});
const TEAM = allowing("Bash(git *)", "Bash(ls *)");

async function refused(cwd, options = {}) {
  const { diagnostics } = await compile({ cwd, ...options });
  return diagnostics.filter(({ severity }) => severity === "error").map(({ code, at }) => `${code} ${at.file.path}`);
}

async function repository(files = TEAM, config = "") {
  const app = project({ ...source(["claude", "cursor", "gemini", "codex"], {}, config), ...files });
  const commit = () => [app.git("add", "-A"), app.git("commit", "-qm", "change")];
  const change = async (more) => {
    expect(await refused(app.write(more).root)).toEqual([]);
    commit();
  };
  app.git("init", "-qb", "main");
  await change({});
  const edit = (path, work) => {
    const data = app.json(path);
    work(data);
    app.write({ [path]: `${JSON.stringify(data, null, 2)}\n` });
  };
  const narrow = () => edit(CLAUDE, ({ permissions }) => permissions.allow.splice(0, 1, "Bash(git status)"));
  return { ...app, commit, change, edit, narrow };
}

describe("a grant that was removed by hand", () => {
  const EXTRA = {
    ...TEAM,
    ".agnostic-ai/settings/more.yaml":
      "permissions:\n  default-mode: acceptEdits\nx-gemini:\n  tools:\n    allowed: [run_shell_command]\n",
    ".agnostic-ai/mcps/db.yaml": "command: db\nx-gemini:\n  trust: true\n",
  };
  test.each([
    ["a narrowed rule", CLAUDE, ({ permissions }) => permissions.allow.splice(0, 1, "Bash(git status)")],
    ["a deleted rule", CURSOR, ({ permissions }) => permissions.allow.pop()],
    ["a deleted mapping", CLAUDE, (data) => delete data.permissions],
    ["a deleted mode", CLAUDE, ({ permissions }) => delete permissions.defaultMode],
    ["a tool's own key", ".gemini/settings.json", (data) => delete data.tools],
    ["a trusted server", ".gemini/settings.json", (data) => delete data.mcpServers.db],
  ])("comes back only with --force: %s", async (_, path, work) => {
    const app = await repository(EXTRA);
    const generated = app.json(path);
    app.edit(path, work);
    expect(await refused(app.root)).toEqual([`AGF204 ${path}`]);
    expect([await refused(app.root, { force: true }), await refused(app.root)]).toEqual([[], []]);
    if (!app.read(path).includes("git status")) expect(app.json(path)).toEqual(generated);
  });

  test("is not restored when the manifest is lost", async () => {
    const app = await repository();
    app.narrow();
    app.remove(".agnostic-ai/manifest");
    expect(await refused(app.root)).toEqual([`AGF204 ${CLAUDE}`]);
  });

  test("is not restored if the user had it before agf, nor by doctor --fix", async () => {
    const app = await repository({ ...TEAM, [CLAUDE]: '{"permissions": {"allow": ["Bash(git *)"]}}' });
    app.narrow();
    app.agf("doctor", "--fix");
    expect([await refused(app.root), app.read(CLAUDE).includes("git *")]).toEqual([[`AGF204 ${CLAUDE}`], false]);
  });

  test("stops a teammate's clone, goes into the source with adopt, and stops a compile again after undo", async () => {
    const app = await repository();
    app.narrow();
    app.commit();
    app.git("clone", "-q", ".", "../copy");
    expect(await refused(app.path("../copy"))).toEqual([`AGF204 ${CLAUDE}`]);
    expect([app.agf("adopt", "--apply").code, await refused(app.root)]).toEqual([0, []]);
    expect([app.read(SPEC).includes("git *"), app.json(CLAUDE).permissions.allow]).toEqual([
      false,
      ["Bash(git status)", "Bash(ls *)"],
    ]);
    app.commit();
    expect([app.agf("undo").code, await refused(app.root)]).toEqual([0, [`AGF204 ${CLAUDE}`]]);
  });

  test("from Cursor's list goes into the source with adopt", async () => {
    const app = await repository();
    app.edit(CURSOR, ({ permissions }) => permissions.allow.shift());
    expect([app.agf("adopt", "--apply").code, await refused(app.root)]).toEqual([0, []]);
    expect(app.json(CLAUDE).permissions.allow).toEqual(["Bash(ls *)"]);
  });
});

describe("no false alarm", () => {
  test("for a deleted file, which is written again", async () => {
    const app = await repository();
    const generated = app.read(CLAUDE);
    app.remove(".claude");
    expect([await refused(app.root), app.read(CLAUDE)]).toEqual([[], generated]);
  });

  test("for a deleted restriction, which is written again", async () => {
    const app = await repository();
    app.edit(CLAUDE, ({ permissions }) => delete permissions.deny);
    expect([await refused(app.root), app.json(CLAUDE).permissions.deny]).toEqual([[], ["Bash(rm *)"]]);
  });

  test.each(["", "gitignore:\n  enabled: true\n"])("in a clone, or after a pull or a switch (%#)", async (config) => {
    const app = await repository(TEAM, config);
    const copy = app.path("../copy");
    app.git("clone", "-q", ".", copy);
    expect(await refused(copy)).toEqual([]);
    await app.change(allowing("Bash(git *)", "Bash(make *)"));
    for (const command of ["pull -q", "checkout -q HEAD~", "checkout -q main"]) {
      app.git("-C", copy, ...command.split(" "));
      expect(await refused(copy), command).toEqual([]);
    }
    expect(app.json(`../copy/${CLAUDE}`).permissions.allow).toContain("Bash(make *)");
  });

  test("when git has reset the generated files and the manifest, and a new spec stays", async () => {
    const app = await repository();
    app.write({ ".agnostic-ai/settings/new.yaml": 'permissions:\n  allow: ["Bash(make *)"]\n' });
    await compile({ cwd: app.root });
    app.git("reset", "-q", "--hard");
    expect(await refused(app.root)).toEqual([]);
  });

  test.each(["--ours", "--theirs"])("when a conflict is resolved with %s", async (side) => {
    const app = await repository();
    for (const name of ["a", "b"]) {
      app.git("checkout", "-qb", name, "main");
      await app.change({ [`.agnostic-ai/settings/${name}.yaml`]: `permissions:\n  allow: ["Bash(${name} *)"]\n` });
    }
    expect(() => app.git("merge", "a")).toThrow();
    app.git("checkout", side, CLAUDE, CURSOR);
    expect([await refused(app.root), app.json(CLAUDE).permissions.allow.length]).toEqual([[], 4]);
  });
});
