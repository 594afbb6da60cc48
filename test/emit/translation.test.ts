import { describe, expect, test } from "vitest";
import { parseMarkdownDocument } from "../../src/syntax/frontmatter.ts";
import { parseToml } from "../../src/syntax/toml.ts";
import { emitted, page } from "../support/emitted.ts";
import { FIVE } from "../support/project.ts";

const fieldsOf = (files, path) =>
  (path.endsWith(".toml") ? parseToml : parseMarkdownDocument)({ path, text: files[path] }).data;

describe("subagents", () => {
  const agent = async (target, frontmatter, config = "") => {
    const { files, losses } = await emitted([target], { "agents/a.md": page(frontmatter) }, { config });
    const {
      name,
      description,
      developer_instructions,
      "include-custom-instructions": _,
      ...rest
    } = fieldsOf(files, Object.keys(files)[0]);
    return [rest, losses.map((loss) => loss.split(".")[1])];
  };
  const TIER = "models:\n  deep: { claude: opus, codex: sol, effort: high }\n";

  test.each([
    [
      "gemini",
      "tools: Read, Grep\ncolor: red\nmodel: sonnet",
      { tools: ["read_file", "grep_search"] },
      ["color", "foreign-model"],
    ],
    ["claude", "can: [read, shell(git *), mcp:db/query]", { tools: "Read, Bash, mcp__db__query" }, ["tool-patterns"]],
    ["claude", "tools: []", { tools: [] }, []],
    ["claude", "readonly: true", { disallowedTools: "Write, Edit, NotebookEdit" }, []],
    ["copilot", "tools: Read, Edit, mcp__db, Skill", { tools: ["read", "edit", "db/*"] }, ["tool-names"]],
    ["copilot", "tools: Read, Edit, Bash\nreadonly: true", { tools: ["read", "execute"] }, ["readonly"]],
    ["copilot", "tools: Read\nx-copilot: { tools: [search] }", { tools: ["search"] }, []],
    ["cursor", "tools: Read\nbackground: true", { readonly: true, is_background: true }, ["tools"]],
    [
      "codex",
      "model: { claude: opus, codex: gpt-5.5 }\neffort: low",
      { model: "gpt-5.5", model_reasoning_effort: "low" },
      [],
    ],
    ["codex", "model: inherit\ncolour: red", {}, ["other-keys"]],
    ["claude", "model: gpt-5.5\neffort: ultra", {}, ["effort-value", "foreign-model"]],
    ["claude", "color: red\nx-claude: { color: null }", {}, []],
  ])("%s: %j", async (target, frontmatter, fields, lost) => {
    expect(await agent(target, frontmatter)).toEqual([fields, lost]);
  });

  test("a tier gives each tool its model, and an effort unless the spec has one", async () => {
    expect(await agent("codex", "model: deep", TIER)).toEqual([
      { model: "gpt-6.1-sol", model_reasoning_effort: "high" },
      [],
    ]);
    expect(await agent("claude", "model: deep\neffort: low", TIER)).toEqual([{ model: "opus", effort: "low" }, []]);
  });

  test("Gemini gets a name that it takes, and no template slot", async () => {
    const { files, losses } = await emitted(["gemini"], {
      "agents/a.md": page("name: Code Review", "Look in ${HOME}/x."),
    });
    expect(files).toEqual({
      ".gemini/agents/Code Review.md": page("name: code-review\ndescription: Code Review", "Look in $HOME/x."),
    });
    expect(losses).toEqual(["AGF202 gemini agent.name", "AGF202 gemini agent.reserved-text"]);
  });
});

test("a command's arguments and shell blocks are translated for Gemini, and its literal text stays inert", async () => {
  const body = 'Do $ARGUMENTS.\n!`git status`\nC:\\Users """a""" !{x} @{y}';
  const { files, losses } = await emitted(["gemini"], {
    "commands/a.md": page("name: git:look\ndescription: Look", body),
  });
  expect(fieldsOf(files, ".gemini/commands/git/look.toml")).toEqual({
    description: "Look",
    prompt: 'Do {{args}}.\n!{git status}\nC:\\Users """a""" ! {x} @ {y}\n',
  });
  expect(losses).toEqual(["AGF202 gemini command.reserved-text"]);
});

