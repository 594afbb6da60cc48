import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { emitGuards } from "../../src/emit/guards/index.ts";
import { readGuards } from "../../src/read/guards.ts";
import { parseJson } from "../../src/syntax/json.ts";
import { targetsNamed } from "../../targets/index.ts";
import { FIVE, project, source } from "../support/project.ts";
import { SH } from "../support/system.ts";
import { emitted } from "./support.ts";

const SPECS = {
  "hooks/guard.yaml": "on: before-tool\nmatch: shell\ncommand: .agnostic-ai/scripts/guard.sh\n",
  "scripts/guard.sh*": "#!/bin/sh\necho Refused. >&2\nexit 2\n",
  "settings/team.yaml": "permissions:\n  deny: ['Bash(curl *)', Read(.env)]\n  ask: ['Bash(git push *)']\n",
  "ignore/build.md": "dist/\n",
};

test("a hook still works after eject", () => {
  const app = project(source(FIVE, SPECS));
  expect([app.agf("compile").code, app.agf("eject").code]).toEqual([0, 0]);
  app.remove(".agnostic-ai");
  const [{ command }] = app.json(".gemini/settings.json").hooks.BeforeTool[0].hooks;
  const input = JSON.stringify({ tool_name: "run_shell_command", tool_input: { command: "ls" } });
  const { stdout } = spawnSync(SH, ["-c", command], { cwd: app.root, env: app.env, input, encoding: "utf8" });
  expect(JSON.parse(stdout)).toEqual({ decision: "block", reason: "Refused." });
});

test("without the specs, every file is as it was before", () => {
  const mine = { ".cursorignore": ".env\n", ".codex/hooks.json": '{ "description": "mine" }\n' };
  const app = project({ ...source(FIVE, SPECS), ...mine });
  expect([app.agf("compile").code, app.agf("compile", "--check").code]).toEqual([0, 0]);
  for (const folder of ["hooks", "settings", "ignore"]) app.remove(`.agnostic-ai/${folder}`);
  expect(app.agf("compile").code).toBe(0);
  expect(Object.fromEntries(Object.entries(app.tree()).filter(([path]) => !path.includes("agnostic-ai")))).toEqual(
    mine,
  );
});

test("a tool that keys its hooks by name needs only data", async () => {
  const { built } = await emitted(["gemini"], { "hooks/bye.yaml": { event: "AfterAgent", command: "a" } });
  const [gemini] = targetsNamed(["gemini"]);
  const target = { ...gemini, hooks: { ...gemini.hooks, at: ["NAME"] } };
  const emission = { ...built, targets: [target], markers: true, outputs: [] };
  emitGuards(emission);
  expect(emission.outputs.map(({ at }) => at)).toEqual([["bye", "AfterAgent", { where: { matcher: null } }, "hooks"]]);
  const text = JSON.stringify({ bye: { enabled: true, AfterAgent: [{ hooks: [emission.outputs[0].value] }] } });
  const drafts = readGuards(target, parseJson({ path: target.hooks.file, text }));
  expect(drafts.map(({ draft }) => draft.document.data)).toEqual([
    { event: "AfterAgent", target: "gemini", command: "a" },
  ]);
});

test.each([
  ['for f in "$(dirname "$0")"/checks.d/*; do . "$f"; done', ["a/checks.d/1.sh", "a/checks.d/deep/2.sh"]],
  ['for f in "$(dirname "$0")"/check-*; do . "$f"; done', ["a/check-push.sh"]],
  ['. "$(dirname "$0")/../lib/common.sh"', ["lib/common.sh", "lib/more.sh"]],
  ["# for gemini", []],
  ["# Checks the lib", []],
  ['case "$f" in src/*.sh | */*.sh) exit 2 ;; esac', []],
])("the script `%s` is copied with %j", async (line, helpers) => {
  const all = "a/checks.d/1.sh a/checks.d/deep/2.sh a/check-push.sh a/.venv/x lib/common.sh lib/more.sh gemini/b.sh";
  const { files } = await emitted(["claude"], {
    "hooks/guard.yaml": { on: "before-tool", command: "sh .agnostic-ai/scripts/a/guard.sh" },
    "scripts/a/guard.sh": line,
    ...Object.fromEntries(all.split(" ").map((path) => [`scripts/${path}`, ""])),
  });
  const copied = Object.keys(files).flatMap((path) => path.split(".claude/hooks/").slice(1));
  expect(copied).toEqual(["a/guard.sh", ...helpers].sort());
});

