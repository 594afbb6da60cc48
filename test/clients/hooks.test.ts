import { describe, expect, test } from "vitest";
import { SERVER_RECORDER } from "../../src/verify/session/recorders.ts";
import { count } from "../support/count.ts";
import { FIVE, project, source } from "../support/project.ts";
import { CLIENTS, runClient } from "./support.ts";

/** Written for Claude Code alone. It logs its payload, then answers as `replies.json` says for a word in it. */
const SCRIPT = `
const fs = require("node:fs");
const text = fs.readFileSync(0, "utf8");
const [payload, root, name] = [JSON.parse(text), process.env.CLAUDE_PROJECT_DIR, process.argv[2]];
fs.appendFileSync(root + "/hooks.log", JSON.stringify({ name, args: process.argv.slice(3), root, ...payload }) + "\\n");
const replies = JSON.parse(fs.readFileSync(root + "/replies.json", "utf8"))[name] ?? {};
const about = JSON.stringify(payload.tool_input ?? { again: payload.stop_hook_active });
const { json, stdout = "", stderr = "", exit = 0, sleep = 0 } = Object.entries(replies).find(([word]) => about.includes(word))?.[1] ?? {};
process.stdout.write(json ? JSON.stringify(json) : stdout);
process.stderr.write(stderr);
setTimeout(() => process.exit(exit), sleep);
`;

const own = (hookEventName, fields) => ({ json: { hookSpecificOutput: { hookEventName, ...fields } } });

/** A compiled project in a folder whose name has a space and quotes. */
function compiled(hooks, replies = {}, { specs = {}, files = {}, folder = "my team's $app" } = {}) {
  const command = (name) => `node "$CLAUDE_PROJECT_DIR/hook.cjs" ${name}`;
  const pages = Object.entries<object>(hooks).map(([name, hook]) => [
    `hooks/${name}.yaml`,
    JSON.stringify({ command: command(name), ...hook }),
  ]);
  const tree = {
    ...source(FIVE, { ...Object.fromEntries(pages), ...specs }),
    "hook.cjs": SCRIPT,
    "replies.json": JSON.stringify(replies),
    "hooks.log": "",
    ...files,
  };
  const outer = project(Object.fromEntries(Object.entries(tree).map(([path, text]) => [`${folder}/${path}`, text])));
  expect(outer.agf("compile", { cwd: folder }).code).toBe(0);
  const lines = () => outer.read(`${folder}/hooks.log`).split("\n").filter(Boolean);
  return {
    outer,
    root: outer.path(folder),
    git: (...args) => outer.git("-C", folder, ...args),
    path: (path) => outer.path(`${folder}/${path}`),
    has: (path) => outer.has(`${folder}/${path}`),
    read: (path) => outer.read(`${folder}/${path}`),
    calls: (name) =>
      lines()
        .map((line) => JSON.parse(line))
        .filter((call) => call.name === name),
  };
}

const shell = { event: "PreToolUse", matcher: "Bash" };
const touch = (name) => ({ shell: `touch ${name}` });

