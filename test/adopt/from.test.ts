import { expect, it } from "vitest";
import { project, source } from "../support/project.ts";
import { adopt, context, json, loads, page, specsOf } from "./support.ts";

const CLAUDE = {
  "CLAUDE.md": "Root.\n",
  ".claude/rules/sql.md": page('paths: ["**/*.sql"]', "No stars.\n"),
  ".claude/skills/tag/SKILL.md": page("description: Tag"),
  ".mcp.json": json({ mcpServers: { db: { command: "db" } } }),
};

it("gives the other tools each item once, and never writes the originals", () => {
  const p = project(CLAUDE);
  expect(p.agf("compile", "--from", "claude").code).toBe(0);
  expect(p.tree()).toMatchObject(CLAUDE);
  expect(context(p, "cursor", "a.sql").filter((line) => line === "No stars.")).toEqual(["No stars."]);
  const named = loads(p.root, "codex").map(({ item }) => `${item.kind} ${item.name}`);
  expect(named.sort()).toEqual(["instructions instructions", "mcp db", "skill rule-sql", "skill tag"]);
  expect(p.agf("compile", "--from", "claude", "--check").code).toBe(0);
  p.remove(".claude/skills");
  expect(p.agf("compile", "--from", "claude").code).toBe(0);
  expect(p.has(".agents/skills")).toBe(false);
});

it("keeps the outputs of other tools when -t names one, and can be adopted later", async () => {
  const p = project(CLAUDE);
  for (const target of ["gemini", "codex"]) expect(p.agf("compile", "--from", "claude", "-t", target).code).toBe(0);
  expect([p.has("GEMINI.md"), p.has("AGENTS.md")]).toEqual([true, true]);
  await adopt(p);
  expect(Object.keys(specsOf(p))).toEqual(["AGNOSTIC_AI.md", "mcps/db.yaml", "rules/sql.md", "skills/tag/SKILL.md"]);
});

it.each([{}, { "agnostic-ai.yaml": "targets: [claude, codex]\n" }])(
  "deletes nothing when --from is forgotten: %j",
  (more) => {
    const p = project({ ...CLAUDE, ...more });
    p.agf("compile", "--from", "claude");
    const tree = p.tree();
    const result = p.agf("compile", "--json");
    expect([result.code, result.json().diagnostics.map(({ help }) => help), p.tree()]).toEqual([
      1,
      [
        "Run `agf compile --from claude`; with `--check` it only looks for drift. `agf adopt` makes a source, and `agf compile --force` deletes the generated files.",
      ],
      tree,
    ]);
    expect([p.agf("compile", "--force").code, p.has("AGENTS.md"), p.has("CLAUDE.md")]).toEqual([0, false, true]);
  },
);

