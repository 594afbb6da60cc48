import { join } from "node:path";
import { expect, test } from "vitest";
import { TARGET_IDS } from "../../capabilities/ids.ts";
import { lint } from "../../src/checks/lint.ts";
import { project, source } from "../support/project.ts";
import { sample } from "../targets/support.ts";
import { hooksText, json, page, run, serverText, skillText } from "./harness.ts";

const BAD_NAME = page("name: Bad_Name\ndescription: Use when asked.");
const BAD_EVENT = hooksText("Nope", run("echo"));
const BAD_SERVER = serverText({});
const BAD_GLOB = page("globs: a[b");
const USED = { "AGENTS.md": "Hello.\n" };
const manifest = (more) => ({
  ".claude-plugin/plugin.json": json({ name: "a", description: "d", version: "1.0.0", ...more }),
});

async function found(cwd, paths = []) {
  const { findings } = await lint({ cwd, paths });
  return findings.map(({ code, at }) => `${code} ${at.file.path}`);
}

test.each([
  ["AGF101", "SKILL.md", BAD_NAME, USED],
  ["AGF101", "x/SKILL.md", BAD_NAME],
  ["AGF101", "a/skills/x/SKILL.md", BAD_NAME],
  ["AGF101", "skills/group/x/SKILL.md", BAD_NAME, USED],
  ["AGF101", "skills/x/SKILL.md", BAD_NAME, USED, "skills"],
  ["AGF101", "a/b/x/SKILL.md", BAD_NAME, USED, "a"],
  ["AGF101", "my/x/SKILL.md", BAD_NAME, manifest({ skills: "./my/" })],
  ["AGF016", "skills/demo/skill.md", skillText()],
  ["AGF003", "skills/demo/SKILL.md", page("- name")],
  ["AGF008", "skills/demo/SKILL.md", skillText("name: demo")],
  ["AGF121", "a/agents/x.md", BAD_NAME],
  ["AGF120", "agents/x.md", "You review.\n", USED, "agents"],
  ["AGF121", "my/x.md", BAD_NAME, manifest({ agents: ["./my/x.md"] })],
  ["AGF701", "settings.json", BAD_EVENT, USED],
  ["AGF701", "a/settings.local.json", BAD_EVENT, USED, "a"],
  ["AGF701", "a.json", BAD_EVENT, USED, "a.json"],
  ["AGF701", ".claude/more/hooks.json", BAD_EVENT],
  ["AGF701", "my/h.json", BAD_EVENT, manifest({ hooks: "./my/h.json" })],
  ["AGF016", ".claude/hooks.json", hooksText("Stop", run("echo"))],
  ["AGF001", ".claude/settings.json", hooksText("Stop", run("echo", { async: "no way" }))],
  ["AGF702", ".cursor/hooks.json", json({ version: 1 })],
  ["AGF003", ".mcp.json", "\n"],
  ["AGF802", ".mcp.json", json({ mcpServers: [] })],
  ["LINT008", "a.mcp.json", BAD_SERVER],
  ["LINT008", "a.json", BAD_SERVER, USED, "a.json"],
  ["LINT008", "s.json", BAD_SERVER, manifest({ mcpServers: "./s.json" })],
  ["LINT008", ...Object.entries(manifest({ mcpServers: { a: {} } }))[0]],
  ["AGF014", "rules/a.mdc", BAD_GLOB],
  ["AGF014", "a.mdc", page("globs: [a"), USED, "a.mdc"],
  ["AGF014", "a.instructions.md", page("applyTo: 'a[b'")],
  ["LINT013", ".cursor/rules/a.mdc", page("globs: 5")],
  ["AGF015", ".cursor/rules/a.mdc", ""],
  ["AGF307", "build/CLAUDE.md", "@none.md\n", {}, "build"],
  ["AGF016", "fixtures/a/.cursor/rules/a.md", "Hello.\n", USED, "fixtures/a"],
  ["AGF015", "a/.cursorrules", "", {}, "a/.cursorrules"],
])("%s is found in %s", async (code, path, text, others = {}, named = undefined) => {
  const { root } = project({ ...others, [path]: text });
  expect(await found(root, named ? [named] : [])).toEqual([`${code} ${path}`]);
});

test.each([
  ["a/skills/x/SKILL.md", BAD_NAME, USED],
  ["template/SKILL.md", BAD_NAME],
  ["docs/agents/x.md", BAD_NAME],
  ["agents/x.md", "Notes.\n"],
  ["a/settings.json", BAD_EVENT, USED],
  ["settings.json", json({ model: 5 })],
  [".other/hooks.json", BAD_EVENT],
  ["rules/a.mdc", BAD_GLOB, USED],
  ["fixtures/a/.cursor/rules/a.md", "Hello.\n", USED],
  [".claude/settings.json", ""],
  ["a/demo/SKILL.md", skillText(), { "b/skills/demo/SKILL.md": skillText() }],
  ["a/agents/demo.md", skillText(), { "b/agents/demo.md": skillText() }],
  [".agents/skills/demo/SKILL.md", skillText("trigger: later")],
  [
    "api/AGENTS.md",
    "## api\n\nCheck input.\n",
    { "CLAUDE.md": "Hi.\n", ".claude/rules/a.md": page("paths: [api/**]", "Check input.\n") },
  ],
  ["AGENTS.md", "Save to /opt/cursor/artifacts/a.png, never to C:\\Users\\[name]\\a.\n"],
])("%s is left alone", async (path, text, others = {}) => {
  expect(await found(project({ ...others, [path]: text }).root)).toEqual([]);
});