describe.each(CLIENTS)("%s", (id) => {
  test("does as a hook says before a tool call", async () => {
    const decide = (permissionDecision, permissionDecisionReason) =>
      own("PreToolUse", { permissionDecision, permissionDecisionReason });
    const replies = {
      "exit-2": { exit: 2, stderr: "MARK_STDERR" },
      "bare-2": { exit: 2 },
      "exit-1": { exit: 1, stderr: "MARK_FAILURE" },
      "exit-3": { exit: 3, stderr: "MARK_FAILURE" },
      chatter: { stdout: "MARK_CHATTER" },
      blocked: { json: { decision: "block", reason: "MARK_BLOCK", unknown: true } },
      denied: decide("deny", "MARK_DENY"),
      "denied-1": { ...decide("deny", "MARK_DENY"), exit: 1 },
      allowed: decide("allow", "Fine."),
      informed: own("PreToolUse", { additionalContext: "MARK_CONTEXT" }),
      before: own("PreToolUse", { permissionDecision: "allow", updatedInput: { command: "touch after" } }),
      slow: {},
      // Without a terminal, a question ends Gemini CLI's run, so this comes last.
      asked: decide("ask", "MARK_ASK"),
    };
    const names = Object.keys(replies);
    // Only the hook that is to run out of time has a limit.
    const app = compiled(
      { guard: shell, late: { ...shell, if: "Bash(touch slow)", timeout: 5 } },
      { guard: replies, late: { "": { exit: 2, sleep: 60_000 } } },
    );
    const { last } = await runClient(id, app, { script: names.map(touch) });

    expect(
      app
        .calls("guard")
        .map(({ tool_name, tool_input, root, hook_event_name }) => [
          hook_event_name,
          tool_name,
          tool_input.command,
          root,
        ]),
    ).toEqual(names.map((name) => ["PreToolUse", "Bash", `touch ${name}`, app.root]));
    expect([...names, "after"].filter(app.has)).toEqual([
      "exit-1",
      "exit-3",
      "chatter",
      "allowed",
      "informed",
      "slow",
      "after",
    ]);
    const told = ["STDERR", "BLOCK", "DENY", "CONTEXT", "CHATTER", "FAILURE"].filter((mark) =>
      last.includes(`MARK_${mark}`),
    );
    expect(told).toEqual(["STDERR", "BLOCK", "DENY", ...(id === "gemini" ? [] : ["CONTEXT"])]);
  });

  test("gives a hook each changed file by its absolute path, and the model what it says afterwards", async () => {
    const app = compiled(
      { before: { on: "before-tool", match: "edit" }, after: { on: "after-edit" } },
      {
        before: { "locked.txt": { exit: 2, stderr: "MARK_LOCKED" } },
        after: {
          "a.txt": { exit: 2, stderr: "MARK_STDERR" },
          "b.txt": { json: { decision: "block", reason: "MARK_BLOCK" } },
          "old.txt": own("PostToolUse", { additionalContext: "MARK_CONTEXT" }),
        },
      },
      { files: { "old.txt": "one\n" } },
    );
    const script = [
      { patch: { "a.txt": "a\n", "src/b.txt": "b\n" } },
      { read: "old.txt" },
      { edit: "old.txt", from: "one", to: "two" },
      { write: "locked.txt" },
    ];
    const { last } = await runClient(id, app, { script, model: id === "copilot" ? "gpt-5.4" : undefined });

    const seen = (name) =>
      app
        .calls(name)
        .map(({ tool_name, tool_input: input }) => [tool_name, input.file_path, input.content ?? input.new_string])
        .sort();
    const changed = [
      ["Edit", app.path("old.txt"), "two"],
      ["Write", app.path("a.txt"), "a\n"],
      ["Write", app.path("src/b.txt"), "b\n"],
    ];
    expect(seen("after")).toEqual(changed);
    expect(seen("before")).toEqual([...changed, ["Write", app.path("locked.txt"), "written\n"]].sort());
    expect([app.read("old.txt"), app.has("locked.txt")]).toEqual(["two\n", false]);
    expect(["LOCKED", "STDERR", "BLOCK", "CONTEXT"].filter((mark) => !last.includes(`MARK_${mark}`))).toEqual([]);
  });

  test("runs the hooks of a session once each, adds their context, and goes on after a blocked stop", async () => {
    const app = compiled(
      {
        start: { event: "SessionStart", matcher: "startup|clear" },
        resume: { event: "SessionStart", matcher: "resume" },
        prompt: { on: "prompt-submit" },
        stop: { on: "stop" },
        end: { on: "session-end", timeout: 60 },
        elsewhere: { on: "stop", "targets-exclude": [id] },
      },
      {
        start: { "": { stdout: "MARK_START" } },
        prompt: { "": own("UserPromptSubmit", { additionalContext: "MARK_PROMPT" }) },
        stop: { '"again":false': { exit: 2, stderr: "MARK_STOP" } },
      },
    );
    const { first, last } = await runClient(id, app);

    expect([count(first, "MARK_START"), count(first, "MARK_PROMPT"), count(first, "MARK_STOP")]).toEqual([1, 1, 0]);
    expect(last).toContain("MARK_STOP");
    expect(app.calls("start").map(({ source }) => source)).toEqual(["startup"]);
    expect(app.calls("prompt")[0].prompt).toContain("AGF_SCRIPTED_RUN");
    expect(app.calls("stop").map((call) => call.stop_hook_active)).toEqual([false, true]);
    expect(["end", "resume", "elsewhere"].map((name) => app.calls(name).length)).toEqual([1, 0, 0]);
  });

  test("sends nothing to the model when a hook blocks the prompt", async () => {
    const app = compiled({ prompt: { on: "prompt-submit" } }, { prompt: { "": { exit: 2, stderr: "No." } } });
    const { requests } = await runClient(id, app);
    expect([app.calls("prompt").length, requests.filter(({ thread }) => thread)]).toEqual([1, []]);
  });

  test("matches reads, MCP tools and subagents by Claude Code's names", async () => {
    const server = { command: "node", args: ["server.cjs", "MARK_PONG"] };
    const app = compiled(
      {
        read: { on: "before-tool", match: "read" },
        mcp: { on: "before-tool", match: "mcp:my-shop" },
        other: { event: "PreToolUse", matcher: "mcp__my__.*|mcp__my-shop__pong" },
        agent: { event: "PreToolUse", matcher: "Task" },
        prompt: { on: "prompt-submit" },
        stop: { on: "stop" },
        started: { event: "SubagentStart", matcher: "helper" },
        stopped: { event: "SubagentStop" },
      },
      { mcp: { refuse: { exit: 2, stderr: "MARK_REFUSED" } } },
      {
        specs: {
          "mcps/my-shop.yaml": JSON.stringify(server),
          "agents/helper.md": "---\ndescription: Helps.\n---\nHelp.\n",
        },
        files: { "server.cjs": SERVER_RECORDER, "a.txt": "a\n" },
      },
    );
    const script = [
      { read: "a.txt" },
      { mcp: "my-shop", tool: "ping", input: { note: "refuse" } },
      { subagent: "helper" },
    ];
    const { last } = await runClient(id, app, { script });

    const seen = (name, key) => app.calls(name).map(({ tool_name, tool_input }) => [tool_name, tool_input[key]]);
    expect(seen("read", "file_path")).toEqual(id === "codex" ? [] : [["Read", app.path("a.txt")]]);
    expect(seen("mcp", "note")).toEqual([["mcp__my-shop__ping", "refuse"]]);
    expect(seen("agent", "subagent_type")).toEqual([["Agent", "helper"]]);
    expect([last.includes("MARK_REFUSED"), last.includes("MARK_PONG")]).toEqual([true, false]);
    expect(["other", "prompt", "stop"].map((name) => app.calls(name).length)).toEqual([0, 1, 1]);
    const agents = [...app.calls("started"), ...app.calls("stopped")].map((call) => call.agent_type);
    expect(agents).toEqual(id === "gemini" ? [] : ["helper", "helper"]);
  });

  test("carries out args, lists of commands, scripts, if, env, cwd, decision and failClosed", async () => {
    const tricky = [`it's "$HOME" 100% \${X:-y} \`id\` a\\b`, ""];
    const app = compiled(
      {
        args: {
          ...shell,
          if: "Bash(touch first)",
          command: "node",
          args: ["${CLAUDE_PROJECT_DIR}/hook.cjs", "args", ...tricky],
        },
        list: {
          ...shell,
          if: "Bash(touch first)",
          command: [".agnostic-ai/scripts/log.sh one", ".agnostic-ai/scripts/log.sh two"],
        },
        where: { ...shell, cwd: "sub", env: { WORD: "$1 word" }, command: 'echo "$WORD" > where.txt' },
        decide: { on: "before-tool", match: "shell", decision: "stdout" },
        strict: { ...shell, failClosed: true },
      },
      {
        decide: { second: { json: { decision: "deny", reason: "MARK_DECIDED" } }, third: { stdout: "not JSON" } },
        strict: { fourth: { exit: 1 } },
      },
      {
        specs: { "scripts/log.sh*": '#!/bin/sh\nexec node "$CLAUDE_PROJECT_DIR/hook.cjs" list "$1"\n' },
        files: { "sub/keep": "" },
      },
    );
    const names = ["first", "second", "third", "fourth"];
    const { last } = await runClient(id, app, { script: names.map(touch) });

    expect(app.calls("args").map(({ args }) => args)).toEqual([tricky]);
    expect(
      app
        .calls("list")
        .flatMap(({ args }) => args)
        .sort(),
    ).toEqual(["one", "two"]);
    expect(app.read("sub/where.txt")).toBe("$1 word\n");
    expect([names.filter(app.has), last.includes("MARK_DECIDED")]).toEqual([["first"], true]);
  });

  test("runs a hook in its own terms untranslated, with the root's variable", async () => {
    const native = {
      claude: ["PreToolUse", "Bash"],
      codex: ["PreToolUse", "Bash"],
      gemini: ["BeforeTool", "run_shell_command"],
      copilot: ["preToolUse", "bash"],
    };
    const [event, matcher] = native[id];
    const app = compiled({ mine: { event, matcher, target: id }, claudes: { ...shell, target: "claude" } });
    await runClient(id, app, { script: [touch("a")] });
    expect(app.calls("mine").map((call) => [call.tool_name ?? call.toolName, call.root])).toEqual([
      [matcher, app.root],
    ]);
    expect(app.calls("claudes").length).toBe(id === "claude" ? 1 : 0);
  });

  test("finds the root without git, and with double quotes in its path", async () => {
    const app = compiled({ guard: shell }, { guard: { "": { exit: 2 } } }, { folder: 'a "b" c' });
    await runClient(id, { ...app, git() {} }, { script: [touch("a")] });
    expect([app.calls("guard").map(({ root }) => root), app.has("a")]).toEqual([[app.root], false]);
  });

  test("lets no hook's approval beat a deny rule", async () => {
    const specs = { "settings/team.yaml": JSON.stringify({ permissions: { deny: ["Bash(touch denied)"] } }) };
    const app = compiled(
      { yes: shell },
      { yes: { "": own("PreToolUse", { permissionDecision: "allow" }) } },
      { specs },
    );
    await runClient(id, app, { script: ["denied", "free"].map(touch) });
    expect(["denied", "free"].filter(app.has)).toEqual(["free"]);
  });

  test("does not wait for an async hook, and holds to `continue: false` and to a stop's `decision`", async () => {
    const app = compiled(
      { later: { ...shell, async: true }, halt: shell, stop: { on: "stop" } },
      {
        later: { "": { exit: 2, sleep: 200 } },
        halt: { second: { json: { continue: false, stopReason: "Enough." } } },
        stop: { '"again":false': { json: { decision: "block", reason: "MARK_STOP" } } },
      },
    );
    const untilItRan = {
      shell: `node -e 'setInterval(() => /"later"/.test(fs.readFileSync("hooks.log")) && process.exit(), 50)'`,
    };
    const { last } = await runClient(id, app, { script: [touch("first"), untilItRan] });
    expect([app.has("first"), app.calls("later").length > 0, last.includes("MARK_STOP")]).toEqual([true, true, true]);
    await runClient(id, app, { script: ["second", "third"].map(touch) });
    // Only these two can end a turn from here. The others refuse the call, and go on.
    expect(app.has("third")).toBe(id !== "claude" && id !== "gemini");
    expect(id !== "claude" && app.has("second")).toBe(false);
  });
});

