import { expect, it } from "vitest";
import { project } from "../support/project.ts";
import { adopt, context, hooks, json, page, specsOf } from "./support.ts";

const RULESYNC = {
  "rulesync.jsonc": '{ // ours\n "targets": ["claudecode", "cursor"], "language": "ja", }',
  ".rulesync/rules/overview.md": page("root: true", "Root.\n"),
  ".rulesync/rules/ts.md": page('globs: ["*.{ts", "tsx}"]\ntargets: [cursor]'),
  ".rulesync/subagents/plan.md": page("name: plan\ndescription: Plans\nclaudecode:\n  model: opus\nroo:\n  slug: p"),
  ".rulesync/mcp.json": json({ mcpServers: { db: { command: ["db", "-x"], networkTimeout: 5 } } }),
  ".rulesync/hooks.json": json({ version: 1, hooks: { stop: [{ command: ".rulesync/hooks/done.sh" }] } }),
  ".rulesync/permissions.json": json({ permission: { bash: { "rm *": "deny" } } }),
};

it("reads rulesync's source in place of its outputs, and reports each key that it drops", async () => {
  const p = project({
    ...RULESYNC,
    "CLAUDE.md": "Root.\n",
    ".claude/settings.json": json({ hooks: hooks("Stop", '"$CLAUDE_PROJECT_DIR"/.rulesync/hooks/done.sh') }),
  });
  const { left } = await adopt(p);
  expect(specsOf(p)).toEqual({
    "AGNOSTIC_AI.md": "Root.\n",
    "agents/plan.md": page("description: Plans\nmodel:\n  claude: opus"),
    "hooks/done.yaml": 'event: Stop\ncommand: ".rulesync/hooks/done.sh"\n',
    "mcps/db.yaml": 'command: db\nargs:\n  - "-x"\n',
    "rules/ts.md": page('globs:\n  - "*.{ts,tsx}"\ntargets:\n  - cursor'),
    "settings/permissions.yaml": 'permissions:\n  deny:\n    - "Bash(rm *)"\n',
  });
  expect(left.map(({ entry }) => entry)).toEqual(["db.networkTimeout", "roo", "language"]);
  expect(p.json(".claude/settings.json").hooks.Stop.flatMap((group) => group.hooks)).toHaveLength(1);
});

it.each([
  [undefined, ["Stale."]],
  ["rulesync", ["Root."]],
])("leaves an output that differs from its source, unless that is preferred (%s)", async (prefer, seen) => {
  const p = project({ ...RULESYNC, "CLAUDE.md": "Stale.\n" });
  await adopt(p, { prefer });
  expect([specsOf(p)["AGNOSTIC_AI.md"], context(p, "claude")]).toEqual(["Root.\n", seen]);
});

it("reads ruler's source, and replaces its outputs that git ignores", async () => {
  const p = project({
    ".gitignore": "/CLAUDE.md\n/.claude/skills/\n",
    ".ruler/ruler.toml": 'default_agents = ["claude"]\nnested = true\n[mcp_servers.db]\ncommand = "db"\n',
    ".ruler/AGENTS.md": "Root.\n",
    ".ruler/style.md": "Tabs.\n",
    ".ruler/skills/group/tag/SKILL.md": page("name: tag\ndescription: Tag"),
    "api/.ruler/AGENTS.md": "API.\n",
    "CLAUDE.md": "<!-- Source: .ruler/AGENTS.md -->\n\nRoot.\n",
    ".claude/skills/tag/SKILL.md": page("name: tag\ndescription: Tag"),
    ".claude/skills/tag/mine.txt": "Mine.\n",
  });
  p.git("init", "-q");
  await adopt(p);
  expect(p.read(".claude/skills/tag/mine.txt")).toBe("Mine.\n");
  expect(specsOf(p)).toEqual({
    "AGNOSTIC_AI.md": "Root.\n",
    "mcps/db.yaml": "command: db\n",
    "rules/api.md": page("scope: api", "API.\n"),
    "rules/style.md": "Tabs.\n",
    "skills/tag/SKILL.md": page("name: tag\ndescription: Tag"),
  });
  expect(context(p, "claude")).toEqual(["Root.", "Tabs."]);
});

it("reads rulesync's older layout, and lists each file that it does not carry over", async () => {
  const p = project({
    "rulesync.jsonc": json({ targets: ["claudecode"] }),
    ".rulesync/overview.md": page("root: true", "Root.\n"),
    ".rulesync/.mcp.json": json({ mcpServers: { db: { command: "db" } } }),
    ".rulesync/hooks/format.sh": "",
  });
  const { left } = await adopt(p);
  expect([left, specsOf(p)]).toEqual([
    [{ path: ".rulesync/hooks/format.sh", reason: "this file is not carried over" }],
    { "AGNOSTIC_AI.md": "Root.\n", "mcps/db.yaml": "command: db\n" },
  ]);
});

it("is not stopped by what agf's source would refuse", async () => {
  const p = project({
    "rulesync.jsonc": json({ targets: ["claudecode", "codexcli"] }),
    ".rulesync/rules/root.md": page("root: true", "::end\n\n@docs/gone.md\n"),
    ".rulesync/commands/ship.md": page("description: Ship", "::target x\n"),
    ".rulesync/skills/ship/SKILL.md": page("name: ship\ndescription: Ships"),
    ".rulesync/mcp.json": json({ mcpServers: { empty: {} } }),
  });
  const { left } = await adopt(p);
  expect(left).toEqual([
    {
      path: ".rulesync/mcp.json",
      entry: "empty",
      reason: "the source cannot hold it: this MCP server has no `command`",
    },
  ]);
  expect(specsOf(p)).toEqual({
    "AGNOSTIC_AI.md": "\\::end\n\n`@docs/gone.md`\n",
    "commands/ship-command.md": page("description: Ship", "\\::target x\n"),
    "skills/ship/SKILL.md": page("name: ship\ndescription: Ships"),
  });
});
