import { expect, test } from "vitest";
import { blobsOf, ignoredByGit } from "../../src/disk/git.ts";
import { build } from "../../src/modes/index.ts";
import { project, source } from "../support/project.ts";

function repository() {
  const files = { "kept/a.log": "A\n", "kept/b.log": "", "gone/c.txt": "", "d.txt": "" };
  const app = project({ ...files, ".gitignore": "*.log\nkept/\ngone/\n" });
  app.git("init", "-q");
  app.git("add", "-f", "kept/a.log");
  return app;
}

test("what git tracks is not ignored, nor is a folder that holds it", () => {
  const paths = ["kept/a.log", "kept/b.log", "kept/", "kept", "gone/", "gone/c.txt", "d.txt", "absent.log"];
  expect([...ignoredByGit(repository().root, paths)]).toEqual(["kept/b.log", "gone/", "gone/c.txt", "absent.log"]);
});

test("an object that git lacks does not shift the others", () => {
  const blobs = blobsOf(repository().root, [":no such file", ":kept/a.log", "HEAD:x", ":kept/a.log"]);
  expect(blobs.map((blob) => blob?.toString())).toEqual([undefined, "A\n", undefined, "A\n"]);
});

test("in a source that is a submodule, an ignored file stays out of the outputs, and a tracked one goes in", async () => {
  const skill = { "skills/a/SKILL.md": "A.\n", "skills/a/.env": "KEY=1", "skills/a/sample.log": "Sample" };
  const app = project(source(["claude"], { ...skill, ".gitignore": ".env\n*.log\n" }));
  for (const args of [["init"], ["add", "-A"], ["add", "-f", "skills/a/sample.log"], ["commit", "-m", "Add a skill"]])
    app.git("-C", ".agnostic-ai", ...args);
  app.git("init");
  app.git("submodule", "add", "./.agnostic-ai", ".agnostic-ai");
  const { outputs, diagnostics } = await build({ cwd: app.root });
  expect([outputs.map(({ path }) => path), diagnostics.map(({ code, at }) => `${code} ${at.file.path}`)]).toEqual([
    [".claude/skills/a/SKILL.md", ".claude/skills/a/sample.log"],
    ["AGF202 .agnostic-ai/skills/a/.env"],
  ]);
});
