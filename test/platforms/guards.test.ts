import { expect, test } from "vitest";
import { project, source } from "../support/project.ts";
import { GIT_BASH, onWindows, runOnWindows, toWindows, WINDOWS_PATH } from "./harness/wine.ts";

const SHELLS = {
  cmd: (line) => ["cmd.exe", ["/d", "/s", "/c", `"${line}"`], { isVerbatim: true }],
  PowerShell: (line) => ["powershell", ["-NoProfile", "-Command", line], {}],
};
const HOOK = "event: PreToolUse\nmatcher: Bash\ntimeout: 60\n";
const NODE_GUARD = {
  "scripts/g.cjs":
    'if (require("fs").readFileSync(0).includes("--force")) { console.error("no force"); process.exit(2); }',
  "hooks/g.yaml": `${HOOK}command: node .agnostic-ai/scripts/g.cjs\ncommandWindows: node .agnostic-ai/scripts/g.cjs\n`,
};
const RULES = { "settings/p.yaml": 'permissions:\n  deny: ["Bash(npm publish:*)", "Read(.env)"]\n' };

function compiled(specs, targets = ["codex"]) {
  const app = project(source(targets, specs)).write({ ".env": "A=1\n", "sub/a": "" });
  app.git("init", "-q");
  expect(app.agf("compile").code).toBe(0);
  return app;
}

/** Starts Codex's first hook as Codex does on Windows, in a subfolder. Gives "allowed", or the reason for a block. */
async function verdict(app, shell, command, { file = ".codex/hooks.json", env = {} } = {}) {
  const [{ commandWindows }] = app.json(file).hooks.PreToolUse[0].hooks;
  const [program, args, options] = SHELLS[shell](commandWindows);
  const call = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command } };
  const input = JSON.stringify({ ...call, cwd: toWindows(app.path("sub")) });
  const { code, stdout, stderr } = await runOnWindows(app, program, args, { ...options, input, env, cwd: "sub" });
  if (code === 2 || /"(?:deny|block)"/.test(stdout)) return `blocked: ${stdout}${stderr}`;
  return code === 0 ? "allowed" : `failed with ${code}: ${stdout}${stderr}`;
}

test.each(Object.keys(SHELLS))("deny rules hold in %s, also when they cannot be read", async (shell) => {
  const app = compiled(RULES);
  expect(await verdict(app, shell, "npm.cmd test")).toBe("allowed");
  expect(await verdict(app, shell, "gc ..\\.ENV")).toMatch(/^blocked/);
  const rules = Object.keys(app.tree()).filter((path) => /^\.agents\/.*\.json$/.test(path));
  app.write(Object.fromEntries(rules.map((path) => [path, "<<<<<<< HEAD\n"])));
  expect(await verdict(app, shell, "npm.cmd publish")).toMatch(/^blocked/);
});

test.each(Object.keys(SHELLS))("exit 2 of a `commandWindows` blocks in %s", async (shell) => {
  expect(await verdict(compiled(NODE_GUARD), shell, "git push --force")).toMatch(/^blocked.*no force/s);
});

test("a shell guard runs in Git Bash, and blocks when there is none", async () => {
  const app = compiled({ "hooks/g.yaml": `${HOOK}command: read -r call; case $call in *--force*) exit 2;; esac\n` });
  expect(await verdict(app, "cmd", "git push", { env: GIT_BASH })).toBe("allowed");
  expect(await verdict(app, "cmd", "git push --force", { env: GIT_BASH })).toMatch(/^blocked/);
  expect(await verdict(app, "cmd", "git push")).toMatch(/^blocked.*bash/s);
});

test("a guard with `args` starts a `.cmd` program from the PATH", async () => {
  const app = compiled({ "hooks/g.yaml": `${HOOK}command: guard\nargs: [two words]\n` });
  app.write({ "bin/guard.cmd": "@echo refused %1 1>&2\r\n@exit /b 2\r\n" });
  const env = { PATH: `${toWindows(app.path("bin"))};${WINDOWS_PATH};C:\\windows\\system32` };
  expect(await verdict(app, "cmd", "ls", { env })).toMatch(/^blocked.*refused.*two words/s);
});

test("a user-level guard starts from a home folder with a space", async () => {
  const home = Object.entries({ ...NODE_GUARD, "agnostic-ai.yaml": "targets: [codex]\n" });
  const app = project(Object.fromEntries(home.map(([path, text]) => [`../Jo Doe/.agnostic-ai/${path}`, text])));
  const env = { USERPROFILE: toWindows(app.path("../Jo Doe")) };
  expect((await onWindows(app.write({ "sub/a": "" })).agf("compile", "--global", { env })).code).toBe(0);
  const file = "../Jo Doe/.codex/hooks.json";
  expect(await verdict(app, "cmd", "git push --force", { file, env })).toMatch(/^blocked.*no force/s);
});

test("`hook test` runs each tool's line in that tool's shell", async () => {
  const app = onWindows(compiled(NODE_GUARD, ["claude", "codex"]));
  const run = await app.agf("hook", "test", "g", "--bash", "git push --force", "--expect", "block", { env: GIT_BASH });
  expect(run.code, run.stdout + run.stderr).toBe(0);
});