it.each([
  [{ "CLAUDE.md": "A.\n", "AGENTS.md": "B.\n" }, "claude,codex", "claude,codex"],
  [{ "CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "B.\n" }, "claude", "codex"],
])("refuses a loop, even with --force: %j", (files, from, target) => {
  const p = project(files);
  const result = p.agf("compile", "--from", from, "-t", target, "--force", "--json");
  expect([result.code, result.json().diagnostics.map(({ code }) => code), p.tree()]).toEqual([1, ["AGF205"], files]);
});

const said = (run) =>
  run.json().diagnostics.flatMap(({ code, path, severity }) => (severity === "info" ? [] : `${code} ${path}`));
const outside = (p) => Object.fromEntries(Object.entries(p.tree()).filter(([path]) => !/^\.?agnostic-ai/.test(path)));

it("has each command that needs a source name --from, and change nothing", () => {
  const p = project(CLAUDE);
  p.git("init", "-q");
  p.agf("compile", "--from", "claude");
  p.git("add", "-A");
  const tree = p.tree();
  const commands = [
    "doctor",
    "doctor --fix",
    "doctor mcp",
    "status",
    "explain AGENTS.md",
    "install-hook",
    "verify",
    "compile --check --staged",
  ];
  for (const command of commands) {
    const { code, stderr } = p.agf(...command.split(" "));
    expect([code, stderr], command).toEqual([1, expect.stringContaining("Run `agf compile --from claude`")]);
  }
  expect([p.tree(), p.has(".git/hooks/pre-commit")]).toEqual([tree, false]);
});

it("ejects with every output in place, edits included", () => {
  const p = project(CLAUDE);
  p.agf("compile", "--from", "claude");
  p.write({ "AGENTS.md": "Edited.\n" });
  const [tree, files] = [p.tree(), outside(p)];
  expect(p.agf("eject").code).toBe(0);
  const unmarked = Object.entries(files)
    .filter(([path]) => !path.endsWith(".gitattributes"))
    .map(([path, text]) => [path, text.replace(/<!-- Generated.*\n\n/, "")]);
  expect([outside(p), p.has(".agnostic-ai/manifest")]).toEqual([Object.fromEntries(unmarked), false]);
  expect([p.agf("undo").code, outside(p)]).toEqual([0, files]);
  expect(p.read(".agnostic-ai/manifest")).toBe(tree[".agnostic-ai/manifest"]);
});

it("ejects with the user's lines that only look like markers", () => {
  const [asset, line] = ["# agf:start mine\n", "<!-- rule: never push on Friday -->\n"];
  const p = project({
    ...CLAUDE,
    ".claude/skills/s/SKILL.md": page("name: s\ndescription: d"),
    ".claude/skills/s/a.sh": asset,
  });
  p.agf("compile", "--from", "claude", "-t", "codex");
  p.write({ "AGENTS.md": p.read("AGENTS.md") + line });
  expect(p.agf("eject").code).toBe(0);
  expect([p.read(".agents/skills/s/a.sh"), p.read("AGENTS.md").endsWith(line)]).toEqual([asset, true]);
});

it.each(["", "gitignore: { enabled: true }\n"])("ejects the same files after the specs were deleted: %j", (config) => {
  const specs = {
    "AGNOSTIC_AI.md": "Root.\n",
    "rules/always.md": "Always.\n",
    "rules/sql.md": page('globs: "*.sql"', "No stars.\n"),
    "commands/go.md": page("description: Go"),
    "hooks/done.yaml": "event: Stop\ncommand: .agnostic-ai/scripts/done.sh\n",
    "ignore/all.md": "dist/\n",
    "mcps/db.yaml": "command: db\n",
  };
  const rest = { "scripts/done.sh*": "#!/bin/sh\n", "overlays/claude.settings.json": '{ "theme": "dark" }' };
  const [whole, emptied] = [[], Object.keys(specs)].map((gone) => {
    const p = project(source(["claude", "codex", "cursor", "gemini"], { ...specs, ...rest }, config));
    expect(p.agf("compile").code).toBe(0);
    for (const path of gone) p.remove(`.agnostic-ai/${path}`);
    expect(p.agf("eject").code).toBe(0);
    return outside(p);
  });
  expect(emptied).toEqual(whole);
});

it("sends a hand edit to the tool's own file", () => {
  const p = project(CLAUDE);
  p.agf("compile", "--from", "claude", "-t", "codex");
  p.write({ "AGENTS.md": "Edited.\n" });
  const { diagnostics } = p.agf("compile", "--from", "claude", "-t", "codex", "--json").json();
  expect(diagnostics.find(({ code }) => code === "AGF204").help).toBe(
    "To keep this text, put it in Claude Code's own file. `agf compile --from claude -t codex --force` then replaces it here, and `agf undo` restores it. `agf adopt` creates a source instead, and then you no longer need `--from`.",
  );
});

it("says what git ignores, but for personal files", () => {
  const p = project({ ...CLAUDE, "CLAUDE.local.md": "Mine.\n", ".gitignore": ".mcp.json\n.claude/\n*.local.md\n" });
  p.git("init", "-q");
  const run = p.agf("compile", "--from", "claude", "-t", "codex", "--json");
  expect([run.code, said(run).sort(), p.has(".codex")]).toEqual([
    0,
    ["AGF201 .claude/rules/", "AGF201 .claude/skills/", "AGF201 .mcp.json"],
    false,
  ]);
});

it.each([
  ["compile", "--from", "claude"],
  ["adopt", "--apply"],
])("%s inlines an import with a space", (...command) => {
  const p = project({ ".claude/CLAUDE.md": "Root.\n@../docs/my\\ style.md\n", "docs/my style.md": "Tabs.\n" });
  expect(p.agf(...command, "-t", "codex").code).toBe(0);
  expect(p.read("AGENTS.md").replace(/<!--.*\n\n/, "")).toBe("Root.\nTabs.\n");
});

it.each([{ "agnostic-ai.yaml": "gitignore: { enabled: true }\n" }, { ".agnostic-ai/local/rules/mine.md": "Mine.\n" }])(
  "misses --from also where there are other outputs: %j",
  (more) => {
    const p = project({ ...CLAUDE, ...more });
    p.agf("compile", "--from", "claude");
    const tree = p.tree();
    expect([said(p.agf("compile", "--json")), p.tree()]).toEqual([[expect.stringMatching(/^AGF002 /)], tree]);
  },
);

it("says that Copilot runs no hooks below the git root", () => {
  const permissions = { deny: ["Bash(curl *)"] };
  const p = project({ "web/.claude/settings.json": JSON.stringify({ permissions }), "web/agnostic-ai.yaml": "" });
  p.git("init", "-q");
  const run = p.agf("compile", "--from", "claude", "-t", "copilot", "--json", { cwd: "web" });
  expect(run.json().diagnostics.filter(({ code }) => code === "AGF201")).toMatchObject([
    { feature: "settings.below-git-root" },
  ]);
});
