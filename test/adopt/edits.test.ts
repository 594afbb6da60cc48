import { describe, expect, it } from "vitest";
import { compile } from "../../src/modes/index.ts";
import { FIVE, project, source } from "../support/project.ts";
import { adopt, errorsOf, hooks, json, page, plan, specsOf } from "./support.ts";

const SPECS = {
  "AGNOSTIC_AI.md": "# App\n\nUse pnpm.\n\n@docs/style.md\n\n::target claude\nThink first.\n::end\n",
  "agents/review.md": page("# Who reviews\ndescription: Reviews\ntools: Read, Grep, NotebookEdit"),
  "commands/ship.md": page("description: Ship", "Ship $ARGUMENTS.\nThen tag.\n"),
  "hooks/done.yaml": "# At the end\nevent: Stop\ncommand: ./done.sh\ntimeout: 20\n",
  "mcps/db.yaml": "# The database\ncommand: db\nargs: [--safe]\n",
  "rules/always.md": "Be brief.\n",
  "rules/pins.md": "Pin @acme/ui first.\n",
  "rules/sql.md": page("globs: *.sql", "No stars.\n"),
  "skills/tag/SKILL.md": page("description: Tag"),
  "skills/tag/notes.txt": "Old.\n",
};

async function compiled() {
  const p = project({ ...source(FIVE, SPECS), "docs/style.md": "Tabs.\n" });
  await compile({ cwd: p.root });
  return Object.assign(p, { edit: (path, from, to) => p.write({ [path]: p.read(path).replace(from, () => to) }) });
}

describe("a hand edit goes to its spec, and nothing else changes", () => {
  it.each([
    ["AGENTS.md", "Use pnpm.", "Use bun.", "AGNOSTIC_AI.md", "Use pnpm.", "Use bun."],
    ["CLAUDE.md", /$/, "\nNew at the end.\n", "AGNOSTIC_AI.md", /$/, "\nNew at the end.\n"],
    ["GEMINI.md", "Use pnpm.\n\n", "", "AGNOSTIC_AI.md", "Use pnpm.\n\n", ""],
    [".claude/rules/claude-only.md", "first.", "twice.", "AGNOSTIC_AI.md", "first.", "twice."],
    ["AGENTS.md", "Be brief.", "Be brief.\nAnd kind.", "rules/always.md", /$/, "And kind.\n"],
    ["AGENTS.md", "Pin `@acme/ui`", "Bump `@acme/ui`", "rules/pins.md", "Pin", "Bump"],
    [".gemini/settings.json", "20000", "45000", "hooks/done.yaml", "20", "45"],
    [".agents/guides/sql.md", "stars", "joins", "rules/sql.md", "stars", "joins"],
    [".cursor/rules/sql.mdc", "**/*.sql", "**/*.sql,db/*", "rules/sql.md", "*.sql", '"*.sql, db/*"'],
    [".gemini/commands/ship.toml", "Ship {{args}}.", "Send {{args}}.", "commands/ship.md", "Ship $", "Send $"],
    [
      ".gemini/agents/review.md",
      "  - grep_search",
      "  - glob",
      "agents/review.md",
      "Grep, NotebookEdit",
      "NotebookEdit, Glob",
    ],
    [".codex/agents/review.toml", '"Reviews"', '"Checks"', "agents/review.md", "Reviews\n", "Checks\n"],
    [".agents/skills/tag/notes.txt", "Old", "New", "skills/tag/notes.txt", "Old", "New"],
    [".cursor/mcp.json", "--safe", "--fast", "mcps/db.yaml", "--safe", "--fast"],
    [".claude/settings.json", "done.sh", "end.sh", "hooks/done.yaml", "done.sh", "end.sh"],
  ])("%s: %s", async (path, from, to, spec, was, now) => {
    const p = await compiled();
    p.edit(path, from, to);
    await adopt(p);
    expect(specsOf(p)).toEqual({ ...SPECS, [spec]: SPECS[spec].replace(was, () => now) });
  });

  it("goes to an imported file", async () => {
    const p = await compiled();
    p.edit("AGENTS.md", "Tabs.", "Spaces.");
    await adopt(p);
    expect([p.read("docs/style.md"), specsOf(p)]).toEqual(["Spaces.\n", SPECS]);
  });

  it("takes the same edit of two copies once, and one beside a committed source that has moved on", async () => {
    const p = await compiled();
    p.git("init", "-q");
    p.git("add", "-A");
    p.git("commit", "-qm", "Start");
    for (const path of ["AGENTS.md", "CLAUDE.md"]) p.edit(path, "Use pnpm.", "Use bun.");
    p.edit(".agnostic-ai/AGNOSTIC_AI.md", "# App", "# Shop");
    await adopt(p);
    expect(specsOf(p)["AGNOSTIC_AI.md"]).toBe(SPECS["AGNOSTIC_AI.md"].replace("App", "Shop").replace("pnpm", "bun"));
  });
});

it("takes in new files, servers and hooks", async () => {
  const p = await compiled();
  const settings = p.json(".claude/settings.json");
  p.write({
    ".claude/commands/new.md": "New.\n",
    ".claude/skills/tag/more.txt": "More.\n",
    ".claude/settings.json": json({ ...settings, hooks: { ...settings.hooks, ...hooks("SessionStart", "./hi.sh") } }),
    ".mcp.json": json({ mcpServers: { ...p.json(".mcp.json").mcpServers, web: { command: "web" } } }),
  });
  await adopt(p);
  expect(specsOf(p)).toEqual({
    ...SPECS,
    "commands/new.md": "New.\n",
    "hooks/hi.yaml": 'target: claude\nevent: SessionStart\ncommand: "./hi.sh"\n',
    "mcps/web.yaml": "command: web\n",
    "skills/tag/more.txt": "More.\n",
  });
});

describe("a clash is shown, and nothing is written", () => {
  it.each([
    ["another edit", ["CLAUDE.md", "pnpm", "npm"], "CLAUDE.md"],
    ["a changed source", [".agnostic-ai/AGNOSTIC_AI.md", "pnpm", "yarn"], "AGENTS.md"],
    ["a line that agf made up", ["AGENTS.md", "## Always", "## At all times"], "AGENTS.md"],
    ["the rule against copying secrets", ["AGENTS.md", "bun", `ghp_${"a1B2".repeat(9)}`], "AGENTS.md"],
  ])("with %s", async (_, second, at) => {
    const p = await compiled();
    p.edit("AGENTS.md", "pnpm", "bun");
    p.edit(...(second as [string, string, string]));
    const adoption = await plan(p);
    expect([errorsOf(adoption), adoption.changes]).toEqual([[`AGF040 ${at}`], []]);
  });
});
