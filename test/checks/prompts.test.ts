import { agent, NAMED, page, rule, skill, skillAt, skillText, spec } from "./harness.ts";

const shared = (header, name?) => skillAt(".agents/skills", page(header), name);
const described = (description, name = "demo") =>
  skillAt(".claude/skills", page(`name: ${name}\ndescription: ${description}`), name);
const subagent = (header, body?) => ({ ".claude/agents/demo.md": page(header, body) });

rule("AGF101", {
  fires: [
    [shared("name: My_Skill\ndescription: x"), "2 warning", page("name: demo\ndescription: x")],
    [skillAt(".claude/skills", page("name: other")), "2 warning", page("name: demo")],
    [shared("name: a--b", "a--b"), "2 warning"],
    [shared(`name: ${"a".repeat(65)}`, "a".repeat(65)), "2 warning"],
    [{ ".codex/config.toml": "", ...shared(`name: ${"a".repeat(65)}`, "a".repeat(65)) }, "2 error"],
    [skillAt("skills", page("name: a--b"), "a--b"), "2 error"],
    [shared(`${NAMED}\ncompatibility: ${"x".repeat(501)}`), "4 warning"],
  ],
  quiet: [shared("name: pdf-2", "pdf-2"), spec("skills/demo.md", skillText())],
});
rule("AGF102", {
  fires: [
    [shared("description: x"), "1 warning", page("name: demo\ndescription: x")],
    [skillAt("skills", "Text\n"), "1 error", "---\nname: demo\n---\n\nText\n"],
    [skillAt(".claude/skills", page('name: demo\ndescription: " "')), "3 warning"],
    [spec("skills/demo/SKILL.md", page("name: demo"), ["claude", "codex"]), "1 error"],
    [spec("skills/demo/SKILL.md", page("description: x")), "1 info", page("name: demo\ndescription: x")],
  ],
  quiet: [skill(), skillAt(".agents/skills", `<!-- x -->\n${skillText()}`)],
});
rule("AGF103", {
  fires: [
    [described("Formats code."), "3 warning"],
    [
      {
        ...described("Use when one two three four five six seven eight", "a"),
        ...described("Use when one two three four five six seven eight", "b"),
      },
      "3 warning",
    ],
  ],
  quiet: [
    ...[
      "Use for PDFs.",
      "Use if asked.",
      "Use before a commit.",
      "Helps when the user asks.",
      "Whenever tests fail.",
      "Triggers on PDF.",
      "コードを整形します",
      "Formatea el código de la app",
    ].map((text) => described(text)),
    skillAt("skills", page("name: demo\ndescription: x\nwhen_to_use: always")),
    skillAt("skills", page("name: demo\ndescription: x\ndisable-model-invocation: true")),
    { ...skill(), ...shared(NAMED) },
    {
      ...skillAt(".codex/skills", page("name: demo\ndescription: x")),
      ".codex/skills/demo/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
    },
  ],
});
rule("AGF104", {
  fires: [
    [skill("", "x\n".repeat(501)), "5 warning"],
    [skill("", "x".repeat(20_100)), "5 warning"],
  ],
  quiet: [{ ...skill("", "x\n".repeat(500)), ".claude/skills/demo/more.md": "x\n".repeat(900) }],
});
rule("AGF105", {
  fires: [
    [skill("", "Read references/a/b.md.\n"), "5 info"],
    [{ ".claude/skills/demo/unused.md": "x", ...skill() }, "1 info"],
  ],
  quiet: [
    {
      ...skill("", "Run scripts/go.sh.\n"),
      ...Object.fromEntries(
        Object.entries({
          "scripts/go.sh": "cat data.csv",
          "data.csv": "",
          "LICENSE.txt": "",
          ".keep": "",
          "agents/openai.yaml": "",
        }).map(([path, text]) => [`.claude/skills/demo/${path}`, text]),
      ),
    },
  ],
});
rule("AGF106", {
  fires: [
    [skillAt(".codex/skills", skillText("context: fork")), "4 warning"],
    [skill(`when_to_use: ${"x".repeat(1530)}`), "4 warning"],
    [spec("skills/demo/SKILL.md", skillText("context: fork"), ["codex"]), "4 warning"],
  ],
  quiet: [
    skill("context: fork"),
    skillAt("skills", skillText("context: fork")),
    spec("skills/demo/SKILL.md", skillText("x-claude:\n  context: fork"), ["codex"]),
    shared(`${NAMED}\nlicense: MIT\nversion: 1`),
  ],
});
rule("AGF107", {
  fires: [[skill("user-invocable: false\ndisable-model-invocation: true"), "4 error"]],
  quiet: [skill("user-invocable: false"), skill("disable-model-invocation: true")],
});
rule("AGF108", {
  fires: [
    [
      described("x", "deploy-prod"),
      "2 warning",
      page("name: deploy-prod\ndescription: x\ndisable-model-invocation: true"),
    ],
  ],
  quiet: ["dropdown", "relationship", "release-notes", "deploy-checklist"].map((name) => described("x", name)),
});
rule("AGF109", {
  fires: [
    [described("x", "utils"), "2 info"],
    [subagent("name: helper"), "2 info"],
  ],
  quiet: [described("x", "error-handler")],
});
rule("AGF110", {
  fires: [
    [skill("allowed-tools: Read bash(ls *)"), "4 warning", skillText("allowed-tools: Read Bash(ls *)")],
    [agent("disallowedTools: [Frob]"), "4 warning"],
  ],
  quiet: [
    skill("allowed-tools: mcp__a, mcp__a__b Bash(git add:*, x) Agent(x) Task MultiEdit"),
    spec("agents/a.md", skillText("can: [read, shell(git *), mcp:a/b]")),
    agent("tools: [search]", undefined, ".github"),
  ],
});
rule("AGF111", {
  fires: [[agent("tools: Read, Bash\ndisallowedTools: Bash"), "5 error"]],
  quiet: [agent("tools: Bash\ndisallowedTools: Bash(rm *)")],
});
rule("AGF112", {
  fires: [
    [agent("model: gpt-4"), "4 warning"],
    [spec("agents/a.md", skillText("model: { claude: sonet }")), "4 warning"],
  ],
  quiet: [
    ...["inherit", "opus[1m]", "fable", "claude-x-9", "arn:aws:bedrock:x"].map((model) => agent(`model: ${model}`)),
    agent("model: gpt-4", undefined, ".cursor"),
    spec("agents/a.md", skillText("model: fast"), ["claude"], "models:\n  fast: { claude: haiku }\n"),
  ],
});
rule("AGF113", {
  fires: [
    [agent("skills: [absent]"), "4 warning"],
    [skill("context: fork\nagent: absent"), "5 warning"],
  ],
  quiet: [
    { ...skill("context: fork\nagent: demo"), ...agent("skills: [demo, pack:other]") },
    skill("context: fork\nagent: Explore"),
  ],
});
rule("AGF120", {
  fires: [
    [subagent("description: x"), "1 error", page("name: demo\ndescription: x")],
    [{ ".claude/agents/demo.md": "Text\n" }, "1 error", "---\nname: demo\n---\n\nText\n"],
    [{ ".github/agents/a.agent.md": page("name: a") }, "1 error"],
    [{ "agents/demo.md": page("name: demo") }, "1 error"],
    [spec("agents/demo.md", page("name: demo")), "1 warning"],
    [{ ".codex/agents/demo.toml": 'description = "x"\n' }, "1 error", 'name = "demo"\ndescription = "x"\n'],
  ],
  quiet: [
    { ".claude/agents/README.md": "Text\n" },
    { ".cursor/agents/a.md": "Text\n" },
    { ".github/agents/a.agent.md": page("description: x") },
    { "agents/notes.md": "Text\n" },
    { ".codex/config.toml": '[agents.a]\nconfig_file = "agents/a.toml"\n', ".codex/agents/a.toml": 'model = "m"\n' },
  ],
});
rule("AGF121", {
  fires: [
    [subagent("name: Code Reviewer"), "2 warning", page("name: code-reviewer")],
    [subagent('name: "-a"'), "2 warning", page("name: a")],
    [{ ".gemini/agents/a.md": page("name: A b") }, "2 error", page("name: a-b")],
  ],
  quiet: [
    subagent("name: other-2"),
    { ".gemini/agents/a.md": page("name: a_b") },
    { ".github/agents/a.md": page("name: Code Reviewer") },
  ],
});
rule("AGF122", {
  fires: [
    [agent("tools: 3"), "4 error"],
    [agent('tools: ["Read,Write"]'), "4 error", skillText("tools: [Read, Write]")],
    [agent("tools:\n  - Read, Write\n  - Grep"), "5 error", skillText("tools:\n  - Read\n  - Write\n  - Grep")],
    [agent('tools: "Read,Write"'), "4 info", skillText("tools: [Read, Write]")],
  ],
  quiet: [agent("tools: Read, Write"), agent('tools: ["Agent(a, b)"]')],
});
rule("AGF123", {
  fires: [[subagent(`description: ${"x".repeat(201)}`), "2 warning"]],
  quiet: [200, 1025].map((length) => subagent(`description: ${"x".repeat(length)}`)),
});
rule("AGF124", {
  fires: [[subagent("description: A <example>x</example>"), "2 warning"]],
  quiet: [subagent("description: For example", "<example>x</example>\n")],
});
rule("AGF125", {
  fires: [
    [agent("", " \n"), "1 warning"],
    [{ ".codex/agents/a.toml": 'name = "a"\ndeveloper_instructions = ""\n' }, "2 warning"],
  ],
  quiet: [agent()],
});
rule("AGF126", {
  fires: [[agent("", "Reviews the `you` diff.\n"), "5 info"]],
  quiet: [agent(), agent("", ""), agent("", "コードを確認します。\n")],
});
rule("AGF127", { fires: [[agent("model: opus"), "4 info"]], quiet: [agent("model: inherit")] });
rule("AGF140", {
  fires: [
    [{ ".gemini/commands/a.toml": 'prompt = "Fix $ARGUMENTS"\n' }, "1 warning", 'prompt = "Fix {{args}}"\n'],
    [{ ".claude/commands/a.md": "Fix {{args}}\n" }, "1 warning", "Fix $ARGUMENTS\n"],
  ],
  quiet: [
    { ".claude/commands/a.md": "```\n{{args}}\n```\n" },
    { ".gemini/commands/a.toml": 'prompt = "echo $1 costs $5"\n' },
    { ".claude/commands/a.md": "$ARGUMENTS {{args}}\n" },
  ],
});
