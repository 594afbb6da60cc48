import { execFileSync } from "node:child_process";
import { normalize, sep } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { hostOf } from "../../src/emit/guards/adapter.ts";
import { launchFields, settingsIn } from "../../src/emit/guards/launch.ts";
import { TARGETS } from "../../targets/index.ts";
import { SH } from "../support/system.ts";
import { emitted } from "./support.ts";

/** Logs its payload, and answers as the environment says. */
const command = 'cat >> "$CLAUDE_PROJECT_DIR/log"; printf %s "$OUT"; printf %s "$ERR" >&2; exit ${CODE:-0}';

async function adapted(id, fields, files = {}) {
  const app = await emitted([id], { "hooks/h.yaml": { command, ...fields } }, { files: { log: "", ...files } });
  const file = app.files[TARGETS.find((target) => target.id === id).hooks.file];
  const handler = Object.values<object[]>(file.hooks)
    .flat()
    .flatMap((entry) => entry.hooks ?? entry)
    .at(-1);
  const line = handler.bash ?? handler.command;
  return {
    ...app,
    line,
    payloads: () =>
      app
        .read("log")
        .split("\n")
        .filter(Boolean)
        .map((text) => JSON.parse(text)),
    send: (payload, { OUT = "", ...env } = {}) =>
      app.run(line, payload, { env: { ...env, OUT: typeof OUT === "string" ? OUT : JSON.stringify(OUT) } }),
  };
}

const own = (fields) => ({ OUT: { hookSpecificOutput: fields } });

describe("Cursor", () => {
  const shell = {
    conversation_id: "c",
    cwd: "",
    tool_name: "Shell",
    tool_input: { command: "ls" },
    cursor_version: "3",
  };
  const denial = (text) => ({ permission: "deny", user_message: text, agent_message: text });

  test("gets its own answers, and never text that it would take for a refusal", async () => {
    const app = await adapted("cursor", { on: "before-tool", match: "shell" });
    const answers = [
      { OUT: "chatter" },
      { CODE: 1 },
      { CODE: 2, ERR: "No." },
      own({ permissionDecision: "ask", permissionDecisionReason: "Sure?" }),
      own({ updatedInput: { command: "ls -l" } }),
      { OUT: { continue: false, stopReason: "Enough." } },
    ];
    expect(
      answers.map((env) => app.send(`\ufeff${JSON.stringify(shell)}`, env)).map(({ code, reply }) => [code, reply]),
    ).toEqual([
      [0, undefined],
      [0, undefined],
      [0, denial("No.")],
      [0, denial("Sure? (This needs the user's approval.)")],
      [0, { updated_input: { command: "ls -l" } }],
      [0, denial("Enough.")],
    ]);
    expect(app.payloads()[0]).toEqual({
      session_id: "c",
      cwd: app.root,
      hook_event_name: "PreToolUse",
      tool_name: "Bash",
      tool_input: { command: "ls" },
    });
  });

  test("takes a JSON reply whatever the exit code", async () => {
    const app = await adapted("cursor", { on: "before-tool", match: "shell" });
    const answers = [
      { CODE: 1, ...own({ permissionDecision: "deny", permissionDecisionReason: "No." }) },
      { CODE: 1, ...own({ permissionDecision: "ask" }) },
      { CODE: 2, ERR: "Noise.", OUT: { decision: "block", reason: "Why." } },
      { CODE: 2, ERR: "Still no.", ...own({ permissionDecision: "allow" }) },
    ];
    expect(answers.map((env) => app.send(shell, env).reply)).toEqual(
      ["No.", "A hook holds back this call. (This needs the user's approval.)", "Why.", "Still no."].map(denial),
    );
  });

  test("gets a long context cut to what it takes, and gives a script the shell's bare output", async () => {
    const app = await adapted("cursor", { on: "after-tool" });
    const tool_output = JSON.stringify({ output: "a.ts\n", exitCode: 0 });
    const { reply } = app.send({ ...shell, tool_output }, own({ additionalContext: "x".repeat(20_000) }));
    expect([reply.additional_context.length, app.payloads()[0].tool_response.stdout]).toEqual([10_000, "a.ts\n"]);
  });

  test("lets a turn end that the user has broken off", async () => {
    const app = await adapted("cursor", { on: "stop" });
    const replies = ["aborted", "error", "completed"].map(
      (status) => app.send({ status }, { CODE: 2, ERR: "On." }).reply,
    );
    expect(replies).toEqual([undefined, undefined, { followup_message: "On." }]);
  });

  test("names an MCP tool's server", async () => {
    const app = await adapted("cursor", { on: "before-tool", match: "mcp:db" });
    for (const server of ["db", "wiki"])
      app.send({ mcp_server_name: server, tool_name: "Read", tool_input: '{"file_path":"a"}' });
    expect(app.payloads().map(({ tool_name, tool_input }) => [tool_name, tool_input])).toEqual([
      ["mcp__db__Read", { file_path: "a" }],
    ]);
  });

  test("follows up on a blocked stop, and adds context at the start", async () => {
    const [stop, start] = [
      await adapted("cursor", { on: "stop" }),
      await adapted("cursor", { event: "SessionStart", matcher: "startup" }),
    ];
    expect(stop.send({ loop_count: 1 }, { OUT: { decision: "block", reason: "Test it." } }).reply).toEqual({
      followup_message: "Test it.",
    });
    expect(stop.payloads()[0].stop_hook_active).toBe(true);
    expect(start.send({}, { OUT: "Hello.\n" }).reply).toEqual({ additional_context: "Hello." });
  });
});

