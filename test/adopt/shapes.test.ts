/** Shapes that public repositories have. */
import { describe, expect, it } from "vitest";
import { eject } from "../../src/eject/eject.ts";
import { compile } from "../../src/modes/index.ts";
import { FIVE, project, source } from "../support/project.ts";
import { adopt, context, json, page, plan, specsOf } from "./support.ts";

const skill = (body = "Skill.\n") => page("name: ship\ndescription: Ships", body);
const pathsOf = (left) => left.map(({ path }) => path);

describe("a skill whose files differ between tools", () => {
  const files = {
    ".agents/skills/ship/SKILL.md": skill(),
    ".agents/skills/ship/steps.md": "Shared.\n",
    ".claude/skills/ship/SKILL.md": skill(),
    ".claude/skills/ship/steps.md": "Claude's.\n",
  };
  const steps = (p) => [".agents", ".claude"].map((folder) => p.read(`${folder}/skills/ship/steps.md`));

  it("keeps each tool's", async () => {
    const p = project(files);
    const { left, differences } = await adopt(p, { target: FIVE });
    expect([left, differences[0].parts, steps(p)]).toEqual([[], ["steps.md"], ["Shared.\n", "Claude's.\n"]]);
    expect(specsOf(p)).toEqual({
      "skills/ship/SKILL.md": skill(),
      "skills/ship/steps.md": "Shared.\n",
      "skills/ship/x-claude/steps.md": "Claude's.\n",
    });
  });

  it("keeps one with --prefer", async () => {
    const p = project(files);
    await adopt(p, { target: FIVE, prefer: "claude" });
    expect(steps(p)).toEqual(["Claude's.\n", "Claude's.\n"]);
  });

  it("leaves the source's file to the other tools", async () => {
    const specs = { "skills/ship/SKILL.md": skill(), "skills/ship/steps.md": "Shared.\n" };
    const own = Object.entries(files).filter(([path]) => path.startsWith(".claude"));
    const p = project({ ...source("claude, codex", specs), ...Object.fromEntries(own) });
    await adopt(p);
    expect(specsOf(p)).toEqual({ ...specs, "skills/ship/x-claude/steps.md": "Claude's.\n" });
  });
});

describe.each([
  [".claude/commands/ship.md", ".claude/skills"],
  [".cursor/commands/ship.md", ".cursor/skills"],
  [".github/prompts/ship.prompt.md", ".github/skills"],
])("%s beside a skill of that name", (command, folder) => {
  it.each([
    ["is a copy if it says no more", "Skill.\n", {}],
    ["gets a name of its own if it does", "Command.\n", { "commands/ship-command.md": "Command.\n" }],
  ])("%s", async (_, text, specs) => {
    const p = project({ [command]: text, [`${folder}/ship/SKILL.md`]: skill() });
    expect((await adopt(p)).left).toEqual([]);
    expect([specsOf(p), p.has(command)]).toEqual([{ ...specs, "skills/ship/SKILL.md": skill() }, false]);
  });
});

it("escapes the lines that the source would take for markers, also in a later hand edit", async () => {
  const p = project({ "CLAUDE.md": "Write\n\n::target codex\n\\::end\n\n```\n::end\n```\n" });
  await adopt(p);
  p.write({ "CLAUDE.md": `${p.read("CLAUDE.md").replace("codex", "cursor")}\n::parent\n` });
  await adopt(p);
  expect(specsOf(p)).toEqual({
    "AGNOSTIC_AI.md": "Write\n\n\\::target cursor\n\\\\::end\n\n```\n::end\n```\n\n\\::parent\n",
  });
  expect(context(p, "claude")).toEqual(["Write", "::target cursor", "\\::end", "```", "::end", "```", "::parent"]);
});

it("gives a tool that is added later the usual version, and says what it gains", async () => {
  const p = project({ "AGENTS.md": "Both.\n\nUsual.\n", "CLAUDE.md": "Both.\n\nClaude's.\n" });
  await adopt(p);
  const { notes, tools } = await adopt(p, { target: "claude,codex,gemini" });
  expect([context(p, "gemini"), notes, tools]).toEqual([
    ["Both.", "Usual."],
    ["`targets` gains gemini."],
    [{ target: "gemini", kept: {}, gained: { instructions: 1 }, startUp: { before: 0, after: expect.any(Number) } }],
  ]);
});

