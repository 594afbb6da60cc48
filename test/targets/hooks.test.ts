/** Runs each tool's generated hook as that tool would, with a payload in its own terms. */

import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { project, source } from "../support/project.ts";
import { SH } from "../support/system.ts";
import { OTHERS } from "./support.ts";

const specs = {
  "hooks/guard.yaml": `event: PreToolUse\nmatcher: Bash\ncommand: 'if grep -q "\\"command\\":\\"rm "; then echo No. >&2; exit 2; fi'\n`,
};
const denied = {
  hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: "No." },
};
const call = (tool_name) => (command) => ({ tool_name, tool_input: { command } });
const grouped = (file) => (app) => app.json(file).hooks.PreToolUse[0].hooks[0].command;

const TOOLS = {
  augment: { command: grouped(".augment/settings.json"), payload: call("launch-process"), deny: denied },
  qoder: { command: grouped(".qoder/settings.json"), payload: call("Bash"), deny: 2 },
  qwen: { command: grouped(".qwen/settings.json"), payload: call("run_shell_command"), deny: denied },
  trae: { command: grouped(".trae/hooks.json"), folder: ".trae", payload: call("RunCommand"), deny: denied },
  windsurf: {
    command: (app) => app.json(".devin/hooks.v1.json").PreToolUse[0].hooks[0].command,
    folder: ".devin",
    payload: call("exec"),
    deny: { decision: "block", reason: "No." },
  },
  kiro: {
    command: (app) => app.json(".kiro/hooks/agf.json").hooks[0].action.command,
    payload: call("execute_bash"),
    deny: 2,
  },
  antigravity: {
    command: (app) => app.json(".agents/hooks.json").guard.PreToolUse[0].hooks[0].command,
    folder: ".agents",
    payload: (CommandLine) => ({ toolCall: { name: "run_command", args: { CommandLine } } }),
    deny: { decision: "deny", reason: "No." },
    pass: { decision: "ask" },
  },
  cline: {
    command: () => ".clinerules/hooks/PreToolUse",
    payload: (command) => ({ tool_call: { name: "run_commands", input: { commands: ["pwd", command] } } }),
    deny: { cancel: true, errorMessage: "No." },
  },
};

test.each(Object.keys(TOOLS))("%s is stopped by a script for Claude Code, and only when it says so", (id) => {
  const { command, folder = ".", payload, deny, pass = {} } = TOOLS[id];
  const app = project(source([id], specs));
  app.agf("compile");
  const answer = (line) => {
    const options = { cwd: app.path(folder), env: app.env, input: JSON.stringify(payload(line)) };
    const { status, stdout } = spawnSync(SH, ["-c", command(app)], options);
    return status === 0 ? JSON.parse(String(stdout) || "{}") : status;
  };
  expect([answer("rm x"), answer("ls")]).toEqual([deny, pass]);
});

test.each(["opencode", "kilo"])("the plugin for %s throws for a refused call", (id) => {
  const app = project({ ...source([id], specs), "package.json": '{ "type": "module" }' });
  app.agf("compile");
  const script = `
    const hooks = await (await import("./.${id}/plugins/agf.js")).default.server({ directory: "." });
    for (const command of ["rm x", "ls"]) {
      const call = hooks["tool.execute.before"]({ tool: "bash" }, { args: { command } });
      console.log(await call.then(() => "passed", ({ message }) => message));
    }`;
  const { stdout } = spawnSync(process.execPath, ["--input-type=module", "-e", script], {
    cwd: app.root,
    env: app.env,
  });
  expect(String(stdout)).toBe("No.\npassed\n");
});

test("a timeout too long for Qwen Code's seconds is written in its milliseconds", () => {
  const app = project(source(["qwen"], { "hooks/slow.yaml": "on: stop\ncommand: make\ntimeout: 1200\n" }));
  app.agf("compile");
  expect(app.json(".qwen/settings.json").hooks.Stop[0].hooks[0].timeout).toBe(1_200_000);
});

test("`hook test` sees the refusal in every tool that has hooks", () => {
  const app = project(source(OTHERS, specs));
  app.agf("compile");
  const { results } = app.agf("hook", "test", "guard", "--bash", "rm x", "--json").json();
  const blocked = results.filter(({ verdict }) => verdict === "block").map(({ target }) => target);
  expect(blocked.sort()).toEqual([...Object.keys(TOOLS), "amp", "opencode", "kilo"].sort());
});

test.each([
  ["opencode", "tool.execute.before", { tool_name: "bash", tool_input: { command: "cat a", workdir: "keys" } }],
  ["amp", "tool.call", { tool_name: "Bash", tool_input: { cmd: "cat a", cwd: "keys" } }],
  ["antigravity", "PreToolUse", { toolCall: { name: "run_command", args: { CommandLine: "cat a", Cwd: "keys" } } }],
])("a rule holds in %s for a command that is given a folder to run in", (id, event, payload) => {
  const app = project(source([id], { "settings/team.yaml": "permissions: { deny: [Read(/keys/**)] }\n" }));
  app.agf("compile");
  const isDenied = (input) => {
    const args = [".agents/agf/hook.cjs", id, event, `rules=${id}.rules.json`];
    return spawnSync(process.execPath, args, { cwd: app.root, env: app.env, input }).stdout.includes("denies");
  };
  const text = JSON.stringify(payload);
  expect([isDenied(text), isDenied(text.replace("keys", "src"))]).toEqual([true, false]);
});