// Claude Code and Gemini CLI read a project's hooks only when they are started in its root.
test.each(["codex", "copilot"])("%s finds the root from a subfolder", async (id) => {
  const mine = { event: id === "codex" ? "PreToolUse" : "preToolUse", target: id };
  const app = compiled({ guard: shell, mine }, {}, { files: { "a/b/keep": "" } });
  await runClient(id, app, { folder: "a/b", script: [touch("a")] });
  const places = (name) => app.calls(name).map(({ root, cwd }) => [root, cwd]);
  expect([places("guard"), places("mine")]).toEqual([[[app.root, app.path("a/b")]], [[app.root, app.path("a/b")]]]);
});

test.each(["claude", "codex", "gemini"])("%s finds the root of a project below the git root", async (id) => {
  const app = compiled({ guard: shell });
  app.outer.git("init", "-q");
  await runClient(id, { ...app, git() {} }, { script: [touch("a")] });
  expect(app.calls("guard").map(({ root }) => root)).toEqual([app.root]);
});

test("Copilot loads hooks from the git root alone", async () => {
  const hooks = (name) =>
    JSON.stringify({ version: 1, hooks: { preToolUse: [{ type: "command", bash: `touch ${name}` }] } });
  const app = project({ ".github/hooks/a.json": hooks("outer"), "web/.github/hooks/a.json": hooks("inner") });
  await runClient("copilot", app, { folder: "web", script: [touch("a")] });
  expect(["outer", "inner", "web/inner", "web/a"].filter(app.has)).toEqual(["outer", "web/a"]);
});

