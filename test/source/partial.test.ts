import { chmodSync, mkdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { compile } from "../../src/modes/index.ts";
import { page } from "../support/emitted.ts";
import { project, source } from "../support/project.ts";
import { IS_WINDOWS } from "../support/system.ts";

const SPECS = {
  "AGNOSTIC_AI.md": "Follow @docs/style.md here.\n",
  "rules/pk/b/only-b.md": "Only for b.\n",
  "rules/typed.md": page("globs: pk/b"),
  "settings/team.yaml": "permissions: { deny: [Read(.env)] }\n",
};
const FILES = { "pk/a/x": "", "pk/b/x": "", "docs/style.md": "Tabs.\n" };
const CONE = [".agnostic-ai", ".claude", ".agents", ".codex", "docs", "pk/a", "pk/b"];

async function committed(specs = SPECS, more = {}, config = "", targets = ["claude", "codex"]) {
  const made = project({ ...source(targets, specs, config), ...FILES, ...more });
  made.git("init", "-q");
  expect((await compile({ cwd: made.root })).written).toBe(true);
  made.git("add", "-A");
  made.git("commit", "-qm", "first");
  return made;
}

/** The errors of a compile, which must change nothing that git sees. */
async function errorsOf(made) {
  const before = made.git("status", "--porcelain");
  const { diagnostics } = await compile({ cwd: made.root });
  expect(made.git("status", "--porcelain")).toBe(before);
  return diagnostics.filter(({ severity }) => severity === "error").map(({ code, at }) => `${code} ${at.file.path}`);
}

describe("a sparse checkout", () => {
  test.each([
    ["pk/b", []],
    ["docs", ["AGF062 docs/style.md"]],
    [".agnostic-ai", ["AGF062 .agnostic-ai/.gitattributes"]],
    [".claude", ["AGF062 .claude/settings.json"]],
  ])("without %s gives the full result, or stops", async (folder, errors) => {
    const made = await committed();
    made.git("sparse-checkout", "set", ...CONE.filter((other) => other !== folder));
    expect(await errorsOf(made)).toEqual(errors);
  });

  test.each([".agnostic-ai/settings/team.yaml", "agnostic-ai.yaml"])("without only %s stops", async (path) => {
    const made = await committed();
    made.git("sparse-checkout", "set", "--no-cone", "/*", `!/${path}`);
    expect(await errorsOf(made)).toEqual([`AGF062 ${path}`]);
  });

  test("stops where a generated file that it lacks would change or go", async () => {
    const made = await committed();
    made.git("sparse-checkout", "set", ...CONE.filter((other) => other !== "pk/b"));
    made.write({ ".agnostic-ai/rules/pk/b/only-b.md": "Changed.\n" });
    expect(await errorsOf(made)).toEqual(["AGF062 pk/b/AGENTS.md"]);
    made.remove(".agnostic-ai/rules/pk");
    expect(await errorsOf(made)).toEqual(["AGF062 pk/b/AGENTS.md"]);
  });
});

describe("a source folder that is not there", () => {
  const moved = () => committed({}, { "shared/rules/a.md": "A.\n" }, "sources: { rules: shared/rules }");

  test("stops a compile if `sources` names it", async () => {
    const made = await moved();
    made.remove("shared");
    expect(await errorsOf(made)).toEqual(["AGF009 agnostic-ai.yaml"]);
  });

  test.each(["shared", "shared/rules"])(
    "stops a compile if %s is a submodule that is not checked out",
    async (path) => {
      const made = await moved();
      made.remove(path);
      mkdirSync(made.path(path));
      made.write({ ".gitmodules": `[submodule "s"]\n\tpath = ${path}\n\turl = ../s\n` });
      expect(await errorsOf(made)).toEqual([`AGF062 ${path}`]);
    },
  );

  test.each([".agnostic-ai/rules", ".agnostic-ai/AGNOSTIC_AI.md", "agnostic-ai.yaml", "docs", "pk/b"])(
    "stops a compile if %s is a broken link",
    async (path) => {
      const made = await committed();
      made.remove(path);
      made.write({ [path]: "-> gone" });
      expect(await errorsOf(made)).toEqual([`AGF002 ${path}`]);
    },
  );

  test.skipIf(IS_WINDOWS || process.getuid?.() === 0).each(["docs", "pk", ".agnostic-ai/rules"])(
    "stops a compile if %s cannot be read",
    async (path) => {
      const made = await committed();
      chmodSync(made.path(path), 0);
      const errors = await errorsOf(made).finally(() => chmodSync(made.path(path), 0o755));
      expect(errors.map((line) => line.split(" ")[0])).toEqual(["AGF026"]);
    },
  );

  test("is no problem if `sources` only names the usual place", async () => {
    expect(await errorsOf(await committed(SPECS, {}, "sources: { hooks: .agnostic-ai/hooks }"))).toEqual([]);
  });
});

describe("a scope's folder that was renamed", () => {
  test.each([
    ["claude", "rules/pk/b/r.md"],
    ["cursor", "rules/pk/b/r.md"],
    ["copilot", "rules/pk/b/r.md"],
    ["codex", "rules/pk/b/r.md"],
    ["gemini", "rules/pk/b/r.md"],
    ["zed", "rules/pk/b/r.md"],
    ["claude", "skills/pk/b/s/SKILL.md"],
    ["cursor", "reviews/pk/b/r.md"],
  ])("stops a compile for %s, until %s moves too", async (target, path) => {
    const made = await committed({ [path]: "Only for b.\n" }, {}, "", [target]);
    made.git("mv", "pk/b", "pk/c");
    expect(await errorsOf(made)).toEqual([`AGF062 .agnostic-ai/${path}`]);
    const folder = `.agnostic-ai/${path.split("/")[0]}/pk`;
    made.git("mv", `${folder}/b`, `${folder}/c`);
    // The generated files that moved with the folder are not in the manifest.
    expect((await compile({ cwd: made.root, force: true })).written).toBe(true);
  });

  test("is not seen in a subfolder that only keeps order", async () => {
    const made = await committed({ "rules/web/a.md": page("globs: apps/web/**"), "rules/web/b.md": "B.\n" });
    made.write({ ".agnostic-ai/rules/web/a.md": page("globs: apps/site/**") });
    expect((await compile({ cwd: made.root })).written).toBe(true);
  });
});