describe("MCP servers", () => {
  test("variables are in each tool's spelling, and never expanded", async () => {
    process.env.WIKI_TOKEN = "from-the-environment";
    const { entries, losses } = await emitted(FIVE, {
      "mcps/wiki.yaml": "url: https://example.com/mcp\nheaders:\n  Authorization: Bearer ${WIKI_TOKEN}\n",
      "mcps/db.yaml": "command: db\nenv:\n  DB_URL: ${DB_URL}\n  MODE: ci\n",
    });
    const [url, command] = ["https://example.com/mcp", "db"];
    const plain = {
      "mcpServers.db": { command, env: { DB_URL: "${DB_URL}", MODE: "ci" } },
      "mcpServers.wiki": { type: "http", url, headers: { Authorization: "Bearer ${WIKI_TOKEN}" } },
    };
    expect([entries(".mcp.json"), entries(".gemini/settings.json")]).toEqual([plain, plain]);
    expect(entries(".cursor/mcp.json")).toEqual({
      "mcpServers.db": { type: "stdio", command, env: { DB_URL: "${env:DB_URL}", MODE: "ci" } },
      "mcpServers.wiki": { url, headers: { Authorization: "Bearer ${env:WIKI_TOKEN}" } },
    });
    expect(entries(".codex/config.toml")).toEqual({
      "mcp_servers.db": { command, env: { MODE: "ci" }, env_vars: ["DB_URL"] },
      "mcp_servers.wiki": { url, bearer_token_env_var: "WIKI_TOKEN" },
    });
    expect(losses).toEqual([]);
  });

  test.each([
    ["codex", "command: x\nargs: ['${A}']", undefined, ["AGF201 codex mcp.address-variables"]],
    [
      "codex",
      "command: x\nenv: { A: '${B}' }\ntimeout: 30000",
      { command: "x", tool_timeout_sec: 30 },
      ["AGF202 codex mcp.variables"],
    ],
    ["codex", "command: x\nargs: ['${PORT:-80}']", { command: "x", args: ["80"] }, ["AGF202 codex mcp.fixed-defaults"]],
    ["codex", "type: sse\nurl: https://a", undefined, ["AGF201 codex mcp.sse"]],
    [
      "cursor",
      "command: x\nargs: ['${workspaceFolder}/a', '${A:-b}']",
      { type: "stdio", command: "x", args: ["${workspaceFolder}/a", "${A:-b}"] },
      [],
    ],
    [
      "claude",
      "command: x\nargs: ['${workspaceFolder}/a']\ncwd: b",
      { command: "x", args: ["./a"] },
      ["AGF202 claude mcp.cwd", "AGF202 claude mcp.workspace-folder"],
    ],
    ["claude", "command: x\nenv: { A: '${input:a}' }", { command: "x" }, ["AGF202 claude mcp.foreign-variables"]],
    [
      "gemini",
      "command: x\nenv: { A: pa$word }\ntrust: true",
      { command: "x", env: { A: "pa$word" }, trust: true },
      ["AGF202 gemini mcp.literal-dollar"],
    ],
  ])("%s: %j", async (target, spec, server, losses) => {
    const result = await emitted([target], { "mcps/a.yaml": `${spec}\n` });
    expect([result.outputs[0]?.value, result.losses]).toEqual([server, losses]);
  });

  test("a server in the shared file is turned off for the tool that is excluded", async () => {
    const { entries } = await emitted(["claude", "copilot"], { "mcps/a.yaml": "command: x\ntarget: copilot\n" });
    expect(entries(".claude/settings.json")).toEqual({ disabledMcpjsonServers: ["a"] });
  });

  test("an agent-only server goes into the subagent that names it", async () => {
    const specs = { "mcps/db.yaml": "command: x\nagent-only: true\n", "agents/a.md": page("mcpServers: [db]") };
    const { files, outputs } = await emitted(["claude"], specs);
    expect([outputs.length, fieldsOf(files, ".claude/agents/a.md").mcpServers]).toEqual([
      1,
      [{ db: { command: "x" } }],
    ]);
  });
});

describe("settings", () => {
  test("the overlay, the specs, the config and x-claude merge in that order", async () => {
    const specs = {
      "overlays/claude.settings.json":
        '{ "model": "haiku", "hooks": null, "env": { "A": "1" }, "permissions": { "allow": ["Read"] } }',
      "overlays/claude/statusline.sh*": "#!/bin/sh\n",
      "settings/a.yaml": "model: sonnet\neffort: high\nx-claude:\n  env: { B: '2' }\n  outputStyle: Last\n",
    };
    const { entries, files } = await emitted(["claude"], specs, {
      config: "outputs:\n  claude:\n    settings:\n      outputStyle: First\n",
    });
    expect(entries(".claude/settings.json")).toEqual({
      model: "sonnet",
      effortLevel: "high",
      outputStyle: "Last",
      "env.A": "1",
      "env.B": "2",
      "permissions.allow": ["Read"],
    });
    expect(files).toEqual({ ".claude/statusline.sh": "#!/bin/sh\n" });
  });

  test("for Codex the overlay wins, and a key that a project cannot set is reported", async () => {
    const specs = { "overlays/codex.config.toml": 'model = "a"\n', "settings/a.yaml": "model: gpt-5.5\n" };
    const { entries, losses } = await emitted(["codex"], specs, {
      config: "outputs:\n  codex:\n    config: { sandbox: read-only, notify: [x] }\n",
    });
    expect([entries(".codex/config.toml"), losses]).toEqual([
      { model: "a", sandbox_mode: "read-only" },
      ["AGF202 codex settings.user-only-keys"],
    ]);
  });
});