test.each([
  ["copilot", "AGF201"],
  ["cursor", "AGF203"],
])("below the git root, --from says that %s does not run the original hooks either", (id, code) => {
  const hooks = { Stop: [{ hooks: [{ type: "command", command: "echo done" }] }] };
  const app = project({ "web/.claude/settings.json": JSON.stringify({ hooks }), "web/agnostic-ai.yaml": "" });
  const lost = () =>
    app
      .agf("compile", "--from", "claude", "-t", id, "--json", { cwd: "web" })
      .json()
      .diagnostics.filter(({ feature }) => feature === "hook.below-git-root");
  expect(lost()).toEqual([]);
  app.git("init", "-q");
  expect(lost()).toMatchObject([{ code }]);
});

test("a project below the git root is told what Copilot loses there, also when the cache is warm", () => {
  const files = Object.entries(source(["claude", "copilot"], SPECS));
  const app = project(Object.fromEntries(files.map(([path, text]) => [`web/${path}`, text])));
  const lost = (command) =>
    app
      .agf(command, "--json", { cwd: "web" })
      .json()
      .diagnostics.flatMap(({ code, path, message }) => (message.includes("git root") ? `${code} ${path}` : []));
  const all = ["hooks/guard.yaml", "ignore/build.md", "settings/team.yaml"].map(
    (path) => `AGF201 .agnostic-ai/${path}`,
  );
  expect(lost("compile")).toEqual([]);
  app.git("init", "-q");
  expect([lost("compile").sort(), lost("doctor").sort()]).toEqual([all, all]);
  app.git("-C", "web", "init", "-q");
  expect(lost("compile")).toEqual([]);
});

test("no string in Cursor's hooks file has a comment mark, not even one of the user's", () => {
  const mine = (command) =>
    `{\n  // see https://example.com\n  "hooks": { "stop": [{ "command": "${command}" }] }\n}\n`;
  const app = project({
    ...source(["cursor"], { "hooks/h.yaml": "event: afterFileEdit\ncommand: fmt src/**/*.ts https://a.example\n" }),
    ".cursor/hooks.json": mine("notify https://b.example"),
  });
  // Cursor's own way to read the file.
  const hooks = () => JSON.parse(app.read(".cursor/hooks.json").replace(/\/\/.*|\/\*[\s\S]*?\*\//g, "")).hooks;
  const expected = {
    stop: [{ command: "notify https://b.example" }],
    afterFileEdit: [{ command: "fmt src/**/*.ts https://a.example" }],
  };
  expect([app.agf("compile").code, hooks(), app.agf("compile", "--check").code]).toEqual([0, expected, 0]);
  expect(app.read(".cursor/hooks.json")).toContain("// see https://example.com");
  app.write({ ".cursor/hooks.json": app.read(".cursor/hooks.json").replaceAll("\\u002f", "/") });
  expect([app.agf("compile", "--check").code, app.agf("compile").code, hooks()]).toEqual([1, 0, expected]);
});

test("a guard in Codex's own terms keeps its exit code on Windows", async () => {
  const hook = { event: "PreToolUse", target: "codex", command: "a", commandWindows: "node a.js" };
  const { files } = await emitted(["codex"], { "hooks/h.yaml": hook });
  const [{ commandWindows }] = files[".codex/hooks.json"].hooks.PreToolUse[0].hooks;
  expect(commandWindows).toBe("node a.js ; exit $LASTEXITCODE");
});
