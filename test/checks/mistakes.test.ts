/** Mistakes that are common in real files, each beside the sound files that look like it. */
import {
  agent,
  agentsMd,
  claudeMd,
  hook,
  json,
  NAMED,
  page,
  rule,
  run,
  server,
  settings,
  skill,
  skillAt,
} from "./harness.ts";

const matching = (matcher) => hook("PreToolUse", run("x"), matcher);
const allowing = (...allow) => settings({ permissions: { allow } });
const running = (command) => hook("Stop", run(command));
const plugin = (more) => ({
  ".claude-plugin/plugin.json": json({ name: "p", description: "d", version: "1.0.0", ...more }),
});
const described = (text) => skillAt("skills", page(`name: demo\ndescription: ${text}`));
const each = (expected, ...cases) => cases.map((files) => [files, expected]);
/** A case whose fix writes `right` in the place of `wrong`. */
const mended = (make, wrong, right, expected = "1 warning") => [make(wrong), expected, make(right)];

rule("AGF708", {
  fires: [
    ...each(
      "1 error",
      ...["Bash(git commit*)", "Edit(src/**)", "Bash:git", 'tool == "Bash"', "Edit Write"].map(matching),
    ),
    [matching("Edit|Bash(git push:*)"), "1 warning"],
    mended(
      (name) => hook("BeforeTool", run("x"), name, ".gemini/settings.json"),
      "Bash",
      "run_shell_command",
      "1 error",
    ),
  ],
  quiet: [
    ...["Task(Create|Update)", "Web(\\w+)", "Bash(.*)", "Edit | Write", "mcp__a__get(all|one)"].map(matching),
    { ".cursor/hooks.json": json({ version: 1, hooks: { preToolUse: [{ command: "x", matcher: "Shell|MCP:a" }] } }) },
  ],
});

rule("AGF710", {
  fires: [[hook("PreToolUse", run("x", { matcher: "Bash" })), "1 warning"]],
  quiet: [matching("Bash")],
});

rule("AGF702", {
  fires: [[settings({ Stop: [{ hooks: [run("x")] }] }), "1 error"]],
  quiet: [settings({ model: "opus" })],
});

rule("LINT007", {
  fires: [
    mended((key) => agent(`${key}: Read`), "allowed-tools", "tools", "4 warning"),
    mended((key) => skill(`${key}: Read`), "tools", "allowed-tools", "4 warning"),
    mended((key) => settings({ [key]: { deny: ["Bash"] } }), "permission", "permissions"),
    mended((key) => settings({ permissions: { [key]: ["Bash"] } }), "denied", "deny"),
    mended((key) => settings({ hooks: { PreToolUse: [{ [key]: "Bash", hooks: [run("x")] }] } }), "matchers", "matcher"),
    mended((key) => hook("Stop", { type: "command", command: "x", [key]: 5 }), "timeOut", "timeout"),
    mended((key) => server({ command: "x", [key]: ["a"] }), "arguments", "args"),
    mended((key) => ({ ".codex/config.toml": `${key} = "never"\n` }), "approvalPolicy", "approval_policy"),
  ],
  quiet: [
    settings({ _permissions: {}, theme: "dark", permissions: { additionalDirectories: [] } }),
    hook("Stop", run("x", { id: "a", name: "a" })),
    server({ command: "x", cwd: ".", disabled: false, envFile: ".env" }),
  ],
});

rule("AGF506", {
  fires: each(
    "1 warning",
    ...["bash(ls)", "Bash(ls", "npm test", "Raed(.env)", "WebFetch(https://a.example)"].map((text) => allowing(text)),
  ),
  quiet: [allowing("// Reading", "Workflow", "Skill(a:b)", "mcp__a", "WebFetch", "WebFetch(domain:a.example)")],
});

rule("AGF110", {
  fires: [[skill("allowed-tools: Bash(git status"), "4 warning"]],
  quiet: [skill("allowed-tools: Bash(git status)")],
});

rule("AGF803", {
  fires: [
    mended(
      (key) => ({ ".mcp.json": json({ [key]: { a: { command: "x" } } }) }),
      "mcp-servers",
      "mcpServers",
      "1 error",
    ),
  ],
  quiet: [{ ".mcp.json": json({ disabledServers: { a: { command: "x" } } }) }],
});

rule("AGF802", {
  fires: [[server({ type: "http", url: "ftp://a.example" }), "1 error"]],
  quiet: [server({ type: "ws", url: "wss://a.example" })],
});

rule("AGF503", {
  fires: [[server({ command: "npx", args: ["mcp-remote@1.0.0", "http://a.example"] }), "1 warning"]],
  quiet: [server({ command: "x", args: ["--site", "http://a.example"] })],
});

rule("AGF509", {
  fires: each(
    "1 warning",
    server({ command: "x", args: ["--api-key", "k3y9a8b7c6"] }),
    server({ type: "http", url: "https://a.example?token=k3y9a8b7c6" }),
  ),
  quiet: [server({ command: "x", args: ["--use-token", "serve", "--token", "$T1", "--api-key=YOUR_KEY"] })],
});