it("gives all tools both of Claude Code's instruction files", async () => {
  const p = project({ "CLAUDE.md": "First.\n", ".claude/CLAUDE.md": "Second.\n" });
  await adopt(p, { target: FIVE });
  expect(specsOf(p)).toEqual({ "AGNOSTIC_AI.md": "First.\n\nSecond.\n" });
});

describe("an ejected project", () => {
  const specs = { "AGNOSTIC_AI.md": "Root.\n", "rules/a.md": "Always.\n", "rules/sql.md": page("globs: *.sql") };
  async function ejected() {
    const p = project(source(FIVE, specs));
    await compile({ cwd: p.root });
    await eject({ cwd: p.root });
    return p;
  }

  it("is agf's again, with no change to its source", async () => {
    const p = await ejected();
    await adopt(p);
    expect(specsOf(p)).toEqual(specs);
  });

  it("gains no rule that a pointer gave it already", async () => {
    const p = await ejected();
    for (const path of [".agnostic-ai", "agnostic-ai.yaml"]) p.remove(path);
    const { tools } = await plan(p);
    expect(tools.map(({ target, kept, gained }) => [target, kept, gained])).toEqual(
      FIVE.map((target) => [target, { instructions: 1, rule: 1 }, {}]),
    );
  });
});

it("removes an empty file in a folder's place, and leaves one that says something", async () => {
  const p = project({
    ".codex": "",
    ".cursor/rules": "Use pnpm.\n",
    ".claude/rules/sql.md": page('paths: ["*.sql"]'),
    ".mcp.json": json({ mcpServers: { db: { command: "db" } } }),
  });
  const { left } = await adopt(p, { target: "claude,codex,cursor" });
  expect([pathsOf(left), p.read(".cursor/rules"), p.has(".codex/config.toml")]).toEqual([
    [".cursor/rules"],
    "Use pnpm.\n",
    true,
  ]);
});

it.each([
  ["makes it a file of its own", "${KEY}", "${env:KEY}"],
  ["keeps the link, rather than copy a secret", "s3cr3t-value", undefined],
])("with one tool's servers linked to another's, %s", async (_, API_KEY, written) => {
  const servers = { db: { command: "db", env: { URL: "${URL}" } }, hub: { command: "hub", env: { API_KEY } } };
  const p = project({ ".mcp.json": json({ mcpServers: servers }), ".cursor/mcp.json": "-> ../.mcp.json" });
  await adopt(p);
  const text = p.tree()[".cursor/mcp.json"];
  expect(p.json(".mcp.json").mcpServers).toEqual(servers);
  expect(written ? JSON.parse(text).mcpServers.hub.env.API_KEY : text).toBe(written ?? "-> ../.mcp.json");
});

it("takes an editor's server with its own variables and keys", async () => {
  const db = { command: "db", args: ["${workspaceFolder}/data"], gallery: true };
  const p = project({ ".vscode/mcp.json": json({ servers: { db } }) });
  expect((await adopt(p, { target: "claude,copilot" })).left).toEqual([]);
  expect(p.json(".mcp.json").mcpServers.db).toMatchObject({ ...db, args: ["./data"] });
});

it("leaves what works only where it is", async () => {
  const left = {
    ".codex/agents/fast.toml": 'model = "small"\n',
    ".codex/agents/mapper.toml": 'developer_instructions = "Map."\n',
    ".github/prompts/plan.prompt.md": "---\nagent: plan\n---\n",
  };
  const roles = '[agents.explorer]\ndescription = "Maps"\nconfig_file = "agents/mapper.toml"\n';
  const p = project({ ...left, ".codex/config.toml": roles, "AGENTS.md": "Root.\n" });
  expect(pathsOf((await adopt(p)).left)).toEqual(Object.keys(left));
  expect(p.tree()).toMatchObject(left);
});

it("carries a subagent's switched-off tools to the other tools", async () => {
  const p = project({ ".opencode/agent/ask.md": page("description: Asks\ntools:\n  write: false\n  bash: false") });
  await adopt(p, { target: "claude,opencode" });
  expect(p.read(".claude/agents/ask.md")).toMatch(/^disallowedTools: .*Write.*Bash$/m);
});