test("a skill that is named from elsewhere is compared with its folder", async () => {
  const { root } = project({ "skills/other/SKILL.md": skillText() });
  expect(await found(project().root, [join(root, "skills/other/SKILL.md")])).toEqual(["AGF101 skills/other/SKILL.md"]);
});

test("a named repository is a project of its own", async () => {
  const { root } = project({ "a/.git/keep": "", "a/.cursorrules": "", ...USED });
  expect(await found(root, ["a"])).toEqual(["AGF015 .cursorrules"]);
});

test("naming a file of no known kind says that it was not checked", () => {
  const { code, stderr } = project({ "notes.md": "Hello.\n" }).agf("lint", "notes.md");
  expect([code, stderr]).toEqual([
    0,
    "No tool reads a file at this path, so nothing was checked. docs/lint.md lists the files that agf checks.\n",
  ]);
});

test("a file that does not parse counts as checked", async () => {
  expect((await lint({ cwd: project({ "agents/a.md": page("name: [a\ndescription: b") }).root })).files).toBe(1);
});

test.each([
  [".agents/hooks.json", { a: { enabled: true, Stop: [run("echo")] } }, []],
  [".agents/hooks.json", { a: { Nope: [] }, b: { Stop: [run("rm -rf /")] } }, ["AGF701", "AGF502"]],
  [".agents/hooks.json", { a: { PreToolUse: [run("echo")] }, b: [] }, ["AGF702", "AGF702"]],
  [".kiro/hooks/a.json", { version: "v1", hooks: [{ trigger: "Stop", action: run("echo"), timeout: 0 }] }, []],
  [
    ".kiro/hooks/a.json",
    { version: "v1", hooks: [{ trigger: "Nope", action: run("rm -rf /"), timeout: 5 }] },
    ["AGF502", "AGF701"],
  ],
  [".kiro/hooks/a.json", { version: "v1", hooks: {} }, ["AGF702"]],
])("hooks in the shape of %s get the hook rules", async (path, data, codes) => {
  expect(await found(project({ [path]: json(data) }).root)).toEqual(codes.map((code) => `${code} ${path}`));
});

test("what agf writes for every target has no error, even once the source is gone", () => {
  const made = sample(TARGET_IDS);
  expect(made.agf("compile").code).toBe(0);
  const errors = () =>
    made
      .agf("lint", "--json")
      .json()
      .findings.filter(({ severity }) => severity === "error");
  expect(errors()).toEqual([]);
  made.remove(".agnostic-ai");
  made.remove("agnostic-ai.yaml");
  expect(errors()).toEqual([]);
});

test("a generated file is checked through its source, also when it is stale and has no marker", async () => {
  const quiet = "outputs:\n  claude: { provenance-header: false }\n";
  const made = project(source(["claude"], { "rules/a.md": "---\nglobs: '*.ts'\n---\nSee /home/dev/a.\n" }, quiet));
  made.agf("compile");
  made.write({
    ".agnostic-ai/rules/a.md": "---\nglobs: '*.ts'\n---\nText.\n",
    ".claude/rules/b.md": "See /home/dev/b.\n",
  });
  expect(await found(made.root, [])).toEqual(["AGF310 .claude/rules/b.md"]);
});

test("hooks that are offered for another tool are read in its terms", async () => {
  const { root } = project({
    "hooks/a/hooks.json": json({
      version: 1,
      hooks: { sessionStart: [{ type: "command", bash: "x", timeoutSec: 5 }] },
    }),
    "hooks/b/hooks.json": json({ version: 1, hooks: { afterFileEdit: [{ command: "x", timeout: 5 }], onSave: [] } }),
    "hooks/c/hooks.json": json({ hooks: { sessionStart: [] } }),
  });
  expect(await found(root, [])).toEqual(["AGF701 hooks/b/hooks.json", "AGF701 hooks/c/hooks.json"]);
});

test("a folder that a marketplace lists is a plugin, with no manifest of its own", async () => {
  const plugins = [{ name: "a", source: "./plugins/a/" }];
  const { root } = project({
    ".claude-plugin/marketplace.json": json({ name: "m", owner: { name: "o" }, plugins }),
    "plugins/a/.mcp.json": json({ a: { command: "x" } }),
    "plugins/a/commands/b.md": "",
  });
  expect(await found(root, [])).toEqual(["AGF015 plugins/a/commands/b.md"]);
});