test("reviews go to Bugbot's file and to a section of AGENTS.md, in their folder", async () => {
  const { files, losses } = await emitted(["claude", "codex", "cursor"], {
    "reviews/a.md": page("scope: api", "Flag raw SQL."),
  });
  expect(files).toEqual({
    "AGENTS.md": "# Project instructions\n",
    "CLAUDE.md": "# Project instructions\n",
    "api/.cursor/BUGBOT.md": "Flag raw SQL.\n",
    "api/AGENTS.md": "## Code Review Rules\n\nFlag raw SQL.\n",
  });
  expect(losses).toEqual(["AGF201 claude review"]);
});

test("an environment reaches each tool's own files", async () => {
  const spec =
    "setup: [npm ci]\ncleanup: rm -rf tmp\ninstall: make\ndev-commands:\n  - { name: web, command: npm run dev, cwd: my app, port: 3000 }\n";
  const { entries } = await emitted(["claude", "codex", "cursor"], { "environments/a.yaml": spec });
  expect(entries(".claude/launch.json")).toEqual({
    version: "0.0.1",
    configurations: [{ name: "web", runtimeExecutable: "npm", runtimeArgs: ["run", "dev"], port: 3000, cwd: "my app" }],
  });
  expect(entries(".codex/environments/environment.toml")).toEqual({
    version: 1,
    name: "Project",
    "setup.script": "npm ci",
    "cleanup.script": "rm -rf tmp",
    actions: [{ name: "web", icon: "run", command: "cd 'my app' && npm run dev" }],
  });
  expect([entries(".cursor/worktrees.json"), entries(".cursor/environment.json")]).toEqual([
    { "setup-worktree": ["npm ci"] },
    { install: "make" },
  ]);
});

describe("gaps", () => {
  const rules = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`rules/r${n}.md`, page(`globs: p${n}/**`)]));
  const summary = ({ diagnostics }) => diagnostics.map(({ code, severity, gap }) => [code, severity, gap.count]);

  test("200 rules give one diagnostic, which `coverage.accept` silences", async () => {
    expect(summary(await emitted(["codex"], rules))).toEqual([["AGF202", "warning", 200]]);
    const config = "coverage:\n  accept:\n    - { target: codex, kind: rules, field: globs, reason: fine }\n";
    expect(summary(await emitted(["codex"], rules, { config }))).toEqual([]);
  });

  test.each([
    [
      "on-unsupported: error",
      [
        ["AGF201", "error", 1],
        ["AGF202", "warning", 1],
      ],
    ],
    ["on-unsupported: silent", [["AGF202", "warning", 1]]],
    [
      "coverage: { fail-on-notes: true }",
      [
        ["AGF201", "error", 1],
        ["AGF202", "error", 1],
      ],
    ],
  ])("%s", async (config, expected) => {
    const specs = { "reviews/a.md": "A.", "rules/a.md": page("globs: a/**") };
    expect(summary(await emitted(["gemini"], specs, { config: `${config}\n` }))).toEqual(expected);
  });
});

test("a server whose name Codex would drop is reported, and still reaches the others", async () => {
  const { outputs, losses } = await emitted(["claude", "codex"], { "mcps/my server.yaml": "command: x\n" });
  expect([outputs.map(({ path }) => path), losses]).toEqual([[".mcp.json"], ["AGF201 codex mcp.name"]]);
});

test("a skill that is longer than Gemini CLI takes is reported", async () => {
  const specs = { "skills/s/SKILL.md": page("description: S", "word ".repeat(14_000)) };
  expect((await emitted(["claude", "gemini"], specs)).losses).toEqual(["AGF206 gemini skill.body"]);
});

test("a subagent's description is one line for Cursor alone", async () => {
  const { files } = await emitted(["claude", "cursor"], { "agents/a.md": page("description: |\n  One.\n  Two.") });
  expect(fieldsOf(files, ".cursor/agents/a.md").description).toBe("One. Two.");
  expect(fieldsOf(files, ".claude/agents/a.md").description).toContain("One.\nTwo.");
});

test("the index tells a pattern for the root alone from one for any folder", async () => {
  const { files } = await emitted(["codex"], { "rules/a.md": page("globs: [/*.md, '*.ts']") });
  expect(files["AGENTS.md"]).toContain("- Work on `./*.md`, `**/*.ts`:");
});

test.each([
  ['"$CLAUDE_PROJECT_DIR"/.agnostic-ai/scripts/guard.sh --strict', true],
  ["cd api && ./.agnostic-ai/scripts/guard.sh", true],
  ["sh .agnostic-ai/scripts/guard.sh", false],
])("a script with no exec bit that a hook calls as %s is copied as a program: %s", async (command, executable) => {
  const specs = {
    "hooks/a.yaml": `event: Stop\ncommand: ${JSON.stringify(command)}\n`,
    "scripts/guard.sh": "#!/bin/sh\n",
  };
  const { outputs } = await emitted(["claude"], specs);
  expect(outputs.find(({ path }) => path === ".claude/hooks/guard.sh").executable).toBe(executable);
});
