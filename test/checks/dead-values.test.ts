/** Values that a tool rejects, takes for something else, or can never match. */
import {
  hook,
  hooksText,
  json,
  page,
  rule,
  run,
  server,
  serverText,
  settings,
  skill,
  skillAt,
  skillText,
} from "./harness.ts";

const each = (expected, ...cases) => cases.map((files) => [files, expected]);
const codex = (text) => ({ ".codex/config.toml": text });
const permit = (list, entry) => settings({ permissions: { [list]: [entry] } });
const market = (plugins, more = {}) => json({ name: "m", owner: { name: "o" }, plugins, ...more });
const listed = (source, more?) => ({ ".claude-plugin/marketplace.json": market([{ name: "a", source }], more) });

rule("AGF001", {
  fires: [
    ...each(
      "1 error",
      settings({ cleanupPeriodDays: "30" }),
      settings({ statusLine: "a.sh" }),
      settings({ statusLine: { command: "a" } }),
      settings({ enabledPlugins: ["a@b"] }),
      codex('approval_policy = "untrusted"\n'),
    ),
    [codex('[mcp_servers.a]\ncommand = "a"\nstartup_timeout_sec = "9"\n'), "3 error"],
  ],
  quiet: [
    settings({ statusLine: { type: "command", command: "a" }, cleanupPeriodDays: 30 }),
    codex("[features]\na = true\n"),
  ],
});

const manual = (folder) => skillAt(folder, skillText("disable-model-invocation: true"));
const SIDECAR = { ".agents/skills/demo/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n" };

rule("AGF034", {
  fires: [[{ ...codex(""), ...manual(".agents/skills") }, "4 warning", SIDECAR]],
  quiet: [{ ...codex(""), ...manual(".claude/skills") }, manual(".agents/skills")],
});

rule("AGF102", {
  fires: [[skillAt(".gemini/skills", page("description: x")), "1 error", page("name: demo\ndescription: x")]],
  quiet: [skill()],
});

rule("AGF141", {
  fires: [
    [skill("", "```sh\nawk '{ print $1 }'\n```\n"), "6 warning", skillText("", "```sh\nawk '{ print \\$1 }'\n```\n")],
    [skill("", "It is $5 per seat. Tag $0.\n"), "5 warning", skillText("", "It is \\$5 per seat. Tag $0.\n")],
  ],
  quiet: [
    skill("", "Run `git tag $0`, and tell $1. It costs $1.50.\n"),
    skill("", "Run `awk '{ print }' $0`.\n"),
    skillAt(".gemini/skills", skillText("", "Run `awk '{ print $1 }'`.\n")),
  ],
});

rule("AGF317", {
  fires: each(
    "1 warning",
    { "AGENTS.md": "Use tabs.\n", "CLAUDE.md": "AGENTS.md" },
    { "a/CLAUDE.md": "Use tabs.\n", "a/AGENTS.md": "./CLAUDE.md\n" },
    { ...skillAt(".agents/skills", skillText()), ".claude/skills": "../.agents/skills" },
    { ...skillAt(".agents/skills", skillText()), ".claude/skills/demo": "../../.agents/skills/demo" },
  ),
  quiet: [
    { "AGENTS.md": "Use tabs.\n", "CLAUDE.md": "@AGENTS.md\n" },
    { "CLAUDE.md": "Hello." },
    { "a/b": "", ".cursorignore": "a/b" },
  ],
});

rule("AGF506", {
  fires: each(
    "1 warning",
    permit("deny", "Read(/Users/dev/keys/**)"),
    permit("deny", "Edit($HOME/.ssh/**)"),
    permit("allow", "mcp__db__:*"),
    permit("allow", "mcp__db:query"),
    permit("allow", "WebFetch(domain:https://example.com/docs)"),
  ),
  quiet: [
    permit("deny", "Read(//Users/dev/keys/**)"),
    permit("allow", "mcp__db__*"),
    permit("allow", "WebFetch(domain:example.com)"),
    { "var/a": "", ...permit("deny", "Edit(/var/**)") },
  ],
});

rule("AGF711", {
  fires: [
    [
      hook("Stop", run("node $CLAUDE_PROJECT_DIR/a.js")),
      "1 warning",
      hooksText("Stop", run('node "$CLAUDE_PROJECT_DIR"/a.js')),
    ],
  ],
  quiet: [
    hook("Stop", run('node "$CLAUDE_PROJECT_DIR/a.js"')),
    hook("Stop", run("ROOT=$CLAUDE_PROJECT_DIR make")),
    hook("Stop", run("${CLAUDE_PROJECT_DIR}/a", { args: [] })),
  ],
});

rule("AGF802", {
  fires: each(
    "3 error",
    codex('[mcp_servers.a]\nurl = "https://example.com"\nenv = { A = "b" }\n'),
    codex('[mcp_servers.a]\ncommand = "a"\nbearer_token_env_var = "A"\n'),
  ),
  quiet: [codex('[mcp_servers.a]\nurl = "https://example.com"\nbearer_token_env_var = "A"\n')],
});

rule("AGF808", {
  fires: [
    [server({ command: "cmd", args: ["C:/", "a"] }), "1 warning", serverText({ command: "cmd", args: ["/c", "a"] })],
    [
      server({ command: "a", args: ["c:\temp\build"] }),
      "1 warning",
      serverText({ command: "a", args: ["c:\\temp\\build"] }),
    ],
    ...each("1 warning", server({ command: "{{HOME}}/bin/a" }), server({ command: "~/bin/a" })),
  ],
  quiet: [server({ command: "a", args: ["C:/", "c:\\temp", "~/notes", "--format={{.Name}}"] })],
});

rule("AGF223", {
  fires: each("1 warning", server({ command: "cmd", args: ["/c", "npx", "a"] }), server({ command: "pnpm.cmd" })),
  quiet: [server({ command: "npx", args: ["a"] }), server({ command: "cmd", args: ["/c", "tools\\a.bat"] })],
});

rule("AGF904", {
  fires: [[{ ".claude-plugin/plugin.json": json({ name: "a", agents: "./agents/" }) }, "1 error"]],
  quiet: [{ ".claude-plugin/plugin.json": json({ name: "a", agents: ["./agents/a.md"] }) }],
});

rule("AGF906", {
  fires: [
    ...each(
      "1 error",
      listed("github:acme/b"),
      listed("./../a"),
      listed({ source: "git", url: "https://example.com/a.git" }),
      listed({ source: "github" }),
    ),
    [
      {
        ".claude-plugin/marketplace.json": market([
          { name: "a", source: "./a" },
          { name: "a", source: "./b" },
        ]),
      },
      "1 error",
    ],
    [listed("plugins/a"), "1 error", market([{ name: "a", source: "./plugins/a" }])],
    [listed("./a", { name: "My Market" }), "1 error", market([{ name: "a", source: "./a" }], { name: "my-market" })],
  ],
  quiet: [
    listed("."),
    listed("a", { metadata: { pluginRoot: "./plugins" } }),
    listed({ source: "npm", package: "a" }, { name: "a" }),
  ],
});
