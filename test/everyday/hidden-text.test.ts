import { expect, test } from "vitest";
import { problems } from "../layers/support.ts";
import { FIVE, project, source } from "../support/project.ts";

const SPECS = {
  "settings/team.yaml": "model: opus\npermissions: { deny: ['Bash(rm *)'], allow: ['Bash(ls *)'] }\n",
  "hooks/check.yaml": "event: PreToolUse\nmatcher: Bash\ncommand: ./check\n",
  "mcps/db.yaml": "command: db\n",
  "ignore/keys.md": "keys/\n",
};

function repository(files, config = "", targets = FIVE) {
  const app = project({ ...source(targets, SPECS, `gitignore: { enabled: true, ${config} }\n`), ...files });
  app.git("init", "-q");
  return app;
}

const hidden = (app) => problems(app.agf("compile", "--json")).filter((line) => line.startsWith("AGF064"));

test("files that are all generated are hidden without a word, until someone adds a key", () => {
  const app = repository({});
  expect(hidden(app)).toEqual([]);
  app.write({ ".claude/settings.json": JSON.stringify({ ...app.json(".claude/settings.json"), env: { A: "b" } }) });
  expect(hidden(app)).toEqual(["AGF064 .claude/settings.json:1"]);
});

test.each([
  [".claude/settings.json", '{ "permissions": { "deny": ["Bash(curl *)"] } }', ""],
  [".claude/settings.json", '{ "env": { "TEAM": "blue" } }', "path: .git/info/exclude"],
  [".mcp.json", '{ "mcpServers": { "ours": { "command": "x" } } }', ""],
  [".codex/config.toml", "# Ask before you change this.\n", ""],
  [".cursorignore", "private/\n", ""],
])("%s with %j is named", (path, text, config) => {
  expect(hidden(repository({ [path]: text }, config))).toEqual([`AGF064 ${path}:1`]);
});

const SETTINGS = { ".claude/settings.json": '{ "env": { "TEAM": "blue" } }' };

test("each piece of the advice ends the warning", () => {
  expect(hidden(repository(SETTINGS, "allow: [/.claude/settings.json]"))).toEqual([]);
  expect(hidden(repository({ ...SETTINGS, ".gitignore": "/.claude/settings.json\n" }))).toEqual([]);
  const app = repository(SETTINGS, "", ["claude"]);
  app.write({ ".agnostic-ai/overlays/claude.settings.json": SETTINGS[".claude/settings.json"] });
  expect(hidden(app)).toEqual([]);
});

test("a hand-written file of a tool that `-t` leaves out is named too", () => {
  const app = repository({ ".agnostic-ai/AGNOSTIC_AI.md": "Ours.\n", "AGENTS.md": "Mine.\n" }, "", ["claude", "codex"]);
  expect(problems(app.agf("compile", "-t", "claude", "--json"))).toContain("AGF064 AGENTS.md:1");
});

test("a tracked file is not hidden, and doctor does not advise to untrack it", () => {
  const app = repository(SETTINGS);
  app.git("add", "-A");
  expect(hidden(app)).toEqual([]);
  expect(app.agf("doctor").stdout).not.toContain("git rm --cached");
});
