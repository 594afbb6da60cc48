import { COPILOT, hook, hooksText, json, rule, run, server, serverText, settings, skill, spec } from "./harness.ts";

const GEMINI = ".gemini/settings.json";
const cursor = (hooks, more = { version: 1 }) => ({ ".cursor/hooks.json": json({ ...more, hooks }) });
const copilot = (hooks) => ({ ".github/hooks/a.json": json({ version: 1, hooks }) });
const manifest = (more) => json({ name: "demo", description: "x", version: "1.0.0", ...more });
const plugin = (more) => ({ ".claude-plugin/plugin.json": manifest(more) });
const x = run("x");

rule("LINT005", {
  fires: [
    [hook("Stop", x, "Bash"), "1 warning"],
    [spec("hooks/a.yaml", "event: Stop\nmatcher: Bash\ncommand: x\n"), "2 warning"],
  ],
  quiet: [hook("SessionEnd", x, "clear"), hook("Stop", x, ""), hook("Interrupt", x, "a")],
});
rule("AGF004", {
  fires: [
    ...['"$CLAUDE_PROJECT_DIR"/tools/a.sh', "python3 tools/a.py"].map((command) => [
      hook("Stop", run(command)),
      "1 error",
    ]),
    [{ ...plugin({}), ...hook("Stop", run("${CLAUDE_PLUGIN_ROOT}/a.sh"), undefined, "hooks/hooks.json") }, "1 error"],
    [plugin({ skills: "./absent" }), "1 error"],
    [{ ".claude/hooks/a.sh": "", ...hook("Stop", run("./hooks/a.sh")) }, "1 error"],
  ],
  quiet: [
    ...["prettier --write a.js", "$HOME/a.sh", "/opt/a.sh", "[ -x ./a.sh ] && ./a.sh", "node_modules/.bin/a"].map(
      (command) => hook("Stop", run(command)),
    ),
    { "tools/a.sh": "", ...hook("Stop", run('sh "${CLAUDE_PROJECT_DIR}/tools/a.sh"')) },
  ],
});
rule("AGF701", {
  fires: [
    [hook("pretooluse", x), "1 error", hooksText("PreToolUse", x)],
    [hook("PreToolUse", x, "a", GEMINI), "1 error"],
    [skill("hooks:\n  Never: []"), "5 error"],
    [spec("hooks/a.yaml", "event: stoP # why\ncommand: x\n"), "1 error", "event: Stop # why\ncommand: x\n"],
    [spec("hooks/a.yaml", "command: x\n"), "1 error"],
  ],
  quiet: [hook("Setup", x), copilot({ PreToolUse: [x], agentStop: [x] }), { "hooks.json": json({ steps: [] }) }],
});
rule("AGF702", {
  fires: [
    ...[[], { Stop: {} }, { Stop: [x] }].map((hooks) => [settings({ hooks }), "1 error"]),
    [cursor({ stop: [{ hooks: [x] }] }), "1 error"],
    [{ ".cursor/hooks.json": '{\n  "hooks": {}\n}\n' }, "1 error", '{\n  "version": 1,\n  "hooks": {}\n}\n'],
  ],
  quiet: [cursor({ stop: [{ command: "x" }] }), copilot({ Stop: [{ hooks: [x] }] })],
});
rule("AGF703", {
  fires: [
    [hook("Stop", { command: "x" }), "1 error", '{"hooks":{"Stop":[{"hooks":[{"type": "command", "command":"x"}]}]}}'],
    ...[run(" "), { type: "prompt" }, { type: "http" }, { type: "mcp_tool", server: "a" }].map((handler) => [
      hook("Stop", handler),
      "1 error",
    ]),
  ],
  quiet: [cursor({ stop: [{ command: "x" }] }), copilot({ agentStop: [{ type: "command", powershell: "x" }] })],
});
rule("AGF704", {
  fires: [
    [hook("SessionStart", { type: "prompt", prompt: "x" }), "1 error"],
    [hook("Stop", { type: "http", url: "https://a.example" }, undefined, ".codex/hooks.json"), "1 error"],
  ],
  quiet: [hook("Stop", { type: "agent", prompt: "x" })],
});
rule("AGF705", {
  fires: [
    [hook("Stop", run("x", { timeout: 0 })), "1 error"],
    [hook("Stop", run("x", { timeout: "5" })), "1 error", hooksText("Stop", x)],
    [spec("hooks/a.yaml", "event: Stop\ncommand: x\ntimeout: -1\n"), "3 error"],
  ],
  quiet: [hook("Stop", run("x", { timeout: 0.5 }))],
});
rule("AGF706", {
  fires: [
    [
      cursor({ stop: [{ command: "a" }, { command: "b" }] }),
      "1 warning",
      '{"version":1,"hooks":{"stop":[{"command":"a", "timeout": 60},{"command":"b", "timeout": 60}]}}',
    ],
    [
      spec("hooks/a.yaml", "event: Stop\ncommand: x # why\n"),
      "2 warning",
      "event: Stop\ncommand: x # why\ntimeout: 60\n",
    ],
  ],
  quiet: [
    hook("Stop", { type: "command", command: "x", async: true }),
    copilot({ agentStop: [{ bash: "x", timeoutSec: 5 }] }),
  ],
});
rule("AGF707", {
  fires: [
    [hook("Stop", run("x", { timeout: 5000 })), "1 warning", hooksText("Stop", x)],
    [hook("AfterAgent", x, undefined, GEMINI), "1 warning", hooksText("AfterAgent", run("x", { timeout: 5000 }))],
  ],
  quiet: [hook("Stop", run("x", { timeout: 1800 })), hook("AfterAgent", run("x", { timeout: 100 }), undefined, GEMINI)],
});
rule("AGF708", {
  fires: [
    ...[["Bash"], "Edit("].map((matcher) => [hook("PreToolUse", x, matcher), "1 error"]),
    [hook("PreToolUse", x, "bash|Edit"), "1 error", hooksText("PreToolUse", x, "Bash|Edit")],
    [hook("PreToolUse", x, "mcp__db"), "1 error", hooksText("PreToolUse", x, "mcp__db__.*")],
    [hook("SessionStart", x, "boot"), "1 error"],
    [hook("SessionStart", x, "startup|resume", GEMINI), "1 error"],
    [copilot({ preToolUse: [{ bash: "x", matcher: "*" }] }), "1 error"],
    [
      spec("hooks/a.yaml", "event: PreToolUse\nmatcher: bash\ncommand: x\n"),
      "2 error",
      "event: PreToolUse\nmatcher: Bash\ncommand: x\n",
    ],
  ],
  quiet: ["*", "", "Edit|Write", "Newer", "mcp__db__query", "mcp__db__.*"].map((matcher) =>
    hook("PreToolUse", x, matcher),
  ),
});
rule("AGF709", {
  fires: [
    [hook("PreToolUse", x), "1 warning"],
    [hook("PermissionRequest", x, ".*"), "1 warning"],
    [hook("PostToolUse", x, "*"), "1 info"],
    [spec("hooks/a.yaml", "on: before-tool\ncommand: x\n"), "1 warning"],
  ],
  quiet: [hook("PreToolUse", run("x", { if: "Bash(git *)" })), hook("Stop", x), hook("PreToolUse", x, "Bash")],
});
rule("AGF710", {
  fires: [
    [hook("Stop", { type: "prompt", async: true, prompt: "x" }), "1 warning"],
    [hook("Stop", { model: "haiku", once: true, ...x }), "1 warning, 1 warning"],
    [hook("Stop", { if: "Bash(x)", ...x }), "1 error"],
  ],
  quiet: [skill("hooks:\n  Stop:\n    - hooks:\n        - { type: command, command: x, once: true, async: true }")],
});

