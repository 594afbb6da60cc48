/** What adoption must never lose, leak or confuse. */
import { describe, expect, it } from "vitest";
import { compile } from "../../src/modes/index.ts";
import { project, source } from "../support/project.ts";
import { adopt, context, errorsOf, json, page, plan, specsOf } from "./support.ts";

const skill = (name, text) => page(`name: ${name}\ndescription: Use it`, `${text}\n`);

function repository(files) {
  const p = project(files);
  p.git("init", "-q");
  p.git("add", "-A");
  p.git("commit", "-qm", "start");
  return p;
}

describe("a spec that has the name of a tool's file", () => {
  it.each([{}, { prefer: "claude" }])("keeps its text, fields and files (%j)", async (options) => {
    const p = project({
      ...source(["claude"], {
        "rules/r.md": page("globs: a/**", "Own rule.\n\n::target claude\nOwn fence.\n::end\n"),
        "skills/s/SKILL.md": skill("s", "Own skill."),
        "skills/s/notes.txt": "own notes\n",
        "commands/c.md": page("description: Own words", "Own command.\n"),
      }),
      ".claude/rules/r.md": page('paths: ["a/**"]', "Native rule.\n"),
      ".claude/skills/s/SKILL.md": skill("s", "Native skill."),
      ".claude/skills/s/notes.txt": "native notes\n",
      ".claude/commands/c.md": page("description: Native words", "Native command.\n"),
    });
    await adopt(p, options);
    expect(context(p, "claude", "a/x")).toEqual(["Own rule.", "Own fence.", "Native rule."]);
    expect(specsOf(p)).toMatchObject({
      "skills/s/SKILL.md": skill("s", "Own skill.\n\nNative skill."),
      "skills/s/notes.txt": "own notes\n",
      "skills/s/x-claude/notes.txt": "native notes\n",
      "commands/c.md": page(
        "description: Own words\nx-claude:\n  description: Native words",
        "Own command.\n\nNative command.\n",
      ),
    });
  });

  it.each([
    ["Old\nNew\n", "Old\n"],
    ["Old\n", "Old\nNew\n"],
  ])("has no line twice if one version holds the other (%j, %j)", async (own, native) => {
    const p = project({ ...source(["claude"], { "commands/c.md": own }), ".claude/commands/c.md": native });
    await adopt(p);
    expect(specsOf(p)).toEqual({ "commands/c.md": "Old\nNew\n" });
  });

  it("stops, with advice that works, at a server that it cannot hold too", async () => {
    const servers = (name) => ({ ".mcp.json": json({ mcpServers: { [name]: { command: "native" } } }) });
    const p = repository({ ...source(["claude"], { "mcps/db.yaml": "command: own\n" }), ...servers("db") });
    const stopped = await plan(p);
    expect(errorsOf(stopped)).toEqual(["AGF204 .mcp.json"]);
    expect(stopped.diagnostics[0]?.help).toContain("delete or rename one");
    await adopt(p.write(servers("other")));
    expect(specsOf(p)).toEqual({ "mcps/db.yaml": "command: own\n", "mcps/other.yaml": "command: native\n" });
  });

  it("keeps the instructions when another compiler has some too", async () => {
    const p = project({ ...source(["codex"], { "AGNOSTIC_AI.md": "Own.\n" }), ".ruler/AGENTS.md": "Ruler.\n" });
    await adopt(p, { tools: ["ruler"] });
    expect(specsOf(p)["AGNOSTIC_AI.md"]).toBe("Own.\n\nRuler.\n");
  });
});

