import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { build, compile } from "../../src/modes/index.ts";
import { hashOfPack } from "../../src/packs/installed.ts";
import { loadsFor } from "../../src/read/loads.ts";
import { loads } from "../adopt/support.ts";
import { emitted, page } from "../support/emitted.ts";
import { project, source } from "../support/project.ts";

const said = ({ diagnostics }) =>
  diagnostics
    .filter(({ severity }) => severity !== "info")
    .map((one) => `${one.severity} ${one.code} ${one.at.file.path}`);

function repository(targets, specs, more = {}, config = "") {
  const made = project({ ...source(targets, specs, config), ...more });
  made.git("init", "-q");
  return made;
}

describe("a file with a leftover's name", () => {
  const files = { "skills/s/a.conf.orig": "x", "skills/s/db.bak": "x", "skills/s/node_modules/x/index.js": "x" };
  const built = async (body, isTracked) => {
    const made = repository(["claude"], { "skills/s/SKILL.md": page("description: S", body), ...files });
    if (isTracked) made.git("add", "-A");
    const result = await build({ cwd: made.root });
    return {
      copied: result.outputs.map(({ path }) => path.replace(".claude/skills/s/", "")).sort(),
      said: said(result),
    };
  };

  test("arrives if the skill mentions it, and is reported if git tracks it for nothing", async () => {
    expect(await built("Compare with a.conf.orig, and use node_modules.", true)).toEqual({
      copied: ["SKILL.md", "a.conf.orig", "node_modules/x/index.js"],
      said: ["warning AGF016 .agnostic-ai/skills/s/db.bak"],
    });
  });

  test("stays out if it is a folder that an install has made", async () => {
    expect(await built("The install fills node_modules.", false)).toEqual({ copied: ["SKILL.md"], said: [] });
  });
});

test("a Git LFS pointer is not taken for a file's content", async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 12\n`;
  const specs = { "rules/a.md": pointer, "skills/s/SKILL.md": page("description: S"), "skills/s/a.png": pointer };
  expect(said(await emitted(["claude"], specs))).toEqual([
    "error AGF062 .agnostic-ai/rules/a.md",
    "warning AGF062 .agnostic-ai/skills/s/a.png",
  ]);
});

test.each([
  ["/out\n", "Body.\n", ["warning AGF062 .agnostic-ai/rules/out/a.md"]],
  ["/out/\n", "Body.\n", ["warning AGF062 .agnostic-ai/rules/out/a.md"]],
  ["/out\n", page("scope: out"), []],
  ["other\n", "Body.\n", []],
])("a scope that depends on an ignored folder is reported: %j, %j", async (ignored, rule, expected) => {
  const more = { ".gitignore": ignored, "out/x": "" };
  expect(said(await emitted(["claude"], { "rules/out/a.md": rule }, { more, git: true }))).toEqual(expected);
});

test.each([["claude"], ["claude", "cursor"], ["gemini"]])(
  "a renamed scope stops the compile of a clone that lacks the outputs: %s",
  async (...targets) => {
    const specs = { "rules/api/a.md": "Only there.\n", "rules/style/b.md": "Everywhere.\n" };
    const made = repository(targets, specs, { "api/x": "" }, "gitignore: { enabled: true }");
    await compile({ cwd: made.root });
    made.git("add", "-A");
    made.git("commit", "-qm", "first");
    made.git("clean", "-qfdx");
    expect(said(await build({ cwd: made.root })).filter((line) => line.includes("AGF062"))).toEqual([]);
    made.git("mv", "api", "core");
    made.git("commit", "-qm", "second");
    expect(said(await build({ cwd: made.root }))).toContain("error AGF062 .agnostic-ai/rules/api/a.md");
  },
);

test.each([
  ['applyTo: "*.ts"', ["LINT007 rules/a.md:2:1"]],
  ["inclusion: manual", ["LINT007 rules/a.md:2:1"]],
  ['applyTo: "**"', []],
  ['trigger: glob\nglobs: "*.ts"', []],
])("a tool's own key for when a rule loads: %j", async (keys, expected) => {
  expect((await emitted(["claude", "copilot"], { "rules/a.md": page(keys) })).problems).toEqual(expected);
});

describe("an AGENTS.override.md", () => {
  const specs = { "AGNOSTIC_AI.md": "Ours.\n", "rules/api/a.md": "Only there.\n" };

  test.each(["AGENTS.override.md", "api/AGENTS.override.md"])("is reported at %s", async (path) => {
    const more = { "api/x": "", [path]: "Mine.\n" };
    expect(said(await emitted(["codex"], specs, { more }))).toContain(`warning AGF201 ${path}`);
    expect(said(await emitted(["claude", "cursor"], specs, { more })).join()).not.toContain(path);
  });

  test("is not reported if the local layer wrote it, even without a marker", async () => {
    const config = "outputs: { codex: { provenance-header: false } }";
    const made = repository(["codex"], { "AGNOSTIC_AI.md": "Ours.\n", "local/AGNOSTIC_AI.md": "Mine.\n" }, {}, config);
    expect((await compile({ cwd: made.root })).files.map(({ path }) => path)).toContain("AGENTS.override.md");
    expect(said(await build({ cwd: made.root, personal: false }))).toEqual([]);
  });
});

test.each(['"$here/${kind}checks.sh"', '"$here"/$kind.sh'])("a hook gets the helper that %s may name", async (word) => {
  const { files } = await emitted(["claude"], {
    "hooks/h.yaml": "event: PreToolUse\ncommand: .agnostic-ai/scripts/guard.sh\n",
    "scripts/guard.sh": `#!/bin/sh\n. ${word}\n`,
    "scripts/shellchecks.sh": "",
    "scripts/unrelated.py": "",
  });
  expect(Object.keys(files)).toEqual([".claude/hooks/guard.sh", ".claude/hooks/shellchecks.sh"]);
});