rule("LINT008", {
  fires: [
    [server({ args: [] }), "1 error"],
    [server({ type: "http" }), "1 error"],
    [{ ".codex/config.toml": "[mcp_servers.a]\nargs = []\n" }, "1 error"],
    [spec("mcps/a.yaml", "type: sse\n"), "1 error"],
  ],
  quiet: [
    server({ httpUrl: "https://a.example" }, GEMINI),
    server({ url: "https://a.example" }, ".cursor/mcp.json"),
    server({ url: "https://a.example" }),
    server({ type: "pipe" }),
  ],
});
rule("AGF801", {
  fires: [
    [server({ type: "local", command: "x" }), "1 error", serverText({ type: "stdio", command: "x" })],
    [
      server({ url: "https://a.example" }),
      "1 error",
      '{"mcpServers":{"a":{"type": "http", "url":"https://a.example"}}}',
    ],
  ],
  quiet: [
    server({ type: "streamable-http", url: "https://a.example" }),
    server({ url: "https://a.example" }, GEMINI),
    { ...COPILOT, ...server({ type: "local", command: "x" }) },
  ],
});
rule("AGF802", {
  fires: [
    ...[
      "x",
      { command: ["x"] },
      { command: "x", args: "a" },
      { command: "x", env: [] },
      { type: "http", url: "nowhere" },
    ].map((entry) => [server(entry), "1 error"]),
    [
      server({ command: "x", args: [1], env: { A: true } }),
      "1 error, 1 error",
      serverText({ command: "x", args: ["1"], env: { A: "true" } }),
    ],
    [{ ".mcp.json": json({ mcpServers: { workspace: { command: "x" } } }) }, "1 error"],
  ],
  quiet: [server({ type: "http", url: "${BASE}/mcp" })],
});
rule("AGF803", {
  fires: [
    [server({ command: "x" }, ".vscode/mcp.json"), "1 error", json({ servers: { a: { command: "x" } } })],
    [
      { ".codex/config.toml": '[mcpServers.a]\ncommand = "x"\n[mcpServers.a.env]\n' },
      "1 error",
      '[mcp_servers.a]\ncommand = "x"\n[mcp_servers.a.env]\n',
    ],
    [server({ command: "x" }, ".claude/settings.json"), "1 error"],
    [{ ".mcp.json": json({ a: { command: "x" } }) }, "1 error"],
  ],
  quiet: [{ ...plugin({}), ".mcp.json": json({ a: { command: "x" } }) }, server({ command: "x" }, GEMINI)],
});
rule("AGF804", {
  fires: [[server({ type: "sse", url: "https://a.example" }), "1 warning"]],
  quiet: [server({ type: "http", url: "https://a.example/sse" })],
});
rule("AGF806", {
  fires: [
    [
      server({ command: "npx -y b@1", args: ["c"] }),
      "1 warning",
      '{"mcpServers":{"a":{"command":"npx","args":["-y", "b@1", "c"]}}}',
    ],
    [spec("mcps/a.yaml", "command: node a.js\n"), "1 warning", "command: node\nargs: [a.js]\n"],
  ],
  quiet: [server({ command: "/Applications/My App/bin/server" }), server({ command: "C:\\Program Files\\a\\b.exe" })],
});
rule("AGF807", {
  fires: [
    [server({ command: "x", env: { A: "${env:A}" } }), "1 warning", serverText({ command: "x", env: { A: "${A}" } })],
    [server({ command: "x", args: ["${input:a}"] }, GEMINI), "1 warning"],
    [{ ".codex/config.toml": '[mcp_servers.a]\ncommand = "x"\nenv = { A = "${A}" }\n' }, "3 warning"],
  ],
  quiet: [
    server({ command: "x", env: { A: "${A}" } }),
    server({ command: "x", env: { A: "${env:A}" } }, ".cursor/mcp.json"),
    { ".codex/config.toml": '[mcp_servers.a]\ncommand = "sh"\nargs = ["-c", "x ${A}"]\n' },
  ],
});