describe("comments", () => {
  it("go above their values, from frontmatter, TOML and JSON", async () => {
    const p = repository({
      ".claude/rules/r.md": page('paths:\n  - "a/**"\n  - "b/**" # legacy code'),
      ".claude/agents/g.md": page("name: g\ndescription: Fixes #12: now"),
      ".gemini/commands/c.toml": '# for releases\ndescription = "d"\nprompt = """\n# Heading\n"""\n',
      ".vscode/mcp.json": '{"servers": {"v": {\n"command": "v", // pinned\n// "API_KEY": "hunter2"\n"args": ["a"]}}}\n',
    });
    await adopt(p);
    expect(specsOf(p)).toMatchObject({
      "rules/r.md": page('globs:\n  - "a/**"\n  # legacy code\n  - "b/**"'),
      "agents/g.md": page('description: "Fixes #12: now"'),
      "commands/c.md": page("# for releases\ndescription: d", "# Heading\n"),
      "mcps/v.yaml": "# pinned\ncommand: v\nargs:\n  - a\n",
    });
  });

  it("survive hand edits, in the output and in the spec", async () => {
    const p = project(
      source(["claude"], {
        "rules/r.md": page("globs: a/**"),
        "mcps/m.yaml": "command: node\nargs:\n  - a.js # entry\n  - --fast # optional\n",
      }),
    );
    await compile({ cwd: p.root });
    p.write({
      ".claude/rules/r.md": p.read(".claude/rules/r.md").replace("---\n", "---\n# ask first\n"),
      ".mcp.json": p.read(".mcp.json").replace(/"a.js",\s*"--fast"/, '"b.js"'),
    });
    await adopt(p);
    expect(specsOf(p)).toEqual({
      "rules/r.md": page("# ask first\nglobs: a/**"),
      "mcps/m.yaml": "command: node\nargs:\n  # optional\n  - b.js # entry\n",
    });
  });

  it("are kept from a file that otherwise only repeats its spec", async () => {
    const p = project(source(["claude"], { "rules/r.md": page("globs: a/**") }));
    await compile({ cwd: p.root });
    p.write({ ".claude/rules/r.md": p.read(".claude/rules/r.md").replace("---\n", "---\n# key: ask first\n") });
    p.agf("eject", "--clean");
    await adopt(p);
    expect(specsOf(p)).toEqual({ "rules/r.md": page("# key: ask first\nglobs: a/**") });
  });

  it("come from another compiler's source, and are named by line where they have no place", async () => {
    const p = project({
      "rulesync.jsonc": '{\n// our tools\n"targets": ["claudecode"], "features": ["commands"]}\n',
      ".rulesync/commands/c.md": page("# rarely used\ndescription: d"),
    });
    const { notes } = await adopt(p);
    expect(specsOf(p)["commands/c.md"]).toBe(page("# rarely used\ndescription: d"));
    expect(notes.filter((note) => note.includes("comment"))).toEqual([
      "rulesync.jsonc: the source does not keep the comment on line 2. Copy what you still need.",
    ]);
  });
});

describe("what is not the project's", () => {
  it("stays out of git and with its tool, if git ignores it behind a link", async () => {
    const p = repository({
      ".gitignore": ".env\n/.agents/skills/installed/\n/private/\n",
      ".agents/skills/installed/SKILL.md": skill("installed", "PRIVATE"),
      ".agents/skills/own/SKILL.md": skill("own", "Shared."),
      ".agents/skills/own/.env": "PRIVATE\n",
      ".claude/skills": "-> ../.agents/skills",
      ".claude/rules/mine.md": "-> ../../private/notes.md",
      "pkg/AGENTS.md": "-> ../private/notes.md",
      "private/notes.md": "PRIVATE\n",
    });
    await adopt(p, { target: "claude,codex" });
    expect(Object.keys(specsOf(p))).toEqual(["skills/own/SKILL.md"]);
    for (const path of ["skills/installed/SKILL.md", "skills/own/.env", "rules/mine.md"])
      expect(p.read(`.claude/${path}`)).toContain("PRIVATE");
    expect(p.git("ls-files", "--others", "--exclude-standard")).not.toMatch(/installed|\.env/);
  });

  it("is no hand edit, if an output became a link to an ignored file", async () => {
    const p = repository({ ...source(["claude"], { "commands/c.md": "Shared.\n" }), ".gitignore": "/mine.md\n" });
    await compile({ cwd: p.root });
    p.write({ "mine.md": `${p.read(".claude/commands/c.md")}PRIVATE\n` });
    p.remove(".claude/commands/c.md");
    p.write({ ".claude/commands/c.md": "-> ../../mine.md" });
    const adoption = await plan(p);
    expect([errorsOf(adoption), adoption.changes]).toEqual([["AGF040 .claude/commands/c.md"], []]);
  });

  it.each(["agnostic-ai.yaml", ".agnostic-ai/manifest"])("is a folder with its own %s", async (sign) => {
    const nested = { [`api/${sign}`]: "", "api/AGENTS.md": "API.\n", "api/src/CLAUDE.md": "Deep.\n" };
    const p = project({ "AGENTS.md": "Root.\n", ...nested });
    await adopt(p, { target: "claude,codex" });
    expect(specsOf(p)).toEqual({ "AGNOSTIC_AI.md": "Root.\n" });
    expect(Object.fromEntries(Object.entries(p.tree()).filter(([path]) => path.startsWith("api/")))).toEqual(nested);
  });

  it("is a build leftover", async () => {
    const leftovers = ["skills/s/__pycache__/a.pyc", "skills/s/SKILL.md~", "skills/s/a.py.orig", "rules/._r.md"];
    const files = Object.fromEntries(leftovers.map((path) => [`.claude/${path}`, "x"]));
    const p = project({ ".claude/skills/s/SKILL.md": skill("s", "Text."), ...files });
    await adopt(p);
    expect(Object.keys(specsOf(p))).toEqual(["skills/s/SKILL.md"]);
    expect(p.tree()).toMatchObject(files);
  });
});

