import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { compile } from "../../src/modes/index.ts";
import { project, source } from "../support/project.ts";

const [RULE, OUTPUT] = [".agnostic-ai/rules/sql.md", ".claude/rules/sql.md"];
const [IGNORE, BLOCK] = [".agnostic-ai/ignore/all.md", ".geminiignore"];
const INSTRUCTIONS = ".agnostic-ai/AGNOSTIC_AI.md";
const numbered = (word) => Array.from({ length: 12 }, (_, n) => `${word}${n + 1}x\n`).join("");

async function repository(autocrlf = false) {
  const app = project({
    ...source(["claude", "gemini"]),
    [RULE]: `---\nglobs: "*.sql"\n---\n${numbered("- r")}`,
    [IGNORE]: numbered("r"),
    [INSTRUCTIONS]: "One.\n",
  });
  const self = {
    ...app,
    replace: (path, from, to) => app.write({ [path]: app.read(path).replace(from, to) }),
    /** Changes one line of the rule and of the ignore list, and compiles. */
    async change(line) {
      for (const path of [RULE, IGNORE]) self.replace(path, `r${line}x`, `r${line}y`);
      expect((await compile({ cwd: app.root })).written).toBe(true);
    },
    commit() {
      app.git("add", "-A");
      app.git("commit", "--allow-empty", "-qm", "change");
    },
    conflict: (...args) => expect(() => app.git(...args)).toThrow(),
    /** The paths that stop a compile once the source has changed again, so that no merged file equals the plan. */
    async refused(cwd = app.root) {
      const here = (path) => `${cwd === app.root ? "" : "../copy/"}${path}`;
      for (const path of [RULE, IGNORE]) self.replace(here(path), "r7x", "r7z");
      const { diagnostics } = await compile({ cwd, dryRun: true });
      return diagnostics.filter(({ severity }) => severity === "error").map(({ at }) => at.file.path);
    },
  };
  app.git("init", "-qb", "main");
  app.git("config", "core.autocrlf", String(autocrlf));
  await compile({ cwd: app.root });
  self.commit();
  return self;
}

async function merged() {
  const app = await repository();
  for (const line of [1, 12]) {
    app.git("checkout", "-qb", `b${line}`, "main");
    await app.change(line);
    app.commit();
  }
  app.git("merge", "-q", "b1", "-m", "merge");
  return app;
}

const EDITS = {
  "no hand edit": [() => {}, []],
  "added lines": [(app) => [OUTPUT, BLOCK].map((path) => app.replace(path, "r5x", "r5x\nmine")), [OUTPUT, BLOCK]],
  "deleted lines": [(app) => [OUTPUT, BLOCK].map((path) => app.replace(path, /.*r5x\r?\n/, "")), [OUTPUT, BLOCK]],
};

describe.each(Object.keys(EDITS))("with %s on one side", (name) => {
  const [edit, expected] = EDITS[name];

  async function diverged({ conflicts = false, autocrlf = false } = {}) {
    const app = await repository(autocrlf);
    app.git("checkout", "-qb", "side");
    if (conflicts) app.write({ [INSTRUCTIONS]: "Side.\n" });
    await app.change(1);
    edit(app);
    app.commit();
    app.git("checkout", "-q", "main");
    if (conflicts) app.write({ [INSTRUCTIONS]: "Main.\n" });
    await app.change(12);
    app.commit();
    return app;
  }

  test.each(["merge side", "merge --squash side", "cherry-pick -n side", "rebase main side"])(
    "`git %s` has a conflict elsewhere",
    async (command) => {
      const app = await diverged({ conflicts: true, autocrlf: command === "merge side" });
      app.conflict(...command.split(" "));
      app.write({ [INSTRUCTIONS]: "Both.\n" });
      expect(await app.refused()).toEqual(expected);
    },
  );

  test("`git stash pop` has a conflict elsewhere", async () => {
    const app = await repository();
    app.write({ [INSTRUCTIONS]: "Stash.\n" });
    await app.change(1);
    edit(app);
    app.git("stash", "-q");
    app.write({ [INSTRUCTIONS]: "Main.\n" });
    await app.change(12);
    app.commit();
    app.conflict("stash", "pop");
    app.write({ [INSTRUCTIONS]: "Both.\n" });
    expect(await app.refused()).toEqual(expected);
  });

  test("a squash reaches a shallow clone", async () => {
    const app = await diverged();
    app.git("merge", "-q", "--squash", "side");
    app.commit();
    app.git("clone", "-q", "--depth=1", pathToFileURL(app.root).href, "../copy");
    expect(await app.refused(app.path("../copy"))).toEqual(expected);
  });

  test("several commits are rebased", async () => {
    const app = await diverged();
    app.git("checkout", "-qb", "longer", "main~");
    await app.change(3);
    app.commit();
    app.git("cherry-pick", "side");
    app.git("rebase", "-q", "main");
    expect(await app.refused()).toEqual(expected);
  });

  test("three branches are merged at once", async () => {
    const app = await diverged();
    app.git("checkout", "-qb", "third", "main~");
    app.write({ "notes.txt": "Third.\n" });
    app.commit();
    app.git("checkout", "-q", "main");
    // This strategy ignores `merge=union`, so the manifest has a conflict.
    app.conflict("merge", "third", "side");
    expect(await app.refused()).toEqual(expected);
    app.commit();
    expect(await app.refused()).toEqual(expected);
  });

  test("an earlier commit is reverted", async () => {
    const app = await repository();
    for (const line of [1, 12]) {
      await app.change(line);
      if (line === 12) edit(app);
      app.commit();
    }
    app.git("revert", "--no-edit", "HEAD~");
    expect(await app.refused()).toEqual(expected);
  });
});

