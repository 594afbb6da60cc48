import { expect, it } from "vitest";
import { TARGETS } from "../../targets/index.ts";
import { project, source } from "../support/project.ts";
import { adopt, hooks, json, page, plan } from "./support.ts";

it.each([
  [["claude", "cursor"], "opencode", ["claude", "cursor", "opencode"]],
  [["claude", "cursor"], "claude", ["claude", "cursor"]],
])("adds to the targets %j with `-t %s`, and drops none", async (former, target, all) => {
  const p = project(source(former, { "rules/ts.md": page("globs: '*.ts'") }));
  p.agf("compile");
  const before = p.tree();
  expect((await adopt(p, { target })).targets).toEqual(all);
  expect((await plan(p)).targets).toEqual(all);
  expect(Object.keys(p.tree())).toEqual(expect.arrayContaining(Object.keys(before)));
});

it("does not take the root for a nested project", async () => {
  const p = project({ ...source(["claude"], { "AGNOSTIC_AI.md": "Use pnpm.\n" }), ".claude/commands/go.md": "Go.\n" });
  await adopt(p);
  expect(p.read("CLAUDE.md")).toContain("Use pnpm.");
});

const FLAT = { hooks: { PreToolUse: [{ command: "./a.sh" }] } };

it.each([
  [".codex/hooks.json", FLAT, "a hook on PreToolUse"],
  [".codex/hooks.json", hooks("Stop", "./a.sh"), undefined],
  [".claude/settings.json", { hooks: { ...FLAT.hooks, ...hooks("Stop", "./b.sh") } }, "a hook on PreToolUse"],
  [".cursor/hooks.json", { version: 1, hooks: { afterLunch: [{ command: "./a.sh" }] } }, "a hook on afterLunch"],
  [".cursor/mcp.json", { servers: { a: { command: "a" } } }, undefined],
])("lists what gives no item in %s: %j", async (path, data, entry) => {
  const p = project({ "AGENTS.md": "Be brief.\n", [path]: json(data) });
  const { left } = await adopt(p, { target: "claude,codex,cursor" });
  expect(left.map((one) => [one.path, one.entry])).toEqual([[path, entry]]);
});

it("does not list an empty file of servers, plain settings, or its own hooks", async () => {
  const p = project({
    ".cursor/mcp.json": json({ mcpServers: {} }),
    ".gemini/settings.json": json({ ui: { theme: "x" } }),
    ".claude/settings.json": json({ hooks: hooks("Stop", "./a.sh"), permissions: { deny: ["Bash(rm *)"] } }),
  });
  const { left } = await adopt(p, { target: TARGETS.map(({ id }) => id), shareHooks: true });
  expect([left, (await plan(p)).left]).toEqual([[], []]);
});

it("says where the text of a removed instruction file goes, and which spec still names the file", async () => {
  const p = project({
    "AGENTS.md": "Shared.\n\nFor Codex.\n",
    "CLAUDE.md": "Shared.\n",
    "api/CLAUDE.md": "For the API.\n",
    ".claude/agents/a.md": page(
      "name: a\ndescription: A.",
      "Read `CLAUDE.md`, ./api/CLAUDE.md. Not ~/CLAUDE.md or web/CLAUDE.md.\n",
    ),
  });
  expect((await adopt(p, { target: "claude,codex,copilot" })).notes).toEqual([
    "CLAUDE.md is removed, and Claude Code gets its text from .claude/CLAUDE.md.",
    "api/CLAUDE.md is removed, and Claude Code gets its text from .claude/rules/api.md.",
    ".agnostic-ai/agents/a.md names CLAUDE.md, which is removed; the same applies to 1 other mention. Search the source for such paths.",
  ]);
});

it("shows the changes with --diff, and writes nothing", () => {
  const p = project({ ".cursorrules": "Be brief.\n" });
  const before = p.tree();
  const { code, stdout } = p.agf("adopt", "--move", "--diff");
  const diffs = stdout.split(/^(?=--- )/m);
  expect([code, p.tree()]).toEqual([0, before]);
  expect(diffs.filter((diff) => /^.*cursorrules|\+\+\+ .*AGNOSTIC/.test(diff))).toEqual([
    "--- a/.cursorrules\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-Be brief.\n",
    "--- /dev/null\n+++ b/.agnostic-ai/AGNOSTIC_AI.md\n@@ -0,0 +1,1 @@\n+Be brief.\n",
  ]);
  expect(stdout.endsWith(`\n\n${p.agf("adopt", "--move").stdout}`)).toBe(true);
  expect([p.agf("adopt", "--move", "--diff", "--apply").code, p.tree()]).toEqual([2, before]);
});