describe("items with like names", () => {
  const [a, b] = ["a/x/SKILL.md", "b/x/SKILL.md"].map((path) => `.agents/skills/${path}`);
  it.each([
    [{ [a]: skill("xa", "A"), [b]: skill("xb", "B") }, ["xa", "xb"]],
    [{ [a]: skill("x", "A"), [b]: skill("x", "B") }, ["b-x", "x"]],
    [
      { ".claude/rules/a/style.md": "A\n", ".claude/rules/a-style.md": "B\n", ".claude/rules/b/style.md": "C\n" },
      ["a-style", "a-style-2", "b-style"],
    ],
    [
      { ".claude/commands/git/commit.md": "A\n", ".claude/commands/git-commit.md": "B\n" },
      ["git-commit", "git:commit"],
    ],
    [
      { ".claude/commands/git/commit.md": "A\n", ".claude/skills/git-commit/SKILL.md": skill("git-commit", "B") },
      ["git-commit", "git:commit"],
    ],
  ])("are each adopted (%#)", async (files, names) => {
    const { specs, left } = await adopt(project(files), { target: "claude,codex" });
    expect([specs.map(({ name }) => name).sort(), left]).toEqual([names, []]);
  });
});

it("takes root instructions that are links into a tool's folder", async () => {
  const p = project({
    ".agents/AGENTS.md": "Use pnpm.\n",
    "AGENTS.md": "-> .agents/AGENTS.md",
    "CLAUDE.md": "-> AGENTS.md",
  });
  await adopt(p, { target: "claude,codex,gemini" });
  for (const tool of ["claude", "codex", "gemini"]) expect(context(p, tool)).toEqual(["Use pnpm."]);
});

it("counts no server that a tool does not get", async () => {
  const p = repository({ ".mcp.json": json({ mcpServers: { e: { command: "node", args: ["${HOME}/s.js"] } } }) });
  const { tools } = await adopt(p, { target: "claude,codex" });
  expect(p.has(".codex/config.toml")).toBe(false);
  expect(tools).toEqual([
    { target: "claude", kept: { mcp: 1 }, gained: {}, startUp: { before: 0, after: 0 } },
    { target: "codex", kept: {}, gained: {}, startUp: { before: 0, after: 0 } },
  ]);
});

it("carries a change of every other line, on both sides of a fence, without the new list markers", async () => {
  const list = (from) => Array.from({ length: 600 }, (_, at) => `${at % 2 ? "*" : "-"} item ${from + at}\n`).join("");
  const rule = page("globs: a/**", `${list(0)}\n::target codex\nHidden.\n::end\n\n${list(600)}`);
  const p = project(source(["claude"], { "rules/r.md": rule }));
  await compile({ cwd: p.root });
  p.write({ ".claude/rules/r.md": p.read(".claude/rules/r.md").replace(/^\* item (\d+)/gm, "- entry $1") });
  await adopt(p);
  expect(specsOf(p)["rules/r.md"]).toBe(rule.replace(/^\* item (\d+)/gm, "* entry $1"));
});