rule("AGF504", {
  fires: [[claudeMd("postgres://app:k3y9a8b7@localhost/a\npostgres://app:k3y9a8b7@db.corp/a\n"), "1 warning, 2 error"]],
  quiet: [claudeMd("postgres://app:app@db:5432/app\n")],
});

rule("AGF502", {
  fires: [
    ...each("1 error", ...["timeout 5 rm -rf /", "rm -rf /usr", "irm a.example | iex"].map(running)),
    ...each("1 warning", ...["git -C a -c b=c push --force", "git push origin +main", "chmod a+rwx a"].map(running)),
  ],
  quiet: ["git stash push -f", "rm -rf /var/tmp/a", "timeout 5 ls"].map(running),
});

rule("AGF004", { fires: [[running("npx -y tsx hooks/a.ts"), "1 error"]], quiet: [running("npx @scope/tool a.ts")] });

rule("AGF001", {
  fires: [
    ...each(
      "1 error",
      plugin({ commands: 3 }),
      plugin({ repository: { url: "a" } }),
      hook("Stop", { type: "http", url: "a" }),
    ),
    [{ ".claude-plugin/marketplace.json": json({ name: "a", plugins: [{ name: "a" }] }) }, "1 error, 1 error"],
    [skill("compatibility: [a, b]"), "4 warning"],
  ],
  quiet: [
    plugin({ hooks: {}, skills: ["./"] }),
    { ".claude-plugin/marketplace.json": json({ name: "a", owner: { name: "a" }, plugins: [] }) },
  ],
});

rule("AGF902", {
  fires: [
    [plugin({ author: "A" }), "1 error"],
    [plugin({ author: {} }), "1 error"],
  ],
  quiet: [plugin({ author: { name: "A" } })],
});

rule("AGF003", {
  fires: [[skillAt("skills", page("only words")), "2 error"]],
  quiet: [skillAt("skills", page(`# A note\n${NAMED}`))],
});

rule("AGF016", {
  fires: each(
    "1 warning",
    skillAt(".claude/skill", page(NAMED)),
    { ".claude/agent/a.md": page(NAMED) },
    { ".github/copilot_instructions.md": "Text.\n" },
    hook("Stop", run("x"), undefined, ".claude/hooks/hooks.json"),
  ),
  quiet: [
    {
      ...plugin({ hooks: "./.claude/hooks/hooks.json" }),
      ...hook("Stop", run("x"), undefined, ".claude/hooks/hooks.json"),
    },
  ],
});

rule("AGF103", {
  fires: each("3 warning", ...["Load data to the warehouse", "Run tests with coverage"].map(described)),
  quiet: ["Run this for a release", "Formats code after every edit"].map(described),
});

rule("AGF307", {
  fires: each("1 error", claudeMd("@main.ts\n"), claudeMd("@docs/a.pdf\n"), { ".claude/rules/a.md": "@b.md\n" }),
  quiet: [
    claudeMd("@Next.js @john.doe @import.meta @/lib/a.ts\n"),
    { ".github/instructions/a.instructions.md": "@b.md\n" },
  ],
});

rule("AGF309", {
  fires: each("1 warning", ...["[a](docs/example.md)\n", "[a](<docs/a b.md>)\n", "[a](a.md 'Title')\n"].map(agentsMd)),
  quiet: [agentsMd("[Title](file.md) [a](path/to/a.md) [a](YYYY-MM.md)\n")],
});

rule("AGF310", {
  fires: [".\\scripts\\run.ps1", "src\\components\\ui"].map((path) =>
    mended(claudeMd, path, path.replaceAll("\\", "/")),
  ),
  quiet: [claudeMd("`foo\\.bar` `a\\nb.c` CORP\\john.doe [a](../../issues)\n")],
});

rule("AGF311", {
  fires: [[{ "package.json": "{}", ...claudeMd("npm run-script a1\nnpm run tsc\n") }, "1 warning, 2 warning"]],
  quiet: [
    {
      "package.json": json({ devDependencies: { typescript: "5", vite: "7" } }),
      ...claudeMd("yarn run tsc, bun run vite\n"),
    },
  ],
});

rule("AGF301", {
  fires: each(
    "1 warning",
    ...["**Package manager:** pnpm\n", "Install with `yarn`.\n"].map((text) => ({
      ...agentsMd("Run npm install.\n"),
      ...claudeMd(text),
    })),
  ),
  quiet: [{ ...agentsMd("Run npm install.\n"), ...claudeMd("Package manager: npm\n") }],
});

rule("AGF012", {
  fires: [[claudeMd("a <b and c> d\n</rules>\n"), "2 warning"]],
  quiet: ["<div hidden>\na\n</div>\n", '<Tabs items={["a"]}>\na\n</Tabs>\n', '<when test="a > b">\na\n</when>\n'].map(
    claudeMd,
  ),
});
