import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { compile } from "../../src/modes/index.ts";
import { FIVE, project, source } from "../support/project.ts";
import { without } from "./support.ts";

const [MANIFEST, STATE] = [".agnostic-ai/manifest", ".agnostic-ai/.sync-state"];
const lines = (first, last) => `${first}\n\n2\n\n3\n\n4\n\n5\n\n${last}\n`;
const rule = (text) => `---\nglobs: "*.ts"\n---\n${text}\n`;
const SPECS = {
  "AGNOSTIC_AI.md": lines("1", "6"),
  "skills/s/SKILL.md": "---\ndescription: d\n---\nDo.\n",
  "skills/s/notes.txt": "a\nb\n",
  "mcps/db.yaml": "command: db\n",
  "hooks/stop.yaml": "event: Stop\ncommand: make\n",
  "ignore/all.md": "secrets/\n",
};

/** The files that are not current, and the codes of what the plan has to say. */
async function run(cwd, options = {}) {
  const { files, diagnostics, build } = await compile({ cwd, ...options });
  const drift = files.filter(({ state }) => state !== "current").map(({ path, state }) => [path, state]);
  return [
    Object.fromEntries(drift),
    diagnostics.filter((one) => !build.diagnostics.includes(one)).map(({ code }) => code),
  ];
}
const CLEAN = [{}, []];

async function repository(targets = FIVE) {
  const app = project(source(targets, SPECS));
  const commit = async (specs = {}) => {
    app.write(source(targets, specs));
    await compile({ cwd: app.root });
    app.git("add", "-A");
    app.git("commit", "-qm", "change");
  };
  app.git("init", "-qb", "main");
  await commit();
  return { ...app, commit };
}

describe("no false alarm", () => {
  test.each([
    ["a fresh clone", ["clone", "-q", ".", "../copy"]],
    ["a CRLF checkout", ["clone", "-qc", "core.autocrlf=true", ".", "../copy"]],
    ["a worktree", ["worktree", "add", "-q", "../copy"]],
  ])("in %s", async (_, command) => {
    const app = await repository();
    app.git(...command);
    expect(await run(app.path("../copy"))).toEqual(CLEAN);
    expect([app.git("status", "--porcelain"), app.git("-C", "../copy", "status", "--porcelain")]).toEqual(["", ""]);
    app.write({
      "../copy/.agnostic-ai/AGNOSTIC_AI.md": "New.\n",
      "../copy/.agnostic-ai/hooks/stop.yaml": "event: Stop\ncommand: x\n",
    });
    expect((await run(app.path("../copy")))[1]).toEqual([]);
  });

  test("after a branch switch or a pull, even to a branch where the path is hand-written", async () => {
    const app = await repository();
    app.git("switch", "-qc", "other");
    await app.commit({ "rules/a.md": rule("A"), "hooks/stop.yaml": "event: Stop\ncommand: other\n" });
    app.git("switch", "-q", "main");
    app.write({ ".claude/rules/a.md": "Mine.\n" });
    expect(await run(app.root)).toEqual(CLEAN);
    app.remove(".claude/rules/a.md");
    app.git("merge", "-q", "other");
    expect([await run(app.root), app.git("status", "--porcelain")]).toEqual([CLEAN, ""]);
  });

  test("when only the manifest and the source were pulled", async () => {
    const app = await repository(["claude"]);
    const old = without(app.tree(), /agnostic-ai\/(?!\.sync)/);
    app.remove(".agnostic-ai/skills/s/notes.txt");
    await app.commit({ "AGNOSTIC_AI.md": "New.\n" });
    app.write(old);
    expect(await run(app.root)).toEqual([{ "CLAUDE.md": "stale", ".claude/skills/s/notes.txt": "leftover" }, []]);
  });

  test("after a merge of two branches that both compiled", async () => {
    const app = await repository(["claude", "cursor"]);
    app.git("switch", "-qc", "other");
    await app.commit({ "AGNOSTIC_AI.md": lines("one", "6"), "rules/a.md": rule("A") });
    app.git("switch", "-q", "main");
    await app.commit({ "AGNOSTIC_AI.md": lines("1", "six"), "rules/b.md": rule("B") });
    app.git("merge", "-q", "other", "-m", "merge");
    expect(await run(app.root, { dryRun: true })).toEqual(CLEAN);

    app.write({ ".agnostic-ai/AGNOSTIC_AI.md": "Later.\n" });
    const [drift, codes] = await run(app.root, { dryRun: true });
    expect([drift["CLAUDE.md"], codes]).toEqual(["stale", []]);
    app.write({ "CLAUDE.md": `${app.read("CLAUDE.md")}An edit.\n` });
    expect(await run(app.root)).toMatchObject([{ "CLAUDE.md": "edited" }, ["AGF204"]]);
  });

  test("with conflict markers in the manifest", async () => {
    const app = await repository();
    const text = app.read(MANIFEST);
    app.write({ [MANIFEST]: `${text}<<<<<<< a\nCLAUDE.md\tfile\t1\tclaude\n=======\n>>>>>>> b\n` });
    expect([await run(app.root), app.read(MANIFEST)]).toEqual([CLEAN, text]);
  });
});