test("a hand edit between git's conflict markers is kept", async () => {
  const app = await repository();
  for (const branch of ["side", "other"]) {
    app.git("checkout", "-qb", branch, "main");
    app.write({ [INSTRUCTIONS]: `${branch}\n` });
    await compile({ cwd: app.root });
    if (branch === "side") app.replace("CLAUDE.md", "side\n", "side\nmine\n");
    app.commit();
  }
  app.conflict("merge", "side");
  app.write({ [INSTRUCTIONS]: "Both.\n" });
  expect(await app.refused()).toEqual(["CLAUDE.md"]);
});

test.each([
  ["both sides", "", []],
  ["both sides and a new line", "mine\n", ["CLAUDE.md"]],
])("a conflict is resolved in an editor with %s, and not yet committed", async (_, added, expected) => {
  const app = await repository();
  for (const branch of ["side", "other"]) {
    app.git("checkout", "-qb", branch, "main");
    await compile({ cwd: app.write({ [INSTRUCTIONS]: `${branch}\n` }).root });
    app.commit();
  }
  app.conflict("merge", "side");
  app.replace("CLAUDE.md", /^=======\n/m, added);
  app.replace("CLAUDE.md", /^[<>]{7} .*\n/gm, "");
  app.write({ [INSTRUCTIONS]: "Both.\n" });
  expect(await app.refused()).toEqual(expected);
});

test("a merged file whose spec is deleted is deleted too", async () => {
  const app = await merged();
  app.remove(RULE);
  expect([(await compile({ cwd: app.root })).written, app.has(OUTPUT)]).toEqual([true, false]);
});

describe("an edit that undo brought back stops a compile", () => {
  const edits = {
    "a file": [OUTPUT, "r5x\n", "r5x\n- mine\n"],
    "a block": [BLOCK, "r12x\n", "r12x\nmine\n"],
    "an entry": [".mcp.json", '"db-server"', '"mine"'],
  };
  test.each([
    ["a file", "adopt --apply"],
    ["a block", "adopt --apply"],
    ["an entry", "adopt --apply"],
    ["a file", "compile --force"],
    ["a file", "eject --force"],
  ])("in %s, after `agf %s` was committed", async (place, command) => {
    const app = await repository();
    await compile({ cwd: app.write({ ".agnostic-ai/mcps/db.yaml": "command: db-server\n" }).root });
    app.commit();
    const [path, from, to] = edits[place];
    app.replace(path, from, to);
    expect(app.agf(...command.split(" ")).code).toBe(0);
    app.commit();
    expect(app.agf("undo").code).toBe(0);
    expect([await app.refused(), app.read(path)]).toEqual([[path], expect.stringContaining("mine")]);
  });

  test("in a file that git had merged", async () => {
    const app = await merged();
    app.replace(...edits["a file"]);
    expect(app.agf("adopt", "--apply").code).toBe(0);
    app.commit();
    expect([app.agf("undo").code, await app.refused()]).toEqual([0, [OUTPUT]]);
  });
});