it("takes rules that name each other, and says which path is gone", async () => {
  const p = project({
    ".cursor/rules/base.mdc": page("alwaysApply: true"),
    ".cursor/rules/sql.mdc": page("globs: *.sql", "See [base](mdc:.cursor/rules/base.mdc).\n"),
  });
  const { left, notes } = await adopt(p, { target: "claude,cursor" });
  expect([left, notes]).toEqual([
    [],
    [".agnostic-ai/rules/sql.md names .cursor/rules/base.mdc, which is removed. Search the source for such paths."],
  ]);
});

it("does not list an ignored file that holds only what agf wrote", async () => {
  const p = project({ ".gitignore": ".codex\n", ".claude/skills/ship/SKILL.md": skill() });
  p.git("init", "-q");
  await adopt(p, { target: "claude,codex" });
  expect([p.has(".codex/config.toml"), (await plan(p)).left]).toEqual([true, []]);
});

it("takes the skills beside a stray Markdown file", async () => {
  const p = project({ ".claude/skills/flat.md": page("description: Flat"), ".claude/skills/ship/SKILL.md": skill() });
  const { left } = await adopt(p);
  expect([pathsOf(left), p.read("agnostic-ai.yaml"), specsOf(p)]).toEqual([
    [".claude/skills/flat.md"],
    "version: 1\ntargets: [claude]\n",
    { "skills/ship/SKILL.md": skill() },
  ]);
});

it("does not let a mention come to import a file that compiling makes", async () => {
  const p = project({ "CLAUDE.md": "We have no @AGENTS.md yet.\n" });
  await adopt(p, { target: "claude,codex" });
  expect(specsOf(p)).toEqual({ "AGNOSTIC_AI.md": "We have no `@AGENTS.md` yet.\n" });
});

it.each([
  [
    "a manual-only skill that one tool must get as a command",
    { ".agents/skills/ship/SKILL.md": page("name: ship\ndescription: Ships\ndisable-model-invocation: true") },
    { target: "codex,gemini" },
  ],
  [
    "a command that a second tool reads, and a third tool's skill of that name",
    { ".claude/commands/ship.md": "Command.\n", ".opencode/skills/ship/SKILL.md": skill() },
    { target: "claude,copilot,opencode" },
  ],
  [
    "two rules of one name, of which a third tool reads one",
    { ".claude/rules/a.md": "Always.\n", ".cursor/rules/a.mdc": page("globs: *.ts") },
    { target: "claude,copilot,cursor" },
  ],
  [
    "two versions of a rule that one tool loads both of",
    {
      ".claude/rules/a.md": page("paths: [src/**]", "Both.\n\nOne.\n"),
      ".github/instructions/a.instructions.md": page("applyTo: src/**", "Both.\n\nTwo.\n"),
    },
    {},
  ],
  [
    "a folder's AGENTS.md and GEMINI.md that differ",
    { "api/AGENTS.md": "Both.\n\nOne.\n", "api/GEMINI.md": "Both.\n\nTwo.\n" },
    {},
  ],
  [
    "servers that --prefer settles",
    {
      ".mcp.json": json({ mcpServers: { db: { command: "db" } } }),
      ".cursor/mcp.json": json({ mcpServers: { db: { url: "https://db.test" } } }),
    },
    { prefer: "claude" },
  ],
  [
    "a folder where a file would go",
    { "CLAUDE.md": "Root.\n", "GEMINI.md/notes.txt": "" },
    { target: "claude,gemini" },
  ],
])("leaves nothing of %s", async (_, files, options) => {
  expect((await adopt(project(files), options)).left).toEqual([]);
});

it("takes a Gemini command that attaches files", async () => {
  const p = project({ ".gemini/commands/style.toml": 'prompt = "Follow @{docs/style.md} in @{src/} now.\\n"\n' });
  expect((await adopt(p)).left).toEqual([]);
  expect(specsOf(p)).toEqual({ "commands/style.md": "Follow @docs/style.md in @./src/ now.\n" });
});
