import { source } from "../support/project.ts";
import {
  agentsMd,
  COPILOT,
  claudeMd,
  hook,
  json,
  mdc,
  page,
  rule,
  run,
  server,
  skillAt,
  skillText,
  spec,
} from "./harness.ts";

const LINE = "Always run the whole test suite before a commit.\n";
const both = (first, second, path = "CLAUDE.md") => ({ "AGENTS.md": first, [path]: second });
const chain = (hops) =>
  Object.fromEntries(
    Array.from({ length: hops }, (_, at) => [`${at + 1}.md`, at + 1 < hops ? `@${at + 2}.md\n` : "End.\n"]),
  );

rule("AGF207", {
  fires: [
    [{ ...COPILOT, ...both(LINE, "@AGENTS.md\n") }, "1 warning"],
    [{ ...COPILOT, ".claude/rules/a.md": LINE, ".github/instructions/a.instructions.md": LINE }, "1 warning"],
    [{ ...skillAt(".agents/skills", skillText()), ...skillAt(".codex/skills", skillText()) }, "2 warning"],
    [
      {
        ...hook("Stop", run("x")),
        ".github/hooks/a.json": json({ version: 1, hooks: { agentStop: [{ bash: "x" }] } }),
      },
      "1 warning",
    ],
    [{ ".claude/CLAUDE.md": LINE, "CLAUDE.md": LINE }, "1 warning"],
  ],
  quiet: [
    { ...COPILOT, ...both(LINE, LINE) },
    { ...COPILOT, ...both(LINE, "-> AGENTS.md") },
    both(LINE, "@AGENTS.md\n"),
    { ".claude/rules/a.md": page("excludeAgent: cloud-agent", LINE), ".github/instructions/a.instructions.md": LINE },
  ],
});
rule("AGF301", {
  fires: [
    [both("Run `npm install`.\n", "Run `pnpm install`.\n"), "1 warning"],
    [both("Use pnpm.\n", "```\nyarn build\n```\n", "api/AGENTS.md"), "2 warning"],
    [both("You may use Bash.\n", "Never use Bash.\n"), "1 warning"],
  ],
  quiet: [
    both("Run `pnpm install`.\n", "Never run `npm install`.\n"),
    both("Run `pnpm install`.\n", "Run `npx x` and `npm install -g x`.\n"),
    { "a/AGENTS.md": "npm install\n", "b/AGENTS.md": "pnpm install\n" },
    { ...both("npm install\n", "pnpm install\n", "api/AGENTS.md"), "api/pnpm-lock.yaml": "" },
    both("npm install\n", "This overrides the root: pnpm install\n", "api/AGENTS.md"),
    both("You may use Bash.\n", "Never use Bash to edit files.\n"),
  ],
});
rule("AGF302", {
  fires: [
    [
      both(
        `${LINE}One more line of six words.\n`,
        "- always run the **whole** test suite before a commit\nOne more line of six words.\n",
      ),
      "1 warning",
    ],
    [source(["claude"], { "rules/a.md": LINE, "rules/b.md": LINE }), "1 warning"],
  ],
  quiet: [
    both(`# ${LINE}`, `# ${LINE}`),
    both(`\`\`\`\n${LINE}\`\`\`\n`, LINE),
    both(LINE, "-> AGENTS.md"),
    both(LINE, "@AGENTS.md\n"),
    both("Only five words are here.\n", "Only five words are here.\n"),
    both(LINE, LINE),
    { ...both(LINE, `More.\n${LINE}`), ".ruler/a.md": LINE },
  ],
});
rule("AGF304", {
  fires: [[{ ...mdc("globs: src/**", LINE), ...claudeMd(LINE) }, "1 warning"]],
  quiet: [{ ...mdc("alwaysApply: true", LINE), ...claudeMd(LINE) }],
});
rule("AGF305", {
  fires: [
    [
      { ...both(LINE, LINE.replace("a commit", "a git commit")), "GEMINI.md": LINE.replace("test", "unit test") },
      "AGENTS.md:1 warning",
    ],
  ],
  quiet: [both(LINE, LINE), both(LINE, LINE.replace("Always", "Not always"))],
});
rule("AGF306", {
  fires: [
    [mdc('globs: ["a/**", "b/*.ts"]'), "2 warning", page("globs: a/**,b/*.ts")],
    [mdc('globs: ["*.ts", "src/*.{a,b}"]'), "2 warning", page("globs: *.ts,src/*.a,src/*.b")],
    [mdc('globs: "*.ts"'), "2 warning", page("globs: *.ts")],
    [mdc("globs:\n- a/**"), "2 warning", page("globs: a/**")],
  ],
  quiet: [mdc("globs: *.py"), mdc("globs: []"), mdc("globs:\n  - a/**")],
});
rule("AGF307", {
  fires: [
    [claudeMd("See @docs/a.md.\n"), "1 error"],
    [{ "api/GEMINI.md": "@./a\n" }, "1 error"],
    [{ ...claudeMd("@a.md\n"), "a.md": "@b.md\n" }, "1 error"],
    [spec("AGNOSTIC_AI.md", "@a.md\n"), "1 error"],
  ],
  quiet: [
    claudeMd("a@b.md @user @scope/package @tanstack/query@5.0 @app.route('/') @pytest.fixture @~/a.md `@a.md`\n"),
    { ".gitignore": "*.local.md\n", ...claudeMd("@a.local.md\n") },
    { "api/a.md": "x", "api/CLAUDE.md": "@a.md\n" },
    agentsMd("@a.md\n"),
  ],
});
rule("AGF308", {
  fires: [
    [{ ...claudeMd("@a.md\n"), "a.md": "@CLAUDE.md\n" }, "1 error"],
    [{ ...claudeMd("@1.md\n"), ...chain(5) }, "4.md:1 error"],
  ],
  quiet: [
    { ...claudeMd("@1.md\n"), ...chain(4) },
    { ...claudeMd("@1.md\n@2.md\n"), ...chain(2) },
  ],
});
rule("AGF309", {
  fires: [[agentsMd("See [it](docs/guide.md#top).\nEdit `src/main.ts`.\n"), "1 warning, 2 warning"]],
  quiet: [
    agentsMd(
      "[a](https://a.example/a.md) [b](mailto:a@b.example) [c](//host/a.md) [d](#top) `src/*.ts` `src/<name>.ts` `path/to/a.ts` `src/` `dist/a.js` `Node.js/Next.js`\n```\n[e](a.md)\n```\n",
    ),
    { "a b.md": "", "api/src/a.ts": "", "api/AGENTS.md": "[a](a%20b.md) `src/a.ts`\n" },
  ],
});
rule("AGF310", {
  fires: [
    [agentsMd("/Users/me/a\n`C:/work`\nfile:///a\n../other/a.md\n"), "1 warning, 2 warning, 3 warning, 4 warning"],
    [agentsMd("See docs\\guide.md.\n"), "1 warning", "See docs/guide.md.\n"],
  ],
  quiet: [
    agentsMd(
      "/api/users /review /dev/null /tmp/a /usr/bin/env ~/a `\\d+\\.md` a\\_b.md App\\Models\\User https://a.example/home/x\n```\n/home/me\n```\n",
    ),
    { "api/AGENTS.md": "../docs/a.md\n" },
  ],
});
rule("AGF311", {
  fires: [[{ "package.json": json({ scripts: { test: "x" } }), ...agentsMd("Run `npm run lint`.\n") }, "1 warning"]],
  quiet: [
    agentsMd("npm run lint\n"),
    {
      "package.json": "{}",
      "web/package.json": json({ scripts: { lint: "x" } }),
      ...agentsMd("pnpm run lint, npm run <script>, bun run main.ts\n"),
    },
  ],
});
rule("AGF312", {
  fires: [
    [
      agentsMd("context: fork\nalwaysApply: true\n- type: PreToolUse\n\n@docs/a.md\n"),
      "1 warning, 2 warning, 3 warning, 5 warning",
    ],
    [spec("AGNOSTIC_AI.md", "allowed-tools: Read\n"), "1 warning"],
  ],
  quiet: [
    agentsMd("## Claude Code\n### Skills\ncontext: fork\n"),
    spec("AGNOSTIC_AI.md", "::target claude\ncontext: fork\n::end\n"),
    agentsMd("```\ncontext: fork\n```\nUse React hooks and git hooks.\ntype: feature\n"),
    claudeMd("context: fork\n"),
  ],
});
rule("AGF313", {
  fires: [[both("One.\n", "Two.\n", "api/AGENTS.md"), "1 info"]],
  quiet: [
    both("See api/AGENTS.md.\n", "Two.\n", "api/AGENTS.md"),
    both("One.\n", "Adds to the root AGENTS.md.\n", "api/AGENTS.md"),
  ],
});
rule("AGF314", {
  fires: [
    [{ ".cursor/rules/a.mdc": "Text\n" }, "1 warning"],
    [{ ".github/instructions/a.instructions.md": "Text\n" }, "1 warning"],
  ],
  quiet: [mdc("alwaysApply: false"), mdc("description: x"), { ".claude/rules/a.md": "Text\n" }],
});
rule("AGF315", {
  fires: [[claudeMd("- Be helpful and accurate.\nFollow best practices. Use tabs.\n"), "1 info, 2 info"]],
  quiet: [claudeMd("Be accurate about currency rounding.\n")],
});
rule("AGF316", {
  fires: [
    [{ ...both("One.\n", "Two.\n"), "api/AGENTS.md": "Three.\n" }, "1 warning"],
    [{ ".claude/rules/a.md": "x", "CLAUDE.local.md": "Mine.\n", ...agentsMd("One.\n") }, "1 warning"],
    [{ ...server({ command: "x" }), ...COPILOT, ...server({ command: "x" }, ".github/mcp.json") }, "1 warning"],
  ],
  quiet: [
    { ".claude/rules/a.md": "x", ...both("One.\n", "Two.\n", "api/AGENTS.md") },
    { ...claudeMd("One.\n"), "api/AGENTS.md": "Two.\n", ".claude/rules/a.md": page("paths: api/**/*", "Two.\n") },
    { ...claudeMd("One.\n"), "api/AGENTS.md": "Two.\n", "api/CLAUDE.md": "@AGENTS.md\n" },
    {
      "GEMINI.md": "One.\n",
      "api/AGENTS.md": "Two.\n",
      ".gemini/settings.json": json({ context: { fileName: ["AGENTS.md"] } }),
    },
  ],
});
rule("AGF402", {
  fires: [[agentsMd("x\n".repeat(250)), "250 warning"]],
  quiet: [agentsMd("x\n".repeat(249)), { "a.md": "x\n".repeat(300), ...claudeMd("@a.md\n") }],
});