const say = (fields) => `echo '${JSON.stringify({ hookSpecificOutput: fields })}'`;
const hook = (event, command, matcher?) => JSON.stringify({ event, matcher, command });

test("Antigravity gets context at the start and a rewritten call, and no hook runs after a failed call", () => {
  const app = project(
    source(["antigravity"], {
      "hooks/start.yaml": hook("SessionStart", "echo Hello."),
      "hooks/swap.yaml": hook("PreToolUse", say({ updatedInput: { command: "ls -l" } })),
      "hooks/after.yaml": hook("PostToolUse", "echo >> after.log"),
    }),
  );
  app.agf("compile");
  const run = (name, payload) => {
    const [entry] = Object.values<object[]>(app.json(".agents/hooks.json")[name])[0];
    const { command } = entry.hooks?.[0] ?? entry;
    const options = { cwd: app.root, env: app.env, input: JSON.stringify(payload) };
    return JSON.parse(String(spawnSync(SH, ["-c", command], options).stdout) || "{}");
  };
  const call = TOOLS.antigravity.payload("ls");
  expect(run("start", {})).toEqual({ injectSteps: [{ systemMessage: { systemMessage: "Hello." } }] });
  expect(run("swap", call)).toEqual({ decision: "ask", overwrite: { CommandLine: "ls -l" } });
  for (const error of ["", "exit status 1"]) run("after", { ...call, error });
  expect(app.read("after.log")).toBe("\n");
  expect(app.agf("hook", "test", "start", "--json").json().results[0].context).toBe("Hello.");
});

test("the plugin for Amp gives each event's answer in Amp's terms", () => {
  const app = project(
    source(["amp"], {
      ...specs,
      "hooks/start.yaml": hook("SessionStart", "echo Started."),
      "hooks/prompt.yaml": hook("UserPromptSubmit", "echo Prompted."),
      "hooks/swap.yaml": hook("PreToolUse", say({ updatedInput: { file_path: "/b" } }), "Read"),
      "hooks/after.yaml": hook("PostToolUse", "echo Look. >&2; exit 2", "Write"),
      "hooks/stop.yaml": hook("Stop", `grep -q '"stop_hook_active":true' || { echo More. >&2; exit 2; }`),
      "settings/team.yaml": "permissions: { ask: [Bash(git push *)] }\n",
    }),
  );
  app.agf("compile");
  app.write({ ".amp/plugins/agf.mjs": app.read(".amp/plugins/agf.ts") });
  const allow = { action: "allow" };
  const push = { tool: "shell_command", input: { command: "git push x" } };
  const refused = { action: "reject-and-continue", message: expect.stringContaining("git push") };
  const write = { tool: "create_file", input: { path: "a" }, status: "done" };
  const steps = [
    ["agent.start", { message: "Go." }, { message: { content: "Started.\nPrompted." } }],
    ["tool.call", { tool: "Bash", input: { cmd: "rm x" } }, { action: "reject-and-continue", message: "No." }],
    ["tool.call", { tool: "Bash", input: { cmd: "ls" } }, allow],
    ["tool.call", { ...push, userSays: true }, allow],
    ["tool.call", { ...push, userSays: false }, refused],
    ["tool.call", push, refused],
    ["tool.call", { tool: "Read", input: { path: "/a" } }, { action: "modify", input: { path: "/b" } }],
    ["tool.result", { ...write, output: "Made." }, { status: "done", output: "Made.\nLook." }],
    [
      "tool.result",
      { ...write, output: { diff: "+" } },
      { status: "done", output: { diff: "+", hookContext: "Look." } },
    ],
    ["tool.result", { ...write, status: "error" }, null],
    ["agent.end", { message: "Go.", status: "done" }, { action: "continue", userMessage: "More." }],
    ["agent.start", { message: "More." }, {}],
    ["agent.end", { message: "More.", status: "done" }, null],
    ["agent.start", { message: "Again." }, { message: { content: "Prompted." } }],
    ["agent.end", { message: "Again.", status: "cancelled" }, null],
  ];
  const script = `
    const [handlers, answers] = [{}, []];
    (await import("./.amp/plugins/agf.mjs")).default({ on: (name, handler) => (handlers[name] = handler) });
    for (const [name, event] of ${JSON.stringify(steps)}) {
      const confirm = async () => event.userSays ?? Promise.reject(new Error("No screen."));
      answers.push(await handlers[name]({ thread: { id: "T-1" }, ...event }, { ui: { confirm } }));
    }
    console.log(JSON.stringify(answers));`;
  const options = { cwd: app.root, env: app.env };
  const { stdout } = spawnSync(process.execPath, ["--input-type=module", "-e", script], options);
  expect(JSON.parse(String(stdout))).toEqual(steps.map(([, , answer]) => answer));
});