test.each(["codex", "gemini"])("%s heeds a rule although package.json does not parse", async (id) => {
  const specs = { "settings/team.yaml": JSON.stringify({ permissions: { deny: ["Edit(denied)"] } }) };
  const app = compiled({}, {}, { specs, files: { "package.json": "{\n<<<<<<< HEAD\n" } });
  await runClient(id, app, { script: ["denied", "free"].map(touch) });
  expect(["denied", "free"].filter(app.has)).toEqual(["free"]);
});

test("Copilot runs a Claude Code entry that does not step aside, and takes its key for a shell first", async () => {
  const handler = (name, more) => ({ type: "command", command: `touch ${name}`, ...more });
  const hooks = {
    PreToolUse: [{ matcher: "Bash", hooks: [handler("plain"), handler("skipped", { bash: "exit 0" })] }],
  };
  const app = project({ ".claude/settings.json": JSON.stringify({ hooks }) });
  await runClient("copilot", app, { script: [touch("a")] });
  expect(["plain", "skipped", "a"].filter(app.has)).toEqual(["plain", "a"]);
});

test.each(["claude", "copilot"])("%s runs a hook after a failed call", async (id) => {
  const app = compiled(
    { failed: { event: "PostToolUseFailure" } },
    { failed: { "": own("PostToolUseFailure", { additionalContext: "MARK_FAILED" }) } },
    { files: { "a.txt": "a\n" } },
  );
  const step = id === "claude" ? { shell: "false" } : { edit: "a.txt", from: "absent", to: "b" };
  const { last } = await runClient(id, app, { script: [step] });
  expect([app.calls("failed").map(({ error }) => typeof error), last.includes("MARK_FAILED")]).toEqual([
    ["string"],
    true,
  ]);
});

test("Gemini CLI runs a PreCompact hook with nothing to compress, and no PostToolUse hook after a failure", async () => {
  const app = compiled({ compact: { event: "PreCompact", matcher: "auto" }, after: { event: "PostToolUse" } });
  await runClient("gemini", app, { script: [{ read: "absent.txt" }] });
  expect([app.calls("compact")[0]?.trigger, app.calls("after")]).toEqual(["auto", []]);
});

test("Copilot does as a PermissionRequest hook says", async () => {
  const decide = (behavior) => own("PermissionRequest", { decision: { behavior, message: "MARK_NO" } });
  const app = compiled(
    { ask: { event: "PermissionRequest", matcher: "Bash" } },
    { ask: { yes: decide("allow"), no: decide("deny") } },
  );
  const { last } = await runClient("copilot", app, { approveAll: false, script: ["yes", "no", "other"].map(touch) });
  expect([["yes", "no", "other"].filter(app.has), last.includes("MARK_NO")]).toEqual([["yes"], true]);
});