test("VS Code, which ignores matchers and has other tools, runs the hook for the right calls", async () => {
  const app = await adapted("copilot", { on: "after-edit" });
  app.send({ tool_name: "run_in_terminal", tool_input: { command: "ls" } });
  app.send({ tool_name: "create_file", tool_input: { filePath: "a.ts", content: "a" } });
  expect(app.payloads().map(({ tool_name, tool_input }) => [tool_name, tool_input])).toEqual([
    ["Write", { file_path: app.path("a.ts"), content: "a" }],
  ]);
});

describe("a patch", () => {
  const patch = [
    "*** Begin Patch",
    "*** Add File: a b.txt",
    "+*** Add File: text",
    "*** Delete File: gone",
    "*** Update File: old",
    "*** Move to: new",
    "@@",
    " same",
    "-x",
    "+y",
    "*** End Patch",
  ].join("\n");
  const call = { tool_name: "apply_patch", tool_input: { command: patch } };

  test.each([
    ["before-tool", ["Write a b.txt", "Edit gone", "Edit old", "Edit new"]],
    ["after-tool", ["Write a b.txt", "Edit new"]],
  ])("gives a hook %s one call for each file", async (on, expected) => {
    const app = await adapted("codex", { on, match: "edit" });
    app.send(call);
    expect(
      app
        .payloads()
        .map(
          ({ tool_name, tool_input }) => `${tool_name} ${normalize(tool_input.file_path).replace(app.root + sep, "")}`,
        ),
    ).toEqual(expected);
  });

  test("is refused, not run unchanged, when a hook rewrites it", async () => {
    const app = await adapted("codex", { on: "before-tool", match: "edit" });
    expect(app.send(call, own({ updatedInput: { content: "safe" } })).reply.hookSpecificOutput.permissionDecision).toBe(
      "deny",
    );
  });

  test("is approved only if the hook saw every file", async () => {
    const [some, all] = [
      await adapted("copilot", { event: "PreToolUse", matcher: "Write" }),
      await adapted("copilot", { event: "PreToolUse" }),
    ];
    const decision = (app) =>
      app.send({ toolName: "apply_patch", toolArgs: patch }, own({ permissionDecision: "allow" })).reply
        ?.permissionDecision;
    expect([decision(some), decision(all)]).toEqual([undefined, "allow"]);
  });
});

test("an outer project's hook keeps its root when Codex starts in an inner project", async () => {
  const app = await adapted("codex", { on: "stop" });
  for (const [path, text] of Object.entries(app.files))
    app.write({ [`inner/${path}`]: typeof text === "string" ? text : "{}" });
  app.run(app.line, {}, { cwd: "inner" });
  expect([app.payloads().length, app.has("inner/log")]).toEqual([1, false]);
});

test("a script that hangs is stopped, and blocks only with failClosed", async () => {
  const send = async (failClosed) =>
    (await adapted("gemini", { on: "before-tool", command: "exec sleep 30", timeout: 0.5, failClosed })).send({
      tool_name: "glob",
    }).reply;
  const failure = "The hook `exec sleep 30` failed: timed out";
  expect([await send(false), await send(true)]).toEqual([
    { systemMessage: failure },
    { decision: "block", reason: failure },
  ]);
});