describe("records", () => {
  test.each([
    ["a lost manifest", { [MANIFEST]: null }],
    ["a corrupt manifest", { [MANIFEST]: "\0\0" }],
    ["a corrupt state", { [STATE]: '{"agf' }],
    ["both lost", { [MANIFEST]: null, [STATE]: null }],
    ["both corrupt", { [MANIFEST]: "x", [STATE]: "y" }],
  ])("with %s, agf recovers what equals the plan and deletes nothing", async (_, damage) => {
    const app = await repository(["claude"]);
    for (const [path, text] of Object.entries(damage)) text === null ? app.remove(path) : app.write({ [path]: text });
    app.remove(".agnostic-ai/skills/s/notes.txt");
    const [, codes] = await run(app.root);
    expect([[...new Set(codes)], app.has(".claude/skills/s/notes.txt")]).toEqual([["AGF030"], true]);
    app.write(
      source(["claude"], {
        "AGNOSTIC_AI.md": "New.\n",
        "mcps/db.yaml": "command: new\n",
        "hooks/stop.yaml": "event: Stop\ncommand: x\n",
      }),
    );
    expect((await run(app.root))[1]).toEqual([]);
    expect(app.json(".claude/settings.json").hooks.Stop[0].hooks).toHaveLength(1);
  });

  test.each([
    [MANIFEST, "# agf manifest 3\n"],
    [STATE, '{"agf": 2}'],
  ])("%s of a newer format is refused", (path, text) => {
    const app = project({ ...source(FIVE, SPECS), [path]: text });
    const before = app.tree();
    const result = app.agf("compile", "--force", "--json");
    expect([result.code, result.json().diagnostics, app.tree()]).toMatchObject([
      1,
      [{ code: "AGF030", path, help: "Upgrade agf." }],
      before,
    ]);
  });
});

describe("a project that agnostic-ai synced", () => {
  const synced = {
    "CLAUDE.md": "<!-- Generated by agnostic-ai. -->\nOld.\n",
    ".claude/rules/gone.md": "Old.\n",
    ".mcp.json": '{"mcpServers": {"db": {"command": "db", "args": []}}}',
    ".claude/settings.json":
      '{"theme": "dark", "hooks": {"Stop": [{"matcher": "", "hooks": [{"type": "command", "command": "mine"}, {"type": "command", "command": "make"}]}]}}',
    ".gemini/settings.json": '{"theme": "dark"}',
  };
  const sums = Object.entries(synced).map(([path, text]) => [path, createHash("sha256").update(text).digest("hex")]);
  const state = { [STATE]: JSON.stringify({ version: 7, output_sums: Object.fromEntries(sums) }) };
  const lock = { ".agnostic-ai/outputs.lock": `# header\n${sums.map(([path, sum]) => `${sum}  ${path}\n`).join("")}` };

  test.each([state, lock])("is taken over by its checksums (%#)", async (record) => {
    const app = project({ ...source(["claude"], SPECS), ...synced, ...record });
    expect((await run(app.root))[1]).toEqual([]);
    const { theme, hooks } = app.json(".claude/settings.json");
    expect([theme, hooks.Stop.flatMap((group) => group.hooks.map(({ command }) => command)).sort()]).toEqual([
      "dark",
      ["make", "mine"],
    ]);
    expect([app.has(".claude/rules/gone.md"), app.read(".gemini/settings.json")]).toEqual([
      false,
      synced[".gemini/settings.json"],
    ]);
    expect(await run(app.root)).toEqual(CLEAN);
  });

  test("keeps an edit made since", async () => {
    const app = project({ ...source(["claude"], SPECS), ...synced, ...state, "CLAUDE.md": "An edit.\n" });
    expect(await run(app.root)).toMatchObject([{ "CLAUDE.md": "edited" }, ["AGF204"]]);
  });
});

