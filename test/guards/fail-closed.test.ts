/** The hook for a deny rule must refuse a call when it cannot check it, in each shell that may start it. */

import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import which from "which";
import { TARGETS } from "../../targets/index.ts";
import { IS_WINDOWS } from "../support/system.ts";
import { emitted } from "./support.ts";

const RULES = { "settings/s.yaml": { permissions: { deny: ["Bash(npm publish *)", "Bash(a * b)"] } } };
const withHooksFile = TARGETS.filter(({ hooks }) => hooks?.adapter && !hooks.runner && !hooks.adapter.failClosed);
const SHELLS = { sh: ["-c"], bash: ["-c"], pwsh: ["-NoProfile", "-Command"] };

function linesIn(value, key) {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, inner]) => (name === key ? inner : linesIn(inner, key)));
}

/** A folder with the programs that a shell script needs, and without Node. */
function pathWithoutNode(app) {
  mkdirSync(app.path("bin"));
  for (const name of ["dirname", "basename"]) symlinkSync(which.sync(name), app.path(`bin/${name}`));
  return app.path("bin");
}

function start(app, shell, line, env = {}) {
  const options = { cwd: app.root, env: { ...app.env, ...env }, input: "{}", encoding: "utf8" } as const;
  return spawnSync(which.sync(shell), [...SHELLS[shell], line], options);
}

// PowerShell takes a second to start, so it gets one target for each kind of line.
const cases = withHooksFile.flatMap(({ id, hooks }) =>
  Object.entries(hooks.adapter.launch).flatMap(([key, { quoting }]) => {
    const triesPowerShell = ["codex", "gemini"].includes(id) && quoting !== "posix";
    const shells = [hooks.shells?.posix === "bash" ? "bash" : "sh", ...(triesPowerShell ? ["pwsh"] : [])];
    // These tools enforce the rules by themselves.
    return ["claude", "qwen", "qoder"].includes(id) ? [] : shells.map((shell) => [id, key, shell, hooks.file]);
  }),
);

test.skipIf(IS_WINDOWS).for(cases)("%s's `%s` in %s", async ([id, key, shell, file], { skip }) => {
  // `.ci/run` installs PowerShell, and sets this variable so that no case is skipped there.
  skip(!process.env.AGF_ALL_SHELLS && !which.sync(shell, { nothrow: true }), `${shell} is not on the PATH`);
  const app = await emitted([id], RULES);
  const [line] = linesIn(app.files[file], key);
  const outcome = ({ status, stderr }, cause) => [status, stderr.includes(cause)];
  expect(start(app, shell, line).status).toBe(0);
  expect(outcome(start(app, shell, line, { PATH: pathWithoutNode(app) }), "node")).toEqual([2, true]);
  app.write({ ".agents/agf/hook.cjs": "<<<<<<< HEAD\n" });
  expect(outcome(start(app, shell, line), "hook.cjs")).toEqual([2, true]);
});

test.skipIf(IS_WINDOWS)(
  "Claude Code keeps its own rules without Node, so its hook reports the failure and refuses nothing",
  async () => {
    const app = await emitted(["claude"], RULES);
    const [line] = linesIn(app.files[".claude/settings.json"], "command");
    const { status, stderr } = start(app, "sh", line, { PATH: pathWithoutNode(app) });
    expect([status, stderr]).toEqual([127, expect.stringContaining("node")]);
  },
);

test("Cursor refuses by its own key, and so gets an answer for every call", async () => {
  const app = await emitted(["cursor"], RULES);
  const [{ command, failClosed }] = app.files[".cursor/hooks.json"].hooks.beforeShellExecution;
  const reply = (line) => app.run(`${command} <<'EOF'\n${JSON.stringify({ command: line })}\nEOF`, "").reply;
  expect([failClosed, reply("ls"), reply("npm publish").permission]).toEqual([true, {}, "deny"]);
});

test.skipIf(IS_WINDOWS)("Cline's script refuses the call without Node", async () => {
  const app = await emitted(["cline"], RULES);
  const { reply } = app.run(`PATH='${pathWithoutNode(app)}' .clinerules/hooks/PreToolUse`, {});
  expect(reply).toEqual({ cancel: true, errorMessage: expect.stringContaining("node is not on the PATH") });
});

test("a plugin refuses the call when the adapter is broken", async () => {
  const app = await emitted(["amp"], RULES);
  app.write({ ".agents/agf/hook.cjs": "<<<<<<< HEAD\n" });
  copyFileSync(app.path(".amp/plugins/agf.ts"), app.path(".amp/plugins/agf.mjs"));
  const code = `import plugin from "./.amp/plugins/agf.mjs";
    plugin({ on: (name, run) => name === "tool.call" && run({ thread: {} }, {}).then((reply) => console.log(JSON.stringify(reply))) });`;
  app.write({ "amp.mjs": code });
  expect(app.run("node amp.mjs", "").reply).toEqual({
    action: "reject-and-continue",
    message: expect.stringContaining("broken"),
  });
});

test.skipIf(IS_WINDOWS)("a hook on `Stop` that cannot start does not keep the agent going", async () => {
  const app = await emitted(["codex"], { "hooks/h.yaml": { on: "stop", command: "true", failClosed: true } });
  const [line] = linesIn(app.files[".codex/hooks.json"], "command");
  expect(start(app, "sh", line, { PATH: pathWithoutNode(app) }).status).toBe(127);
});
