import { source } from "../support/project.ts";
import {
  agent,
  agentsMd,
  COPILOT,
  claudeMd,
  hook,
  hooksText,
  json,
  mdc,
  page,
  rule,
  run,
  settings,
  skill,
  skillAt,
  skillText,
  spec,
} from "./harness.ts";

const prose = (count) => `${"word ".repeat(count)}\n`;

rule("LINT001", {
  fires: [[spec("rules/a.md", "---\nname: a\n---\n"), "1 warning"]],
  quiet: [
    spec("rules/a.md", page("description: x", "")),
    spec("settings/a.yaml", "name: a\n"),
    spec("hooks/a.yaml", "event: Stop\ncommand: x\n"),
    spec("mcps/a.yaml", "command: x\n"),
  ],
});
rule("LINT003", {
  fires: [
    [source(["claude"], { "rules/a.md": page("name: x"), "rules/b.md": page("name: x") }), "2 error"],
    [{ ...agent(), ".claude/agents/other.md": skillText() }, "2 error"],
  ],
  quiet: [
    { ...skill(), ...skillAt(".agents/skills", skillText()) },
    source(["claude"], { "hooks/a.yaml": "event: Stop\ncommand: x\n", "hooks/b.yaml": "event: Stop\ncommand: y\n" }),
  ],
});
rule("LINT004", {
  fires: [[spec("reviews/a.md", "Check.\n", ["gemini"]), "1 warning"]],
  quiet: [spec("rules/a.md", "Text.\n")],
});
rule("LINT006", {
  fires: [
    [{ ".claude/rules/a.md": "---\npaths: x\nText\n" }, "1 error"],
    [spec("rules/a.md", "---\nname: a\n"), "1 error"],
  ],
  quiet: [
    { ".claude/rules/a.md": "Text\n\n---\nMore\n" },
    { ".claude/rules/a.md": "\ufeff---\r\npaths: x\r\n---\r\nText\r\n" },
  ],
});
rule("LINT007", {
  fires: [
    [spec("rules/a.md", page("glob: x # why")), "2 warning", page("globs: x # why")],
    [spec("rules/a.md", page("applyTo: x"), ["copilot"]), "2 warning"],
    [skill("allowed_tools: Read"), "4 warning", skillText("allowed-tools: Read")],
  ],
  quiet: [spec("rules/a.md", page("x-claude:\n  glob: x")), spec("settings/a.yaml", "modl: x\n"), skill("version: 1")],
});
rule("LINT011", {
  fires: [
    [claudeMd(prose(2001)), "1 warning"],
    [{ "notes.md": prose(2000), ...claudeMd("@notes.md\n") }, "1 warning"],
    [spec("AGNOSTIC_AI.md", prose(200), ["claude", "codex"], "lint:\n  instructions-words: 100\n"), "1 warning"],
    [{ "AGENTS.md": "é".repeat(10_000), "a/b/AGENTS.md": "x", "a/AGENTS.md": "é".repeat(7000) }, "1 warning"],
    [spec("AGNOSTIC_AI.md", "x".repeat(600), ["codex"], "lint:\n  codex-chain-bytes: 500\n"), "1 warning"],
  ],
  quiet: [
    claudeMd(prose(2000)),
    { ".claude/rules/a.md": page("paths: src/**", prose(3000)) },
    spec("rules/a.md", page("globs: src/*.ts", prose(3000))),
    { "AGENTS.md": "x".repeat(40_000), ".codex/config.toml": "project_doc_max_bytes = 65536\n" },
  ],
});
rule("LINT012", {
  fires: [
    [skillAt(".claude/skills", page(`name: demo\ndescription: ${"x".repeat(1025)}`)), "3 warning"],
    [
      spec(
        "skills/demo/SKILL.md",
        page(`description: ${"x".repeat(1025)}`),
        ["claude"],
        "lint:\n  description-chars: 5000\n",
      ),
      "2 warning",
    ],
    [
      spec(
        "agents/a.md",
        page("description: ok\nx-claude:\n  description: far too long"),
        ["claude"],
        "lint:\n  description-chars: 5\n",
      ),
      "4 warning",
    ],
  ],
  quiet: [skillAt(".claude/skills", page(`name: demo\ndescription: ${"é".repeat(1024)}`))],
});
rule("LINT013", {
  fires: [
    [{ ".claude/rules/a.md": page("paths: 3") }, "2 error"],
    [spec("rules/a.md", page("globs: { a: b }")), "2 error"],
  ],
  quiet: [mdc("globs:\nalwaysApply: true"), { ".claude/rules/a.md": page("paths: [a, b]") }],
});
rule("LINT015", {
  fires: [
    [
      source(["claude"], { "skills/demo/SKILL.md": skillText(), "rules/a.md": "See .claude/skills/demo/SKILL.md.\n" }),
      "1 warning",
      "See .agnostic-ai/skills/demo/SKILL.md.\n",
    ],
  ],
  quiet: [spec("rules/a.md", "See .claude/skills/other/SKILL.md.\n")],
});
rule("LINT016", {
  fires: [[spec("environments/a.yaml", "dev-commands:\n  - name: web\n"), "2 error"]],
  quiet: [spec("environments/a.yaml", 'dev-commands:\n  - name: web\n    command: x\n    port: "80"\n')],
});

