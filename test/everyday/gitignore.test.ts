import { expect, test } from "vitest";
import { project, source } from "../support/project.ts";

const SPECS = {
  "AGNOSTIC_AI.md": "Be brief.\n",
  "rules/[id].md": "---\nglobs: '**/*.ts'\n---\nUse tabs.\n",
  "agents/critic.md": "---\ndescription: Finds faults.\n---\nRead.\n",
  "mcps/db.yaml": "command: db\n",
};
const [RULE, AGENT] = [".claude/rules/[id].md", ".claude/agents/critic.md"];

function compiled(settings, files = {}, more = "") {
  const app = project({ ...source(["claude"], SPECS, `gitignore: { enabled: true, ${settings} }\n${more}`), ...files });
  app.git("init", "-q");
  const run = app.agf("compile", "--json");
  const isSource = (path) => /^(?:\.agnostic-ai\/|agnostic-ai\.yaml|$)/.test(path);
  const seen = () =>
    app
      .git("ls-files", "-z", "-o", "--exclude-standard")
      .split("\0")
      .filter((path) => !isSource(path));
  return { ...app, seen, codes: run.json().diagnostics.map(({ code, severity }) => `${severity} ${code}`) };
}

test.each([
  ["", [".gitignore", ".worktreeinclude"]],
  ["worktree-include: false", [".gitignore"]],
  ["ignore-worktree-include: true", [".gitignore"]],
  ["path: .git/info/exclude", [".worktreeinclude"]],
  ["commit: [instructions]", [".claude/.gitattributes", RULE, ".gitignore", ".worktreeinclude", "CLAUDE.md"]],
  ["commit: ['claude:mcps', agents]", [".claude/.gitattributes", AGENT, ".gitignore", ".mcp.json", ".worktreeinclude"]],
  ["allow: ['.claude/rules/*.md']", [".claude/.gitattributes", RULE, ".gitignore", ".worktreeinclude"]],
])("with { %s } git sees %j", (settings, seen) => {
  const app = compiled(settings);
  expect([app.codes, app.seen(), app.agf("compile", "--check").code]).toEqual([[], seen, 0]);
});

test("a hand-written file beside generated ones, and an unmanaged one, stay visible", () => {
  const own = { ".claude/rules/mine.md": "Mine.\n", "CLAUDE.md": "Mine.\n" };
  const app = compiled("worktree-include: false", own, "sync: { unmanaged: [CLAUDE.md] }\n");
  expect(app.seen()).toEqual([".claude/rules/mine.md", ".gitignore", "CLAUDE.md"]);
});

test.each(["", "path: .agents-ignore"])("switching the block off gives the user's file back (%s)", (settings) => {
  const own = { ".gitignore": "dist/\r\n# mine\r\n" };
  const app = compiled(settings, own);
  app.write(source(["claude"])).agf("compile");
  const left = Object.entries(app.tree()).filter(([path]) => /^\.[\w-]*(?:ignore|include)$/.test(path));
  expect(Object.fromEntries(left)).toEqual(own);
});

test("the block takes the place of agnostic-ai's", () => {
  const theirs =
    "# >>> agnostic-ai (managed) >>>\n/.agnostic-ai/local/\n/.cursor/rules/\n# <<< agnostic-ai (managed) <<<\n";
  expect(
    compiled("", { ".gitignore": `dist/\n\n${theirs}*.log\n` })
      .read(".gitignore")
      .split("\n"),
  ).toEqual([
    "dist/",
    "",
    expect.stringMatching(/^# agf:start/),
    "/.agnostic-ai/.command-lock",
    "/.agnostic-ai/.sync-state",
    "/.agnostic-ai/local/",
    "/.agnostic-ai/packs/",
    "/.claude/agent-memory-local/",
    `/${AGENT}`,
    "/.claude/rules/\\[id].md",
    "/.claude/scheduled_tasks.lock",
    "/.claude/settings.local.json",
    "/.claude/worktrees/",
    "/.mcp.json",
    "/CLAUDE.md",
    "/agnostic-ai.local.yaml",
    "# agf:end",
    "*.log",
    "",
  ]);
});

test("after eject the generated files are no longer ignored", () => {
  const app = compiled("");
  expect(app.agf("eject").code).toBe(0);
  expect(app.seen()).toEqual([AGENT, RULE, ".gitignore", ".mcp.json", "CLAUDE.md"]);
});

test.each([
  ["commit: [skils]", "error AGF001"],
  ["commit: ['cluade:skills']", "error AGF001"],
  ["commit: ['codex:skills']", "warning LINT017"],
  ['allow: ["a\\nb"]', "error AGF001"],
  ["path: ../.gitignore", "error AGF001"],
  ["path: .git/config", "error AGF001"],
  ["path: sub/.gitignore", "error AGF001"],
  ["path: CLAUDE.md", "error AGF001"],
])("{ %s } is %s", (settings, code) => {
  const app = compiled(settings);
  expect([app.codes, app.has("CLAUDE.md")]).toEqual([[code], code.startsWith("warning")]);
});

test.each([
  "commit: [hooks]",
  "commit: [settings]",
  "commit: [mcps]",
  "commit: [ignores]",
  "allow: [.codex/hooks.json, .gemini/settings.json]",
])("with { %s }, a clone has every generated file that its hooks and policies name", (settings) => {
  const specs = {
    "hooks/guard.yaml": "event: PreToolUse\nmatcher: Bash\ncommand: .agnostic-ai/scripts/guard.sh\n",
    "scripts/guard.sh*": '#!/bin/sh\n. "$(dirname "$0")/helper.sh"\n',
    "scripts/helper.sh": "true\n",
    "settings/team.yaml": 'permissions: { deny: ["Bash(curl *)"] }\n',
    "ignore/all.md": "secrets/\n",
    "mcps/db.yaml": "command: db\n",
  };
  const app = project(source(["claude", "codex", "gemini"], specs, `gitignore: { enabled: true, ${settings} }\n`));
  app.git("init", "-q");
  expect(app.agf("compile").code).toBe(0);
  const seen = app.git("ls-files", "--others", "--exclude-standard").split("\n");
  const needs = {
    ".codex/hooks.json": /^\.codex\/hooks\/|^\.agents\/agf\/(?!gemini|claude)/,
    ".gemini/settings.json": /^\.gemini\/(?:hooks|policies)\/|^\.agents\/agf\/(?!codex|claude)/,
    ".claude/settings.json": /^\.claude\/hooks\//,
  };
  const all = Object.keys(app.tree()).map((path) => path.replace(/\*$/, ""));
  const needed = seen.flatMap((file) => all.filter((path) => needs[file]?.test(path)));
  expect([needed.length > 0, needed.filter((path) => !seen.includes(path))]).toEqual([true, []]);
});
