import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, scratch, source } from "../support/project.ts";
import { cloneOf, codesOf, commit, committed, modeInGit, skill, status } from "./support.ts";

const SCRIPT = "#!/bin/sh\nexit 2\n";

test("scripts added where git ignores exec bits fail the check, until the fix stages them with the bit", () => {
  const clone = cloneOf(committed(source(["claude"], { "skills/a/SKILL.md": skill("a") })), "core.filemode=false");
  clone.write({
    ".agnostic-ai/scripts/g.sh": SCRIPT,
    ".agnostic-ai/skills/a/run.sh": SCRIPT,
    "tools/own.sh": SCRIPT,
    ".agnostic-ai/hooks/g.yaml": "event: Stop\ncommand: .agnostic-ai/scripts/g.sh\n",
    ".agnostic-ai/hooks/own.yaml": "event: Stop\ncommand: $CLAUDE_PROJECT_DIR/tools/own.sh --all\n",
  });
  expect(clone.agf("compile")).toMatchObject({ code: 0, stderr: expect.stringContaining("warning[AGF094]") });
  clone.git("add", "-A");
  expect(clone.agf("compile", "--check", "--staged").code).toBe(1);
  expect(clone.agf("doctor", "--fix").code).toBe(0);
  const paths = [".claude/hooks/g.sh", ".claude/skills/a/run.sh", "tools/own.sh"];
  expect(paths.map((path) => modeInGit(clone, path))).toEqual(["100755", "100755", "100755"]);
  commit(clone);
  for (const app of [clone, cloneOf(clone)]) expect(app.agf("compile", "--check").code).toBe(0);
});

test("the index gives a source its exec bit where the disk has lost it", () => {
  const origin = committed(source(["claude"], { "skills/a/SKILL.md": skill("a"), "skills/a/run": "binary" }));
  origin.git("update-index", "--chmod=+x", ".agnostic-ai/skills/a/run");
  origin.git("config", "core.filemode", "false");
  origin.agf("doctor", "--fix");
  expect(modeInGit(origin, ".claude/skills/a/run")).toBe("100755");
  const clone = cloneOf(commit(origin));
  expect([clone.agf("compile", "--check").code, status(clone)]).toEqual([0, ""]);
});

test("where case does not count, the manifest is staged although `.gitignore` has `MANIFEST`", () => {
  const app = project({ ...source(["claude"], { "AGNOSTIC_AI.md": "Use tabs.\n" }), ".gitignore": "MANIFEST\n" });
  app.git("init", "-q");
  app.git("config", "core.ignorecase", "true");
  app.agf("compile");
  app.git("add", "-A");
  expect(app.agf("compile", "--check", "--staged").code).toBe(1);
  app.agf("doctor", "--fix");
  expect(cloneOf(commit(app)).agf("compile", "--check").code).toBe(0);
});

test.skipIf(process.platform === "darwin")("a decomposed name fails the check, and the fix composes it", () => {
  const app = project(source(["claude"], { "rules/cafe\u0301.md": '---\nglobs: "*.md"\n---\nUse tabs.\n' }));
  expect(codesOf(app.agf("compile", "--json"))).toEqual(["AGF095"]);
  expect(app.agf("compile", "--check").code).toBe(1);
  expect(app.agf("doctor", "--fix").code).toBe(0);
  expect(Object.keys(app.tree()).filter((path) => path.includes("caf"))).toEqual([
    ".agnostic-ai/rules/caf\u00e9.md",
    ".claude/rules/caf\u00e9.md",
  ]);
});

test.each(["explain", "context", "lint"])("`%s` takes a path that reaches the project through a link", (command) => {
  const app = committed(source(["codex"], { "AGNOSTIC_AI.md": "Use tabs.\n" }));
  const link = join(scratch(), "link");
  symlinkSync(app.root, link, "junction");
  const { code, stdout } = app.agf(command, "AGENTS.md");
  expect(app.agf(command, join(link, "AGENTS.md"))).toMatchObject({ code, stdout });
});

/** The options under which each call of `name` fails with `code`, `times` times in a row. */
function failing(name, code, times) {
  const preload = project({
    "fail.cjs": `const fs = require("node:fs"), real = fs.${name};
      let count = 0;
      fs.${name} = (...args) => {
        if (count++ % ${times + 1} < ${times}) throw Object.assign(new Error("blocked"), { code: "${code}" });
        return real(...args);
      };`,
  }).path("fail.cjs");
  return { env: { NODE_OPTIONS: `--require ${JSON.stringify(preload)}` } };
}

test.each(["EPERM", "EBUSY"])("a rename that fails with %s for a moment is tried again", (code) => {
  const app = project(source(["claude"], { "AGNOSTIC_AI.md": "Use tabs.\n" }));
  expect(app.agf("compile", failing("renameSync", code, 2)).code).toBe(0);
  app.write({ ".agnostic-ai/AGNOSTIC_AI.md": "Use spaces.\n" }).agf("compile");
  expect(app.agf("undo", failing("renameSync", code, 2)).code).toBe(0);
  expect(app.read("CLAUDE.md")).toContain("Use tabs.");
});

test("without the right to make links, a compile says what to do, and undo writes a link as git would", () => {
  const app = project(source(["claude"], { "skills/a/SKILL.md": skill("a") }, "links: true\n"));
  const noRight = failing("symlinkSync", "EPERM", 99);
  expect(app.agf("compile", noRight).stderr).toContain("core.symlinks false");
  app.agf("compile");
  app.remove(".agnostic-ai/skills/a");
  app.write({ ".agnostic-ai/AGNOSTIC_AI.md": "Use tabs.\n" }).agf("compile");
  expect(app.agf("undo", noRight)).toMatchObject({ code: 0, stderr: expect.stringContaining("AGF091") });
  expect(app.read(".claude/skills/a")).toBe("../../.agnostic-ai/skills/a");
});

test("the fix for an exec bit keeps the content that is staged", () => {
  const script = ".agnostic-ai/skills/a/run.sh";
  const app = cloneOf(committed(source(["claude"], { "skills/a/SKILL.md": skill("a") })), "core.filemode=false");
  app.write({ [`${script}*`]: "#!/bin/sh\necho staged\n" }).git("add", "-A");
  app.write({ [`${script}*`]: "#!/bin/sh\necho later\n" }).agf("doctor", "--fix");
  expect([modeInGit(app, script), app.git("show", `:${script}`)]).toEqual(["100755", "#!/bin/sh\necho staged\n"]);
});

test("a plugin that is built where git ignores exec bits passes the check in other clones", () => {
  const specs = { "skills/a/SKILL.md": skill("a"), "skills/a/run.sh*": "#!/bin/sh\n" };
  const plugin = "plugin: { name: p, version: 1.0.0, description: Does it., author: Acme }\n";
  const app = cloneOf(committed(source(["claude"], specs, plugin)), "core.filemode=false");
  expect(app.agf("plugin", "build").code).toBe(0);
  app.git("reset", "-q");
  app.git("add", "-A");
  expect(app.agf("plugin", "build", "--check").stderr).toContain("error[AGF094]");
  app.agf("plugin", "build");
  expect(cloneOf(commit(app)).agf("plugin", "build", "--check").code).toBe(0);
});