rule("AGF901", {
  fires: [
    [plugin({ name: "My Plugin" }), "1 error", manifest({ name: "my-plugin" })],
    [plugin({ name: undefined }), "1 error"],
  ],
  quiet: [plugin({})],
});
rule("AGF902", {
  fires: [
    ...[{ description: undefined }, { version: undefined }].map((more) => [plugin(more), "1 warning"]),
    ...[{ author: {} }, { homepage: "a.example" }].map((more) => [plugin(more), "1 error"]),
    [{ ".codex-plugin/plugin.json": manifest({ author: {} }) }, "1 warning"],
    [{ "gemini-extension.json": manifest({ version: undefined }) }, "1 error"],
  ],
  quiet: [plugin({ author: { name: "a" }, homepage: "https://a.example" })],
});
rule("AGF903", {
  fires: [
    [plugin({ version: "1.0" }), "1 warning"],
    [plugin({ version: 1 }), "1 error"],
    [plugin({ version: "v1.0.0" }), "1 warning", manifest({})],
  ],
  quiet: [plugin({ version: "1.0.0-beta.1+build" })],
});
rule("AGF904", {
  fires: [
    [plugin({ agents: ["/a", "./../a"] }), "1 error, 1 error"],
    [plugin({ commands: "a" }), "1 error", manifest({ commands: "./a" })],
  ],
  quiet: [plugin({ skills: ".", hooks: {}, agents: ".claude-plugin/agents" })],
});
rule("AGF905", {
  fires: [
    [plugin({ agents: "./.claude-plugin/agents" }), "1 error"],
    [{ ".claude-plugin/skills/a/SKILL.md": "x", ...plugin({}) }, "1 error"],
  ],
  quiet: [{ ...plugin({}), ".claude-plugin/marketplace.json": "{}" }],
});