describe("git's part", () => {
  test("what another branch adopted stays hand-written on this one", async () => {
    const app = await repository(["claude"]);
    const [servers, settings] = [JSON.parse(app.read(".mcp.json")), JSON.parse(app.read(".claude/settings.json"))];
    servers.mcpServers.mine = { command: "mine" };
    settings.permissions.deny.push("Bash(rm:*)");
    app.write({
      ".mcp.json": JSON.stringify(servers),
      ".claude/settings.json": JSON.stringify(settings),
      ".claude/skills/mine/SKILL.md": "---\nname: mine\ndescription: d\n---\nMine.\n",
      ".claude/skills/mine/notes.txt": "notes\n",
    });
    await app.commit();
    app.git("checkout", "-qb", "adopted");
    expect(app.agf("adopt", "--apply").code).toBe(0);
    await app.commit();
    app.git("checkout", "-q", "main");
    expect(await run(app.root)).toEqual(CLEAN);
    expect(app.git("status", "--porcelain")).toBe("");
  });

  test("generated files that `git restore` has put back are stale", async () => {
    const app = await repository(["claude"]);
    app.write(
      source(["claude"], {
        "AGNOSTIC_AI.md": "New.\n",
        "mcps/db.yaml": "command: new\n",
        "hooks/stop.yaml": "event: Stop\ncommand: new\n",
      }),
    );
    await compile({ cwd: app.root });
    const compiled = ["CLAUDE.md", ".mcp.json", ".claude/settings.json"].map(app.read);
    app.git("restore", "CLAUDE.md", ".mcp.json", ".claude/settings.json");
    expect(await run(app.root)).toEqual([
      { "CLAUDE.md": "stale", ".mcp.json": "stale", ".claude/settings.json": "stale" },
      [],
    ]);
    expect(["CLAUDE.md", ".mcp.json", ".claude/settings.json"].map(app.read)).toEqual(compiled);
  });

  async function branches(theirs, ours) {
    const app = await repository(["codex"]);
    app.git("checkout", "-qb", "other");
    await app.commit(theirs);
    app.git("checkout", "-q", "main");
    await app.commit(ours);
    spawnSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", "merge", "--no-commit", "other"], {
      cwd: app.root,
      env: app.env,
    });
    return app;
  }

  test.each([
    ["merged", { "AGNOSTIC_AI.md": lines("one", "6") }, { "AGNOSTIC_AI.md": lines("1", "six") }],
    ["left in conflict", { "rules/a.md": "A.\n" }, { "rules/b.md": "B.\n" }],
  ])("a file that git has %s is stale before the commit, until someone edits it", async (_, theirs, ours) => {
    const app = await branches(theirs, ours);
    app.write(source(["codex"], { "rules/c.md": "C.\n" }));
    expect(await run(app.root, { dryRun: true })).toEqual([{ "AGENTS.md": "stale" }, []]);
    app.write({ "AGENTS.md": `${app.read("AGENTS.md")}Mine.\n` });
    expect(await run(app.root)).toEqual([{ "AGENTS.md": "edited" }, ["AGF204"]]);
  });

  const JOINS = {
    merged: [["merge", "-q", "other", "-m", "merge"]],
    "merged with no commit yet": [["merge", "-q", "--no-commit", "other"]],
    squashed: [
      ["merge", "-q", "--squash", "other"],
      ["commit", "-qm", "squash"],
    ],
    "squashed with no commit yet": [["merge", "-q", "--squash", "other"]],
    rebased: [["rebase", "-q", "other"]],
    "joined by a stash": [
      ["checkout", "-q", "other"],
      ["reset", "-q", "--soft", "main~"],
      ["stash", "-q"],
      ["checkout", "-q", "main"],
      ["stash", "pop", "-q"],
    ],
  };
  const INSTRUCTIONS = ".agnostic-ai/AGNOSTIC_AI.md";
  const server = (first, last) => `command: ${first}\nargs:\n  - a\n  - b\nenv:\n  A: b\n  Z: ${last}\n`;
  const text = (first, last) => `${lines(first, last)}\n7\n\n8\n\n9\n\n@notes.md\n\n10\n\n11\n\n12\n`;
  const JOINED = text("one", "six");

  /** Two branches that changed one text and one server are joined, and nobody has compiled since. */
  async function joined(how, onBranch = () => {}) {
    const app = await repository(["claude", "codex"]);
    app.write({ "notes.md": "Old note.\n" });
    await app.commit({ "AGNOSTIC_AI.md": text("1", "6"), "mcps/db.yaml": server("db", "z"), "rules/a.md": rule("A") });
    app.git("checkout", "-qb", "other");
    app.write({ "notes.md": "Their note.\n" });
    await app.commit({
      "AGNOSTIC_AI.md": text("one", "6"),
      "mcps/db.yaml": server("theirs", "z"),
      "rules/b.md": "B.\n",
    });
    onBranch(app);
    app.git("checkout", "-q", "main");
    await app.commit({ "AGNOSTIC_AI.md": text("1", "six"), "mcps/db.yaml": server("db", "ours") });
    for (const command of JOINS[how]) app.git(...command);
    app.git("branch", "-qD", "other");
    return app;
  }
  const commitEdit = (path, from, to) => (app) => {
    app.write({ [path]: app.read(path).replace(from, to) });
    app.git("commit", "-qam", "by hand");
  };
  const conflictsIn = async (cwd) => {
    const [drift] = await run(cwd, { dryRun: true });
    return Object.keys(drift).filter((path) => !["stale", "leftover"].includes(drift[path]));
  };

  describe.each(Object.keys(JOINS))("once two branches are %s", (how) => {
    test("the source may change all that they changed", async () => {
      const app = await joined(how);
      app.remove(".agnostic-ai/rules/b.md");
      app.write({ [INSTRUCTIONS]: "Later.\n", "notes.md": "", ".agnostic-ai/mcps/db.yaml": "command: later\n" });
      expect([await conflictsIn(app.root), (await run(app.root))[1]]).toEqual([[], []]);
    });

    test("adopt takes a hand edit, and neither doubles nor brings back a line", async () => {
      const app = await joined(how);
      app.write({ [INSTRUCTIONS]: JOINED.replace("one\n\n", "") });
      app.write({ "CLAUDE.md": app.read("CLAUDE.md").replace("\n3\n", "\n3\nMine.\n") });
      expect(app.agf("adopt", "--apply").code).toBe(0);
      expect(app.read(INSTRUCTIONS)).toBe(JOINED.replace("one\n\n", "").replace("\n3\n", "\n3\nMine.\n"));
    });

    test("a hand edit that came with a branch stops a compile, and adopt leaves the source alone", async () => {
      const app = await joined(how, commitEdit("CLAUDE.md", "\n3\n", "\nthree\n"));
      const adopted = app.agf("adopt", "--apply", "--json").json().diagnostics;
      expect(await conflictsIn(app.root)).toEqual(["CLAUDE.md"]);
      expect([adopted.some(({ code }) => code === "AGF040"), app.read(INSTRUCTIONS)]).toEqual([true, JOINED]);
    });
  });

  test.each([
    ["an added line", "CLAUDE.md", "\n3\n", "\n3\nMine.\n"],
    ["a copied line", "CLAUDE.md", "\n3\n", "\n3\n4\n"],
    ["two swapped lines", "CLAUDE.md", "\n3\n\n4\n", "\n4\n\n3\n"],
    ["a deleted line", "CLAUDE.md", "\none\n", "\n"],
    ["a line that is set back", "CLAUDE.md", "\none\n", "\n1\n"],
    ["a shortened value", ".mcp.json", '"ours"', '"our"'],
    ["a deleted argument", ".mcp.json", '"a",', ""],
  ])("%s that is committed after a merge is a hand edit", async (_, path, from, to) => {
    const app = await joined("merged");
    commitEdit(path, from, to)(app);
    expect(await conflictsIn(app.root)).toEqual([path]);
    expect([app.agf("adopt", "--apply").code, await run(app.root)]).toEqual([0, CLEAN]);
  });

  test("in a shallow clone, new text after a merge is a hand edit, and the merge itself is none", async () => {
    const app = await joined("merged");
    commitEdit("CLAUDE.md", "\n4\n", "\n4\nMine.\n")(app);
    app.git("clone", "-q", "--depth=1", pathToFileURL(app.root).href, "../copy");
    app.write({ [`../copy/${INSTRUCTIONS}`]: "Later.\n" });
    expect(await conflictsIn(app.path("../copy"))).toEqual(["CLAUDE.md"]);
  });

  test.each(["squashed", "rebased"])(
    "a branch that changed its source without compiling is %s with no alarm",
    async (how) => {
      expect(await conflictsIn((await joined(how, commitEdit(INSTRUCTIONS, "\n3\n", "\nthree\n"))).root)).toEqual([]);
    },
  );

  test("a stash that was compiled from an untracked spec is no hand edit", async () => {
    const app = await repository(["codex"]);
    await compile({ cwd: app.write(source(["codex"], { "rules/new.md": "New.\n" })).root });
    app.git("stash", "-qu");
    await app.commit({ "AGNOSTIC_AI.md": lines("one", "6") });
    app.git("stash", "pop", "-q");
    app.write({ [INSTRUCTIONS]: "Later.\n" });
    expect(await run(app.root)).toEqual([{ "AGENTS.md": "stale" }, []]);
  });

  test("a conflict with a branch that is itself a merge is git's work", async () => {
    const app = await joined("merged");
    app.git("checkout", "-qb", "third", "main~");
    await app.commit({ "rules/c.md": "C.\n" });
    // A web host does not merge by union.
    app.write({ ".git/info/attributes": "AGENTS.md merge=text\n" });
    spawnSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", "merge", "main"], {
      cwd: app.root,
      env: app.env,
    });
    expect([app.read("AGENTS.md").includes("<<<<<<<"), await conflictsIn(app.root)]).toEqual([true, []]);
    app.git("commit", "-qam", "With the markers");
    expect(await conflictsIn(app.root)).toEqual([]);
  });

  test("a committed hand edit is adopted, though the source has changed elsewhere since", async () => {
    const app = await repository(["claude"]);
    commitEdit("CLAUDE.md", "\n6\n", "\nsix\n")(app);
    app.write(source(["claude"], { "AGNOSTIC_AI.md": lines("one", "6") }));
    expect(app.agf("adopt", "--apply").code).toBe(0);
    expect([app.read(".agnostic-ai/AGNOSTIC_AI.md"), await run(app.root)]).toEqual([lines("one", "six"), CLEAN]);
  });

  test("a conflict in a shared file is named, and either side mends it", async () => {
    const app = await branches({ "mcps/y.yaml": "command: y\n" }, { "mcps/z.yaml": "command: z\n" });
    const { diagnostics } = await compile({ cwd: app.root });
    expect(diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message)).toEqual([
      "this file has an unresolved merge conflict",
    ]);
    app.git("checkout", "--theirs", ".codex/config.toml");
    expect(await run(app.root)).toEqual([{ ".agents/agf/codex.json": "stale", ".codex/config.toml": "stale" }, []]);
  });
});