test("a rule in an AGENTS.md is hidden along with that file", async () => {
  const made = repository(["codex"], { "rules/a.md": "Ours.\n" });
  await compile({ cwd: made.root });
  made.write({ "AGENTS.override.md": "Mine.\n" });
  expect(loadsFor(loads(made.root, "codex")).map(({ item }) => item.file.path)).toEqual(["AGENTS.override.md"]);
});

test("adopt takes a backup file that the skill mentions, and no other", () => {
  const app = project({
    ".claude/skills/s/SKILL.md": page("name: s\ndescription: S", "Compare with samples/a.conf.orig."),
    ".claude/skills/s/samples/a.conf.orig": "x",
    ".claude/skills/s/SKILL.md.orig": "x",
  });
  expect(app.agf("adopt", "--move", "-t", "claude,codex", "--apply").code).toBe(0);
  expect(Object.keys(app.tree()).filter((path) => path.startsWith(".agents/skills/"))).toEqual([
    ".agents/skills/s/SKILL.md",
    ".agents/skills/s/samples/a.conf.orig",
  ]);
});

test("a pack's hash counts the leftovers that it ships, as stored locks do, and the tools get none", () => {
  const files = { "skills/s/SKILL.md": page("description: S"), "skills/s/__pycache__/a.pyc": "x" };
  const [pack, app] = [project(files), repository(["claude"], {})];
  expect(app.agf("packs", "add", pack.root, "--name", "team").code).toBe(0);
  const all = new Map(Object.entries(files).map(([path, text]) => [path, { content: Buffer.from(text) }]));
  expect(app.read("agnostic.packs.lock")).toContain(hashOfPack(all));
  expect(app.agf("compile").code).toBe(0);
  expect(Object.keys(app.tree()).filter((path) => path.startsWith(".claude/skills"))).toEqual([
    ".claude/skills/s/SKILL.md",
  ]);
  app.write({ ".agnostic-ai/packs/team/skills/s/__pycache__/b.pyc": "x" });
  expect([app.agf("packs", "install").code, app.agf("compile").code]).toEqual([0, 0]);
});

test.each([
  [".agnostic-ai/skills/s", "../../shared/s"],
  [".agnostic-ai/rules", "../shared/s"],
  ["docs/style.md", "../shared/s/SKILL.md"],
])("a link that git checks out as text is read as the link: %s", async (path, to) => {
  const more = { "shared/s/SKILL.md": page("description: S"), "docs/style.md": "Tabs.\n" };
  const made = repository(["claude"], { "AGNOSTIC_AI.md": "@docs/style.md\n" }, more);
  const link = join(made.root, path);
  mkdirSync(dirname(link), { recursive: true });
  rmSync(link, { force: true });
  symlinkSync(to, link);
  made.git("add", "-A");
  made.git("config", "core.symlinks", "false");
  const { outputs } = await build({ cwd: made.root });
  rmSync(link);
  made.git("checkout", "--", path);
  expect((await build({ cwd: made.root })).outputs).toEqual(outputs);
});

test.each([
  ["It costs $100.", ["AGF202 opencode skill.reserved-text"]],
  ["It costs $HOME.", []],
])("a skill's amount that OpenCode takes for an argument is reported: %s", async (body, losses) => {
  expect((await emitted(["opencode"], { "skills/s.md": page("description: S", body) })).losses).toEqual(losses);
});