rule("AGF001", {
  fires: [
    [skill("context: Fork"), "4 error", skillText("context: fork")],
    [skill("context: split\neffort: huge\nshell: zsh\nmetadata: x"), "4 error, 5 error, 6 error, 7 error"],
    [skill('user-invocable: "true" # why'), "4 warning", skillText("user-invocable: true # why")],
    [agent("permissionMode: ask\nmemory: none\nisolation: vm\nmaxTurns: 0"), "4 error, 6 error, 7 error, 5 warning"],
    [settings({ effortLevel: "max", permissions: { allow: [1] } }), "1 warning, 1 error"],
    [mdc('alwaysApply: "true"'), "2 error", page("alwaysApply: true")],
    [agent("readonly: 3", undefined, ".cursor"), "4 error"],
    [{ ".cursor/environment.json": json({ install: 1, terminals: [{ name: "a" }] }) }, "1 error, 1 error"],
    [{ ".github/instructions/a.instructions.md": page("applyTo: x\nexcludeAgent: all") }, "3 error"],
    [agent("target: web", "x".repeat(30_001), ".github"), "4 error, 6 error"],
    [{ ".github/workflows/copilot-setup-steps.yml": "jobs:\n  setup:\n    steps: [a]\n" }, "1 error"],
    [
      { ".codex/config.toml": 'approval_policy = "always"\nsandbox_mode = "Read-Only"\n' },
      "1 error, 2 error",
      'approval_policy = "always"\nsandbox_mode = "read-only"\n',
    ],
    [{ ".gemini/commands/a.toml": 'description = "x"\n' }, "1 error"],
    [spec("skills/demo/SKILL.md", skillText("context: Fork")), "4 error", skillText("context: fork")],
    [
      spec("rules/a.md", "x\n", ["claude"], "lint:\n  rules:\n    AGF999: off\n    AGF302: loud\n"),
      "agnostic-ai.yaml:4 error, agnostic-ai.yaml:5 error",
    ],
  ],
  quiet: [
    skill("context: fork\neffort: max\nuser-invocable: false"),
    { ".codex/config.toml": "project_doc_max_bytes = 0\n[approval_policy.granular]\nrules = true\n" },
    { ".github/workflows/copilot-setup-steps.yml": "jobs:\n  copilot-setup-steps:\n    steps: [a]\n" },
    spec("agents/a.md", page("description: x\neffort: { codex: ultra }")),
  ],
});
rule("AGF003", {
  fires: [
    [{ ".mcp.json": '{\n"a": \n' }, "2 error"],
    [{ ".mcp.json": "[]" }, "1 error"],
    [{ ".codex/config.toml": "a = \n" }, "1 error"],
    [skill("tools: [a"), "4 error"],
    [{ "hooks/hooks.json": '{"hooks": {' }, "1 error"],
  ],
  quiet: [
    { ".vscode/mcp.json": '// ours\n{ "servers": {} }' },
    { ".gemini/settings.json": "// ours\n{}" },
    mdc("globs: *.ts"),
    { "config/hooks.json": "not ours" },
  ],
});
rule("AGF005", {
  fires: [
    [claudeMd("<!-- agf-disable-next-line AGF310 -->\nFine.\n"), "1 warning", "Fine.\n"],
    [claudeMd("Fine. <!-- agf-disable-line non-portable-path -->\n"), "1 warning", "Fine.\n"],
    [claudeMd("<!-- agf-disable-file AGF9999 -->\nFine.\n"), "1 warning"],
  ],
  quiet: [
    claudeMd("<!-- agf-disable-next-line AGF310 -- ours -->\nSee /opt/x.\n"),
    claudeMd("Write `<!-- agf-disable-file -->`.\n"),
    claudeMd("<!-- agf-disable-file AGF303 -->\nFine.\n"),
    skill("# agf-disable-next-line AGF110\nallowed-tools: Newer"),
  ],
});
rule("AGF006", {
  fires: [
    [claudeMd("x".repeat(5 << 20)), "1 warning"],
    [skill(`allowed-tools: ${Array.from({ length: 201 }, (_, at) => `T${at}`)}`), "4 warning"],
  ],
  quiet: [claudeMd("x\n")],
});
rule("AGF007", {
  fires: [
    [skill("category: x"), "4 info"],
    [settings({ colour: 1 }), "1 info"],
  ],
  quiet: [
    skill("x-team: a\nmetadata:\n  category: x"),
    settings({ $schema: "x", hooks: {} }),
    skill("allowed_tools: Read"),
    skillAt(".gemini/skills", skillText("context: fork")),
  ],
});
rule("AGF008", {
  fires: [
    [{ ".mcp.json": '{"mcpServers": {\n"a": {"command": "x"},\n"a": {"command": "y"}}}' }, "3 error"],
    [{ ".claude/settings.json": '{"hooks": {"Stop": [], "Stop": []}}' }, "1 error"],
  ],
  quiet: [{ ".mcp.json": json({ mcpServers: { a: { command: "x" }, b: { command: "x" } } }) }],
});
rule("AGF009", {
  fires: [[source(["claude"], {}, "sources:\n  rules: nowhere\n"), "3 error"]],
  quiet: [source(["claude"])],
});
rule("AGF010", {
  fires: [[spec("AGNOSTIC_AI.md", "::target clod\nx\n::end\n"), "1 error"]],
  quiet: [
    spec("AGNOSTIC_AI.md", "::target gemini\nx\n::end\n"),
    spec("AGNOSTIC_AI.md", "::target cursor\nx\n::end\n", ["cursor"]),
  ],
});
rule("AGF011", {
  fires: [
    [claudeMd("<rules>\n\n<inner>\nText"), "1 warning, 3 warning", "<rules>\n\n<inner>\nText\n</inner>\n</rules>\n"],
    [claudeMd("<examples>\nText\n<examples>\n"), "3 warning", "<examples>\nText\n</examples>\n"],
    [spec("rules/a.md", '<step id="1">\nText\n'), "1 warning", '<step id="1">\nText\n</step>\n'],
  ],
  quiet: [
    "Return List<T>, Map<K, V> or\n\n<Option>\n",
    "Open <file-path> now.\n\n<your-name>\n\n<summary here>\n",
    "a < b, b > c, a -> b, <- c\n",
    "<https://a.example>\n\n<a@example.com>\n",
    "\\<rules>\n",
    '<rules/>\n\n<br>\n\n<img src="a">\n',
    "<p>\n<li>\n",
    "```\n<rules>\n```\n",
    "<!--\n\n<rules>\n-->\n",
    "<a>\n```\n<b>\n```\n</a>\n",
    "<a>\n    <b>\n\n    </b>\n</a>\n",
  ].map(claudeMd),
});
rule("AGF012", {
  fires: [
    [claudeMd("Text\n</rules>\n"), "2 warning"],
    [claudeMd("<a>\n<b>\n</a>\n</b>\n"), "3 warning"],
    [claudeMd("<a>\n<b>\n</a>\n"), "3 warning", "<a>\n<b>\n</b>\n</a>\n"],
  ],
  quiet: ["Use <b>bold</b> text.\n", "Write `</rules>`.\n", "Then <note>\n\ntext\n\n</note>\n", "</p>\n"].map(claudeMd),
});
rule("AGF013", {
  fires: [
    [claudeMd("Text\n\n```sh\nls\n"), "3 warning", "Text\n\n```sh\nls\n```\n"],
    [claudeMd("```md\n```sh\nls\n```\n```\n"), "5 warning", "```md\n```sh\nls\n```\n```\n```\n"],
  ],
  quiet: [
    "````md\n```sh\nls\n```\n````\n",
    "- a\n  ```\n  x\n  ```\n",
    "- ```js\n  x\n  ```\n",
    "```a``` is a span\n",
  ].map(claudeMd),
});
rule("AGF014", {
  fires: [
    [mdc("globs: src/[a"), "2 error"],
    [{ ".claude/rules/a.md": page('paths: ["*.{ts"]') }, "2 error"],
    [spec("rules/a.md", page("globs: a/{b")), "2 error"],
  ],
  quiet: [mdc("globs: app/[id]/**,*.{ts,tsx}"), { ".claude/rules/a.md": page("paths: 'a/\\[b'") }],
});
rule("AGF015", {
  fires: [
    [skill("", "\n"), "1 warning"],
    [claudeMd(""), "1 warning"],
  ],
  quiet: [{ ...agentsMd("x\n"), ...claudeMd("@AGENTS.md\n") }],
});
rule("AGF016", {
  fires: [
    [{ ".cursor/rules/a.md": "x\n" }, "1 warning", { ".cursor/rules/a.md": null, ".cursor/rules/a.mdc": "x\n" }],
    [
      { ".github/instructions/a.md": "x\n" },
      "1 warning",
      { ".github/instructions/a.md": null, ".github/instructions/a.instructions.md": "x\n" },
    ],
    [
      { ".claude/skills/demo/skill.md": skillText() },
      "1 warning",
      { ".claude/skills/demo/skill.md": null, ...skill() },
    ],
    [
      { ...skillAt("skills", skillText()), "plugin.json": "{}" },
      "1 warning",
      { "plugin.json": null, ".claude-plugin/plugin.json": "{}" },
    ],
    [skillAt(".claude/skills/group", skillText()), "1 warning"],
    [{ ".claudeignore": "x\n" }, "1 warning"],
    [{ ".gemini/agents/a.toml": 'name = "a"\n' }, "1 warning"],
  ],
  quiet: [
    { ".cursor/rules/README.md": "x\n" },
    { ".cursor/rules/more.md": "x\n", ...mdc("alwaysApply: true", "See [more](more.md).\n") },
    skillAt(".agents/skills/group", skillText()),
    { "plugin.json": "{}" },
  ],
});
rule("AGF017", {
  fires: [
    [
      { ".cursorrules": "Text\n" },
      "1 warning",
      { ".cursorrules": null, ".cursor/rules/project.mdc": "---\nalwaysApply: true\n---\n\nText\n" },
    ],
    [agent("infer: false", undefined, ".github"), "4 warning", skillText("disable-model-invocation: true")],
    [{ ".github/prompts/a.prompt.md": page("mode: ask") }, "2 warning", page("agent: ask")],
  ],
  quiet: [{ ".github/prompts/a.prompt.md": page("agent: ask") }],
});
rule("AGF018", {
  fires: [
    [{ GIT: ["."], "CLAUDE.local.md": "x\n" }, "1 warning"],
    [{ GIT: ["."], ".claude/settings.local.json": "{}" }, "1 warning"],
  ],
  quiet: [
    { GIT: [], "CLAUDE.local.md": "x\n" },
    { "CLAUDE.local.md": "x\n" },
    { GIT: ["."], "api/AGENTS.override.md": "x\n" },
  ],
});
rule("AGF019", {
  fires: [
    [skill("agent: Explore"), "4 warning"],
    [mdc("globs: src/**\nalwaysApply: true"), "2 warning"],
    [{ ".claude-plugin/plugin.json": "{}", "agents/demo.md": skillText("permissionMode: plan") }, "4 warning"],
    [{ ".codex/config.toml": 'notify = ["x"]\nmodel = "m"\n' }, "1 warning"],
  ],
  quiet: [
    skill("agent: Explore\ncontext: fork"),
    mdc("globs:\nalwaysApply: true"),
    mdc("globs: **/*\nalwaysApply: true"),
    agent("permissionMode: plan"),
  ],
});
rule("AGF033", {
  fires: [
    [
      skillAt(".claude/skills", page("name: demo\ndescription: Ship it: tag")),
      "3 warning",
      page('name: demo\ndescription: "Ship it: tag"'),
    ],
    [{ ...COPILOT, ...skill("argument-hint: [tag]") }, "4 error", skillText('argument-hint: "[tag]"')],
    [{ ...COPILOT, ...skill("argument-hint:\n  [tag]") }, "4 error", skillText('argument-hint: "[tag]"')],
    [skillAt(".codex/skills", `\ufeff${skillText()}`), "1 error", skillText()],
    [
      { ".claude/agents/demo.md": `<!-- ours -->\n${skillText()}` },
      "1 error",
      skillText("", "<!-- ours -->\nYou do the work.\n"),
    ],
    [
      { ".claude/settings.json": '{\n  // ours\n  "model": "opus",\n}\n' },
      "2 error, 3 error",
      '{\n  // ours\n  "model": "opus"\n}\n',
    ],
    [agent("color: red\ntools: [Read]", undefined, ".gemini"), "4 error, 5 error"],
    [{ ".gemini/commands/a.toml": '\ufeffprompt = "x"\n' }, "1 error", 'prompt = "x"\n'],
    [{ ".codex/hooks.json": json({ $schema: "x", hooks: {} }) }, "1 error"],
    [{ ...COPILOT, ...hook("PreToolUse", run("x"), "") }, "1 error", hooksText("PreToolUse", run("x"))],
  ],
  quiet: [
    skillAt(".claude/skills", `\ufeff${skillText()}`.replaceAll("\n", "\r\n")),
    hook("PreToolUse", run("x"), ""),
    { ".gemini/settings.json": "// ours\n{}" },
    agent("tools: [read_file]", undefined, ".gemini"),
    spec("skills/demo/SKILL.md", skillText("argument-hint: [tag]"), ["copilot"]),
  ],
});
rule("AGF034", {
  fires: [
    [{ ".claude/rules/a.md": page("globs: src/*.ts") }, "2 warning", page("paths: src/*.ts")],
    [{ ".claude/rules/a.md": page("paths:\n  - **/*.ts") }, "3 warning", page('paths:\n  - "**/*.ts"')],
    [{ ".claude/rules/a.md": `\n${page("paths: a/*")}` }, "1 warning", page("paths: a/*")],
    [{ ".claude/rules/a.md": page("paths: ./src/*.ts") }, "2 warning", page("paths: /src/*.ts")],
    [
      { ".github/instructions/a.instructions.md": page('applyTo: "src/,!a/*"') },
      "2 warning, 2 warning",
      page('applyTo: "src/**/*,!a/*"'),
    ],
    [mdc("description: >-\n  One\n  two"), "2 warning", page("description: One two")],
    [{ "GEMINI.md": "Use @types/node here.\n" }, "1 warning", "Use `@types/node` here.\n"],
    [agent("", "You use ${HOME}.\n", ".gemini"), "5 warning"],
  ],
  quiet: [
    { ".claude/rules/a.md": page("paths: **/*.ts") },
    mdc("globs: **/*.sql"),
    { "GEMINI.md": "Mail a@b.example or `@x`.\n" },
    claudeMd("Use @types/node.\n"),
  ],
});
