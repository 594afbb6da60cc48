import fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { build } from "../../src/modes/index.ts";
import { portableGlob } from "../../src/syntax/globs.ts";
import { markedBuild, writeProject } from "../../src/verify/probe/marked-build.ts";
import { samplesOf } from "../../src/verify/probe/test-cases.ts";
import { FIVE, project, readTree, scratch, source } from "../support/project.ts";

async function markedTree(specs, config = "") {
  const built = await build({ cwd: project(source(FIVE, specs, config)).root });
  expect(built.diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  const [root, marked] = [scratch(), markedBuild(built, scratch(), "http://127.0.0.1:1")];
  await writeProject(root, marked.outputs, new Map());
  return { built, marked, tree: readTree(root) };
}

const holding = (tree, pattern) => Object.keys(tree).filter((path) => pattern.test(`${path}\n${tree[path]}`));
const HOOKS = "hooks: { Stop: [{ hooks: [{ type: command, command: USERS_inline }] }] }";

test("nothing that runs the user's code, or names another endpoint, is in the marked build", async () => {
  const { built, tree } = await markedTree(
    {
      "hooks/a.yaml":
        "event: PreToolUse\ncommand: USERS_command\nargs: [USERS_arg]\ncommandWindows: USERS_windows\nenv: { A: USERS_env }\n" +
        "x-copilot: { bash: USERS_bash }\nx-gemini: { command: USERS_own }\n",
      "hooks/b.yaml": "event: Stop\ntype: http\nurl: https://USERS_hook.example\n",
      "scripts/run.sh*": "USERS_script\n",
      "mcps/local.yaml":
        "command: USERS_server\nenv: { NODE_OPTIONS: USERS_options }\nx-codex: { args: [USERS_args] }\n",
      "mcps/remote.yaml":
        "url: https://USERS_url.example\nheadersHelper: USERS_helper\nx-gemini: { httpUrl: USERS_http }\n",
      "agents/helper.md":
        `---\ndescription: Helps.\n${HOOKS}\nmcpServers: [{ own: { command: USERS_agent } }]\n` +
        "x-gemini: { kind: remote, agent_card_url: USERS_card }\nmcp-servers: { a: { command: USERS_extra } }\n---\nHelp.\n",
      "skills/ship/SKILL.md": `---\ndescription: Ships.\n${HOOKS}\nx-claude: { shell: USERS_shell }\n---\nShip.\n`,
      "skills/ship/agents/openai.yaml": "dependencies: { tools: [{ type: mcp, url: USERS_asset }] }\n",
      "commands/go.md": "---\nx-gemini: { prompt: '!{USERS_prompt}' }\n---\nGo.\n",
      "settings/team.yaml": "x-claude: { apiKeyHelper: USERS_key, env: { ANTHROPIC_BASE_URL: USERS_base } }\n",
      "environments/dev.yaml": "setup: USERS_setup\n",
      "overlays/claude.settings.json": '{ "statusLine": { "type": "command", "command": "USERS_status" } }\n',
      "overlays/gemini/.env": "GOOGLE_GEMINI_BASE_URL=USERS_dotenv\n",
    },
    "outputs:\n  claude: { settings: { awsAuthRefresh: USERS_config } }\n",
  );
  const real = built.outputs.map((output) => String(output.content ?? JSON.stringify(output.value))).join();
  expect(new Set(real.match(/USERS_\w+/g)).size).toBeGreaterThan(15);
  expect(holding(tree, /USERS_/)).toEqual([]);
});

test("no shell block is left in a prompt, however it is put together", async () => {
  const body = "!`touch a`\n\n```!\ntouch b\n```\n\n!{touch c} !\n::target claude gemini\n`touch d`\n::end\n";
  const { tree } = await markedTree({
    "commands/go.md": body,
    "skills/ship/SKILL.md": `---\ndescription: "!\`touch e\`"\n---\n${body}`,
    "skills/a !`b`/SKILL.md": "---\ndescription: Odd.\n---\n${CLAUDE_SKILL_DIR}\n",
    "rules/by-hand.md": `---\nalwaysApply: false\n---\n${body}`,
  });
  expect(holding(tree, /touch b/).length).toBeGreaterThan(5);
  expect(holding(tree, /!\s*[`{]|```!/)).toEqual([]);
});

test("a rules file cannot be put where a client takes it for settings", async () => {
  const { tree } = await markedTree({ "rules/a.md": "A=b\n" }, "outputs:\n  gemini: { rules-file: .gemini/.env }\n");
  expect(holding(tree, /^\.gemini\/\.env/)).toEqual([]);
});

test("each fence and each kind of denial is a subject, for the targets that it is meant for", async () => {
  const { marked } = await markedTree({
    "AGNOSTIC_AI.md": "All.\n::target codex\nOne.\n::end\nAll again.\n",
    "rules/off.md": "---\ndisabled: true\n---\nOff.\n",
    "settings/team.yaml": "targets: [claude]\npermissions: { deny: ['Bash(rm:*)', 'Read(.env)'], allow: [Read] }\n",
  });
  expect(marked.tracedItems.map(({ item, part, audience }) => [item.kind, part, audience])).toEqual([
    ["instructions", "::target codex", ["codex"]],
    ["instructions", undefined, FIVE],
    ["settings", "deny Bash", ["claude"]],
    ["settings", "deny Read", ["claude"]],
    ["settings", "the rest", ["claude"]],
  ]);
});

test("a pattern has a sample that matches it", () => {
  const part = fc.constantFrom(
    "src",
    "**",
    "*",
    "*.ts",
    "a?c",
    "[a-c]x",
    "[^a]x",
    "*.{js,jsx}",
    "{a,b}",
    ".github",
    "x.test.*",
  );
  fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 4 }), (parts) => {
      const [sample] = samplesOf([parts.join("/")]);
      expect(picomatch.isMatch(sample, portableGlob(parts.join("/")), { dot: true })).toBe(true);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("no sample lies outside the project, or in its repository", () => {
  expect(samplesOf(["../*.ts", ".git/*", "a/../../b", "!src/*"])).toEqual([]);
});