test("with failClosed and no timeout, a script is stopped before the tool would give up on it", async () => {
  const app = await adapted("gemini", { on: "before-tool", command: "exec sleep 30", failClosed: true });
  const dialect = app.json(".agents/agf/gemini.json");
  app.write({ ".agents/agf/gemini.json": JSON.stringify({ ...dialect, defaultSeconds: 0.5 }) });
  expect([dialect.defaultSeconds, app.send({ tool_name: "glob" }).reply]).toEqual([
    60,
    { decision: "block", reason: "The hook `exec sleep 30` failed: timed out" },
  ]);
});

test("the adapter's clock follows a timeout under the tool's own key", async () => {
  const app = await adapted("copilot", { on: "before-tool", failClosed: true, "x-copilot": { timeoutSec: 5 } });
  expect(app.line).toContain(" timeout=5 ");
});

test("a script's refusal holds although a program that it started runs on", async () => {
  const app = await adapted("gemini", { on: "before-tool", command: "sleep 4 & exit 2", timeout: 2 });
  expect(app.send({ tool_name: "glob" }).reply.decision).toBe("block");
});

test("a folder that is absent is named", async () => {
  const app = await adapted("gemini", { on: "stop", command: "pwd", cwd: "gone" });
  expect(app.send({}).reply.systemMessage).toBe(
    `The hook \`pwd\` failed: its folder ${app.path("gone")} does not exist`,
  );
});

test("an async script is not waited for", async () => {
  const app = await adapted("gemini", {
    on: "stop",
    async: true,
    command: `until [ -e go ]; do sleep 0.05; done; ${command}`,
  });
  expect([app.send({}, { CODE: 2 }).reply, app.payloads()]).toEqual([undefined, []]);
  app.write({ go: "" });
  await expect.poll(() => app.payloads().length, { timeout: 20_000 }).toBe(1);
});

test("a script need not read a large payload", async () => {
  const app = await adapted("gemini", { on: "before-tool", command: "exit 2" });
  expect(app.send({ tool_name: "write_file", tool_input: { content: "x".repeat(1 << 21) } }).reply.decision).toBe(
    "block",
  );
});

test("rules that cannot be checked refuse the call", async () => {
  const app = await emitted(["copilot"], { "settings/s.yaml": { permissions: { deny: ["Bash(rm *)"] } } });
  app.remove(".agents/agf/copilot.rules.json");
  const { bash } = app.files[".github/hooks/agnostic-ai.json"].hooks.preToolUse[0];
  expect(app.run(bash, { toolName: "bash", toolArgs: { command: "ls" } }).reply).toMatchObject({
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining("copilot.rules.json"),
  });
});

test("an adapter that lacks its data refuses the call", async () => {
  const app = await adapted("gemini", { on: "before-tool", failClosed: true });
  app.remove(".agents/agf/gemini.json");
  expect(app.send({ tool_name: "glob" }).code).toBe(2);
});

test.each([
  ["claude", "Bash"],
  ["codex", "Bash"],
  ["gemini", "run_shell_command"],
])("%s's hook runs although the project's package.json does not parse", async (id, tool_name) => {
  const hook = { on: "before-tool", if: "Bash(cat *)", failClosed: true };
  const app = await adapted(id, hook, { "package.json": "{\n<<<<<<< HEAD\n" });
  const { code, stderr } = app.send(
    { cwd: app.root, tool_name, tool_input: { command: "cat a" } },
    { CLAUDE_PROJECT_DIR: app.root },
  );
  expect([code, stderr, app.payloads().length]).toEqual([0, "", 1]);
});

test("any text gets through a shell to the adapter, and is read back", () => {
  const text = fc.stringOf(fc.oneof(fc.fullUnicode(), fc.constantFrom(..."'\"$%`\\! \n=*;’")));
  const hosts = fc.constantFrom(...TARGETS.flatMap((target) => (target.hooks?.adapter ? hostOf(target) : [])));
  const property = fc.property(hosts, text, text, (host, line, word) => {
    const settings = { command: line, args: [word], env: { A: word } };
    const { commandKeys } = host.layout;
    const written = launchFields(host, "Stop", settings)[commandKeys[0]];
    const words = execFileSync(SH, ["-c", `printf '%s\\n' ${written.slice(written.indexOf(" Stop ") + 6)}`], {
      encoding: "utf8",
    });
    expect(words.split("\n").slice(0, -1).map(decodeURIComponent)).toEqual([
      `command=${line}`,
      `args=${word}`,
      `env.A=${word}`,
    ]);
    expect(settingsIn(written, host)).toEqual(settings);
  });
  fc.assert(property, { seed: 4, numRuns: 80 });
});