test("outputs that a link joins do not pass for a lost manifest", async () => {
  const app = project(source(["claude", "codex"], { "AGNOSTIC_AI.md": "Hi.\n" }));
  app.write({ "CLAUDE.md": "-> AGENTS.md" });
  expect(await run(app.root)).toEqual([{ "AGENTS.md": "missing" }, []]);
});

describe("generated files that were committed without the manifest", () => {
  const check = (app) => {
    const { code, json } = app.agf("compile", "--check", "--json");
    const errors = json().diagnostics.filter(({ severity }) => severity === "error");
    return [code, errors.map(({ code, path }) => [code, path])];
  };

  test("fail the check until a compile has mended it", async () => {
    const app = await repository();
    await app.commit({ "AGNOSTIC_AI.md": "Other.\n" });
    app.git("checkout", "HEAD~", "--", MANIFEST);
    expect(check(app)).toEqual([1, [["AGF020", MANIFEST]]]);
    app.remove(MANIFEST);
    expect(check(app)).toEqual([1, [["AGF020", MANIFEST]]]);
    app.agf("compile");
    expect(check(app)).toEqual([0, []]);
  });

  test("pass where git ignores the manifest", async () => {
    const app = await repository();
    app.git("rm", "-q", MANIFEST);
    app.write({ ".gitignore": "manifest\n" });
    expect(check(app)).toEqual([0, []]);
  });
});
